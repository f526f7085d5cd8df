"""The simplest genetic algorithm: the fittest share is kept, and breeds the rest."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.base.settings import Settings, setting
from neat_novelty.evolvers import Evolver
from neat_novelty.task import BaseTask, Evolved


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
    """A subclass gives `first_generation` and the variation, drawing from `rng`."""

    _population: dict[int, Evolved]

    def __init__(self, task: BaseTask, settings: TruncationSettings, seed: int) -> None:
        self._task, self._selection, self._next_key = task, settings, 0
        self.rng = np.random.default_rng(seed)
        self.adopt(self.first_generation(settings.pop_size))

    @abstractmethod
    def first_generation(self, count: int) -> list[Evolved]: ...

    def ask(self) -> dict[int, Evolved]:
        return self._population

    def tell(self, fitness: np.ndarray) -> None:
        size, keys = len(fitness), list(self._population)
        count = max(1, int(self._selection.survival_threshold * size))
        ranked = np.lexsort((np.array(keys), fitness))[::-1]  # the newer of two equals leads
        kept = [keys[place] for place in ranked[:count] if fitness[place] > -np.inf]
        elites = {key: self._population[key] for key in kept}
        crossed = round(self._selection.crossover_prob * (size - len(kept)))
        guided = self.guided(list(elites.values()), fitness[:count], crossed)
        drawn = self.rng.choice(kept, (size - len(kept) - len(guided), 2)).tolist()
        couples = [(elites[first], elites[second]) for first, second in drawn]
        crossed -= len(guided)
        parents = self.children(couples[:crossed]) + [first for first, _ in couples[crossed:]]
        self.adopt(guided + self.children([(parent,) for parent in parents]))
        self._population = elites | self._population

    def guided(self, survivors: list[Evolved], rescored: np.ndarray, most: int) -> list[Evolved]:
        """Children that are bred from the whole ranking, in place of at most `most` crosses.

        Args:
            survivors: This generation's, the fittest first.
            rescored: The fitness now of the survivors of the generation before, in their order.
            most: How many children may have more than one parent.
        """
        return []

    def adopt(self, individuals: Sequence[Evolved]) -> None:
        self._population = dict(enumerate(individuals, self._next_key))
        self._next_key += len(individuals)

    def state(self) -> Data:
        return self.pack(list(self._population.values())) | {
            "keys": list(self._population),
            "next_key": self._next_key,
            "rng": self.rng.bit_generator.state,
        }

    def restore(self, state: Data) -> None:
        self._population = dict(zip(state["keys"], self.unpack(self._task, state), strict=True))
        self._next_key, self.rng.bit_generator.state = int(state["next_key"]), state["rng"]
