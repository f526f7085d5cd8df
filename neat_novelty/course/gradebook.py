"""A course site's export of marks: Canvas's grade book, Moodle's worksheet or Blackboard's file.

Each is a table with a row for each student. They differ in their headings, and in where they say
what a column is out of.
"""

import csv
import html
import io
import json
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from neat_novelty.base.files import MEGABYTE, is_binary, read_bytes
from neat_novelty.base.text import listed
from neat_novelty.course.sites import BLACKBOARD, CANVAS, MOODLE
from neat_novelty.errors import InputError

_MOST_MEGABYTES = 64  # Moodle's worksheet can hold all that its students typed
_MOST_TITLE_ROWS = 10
_AWAITING_A_MARK = ("", "-", "needs grading", "needs marking")

Row = list[str]


@dataclass(eq=False)
class Student:
    """One student's row."""

    cells: Row
    name: str
    site_id: str  # the id that the site puts in the names of a download
    ids: set[str]  # every id and login, in lower case
    group: str
    maximum: float | None


@dataclass(frozen=True)
class _Style:
    """How the file was written, which its copy follows."""

    encoding: str
    separator: str
    line_end: str
    all_quoted: bool


class Gradebook(ABC):
    """The table, with one column chosen to take the marks. Headings here are in lower case."""

    site: str
    site_id: str  # the heading of the id that a download's names hold
    other_ids: tuple[str, ...]
    names: tuple[str, ...]
    _THOUSANDS = r"[.,\s](?=\d{3}(\D|$))"

    def __init__(self, path: Path, style: _Style, rows: list[Row], column: str) -> None:
        self.path = path
        self.style = style
        self.headings = rows[0]
        self.rows = [row + [""] * (len(self.headings) - len(row)) for row in rows[1:]]
        self._indexes = {_plain(heading): index for index, heading in enumerate(self.headings)}
        self.column = self._find_column(column)
        self.students = [self._student(row) for row in self.rows if self._cell(row, self.site_id)]

    @abstractmethod
    def _title(self, column: int) -> str:
        """Return the name of this column's assignment, or nothing if it takes no marks."""

    @abstractmethod
    def _stated_maximum(self, row: Row) -> str:
        """Return the text that says what this row's mark is out of, or nothing."""

    def _cell(self, row: Row, heading: str) -> str:
        return row[self._indexes[heading]].strip() if heading in self._indexes else ""

    def _find_column(self, name: str) -> int:
        """Find it by its whole heading, or by the name of its assignment."""
        columns = [column for column in range(len(self.headings)) if self._title(column)]
        found = [
            column
            for column in columns
            if _plain(name) in (_plain(self.headings[column]), _plain(self._title(column)))
        ]
        if len(found) == 1:
            return found[0]
        if found:
            choices = listed([repr(self.headings[column]) for column in found], "or")
            raise InputError(f"{self.path}: {name!r} could be {choices}. Give one as --column.")
        if not columns:
            raise InputError(f"{self.path}: has no assignment's column. Add one, and export again.")
        choices = listed([repr(self._title(column)) for column in columns], "or")
        raise InputError(f"{self.path}: has no column {name!r} for marks. Give --column {choices}.")

    def _student(self, row: Row) -> Student:
        site_id = self._cell(row, self.site_id).removeprefix("Participant ")
        ids = [site_id, *(self._cell(row, heading) for heading in self.other_ids)]
        logins = [address.partition("@")[0] for address in ids]
        name = " ".join(self._cell(row, heading) for heading in self.names).strip()
        known_as = {word.lower() for word in ids + logins if word}
        return Student(row, name, site_id, known_as, self._cell(row, "group"), self._maximum(row))

    def _maximum(self, row: Row) -> float | None:
        text = self._stated_maximum(row)
        if not text:
            return None
        maximum = self._number(text)
        if not maximum:
            raise InputError(
                f"{self.path}: {self.headings[self.column]!r} is out of {text[:40]!r}, to which "
                f"no mark can be scaled. Set it to points in {self.site}, and export again."
            )
        return maximum

    def _number(self, text: str) -> float:
        """Read 20, 20.00 or 1.000,00. Return 0 for what is no number."""
        digits = re.sub(self._THOUSANDS, "", text).replace(",", ".")
        return float(digits) if re.fullmatch(r"\d+(\.\d+)?", digits) else 0

    def why_closed(self, student: Student) -> str:
        """Return why this student's cell must be left alone, or nothing."""
        cell = student.cells[self.column].strip()
        if cell.lower() not in _AWAITING_A_MARK:
            return f"the cell already holds {cell!r}"
        if self._cell(student.cells, "grade can be changed").lower() == "no":
            return "the grade is locked"
        return ""

    def enter_mark(self, student: Student, points: float, out_of: float) -> None:
        mark = points * student.maximum / out_of if student.maximum else points
        student.cells[self.column] = self._as_text(mark)

    def _as_text(self, mark: float) -> str:
        return f"{mark:.2f}"

    def enter_feedback(self, student: Student, page: str) -> bool:
        """Give the page to a site that takes one. Return False if a comment is in its way."""
        return True

    def content(self) -> bytes:
        """Return the whole table, written as the export was."""
        text = io.StringIO()
        writer = csv.writer(
            text,
            delimiter=self.style.separator,
            lineterminator=self.style.line_end,
            quoting=csv.QUOTE_ALL if self.style.all_quoted else csv.QUOTE_MINIMAL,
        )
        writer.writerows([self.headings, *self.rows])
        return text.getvalue().encode(self.style.encoding, "surrogateescape")


