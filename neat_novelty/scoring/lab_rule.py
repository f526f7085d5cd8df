"""The lab's rule: one individual at a time, against the archive alone."""

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.lab.settings import LabSettings
from neat_novelty.method import Method, Outcomes, Scorer
from neat_novelty.plots import PALETTE


class LabNovelty(Scorer):
    def __init__(self, k: int, limit: int, threshold: float) -> None:
        from noveltySearch import NoveltySearch  # may be a student's own, so only when asked for

        self.search = NoveltySearch(k, limit, threshold)

    def fitness(self, outcomes: Outcomes, new: np.ndarray) -> np.ndarray:
        return np.array([self.search.addToArchive(point) for point in outcomes.behaviors.tolist()])

    @property
    def archive(self) -> np.ndarray:
        return np.array(self.search.archive) if self.search.archive else np.empty((0, 0))

    def state(self) -> Data:
        return {"archive": self.archive}

    def restore(self, state: Data) -> None:
        self.search.archive = [tuple(point) for point in state["archive"].tolist()]


LAB_NOVELTY = Method("novelty", LabNovelty, LabSettings, PALETTE[0])
