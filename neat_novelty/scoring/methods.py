"""The methods that every task takes. To add one, write its scorer and list it in METHODS."""

import numpy as np

from neat_novelty.method import Method, Outcomes, Scorer
from neat_novelty.plots import PALETTE
from neat_novelty.scoring.blend import Blend
from neat_novelty.scoring.novelty import LocalCompetition, MinimalCriteria, Novelty
from neat_novelty.scoring.settings import NoveltySettings


class ByObjective(Scorer):
    """Fitness is the objective, as in ordinary evolution."""

    def fitness(self, outcomes: Outcomes, new: np.ndarray) -> np.ndarray:
        return outcomes.objectives


class RandomSelection(Scorer):
    """The control: fitness is noise."""

    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)

    def fitness(self, outcomes: Outcomes, new: np.ndarray) -> np.ndarray:
        return self.rng.random(len(new))


METHODS = (
    NOVELTY := Method("novelty", Novelty, NoveltySettings, PALETTE[0], "experiments"),
    OBJECTIVE := Method("objective", ByObjective, color=PALETTE[1]),
    RANDOM := Method("random", RandomSelection, color="#777777"),
    Method("local-competition", LocalCompetition, NoveltySettings, PALETTE[2], "experiments"),
    Method("minimal-criteria", MinimalCriteria, NoveltySettings, PALETTE[3], "experiments"),
    Method("blend", Blend, NoveltySettings, PALETTE[4], "experiments"),
    Method("map-elites", ByObjective, color=PALETTE[5], from_repertoire=True),
)
