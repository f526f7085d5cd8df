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

from neat_novelty.base.files import MEGABYTE, Data, is_binary, read_bytes
from neat_novelty.base.text import join_words
from neat_novelty.course.site_filenames import BLACKBOARD, CANVAS, MOODLE
from neat_novelty.errors import InputError

_MAX_MEGABYTES = 64  # Moodle's worksheet can hold all that its students typed
_MAX_TITLE_ROWS = 10
_AWAITING_A_MARK = ("", "-", "needs grading", "needs marking")

Row = list[str]


@dataclass(eq=False)
class Student:
    """A Student is one row of a grade book."""

    cells: Row
    full_name: str  # as in "Ada Lovelace (101)"
    site_id: str  # the id that the site puts in the names of a download
    ids: set[str]  # every id and login, in lower case
    group: str
    maximum: float | None  # what the mark is out of, if the file says


class Gradebook(ABC):
    """A Gradebook is an exported table, with one column chosen to take the marks."""

    site: str
    # The headings of the columns that say who a student is, in lower case.
    id_heading: str  # this column has the id that the site puts in the names of a download
    other_id_headings: tuple[str, ...]
    name_headings: tuple[str, ...]
    _THOUSANDS_SEPARATOR = r"[.,\s](?=\d{3}(\D|$))"  # a separator before three digits, as in 1,000

    def __init__(
        self, path: Path, encoding: str, csv_options: Data, rows: list[Row], column: str
    ) -> None:
        self.path = path
        # These two record how the export was written, so that its copy can be written alike.
        self.encoding = encoding
        self.csv_options = csv_options
        self.headings = rows[0]
        self.rows = rows[1:]
        for row in self.rows:
            missing_cells = len(self.headings) - len(row)
            row += [""] * missing_cells
        self._indexes = {_normalize(heading): index for index, heading in enumerate(self.headings)}
        self.column = self._find_column(column)
        self.students = [
            self._read_student(row) for row in self.rows if self._cell(row, self.id_heading)
        ]

    @abstractmethod
    def _assignment_name(self, column: int) -> str:
        """Return the name of this column's assignment, or "" if it takes no marks."""

    @abstractmethod
    def _stated_maximum(self, row: Row) -> str:
        """Return the text that says what this row's mark is out of, or ""."""

    def _cell(self, row: Row, heading: str) -> str:
        """Return the row's text under this heading, or "" if there is no such column."""
        if heading not in self._indexes:
            return ""
        return row[self._indexes[heading]].strip()

    def _find_column(self, name: str) -> int:
        """Return the index of the column that has this heading, or this assignment's name."""
        assignments = []
        matches = []
        for column, heading in enumerate(self.headings):
            assignment = self._assignment_name(column)
            if assignment:
                assignments.append(repr(assignment))
                if _normalize(name) in (_normalize(heading), _normalize(assignment)):
                    matches.append(column)
        if len(matches) == 1:
            return matches[0]
        if matches:
            choices = join_words([repr(self.headings[column]) for column in matches], "or")
            raise InputError(f"{self.path}: {name!r} could be {choices}. Give one as --column.")
        if not assignments:
            raise InputError(f"{self.path}: has no assignment's column. Add one, and export again.")
        choices = join_words(assignments, "or")
        raise InputError(f"{self.path}: has no column {name!r} for marks. Give --column {choices}.")

    def _read_student(self, row: Row) -> Student:
        site_id = self._cell(row, self.id_heading).removeprefix("Participant ")  # Moodle's word
        ids = [site_id] + [self._cell(row, heading) for heading in self.other_id_headings]
        logins = [address.split("@")[0] for address in ids]  # an id may be an email address
        name = " ".join(self._cell(row, heading) for heading in self.name_headings)
        return Student(
            cells=row,
            full_name=f"{name.strip()} ({site_id})".strip(),
            site_id=site_id,
            ids={word.lower() for word in ids + logins if word},
            group=self._cell(row, "group"),
            maximum=self._read_maximum(row),
        )

    def _read_maximum(self, row: Row) -> float | None:
        """Return the points that this row's mark is out of, or None if the file does not say."""
        text = self._stated_maximum(row)
        if not text:
            return None
        # The text may be 20, 20.00 or 1.000,00. These two lines turn the last into 1000.00.
        digits = re.sub(self._THOUSANDS_SEPARATOR, "", text)
        digits = digits.replace(",", ".")
        if re.fullmatch(r"\d+(\.\d+)?", digits) and float(digits) > 0:
            return float(digits)
        raise InputError(
            f"{self.path}: {self.headings[self.column]!r} is out of {text[:40]!r}, to which "
            f"no mark can be scaled. Set it to points in {self.site}, and export again."
        )

    def reason_closed(self, student: Student) -> str:
        """Return why this student's cell must be left alone, or ""."""
        cell = student.cells[self.column].strip()
        if cell.lower() not in _AWAITING_A_MARK:
            return f"the cell already holds {cell!r}"
        if self._cell(student.cells, "grade can be changed").lower() == "no":
            return "the grade is locked"
        return ""

    def enter_mark(self, student: Student, points: float, out_of: float) -> None:
        """Put the points in the student's cell, scaled to the column's maximum if it has one."""
        if student.maximum:
            points = points * student.maximum / out_of
        student.cells[self.column] = f"{points:.2f}".replace(".", self._decimal_sign())

    def _decimal_sign(self) -> str:
        return "."

    def enter_feedback(self, student: Student, page: str) -> bool:
        """Enter the page as the student's feedback. Return False if a comment is already there."""
        return True  # only Moodle's file has a column for feedback

    def to_bytes(self) -> bytes:
        """Return the whole table, written as the export was."""
        text = io.StringIO()
        writer = csv.writer(text, **self.csv_options)
        writer.writerows([self.headings, *self.rows])
        # "surrogateescape" gives back any bytes that could not be decoded when the file was read.
        return text.getvalue().encode(self.encoding, "surrogateescape")


