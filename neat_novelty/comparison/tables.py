"""A comparison's tables as rows of text, for the terminal and the report alike."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.base.sequences import without_repeats
from neat_novelty.base.tables import Table, align_table, columns_of
from neat_novelty.base.text import format_number, format_p_value, pluralize
from neat_novelty.comparison.measures import (
    EVALUATIONS,
    REPERTOIRE_FIGURES,
    Sample,
    champion_figure_names,
)
from neat_novelty.comparison.pairs import FEW_ARMS
from neat_novelty.comparison.repertoires import qd_floor, share_a_floor
from neat_novelty.comparison.summary import Summary

if TYPE_CHECKING:
    from neat_novelty.comparison.stats import Difference


TESTS_TITLE = "Each test's corrected p; * marks a clear difference (corrected p < 0.05)"
TESTS_NOTE = (
    "A corrected p is a p-value that is raised to allow for the other tests. If nothing really\n"
    "differs, the chance of any star is at most 5%. Tests other than the main one are stricter.\n"
    "A is the chance that a run of the first does better than a run of the second."
)
_WIDTH = 100  # characters in a line of a printed table
_LABEL_WIDTH = 44
_HEADING_WIDTH = 20

Cells = Iterator[tuple[str, str]]  # one arm's column of a table: each row's label, and the cell


def wrap_text(text: str, width: int) -> str:
    """Return the text with each of its lines broken to fit that many characters."""
    lines = []
    for line in text.split("\n"):
        if len(line) > width:
            # Let a long name break after any _ or /. To do so, insert a vertical tab (\v) there,
            # which textwrap takes for a space, and remove the tabs afterwards.
            marked = re.sub("(?<=[_/])", "\v", line)
            line = textwrap.fill(marked, width, replace_whitespace=False).replace("\v", "")
        lines.append(line)
    return "\n".join(lines)


def format_table(table: Table) -> str:
    """Return the table as text for a terminal.

    If it is too wide, long names are wrapped, and its columns are split into several blocks.
    """
    text = align_table(table)
    if _fits(text):
        return text
    cells = np.array(_wrap_labels(table), dtype=object)
    cell_columns = np.arange(1, len(table[0]))  # column 0 holds the labels
    for block_count in range(1, len(cell_columns) + 1):  # try ever more blocks, until they fit
        blocks = []
        # For two blocks, array_split turns columns [1, 2, 3, 4, 5] into [1, 2, 3] and [4, 5].
        for columns in np.array_split(cell_columns, block_count):
            block = cells[:, [0, *columns]]  # the labels, and these columns
            blocks.append(align_table(block.tolist()))
        text = "\n\n".join(blocks)
        if _fits(text):
            break
    return text


def _fits(text: str) -> bool:
    return all(len(line) <= _WIDTH for line in text.split("\n"))


def _wrap_labels(table: Table) -> Table:
    """Wrap the table's headings, and continue each long label on further, empty rows."""
    headings, *body = table
    rows = [[wrap_text(heading, _HEADING_WIDTH) for heading in headings]]
    for label, *cells in body:
        if len(label) > _LABEL_WIDTH:  # in a long "a vs b", give each arm its own line
            label = label.replace(" vs ", "\nvs ")
        first_line, *other_lines = wrap_text(label, _LABEL_WIDTH).split("\n")
        rows.append([first_line, *cells])
        blanks = [""] * len(cells)
        rows += [["  " + line, *blanks] for line in other_lines]
    return rows


def join_columns(columns: list[Cells]) -> Table:
    """Set the arms' columns side by side, after the labels that they share.

    The cells ("mean", "3") and ("mean", "7") of two arms become the row ["mean", "3", "7"].
    """
    table = []
    for row in zip(*columns):
        labels, cells = zip(*row)
        table.append([labels[0], *cells])
    return table


def size_label(name: str, solved_only: bool) -> str:
    """Return the label for one count of size, as in "solutions' hidden nodes"."""
    owners = "solutions" if solved_only else "champions"
    unit = "hidden nodes" if name == "hidden" else name.replace("_", " ")
    return f"{owners}' {unit}"


def format_heading(sample: Sample) -> str:
    """Return one line with the task, the seeds and the budget, which all arms share."""
    runs = sample.runs
    seeds = f"seeds {runs[0].seed} to {runs[-1].seed}" if len(runs) > 1 else f"seed {runs[0].seed}"
    return (
        f"{sample.task.name}: {pluralize(len(runs), 'run')} each ({seeds}), "
        f"a budget of {pluralize(sample.plan.evaluations, 'evaluation')} a run"
    )


def repertoire_note(summary: Summary) -> str:
    """Return a sentence that gives QD-score's floor, or says why the table has no QD-score.

    Return "" if there is nothing to say.
    """
    shown = summary.repertoire_figures
    first = summary.samples[0]
    if "qd_score" in shown:
        return (
            f"QD-score adds up how far each member is above {qd_floor(first):.6g}, the same floor "
            "in every run."
        )
    if "mean_member" in shown:
        if summary.by == "mean_member":
            return ""
        return "Some members' objectives are negative. For a QD-score, set qd_floor."
    if shown and not share_a_floor(summary.samples):
        return "The arms differ in qd_floor, so their QD-scores are not compared."
    if "coverage" in first.runs[0].figures and summary.has_solutions and not summary.keep_going:
        return "Runs stopped when they solved. To compare their coverage, add --keep-going."
    return ""


