"""What a comparison writes: a CSV of runs, two pictures, and one self-contained page."""

from __future__ import annotations

import base64
import csv
import io
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from neat_novelty import tables
from neat_novelty.files import replacing, write_text
from neat_novelty.plots import comparison as figures
from neat_novelty.plots import save_figure

if TYPE_CHECKING:
    from neat_novelty.comparison import Comparison

CSV_VERSION = 1

_HEAD = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="neat-novelty report, version 1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff;
       max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h1 { margin-bottom: 0 } h2 { margin-top: 2.2rem } img { max-width: 100% }
.verdict { background: #eef6fb; border-left: 4px solid #0072b2; padding: .8rem 1rem .8rem 2rem }
.note { color: #555 } .wide { overflow-x: auto } summary { cursor: pointer; margin: .6rem 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .8rem; text-align: right; white-space: pre; border-bottom: 1px solid #ddd }
th[scope=row] { text-align: left; font-weight: normal }
thead th { border-bottom: 2px solid #888 }
</style>"""


def write_report(comparison: Comparison, folder: Path) -> Path:
    """Write all four files, and return the page's path."""
    page, summary, behaviors = (
        folder / n for n in ("report.html", "comparison.png", "behaviors.png")
    )
    _write_csv(comparison.records(), folder / "runs.csv")
    save_figure(figures.summary_figure(comparison), summary)
    save_figure(figures.behaviors_figure(comparison), behaviors)
    champions = io.BytesIO()
    figures.champions_figure(comparison).savefig(champions, format="png")
    pictures = summary.read_bytes(), behaviors.read_bytes(), champions.getvalue()
    write_text(page, _page(comparison, *pictures))
    return page


def _columns(records: list[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(name for record in records for name in record))


def _write_csv(records: list[dict[str, Any]], path: Path) -> None:
    rows = [record | {"format_version": CSV_VERSION} for record in records]
    columns = [*_columns(records), "format_version"]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_inert, columns))
    writer.writerows([_inert(row.get(name, "")) for name in columns] for row in rows)
    with replacing(path) as temporary:
        temporary.write_text(text.getvalue(), encoding="utf-8", newline="")


def _inert(cell: Any) -> Any:
    """Text that a spreadsheet will not run as a formula."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky else cell


def _page(comparison: Comparison, summary: bytes, behaviors: bytes, champions: bytes) -> str:
    title = escape(f"Comparison on {comparison.task.name}")
    parts = [_HEAD, f"<title>{title}</title>", f"<h1>{title}</h1>"]
    parts += [_note(tables.heading(comparison)), '<ul class="verdict">']
    parts += [*(f"<li>{escape(sentence)}</li>" for sentence in comparison.verdict), "</ul>"]
    parts += ["<h2>Results</h2>", _table(tables.summary_table(comparison))]
    parts += [_image(summary, "Progress by evaluations, and each run's objective and size")]
    parts += [_note("Below the curves, a dot is a run and a bar is the median.")]
    if comparison.differences:
        parts += ["<h2>Tests</h2>", _table(tables.tests_table(comparison.differences))]
        parts += [_note(f"{tables.TESTS_TITLE}. {tables.EFFECT_NOTE}")]
    parts += ["<h2>Behaviours</h2>", _image(behaviors, "Where each arm's behaviours went")]
    parts += ["<h2>Champions</h2>", _note("The champion of each one's best run.")]
    parts += [_image(champions, "The champion of each arm's best run")]
    parts += ["<h2>Details</h2>"]
    parts += [_details("Settings", _table(tables.settings_table(comparison)))]
    records = comparison.records()
    columns = [name for name in _columns(records) if name not in ("task", "folder")]
    runs = [[_cell(record.get(name, "")) for name in columns] for record in records]
    parts += [_details("Every run", _table([columns, *runs])), "</html>\n"]
    return "\n".join(parts)


def _cell(value: Any) -> str:
    return tables.number(value) if isinstance(value, float) else str(value)


def _note(text: str) -> str:
    return f'<p class="note">{escape(text)}</p>'


def _details(title: str, content: str) -> str:
    return f"<details><summary>{title}</summary>\n{content}\n</details>"


def _image(png: bytes, about: str) -> str:
    data = base64.b64encode(png).decode()
    return f'<p><img alt="{escape(about)}" src="data:image/png;base64,{data}"></p>'


def _table(table: tables.Table) -> str:
    head = "".join(f'<th scope="col">{escape(cell)}</th>' for cell in table[0])
    lines = [f'<div class="wide"><table><thead><tr>{head}</tr></thead><tbody>']
    for label, *cells in table[1:]:
        row = "".join(f"<td>{escape(cell)}</td>" for cell in cells)
        lines.append(f'<tr><th scope="row">{escape(label)}</th>{row}</tr>')
    return "\n".join([*lines, "</tbody></table></div>"])
