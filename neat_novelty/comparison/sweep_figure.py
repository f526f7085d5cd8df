"""The figure of `compare --vary`: the main measure, against the setting that was varied.

Each value of the setting is an arm of an ordinary comparison. The commands `sweep` and
`bunnies sweep` measure other things, and have their own figures.
"""

from contextlib import suppress

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter
from matplotlib.transforms import offset_copy

from neat_novelty.base.sequences import without_repeats
from neat_novelty.base.text import join_words, pluralize
from neat_novelty.comparison.arms import parse_variant
from neat_novelty.comparison.captions import (
    add_legend_beside,
    arm_styles,
    format_caption,
    legend_height,
    names_width,
)
from neat_novelty.comparison.measures import EVALUATIONS, SOLVED, Measure, Sample
from neat_novelty.comparison.pairs import contenders
from neat_novelty.comparison.stats import interval_name, median_interval, solved_interval
from neat_novelty.comparison.summary import Summary
from neat_novelty.plots import escape_tex, new_figure

_MARKERS = "osD^vP"
_BAR_GAP = 5  # points between two lines' bars, so that none hides another
_LOG_RATIO = 10  # values that differ by this factor go on a logarithmic axis
_CHARACTERS_ACROSS = 64  # shared between the labels of the ticks

Lines = dict[str, list[Sample]]  # each line's label, and the arms along it


def sweep_figure(summary: Summary) -> Figure:
    """Draw the main measure against the first setting that was varied.

    Arms that differ only in that setting are joined by a line.
    """
    setting = next(iter(summary.vary))
    measure = summary.main_measure
    lines = _group_into_lines(summary.samples, setting)
    labels = list(lines)
    if measure is EVALUATIONS:
        labels.append("the budget: unsolved")
    figure = new_figure(width=6.8 + names_width(labels), height=max(4.6, legend_height(labels)))
    axes = figure.subplots()

    _draw_lines(figure, axes, summary, setting, lines)
    if measure is EVALUATIONS:
        axes.axhline(summary.budget, color="black", linestyle=":", linewidth=1)
    if measure.name in ("solved", "coverage"):
        axes.yaxis.set_major_formatter(PercentFormatter(xmax=1))
    axes.margins(x=0.08)
    axes.autoscale_view()
    axes.set_title(format_caption(_format_title(summary), width=70), fontsize=11)
    axes.set(
        xlabel=escape_tex(setting),
        ylabel=format_caption(summary.axis_label(measure.name), width=40),
    )
    axes.grid(axis="y", alpha=0.25)
    add_legend_beside(axes, labels)
    return figure


def _group_into_lines(samples: list[Sample], setting: str) -> Lines:
    """Group the arms that differ only in this setting, under the rest of their name.

    For the setting k, the arms "k=1/novelty" and "k=5/novelty" form the line "novelty".
    """
    lines: Lines = {}
    for sample in samples:
        value = parse_variant(sample.variant).get(setting)
        rest_of_name = sample.name.replace(f"{setting}={value}", "", 1).strip("/ ")
        lines.setdefault(rest_of_name or sample.method, []).append(sample)
    return lines


def _draw_lines(figure: Figure, axes: Axes, summary: Summary, setting: str, lines: Lines) -> None:
    """Draw each line, with a vertical bar for the interval at each of its points.

    An arm that does not use the setting, such as a control, is drawn as a level band.
    """
    x_by_value = _set_up_x_axis(axes, summary.vary[setting])
    first_arms = [arms[0] for arms in lines.values()]
    styles = arm_styles(first_arms)
    arms_using_setting = [arm for arm in first_arms if setting in parse_variant(arm.variant)]
    last_slot = len(arms_using_setting) - 1
    for index, (label, arms) in enumerate(lines.items()):
        style = styles[arms[0]]
        if arms[0] not in arms_using_setting:
            low, middle, high = _estimate(summary.main_measure, arms[0])
            axes.axhline(middle, color=style["color"], linestyle="--", label=label)
            axes.axhspan(low, high, color=style["color"], alpha=0.15, linewidth=0)
            continue

        points = []
        for arm in arms:
            x = x_by_value[parse_variant(arm.variant)[setting]]
            low, middle, high = _estimate(summary.main_measure, arm)
            points.append((x, low, middle, high))
            # matplotlib would leave the shifted lines below out of its limits, so add these points.
            axes.update_datalim([(x, low), (x, high)])
        xs, lows, middles, highs = np.transpose(sorted(points))

        # Shift each line sideways, so that no bar hides another: three move by -1, 0 and 1 gaps.
        slot = min(index, last_slot)
        shift = _BAR_GAP * (slot - last_slot / 2)
        shifted = offset_copy(axes.transData, figure, x=shift, units="points")
        marker = _MARKERS[index % len(_MARKERS)]
        axes.plot(xs, middles, marker=marker, label=label, transform=shifted, **style)
        axes.vlines(xs, lows, highs, color=style["color"], transform=shifted)


def _set_up_x_axis(axes: Axes, values: list[str]) -> dict[str, float]:
    """Put a tick on the x axis for each value of the setting, and return each value's x.

    Numbers go on a scale, which is logarithmic if they span a wide range. Words are evenly spaced.
    """
    positions = [float(index) for index in range(len(values))]
    with suppress(ValueError):  # if the values are words, `float` fails and this block is skipped
        numbers = [float(value) for value in values]
        if np.isfinite(numbers).all():
            positions = numbers
        is_wide = min(positions) > 0 and max(positions) >= _LOG_RATIO * min(positions)
        axes.set_xscale("log" if is_wide else "linear")
    width = max(8, _CHARACTERS_ACROSS // len(values))
    axes.set_xticks(positions, [format_caption(value, width) for value in values])
    axes.xaxis.set_minor_locator(NullLocator())
    return dict(zip(values, positions))


def _estimate(measure: Measure, sample: Sample) -> tuple[float, float, float]:
    """Return (low, middle, high): the arm's median or share solved, inside its interval."""
    values = measure.raw_values(sample)
    if measure is SOLVED:
        low, high = solved_interval(len(sample.solved), len(sample.runs))
        return low, values.mean(), high
    if not len(values):  # matplotlib leaves a gap at NaN
        return np.nan, np.nan, np.nan
    return median_interval(values)


def _format_title(summary: Summary) -> str:
    runs = summary.runs_per_arm
    methods = without_repeats(arm.method for arm in contenders(summary.samples))
    if summary.main_measure is SOLVED:
        shown = "share and 95% interval"
    else:
        shown = f"median and {interval_name(runs)}"
    return (
        f"{summary.task.name}, {join_words(methods)}\n"
        f"{shown}, from {pluralize(runs, 'run')} of {pluralize(summary.budget, 'evaluation')}"
    )
