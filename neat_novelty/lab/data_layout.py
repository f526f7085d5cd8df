"""How a data file writes its rows: the separator, the columns and the decimal mark."""

import csv
import math
import re

from neat_novelty.base.text import counted
from neat_novelty.errors import InputError

MAX_COLUMNS = 10_000  # the longest behaviour
PLAIN = re.compile(r"[-+.\deE ]+")  # a row as we write it
_LARGEST = 1e150  # matplotlib's own arithmetic overflows on much more
_GAPS = {"", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none", "-", "?"}
_SPELLINGS = str.maketrans({"\N{MINUS SIGN}": "-", "\u00a0": "", "\u202f": ""})
_NUMBERS = {  # by their decimal mark. The other mark may stand between thousands
    ".": re.compile(r"[-+]?(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?([eE][-+]?\d+)?"),
    ",": re.compile(r"[-+]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?([eE][-+]?\d+)?"),
}
_ONE_DECIMAL = re.compile(r"[-+]?\d+(,\d+([eE][-+]?\d+)?)?")


class Layout:
    """What the first rows of a file, and the last line of text above them, tell of it."""

    def __init__(self, lines: list[str], first_line: int, header: str, header_line: int) -> None:
        self.first_line = first_line
        self.one_column = _is_one_column(lines, header if header_line + 1 == first_line else "")
        self.by_tabs = _is_tab_table(lines, header)
        # Spreadsheets separate by semicolons in the countries where 1.375 is a whole number.
        self.by_semicolons = ";" in lines[0]
        table = [self._cells(line) for line in lines]
        names = _split(header, "\t") if self.by_tabs else self._cells(header)
        # An editor may have cut the tabs from the end of a line.
        width = max(len(names), *map(len, table)) if self.by_tabs else len(table[0])
        if len(names) != width:
            names = [""] * width
        # A column with neither a name nor a value is only a margin.
        used = {place for row in (names, *table) for place, cell in enumerate(row[:width]) if cell}
        if len(used) > MAX_COLUMNS:
            raise InputError(f"past the limit of {MAX_COLUMNS:,} columns. Plot a part.")
        self.places = sorted(used)
        self.labels = [names[place] for place in self.places]
        if not any(self.labels):  # the header may be separated in another way than the rows
            splits = [*(_split(header, separator) for separator in "\t,;"), self._cells(header)]
            named = (list(filter(None, cells)) for cells in splits)
            self.labels = next((cells for cells in named if len(cells) == len(used)), self.labels)
        # The decimal marks that the file shows: those of its numbers that can be read only one way.
        readings = (_readings(cell) for row in table for cell in row)
        self.marks = {mark for found in readings if len(found) == 1 for mark in found}

    def _cells(self, line: str) -> list[str]:
        """Split at semicolons, tabs, commas or else blanks. "0,5 0,25" has decimal commas."""
        if self.one_column:
            return [line.strip().strip('"')]
        if PLAIN.fullmatch(line):
            return line.split()
        if ";" in line:
            return _split(line, ";")
        if self.by_tabs and "\t" in line:
            return _split(line, "\t")
        line = line.strip()
        if re.search(r',\s|\s,|,$|",|,"', line) or not re.search(r"[ \t]", line):
            return _split(line, ",")
        return _split(" ".join(line.split()), " ")

    def point(self, line: str) -> tuple[float, ...]:
        """A row's values. In a row that has too few, each empty cell is a gap, which is NaN."""
        cells, places = self._cells(line), self.places
        values = list(filter(None, cells))
        if len(values) != len(places):
            count = len(values)
            cells += [""] * (places[-1] if self.by_tabs else 0)
            values = [cells[place] for place in places if place < len(cells)]
            if len(values) < len(places) or sum(map(bool, values)) < count:
                raise InputError(
                    f"{counted(count, 'value')}, but line {self.first_line} has {len(places)}. "
                    "Every point needs the same number; write NA for a gap, and # before a comment."
                )
        return tuple(map(self._value, values))

    def _value(self, cell: str) -> float:
        value = as_number(self._with_point(cell))
        if value is None:
            raise InputError(f"{cell[:40]!r} is not a number. Mend it, or start the line with #.")
        if abs(value) > _LARGEST:
            raise InputError(f"{cell[:40]!r} is not a finite number within ±{_LARGEST}. Remove it.")
        return value

    def _with_point(self, cell: str) -> str:
        """The number as Python writes it. The file's decimal mark decides what 1,375 means."""
        in_doubt = "," in cell or (self.by_semicolons and self.marks != {"."})
        if not in_doubt and "," not in self.marks:
            return cell
        found = _readings(cell)
        if len(found) == 2 and len(self.marks) == 1:
            return found[min(self.marks)]
        if len(set(found.values())) == 2 and in_doubt:
            whole, decimal = sorted(found.values(), key=len)
            # With a fourth decimal place, it can be read only one way.
            raise InputError(f"{cell!r} could mean {whole} or {decimal}0. Write one of those.")
        return next(iter(found.values()), cell)


def as_number(cell: str) -> float | None:
    """NaN for a gap, and None for anything else that is not a number."""
    try:
        return float(cell)
    except ValueError:
        if cell.lower() in _GAPS:
            return math.nan
        respelt = cell.translate(_SPELLINGS)
        return as_number(respelt) if respelt != cell else None


def _readings(cell: str) -> dict[str, str]:
    """The number as Python writes it, for each decimal mark that makes sense of it."""
    cell = cell.translate(_SPELLINGS)
    spelt = {".": cell.replace(",", ""), ",": cell.replace(".", "").replace(",", ".")}
    return {mark: text for mark, text in spelt.items() if _NUMBERS[mark].fullmatch(cell)}


def _split(line: str, separator: str) -> list[str]:
    row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in row]


