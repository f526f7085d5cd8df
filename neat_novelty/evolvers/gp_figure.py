"""How programs grew over a run."""

from pathlib import Path

import numpy as np
from matplotlib.ticker import MaxNLocator

from neat_novelty.base.files import Data
from neat_novelty.plots import new_figure, save_figure


def save_growth(history: list[Data], path: Path) -> Path:
    figure = new_figure(6, 3.6)
    axes = figure.subplots()
    generations = np.arange(1, len(history) + 1)
    for key, label, color in ("most_nodes", "largest", "#999999"), ("mean_nodes", "mean", "C0"):
        sizes = [entry[key] for entry in history]
        axes.plot(generations, sizes, color=color, label=label, marker=".", markersize=3)
    axes.set(xlabel="generation", ylabel="nodes", title="Size of the programs", ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend()
    return save_figure(figure, path)
