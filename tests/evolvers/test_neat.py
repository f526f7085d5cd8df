"""Our NEAT over whole generations: selection, species, and the networks that it makes."""

import random
from graphlib import TopologicalSorter

import neat
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neat_novelty import Network, Outcome, Task
from neat_novelty.evolvers.neat.evolver import Neat
from neat_novelty.evolvers.neat.reproduction import apportion
from neat_novelty.evolvers.stock_neat import to_stock_genome
from neat_novelty.networks import compiled, neat_config
from neat_novelty.networks.opcodes import ACTIVATIONS, AGGREGATIONS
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
CLASSIC = dict.fromkeys(["new_node_inputs", "node_delete_rate", "size_cost", "scale_to_inputs"], 0)
CLASSIC |= {"mate_blend_prob": 0, "mate_only_prob": 0, "mutate_power_spread": 1}
STILL = {"weight_mutate_rate": 0, "bias_mutate_rate": 0, "node_add_prob": 0, "conn_add_prob": 0}
ALL_BREED = {"survival_threshold": 1, "mutation_only_prob": 0, "elitism": 0, "elite_share": 0}


def config_of(recurrent=False, **changes):
    task = Task(lambda network: Outcome(0, 0), 3, 2, recurrent=recurrent)
    task, plan = make_plan(task, settings=CLASSIC | changes)
    return task, plan.config


def evolver(seed=0, generations=0, recurrent=False, **changes):
    made, rng = Neat(*config_of(recurrent, **changes), seed), np.random.default_rng(seed)
    for _ in range(generations):
        made.tell(rng.random(len(made.ask())))
    return made


def stock_config(recurrent=False, **changes):
    config, known = config_of(recurrent, **changes)[1], neat_config.SCHEMA
    stated = {s: {k: config[s][k] for k in known[s] if k in config[s]} for s in known}
    stated["DefaultReproduction"]["min_species_size"] = 1
    return neat_config.build_config(stated)


def weights_of(population):
    return np.array([network.weights[:6] for network in population.ask().values()])


def with_weights(population, weights):
    """Make a generation with no hidden nodes, whose i-th genome has only the i-th weight."""
    networks = list(population.ask().values())
    for network, weight in zip(networks, weights, strict=True):
        network.weights[:] = weight
    population.population.species = []
    population.adopt(networks)


@settings(max_examples=20)
@given(st.integers(0, 10_000), st.booleans())
def test_networks_agree_with_neat_python(seed, recurrent):
    # exp and the powers overflow in a cycle, in neat-python too.
    tame = [a for a in ACTIVATIONS if not recurrent or a not in ("square", "cube", "exp")]
    functions = {"activation_options": tame, "aggregation_options": list(AGGREGATIONS)}
    functions |= {"activation_mutate_rate": 0.2, "aggregation_mutate_rate": 0.2}
    config = stock_config(recurrent, **functions)
    stock = neat.nn.RecurrentNetwork if recurrent else neat.nn.FeedForwardNetwork
    for ours in evolver(seed, 8, recurrent, **RESTLESS, **functions).ask().values():
        theirs = stock.create(to_stock_genome(ours), config)
        for inputs in np.random.default_rng(seed).normal(size=(3, 3)).tolist():
            assert ours.activate(inputs) == theirs.activate(inputs)


CHANCE = st.sampled_from([0, 0.1, 0.5, 1])
SETTINGS = st.fixed_dictionaries(
    dict.fromkeys(
        ["node_add_prob", "conn_add_prob", "node_delete_prob", "conn_delete_prob"], CHANCE
    )
    | dict.fromkeys(["enabled_mutate_rate", "node_delete_rate", "mate_blend_prob"], CHANCE)
    | dict.fromkeys(["interspecies_mate_prob", "weight_replace_rate"], CHANCE)
    | dict.fromkeys(["recurrent", "links_from_outputs", "scale_to_inputs"], st.booleans())
    | dict.fromkeys(["single_structural_mutation", "self_adaptive"], st.booleans())
    | {
        "new_node_inputs": st.sampled_from([0, 1, 3, 9]),
        "num_hidden_max": st.sampled_from([0, 3]),
        "enabled_default": st.sampled_from(["true", "false", "random"]),
        "speciation": st.sampled_from(["paper", "neat-python"]),
        "initial_connection": st.sampled_from(["full_direct", "unconnected", "partial_direct 0.5"]),
    }
)


@settings(max_examples=60)
@given(st.integers(0, 10_000), SETTINGS)
def test_every_child_is_a_sound_genome(seed, changes):
    population = evolver(seed, pop_size=10, weight_max_value=2, **changes)
    ends_of = {}
    for _ in range(12):
        population.tell(np.random.default_rng(seed).random(10))
        for child in population.ask().values():
            topology = child.topology
            # The loader refuses missing or repeated nodes, repeated links and numbers that are NaN.
            loaded = Network.from_data(child.to_data())
            assert loaded.topology.code.tolist() == topology.code.tolist()
            assert (child.weights <= 2).all()
            order = TopologicalSorter()
            for link in topology.links:
                assert ends_of.setdefault(link.innovation, link.ends) == link.ends
                order.add(link.target, link.source)
            if topology.kind == "feed-forward":  # no cycle, even were every link enabled
                order.prepare()


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_each_compiled_activation(name):
    function = neat.activations.ActivationFunctionSet().get(name)
    for z in -70.0, -1.5, -0.2, 0.0, 0.3, 4.0, 70.0:
        assert compiled.activation(ACTIVATIONS.index(name), z) == pytest.approx(function(z))


