"""Exact nearest neighbours among a few thousand points in the plane, the commonest case.

With a k-d tree in its place, a whole search of the hard maze takes about a tenth longer.
"""

import math

import numpy as np

from neat_novelty.base.jit import jit


def nearest_in_plane(points: np.ndarray, first: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The distances (ascending) and places of the `count` nearest to each of `points[first:]`."""
    xs, ys = points.T if np.ptp(points[:, 0]) >= np.ptp(points[:, 1]) else points.T[::-1]
    order = np.argsort(xs)
    shape = len(points) - first, min(count, len(points))
    distances, places = np.full(shape, np.inf), np.empty(shape, np.int64)
    scratch = np.empty(len(points) + 1), np.empty(len(points) + 1, np.int64)
    _sweep(xs[order], ys[order], order, distances, places, *scratch)
    return np.sqrt(distances), places


@jit(error_model="numpy", _nrt=False)
def _sweep(
    xs: np.ndarray,
    ys: np.ndarray,
    order: np.ndarray,
    distances: np.ndarray,
    places: np.ndarray,
    squares: np.ndarray,
    found: np.ndarray,
) -> None:
    """Gather the points within a guessed radius, which lie in one strip of xs, and sort those."""
    size = len(xs)
    first, count = size - distances.shape[0], distances.shape[1]
    low = high = 0  # the strip, which moves little from one point to the next
    reach = np.inf  # the radius, squared
    for query in range(size):
        if order[query] < first:
            continue
        x, y, row = xs[query], ys[query], order[query] - first
        while True:
            radius = 1.001 * math.sqrt(reach)
            while low > 0 and xs[low - 1] >= x - radius:
                low -= 1
            while xs[low] < x - radius:
                low += 1
            while high < size and xs[high] <= x + radius:
                high += 1
            while xs[high - 1] > x + radius:
                high -= 1
            gathered = 0
            for other in range(low, high):
                square = (xs[other] - x) * (xs[other] - x) + (ys[other] - y) * (ys[other] - y)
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
