"""Evaluating individuals again outside a generation, and the settings for how often to do so."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np

from neat_novelty.base.settings import Settings, setting
from neat_novelty.engine.core import Engine
from neat_novelty.evolvers import pack_if_possible, take_individuals
from neat_novelty.method import Outcomes
from neat_novelty.result import Individual

Evaluate = Callable[[Sequence[Individual], Sequence[int]], Outcomes]
FINALISTS = 8  # how many individuals enter the play-off for champion


@dataclass(frozen=True)
class TrialSettings(Settings):
    section = "Trials"

    confirm_trials: int = setting(
        20,
        "A solution must be confirmed by at least this many fresh trials. With 0, every trial is "
        "believed.",
        0,
        10_000,
    )
    confirm_share: float = setting(
        0.9, "A solution should solve this share of its trials.", 0.01, 1
    )
    champion_trials: int = setting(
        20,
        "At least this many trials measure the champion. The play-off grows in proportion.",
        1,
        10_000,
    )


class Retrials:
    """Retrials evaluates individuals on fresh seeds. Individuals in one call face the same seeds.

    A task that takes whole batches may play the individuals against each other. Such a task always
    gets at least FINALISTS individuals, so a smaller batch is filled up with rivals.
    """

    def __init__(self, engine: Engine, evaluate: Evaluate, get_rivals: Callable[[], list]) -> None:
        self._engine = engine
        self._evaluate = evaluate
        self._get_rivals = get_rivals
        self.smallest_batch = FINALISTS if engine.task.takes_batches else 1

    @property
    def budget_left(self) -> int:
        return self._engine.plan.evaluations - self._engine.record.used

    def cost(self, individuals: int, trials: int) -> int:
        """Return the evaluations needed to give this many individuals this many trials each."""
        return max(individuals, self.smallest_batch) * trials

    def run(self, individuals: list[Individual], trials: int, size: int = 0) -> list[Outcomes]:
        """Return each individual's outcomes on fresh seeds, and count them against the budget.

        Each seed gets a batch of `size` individuals. By default the batch is as small as possible.
        """
        size = max(size, len(individuals), self.smallest_batch)
        first_seed = self._engine.next_seed
        outcomes = self.replay(individuals, range(first_seed, first_seed + trials), size)
        self._engine.record.count_retrials(size * trials)
        return outcomes

    def replay(
        self, individuals: list[Individual], seeds: Sequence[int], size: int = 0
    ) -> list[Outcomes]:
        """Return each individual's outcomes on these seeds, without using up any of the budget."""
        size = size or self.smallest_batch
        # Fill the batch with rivals, and with repeats if there are too few.
        players = individuals + self._get_rivals()
        batch = list(islice(cycle(players), size))

        # Pair every seed with every index in the batch. The seeds 7, 8 and a batch of 3 give
        # indices 0 1 2 0 1 2 and trial_seeds 7 7 7 8 8 8.
        index_rows = np.tile(np.arange(size), (len(seeds), 1))  # a row for each seed
        if self._engine.record.noisy:
            # A position in the batch may have its own noise or opponent, so shuffle each row.
            # The 1 keeps this generator unrelated to a task's generator with the same seed.
            rng = np.random.default_rng([seeds[0], 1])
            index_rows = rng.permuted(index_rows, axis=1)
        indices = index_rows.ravel()
        trial_seeds = np.repeat(seeds, size).tolist()

        outcomes = self._evaluate(take_individuals(pack_if_possible(batch), indices), trial_seeds)
        return [outcomes.take(indices == index) for index in range(len(individuals))]
