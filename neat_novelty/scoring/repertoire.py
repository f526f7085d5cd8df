"""The repertoire is the best individual that a search has found for each kind of behaviour.

Every method keeps one. If the task's `behavior` has bounds, it is a grid with at most one member in
each cell, and what is out of bounds goes in the nearest cell. Without bounds, or with too many
numbers for a grid, it is a set of members whose behaviours are spread well apart.

A grid adds figures to `result.figures` and `result.history`. `coverage` is the share of the cells
that are filled. `qd_score`, for quality and diversity, adds up how far each member's objective lies
above a floor, which is 0 unless you set `qd_floor`.

With negative objectives and no `qd_floor`, a new member would lower that sum. A run then reports
the members' mean objective, `mean_member`, in its place. If any run of a comparison does so, all of
them do. A comparison by `qd_score` stops at the first such run, and asks for `qd_floor`.
"""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.base.rules import Rule
from neat_novelty.base.settings import Settings, setting
from neat_novelty.base.space import UNBOUNDED, BehaviorSpace
from neat_novelty.base.user_code import catch_user_errors
from neat_novelty.errors import InputError
from neat_novelty.method import Distance, Outcomes
from neat_novelty.networks.lazy import PackedNetworks
from neat_novelty.result import Elite, Individual
from neat_novelty.task import BaseTask, space_of

_USUAL_CELLS, _MOST_A_SIDE, _MOST_CELLS = 2_500, 10_000, 1_000_000
_BATCH = 256  # newcomers whose distances are held at once
_SMALL = 100  # members, which can be thinned in every generation
GRID_FIGURES = ("coverage", "qd_score", "mean_member")
GRID_SUMS = ("filled_cells", "objective_sum", "lowest_member")  # enough to score from any floor


@dataclass(frozen=True)
class RepertoireSettings(Settings):
    section = "Repertoire"

    cells: str | None = setting(
        None,
        "The repertoire's grid has this many cells along each side, as in 20 or 5x9. With none, "
        "it has about 2,500 in all, but at most 50 along a side.",
        1,
        _MOST_A_SIDE,
    )
    qd_floor: float | None = setting(
        None,
        "QD-score counts only how far each objective is above this. Fix it if scores from "
        "separate commands must be comparable.",
    )
    repertoire_size: int = setting(
        100,
        "A repertoire with no grid keeps at most this many members. With 0, no repertoire is kept "
        "at all.",
        0,
        5_000,
    )


class Repertoire(ABC):
    """Members by place. Each has a row of its behaviour and then its objective."""

    def __init__(self) -> None:
        self.members: list[Individual] = []
        self.seeds = np.empty(0, dtype=np.int64)
        self.rows = np.empty((0, 1))

    @abstractmethod
    def offer(
        self, individuals: Sequence[Individual], seeds: Sequence[int], outcomes: Outcomes
    ) -> None:
        """Keep each newcomer that is the best of its kind."""

    @property
    @abstractmethod
    def capacity(self) -> int:
        """The most members that it can hold."""

    def figures(self) -> dict[str, float]:
        """Some of GRID_FIGURES and GRID_SUMS, if it is a grid."""
        return {}

    def state(self) -> Data:
        """All but the members themselves, which only their evolver can write."""
        return {"seeds": self.seeds.copy(), "rows": self.rows.copy()}

    def restore(self, state: Data, members: list[Individual]) -> None:
        self.members, self.rows = members, state["rows"].copy()
        self.seeds = np.array(state["seeds"], dtype=np.int64)
        if not len(members) == len(self.seeds) == len(self.rows):
            raise ValueError("the repertoire's members do not fit their behaviours")


