"""Noisy tasks: luck is never a solution, a reported figure or a parent."""

import random
import zlib

import numpy as np
import pytest

from neat_novelty import Outcome, Task, search
from neat_novelty.runner.loop.search import Search
from neat_novelty.runner.noise.retrials import TrialSettings
from neat_novelty.runner.noise.sequential import MeanTest
from neat_novelty.runner.planning import make_plan


def lottery(chance, calls=None):
    """Every network is alike: it wins with this chance, and its objective is pure noise."""

    def evaluate(network, rng):
        if calls is not None:
            calls.append(1)
        noise = np.random.default_rng([rng.integers(2**32), zlib.crc32(network.values.tobytes())])
        return Outcome(noise.random(), noise.normal(), noise.random() < chance)

    return Task(evaluate, 1, 1, noisy=True)


@pytest.mark.parametrize("keep_going", [False, True])
def test_a_lottery_is_not_solved_and_every_trial_is_counted(keep_going):
    calls = []
    result = search(
        lottery(0.3, calls), seed=1, evaluations=777, pop_size=30, keep_going=keep_going
    )
    assert not result.solved
    assert len(calls) == result.used == result.evaluations == 777
    assert len(result.behaviors) > 777 / 3  # the hopeless are given up early


def test_many_candidates_that_often_win_do_not_add_up_to_a_solution():
    # One in 28 of these wins 18 of 20, and each run tries about a hundred.
    runs = [search(lottery(0.7), "random", seed, 1500, pop_size=20) for seed in range(8)]
    assert not any(run.solved for run in runs)
    assert search(lottery(0.98), "random", 0, 1500, pop_size=20).solved


def test_the_reported_objective_is_not_the_luckiest():
    runs = [search(lottery(0), "objective", seed, 400, pop_size=20) for seed in range(30)]
    # The best of 400 trials would be about 3, and the winner of the play-off about 0.3.
    assert abs(np.mean([run.objective for run in runs])) < 3 / np.sqrt(20 * 30)
    assert all(run.history[-1]["objective"] == run.objective for run in runs)


def test_the_play_off_finds_the_truly_best_of_a_generation_that_one_trial_misranks():
    """One in eight is better by the noise's standard deviation, and tops a third of trials."""

    def evaluate(vector, rng):
        noise = np.random.default_rng([rng.integers(2**32), zlib.crc32(vector.tobytes())])
        return vector[0] + noise.normal()

    start = [[0.5], *([-0.5 + n / 1000] for n in range(7))]
    frozen = {"mutate_power": 0, "crossover_prob": 0, "line_power": 0, "pop_size": 8}
    task = Task(evaluate, parameters=1, noisy=True)
    runs = [
        search(task, "objective", seed, 520, start=start, on_generation=bool, **frozen)
        for seed in range(20)
    ]
    assert sum(run.champion[0] == 0.5 for run in runs) >= 18
    assert {run.used for run in runs} == {8 + 48 + 32 + 28 + 20}
    errors = [run.objective - run.champion[0] for run in runs]
    assert abs(np.mean(errors)) < 3 / np.sqrt(20 * 20)


def test_a_small_budget_gives_its_ending_at_most_a_quarter():
    result = search(lottery(0), "objective", 1, 120, pop_size=30)
    assert len(result.behaviors) >= 90 - 1 - 2  # less the contenders of two later generations


def test_with_keep_going_a_better_solver_takes_over_from_the_first():
    def evaluate(vector, rng):
        return Outcome(vector, vector[0] + rng.normal(0, 0.1), solved=vector[0] > 0)

    task = Task(evaluate, parameters=1, noisy=True)
    options = {"pop_size": 10, "start": [[0.05]] * 10, "mutate_power": 0.05}
    result = search(task, "objective", 1, 3000, keep_going=True, **options)
    assert result.solved and result.evaluations < 50 and result.champion[0] > 0.9


@pytest.mark.parametrize(("mark", "solved"), [(-0.5, True), (0.5, False)])
def test_a_task_with_a_passing_mean_is_confirmed_by_its_mean(mark, solved):
    def evaluate(network, rng):
        return Outcome(0, objective := rng.normal(), objective >= mark)

    task = Task(evaluate, 1, 1, noisy=True)
    task.passing_mean = mark
    result = search(task, seed=1, evaluations=2000, pop_size=10, confirm_trials=100)
    assert result.solved == solved


def test_many_candidates_just_below_a_passing_mean_do_not_add_up_to_a_solution():
    def evaluate(network, rng):
        return Outcome(0, objective := rng.normal(), objective >= 0.2)

    task = Task(evaluate, 1, 1, noisy=True)
    task.passing_mean = 0.2  # two standard errors up, so one round in 44 reaches it
    runs = [
        search(task, "random", seed, 3000, pop_size=10, confirm_trials=100) for seed in range(6)
    ]
    assert not any(run.solved for run in runs)


