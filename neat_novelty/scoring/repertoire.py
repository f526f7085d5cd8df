"""The repertoire: the best individual found for each kind of behaviour."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.base.settings import Settings, setting
from neat_novelty.base.user_code import blaming
from neat_novelty.errors import InputError
from neat_novelty.method import Distance, Outcomes
from neat_novelty.result import Individual
from neat_novelty.task import BaseTask

_USUAL_CELLS, _MOST_CELLS = 2_500, 1_000_000
_BATCH = 256  # newcomers whose distances are held at once


@dataclass(frozen=True)
class RepertoireSettings(Settings):
    section = "Repertoire"

    cells: int | None = setting(
        None, "the grid's cells a side; by default at most 50, for about 2,500 in all", 1, 10_000
    )
    qd_floor: float | None = setting(
        None, "what QD-score counts from; by default 0, or the first generation's lowest objective"
    )
    repertoire_size: int = setting(
        100, "the most members where there is no grid; 0 keeps no repertoire", 0, 5_000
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

    def figures(self) -> dict[str, float]:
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

    def __init__(self, bounds: np.ndarray, cells: int, floor: float | None) -> None:
        super().__init__()
        self.bounds, self.cells, self.floor = bounds, cells, floor
        self.rows = np.empty((0, len(bounds) + 1))
        self._places = np.full(cells ** len(bounds), -1)  # each cell's member
        self._best = np.full(len(self._places), -np.inf)  # and that member's objective

    def cells_of(self, behaviors: np.ndarray) -> np.ndarray:
        """A row for each behaviour: its cell along each side."""
        low, high = self.bounds.T
        return ((behaviors - low) / (high - low) * self.cells).clip(0, self.cells - 1).astype(int)

    def _numbers(self, behaviors: np.ndarray) -> np.ndarray:
        return self.cells_of(behaviors) @ self.cells ** np.arange(len(self.bounds))

    def offer(
        self, individuals: Sequence[Individual], seeds: Sequence[int], outcomes: Outcomes
    ) -> None:
        objectives, cells = outcomes.objectives, self._numbers(outcomes.behaviors)
        if self.floor is None:
            self.floor = min(0.0, float(objectives.min()))
        better = np.flatnonzero(objectives > self._best[cells])
        if not len(better):
            return
        better = better[np.argsort(objectives[better], kind="stable")]  # the best is written last
        cells, count = cells[better], len(self.members)
        if len(empty := np.unique(cells[self._places[cells] < 0])):
            self._places[empty] = np.arange(count, count + len(empty))
            self.rows = np.concatenate([self.rows, np.empty((len(empty), self.rows.shape[1]))])
            self.seeds = np.concatenate([self.seeds, empty])  # room, filled below
            self.members += individuals[: len(empty)]
        places, self._best[cells] = self._places[cells], objectives[better]
        self.rows[places, :-1] = outcomes.behaviors[better]
        self.rows[places, -1] = objectives[better]
        self.seeds[places] = np.array(seeds)[better]
        for place, index in zip(places.tolist(), better.tolist()):
            self.members[place] = individuals[index].copy()  # to let go of its generation's array

    def figures(self) -> dict[str, float]:
        score = np.maximum(self.rows[:, -1] - (self.floor or 0.0), 0).sum()
        return {"coverage": len(self.members) / len(self._places), "qd_score": float(score)}

    def state(self) -> Data:
        return super().state() | {"floor": self.floor}

    def restore(self, state: Data, members: list[Individual]) -> None:
        super().restore(state, members)
        self.floor = state.get("floor")  # there is none if the task has only now gained bounds
        cells = self._numbers(self.rows[:, :-1])
        self._places[cells], self._best[cells] = np.arange(len(members)), self.rows[:, -1]


class Spread(Repertoire):
    """No two members are within a radius, which grows whenever there are too many."""

    def __init__(self, size: int, distance: Distance | None) -> None:
        super().__init__()
        self.size, self.distance = size, distance
        self.reach = 0.0  # the radius, squared

    def offer(
        self, individuals: Sequence[Individual], seeds: Sequence[int], outcomes: Outcomes
    ) -> None:
        rows = np.column_stack((outcomes.behaviors, outcomes.objectives))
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
            kept = kept[self._thinned(pool[kept])].tolist()
            offered = (start + useful).tolist()
            members = self.members + [individuals[index] for index in offered]
            all_seeds = np.append(self.seeds, [seeds[index] for index in offered])
            self.members = [members[i] if i < len(old) else members[i].copy() for i in kept]
            self.seeds, self.rows = all_seeds[kept], pool[kept]

    def _thinned(self, rows: np.ndarray) -> np.ndarray:
        """The places of those that stay, once the radius is wide enough to leave some room."""
        kept = np.arange(len(rows))
        if len(kept) > self.size:
            squares = self._squares(rows, rows)
            np.fill_diagonal(squares, np.inf)
            while len(kept) > self.size:
                gaps = squares[np.ix_(kept, kept)].min(axis=1)
                self.reach = max(self.reach, float(np.sort(gaps)[len(kept) - self.size]))
                kept = kept[_unrivalled(squares[np.ix_(kept, kept)] <= self.reach, rows[kept, -1])]
        return kept

    def _squares(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The squared distance from each row's behaviour to each of the others'."""
        a, b = rows[:, :-1], others[:, :-1]
        if self.distance:
            with blaming("the distance function"):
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


def _unrivalled(near: np.ndarray, objectives: np.ndarray) -> np.ndarray:
    """The places of those that stay when each, from the best down, removes all that are near it."""
    np.fill_diagonal(near, False)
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
        cells = settings.cells or min(50, round(_USUAL_CELLS ** (1 / len(bounds))))
        if cells ** len(bounds) > _MOST_CELLS:
            if settings.cells:
                raise InputError(
                    f"{cells} cells a side, for {len(bounds)} sides, is above the limit of "
                    f"{_MOST_CELLS:,} in all. Lower cells."
                )
        elif settings.cells or cells > 1:
            return Grid(np.array(bounds, dtype=float), cells, settings.qd_floor)
    return Spread(settings.repertoire_size, task.distance)
