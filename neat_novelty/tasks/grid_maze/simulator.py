"""The maze's robot, compiled. It starts facing east, and stops when it reaches the goal."""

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

PRIMITIVES = walker_primitives(
    {"IfWallAhead": "wall_ahead", "IfGoalAhead": "goal_ahead"}, longest_sequence=2
)


@jit()
def navigate(
    codes: np.ndarray,
    starts: np.ndarray,
    arities: np.ndarray,
    walls: np.ndarray,
    start: tuple[int, int],
    goal: tuple[int, int],
    moments: np.ndarray,
) -> np.ndarray:
    """`seen[program, moment]` is (x, y, heading) after `moments[moment]` steps."""
    seen = np.empty((len(starts) - 1, len(moments), 3), np.int32)
    for program in range(len(seen)):
        code = codes[starts[program] : starts[program + 1]]
        table = compile_moves(code, arities, 2)
        node, (x, y), heading, step = len(code) - 1, start, 0, 0
        for moment in range(len(moments)):
            while step < moments[moment] and (x, y) != goal:
                dx, dy = STEP_X[heading], STEP_Y[heading]
                forward = (goal[0] - x) * dx + (goal[1] - y) * dy
                sideways = (goal[0] - x) * dy - (goal[1] - y) * dx
                blocked = walls[y + dy, x + dx]
                node = table[node, blocked + 2 * (abs(sideways) <= forward)]
                if code[node] != MOVE:
                    heading = (heading + TURNS[code[node]]) & 3
                elif not blocked:
                    x, y = x + dx, y + dy
                step += 1
            seen[program, moment] = x, y, heading
    return seen
