"""Novelty as the papers define it, and the two methods built on it."""

import math
from bisect import bisect_right
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from neat_novelty.base.extras import require_extra
from neat_novelty.base.files import Data
from neat_novelty.base.numbers import as_behaviors, check_length
from neat_novelty.base.settings import parsed
from neat_novelty.base.space import BehaviorSpace
from neat_novelty.base.state import restore_attributes, save_attributes
from neat_novelty.base.user_code import returned_at, to_task_error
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

    _needs_neighbors = False  # whether `_reward` looks at who they are

    def __init__(
        self, k: int = 15, *, distance: Distance | None = None, seed: int = 0, **settings: object
    ) -> None:
        require_extra("experiments", "Novelty")
        stated = parsed(NoveltySettings.rules(), {"k": k, **settings})
        chosen = NoveltySettings(**NoveltySettings.with_implied(dict(NoveltySettings()), stated))
        self.k, self.rescale = chosen.k, chosen.rescale
        self.distance = _guarded(distance) if distance else None
        self.admission = Admission(chosen, seed)
        self._archive = Archive(chosen.limit, chosen.sample)

    def use_space(self, space: BehaviorSpace) -> None:
        if self.distance is None:  # a distance of one's own is given raw behaviours
            transform = space.clip if self.rescale else space.transform  # rescale has its weights
            self._archive = TransformedArchive(self._archive, transform)

    def score(self, behaviors: Iterable[ArrayLike]) -> list[float]:
        """Returns the novelty of each of a generation's behaviours, and archives some of them."""
        points = as_behaviors(behaviors if isinstance(behaviors, np.ndarray) else list(behaviors))
        if len(self._archive):
            check_length(points.shape[1], self.archive.shape[1])
        everyone = np.ones(len(points), dtype=bool)
        outcomes = Outcomes(points, np.zeros(len(points)), ~everyone, everyone)
        return self.fitness(outcomes, everyone).tolist()

    def fitness(self, outcomes: Outcomes, new: np.ndarray) -> np.ndarray:
        # Sorted first, so that ties and chance fall the same way whatever the order.
        order = np.lexsort((outcomes.viable, new, outcomes.objectives, *outcomes.behaviors.T))
        outcomes, new = outcomes.take(order), new[order]
        distances, places = self._archive.nearest(
            outcomes.behaviors, self.k + 1, self.distance, self.rescale, self._needs_neighbors
        )
        novelty = distances.sum(axis=1) / max(1, distances.shape[1] - 1)  # one is itself
        self._latest = novelty
        scores = np.empty(len(order))
        scores[order] = self._reward(novelty, places, outcomes)
        candidates = np.flatnonzero(new & self._admissible(outcomes))
        chosen = candidates[self.admission.choose(novelty[candidates], int(new.sum()))]
        self._archive.add(outcomes.behaviors[chosen], outcomes.objectives[chosen])
        return scores

    def _reward(self, novelty: np.ndarray, neighbors: np.ndarray, outcomes: Outcomes) -> np.ndarray:
        return novelty

    def _admissible(self, outcomes: Outcomes) -> np.ndarray | bool:
        return True

    @property
    def archive(self) -> np.ndarray:
        return self._archive.points

    def summary(self) -> dict[str, float]:
        return novelty_summary(self._latest, len(self._archive))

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
    """Ranks by Pareto front on novelty and on how many of its k nearest an individual beats."""

    _needs_neighbors = True

    def _reward(self, novelty: np.ndarray, neighbors: np.ndarray, outcomes: Outcomes) -> np.ndarray:
        objectives = np.concatenate((self._archive.objectives, outcomes.objectives))
        wins = (objectives[neighbors] < outcomes.objectives[:, None]).sum(axis=1)
        fronts = pareto_fronts(novelty, np.minimum(wins, self.k))
        return fronts.max() + 1.0 - fronts


def novelty_summary(novelty: np.ndarray, archived: int) -> dict[str, float]:
    mean, best = float(novelty.sum()) / len(novelty), float(novelty.max())
    return {"mean_novelty": mean, "best_novelty": best, "archive_size": archived}


def pareto_fronts(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Each point's front, 0 being the undominated, where larger is better on both counts."""
    fronts = np.empty(len(first), dtype=int)
    bests: list[float] = []  # minus each front's largest `second` so far, so ascending
    previous, front = None, 0
    for index in np.lexsort((-second, -first)).tolist():
        point = first[index], second[index]
        if point != previous:  # equal points share a front
            front = bisect_right(bests, -point[1])
            bests[front : front + 1] = [-point[1]]
        fronts[index], previous = front, point
    return fronts


def _guarded(distance: Distance) -> Distance:
    if not callable(distance):
        raise InputError(f"distance must be a function of two behaviours, not {distance!r}")

    def measure(a: np.ndarray, b: np.ndarray) -> float:
        try:
            value = float(distance(a, b))
        except Exception as error:
            raise to_task_error(error, "the distance function") from error
        if not 0 <= value < math.inf:
            raise TaskError(
                f"{returned_at(distance)}a distance must be finite and not negative, not {value}"
            )
        return value

    return measure
