"""What a comparison or a study writes: a CSV of runs, its pictures, and one self-contained page."""

from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

from neat_novelty.base.files import Data, write_text
from neat_novelty.base.tables import Table, columns_of, write_csv
from neat_novelty.base.text import number
from neat_novelty.comparison import figures, tables
from neat_novelty.comparison.scores import run_score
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
    about: str
    file: str = ""  # if it is also to be a file of its own
    for_print: bool = False  # whether also as SVG and PDF


class Section(NamedTuple):
    title: str
    parts: Sequence[str | Table | Picture]  # text is a note


def comparison_sections(summary: Summary) -> Iterator[Section]:
    about = "The measure that decides, and each run's objective and size"
    progress = Picture(figures.summary_figure(summary), about, "comparison.png")
    note = "A dot is a run, and a black bar is the median."
    if summary.pictured_note:
        note += " Only the best arms, the worst and a control have curves and further pictures."
    results: list[str | Table | Picture] = [tables.summary_table(summary)]
    results += filter(None, [tables.repertoire_note(summary)])
    if summary.vary and summary.tested:
        from neat_novelty.comparison.sweep_figure import sweep_figure

        about = "The measure that decides, against the setting"
        results.append(Picture(sweep_figure(summary), about, "sweep.png", for_print=True))
    yield Section("Results", [*results, progress, note])
    if summary.differences:
        note = f"{tables.TESTS_TITLE}. {tables.EFFECT_NOTE}"
        yield Section("Tests", [tables.tests_table(summary.differences), note])
    if summary.repertoire_figures:
        yield Section("Repertoires", list(_repertoire_parts(summary)))
    recorded = figures.what_was_recorded(summary)
    about = f"Where each arm's {recorded} went"
    picture = Picture(figures.behaviors_figure(summary), about, "behaviors.png")
    yield Section(recorded.capitalize(), [picture])
    about = "The champion of each arm's best run"
    yield Section("Champions", [Picture(figures.champions_figure(summary), about)])


def _repertoire_parts(summary: Summary) -> Iterator[str | Picture]:
    if summary.tested and figures.has_history(summary, "coverage"):
        about = "The repertoires' figures against evaluations"
        yield Picture(figures.repertoire_figure(summary), about, "coverage.png", for_print=True)
    best = summary.best(summary.deciding)
    run = best.runs[0]
    about = f"Some members of the repertoire of the first run of {best.name}."
    yield about
    arm = f"{best.name} ({run_score(summary, run)})"
    yield Picture(gallery_figure(best.task, run, arm), about, "gallery.png")


def write_report(
    folder: Path,
    summary: Summary,
    records: list[Data],
    heading: str,
    verdict: Sequence[str],
    sections: Iterator[Section],
) -> Path:
    """Write runs.csv, the pictures and report.html, and return the page's path."""
    write_csv(folder / "runs.csv", [row | {"format_version": CSV_VERSION} for row in records])
    title = escape(f"Comparison on {summary.task.name}")
    page = [_HEAD, f"<title>{title}</title>", f"<h1>{title}</h1>", html.note(heading)]
    page += _findings(verdict, sections, folder)
    page += [
        "<h2>Details</h2>",
        html.details("Settings", html.table(tables.settings_table(summary))),
    ]
    columns = [name for name in columns_of(records) if name not in ("task", "folder")]
    runs = [[_cell(record.get(name, "")) for name in columns] for record in records]
    page += [html.details("Every run", html.table([columns, *runs])), "</html>\n"]
    write_text(folder / "report.html", "\n".join(page))
    return folder / "report.html"


def _findings(
    verdict: Sequence[str], sections: Iterator[Section], folder: Path | None
) -> list[str]:
    lines = [f"<li>{escape(line)}</li>" for line in verdict]
    page = ['<ul class="verdict">', *lines, "</ul>"] if verdict else []
    for section in sections:
        page += [f"<h2>{section.title}</h2>", *(_html(part, folder) for part in section.parts)]
    return page


def notebook_html(heading: str, verdict: Sequence[str], sections: Iterator[Section]) -> str:
    """The report's verdict, tables and pictures, for a notebook's cell. Nothing is written."""
    return "\n".join([html.note(heading), *_findings(verdict, sections, None)])


def _html(part: str | Table | Picture, folder: Path | None) -> str:
    if not isinstance(part, Picture):
        return html.note(part) if isinstance(part, str) else html.table(part)
    if part.file and folder:
        for suffix in (".svg", ".pdf") if part.for_print else ():
            save_figure(part.figure, (folder / part.file).with_suffix(suffix))
        return html.image(save_figure(part.figure, folder / part.file).read_bytes(), part.about)
    return html.image(html.png(part.figure), part.about)


def _cell(value: object) -> str:
    return number(value) if isinstance(value, float) else str(value)
