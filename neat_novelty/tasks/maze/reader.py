"""Maze files, in either of the two layouts that circulate: one item a line, with # comments."""

import math
import re
from typing import NamedTuple

from neat_novelty.base.files import is_binary
from neat_novelty.base.rules import Rule
from neat_novelty.base.text import counted
from neat_novelty.errors import InputError
from neat_novelty.tasks.maze.plain import RADIUS, Maze, touches

STEPS = Rule(int, 1, 100_000)
_WALLS = Rule(int, 0, 5_000)
_NUMBER = Rule(float, -1_000_000, 1_000_000)
_SHORT = ("wall count", "start", "heading", "goal")
_LONG = ("flag", "number of steps", *_SHORT, "second point")
_FORMS = {"start": "x y", "goal": "x y", "second point": "x y", "wall": "x1 y1 x2 y2"}
_IMAGE = re.compile(r"\s*(P[1-7]\s|<\?xml|<svg|%PDF|%!PS|GIF8|/\* XPM|#define )")
_DRAWN_ROW = re.compile(r"[-+|_#*=.XSGE\u2500-\u259f\s]{3,}|[01][01\s,;]{8,}|[01]{5,}")


class _Line(NamedTuple):
    number: int
    values: tuple[float, ...]


def parse_maze(text: str, source: str) -> Maze:
    try:
        return _parse(text, source)
    except InputError:
        if not _is_picture(text):
            raise
    raise InputError(
        f"{source}: a maze is a list of walls in plain text, not a picture. {_layout(_SHORT)}"
    )


def _is_picture(text: str) -> bool:
    """An image file, or a maze drawn in characters or as a grid of 0 and 1."""
    rows = [row.strip() for row in text.splitlines() if row.strip()]
    drawn = sum(bool(_DRAWN_ROW.fullmatch(row)) for row in rows)
    return is_binary(text) or bool(_IMAGE.match(text)) or drawn > max(2, 0.7 * len(rows))


def _parse(text: str, source: str) -> Maze:
    lines = _lines(text, source)
    if not lines:
        raise InputError(f"{source}: holds no numbers. Is it the right file?")
    names = _closest_layout(lines)
    for index, line in enumerate(lines):
        _check_form(line, names[index] if index < len(names) else "wall", names, source)
    if len(lines) < len(names):
        raise InputError(
            f"{source}, line {lines[-1].number}: the file ends before the {names[len(lines)]}. "
            f"{_layout(names)}"
        )
    head, walls = dict(zip(names, lines)), lines[len(names) :]

    def whole(name: str, rule: Rule) -> int:
        number, (value,) = head[name]
        return rule.parse(f"{source}, line {number}: the {name}", f"{value:.12g}")

    count = whole("wall count", _WALLS)
    if count != len(walls):
        raise InputError(
            f"{source}, line {head['wall count'].number}: the wall count is {count}, but the file "
            f"lists {len(walls)}. Correct the count, or the walls."
        )
    walls = [wall for wall in walls if math.dist(wall.values[:2], wall.values[2:]) > 1e-9]
    x, y = head["start"].values
    for wall in walls:
        if touches(wall.values, x, y):
            raise InputError(
                f"{source}, line {head['start'].number}: the start ({x:g}, {y:g}) is inside the "
                f"wall on line {wall.number}. Keep it {RADIUS:g} away, the robot's radius."
            )
    maze = Maze(
        tuple(wall.values for wall in walls),
        (x, y),
        (head["goal"].values,),
        head["heading"].values[0],
    )
    return maze._replace(steps=whole("number of steps", STEPS)) if names is _LONG else maze


def _lines(text: str, source: str) -> list[_Line]:
    lines = []
    for number, line in enumerate(text.splitlines(), 1):
        words = line.partition("#")[0].replace(",", " ").replace(";", " ").split()
        try:
            values = tuple(_NUMBER.parse("each value", word) for word in words)
        except InputError as error:
            raise InputError(f"{source}, line {number}: {error}. Start a comment with #") from None
        if values:
            lines.append(_Line(number, values))
    return lines


def _closest_layout(lines: list[_Line]) -> tuple[str, ...]:
    """Judged by how many lines come before the walls, so that one slip does not mislead."""
    heads = sum(len(line.values) < 4 for line in lines[: len(_LONG)])
    return min(_SHORT, _LONG, key=lambda names: abs(len(names) - heads))


def _count(name: str) -> int:
    return len(_FORMS[name].split()) if name in _FORMS else 1


def _check_form(line: _Line, name: str, names: tuple[str, ...], source: str) -> None:
    if len(line.values) != _count(name):
        found = counted(len(line.values), "number")
        raise InputError(
            f"{source}, line {line.number}: expected {'a' if name == 'wall' else 'the'} {name} "
            f"({_FORMS.get(name, 'one number')}), but found {found}. {_layout(names)}"
        )


def _layout(names: tuple[str, ...]) -> str:
    return f"Write one item a line, with a point for decimals: {', '.join(names)}, then each wall."