class Grid(Repertoire):
    """As in MAP-Elites (Mouret and Clune, 2015). What is out of bounds goes in the nearest cell."""

    def __init__(self, bounds: np.ndarray, cells: Sequence[int], floor: float | None) -> None:
        super().__init__()
        self.bounds, self.cells, self.floor = bounds, np.array(cells), floor
        self.rows = np.empty((0, len(bounds) + 1))
        self._places = np.full(math.prod(cells), -1)  # each cell's member
        self._best = np.full(len(self._places), -np.inf)  # and that member's objective

    @property
    def capacity(self) -> int:
        return len(self._places)

    def cells_of(self, behaviors: np.ndarray) -> np.ndarray:
        """A row for each behaviour: its cell along each side."""
        low, high = self.bounds.T
        return ((behaviors - low) / (high - low) * self.cells).clip(0, self.cells - 1).astype(int)

    def _numbers(self, behaviors: np.ndarray) -> np.ndarray:
        return self.cells_of(behaviors) @ (self.cells.cumprod() // self.cells)

    def offer(
        self, individuals: Sequence[Individual], seeds: Sequence[int], outcomes: Outcomes
    ) -> None:
        objectives, cells = outcomes.objectives, self._numbers(outcomes.behaviors)
        better = np.flatnonzero(objectives > self._best[cells])
        if not len(better):
            return
        better = better[np.argsort(objectives[better], kind="stable")]  # the best is written last
        cells, count = cells[better], len(self.members)
        if len(empty := np.unique(cells[self._places[cells] < 0])):
            self._places[empty] = np.arange(count, count + len(empty))
            self.rows = np.concatenate([self.rows, np.empty((len(empty), self.rows.shape[1]))])
            self.seeds = np.concatenate([self.seeds, empty])  # room, filled below
            self.members += [individuals[0]] * len(empty)
        places, self._best[cells] = self._places[cells], objectives[better]
        self.rows[places, :-1] = outcomes.behaviors[better]
        self.rows[places, -1] = objectives[better]
        self.seeds[places] = np.array(seeds)[better]
        for place, index in dict(zip(places.tolist(), better.tolist())).items():
            self.members[place] = _own_copy(individuals, index)

    def figures(self) -> dict[str, float]:
        """QD-score needs a floor that is below every member, or filling a cell would lower it."""
        if not (count := len(self.members)):
            return {}
        objectives, figures = self.rows[:, -1], {"coverage": count / self.capacity}
        total, lowest = float(objectives.sum()), float(objectives.min())
        if self.floor is not None:
            figures["qd_score"] = float(np.maximum(objectives - self.floor, 0).sum())
        else:
            figures |= {"qd_score": total} if lowest >= 0 else {"mean_member": total / count}
        return figures | dict(zip(GRID_SUMS, (count, total, lowest)))

    def restore(self, state: Data, members: list[Individual]) -> None:
        super().restore(state, members)
        cells = self._numbers(self.rows[:, :-1])
        self._places[cells], self._best[cells] = np.arange(len(members)), self.rows[:, -1]


class Spread(Repertoire):
    """No two members are within a radius, which grows whenever there are too many."""

    def __init__(
        self, size: int, distance: Distance | None, space: BehaviorSpace = UNBOUNDED
    ) -> None:
        super().__init__()
        self.size = size
        self.distance = distance
        self.space = space
        self.reach = 0.0  # the radius, squared

    @property
    def capacity(self) -> int:
        return self.size

    def offer(
        self, individuals: Sequence[Individual], seeds: Sequence[int], outcomes: Outcomes
    ) -> None:
        rows = np.column_stack((outcomes.behaviors, outcomes.objectives))
        old_count = len(self.members)
        origins = np.arange(old_count)  # each member's index among the old and then the newcomers
        for start in range(0, len(rows) if self.size else 0, _BATCH):
            batch, old = rows[start : start + _BATCH], self.rows.reshape(-1, rows.shape[1])
            near = self._squares(batch, old) <= self.reach
            useful = np.flatnonzero(~(near & (old[:, -1] >= batch[:, -1:])).any(axis=1))
            if not len(useful):
                continue
            pool = np.concatenate([old, batch[useful]])
            close = self._squares(pool[len(old) :], pool[len(old) :]) <= self.reach
            fresh = _unrivalled(close, pool[len(old) :, -1])
            kept = np.append(np.flatnonzero(~near[useful[fresh]].any(axis=0)), len(old) + fresh)
            kept = kept[self._thinned(pool[kept])]
            origins = np.concatenate([origins, old_count + start + useful])[kept]
            self.rows = pool[kept]

        staying = origins[origins < old_count]
        joining = (origins[len(staying) :] - old_count).tolist()
        self.members = [self.members[index] for index in staying.tolist()]
        self.members += [_own_copy(individuals, index) for index in joining]
        self.seeds = np.array(
            self.seeds[staying].tolist() + [seeds[index] for index in joining], np.int64
        )

    def _thinned(self, rows: np.ndarray) -> np.ndarray:
        """The places of those that stay. Thinning many is dear, so that leaves room to spare."""
        kept, wanted = np.arange(len(rows)), self.size - max(0, self.size - _SMALL) // 10
        while len(kept) > self.size:
            left = rows[kept]
            gaps, nearest = self._nearest(left)
            radius = np.sort(gaps)[len(kept) - wanted]  # so that not too many go
            self.reach = max(self.reach, float(radius))
            close = np.flatnonzero(gaps <= self.reach)
            crowded = np.union1d(close, nearest[close])
            near = self._squares(left[crowded], left[crowded]) <= self.reach
            # Worked out again, a distance may round to just past the radius.
            one, other = crowded.searchsorted(close), crowded.searchsorted(nearest[close])
            near[one, other] = near[other, one] = True
            kept = np.delete(kept, np.delete(crowded, _unrivalled(near, left[crowded, -1])))
        return kept

    def _nearest(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each row, the squared distance to the nearest other row, and that one's place."""
        gaps, nearest = [], []
        for start in range(0, len(rows), _BATCH):
            squares = self._squares(rows[start : start + _BATCH], rows)
            squares.flat[start :: len(rows) + 1] = np.inf  # each row's own distance
            nearest.append(squares.argmin(axis=1))
            gaps.append(squares[np.arange(len(squares)), nearest[-1]])
        return np.concatenate(gaps), np.concatenate(nearest)

    def _squares(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The squared distance from each row's behaviour to each of the others'."""
        a = self.space.transform(rows[:, :-1])
        b = self.space.transform(others[:, :-1])
        if self.distance:
            with catch_user_errors("the distance function"):
                pairs = [[float(self.distance(one, other)) for other in b] for one in a]
            return np.reshape(pairs, (len(a), len(b))) ** 2
        a, b = a - a[0], b - a[0]
        # Shrinking the lengths a little puts equal behaviours at 0, despite rounding.
        lengths = [np.einsum("ij,ij->i", side, side) * (1 - 1e-12) for side in (a, b)]
        squares = (-2 * a) @ b.T
        squares += lengths[0][:, None]
        squares += lengths[1]
        return squares

    def state(self) -> Data:
        return super().state() | {"reach": self.reach}

    def restore(self, state: Data, members: list[Individual]) -> None:
        super().restore(state, members)
        self.reach = float(state.get("reach", 0))


def _own_copy(individuals: Sequence[Individual], index: int) -> Individual:
    """Return one that does not keep its generation's arrays alive."""
    individual = individuals[index]
    return individual if type(individuals) is PackedNetworks else individual.copy()


def _unrivalled(near: np.ndarray, objectives: np.ndarray) -> np.ndarray:
    """The places of those that stay when each, from the best down, removes all that are near it."""
    near.flat[:: len(near) + 1] = False
    alive, order = np.ones(len(near), dtype=bool), np.argsort(-objectives, kind="stable")
    for place in order[near[order].any(axis=1)].tolist():
        if alive[place]:
            alive[near[place]] = False
    return np.flatnonzero(alive)


def make_repertoire(task: BaseTask, settings: RepertoireSettings) -> Repertoire:
    bounds = list(task.behavior.values())
    bounded = bool(bounds) and None not in bounds
    if settings.cells and not bounded:
        raise InputError(
            "cells needs bounds for each number of the behaviour, as in Task(..., behavior="
            "{'x': (-10, 10)}). Without them, set repertoire_size."
        )
    if bounded and settings.repertoire_size:
        usual = min(50, round(_USUAL_CELLS ** (1 / len(bounds))))
        cells = _sides(settings.cells, len(bounds)) if settings.cells else [usual] * len(bounds)
        if settings.cells or 1 < math.prod(cells) <= _MOST_CELLS:
            return Grid(np.array(bounds, dtype=float), cells, settings.qd_floor)
    return Spread(settings.repertoire_size, task.distance, space_of(task))


def _sides(text: str, count: int) -> list[int]:
    """From "20" or "5x9", or from a tuple, which a config holds as its text."""
    words = re.split(r"[\s,x]+", text.strip("([ ,])"))
    sides = [Rule(int, 1, _MOST_A_SIDE).parse("cells", word) for word in words]
    sides *= count if len(sides) == 1 else 1
    if len(sides) != count or math.prod(sides) > _MOST_CELLS:
        raise InputError(
            f"cells is {text}. Give one number, or one for each of the behaviour's {count}, that "
            f"make at most {_MOST_CELLS:,} cells in all."
        )
    return sides


def unlike(behaviors: np.ndarray, count: int) -> list[int]:
    """The places of the first, and then each time of the one that is least like those chosen."""
    scaled, chosen = behaviors / np.ptp(behaviors, axis=0).clip(min=1e-9), [0]
    gaps = np.full(len(scaled), np.inf)
    while len(chosen) < min(count, len(scaled)):
        gaps = np.minimum(gaps, np.linalg.norm(scaled - scaled[chosen[-1]], axis=1))
        gaps[chosen[-1]] = -1
        chosen.append(int(gaps.argmax()))
    return sorted(chosen)


def gallery(members: Sequence[Elite], count: int) -> list[int]:
    """The places of some unlike good members, among these, which have the best first."""
    objectives = np.array([elite.objective for elite in members])
    good = objectives >= max(np.median(objectives), (objectives[0] + objectives[-1]) / 2)
    return unlike(np.array([elite.behavior for elite in members[: max(good.sum(), count)]]), count)
