"""Intervals and tests from SciPy, and the correction for making many tests at once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from neat_novelty.comparison.measures import SOLVED, Measure, Sample
from neat_novelty.comparison.pairs import (
    LEVEL,
    MAIN_SHARE,
    main_families,
    planned_pairs,
    smallest_p,
)

POWER = 0.8  # how likely the advised number of runs is to show a gap
# The most ways of dealing the runs into two arms that a test will try. It allows seven runs an arm.
_MOST_DEALS = 5_000


@dataclass(frozen=True)
class Difference:
    """A Difference is the outcome of testing two arms in one measure."""

    first: str
    second: str
    measure: str  # "solved", "evaluations", "objective", "size", "coverage" or "qd_score"
    p: float  # two-sided, and not corrected
    first_leads: bool  # it solves more or sooner, reaches higher, or is smaller
    effect: float | None = None  # the chance that a run of `first` beats one of `second`
    corrected_p: float = 1.0  # p, raised to allow for the number of tests
    main: bool = False  # whether this is the test that decides the pair
    level: float = 0.0  # an uncorrected p below this is clear, whatever the other tests give

    @property
    def clear(self) -> bool:
        return self.corrected_p < LEVEL

    @property
    def leader(self) -> str:
        return self.first if self.first_leads else self.second

    @property
    def trailer(self) -> str:
        return self.second if self.first_leads else self.first


def solved_interval(solved: int, runs: int) -> tuple[float, float]:
    """Return the exact (Clopper-Pearson) 95% interval for the share of runs solved."""
    return stats.binomtest(solved, runs).proportion_ci(1 - LEVEL)


def median_interval(values: np.ndarray) -> tuple:
    """Return (low, median, high): the median of the runs, and the ends of its 95% interval.

    `values` has a number or a row for each run. The ends are two of the runs' own values, so no
    distribution is assumed. With fewer than six runs, the interval is their whole range.
    """
    ordered = np.sort(values, axis=0)
    # Each run falls below the true median with a chance of 0.5, like a coin's toss. binom.ppf gives
    # the fewest runs that plausibly fall below it: fewer have a chance of under LEVEL / 2.
    fewest_below = int(stats.binom.ppf(LEVEL / 2, len(values), 0.5))
    skipped = max(0, fewest_below - 1)  # the runs that lie outside the interval, at each end
    return ordered[skipped], np.median(values, axis=0), ordered[-1 - skipped]


def interval_name(runs: int) -> str:
    """Return what `median_interval` gives for this many runs: a 95% interval, or only a range."""
    # All the runs fall above the true median with a chance of 1 / 2**runs, and likewise below it.
    chance_all_on_one_side = 2 / 2**runs
    return "95% interval" if chance_all_on_one_side <= LEVEL else "range"


def fisher(a: np.ndarray, b: np.ndarray) -> float:
    """Return the uncorrected p of Fisher's exact test, given whether each run was solved."""
    # Each arm's row counts its solved and its unsolved runs. On an array, ~ means "not".
    table = [[sum(solved), sum(~solved)] for solved in (a, b)]
    return float(stats.fisher_exact(table).pvalue)


def mann_whitney(a: np.ndarray, b: np.ndarray) -> tuple[float, float]:
    """Return the test's uncorrected p, and Vargha and Delaney's A = P(a > b) + P(a = b) / 2."""
    pooled = [*a, *b]
    distinct_count = len(set(pooled))
    smaller_size = min(len(a), len(b))
    if smaller_size == 0 or distinct_count == 1:
        return 1.0, 0.5  # nothing tells the two apart
    test = stats.mannwhitneyu(a, b)
    p = test.pvalue
    # With ties, SciPy's p is an approximation that can be too small when there are few runs. An
    # exact p comes from trying every way to deal the runs into two arms.
    has_ties = distinct_count < len(pooled)
    deal_count = math.comb(len(pooled), len(a))
    if has_ties and smaller_size > 1 and deal_count <= _MOST_DEALS:
        ranks_by_arm = np.split(stats.rankdata(pooled), [len(a)])  # a's ranks, and b's ranks
        # The statistic is the sum of the first arm's ranks.
        p = stats.permutation_test(ranks_by_arm, lambda first, second, axis: first.sum(axis)).pvalue
    # Of all the pairs of one run from each arm, test.statistic counts those that `a` wins.
    effect = test.statistic / (len(a) * len(b))
    return max(float(p), smallest_p(len(a), len(b))), float(effect)


