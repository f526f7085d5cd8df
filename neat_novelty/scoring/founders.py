"""The `founders` setting: finding viable individuals for any method to start from."""

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.base.space import BehaviorSpace
from neat_novelty.method import Outcomes, Scorer


class Founders(Scorer):
    """This scorer gives every method the same viable start.

    It scores by novelty until the population holds `count` viable individuals, the founders. In
    that generation only the founders breed, and afterwards `method` does the scoring. If the
    evolver restarts with no viable individual, the search for founders begins again.
    """

    def __init__(self, count: int, novelty: Scorer, method: Scorer) -> None:
        self.count = count
        self.novelty = novelty
        self.method = method
        self.found = False
        self._last_scorer: Scorer | None = None  # which of the two scored the last generation

    def use_space(self, space: BehaviorSpace) -> None:
        self.novelty.use_space(space)
        self.method.use_space(space)

    def fitness(self, outcomes: Outcomes, new: np.ndarray) -> np.ndarray:
        """Score by the method if the founders have been found, and otherwise look for them."""
        if new.all() and not outcomes.viable.any():  # the evolver has started afresh
            self.found = False
        if self.found:
            self._last_scorer = self.method
            return self.method.fitness(outcomes, new)
        if outcomes.viable.sum() >= min(self.count, len(new)):  # these are the founders
            self.found = True
            self._last_scorer = None
            return np.where(outcomes.viable, 1.0, -np.inf)
        self._last_scorer = self.novelty
        scores = self.novelty.fitness(outcomes, new)
        # Give the top score to the viable individuals found so far, so that they survive.
        return np.where(outcomes.viable, scores.max(), scores)

    @property
    def archive(self) -> np.ndarray:
        return self.method.archive if self.found else self.novelty.archive

    def summary(self) -> dict[str, float]:
        return self._last_scorer.summary() if self._last_scorer else {}

    def figures(self) -> dict[str, float]:
        return {"founders_found": float(self.found)}  # 0 means that novelty was still scoring

    def state(self) -> Data:
        return {"found": self.found, "novelty": self.novelty.state(), "method": self.method.state()}

    def restore(self, state: Data) -> None:
        self.found = state["found"]
        self.novelty.restore(state["novelty"])
        self.method.restore(state["method"])
