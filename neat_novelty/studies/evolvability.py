"""The evolvability study: how many distinct behaviours are one mutation away, under each method."""

import math
from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from scipy import stats

from neat_novelty.base.files import Data
from neat_novelty.base.sequences import get_column
from neat_novelty.base.tables import Table
from neat_novelty.base.text import format_number, pluralize
from neat_novelty.comparison import Comparison, tables
from neat_novelty.comparison.arms import Arm
from neat_novelty.comparison.captions import add_legend_beside, arm_styles, format_caption
from neat_novelty.comparison.design import Design
from neat_novelty.comparison.measures import Measure, Sample
from neat_novelty.comparison.report import Picture, Section, tests_section
from neat_novelty.comparison.verdict import arm_findings, format_verdict
from neat_novelty.errors import InputError
from neat_novelty.plots import PALETTE, escape_tex, new_figure
from neat_novelty.plots.behaviors import share_limits
from neat_novelty.result import Result
from neat_novelty.studies.evolvability_probe import (
    EvolvabilityProbe,
    ProbeSettings,
    behavior_ranges,
    fill_defaults,
)

_MOST_INTERVALS = 1_000  # between the measurements of one run
# The styles of the three kinds of dot, as keyword arguments for matplotlib.
_MUTANT: Data = {
    "marker": "o",
    "markersize": 4,
    "markeredgewidth": 0,
    "color": PALETTE[0],
    "alpha": 0.6,
}
_DISTINCT: Data = {
    "marker": "s",
    "markersize": 7,
    "markerfacecolor": "none",
    "markeredgecolor": "black",
    "markeredgewidth": 0.9,
}
_PARENT: Data = {
    "marker": "D",
    "markersize": 7,
    "markerfacecolor": PALETTE[1],
    "markeredgecolor": "black",
}
_MOST_MARKERS = 29  # a curve with more points has no markers


def evolvability_design(arms: list[Arm], runs: int, settings: ProbeSettings) -> Design:
    """Return the study's design, in which the evolvability probe measures every run."""
    budget = arms[0].plan.evaluations
    settings = fill_defaults(settings, arms[0].task, arms[0].plan)
    if budget > _MOST_INTERVALS * settings["every"]:
        raise InputError(f"a run can be measured at most {_MOST_INTERVALS:,} times. Raise --every.")
    probe = {"name": "evolvability", "settings": dict(settings)}
    # Every run uses its whole budget, so that all are measured at the same points.
    arms = [arm.with_plan(keep_going=True, probe=probe) for arm in arms]
    return Design(arms, runs, study="evolvability")


class _EvolvabilityMeasure(Measure):
    """This measure gives a score to one decimal place, in the table and the verdict alike."""

    def format_score(self, sample: Sample) -> str:
        return f"{self.score(sample):.1f}"


_MEASURE = _EvolvabilityMeasure(name="evolvability", words="evolvability")


class Evolvability(Comparison):
    """This comparison tests each run's mean evolvability, measured after its first generation."""

    @property
    def settings(self) -> ProbeSettings:
        return EvolvabilityProbe(self.samples[0].plan.probe["settings"]).settings

    @property
    def probe_points(self) -> list[int]:
        """Return the counts of evaluations at which a measurement is due.

        Each measurement is taken when the generation that reaches its count has ended.
        """
        return [*range(0, self.budget, self.settings["every"]), self.budget]

    @property
    def measures(self) -> list[Measure]:
        return [_MEASURE]

    @property
    def verdict(self) -> list[str]:
        return format_verdict(self, arm_findings(self))

    def curves(self, runs: list[Result]) -> np.ndarray:
        """Return a row for each run, with its measurement at each probe point."""
        rows = []
        for run in runs:
            measured_at = get_column(run.probed, "evaluations")
            values = get_column(run.probed, "evolvability")
            # For each point, find the first measurement that was taken at it or after it. With
            # measurements at 150, 600 and 1050, the points 0, 500 and 1000 give 0, 1 and 2.
            indexes = np.searchsorted(measured_at, self.probe_points)
            # If a run ended early, some indexes are too large. "clip" gives them the last value.
            rows.append(np.take(values, indexes, mode="clip"))
        return np.array(rows)

    def records(self) -> list[Data]:
        """Return the rows of runs.csv, with a further column for each probe point."""
        rows = super().records()
        for row, curve in zip(rows, self.curves(self.all_runs).tolist()):
            for point, value in zip(self.probe_points, curve):
                row[f"evolvability_at_{point}"] = value
        return rows

    def text(self) -> Iterator[str]:
        yield f"{tables.format_table(self.results_table())}\n{self.definition()}"
        yield from self.tests_text()

    def sections(self) -> Iterator[Section]:
        picture = Picture(
            evolvability_figure(self),
            "Evolvability by evaluations, and a typical individual of each arm with its mutants",
            "evolvability.png",
        )
        yield Section("Results", [self.results_table(), self.definition(), picture])
        if self.differences:
            yield tests_section(self)

    def definition(self) -> str:
        """Return a sentence that says what evolvability counts, with this study's settings."""
        mutants = pluralize(self.settings.mutants, "mutant")
        radius = format_number(self.settings["radius"], digits=3)
        is_scaled = behavior_ranges(self.task) is not None
        scaling = ", with their bounds scaled to 0..1" if is_scaled else ""
        return (
            f"Evolvability counts the behaviours of an individual and its {mutants}\n"
            f"that are at least {radius} apart{scaling}."
        )

    def results_table(self) -> Table:
        return tables.join_columns([self._results_cells(sample) for sample in self.samples])

    def _results_cells(self, sample: Sample) -> tables.Cells:
        """Yield one arm's cells of the table of results, each with the label of its row."""
        values = _MEASURE.values(sample)
        yield "", sample.name
        yield "evolvability, mean", f"{values.mean():.1f}"
        interval = "-"
        if len(values) > 1:
            low, high = _mean_interval(values)
            interval = f"{low:.1f} to {high:.1f}"
        yield "  95% interval", interval
        yield "  median", _MEASURE.format_score(sample)
        mean_curve = self.curves(sample.runs).mean(axis=0)
        yield "  in the first generation", f"{mean_curve[0]:.1f}"
        yield "  in the last generation", f"{mean_curve[-1]:.1f}"
        if self.has_goal:
            yield "runs solved", sample.solved_tally
        median_objective = np.median(sample.objectives)
        yield f"best {self.task.objective_name}, median", format_number(median_objective)


