"""Whether a candidate that solved one trial of a noisy task is a solution, from further trials."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from neat_novelty.base.settings import Settings, setting

_FALSE_PASSES = 0.05  # the share of whole runs in which a poor candidate may pass
_HOPELESS = math.log(1 / 12)  # the evidence at which a candidate is dropped
_PATIENCE = 20  # times a flawless candidate's trials, after which an undecided one is dropped
_CLEAR_LEAD, _ROUNDS = 3, 10  # standard errors above a passing mean, and the rounds to show them


@dataclass(frozen=True)
class TrialSettings(Settings):
    section = "Trials"

    confirm_trials: int = setting(
        20,
        "A solution must be confirmed by at least this many fresh trials. With 0, every trial is "
        "believed.",
        0,
        10_000,
    )
    confirm_share: float = setting(
        0.9, "A solution should solve this share of its trials.", 0.01, 1
    )
    champion_trials: int = setting(
        20, "This many trials choose a champion, and as many again measure it.", 1, 10_000
    )


class Verdict(NamedTuple):
    passed: bool = False
    more: int = 0  # trials to run before asking again


class ShareTest:
    """Wald's sequential test of whether a candidate solves a good share of trials or a poor one.

    The two lie either side of `confirm_share`: 97% and 81%, for a bar of 90%. A poor candidate's
    likelihood ratio ever reaches R with a chance of at most 1 / R. The nth candidate of a run must
    reach 20 n (n + 1), and those chances add up to 5% however many there are.
    """

    def __init__(self, settings: TrialSettings, refuted: int = 0) -> None:
        good, poor = settings.confirm_share**0.3, min(settings.confirm_share**2, 0.98)
        self._hit = math.log(good / poor)
        self._miss = math.log((1 - good) / (1 - poor)) if good < 1 else -math.inf
        self._bar = math.log((refuted + 1) * (refuted + 2) / _FALSE_PASSES)
        self._fewest = settings.confirm_trials
        self.flawless = max(self._fewest, math.ceil(self._bar / self._hit))  # trials, with no miss
        first = math.ceil(math.log(2 / _FALSE_PASSES) / self._hit)
        self.longest = max(self._fewest, _PATIENCE * first)

    def verdict(self, wins: Sequence[bool]) -> Verdict:
        evidence = sum(self._hit if win else self._miss for win in wins)
        if evidence <= _HOPELESS:
            return Verdict(passed=False)
        needed = max(self._fewest - len(wins), math.ceil((self._bar - evidence) / self._hit))
        if needed <= 0:
            return Verdict(passed=True)
        return Verdict(more=min(needed, next_batch(len(wins)), self.longest - len(wins)))


def mean_verdict(objectives: Sequence[float], mark: float, size: int) -> Verdict:
    """Gymnasium's rule: after a round of `size` trials, the mean must be clearly above the mark.

    Of many candidates just below the mark, one would reach it by luck. So a candidate must lead by
    three standard errors, within ten rounds. It is dropped once it is not on course for that.
    """
    count = len(objectives)
    round_end = size * max(1, math.ceil(count / size))
    if count and best_case(objectives, round_end, errors=2) < mark:
        return Verdict(passed=False)
    if count < round_end:
        return Verdict(more=min(next_batch(count), round_end - count))
    lead = np.mean(objectives) - mark
    needed = _CLEAR_LEAD * np.std(objectives) / math.sqrt(max(1, count - 1))
    if lead >= needed:
        return Verdict(passed=True)
    on_course = lead > needed * count / (_ROUNDS * size)
    return Verdict(more=min(next_batch(count), size) if on_course else 0)


def most_retrials(settings: TrialSettings) -> int:
    """A bound on one generation's, beyond half a trial for each individual."""
    longest = max(ShareTest(settings).longest, _ROUNDS * settings.confirm_trials)
    return 2 * longest + 6 * max(settings.champion_trials, ShareTest(settings).flawless)


def next_batch(done: int) -> int:
    """Few at first, as most candidates are soon hopeless, and then enough to occupy workers."""
    return min(max(3, done // 2), 10)


def best_case(values: Sequence[float] | np.ndarray, total: int, errors: float) -> float:
    """The mean that `total` such values might still reach: so many standard errors up."""
    count = len(values)
    spread = float(np.std(values, ddof=1)) if count > 1 else 0.0
    return float(np.mean(values)) + errors * spread * math.sqrt(1 / count - 1 / total)
