"""Novelty as the papers define it, and the two methods built on it."""

import math
from bisect import bisect_right
from collections.abc import Iterable
from typing import Any

import numpy as np

from neat_novelty.errors import InputError, TaskError, unknown
from neat_novelty.evaluation import Outcomes, as_behaviors, blamed, check_length, returned_at
from neat_novelty.scoring import DEFAULTS, RULES, Scorer, with_implied_admission
from neat_novelty.scoring.admission import Admission
from neat_novelty.scoring.archive import Archive, Distance


class Novelty(Scorer):
    """novelty(x) = the mean distance from x to its k nearest neighbours.

    They are sought in the archive and the rest of the population, and duplicates count. The order
    of the population changes nothing. The settings are those of a config's [Novelty] section.
    """

    def __init__(
        self, k: int = 15, *, distance: Distance | None = None, seed: int = 0, **settings: Any
    ) -> None:
        known = [name for name in RULES if name != "founders"]
        stated = {}
        for name, value in {"k": k, **settings}.items():
            if name not in known:
                raise unknown("setting", name, known)
            stated[name] = RULES[name].parse(name, value)
        settings = DEFAULTS | with_implied_admission(DEFAULTS["admission"], stated)
        self.k, self.rescale = settings["k"], settings["rescale"]
        self.distance = _guarded(distance) if distance else None
        self.admission = Admission(settings, seed)
        self._archive = Archive(settings["limit"])

    def score(self, behaviors: Iterable[Any]) -> list[float]:
        """The novelty of each of a generation's behaviours. Some then enter the archive."""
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
            outcomes.behaviors, self.k + 1, self.distance, self.rescale
        )
        novelty = distances.sum(axis=1) / max(1, distances.shape[1] - 1)  # one is itself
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

    def state(self) -> dict[str, Any]:
        return {"archive": self._archive.state(), "admission": self.admission.state()}

    def restore(self, state: dict[str, Any]) -> None:
        self._archive.restore(state["archive"])
        self.admission.restore(state["admission"])


class MinimalCriteria(Novelty):
    """An individual that is not viable scores zero and stays out of the archive."""

    def _reward(self, novelty: np.ndarray, neighbors: np.ndarray, outcomes: Outcomes) -> np.ndarray:
        return np.where(outcomes.viable, novelty, 0.0)

    def _admissible(self, outcomes: Outcomes) -> np.ndarray:
        return outcomes.viable


class LocalCompetition(Novelty):
    """Ranks by Pareto front on novelty and on how many of its k nearest an individual beats."""

    def _reward(self, novelty: np.ndarray, neighbors: np.ndarray, outcomes: Outcomes) -> np.ndarray:
        objectives = np.concatenate((self._archive.objectives, outcomes.objectives))
        wins = (objectives[neighbors] < outcomes.objectives[:, None]).sum(axis=1)
        fronts = pareto_fronts(novelty, np.minimum(wins, self.k))
        return fronts.max() + 1.0 - fronts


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
            raise blamed(error, "the distance function") from error
        if not 0 <= value < math.inf:
            raise TaskError(
                f"{returned_at(distance)}a distance must be finite and not negative, not {value}"
            )
        return value

    return measure
