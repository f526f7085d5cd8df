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


# In a blend, novelty's ranks fall twice as fast as the objective's ranks. So the most novel get a
# third of the top places, and the best get two thirds. Novelty needs the smaller share, because
# escaping a trap takes fewer evaluations than fine-tuning a solution.
_STEEPNESS = 2


class Blend(Novelty):
    """Fitness is the higher of an individual's two ranks: by novelty, and by the objective.

    So an individual can become a parent by being very good or very novel, and need not be both.
    """

    def _reward(self, novelty: np.ndarray, neighbors: np.ndarray, outcomes: Outcomes) -> np.ndarray:
        """Return the higher of each individual's two ranks. A rank runs from 0 (worst) to 1."""
        count = len(novelty)
        novelty_ranks = ranks(novelty)
        # Break ties in the objective by novelty, so that plateaus are explored. Ranks are at least
        # 1 / count apart, so adding less than 1 / count can reorder only tied individuals.
        objective_ranks = ranks(ranks(outcomes.objectives) + novelty_ranks / count)
        steep_ranks = 1 - _STEEPNESS * (1 - novelty_ranks)
        # Add half a rank, so that no novelty rank equals an objective rank. An evolver would
        # mistake two individuals of equal fitness for copies.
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
