"""A repertoire as a heat map: each kind of behaviour, coloured by its best objective."""

from itertools import combinations, islice
from pathlib import Path

import numpy as np
from matplotlib.colors import Normalize

from neat_novelty.engine.exports import behavior_names
from neat_novelty.plots import new_figure, plain, save_figure
from neat_novelty.result import Result
from neat_novelty.scoring.repertoire import Grid, Repertoire
from neat_novelty.task import BaseTask

_MOST_PANELS = 3


def draw_repertoire(task: BaseTask, result: Result, kind: Repertoire, path: Path) -> Path:
    """With more than two numbers, a panel for each of the first pairs, with the best in front."""
    members = result.repertoire[::-1]
    behaviors = np.array([elite.behavior for elite in members])
    objectives = np.array([elite.objective for elite in members])
    names = behavior_names(task, behaviors.shape[1])
    widest = np.sort(np.argsort(-behaviors.std(axis=0), kind="stable")[:_MOST_PANELS])
    pairs = list(islice(combinations(widest, 2), _MOST_PANELS)) or [(0, None)]
    figure = new_figure(1.6 + 4.8 * len(pairs), 5.2 if len(names) > 1 else 3.2, dpi=100)
    panels = figure.subplots(1, len(pairs), squeeze=False)[0]
    scale = Normalize(objectives.min(), objectives.max())
    for axes, (x, y) in zip(panels, pairs):
        if isinstance(kind, Grid) and y is not None:
            cells, heat = kind.cells_of(behaviors), np.full((kind.cells, kind.cells), np.nan)
            np.fmax.at(heat, (cells[:, y], cells[:, x]), objectives)
            extent = (*kind.bounds[x], *kind.bounds[y])
            image = axes.imshow(heat, norm=scale, origin="lower", extent=extent, aspect="auto")
        else:
            heights = objectives if y is None else behaviors[:, y]
            image = axes.scatter(behaviors[:, x], heights, c=objectives, norm=scale, marker="s")
        best = behaviors[-1, x], objectives[-1] if y is None else behaviors[-1, y]
        axes.plot(*best, "*", color="white", markeredgecolor="black", markersize=14, clip_on=False)
        axes.set(
            xlabel=plain(names[x]), ylabel=plain(task.objective_name if y is None else names[y])
        )
    figure.colorbar(image, ax=panels, label=plain(task.objective_name))
    share = (
        f", {result.figures['coverage']:.0%} of the cells" if "coverage" in result.figures else ""
    )
    figure.suptitle(f"The repertoire: {len(members):,} members{share}. The star is the best.")
    return save_figure(figure, path)
