import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neat_novelty.comparison import stats

pytestmark = pytest.mark.filterwarnings("error")
NEVER = math.inf


def test_the_interval_for_all_or_none_solved():
    # All ten solved has a chance of p^10, which is 2.5% at the lower end.
    assert stats.solved_interval(10, 10) == pytest.approx((0.025**0.1, 1))
    assert stats.solved_interval(0, 10) == pytest.approx((0, 1 - 0.025**0.1))


def test_fisher_on_the_lady_tasting_tea():
    # The 70 ways to pick four cups of eight hold 0 to 4 right ones 1, 16, 36, 16 and 1 times.
    cups = np.arange(4)
    assert stats.fisher(cups < 4, cups < 0) == pytest.approx(2 / 70)
    assert stats.fisher(cups < 3, cups < 1) == pytest.approx(34 / 70)


def test_no_test_is_surer_than_few_runs_allow():
    # Two of the 20 ways to deal six runs into two arms put one arm wholly first.
    assert stats.mann_whitney(np.ones(3), np.zeros(3)) == (2 / 20, 1)
    # Four solutions among ten runs all fall to one given arm in 6 of the 252 ways.
    p, _ = stats.mann_whitney(np.array([1, 2, 3, 4, NEVER]), np.full(5, NEVER))
    assert p == pytest.approx(2 * 6 / 252)


@pytest.mark.parametrize(("shift", "budget"), [(0.7, NEVER), (1.5, NEVER), (1.0, -0.5)])
def test_the_advised_runs_find_a_real_gap_about_four_times_in_five(shift, budget):
    generator = np.random.default_rng(1)

    def draw(runs):
        waits = generator.normal([[0], [shift]], 1, (2, runs))
        return np.where(waits < budget, waits, NEVER)

    runs = stats.runs_needed(*draw(3000), level=0.0133)
    assert 0.65 < np.mean([stats.mann_whitney(*draw(runs))[0] < 0.0133 for _ in range(150)]) < 0.93


def test_mann_whitney_by_hand():
    # The first wins 8 of 9 meetings. Of 20 orders, two are as lopsided at each end.
    found = stats.mann_whitney(np.array([3, 5, 6]), np.array([1, 2, 4]))
    assert found == pytest.approx((4 / 20, 8 / 9))


def test_holm_by_hand():
    assert stats.holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
    assert stats.holm([0.7, 0.8]) == [1, 1]
    assert stats.holm([]) == []


@given(st.lists(st.floats(0, 1), min_size=1, max_size=6))
def test_holm_is_bonferroni_over_every_subset(p_values):
    indexes = range(len(p_values))
    subsets = [s for size in indexes for s in combinations(indexes, size + 1)]
    expected = [
        max(min(1, len(s) * min(p_values[j] for j in s)) for s in subsets if i in s)
        for i in indexes
    ]
    assert stats.holm(p_values) == pytest.approx(expected)


small_counts = st.lists(st.integers(0, 3), min_size=1, max_size=6).map(np.array)
waits = st.lists(st.sampled_from([1, 2, 7, NEVER]), min_size=2, max_size=5).map(np.array)


@given(small_counts, small_counts)
def test_the_effect_is_the_share_of_meetings_won(a, b):
    p, effect = stats.mann_whitney(a, b)
    assert effect == pytest.approx(np.mean([(x > y) + (x == y) / 2 for x in a for y in b]))
    assert 0 < p <= 1


@given(waits, waits)
def test_with_few_runs_p_is_the_share_of_deals_that_are_as_lopsided(a, b):
    def won(hand):
        rest = np.delete(pooled, hand)
        return sum((x > y) + (x == y) / 2 for x in pooled[list(hand)] for y in rest)

    pooled = np.concatenate([a, b])
    deals = np.array([won(hand) for hand in combinations(range(len(pooled)), len(a))])
    expected = min(1, 2 * np.mean(deals <= deals[0]), 2 * np.mean(deals >= deals[0]))
    assert stats.mann_whitney(a, b)[0] == pytest.approx(expected)
