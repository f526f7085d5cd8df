"""A comparison's tables as rows of text, for the terminal and the report alike."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.base.tables import Table, as_text, columns_of
from neat_novelty.base.text import counted, number, p_value
from neat_novelty.comparison.measures import (
    EVALUATIONS,
    REPERTOIRE_FIGURES,
    Sample,
)
from neat_novelty.comparison.pairs import FEW_ARMS
from neat_novelty.comparison.repertoires import qd_floor, share_a_floor
from neat_novelty.comparison.summary import Summary

if TYPE_CHECKING:
    from neat_novelty.comparison.stats import Difference


TESTS_TITLE = "Corrected p-values; * marks a clear difference (corrected p < 0.05)"
TESTS_NOTE = (
    "A corrected p is the chance of so large a gap by luck, raised to allow for the number of "
    "tests,\nso that trusting those below 0.05 gives a false alarm in at most 5% of comparisons.\n"
    "A is the chance that a run of the first does better than a run of the second."
)
_WIDTH = 100  # characters in a line of a printed table
_LABEL_WIDTH = 44
_HEADING_WIDTH = 20

Column = list[tuple[str, str]]  # one arm's part of a table: each row's label, and the arm's cell


def wrap_text(text: str, width: int) -> str:
    """Return the text with each of its lines broken to fit that many characters."""
    lines = []
    for line in text.split("\n"):
        if len(line) > width:
            # textwrap may break at a vertical tab, so put one after each _ or / of a long name.
            marked = re.sub("(?<=[_/])", "\v", line)
            line = textwrap.fill(marked, width, replace_whitespace=False).replace("\v", "")
        lines.append(line)
    return "\n".join(lines)


def format_table(table: Table) -> str:
    """Return the table as text for a terminal.

    If it is too wide, long names are wrapped, and its columns are split into several blocks.
    """
    text = as_text(table)
    if _fits(text):
        return text
    table = _wrap_labels(table)
    cell_columns = np.arange(1, len(table[0]))  # column 0 holds the labels
    for block_count in range(1, len(cell_columns) + 1):
        blocks = np.array_split(cell_columns, block_count)
        text = "\n\n".join(_format_block(table, block) for block in blocks)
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
        if len(label) > _LABEL_WIDTH:  # a pair of arms reads best with a line for each
            label = label.replace(" vs ", "\nvs ")
        first_line, *other_lines = wrap_text(label, _LABEL_WIDTH).split("\n")
        rows.append([first_line, *cells])
        blanks = [""] * len(cells)
        rows += [["  " + line, *blanks] for line in other_lines]
    return rows


def _format_block(table: Table, columns: np.ndarray) -> str:
    """Return the labels and these columns of the table as text."""
    rows = []
    for row in table:
        rows.append([row[index] for index in (0, *columns)])
    return as_text(rows)


def join_columns(columns: Sequence[Column]) -> Table:
    """Set the arms' columns side by side, after the labels that they share."""
    table = [[label] for label, _ in columns[0]]
    for column in columns:
        for row, (_, cell) in zip(table, column):
            row.append(cell)
    return table


def size_label(name: str, solved_only: bool) -> str:
    """Return the label for one count of size, as in "solutions' hidden nodes"."""
    owners = "solutions" if solved_only else "champions"
    unit = "hidden nodes" if name == "hidden" else name.replace("_", " ")
    return f"{owners}' {unit}"


def format_heading(summary: Summary) -> str:
    """Return the task, the seeds and the budget, in one line."""
    runs = summary.samples[0].runs
    seeds = f"seeds {runs[0].seed} to {runs[-1].seed}" if len(runs) > 1 else f"seed {runs[0].seed}"
    budget = f"a budget of {counted(summary.budget, 'evaluation')}"
    return f"{summary.task.name}: {counted(len(runs), 'run')} each ({seeds}), {budget} a run"


def repertoire_note(summary: Summary) -> str:
    """Return a sentence on what QD-score counts from, or on why the table lacks it, or ""."""
    shown = summary.repertoire_figures
    first = summary.samples[0]
    if "qd_score" in shown:
        return (
            f"QD-score adds up how far each member is above {qd_floor(first):.6g}, the same floor "
            "in every run."
        )
    if "mean_member" in shown and summary.by == "mean_member":
        return ""
    if "mean_member" in shown:
        return "Some members' objectives are negative. For a QD-score, set qd_floor."
    if shown and not share_a_floor(summary.samples):
        return "The arms differ in qd_floor, so their QD-scores are not compared."
    if "coverage" in first.runs[0].figures and summary.has_solutions and not summary.keep_going:
        return "Runs stopped when they solved. To compare their coverage, add --keep-going."
    return ""


def summary_table(summary: Summary) -> Table:
    """Return the results: a column for each of a few arms, or a shorter row for each of many."""
    columns = []
    for sample in summary.samples:
        columns.append(
            _name_cells(summary, sample)
            + _solving_cells(summary, sample)
            + _objective_cells(summary, sample)
            + _further_cells(summary, sample)
        )
    if len(columns) <= FEW_ARMS:
        return join_columns(columns)

    # Turn the table on its side, and leave out the details, whose labels are indented.
    labels = [label for label, _ in columns[0] if not label.startswith(" ")]
    table = [[label.replace(", ", ",\n") for label in labels]]
    for column in columns:
        table.append([cell for label, cell in column if label in labels])
    return table


