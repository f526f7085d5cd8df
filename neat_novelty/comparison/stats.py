"""Intervals and tests, all SciPy's, and the correction for making many tests at once."""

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
_MOST_DEALS = 5_000  # up to seven runs each, every way to deal them into two arms is tried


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
    level: float = 0.0  # the uncorrected p that makes it clear, whatever the other tests give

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
    """Return (low, median, high): the median of the runs, which are axis 0, and its 95% interval.

    The ends are two of the runs' own values, so nothing is assumed of their distribution. Fewer
    than six runs give their whole range.
    """
    ordered = np.sort(values, axis=0)
    # Each run falls below the true median with a chance of 0.5, so their count is binomial.
    fewest_below = int(stats.binom.ppf(LEVEL / 2, len(values), 0.5))
    skipped = max(0, fewest_below - 1)  # at each end
    return ordered[skipped], np.median(values, axis=0), ordered[-1 - skipped]


def interval_name(runs: int) -> str:
    """Return what `median_interval` gives for this many runs: a 95% interval, or only a range."""
    chance_all_on_one_side = 2 / 2**runs  # of the true median
    return "95% interval" if chance_all_on_one_side <= LEVEL else "range"


def fisher(a: np.ndarray, b: np.ndarray) -> float:
    """Return the uncorrected p of Fisher's exact test, given whether each run was solved."""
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
    # With ties SciPy approximates, which is too sure of few runs. So try every deal instead.
    has_ties = distinct_count < len(pooled)
    if has_ties and smaller_size > 1 and math.comb(len(pooled), len(a)) <= _MOST_DEALS:
        ranks_by_arm = np.split(stats.rankdata(pooled), [len(a)])
        # The statistic is the sum of the first arm's ranks.
        p = stats.permutation_test(ranks_by_arm, lambda first, second, axis: first.sum(axis)).pvalue
    effect = test.statistic / (len(a) * len(b))
    return max(float(p), smallest_p(len(a), len(b))), float(effect)


def runs_needed(a: np.ndarray, b: np.ndarray, level: float) -> float:
    """Estimate the runs each that would bring Mann-Whitney's p below `level`, if the gap is real.

    The test's z is the correlation of rank with arm, times the root of the number of all runs.
    This solves that equation for the number of runs.
    """
    ranks = stats.rankdata([*a, *b])
    is_from_a = np.arange(len(ranks)) < len(a)
    if ranks[is_from_a].mean() == ranks[~is_from_a].mean():
        return math.inf
    correlation = np.corrcoef(ranks, is_from_a)[0, 1]  # from a 2 x 2 matrix
    z = stats.norm.isf(level / 2) + stats.norm.ppf(POWER)
    total_runs = (z / correlation) ** 2
    return math.ceil(total_runs / 2)


def holm(p_values: Sequence[float]) -> list[float]:
    """Return the p-values after Holm's correction, in the order in which they were given.

    Of m values, the smallest is multiplied by m, the next by m - 1, and so on. None may end up
    below one that was smaller.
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

    Each family is corrected by itself, within its share of the chance of a false alarm.
    """
    main_measure, *secondary_measures = measures
    main_tests = []
    for pairs, share, size in main_families(samples, best):
        tests = [_test_pair(main_measure, *pair) for pair in pairs]
        main_tests += _correct(tests, share, size, main=True)

    tests = []
    for first, second in planned_pairs(samples):
        for measure in secondary_measures:
            if measure.can_test(first, second):
                tests.append(_test_pair(measure, first, second))
    return main_tests + _correct(tests, 1 - MAIN_SHARE, len(tests), main=False)


def _correct(tests: list[Difference], share: float, size: int, main: bool) -> list[Difference]:
    """Fill in each corrected p, for a family of `size` tests that has this share of LEVEL."""
    # A test that might have been made, and was not, counts as one that found nothing.
    unmade = [1.0] * (size - len(tests))
    p_values = holm([test.p for test in tests] + unmade)
    return [
        replace(test, corrected_p=min(p / share, 1.0), main=main, level=LEVEL * share / size)
        for test, p in zip(tests, p_values)
    ]


def _test_pair(measure: Measure, first: Sample, second: Sample) -> Difference:
    """Test two arms in one measure, with no correction yet."""
    a = measure.values(first)
    b = measure.values(second)
    if measure is SOLVED:
        first_leads = bool(a.mean() > b.mean())
        return Difference(first.name, second.name, measure.name, fisher(a, b), first_leads)
    p, effect = mann_whitney(a, b)
    return Difference(first.name, second.name, measure.name, p, effect > 0.5, effect)
