"""Which newcomers enter the archive."""

import numpy as np

from neat_novelty.errors import InputError
from neat_novelty.scoring.settings import NoveltySettings

PERIOD = 250  # evaluations


class Admission:
    def __init__(self, settings: NoveltySettings, seed: int) -> None:
        self.rule = settings.admission
        self.chance, self.most_novel = settings.chance, settings.most_novel
        self.first_threshold = self.threshold = settings.threshold
        if self.rule == "threshold" and self.threshold is None:
            raise InputError("admission by threshold needs one: set threshold as well")
        if self.rule == "adaptive" and self.threshold == 0:
            raise InputError("an adaptive threshold moves by percentages: start it above 0")
        self.rng = np.random.default_rng(seed)
        self.seen = self.admitted = self.idle_periods = 0

    def choose(self, scores: np.ndarray, evaluations: int) -> np.ndarray:
        """The places of those admitted, given the scores of the generation's candidates."""
        if self.rule == "chance":
            return np.flatnonzero(self.rng.random(len(scores)) < self.chance)
        if self.rule == "most-novel":
            best = np.argsort(-scores, kind="stable")[: self.most_novel]
            return best[scores[best] > 0]
        if self.threshold is None:  # adaptive, and of unknown scale: start where a few pass
            leading = np.sort(scores[scores > 0])[-5:]
            if not len(leading):
                return np.arange(0)
            self.first_threshold = self.threshold = float(leading[0])
        chosen = np.flatnonzero(scores > self.threshold)
        if self.rule == "adaptive":
            self._adapt(len(chosen), evaluations)
        return chosen

    def _adapt(self, admitted: int, evaluations: int) -> None:
        """Up 20% when a period admits more than four; down 5% after ten periods admit none."""
        self.seen += evaluations
        self.admitted += admitted
        periods, self.seen = divmod(self.seen, PERIOD)
        if not periods:
            return
        assert self.threshold is not None and self.first_threshold is not None
        if self.admitted > 4 * periods:
            self.threshold *= 1.2
        self.idle_periods = 0 if self.admitted else self.idle_periods + periods
        falls, self.idle_periods = divmod(self.idle_periods, 10)
        # The papers' floor is 0.25 for a start of 6.
        self.threshold = max(self.threshold * 0.95**falls, self.first_threshold / 24)
        self.admitted = 0
