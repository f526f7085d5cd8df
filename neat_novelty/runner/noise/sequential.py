"""Sequential tests of whether a candidate that solved one trial is really a solution.

A candidate takes a few trials at a time, until the evidence is strong enough either way. Each
candidate that fails makes the test harder for the next, so that many tries do not add up to a pass.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neat_novelty.method import Outcomes
from neat_novelty.runner.noise.settings import TrialSettings

_FALSE_PASSES = 0.05  # the share of whole runs in which a poor candidate may pass
_HOPELESS = math.log(1 / 12)  # the evidence at which a candidate is dropped
_PATIENCE = 20  # times a flawless candidate's trials, after which an undecided one is dropped
_FIRST_LOOK = 6  # trials, as fewer may all be alike by chance
_HOPE = 1.5  # standard errors by which a mean may yet rise
_ROUNDS = 10  # in which a candidate may show that its mean is above the mark


class Verdict(NamedTuple):
    passed: bool = False
    more: int = 0  # trials to run before asking again


class ShareTest:
    """This is Wald's test of whether a candidate solves a good share of trials or a poor one.

    The two lie either side of `confirm_share`: 97% and 81%, for a bar of 90%. A poor candidate's
    likelihood ratio ever reaches R with a chance of at most 1 / R.
    """

    def __init__(self, settings: TrialSettings, refuted: int = 0) -> None:
        good = settings.confirm_share**0.3
        poor = min(settings.confirm_share**2, 0.98)
        self._hit = math.log(good / poor)
        self._miss = math.log((1 - good) / (1 - poor)) if good < 1 else -math.inf
        self._bar = -math.log(_allowed_chance(refuted))
        self._fewest = settings.confirm_trials
        self.flawless = max(self._fewest, math.ceil(self._bar / self._hit))  # trials, with no miss
        first = math.ceil(-math.log(_allowed_chance(0)) / self._hit)
        self._longest = max(self._fewest, _PATIENCE * first)

    def scores(self, outcomes: Outcomes, wins: np.ndarray) -> list[float]:
        return wins.tolist()

    def verdict(self, wins: Sequence[float]) -> Verdict:
        evidence = sum(self._hit if win else self._miss for win in wins)
        if evidence <= _HOPELESS:
            return Verdict(passed=False)
        needed = max(self._fewest - len(wins), math.ceil((self._bar - evidence) / self._hit))
        if needed <= 0:
            return Verdict(passed=True)
        return Verdict(more=min(needed, _next_batch(len(wins)), self._longest - len(wins)))


class MeanTest:
    """This is Gymnasium's test, of whether a candidate's mean objective is above a mark.

    The mean must lead the mark by three standard errors, and by more for each later
    candidate. Later ones need more trials too, because a short sample can miss a rare failure, and
    then shows too little spread. One more round must then reach the mark by itself.
    """

    def __init__(self, settings: TrialSettings, mark: float, refuted: int = 0) -> None:
        self._mark = mark
        self._round = settings.confirm_trials
        # The nth candidate is then about a nth as likely to pass by luck as the first.
        self._errors = math.sqrt(3**2 + 2 * math.log(refuted + 1))
        self._fewest = round(self._round * (1 + math.log10(refuted + 1)))

    def scores(self, outcomes: Outcomes, wins: np.ndarray) -> list[float]:
        """A trial that is not viable, such as an episode that was cut short, fails the test."""
        return np.where(outcomes.viable, outcomes.objectives, -math.inf).tolist()

    def verdict(self, objectives: Sequence[float]) -> Verdict:
        count = len(objectives)
        if -math.inf in objectives or (count >= _FIRST_LOOK and self._is_hopeless(objectives)):
            return Verdict(passed=False)
        rounds = max(1, math.ceil((count - self._fewest) / self._round))  # after the fewest
        round_end = self._fewest + rounds * self._round
        if count < round_end:
            return Verdict(more=min(_next_batch(count), round_end - count))
        earlier = objectives[: -self._round]
        last_round = objectives[-self._round :]
        needed = self._errors * _standard_error(earlier, len(earlier))
        if np.mean(earlier) >= self._mark + needed and np.mean(last_round) >= self._mark:
            return Verdict(passed=True)
        return Verdict(more=min(_next_batch(count), self._round) if rounds < _ROUNDS else 0)

    def _is_hopeless(self, objectives: Sequence[float]) -> bool:
        """Return whether even a hopeful guess at its mean would lack the lead in the last round."""
        hope = np.mean(objectives) + _HOPE * _standard_error(objectives, len(objectives))
        longest = self._fewest + _ROUNDS * self._round
        return bool(hope < self._mark + self._errors * _standard_error(objectives, longest))


def next_test(settings: TrialSettings, mark: float | None, refuted: int) -> ShareTest | MeanTest:
    """Return the test that follows so many failed ones. A `mark` makes it one of the mean."""
    return ShareTest(settings, refuted) if mark is None else MeanTest(settings, mark, refuted)


def _allowed_chance(refuted: int) -> float:
    """Return the next candidate's share of the false passes: 1/2, 1/6, 1/12 and so on add to 1."""
    return _FALSE_PASSES / ((refuted + 1) * (refuted + 2))


def _next_batch(done: int) -> int:
    """Ask for few trials at first, as most candidates are soon hopeless."""
    return min(max(3, done // 2), 10)


def _standard_error(objectives: Sequence[float], trials: int) -> float:
    """Return the uncertainty of a mean of so many trials, if they vary as these do."""
    return float(np.std(objectives)) / math.sqrt(max(1, trials - 1))
