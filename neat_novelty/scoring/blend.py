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
        return np.maximum(1 - _STEEPNESS * (1 - ranks(novelty)), ranks(outcomes.objectives))
