"""A comparison's figures: how the arms did, where they went, and their champions."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, PercentFormatter

from neat_novelty.base.files import Data
from neat_novelty.base.text import counted
from neat_novelty.comparison.legends import (
    LINE_HEIGHT,
    arm_styles,
    caption,
    legend_below,
    legend_beside,
    legend_height,
    names_width,
)
from neat_novelty.comparison.measures import (
    EVALUATIONS,
    REPERTOIRE_FIGURES,
    SOLVED,
    of_figure,
)
from neat_novelty.comparison.sample import Sample
from neat_novelty.comparison.scores import arm_score, ending, run_score
from neat_novelty.comparison.summary import Summary
from neat_novelty.comparison.tables import size_label, wrapped
from neat_novelty.plots import new_figure, panel_grid
from neat_novelty.plots.behaviors import (
    PLANE,
    draw_behaviors,
    equal_samples,
    is_wide,
    projected,
    share_limits,
)
from neat_novelty.result import Result
from neat_novelty.task import Pictured, space_of


def summary_figure(summary: Summary) -> Figure:
    """Draw the deciding measure above, and below it a dot a run for each main figure.

    The upper panel has curves if the runs recorded that measure as they went, and otherwise dots.
    """
    samples = summary.samples
    deciding = summary.deciding
    styled = dict(zip(summary.pictured, arm_styles(summary.pictured)))
    styles = [styled.get(sample, {"color": "#999999"}) for sample in samples]
    names = [caption(sample.name) for sample in samples]
    by_solving = deciding in (EVALUATIONS, SOLVED)
    has_curves = by_solving or deciding.name == "objective" or has_history(summary, deciding.name)

    most_lines = max(name.count("\n") + 1 for name in names)
    dots_height = 0.9 + (0.14 + LINE_HEIGHT * most_lines) * len(samples)
    labels = [f"{s.name} ({len(s.solved)} solved)" if by_solving else s.name for s in styled]
    top_height = max(3.8, legend_height(labels)) if has_curves else dots_height + 0.8
    figure = new_figure(8.2 + names_width(names), top_height + dots_height)
    grid = figure.add_gridspec(2, height_ratios=[top_height, dots_height])
    top = figure.add_subfigure(grid[0]).subplots()
    title = f"{summary.task.name}: {counted(len(samples[0].runs), 'run')} each"
    if has_curves:
        draw_curves = _solved_curves if by_solving else _progress_curves
        draw_curves(top, summary, styled)
        top.xaxis.set_major_formatter("{x:,.0f}")
        top.grid(alpha=0.25)
        legend_beside(top, top.lines, labels)
        title += summary.pictured_note
    else:
        _deciding_dots(top, summary, styles)
        _name_rows(top, names)
    top.set_title(caption(title, 60))

    others = _other_figures(summary)
    bottom = figure.add_subfigure(grid[1])
    count = len(others) + 1 if has_curves else len(others)
    panels = list(bottom.subplots(1, count, sharey=True, squeeze=False)[0])
    _name_rows(panels[0], names)
    if has_curves:
        _deciding_dots(panels.pop(0), summary, styles)
    for axes, (label, groups) in zip(panels, others):
        _dots(axes, groups, styles)
        axes.set_xlabel(caption(label, 96 // count))
    for axes in bottom.axes:
        axes.locator_params(axis="x", nbins=max(3, 8 // count))
    return figure


def _other_figures(summary: Summary) -> list[tuple[str, list[np.ndarray]]]:
    """Return the objective and the sizes, each with its label, except for the one that decides."""
    samples = summary.samples
    figures = []
    if summary.deciding.name != "objective":
        objectives = [sample.objectives for sample in samples]
        figures.append((f"best {summary.task.objective_name}", objectives))
    for name in summary.size_names:
        if summary.deciding.name != "size" or name != samples[0].size_name:
            sizes = [sample.sizes(summary.by_solutions, name) for sample in samples]
            figures.append((size_label(name, summary.by_solutions), sizes))
    return figures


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


def _progress_curves(axes: Axes, summary: Summary, styled: dict[Sample, Data]) -> None:
    name = summary.deciding.name
    for sample, style in styled.items():
        x = _curve_points(sample, name, summary.budget)
        curves = [_values_at(run, name, x) for run in sample.runs]
        low, middle, high = np.percentile(curves, [25, 50, 75], axis=0)
        axes.plot(x, middle, lw=2, marker="o", markevery=[-1], **style)
        axes.fill_between(x, low, high, color=style["color"], alpha=0.15, lw=0)
    label = summary.label(summary.deciding)
    if name == "objective":
        noisy = any(run.noisy for sample in styled for run in sample.runs)
        label += ",\nprovisional until the end" if noisy else " so far"
    axes.set_xlabel("evaluations (the median run, and the middle half of the runs)")
    axes.set_ylabel(caption(label))
    if name == "coverage":
        axes.yaxis.set_major_formatter(PercentFormatter(1))


def has_history(summary: Summary, name: str) -> bool:
    """Return whether every run recorded this figure of its repertoire from its first generation.

    A noisy run has these figures only at its end, as has one that an earlier release saved.
    """
    runs = [run for sample in summary.samples for run in sample.runs]
    return name in REPERTOIRE_FIGURES and all("coverage" in run.history[0] for run in runs)


def _history(run: Result, name: str) -> np.ndarray:
    """Return a row of evaluations and a row of the figure, for the generations that have it."""
    entries = [entry for entry in run.history if name in entry]
    return np.transpose([(entry["evaluations"], entry[name]) for entry in entries])


def _curve_points(sample: Sample, name: str, budget: int) -> np.ndarray:
    """Return evenly spaced evaluations, from the first at which all the runs have the figure."""
    start = max(_history(run, name)[0, 0] for run in sample.runs)
    return np.linspace(start, budget, 300)


def _values_at(run: Result, name: str, evaluations: np.ndarray) -> np.ndarray:
    """Return the figure as it stood at each of these evaluations. In a noisy run it may fall."""
    ends, values = _history(run, name)
    return values[np.searchsorted(ends, evaluations, side="right") - 1]


def repertoire_figure(summary: Summary) -> Figure:
    """Draw coverage, and QD-score or the members' mean, against evaluations."""
    from neat_novelty.comparison.stats import interval_name, median_interval

    samples = summary.pictured
    names = summary.repertoire_figures
    figure = new_figure(9.5, 3.9)
    for axes, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names):
        for sample, style in zip(samples, arm_styles(samples)):
            x = _curve_points(sample, name, summary.budget)
            curves = [np.interp(x, *_history(run, name)) for run in sample.runs]
            low, middle, high = median_interval(np.array(curves))
            axes.plot(x, middle, lw=2, marker="o", ms=4, markevery=[-1], **style)
            axes.fill_between(x, low, high, color=style["color"], alpha=0.15, lw=0)
        axes.set(xlabel="evaluations", ylabel=summary.label(of_figure(name)), xlim=(0, None))
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.yaxis.set_major_formatter(PercentFormatter(1) if name == "coverage" else "{x:,.6g}")
        axes.grid(alpha=0.25)
    labels = [f"{sample.name} ({arm_score(summary, sample)})" for sample in samples]
    median = "" if summary.deciding is SOLVED else "median "
    title = f"In brackets, what decides: {median}{summary.label(summary.deciding)}"
    legend_below(figure, axes.lines, labels, title)
    runs = len(samples[0].runs)
    shown = f"median and {interval_name(runs)} of {counted(runs, 'run')}"
    figure.suptitle(caption(f"{summary.task.name}: {shown}{summary.pictured_note}", 90))
    return figure


