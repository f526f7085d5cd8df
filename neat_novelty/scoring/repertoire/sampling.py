"""Choosing a few of a repertoire's members that differ from each other, to show or to test."""

from collections.abc import Sequence

import numpy as np

from neat_novelty.result import Elite


def choose_diverse(behaviors: np.ndarray, count: int) -> list[int]:
    """Return the sorted indices of `count` behaviours that are far apart.

    Choose the first behaviour, and then keep adding the behaviour that is furthest from its
    nearest chosen behaviour.
    """
    # Divide each column by its range (max minus min, but never 0), so that all count equally.
    ranges = np.ptp(behaviors, axis=0).clip(min=1e-9)
    points = behaviors / ranges
    chosen = [0]
    gaps = np.full(len(points), np.inf)  # the distance from each point to the nearest chosen point
    while len(chosen) < min(count, len(points)):
        latest = chosen[-1]
        distances_to_latest = np.linalg.norm(points - points[latest], axis=1)
        gaps = np.minimum(gaps, distances_to_latest)
        gaps[latest] = -1  # so that it is never chosen again
        chosen.append(int(gaps.argmax()))
    return sorted(chosen)


def choose_gallery(members: Sequence[Elite], count: int) -> list[int]:
    """Return the indices of `count` good members that are far apart.

    `members` must be sorted with the best first.
    """
    objectives = np.array([elite.objective for elite in members])
    midrange = (objectives.max() + objectives.min()) / 2
    is_good = objectives >= max(np.median(objectives), midrange)
    # The good members are at the front. If there are fewer than `count`, take the next best too.
    candidates = members[: max(is_good.sum(), count)]
    return choose_diverse(np.array([elite.behavior for elite in candidates]), count)