def summary_table(summary: Summary) -> Table:
    """Return the results: a column for each of a few arms, or a shorter row for each of many."""
    table = join_columns([_summary_cells(summary, sample) for sample in summary.samples])
    if len(summary.samples) <= FEW_ARMS:
        return table
    # Leave out the details, whose labels are indented, and turn the table on its side.
    main_rows = [row for row in table if not row[0].startswith(" ")]
    for row in main_rows:
        row[0] = row[0].replace(", ", ",\n")  # this label becomes a heading, so keep it narrow
    return [list(column) for column in zip(*main_rows)]  # zip(*rows) turns rows into columns


def _summary_cells(summary: Summary, sample: Sample) -> Cells:
    """Yield one arm's column of the table of results, from top to bottom."""
    yield "", sample.name
    names_show_methods = all(arm.method in arm.name.split("/") for arm in summary.samples)
    if not summary.vary and not names_show_methods:
        yield "method", sample.method
    if any(arm.encoding != sample.encoding for arm in summary.samples):
        yield "encoding", sample.encoding
    if summary.has_goal:
        yield from _solving_cells(summary, sample)

    objectives = sample.objectives
    yield f"best {summary.task.objective_name}, median", format_number(np.median(objectives))
    yield "  mean", format_number(objectives.mean())
    if not summary.has_solutions and len(objectives) > 1:
        yield "  standard deviation", format_number(objectives.std(ddof=1), digits=3)
    yield "  highest", format_number(objectives.max())

    for name in summary.repertoire_figures:
        yield f"{REPERTOIRE_FIGURES[name]}, median", format_number(np.median(sample.figures(name)))
    for name in summary.size_names:
        label = size_label(name, summary.has_solutions)
        yield from _median_and_mean_cells(label, sample.sizes(summary.has_solutions, name))
    figure_names = [name for run in summary.all_runs for name in champion_figure_names(run)]
    for name in without_repeats(figure_names):
        yield from _median_and_mean_cells(f"champions' {name}", sample.figures(name))
    seconds = np.array([run.seconds for run in sample.runs])
    yield "seconds a run, mean", format_number(seconds.mean(), digits=3)


def _solving_cells(summary: Summary, sample: Sample) -> Cells:
    """Yield how often and how soon the arm solved the task."""
    yield "runs solved", sample.solved_tally
    if summary.has_scipy:
        from neat_novelty.comparison.stats import solved_interval

        low, high = solved_interval(len(sample.solved), len(sample.runs))
        yield "  95% interval", f"{100 * low:.0f}-{100 * high:.0f}%"
    if summary.has_solutions:
        if any(arm.solved_at_once for arm in summary.samples):
            yield "  in the first generation", str(sample.solved_at_once)
        yield "evaluations, median of all runs", EVALUATIONS.format_score(sample)
        yield "  mean of the solved runs", _format_mean_evaluations(sample)


def _median_and_mean_cells(label: str, values: np.ndarray) -> Cells:
    yield f"{label}, median", format_number(np.median(values)) if len(values) else "-"
    yield "  mean", format_number(values.mean(), digits=3) if len(values) else "-"


def _format_mean_evaluations(sample: Sample) -> str:
    """Format the mean evaluations of the solved runs."""
    evaluations = [run.evaluations for run in sample.solved]
    if not evaluations:
        return "-"
    mean = f"{np.mean(evaluations):,.0f}"
    # The mean leaves out failed runs. If any failed, also say how many runs it covers.
    return mean if len(evaluations) == len(sample.runs) else f"{mean} (n={len(evaluations)})"


def tests_table(differences: Sequence[Difference]) -> Table:
    """Return the corrected p-values: a row for each pair of arms, and a column for each measure."""
    cells_by_pair: dict[tuple[str, str], dict[str, str]] = {}
    for test in differences:
        heading = REPERTOIRE_FIGURES.get(test.measure, test.measure)
        if test.main:
            heading += "\n(main test)"
        star = "*" if test.clear else " "
        effect = "" if test.effect is None else f" A={test.effect:.2f}"
        cells = cells_by_pair.setdefault((test.first, test.second), {})
        cells[heading] = format_p_value(test.corrected_p) + star + effect  # as in "0.012* A=0.83"

    headings = columns_of(list(cells_by_pair.values()))
    table = [["corrected p", *headings]]
    for pair, cells in cells_by_pair.items():
        row = [cells.get(heading, "-") for heading in headings]
        table.append([" vs ".join(pair), *row])
    return table


def settings_table(summary: Summary) -> Table:
    """Return every setting of every arm, starting with the settings that differ between arms."""
    settings_by_arm = [_format_settings(sample) for sample in summary.samples]
    rows = []
    for name in columns_of(settings_by_arm):
        rows.append([name] + [settings.get(name, "-") for settings in settings_by_arm])
    # row[1:] holds the arms' values. False sorts before True, so rows that agree go last.
    rows.sort(key=lambda row: len(set(row[1:])) == 1)
    return [["", *summary.results], *rows]  # the keys of `results` are the arms' names


def _format_settings(sample: Sample) -> dict[str, str]:
    """Return the text of each of the arm's settings, from its task and its config."""
    texts = {"method": sample.method, "encoding": sample.encoding}
    for section in (sample.task.settings, *sample.plan.config.values()):
        for name, value in section.items():
            texts[name] = " ".join(value) if isinstance(value, list) else str(value)
    return texts