def _name_cells(summary: Summary, sample: Sample) -> Column:
    """Return the arm's name, and its method and encoding if the reader needs them."""
    cells = [("", sample.name)]
    names_show_methods = all(arm.method in arm.name.split("/") for arm in summary.samples)
    if not (summary.vary or names_show_methods):
        cells.append(("method", sample.method))
    if any(arm.encoding != sample.encoding for arm in summary.samples):
        cells.append(("encoding", sample.encoding))
    return cells


def _solving_cells(summary: Summary, sample: Sample) -> Column:
    """Return how often and how soon the arm solved the task."""
    if not summary.has_goal:
        return []
    cells = [("runs solved", f"{len(sample.solved)} of {len(sample.runs)}")]
    if summary.has_scipy:
        cells.append(("  95% interval", _format_solved_interval(sample)))
    if any(arm.solved_at_once for arm in summary.samples):
        cells.append(("  in the first generation", str(sample.solved_at_once)))
    if summary.has_solutions:
        cells.append(("evaluations, median of all runs", EVALUATIONS.format_score(sample)))
        cells.append(("  mean of the solved runs", _format_mean_evaluations(sample)))
    return cells


def _objective_cells(summary: Summary, sample: Sample) -> Column:
    """Return statistics of the best objectives that the arm's runs reached."""
    objectives = sample.objectives
    cells = [
        (f"best {summary.task.objective_name}, median", number(np.median(objectives))),
        ("  mean", number(objectives.mean())),
    ]
    if not summary.has_solutions and len(objectives) > 1:
        cells.append(("  standard deviation", number(objectives.std(ddof=1), digits=3)))
    cells.append(("  highest", number(objectives.max())))
    return cells


def _further_cells(summary: Summary, sample: Sample) -> Column:
    """Return the figures of the arm's repertoires and champions, and the time that a run took."""
    cells = []
    for name in summary.repertoire_figures:
        median = _format_average(np.median, sample.figures(name))
        cells.append((f"{REPERTOIRE_FIGURES[name]}, median", median))
    for name in summary.size_names:
        label = size_label(name, summary.has_solutions)
        cells += _median_and_mean_cells(label, sample.sizes(summary.has_solutions, name))
    for name in summary.champion_figures:
        cells += _median_and_mean_cells(f"champions' {name}", sample.figures(name))
    seconds = np.mean([run.seconds for run in sample.runs])
    cells.append(("seconds a run, mean", number(float(seconds), digits=3)))
    return cells


def _median_and_mean_cells(label: str, values: np.ndarray) -> Column:
    return [
        (f"{label}, median", _format_average(np.median, values)),
        ("  mean", _format_average(np.mean, values, digits=3)),
    ]


def _format_average(average: Callable, values: np.ndarray, digits: int = 4) -> str:
    return number(average(values), digits) if len(values) else "-"


def _format_solved_interval(sample: Sample) -> str:
    from neat_novelty.comparison.stats import solved_interval

    low, high = solved_interval(len(sample.solved), len(sample.runs))
    return f"{100 * low:.0f}-{100 * high:.0f}%"


def _format_mean_evaluations(sample: Sample) -> str:
    """Format the mean evaluations of the solved runs."""
    solved = sample.solved
    if not solved:
        return "-"
    mean = np.mean([run.evaluations for run in solved])
    if len(solved) == len(sample.runs):
        return f"{mean:,.0f}"
    # Alone, the mean would flatter an arm that often fails, so it carries its count.
    return f"{mean:,.0f} (n={len(solved)})"


def tests_table(differences: Sequence[Difference]) -> Table:
    """Return the corrected p-values: a row for each pair of arms, and a column for each measure."""
    cells_by_pair: dict[tuple[str, str], dict[str, str]] = {}
    for test in differences:
        heading = REPERTOIRE_FIGURES.get(test.measure, test.measure)
        if test.main:
            heading += "\n(main test)"
        cells = cells_by_pair.setdefault((test.first, test.second), {})
        cells[heading] = _format_test(test)

    headings = columns_of(list(cells_by_pair.values()))
    table = [["corrected p", *headings]]
    for (first, second), cells in cells_by_pair.items():
        row = [cells.get(heading, "-") for heading in headings]
        table.append([f"{first} vs {second}", *row])
    return table


def _format_test(test: Difference) -> str:
    """Format a test's corrected p, its star if it is clear, and its effect: "0.012* A=0.83"."""
    star = "*" if test.clear else " "
    effect = "" if test.effect is None else f" A={test.effect:.2f}"
    return p_value(test.corrected_p) + star + effect


def settings_table(summary: Summary) -> Table:
    """Return every setting of every arm, starting with the settings that differ between arms."""
    settings_by_arm = [_format_settings(sample) for sample in summary.samples]
    differing = []
    shared = []
    for name in columns_of(settings_by_arm):
        cells = [settings.get(name, "-") for settings in settings_by_arm]
        if len(set(cells)) > 1:
            differing.append([name, *cells])
        else:
            shared.append([name, *cells])
    arm_names = [sample.name for sample in summary.samples]
    return [["", *arm_names], *differing, *shared]


def _format_settings(sample: Sample) -> dict[str, str]:
    """Return the text of each of the arm's settings, from its task and its config."""
    texts = {"method": sample.method, "encoding": sample.encoding}
    for section in (sample.task.settings, *sample.plan.config.values()):
        for name, value in section.items():
            texts[name] = " ".join(value) if isinstance(value, list) else str(value)
    return texts
