"""The methods, each a scorer."""

from typing import Any

import numpy as np

from neat_novelty.errors import require_extra
from neat_novelty.evaluation import Outcomes
from neat_novelty.scoring import LAB_SETTINGS, Scorer
from neat_novelty.task import Task


class RandomSelection(Scorer):
    """The control: fitness is noise."""

    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)

    def fitness(self, outcomes: Outcomes, new: np.ndarray) -> np.ndarray:
        return self.rng.random(len(new))

    def state(self) -> dict[str, Any]:
        return {"rng": self.rng.bit_generator.state}

    def restore(self, state: dict[str, Any]) -> None:
        self.rng.bit_generator.state = state["rng"]


class LabNovelty(Scorer):
    """The lab's rule: one individual at a time, against the archive alone."""

    def __init__(self, k: int, limit: int, threshold: float) -> None:
        from noveltySearch import NoveltySearch

        self.search = NoveltySearch(k, limit, threshold)

    def fitness(self, outcomes: Outcomes, new: np.ndarray) -> np.ndarray:
        return np.array([self.search.addToArchive(point) for point in outcomes.behaviors.tolist()])

    @property
    def archive(self) -> np.ndarray:
        return np.array(self.search.archive) if self.search.archive else np.empty((0, 0))

    def state(self) -> dict[str, Any]:
        return {"archive": self.archive}

    def restore(self, state: dict[str, Any]) -> None:
        self.search.archive = [tuple(point) for point in state["archive"].tolist()]


class Founders(Scorer):
    """Gives every method the same viable start.

    It is a novelty search until the population holds `count` viable individuals. Those alone
    breed, and from then on the method scores.
    """

    def __init__(self, count: int, novelty: Scorer, method: Scorer) -> None:
        self.count, self.novelty, self.method = count, novelty, method
        self.found = False

    def fitness(self, outcomes: Outcomes, new: np.ndarray) -> np.ndarray:
        if self.found:
            return self.method.fitness(outcomes, new)
        if outcomes.viable.sum() >= min(self.count, len(new)):
            self.found = True
            return np.where(outcomes.viable, 1.0, -np.inf)
        scores = self.novelty.fitness(outcomes, new)
        return np.where(outcomes.viable, scores.max(), scores)  # keep those found so far

    @property
    def archive(self) -> np.ndarray:
        return (self.method if self.found else self.novelty).archive

    def figures(self) -> dict[str, float]:
        return {"founders_found": float(self.found)}  # if not, the method never had a say

    def state(self) -> dict[str, Any]:
        return {"found": self.found, "novelty": self.novelty.state(), "method": self.method.state()}

    def restore(self, state: dict[str, Any]) -> None:
        self.found = state["found"]
        self.novelty.restore(state["novelty"])
        self.method.restore(state["method"])


def make_scorer(method: str, task: Task, settings: dict[str, Any], seed: int) -> Scorer:
    """The scorer for a method, given a config's [Novelty] section."""
    if settings.get("founders"):
        plain = settings | {"founders": 0}
        novelty, scorer = (make_scorer(name, task, plain, seed) for name in ("novelty", method))
        return Founders(settings["founders"], novelty, scorer)
    if method == "objective":
        return Scorer()
    if method == "random":
        return RandomSelection(seed)
    if task.novelty_rule == "lab":
        return LabNovelty(*(settings[name] for name in LAB_SETTINGS))
    require_extra("experiments", method)
    from neat_novelty.scoring.novelty import LocalCompetition, MinimalCriteria, Novelty

    kinds = {"local-competition": LocalCompetition, "minimal-criteria": MinimalCriteria}
    options = {name: value for name, value in settings.items() if name != "founders"}
    return kinds.get(method, Novelty)(distance=task.distance, seed=seed, **options)
