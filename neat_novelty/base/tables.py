"""Writing tables as aligned text for the terminal, and as CSV for spreadsheets."""

import csv
import io
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from pathlib import Path

from neat_novelty.base.files import write_text
from neat_novelty.base.sequences import without_repeats

Table = list[list[str]]  # the first row and the first column are headings
Rows = Sequence[Mapping[str, object]]


def align_table(table: Table) -> str:
    """Format a table as columns that are aligned with spaces. A heading may have several lines."""
    headings = [cell.split("\n") for cell in table[0]]
    # A row holds the first line of every heading, the next row their second lines, and so on.
    heading_rows = zip_longest(*headings, fillvalue="")
    rows = [*heading_rows, *table[1:]]
    columns = zip(*rows)  # this transposes the rows
    label_width, *cell_widths = [max(map(len, column)) for column in columns]
    lines = []
    for label, *cells in rows:
        line = label.ljust(label_width)
        for cell, width in zip(cells, cell_widths):
            line += "  " + cell.rjust(width)
        lines.append(line.rstrip())
    return "\n".join(lines)


def columns_of(rows: Rows) -> list[str]:
    """Return every key that any row has, once each, in the order of first appearance."""
    return without_repeats(key for row in rows for key in row)


def write_csv(path: str | Path, rows: Rows) -> None:
    """Write a CSV file with a column for each key. A row that lacks a key has an empty cell."""
    columns = columns_of(rows)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_escape_formula, columns))
    for row in rows:
        writer.writerow(_escape_formula(row.get(name, "")) for name in columns)
    write_text(path, text.getvalue())


def _escape_formula(cell: object) -> object:
    """Put an apostrophe before any text that a spreadsheet would otherwise run as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
