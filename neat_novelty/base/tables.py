"""Tables as text, for the terminal and for spreadsheets."""

import csv
import io
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from pathlib import Path

from neat_novelty.base.files import write_text

Table = list[list[str]]  # the first row and the first column are headings
Rows = Sequence[Mapping[str, object]]


def as_text(table: Table) -> str:
    """Columns aligned with spaces. A heading may have several lines."""
    headings = zip_longest(*(cell.split("\n") for cell in table[0]), fillvalue="")
    table = [*map(list, headings), *table[1:]]
    widths = [max(map(len, column)) for column in zip(*table)]
    lines = []
    for label, *cells in table:
        aligned = [cell.rjust(width) for cell, width in zip(cells, widths[1:])]
        lines.append("  ".join([label.ljust(widths[0]), *aligned]).rstrip())
    return "\n".join(lines)


def columns_of(rows: Rows) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def write_csv(path: str | Path, rows: Rows) -> None:
    columns, text = columns_of(rows), io.StringIO()
    lines: list[Sequence[object]] = [
        columns,
        *([row.get(name, "") for name in columns] for row in rows),
    ]
    csv.writer(text).writerows(map(_inert, line) for line in lines)
    write_text(path, text.getvalue())


def _inert(cell: object) -> object:
    """Text that a spreadsheet will not run as a formula."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky else cell
