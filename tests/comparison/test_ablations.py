"""Each ablation removes what it says, and full NEAT, watched the same way, has it."""

from functools import cache
from types import SimpleNamespace

import pytest

from neat_novelty import Outcome, Task
from neat_novelty.comparison.ablations import ABLATIONS
from neat_novelty.runner.loop.search import Search
from neat_novelty.runner.planning import make_plan

# Numbers are only inherited, so that a child's weights say who its parents were.
INHERITED = {"weight_mutate_rate": 0, "weight_replace_rate": 0}


def never_solved(network):
    outputs = network.activate([1.0, -0.5, 0.25])
    return Outcome(outputs, outputs[0])


SETUPS = {
    "paper": ("double-pole", "paper"),
    "blind": ("double-pole-blind", "paper"),
    "own": (Task(never_solved, inputs=3, outputs=2), "default"),
}


@cache
def watch(setup, variant):
    """Each generation's networks and number of species."""
    task, config = SETUPS[setup]
    lively = {"pop_size": 60, "node_add_prob": 0.2, "conn_add_prob": 0.3, **INHERITED}
    settings = lively | ABLATIONS[variant]
    search = Search(*make_plan(task, "random", 1, 10**6, config, None, True, settings))
    generations = []
    species = []
    for _ in range(12):
        generations.append(list(search.engine.evolver.ask().values()))
        species.append(len(search.engine.evolver.summary()["species"]))
        search.step()
    return SimpleNamespace(generations=generations, species=species)


def genes(network):
    return {link.innovation: w for link, w in zip(network.topology.links, network.weights)}


def hidden(network):
    return len(network.topology.nodes) - network.topology.outputs


def new_genes(run):
    first, *later = ({n for network in g for n in genes(network)} for g in run.generations)
    return set().union(*later) - first


def mixed_children(run):
    """How many children hold inherited weights that no single parent had together."""
    count = 0
    for parents, children in zip(run.generations, run.generations[1:]):
        owned = [set(genes(parent).items()) for parent in parents]
        pool = set().union(*owned)
        for child in children:
            inherited = set(genes(child).items()) & pool
            count += not any(inherited <= parent for parent in owned)
    return count


pytestmark = pytest.mark.parametrize("setup", SETUPS)


def test_full_neat_starts_small_grows_forms_species_and_mates(setup):
    run = watch(setup, "full")
    assert {hidden(network) for network in run.generations[0]} == {0}
    assert new_genes(run) and max(run.species) > 1 and mixed_children(run)


def test_no_growth_keeps_one_topology_of_ten_hidden_nodes(setup):
    run = watch(setup, "no-growth")
    shapes = {(n.topology.nodes, n.topology.links) for g in run.generations for n in g}
    assert len(shapes) == 1
    assert run.generations[-1][0].size["hidden"] == 10
    assert mixed_children(run)


def test_no_species_has_one_where_the_same_start_has_many(setup):
    run = watch(setup, "no-species")
    assert set(run.species) == {1}
    assert watch(setup, "random-initial").species[0] > 10
    assert new_genes(run) and mixed_children(run)


@pytest.mark.parametrize("variant", ["random-initial", "no-species"])
def test_a_random_start_has_one_to_ten_hidden_nodes_wired_at_random(setup, variant):
    run = watch(setup, variant)
    first = run.generations[0]
    assert {hidden(network) for network in first} == set(range(1, 11))
    assert len({frozenset(genes(network)) for network in first}) > 50
    assert new_genes(run)


def test_no_mating_gives_every_child_one_parent(setup):
    run = watch(setup, "no-mating")
    assert mixed_children(run) == 0
    assert new_genes(run) and max(run.species) > 1
