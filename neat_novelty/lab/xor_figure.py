"""The behaviours of networks on a truth table's cases, such as XOR's."""

from collections import Counter
from collections.abc import Sequence
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm
from numpy.typing import ArrayLike

from neat_novelty.plots import PALETTE

_TARGET = PALETTE[1]
_MOST_LINES = 600
_MOST_CASES_TABULATED = 4  # which make 16 tables


def truth_tables(behaviors: ArrayLike) -> Counter[str]:
    """How many behaviours round to each table. XOR's is "0110"."""
    tables, counts = np.unique(np.asarray(behaviors) > 0.5, axis=0, return_counts=True)
    return Counter({_digits(table): int(count) for table, count in zip(tables, counts)})


def _digits(values: Sequence[float]) -> str:
    return "".join(f"{value:g}" for value in np.asarray(values, dtype=float))


def draw_xor_behaviors(
    axes: Axes,
    behaviors: ArrayLike,
    inputs: Sequence[Sequence[float]],
    targets: Sequence[float],
    starred: str = "the target",
) -> None:
    """Above, a line for each behaviour across the cases; below, the tables that they round to."""
    rows = np.asarray(behaviors, dtype=float).reshape(-1, len(targets))
    counts = truth_tables(rows)
    axes.set_axis_off()
    tabulated = len(targets) <= _MOST_CASES_TABULATED
    lines = axes.inset_axes((0.08, 0.58, 0.9, 0.41) if tabulated else (0.08, 0.2, 0.9, 0.79))
    _draw_lines(lines, rows, inputs, targets)
    lines.set_xlabel(f"inputs (stars are {starred})", size=9, labelpad=2)
    if tabulated:
        target = _digits(np.asarray(targets).round().clip(0, 1).tolist())
        _draw_tables(axes.inset_axes((0.08, 0, 0.9, 0.37)), counts, target)
    found = f"Rounded: {len(counts):,} of the {2 ** len(targets):,} truth tables"
    axes.text(0.53, 0.385 if tabulated else 0, found, ha="center", size=9, transform=axes.transAxes)


def _draw_lines(
    axes: Axes, rows: np.ndarray, inputs: Sequence[Sequence[float]], targets: Sequence[float]
) -> None:
    shown = rows[np.linspace(0, len(rows) - 1, min(len(rows), _MOST_LINES)).astype(int)]
    places = np.arange(len(targets))
    strokes = np.stack(np.broadcast_arrays(places, shown), axis=-1)
    alpha = float(np.clip(40 / max(len(shown), 1), 0.08, 0.6))
    axes.add_collection(LineCollection(list(strokes), colors=PALETTE[0], alpha=alpha, lw=1))
    axes.plot(places, targets, "-*", color=_TARGET, lw=2.2, ms=13, clip_on=False)
    axes.set_xticks(places, [_digits(case) for case in inputs])
    axes.set_ylabel("output", size=9)
    axes.locator_params(axis="y", nbins=2)
    axes.grid(axis="x", color="#333333")


def _draw_tables(axes: Axes, counts: Counter[str], target: str) -> None:
    """A cell for each table, with how many behaviours make it. The target's is framed."""
    tables = ["".join(digits) for digits in product("01", repeat=len(target))]
    across = min(4, len(tables))
    grid = np.reshape([counts[table] for table in tables], (-1, across))
    scale = LogNorm(0.5, max(grid.max(), 2) ** 2.2)  # pale enough to write on
    axes.imshow(np.ma.masked_equal(grid, 0), cmap="Blues", norm=scale, aspect="auto")
    size = float(np.clip(72 * axes.bbox.width / axes.figure.dpi / 28, 5, 11))
    for place, table in enumerate(tables):
        y, x = divmod(place, across)
        color = "black" if counts[table] else "#888888"
        axes.text(x + 0.05, y, f"{table}: ", c=color, size=size, va="center", ha="right")
        axes.text(x + 0.05, y, f"{counts[table]:,}", c=color, size=size, va="center", weight="bold")
        if table == target:
            frame = x + np.array([-0.5, 0.5, 0.5, -0.5]), y + np.array([-0.5, -0.5, 0.5, 0.5])
            axes.fill(*frame, fill=False, edgecolor=_TARGET, lw=2.2, zorder=3, clip_on=False)
    axes.vlines(np.arange(across) + 0.5, -0.5, len(grid) - 0.5, color="#777777", lw=0.6)
    axes.hlines(np.arange(len(grid)) + 0.5, -0.5, across - 0.5, color="#777777", lw=0.6)
    axes.set(xticks=[], yticks=[], xlim=(-0.5, across - 0.5), ylim=(len(grid) - 0.5, -0.5))
