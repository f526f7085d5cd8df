"""A comparison's figures: how the arms did, where they went, and their champions."""

import textwrap
from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, PercentFormatter

from neat_novelty.base.files import Data
from neat_novelty.base.tables import columns_of
from neat_novelty.base.text import counted, number
from neat_novelty.comparison.measures import of_figure
from neat_novelty.comparison.sample import Sample
from neat_novelty.comparison.summary import Summary, varies
from neat_novelty.comparison.tables import size_label
from neat_novelty.plots import PALETTE, new_figure, panel_grid, plain
from neat_novelty.plots.behaviors import (
    PLANE,
    draw_behaviors,
    equal_samples,
    is_wide,
    projected,
    share_limits,
)
from neat_novelty.result import Result
from neat_novelty.task import Pictured

_DASHES = ("-", "--", ":", "-.")


def summary_figure(summary: Summary) -> Figure:
    """Progress by evaluations above; below, a dot a run for the objective and each size."""
    samples, by_solutions = summary.samples, summary.by_solutions
    styled = dict(zip(summary.pictured, arm_styles(summary.pictured)))
    styles = [styled.get(sample, {"color": "#999999"}) for sample in samples]
    height = 0.9 + 0.33 * len(samples)
    figure = new_figure(9, 3.8 + height)
    grid = figure.add_gridspec(2, height_ratios=[3.8, height])
    top, bottom = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    axes = top.subplots()
    (_solved_curves if by_solutions else _objective_curves)(axes, summary, styled)
    each = counted(len(samples[0].runs), "run")
    axes.set_title(plain(f"{summary.task.name}: {each} each{summary.pictured_note}"))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.grid(alpha=0.25)
    names = [f"{s.name} ({len(s.solved)} solved)" if by_solutions else s.name for s in styled]
    axes.legend(axes.lines, map(plain, names), loc="upper left", bbox_to_anchor=(1, 1))

    every = [run.size for sample in samples for run in sample.runs]
    sizes = [name for name in columns_of(every) if varies([size.get(name, 0)] for size in every)]
    panels = bottom.subplots(1, 1 + len(sizes), sharey=True, squeeze=False)[0]
    _dots(panels[0], [sample.objectives for sample in samples], styles)
    panels[0].set_xlabel(plain(f"best {summary.task.objective_name}"))
    panels[0].set_yticks(range(len(samples)), [plain(sample.name) for sample in samples])
    panels[0].set_ylim(len(samples) - 0.5, -0.5)
    for axes, name in zip(panels[1:], sizes):
        groups = [sample.solved if by_solutions else sample.runs for sample in samples]
        _dots(axes, [[r.size[name] for r in runs if name in r.size] for runs in groups], styles)
        axes.set_xlabel(plain(size_label(name, by_solutions)))
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    return figure


def arm_styles(samples: Sequence[Sample]) -> list[Data]:
    """A method keeps its usual colour, unless several arms share a method."""
    methods = [sample.method for sample in samples]
    if len(set(methods)) == len(methods):
        return [{"color": sample.color, "ls": "-"} for sample in samples]
    styles = []
    for index, method in enumerate(methods):
        lap, place = divmod(index, len(PALETTE))
        control = method == "random" and methods.count(method) == 1
        color = samples[index].color if control else PALETTE[place]
        dashes = "--" if method == "random" and not control else _DASHES[lap % len(_DASHES)]
        styles.append({"color": color, "ls": dashes})
    return styles


def _solved_curves(axes: Axes, summary: Summary, styled: dict[Sample, Data]) -> None:
    waits = [np.sort(s.waits[np.isfinite(s.waits)]) for s in styled]
    start = np.concatenate(waits).min(initial=summary.budget / 10) * 0.8
    for (sample, style), ends in zip(styled.items(), waits):
        shares = np.arange(len(ends) + 1) / len(sample.runs)
        x = [start, *ends, summary.budget]
        axes.step(x, [*shares, shares[-1]], where="post", lw=2, alpha=0.9, **style)
    axes.set(xscale="log", xlim=(start, summary.budget), ylim=(-0.03, 1.03))
    axes.set(xlabel="evaluations (log scale)", ylabel="runs solved")
    if summary.budget / start < 300:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _objective_curves(axes: Axes, summary: Summary, styled: dict[Sample, Data]) -> None:
    for sample, style in styled.items():
        start = max(run.history[0]["evaluations"] for run in sample.runs)
        x = np.linspace(start, summary.budget, 300)
        curves = [_best_so_far(run, x) for run in sample.runs]
        low, middle, high = np.percentile(curves, [25, 50, 75], axis=0)
        axes.plot(x, middle, lw=2, marker="o", markevery=[-1], **style)
        axes.fill_between(x, low, high, color=style["color"], alpha=0.15, lw=0)
    axes.set_xlabel("evaluations (the median run, and the middle half of the runs)")
    axes.set_ylabel(plain(f"best {summary.task.objective_name} so far"))


