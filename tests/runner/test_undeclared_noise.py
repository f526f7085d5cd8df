"""A task that does not say whether it is noisy: repeated trials find out."""

import itertools
import random
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neat_novelty import Outcome, Task, search


class World:
    rng = np.random.default_rng(0)


def _normals():
    while True:
        yield World.rng.normal()


TICKS, STREAM, NESTED = itertools.count(), _normals(), {"in": [random.Random(0)]}
SOURCES = {
    "a class's generator": lambda: World.rng.normal(),
    "one made for each trial": lambda: np.random.default_rng(next(TICKS)).normal(),
    "one deep in a container": lambda: NESTED["in"][0].gauss(0, 1),
    "an iterator": lambda: next(STREAM),
    "the global generator": lambda: random.gauss(0, 1),
}


@pytest.mark.parametrize("source", SOURCES)
def test_pure_noise_is_not_solved_wherever_it_comes_from(source):
    calls = []

    def evaluate(vector):
        calls.append(z := SOURCES[source]())
        return Outcome(vector, z, solved=z > 1)

    result = search(Task(evaluate, parameters=1), "objective", 1, 1500)
    assert max(calls) > 1 and len(calls) == result.used == 1500
    assert not result.solved and abs(result.objective) < 1  # four standard errors
    assert result.noisy and "the task is noisy" in result.remarks[0]


@pytest.mark.parametrize("seed", range(5))
def test_noise_that_only_good_individuals_meet_is_found_too(seed):
    def evaluate(vector):
        prize = vector[0] > 0.9 and World.rng.random() < 0.5
        return Outcome(vector, vector[0] + 100 * prize, solved=prize)

    start = [[0.5]] * 20  # so that the first generation shows nothing
    result = search(Task(evaluate, parameters=1), "objective", seed, 3000, pop_size=20, start=start)
    assert result.noisy and not result.solved and 10 < result.objective < 90


def test_the_last_champion_is_not_believed_on_the_few_trials_that_it_had():
    trials = {}

    def evaluate(vector):  # each does well five times, and then badly
        count = trials[vector[0]] = trials.get(vector[0], 0) + 1
        return Outcome(vector, -abs(vector[0] - 0.5) - 100 * (count > 5))

    result = search(Task(evaluate, parameters=1), "objective", 1, 600, pop_size=20)
    assert result.noisy and result.objective < -50


@pytest.mark.parametrize("method", ["objective", "novelty", "map-elites"])
def test_a_steady_task_takes_the_same_course_and_pays_only_for_its_repeats(method):
    calls = []

    def evaluate(vector):
        calls.append(1)
        return Outcome(vector, -(miss := np.abs(vector - 0.4).max()), miss < 0.03)

    doubted = search(Task(evaluate, parameters=2), method, 1, pop_size=20)
    assert len(calls) - doubted.used in range(20)  # the rest of the solver's generation
    trusted = search(Task(evaluate, parameters=2, noisy=False), method, 1, pop_size=20)
    assert doubted.solved and not doubted.noisy and not doubted.remarks
    assert np.array_equal(doubted.champion, trusted.champion)
    assert 20 <= doubted.evaluations - trusted.evaluations <= 25 + doubted.generations


@given(
    st.integers(1, 150),
    st.sampled_from([None, False]),
    st.sampled_from([0, 0.5, 1]),
    st.floats(0, 1),
    st.integers(0, 99),
)
def test_any_budget_is_kept_and_every_repeat_is_counted(budget, noisy, chance, spread, seed):
    calls, rng = [], np.random.default_rng(seed)

    def evaluate(vector):
        calls.append(1)
        return Outcome(vector, vector[0] + spread * rng.normal(), solved=rng.random() < chance)

    task = Task(evaluate, parameters=1, noisy=noisy)
    result = search(task, "objective", seed, budget, pop_size=10, keep_going=True)
    assert len(calls) == result.used == budget
    if result.solved and noisy is None:
        assert chance == 1 and budget > 20


def test_a_champion_that_mostly_fails_is_said_to():
    task = Task(lambda _: -np.inf if random.random() < 0.8 else 10.0, parameters=1)
    (share,) = re.findall(r"failed (\d+)%", " ".join(search(task, "objective", 1, 2000).remarks))
    assert 50 < int(share) <= 100


def test_a_solver_that_the_budget_cannot_confirm_is_not_believed():
    result = search(Task(lambda v: Outcome(v, 0, solved=True), parameters=1), evaluations=12)
    assert not result.solved and "too few repeats" in result.remarks[0]
