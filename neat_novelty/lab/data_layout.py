"""Working out how a data file writes its rows: the separator, the columns and the decimal mark."""

import csv
import math
import re
from itertools import chain

from neat_novelty.base.text import pluralize
from neat_novelty.errors import InputError

MAX_COLUMNS = 10_000  # the longest behaviour
SIMPLE_ROW = re.compile(r"[-+.\deE ]+")  # a row as we write it, such as "0.5 -1e-3"
_LARGEST = 1e150  # much larger numbers overflow in matplotlib's own arithmetic
_GAPS = {"", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none", "-", "?"}
# Replaces a typographic minus, and drops the no-break spaces that may stand between thousands.
_TO_ASCII = str.maketrans({"\N{MINUS SIGN}": "-", "\u00a0": "", "\u202f": ""})
# A number whose decimal mark is a point, as in 1,234.5, and one whose mark is a comma: 1.234,5.
_POINT_NUMBER = re.compile(r"[-+]?(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?([eE][-+]?\d+)?")
_COMMA_NUMBER = re.compile(r"[-+]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?([eE][-+]?\d+)?")
_COMMA_DECIMAL = re.compile(r"[-+]?\d+(,\d+([eE][-+]?\d+)?)?")  # 3 or 0,25, with no thousands
_ZERO_AFTER_COMMA = re.compile(r",0\d")  # as in 1,05
_BELOW_ONE = re.compile(r"[-+]?0,")  # as in 0,75
_SEPARATING_COMMA = re.compile(r',\s|\s,|,$|",|,"')  # beside a blank or a quote, or at the end
_OTHER_SEPARATOR = re.compile(r"^,|[ ;]|,$")  # in a cell: a blank, a semicolon or an outer comma


class Layout:
    """A Layout parses a file's rows, in the format that its first rows and its header show."""

    def __init__(self, lines: list[str], first_line: int, header: str, header_line: int) -> None:
        """Infer the layout from the first rows, and from the last line of text above them.

        `first_line` and `header_line` are line numbers. With no such text, `header` is "".
        """
        self.first_line = first_line
        adjacent_header = header if header_line + 1 == first_line else ""  # just above the rows
        self.one_column = _is_one_column(lines, adjacent_header)
        self.by_tabs = _is_tab_table(lines, header)
        # Spreadsheets separate by semicolons in the countries where 1.375 means 1375.
        self.by_semicolons = ";" in lines[0]

        table = [self._split_row(line) for line in lines]
        if self.by_tabs:
            names = _split(header, "\t")
            # An editor may have cut the tabs from the end of a line, so take the longest row.
            width = max(len(row) for row in (names, *table))
        else:
            names = self._split_row(header)
            width = len(table[0])
        if len(names) != width:  # the header does not fit the rows, so the columns get no names
            names = [""] * width
        self.columns = _used_columns([names, *table], width)  # a rising list of indexes
        self.labels = [names[column] for column in self.columns]
        if not any(self.labels):
            self._guess_labels(header)
        self.decimal_marks = _decimal_marks(table)

    def _guess_labels(self, header: str) -> None:
        """Split the header at each separator in turn, until it gives a label for each column."""
        candidates = [_split(header, separator) for separator in "\t,;"]
        candidates.append(self._split_row(header))
        for cells in candidates:
            labels = _non_empty(cells)
            if len(labels) == len(self.columns):
                self.labels = labels
                return

    def _split_row(self, line: str) -> list[str]:
        """Split at semicolons, tabs, commas or else blanks. "0,5 0,25" has decimal commas."""
        if self.one_column:
            return [line.strip().strip('"')]
        if SIMPLE_ROW.fullmatch(line):
            return line.split()
        if ";" in line:
            return _split(line, ";")
        if self.by_tabs and "\t" in line:
            return _split(line, "\t")
        line = line.strip()
        has_blanks = " " in line or "\t" in line
        if _SEPARATING_COMMA.search(line) or not has_blanks:
            return _split(line, ",")
        single_spaced = " ".join(line.split())
        return _split(single_spaced, " ")

    def parse_row(self, line: str) -> tuple[float, ...]:
        """Return a row's values. In a row that has too few, each empty cell is a gap (NaN)."""
        cells = self._split_row(line)
        values = _non_empty(cells)
        count = len(values)
        if count != len(self.columns):
            # An editor may have cut empty cells from the line's end, so pad it to the last column.
            if self.by_tabs:
                cells += [""] * self.columns[-1]
            values = [cells[column] for column in self.columns if column < len(cells)]
            has_stray_value = len(_non_empty(values)) < count  # outside the file's columns
            if len(values) < len(self.columns) or has_stray_value:
                raise InputError(
                    f"{pluralize(count, 'value')}, but line {self.first_line} has "
                    f"{len(self.columns)}. Every point needs the same number; write NA for a gap, "
                    "and # before a comment."
                )
        return tuple(map(self._parse_cell, values))

    def _parse_cell(self, cell: str) -> float:
        value = parse_number(self._use_decimal_point(cell))
        if value is None:
            raise InputError(f"{cell[:40]!r} is not a number. Mend it, or start the line with #.")
        if abs(value) > _LARGEST:
            raise InputError(f"{cell[:40]!r} is not a finite number within ±{_LARGEST}. Remove it.")
        return value

    def _use_decimal_point(self, cell: str) -> str:
        """Rewrite a number as Python writes it, with a decimal point and no thousands marks.

        "1,375" can be read in two ways. The file's decimal mark decides, if it has shown just one.
        """
        point_may_group_thousands = self.by_semicolons and self.decimal_marks != {"."}
        may_be_ambiguous = "," in cell or point_may_group_thousands
        if not may_be_ambiguous and "," not in self.decimal_marks:  # the usual case, as in 1.375
            return cell
        readings = _possible_readings(cell)
        if len(readings) == 2 and len(self.decimal_marks) == 1:
            (mark,) = self.decimal_marks
            return readings[mark]
        texts = list(readings.values())
        if may_be_ambiguous and len(set(texts)) == 2:
            whole, decimal = sorted(texts, key=len)  # "1375" is shorter than "1.375"
            # The advice adds a 0: with a fourth decimal place, a number can be read only one way.
            raise InputError(f"{cell!r} could mean {whole} or {decimal}0. Write one of those.")
        return texts[0] if texts else cell  # the caller refuses a cell that is not a number


def parse_number(cell: str) -> float | None:
    """Return a cell's number, NaN if it marks a gap, and None if it is anything else."""
    try:
        return float(cell)
    except ValueError:
        if cell.lower() in _GAPS:
            return math.nan
        ascii_cell = cell.translate(_TO_ASCII)
        return parse_number(ascii_cell) if ascii_cell != cell else None


def _possible_readings(cell: str) -> dict[str, str]:
    """Return the number as Python writes it, for each decimal mark that makes sense of it.

    "1,375" gives {".": "1375", ",": "1.375"}, whereas "0,5" gives only {",": "0.5"}.
    """
    cell = cell.translate(_TO_ASCII)
    readings = {}
    if _POINT_NUMBER.fullmatch(cell):
        readings["."] = cell.replace(",", "")
    if _COMMA_NUMBER.fullmatch(cell):
        readings[","] = cell.replace(".", "").replace(",", ".")
    return readings


def _decimal_marks(table: list[list[str]]) -> set[str]:
    """Return the decimal marks of those numbers in the table that can be read only one way."""
    marks: set[str] = set()
    for cell in chain.from_iterable(table):
        readings = _possible_readings(cell)
        if len(readings) == 1:
            marks.update(readings.keys())
    return marks


def _used_columns(table: list[list[str]], width: int) -> list[int]:
    """Return the index of each column that holds anything. An empty column is only a margin."""
    used = set()
    for row in table:
        used |= {column for column, cell in enumerate(row[:width]) if cell}
    if len(used) > MAX_COLUMNS:
        raise InputError(f"past the limit of {MAX_COLUMNS:,} columns. Plot a part.")
    return sorted(used)


def _split(line: str, separator: str) -> list[str]:
    """Split a line into cells as in a CSV file, where a quoted cell may hold the separator."""
    row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in row]


