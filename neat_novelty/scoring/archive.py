"""The archive of past behaviours, and the search for nearest neighbours."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.method import Distance

if TYPE_CHECKING:
    from scipy.spatial import cKDTree

TREE_DIMENSIONS = 8  # above this, a k-d tree is no faster than measuring every distance
_SETTLED = 512  # the archive's tree is rebuilt after this many additions
_FEW = 4096  # points in the plane, up to which a sweep beats a tree
_BLOCK = 1 << 20  # distances held at once


class Archive:
    """Behaviours, oldest first, each with its objective."""

    def __init__(self, limit: int | None, sample: int | None = None) -> None:
        self.limit, self.sample = limit, sample
        self.added = 0
        self._rows = np.empty((0, 1))  # behaviour, objective; with room to grow
        self._start = self._end = 0
        self._tree: tuple[tuple[int, int], cKDTree] | None = None

    def __len__(self) -> int:
        return self._end - self._start

    @property
    def points(self) -> np.ndarray:
        return self._rows[self._start : self._end, :-1]

    @property
    def objectives(self) -> np.ndarray:
        return self._rows[self._start : self._end, -1]

    def add(self, points: np.ndarray, objectives: np.ndarray) -> None:
        count, size = len(points), len(self)
        if self._end + count > len(self._rows):
            rows = np.empty((2 * size + count, points.shape[1] + 1))
            rows[:size] = self._rows[self._start : self._end]
            self._rows, self._start, self._end = rows, 0, size
        if count:
            self._rows[self._end : self._end + count] = np.column_stack((points, objectives))
            self._end += count
            self.added += count
        if self.limit is not None:
            self._start = max(self._start, self._end - self.limit)

    def nearest(
        self,
        population: np.ndarray,
        count: int,
        distance: Distance | None,
        rescale: bool,
        placed: bool = True,
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each of the population, its `count` nearest in the archive and the population.

        Returns their distances, ascending, and their places in the two end to end. Each point
        finds itself too, at distance 0. Unless `placed`, the places may be left out, to save time.
        """
        points = self.points if len(self) else population[:0]
        by_tree = distance is None and population.shape[1] <= TREE_DIMENSIONS
        used = np.arange(len(self))
        if not by_tree and self.sample and len(self) > self.sample:  # the newest is always one
            used = np.arange(1, self.sample + 1) * len(self) // self.sample - 1
            points = points[used]
        if rescale:
            points = np.concatenate((points, population))
            ranges = np.ptp(points, axis=0)
            points = points / np.where(ranges > 0, ranges, 1)
            points, population = points[: len(used)], points[len(used) :]
        if not by_tree:
            both = np.concatenate((points, population))
            distances, places = _measure_all(both, len(used), count, distance, placed)
            return distances, np.append(used, len(self) + np.arange(len(population)))[places]
        # The split depends on nothing but the archive, so a resumed run breaks ties alike.
        settled = 0 if rescale else len(self) - self.added % _SETTLED
        if settled < 4 * _SETTLED:
            return _among(points, population, count)
        span = (self.added - len(self), settled)
        if self._tree is None or self._tree[0] != span:
            self._tree = span, _tree(points[:settled].copy())
        old = _query(self._tree[1], population, count)
        new = _among(points[settled:], population, count)
        return _closest(np.hstack((old[0], new[0])), np.hstack((old[1], new[1] + settled)), count)

    def state(self) -> Data:
        return {"points": self.points, "objectives": self.objectives, "added": self.added}

    def restore(self, state: Data) -> None:
        self.add(state["points"], state["objectives"])
        self.added = state["added"]


class TransformedArchive(Archive):
    """This keeps raw behaviours, and finds neighbours among their transformed copies."""

    def __init__(self, archive: Archive, transform: Callable[[np.ndarray], np.ndarray]) -> None:
        """Start with the limits and the contents of another archive."""
        super().__init__(archive.limit, archive.sample)
        self._transform = transform
        self._copies = Archive(archive.limit, archive.sample)
        self.restore(archive.state())

    def add(self, points: np.ndarray, objectives: np.ndarray) -> None:
        super().add(points, objectives)
        self._copies.add(self._transform(points), objectives)

    def nearest(
        self,
        population: np.ndarray,
        count: int,
        distance: Distance | None,
        rescale: bool,
        placed: bool = True,
    ) -> tuple[np.ndarray, np.ndarray]:
        return self._copies.nearest(self._transform(population), count, distance, rescale, placed)

    def restore(self, state: Data) -> None:
        super().restore(state)  # which adds the copies too
        self._copies.added = self.added


def _among(few: np.ndarray, population: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    points = np.concatenate((few, population))
    if points.shape[1] == 2 and len(points) <= _FEW:
        from neat_novelty.scoring.plane import nearest_in_plane

        return nearest_in_plane(points, len(few), count)
    return _query(_tree(points), population, count)


def _tree(points: np.ndarray) -> "cKDTree":
    from scipy.spatial import cKDTree

    return cKDTree(points, balanced_tree=False)


def _query(tree: "cKDTree", population: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    distances, places = tree.query(population, k=min(count, tree.n))
    return distances.reshape(len(population), -1), places.reshape(len(population), -1)


def _closest(
    distances: np.ndarray, places: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(distances, axis=1, kind="stable")[:, :count]
    return np.take_along_axis(distances, order, 1), np.take_along_axis(places, order, 1)


def _measure_all(
    points: np.ndarray, first: int, count: int, distance: Distance | None, placed: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The nearest points to each of `points[first:]`."""
    from scipy.spatial.distance import cdist

    count, step = min(count, len(points)), max(1, _BLOCK // len(points))
    found = []
    for start in range(first, len(points), step):
        block = cdist(points[start : start + step], points, distance or "sqeuclidean")
        np.fill_diagonal(block[:, start:], 0)
        if placed:
            places = np.argpartition(block, count - 1, axis=1)[:, :count]
            found.append(_closest(np.take_along_axis(block, places, 1), places, count))
        else:
            block.partition(count - 1, axis=1)
            found.append((np.sort(block[:, :count], axis=1), np.empty((len(block), 0), int)))
    distances, places = (np.concatenate(parts) for parts in zip(*found))
    return distances if distance else np.sqrt(distances), places
