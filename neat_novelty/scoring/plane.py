"""Exact nearest neighbours among a few thousand points in the plane, the commonest case.

With a k-d tree in its place, a whole search of the hard maze takes about a tenth longer.
"""

import math

import numpy as np

from neat_novelty.base.jit import jit


def search_plane(points: np.ndarray, first: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the distances and indices of the `count` nearest points to each of `points[first:]`.

    Both arrays have a row for each of those, with its nearest point first.
    """
    xs, ys = points.T
    if np.ptp(xs) < np.ptp(ys):  # sweep along the longer side
        xs, ys = ys, xs
    order = np.argsort(xs)
    shape = (len(points) - first, min(count, len(points)))
    squares = np.full(shape, np.inf)
    indices = np.empty(shape, np.int64)
    # The compiled code allocates nothing, so it is given its working space.
    candidates = np.empty(len(points) + 1, np.int64)
    candidate_squares = np.empty(len(candidates))
    _sweep(xs[order], ys[order], order, first, squares, indices, candidates, candidate_squares)
    return np.sqrt(squares), indices


@jit(_nrt=False)
def _sweep(
    xs: np.ndarray,
    ys: np.ndarray,
    order: np.ndarray,
    first: int,
    squares: np.ndarray,
    indices: np.ndarray,
    candidates: np.ndarray,
    candidate_squares: np.ndarray,
) -> None:
    """Fill in the squared distances and the indices of each queried point's nearest points.

    The points are sorted by x, and `order` has their original indices. Those from `first` up are
    queried. For each, we guess a radius, gather the points within it, and keep the nearest. The
    guesses affect only the speed. This is one function because more would take longer to compile.
    """
    count = squares.shape[1]
    # The strip `low:high` holds the points whose x is in range. It moves little between queries.
    low = 0
    high = 0
    radius_squared = np.inf
    for query in range(len(xs)):
        row = order[query] - first
        if row < 0:
            continue
        x = xs[query]
        y = ys[query]
        while True:
            # Move the strip's two ends. It is a little too wide, to allow for rounding.
            radius = 1.001 * math.sqrt(radius_squared)
            while low > 0 and xs[low - 1] >= x - radius:
                low -= 1
            while xs[low] < x - radius:
                low += 1
            while high < len(xs) and xs[high] <= x + radius:
                high += 1
            while xs[high - 1] > x + radius:
                high -= 1

            # Write each point as the next candidate, but count it only if it is within the radius.
            # Adding the comparison, as 0 or 1, is faster than an `if` that is hard to predict.
            gathered = 0
            for other in range(low, high):
                dx = xs[other] - x
                dy = ys[other] - y
                square = dx * dx + dy * dy
                candidates[gathered] = other
                candidate_squares[gathered] = square
                gathered += square <= radius_squared
            if gathered >= count:
                break

            # There were too few, so widen the radius: by a little if we had over a quarter of them.
            if radius_squared == 0:
                radius_squared = np.inf
            elif 4 * gathered > count:
                radius_squared *= 2.5
            else:
                radius_squared *= 30

        # Put the candidates in the query's row by insertion sort. The furthest drop off its end.
        for candidate in range(gathered):
            square = candidate_squares[candidate]
            slot = min(candidate, count - 1)
            if square < squares[row, slot]:
                while slot > 0 and square < squares[row, slot - 1]:
                    squares[row, slot] = squares[row, slot - 1]
                    indices[row, slot] = indices[row, slot - 1]
                    slot -= 1
                squares[row, slot] = square
                indices[row, slot] = order[candidates[candidate]]
        radius_squared = 1.3 * squares[row, count - 1]  # the next query will need much the same
