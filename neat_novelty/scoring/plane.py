"""Exact nearest neighbours among a few thousand points in the plane, the commonest case.

With a k-d tree in its place, a whole search of the hard maze takes about a tenth longer.
"""

import numpy as np

from neat_novelty.base.jit import jit


def nearest_in_plane(points: np.ndarray, first: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The distances (ascending) and places of the `count` nearest to each of `points[first:]`."""
    xs, ys = points.T if np.ptp(points[:, 0]) >= np.ptp(points[:, 1]) else points.T[::-1]
    order = np.argsort(xs)
    return _sweep(xs[order], ys[order], order, first, min(count, len(points)))


@jit(error_model="numpy")
def _sweep(
    xs: np.ndarray, ys: np.ndarray, order: np.ndarray, first: int, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Gather the points within a guessed radius, which lie in one strip of xs, and sort those."""
    size = len(xs)
    distances = np.full((size - first, count), np.inf)
    places = np.empty((size - first, count), np.int64)
    squares, found = np.empty(size + 1), np.empty(size + 1, np.int64)
    reach = np.inf  # the radius, squared
    for query in range(size):
        if order[query] < first:
            continue
        x, y, row = xs[query], ys[query], order[query] - first
        while True:
            radius = 1.001 * np.sqrt(reach)
            low, high = np.searchsorted(xs, x - radius), np.searchsorted(xs, x + radius, "right")
            gathered = 0
            for other in range(low, high):
                square = (xs[other] - x) ** 2 + (ys[other] - y) ** 2
                squares[gathered], found[gathered] = square, other
                gathered += square <= reach  # no branch to mispredict
            if gathered >= count:
                break
            reach = 2.5 * reach if 4 * gathered > count and reach > 0 else 30 * reach or np.inf
        for index in range(gathered):
            square, place, slot = squares[index], order[found[index]], min(index, count - 1)
            if square < distances[row, slot]:
                while slot and square < distances[row, slot - 1]:
                    distances[row, slot] = distances[row, slot - 1]
                    places[row, slot] = places[row, slot - 1]
                    slot -= 1
                distances[row, slot], places[row, slot] = square, place
        reach = 1.3 * distances[row, count - 1]
    return np.sqrt(distances), places
