"""A method decides which individuals become parents.

Methods:
    novelty: Rewards behaviour that is far from the archive and the rest of the population.
    objective: Rewards the objective, as ordinary evolution does.
    random: Chooses parents at random. It is the control in every comparison.
    blend: Breeds from both the best and the most novel.
    minimal-criteria: Rewards novelty, but only in `viable` individuals. The champion is viable
        too, if any individual was.
    local-competition: Rewards novelty, and also beating one's nearest neighbours on the objective.
    map-elites: Draws parents from the repertoire, and favours its newer members.

The task `xor` takes only the first three, and measures novelty with the lab's `NoveltySearch`.
"""

import numpy as np

from neat_novelty.base.numbers import ranks
from neat_novelty.method import Method, Outcomes, Scorer
from neat_novelty.plots import PALETTE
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


# To add a method, write its scorer, and list it here and in the docstring above.
METHODS = (
    NOVELTY := Method("novelty", Novelty, NoveltySettings, PALETTE[0], "experiments"),
    OBJECTIVE := Method("objective", ByObjective, color=PALETTE[1], needs_behavior=False),
    RANDOM := Method("random", RandomSelection, color="#777777", needs_behavior=False),
    Method("local-competition", LocalCompetition, NoveltySettings, PALETTE[2], "experiments"),
    Method(
        "minimal-criteria",
        MinimalCriteria,
        NoveltySettings,
        PALETTE[3],
        "experiments",
        needs_viable=True,
    ),
    Method("blend", Blend, NoveltySettings, PALETTE[4], "experiments"),
    Method("map-elites", ByObjective, color="#7b3294", from_repertoire=True),
)
