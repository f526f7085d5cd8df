"""Evolvability against evaluations, and why: an individual of each arm, with its mutants."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy import stats

from neat_novelty.base.files import Data
from neat_novelty.base.text import counted
from neat_novelty.comparison.legends import arm_styles, caption, legend_beside
from neat_novelty.comparison.sample import Sample
from neat_novelty.comparison.summary import Summary
from neat_novelty.plots import PALETTE, new_figure, plain
from neat_novelty.plots.behaviors import share_limits

_MUTANT: Data = {"marker": "o", "ms": 4, "mew": 0, "color": PALETTE[0], "alpha": 0.6}
_DISTINCT: Data = {"marker": "s", "ms": 7, "mfc": "none", "mec": "black", "mew": 0.9}
_PARENT: Data = {"marker": "D", "ms": 7, "mfc": PALETTE[1], "mec": "black"}


def interval(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Student's 95% interval for the mean of two or more runs, which are the first axis."""
    half = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
    return values.mean(axis=0) - half, values.mean(axis=0) + half


def evolvability_figure(
    summary: Summary, marks: Sequence[int], curves: Sequence[np.ndarray]
) -> Figure:
    """`curves` has an array [run, mark] for each arm."""
    samples = summary.samples
    columns = 2 if len(samples) == 4 else min(len(samples), 3)
    rows = math.ceil(len(samples) / columns)
    figure = new_figure(9.5, 4.2 + 3.5 * rows, dpi=100)
    grid = figure.add_gridspec(2, height_ratios=[3.6, 0.6 + 3.5 * rows])
    top, bottom = (figure.add_subfigure(grid[row]) for row in (0, 1))
    axes = top.subplots()
    for values, style in zip(curves, arm_styles(samples)):
        axes.plot(marks, values.mean(axis=0), lw=2, marker="o" * (len(marks) < 30), **style)
        if len(values) > 1:
            axes.fill_between(marks, *interval(values), color=style["color"], alpha=0.15, lw=0)
    runs = counted(len(curves[0]), "run")
    axes.set_title(plain(f"{summary.task.name}: the mean of {runs}, with its 95% interval"))
    axes.set(xlabel="evaluations", ylabel="evolvability\n(distinct behaviours among mutants)")
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.grid(alpha=0.25)
    legend_beside(axes, axes.lines, [sample.name for sample in samples])

    panels = [bottom.add_subplot(rows, columns, place + 1) for place in range(len(samples))]
    marked = [_draw_family(panel, sample) for panel, sample in zip(panels, samples)]
    share_limits(panels)
    bottom.suptitle("A typical individual of the last generation, and its mutants")
    if any(marked):
        keys = [Line2D([], [], ls="", **style) for style in (_PARENT, _MUTANT, _DISTINCT)]
        labels = ["the individual", "a mutant", "counted as distinct"]
        bottom.legend(keys, labels, loc="outside lower center", ncols=3, frameon=False)
    return figure


def _draw_family(axes: Axes, sample: Sample) -> bool:
    """The one whose count is nearest to the arm's mean. Returns whether it could be marked."""
    lasts = [run.probed[-1] for run in sample.runs if "behaviors" in run.probed[-1]]
    if not lasts:
        axes.set_title(caption(f"{sample.name}: every population died"), fontsize=11)
        return False
    mean = np.mean([last["evolvability"] for last in lasts])
    typical = min(lasts, key=lambda last: abs(len(last["distinct"]) - mean))
    behaviors, kept = np.array(typical["behaviors"]), typical["distinct"]
    sample.task.draw_behaviors(axes, behaviors)
    axes.set_title(caption(f"{sample.name}: {len(kept)} distinct"), fontsize=11)
    if in_a_plane := behaviors.shape[1] == 2:
        axes.plot(*behaviors[kept[1:]].T, ls="", zorder=7, **_DISTINCT)
        axes.plot(*behaviors[0], ls="", zorder=8, **_PARENT)
    return in_a_plane
