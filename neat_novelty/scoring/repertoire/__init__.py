"""The repertoire is the best individual that a search has found for each kind of behaviour.

Every method keeps one. If the task's `behavior` has bounds, it is a grid with at most one member in
each cell, and what is out of bounds goes in the nearest cell. Without bounds, or with too many
numbers for a grid, it is a set of members whose behaviours are spread well apart.

A grid adds figures to `result.figures` and `result.history`. `coverage` is the share of the cells
that are filled. `qd_score`, for quality and diversity, adds up how far each member's objective lies
above a floor, which is 0 unless you set `qd_floor`.

With negative objectives and no `qd_floor`, a new member would lower that sum. A run then reports
the members' mean objective, `mean_member`, in its place. If any run of a comparison does so, all of
them do. A comparison by `qd_score` stops at the first such run, and asks for `qd_floor`.
"""

import math
import re
from dataclasses import dataclass

import numpy as np

from neat_novelty.base.rules import Rule
from neat_novelty.base.settings import Settings, setting
from neat_novelty.errors import InputError
from neat_novelty.scoring.repertoire.grid import GRID_FIGURES, GRID_SUMS, Grid  # noqa: F401
from neat_novelty.scoring.repertoire.members import Repertoire
from neat_novelty.scoring.repertoire.sampling import choose_diverse, choose_gallery  # noqa: F401
from neat_novelty.scoring.repertoire.spread import Spread
from neat_novelty.task import BaseTask, behavior_space

_DEFAULT_CELLS = 2_500
_MOST_CELLS = 1_000_000
_MOST_ALONG_A_SIDE = 10_000


@dataclass(frozen=True)
class RepertoireSettings(Settings):
    section = "Repertoire"

    cells: str | None = setting(
        None,
        "The repertoire's grid has this many cells along each side, as in 20 or 5x9. With none, "
        "it has about 2,500 in all, but at most 50 along a side.",
        low=1,
        high=_MOST_ALONG_A_SIDE,
    )
    qd_floor: float | None = setting(
        None,
        "QD-score counts only how far each objective is above this. Fix it if scores from "
        "separate commands must be comparable.",
    )
    repertoire_size: int = setting(
        100,
        "A repertoire with no grid keeps at most this many members. With 0, no repertoire is kept "
        "at all.",
        low=0,
        high=5_000,
    )


def make_repertoire(task: BaseTask, settings: RepertoireSettings) -> Repertoire:
    """Return an empty repertoire: a grid if the task's behaviour suits one, or else a spread."""
    bounds = list(task.behavior.values())
    bounded = bool(bounds) and all(bounds)
    if settings.cells and not bounded:
        raise InputError(
            "cells needs bounds for each number of the behaviour, as in Task(..., behavior="
            "{'x': (-10, 10)}). Without them, set repertoire_size."
        )
    if bounded and settings.repertoire_size:
        dimensions = len(bounds)
        if settings.cells:
            cells = _parse_cells(settings.cells, dimensions)
        else:  # choose the side so that side ** dimensions is about _DEFAULT_CELLS
            side = min(50, round(_DEFAULT_CELLS ** (1 / dimensions)))
            cells = [side] * dimensions
        # With many dimensions, the default grid has one cell or far too many, and is not used.
        if settings.cells or 1 < math.prod(cells) <= _MOST_CELLS:
            return Grid(np.array(bounds, dtype=float), cells, settings.qd_floor)
    return Spread(settings.repertoire_size, task.distance, behavior_space(task))


def _parse_cells(text: str, dimensions: int) -> list[int]:
    """Return the number of cells along each side, from text such as "20", "5x9" or "(5, 9)"."""
    words = re.split(r"[\s,x]+", text.strip("([ ,])"))
    sides = [Rule(int, 1, _MOST_ALONG_A_SIDE).parse("cells", word) for word in words]
    if len(sides) == 1:  # one number serves for every side
        sides *= dimensions
    if len(sides) != dimensions or math.prod(sides) > _MOST_CELLS:
        raise InputError(
            f"cells is {text}. Give one number, or one for each of the behaviour's {dimensions}, "
            f"that make at most {_MOST_CELLS:,} cells in all."
        )
    return sides