def _is_one_column(lines: list[str], header: str) -> bool:
    """Whether "0,25" is a quarter, and not the point (0, 25)."""
    cells = [line.strip().translate(_SPELLINGS) for line in lines]
    cells = [cell for cell in cells if cell.lower() not in _GAPS]
    if not any("," in cell for cell in cells) or not all(map(_ONE_DECIMAL.fullmatch, cells)):
        return False
    if re.search(r"[,;\t]", header.strip()):
        return False
    words, whole = len(header.split()), any("," not in cell for cell in cells)
    padded = any(re.search(r",0\d", cell) for cell in cells)
    below_one = len(cells) > 1 and all(re.match(r"[-+]?0,", cell) for cell in cells)
    if words == 1 or padded or below_one or (words and whole):
        return True
    if words:
        x, y = cells[0].split(",")
        raise InputError(
            f"{cells[0]!r} could mean {x}.{y} or the point ({x}, {y}). Write decimals with a "
            "point, or put a header such as x,y above two columns."
        )
    return False


def _is_tab_table(lines: list[str], header: str) -> bool:
    """Whether each tab starts a cell, which may be empty. Tabs may also just line values up."""
    if not any("\t" in line for line in lines):
        return False
    cells = (cell.strip() for line in lines for cell in line.split("\t"))
    if any(re.search(r"^,|[ ;]|,$", cell) for cell in cells):
        return False
    counts = {len(line.split()) for line in lines}
    if "\t" in header.strip():
        return counts != {sum(map(bool, _split(header, "\t")))}

    def starts(line: str, tab: int) -> tuple[int, ...]:
        return tuple(word.start() for word in re.finditer(r"\S+", line.expandtabs(tab)))

    if len(counts) == 1 and any(len({starts(line, tab) for line in lines}) == 1 for tab in (4, 8)):
        return False
    # Without a header, a short row is a mistake unless some empty cell shows that gaps are meant.
    return any("" in _split(line, "\t") for line in lines)
