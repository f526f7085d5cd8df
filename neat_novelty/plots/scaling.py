"""The scaling study's curve: mazes solved against their length."""

from pathlib import Path

import numpy as np
from matplotlib.ticker import PercentFormatter

from neat_novelty.plots import METHOD_COLORS, new_figure, save_figure
from neat_novelty.stats import solved_interval


def save_scaling(
    solved: np.ndarray, lengths: list[int], methods: list[str], budget: int, path: Path
) -> Path:
    """`solved[length, maze, method]`. The bars are exact 95% intervals."""
    figure = new_figure(7, 4.2)
    axes = figure.subplots()
    mazes = solved.shape[1]
    apart = min(np.diff(lengths), default=1) / 12  # so that no method hides another
    for place, (method, counts) in enumerate(zip(methods, solved.sum(axis=1).T)):
        x = np.array(lengths) + (place - (len(methods) - 1) / 2) * apart
        low, high = zip(*(solved_interval(int(count), mazes) for count in counts))
        axes.vlines(x, low, high, color=METHOD_COLORS[method], alpha=0.3)
        axes.plot(
            x, counts / mazes, color=METHOD_COLORS[method], marker="osD^v"[place], label=method
        )
    axes.set_title(f"Mazes solved within {budget:,} evaluations ({mazes} at each length)")
    axes.set(xlabel="length of the shortest path", ylabel="solved, with 95% interval")
    axes.set_ylim(-0.03, 1.03)
    if len(lengths) <= 15:
        axes.set_xticks(lengths)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside lower center", ncols=len(methods), frameon=False)
    return save_figure(figure, path)
