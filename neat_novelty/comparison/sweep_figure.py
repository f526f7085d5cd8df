"""A sweep's figure: the measure that decides, against the setting that was varied."""

from contextlib import suppress

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter
from matplotlib.transforms import offset_copy

from neat_novelty.base.text import counted, listed
from neat_novelty.comparison.arms import settings_in
from neat_novelty.comparison.legends import (
    arm_styles,
    caption,
    legend_beside,
    legend_height,
    names_width,
)
from neat_novelty.comparison.measures import EVALUATIONS, SOLVED
from neat_novelty.comparison.pairs import contenders
from neat_novelty.comparison.sample import Sample
from neat_novelty.comparison.stats import interval_name, median_interval, solved_interval
from neat_novelty.comparison.summary import Summary
from neat_novelty.plots import new_figure, plain

_MARKERS = "osD^vP"
_APART = 5  # points between two lines' bars, so that none hides another


def sweep_figure(summary: Summary) -> Figure:
    """The first setting runs along the axis, and there is a line for each choice of the rest."""
    setting, values = next(iter(summary.vary.items()))
    measure = summary.deciding
    lines: dict[str, list[Sample]] = {}
    for sample in summary.samples:
        rest = sample.name.replace(f"{setting}={settings_in(sample.variant).get(setting)}", "", 1)
        lines.setdefault(rest.strip("/ ") or sample.method, []).append(sample)
    labels = [*lines, "the budget: unsolved"] if measure is EVALUATIONS else list(lines)
    figure = new_figure(6.8 + names_width(labels), max(4.6, legend_height(labels)))
    axes = figure.subplots()
    places = _set_axis(axes, values)
    styles = arm_styles([arms[0] for arms in lines.values()])
    sloping = sum(setting in settings_in(arms[0].variant) for arms in lines.values())
    for number, ((name, arms), style) in enumerate(zip(lines.items(), styles)):
        if setting not in settings_in(arms[0].variant):  # it does not use the setting
            low, middle, high = _estimate(summary, arms[0])
            axes.axhline(middle, color=style["color"], ls="--", label=name)
            axes.axhspan(low, high, color=style["color"], alpha=0.15, lw=0)
            continue
        x, low, middle, high = np.transpose(
            sorted((places[settings_in(a.variant)[setting]], *_estimate(summary, a)) for a in arms)
        )
        axes.update_datalim(np.c_[[*x, *x], [*low, *high]])
        shift = _APART * (min(number, sloping - 1) - (sloping - 1) / 2)
        aside = offset_copy(axes.transData, figure, shift, 0, "points")
        marker = _MARKERS[number % len(_MARKERS)]
        axes.plot(x, middle, marker=marker, label=name, transform=aside, **style)
        axes.vlines(x, low, high, color=style["color"], transform=aside)
    if measure is EVALUATIONS:
        axes.axhline(summary.budget, color="black", ls=":", lw=1)
    if measure is SOLVED or measure.name == "coverage":
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.margins(x=0.08)
    axes.autoscale_view()
    runs = len(summary.samples[0].runs)
    shown = "share and 95% interval" if measure is SOLVED else f"median and {interval_name(runs)}"
    methods = listed(list(dict.fromkeys(arm.method for arm in contenders(summary.samples))))
    each = f"{counted(runs, 'run')} of {counted(summary.budget, 'evaluation')}"
    title = f"{summary.task.name}, {methods}\n{shown}, from {each}"
    axes.set_title(caption(title, 70), fontsize=11)
    axes.set(xlabel=plain(setting), ylabel=caption(summary.label(measure), 40))
    axes.grid(axis="y", alpha=0.25)
    legend_beside(axes, axes.lines, labels)
    return figure


def _set_axis(axes: Axes, values: list[str]) -> dict[str, float]:
    """Numbers go on a scale, which is logarithmic if they span a wide range. Words go in turn."""
    places = [float(place) for place in range(len(values))]
    with suppress(ValueError):
        numbers = [float(value) for value in values]
        places = numbers if np.isfinite(numbers).all() else places
        axes.set_xscale("log" if 0 < 10 * min(places) <= max(places) else "linear")
    axes.set_xticks(places, [caption(value, max(8, 64 // len(values))) for value in values])
    axes.xaxis.set_minor_locator(NullLocator())
    return dict(zip(values, places))


def _estimate(summary: Summary, sample: Sample) -> tuple[float, float, float]:
    """The low end, the middle and the high end, in the measure's own units."""
    if summary.deciding is SOLVED:
        runs = len(sample.runs)
        low, high = solved_interval(len(sample.solved), runs)
        return low, len(sample.solved) / runs, high
    values = summary.values(sample)
    return median_interval(values) if len(values) else (np.nan, np.nan, np.nan)
