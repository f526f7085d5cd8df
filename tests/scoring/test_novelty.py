"""The scorers, against brute force and hand-worked cases."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neat_novelty import InputError, Novelty
from neat_novelty.method import Outcomes
from neat_novelty.scoring.founders import Founders
from neat_novelty.scoring.methods import ByObjective
from neat_novelty.scoring.novelty import LocalCompetition, MinimalCriteria, pareto_fronts


def brute_force(population, archive, k, distance=math.dist):
    scores = []
    for index, point in enumerate(population):
        others = [*archive, *population[:index], *population[index + 1 :]]
        nearest = sorted(distance(point, other) for other in others)[:k]
        scores.append(sum(nearest) / len(nearest) if nearest else 0.0)
    return scores


def outcomes(behaviors, objectives=None, viable=None):
    count = len(behaviors)
    return Outcomes(
        np.array(behaviors, dtype=float).reshape(count, -1),
        np.array(objectives or [0] * count, dtype=float),
        np.zeros(count, dtype=bool),
        np.array(viable or [True] * count),
    )


def everyone(count):
    return np.ones(count, dtype=bool)


@st.composite
def generations(draw):
    """Draw generations of small whole numbers, so that duplicates and ties are common."""
    size = draw(st.sampled_from([1, 2, 12]))
    point = st.lists(st.integers(-3, 3), min_size=size, max_size=size)
    return draw(st.lists(st.lists(point, min_size=1, max_size=12), min_size=1, max_size=4))


ADMISSIONS = [{}, {"threshold": 1}, {"admission": "adaptive"}, {"chance": 0.5}, {"limit": 3}]


def test_duplicates_count():
    assert Novelty(k=1).score([0, 0, 10]) == [0, 0, 10]


@given(generations(), st.integers(1, 6), st.sampled_from(ADMISSIONS))
def test_agrees_with_brute_force(history, k, admission):
    novelty = Novelty(k, **admission)
    for population in history:
        expected = brute_force(population, novelty.archive.tolist(), k)
        assert novelty.score(population) == pytest.approx(expected)


@pytest.mark.parametrize("limit", [None, 2500])
def test_a_large_archive_agrees_with_brute_force(limit):
    rng = np.random.default_rng(0)
    novelty = Novelty(5, threshold=0, limit=limit)
    for size in 2300, 10, 400, 10, 10:
        population = rng.random((size, 2)).tolist()
        archive = novelty.archive.tolist()
        scores = novelty.score(population)
        if size == 10:
            assert scores == pytest.approx(brute_force(population, archive, 5))
    assert len(novelty.archive) == (limit or 2730)


@given(generations(), st.sampled_from(ADMISSIONS), st.randoms())
def test_order_changes_neither_scores_nor_archive(history, admission, random):
    for kind in Novelty, LocalCompetition:
        plain = kind(2, **admission)
        shuffled = kind(2, **admission)
        for population in history:
            batch = outcomes(population, [random.randrange(3) for _ in population])
            order = random.sample(range(len(population)), len(population))
            expected = plain.fitness(batch, everyone(len(order)))[order]
            assert list(shuffled.fitness(batch.take(order), everyone(len(order)))) == list(expected)
            assert plain.archive.tolist() == shuffled.archive.tolist()


@given(generations())
def test_own_distance(history):
    def manhattan(a, b):
        return sum(abs(x - y) for x, y in zip(a, b))

    novelty = Novelty(3, distance=manhattan)
    for population in history:
        expected = brute_force(population, novelty.archive.tolist(), 3, manhattan)
        assert novelty.score(population) == pytest.approx(expected)


@pytest.mark.parametrize("admission", ["most-novel", "adaptive", "chance"])
def test_admission_without_a_threshold_ignores_scale(admission):
    rng = np.random.default_rng(1)
    scale = 2.0**-40
    settings = {"chance": 0.1} if admission == "chance" else {}
    small = Novelty(admission=admission, **settings)
    large = Novelty(admission=admission, **settings)
    for _ in range(8):
        population = rng.normal(size=(100, 3))
        assert small.score(population * scale) == [s * scale for s in large.score(population)]
    assert len(large.archive) > 4
    assert (small.archive == large.archive * scale).all()


def test_rescale_gives_each_dimension_the_same_say():
    scores = Novelty(1, rescale=True).score([(0, 0), (1000, 0), (0, 0.001)])
    assert scores == pytest.approx([1, 1, 1])


def test_most_novel_and_limit():
    novelty = Novelty(1, most_novel=2, limit=3)
    novelty.score([0, 1, 10, 30])
    assert novelty.archive.ravel().tolist() == [30, 10]
    novelty.score([11, 100, 50])
    assert novelty.archive.ravel().tolist() == [10, 100, 50]


def test_the_adaptive_threshold_moves_both_ways():
    novelty = Novelty(1, admission="adaptive", threshold=6)
    novelty.score(np.arange(250) * 10)
    assert novelty.admission.threshold == pytest.approx(7.2)
    for _ in range(9):
        novelty.score([0] * 250)
    assert novelty.admission.threshold == pytest.approx(7.2)
    novelty.score([0] * 250)
    assert novelty.admission.threshold == pytest.approx(7.2 * 0.95)
    for _ in range(700):
        novelty.admission.choose(np.zeros(1), 250)
    assert novelty.admission.threshold == 0.25


def test_an_elite_is_not_archived_again():
    novelty = Novelty(1, threshold=0)
    novelty.fitness(outcomes([0, 5]), np.array([False, True]))
    assert novelty.archive.tolist() == [[5]]


def test_minimal_criteria():
    scorer = MinimalCriteria(1, threshold=0)
    scores = scorer.fitness(outcomes([0, 3, 50], viable=[True, True, False]), everyone(3))
    assert scores.tolist() == [3, 3, 0]
    assert scorer.archive.ravel().tolist() == [0, 3]


def test_local_competition():
    # Novelty 1, 1, 2, 7 and wins over the nearest 1, 0, 1, 0: fronts 2, 3, 1, 1.
    batch = outcomes([0, 1, 3, 10], objectives=[5, 4, 6, 1])
    assert LocalCompetition(1).fitness(batch, everyone(4)).tolist() == [2, 1, 3, 3]


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=20))
def test_pareto_fronts_against_peeling(points):
    def dominates(a, b):
        return a != b and a[0] >= b[0] and a[1] >= b[1]

    expected = {}
    remaining = set(points)
    front = 0
    while remaining:
        best = {b for b in remaining if not any(dominates(a, b) for a in remaining)}
        expected |= dict.fromkeys(best, front)
        remaining -= best
        front += 1
    assert pareto_fronts(*np.array(points).T).tolist() == [expected[p] for p in points]


def test_founders_alone_breed_and_then_the_method_scores():
    scorer = Founders(2, Novelty(1), ByObjective())
    new = everyone(3)
    one_viable = outcomes([0, 1, 5], viable=[True, False, False])
    assert scorer.fitness(one_viable, new).tolist() == [4, 1, 4]
    assert scorer.figures() == {"founders_found": 0}
    batch = outcomes([0, 1, 5], [7, 8, 9], [True, False, True])
    assert scorer.fitness(batch, new).tolist() == [1, -math.inf, 1]
    assert scorer.fitness(batch, new).tolist() == [7, 8, 9]


@pytest.mark.parametrize("behaviors", [[[math.nan, 0]], [[1, 2], [1]], [[1, 2, 3]], ["1"], []])
def test_bad_behaviors_leave_the_archive_alone(behaviors):
    novelty = Novelty(1)
    novelty.score([(0, 0), (1, 1)])
    with pytest.raises(InputError):
        novelty.score(behaviors)
    assert len(novelty.archive) == 2


@pytest.mark.parametrize("settings", [{"k": 0}, {"treshold": 1}, {"admission": "threshold"}])
def test_bad_settings(settings):
    with pytest.raises(InputError):
        Novelty(**settings)


def test_a_sample_spans_the_archive_and_leaves_short_behaviours_alone():
    rng = np.random.default_rng(0)
    for length, used in (12, slice(9, None, 10)), (2, slice(None)):
        old = rng.random((200, length))
        new = rng.random((5, length))
        novelty = Novelty(3, threshold=0, sample=20)
        novelty.score(old)
        others = np.concatenate((novelty.archive[used], new))
        nearest = np.sort(np.linalg.norm(new[:, None] - others, axis=2))[:, 1:4]
        assert novelty.score(new) == pytest.approx(nearest.mean(axis=1))
        assert len(novelty.archive) == 205
