"""Novelty and the objective together, with no weight to choose."""

import numpy as np

from neat_novelty.base.ranks import ranks
from neat_novelty.method import Outcomes
from neat_novelty.scoring.novelty import Novelty

# Novelty's ranks fall this many times as fast, which gives it a third of the best places. Finding
# the way round a trap takes fewer evaluations than the last digits of a fit do.
_STEEPNESS = 2


class Blend(Novelty):
    """Fitness is the higher of an individual's two ranks: by novelty, and by the objective.

    So the parents are the best and the most novel, and none has to be middling at both.
    """

    def _reward(self, novelty: np.ndarray, neighbors: np.ndarray, outcomes: Outcomes) -> np.ndarray:
        count, by_novelty = len(novelty), ranks(novelty)
        # Of two that are equally good, the more novel leads, so that plateaus are explored.
        by_objective = ranks(ranks(outcomes.objectives) + by_novelty / count)
        # Half a place keeps the two scales from tying, which an evolver would take for a copy.
        return np.maximum(1 - _STEEPNESS * (1 - by_novelty) + 0.5 / count, by_objective)
