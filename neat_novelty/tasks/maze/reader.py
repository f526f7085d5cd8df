"""Maze files, in either of the two layouts that circulate: one item a line, with # comments."""

import math
import re
from typing import NamedTuple

from neat_novelty.base.files import is_binary
from neat_novelty.base.rules import Rule
from neat_novelty.base.text import pluralize
from neat_novelty.errors import InputError
from neat_novelty.tasks.maze.plain import RADIUS, Maze, touches

STEPS = Rule(int, 1, 100_000)
_WALL_COUNT = Rule(int, 0, 5_000)
_NUMBER = Rule(float, -1_000_000, 1_000_000)

# A layout names the lines that come before the walls.
_SHORT_LAYOUT = ("wall count", "start", "heading", "goal")
_LONG_LAYOUT = ("flag", "number of steps", *_SHORT_LAYOUT, "second point")
# These kinds of line hold several numbers. Every other kind holds one number.
_FORMS = {"start": "x y", "goal": "x y", "second point": "x y", "wall": "x1 y1 x2 y2"}

# This matches the start of an image file that can pass for text, such as an SVG or a PDF.
_IMAGE = re.compile(r"\s*(P[1-7]\s|<\?xml|<svg|%PDF|%!PS|GIF8|/\* XPM|#define )")
# This matches a row of a maze that is drawn in characters, as "+--+" is, or in 0 and 1.
_DRAWN_ROW = re.compile(r"[-+|_#*=.XSGE\u2500-\u259f\s]{3,}|[01][01\s,;]{8,}|[01]{5,}")


class _Line(NamedTuple):
    location: str  # the file and the line, to begin an error
    number: int
    values: tuple[float, ...]


def parse_maze(text: str, source: str) -> Maze:
    """Return the maze in a file's text. `source` names the file in errors."""
    try:
        return _build_maze(_read_lines(text, source))
    except InputError:
        if _is_picture(text):
            raise InputError(
                f"{source}: a maze is a list of walls in plain text, not a picture. "
                f"{_describe_layout(_SHORT_LAYOUT)}"
            ) from None
        raise


def _is_picture(text: str) -> bool:
    """Return whether this is an image file, or a maze drawn in characters or in 0 and 1."""
    if is_binary(text) or _IMAGE.match(text):
        return True
    rows = [row.strip() for row in text.splitlines() if row.strip()]
    drawn_rows = [row for row in rows if _DRAWN_ROW.fullmatch(row)]
    return len(drawn_rows) > max(2, 0.7 * len(rows))  # most of the rows, and at least three


def _read_lines(text: str, source: str) -> list[_Line]:
    """Return the lines that hold numbers. A file with no such line is an error."""
    lines = []
    for number, line in enumerate(text.splitlines(), 1):
        location = f"{source}, line {number}"
        words = re.sub(r"#.*|[,;]", " ", line).split()  # without any comment or separators
        try:
            values = tuple(_NUMBER.parse("each value", word) for word in words)
        except InputError as error:
            raise InputError(f"{location}: {error}. Start a comment with #") from None
        if values:
            lines.append(_Line(location, number, values))
    if not lines:
        raise InputError(f"{source}: holds no numbers. Is it the right file?")
    return lines


def _build_maze(lines: list[_Line]) -> Maze:
    """Return the maze that the lines describe, after checking that they agree."""
    layout = _guess_layout(lines)
    _check_layout(lines, layout)
    header = dict(zip(layout, lines))
    walls = lines[len(layout) :]

    count = _parse_whole_number(header, "wall count", _WALL_COUNT)
    if count != len(walls):
        raise InputError(
            f"{header['wall count'].location}: the wall count is {count}, but the file "
            f"lists {len(walls)}. Correct the count, or the walls."
        )
    # Leave out any wall whose two ends are the same point.
    walls = [wall for wall in walls if math.dist(wall.values[:2], wall.values[2:]) > 1e-9]

    x, y = header["start"].values
    for wall in walls:
        if touches(wall.values, x, y):
            raise InputError(
                f"{header['start'].location}: the start ({x:g}, {y:g}) is inside the "
                f"wall on line {wall.number}. Keep it {RADIUS:g} away, the robot's radius."
            )

    maze = Maze(
        walls=tuple(wall.values for wall in walls),
        start=(x, y),
        goals=(header["goal"].values,),
        heading=header["heading"].values[0],
    )
    if layout is _SHORT_LAYOUT:
        return maze
    return maze._replace(steps=_parse_whole_number(header, "number of steps", STEPS))


def _guess_layout(lines: list[_Line]) -> tuple[str, ...]:
    """Return the layout whose length is nearest to the length of the file's header.

    The match need not be exact, so a file that lacks a line is still checked against its layout.
    """
    # A wall has four numbers, and a line of the header has fewer.
    header = [line for line in lines[: len(_LONG_LAYOUT)] if len(line.values) < 4]
    return min(_SHORT_LAYOUT, _LONG_LAYOUT, key=lambda layout: abs(len(layout) - len(header)))


def _check_layout(lines: list[_Line], layout: tuple[str, ...]) -> None:
    """Refuse a line that has too many or too few numbers, and a file that ends too soon."""
    for index, line in enumerate(lines):
        name = layout[index] if index < len(layout) else "wall"
        expected = len(_FORMS[name].split()) if name in _FORMS else 1
        if len(line.values) != expected:
            article = "a" if name == "wall" else "the"
            raise InputError(
                f"{line.location}: expected {article} {name} ({_FORMS.get(name, 'one number')}), "
                f"but found {pluralize(len(line.values), 'number')}. {_describe_layout(layout)}"
            )
    if len(lines) < len(layout):
        raise InputError(
            f"{lines[-1].location}: the file ends before the {layout[len(lines)]}. "
            f"{_describe_layout(layout)}"
        )


def _parse_whole_number(header: dict[str, _Line], name: str, rule: Rule) -> int:
    """Return the number on the header's line of this name, if the rule allows it."""
    line = header[name]
    return rule.parse(f"{line.location}: the {name}", f"{line.values[0]:.12g}")  # 2.0 becomes "2"


def _describe_layout(layout: tuple[str, ...]) -> str:
    return f"Write one item a line, with a point for decimals: {', '.join(layout)}, then each wall."
