"""The ant, compiled. It starts in the cell `home`, facing east, on a grid that wraps."""

import numpy as np

from neat_novelty.base.jit import jit
from neat_novelty.programs.compiled import (
    MOVE,
    STEP_X,
    STEP_Y,
    TURNS,
    compile_moves,
    walker_primitives,
)

PRIMITIVES = walker_primitives({"IfFoodAhead": "food_ahead"}, longest_sequence=3)


def cells_ahead(height: int, width: int) -> np.ndarray:
    """`ahead[cell, heading]`, where a cell is row * width + column."""
    rows, columns = np.divmod(np.arange(height * width)[:, None], width)
    return ((rows + STEP_Y) % height * width + (columns + STEP_X) % width).astype(np.int32)


@jit()
def forage(
    codes: np.ndarray,
    starts: np.ndarray,
    arities: np.ndarray,
    food: np.ndarray,
    ahead: np.ndarray,
    home: int,
    moments: np.ndarray,
) -> np.ndarray:
    """`seen[program, moment]` is (food eaten, cell, heading) after `moments[moment]` steps."""
    seen = np.empty((len(starts) - 1, len(moments), 3), np.int32)
    left = food.astype(np.uint8)
    emptied = np.empty(len(food) + 1, np.int32)
    for program in range(len(seen)):
        code = codes[starts[program] : starts[program + 1]]
        table = compile_moves(code, arities, 1)
        node, cell, heading, eaten, step = len(code) - 1, home, 0, 0, 0
        for moment in range(len(moments)):
            while step < moments[moment]:
                facing = ahead[cell, heading]
                node = table[node, left[facing]]
                if code[node] == MOVE:
                    cell = emptied[eaten] = facing
                    eaten += left[cell]
                    left[cell] = 0
                else:
                    heading = (heading + TURNS[code[node]]) & 3
                step += 1
            seen[program, moment] = eaten, cell, heading
        for pellet in range(eaten):
            left[emptied[pellet]] = 1
    return seen