class _Canvas(Gradebook):
    site = CANVAS
    id_heading = "id"
    other_id_headings = ("sis user id", "sis login id", "integration id")
    name_headings = ("student", "firstname", "lastname")
    _ABOUT_STUDENT = (id_heading, *other_id_headings, *name_headings, "root account", "section")

    @cached_property
    def _points_possible(self) -> Row:
        """Return the row "Points Possible", which a spreadsheet may have sorted to anywhere."""
        for row in self.rows:
            if "points possible" in map(_normalize, row):
                return [cell.strip() for cell in row]
        return [""] * len(self.headings)

    def _assignment_name(self, column: int) -> str:
        heading = self.headings[column].strip()
        is_computed = "read only" in _normalize(self._points_possible[column])  # such as a total
        if is_computed or _normalize(heading) in self._ABOUT_STUDENT:
            return ""
        return re.sub(r"\s\(\d+\)$", "", heading)  # "Lab 3 (4567)" gives "Lab 3"

    def _stated_maximum(self, row: Row) -> str:
        return self._points_possible[self.column]

    def _decimal_sign(self) -> str:
        """Return the sign that the file uses, as in 20,00 or 20.00. Canvas reads either."""
        return "," if re.search(r",\d\d?$", self._points_possible[self.column]) else "."


class _Moodle(Gradebook):
    """Moodle reads a decimal point in every language, so its marks are never given a comma."""

    site = MOODLE
    id_heading = "identifier"
    other_id_headings = ("id number", "username", "email address")
    name_headings = ("full name",)
    _THOUSANDS_SEPARATOR = r"\s"  # Moodle puts no point between thousands, so 20.000 is twenty

    def _assignment_name(self, column: int) -> str:
        return "Grade" if _normalize(self.headings[column]) == "grade" else ""

    def _stated_maximum(self, row: Row) -> str:
        if "scale" in self._indexes:  # the grades are words, and not points
            return "a scale"
        return self._cell(row, "maximum grade")

    def enter_feedback(self, student: Student, page: str) -> bool:
        if self._cell(student.cells, "feedback comments"):
            return False
        column = self._indexes.get("feedback comments")
        if column is not None:
            student.cells[column] = f"<pre>{html.escape(page)}</pre>"  # Moodle shows it as HTML
        return True


