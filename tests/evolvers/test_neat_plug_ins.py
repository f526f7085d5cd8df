"""Our genome, reproduction, species and stagnation plug-ins, and the networks that they make."""

import random

import neat
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neat_novelty import Network, Outcome, Task
from neat_novelty.evolvers.neat.evolver import Neat
from neat_novelty.evolvers.neat.genome import Genome, Structure
from neat_novelty.evolvers.neat.reproduction import apportion
from neat_novelty.evolvers.neat.species import GeneTable
from neat_novelty.evolvers.neat.variation import Parents, breed
from neat_novelty.networks import compiled
from neat_novelty.networks.opcodes import ACTIVATIONS, AGGREGATIONS
from neat_novelty.networks.topology import Link, Node
from neat_novelty.runner.planning import make_plan

RESTLESS = {
    "pop_size": 12,
    "node_add_prob": 0.5,
    "conn_add_prob": 0.9,
    "node_delete_prob": 0.1,
    "conn_delete_prob": 0.2,
    "enabled_mutate_rate": 0.1,
    "response_mutate_rate": 0.3,
    "response_mutate_power": 0.3,
}
# NEAT's own operators, without what a user's task gets by default.
CLASSIC = dict.fromkeys(["new_node_inputs", "node_delete_rate", "size_cost"], 0)
CLASSIC |= {"mate_blend_prob": 0, "mate_only_prob": 0, "mutate_power_spread": 1}


def evolver(seed=0, generations=0, recurrent=False, **changes):
    task = Task(lambda network: Outcome(0, 0), 3, 2, recurrent=recurrent)
    task, plan = make_plan(task, seed=seed, settings=CLASSIC | changes)
    evolver, rng = Neat(task, plan.config, seed), np.random.default_rng(seed)
    for _ in range(generations):
        evolver.tell(rng.random(len(evolver.population.population)))
    return evolver


def genome_with(weights, disabled=()):
    """A genome with these weights by innovation number."""
    links = tuple(Link(-n, 0, n not in disabled, n) for n in weights)
    structure = Structure("feed-forward", 10, 1, (Node(0),), links)
    return Genome(0, structure, np.array([*weights.values(), 0, 1, 1], dtype=float))


@settings(max_examples=20)
@given(st.integers(0, 10_000), st.booleans())
def test_networks_agree_with_neat_python(seed, recurrent):
    # exp and the powers overflow in a cycle, in neat-python too.
    tame = [a for a in ACTIVATIONS if not recurrent or a not in ("square", "cube", "exp")]
    functions = {"activation_options": tame, "aggregation_options": list(AGGREGATIONS)}
    functions |= {"activation_mutate_rate": 0.2, "aggregation_mutate_rate": 0.2}
    population = evolver(seed, 8, recurrent, **RESTLESS, **functions).population
    stock = neat.nn.RecurrentNetwork if recurrent else neat.nn.FeedForwardNetwork
    for genome in population.population.values():
        theirs, ours = stock.create(genome, population.config), genome.network()
        code = ours.topology.code
        state, scratch = np.zeros(code[3]), np.zeros(code[3])
        for inputs in np.random.default_rng(seed).normal(size=(3, 3)).tolist():
            expected = theirs.activate(inputs)
            assert ours.activate(inputs) == expected
            state[:3] = inputs
            compiled.activate(code, ours.values, state, scratch)
            assert state[3:5] == pytest.approx(expected, rel=1e-6, abs=1e-9)


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_each_compiled_activation(name):
    function = neat.activations.ActivationFunctionSet().get(name)
    for z in -70.0, -1.5, -0.2, 0.0, 0.3, 4.0, 70.0:
        assert compiled.activation(ACTIVATIONS.index(name), z) == pytest.approx(function(z))


def test_the_papers_distance_by_hand():
    config = evolver(
        compatibility_excess_coefficient=10,
        compatibility_disjoint_coefficient=100,
        compatibility_weight_coefficient=2,
    ).genes
    config.innovation_tracker.global_counter = 10
    first, second = genome_with({1: 1, 2: 1, 4: 0}), genome_with({1: 2, 2: 4, 3: 0, 6: 0, 7: 0})
    # 6 and 7 are excess, 3 and 4 disjoint, and the matching weights differ by 1 and 3.
    assert GeneTable([first, second], config).distances(second).tolist() == [224, 0]
    assert GeneTable([first, second], config).distances(first).tolist() == [0, 224]
    config.compatibility_normalize = True
    assert GeneTable([first], config).distances(second).tolist() == [220 / 5 + 4]


def test_crossover_mixes_matching_genes_and_takes_the_rest_from_the_fitter():
    fitter, other = genome_with({1: 1, 2: 1, 4: 1}), genome_with({2: 2, 1: 3, 3: 9}, disabled=[2])
    children = breed([Parents(fitter, other, False)] * 2000, 1, evolver().genes)
    assert {tuple(child.structure.places) for child in children} == {(1, 2, 4)}
    weights = {tuple(child.values[:3]) for child in children}
    assert weights == {(1, 1, 1), (3, 1, 1), (1, 2, 1), (3, 2, 1)}
    assert np.mean([2 in c.structure.disabled for c in children]) == pytest.approx(0.75, abs=0.04)


