"""The repertoire for behaviours that have no grid: members that are spread well apart.

In this module, a row is an individual's behaviour (`row[:-1]`) and then its objective (`row[-1]`).
"""

from collections.abc import Sequence

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.base.space import UNBOUNDED, BehaviorSpace
from neat_novelty.base.user_code import catch_user_errors
from neat_novelty.method import Distance, Outcomes
from neat_novelty.result import Individual
from neat_novelty.scoring.repertoire.members import Repertoire, copy_out

_BATCH = 256  # rows whose distances are held at once
_CHEAP_TO_THIN = 100  # this many members can be thinned in every generation


class Spread(Repertoire):
    """No two members are within a radius of each other. It grows whenever there are too many."""

    def __init__(
        self, capacity: int, distance: Distance | None, space: BehaviorSpace = UNBOUNDED
    ) -> None:
        super().__init__(capacity)
        self.distance = distance
        self.space = space
        self.radius_squared = 0.0

    def offer(
        self, individuals: Sequence[Individual], seeds: Sequence[int], outcomes: Outcomes
    ) -> None:
        """Keep each newcomer that is better than all that are within the radius of it."""
        if not self.capacity:
            return
        newcomers = np.column_stack((outcomes.behaviors, outcomes.objectives))
        old_count = len(self.members)
        # Settle the rows first, so as to copy only the newcomers that stay. To know whose each
        # row is, number the old members and then the newcomers.
        owners = np.arange(old_count)
        for start in range(0, len(newcomers), _BATCH):
            batch = newcomers[start : start + _BATCH]
            survivors = self._merge_rows(batch)
            owners = np.append(owners, old_count + start + np.arange(len(batch)))[survivors]

        staying = owners[owners < old_count]
        joining = (owners[len(staying) :] - old_count).tolist()
        self.members = [self.members[index] for index in staying.tolist()]
        self.members += [copy_out(individuals, index) for index in joining]
        new_seeds = [seeds[index] for index in joining]
        self.seeds = np.array(self.seeds[staying].tolist() + new_seeds, np.int64)

    def _merge_rows(self, batch: np.ndarray) -> np.ndarray:
        """Merge a batch into `rows`. Return the survivors' indices in the old rows + the batch."""
        old = self.rows.reshape(-1, batch.shape[1])  # with no rows, it has no width yet
        # These two matrices have a row for each newcomer, and a column for each old member.
        near_old = self._squared_distances(batch, old) <= self.radius_squared
        no_better = batch[:, -1:] <= old[:, -1]
        contenders = np.flatnonzero(~(near_old & no_better).any(axis=1))
        if not len(contenders):
            return np.arange(len(old))

        rivals = batch[contenders]
        near = self._squared_distances(rivals, rivals) <= self.radius_squared
        winners = contenders[_keep_local_best(near, rivals[:, -1])]
        displaced = near_old[winners].any(axis=0)
        survivors = np.append(np.flatnonzero(~displaced), len(old) + winners)

        pool = np.concatenate([old, batch])
        survivors = survivors[self._thin(pool[survivors])]
        self.rows = pool[survivors]
        return survivors

    def _thin(self, rows: np.ndarray) -> np.ndarray:
        """Grow the radius until few enough rows stay to fit the capacity. Return their indices."""
        # Thinning many is expensive, so a large repertoire leaves some room to spare.
        target = self.capacity - max(0, self.capacity - _CHEAP_TO_THIN) // 10
        survivors = np.arange(len(rows))
        while len(survivors) > self.capacity:
            remaining = rows[survivors]
            gaps, neighbors = self._find_nearest(remaining)
            # Take in only as many of the smallest gaps as there are rows too many.
            needed = np.sort(gaps)[len(survivors) - target]
            self.radius_squared = max(self.radius_squared, float(needed))

            too_close = np.flatnonzero(gaps <= self.radius_squared)
            crowded = np.union1d(too_close, neighbors[too_close])
            rivals = remaining[crowded]
            near = self._squared_distances(rivals, rivals) <= self.radius_squared
            # Worked out again, a gap may round to just past the radius, so mark those pairs too.
            one = crowded.searchsorted(too_close)
            other = crowded.searchsorted(neighbors[too_close])
            near[one, other] = True
            near[other, one] = True

            losers = np.delete(crowded, _keep_local_best(near, rivals[:, -1]))
            survivors = np.delete(survivors, losers)
        return survivors

    def _find_nearest(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's squared distance from its nearest other row, and that row's index.

        scoring/neighbors.py says why its searches cannot serve here.
        """
        gaps = []
        neighbors = []
        for start in range(0, len(rows), _BATCH):
            squares = self._squared_distances(rows[start : start + _BATCH], rows)
            np.fill_diagonal(squares[:, start:], np.inf)  # a row is not its own neighbour
            nearest = squares.argmin(axis=1)
            neighbors.append(nearest)
            gaps.append(squares[np.arange(len(squares)), nearest])  # each row's smallest
        return np.concatenate(gaps), np.concatenate(neighbors)

    def _squared_distances(self, rows: np.ndarray, other_rows: np.ndarray) -> np.ndarray:
        """Return a matrix of the squared distance from each row's behaviour to each other row's."""
        points = self.space.transform(rows[:, :-1])
        others = self.space.transform(other_rows[:, :-1])
        if self.distance:
            with catch_user_errors("the distance function"):
                distances = [[float(self.distance(a, b)) for b in others] for a in points]
            return np.array(distances) ** 2
        # |a - b|^2 = |a|^2 + |b|^2 - 2 a.b, which is one fast matrix product. It rounds badly far
        # from the origin, so move the origin to the first point.
        others = others - points[0]
        points = points - points[0]
        squares = (-2 * points) @ others.T
        squares += _squared_lengths(points)[:, None]
        squares += _squared_lengths(others)
        return squares

    def state(self) -> Data:
        return super().state() | {"reach": self.radius_squared}

    def restore(self, state: Data, members: list[Individual]) -> None:
        super().restore(state, members)
        self.radius_squared = float(state.get("reach", 0))


def _squared_lengths(points: np.ndarray) -> np.ndarray:
    """Return each point's dot product with itself, made a very little smaller.

    That keeps the squared distance between equal points from rounding to more than 0.
    """
    return np.einsum("ij,ij->i", points, points) * (1 - 1e-12)


def _keep_local_best(near: np.ndarray, objectives: np.ndarray) -> np.ndarray:
    """Return the indices that remain when each, from the best down, removes all that are near it.

    `near[i, j]` says whether j is near i.
    """
    np.fill_diagonal(near, False)
    alive = np.ones(len(near), dtype=bool)
    best_first = np.argsort(-objectives, kind="stable")
    has_rival = near[best_first].any(axis=1)
    for index in best_first[has_rival].tolist():
        if alive[index]:
            alive[near[index]] = False
    return np.flatnonzero(alive)
