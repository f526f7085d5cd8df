"""Tasks that take a whole batch, and give arrays back."""

import numpy as np
import pytest

from neat_novelty import (
    Evolution,
    Network,
    NetworkBatch,
    Outcome,
    Substrate,
    Task,
    TaskError,
    compare,
    search,
)
from neat_novelty.runner.loop.search import Search
from neat_novelty.runner.planning import make_plan
from neat_novelty.runner.storage import folder as runs
from neat_novelty.scoring.methods import METHODS

BOUNDS = {"x": (0, 1), "y": (0, 1)}


def alone(network):
    x, y = network.activate([0.5, -1])
    return Outcome((x, y), -abs(x - y - 0.3), viable=x > 0.2)


def together(batch):
    points = batch.activate_many([[0.5, -1]])[:, 0]
    x, y = points.T
    return Outcome(points, -abs(x - y - 0.3), viable=x > 0.2)


def gusty(batch, rng):
    outcome = together(batch)
    return outcome._replace(objective=outcome.objective + rng.normal(0, 0.1, len(batch)))


@pytest.mark.parametrize("method", [method.name for method in METHODS])
def test_every_method_breeds_as_it_would_one_by_one(method):
    tasks = (
        Task(alone, 2, 2, behavior=BOUNDS),
        Task(together, 2, 2, behavior=BOUNDS, vectorized=True),
    )
    plain, vectorized = (search(task, method, 1, 1500, pop_size=30) for task in tasks)
    assert np.array_equal(plain.behaviors[:600], vectorized.behaviors[:600])
    assert alone(vectorized.champion).objective == vectorized.objective


def test_no_network_is_made_for_most_individuals(monkeypatch):
    made = []
    make = Network.__init__
    monkeypatch.setattr(Network, "__init__", lambda *arguments: made.append(make(*arguments)))
    search(Task(together, 2, 2, vectorized=True), "novelty", 1, 30_000, pop_size=3000)
    assert len(made) < 2000


def test_a_noisy_champion_is_measured_fairly():
    task = Task(gusty, 2, 2, noisy=True, vectorized=True)
    results = [search(task, "objective", seed, 3000) for seed in range(5)]
    truths = [alone(result.champion).objective for result in results]
    assert np.mean([result.objective for result in results]) == pytest.approx(
        np.mean(truths), abs=0.04
    )
    assert np.mean(truths) > -0.08


def test_a_solution_is_confirmed_and_settings_are_passed_on():
    def hit(batch, within=1.0):
        outcome = together(batch)
        return outcome._replace(solved=outcome.objective > -within)

    result = search(Task(hit, 2, 2, vectorized=True), "objective", 1, within=1e-3)
    assert result.solved and alone(result.champion).objective > -1e-3


def test_vectors_come_as_rows_and_failed_trials_are_barred():
    def bowl(rows):
        assert type(rows) is np.ndarray and rows.shape[1] == 3
        objectives = np.where(rows[:, 0] > 0.5, -np.inf, -((rows - 0.7) ** 2).sum(axis=1))
        rows[:] = 0  # its own copy
        return objectives

    result = search(Task(bowl, parameters=3, vectorized=True), "objective", 1, 5000)
    assert result.champion == pytest.approx([0.5, 0.7, 0.7], abs=0.05)


def test_a_subclass_and_a_substrate_get_batches_too():
    class Painted(Task):
        inputs, outputs, vectorized = 2, 2, True
        substrate = Substrate([-1, 1], [-1, 1])

        def evaluate_population(self, batch, seeds):
            assert isinstance(batch, NetworkBatch) and batch[0].cppn
            return together(batch)

    result = search(Painted(), "objective", 1, 600, pop_size=20)
    assert alone(result.champion).objective == pytest.approx(result.objective, abs=1e-12)


@pytest.mark.parametrize("noisy", [False, True])
def test_a_saved_search_goes_on_exactly(tmp_path, noisy):
    task = Task(gusty if noisy else together, 2, 2, noisy=noisy, vectorized=True)
    run = Search(*make_plan(task, "novelty", 1, 2000, settings={"pop_size": 30}))
    for _ in range(5):
        run.step()
    runs.save_state(tmp_path, run.plan, run.state())
    resumed = runs.load_search(tmp_path, run.task, run.plan)
    for one in run, resumed:
        while one.running:
            one.step()
    assert run.result().history == resumed.result().history


def test_compare_takes_it():
    task = Task(together, 2, 2, vectorized=True, has_goal=False)
    comparison = compare(task, methods=["objective"], runs=2, seed=1, evaluations=600, workers=1)
    assert comparison.records()[0]["objective"] == search(task, "objective", 1, 600).objective


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        (lambda o: o._replace(behavior=tuple(o.behavior.T)), "np.column_stack"),
        (lambda o: o.objective[:, None], r"objective must have one value .* shape is \(150, 1\)"),
        (lambda o: o._replace(solved=o.objective.max() > -9), "solved must have one value for"),
        (lambda o: o._replace(objective=o.objective.mean()), "objective must have one value for"),
        (lambda o: (o.behavior, o.objective), r"Outcome\(behavior, objective\) of arrays"),
        (lambda o: o.objective * np.nan, "objective must be one finite number"),
        (lambda o: None, "an array of objectives$"),
    ],
)
def test_misshapen_arrays_are_explained(returned, message):
    with pytest.raises(TaskError, match=message):
        search(Task(lambda batch: returned(together(batch)), 2, 2, vectorized=True), "objective")


def test_a_fixed_size_and_a_forgotten_flag_are_explained():
    with pytest.raises(TaskError, match=r"sizes vary: ask each for its len\(\)"):
        search(Task(lambda batch: np.arange(150), 2, 2, vectorized=True), "objective")
    with pytest.raises(TaskError, match="give Task vectorized=True"):
        search(Task(lambda batch: np.zeros(len(batch)), 2, 2), "objective")


def test_a_short_noisy_run_says_why_it_has_no_repertoire_and_nothing_of_rivals():
    task = Task(gusty, 2, 2, behavior=BOUNDS, noisy=True, vectorized=True)
    result = search(task, "map-elites", 1, 1200)
    assert not result.repertoire
    assert "too short" in str(result.remarks) and "rivals" not in str(result.remarks)


@pytest.mark.parametrize("method", ["novelty", "objective"])
def test_tell_takes_arrays_in_the_order_of_the_list(method):
    by_list, by_arrays = (Evolution(inputs=2, outputs=2, method=method, seed=1) for _ in range(2))
    for _ in range(4):
        outcomes = list(map(alone, by_list.ask()))
        by_list.tell(outcomes if method == "novelty" else [one.objective for one in outcomes])
        networks = by_arrays.ask()
        np.random.default_rng(0).shuffle(networks)
        outcome = together(NetworkBatch(networks))
        by_arrays.tell(outcome if method == "novelty" else outcome.objective)
    assert by_list.result().history == by_arrays.result().history
