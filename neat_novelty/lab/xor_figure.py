"""Drawing the behaviours of networks on a truth table's cases, such as XOR's."""

from collections import Counter
from collections.abc import Sequence
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from neat_novelty.plots import PALETTE

_TARGET_COLOR = PALETTE[1]
_MOST_LINES = 600
_MOST_CASES_TABULATED = 4  # four cases have 2**4 = 16 possible truth tables


def _format_digits(values: ArrayLike) -> str:
    """Write numbers or booleans side by side, so that (0, 1, 1, 0) gives "0110"."""
    return "".join(f"{value:g}" for value in np.asarray(values, dtype=float))


def parallel_lines(positions: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return a line for each row, through the row's values at these positions along the x-axis.

    The result has the shape (rows, positions, 2), where the last axis holds x and y. For example,
    the positions 0, 1 and a row a, b give the line (0, a), (1, b).
    """
    x_and_y = np.broadcast_arrays(positions, rows)  # the positions are repeated for each row
    return np.stack(x_and_y, axis=-1)


def draw_xor_behaviors(
    axes: Axes,
    behaviors: ArrayLike,
    inputs: Sequence[Sequence[float]],
    targets: Sequence[float],
    star_label: str = "the target",
) -> None:
    """Draw a line across the cases for each behaviour, above the truth tables that they round to.

    The targets are drawn as stars, and `star_label` is what the caption calls them.
    """
    rows = np.asarray(behaviors, dtype=float).reshape(-1, len(targets))  # one for each behaviour
    rounded = (rows > 0.5).tolist()
    counts = Counter(map(tuple, rounded))  # by truth table, such as XOR's (0, 1, 1, 0)
    axes.set_axis_off()
    # An inset is placed by (left, bottom, width, height), as fractions of the axes.
    if len(targets) <= _MOST_CASES_TABULATED:
        line_axes = axes.inset_axes((0.08, 0.58, 0.9, 0.41))
        target_table = _format_digits(np.round(targets).clip(0, 1))
        _draw_tables(axes.inset_axes((0.08, 0, 0.9, 0.37)), counts, target_table)
        caption_y = 0.385
    else:
        line_axes = axes.inset_axes((0.08, 0.2, 0.9, 0.79))
        caption_y = 0
    _draw_lines(line_axes, rows, inputs, targets)
    line_axes.set_xlabel(f"inputs (stars are {star_label})", size=9, labelpad=2)
    caption = f"Rounded: {len(counts):,} of the {2 ** len(targets):,} truth tables"
    # The insets' middle is at 0.08 + 0.9 / 2 = 0.53.
    axes.text(
        0.53, caption_y, caption, horizontalalignment="center", size=9, transform=axes.transAxes
    )


def _draw_lines(
    axes: Axes, rows: np.ndarray, inputs: Sequence[Sequence[float]], targets: Sequence[float]
) -> None:
    """Draw a line for each row of outputs, and the targets as stars. Many rows are thinned out."""
    line_count = min(len(rows), _MOST_LINES)
    sampled_indexes = np.linspace(0, len(rows) - 1, line_count).astype(int)
    positions = np.arange(len(targets))
    lines = parallel_lines(positions, rows[sampled_indexes])
    alpha = np.clip(40 / max(line_count, 1), 0.08, 0.6)  # the more lines, the fainter
    axes.add_collection(LineCollection(list(lines), colors=PALETTE[0], alpha=alpha, linewidth=1))
    axes.plot(
        positions, targets, "-*", color=_TARGET_COLOR, linewidth=2.2, markersize=13, clip_on=False
    )
    axes.set_xticks(positions, [_format_digits(case) for case in inputs])
    axes.set_ylabel("output", size=9)
    axes.locator_params(axis="y", nbins=2)
    axes.grid(axis="x", color="#333333")


def _draw_tables(axes: Axes, counts: Counter, target: str) -> None:
    """Draw a cell for each truth table, with its count of behaviours, and frame the target's."""
    tables = list(product((0, 1), repeat=len(target)))
    columns = min(4, len(tables))
    grid = np.reshape([counts[table] for table in tables], (-1, columns))
    rows = len(grid)
    # On this logarithmic scale, the power 2.2 puts the largest count about halfway up. So every
    # cell is pale enough to write on. A cell with a count of 0 is masked, and so stays white.
    scale = LogNorm(0.5, max(grid.max(), 2) ** 2.2)
    axes.imshow(np.ma.masked_equal(grid, 0), cmap="Blues", norm=scale, aspect="auto")

    width_in_points = 72 * axes.bbox.width / axes.figure.dpi  # an inch is 72 points
    size = np.clip(width_in_points / 28, 5, 11)  # a font this size fits four cells across
    for index, table in enumerate(tables):
        y, x = divmod(index, columns)  # row and column. The cell reaches 0.5 to each side of these
        digits = _format_digits(table)
        color = "black" if counts[table] else "#888888"
        axes.text(
            x + 0.05,
            y,
            f"{digits}: ",
            c=color,
            size=size,
            verticalalignment="center",
            horizontalalignment="right",
        )
        axes.text(
            x + 0.05,
            y,
            f"{counts[table]:,}",
            c=color,
            size=size,
            verticalalignment="center",
            weight="bold",
        )
        if digits == target:
            frame = Rectangle(
                (x - 0.5, y - 0.5),
                width=1,
                height=1,
                fill=False,
                edgecolor=_TARGET_COLOR,
                linewidth=2.2,
                zorder=3,
                clip_on=False,
            )
            axes.add_patch(frame)
    axes.vlines(np.arange(columns) + 0.5, -0.5, rows - 0.5, color="#777777", linewidth=0.6)
    axes.hlines(np.arange(rows) + 0.5, -0.5, columns - 0.5, color="#777777", linewidth=0.6)
    axes.set(xticks=[], yticks=[], xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5))
