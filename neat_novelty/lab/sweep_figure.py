"""A sweep's picture: one seed's archives side by side, above their sizes over all the seeds."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from neat_novelty.lab.sweep import Demo, Sweep
from neat_novelty.plots import PALETTE

FIRST, SECOND = PALETTE[:2]


def sweep_size(sweep: Sweep) -> tuple[float, float]:
    return max(7.0, 2.8 * len(sweep.demos)), 5.6


def draw_sweep(figure: Figure, sweep: Sweep) -> None:
    top, bottom = figure.subplots(
        2, len(sweep.demos), sharex="row", sharey="row", squeeze=False, height_ratios=(2, 1)
    )
    largest = max(demo.size for demos in sweep.demos.values() for demo in demos)
    for above, below, (settings, demos) in zip(top, bottom, sweep.demos.items()):
        _draw_archive(above, demos[0])
        above.set_title(f"{sweep.varied} {getattr(settings, sweep.varied)}: {demos[0].size} kept")
        _draw_sizes(below, [demo.size for demo in demos], largest)
    bottom[0].set_ylabel(f"runs, of {len(sweep.seeds)}")
    figure.suptitle(f"The same 200 points (seed {sweep.seeds[0]}); {sweep.fixed}")
    keys = top[0].get_legend_handles_labels()
    figure.legend(*keys, loc="outside lower center", ncols=3, frameon=False)


def _draw_archive(axes: Axes, demo: Demo) -> None:
    kept, newcomers = set(demo.archive), set(demo.newcomers)
    groups = (
        (set(demo.offered) - kept, "not in the archive", "#c4c4c4", 8, "o"),
        (kept - newcomers, "from loop 1 (whole square)", FIRST, 26, "o"),
        (newcomers, "from loop 2 (lower-left quarter)", SECOND, 26, "D"),
    )
    for points, label, color, area, marker in groups:
        x, y = np.reshape([point for point in demo.offered if point in points], (-1, 2)).T
        axes.scatter(x, y, area, color, marker=marker, label=label, lw=0, clip_on=False)
    axes.plot([0, 0.5, 0.5], [0.5, 0.5, 0], color="#777777", linewidth=0.8, linestyle="--")
    axes.set(xlim=(0, 1), ylim=(0, 1), xticks=(0, 0.5, 1), yticks=(0, 0.5, 1), aspect="equal")


def _draw_sizes(axes: Axes, sizes: list[int], largest: int) -> None:
    axes.bar(*np.unique(sizes, return_counts=True), width=1, color="#555555")
    axes.set(xlim=(0, 1.05 * largest + 1), xlabel=f"final size (mean {np.mean(sizes):.1f})")
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.spines[["top", "right"]].set_visible(False)
