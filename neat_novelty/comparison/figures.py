"""A comparison's figures: how the arms did, where they went, and their champions.

Sizes are in inches. The `figures` of a run are something else: named numbers, such as coverage.
"""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, PercentFormatter

from neat_novelty.base.sequences import get_column
from neat_novelty.base.text import pluralize
from neat_novelty.comparison.captions import (
    LINE_HEIGHT,
    add_legend_below,
    add_legend_beside,
    arm_styles,
    count_lines,
    format_arm_score,
    format_caption,
    format_ending,
    format_run_score,
    legend_height,
    names_width,
)
from neat_novelty.comparison.measures import EVALUATIONS, REPERTOIRE_FIGURES, SOLVED, Sample
from neat_novelty.comparison.summary import Summary
from neat_novelty.comparison.tables import size_label, wrap_text
from neat_novelty.plots import new_figure, panel_grid
from neat_novelty.plots.behaviors import (
    PLANE,
    draw_behaviors,
    equal_samples,
    is_wide,
    project_to_plane,
    share_limits,
)
from neat_novelty.result import Result
from neat_novelty.task import Pictured, behavior_space

_GREY = "#999999"
_CURVE_POINTS = 300
_NARROW_LOG_AXIS = 300  # a log axis that spans a smaller factor gets ticks at 2 and 5 too
# The panels of a row share out this many characters of axis labels, and this many ticks.
_CHARACTERS_ACROSS = 96
_TICKS_ACROSS = 8


def summary_figure(summary: Summary) -> Figure:
    """Draw the main measure above, and below it a dot for each run's objective and size.

    The upper panel has curves if the runs recorded that measure as they went, and otherwise dots.
    """
    samples = summary.samples
    has_curves = summary.solving_decides or has_history(summary, summary.main_measure.name)
    names = [format_caption(sample.name) for sample in samples]
    # These sizes are in inches. Each constant is room for gaps, axes or titles.
    row_height = 0.14 + _text_height(names)
    dots_height = 0.9 + row_height * len(samples)
    labels = _curve_labels(summary)
    top_height = max(3.8, legend_height(labels)) if has_curves else dots_height + 0.8
    figure = new_figure(width=8.2 + names_width(names), height=top_height + dots_height)
    grid = figure.add_gridspec(2, height_ratios=[top_height, dots_height])

    top = figure.add_subfigure(grid[0]).subplots()
    title = f"{summary.task.name}: {pluralize(summary.runs_per_arm, 'run')} each"
    if has_curves:
        if summary.solving_decides:
            _draw_solved_curves(top, summary)
        else:
            _draw_progress_curves(top, summary)
        top.xaxis.set_major_formatter("{x:,.0f}")  # matplotlib fills in x: 10000 shows as 10,000
        top.grid(alpha=0.25)
        add_legend_beside(top, labels)
        title += summary.pictured_note
    else:
        _draw_main_dots(top, summary)
        _name_rows(top, names)
    top.set_title(format_caption(title, width=60))

    bottom = figure.add_subfigure(grid[1])
    _draw_dot_panels(bottom, summary, names, with_main_measure=has_curves)
    return figure


def _text_height(texts: Sequence[str]) -> float:
    """Return the height of the tallest of these texts."""
    return LINE_HEIGHT * max(count_lines(text) for text in texts)


def _curve_labels(summary: Summary) -> list[str]:
    if summary.solving_decides:
        return [f"{sample.name} ({len(sample.solved)} solved)" for sample in summary.pictured]
    return [sample.name for sample in summary.pictured]


def _draw_solved_curves(axes: Axes, summary: Summary) -> None:
    """Draw the share of each arm's runs that were solved within each number of evaluations."""
    samples = summary.pictured
    budget = summary.budget
    # Start a little before the first solution, and show at least one power of ten.
    earliest = min(sample.evaluations_to_solve.min() for sample in samples)
    start = min(earliest, budget / 10) * 0.8
    for sample, style in arm_styles(samples).items():
        solved_at = sorted(run.evaluations for run in sample.solved)
        # The curve steps up at each solution: two solutions in four runs give 0, 0.25 and 0.5.
        shares = np.arange(len(solved_at) + 1) / len(sample.runs)
        x = [start, *solved_at, budget]
        y = [*shares, shares[-1]]  # the last share holds until the budget ends
        axes.step(x, y, where="post", linewidth=2, alpha=0.9, **style)
    axes.set(xscale="log", xlim=(start, budget), ylim=(-0.03, 1.03))
    axes.set(xlabel="evaluations (log scale)", ylabel="runs solved")
    if budget / start < _NARROW_LOG_AXIS:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(xmax=1))


