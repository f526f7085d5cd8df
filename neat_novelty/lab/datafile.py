"""Data files in xgraph's format, or as a spreadsheet saves them: a point on each line."""

import csv
import re
from dataclasses import dataclass, field
from pathlib import Path

from neat_novelty.base.files import read_text
from neat_novelty.base.text import counted
from neat_novelty.errors import InputError

MAX_VALUES = 500_000
MAX_COLUMNS = 1_000
_MEGABYTES = 16
_LARGEST = 1e150  # matplotlib's own arithmetic overflows on much more
_MOST_HEADINGS = 5  # lines of text above the first point

_OPTION = re.compile(r"([A-Za-z]+|\d+\.[A-Za-z]+):(.*)")  # as in "TitleText: Archive"
_COMMENT = re.compile(r"#(?!DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!)")  # not a spreadsheet's error
_PEN = re.compile(r"(move|draw)\s+", re.IGNORECASE)
_QUOTED_CELLS = re.compile(r'"[^"]*"\s*[,;\s]\s*\S')
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


@dataclass
class DataSet:
    name: str = ""
    points: list[tuple[float, ...]] = field(default_factory=list)
    moves: set[int] = field(default_factory=set)  # the points that no line leads to


@dataclass
class DataFile:
    path: str
    sets: list[DataSet]
    title: str
    labels: list[str]  # one for each column, empty where the file gives none
    has_pen: bool  # it says `move` or `draw`, so it is meant to be drawn with lines

    @property
    def columns(self) -> int:
        return len(self.labels)


def read_data(path: str | Path) -> DataFile:
    """Raises InputError, with the line's number, for ragged or non-numeric data."""
    reader = _Reader()
    for number, line in enumerate(read_text(path, _MEGABYTES).splitlines(), 1):
        try:
            reader.read(line.strip(), number)
        except (InputError, csv.Error) as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    return reader.result(str(path))


class _Reader:
    def __init__(self) -> None:
        self.sets = [DataSet()]
        self.options: dict[str, str] = {}
        self.headings: list[tuple[int, str]] = []
        self.has_pen = False
        self.columns = 0
        self.first_line = 0
        self.values = 0

    def read(self, line: str, number: int) -> None:
        if not line:
            if self.sets[-1].points:
                self.sets.append(DataSet())
        elif line.startswith('"') and not _QUOTED_CELLS.match(line):
            self.sets[-1].name = line.strip('"')
        elif option := _OPTION.match(line):
            self.options[option[1].lower()] = option[2].strip()
        else:
            self._read_row(_COMMENT.split(line)[0].strip(), number)

    def _read_row(self, line: str, number: int) -> None:
        pen = _PEN.match(line)
        cells = _cells(line[pen.end() :] if pen else line)
        if not cells:
            return
        if not self.columns and _is_mostly_text(line) and len(self.headings) < _MOST_HEADINGS:
            self.headings.append((number, line))
            return
        if self.headings and line == self.headings[-1][1]:
            return  # the header again, as where two files were joined
        self._check_shape(len(cells), number)
        points = self.sets[-1].points
        self.has_pen |= bool(pen)
        if pen and pen[1].lower() == "move":
            self.sets[-1].moves.add(len(points))
        points.append(tuple(map(_value, cells)))

    def _check_shape(self, columns: int, number: int) -> None:
        if not self.columns:
            self.columns, self.first_line = columns, number
        if columns != self.columns:
            raise InputError(
                f"{counted(columns, 'value')}, but line {self.first_line} has "
                f"{self.columns}. Every point needs the same number; start a comment with #."
            )
        self.values += columns
        if columns > MAX_COLUMNS or self.values > MAX_VALUES:
            raise InputError(
                f"past the limit of {MAX_COLUMNS:,} columns or {MAX_VALUES:,} values. Plot a part."
            )

    def result(self, path: str) -> DataFile:
        sets = [data for data in self.sets if data.points]
        if not sets:
            where = f", line {self.headings[0][0]}: not numbers, and" if self.headings else ":"
            raise InputError(f"{path}{where} no points found. Write one a line, such as 0.5 0.25")
        if len(sets) > 1 and all(len(data.points) == 1 and not data.name for data in sets):
            sets = [DataSet(points=[data.points[0] for data in sets])]  # only double-spaced
        return DataFile(path, sets, self.options.get("titletext", ""), self._labels(), self.has_pen)

    def _labels(self) -> list[str]:
        header = self.headings[-1][1] if self.headings else ""
        for labels in _split(header, "\t"), _split(header, ","), _cells(header):
            if len(labels) == self.columns:
                break
        else:
            labels = [""] * self.columns
        if self.columns == 2:
            labels = [self.options.get(f"{a}unittext", label) for a, label in zip("xy", labels)]
        return labels


def _cells(line: str) -> list[str]:
    """Split at semicolons, else at commas, else at blanks. "0,5 0,25" has decimal commas."""
    if ";" in line:
        return _split(line, ";")
    if re.search(r",\s|\s,|,$", line) or not re.search(r"\s", line):
        return _split(line, ",")
    return _split(" ".join(line.split()), " ")


def _split(line: str, separator: str) -> list[str]:
    row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _as_float(cell: str) -> float | None:
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None


def _is_mostly_text(line: str) -> bool:
    """Whether this is a title or a header, and not a point with a mistake in it."""
    words = re.findall(r'[^\s,;"]+', line)
    return 2 * sum(_as_float(word) is not None for word in words) < len(words)


def _value(cell: str) -> float:
    value = _as_float(cell)
    if not cell:
        raise InputError("a value is missing. Fill it in, or remove the line.")
    if value is None:
        raise InputError(f"{cell[:40]!r} is not a number. Mend it, or start the line with #.")
    if not abs(value) <= _LARGEST:
        raise InputError(f"{cell[:40]!r} is not a finite number within ±{_LARGEST}. Remove it.")
    if _THOUSANDS.fullmatch(cell):
        plain, decimal = cell.replace(",", ""), cell.replace(",", ".")
        raise InputError(f"{cell!r} could mean {plain} or {decimal}. Write the one that you mean.")
    return value
