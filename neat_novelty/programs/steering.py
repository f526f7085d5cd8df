"""The compiled interpreter, for programs that steer a walker on a grid.

Such a program repeats, only its terminals take time, and its conditions only read sensors. So the
next terminal to run depends on nothing but the last one and the sensors' readings. `compile_moves`
works that table out once, and a step is then one look-up, however deep the tree.
"""

from collections.abc import Callable, Sequence
from functools import partial
from operator import methodcaller

import numpy as np

from neat_novelty.base.jit import jit
from neat_novelty.errors import InputError
from neat_novelty.programs.primitives import Primitives
from neat_novelty.programs.program import Program

LEFT, RIGHT, MOVE = range(3)
# A heading is 0 to 3, clockwise from east, with y growing downwards.
STEP_X, STEP_Y = (1, 0, -1, 0), (0, 1, 0, -1)
TURNS = (3, 1, 0)  # what LEFT, RIGHT and MOVE add to it


def _in_order(walker: object, *branches: Callable[[], None]) -> None:
    for branch in branches:
        branch()


def _choose(sensor: str, walker: object, yes: Callable[[], None], no: Callable[[], None]) -> None:
    (yes if getattr(walker, sensor)() else no)()


def walker_primitives(conditions: dict[str, str], longest_sequence: int) -> Primitives:
    """Left, Right, Move, a function for each condition, then Prog2, Prog3 and so on.

    `program.run(walker)` calls the walker's `left`, `right` and `move`, and the methods that
    `conditions` names.
    """
    functions: dict[str, object] = {n: partial(_choose, sensor) for n, sensor in conditions.items()}
    functions |= {f"Prog{n}": (_in_order, n) for n in range(2, longest_sequence + 1)}
    terminals = {name: methodcaller(name.lower()) for name in ("Left", "Right", "Move")}
    return Primitives(functions, terminals, actions=True)


def pack(programs: Sequence[Program], primitives: Primitives) -> tuple[np.ndarray, ...]:
    """(codes, starts, arities): program i is `codes[starts[i]:starts[i + 1]]`."""
    for used in {program.primitives for program in programs}:
        if (used.names, used.arities) != (primitives.names, primitives.arities):
            raise InputError(f"this task runs programs of {', '.join(primitives.names)} only")
    codes = [program.code for program in programs]
    starts = np.cumsum([0, *map(len, codes)])
    return np.frombuffer(b"".join(codes), np.uint8), starts, np.array(primitives.arities)


@jit()
def compile_moves(code: np.ndarray, arities: np.ndarray, sensors: int) -> np.ndarray:
    """`table[node, readings]` is the terminal that runs after the terminal at `node`.

    Bit i of `readings` is condition i. The last node is followed by the program's beginning.
    """
    size = len(code)
    end = np.empty(size, np.int32)  # just past the node's subtree
    first = np.empty((size, 1 << sensors), np.int32)  # the first terminal that the subtree runs
    for node in range(size - 1, -1, -1):
        end[node] = node + 1
        for _ in range(arities[code[node]]):
            end[node] = end[end[node]]
        sensor = np.int64(code[node]) - MOVE - 1
        for readings in range(1 << sensors):
            if sensor < 0:
                first[node, readings] = node
            elif sensor < sensors and not readings >> sensor & 1:
                first[node, readings] = first[end[node + 1], readings]
            else:
                first[node, readings] = first[node + 1, readings]

    after = np.zeros(size, np.int32)  # the subtree that runs when this one is done
    table = np.empty_like(first)
    for node in range(size):
        sequence = code[node] > MOVE + sensors
        child = node + 1
        while child < end[node]:
            after[child] = end[child] if sequence and end[child] < end[node] else after[node]
            child = end[child]
        for readings in range(1 << sensors):
            table[node, readings] = first[after[node], readings]
    return table
