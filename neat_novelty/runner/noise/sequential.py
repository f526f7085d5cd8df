"""Sequential tests of whether a candidate that solved one trial is really a solution.

A candidate takes a few trials at a time, until the evidence is strong enough either way. Each
candidate that fails makes the test harder for the next, so that many tries do not add up to a pass.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neat_novelty.method import Outcomes
from neat_novelty.runner.noise.retrials import TrialSettings

_FALSE_PASS_RATE = 0.05  # the share of whole runs in which a poor candidate may pass
_HOPELESS_EVIDENCE = math.log(1 / 12)  # fail a candidate whose trials favour "poor" by 12 to 1
_PATIENCE = 20  # a test may last this many times as long as a test with no losses
_FIRST_LOOK = 6  # a mean is not judged on fewer trials, since a few may all be alike by chance
_POSSIBLE_RISE = 1.5  # a hopeful guess at a mean is this many standard errors above the mean so far
_MOST_ROUNDS = 10  # a candidate has this many rounds to show that its mean is high enough


class Verdict(NamedTuple):
    passed: bool = False
    more_trials: int = 0  # how many trials to run before asking again; 0 makes the verdict final


class ShareTest:
    """A ShareTest is Wald's test of whether a candidate solves a good or a poor share of trials.

    The evidence is the log of a ratio: the likelihood of the trials if the candidate is good, over
    their likelihood if it is poor. Each win adds to the evidence, and each loss takes from it. For
    a poor candidate, the chance that the ratio ever reaches R is at most 1 / R.
    """

    def __init__(self, settings: TrialSettings, failed_tests: int = 0) -> None:
        # These powers put one share above `confirm_share` and one below: 90% gives 97% and 81%.
        # The cap keeps the two shares apart when `confirm_share` is 1.
        good_share = settings.confirm_share**0.3
        poor_share = min(settings.confirm_share**2, 0.98)
        self._win_evidence = math.log(good_share / poor_share)
        self._loss_evidence = -math.inf  # if a good candidate never loses, one loss settles it
        if good_share < 1:
            self._loss_evidence = math.log((1 - good_share) / (1 - poor_share))
        self._passing_evidence = _evidence_to_pass(failed_tests)

        self._fewest_trials = settings.confirm_trials
        wins_to_pass = math.ceil(self._passing_evidence / self._win_evidence)
        self.flawless_trials = max(self._fewest_trials, wins_to_pass)  # to pass with no loss
        # Every candidate has the same limit on trials, which is based on the run's first test.
        first_wins_to_pass = math.ceil(_evidence_to_pass(failed_tests=0) / self._win_evidence)
        self._most_trials = max(self._fewest_trials, _PATIENCE * first_wins_to_pass)

    def scores(self, outcomes: Outcomes, wins: np.ndarray) -> list[float]:
        """Return each trial's score for `verdict`, which is whether the trial was a win."""
        return wins.tolist()

    def verdict(self, wins: Sequence[float]) -> Verdict:
        """Pass or fail a candidate on its trials so far, or ask for more."""
        count = len(wins)
        evidence = sum(self._win_evidence if win else self._loss_evidence for win in wins)
        if evidence <= _HOPELESS_EVIDENCE:
            return Verdict(passed=False)
        wins_needed = math.ceil((self._passing_evidence - evidence) / self._win_evidence)
        trials_needed = max(self._fewest_trials - count, wins_needed)
        if trials_needed <= 0:
            return Verdict(passed=True)
        trials_allowed = self._most_trials - count  # at 0, the verdict below is a final fail
        return Verdict(more_trials=min(trials_needed, _next_batch_size(count), trials_allowed))


