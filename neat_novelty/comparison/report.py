"""What a comparison or a study writes: a CSV of runs, its pictures, and one self-contained page."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

from neat_novelty.base.files import Data, write_text
from neat_novelty.base.tables import Table, columns_of, write_csv
from neat_novelty.base.text import format_number
from neat_novelty.comparison import figures, tables
from neat_novelty.comparison.captions import format_run_score
from neat_novelty.comparison.summary import Summary
from neat_novelty.plots import html, save_figure
from neat_novelty.runner.figures import gallery_figure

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


class Picture(NamedTuple):
    figure: Figure
    description: str  # the image's alt text
    file: str = ""  # a file name, if the picture is also to be saved beside the page
    for_print: bool = False  # whether that file is also written as SVG and PDF


Part = str | Table | Picture  # a string is shown as a note


class Section(NamedTuple):
    title: str
    parts: Iterable[Part]


def comparison_sections(summary: Summary) -> Iterator[Section]:
    """Yield the sections of an ordinary comparison's report."""
    yield Section("Results", _results_parts(summary))
    if summary.differences:
        yield tests_section(summary)
    if summary.repertoire_figures:
        yield Section("Repertoires", _repertoire_parts(summary))

    noun = figures.recorded_noun(summary)
    description = f"Where each arm's {noun} went"
    behaviors = Picture(figures.behaviors_figure(summary), description, "behaviors.png")
    yield Section(noun.capitalize(), [behaviors])

    champions = Picture(figures.champions_figure(summary), "The champion of each arm's best run")
    yield Section("Champions", [champions])


def _results_parts(summary: Summary) -> Iterator[Part]:
    """Yield the table of results and the pictures of the main measure, with their notes."""
    yield tables.summary_table(summary)
    note = tables.repertoire_note(summary)
    if note:
        yield note
    if summary.vary and summary.has_scipy:
        from neat_novelty.comparison.sweep_figure import sweep_figure

        description = "The measure that decides, against the setting"
        yield Picture(sweep_figure(summary), description, "sweep.png", for_print=True)

    description = "The measure that decides, and each run's objective and size"
    yield Picture(figures.summary_figure(summary), description, "comparison.png")
    note = "A dot is a run, and a black bar is the median."
    if summary.pictured_note:
        note += " Only the best arms, the worst and a control have curves and further pictures."
    yield note


def tests_section(summary: Summary) -> Section:
    note = f"{tables.TESTS_TITLE}. {tables.TESTS_NOTE}"
    return Section("Tests", [tables.tests_table(summary.differences), note])


def _repertoire_parts(summary: Summary) -> Iterator[Part]:
    """Yield the repertoires' curves, if they were recorded, and a gallery from the best arm."""
    if summary.has_scipy and figures.has_history(summary, "coverage"):
        description = "The repertoires' figures against evaluations"
        yield Picture(
            figures.repertoire_figure(summary), description, "coverage.png", for_print=True
        )
    best = summary.best(summary.main_measure)
    run = best.runs[0]
    description = f"Some members of the repertoire of the first run of {best.name}."
    yield description
    title = f"{best.name} ({format_run_score(summary, run)})"
    yield Picture(gallery_figure(best.task, run, title), description, "gallery.png")


def write_report(
    summary: Summary,
    records: list[Data],
    heading: str,
    verdict: Sequence[str],
    sections: Iterator[Section],
    folder: Path,
) -> Path:
    """Write runs.csv, the pictures and report.html, and return the page's path."""
    write_csv(folder / "runs.csv", [row | {"format_version": CSV_VERSION} for row in records])
    title = escape(f"Comparison on {summary.task.name}")
    page = [
        _HEAD,
        f"<title>{title}</title>",
        f"<h1>{title}</h1>",
        render_body(heading, verdict, sections, folder),
        "<h2>Details</h2>",
        html.details("Settings", html.table(tables.settings_table(summary))),
        html.details("Every run", html.table(_runs_table(records))),
        "</html>\n",
    ]
    path = folder / "report.html"
    write_text(path, "\n".join(page))
    return path


def render_body(
    heading: str, verdict: Sequence[str], sections: Iterator[Section], folder: Path | None = None
) -> str:
    """Return the verdict, tables and pictures as HTML. Given a folder, save the pictures there."""
    lines = [html.note(heading)]
    if verdict:
        items = [f"<li>{escape(sentence)}</li>" for sentence in verdict]
        lines += ['<ul class="verdict">', *items, "</ul>"]
    for section in sections:
        lines.append(f"<h2>{section.title}</h2>")
        lines += [_render_part(part, folder) for part in section.parts]
    return "\n".join(lines)


def _render_part(part: Part, folder: Path | None) -> str:
    """Return a note, table or picture as HTML. A picture with a file name is also saved."""
    if isinstance(part, str):
        return html.note(part)
    if not isinstance(part, Picture):
        return html.table(part)
    if not part.file or not folder:
        return html.image(html.png(part.figure), part.description)
    path = folder / part.file
    if part.for_print:
        save_figure(part.figure, path.with_suffix(".svg"))
        save_figure(part.figure, path.with_suffix(".pdf"))
    save_figure(part.figure, path)
    return html.image(path.read_bytes(), part.description)


def _runs_table(records: list[Data]) -> Table:
    """Return a row for each run, as in runs.csv but without the task and the folder."""
    columns = [name for name in columns_of(records) if name not in ("task", "folder")]
    table = [columns]
    for record in records:
        table.append([_format_cell(record.get(name, "")) for name in columns])
    return table


def _format_cell(value: object) -> str:
    return format_number(value) if isinstance(value, float) else str(value)
