"""The figures of a comparison and of a sweep, and a picture of one unit's weights."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from neat_novelty.bunnies.experiments import MEASURES, Run, divergence, interval, period_ends
from neat_novelty.bunnies.world import ACTIONS, SENSORS, TEXTURES
from neat_novelty.plots import PALETTE, new_figure

LEARNERS = {"color": PALETTE[0], "label": "learners"}
CONTROL = {"color": "#777777", "label": "control (LR 0)"}


def comparison_figure(learners: Sequence[Run], controls: Sequence[Run]) -> Figure:
    figure = new_figure(11, 6, dpi=90)
    panels = dict(zip(MEASURES, figure.subplots(2, 3).flat))
    ends = period_ends(controls[0].steps)
    middles = ends - np.diff(ends, prepend=0) / 2
    times = np.linspace(0, ends[-1], 200)
    for runs, style in (learners, LEARNERS), (controls, CONTROL):
        if divergence(runs):
            continue
        for name in runs[0].curves:
            _band(panels[name], middles, [run.curves[name] for run in runs], style)
        # The area under this curve is the mean lifetime.
        alive = [np.greater_equal.outer(run.lifetimes, times).mean(axis=0) for run in runs]
        _band(panels["lifetime"], times, alive, style)
    for name, axes in panels.items():
        title = "lifetime: share of founders alive" if name == "lifetime" else MEASURES[name]
        axes.set(title=title, xlabel="time step")
        _finish(axes, name)
    panels["lifetime"].set_ylim(0, 1.05)  # the band of a few runs can reach past all of them
    panels["reward_per_step"].legend()
    trouble = divergence(learners)
    about = f"The learners {trouble}" if trouble else "Q-learning against no learning"
    figure.suptitle(f"{about} ({_basis(controls)})")
    return figure


def sweep_figure(
    name: str, learners: Sequence[Sequence[Run]], controls: Sequence[Sequence[Run]]
) -> Figure:
    """Each sequence holds a list of runs for each value. The values are drawn evenly spaced."""
    figure = new_figure(11, 6, dpi=90)
    labels = [f"{getattr(runs[0].parameters, name):g}" for runs in learners]
    for measure, axes in zip(MEASURES, figure.subplots(2, 3).flat):
        levels = np.transpose([[run.measures[measure] for run in runs] for runs in controls])
        edges = np.add.outer(range(len(labels)), [-0.5, 0.5]).ravel()
        _band(axes, edges, levels.repeat(2, axis=1), CONTROL)
        for place, runs in enumerate(learners):
            if trouble := divergence(runs):
                where = {"transform": axes.get_xaxis_transform(), "ha": "center", "va": "center"}
                backing = {"facecolor": "white", "edgecolor": PALETTE[1]}
                axes.text(place, 0.5, trouble, rotation=90, size=9, bbox=backing, **where)
            else:
                mean, low, high = interval([run.measures[measure] for run in runs])
                if not np.isnan(low):
                    axes.plot([place, place], [low, high], "_-", color=LEARNERS["color"])
                axes.plot(place, mean, "o", markersize=5, **LEARNERS)
        axes.set_xticks(range(len(labels)), labels)
        axes.set(title=MEASURES[measure], xlabel=name, xlim=(-0.5, len(labels) - 0.5))
        _finish(axes, measure)
    lines = {line.get_label(): line for line in axes.get_legend_handles_labels()[0]}
    figure.legend(handles=list(lines.values()), loc="outside lower center", ncols=2)
    figure.suptitle(f"The effect of {name} ({_basis(controls[0])})")
    return figure


def weights_figure(run: Run) -> Figure:
    """What the run's longest-lived founder learned."""
    oldest = int(np.argmax(run.lifetimes))
    figure = new_figure(12, 3.3, dpi=90)
    for unit, axes in enumerate(figure.subplots(1, len(ACTIONS), sharey=True)):
        draw_weights(axes, ACTIONS[unit], run.weights[oldest][unit])
        axes.label_outer()
    figure.suptitle(f"One bunny's weights after {run.lifetimes[oldest]:,} steps (seed {run.seed})")
    return figure


def draw_weights(axes: Axes, action: str, weights: np.ndarray) -> None:
    draw_inputs(axes, weights[:-1], scale=10, digits=1)
    axes.set_title(f"into '{action}' (bias {weights[-1]:.1f})", fontsize=10)


def draw_inputs(axes: Axes, values: ArrayLike, scale: float, digits: int) -> None:
    """A number for each input, in a table of sensors by textures: blue above 0, red below."""
    table = np.reshape(values, (len(SENSORS), len(TEXTURES)))
    axes.imshow(table, cmap="RdBu", vmin=-scale, vmax=scale, aspect="auto")
    for (row, column), value in np.ndenumerate(table):
        color = "white" if abs(value) > 0.6 * scale else "black"
        text = f"{round(value, digits) + 0:.{digits}f}"  # + 0 turns -0.0 into 0.0
        axes.text(column, row, text, ha="center", va="center", color=color, fontsize=9)
    axes.set_xticks(range(len(TEXTURES)), TEXTURES)
    axes.set_yticks(range(len(SENSORS)), SENSORS)
    axes.tick_params(length=0, labelsize=9)


def _band(axes: Axes, x: np.ndarray, rows: ArrayLike, style: dict[str, str]) -> None:
    mean, low, high = interval(rows)
    axes.plot(x, mean, color=style["color"], label=style["label"])
    axes.fill_between(x, low, high, color=style["color"], alpha=0.2, linewidth=0)


def _finish(axes: Axes, measure: str) -> None:
    axes.grid(alpha=0.25)
    if measure != "reward_per_step":
        axes.set_ylim(0, axes.get_ylim()[1] * 1.05)


def _basis(runs: Sequence[Run]) -> str:
    if len(runs) == 1:
        return f"seed {runs[0].seed}, {runs[0].steps:,} steps"
    seeds = f"seeds {runs[0].seed} to {runs[-1].seed}"
    return f"{seeds}, {runs[0].steps:,} steps each; means with 95% intervals"