@pytest.mark.parametrize(("share", "least", "most"), [(0.68, 0, 2), (0.7, 0, 10), (0.8, 900, 1000)])
def test_how_many_of_a_thousand_coins_pass_a_mean_of_seven_tenths(share, least, most):
    """As on FrozenLake, where an episode returns 0 or 1."""
    passes, test = 0, MeanTest(TrialSettings(confirm_trials=100), 0.7)
    for returns in 1.0 * (np.random.default_rng(0).random((1000, 1101)) < share):
        count = 0
        while (verdict := test.verdict(returns[:count].tolist())).more_trials:
            count += verdict.more_trials
        assert count <= 1100
        passes += verdict.passed
    assert least <= passes <= most


def with_rare_failures(mark):
    """A trial returns 500, or in 6% of trials 20, which makes a mean of 471.2."""

    def evaluate(vector, rng):
        return Outcome(vector, objective := 20 if rng.random() < 0.06 else 500, objective >= mark)

    task = Task(evaluate, parameters=1, noisy=True)
    task.passing_mean = mark
    return task


def test_rare_failures_do_not_let_a_mean_below_the_mark_pass():
    options = {"evaluations": 8000, "pop_size": 20, "confirm_trials": 100}
    runs = [search(with_rare_failures(475), "random", seed, **options) for seed in range(15)]
    assert sum(run.solved for run in runs) <= 1


@pytest.mark.parametrize("keep_going", [False, True])
def test_solved_never_stands_beside_an_objective_below_the_mark(keep_going):
    options = {"evaluations": 3000, "pop_size": 20, "confirm_trials": 100, "keep_going": keep_going}
    runs = [search(with_rare_failures(450), "random", seed, **options) for seed in range(15)]
    solved = [run.objective for run in runs if run.solved]
    assert len(solved) >= 10 and min(solved) >= 450


@pytest.mark.parametrize("budget", [1, 2, 3, 25, 45])
def test_a_tiny_budget_is_kept_exactly(budget):
    calls = []
    assert search(lottery(1, calls), seed=1, evaluations=budget, pop_size=20).used == len(calls)
    assert len(calls) == budget


def test_a_generation_faces_one_trial_and_the_next_another():
    task = Task(lambda network, rng: Outcome(rng.random(), 0), 1, 1, noisy=True)
    first, again, other = (search(task, seed=s, evaluations=300, pop_size=10) for s in (1, 1, 2))
    assert np.array_equal(first.behaviors, again.behaviors)
    generations = first.behaviors[:50].reshape(5, 10)
    assert (generations == generations[:, :1]).all()
    assert len({*generations[:, 0], *other.behaviors[:50:10, 0]}) == 10


OWN = np.random.default_rng()
DRAWS = {"random": lambda: random.random(), "numpy": lambda: np.random.rand()}


def drawing(network, source="random", above=0.0):
    (output,) = network.activate([1.0])
    luck = (DRAWS[source]() if source in DRAWS else OWN.random()) if output > above else 0.0
    return Outcome((output, luck), output + luck, solved=luck > 0.7)


@pytest.mark.parametrize("above", [0.0, 0.9])
@pytest.mark.parametrize("source", ["random", "numpy", "own"])
def test_a_shared_generator_repeats_by_seed_counts_as_noise_and_is_put_back(source, above):
    def run():
        return search(
            Task(drawing, 1, 1), seed=1, evaluations=400, pop_size=20, source=source, above=above
        )

    random.seed(5)
    first = run()
    assert random.random() == random.Random(5).random()
    np.random.rand(), OWN.random()
    assert run().history == first.history
    assert not first.solved and len(first.behaviors) < first.used


def test_workers_change_nothing_for_a_task_that_seldom_draws():
    options = {"seed": 2, "evaluations": 300, "pop_size": 20, "above": 0.95}
    one, two = (search(Task(drawing, 1, 1), workers=n, **options) for n in (1, 2))
    assert one.history == two.history


def test_at_most_one_individual_a_generation_is_examined_and_none_twice():
    examined = []

    class Examined(Task):
        def examine(self, network):
            examined.append(network)
            return len(examined) == 5

    def evaluate(network):
        return Outcome(0, network.activate([1.0])[0], solved=True)

    run = Search(*make_plan(Examined(evaluate, 1, 1), "objective", 1, settings={"pop_size": 20}))
    while not run.done:
        run.step()
        assert len(examined) <= len(run.record.history)
    assert len(set(map(id, examined))) == 5  # a child may be its parent's equal
    assert run.result().solved and run.result().champion.to_data() == examined[-1].to_data()
