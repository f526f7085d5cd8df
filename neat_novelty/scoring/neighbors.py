"""Three exact ways to find nearest neighbours, each of which is the fastest for some points.

- A sweep (plane.py) suits up to a few thousand points of two numbers.
- A k-d tree suits other points of up to TREE_DIMENSIONS numbers.
- Brute force suits longer points, and is the only way with a user's own distance.

All three need SciPy or numba. The repertoire (`Spread`) and the lab's noveltySearch.py must work
without those libraries, so each of them has a search of its own.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from neat_novelty.method import Distance

if TYPE_CHECKING:
    from scipy.spatial import cKDTree

TREE_DIMENSIONS = 8  # with more dimensions, a k-d tree is no faster than measuring every distance
_MOST_TO_SWEEP = 4096  # with more points than this, a k-d tree is faster than a sweep
_BLOCK_SIZE = 2**20  # brute force holds about this many distances in memory at once


class Neighbors(NamedTuple):
    """Both arrays have a row for each queried point, with the nearest neighbour first."""

    distances: np.ndarray
    indices: np.ndarray  # among the points that were searched


def search_low_dimensions(points: np.ndarray, first: int, count: int) -> Neighbors:
    """Find the `count` nearest points to each of `points[first:]`, by a sweep or a k-d tree."""
    if points.shape[1] == 2 and len(points) <= _MOST_TO_SWEEP:
        from neat_novelty.scoring.plane import search_plane  # imported late, as numba loads slowly

        return Neighbors(*search_plane(points, first, count))
    return search_tree(build_tree(points), points[first:], count)


def build_tree(points: np.ndarray) -> "cKDTree":
    from scipy.spatial import cKDTree

    return cKDTree(points, balanced_tree=False)


def search_tree(tree: "cKDTree", queries: np.ndarray, count: int) -> Neighbors:
    """Find the tree's `count` nearest points to each query, or all of them if it has fewer."""
    distances, indices = tree.query(queries, k=min(count, tree.n))
    shape = (len(queries), -1)  # SciPy returns flat arrays when k is 1
    return Neighbors(distances.reshape(shape), indices.reshape(shape))


def keep_nearest(distances: np.ndarray, indices: np.ndarray, count: int) -> Neighbors:
    """Sort each row of candidates by distance, and keep its first `count`."""
    order = np.argsort(distances, axis=1, kind="stable")[:, :count]
    # take_along_axis reorders each row separately: row i becomes distances[i][order[i]].
    return Neighbors(
        np.take_along_axis(distances, order, axis=1), np.take_along_axis(indices, order, axis=1)
    )


def search_brute_force(
    points: np.ndarray, first: int, count: int, distance: Distance | None, with_indices: bool
) -> Neighbors:
    """Find the `count` nearest points to each of `points[first:]`, by measuring every distance.

    Unless `with_indices` is true, the rows of indices are left empty, which saves time.
    """
    from scipy.spatial.distance import cdist

    count = min(count, len(points))
    rows_per_block = max(1, _BLOCK_SIZE // len(points))
    results = []
    for start in range(first, len(points), rows_per_block):
        # block[i, j] is the distance from points[start + i] to points[j], squared if Euclidean.
        block = cdist(points[start : start + rows_per_block], points, distance or "sqeuclidean")
        np.fill_diagonal(block[:, start:], 0)  # each point's distance from itself
        # Partitioning moves a row's `count` smallest to its front, faster than sorting it all.
        if with_indices:
            indices = np.argpartition(block, count - 1, axis=1)[:, :count]
            distances = np.take_along_axis(block, indices, axis=1)
            results.append(keep_nearest(distances, indices, count))
        else:
            block.partition(count - 1, axis=1)
            distances = np.sort(block[:, :count], axis=1)
            results.append(Neighbors(distances, np.empty((len(block), 0), int)))
    distances = np.concatenate([result.distances for result in results])
    indices = np.concatenate([result.indices for result in results])
    if distance is None:  # the Euclidean distances are still squared
        distances = np.sqrt(distances)
    return Neighbors(distances, indices)
