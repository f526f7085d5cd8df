"""The evolvability study's figure: each arm's curve, and one individual with its mutants."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from scipy import stats

from neat_novelty.base.files import Data
from neat_novelty.base.text import counted
from neat_novelty.comparison.captions import add_legend_beside, arm_styles, caption
from neat_novelty.comparison.measures import Sample
from neat_novelty.comparison.summary import Summary
from neat_novelty.plots import PALETTE, new_figure, plain
from neat_novelty.plots.behaviors import share_limits

_MUTANT: Data = {"marker": "o", "ms": 4, "mew": 0, "color": PALETTE[0], "alpha": 0.6}
_DISTINCT: Data = {"marker": "s", "ms": 7, "mfc": "none", "mec": "black", "mew": 0.9}
_PARENT: Data = {"marker": "D", "ms": 7, "mfc": PALETTE[1], "mec": "black"}
_MOST_MARKERS = 29  # a curve with more points has no markers


def mean_interval(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return Student's 95% interval for the mean of two or more runs, which are axis 0."""
    mean = values.mean(axis=0)
    t = stats.t.ppf(0.975, df=len(values) - 1)  # 2.5% is left out at each end
    margin = t * stats.sem(values)
    return mean - margin, mean + margin


def evolvability_figure(
    summary: Summary, points: Sequence[int], curves_by_arm: Sequence[np.ndarray]
) -> Figure:
    """Draw evolvability against evaluations, above a typical individual of each arm.

    Each arm's curves are an array indexed by [run, point], and `points` are their evaluations.
    """
    count = len(summary.samples)
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    figure = new_figure(9.5, 4.2 + 3.5 * rows, dpi=100)
    grid = figure.add_gridspec(2, height_ratios=[3.6, 0.6 + 3.5 * rows])
    top = figure.add_subfigure(grid[0])
    bottom = figure.add_subfigure(grid[1])
    _draw_curves(top.subplots(), summary, points, curves_by_arm)
    _draw_families(bottom, summary.samples, rows, columns)
    return figure


def _draw_curves(
    axes: Axes, summary: Summary, points: Sequence[int], curves_by_arm: Sequence[np.ndarray]
) -> None:
    """Draw each arm's mean curve, in a band for its 95% interval."""
    marker = "o" if len(points) <= _MOST_MARKERS else ""
    for curves, style in zip(curves_by_arm, arm_styles(summary.samples)):
        axes.plot(points, curves.mean(axis=0), lw=2, marker=marker, **style)
        if len(curves) > 1:
            low, high = mean_interval(curves)
            axes.fill_between(points, low, high, color=style["color"], alpha=0.15, lw=0)
    runs = counted(summary.runs_per_arm, "run")
    axes.set_title(plain(f"{summary.task.name}: the mean of {runs}, with its 95% interval"))
    axes.set(xlabel="evaluations", ylabel="evolvability\n(distinct behaviours among mutants)")
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.grid(alpha=0.25)
    add_legend_beside(axes, [sample.name for sample in summary.samples])


def _draw_families(subfigure: SubFigure, samples: list[Sample], rows: int, columns: int) -> None:
    """Draw a panel for each arm, with a typical individual and its mutants."""
    panels = [subfigure.add_subplot(rows, columns, index + 1) for index in range(len(samples))]
    needs_legend = False
    for axes, sample in zip(panels, samples):
        if _draw_family(axes, sample):
            needs_legend = True
    share_limits(panels)
    subfigure.suptitle("A typical individual of the last generation, and its mutants")
    if needs_legend:
        keys = [Line2D([], [], ls="", **style) for style in (_PARENT, _MUTANT, _DISTINCT)]
        labels = ["the individual", "a mutant", "counted as distinct"]
        subfigure.legend(keys, labels, loc="outside lower center", ncols=3, frameon=False)


def _draw_family(axes: Axes, sample: Sample) -> bool:
    """Draw the individual whose evolvability is nearest to the arm's mean, with its mutants.

    Return whether the distinct behaviours were marked, which needs behaviours of two numbers.
    """
    last_entries = [run.probed[-1] for run in sample.runs]
    entries = [entry for entry in last_entries if "behaviors" in entry]
    if not entries:
        axes.set_title(caption(f"{sample.name}: every population died"), fontsize=11)
        return False
    mean = np.mean([entry["evolvability"] for entry in entries])
    typical = min(entries, key=lambda entry: abs(len(entry["distinct"]) - mean))
    behaviors = np.array(typical["behaviors"])  # the parent's row, and then one for each mutant
    distinct_rows = typical["distinct"]  # which start with the parent's
    sample.task.draw_behaviors(axes, behaviors)
    axes.set_title(caption(f"{sample.name}: {len(distinct_rows)} distinct"), fontsize=11)
    if behaviors.shape[1] != 2:
        return False
    x, y = behaviors.T
    mutant_rows = distinct_rows[1:]
    axes.plot(x[mutant_rows], y[mutant_rows], ls="", zorder=7, **_DISTINCT)
    axes.plot(x[0], y[0], ls="", zorder=8, **_PARENT)
    return True