def _deciding_dots(axes: Axes, summary: Summary, styles: list[Data]) -> None:
    deciding = summary.deciding
    groups = [summary.values(sample) for sample in summary.samples]
    label = summary.label(deciding)
    if deciding is SOLVED:  # a run's dot could only be at 0 or 1
        shares = [values.mean() for values in groups]
        colors = [style["color"] for style in styles]
        axes.barh(range(len(groups)), shares, height=0.6, color=colors, alpha=0.6)
        axes.set_xlim(0, 1)
    else:
        _dots(axes, groups, styles)
    if deciding is EVALUATIONS and any(len(s.solved) < len(s.runs) for s in summary.samples):
        axes.axvline(summary.budget, color="black", ls=":", lw=1)
        label += "\n(dotted line: unsolved)"
    if deciding.name == "size":
        label = size_label(summary.samples[0].size_name, summary.by_solutions)
    if deciding is SOLVED or deciding.name == "coverage":
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xlabel(caption(label))


def _dots(axes: Axes, groups: Sequence[np.ndarray], styles: list[Data]) -> None:
    """A row of dots for each arm, with a bar at its median."""
    for row, (values, style) in enumerate(zip(groups, styles)):
        if len(values):
            spread = np.linspace(-0.25, 0.25, len(values) + 2)[1:-1]
            axes.plot(values, row + spread, "o", ms=4.5, mew=0, alpha=0.6, color=style["color"])
            axes.vlines(np.median(values), row - 0.38, row + 0.38, color="black", lw=1.2, zorder=1)
    whole = all((values % 1 == 0).all() for values in groups)
    fewest = 1 if whole else 2  # so that a count never gets a fraction for a tick
    axes.xaxis.set_major_locator(
        MaxNLocator(8, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=fewest)
    )
    axes.xaxis.set_major_formatter("{x:,.7g}")
    axes.grid(axis="x", alpha=0.25)