class _Blackboard(Gradebook):
    """Blackboard's headings are such as "Lab 3 [Total Pts: 20 Score] |4567".

    A column that displays anything but a "Score" does not take points.
    """

    site = BLACKBOARD
    id_heading = "username"
    other_id_headings = ("student id",)
    name_headings = ("first name", "last name")
    _HEADING = re.compile(
        r"(?P<name>.*?)\s*(?:\[Total Pts: (?P<maximum>.*?)(?: Score)?\])?\s*\|\s*\d+", re.IGNORECASE
    )

    def _assignment_name(self, column: int) -> str:
        match = self._HEADING.fullmatch(self.headings[column].strip())
        return match["name"] if match else ""

    def _stated_maximum(self, row: Row) -> str:
        match = self._HEADING.fullmatch(self.headings[self.column].strip())
        if match and match["maximum"]:
            return match["maximum"]
        return ""


def read_gradebook(path: Path, column: str) -> Gradebook:
    """Read a site's export. Empty rows and any title are dropped, as no site would import them."""
    content = read_bytes(path, _MAX_MEGABYTES)
    encoding = json.detect_encoding(content)  # tells UTF-8, -16 and -32 apart, in any text
    try:
        text = content.decode(encoding, "surrogateescape")  # keeps bytes that cannot be decoded
    except UnicodeError:
        raise InputError(f"{path}: is damaged. Export it again.") from None
    if is_binary(text):
        raise InputError(f"{path}: is a workbook, or not text. Export it as a CSV file.")
    csv.field_size_limit(_MAX_MEGABYTES * MEGABYTE)
    lines = io.StringIO(text, newline="").readlines()
    # Look for the line of headings, with each separator that it might use.
    for start, line in enumerate(lines[:_MAX_TITLE_ROWS]):
        for separator in ",;\t":
            cells = next(csv.reader([line], delimiter=separator))
            book_class = _detect_site(cells)
            if book_class:
                csv_options = {
                    "delimiter": separator,
                    "lineterminator": "\r\n" if line.endswith("\r\n") else "\n",
                    "quoting": csv.QUOTE_ALL if line.startswith('"') else csv.QUOTE_MINIMAL,
                }
                rows = _parse_rows(lines, start, separator, path)
                return book_class(path, encoding, csv_options, rows, column)
    raise InputError(
        f"{path}: lacks the headings of Canvas's grade book, Moodle's grading worksheet and "
        "Blackboard's offline file. Export one of those, with the site's language set to English."
    )


def _detect_site(cells: Row) -> type[Gradebook] | None:
    """Return the class for the site whose headings these cells are, or None."""
    headings = {_normalize(cell) for cell in cells}
    # Moodle's file is not recognised by a column of names, because blind marking leaves that out.
    if "identifier" in headings and "grade" in headings:
        return _Moodle
    for book_class in _Canvas, _Blackboard:
        if book_class.id_heading in headings and headings.intersection(book_class.name_headings):
            return book_class
    return None


def _parse_rows(lines: list[str], start: int, separator: str, path: Path) -> list[Row]:
    """Parse the lines from `start` on as CSV, and drop the empty rows."""
    reader = csv.reader(lines[start:], delimiter=separator, strict=True)
    try:
        return [row for row in reader if any(cell.strip() for cell in row)]
    except csv.Error:
        where = f"{path}, line {start + reader.line_num}"
        raise InputError(f"{where}: a quotation mark has no partner. Export it again.") from None


def _normalize(heading: str) -> str:
    """Return the heading in lower case, with single spaces between its words."""
    return " ".join(heading.lower().split())
