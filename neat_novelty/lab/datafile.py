"""Reading data files in xgraph's format, or as a spreadsheet saves them: a point on each line."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from neat_novelty.base.files import MEGABYTE, read_error, require_text, wrap_as_text
from neat_novelty.errors import FileError, InputError
from neat_novelty.lab.data_layout import SIMPLE_ROW, Layout, parse_number

MAX_VALUES = 500_000  # a file with more values is thinned out to an even sample of its points
_MOST_HEADINGS = 5  # lines of text above the first point
_SAMPLE_CHARACTERS = 200_000  # the layout is inferred from this much of the first rows

_OPTION = re.compile(r"([A-Za-z]+|\d+\.[A-Za-z]+|# cases):(.*)")  # as in "TitleText: Archive"
# A # starts a comment, unless it starts one of a spreadsheet's error values.
_COMMENT = re.compile(r"#(?!DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!)")
_PEN = re.compile(r"\s*(move|draw)\s+", re.IGNORECASE)  # xgraph's, as in "move 0 1"
_QUOTED_CELLS = re.compile(r'"[^"]*"(\s*[,;]|\s+\S)')  # a quoted cell and more, as in "x","y"
_WORD = re.compile(r'[^\s,;"]+')  # a cell's text, whichever the separator is
_MISTYPED = re.compile(r"#|[-+]?(\d+|\w)?\.\d")  # a faulty value, such as #DIV/0!, 0.5x or O.5


@dataclass
class DataSet:
    """A DataSet is a group of points that are drawn in one colour."""

    name: str = ""
    points: list[tuple[float, ...]] = field(default_factory=list)  # NaN is a gap
    moves: list[int] = field(default_factory=list)  # the indexes of points that start a new line


@dataclass
class DataFile:
    """A DataFile holds a file's sets of points, and what the file says about drawing them."""

    path: str
    sets: list[DataSet]
    title: str
    labels: list[str]  # one for each column, empty where the file gives none
    has_pen: bool  # the file has xgraph's `move` or `draw`, so it should be drawn with lines
    rows: int  # the number of points in the file
    stride: int  # the sets hold every row if this is 1, every second row if it is 2, and so on
    cases: str  # the JSON of the "# cases:" line, which some archives have, or else ""

    @property
    def columns(self) -> int:
        return len(self.labels)


def all_sets(files: Iterable[DataFile]) -> list[DataSet]:
    """Return the sets of all the files, in order."""
    return [data_set for file in files for data_set in file.sets]


class _Row(NamedTuple):
    """A _Row is a line of numbers that has yet to be parsed."""

    line_number: int
    text: str
    set_index: int
    stroke: int  # goes up with each `move`, which lifts the pen and so starts a new line


class _Point(NamedTuple):
    """A _Point is a _Row once it has been parsed."""

    set_index: int
    stroke: int
    values: tuple[float, ...]


def read_data(path: str | Path) -> DataFile:
    """Read a data file. Ragged or non-numeric data raises InputError, with the line's number."""
    scanner = _Scanner()
    rows = scanner.find_rows(read_lines(path))  # a generator: the scanner fills up as rows are read
    sample = _take_sample(rows) or scanner.reread_quoted_lines()
    if not sample:
        complaint = f"{path}:"
        if scanner.headings:
            line_number, _ = scanner.headings[0]
            complaint = f"{path}, line {line_number}: not numbers, and"
        raise InputError(f"{complaint} no points found. Write one a line, such as 0.5 0.25")

    # The header is the last heading above the rows. It may name the columns.
    header_line, header = scanner.headings[-1] if scanner.headings else (0, "")
    points = []
    stride = 1
    row = sample[0]  # the row at fault, if there is an error
    try:
        layout = Layout([row.text for row in sample], row.line_number, header, header_line)
        for index, row in enumerate(chain(sample, rows)):
            if index % stride == 0:
                points.append(_Point(row.set_index, row.stroke, layout.parse_row(row.text)))
            elif not SIMPLE_ROW.fullmatch(row.text):  # parsing is slow, so trust a simple row
                layout.parse_row(row.text)  # only to check it
            if len(points) * len(layout.columns) > MAX_VALUES:  # keep half as many from here on
                points = points[::2]
                stride *= 2
    except FileError:  # its message already names the file and the line
        raise
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}, line {row.line_number}: {error}") from None
    if all(np.isnan(point.values).all() for point in points):
        raise InputError(f"{path}: no points found, only gaps. Is it the right file?")

    options = scanner.options
    labels = layout.labels
    if len(labels) == 2:  # xgraph's options XUnitText and YUnitText override the header's names
        labels = [options.get("xunittext", labels[0]), options.get("yunittext", labels[1])]
    return DataFile(
        path=str(path),
        sets=_group_into_sets(points, scanner.set_names),
        title=options.get("titletext", ""),
        labels=labels,
        has_pen=scanner.has_pen,
        rows=index + 1,  # the loop above ended at the last row
        stride=stride,
        cases=options.get("# cases", ""),
    )


