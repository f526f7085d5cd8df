"""Intervals and tests, all SciPy's, and the correction for making many tests at once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy import stats

from neat_novelty.comparison.measures import SOLVED, Measure
from neat_novelty.comparison.sample import Sample

LEVEL = 0.05  # the chance, over a whole comparison, of claiming a difference that is not there
MAIN_SHARE = 0.8  # of that chance, for the main tests. The secondary tests share the rest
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


def differences(samples: Sequence[Sample], measures: Sequence[Measure]) -> list[Difference]:
    """Each pair's main test, which is of the first measure, and then its secondary tests.

    Each family is corrected by itself, within its share of the chance of a false alarm.
    """
    pairs, found = list(combinations(samples, 2)), []
    for main, family in (True, measures[:1]), (False, measures[1:]):
        tests = [_test(m, a, b) for a, b in pairs for m in family if main or m.fair(a, b)]
        for test, p in zip(tests, holm([test.p for test in tests])):
            found.append(replace(test, corrected_p=min(p / _share(main), 1.0), main=main))
    return found


def strictest_level(found: Sequence[Difference], main: bool) -> float:
    """The uncorrected p that makes a test of this family clear, whatever the others give."""
    return LEVEL * _share(main) / sum(test.main == main for test in found)


def _share(main: bool) -> float:
    return MAIN_SHARE if main else 1 - MAIN_SHARE


def _test(measure: Measure, first: Sample, second: Sample) -> Difference:
    a, b, names = measure.values(first), measure.values(second), (first.name, second.name)
    if measure is SOLVED:
        p = fisher(a.sum(), len(a), b.sum(), len(b))
        return Difference(*names, measure.name, p, bool(a.mean() > b.mean()))
    p, effect = mann_whitney(a, b)
    return Difference(*names, measure.name, p, effect > 0.5, effect)
