"""Trails of food: the two classic ones, and files in the `.trl` layout or in DEAP's."""

import re
from typing import NamedTuple

import numpy as np

from neat_novelty.base.files import require_text
from neat_novelty.errors import InputError

MAX_SIDE = 1_000

# Food as row:columns, counted from 0.
_SANTA_FE = """
0:1-3 1:3 2:3,25-27 3:3,24,29 4:3,24,29 5:3-6,8-12,21-22 6:12,29 7:12,20 8:12,20 9:12,20,29 10:20
11:12 12:12,29 13:12,20 14:12,20,26-28 15:17,23 17:12 18:12,16,24 19:12,16,27 20:12,16 21:12,16
22:12,26 23:12,23 24:3-4,7-11,16 25:1,16 26:1,16 27:1,8-14 28:1,7 29:7 30:2-5
"""
_LOS_ALTOS = """
0:1-3 1:3,39-41 2:3,38,43 3:3,38,43 4:3-6,8-12,25-36 5:12,43 6:12,24 7:12,24 8:12,24,43 9:24 10:12
11:12,43 12:12,24 13:12,24,40-42 14:21,37 16:12 17:12,20,38 18:12,20,41 19:12,20 20:12,20 21:12,40
22:12,37 23:3-4,7-11,20,37 24:1,20,37 25:1,20,37 26:1,20,37 27:1,20,37 28:1,20,37
29:1,8-12,17-18,37 30:1,7,37 31:7,37 32:2-5,37 33:35,37 34:35 35:35 36:35 37:35 38:35 39:35 40:35
41:30-35 43:30 44:30 45:30 46:30 47:30 48:30 49:28 50:28 51:28 52:28 53:28 54:28 55:23-28 57:22
58:22 59:22 60:22 61:22 62:22 63:22 64:22 65:22
"""


def _from_rows(side: int, rows: str) -> np.ndarray:
    food = np.zeros((side, side), bool)
    for entry in rows.split():
        row, spans = entry.split(":")
        for span in spans.split(","):
            ends = span.split("-")
            food[int(row), int(ends[0]) : int(ends[-1]) + 1] = True
    return food


def santa_fe() -> np.ndarray:
    return _from_rows(32, _SANTA_FE)


def los_altos() -> np.ndarray:
    return _from_rows(100, _LOS_ALTOS)


class Trail(NamedTuple):
    food: np.ndarray  # [row, column]
    start: tuple[int, int] = (0, 0)  # row, column


def parse_trail(text: str, source: str) -> Trail:
    """Rows with # for food and S for the start, under the width and height if those are given."""
    require_text(text, source)
    lines = [line.rstrip() for line in text.splitlines()]
    top = next((index for index, line in enumerate(lines) if line), None)
    if top is None:
        raise InputError(f"{source}: the file is empty. Begin with the width and height: 32 32")
    if re.fullmatch(r"[ .#Ss]+", lines[top]):
        rows = [(number, line) for number, line in enumerate(lines, 1) if line]
        if len({len(line) for _, line in rows}) > 1:  # DEAP skips the stray space in its own file
            rows = [(number, line.replace(" ", "")) for number, line in rows]
        width, height = _width_of_rows(rows, source), len(rows)
    else:
        rows = list(enumerate(lines, 1))[top + 1 :]
        width, height = _stated_size(lines[top].strip(), f"{source}, line {top + 1}")
    if not (1 <= width <= MAX_SIDE and 1 <= height <= MAX_SIDE):
        raise InputError(
            f"{source}, line {top + 1}: the width and height must be from 1 to {MAX_SIDE:,}, "
            f"not {width} and {height}."
        )
    food, start = np.zeros((height, width), bool), None
    for row, (number, line) in enumerate(rows):
        for mark in re.finditer(r"[^ .]", line):
            where = f"{source}, line {number}, column {mark.end()}:"
            if mark[0] not in "#Ss":
                raise InputError(
                    f"{where} unknown character {mark[0]!r}. Use # for food, . for a gap, "
                    "S for the start, and spaces."
                )
            if row >= height or mark.start() >= width:
                raise InputError(
                    f"{where} {'food' if mark[0] == '#' else 'the start'} outside the {width} x "
                    f"{height} grid. Move it, or enlarge the grid on line {top + 1}."
                )
            if mark[0] == "#":
                food[row, mark.start()] = True
            elif start:
                raise InputError(f"{where} a second start. Keep one S.")
            else:
                start = row, mark.start()
    if not food.any():
        raise InputError(f"{source}: the trail has no food. Mark each pellet with #.")
    return Trail(food, start or (0, 0))


def _stated_size(line: str, where: str) -> tuple[int, int]:
    sides = re.fullmatch(r"(\d{1,9})[\s,;xX]+(\d{1,9})", line)
    if not sides:
        raise InputError(
            f"{where}: expected the width and height, such as '32 32', or the first row of the "
            f"grid, not {line[:60]!r}. Nothing may come before them."
        )
    return int(sides[1]), int(sides[2])


def _width_of_rows(rows: list[tuple[int, str]], source: str) -> int:
    """The grid wraps, so its width matters, and only rows of one length tell it."""
    width = len(rows[0][1])
    for number, line in rows:
        if len(line) != width:
            raise InputError(
                f"{source}, line {number}: a row of {len(line)} cells, but the first has {width}. "
                "Fill each row with dots, or begin the file with the width and height: 32 32"
            )
    return width
