"""The figures of a comparison and of a sweep, and a picture of one unit's weights."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from neat_novelty.bunnies.experiments import (
    MEASURES,
    Run,
    confidence_interval,
    describe_divergence,
    measure_values,
    period_ends,
)
from neat_novelty.bunnies.world import ACTIONS, SENSORS, TEXTURES
from neat_novelty.plots import PALETTE, new_figure

_Style = dict[str, Any]  # keyword arguments for matplotlib
_LEARNER_STYLE: _Style = {"color": PALETTE[0], "label": "learners"}
_CONTROL_STYLE = {"color": "#777777", "label": "control (LR 0)"}


def comparison_figure(learners: Sequence[Run], controls: Sequence[Run]) -> Figure:
    """Draw a panel for each measure over time, with curves for the learners and the control."""
    figure = new_figure(width=11, height=6, dpi=90)
    panels = dict(zip(MEASURES, figure.subplots(2, 3).flat))
    _draw_curves(panels, learners, _LEARNER_STYLE)
    _draw_curves(panels, controls, _CONTROL_STYLE)
    for measure, axes in panels.items():
        _finish_panel(axes, measure, "time step")
    # With few runs, the interval's band can reach above a share of 1, so fix the axis's limits.
    panels["lifetime"].set(title="lifetime: share of founders alive", ylim=(0, 1.05))
    panels["reward_per_step"].legend()
    divergence = describe_divergence(learners)
    title = f"The learners {divergence}" if divergence else "Q-learning against no learning"
    figure.suptitle(f"{title} ({_describe_runs(controls)})")
    return figure


def _draw_curves(panels: dict[str, Axes], runs: Sequence[Run], style: _Style) -> None:
    """Draw the runs' mean of each measure over time, in its panel, unless any run diverged."""
    if describe_divergence(runs):
        return
    ends = period_ends(runs[0].steps)
    period_lengths = np.diff(ends, prepend=0)  # each end minus the one before it
    middles = ends - period_lengths / 2
    for measure in runs[0].curves:
        _draw_band(panels[measure], middles, [run.curves[measure] for run in runs], style)

    # Draw the share of founders still alive. The area under this curve is the mean lifetime.
    times = np.linspace(0, ends[-1], 200)
    shares_alive = []
    for run in runs:
        # is_alive[i, j] is run.lifetimes[i] >= times[j]: a row for each founder.
        is_alive = np.greater_equal.outer(run.lifetimes, times)
        shares_alive.append(is_alive.mean(axis=0))
    _draw_band(panels["lifetime"], times, shares_alive, style)


def sweep_figure(
    name: str, learners: Sequence[Sequence[Run]], controls: Sequence[Sequence[Run]]
) -> Figure:
    """Draw a panel for each measure against the values of a parameter, which are evenly spaced.

    `learners` and `controls` each hold a list of runs for each value.
    """
    figure = new_figure(width=11, height=6, dpi=90)
    labels = [f"{runs[0].parameters[name]:g}" for runs in learners]
    for measure, axes in zip(MEASURES, figure.subplots(2, 3).flat):
        _draw_control_steps(axes, controls, measure)
        for x, runs in enumerate(learners):
            _draw_estimate(axes, x, runs, measure)
        axes.set_xticks(range(len(labels)), labels)
        axes.set_xlim(-0.5, len(labels) - 0.5)
        _finish_panel(axes, measure, name)
    lines, line_labels = axes.get_legend_handles_labels()  # all panels are alike, so use the last
    line_by_label = dict(zip(line_labels, lines))  # every dot has the same label: keep only one
    figure.legend(handles=list(line_by_label.values()), loc="outside lower center", ncols=2)
    figure.suptitle(f"The effect of {name} ({_describe_runs(controls[0])})")
    return figure


def _draw_control_steps(axes: Axes, controls: Sequence[Sequence[Run]], measure: str) -> None:
    """Draw the control's mean and interval as a level step at each value of the sweep."""
    edges = []
    levels = []  # a row for each edge, with every run's value
    for x, runs in enumerate(controls):
        for edge in x - 0.5, x + 0.5:
            edges.append(edge)
            levels.append(measure_values(runs, measure))
    _draw_band(axes, edges, np.transpose(levels), _CONTROL_STYLE)  # now a row for each run


