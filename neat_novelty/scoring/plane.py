"""Exact nearest neighbours among a few thousand points in the plane, the commonest case.

If a k-d tree is used instead, a whole search of the hard maze takes about a tenth longer.
"""

import math

import numpy as np

from neat_novelty.base.jit import jit


def search_plane(points: np.ndarray, first: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the distances and indices of the `count` nearest points to each of `points[first:]`.

    Both arrays have a row for each point in `points[first:]`, with the nearest neighbour first.
    """
    xs, ys = points.T
    if np.ptp(xs) < np.ptp(ys):  # ptp is max minus min; sweep along the axis with the wider range
        xs, ys = ys, xs
    order = np.argsort(xs)
    shape = (len(points) - first, min(count, len(points)))
    squares = np.full(shape, np.inf)
    indices = np.empty(shape, np.int64)
    # `_sweep` is compiled without the means to allocate arrays, so make its scratch arrays here.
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

    The points are sorted by x, and `order` has their original indices. A point is queried if its
    original index is at least `first`. For each query, we guess a radius, gather the points within
    that radius, and keep the nearest. The guesses, and the factors that adjust them, affect only
    the speed. This is one long function because several short ones would take longer to compile.
    """
    count = squares.shape[1]
    # The strip `low:high` holds the points whose x is within the radius of the query's x.
    # The strip moves only a little from one query to the next.
    low = 0
    high = 0
    radius_squared = np.inf
    for query in range(len(xs)):
        row = order[query] - first
        if row < 0:  # this point is not queried
            continue
        x = xs[query]
        y = ys[query]
        while True:
            # Move the strip's two ends. The strip is made 0.1% too wide, to allow for rounding.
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

            # Too few points were gathered, so widen the radius and try again.
            if radius_squared == 0:
                radius_squared = np.inf
            elif 4 * gathered > count:  # we found over a quarter of the points that we need
                radius_squared *= 2.5
            else:
                radius_squared *= 30

        # Insertion-sort the candidates into the query's row. A full row drops its furthest point.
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
        # Guess that the next query needs a slightly larger radius than this query did.
        radius_squared = 1.3 * squares[row, count - 1]
