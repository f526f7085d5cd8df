"""The default picture of where behaviours went, for a task that has none of its own."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from neat_novelty.plots import PALETTE

_MOST_LINE_POINTS = 3_000  # more lines than this only fill the band
_LARGEST = 1e150  # matplotlib overflows when it works out the span of larger numbers


def draw_behaviors(axes: Axes, behaviors: np.ndarray) -> None:
    """Draw a row each: one number against its order, two as points, more as lines."""
    if len(behaviors) == 0:
        return
    rows = np.asarray(behaviors, dtype=float).reshape(len(behaviors), -1).clip(-_LARGEST, _LARGEST)
    if rows.shape[1] == 1:
        _points(axes, np.arange(1, len(rows) + 1), rows[:, 0])
        axes.set(xlabel="behaviours, oldest first", ylabel="behaviour")
        axes.xaxis.set_major_locator(MaxNLocator(3, integer=True))
    elif rows.shape[1] == 2:
        _points(axes, rows[:, 0], rows[:, 1])
        axes.set(xlabel="behaviour[0]", ylabel="behaviour[1]")
    else:
        _lines(axes, rows)


def _points(axes: Axes, x: np.ndarray, y: np.ndarray) -> None:
    """Every point is drawn, since the rare far ones matter most. Crowds get smaller dots."""
    size = float(np.clip(120 / np.sqrt(len(x)), 1.5, 5))
    axes.plot(x, y, "o", ms=size, mew=0, alpha=0.55, color=PALETTE[0], rasterized=True)


def _lines(axes: Axes, rows: np.ndarray) -> None:
    """Parallel coordinates of an even sample, over a band that spans all rows."""
    places = np.arange(rows.shape[1])
    count = min(len(rows), max(20, _MOST_LINE_POINTS // rows.shape[1]))
    sample = rows[np.linspace(0, len(rows) - 1, count).astype(int)]
    axes.fill_between(places, rows.min(axis=0), rows.max(axis=0), color=PALETTE[5], alpha=0.2, lw=0)
    lines = np.stack([np.broadcast_to(places, sample.shape), sample], axis=2)
    alpha = float(np.clip(3 / np.sqrt(count), 0.1, 0.8))
    axes.add_collection(LineCollection(list(lines), colors=PALETTE[0], alpha=alpha, lw=0.6))
    axes.set(xlabel="place in the behaviour", ylabel="value")
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
