"""A small genetic algorithm for plain vectors.

An ordinary child moves along the line between two survivors, and then mutates. A guided child
follows one of the best. Nearly all are guided under the objective, and hardly any under random
selection. Some first vectors start near the centre, which helps every method, the control too, if
the optimum is there.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from neat_novelty.base.config import Config
from neat_novelty.base.files import Data
from neat_novelty.base.settings import defaults_of, schema_of, setting
from neat_novelty.errors import InputError
from neat_novelty.evolvers import Parentage
from neat_novelty.evolvers.truncation import Truncation, TruncationSettings
from neat_novelty.task import BaseTask, VectorShape
from neat_novelty.vectors import Vector, as_rows, as_vector, checked, limits

_MOST_NUMBERS = 20_000_000  # in a generation
# Any less would hand a first vector the optimum that many test functions have at 0.
_LEAST_SCALE = 0.1
_GUIDED = 0.95  # the most of the crosses that guided children replace
_LEADERS = 0.05  # the share of the survivors that guide them
_STRIDES = (0.6, 1.4)  # any shorter, and the survivors shrink to a point before a valley ends
_MIXED = 0.2  # the share of guided children that swap numbers with a leader, and take no stride
_ENOUGH_SURVIVORS = 60  # fewer show less of the landscape, so they guide fewer children


@dataclass(frozen=True)
class VectorSettings(TruncationSettings):
    section = "Vector"

    survival_threshold: float = setting(
        0.3, "The fittest, up to this share, are kept and breed.", 0, 0.9
    )
    crossover_prob: float = setting(
        1.0, "This share of the children have more than one parent.", 0, 1
    )
    mutate_power: float = setting(
        0.02,
        "A typical mutation moves a number about this far, on a scale where its range is -1 to 1.",
        0,
        10,
    )
    mutate_power_spread: float = setting(
        1.0,
        "The larger this is, the more the size of mutations differs from child to child.",
        0,
        10,
    )
    line_power: float = setting(
        0.3,
        "A child lies on the line through its parents. Its typical distance from the first is "
        "this share of the gap between them.",
        0,
        10,
    )


class VectorGa(Truncation[Vector]):
    """Crossover is the line operator of Vassiliades and Mouret (2018)."""

    evolves = Vector
    schema = schema_of(VectorSettings)
    parentage = Parentage(tournament=64, frontier=0.25, crossed=1.0)

    def __init__(self, task: BaseTask, config: Config, seed: int) -> None:
        self._settings, self._shape = VectorSettings.read(config), _shape(task)
        self._low, self._high = limits(self._shape.ranges)
        self._radius = (self._high - self._low) / 2  # the unit of every random step
        super().__init__(task, self._settings, seed)

    def first_generation(self, count: int) -> list[Vector]:
        # Many uniform numbers together are never near the centre, so each vector has its own scale.
        scales = _LEAST_SCALE ** self.rng.random((count, 1))
        offsets = scales * self.rng.uniform(-1, 1, (count, self._shape.parameters))
        return self._vectors(self._low + self._radius + self._radius * offsets)

    @classmethod
    def defaults(cls, task: BaseTask) -> Config:
        return defaults_of(VectorSettings)

    @classmethod
    def checked(cls, task: BaseTask, config: Config, source: str) -> Config:
        if VectorSettings.read(config).pop_size * _shape(task).parameters > _MOST_NUMBERS:
            raise InputError(
                f"{source}: a generation may hold {_MOST_NUMBERS:,} numbers. Lower pop_size."
            )
        return config

    @classmethod
    def from_data(cls, task: BaseTask, data: Data) -> Vector:
        """A vector that has names is matched by them, and takes the task's ranges."""
        values = dict(zip(data["ranges"], data["values"])) if "ranges" in data else data["values"]
        return checked(values, _shape(task).ranges)

    @classmethod
    def load(cls, task: BaseTask, path: Path) -> Vector:
        data = Vector.load(path).to_data()
        try:
            return cls.from_data(task, data)
        except ValueError as error:  # the file is sound, but was made for another task
            raise InputError(f"{path}: {error}. Give one that fits the task.") from None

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
            return self._vectors(rows + along * (mates[0] - rows))
        boldness = self.rng.lognormal(0, settings.mutate_power_spread, (len(rows), 1))
        steps = settings.mutate_power * boldness * self.rng.normal(size=rows.shape)
        return self._vectors(rows + self._radius * steps)

    def guided(self, survivors: list[Vector], rescored: np.ndarray, most: int) -> list[Vector]:
        """Differential evolution's step toward a leader, known as current-to-pbest.

        Survivors lie along a valley, so their differences have its direction and its scale. Such
        steps also scatter a population, unless selection keeps pulling the same way. So they are
        taken only as far as the last survivors have kept their order.
        """
        ahead, behind = rescored[:-1], rescored[1:]
        agreement = max(0, int(np.sum(ahead > behind)) - int(np.sum(ahead < behind)))
        count = round(_GUIDED * most * agreement / max(len(rescored), _ENOUGH_SURVIVORS))
        rows, rng = as_rows(survivors), self.rng
        leader = rows[rng.integers(math.ceil(_LEADERS * len(rows)), size=count)]
        parent, one, other = rows[rng.integers(len(rows), size=(3, count))]
        strode = parent + rng.uniform(*_STRIDES, (count, 1)) * (leader - parent + one - other)
        # Swapping is the quicker way where each number can be improved by itself.
        mixed = np.where(rng.random(parent.shape) < 0.5, leader, parent)
        return self._vectors(np.where(rng.random((count, 1)) < _MIXED, mixed, strode))

    def pack(self, individuals: Sequence[Vector]) -> Data:
        return {"rows": np.array(individuals).reshape(-1, self._shape.parameters)}

    def unpack(self, task: BaseTask, data: Data) -> list[Vector]:
        return self._vectors(data["rows"])

    def _vectors(self, rows: np.ndarray) -> list[Vector]:
        within = np.minimum(np.maximum(rows, self._low), self._high)
        return list(as_vector(within, self._shape.ranges))


def _shape(task: BaseTask) -> VectorShape:
    if not isinstance(task.shape, VectorShape):
        raise InputError(f"{task.name} does not take vectors. Choose another encoding.")
    return task.shape
