"""The default picture of where behaviours went, for a task that has no picture of its own."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from neat_novelty.base.numbers import LARGEST
from neat_novelty.base.space import UNBOUNDED, BehaviorSpace, Bounds, NamedBounds
from neat_novelty.plots import PALETTE, escape_tex

_MOST_LINE_POINTS = 3_000  # in all the lines together; more lines would merge into a solid band
_MOST_NAMES = 24  # this many names fit along an axis
_MARGIN = 0.25  # no outlier is drawn further outside the bounds than this share of their width
_BOUNDS_STYLE: dict[str, Any] = {"color": "black", "linestyle": "--", "linewidth": 1, "zorder": 3}

PLANE: NamedBounds = {"first principal component": None, "second principal component": None}


def draw_behaviors(
    axes: Axes,
    behaviors: np.ndarray,
    named_bounds: NamedBounds | None = None,
    space: BehaviorSpace = UNBOUNDED,
) -> None:
    """Draw behaviours of one or two numbers as points, and longer ones as lines.

    Behaviours that are too long for lines are projected onto a plane. If the `space` has bounds,
    the bounds are drawn too, and a note counts the behaviours outside them.
    """
    if len(behaviors) == 0:
        return
    rows = np.asarray(behaviors, dtype=float).reshape(len(behaviors), -1)
    rows = rows.clip(-LARGEST, LARGEST)  # matplotlib overflows on the span of larger numbers
    if not named_bounds or len(named_bounds) != rows.shape[1]:
        named_bounds = {}
        space = UNBOUNDED
    outside = (space.clip(rows) != rows).any(axis=1)  # true for each row that is out of bounds
    draw_rows = _draw_points if rows.shape[1] <= 2 else _draw_lines
    if is_wide(rows):
        _draw_points(axes, project_to_plane(space.transform(rows)), PLANE, mark_bounds=False)
        _note_outside(axes, outside, "They are drawn as if on the bounds.")
    elif space.has_bounds:
        # A far outlier would shrink the bounds to a dot, so it is drawn at the edge of a margin.
        margins = _MARGIN * space.widths
        clipped = rows.clip(space.low - margins, space.high + margins)
        draw_rows(axes, clipped, named_bounds, mark_bounds=True)
        any_moved = (clipped != rows).any()
        _note_outside(axes, outside, "The far ones are drawn at the edge." if any_moved else "")
    else:
        draw_rows(axes, rows, named_bounds, mark_bounds=False)


def _draw_points(
    axes: Axes, rows: np.ndarray, named_bounds: NamedBounds, mark_bounds: bool
) -> None:
    """Draw each row as a point: two numbers as x and y, or one number as y against its order."""
    names = list(map(escape_tex, named_bounds))
    bounds = list(named_bounds.values()) or [None]  # with no names, there are no bounds
    if rows.shape[1] == 1:
        xs = np.arange(1, len(rows) + 1)
        x_bounds = None
        axes.set(xlabel="behaviours, oldest first", ylabel=names[0] if names else "behaviour")
        axes.xaxis.set_major_locator(MaxNLocator(3, integer=True))
    else:
        xs = rows[:, 0]
        x_bounds = bounds[0]
        x_name, y_name = names or ("behaviour[0]", "behaviour[1]")
        axes.set(xlabel=x_name, ylabel=y_name)
        axes.locator_params(axis="x", nbins=5)
    ys = rows[:, -1]  # the only column, or the second of two
    y_bounds = bounds[-1]

    # Draw every point, since a sample could miss the rare outliers. More points get smaller dots.
    dot_size = np.clip(120 / np.sqrt(len(rows)), 1.5, 5)
    axes.plot(
        xs,
        ys,
        "o",
        markersize=dot_size,
        markeredgewidth=0,
        alpha=0.55,
        color=PALETTE[0],
        rasterized=True,
    )

    # Widen the view to include the bounds, so that it shows the regions that were never reached.
    for y in y_bounds or ():
        axes.update_datalim([(0, y)], updatex=False)
    for x in x_bounds or ():
        axes.update_datalim([(x, 0)], updatey=False)
    axes.autoscale_view()
    if mark_bounds:
        for y in y_bounds or ():
            axes.axhline(y, **_BOUNDS_STYLE)
        for x in x_bounds or ():
            axes.axvline(x, **_BOUNDS_STYLE)


def _draw_lines(axes: Axes, rows: np.ndarray, named_bounds: NamedBounds, mark_bounds: bool) -> None:
    """Draw each row as a line through (0, row[0]), (1, row[1]), ...: parallel coordinates."""
    bounds = list(named_bounds.values())
    names = list(map(escape_tex, named_bounds))
    if bounds and all(bounds):
        # Each number may have a unit of its own, so scale them all to run from 0 to 1.
        low, high = np.array(bounds).T  # an array of the lows, and an array of the highs
        _draw_sample_on_band(axes, (rows - low) / (high - low), names)
        axes.set_ylabel("from the lower bound (0) to the upper (1)")
        axes.update_datalim([(0, 0), (0, 1)])
        axes.autoscale_view()
        if mark_bounds:
            axes.hlines([0, 1], 0, len(bounds) - 1, **_BOUNDS_STYLE)
        return
    _draw_sample_on_band(axes, rows, names)
    axes.set_ylabel("value")
    for position, ends in enumerate(bounds):
        if ends and mark_bounds:
            axes.hlines(ends, position - 0.3, position + 0.3, **_BOUNDS_STYLE)


def _draw_sample_on_band(axes: Axes, rows: np.ndarray, names: list[str]) -> None:
    """Draw an even sample of the rows as lines, over a band that spans all the rows."""
    positions = np.arange(rows.shape[1])
    lowest = rows.min(axis=0)
    highest = rows.max(axis=0)
    axes.fill_between(positions, lowest, highest, color=PALETTE[5], alpha=0.2, linewidth=0)

    most_lines = max(20, _MOST_LINE_POINTS // len(positions))
    count = min(len(rows), most_lines)
    lines = [np.column_stack((positions, row)) for row in _sample_evenly(rows, count)]
    alpha = np.clip(3 / np.sqrt(count), 0.1, 0.8)  # the more lines, the fainter each is
    axes.add_collection(LineCollection(lines, colors=PALETTE[0], alpha=alpha, linewidth=0.6))
    if names:
        axes.set_xticks(
            positions,
            names,
            rotation=35,
            horizontalalignment="right",
            rotation_mode="anchor",
            size=9,
        )
    else:
        axes.set_xlabel("place in the behaviour")
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))


def _note_outside(axes: Axes, outside: np.ndarray, how_drawn: str) -> None:
    """Say how many behaviours are outside the bounds, if any are."""
    if not outside.any():
        return
    note = f"Outside the bounds: {outside.sum():,} of {len(outside):,}.\n{how_drawn}".strip()
    box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    axes.text(
        0.5,
        0.985,
        note,
        transform=axes.transAxes,
        horizontalalignment="center",
        verticalalignment="top",
        size=8,
        bbox=box,
    )
    # Add 12% at the top for the note. Fix both axes' limits, so that later marks cannot widen them.
    bottom, top = axes.get_ylim()
    axes.set(xlim=axes.get_xlim(), ylim=(bottom, top + 0.12 * (top - bottom)))


def is_wide(behaviors: np.ndarray) -> bool:
    """Return whether each behaviour has too many numbers to be drawn as a line."""
    return behaviors.shape[1] > _MOST_NAMES


def project_to_plane(rows: np.ndarray) -> np.ndarray:
    """Project the rows onto the two directions in which they vary most (principal components)."""
    centred = rows - rows.mean(axis=0)
    # The SVD of a single row has only one component. Adding a row of zeros ensures two components,
    # and does not change their directions.
    padded = np.vstack([centred, 0 * rows[0]])
    _, _, components = np.linalg.svd(padded, full_matrices=False)
    directions = components[:2]  # the SVD sorts them, with the most variation first
    # A direction's sign is arbitrary, and could flip between a film's frames. So choose the sign
    # that makes the direction's sum positive.
    signs = np.where(directions.sum(axis=1) < 0, -1, 1)
    return (centred @ directions.T) * signs


def equal_samples(runs: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Return an even sample of each run's rows, with as many rows as the shortest run has.

    Without sampling, a long run would have so many dots that its densest places would not show.
    """
    count = min(map(len, runs))
    return [_sample_evenly(rows, count) for rows in runs]


def _sample_evenly(rows: np.ndarray, count: int) -> np.ndarray:
    """Return `count` of the rows, evenly spaced from the first to the last."""
    positions = np.linspace(0, len(rows) - 1, count)
    return rows[positions.round().astype(int)]


def share_limits(panels: Sequence[Axes]) -> None:
    """Give all the panels the same axis limits, wide enough for the contents of every panel."""
    xlim = _enclose([axes.get_xlim() for axes in panels])
    ylim = _enclose([axes.get_ylim() for axes in panels])
    for axes in panels:
        axes.set(xlim=xlim, ylim=ylim)


def _enclose(limits: list[Bounds]) -> Bounds:
    """Return the (start, end) for an axis that covers all these limits."""
    start, end = limits[0]
    if start > end:  # the first axis runs backwards, so keep that direction
        return np.max(limits), np.min(limits)
    return np.min(limits), np.max(limits)