def _take_sample(rows: Iterator[_Row]) -> list[_Row]:
    """Take enough rows from the iterator to infer the file's layout, and leave the rest in it."""
    sample = []
    characters = 0
    for row in rows:
        sample.append(row)
        characters += len(row.text)
        if characters > _SAMPLE_CHARACTERS:
            break
    return sample


def _group_into_sets(points: list[_Point], set_names: dict[int, str]) -> list[DataSet]:
    """Put each point in its set, and note where the pen moves without drawing."""
    set_count = len({point.set_index for point in points})
    # If every point has a set to itself, the file is only double-spaced, and is really one set.
    if set_count == len(points) and not set_names:
        return [DataSet(points=[point.values for point in points])]
    sets: dict[int, DataSet] = {}
    last_stroke = 0
    for set_index, stroke, values in points:
        data_set = sets.setdefault(set_index, DataSet(name=set_names.get(set_index, "")))
        if data_set.points and stroke != last_stroke:
            data_set.moves.append(len(data_set.points))
        data_set.points.append(values)
        last_stroke = stroke
    return list(sets.values())


class _Scanner:
    """A _Scanner picks out a file's rows of numbers, and notes what its other lines say."""

    def __init__(self) -> None:
        self.set_names: dict[int, str] = {}  # by the set's index
        self.options: dict[str, str] = {}  # by their names in lower case
        self.headings: list[tuple[int, str]] = []  # the number and text of lines above the rows
        self.has_pen = False
        self._quoted_lines: list[_Row] = []  # the quoted lines above the first row

    def find_rows(self, lines: Iterator[str]) -> Iterator[_Row]:
        """Yield the rows of numbers. A blank line ends a set, and an opening quote names one."""
        set_index = 0
        set_count = 0  # how many sets have a row so far
        stroke = 0
        for line_number, line in enumerate(lines, 1):
            stripped = line.strip()
            option = _OPTION.match(stripped)
            at_top = set_count == 0  # no row has been found yet
            if not stripped:
                set_index = set_count  # the next set, however many blank lines there are
            elif stripped.startswith('"') and not _QUOTED_CELLS.match(stripped):
                self.set_names[set_index] = stripped.strip('"')
                if at_top:
                    self._quoted_lines.append(_Row(line_number, stripped, set_index=0, stroke=0))
            elif option:
                name, value = option.groups()
                self.options[name.lower()] = value.strip()
            else:
                pen, text = _split_pen(line)
                if not _WORD.search(text):  # the line has only a comment or separators
                    continue
                if self._note_heading(text, line_number, at_top):
                    continue
                if pen:
                    self.has_pen = True
                if pen == "move":
                    stroke += 1
                set_count = set_index + 1
                yield _Row(line_number, text, set_index, stroke)

    def _note_heading(self, text: str, line_number: int, at_top: bool) -> bool:
        """Return whether a line is a heading, and record it if it is above the first row."""
        if at_top and _is_mostly_text(text) and len(self.headings) < _MOST_HEADINGS:
            self.headings.append((line_number, text))
        if not self.headings:
            return False
        _, header = self.headings[-1]
        # This is true of a heading just recorded. It is also true where the header is repeated
        # lower down, as when two files were joined.
        return text == header

    def reread_quoted_lines(self) -> list[_Row]:
        """Return the quoted lines as rows, for a file that has no other rows.

        They were taken for the names of sets, but must be a column of quoted numbers.
        """
        self.set_names.clear()
        rows: list[_Row] = []
        for row in self._quoted_lines:
            if not self._note_heading(row.text, row.line_number, at_top=not rows):
                rows.append(row)
        return rows


def _split_pen(line: str) -> tuple[str, str]:
    """Return a line's pen command ("move", "draw" or ""), and the rest without any # comment."""
    text = _COMMENT.split(line)[0].strip(" ")  # tabs stay, as they may mark empty cells
    pen = _PEN.match(text)
    if pen:
        return pen.group(1).lower(), text[pen.end() :]
    return "", text


def _is_mostly_text(line: str) -> bool:
    """Return whether a line is a title or a header, and not a point with a mistake or a gap."""
    words = _WORD.findall(line)
    values = [word for word in words if parse_number(word) is not None or _MISTYPED.match(word)]
    return len(values) < len(words) / 2


def read_lines(path: str | Path) -> Iterator[str]:
    """Yield the lines of a text file of any length, without their line endings."""
    try:
        with open(path, "rb") as file, wrap_as_text(file) as text:
            for number in count(1):
                line = text.readline(MEGABYTE)
                if not line:
                    break
                if number <= 2:  # two lines are enough to recognise a binary file
                    require_text(line, path)
                if len(line) == MEGABYTE:
                    raise FileError(
                        f"{path}, line {number}: past the limit of 1 MB. Is it the right file?"
                    )
                yield line.rstrip("\r\n")
    except OSError as error:
        raise read_error(path, error) from None
