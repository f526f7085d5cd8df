"""Novelty and the objective together, with no weight to choose."""

import numpy as np

from neat_novelty.method import Outcomes
from neat_novelty.scoring.novelty import Novelty


class Blend(Novelty):
    """Fitness is the higher of an individual's two ranks: by novelty, and by the objective."""

    def _reward(self, novelty: np.ndarray, neighbors: np.ndarray, outcomes: Outcomes) -> np.ndarray:
        return np.maximum(_ranks(novelty), _ranks(outcomes.objectives))


def _ranks(values: np.ndarray) -> np.ndarray:
    """The share of the values that each beats, so that equals get the same."""
    return np.searchsorted(np.sort(values), values) / len(values)
