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

_BATCH = 256  # distances are computed for this many rows at a time, to limit memory
_CHEAP_TO_THIN = 100  # with up to this many members, it is cheap to thin them every generation


class Spread(Repertoire):
    """A spread keeps its members more than a certain radius apart.

    The radius grows whenever there are too many members.
    """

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
        """Keep each newcomer that beats every member and newcomer within the radius of it."""
        if not self.capacity:
            return
        newcomers = np.column_stack((outcomes.behaviors, outcomes.objectives))
        old_count = len(self.members)
        # Update `self.rows` first, so that only the newcomers that stay need be copied.
        # `owners` says whose each row is: 3 old members are 0, 1, 2, and newcomers are 3, 4, ...
        owners = np.arange(old_count)
        for start in range(0, len(newcomers), _BATCH):
            batch = newcomers[start : start + _BATCH]
            survivors = self._merge_rows(batch)
            batch_owners = old_count + start + np.arange(len(batch))
            owners = np.append(owners, batch_owners)[survivors]

        staying = owners[owners < old_count]  # indices into the old members
        joining = (owners[owners >= old_count] - old_count).tolist()  # indices into `individuals`
        self.members = [self.members[index] for index in staying.tolist()]
        self.members += [copy_out(individuals, index) for index in joining]
        new_seeds = [seeds[index] for index in joining]
        self.seeds = np.array(self.seeds[staying].tolist() + new_seeds, np.int64)

    def _merge_rows(self, batch: np.ndarray) -> np.ndarray:
        """Merge a batch into `self.rows`, and return the indices of the rows that survive.

        The indices count through the old rows, and then through the batch.
        """
        old = self.rows.reshape(-1, batch.shape[1])  # this gives an empty array the right width
        # These two matrices have a row for each newcomer, and a column for each old member.
        near_old = self._squared_distances(batch, old) <= self.radius_squared
        no_better = batch[:, -1:] <= old[:, -1]  # a column of objectives against a row of them
        # A newcomer is out if it is near an old member that is at least as good.
        contenders = np.flatnonzero(~(near_old & no_better).any(axis=1))
        if not len(contenders):
            return np.arange(len(old))

        # The remaining newcomers compete with each other, and the winners displace old members.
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
        """Grow the radius until the surviving rows fit the capacity, and return their indices."""
        # Thinning a large repertoire is slow, so make it rare by leaving spare room: a tenth of
        # the capacity beyond _CHEAP_TO_THIN.
        target = self.capacity - max(0, self.capacity - _CHEAP_TO_THIN) // 10
        survivors = np.arange(len(rows))
        while len(survivors) > self.capacity:
            remaining = rows[survivors]
            gaps, neighbors = self._find_nearest(remaining)
            # With n rows too many, grow the radius just past the n smallest gaps.
            needed = np.sort(gaps)[len(survivors) - target]
            self.radius_squared = max(self.radius_squared, float(needed))

            too_close = np.flatnonzero(gaps <= self.radius_squared)
            partners = neighbors[too_close]
            crowded = np.union1d(too_close, partners)  # the indices in either array, sorted
            rivals = remaining[crowded]
            near = self._squared_distances(rivals, rivals) <= self.radius_squared
            # Rounding may have put a close pair just outside the radius in `near`, so mark every
            # such pair as near. `searchsorted` finds each index's position in `crowded`.
            close_positions = crowded.searchsorted(too_close)
            partner_positions = crowded.searchsorted(partners)
            near[close_positions, partner_positions] = True
            near[partner_positions, close_positions] = True

            losers = np.delete(crowded, _keep_local_best(near, rivals[:, -1]))
            survivors = np.delete(survivors, losers)
        return survivors

    def _find_nearest(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's squared distance from its nearest other row, and that row's index.

        The faster searches in scoring/neighbors.py need SciPy or numba, which may not be installed.
        """
        gaps = []
        neighbors = []
        for start in range(0, len(rows), _BATCH):
            squares = self._squared_distances(rows[start : start + _BATCH], rows)
            # A row is not its own neighbour, and row i of this batch is in column start + i.
            np.fill_diagonal(squares[:, start:], np.inf)
            nearest = squares.argmin(axis=1)
            neighbors.append(nearest)
            gaps.append(squares[np.arange(len(squares)), nearest])  # squares[i, nearest[i]]
        return np.concatenate(gaps), np.concatenate(neighbors)

    def _squared_distances(self, rows: np.ndarray, other_rows: np.ndarray) -> np.ndarray:
        """Return a matrix whose [i, j] is the squared distance from rows[i] to other_rows[j]."""
        points = self.space.transform(rows[:, :-1])
        others = self.space.transform(other_rows[:, :-1])
        if self.distance:
            with catch_user_errors("the distance function"):
                distances = [[float(self.distance(a, b)) for b in others] for a in points]
            return np.array(distances) ** 2
        # |a - b|^2 = |a|^2 + |b|^2 - 2 a.b, and one fast matrix product gives every a.b. This
        # formula rounds badly far from the origin, so move the origin to the first point.
        others = others - points[0]
        points = points - points[0]
        squares = (-2 * points) @ others.T
        squares += _squared_lengths(points)[:, None]  # add |a|^2 to the whole of a's row
        squares += _squared_lengths(others)  # add |b|^2 to the whole of b's column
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
    # The einsum is a faster form of (points * points).sum(axis=1).
    return np.einsum("ij,ij->i", points, points) * (1 - 1e-12)


def _keep_local_best(near: np.ndarray, objectives: np.ndarray) -> np.ndarray:
    """Visit the points from best to worst, letting each survivor remove the points near it.

    Return the indices of the survivors. `near[i, j]` says whether point j is near point i.
    """
    np.fill_diagonal(near, False)
    alive = np.ones(len(near), dtype=bool)
    best_first = np.argsort(-objectives, kind="stable")
    has_rival = near[best_first].any(axis=1)
    for index in best_first[has_rival].tolist():
        if alive[index]:
            alive[near[index]] = False
    return np.flatnonzero(alive)  # the indices at which `alive` is true
