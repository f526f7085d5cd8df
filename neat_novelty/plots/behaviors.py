"""The default picture of where behaviours went, for a task that has none of its own."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from neat_novelty.base.space import UNBOUNDED, BehaviorSpace
from neat_novelty.plots import PALETTE, plain

_MOST_LINE_POINTS = 3_000  # more lines than this only fill the band
_LARGEST = 1e150  # matplotlib overflows when it works out the span of larger numbers
_MOST_NAMES = 24
_MARGIN = 0.25  # of the bounds' width: what lies further outside them is drawn this far outside
_BOUNDS_STYLE: dict[str, Any] = {"color": "black", "linestyle": "--", "linewidth": 1, "zorder": 3}
PLANE = dict.fromkeys(["first principal component", "second principal component"])

Named = Mapping[str, tuple[float, float] | None]


def draw_behaviors(
    axes: Axes, behaviors: np.ndarray, named: Named | None = None, space: BehaviorSpace = UNBOUNDED
) -> None:
    """Draw a row each: one number against its order, two as points, more as lines.

    Too many for lines are projected onto a plane.

    `named` gives each number's name, with its bounds if they are known. Where those define a
    `space`, they are drawn too, and a note counts the behaviours outside them.
    """
    if len(behaviors) == 0:
        return
    rows = np.asarray(behaviors, dtype=float).reshape(len(behaviors), -1).clip(-_LARGEST, _LARGEST)
    if not (named and len(named) == rows.shape[1]):
        named = {}
        space = UNBOUNDED
    outside = (space.clip(rows) != rows).any(axis=1)
    if is_wide(rows):
        _draw_rows(axes, projected(space.transform(rows)), PLANE)
        _note_outside(axes, outside, "They are drawn as if on the bounds.")
    elif space.has_bounds:
        # A far outlier would shrink the bounds to a dot, so it is drawn at the edge of a margin.
        margins = _MARGIN * space.widths
        shown = rows.clip(space.low - margins, space.high + margins)
        _draw_rows(axes, shown, named)
        _draw_bounds(axes, named)
        moved = (shown != rows).any()
        _note_outside(axes, outside, "The far ones are drawn at the edge." if moved else "")
    else:
        _draw_rows(axes, rows, named)


def _draw_rows(axes: Axes, rows: np.ndarray, named: Named) -> None:
    names = [plain(name) for name in named]
    if rows.shape[1] == 1:
        _points(axes, np.arange(1, len(rows) + 1), rows[:, 0])
        axes.set(xlabel="behaviours, oldest first", ylabel=names[0] if names else "behaviour")
        axes.xaxis.set_major_locator(MaxNLocator(3, integer=True))
    elif rows.shape[1] == 2:
        _points(axes, rows[:, 0], rows[:, 1])
        x, y = names or ("behaviour[0]", "behaviour[1]")
        axes.set(xlabel=x, ylabel=y)
        axes.locator_params(axis="x", nbins=5)
    elif named and all(named.values()):  # each number may have a unit of its own
        low, high = np.array(list(named.values())).T
        _lines(axes, (rows - low) / (high - low), names)
        axes.set_ylabel("from the lower bound (0) to the upper (1)")
        axes.update_datalim([(0, 0), (0, 1)])
        axes.autoscale_view()
    else:
        _lines(axes, rows, names)
    if rows.shape[1] <= 2:  # the view takes in the bounds, to show what was never reached
        for upright, bounds in zip((True, False), reversed(list(named.values()))):
            if bounds:
                axes.update_datalim(np.c_[bounds, bounds], not upright, upright)
        axes.autoscale_view()


def _draw_bounds(axes: Axes, named: Named) -> None:
    """Mark the bounds with dashed lines, on the axes that `_draw_rows` made."""
    bounds = list(named.values())
    if len(bounds) <= 2:
        # The last number is upright, and the one before it, if there is one, runs across.
        for pair, draw_line in zip(reversed(bounds), (axes.axhline, axes.axvline)):
            for end in pair or ():
                draw_line(end, **_BOUNDS_STYLE)
    elif all(bounds):  # every number was scaled to 0..1
        axes.hlines([0, 1], 0, len(bounds) - 1, **_BOUNDS_STYLE)
    else:
        for index, pair in enumerate(bounds):
            if pair:
                axes.hlines(pair, index - 0.3, index + 0.3, **_BOUNDS_STYLE)


def _note_outside(axes: Axes, outside: np.ndarray, how_drawn: str) -> None:
    """Say how many behaviours are outside the bounds, if any are."""
    if not outside.any():
        return
    note = f"Outside the bounds: {outside.sum():,} of {len(outside):,}.\n{how_drawn}".strip()
    box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    axes.text(0.5, 0.985, note, transform=axes.transAxes, ha="center", va="top", size=8, bbox=box)
    # Make room for the note. Setting the view also keeps later marks from widening it.
    bottom, top = axes.get_ylim()
    axes.set(xlim=axes.get_xlim(), ylim=(bottom, top + 0.12 * (top - bottom)))


def is_wide(behaviors: np.ndarray) -> bool:
    return behaviors.shape[1] > _MOST_NAMES


def projected(rows: np.ndarray) -> np.ndarray:
    """The two directions in which the rows differ most: their principal components."""
    centred = rows - rows.mean(axis=0)
    # A row of zeros changes nothing, but that a lone behaviour then has two directions too.
    directions = np.linalg.svd(np.vstack([centred, 0 * rows[0]]), full_matrices=False)[2][:2]
    # A direction's sign is arbitrary, and would flip from one frame of a film to the next.
    return centred @ directions.T * np.where(directions.sum(axis=1) < 0, -1, 1)


def equal_samples(runs: Sequence[np.ndarray]) -> list[np.ndarray]:
    """As many rows of each as the shortest has, evenly spread from its first to its last.

    A long run's dots would otherwise cover the very places where they pile up.
    """
    count = min(map(len, runs))
    return [_spread(rows, count) for rows in runs]


def _spread(rows: np.ndarray, count: int) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, count).round().astype(int)]


def share_limits(panels: Sequence[Axes]) -> None:
    """Give each panel the view that takes in all of theirs, and keep a flipped axis flipped."""
    for name in "xlim", "ylim":
        limits = np.array([getattr(axes, f"get_{name}")() for axes in panels])
        ends = sorted((limits.min(), limits.max()), reverse=bool(limits[0, 0] > limits[0, 1]))
        for axes in panels:
            axes.set(**{name: ends})


def _points(axes: Axes, x: np.ndarray, y: np.ndarray) -> None:
    """Every point is drawn, since the rare far ones matter most. Crowds get smaller dots."""
    size = float(np.clip(120 / np.sqrt(len(x)), 1.5, 5))
    axes.plot(x, y, "o", ms=size, mew=0, alpha=0.55, color=PALETTE[0], rasterized=True)


def _lines(axes: Axes, rows: np.ndarray, names: list[str]) -> None:
    """Parallel coordinates of an even sample, over a band that spans all rows."""
    places = np.arange(rows.shape[1])
    count = min(len(rows), max(20, _MOST_LINE_POINTS // rows.shape[1]))
    sample = _spread(rows, count)
    axes.fill_between(places, rows.min(axis=0), rows.max(axis=0), color=PALETTE[5], alpha=0.2, lw=0)
    lines = np.stack([np.broadcast_to(places, sample.shape), sample], axis=2)
    alpha = float(np.clip(3 / np.sqrt(count), 0.1, 0.8))
    axes.add_collection(LineCollection(list(lines), colors=PALETTE[0], alpha=alpha, lw=0.6))
    axes.set_ylabel("value")
    if names:
        axes.set_xticks(places, names, rotation=35, ha="right", rotation_mode="anchor", size=9)
    else:
        axes.set_xlabel("place in the behaviour")
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