@pytest.mark.parametrize("fitter_is_first", [True, False])
def test_in_a_generation_each_couples_child_has_the_shape_of_the_fitter(fitter_is_first):
    ours = evolver(pop_size=1000, target_species=1, **STILL, **ALL_BREED)
    whole = next(iter(ours.ask().values()))
    lesser = whole.to_data()
    del lesser["connections"][0]
    ours.adopt([ours.imported(one) for one in (whole, Network.from_data(lesser))] * 500)
    ours.tell(np.tile([2.0, 1.0] if fitter_is_first else [1.0, 2.0], 500))
    share = np.mean([len(child.topology.links) == 6 for child in ours.ask().values()])
    # Three couples in four have at least one parent of the fitter kind.
    assert share == pytest.approx(0.75 if fitter_is_first else 0.25, abs=0.05)


def test_the_share_of_children_with_one_parent():
    population = evolver(pop_size=2000, **STILL, **ALL_BREED | {"mutation_only_prob": 0.3})
    before = set(map(tuple, weights_of(population)))
    population.tell(np.ones(2000))
    copies = np.mean([tuple(row) in before for row in weights_of(population)])
    assert copies == pytest.approx(0.3 + 0.7 / 32, abs=0.03)  # a cross may take all six from one


def test_the_share_of_crosses_that_are_not_mutated():
    changes = {"weight_mutate_rate": 1, "mate_only_prob": 0.4, "target_species": 1}
    population = evolver(pop_size=2000, **STILL | ALL_BREED | changes)
    before = weights_of(population)
    population.tell(np.ones(2000))
    assert np.isin(weights_of(population), before).mean() == pytest.approx(0.4, abs=0.03)


def test_the_share_of_mates_from_a_random_species():
    changes = {"interspecies_mate_prob": 0.6, "target_species": 0}
    population = evolver(pop_size=2000, **STILL, **ALL_BREED, **changes)
    with_weights(population, [-8, 8] * 1000)
    population.tell(np.ones(2000))
    mixed = np.ptp(weights_of(population), axis=1) > 0
    assert mixed.mean() == pytest.approx(0.6 / 2 * 31 / 32, abs=0.03)


def test_only_the_fittest_share_breed_and_the_elites_go_on_unchanged():
    changes = {"survival_threshold": 0.3, "elite_share": 0.1, "target_species": 1}
    population = evolver(pop_size=100, **STILL, **changes)
    with_weights(population, np.arange(100) / 100)
    before = dict(population.ask())
    population.tell(np.arange(100.0))
    assert weights_of(population).min() == 0.7
    kept = {key: network for key, network in population.ask().items() if key in before}
    assert sorted(kept) == sorted(before)[90:]
    assert all(network.to_data() == before[key].to_data() for key, network in kept.items())


def test_the_same_split_in_one_generation_gets_the_same_markings():
    grown = evolver(generations=1, node_add_prob=1, conn_add_prob=0).ask().values()
    assert len({network.topology.links for network in grown}) == 1 + 6  # elites, and six splits


def test_fitness_sharing_follows_each_species_mean():
    population = evolver(pop_size=100, target_species=0, compatibility_threshold=3, **STILL)
    with_weights(population, [-8] * 90 + [8] * 10)
    population.tell(np.array([1.0] * 90 + [3.0] * 10))
    assert (weights_of(population)[:, 0] > 0).sum() == 75


def test_a_species_that_sets_no_record_is_removed():
    population = evolver(pop_size=20, target_species=0, max_stagnation=3, **STILL)
    with_weights(population, [-8, 8] * 10)
    counts = []
    for generation in range(5):
        population.tell(np.where(weights_of(population)[:, 0] > 0, 1 + generation / 100, 1))
        counts.append(len(population.summary()["species"]))
    assert counts == [2, 2, 2, 1, 1]
    assert weights_of(population).min() == 8


@given(st.lists(st.floats(0, 1e6), min_size=1, max_size=30), st.integers(2, 99), st.integers(0, 5))
def test_apportion_fills_the_population(shares, total, least):
    counts = apportion(shares, total, least)
    assert sum(counts) == total
    assert min(counts) >= min(least, total // len(shares))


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
    size = len(population.ask())
    for generation in range(25):
        before = set(population.ask())
        population.tell(np.full(size, -float(generation)))
        assert len(population.ask()) == size
        assert set(population.ask()) - before


def test_the_barred_leave_no_descendants():
    population = evolver(**STILL)
    chosen = weights_of(population)[70]
    population.tell(np.where(np.arange(150) == 70, 1.0, -np.inf))
    assert (weights_of(population) == chosen).all()


@pytest.mark.parametrize(
    "wiring",
    ["unconnected", "full_direct", "full_nodirect", "fs_neat_hidden", "partial_direct 0.5"],
)
@pytest.mark.parametrize("recurrent", [False, True])
def test_first_genomes_have_as_many_links_as_neat_pythons(wiring, recurrent):
    changes = {"initial_connection": wiring, "num_hidden": 2}
    theirs = neat.Population(stock_config(recurrent, **changes), seed=0).population[1]
    ours = evolver(recurrent=recurrent, **changes).ask().values()
    assert {to_stock_genome(network).size() for network in ours} == {theirs.size()}


def test_the_summary_gives_the_mean_size_of_the_networks():
    population = evolver(generations=10, **RESTLESS)
    sizes = [Network.from_data(one.to_data()).size for one in population.ask().values()]
    for name in "hidden", "connections":
        mean = np.mean([size[name] for size in sizes])
        assert population.summary()[name] == pytest.approx(mean, abs=1e-3)


def test_the_global_generator_is_left_alone():
    before = random.getstate()
    evolver(generations=3, **RESTLESS)
    assert random.getstate() == before