def runs_needed(a: np.ndarray, b: np.ndarray, level: float) -> float:
    """Estimate the runs that each arm needs for a Mann-Whitney p below `level`, if the gap is real.

    The test's z-score is about correlation * sqrt(total_runs), where the correlation is between
    a run's rank and its arm. This function solves that equation for total_runs.
    """
    ranks = stats.rankdata([*a, *b])
    is_from_a = np.arange(len(ranks)) < len(a)
    if ranks[is_from_a].mean() == ranks[~is_from_a].mean():
        return math.inf
    correlation = np.corrcoef(ranks, is_from_a)[0, 1]  # from a 2 x 2 matrix
    # The z that gives a two-sided p of `level`, plus a margin to exceed it with a chance of POWER.
    z = stats.norm.isf(level / 2) + stats.norm.ppf(POWER)
    total_runs = (z / correlation) ** 2
    return math.ceil(total_runs / 2)


def holm(p_values: Sequence[float]) -> list[float]:
    """Return the p-values after Holm's correction, in the order in which they were given.

    Of m values, the smallest is multiplied by m, the next by m - 1, and so on. A result is raised
    if needed to keep that order: 0.01, 0.03 and 0.04 become 0.03, 0.06 and 0.06.
    """
    corrected = [1.0] * len(p_values)
    highest = 0.0
    for rank, index in enumerate(np.argsort(p_values, kind="stable")):
        multiplier = len(p_values) - rank
        highest = max(highest, p_values[index] * multiplier)
        corrected[index] = min(highest, 1.0)
    return corrected


def run_tests(
    samples: Sequence[Sample], measures: Sequence[Measure], best: Sample
) -> list[Difference]:
    """Return the main tests, which are of the first measure, and then the secondary tests.

    A family is a group of tests that are corrected together. Each family gets a share of LEVEL,
    the chance of a false alarm.
    """
    main_measure, *secondary_measures = measures
    main_tests = []
    for pairs, share, size in main_families(samples, best):
        tests = [_test_pair(main_measure, *pair) for pair in pairs]
        main_tests += _correct(tests, share, size, main=True)

    secondary_tests = []
    for first, second in planned_pairs(samples):
        for measure in secondary_measures:
            if measure.can_test(first, second):
                secondary_tests.append(_test_pair(measure, first, second))
    return main_tests + _correct(secondary_tests, 1 - MAIN_SHARE, len(secondary_tests), main=False)


def _correct(tests: list[Difference], share: float, size: int, main: bool) -> list[Difference]:
    """Fill in each corrected p, for a family of `size` tests that has this share of LEVEL."""
    # `size` may include tests that were not made. Each of those counts as p = 1.
    unmade = [1.0] * (size - len(tests))
    p_values = holm([test.p for test in tests] + unmade)
    # `level` is the bar that the family's smallest uncorrected p must get under.
    return [
        replace(test, corrected_p=min(p / share, 1.0), main=main, level=LEVEL * share / size)
        for test, p in zip(tests, p_values)
    ]


def _test_pair(measure: Measure, first: Sample, second: Sample) -> Difference:
    """Test two arms in one measure, with no correction yet."""
    a = measure.values(first)
    b = measure.values(second)
    if measure is SOLVED:
        p = fisher(a, b)
        effect = None
        first_leads = bool(a.mean() > b.mean())
    else:
        p, effect = mann_whitney(a, b)
        first_leads = effect > 0.5
    return Difference(first.name, second.name, measure.name, p, first_leads, effect)
