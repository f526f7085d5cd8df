"""The loop, through `search`."""

import itertools
import math
import random
from pathlib import Path

import numpy as np
import pytest

from neat_novelty import InputError, Outcome, Task, TaskError, search
from neat_novelty.engine import record
from neat_novelty.runner.planning import make_plan
from neat_novelty.scoring.methods import METHODS

ROOT = Path(__file__).parents[2]


def endless(network, gain=1.0):
    x, y = network.activate([1.0, 0.0, 0.5])
    return Outcome((gain * x, gain * y), -abs(x - 0.3) - abs(y - 0.6), viable=x > 0.1)


def scripted(outcome_at):
    """A task whose nth evaluation gives outcome_at(n), and the networks that it was handed."""
    seen = []

    def evaluate(network):
        seen.append(network)
        return outcome_at(len(seen))

    return Task(evaluate, 2, 1, noisy=False), seen


def test_evaluations_is_the_first_solvers_place():
    task, seen = scripted(lambda n: Outcome(n, 1000 - n, solved=n in (47, 48)))
    result = search(task, seed=1, pop_size=20)
    assert (result.solved, result.evaluations, result.objective) == (True, 47, 953)
    assert result.network.to_data() == seen[46].to_data()
    assert result.behaviors.ravel().tolist() == list(range(1, 48))


def test_the_champion_is_the_best_not_the_most_novel():
    task, seen = scripted(lambda n: Outcome(1e6 if n == 5 else 0, -abs(n - 30)))
    result = search(task, seed=1, evaluations=75, pop_size=20)
    assert (result.solved, result.evaluations, len(seen)) == (False, 75, 75)
    assert result.network.to_data() == seen[29].to_data()


def test_keep_going_uses_the_budget_and_keeps_the_best_solver():
    task, _ = scripted(lambda n: Outcome(n, n, solved=n in (3, 50)))
    result = search(task, seed=1, evaluations=90, keep_going=True, pop_size=20)
    assert (result.evaluations, result.used, result.objective, result.solved_in) == (3, 90, 50, 1)


@pytest.mark.parametrize(("noisy", "each"), [(False, 15), (True, 20)])
def test_elites_are_evaluated_again_only_if_noisy(noisy, each):
    task = Task(lambda network, *rng: Outcome(0, 0), 2, 1, noisy=noisy)
    small = {"pop_size": 20, "elitism": 5, "target_species": 1, "confirm_trials": 0}
    result = search(task, seed=1, evaluations=100, **small)
    assert [entry["evaluations"] for entry in result.history[:3]] == [20, 20 + each, 20 + 2 * each]


@pytest.mark.parametrize("method", [method.name for method in METHODS])
def test_a_seed_repeats_whatever_else_draws_random_numbers(method):
    def drawing(result):
        random.random()

    first, again = (
        search(Task(endless, 3, 2), method, 4, 600, on_generation=f) for f in (None, drawing)
    )
    assert first.history == again.history
    assert first.network.to_data() == again.network.to_data()


def test_the_defaults_ignore_the_scale_of_behaviors():
    results = [
        search(Task(endless, 3, 2), seed=1, evaluations=900, gain=g) for g in (2**-30, 2**30)
    ]
    assert np.array_equal(results[0].behaviors * 2**60, results[1].behaviors)
    assert results[0].network.to_data() == results[1].network.to_data()


def test_selection_works():
    task = Task(endless, 3, 2)
    means = {
        method: np.mean([search(task, method, s, 1500).behaviors[-200:].std(0) for s in range(3)])
        for method in ("objective", "novelty")
    }
    assert means["objective"] < means["novelty"]
    best = {method: search(task, method, 1, 3000).objective for method in ("objective", "random")}
    assert best["objective"] > max(best["random"], -0.01)


def test_a_recurrent_champion_comes_back_with_no_memory():
    def evaluate(network):
        outputs = [network.activate([1.0])[0] for _ in range(3)]
        return Outcome(outputs, outputs[2] - outputs[0])

    result = search(Task(evaluate, 1, 1, recurrent=True), seed=1, evaluations=300)
    assert result.objective > 0
    assert evaluate(result.network).objective == result.objective


def test_a_behavior_array_may_be_used_again():
    buffer, count = np.zeros(1), itertools.count()

    def evaluate(network):
        buffer[0] = next(count)
        return Outcome(buffer, 0)

    result = search(Task(evaluate, 1, 1, noisy=False), evaluations=9)
    assert result.behaviors.ravel().tolist() == [*range(9)]


