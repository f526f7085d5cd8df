"""Growth under the defaults for a user's own task."""

import operator

import numpy as np
import pytest

from neat_novelty import Outcome, Primitives, Task, search
from neat_novelty.evolvers.neat.evolver import Neat
from neat_novelty.evolvers.selection import find_repeats, penalize_size
from neat_novelty.runner.planning import make_plan


def test_size_costs_rank_only_past_what_is_free():
    fitness = np.array([1.0, 2.0, 3.0, 400.0, -np.inf])
    adjusted = penalize_size(fitness, [1, 10, 15, 99, 1], free=10, cost=0.1)
    # The ranks are 0.2, 0.4, 0.6 and 0.8. The third pays 0.5, and the fittest is spared.
    assert np.argsort(adjusted).tolist() == [4, 2, 0, 1, 3] and adjusted[4] == -np.inf
    assert adjusted[1] - adjusted[2] == pytest.approx(0.3)


def test_all_but_the_newest_of_equals_are_repeats():
    assert find_repeats(np.array([1.0, 2, 1, 3, 1, 2])).tolist() == [1, 1, 1, 0, 0, 0]


def test_networks_stop_growing_where_size_does_not_help():
    task = Task(lambda network: Outcome(network.activate([1, 0.5]), 0), 2, 2)
    history = search(task, "novelty", 1, 12_000, pop_size=40).history
    assert len(history) > 300 and max(row["connections"] for row in history) < 60


def test_programs_stop_growing_where_size_does_not_help():
    primitives = Primitives({"add": operator.add, "sub": operator.sub}, inputs=["x"])
    task = Task(lambda program: Outcome(program.run(1) % 7, 0), primitives=primitives)
    assert search(task, "novelty", 1, 5000, pop_size=60).history[-1]["mean_nodes"] < 70


def test_a_node_beside_a_link_keeps_the_link_and_pruning_spares_the_first_nodes():
    changes = {"num_hidden": 2, "node_add_prob": 1, "conn_add_prob": 0, "node_delete_rate": 1}
    task, plan = make_plan(Task(lambda _: Outcome(0, 0), 4, 1), settings=changes)
    evolver = Neat(task, plan.config, 1)
    first = next(iter(evolver.ask().values()))
    for child in map(evolver.mutant, evolver.children([[first]] * 10)):
        old, new = first.topology, child.topology
        assert new.nodes[:-1] == old.nodes and new.links[: len(old.links)] == old.links
        added = new.links[len(old.links) :]
        assert [link.target == new.nodes[-1].key for link in added] == [True] * 3 + [False]
