"""A comparison's tables as rows of text, for the terminal and the report alike."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.base.tables import Table, as_text, columns_of
from neat_novelty.base.text import counted, number, p_value
from neat_novelty.comparison.measures import REPERTOIRE_FIGURES, median_wait, own_figures
from neat_novelty.comparison.pairs import FEW_ARMS
from neat_novelty.comparison.repertoires import floor_of, share_a_floor
from neat_novelty.comparison.sample import Sample
from neat_novelty.comparison.summary import Summary

if TYPE_CHECKING:
    from neat_novelty.comparison.stats import Difference


TESTS_TITLE = "P-values, corrected for the number of tests; * marks a clear difference (p < 0.05)"
EFFECT_NOTE = "A is the chance that a run of the first does better than a run of the second."
_WIDTH = 100  # characters in a line of a printed table
_LABEL_WIDTH = 44
_HEADING_WIDTH = 20


def wrapped(text: str, width: int) -> str:
    """Return the text with each of its lines broken to fit that many characters."""
    lines = []
    for line in text.split("\n"):
        if len(line) > width:
            # To textwrap this mark is a space, so a long name may break after _ or / too.
            line = re.sub("[_/]", "\\g<0>\v", line)
            line = textwrap.fill(line, width, replace_whitespace=False).replace("\v", "")
        lines.append(line)
    return "\n".join(lines)


def fitted_text(table: Table) -> str:
    """Return the table as text for a terminal.

    If it is too wide, long names are wrapped, and its columns are dealt into several blocks.
    """
    text = as_text(table)
    if _fits(text):
        return text
    rows = [[wrapped(heading, _HEADING_WIDTH) for heading in table[0]]]
    for label, *cells in table[1:]:
        if len(label) > _LABEL_WIDTH:  # a pair of arms reads best with a line for each
            label = label.replace(" vs ", "\nvs ")
        first, *others = wrapped(label, _LABEL_WIDTH).split("\n")
        rows.append([first, *cells])
        rows += [["  " + line, *[""] * len(cells)] for line in others]
    columns = np.arange(1, len(table[0]))
    for count in range(1, len(columns) + 1):
        blocks = []
        for block in np.array_split(columns, count):
            blocks.append(as_text([[row[0], *(row[index] for index in block)] for row in rows]))
        text = "\n\n".join(blocks)
        if _fits(text):
            break
    return text


def _fits(text: str) -> bool:
    return all(len(line) <= _WIDTH for line in text.split("\n"))


def size_label(name: str, by_solutions: bool) -> str:
    words = "hidden nodes" if name == "hidden" else name.replace("_", " ")
    return f"{'solutions' if by_solutions else 'champions'}' {words}"


def heading(summary: Summary) -> str:
    seeds = [run.seed for run in summary.samples[0].runs]
    which = f"seeds {seeds[0]} to {seeds[-1]}" if len(seeds) > 1 else f"seed {seeds[0]}"
    budget = f"a budget of {counted(summary.budget, 'evaluation')}"
    return f"{summary.task.name}: {counted(len(seeds), 'run')} each ({which}), {budget} a run"


def summary_table(summary: Summary) -> Table:
    """A column for each of a few arms. Many get a row each, with only the main figures."""
    samples = summary.samples
    table = [["", *(sample.name for sample in samples)], *_summary_rows(summary)]
    if len(samples) <= FEW_ARMS:
        return table
    main = ([label.replace(", ", ",\n"), *cells] for label, *cells in table if label[:1] != " ")
    return [list(row) for row in zip(*main)]


def repertoire_note(summary: Summary) -> str:
    """What QD-score counts from, or why the table lacks it."""
    shown = summary.repertoire_figures
    if "qd_score" in shown:
        floor = f"{floor_of(summary.samples[0]):.6g}"
        return (
            f"QD-score adds up how far each member is above {floor}, the same floor in every run."
        )
    if "mean_member" in shown and summary.by == "mean_member":
        return ""
    if "mean_member" in shown:
        return "Some members' objectives are negative. For a QD-score, set qd_floor."
    if shown and not share_a_floor(summary.samples):
        return "The arms differ in qd_floor, so their QD-scores are not compared."
    figures = summary.samples[0].runs[0].figures
    if "coverage" in figures and summary.by_solutions and not summary.keep_going:
        return "Runs stopped when they solved. To compare their coverage, add --keep-going."
    return ""


def _summary_rows(summary: Summary) -> Iterator[list[str]]:
    """Yield each row of the table: its label, and then a cell for each arm."""
    samples = summary.samples
    runs = [run for sample in samples for run in sample.runs]
    by_solutions = summary.by_solutions

    def row(label: str, cell: Callable[[Sample], str]) -> list[str]:
        return [label, *map(cell, samples)]

    if not summary.vary and any(s.method not in s.name.split("/") for s in samples):
        yield row("method", lambda s: s.method)
    if len({sample.encoding for sample in samples}) > 1:
        yield row("encoding", lambda s: s.encoding)
    if summary.has_goal:
        yield row("runs solved", lambda s: f"{len(s.solved)} of {len(s.runs)}")
        if summary.tested:
            yield row("  95% interval", _interval)
    if by_solutions:
        if any(sample.solved_at_once for sample in samples):
            yield row("  in the first generation", lambda s: str(s.solved_at_once))
        yield row("evaluations, median of all runs", median_wait)
        yield row("  mean of the solved runs", _mean_wait)
    yield row(f"best {summary.task.objective_name}, median", lambda s: _of(np.median, s.objectives))
    yield row("  mean", lambda s: _of(np.mean, s.objectives))
    if not by_solutions and len(samples[0].runs) > 1:
        yield row("  standard deviation", lambda s: number(s.objectives.std(ddof=1), 3))
    yield row("  highest", lambda s: _of(np.max, s.objectives))
    for name in summary.repertoire_figures:
        medians = [_of(np.median, sample.figures(name)) for sample in samples]
        yield [f"{REPERTOIRE_FIGURES[name]}, median", *medians]
    for name in summary.size_names:
        sizes = [sample.sizes(by_solutions, name) for sample in samples]
        yield from _median_and_mean(size_label(name, by_solutions), sizes)
    for name in dict.fromkeys(name for run in runs for name in own_figures(run)):
        figures = [sample.figures(name) for sample in samples]
        yield from _median_and_mean(f"champions' {name}", figures)
    yield row("seconds a run, mean", lambda s: _of(np.mean, [run.seconds for run in s.runs], 3))


def _median_and_mean(label: str, groups: Sequence[np.ndarray]) -> Iterator[list[str]]:
    yield [f"{label}, median", *(_of(np.median, values) for values in groups)]
    yield ["  mean", *(_of(np.mean, values, 3) for values in groups)]


def _of(average: Callable, values: Sequence[float] | np.ndarray, digits: int = 4) -> str:
    return number(average(values), digits) if len(values) else "-"


def _interval(sample: Sample) -> str:
    from neat_novelty.comparison.stats import solved_interval

    low, high = solved_interval(len(sample.solved), len(sample.runs))
    return f"{100 * low:.0f}-{100 * high:.0f}%"


def _mean_wait(sample: Sample) -> str:
    """Alone, this mean would flatter an arm that often fails, so it carries its count."""
    if not sample.solved:
        return "-"
    mean = f"{np.mean([run.evaluations for run in sample.solved]):,.0f}"
    return mean if len(sample.solved) == len(sample.runs) else f"{mean} (n={len(sample.solved)})"


def tests_table(differences: Sequence[Difference]) -> Table:
    """A row for each pair of arms."""
    pairs: dict[tuple[str, str], dict[str, str]] = {}
    for d in differences:
        cell = p_value(d.corrected_p)
        cell += "*" if d.clear else " "
        cell += "" if d.effect is None else f" A={d.effect:.2f}"
        column = REPERTOIRE_FIGURES.get(d.measure, d.measure) + "\n(main test)" * d.main
        pairs.setdefault((d.first, d.second), {})[column] = cell
    columns = columns_of(list(pairs.values()))
    rows = [[" vs ".join(p), *(cells.get(c, "-") for c in columns)] for p, cells in pairs.items()]
    return [["", *columns], *rows]


def settings_table(summary: Summary) -> Table:
    """Every setting of every arm, those that differ first."""
    columns = []
    for sample in summary.samples:
        column = {"method": sample.method, "encoding": sample.encoding}
        for section in (sample.task.settings, *sample.plan.config.values()):
            column |= {
                k: " ".join(v) if isinstance(v, list) else str(v) for k, v in section.items()
            }
        columns.append(column)
    names = dict.fromkeys(name for column in columns for name in column)
    rows = [[name, *(column.get(name, "-") for column in columns)] for name in names]
    rows.sort(key=lambda row: len(set(row[1:])) == 1)
    return [["", *(sample.name for sample in summary.samples)], *rows]
