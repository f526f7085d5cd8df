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
            # With the `rescale` setting, the archive scales the numbers itself, so only clip them.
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
        # Sort the generation, so that its original order cannot affect ties or random admission.
        # lexsort reads its keys backwards: it sorts by behaviour, then objective, `new` and viable.
        order = np.lexsort((outcomes.viable, new, outcomes.objectives, *outcomes.behaviors.T))
        outcomes = outcomes.take(order)
        new = new[order]

        # Each behaviour finds itself, at distance 0. So ask for k + 1 neighbours, and leave the
        # behaviour itself out of the count that divides the sum.
        distances, indices = self._archive.nearest(
            outcomes.behaviors, self.k + 1, with_indices=self._needs_neighbors
        )
        novelty = distances.sum(axis=1) / max(1, distances.shape[1] - 1)
        self._latest_novelty = novelty
        scores = np.empty(len(order))
        scores[order] = self._reward(novelty, indices, outcomes)  # back in the original order

        # `flatnonzero` gives the indices of the true values.
        candidates = np.flatnonzero(new & self._admissible(outcomes))
        admitted = self.admission.choose(novelty[candidates], int(new.sum()))
        chosen = candidates[admitted]  # from positions among the candidates to the generation's
        self._archive.add(outcomes.behaviors[chosen], outcomes.objectives[chosen])
        return scores

    def _reward(self, novelty: np.ndarray, neighbors: np.ndarray, outcomes: Outcomes) -> np.ndarray:
        """Return each individual's fitness. The methods that build on novelty override this.

        `neighbors` has a row for each individual, with the indices of its nearest neighbours.
        They index one list: the archive's points, followed by this generation's points.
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
    """This scorer ranks individuals by their Pareto front on two scores.

    One score is novelty. The other is how many of its k nearest neighbours an individual beats.
    """

    _needs_neighbors = True

    def _reward(self, novelty: np.ndarray, neighbors: np.ndarray, outcomes: Outcomes) -> np.ndarray:
        objectives = np.concatenate((self._archive.objectives, outcomes.objectives))
        # beaten[i, j] says whether individual i has a higher objective than its jth neighbour.
        beaten = objectives[neighbors] < outcomes.objectives[:, None]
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

    A point dominates another if it is better on one score, and no worse on the other. Front 0 has
    the points that nothing dominates, front 1 the points that only front 0 dominates, and so on.
    """
    fronts = np.empty(len(first), dtype=int)
    # Visit the points from the best `first` down. Each joins the earliest front whose points all
    # have a worse `second`. `bisect` needs an ascending list, so use cost = -second.
    costs = -second
    lowest_costs: list[float] = []  # of each front so far
    previous_point = None
    for index in np.lexsort((costs, -first)).tolist():  # this sorts by -first, and then by cost
        cost = costs[index]
        point = (first[index], cost)
        if point != previous_point:  # equal points share a front
            # The first front whose lowest cost is above this one.
            front = bisect_right(lowest_costs, cost)
            if front == len(lowest_costs):
                lowest_costs.append(cost)
            else:
                lowest_costs[front] = cost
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
