"""Novelty as the papers define it, and the two methods built on it."""

import math
from bisect import bisect_right
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from neat_novelty.base.extras import require_extra
from neat_novelty.base.files import Data
from neat_novelty.base.numbers import as_behaviors, check_length
from neat_novelty.base.settings import parse_settings
from neat_novelty.base.space import BehaviorSpace
from neat_novelty.base.state import restore_attributes, save_attributes
from neat_novelty.base.user_code import return_location, to_task_error
from neat_novelty.errors import InputError, TaskError
from neat_novelty.method import Distance, Outcomes, Scorer
from neat_novelty.scoring.admission import Admission
from neat_novelty.scoring.archive import Archive, TransformedArchive
from neat_novelty.scoring.settings import NoveltySettings


class Novelty(Scorer):
    """This scores novelty for a loop of your own, as Lehman and Stanley (2011) define it.

    A behaviour's novelty is its mean distance from its k nearest neighbours in the archive and the
    rest of its generation. The lab's class looks only at the archive. Duplicates count, and the
    order of the generation does not matter.

    Args:
        k, **settings: Any of novelty's settings, such as `limit=500`.
        distance: A function to use in place of the Euclidean distance.
        seed: The seed for admission by chance.
    """

    _needs_neighbors = False  # whether `_reward` uses the neighbours' indices

    def __init__(
        self, k: int = 15, *, distance: Distance | None = None, seed: int = 0, **settings: object
    ) -> None:
        require_extra("experiments", "Novelty")
        stated = parse_settings(NoveltySettings.rules(), {"k": k, **settings})
        defaults = dict(NoveltySettings())
        all_settings = NoveltySettings(**NoveltySettings.with_implied(defaults, stated))
        self.k = all_settings.k
        self._archive = Archive(all_settings, _with_checks(distance) if distance else None)
        self.admission = Admission(all_settings, seed)

    def use_space(self, space: BehaviorSpace) -> None:
        """Measure distances within the task's bounds, unless the user has their own distance."""
        if self._archive.distance is None:
            # `rescale` weighs the numbers in its own way, so it needs them only to be clipped.
            transform = space.clip if self._archive.settings.rescale else space.transform
            self._archive = TransformedArchive(self._archive, transform)

    def score(self, behaviors: Iterable[ArrayLike]) -> list[float]:
        """Returns the novelty of each of a generation's behaviours, and archives some of them."""
        points = as_behaviors(behaviors if isinstance(behaviors, np.ndarray) else list(behaviors))
        if len(self._archive):
            check_length(points.shape[1], self.archive.shape[1])
        everyone = np.ones(len(points), dtype=bool)
        outcomes = Outcomes(points, np.zeros(len(points)), solved=~everyone, viable=everyone)
        return self.fitness(outcomes, new=everyone).tolist()

    def fitness(self, outcomes: Outcomes, new: np.ndarray) -> np.ndarray:
        """Score a generation by novelty, and then archive some of its new behaviours."""
        # Sort first, so that ties and chance fall the same way whatever the generation's order.
        order = np.lexsort((outcomes.viable, new, outcomes.objectives, *outcomes.behaviors.T))
        outcomes = outcomes.take(order)
        new = new[order]

        # Each behaviour finds itself too, at distance 0, so ask for one more and do not count it.
        distances, indices = self._archive.nearest(
            outcomes.behaviors, self.k + 1, with_indices=self._needs_neighbors
        )
        novelty = distances.sum(axis=1) / max(1, distances.shape[1] - 1)
        self._latest_novelty = novelty
        scores = np.empty(len(order))
        scores[order] = self._reward(novelty, indices, outcomes)  # back in the original order

        candidates = np.flatnonzero(new & self._admissible(outcomes))
        chosen = candidates[self.admission.choose(novelty[candidates], int(new.sum()))]
        self._archive.add(outcomes.behaviors[chosen], outcomes.objectives[chosen])
        return scores

    def _reward(self, novelty: np.ndarray, neighbors: np.ndarray, outcomes: Outcomes) -> np.ndarray:
        """Return each individual's fitness. The methods that build on novelty override this.

        `neighbors` has a row of indices for each, into the archive followed by the generation.
        """
        return novelty

    def _admissible(self, outcomes: Outcomes) -> np.ndarray | bool:
        """Return a mask of the individuals that may enter the archive, or True if all may."""
        return True

    @property
    def archive(self) -> np.ndarray:
        return self._archive.points

    def summary(self) -> dict[str, float]:
        return novelty_summary(self._latest_novelty, len(self._archive))

    def state(self) -> Data:
        return {"archive": self._archive.state(), "admission": save_attributes(self.admission)}

    def restore(self, state: Data) -> None:
        self._archive.restore(state["archive"])
        restore_attributes(self.admission, state["admission"])


class MinimalCriteria(Novelty):
    """An individual that is not viable scores zero and stays out of the archive."""

    def _reward(self, novelty: np.ndarray, neighbors: np.ndarray, outcomes: Outcomes) -> np.ndarray:
        return np.where(outcomes.viable, novelty, 0.0)

    def _admissible(self, outcomes: Outcomes) -> np.ndarray:
        return outcomes.viable


class LocalCompetition(Novelty):
    """This ranks by Pareto front, on novelty and on how many of its k nearest each one beats."""

    _needs_neighbors = True

    def _reward(self, novelty: np.ndarray, neighbors: np.ndarray, outcomes: Outcomes) -> np.ndarray:
        objectives = np.concatenate((self._archive.objectives, outcomes.objectives))
        beaten = objectives[neighbors] < outcomes.objectives[:, None]  # a row for each individual
        wins = np.minimum(beaten.sum(axis=1), self.k)
        fronts = pareto_fronts(novelty, wins)
        return fronts.max() + 1.0 - fronts  # the best front scores most, and the worst scores 1


def novelty_summary(novelty: np.ndarray, archive_size: int) -> dict[str, float]:
    """Return the statistics of one generation's novelty, for the run's history."""
    return {
        "mean_novelty": float(novelty.sum()) / len(novelty),
        "best_novelty": float(novelty.max()),
        "archive_size": archive_size,
    }


def pareto_fronts(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return each point's Pareto front, given its two scores. Larger scores are better.

    Front 0 has the points that no other dominates, front 1 those that only front 0 does, and so on.
    """
    fronts = np.empty(len(first), dtype=int)
    # Take the points from the best `first` down. Each joins the earliest front whose points all
    # have a worse `second` than it has. Scores are negated, as `bisect` needs an ascending list.
    best_seconds: list[float] = []  # by front
    previous_point = None
    for index in np.lexsort((-second, -first)).tolist():
        point = (first[index], second[index])
        if point != previous_point:  # equal points share a front
            negated = -point[1]
            front = bisect_right(best_seconds, negated)
            if front == len(best_seconds):
                best_seconds.append(negated)
            else:
                best_seconds[front] = negated
        fronts[index] = front
        previous_point = point
    return fronts


def _with_checks(distance: Distance) -> Distance:
    """Wrap a user's distance function, so that an error or a bad result raises a TaskError."""
    if not callable(distance):
        raise InputError(f"distance must be a function of two behaviours, not {distance!r}")

    def measure(a: np.ndarray, b: np.ndarray) -> float:
        try:
            value = float(distance(a, b))
        except Exception as error:
            raise to_task_error(error, "the distance function") from error
        if not 0 <= value < math.inf:
            raise TaskError(
                f"{return_location(distance)}a distance must be finite and not negative, "
                f"not {value}"
            )
        return value

    return measure