def _draw_estimate(axes: Axes, x: int, runs: Sequence[Run], measure: str) -> None:
    """Draw the learners' mean at x with its interval, or a notice if any of their runs diverged."""
    divergence = describe_divergence(runs)
    if divergence:
        axes.text(
            x,
            0.5,  # halfway up the panel, by this transform
            divergence,
            transform=axes.get_xaxis_transform(),
            horizontalalignment="center",
            verticalalignment="center",
            rotation=90,
            size=9,
            bbox={"facecolor": "white", "edgecolor": PALETTE[1]},
        )
        return
    mean, low, high = confidence_interval(measure_values(runs, measure))
    if not np.isnan(low):
        axes.plot([x, x], [low, high], "_-", color=_LEARNER_STYLE["color"])
    axes.plot(x, mean, "o", markersize=5, **_LEARNER_STYLE)


def weights_figure(run: Run) -> Figure:
    """Draw the weights that the run's longest-lived founder learned."""
    oldest = int(np.argmax(run.lifetimes))
    figure = new_figure(width=12, height=3.3, dpi=90)
    for unit, axes in enumerate(figure.subplots(1, len(ACTIONS), sharey=True)):
        draw_weights(axes, ACTIONS[unit], run.weights[oldest][unit])
        axes.label_outer()
    figure.suptitle(f"One bunny's weights after {run.lifetimes[oldest]:,} steps (seed {run.seed})")
    return figure


def draw_weights(axes: Axes, action: str, weights: np.ndarray) -> None:
    """Draw the weights into one action's unit. The last of them is its bias."""
    draw_inputs(axes, weights[:-1], scale=10, digits=1)
    axes.set_title(f"into '{action}' (bias {weights[-1]:.1f})", fontsize=10)


def draw_inputs(axes: Axes, values: ArrayLike, scale: float, digits: int) -> None:
    """Draw a number for each input, in a table of sensors by textures: blue above 0, red below."""
    table = np.reshape(values, (len(SENSORS), len(TEXTURES)))
    axes.imshow(table, cmap="RdBu", vmin=-scale, vmax=scale, aspect="auto")
    for (row, column), value in np.ndenumerate(table):
        color = "white" if abs(value) > 0.6 * scale else "black"  # large values have dark cells
        rounded = round(value, digits) + 0  # + 0 turns -0.0 into 0.0
        text = f"{rounded:.{digits}f}"
        axes.text(
            column,
            row,
            text,
            horizontalalignment="center",
            verticalalignment="center",
            color=color,
            fontsize=9,
        )
    axes.set_xticks(range(len(TEXTURES)), TEXTURES)
    axes.set_yticks(range(len(SENSORS)), SENSORS)
    axes.tick_params(length=0, labelsize=9)


def _draw_band(axes: Axes, x: ArrayLike, rows: ArrayLike, style: _Style) -> None:
    """Draw the mean of the rows, one for each run, inside a band that shows its 95% interval."""
    mean, low, high = confidence_interval(rows)
    axes.plot(x, mean, **style)
    axes.fill_between(x, low, high, color=style["color"], alpha=0.2, linewidth=0)


def _finish_panel(axes: Axes, measure: str, x_label: str) -> None:
    """Label a panel, add a grid, and start its y-axis at 0 unless the measure can be negative."""
    axes.set(title=MEASURES[measure], xlabel=x_label)
    axes.grid(alpha=0.25)
    if measure != "reward_per_step":
        _, top = axes.get_ylim()
        axes.set_ylim(0, top * 1.05)


def _describe_runs(runs: Sequence[Run]) -> str:
    """Return the runs' seeds and length, for a figure's title."""
    first = runs[0]
    if len(runs) == 1:
        return f"seed {first.seed}, {first.steps:,} steps"
    return (
        f"seeds {first.seed} to {runs[-1].seed}, {first.steps:,} steps each; "
        "means with 95% intervals"
    )