def _non_empty(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell]


def _is_one_column(lines: list[str], header: str) -> bool:
    """Return whether a line such as "0,25" holds a quarter, and not the point (0, 25)."""
    cells = [line.strip().translate(_TO_ASCII) for line in lines]
    cells = [cell for cell in cells if cell.lower() not in _GAPS]
    has_comma = ["," in cell for cell in cells]
    if not any(has_comma) or not all(map(_COMMA_DECIMAL.fullmatch, cells)):
        return False
    if re.search(r"[,;\t]", header.strip()):  # the header names several columns
        return False

    # Nobody writes the point (1, 5) as 1,05, and few files have x = 0 throughout.
    if any(map(_ZERO_AFTER_COMMA.search, cells)):
        return True
    if len(cells) > 1 and all(map(_BELOW_ONE.match, cells)):
        return True
    header_words = header.split()
    if not header_words:
        return False
    # A file of two columns would have two names in its header, and a comma in every row.
    if len(header_words) == 1 or not all(has_comma):
        return True
    x, y = cells[0].split(",")
    raise InputError(
        f"{cells[0]!r} could mean {x}.{y} or the point ({x}, {y}). Write decimals with a "
        "point, or put a header such as x,y above two columns."
    )


def _is_tab_table(lines: list[str], header: str) -> bool:
    """Return whether each tab starts a new cell, so that two in a row mark a gap.

    In other files, tabs only line the values up.
    """
    if not any("\t" in line for line in lines):
        return False
    cells = "\t".join(lines).split("\t")
    if any(_OTHER_SEPARATOR.search(cell.strip()) for cell in cells):
        return False
    value_counts = {len(line.split()) for line in lines}  # {3} if every row has three values
    if "\t" in header.strip():
        # If every row has a value for each name in the header, there are no gaps to find.
        names = _non_empty(_split(header, "\t"))
        return value_counts != {len(names)}
    if len(value_counts) == 1:
        for tab_width in 4, 8:
            alignments = {_word_starts(line.expandtabs(tab_width)) for line in lines}
            if len(alignments) == 1:  # the values line up on the screen
                return False
    # Without a header, a short row is a mistake unless some empty cell shows that gaps are meant.
    return any("" in _split(line, "\t") for line in lines)


def _word_starts(line: str) -> tuple[int, ...]:
    """Return the index at which each word of the line starts."""
    return tuple(word.start() for word in re.finditer(r"\S+", line))
