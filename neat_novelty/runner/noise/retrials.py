"""Trying individuals again outside a generation, on fresh seeds and within the budget."""

from collections.abc import Callable, Sequence
from itertools import cycle, islice

import numpy as np

from neat_novelty.engine.core import Engine
from neat_novelty.evolvers import in_arrays, picked
from neat_novelty.method import Outcomes
from neat_novelty.result import Individual

Evaluate = Callable[[Sequence[Individual], Sequence[int]], Outcomes]
FINALISTS = 8


class Retrials:
    """Individuals that are tried together face the same seeds.

    A task that takes whole batches may play them against each other. Such a task always gets as
    many individuals as there are finalists, so a smaller batch is filled up with `rivals`.
    """

    def __init__(self, engine: Engine, evaluate: Evaluate, rivals: Callable[[], list]) -> None:
        self._engine = engine
        self._evaluate = evaluate
        self.smallest_batch = FINALISTS if engine.task.takes_batches else 1
        self._rivals = rivals

    @property
    def left(self) -> int:
        """This many evaluations are left of the budget."""
        return self._engine.plan.evaluations - self._engine.record.used

    def cost(self, individuals: int, trials: int) -> int:
        """Return the evaluations that it takes to give so many individuals so many trials each."""
        return max(individuals, self.smallest_batch) * trials

    def run(self, individuals: list[Individual], trials: int, size: int = 0) -> list[Outcomes]:
        """Return each individual's outcomes on fresh seeds, and count them against the budget.

        They are tried in batches of `size`, which by default is as small as it may be.
        """
        size = size or self.cost(len(individuals), 1)
        first_seed = self._engine.next_seed
        outcomes = self.replay(individuals, range(first_seed, first_seed + trials), size)
        self._engine.record.count_retrials(size * trials)
        return outcomes

    def replay(
        self, individuals: list[Individual], seeds: Sequence[int], size: int = 0
    ) -> list[Outcomes]:
        """Return each individual's outcomes on these seeds, without counting them."""
        size = size or self.smallest_batch
        batch = list(islice(cycle(individuals + self._rivals()), size))
        indices = np.tile(np.arange(size), (len(seeds), 1))  # a row for each seed
        if self._engine.record.noisy:  # a place in the batch may bring its own luck, or opponent
            indices = np.random.default_rng([seeds[0], 1]).permuted(indices, axis=1)
        trials = picked(in_arrays(batch), indices.ravel())
        outcomes = self._evaluate(trials, np.repeat(seeds, size).tolist())
        return [outcomes.take(indices.ravel() == index) for index in range(len(individuals))]