def _draw_progress_curves(axes: Axes, summary: Summary) -> None:
    """Draw each arm's median of the main measure as it grew, in a band between the quartiles."""
    samples = summary.pictured
    name = summary.main_measure.name
    for sample, style in arm_styles(samples).items():
        x = _curve_points(sample, name, summary.budget)
        curves = [_values_at(run, name, x) for run in sample.runs]
        low, middle, high = np.percentile(curves, [25, 50, 75], axis=0)
        # markevery=[-1] puts a dot on the last point only.
        axes.plot(x, middle, linewidth=2, marker="o", markevery=[-1], **style)
        axes.fill_between(x, low, high, color=style["color"], alpha=0.15, linewidth=0)
    label = summary.axis_label(name)
    if name == "objective":
        noisy = any(run.noisy for sample in samples for run in sample.runs)
        label += ",\nprovisional until the end" if noisy else " so far"
    axes.set_xlabel("evaluations (the median run, and the middle half of the runs)")
    axes.set_ylabel(format_caption(label))
    if name == "coverage":
        axes.yaxis.set_major_formatter(PercentFormatter(xmax=1))


def has_history(summary: Summary, name: str) -> bool:
    """Return whether every run recorded this measure from its first generation on.

    A noisy run records its repertoire's figures only at its end. So did earlier releases.
    """
    if name in REPERTOIRE_FIGURES:  # a generation that records coverage records the others too
        return all("coverage" in run.history[0] for run in summary.all_runs)
    return name == "objective"


def _history(run: Result, name: str) -> tuple[list[int], list[float]]:
    """Return the evaluations used, and the value of `name`, at each generation that recorded it."""
    entries = [entry for entry in run.history if name in entry]
    return get_column(entries, "evaluations"), get_column(entries, name)


def _curve_points(sample: Sample, name: str, budget: int) -> np.ndarray:
    """Return the x of a curve: evenly spaced counts of evaluations, up to the budget.

    They start as soon as every run has recorded a value of `name`.
    """
    histories = [_history(run, name) for run in sample.runs]
    start = max(evaluations[0] for evaluations, _ in histories)
    return np.linspace(start, budget, _CURVE_POINTS)


def _values_at(run: Result, name: str, points: np.ndarray) -> np.ndarray:
    """Return the run's latest value of `name` at each of these counts of evaluations."""
    evaluations, values = _history(run, name)
    # For each point, find the last generation that had ended by then. If generations end at
    # 100, 200 and 300, the points 200 and 250 both give generation 1.
    generations = np.searchsorted(evaluations, points, side="right") - 1
    return np.take(values, generations)


