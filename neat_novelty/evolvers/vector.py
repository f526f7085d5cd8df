"""A small genetic algorithm for plain vectors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from neat_novelty.base.config import Config
from neat_novelty.base.files import Data
from neat_novelty.base.settings import defaults_of, schema_of, setting
from neat_novelty.errors import InputError
from neat_novelty.evolvers import Parentage
from neat_novelty.evolvers.truncation import Truncation, TruncationSettings
from neat_novelty.task import BaseTask, VectorShape
from neat_novelty.vectors import Vector, as_rows

_MOST_NUMBERS = 20_000_000  # in a generation
# Any less would hand a first vector the optimum that many test functions have at 0.
_LEAST_SCALE = 0.1
_GUIDED = 0.9  # the most of the crosses that guided children replace
_LEADERS = 0.2  # the share of the survivors that guide them
_STRIDES = (0.5, 1.3)  # any shorter, and the survivors shrink to a point before a valley ends
_MIXED = 0.2  # the share of guided children that swap numbers with a leader, and take no stride
_ENOUGH_SURVIVORS = 60  # fewer show less of the landscape, so they guide fewer children


@dataclass(frozen=True)
class VectorSettings(TruncationSettings):
    section = "Vector"

    pop_size: int = setting(120, "individuals in a generation", 2, 100_000)
    survival_threshold: float = setting(0.5, "the fittest share, which is kept and breeds", 0, 0.9)
    crossover_prob: float = setting(1.0, "the share of children with more than one parent", 0, 1)
    mutate_power: float = setting(0.02, "the usual standard deviation of a mutation", 0, 10)
    mutate_power_spread: float = setting(1.0, "a child's is multiplied by exp(N(0, this))", 0, 10)
    line_power: float = setting(0.3, "how far a cross strays along the line to its mate", 0, 10)


class VectorGa(Truncation[Vector]):
    """Crossover is the line operator of Vassiliades and Mouret (2018)."""

    evolves = Vector
    schema = schema_of(VectorSettings)
    parentage = Parentage(tournament=32, frontier=0.25, crossed=1.0)

    def __init__(self, task: BaseTask, config: Config, seed: int) -> None:
        self._settings, self._length = VectorSettings.read(config), _length(task)
        super().__init__(task, self._settings, seed)

    def first_generation(self, count: int) -> list[Vector]:
        # Many uniform numbers together are never near the centre, so each vector has its own scale.
        scales = _LEAST_SCALE ** self.rng.random((count, 1))
        return _vectors(scales * self.rng.uniform(-1, 1, (count, self._length)))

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

    def mutant(self, parent: Vector) -> Vector:
        return self.children([(parent,)])[0]

    def cross(self, fitter: Vector, other: Vector) -> Vector:
        return self.children([(fitter, other)])[0]

    def children(self, families: Sequence[Sequence[Vector]]) -> list[Vector]:
        if not families:
            return []
        (rows, *mates), settings = map(as_rows, zip(*families)), self._settings
        if mates:
            along = self.rng.normal(0, settings.line_power, (len(rows), 1))
            return _vectors(rows + along * (mates[0] - rows))
        boldness = self.rng.lognormal(0, settings.mutate_power_spread, (len(rows), 1))
        return _vectors(rows + settings.mutate_power * boldness * self.rng.normal(size=rows.shape))

    def guided(self, survivors: list[Vector], rescored: np.ndarray, most: int) -> list[Vector]:
        """Differential evolution's step toward a leader, known as current-to-pbest.

        Survivors lie along a valley, so their differences have its direction and its scale. Such
        steps also scatter a population, unless selection keeps pulling the same way. So they are
        taken only as far as the last survivors have kept their order.
        """
        ahead, behind = rescored[:-1], rescored[1:]
        agreement = max(0, np.sum(ahead > behind) - np.sum(ahead < behind))
        count = round(_GUIDED * most * agreement / max(len(rescored), _ENOUGH_SURVIVORS))
        rows, rng = as_rows(survivors), self.rng
        leader = rows[rng.integers(math.ceil(_LEADERS * len(rows)), size=count)]
        parent, one, other = rows[rng.integers(len(rows), size=(3, count))]
        strode = parent + rng.uniform(*_STRIDES, (count, 1)) * (leader - parent + one - other)
        # Swapping is the quicker way where each number can be improved by itself.
        mixed = np.where(rng.random(parent.shape) < 0.5, leader, parent)
        return _vectors(np.where(rng.random((count, 1)) < _MIXED, mixed, strode))

    def pack(self, individuals: Sequence[Vector]) -> Data:
        return {"rows": np.array(individuals).reshape(-1, self._length)}

    def unpack(self, task: BaseTask, data: Data) -> list[Vector]:
        return _vectors(data["rows"])


def _vectors(rows: np.ndarray) -> list[Vector]:
    return list(np.minimum(np.maximum(rows, -1), 1).view(Vector))


def _length(task: BaseTask) -> int:
    if not isinstance(task.shape, VectorShape):
        raise InputError(f"{task.name} does not take vectors. Choose another encoding.")
    return task.shape.parameters
