"""Data files in xgraph's format, or as a spreadsheet saves them: a point on each line."""

import csv
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

from neat_novelty.base.files import MEGABYTE, require_text, text_of, unreadable
from neat_novelty.errors import FileError, InputError
from neat_novelty.lab.data_layout import PLAIN, Layout, as_number

MAX_VALUES = 500_000  # that are kept. Of a longer file, the points are an even sample
_MOST_HEADINGS = 5  # lines of text above the first point
_FIRST_CHARACTERS = 200_000  # of rows, from which the layout is told

_OPTION = re.compile(r"([A-Za-z]+|\d+\.[A-Za-z]+|# cases):(.*)")  # as in "TitleText: Archive"
_COMMENT = re.compile(r"#(?!DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!)")  # not a spreadsheet's error
_PEN = re.compile(r"\s*(move|draw)\s+", re.IGNORECASE)
_QUOTED_CELLS = re.compile(r'"[^"]*"(\s*[,;]|\s+\S)')
_WORD = re.compile(r'[^\s,;"]+')
_SPOILT = re.compile(r"#|[-+]?(\d+|\w)?\.\d")  # starts as a value does: #DIV/0!, 0.5x or O.5


@dataclass
class DataSet:
    name: str = ""
    points: list[tuple[float, ...]] = field(default_factory=list)  # NaN is a gap
    moves: set[int] = field(default_factory=set)  # the points that no line leads to


@dataclass
class DataFile:
    path: str
    sets: list[DataSet]
    title: str
    labels: list[str]  # one for each column, empty where the file gives none
    has_pen: bool  # it says `move` or `draw`, so it is meant to be drawn with lines
    rows: int  # in the file
    stride: int  # the sets hold one row in so many
    cases: str = ""  # as JSON, in the archive of a script that was edited for other cases

    @property
    def columns(self) -> int:
        return len(self.labels)


class _Row(NamedTuple):
    number: int  # of its line
    text: str
    set: int
    stroke: int  # counts each `move`


_Kept = tuple[int, int, tuple[float, ...]]  # a row's set, its stroke and its point


def read_data(path: str | Path) -> DataFile:
    """Raises InputError, with the line's number, for ragged or non-numeric data."""
    scanner = _Scanner()
    rows, first, size = scanner.rows(read_lines(path)), [], 0
    for row in rows:
        first.append(row)
        size += len(row.text)
        if size > _FIRST_CHARACTERS:
            break
    first = first or scanner.quoted_column()
    if not first:
        where = f", line {scanner.headings[0][0]}: not numbers, and" if scanner.headings else ":"
        raise InputError(f"{path}{where} no points found. Write one a line, such as 0.5 0.25")
    header_line, header = scanner.headings[-1] if scanner.headings else (0, "")
    kept: list[_Kept] = []
    row, stride = first[0], 1
    try:
        layout = Layout([row.text for row in first], row.number, header, header_line)
        for place, row in enumerate(chain(first, rows)):
            if place % stride == 0:
                kept.append((row.set, row.stroke, layout.point(row.text)))
            elif not PLAIN.fullmatch(row.text):  # parsing is slow, so a plain row is only counted
                layout.point(row.text)
            if len(kept) * len(layout.places) > MAX_VALUES:
                kept, stride = kept[::2], stride * 2
    except FileError:  # it says where already
        raise
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}, line {row.number}: {error}") from None
    if all(math.isnan(value) for _, _, point in kept for value in point):
        raise InputError(f"{path}: no points found, only gaps. Is it the right file?")
    labels, options = layout.labels, scanner.options
    if len(labels) == 2:
        labels = [options.get(f"{axis}unittext", label) for axis, label in zip("xy", labels)]
    sets, title = _sets(kept, scanner.names), options.get("titletext", "")
    cases = options.get("# cases", "")
    return DataFile(str(path), sets, title, labels, scanner.has_pen, place + 1, stride, cases)


def _sets(kept: list[_Kept], names: dict[int, str]) -> list[DataSet]:
    if not names and len({number for number, _, _ in kept}) == len(kept):  # only double-spaced
        return [DataSet(points=[point for _, _, point in kept])]
    sets: dict[int, DataSet] = {}
    for (number, _), stroke in groupby(kept, lambda item: item[:2]):
        data = sets.setdefault(number, DataSet(names.get(number, "")))
        data.moves.add(len(data.points))
        data.points += [point for _, _, point in stroke]
    return list(sets.values())


class _Scanner:
    """Tells the rows of numbers from the lines around them."""

    def __init__(self) -> None:
        self.names: dict[int, str] = {}  # of sets
        self.options: dict[str, str] = {}
        self.headings: list[tuple[int, str]] = []
        self.has_pen = False
        self._quoted: list[_Row] = []

    def rows(self, lines: Iterator[str]) -> Iterator[_Row]:
        current, last, stroke = 0, -1, 0  # the set that is open, and that of the last row
        for number, line in enumerate(lines, 1):
            bare = line.strip()
            if not bare:
                current = last + 1
            elif bare.startswith('"') and not _QUOTED_CELLS.match(bare):
                self.names[current] = bare.strip('"')
                if last < 0:
                    self._quoted.append(_Row(number, bare, 0, 0))
            elif option := _OPTION.match(bare):
                self.options[option[1].lower()] = option[2].strip()
            else:
                line = _COMMENT.split(line)[0].strip(" ")
                pen = _PEN.match(line)
                text = line[pen.end() :] if pen else line
                if not _WORD.search(text) or self._is_heading(text, number, last < 0):
                    continue
                self.has_pen |= bool(pen)
                stroke += bool(pen and pen[1].lower() == "move")
                last = current
                yield _Row(number, text, current, stroke)

    def _is_heading(self, line: str, number: int, at_top: bool) -> bool:
        if at_top and _is_mostly_text(line) and len(self.headings) < _MOST_HEADINGS:
            self.headings.append((number, line))
        # The header may come again, as where two files were joined.
        return bool(self.headings) and line == self.headings[-1][1]

    def quoted_column(self) -> list[_Row]:
        """In a file with no other rows, what looked like sets' names is one column in quotes."""
        self.names.clear()
        rows: list[_Row] = []
        for row in self._quoted:
            if not self._is_heading(row.text, row.number, not rows):
                rows.append(row)
        return rows


def _is_mostly_text(line: str) -> bool:
    """Whether this is a title or a header, and not a point with a mistake or a gap in it."""
    words = _WORD.findall(line)
    values = [word for word in words if as_number(word) is not None or _SPOILT.match(word)]
    return 2 * len(values) < len(words)


def read_lines(path: str | Path) -> Iterator[str]:
    """The lines of a text file of any length, without their ends."""
    try:
        with open(path, "rb") as file, text_of(file) as text:
            for number, line in enumerate(iter(lambda: text.readline(MEGABYTE), ""), 1):
                if number <= 2:
                    require_text(line, path)
                if len(line) == MEGABYTE:
                    raise FileError(
                        f"{path}, line {number}: past the limit of 1 MB. Is it the right file?"
                    )
                yield line.rstrip("\r\n")
    except OSError as error:
        raise unreadable(path, error) from None
