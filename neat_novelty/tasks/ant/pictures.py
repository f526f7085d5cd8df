"""The ant's path over its trail, and how fast a search's ants ate."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap

from neat_novelty.plots import PALETTE
from neat_novelty.programs.walk import Walk

_MOST_LINES = 1_500


def ant_walk(food: np.ndarray, trace: np.ndarray) -> Walk:
    """`trace` is `Ant.trace`'s. A pellet is green until it is eaten, and then pale."""
    eaten_at = np.full(food.shape, np.inf)
    meals = np.flatnonzero(np.diff(trace[:, 3])) + 1
    eaten_at[trace[meals, 1], trace[meals, 0]] = meals
    colors = ListedColormap(["white", "#d3e8dd", PALETTE[2]])

    def background(axes: Axes, step: int) -> None:
        cells = food * (1 + (eaten_at > step))
        axes.imshow(cells, cmap=colors, vmin=0, vmax=2, interpolation="nearest")
        axes.plot(*trace[0, :2], "o", markerfacecolor="white", markeredgecolor="k", markersize=8)
        axes.set(xticks=[], yticks=[])
        axes.set_title(f"step {step:,}: {trace[step, 3]:,} of {food.sum():,} pellets eaten")

    return Walk(trace, background)


def draw_meals(axes: Axes, behaviors: np.ndarray, steps: int, pellets: int) -> None:
    """A line for each distinct behaviour, or for an even sample of them: food eaten by step."""
    distinct = np.unique(behaviors[:, ::-1], axis=0)[::-1, ::-1]  # the best fed first
    shown = distinct[:: max(1, -(-len(distinct) // _MOST_LINES))]
    moments = np.linspace(0, steps, behaviors.shape[1] + 1)
    lines = [np.column_stack([moments, [0, *eaten]]) for eaten in shown]
    alpha = float(np.clip(40 / len(lines), 0.15, 0.9))
    axes.add_collection(LineCollection(lines, colors=PALETTE[0], linewidths=0.7, alpha=alpha))
    axes.axhline(pellets, color=PALETTE[2], linestyle="--", linewidth=1)
    axes.set(xlim=(0, steps), ylim=(0, pellets * 1.04), xlabel="step", ylabel="food eaten")
