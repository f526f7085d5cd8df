"""Intervals and tests, all SciPy's, and the correction for making many tests at once."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy import stats

from neat_novelty.comparison.sample import Sample

LEVEL = 0.05  # the chance, over a whole comparison, of claiming a difference that is not there


@dataclass(frozen=True)
class Difference:
    """One test of two arms."""

    first: str
    second: str
    measure: str  # "solved", "evaluations", "objective" or "size"
    p: float  # two-sided
    first_leads: bool  # it solves more or sooner, reaches higher, or is smaller
    effect: float | None = None  # the chance that a run of `first` beats one of `second`
    corrected_p: float = 1.0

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


def log_rank(a: np.ndarray, b: np.ndarray) -> tuple[float, bool]:
    """The p-value for waits, infinite where unsolved, and whether `a` ends sooner.

    Every unsolved run is censored after the last solution, as the arms share one budget. That
    includes a run whose population died early: it would not have solved the task later.
    """
    pooled = np.concatenate([a, b])
    if pooled.min() == pooled.max():
        return 1.0, False
    end = pooled[np.isfinite(pooled)].max() + 1
    censored = (stats.CensoredData.right_censored(np.minimum(x, end), np.isinf(x)) for x in (a, b))
    test = stats.logrank(*censored)
    return _bounded(test.pvalue, a, b), bool(test.statistic > 0)


def mann_whitney(a: np.ndarray, b: np.ndarray) -> tuple[float, float]:
    """The p-value, and Vargha and Delaney's A = P(a > b) + P(a = b) / 2."""
    if len(np.unique(np.concatenate([a, b]))) == 1:
        return 1.0, 0.5
    test = stats.mannwhitneyu(a, b)
    return _bounded(test.pvalue, a, b), float(test.statistic / (len(a) * len(b)))


def _bounded(p: float, a: np.ndarray, b: np.ndarray) -> float:
    """SciPy's approximations are too sure of few runs: no order is rarer than the most lopsided."""
    return max(float(p), 2 / math.comb(len(a) + len(b), len(a)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction: the i-th smallest of m is multiplied by m - i + 1, keeping their order."""
    order = np.argsort(p_values, kind="stable")
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(scaled).clip(max=1)
    return corrected.tolist()


def differences(samples: Sequence[Sample], by_solutions: bool, whole: bool) -> list[Difference]:
    """Every test of every pair of arms, corrected together.

    `whole` says that each run used its whole budget, solved or not.
    """
    found = [d for a, b in combinations(samples, 2) for d in _tests(a, b, by_solutions, whole)]
    corrected = holm([difference.p for difference in found])
    return [replace(d, corrected_p=p) for d, p in zip(found, corrected)]


def _tests(a: Sample, b: Sample, by_solutions: bool, whole: bool) -> Iterator[Difference]:
    solved_a, runs_a, solved_b, runs_b = len(a.solved), len(a.runs), len(b.solved), len(b.runs)
    if by_solutions:
        p = fisher(solved_a, runs_a, solved_b, runs_b)
        yield Difference(a.name, b.name, "solved", p, solved_a / runs_a > solved_b / runs_b)
        yield Difference(a.name, b.name, "evaluations", *log_rank(a.waits, b.waits))
    # A run that stops at its first solver ends just past the mark, which says nothing of how
    # high it could have gone.
    if whole or not by_solutions or 2 * (solved_a + solved_b) < runs_a + runs_b:
        p, effect = mann_whitney(a.objectives, b.objectives)
        yield Difference(a.name, b.name, "objective", p, effect > 0.5, effect)
    sizes_a, sizes_b = a.sizes(by_solutions), b.sizes(by_solutions)
    if a.size_name == b.size_name and len(sizes_a) and len(sizes_b):
        p, effect = mann_whitney(-sizes_a, -sizes_b)
        yield Difference(a.name, b.name, "size", p, effect > 0.5, effect)
    else:  # it still counts in the correction, which offsets the log-rank's optimism on few runs
        yield Difference(a.name, b.name, "size", 1.0, False)
