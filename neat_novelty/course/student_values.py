"""Reading, comparing and formatting the numbers and points that a student's code produces."""

import math
import reprlib
from collections.abc import Sequence
from numbers import Real
from pathlib import Path

from neat_novelty.course.rubric import PartFailed, require
from neat_novelty.lab.own_class import Point
from neat_novelty.lab.xor import CASES_COMMENT

_TOLERANCE = 0.002  # a student may round a result to three decimal places
_POINT_TOLERANCE = 0.0051  # a student may round the points in a file to two decimal places
_MAX_ITEMS_SHOWN = 12


def is_close(actual: object, expected: float) -> bool:
    """Return whether `actual` is a number that equals `expected`, apart from rounding."""
    if not isinstance(actual, Real):
        return False
    return math.isclose(actual, expected, rel_tol=1e-4, abs_tol=_TOLERANCE)


def are_same_points(actual: Sequence[Point], expected: Sequence[Point]) -> bool:
    """Return whether these are the same points, in any order, and perhaps rounded."""
    if sorted(map(tuple, actual)) == sorted(map(tuple, expected)):  # the usual case, and quick
        return True
    unmatched = list(expected)
    for point in actual:
        candidates = [other for other in unmatched if len(other) == len(point)]
        if not candidates:
            return False
        nearest = min(candidates, key=lambda other: math.dist(point, other))
        if not all(abs(a - b) <= _POINT_TOLERANCE for a, b in zip(point, nearest)):
            return False
        unmatched.remove(nearest)
    return not unmatched


def format_value(value: object) -> str:
    """Format a value for a message, with short numbers and short lists."""
    if isinstance(value, list):
        return f"[{format_items(value)}]"
    if isinstance(value, tuple):
        comma = "," if len(value) == 1 else ""
        return f"({format_items(value)}{comma})"
    if isinstance(value, float):
        return f"{value:.4g}"
    return reprlib.repr(value)


def format_items(items: Sequence[object]) -> str:
    """Format the first few items, with commas between them and no brackets."""
    texts = [format_value(item) for item in items[:_MAX_ITEMS_SHOWN]]
    if len(items) > _MAX_ITEMS_SHOWN:
        texts.append("...")
    return ", ".join(texts)


def read_saved_points(file: str, call: str) -> list[Point]:
    """Read the points that `saveArchive` wrote. A failure names `call` as the file's writer."""
    path = Path(file)
    require(
        path.is_file(), f"{call} left no file {file}.", "Save the archive under just that name."
    )
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    # A line that starts with CASES_COMMENT is written by our own code, and is not a point.
    lines = [line for line in lines if not line.startswith(CASES_COMMENT)]
    try:
        return [tuple(map(float, line.split())) for line in lines if line.strip()]
    except ValueError:
        raise PartFailed(
            f"{call} wrote the lines {format_value(lines[:3])}.",
            "A line holds one point's numbers, with spaces between them and nothing else.",
        ) from None
