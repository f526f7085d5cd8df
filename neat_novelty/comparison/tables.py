"""A comparison's tables as rows of text, for the terminal and the report alike."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.base.tables import Table, columns_of
from neat_novelty.base.text import counted, number, p_value
from neat_novelty.comparison.measures import REPERTOIRE_FIGURES, median_wait
from neat_novelty.comparison.pairs import FEW_ARMS
from neat_novelty.comparison.sample import Sample
from neat_novelty.comparison.summary import Summary, varies
from neat_novelty.scoring.repertoire import GRID_FIGURES

if TYPE_CHECKING:
    from neat_novelty.comparison.stats import Difference


TESTS_TITLE = "P-values, corrected for the number of tests; * marks a clear difference (p < 0.05)"
EFFECT_NOTE = "A is the chance that a run of the first does better than a run of the second."


def champion_label(name: str, by_solutions: bool) -> str:
    """The label for a size or another figure of the champions."""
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
    rows = [[label, *map(cell, samples)] for label, cell in _summary_rows(summary)]
    table = [["", *(sample.name for sample in samples)], *rows]
    if len(samples) <= FEW_ARMS:
        return table
    main = ([label.replace(", ", ",\n"), *cells] for label, *cells in table if label[:1] != " ")
    return [list(row) for row in zip(*main)]


def repertoire_note(summary: Summary) -> str:
    """What QD-score counts from, or why the table lacks it."""
    figures = summary.samples[0].runs[0].figures
    if "qd_score" in summary.repertoire_figures and "qd_floor" in figures:
        floor = f"{figures['qd_floor']:.6g}"
        return (
            f"QD-score adds up how far each member is above {floor}, the same floor in every run."
        )
    if "coverage" in figures and summary.by_solutions and not summary.keep_going:
        return "Runs stopped when they solved. To compare their coverage, add --keep-going."
    return ""


def _summary_rows(summary: Summary) -> Iterator[tuple[str, Callable[[Sample], str]]]:
    """Each row's label, and how to fill a cell. A row is used before the next is made."""
    samples, by_solutions = summary.samples, summary.by_solutions
    if not summary.vary and any(s.method not in s.name.split("/") for s in samples):
        yield "method", lambda s: s.method
    if len({sample.encoding for sample in samples}) > 1:
        yield "encoding", lambda s: s.encoding
    if summary.has_goal:
        yield "runs solved", lambda s: f"{len(s.solved)} of {len(s.runs)}"
        if summary.tested:
            yield "  95% interval", _interval
    if by_solutions:
        if any(sample.solved_at_once for sample in samples):
            yield "  in the first generation", lambda s: str(s.solved_at_once)
        yield "evaluations, median of all runs", median_wait
        yield "  mean of the solved runs", _mean_wait
    yield f"best {summary.task.objective_name}, median", lambda s: _of(np.median, s.objectives)
    yield "  mean", lambda s: _of(np.mean, s.objectives)
    if not by_solutions and len(samples[0].runs) > 1:
        yield "  standard deviation", lambda s: number(s.objectives.std(ddof=1), 3)
    yield "  highest", lambda s: _of(np.max, s.objectives)
    for name in summary.repertoire_figures:
        label = f"{REPERTOIRE_FIGURES[name]}, median"
        yield label, lambda s, name=name: _of(np.median, s.figures(name))  # type: ignore[misc]

    def values(sample: Sample, name: str) -> list[float]:
        runs = sample.solved if by_solutions else sample.runs
        return [row[name] for run in runs if name in (row := run.size | run.figures)]

    runs = [run for sample in samples for run in sample.runs]
    names = [name for run in runs for name in run.size] + [n for run in runs for n in run.figures]
    for name in dict.fromkeys(name for name in names if name not in (*GRID_FIGURES, "qd_floor")):
        if len(runs) > 1 and not varies([(run.size | run.figures).get(name, 0)] for run in runs):
            continue
        label = f"{champion_label(name, by_solutions)}, median"
        yield label, lambda s, name=name: _of(np.median, values(s, name))  # type: ignore[misc]
        yield "  mean", lambda s, name=name: _of(np.mean, values(s, name), 3)  # type: ignore[misc]
    yield "seconds a run, mean", lambda s: _of(np.mean, [run.seconds for run in s.runs], 3)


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
