"""Selection that several evolvers share: penalties for size and copies, and truncation."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from neat_novelty.base.files import Data
from neat_novelty.base.numbers import ranks
from neat_novelty.base.settings import Settings, setting
from neat_novelty.evolvers import Evolver
from neat_novelty.task import BaseTask, Evolved


def penalize_size(fitness: np.ndarray, sizes: ArrayLike, free: int, cost: float) -> np.ndarray:
    """Return each individual's rank from 0 to 1, less `cost` for each unit of size above `free`.

    Ranks make the cost mean the same at any scale of fitness. The free size lets small genomes
    grow across a plateau. The fittest individual stays first. If `cost` is 0, the fitness is
    returned unchanged.
    """
    if not cost:
        return fitness
    excess = np.maximum(np.asarray(sizes) - free, 0)
    adjusted = ranks(fitness)
    if np.count_nonzero(excess):
        # A bonus for being small gives the same order as a penalty, and no negative scores.
        adjusted += cost * (excess.max() - excess)

    # Of the individuals with the best fitness, the smallest wins, or the newest if sizes tie.
    # a[a.argmax()] is the same as a.max(), but quicker on small arrays.
    best_fitness = fitness[fitness.argmax()]
    (best_indices,) = (fitness == best_fitness).nonzero()
    newest_first = best_indices[::-1]  # because argmin picks the first of a tie
    winner = newest_first[excess[newest_first].argmin()]
    adjusted[winner] = adjusted[adjusted.argmax()] + 1e-9  # just above every other score

    adjusted[fitness == -np.inf] = -np.inf  # a fitness of -inf still means "may not breed"
    return adjusted


def find_repeats(fitness: np.ndarray) -> np.ndarray:
    """Mark each fitness that occurs again later: [5, 7, 5] gives [True, False, False]."""
    # np.unique finds the first occurrence of each value, so work in reverse to find the last.
    _, first_occurrences = np.unique(fitness[::-1], return_index=True)
    is_repeat = np.ones(len(fitness), dtype=bool)
    is_repeat[first_occurrences] = False
    return is_repeat[::-1]


@dataclass(frozen=True)
class TruncationSettings(Settings):
    pop_size: int = setting(200, "Each generation has this many individuals.", 2, 100_000)
    survival_threshold: float = setting(
        0.2, "The fittest, up to this share, are kept and breed.", 0, 0.9
    )
    crossover_prob: float = setting(
        1.0, "This share of the children are crossed before they mutate.", 0, 1
    )


class Truncation(Evolver[Evolved]):
    """Truncation selection keeps the fittest share of a generation, which breeds the rest.

    A subclass supplies `first_generation`, mutation and crossover, which draw from `rng`.
    """

    _population: dict[int, Evolved]

    def __init__(self, task: BaseTask, settings: TruncationSettings, seed: int) -> None:
        self._task = task
        self._selection = settings
        self._next_key = 0
        self.rng = np.random.default_rng(seed)
        self.adopt(self.first_generation(settings.pop_size))

    @abstractmethod
    def first_generation(self, count: int) -> list[Evolved]: ...

    def ask(self) -> dict[int, Evolved]:
        return self._population

    def tell(self, fitness: np.ndarray) -> None:
        """Keep the fittest individuals, and replace the others with their children."""
        keys = list(self._population)
        survivor_count = max(1, int(self._selection.survival_threshold * len(keys)))
        # lexsort sorts by its last array, the fitness, and breaks ties by the keys. Reversing the
        # result puts the fittest first, and of two equals the newer, which has the larger key.
        best_first = np.lexsort((np.array(keys), fitness))[::-1]
        survivor_keys = [keys[i] for i in best_first[:survivor_count] if fitness[i] > -np.inf]
        survivors = {key: self._population[key] for key in survivor_keys}

        child_count = len(keys) - len(survivors)
        cross_count = round(self._selection.crossover_prob * child_count)
        previous_survivor_fitness = fitness[:survivor_count]  # survivors go first in a generation
        guided = self.breed_guided(list(survivors.values()), previous_survivor_fitness, cross_count)
        child_count -= len(guided)
        cross_count -= len(guided)

        # Draw a couple for each remaining child. Some couples are crossed, and the others pass on
        # only their first parent. Every result is then mutated.
        couple_keys = self.rng.choice(survivor_keys, (child_count, 2)).tolist()
        couples = [(survivors[first], survivors[second]) for first, second in couple_keys]
        unmutated = self.children(couples[:cross_count])
        unmutated += [first for first, _ in couples[cross_count:]]
        mutants = self.children([(individual,) for individual in unmutated])

        self.adopt(guided + mutants)  # the population is now only the children, under new keys
        self._population = survivors | self._population

    def breed_guided(
        self, survivors: list[Evolved], rescored: np.ndarray, limit: int
    ) -> list[Evolved]:
        """Return children to replace some of the crosses. Only a subclass breeds any.

        Args:
            survivors: This generation's survivors, the fittest first.
            rescored: The current fitness of the previous survivors, in their previous order.
            limit: The most children to return.
        """
        return []

    def adopt(self, individuals: Sequence[Evolved]) -> None:
        self._population = dict(enumerate(individuals, start=self._next_key))
        self._next_key += len(individuals)

    def state(self) -> Data:
        return self.pack(list(self._population.values())) | {
            "keys": list(self._population),
            "next_key": self._next_key,
            "rng": self.rng.bit_generator.state,
        }

    def restore(self, state: Data) -> None:
        individuals = self.unpack(self._task, state)
        self._population = dict(zip(state["keys"], individuals, strict=True))
        self._next_key = int(state["next_key"])
        self.rng.bit_generator.state = state["rng"]