def test_too_many_behaviors_are_thinned_evenly(monkeypatch):
    monkeypatch.setattr(record, "_MOST_NUMBERS", 50)
    result = search(scripted(lambda n: Outcome(n, 0))[0], seed=1, evaluations=333, pop_size=17)
    assert result.stride == 8
    assert result.behaviors.ravel().tolist() == list(range(1, 334, 8))


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (Outcome(math.nan, 0), "finite numbers"),
        (Outcome("1", 0), "finite numbers"),
        (Outcome(None, 0), "finite numbers"),
        (Outcome((1, 2), 0), "length changed from 1 to 2"),
        (Outcome(1, math.inf), "objective must be one finite number .*, not inf"),
        (Outcome(1, [1, 2]), "objective must be one finite number"),
        (Outcome(1, 0, solved=0.5), "solved must be True or False"),
        ((1, 0), "must return Outcome"),
        (None, "not None"),
    ],
)
def test_nonsense_names_the_generation_the_cause_and_the_line(bad, cause):
    task, _ = scripted(lambda n: bad if n == 25 else Outcome(n, 0))
    with pytest.raises(TaskError, match=rf"Generation 2: .*test_search.py, line \d+: .*{cause}"):
        search(task, pop_size=20)


def test_an_exception_names_the_users_line():
    def evaluate(network):
        return network.activate([1.0])

    line = evaluate.__code__.co_firstlineno + 1
    with pytest.raises(TaskError, match=f"Generation 1: .*, line {line}: .*Expected 2 inputs"):
        search(Task(evaluate, 2, 1))


def test_a_bad_distance_is_named():
    with pytest.raises(TaskError, match="not negative"):
        search(Task(endless, 3, 2, distance=lambda a, b: -1))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"gian": 2}, "Did you mean 'gain'. 'run TASK --help' lists the settings.$"),
        ({"k": 0}, "k must be a whole number from 1"),
        ({"method": "novel"}, "Did you mean 'novelty'"),
        ({"evaluations": 0}, "evaluations must be"),
        ({"config": "paper"}, "no published config"),
        ({"config": ROOT / "config-xor"}, "num_inputs is 2, but this task needs 3"),
        ({"pop_size": 100_000, "num_hidden": 1000}, "the limit is"),
        ({"threshold": 1, "chance": 0.1}, "different rules"),
        ({"threshold": 1, "admission": "chance"}, "would ignore the threshold"),
        ({"chance": 0.5, "admission": "adaptive"}, "would ignore the chance"),
        ({"most_novel": 9, "admission": "chance"}, "would ignore the most_novel"),
        ({"workers": 0}, "workers must be"),
    ],
)
def test_bad_arguments_make_no_folder(arguments, message):
    with pytest.raises(InputError, match=message):
        search(Task(endless, 3, 2), out="here", **arguments)
    assert not Path("here").exists()


def test_a_name_that_both_have_must_say_whose_it_is():
    task = Task(lambda network, k=3: Outcome(0, 0), 1, 1)
    with pytest.raises(InputError, match=r"task\.k or search\.k"):
        search(task, k=5)
    plan = make_plan(task, settings={"task.k": 5, "search.k": 7})[1]
    assert (plan.settings["k"], plan.config["Novelty"]["k"]) == (5, 7)


def test_a_generator_needs_noisy():
    with pytest.raises(InputError, match="noisy=True"):
        Task(lambda network, rng: Outcome(0, 0), 1, 1)


def test_setting_a_threshold_turns_it_on():
    assert len(search(Task(endless, 3, 2), seed=1, evaluations=500, threshold=5).archive) == 0


def test_a_whole_config_gets_none_of_our_tuning_and_a_partial_one_keeps_it():
    task = Task(lambda network: Outcome(0, 0), 2, 1)
    Path("partial").write_text("[NEAT]\npop_size = 30\nseed = 7  # note\n")
    partial = make_plan(task, config="partial")[1]
    whole = make_plan(task, config=ROOT / "config-xor")[1]
    assert (partial.seed, partial.config["NEAT"]["pop_size"]) == (7, 30)
    assert partial.config["DefaultReproduction"]["mutation_only_prob"] > 0
    assert whole.config["DefaultReproduction"]["mutation_only_prob"] == 0
    assert whole.config["DefaultSpeciesSet"]["target_species"] == 0
    assert search(task, config=ROOT / "config-xor", evaluations=400).evaluations == 400
