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
    assert stats.fisher(4, 4, 0, 4) == pytest.approx(2 / 70)
    assert stats.fisher(3, 4, 1, 4) == pytest.approx(34 / 70)


def test_log_rank_by_hand():
    # time  still going (a, b)  solver  expected of a  variance
    #  10         3, 3            a          1/2          1/4
    #  20         2, 3            a          2/5          6/25
    #  30         1, 3            b          1/4          3/16
    #  40         1, 2            a          1/3          2/9
    z = (3 - (1 / 2 + 2 / 5 + 1 / 4 + 1 / 3)) / math.sqrt(1 / 4 + 6 / 25 + 3 / 16 + 2 / 9)
    a, b = np.array([10.0, 20, 40]), np.array([30, NEVER, NEVER])
    assert stats.log_rank(a, b) == (pytest.approx(math.erfc(z / math.sqrt(2))), True)
    assert stats.log_rank(b, a) == (pytest.approx(math.erfc(z / math.sqrt(2))), False)


def test_no_test_is_surer_than_few_runs_allow():
    # Two of the 20 ways to deal six runs into two arms put one arm wholly first.
    assert stats.log_rank(np.array([1.0, 2, 3]), np.array([4.0, 5, 6])) == (2 / 20, True)
    assert stats.mann_whitney(np.ones(3), np.zeros(3)) == (2 / 20, 1)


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
    places = range(len(p_values))
    subsets = [s for size in places for s in combinations(places, size + 1)]
    expected = [
        max(min(1, len(s) * min(p_values[j] for j in s)) for s in subsets if i in s) for i in places
    ]
    assert stats.holm(p_values) == pytest.approx(expected)


small_counts = st.lists(st.integers(0, 3), min_size=1, max_size=6).map(np.array)
waits = st.lists(st.sampled_from([1, 2, 7, NEVER]), min_size=1, max_size=6).map(np.array)


@given(small_counts, small_counts)
def test_the_effect_is_the_share_of_meetings_won(a, b):
    p, effect = stats.mann_whitney(a, b)
    assert effect == pytest.approx(np.mean([(x > y) + (x == y) / 2 for x in a for y in b]))
    assert 0 < p <= 1


@given(waits, waits)
def test_log_rank_is_symmetric_and_never_nan(a, b):
    assert 0 < stats.log_rank(a, b)[0] <= 1
    assert stats.log_rank(a, b)[0] == pytest.approx(stats.log_rank(b, a)[0])
