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
    """Fitness is random, which makes this the control in a comparison."""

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
        """Return the higher of each individual's two ranks. A rank runs from 0 (worst) to 1."""
        count = len(novelty)
        novelty_ranks = ranks(novelty)
        # Of two that are equally good, the more novel leads, so that plateaus are explored.
        objective_ranks = ranks(ranks(outcomes.objectives) + novelty_ranks / count)
        steep_ranks = 1 - _STEEPNESS * (1 - novelty_ranks)
        # Half a place keeps the two scales from tying, which an evolver would take for a copy.
        return np.maximum(steep_ranks + 0.5 / count, objective_ranks)


NOVELTY = Method("novelty", Novelty, NoveltySettings, PALETTE[0], "experiments")
OBJECTIVE = Method("objective", ByObjective, color=PALETTE[1], needs_behavior=False)
RANDOM = Method("random", RandomSelection, color="#777777", needs_behavior=False)

# To add a method, write its scorer, and list it here and in the docstring above.
METHODS = (
    NOVELTY,
    OBJECTIVE,
    RANDOM,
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
