"""The rules that choose which of a generation's new behaviours enter the archive."""

import numpy as np

from neat_novelty.errors import InputError
from neat_novelty.scoring.settings import NoveltySettings

_PERIOD = 250  # evaluations between changes to an adaptive threshold


class Admission:
    """An Admission applies the rule that the `admission` setting names.

    Checkpoints store its attributes by name, so those names must not change.
    """

    def __init__(self, settings: NoveltySettings, seed: int) -> None:
        self.rule = settings.admission
        self.chance = settings.chance
        self.most_novel = settings.most_novel
        self.first_threshold = settings.threshold
        self.threshold = settings.threshold
        if self.rule == "threshold" and self.threshold is None:
            raise InputError("admission by threshold needs one: set threshold as well")
        if self.rule == "adaptive" and self.threshold == 0:
            raise InputError("an adaptive threshold moves by percentages: start it above 0")
        self.rng = np.random.default_rng(seed)
        self.seen = 0  # evaluations in the current period
        self.admitted = 0  # behaviours admitted in the current period
        self.idle_periods = 0  # consecutive periods in which nothing was admitted

    def choose(self, novelty: np.ndarray, evaluations: int) -> np.ndarray:
        """Return the indices of the candidates to admit, given the novelty of each."""
        if self.rule == "chance":
            return np.flatnonzero(self.rng.random(len(novelty)) < self.chance)
        if self.rule == "most-novel":
            most_novel = np.argsort(-novelty, kind="stable")[: self.most_novel]
            return most_novel[novelty[most_novel] > 0]  # a novelty of 0 marks a duplicate
        # If an adaptive threshold was given no start, start it at the fifth highest novelty.
        if self.threshold is None:
            top_five = np.sort(novelty[novelty > 0])[-5:]
            if not len(top_five):
                return np.arange(0)
            self.threshold = float(top_five.min())
            self.first_threshold = self.threshold
        chosen = np.flatnonzero(novelty > self.threshold)  # the indices at which this is true
        if self.rule == "adaptive":
            self._adapt(len(chosen), evaluations)
        return chosen

    def _adapt(self, admitted: int, evaluations: int) -> None:
        """Adjust the threshold at the end of each period of _PERIOD evaluations.

        The threshold rises by 20% if more than four behaviours were admitted per period. It falls
        by 5% for every ten periods in a row that admitted nothing.
        """
        self.admitted += admitted
        # A large generation may complete several periods. The remainder starts the next period.
        periods, self.seen = divmod(self.seen + evaluations, _PERIOD)
        if not periods:
            return
        assert self.threshold is not None and self.first_threshold is not None
        if self.admitted > 4 * periods:
            self.threshold *= 1.2
        self.idle_periods = 0 if self.admitted else self.idle_periods + periods
        decreases, self.idle_periods = divmod(self.idle_periods, 10)  # divmod(23, 10) is (2, 3)
        floor = self.first_threshold / 24  # the papers' floor is 0.25 for a start of 6
        self.threshold = max(self.threshold * 0.95**decreases, floor)
        self.admitted = 0
