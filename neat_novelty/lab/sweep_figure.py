"""A sweep's picture: one seed's archives side by side, above their sizes over all the seeds."""

from itertools import chain

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from neat_novelty.lab.sweep import Demo, Point, Sweep
from neat_novelty.plots import PALETTE
from neat_novelty.plots.window import show_or_save


def show_sweep(sweep: Sweep, out: str | None) -> None:
    """Draw a sweep, in a window or in the file `out`."""
    size = (max(7.0, 2.8 * len(sweep.demos)), 5.6)  # inches
    show_or_save(lambda figure: _draw_sweep(figure, sweep), size, out, f"sweep-{sweep.varied}")


def _draw_sweep(figure: Figure, sweep: Sweep) -> None:
    """Draw a column for each value: the first seed's archive, above every seed's final size."""
    top_row, bottom_row = figure.subplots(
        2, len(sweep.demos), sharex="row", sharey="row", squeeze=False, height_ratios=(2, 1)
    )
    largest_size = max(demo.size for demo in chain.from_iterable(sweep.demos.values()))
    for above, below, settings in zip(top_row, bottom_row, sweep.demos):
        demos = sweep.demos[settings]
        _draw_archive(above, demos[0])
        above.set_title(f"{sweep.varied} {settings[sweep.varied]}: {demos[0].size} kept")
        _draw_sizes(below, [demo.size for demo in demos], largest_size)
    bottom_row[0].set_ylabel(f"runs, of {len(sweep.seeds)}")
    figure.suptitle(f"The same 200 points (seed {sweep.seeds[0]}); {sweep.format_fixed_settings()}")
    groups = top_row[0].collections  # every panel has the same three groups of points
    figure.legend(handles=groups, loc="outside lower center", ncols=3, frameon=False)


def _draw_archive(axes: Axes, demo: Demo) -> None:
    """Draw the offered points, marked by whether the archive kept them and from which loop."""

    def draw_group(group: set[Point], label: str, color: str, area: int, marker: str) -> None:
        points = [point for point in demo.offered if point in group]  # in the order of offering
        x, y = np.reshape(points, (-1, 2)).T  # reshaping gives an empty group two columns too
        axes.scatter(x, y, area, color, marker=marker, label=label, linewidth=0, clip_on=False)

    kept = set(demo.archive)
    newcomers = set(demo.newcomers)
    draw_group(set(demo.offered) - kept, "not in the archive", "#c4c4c4", area=8, marker="o")
    draw_group(kept - newcomers, "from loop 1 (whole square)", PALETTE[0], area=26, marker="o")
    draw_group(newcomers, "from loop 2 (lower-left quarter)", PALETTE[1], area=26, marker="D")
    # A dashed line marks off the lower-left quarter.
    axes.plot([0, 0.5, 0.5], [0.5, 0.5, 0], color="#777777", linewidth=0.8, linestyle="--")
    axes.set(xlim=(0, 1), ylim=(0, 1), xticks=(0, 0.5, 1), yticks=(0, 0.5, 1), aspect="equal")


def _draw_sizes(axes: Axes, sizes: list[int], largest: int) -> None:
    """Draw a histogram of the archive's final sizes, on an x-axis that reaches `largest`."""
    distinct_sizes, counts = np.unique(sizes, return_counts=True)
    axes.bar(distinct_sizes, counts, width=1, color="#555555")
    axes.set(xlim=(0, 1.05 * largest + 1), xlabel=f"final size (mean {np.mean(sizes):.1f})")
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.spines[["top", "right"]].set_visible(False)
