import numpy as np
import pytest

from neat_novelty import InputError, Outcome, Task, search
from neat_novelty.evolvers.neat.adaptation import Rates, identify_values, with_rates
from neat_novelty.runner.loop.search import Search
from neat_novelty.runner.planning import make_plan
from neat_novelty.runner.storage import folder as runs

FIXED = {"node_add_prob": 0, "conn_add_prob": 0, "node_delete_prob": 0, "conn_delete_prob": 0}
FIXED |= {"weight_replace_rate": 0, "mutate_power_spread": 0, "weight_mutate_genome_prob": 1}
FIXED |= {"scale_to_inputs": False}
FIXED |= {"weight_mutate_rate": 0.4, "weight_mutate_power": 0.1, "self_adaptive": True}
# Only mutation refines the weights. Averaging two parents would do so too, with any step.
PLAIN = {"bias_mutate_rate": 0, "size_cost": 0, "node_delete_rate": 0, "target_species": 1}
PLAIN |= {"elite_share": 0, "mate_only_prob": 0, "mate_blend_prob": 0}


def aim(network):
    miss = np.abs(network.weights - 0.5)
    return Outcome(network.activate([0.3] * 4), -float(miss.sum()))


TASK = Task(aim, 4, 2, behavior={"x": (0, 1), "y": (0, 1)})


def started(method="objective", seed=1, **settings):
    settings = FIXED | {"pop_size": 30} | settings
    return Search(*make_plan(TASK, method, seed, 10_000, settings=settings))


def test_a_numbers_pair_scales_its_chance_and_its_step():
    evolver = started().engine.evolver
    parent = next(iter(evolver.ask().values()))
    pairs = np.array([[1, 1], [0.25, 5], [1, 1]])
    parent = with_rates(parent, Rates(pairs, {int(identify_values(parent)[0]): 1}))
    steps = np.array(
        [child.weights - parent.weights for child in evolver.children([[parent]] * 3000)]
    )
    assert (steps != 0).mean(axis=0)[[0, 3]] == pytest.approx([0.1, 0.4], abs=0.03)
    sizes = [np.abs(column[column != 0]).mean() for column in steps.T[[0, 3]]]
    assert sizes == pytest.approx(np.array([0.5, 0.1]) * np.sqrt(2 / np.pi), rel=0.2)


def test_steps_shrink_near_a_peak_and_so_come_nearer_to_it():
    def end_and_step(adaptive, seed):
        run = started(seed=seed, self_adaptive=adaptive, weight_mutate_power=0.5, **PLAIN)
        for _ in range(80):
            run.step()
        parents = [*run.engine.evolver.ask().values()] * 9
        moves = [
            a.weights - b.weights
            for a, b in zip(parents, run.engine.evolver.children([*zip(parents)]))
        ]
        return -run.record.champion.objective, np.median(np.abs(moves).sum(axis=1))

    fixed, adaptive = (
        np.median([end_and_step(on, seed) for seed in range(3)], axis=0) for on in (False, True)
    )
    assert (adaptive < fixed / (2, 3)).all()


@pytest.mark.parametrize("method", ["novelty", "map-elites"])
def test_rates_survive_a_checkpoint(method, tmp_path):
    run = started(method, node_add_prob=0.3, conn_delete_prob=0.2)
    for _ in range(5):
        run.step()
    runs.save_state(tmp_path, run.plan, run.state())
    resumed = runs.load_search(tmp_path, run.task, run.plan)
    for _ in range(3):
        run.step()
        resumed.step()
    assert np.array_equal(run.result().behaviors, resumed.result().behaviors)


def test_a_substrate_refuses_it():
    with pytest.raises(InputError, match="--encoding neat"):
        search("quadruped", self_adaptive=True)
