"""A small genetic algorithm for plain vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from neat_novelty.base.config import Config, defaults_of, schema_of
from neat_novelty.base.files import Data
from neat_novelty.base.settings import Settings, setting
from neat_novelty.errors import InputError
from neat_novelty.evolvers import Evolver
from neat_novelty.task import BaseTask, VectorShape
from neat_novelty.vectors import Vector, as_rows

_MOST_NUMBERS = 20_000_000  # in a generation


@dataclass(frozen=True)
class VectorSettings(Settings):
    section = "Vector"

    pop_size: int = setting(200, "vectors in a generation", 2, 100_000)
    survival_threshold: float = setting(0.2, "the fittest share, which is kept and breeds", 0, 0.9)
    mutate_power: float = setting(0.02, "the usual standard deviation of a mutation", 0, 10)
    mutate_power_spread: float = setting(1.0, "a child's is multiplied by exp(N(0, this))", 0, 10)
    line_power: float = setting(0.3, "how far a cross strays along the line to its mate", 0, 10)


class VectorGa(Evolver[Vector]):
    """Crossover is the line operator of Vassiliades and Mouret (2018)."""

    schema = schema_of(VectorSettings)
    _population: dict[int, Vector]

    def __init__(self, task: BaseTask, config: Config, seed: int) -> None:
        self._settings, self._rng = VectorSettings.read(config), np.random.default_rng(seed)
        self._length, self._next_key = _length(task), 0
        # Many uniform numbers together are never near the centre, so each vector has its own scale.
        scales = self._rng.random((self._settings.pop_size, 1)) ** 2
        self.adopt(_vectors(scales * self._rng.uniform(-1, 1, (len(scales), self._length))))

    @classmethod
    def defaults(cls, task: BaseTask) -> Config:
        return defaults_of(VectorSettings)

    @classmethod
    def checked(cls, task: BaseTask, config: Config, source: str) -> Config:
        if VectorSettings.read(config).pop_size * _length(task) > _MOST_NUMBERS:
            raise InputError(
                f"{source}: a generation may hold {_MOST_NUMBERS:,} numbers. Lower pop_size."
            )
        return config

    def ask(self) -> dict[int, Vector]:
        return self._population

    def tell(self, fitness: np.ndarray) -> None:
        size, keys = len(fitness), list(self._population)
        count = max(1, int(self._settings.survival_threshold * size))
        ranked = np.lexsort((np.array(keys), fitness))[::-1]  # the newer of two equals leads
        kept = [keys[place] for place in ranked[:count] if fitness[place] > -np.inf]
        elites = {key: self._population[key] for key in kept}
        couples = self._rng.choice(kept, (size - len(kept), 2)).tolist()
        self.adopt(self.mutants(self.crosses([(elites[a], elites[b]) for a, b in couples])))
        self._population = elites | self._population

    def adopt(self, individuals: Sequence[Vector]) -> None:
        self._population = dict(enumerate(individuals, self._next_key))
        self._next_key += len(individuals)

    def mutant(self, parent: Vector) -> Vector:
        return self.mutants([parent])[0]

    def cross(self, fitter: Vector, other: Vector) -> Vector:
        return self.crosses([(fitter, other)])[0]

    def mutants(self, parents: Sequence[Vector]) -> list[Vector]:
        rows, settings = as_rows(parents), self._settings
        boldness = self._rng.lognormal(0, settings.mutate_power_spread, (len(rows), 1))
        return _vectors(rows + settings.mutate_power * boldness * self._rng.normal(size=rows.shape))

    def crosses(self, couples: Sequence[tuple[Vector, Vector]]) -> list[Vector]:
        first, second = map(as_rows, zip(*couples))
        along = self._rng.normal(0, self._settings.line_power, (len(first), 1))
        return _vectors(first + along * (second - first))

    def state(self) -> Data:
        return self.pack(list(self._population.values())) | {
            "keys": list(self._population),
            "next_key": self._next_key,
            "rng": self._rng.bit_generator.state,
        }

    def restore(self, state: Data) -> None:
        self._population = dict(zip(state["keys"], _vectors(state["rows"]), strict=True))
        self._next_key, self._rng.bit_generator.state = int(state["next_key"]), state["rng"]

    def pack(self, individuals: Sequence[Vector]) -> Data:
        return {"rows": np.array(individuals).reshape(-1, self._length)}

    def unpack(self, task: BaseTask, data: Data) -> list[Vector]:
        return _vectors(data["rows"])

    @classmethod
    def from_data(cls, task: BaseTask, data: Data) -> Vector:
        return Vector.from_data(data)

    @classmethod
    def load(cls, task: BaseTask, path: Path) -> Vector:
        return Vector.load(path)


def _vectors(rows: np.ndarray) -> list[Vector]:
    return list(np.minimum(np.maximum(rows, -1), 1).view(Vector))


def _length(task: BaseTask) -> int:
    if not isinstance(task.shape, VectorShape):
        raise InputError(f"{task.name} does not take vectors. Choose another encoding.")
    return task.shape.parameters
