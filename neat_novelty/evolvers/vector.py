"""A small genetic algorithm for plain vectors.

An ordinary child moves along the line between two survivors, and then mutates. A guided child
steps toward one of the best survivors. Nearly all children are guided under the objective, and
hardly any under random selection. Some first vectors start near the centre. If the optimum is
there, that helps every method, even random selection.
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
from neat_novelty.evolvers.selection import Truncation, TruncationSettings
from neat_novelty.task import BaseTask, VectorShape
from neat_novelty.vectors import Vector, as_rows, as_vector, limits, parse_vector

_MOST_NUMBERS = 20_000_000  # in a generation
# A smaller scale would hand a first vector the optimum that many test functions have at 0.
_LEAST_SCALE = 0.1
_MAX_GUIDED_SHARE = 0.95  # guided children replace at most this share of the crosses
_LEADER_SHARE = 0.05  # the fittest survivors, up to this share, are leaders for guided children
_STRIDE_RANGE = (0.6, 1.4)  # with shorter strides, the survivors bunch up partway along a valley
_SWAP_PROB = 0.2  # the share of guided children that swap numbers with a leader, and take no stride
_ENOUGH_SURVIVORS = 60  # with fewer survivors than this, fewer children are guided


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
    """This breeds vectors. Its crossover is Vassiliades and Mouret's line operator (2018)."""

    evolves = Vector
    schema = schema_of(VectorSettings)
    parentage = Parentage(tournament=64, frontier=0.25, crossed=1.0)

    def __init__(self, task: BaseTask, config: Config, seed: int) -> None:
        self._settings = VectorSettings.read(config)
        self._shape = _vector_shape(task)
        self._low, self._high = limits(self._shape.ranges)
        self._radius = (self._high - self._low) / 2  # the unit of every random step
        super().__init__(task, self._settings, seed)

    def first_generation(self, count: int) -> list[Vector]:
        # A long vector of uniform numbers is almost never near the centre. So each vector is shrunk
        # by its own scale, from _LEAST_SCALE to 1. `scales` is a column, and multiplies whole rows.
        scales = _LEAST_SCALE ** self.rng.random((count, 1))
        offsets = scales * self.rng.uniform(-1, 1, (count, self._shape.parameters))
        center = self._low + self._radius
        return self._to_vectors(center + self._radius * offsets)

    @classmethod
    def defaults(cls, task: BaseTask) -> Config:
        return defaults_of(VectorSettings)

    @classmethod
    def checked(cls, task: BaseTask, config: Config, source: str) -> Config:
        pop_size = VectorSettings.read(config).pop_size
        if pop_size * _vector_shape(task).parameters > _MOST_NUMBERS:
            raise InputError(
                f"{source}: a generation may hold {_MOST_NUMBERS:,} numbers. Lower pop_size."
            )
        return config

    @classmethod
    def from_data(cls, task: BaseTask, data: Data) -> Vector:
        """Rebuild a saved vector in the task's ranges, matching its values by name if it can."""
        values = data["values"]
        if "ranges" in data:  # its keys are the names of the values
            values = dict(zip(data["ranges"], values))
        return parse_vector(values, _vector_shape(task).ranges)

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
        """Mutate all the lone parents, or cross all the couples, in one array operation."""
        if not families:
            return []
        parents = as_rows([family[0] for family in families])
        one_per_child = (len(parents), 1)  # a column of this shape scales each child's whole row
        if len(families[0]) > 1:  # the families are couples
            mates = as_rows([mate for _, mate in families])
            fractions = self.rng.normal(0, self._settings.line_power, one_per_child)
            return self._to_vectors(parents + fractions * (mates - parents))
        step_scales = self.rng.lognormal(0, self._settings.mutate_power_spread, one_per_child)
        steps = self._settings.mutate_power * step_scales * self.rng.normal(size=parents.shape)
        return self._to_vectors(parents + self._radius * steps)

    def breed_guided(
        self, survivors: list[Vector], rescored: np.ndarray, limit: int
    ) -> list[Vector]:
        """Breed children by differential evolution's step toward a leader (current-to-pbest).

        Survivors tend to lie along a valley of the landscape, so the difference of two survivors
        is a step along that valley. Such steps scatter a population if the ranking keeps changing.
        So more children are guided when the previous survivors have kept their order. `rescored`
        is the current fitness of those survivors, in their previous order.
        """
        # Compare each previous survivor with the one that ranked just below it.
        pairs_in_order = int(np.sum(rescored[:-1] > rescored[1:]))
        pairs_reversed = int(np.sum(rescored[:-1] < rescored[1:]))
        agreement = max(0, pairs_in_order - pairs_reversed)
        full_agreement = max(len(rescored), _ENOUGH_SURVIVORS)
        count = round(_MAX_GUIDED_SHARE * limit * agreement / full_agreement)

        # Draw a leader and three more survivors for each child. Indexing `rows` with an array of
        # indices picks those rows, so each of these four arrays has a row for each child.
        rows = as_rows(survivors)
        leader_count = math.ceil(_LEADER_SHARE * len(rows))
        leader = rows[self.rng.integers(leader_count, size=count)]
        parent, first, second = rows[self.rng.integers(len(rows), size=(3, count))]

        stride = self.rng.uniform(*_STRIDE_RANGE, (count, 1))
        stepped = parent + stride * (leader - parent + first - second)
        # Some children instead take about half of their numbers from the leader. That finds the
        # optimum sooner in a task where each number can be improved by itself.
        swapped = np.where(self.rng.random(parent.shape) < 0.5, leader, parent)
        use_swapped = self.rng.random((count, 1)) < _SWAP_PROB
        return self._to_vectors(np.where(use_swapped, swapped, stepped))

    def pack(self, individuals: Sequence[Vector]) -> Data:
        return {"rows": np.array(individuals).reshape(-1, self._shape.parameters)}

    def unpack(self, task: BaseTask, data: Data) -> list[Vector]:
        return self._to_vectors(data["rows"])

    def _to_vectors(self, rows: np.ndarray) -> list[Vector]:
        """Clip each row to the task's ranges, and return the rows as vectors."""
        clipped = np.minimum(np.maximum(rows, self._low), self._high)
        return list(as_vector(clipped, self._shape.ranges))


def _vector_shape(task: BaseTask) -> VectorShape:
    if not isinstance(task.shape, VectorShape):
        raise InputError(f"{task.name} does not take vectors. Choose another encoding.")
    return task.shape
