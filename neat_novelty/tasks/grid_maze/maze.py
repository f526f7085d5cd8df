"""Seeded mazes, made by recursive division. The caller chooses the shortest path's length."""

import random
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from neat_novelty.programs.steering import STEP_X, STEP_Y

SIDE = 25  # cells, counting the outer wall. Every maze has this size, whatever its path's length.
MAX_LENGTH = 120
Cell = tuple[int, int]  # x, y


class Maze(NamedTuple):
    walls: np.ndarray  # walls[y, x] is true where the cell is a wall
    start: Cell
    goal: Cell


@lru_cache(maxsize=64)
def make_maze(length: int, number: int) -> Maze:
    """Return a maze whose goal is `length` moves from its start. `number` seeds the choice."""
    rng = random.Random(f"{length} {number}")
    while True:  # try new mazes until one has a cell that is `length` moves from the start
        walls = _make_walls(rng)
        # `argwhere` gives the row and column of each true cell.
        open_cells = [(x, y) for y, x in np.argwhere(~walls).tolist()]
        start = rng.choice(open_cells)
        goals = _find_cells_at_distance(walls, start, length)
        if goals:
            walls.flags.writeable = False  # the cache gives every caller the same array
            return Maze(walls, start, rng.choice(goals))


def _make_walls(rng: random.Random) -> np.ndarray:
    """Split each chamber in two with a wall that has one gap, until only corridors are left.

    Walls are on even rows and columns and gaps on odd ones, so no wall blocks an earlier gap.
    """
    walls = np.ones((SIDE, SIDE), bool)
    walls[1:-1, 1:-1] = False
    chambers = [(0, 0, SIDE - 1, SIDE - 1)]  # each one's left, top, right and bottom walls
    while chambers:
        left, top, right, bottom = chambers.pop()
        width = right - left
        height = bottom - top
        if min(width, height) == 2:  # a corridor, one cell wide
            continue
        # Cut the longer side in two. For a square chamber, toss a coin.
        if width > height or (width == height and rng.random() < 0.5):
            x = rng.randrange(left + 2, right, 2)
            walls[top:bottom, x] = True
            gap = rng.randrange(top + 1, bottom, 2)
            walls[gap, x] = False
            chambers += [(left, top, x, bottom), (x, top, right, bottom)]
        else:
            y = rng.randrange(top + 2, bottom, 2)
            walls[y, left:right] = True
            gap = rng.randrange(left + 1, right, 2)
            walls[y, gap] = False
            chambers += [(left, top, right, y), (left, y, right, bottom)]
    return walls


def _find_cells_at_distance(walls: np.ndarray, start: Cell, distance: int) -> list[Cell]:
    """Return the cells that are exactly this many moves from the start, by breadth-first search."""
    visited = {start}
    frontier = {start}
    for _ in range(distance):
        neighbors = set()
        for x, y in frontier:
            for dx, dy in zip(STEP_X, STEP_Y):
                if not walls[y + dy, x + dx]:
                    neighbors.add((x + dx, y + dy))
        frontier = neighbors - visited
        visited |= frontier
    return sorted(frontier)
