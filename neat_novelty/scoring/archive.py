"""The archive of past behaviours, against which novelty is measured."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.method import Distance
from neat_novelty.scoring.neighbors import (
    TREE_DIMENSIONS,
    Neighbors,
    build_tree,
    keep_nearest,
    search_brute_force,
    search_low_dimensions,
    search_tree,
)
from neat_novelty.scoring.settings import NoveltySettings

if TYPE_CHECKING:
    from scipy.spatial import cKDTree

_REBUILD_PERIOD = 512  # the archive's k-d tree is rebuilt after this many additions
_SMALLEST_TREE = 2048  # with fewer points, a tree is not worth keeping between generations


class Archive:
    """An archive holds behaviours, oldest first, each with its objective."""

    def __init__(self, settings: NoveltySettings, distance: Distance | None) -> None:
        self.settings = settings
        self.distance = distance
        self.added = 0  # how many were ever added, including those that have since left
        # Each row is a behaviour and then its objective. Only `_rows[_start:_end]` are in use.
        self._rows = np.empty((0, 1))
        self._start = 0
        self._end = 0
        self._tree: cKDTree | None = None
        self._tree_span = (0, 0)  # which points the tree holds; see `_search_with_tree`

    def __len__(self) -> int:
        return self._end - self._start

    @property
    def points(self) -> np.ndarray:
        return self._rows[self._start : self._end, :-1]

    @property
    def objectives(self) -> np.ndarray:
        return self._rows[self._start : self._end, -1]

    def add(self, points: np.ndarray, objectives: np.ndarray) -> None:
        """Append the points, and drop the oldest if there are then more than the limit."""
        count = len(points)
        if self._end + count > len(self._rows):  # move to a larger array, with room to spare
            size = len(self)
            rows = np.empty((2 * size + count, points.shape[1] + 1))
            rows[:size] = self._rows[self._start : self._end]
            self._rows = rows
            self._start = 0
            self._end = size
        if count:
            self._rows[self._end : self._end + count] = np.column_stack((points, objectives))
            self._end += count
            self.added += count
        if self.settings.limit:
            self._start = max(self._start, self._end - self.settings.limit)

    def nearest(self, population: np.ndarray, count: int, with_indices: bool) -> Neighbors:
        """Find each behaviour's `count` nearest among the archive and the population.

        Each behaviour also finds itself, at distance 0. The indices count through the archive and
        then the population. Unless `with_indices` is true, the indices may be left out for speed.
        """
        # An empty archive has no width yet. `population[:0]` is empty too, but has the right width.
        archived = self.points if len(self) else population[:0]
        if self.distance or population.shape[1] > TREE_DIMENSIONS:
            sample = self._sample_indices()
            points = self._stack(archived[sample], population)
            found = search_brute_force(points, len(sample), count, self.distance, with_indices)
            # Convert indices into `points` to indices into the whole archive and the population.
            full_indices = np.append(sample, len(self) + np.arange(len(population)))
            return Neighbors(found.distances, full_indices[found.indices])

        # The tree leaves out the points added since `added` was a multiple of _REBUILD_PERIOD.
        # A resumed run therefore builds the same tree, and breaks ties in the same way.
        tree_size = len(self) - self.added % _REBUILD_PERIOD
        # `rescale` may move every point in each generation, so a tree could not be reused.
        if self.settings.rescale or tree_size < _SMALLEST_TREE:
            return search_low_dimensions(self._stack(archived, population), len(self), count)
        return self._search_with_tree(population, count, tree_size)

    def _sample_indices(self) -> np.ndarray:
        """Return every index in the archive, or an evenly spaced sample ending at the newest."""
        sample_size = self.settings.sample
        if sample_size and len(self) > sample_size:
            # For example, a sample of 3 from 12 points is [4, 8, 12] - 1 = [3, 7, 11].
            return np.arange(1, sample_size + 1) * len(self) // sample_size - 1
        return np.arange(len(self))

    def _stack(self, archived: np.ndarray, population: np.ndarray) -> np.ndarray:
        """Join the two arrays. With the `rescale` setting, divide each column by its range."""
        points = np.concatenate((archived, population))
        if not self.settings.rescale:
            return points
        ranges = np.ptp(points, axis=0)  # each column's max minus its min
        return points / np.where(ranges > 0, ranges, 1)

    def _search_with_tree(self, population: np.ndarray, count: int, tree_size: int) -> Neighbors:
        """Search the oldest `tree_size` points with a reusable k-d tree, and the rest afresh."""
        # Rebuild the tree if old points have left the archive, or if the tree's size has changed.
        dropped_count = self.added - len(self)
        span = (dropped_count, tree_size)
        if span != self._tree_span:
            self._tree = build_tree(self.points[:tree_size].copy())
            self._tree_span = span
        old = search_tree(self._tree, population, count)
        recent_points = np.concatenate((self.points[tree_size:], population))
        recent = search_low_dimensions(recent_points, len(self) - tree_size, count)
        distances = np.hstack((old.distances, recent.distances))
        indices = np.hstack((old.indices, recent.indices + tree_size))
        return keep_nearest(distances, indices, count)

    def state(self) -> Data:
        return {"points": self.points, "objectives": self.objectives, "added": self.added}

    def restore(self, state: Data) -> None:
        self.add(state["points"], state["objectives"])
        self.added = state["added"]


class TransformedArchive(Archive):
    """This keeps raw behaviours, and finds neighbours among their transformed copies."""

    def __init__(self, archive: Archive, transform: Callable[[np.ndarray], np.ndarray]) -> None:
        """Start with the settings and the contents of another archive."""
        super().__init__(archive.settings, archive.distance)
        self._transform = transform
        self._copies = Archive(archive.settings, archive.distance)
        self.restore(archive.state())

    def add(self, points: np.ndarray, objectives: np.ndarray) -> None:
        super().add(points, objectives)
        self._copies.add(self._transform(points), objectives)

    def nearest(self, population: np.ndarray, count: int, with_indices: bool) -> Neighbors:
        return self._copies.nearest(self._transform(population), count, with_indices)

    def restore(self, state: Data) -> None:
        super().restore(state)  # it calls our `add`, which also fills `_copies`
        self._copies.added = self.added