class MeanTest:
    """A MeanTest is Gymnasium's test, of whether a candidate's mean objective reaches a target.

    The first candidate's mean must lead the target by three standard errors. Later candidates need
    a larger lead. They also need more trials, because a short sample can miss a rare failure and so
    understate the spread. Finally, the mean of one more round of trials must reach the target too.
    """

    def __init__(self, settings: TrialSettings, target: float, failed_tests: int = 0) -> None:
        self._target = target
        self._round_size = settings.confirm_trials
        # The chance of leading by z standard errors through luck falls roughly as exp(-z^2 / 2).
        # So z^2 = 3^2 + 2 ln(n) gives the nth candidate about 1 / n of the first one's chance.
        n = failed_tests + 1
        self._lead = math.sqrt(3**2 + 2 * math.log(n))
        # The first candidate needs one round's worth of trials, the 10th two, and the 100th three.
        self._fewest_trials = round(self._round_size * (1 + math.log10(n)))

    def scores(self, outcomes: Outcomes, wins: np.ndarray) -> list[float]:
        """Return each trial's score for `verdict`, which is the trial's objective.

        A trial that is not viable, such as an episode that was cut short, scores minus infinity.
        """
        return np.where(outcomes.viable, outcomes.objectives, -math.inf).tolist()

    def verdict(self, objectives: Sequence[float]) -> Verdict:
        """Pass or fail a candidate on its trials so far, or ask for more."""
        count = len(objectives)
        if -math.inf in objectives:
            return Verdict(passed=False)
        if count >= _FIRST_LOOK and self._is_hopeless(objectives):
            return Verdict(passed=False)

        # Rounds begin after the fewest trials, and a candidate can pass only as a round ends.
        # With 20 fewest trials and rounds of 20, the rounds end at 40, 60, 80 trials and so on.
        round_number = max(1, math.ceil((count - self._fewest_trials) / self._round_size))
        round_end = self._fewest_trials + round_number * self._round_size
        if count < round_end:
            return Verdict(more_trials=min(_next_batch_size(count), round_end - count))

        earlier = objectives[: -self._round_size]
        last_round = objectives[-self._round_size :]
        margin = self._lead * _standard_error(earlier, len(earlier))
        if np.mean(earlier) >= self._target + margin and np.mean(last_round) >= self._target:
            return Verdict(passed=True)
        if round_number >= _MOST_ROUNDS:
            return Verdict(passed=False)
        return Verdict(more_trials=min(_next_batch_size(count), self._round_size))

    def _is_hopeless(self, objectives: Sequence[float]) -> bool:
        """Return whether even a hopeful guess at the mean would fail the longest possible test."""
        error = _standard_error(objectives, len(objectives))
        hopeful_mean = np.mean(objectives) + _POSSIBLE_RISE * error
        most_trials = self._fewest_trials + _MOST_ROUNDS * self._round_size
        smallest_margin = self._lead * _standard_error(objectives, most_trials)
        return bool(hopeful_mean < self._target + smallest_margin)


def make_test(
    settings: TrialSettings, passing_mean: float | None, failed_tests: int
) -> ShareTest | MeanTest:
    """Return the test for the next candidate, given how many candidates have already failed."""
    if passing_mean is None:
        return ShareTest(settings, failed_tests)
    return MeanTest(settings, passing_mean, failed_tests)


def _evidence_to_pass(failed_tests: int) -> float:
    """Return the evidence that the next candidate needs, which limits its chance of a false pass.

    The nth candidate gets 1 / (n (n + 1)) of the run's allowed chance. Those shares are 1/2, 1/6,
    1/12 and so on, and they add up to 1. A chance of p needs evidence of -log(p).
    """
    return -math.log(_FALSE_PASS_RATE / ((failed_tests + 1) * (failed_tests + 2)))


def _next_batch_size(trials_done: int) -> int:
    """Return 3 to 10 trials to run next: few at first, as most candidates are soon hopeless."""
    return min(max(3, trials_done // 2), 10)


def _standard_error(objectives: Sequence[float], trials: int) -> float:
    """Return the standard error of a mean of `trials` values that vary as these objectives do."""
    spread = float(np.std(objectives))
    return spread / math.sqrt(max(1, trials - 1))  # the - 1 corrects for a sample's low spread