def _draw_dot_panels(
    subfigure: SubFigure, summary: Summary, names: list[str], with_main_measure: bool
) -> None:
    """Draw a row of panels, each with a dot for every run's value of one measure."""
    values_by_label = _secondary_values(summary)
    count = len(values_by_label)
    if with_main_measure:
        count += 1
    # squeeze=False gives a table of panels, even if it has only one row or column.
    panels = list(subfigure.subplots(1, count, sharey=True, squeeze=False).flat)
    _name_rows(panels[0], names)
    if with_main_measure:
        _draw_main_dots(panels.pop(0), summary)
    for axes, (label, values_by_arm) in zip(panels, values_by_label.items()):
        _draw_dots(axes, values_by_arm, _row_colors(summary))
        axes.set_xlabel(format_caption(label, width=_CHARACTERS_ACROSS // count))
    for axes in subfigure.axes:
        axes.locator_params(axis="x", nbins=max(3, _TICKS_ACROSS // count))


def _secondary_values(summary: Summary) -> dict[str, list[np.ndarray]]:
    """Return a dict from each panel's label to its values, with an array for each arm.

    The panels show the objective and the sizes, except for whichever is the main measure.
    """
    samples = summary.samples
    main_name = summary.main_measure.name
    values = {}
    if main_name != "objective":
        values[summary.axis_label("objective")] = [sample.objectives for sample in samples]
    for name in summary.size_names:
        is_main = main_name == "size" and name == samples[0].size_name
        if not is_main:
            label = size_label(name, summary.has_solutions)
            values[label] = [sample.sizes(summary.has_solutions, name) for sample in samples]
    return values


def _row_colors(summary: Summary) -> list[str]:
    """Return a colour for every arm: that of its curve, or grey if it is not pictured."""
    colors = dict.fromkeys(summary.samples, _GREY)
    for sample, style in arm_styles(summary.pictured).items():
        colors[sample] = style["color"]
    return list(colors.values())


def _draw_main_dots(axes: Axes, summary: Summary) -> None:
    """Draw every run's value of the main measure, with a row for each arm."""
    measure = summary.main_measure
    values_by_arm = [measure.raw_values(sample) for sample in summary.samples]
    colors = _row_colors(summary)
    if measure is SOLVED:  # a run's dot could only be at 0 or 1, so draw bars
        shares = [values.mean() for values in values_by_arm]
        axes.barh(range(len(shares)), shares, height=0.6, color=colors, alpha=0.6)
        axes.set_xlim(0, 1)
    else:
        _draw_dots(axes, values_by_arm, colors)

    label = summary.axis_label(measure.name)
    if measure is EVALUATIONS and not all(run.solved for run in summary.all_runs):
        axes.axvline(summary.budget, color="black", linestyle=":", linewidth=1)
        label += "\n(dotted line: unsolved)"
    if measure.name == "size":
        label = size_label(summary.samples[0].size_name, summary.has_solutions)
    if measure.name in ("solved", "coverage"):
        axes.xaxis.set_major_formatter(PercentFormatter(xmax=1))
    axes.set_xlabel(format_caption(label))


def _draw_dots(axes: Axes, values_by_arm: Sequence[np.ndarray], colors: list[str]) -> None:
    """Draw a row of dots for each arm, with a bar at its median."""
    for row, (values, color) in enumerate(zip(values_by_arm, colors)):
        if len(values):
            y = row + dot_offsets(len(values), limit=0.25)
            axes.plot(values, y, "o", markersize=4.5, markeredgewidth=0, alpha=0.6, color=color)
            axes.vlines(
                np.median(values), row - 0.38, row + 0.38, color="black", linewidth=1.2, zorder=1
            )
    are_counts = all(np.concatenate(values_by_arm) % 1 == 0)  # every value is a whole number
    fewest_ticks = 1 if are_counts else 2  # so that a count never gets a fraction for a tick
    axes.xaxis.set_major_locator(
        MaxNLocator(8, steps=[1, 2, 5, 10], integer=are_counts, min_n_ticks=fewest_ticks)
    )
    axes.xaxis.set_major_formatter("{x:,.7g}")  # matplotlib fills in x: 10000 shows as 10,000
    axes.grid(axis="x", alpha=0.25)


def dot_offsets(count: int, limit: float) -> np.ndarray:
    """Return even offsets between -limit and limit, so that equal values' dots do not overlap."""
    return np.linspace(-limit, limit, count + 2)[1:-1]  # without the two ends


def _name_rows(axes: Axes, names: list[str]) -> None:
    """Label each row of dots with its arm's name."""
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)  # upside down, so that the first arm is on top


def repertoire_figure(summary: Summary) -> Figure:
    """Draw coverage, and QD-score or the members' mean, against evaluations."""
    from neat_novelty.comparison.stats import interval_name

    measure = summary.main_measure
    names = summary.repertoire_figures
    figure = new_figure(width=9.5, height=3.9)
    # squeeze=False gives a table of panels, even if it has only one row or column.
    panels = figure.subplots(1, len(names), squeeze=False).flatten()
    for axes, name in zip(panels, names):
        _draw_repertoire_curves(axes, summary, name)

    labels = [f"{sample.name} ({format_arm_score(measure, sample)})" for sample in summary.pictured]
    score_name = summary.axis_label(measure.name)
    if measure is not SOLVED:
        score_name = f"median {score_name}"
    add_legend_below(figure, panels[-1].lines, labels, f"In brackets, what decides: {score_name}")
    runs = summary.runs_per_arm
    title = f"{summary.task.name}: median and {interval_name(runs)} of {pluralize(runs, 'run')}"
    figure.suptitle(format_caption(title + summary.pictured_note, width=90))
    return figure


def _draw_repertoire_curves(axes: Axes, summary: Summary, name: str) -> None:
    """Draw each arm's median of one figure of the repertoire, in a band for its interval."""
    from neat_novelty.comparison.stats import median_interval

    for sample, style in arm_styles(summary.pictured).items():
        x = _curve_points(sample, name, summary.budget)
        # np.interp reads each run's value at every x, along straight lines between generations.
        curves = [np.interp(x, *_history(run, name)) for run in sample.runs]
        low, middle, high = median_interval(np.array(curves))
        axes.plot(x, middle, linewidth=2, marker="o", markersize=4, markevery=[-1], **style)
        axes.fill_between(x, low, high, color=style["color"], alpha=0.15, linewidth=0)
    axes.set(xlabel="evaluations", ylabel=summary.axis_label(name), xlim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.xaxis.set_major_formatter("{x:,.0f}")  # matplotlib fills in x: 10000 shows as 10,000
    axes.yaxis.set_major_formatter(PercentFormatter(xmax=1) if name == "coverage" else "{x:,.6g}")
    axes.grid(alpha=0.25)


def behaviors_figure(summary: Summary) -> Figure:
    """Draw where each arm's first run went, on the same axes and with equally many behaviours."""
    samples = summary.pictured
    titles = [_first_run_title(summary, sample) for sample in samples]
    columns = 2 if len(samples) == 4 else 3  # four panels look best as a square
    figure, panels = panel_grid(len(samples), columns, width=3.9, height=3.5 + _text_height(titles))
    behaviors_by_arm = equal_samples([sample.runs[0].behaviors for sample in samples])

    # A behaviour of many numbers is projected onto a plane to be drawn. The default picture would
    # choose a different plane for each arm. So project all arms together, and then split them up.
    has_default_picture = type(summary.task).draw_behaviors is Pictured.draw_behaviors
    on_shared_plane = has_default_picture and is_wide(behaviors_by_arm[0])
    if on_shared_plane:
        pooled = behavior_space(summary.task).transform(np.concatenate(behaviors_by_arm))
        behaviors_by_arm = np.split(project_to_plane(pooled), len(samples))

    for axes, sample, behaviors, title in zip(panels, samples, behaviors_by_arm, titles):
        if on_shared_plane:
            draw_behaviors(axes, behaviors, PLANE)
        else:
            sample.task.draw_recorded(axes, behaviors, sample.runs[0].bare)
        axes.set_title(title, fontsize=11)
        axes.set_xlabel(wrap_text(axes.get_xlabel(), width=40))
    share_limits(panels)
    count = len(behaviors_by_arm[0])
    figure.suptitle(
        f"Where the {recorded_noun(summary)} went, with seed {samples[0].runs[0].seed}\n"
        f"Each picture shows {count:,}, evenly spread over its run{summary.pictured_note}"
    )
    return figure


def _first_run_title(summary: Summary, sample: Sample) -> str:
    """Return the arm's name, how its first run ended, and that run's score."""
    run = sample.runs[0]
    lines = [sample.name, format_ending(summary, run)]
    if not summary.solving_decides:  # if solving decides, the ending already gives the score
        lines.append(format_run_score(summary, run))
    return format_caption("\n".join(lines), width=38)


def recorded_noun(summary: Summary) -> str:
    """Return "objectives" if the task gives no behaviour, and otherwise "behaviours"."""
    # A run is `bare` if its task returned only an objective.
    only_objectives = all(sample.runs[0].bare for sample in summary.pictured)
    return "objectives" if only_objectives else "behaviours"


def champions_figure(summary: Summary) -> Figure:
    """Draw the champion of each arm's best run, by the main measure."""
    samples = summary.pictured
    runs = [summary.best_run(sample) for sample in samples]
    titles = []
    for sample, run in zip(samples, runs):
        title = f"{sample.name}\nseed {run.seed}, {format_run_score(summary, run)}"
        if summary.has_goal and not summary.solving_decides:
            title += ", solved" if run.solved else ", unsolved"
        titles.append(format_caption(title, width=50))
    figure, panels = panel_grid(len(titles), columns=2, width=4.9, height=4 + _text_height(titles))
    for axes, sample, run, title in zip(panels, samples, runs, titles):
        sample.task.draw_champion(axes, run.champion)
        axes.set_title(title, fontsize=11)
    figure.suptitle(f"The champion of each arm's best run{summary.pictured_note}")
    return figure
