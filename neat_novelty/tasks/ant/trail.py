"""Trails of food: the two classic ones, and files in the `.trl` layout or in DEAP's."""

import re
from typing import NamedTuple

import numpy as np

from neat_novelty.base.files import require_text
from neat_novelty.errors import InputError

MAX_SIDE = 1_000
_GRID_ROW = re.compile(r"[ .#Ss]+")  # such as "S##..#"
_SIZE = re.compile(r"(\d{1,9})[\s,;xX]+(\d{1,9})")  # such as "32 32", "32, 32" or "32x32"

# Food as row:columns, counted from 0. So "2:3,25-27" is columns 3, 25, 26 and 27 of row 2.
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


def _make_grid(side: int, entries: str) -> np.ndarray:
    """Return a square grid that is true at the cells listed in entries such as "2:3,25-27"."""
    food = np.zeros((side, side), bool)
    for entry in entries.split():
        row, spans = entry.split(":")
        for span in spans.split(","):
            ends = span.split("-")  # "25-27" has two ends, and "3" is both its first and its last
            first_column = int(ends[0])
            last_column = int(ends[-1])
            food[int(row), first_column : last_column + 1] = True
    return food


def santa_fe() -> np.ndarray:
    return _make_grid(side=32, entries=_SANTA_FE)


def los_altos() -> np.ndarray:
    return _make_grid(side=100, entries=_LOS_ALTOS)


class Trail(NamedTuple):
    food: np.ndarray  # food[row, column] is true at each pellet
    start: tuple[int, int]  # row, column


Lines = dict[int, str]  # from a line's number in the file to its text


def parse_trail(text: str, source: str) -> Trail:
    """Read rows with # for food and S for the start, perhaps under a line that gives the size."""
    require_text(text, source)
    lines = {number: line.rstrip() for number, line in enumerate(text.splitlines(), 1)}
    filled = {number: line for number, line in lines.items() if line}
    if not filled:
        raise InputError(f"{source}: the file is empty. Begin with the width and height: 32 32")

    top = min(filled)  # the number of the first line that is not blank
    if _GRID_ROW.fullmatch(lines[top]):  # the DEAP library's files do not state their size
        rows = _remove_stray_spaces(filled)
        width = len(rows[top])
        height = len(rows)
        _check_row_lengths(rows, width, source)
    else:
        rows = {number: line for number, line in lines.items() if number > top}
        width, height = _parse_size(lines[top].strip(), f"{source}, line {top}")
    if not (1 <= width <= MAX_SIDE and 1 <= height <= MAX_SIDE):
        raise InputError(
            f"{source}, line {top}: the width and height must be from 1 to {MAX_SIDE:,}, "
            f"not {width} and {height}."
        )
    return _parse_rows(rows, width, height, source, top)


def _parse_rows(rows: Lines, width: int, height: int, source: str, size_line: int) -> Trail:
    """Return the trail that the rows draw. With no S, the ant starts at the top left."""
    food = np.zeros((height, width), bool)
    start = None
    for row, number in enumerate(rows):
        for column, mark in enumerate(rows[number]):
            if mark in " .":
                continue
            location = f"{source}, line {number}, column {column + 1}:"
            if mark not in "#Ss":
                raise InputError(
                    f"{location} unknown character {mark!r}. Use # for food, . for a gap, "
                    "S for the start, and spaces."
                )
            if row >= height or column >= width:
                item = "food" if mark == "#" else "the start"
                raise InputError(
                    f"{location} {item} outside the {width} x {height} grid. "
                    f"Move it, or enlarge the grid on line {size_line}."
                )
            if mark == "#":
                food[row, column] = True
            elif start:
                raise InputError(f"{location} a second start. Keep one S.")
            else:
                start = (row, column)
    if not food.any():
        raise InputError(f"{source}: the trail has no food. Mark each pellet with #.")
    return Trail(food, start or (0, 0))


def _parse_size(line: str, location: str) -> tuple[int, int]:
    """Return the width and height that a line states."""
    match = _SIZE.fullmatch(line)
    if not match:
        raise InputError(
            f"{location}: expected the width and height, such as '32 32', or the first row of the "
            f"grid, not {line[:60]!r}. Nothing may come before them."
        )
    width, height = match.groups()
    return int(width), int(height)


def _remove_stray_spaces(rows: Lines) -> Lines:
    """Remove spaces if the rows differ in length. DEAP's own trail file has a stray space."""
    lengths = {len(line) for line in rows.values()}
    if len(lengths) == 1:
        return rows
    return {number: line.replace(" ", "") for number, line in rows.items()}


def _check_row_lengths(rows: Lines, width: int, source: str) -> None:
    """Refuse rows of unequal length. The grid wraps round, so its exact width matters."""
    for number, line in rows.items():
        if len(line) != width:
            raise InputError(
                f"{source}, line {number}: a row of {len(line)} cells, but the first has {width}. "
                "Fill each row with dots, or begin the file with the width and height: 32 32"
            )