class _Canvas(Gradebook):
    site = CANVAS
    site_id = "id"
    other_ids = ("sis user id", "sis login id", "integration id")
    names = ("student", "firstname", "lastname")

    @cached_property
    def _possible(self) -> Row:
        """The row of the points possible, which a spreadsheet may have sorted to anywhere."""
        for row in self.rows:
            if "points possible" in map(_plain, row):
                return [cell.strip() for cell in row]
        return [""] * len(self.headings)

    def _title(self, column: int) -> str:
        about_students = (self.site_id, *self.other_ids, *self.names, "root account", "section")
        heading = self.headings[column].strip()
        if _plain(heading) in about_students or "read only" in _plain(self._possible[column]):
            return ""
        return re.sub(r"\s\(\d+\)$", "", heading)

    def _stated_maximum(self, row: Row) -> str:
        return self._possible[self.column]

    def _as_text(self, mark: float) -> str:
        """Canvas reads either decimal mark, so use that of the other cells."""
        has_comma = re.search(r",\d\d?$", self._possible[self.column])
        return super()._as_text(mark).replace(".", "," if has_comma else ".")


class _Moodle(Gradebook):
    """Moodle reads a decimal point in every language, and a comma only in some."""

    site = MOODLE
    site_id = "identifier"
    other_ids = ("id number", "username", "email address")
    names = ("full name",)
    _THOUSANDS = r"\s"  # it groups no digits, so 20.000 is twenty

    def _title(self, column: int) -> str:
        return "Grade" if _plain(self.headings[column]) == "grade" else ""

    def _stated_maximum(self, row: Row) -> str:
        return "a scale" if "scale" in self._indexes else self._cell(row, "maximum grade")

    def enter_feedback(self, student: Student, page: str) -> bool:
        if self._cell(student.cells, "feedback comments"):
            return False
        if "feedback comments" in self._indexes:  # which Moodle shows as HTML
            student.cells[self._indexes["feedback comments"]] = f"<pre>{html.escape(page)}</pre>"
        return True


class _Blackboard(Gradebook):
    """A heading is such as "Lab 3 [Total Pts: 20 Score] |4567". Other displays are not points."""

    site = BLACKBOARD
    site_id = "username"
    other_ids = ("student id",)
    names = ("first name", "last name")
    _HEADING = re.compile(r"(.*?)\s*(?:\[Total Pts: (.*?)(?: Score)?\])?\s*\|\s*\d+", re.IGNORECASE)

    def _title(self, column: int) -> str:
        heading = self._HEADING.fullmatch(self.headings[column].strip())
        return heading[1] if heading else ""

    def _stated_maximum(self, row: Row) -> str:
        heading = self._HEADING.fullmatch(self.headings[self.column].strip())
        return (heading[2] or "") if heading else ""


def read_gradebook(path: Path, column: str) -> Gradebook:
    """Read any of the three, less its empty rows and any title, which no site would import."""
    content = read_bytes(path, _MOST_MEGABYTES)
    encoding = json.detect_encoding(content)
    try:
        text = content.decode(encoding, "surrogateescape")  # any other byte is copied as it is
    except UnicodeError:
        raise InputError(f"{path}: is damaged. Export it again.") from None
    if is_binary(text):
        raise InputError(f"{path}: is a workbook, or not text. Export it as a CSV file.")
    csv.field_size_limit(_MOST_MEGABYTES * MEGABYTE)
    lines = io.StringIO(text, newline="").readlines()
    for start, line in enumerate(lines[:_MOST_TITLE_ROWS]):
        for separator in ",;\t":
            kind = _kind_of(next(csv.reader([line], delimiter=separator)))
            if kind:
                line_end = "\r\n" if line.endswith("\r\n") else "\n"
                style = _Style(encoding, separator, line_end, all_quoted=line.startswith('"'))
                return kind(path, style, _rows(lines, start, separator, path), column)
    raise InputError(
        f"{path}: lacks the headings of Canvas's grade book, Moodle's grading worksheet and "
        "Blackboard's offline file. Export one of those, with the site's language set to English."
    )


def _kind_of(headings: Row) -> type[Gradebook] | None:
    present = set(map(_plain, headings))
    if {"identifier", "grade"} <= present:  # under blind marking it has no names
        return _Moodle
    for kind in _Canvas, _Blackboard:
        if kind.site_id in present and present.intersection(kind.names):
            return kind
    return None


def _rows(lines: list[str], start: int, separator: str, path: Path) -> list[Row]:
    reader = csv.reader(lines[start:], delimiter=separator, strict=True)
    try:
        return [row for row in reader if any(cell.strip() for cell in row)]
    except csv.Error:
        where = f"{path}, line {start + reader.line_num}"
        raise InputError(f"{where}: a quotation mark has no partner. Export it again.") from None


def _plain(heading: str) -> str:
    return " ".join(heading.lower().split())
