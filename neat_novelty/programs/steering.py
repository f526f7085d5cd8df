"""The compiled interpreter, for programs that steer a walker on a grid.

Such a program runs over and over. Only its terminals take time, and its conditions only read
sensors. So the next terminal to run depends only on the last terminal and the sensors' readings.
`compile_moves` makes a table of that once, and a step is then one look-up, however deep the tree.
"""

from collections.abc import Callable, Sequence
from functools import partial
from operator import methodcaller

import numpy as np

from neat_novelty.base.jit import jit
from neat_novelty.errors import InputError
from neat_novelty.programs.primitives import Primitives
from neat_novelty.programs.program import Program

LEFT, RIGHT, MOVE = range(3)  # the terminals' numbers; the conditions and sequences follow
# A heading is 0 to 3, clockwise from east, with y growing downwards.
STEP_X = (1, 0, -1, 0)
STEP_Y = (0, 1, 0, -1)
TURNS = (3, 1, 0)  # what LEFT, RIGHT and MOVE add to a heading, modulo 4


def _run_in_order(walker: object, *branches: Callable[[], None]) -> None:
    for branch in branches:
        branch()


def _run_if(sensor: str, walker: object, if_true: Callable, if_false: Callable) -> None:
    """Call the walker's method that is named `sensor`, and run the branch for its answer."""
    read_sensor = getattr(walker, sensor)
    if read_sensor():
        if_true()
    else:
        if_false()


def walker_primitives(conditions: dict[str, str], longest_sequence: int) -> Primitives:
    """Return Left, Right, Move, a function for each condition, and then Prog2, Prog3 and so on.

    `program.run(walker)` calls the walker's `left`, `right` and `move`. `conditions` maps the name
    of each condition to the name of the walker's method that answers it.
    """
    functions: dict[str, object] = {}
    for name, sensor in conditions.items():
        functions[name] = partial(_run_if, sensor)
    for length in range(2, longest_sequence + 1):
        functions[f"Prog{length}"] = (_run_in_order, length)
    # methodcaller("left") is a function that calls its argument's `left` method.
    terminals = {name: methodcaller(name.lower()) for name in ("Left", "Right", "Move")}
    return Primitives(functions, terminals, actions=True)


def pack(programs: Sequence[Program], primitives: Primitives) -> tuple[np.ndarray, ...]:
    """Return the programs as the arrays (codes, starts, arities), for compiled code to run.

    Program i is `codes[starts[i]:starts[i + 1]]`. All must be made of these primitives.
    """
    for actual in {program.primitives for program in programs}:
        if actual.names != primitives.names or actual.arities != primitives.arities:
            raise InputError(f"this task runs programs of {', '.join(primitives.names)} only")
    codes = [program.code for program in programs]
    starts = np.cumsum([0, *map(len, codes)])  # the lengths 3, 5 give the starts 0, 3, 8
    # Join the programs' bytes, and read them as one array.
    return np.frombuffer(b"".join(codes), np.uint8), starts, np.array(primitives.arities)


@jit()
def compile_moves(code: np.ndarray, arities: np.ndarray, sensor_count: int) -> np.ndarray:
    """Return a table in which `table[node, readings]` is the terminal that runs after `node`.

    A node is an index in `code`, where each parent comes just before its first child. There is a
    condition for each sensor, and bit i of `readings` is the answer to condition i. So readings of
    0b10 make condition 0 false and condition 1 true. After its last terminal, the program restarts.
    """
    size = len(code)
    reading_count = 1 << sensor_count  # 2 to the power of sensor_count

    # From the leaves up, find where each subtree ends and which terminal it runs first.
    subtree_end = np.empty(size, np.int32)  # just past the subtree, where any next sibling starts
    first_terminal = np.empty((size, reading_count), np.int32)
    for node in range(size - 1, -1, -1):
        end = node + 1
        for _ in range(arities[code[node]]):
            end = subtree_end[end]  # skip one child
        subtree_end[node] = end
        # The conditions are numbered from MOVE + 1. So `sensor` is negative for a terminal, is the
        # sensor's index for a condition, and is sensor_count or more for a sequence.
        sensor = np.int64(code[node]) - MOVE - 1
        for readings in range(reading_count):
            if sensor < 0:  # a terminal
                first_terminal[node, readings] = node
            elif sensor < sensor_count and (readings >> sensor) & 1 == 0:
                # This is a condition whose bit in `readings` is 0, so it runs its second child.
                second_child = subtree_end[node + 1]
                first_terminal[node, readings] = first_terminal[second_child, readings]
            else:  # a condition that is true, or a sequence, starts with its first child
                first_terminal[node, readings] = first_terminal[node + 1, readings]

    # From the root down, find each subtree's successor: the subtree that runs when it is done.
    successor = np.zeros(size, np.int32)  # the root's successor stays 0, so the program restarts
    table = np.empty_like(first_terminal)
    for node in range(size):
        is_sequence = code[node] > MOVE + sensor_count  # sequences are numbered after conditions
        child = node + 1
        while child < subtree_end[node]:
            sibling = subtree_end[child]
            if is_sequence and sibling < subtree_end[node]:
                successor[child] = sibling
            else:  # when this child is done, its parent is done too
                successor[child] = successor[node]
            child = sibling
        for readings in range(reading_count):
            table[node, readings] = first_terminal[successor[node], readings]
    return table