def _history(run: Result, name: str) -> np.ndarray:
    """A row of each generation's evaluations, and a row of that figure."""
    return np.transpose([(entry["evaluations"], entry.get(name, 0)) for entry in run.history])


def _best_so_far(run: Result, evaluations: np.ndarray) -> np.ndarray:
    ends, objectives = _history(run, "objective")
    return np.maximum.accumulate(objectives)[np.searchsorted(ends, evaluations, side="right") - 1]


def repertoire_figure(summary: Summary) -> Figure:
    """Coverage and QD-score against evaluations."""
    from neat_novelty.comparison.stats import interval_name, median_interval

    samples, names = summary.pictured, summary.repertoire_figures
    figure, runs = new_figure(9.5, 4.2), len(samples[0].runs)
    for axes, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names):
        for sample, style in zip(samples, arm_styles(samples)):
            start = max(run.history[0]["evaluations"] for run in sample.runs)
            x = np.linspace(start, summary.budget, 200)
            curves = [np.interp(x, *_history(run, name)) for run in sample.runs]
            low, middle, high = median_interval(np.array(curves))
            axes.plot(x, middle, lw=2, **style)
            axes.fill_between(x, low, high, color=style["color"], alpha=0.15, lw=0)
        axes.set(xlabel="evaluations", ylabel=summary.label(of_figure(name)), xlim=(0, None))
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.yaxis.set_major_formatter(PercentFormatter(1) if name == "coverage" else "{x:,.6g}")
        axes.grid(alpha=0.25)
    labels = [plain(sample.name) for sample in samples]
    figure.legend(axes.lines, labels, loc="outside lower center", ncols=4, frameon=False)
    shown = f"median and {interval_name(runs)} of {counted(runs, 'run')}"
    figure.suptitle(plain(f"{summary.task.name}: {shown}{summary.pictured_note}"))
    return figure


def _dots(axes: Axes, groups: Sequence[Sequence[float] | np.ndarray], styles: list[Data]) -> None:
    """A row of dots for each arm, with a bar at its median."""
    for row, (values, style) in enumerate(zip(groups, styles)):
        if len(values):
            spread = np.linspace(-0.25, 0.25, len(values) + 2)[1:-1]
            axes.plot(values, row + spread, "o", ms=4.5, mew=0, alpha=0.6, color=style["color"])
            axes.vlines(np.median(values), row - 0.38, row + 0.38, color="black", lw=1.2, zorder=1)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.grid(axis="x", alpha=0.25)


def behaviors_figure(summary: Summary) -> Figure:
    """The first seed's run of each arm, on the same axes and with as many behaviours."""
    samples = summary.pictured
    figure, panels = panel_grid(len(samples), 2 if len(samples) == 4 else 3, 3.9, 3.9)
    shown = equal_samples([sample.runs[0].behaviors for sample in samples])
    # A task's default picture would project each arm onto a plane of its own.
    on_plane = is_wide(shown[0]) and type(summary.task).draw_behaviors is Pictured.draw_behaviors
    if on_plane:
        shown = np.split(projected(np.concatenate(shown)), len(shown))
    for axes, sample, behaviors in zip(panels, samples, shown):
        run = sample.runs[0]
        draw = partial(draw_behaviors, named=PLANE) if on_plane else sample.task.draw_behaviors
        draw(axes, behaviors)
        if run.solved:
            ending = f"solved at evaluation {run.evaluations:,}"
            ending += f" of {run.used:,}" if summary.keep_going else ""
        else:
            ending = "unsolved after " * summary.has_goal + counted(run.used, "evaluation")
        axes.set_title(plain(f"{sample.name}\n{ending}"), fontsize=11)
        axes.set_xlabel(textwrap.fill(axes.get_xlabel(), 40))
    share_limits(panels)
    figure.suptitle(
        f"Where the behaviours went, with seed {samples[0].runs[0].seed}\n"
        f"Each picture shows {len(shown[0]):,}, evenly spread over its run{summary.pictured_note}"
    )
    return figure


def champions_figure(summary: Summary) -> Figure:
    """The champion of each arm's best run."""
    figure, panels = panel_grid(len(summary.pictured), 2, 4.9, 4.4)
    for axes, sample in zip(panels, summary.pictured):
        run = sample.best
        sample.task.draw_champion(axes, run.champion)
        ending = (", solved" if run.solved else ", unsolved") * summary.has_goal
        score = f"{summary.task.objective_name} {number(run.objective)}"
        axes.set_title(plain(f"{sample.name}\nseed {run.seed}{ending}, {score}"), fontsize=11)
    return figure
