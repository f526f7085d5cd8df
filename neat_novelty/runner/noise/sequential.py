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
_HOPELESS_EVIDENCE = math.log(1 / 12)  # at which a candidate is dropped
_PATIENCE = 20  # an undecided candidate is dropped after this many times a flawless one's trials
_FIRST_LOOK = 6  # trials before a mean is judged, as fewer may all be alike by chance
_POSSIBLE_RISE = 1.5  # standard errors by which a mean may yet rise
_MOST_ROUNDS = 10  # in which a candidate may show that its mean is high enough


class Verdict(NamedTuple):
    passed: bool = False
    more_trials: int = 0  # to run before asking again; 0 makes the verdict final


class ShareTest:
    """A ShareTest is Wald's test of whether a candidate solves a good or a poor share of trials.

    The two lie either side of `confirm_share`: 97% and 81%, for a bar of 90%. The evidence is the
    log of the likelihood ratio. A poor candidate's ratio ever reaches R with a chance of at most
    1 / R.
    """

    def __init__(self, settings: TrialSettings, failed_tests: int = 0) -> None:
        good_share = settings.confirm_share**0.3
        poor_share = min(settings.confirm_share**2, 0.98)
        self._win_evidence = math.log(good_share / poor_share)
        self._loss_evidence = -math.inf
        if good_share < 1:
            self._loss_evidence = math.log((1 - good_share) / (1 - poor_share))
        self._passing_evidence = _evidence_to_pass(failed_tests)

        self._fewest_trials = settings.confirm_trials
        wins_to_pass = math.ceil(self._passing_evidence / self._win_evidence)
        self.flawless_trials = max(self._fewest_trials, wins_to_pass)  # to pass with no loss
        # The longest test is the same for every candidate, so it goes by the run's first.
        first_wins_to_pass = math.ceil(_evidence_to_pass(0) / self._win_evidence)
        self._most_trials = max(self._fewest_trials, _PATIENCE * first_wins_to_pass)

    def scores(self, outcomes: Outcomes, wins: np.ndarray) -> list[float]:
        """Return what `verdict` needs of each trial: whether it was a win."""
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
        trials_allowed = self._most_trials - count
        return Verdict(more_trials=min(trials_needed, _next_batch_size(count), trials_allowed))


class MeanTest:
    """A MeanTest is Gymnasium's test, of whether a candidate's mean objective reaches a target.

    The mean must lead the target by three standard errors, and by more for each later
    candidate. Later ones need more trials too, because a short sample can miss a rare failure, and
    then shows too little spread. One more round must then reach the target by itself.
    """

    def __init__(self, settings: TrialSettings, target: float, failed_tests: int = 0) -> None:
        self._target = target
        self._round_size = settings.confirm_trials
        # The lead is in standard errors. It leaves the nth candidate about 1 / n of the first
        # candidate's chance of a false pass.
        n = failed_tests + 1
        self._lead = math.sqrt(3**2 + 2 * math.log(n))
        self._fewest_trials = round(self._round_size * (1 + math.log10(n)))

    def scores(self, outcomes: Outcomes, wins: np.ndarray) -> list[float]:
        """Return what `verdict` needs of each trial: its objective.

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

        # Rounds follow the fewest trials. A candidate can pass only at the end of a round.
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
        """Return whether even a hopeful guess at the mean would lack the lead in the last round."""
        error = _standard_error(objectives, len(objectives))
        hopeful_mean = np.mean(objectives) + _POSSIBLE_RISE * error
        most_trials = self._fewest_trials + _MOST_ROUNDS * self._round_size
        smallest_margin = self._lead * _standard_error(objectives, most_trials)
        return bool(hopeful_mean < self._target + smallest_margin)


def make_test(
    settings: TrialSettings, passing_mean: float | None, failed_tests: int
) -> ShareTest | MeanTest:
    """Return the test for the next candidate, after so many others have failed."""
    if passing_mean is None:
        return ShareTest(settings, failed_tests)
    return MeanTest(settings, passing_mean, failed_tests)


def _evidence_to_pass(failed_tests: int) -> float:
    """Return the evidence that the next candidate needs, which limits its chance of a false pass.

    Candidates get 1/2, 1/6, 1/12 and so on of the run's allowed chance, which add up to all of it.
    """
    return -math.log(_FALSE_PASS_RATE / ((failed_tests + 1) * (failed_tests + 2)))


def _next_batch_size(trials_done: int) -> int:
    """Return 3 to 10 trials to run next: few at first, as most candidates are soon hopeless."""
    return min(max(3, trials_done // 2), 10)


def _standard_error(objectives: Sequence[float], trials: int) -> float:
    """Return the uncertainty of a mean of so many trials, if they vary as these objectives do."""
    return float(np.std(objectives)) / math.sqrt(max(1, trials - 1))
