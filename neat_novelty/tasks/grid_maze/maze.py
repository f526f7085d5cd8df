"""Seeded mazes, made by recursive division and asked for by the length of their shortest path."""

import random
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from neat_novelty.programs.steering import STEP_X, STEP_Y

SIDE = 25  # cells, with the outer wall. It is the same at every length.
MAX_LENGTH = 120
Cell = tuple[int, int]  # x, y


class Maze(NamedTuple):
    walls: np.ndarray  # [y, x]
    start: Cell
    goal: Cell


@lru_cache(maxsize=64)
def make_maze(length: int, number: int) -> Maze:
    """Draw mazes and starts until some cell is `length` moves from the start: that is the goal."""
    rng = random.Random(f"{length} {number}")
    while True:
        walls = _divide(rng)
        start = rng.choice([(x, y) for y, x in np.argwhere(~walls).tolist()])
        if goals := _cells_at(walls, start, length):
            walls.flags.writeable = False
            return Maze(walls, start, rng.choice(goals))


def _divide(rng: random.Random) -> np.ndarray:
    """Split each chamber across its longer side with a wall that has one gap, until none is left.

    Walls are on even rows and columns and gaps on odd ones, so no wall blocks an earlier gap.
    """
    walls = np.ones((SIDE, SIDE), bool)
    walls[1:-1, 1:-1] = False
    chambers = [(0, 0, SIDE - 1, SIDE - 1)]  # the four walls around each
    while chambers:
        left, top, right, bottom = chambers.pop()
        width, height = right - left, bottom - top
        if min(width, height) == 2:
            continue
        if width > height or (width == height and rng.random() < 0.5):
            x = rng.randrange(left + 2, right, 2)
            walls[top:bottom, x] = True
            walls[rng.randrange(top + 1, bottom, 2), x] = False
            chambers += [(left, top, x, bottom), (x, top, right, bottom)]
        else:
            y = rng.randrange(top + 2, bottom, 2)
            walls[y, left:right] = True
            walls[y, rng.randrange(left + 1, right, 2)] = False
            chambers += [(left, top, right, y), (left, y, right, bottom)]
    return walls


def _cells_at(walls: np.ndarray, start: Cell, length: int) -> list[Cell]:
    seen, ring = {start}, {start}
    for _ in range(length):
        around = {(x + dx, y + dy) for x, y in ring for dx, dy in zip(STEP_X, STEP_Y)}
        ring = {(x, y) for x, y in around - seen if not walls[y, x]}
        seen |= ring
    return sorted(ring)