def _mean_interval(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return Student's 95% interval for the mean, given a number or a row for each of the runs."""
    mean = values.mean(axis=0)
    t = stats.t.ppf(0.975, df=len(values) - 1)  # 2.5% is left out at each end
    margin = t * stats.sem(values)  # sem is the standard error of the mean
    return mean - margin, mean + margin


def evolvability_figure(study: Evolvability) -> Figure:
    """Draw evolvability against evaluations, above a typical individual of each arm."""
    count = len(study.samples)
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    # In inches, the curves take 3.6, each row of panels 3.5, and the panels' title and legend 0.6.
    figure = new_figure(width=9.5, height=4.2 + 3.5 * rows, dpi=100)
    grid = figure.add_gridspec(2, height_ratios=[3.6, 0.6 + 3.5 * rows])
    top = figure.add_subfigure(grid[0])
    bottom = figure.add_subfigure(grid[1])
    _draw_curves(top.subplots(), study)
    _draw_families(bottom, study.samples, rows, columns)
    return figure


def _draw_curves(axes: Axes, study: Evolvability) -> None:
    """Draw each arm's mean curve, in a band for its 95% interval."""
    points = study.probe_points
    marker = "o" if len(points) <= _MOST_MARKERS else ""
    for sample, style in arm_styles(study.samples).items():
        curves = study.curves(sample.runs)
        axes.plot(points, curves.mean(axis=0), linewidth=2, marker=marker, **style)
        if len(curves) > 1:
            low, high = _mean_interval(curves)
            axes.fill_between(points, low, high, color=style["color"], alpha=0.15, linewidth=0)
    runs = pluralize(study.runs_per_arm, "run")
    axes.set_title(escape_tex(f"{study.task.name}: the mean of {runs}, with its 95% interval"))
    axes.set(xlabel="evaluations", ylabel="evolvability\n(distinct behaviours among mutants)")
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_formatter("{x:,.0f}")  # matplotlib fills in x: 10000 shows as 10,000
    axes.grid(alpha=0.25)
    add_legend_beside(axes, [sample.name for sample in study.samples])


def _draw_families(subfigure: SubFigure, samples: list[Sample], rows: int, columns: int) -> None:
    """Draw a panel for each arm, with a typical individual and its mutants."""
    panels = [subfigure.add_subplot(rows, columns, index + 1) for index in range(len(samples))]
    were_marked = [_draw_family(axes, sample) for axes, sample in zip(panels, samples)]
    share_limits(panels)
    subfigure.suptitle("A typical individual of the last generation, and its mutants")
    if any(were_marked):
        symbols = [Line2D([], [], linestyle="", **style) for style in (_PARENT, _MUTANT, _DISTINCT)]
        labels = ["the individual", "a mutant", "counted as distinct"]
        subfigure.legend(symbols, labels, loc="outside lower center", ncols=3, frameon=False)


def _draw_family(axes: Axes, sample: Sample) -> bool:
    """Draw the individual whose evolvability is nearest to the arm's mean, with its mutants.

    Return whether the distinct behaviours were marked, which needs behaviours of two numbers.
    """
    # A run's last measurement holds a family's behaviours, unless the run's population died.
    last_entries = [run.probed[-1] for run in sample.runs]
    entries = [entry for entry in last_entries if "behaviors" in entry]
    if not entries:
        axes.set_title(format_caption(f"{sample.name}: every population died"), fontsize=11)
        return False
    mean = np.mean(get_column(entries, "evolvability"))
    # Show the family whose count of distinct behaviours is nearest to the mean.
    typical = min(entries, key=lambda entry: abs(len(entry["distinct"]) - mean))
    behaviors = np.array(typical["behaviors"])  # the parent's row, and then one for each mutant
    distinct_rows = typical["distinct"]  # indexes into `behaviors`, of which the first is 0
    sample.task.draw_behaviors(axes, behaviors)
    axes.set_title(format_caption(f"{sample.name}: {len(distinct_rows)} distinct"), fontsize=11)
    if behaviors.shape[1] != 2:
        return False
    x, y = behaviors.T
    mutant_rows = distinct_rows[1:]
    axes.plot(x[mutant_rows], y[mutant_rows], linestyle="", zorder=7, **_DISTINCT)
    axes.plot(x[0], y[0], linestyle="", zorder=8, **_PARENT)
    return True
