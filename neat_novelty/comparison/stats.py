"""Intervals and tests, all SciPy's, and the correction for making many tests at once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from neat_novelty.comparison.measures import SOLVED, Measure
from neat_novelty.comparison.pairs import LEVEL, MAIN_SHARE, main_families, secondary_pairs
from neat_novelty.comparison.sample import Sample

POWER = 0.8  # how likely the advised number of runs is to show a gap
_FEW_ORDERS = 5_000  # up to seven runs each, every way to deal them out is tried


@dataclass(frozen=True)
class Difference:
    """One test of two arms."""

    first: str
    second: str
    measure: str  # "solved", "evaluations", "objective", "size", "coverage" or "qd_score"
    p: float  # two-sided
    first_leads: bool  # it solves more or sooner, reaches higher, or is smaller
    effect: float | None = None  # the chance that a run of `first` beats one of `second`
    corrected_p: float = 1.0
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
    """The exact (Clopper-Pearson) 95% interval for the share of runs solved."""
    low, high = stats.binomtest(solved, runs).proportion_ci(1 - LEVEL)
    return float(low), float(high)


def median_interval(values: np.ndarray) -> tuple:
    """Along the first axis: the median between its 95% interval's ends, which are runs' values.

    It assumes nothing of their distribution. Fewer than six runs give their whole range.
    """
    ordered = np.sort(values, axis=0)
    outside = max(0, int(stats.binom.ppf(LEVEL / 2, len(values), 0.5)) - 1)
    return ordered[outside], np.median(values, axis=0), ordered[-1 - outside]


def interval_name(runs: int) -> str:
    return "95% interval" if 2 / 2**runs <= LEVEL else "range"


def fisher(solved_a: int, runs_a: int, solved_b: int, runs_b: int) -> float:
    table = [[solved_a, runs_a - solved_a], [solved_b, runs_b - solved_b]]
    return float(stats.fisher_exact(table).pvalue)


def mann_whitney(a: np.ndarray, b: np.ndarray) -> tuple[float, float]:
    """The p-value, and Vargha and Delaney's A = P(a > b) + P(a = b) / 2."""
    distinct, orders = len(np.unique([*a, *b])), math.comb(len(a) + len(b), len(a))
    if distinct == 1:
        return 1.0, 0.5
    test = stats.mannwhitneyu(a, b)
    p = test.pvalue
    # With ties SciPy approximates, which is too sure of few runs.
    if distinct < len(a) + len(b) and orders <= _FEW_ORDERS and min(len(a), len(b)) > 1:
        ranks = np.split(stats.rankdata([*a, *b]), [len(a)])
        p = stats.permutation_test(ranks, lambda first, _, axis: first.sum(axis)).pvalue
    return max(float(p), 2 / orders), float(test.statistic / (len(a) * len(b)))


def runs_needed(a: np.ndarray, b: np.ndarray, level: float) -> float:
    """About how many runs each would bring Mann-Whitney's p below `level`, if the gap is as seen.

    The test's z is the correlation of rank with arm, times the root of the number of runs.
    """
    ranks = stats.rankdata([*a, *b])
    if ranks[: len(a)].mean() == ranks[len(a) :].mean():
        return math.inf
    correlation = np.corrcoef(ranks, np.arange(len(ranks)) < len(a))[0, 1]
    z = stats.norm.isf(level / 2) + stats.norm.ppf(POWER)
    return math.ceil((z / correlation) ** 2 / 2)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction: the i-th smallest of m is multiplied by m - i + 1, keeping their order."""
    order = np.argsort(p_values, kind="stable")
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(scaled).clip(max=1)
    return corrected.tolist()


def differences(
    samples: Sequence[Sample], measures: Sequence[Measure], best: Sample
) -> list[Difference]:
    """The main tests, which are of the first measure, and then the secondary tests.

    Each family is corrected by itself, within its share of the chance of a false alarm.
    """
    main, *others = measures
    found = []
    for pairs, share, size in main_families(samples, best):
        tests = [replace(_test(main, a, b), main=True) for a, b in pairs]
        found += _corrected(tests, share, size)
    tests = [_test(m, a, b) for a, b in secondary_pairs(samples) for m in others if m.fair(a, b)]
    return found + _corrected(tests, 1 - MAIN_SHARE, len(tests))


def _corrected(tests: list[Difference], share: float, size: int) -> list[Difference]:
    """A test that might have been made, and was not, counts as one that found nothing."""
    p_values = holm([test.p for test in tests] + [1.0] * (size - len(tests)))
    return [
        replace(test, corrected_p=min(p / share, 1.0), level=LEVEL * share / size)
        for test, p in zip(tests, p_values)
    ]


def _test(measure: Measure, first: Sample, second: Sample) -> Difference:
    a, b, names = measure.values(first), measure.values(second), (first.name, second.name)
    if measure is SOLVED:
        p = fisher(a.sum(), len(a), b.sum(), len(b))
        return Difference(*names, measure.name, p, bool(a.mean() > b.mean()))
    p, effect = mann_whitney(a, b) if len(a) and len(b) else (1.0, 0.5)
    return Difference(*names, measure.name, p, effect > 0.5, effect)