@pytest.mark.parametrize("fitter_is_first", [True, False])
def test_in_a_generation_each_couples_child_has_the_shape_of_the_fitter(fitter_is_first):
    still = {"node_add_prob": 0, "conn_add_prob": 0, "node_delete_prob": 0, "conn_delete_prob": 0}
    all_breed = {"survival_threshold": 1, "mutation_only_prob": 0, "elitism": 0, "elite_share": 0}
    ours = evolver(pop_size=1000, target_species=1, **still, **all_breed)
    whole = next(iter(ours.ask().values()))
    lesser = whole.to_data()
    del lesser["connections"][0]
    ours.adopt([ours.imported(one) for one in (whole, Network.from_data(lesser))] * 500)
    ours.tell(np.tile([2.0, 1.0] if fitter_is_first else [1.0, 2.0], 500))
    share = np.mean([len(child.topology.links) == 6 for child in ours.ask().values()])
    # Three couples in four have at least one parent of the fitter kind.
    assert share == pytest.approx(0.75 if fitter_is_first else 0.25, abs=0.05)


def test_mutation_rates_and_limits():
    config = evolver(
        weight_mutate_genome_prob=0.8,
        weight_mutate_rate=1,
        weight_mutate_power=0.5,
        mutate_power_spread=0,
        weight_max_value=1.5,
        node_add_prob=0,
        conn_add_prob=0,
    ).genes
    parent = genome_with({1: 0})
    weights = np.array([c.values[0] for c in breed([Parents(parent, None)] * 5000, 1, config)])
    assert np.mean(weights != 0) == pytest.approx(0.8, abs=0.02)
    assert weights[weights != 0].std() == pytest.approx(0.5, abs=0.03)
    assert weights.max() == 1.5
    assert parent.values[0] == 0


@pytest.mark.parametrize(("share", "mixed"), [(1, False), (0, True)])
def test_mutation_only_children_have_one_parent(share, mixed):
    still = {"weight_mutate_rate": 0, "bias_mutate_rate": 0, "node_add_prob": 0, "conn_add_prob": 0}
    population = evolver(mutation_only_prob=share, **still)
    before = {tuple(genome.values) for genome in population.population.population.values()}
    population.tell(np.arange(150.0))
    assert (
        any(tuple(g.values) not in before for g in population.population.population.values())
        == mixed
    )


def test_the_same_split_in_one_generation_gets_the_same_markings():
    grown = evolver(generations=1, node_add_prob=1, conn_add_prob=0).population.population.values()
    assert len({genome.structure.links for genome in grown}) == 1 + 6  # elites, and six splits


def test_fitness_sharing_follows_each_species_mean():
    population = evolver(pop_size=100, target_species=0, compatibility_threshold=3)
    genomes = list(population.population.population.values())
    for index, genome in enumerate(genomes):  # 90 and 10, far apart
        genome.values[:6] = -8 if index < 90 else 8
    population.population.species.species.clear()
    population.population.species.speciate(
        population.population.config, population.population.population, 0
    )
    population.tell(np.array([1.0] * 90 + [3.0] * 10))
    assert sum(genome.values[0] > 0 for genome in population.population.population.values()) == 75


@given(st.lists(st.floats(0, 1e6), min_size=1, max_size=30), st.integers(2, 99), st.integers(0, 5))
def test_apportion_fills_the_population(shares, total, least):
    counts = apportion(np.array(shares), total, least)
    assert counts.sum() == total
    assert counts.min() >= min(least, total // len(shares))


@pytest.mark.parametrize("start", [0.01, 30])
def test_the_threshold_tracks_a_target_from_either_side(start):
    population = evolver(generations=50, target_species=8, compatibility_threshold=start)
    counts = []
    for _ in range(30):
        population.tell(np.ones(150))
        counts.append(len(population.summary()["species"]))
    assert 6 <= np.mean(counts) <= 11


@pytest.mark.parametrize(
    "hostile",
    [
        {"max_stagnation": 1, "species_elitism": 0},
        {"compatibility_threshold": 0, "target_species": 0, "min_species_size": 5, "elitism": 5},
        {"elitism": 1000, "target_species": 1},
        {"pop_size": 2, "initial_connection": "unconnected"},
        {"conn_delete_prob": 1, "node_delete_prob": 1, "single_structural_mutation": True},
    ],
)
def test_no_config_kills_the_population(hostile):
    population = evolver(**{"pop_size": 20} | hostile)
    size = len(population.population.population)
    for generation in range(25):
        before = set(population.population.population)
        population.tell(np.full(size, -float(generation)))
        assert len(population.population.population) == size
        assert set(population.population.population) - before


def test_the_barred_leave_no_descendants():
    population = evolver(weight_mutate_rate=0, node_add_prob=0, conn_add_prob=0)
    chosen = list(population.population.population.values())[70]
    population.tell(np.where(np.arange(150) == 70, 1.0, -np.inf))
    assert {tuple(g.values[:6]) for g in population.population.population.values()} == {
        tuple(chosen.values[:6])
    }


@pytest.mark.parametrize(
    "wiring",
    ["unconnected", "full_direct", "full_nodirect", "fs_neat_hidden", "partial_direct 0.5"],
)
@pytest.mark.parametrize("recurrent", [False, True])
def test_first_genomes_have_as_many_links_as_neat_pythons(wiring, recurrent):
    population = evolver(recurrent=recurrent, initial_connection=wiring, num_hidden=2)
    theirs = neat.DefaultGenome(0)
    theirs.configure_new(population.genes)
    assert {genome.size() for genome in population.population.population.values()} == {
        theirs.size()
    }


def test_the_global_generator_is_left_alone():
    before = random.getstate()
    evolver(generations=3, **RESTLESS)
    assert random.getstate() == before