def _name_rows(axes: Axes, names: list[str]) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)


def behaviors_figure(summary: Summary) -> Figure:
    """The first seed's run of each arm, on the same axes and with as many behaviours."""
    samples = summary.pictured
    titles = []
    for sample in samples:
        run = sample.runs[0]
        # Where solving decides, the score is the ending, and is given once.
        lines = dict.fromkeys([ending(summary, run), run_score(summary, run)])
        titles.append(caption("\n".join([sample.name, *lines]), 38))
    figure, panels = _titled_panels(titles, 2 if len(samples) == 4 else 3, 3.9, 3.5)
    shown = equal_samples([sample.runs[0].behaviors for sample in samples])
    # A task's default picture would project each arm onto a plane of its own.
    on_plane = is_wide(shown[0]) and type(summary.task).draw_behaviors is Pictured.draw_behaviors
    if on_plane:
        shown = np.split(
            projected(space_of(summary.task).transform(np.concatenate(shown))), len(shown)
        )
    for axes, sample, behaviors, title in zip(panels, samples, shown, titles):
        if on_plane:
            draw_behaviors(axes, behaviors, PLANE)
        else:
            sample.task.draw_recorded(axes, behaviors, sample.runs[0].bare)
        axes.set_title(title, fontsize=11)
        axes.set_xlabel(wrapped(axes.get_xlabel(), 40))
    share_limits(panels)
    figure.suptitle(
        f"Where the {what_was_recorded(summary)} went, with seed {samples[0].runs[0].seed}\n"
        f"Each picture shows {len(shown[0]):,}, evenly spread over its run{summary.pictured_note}"
    )
    return figure


def what_was_recorded(summary: Summary) -> str:
    """Return "objectives" if the task gives no behaviour, and otherwise "behaviours"."""
    bare = all(sample.runs[0].bare for sample in summary.pictured)
    return "objectives" if bare else "behaviours"


def champions_figure(summary: Summary) -> Figure:
    """Draw the champion of each arm's best run, by the measure that decides."""
    samples = summary.pictured
    runs = [summary.best_run(sample) for sample in samples]
    titles = []
    for sample, run in zip(samples, runs):
        details = [f"seed {run.seed}", run_score(summary, run)]
        if summary.has_goal and summary.deciding not in (EVALUATIONS, SOLVED):
            details.append("solved" if run.solved else "unsolved")
        titles.append(caption(f"{sample.name}\n{', '.join(details)}", 50))
    figure, panels = _titled_panels(titles, 2, 4.9, 4.0)
    for axes, sample, run, title in zip(panels, samples, runs, titles):
        sample.task.draw_champion(axes, run.champion)
        axes.set_title(title, fontsize=11)
    figure.suptitle(f"The champion of each arm's best run{summary.pictured_note}")
    return figure


def _titled_panels(
    titles: list[str], columns: int, width: float, height: float
) -> tuple[Figure, list[Axes]]:
    """Return a figure with a panel of that size for each title, and room above it for the title."""
    most_lines = max(title.count("\n") + 1 for title in titles)
    return panel_grid(len(titles), columns, width, height + LINE_HEIGHT * most_lines)
