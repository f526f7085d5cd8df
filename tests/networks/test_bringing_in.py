"""What people bring from their own neat-python scripts: winners, old or new, and a Config."""

import math
import pickle
import re
from pathlib import Path

import neat
import numpy as np
import pytest

import neat_novelty
from neat_novelty import Evolution, Network, Outcome, Task, compare, search
from neat_novelty.errors import InputError
from neat_novelty.lab.xor import LabNetwork
from neat_novelty.lab.xor_config import CONFIG_XOR

STOCK = neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation


def config_file(**changes):
    """Writes config-xor with these changes as "mine", and returns neat-python's reading of it."""
    text = CONFIG_XOR.read_text()
    for name, value in changes.items():
        text, count = re.subn(rf"(?m)^{name} .*", f"{name} = {value}", text)
        assert count == 1
    Path("mine").write_text(text)
    return neat.Config(*STOCK, "mine")


@pytest.mark.parametrize("feed_forward", [True, False])
def test_a_winner_of_an_earlier_neat_python_runs_is_saved_and_starts_a_search(feed_forward):
    config = config_file(num_hidden=2, feed_forward=feed_forward)
    winner = neat.Population(config, seed=1).population[1]
    # All that the genes of neat-python 0.92 have.
    had = {"key", "weight", "enabled", "bias", "response", "activation", "aggregation"}
    for gene in *winner.nodes.values(), *winner.connections.values():
        gene.__dict__ = {name: value for name, value in vars(gene).items() if name in had}
    stock = neat.nn.FeedForwardNetwork if feed_forward else neat.nn.RecurrentNetwork
    Network.from_genome(winner, config).save("winner.json")
    network = Network.load("winner.json")
    stock_network = stock.create(winner, config)
    for case in (0, 1), (1, 1), (0.1, 0):
        assert network.activate(case) == pytest.approx(stock_network.activate(case), rel=1e-12)
    assert len({link.innovation for link in network.topology.links}) == len(winner.connections)
    assert search("xor", "objective", 1, 300, config=config, start=network).generations == 2


def test_the_refusal_of_a_pickled_winner_names_a_way_in_that_works():
    config = config_file()
    winner = neat.Population(config, seed=1).population[1]
    Path("winner.pkl").write_bytes(pickle.dumps(winner))
    with pytest.raises(InputError, match="never opened") as refusal:
        Network.load("winner.pkl")
    (line,) = str(refusal.value).splitlines()
    way_in = re.search(r"neat_novelty\.Network.*\)", line)[0]
    exec(f"import neat_novelty; {way_in}", {"winner": winner, "config": config})
    expected = neat.nn.FeedForwardNetwork.create(winner, config).activate([0, 1])
    assert Network.load("winner.json").activate([0, 1]) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("task", ["xor", Task(lambda network: network.activate([0, 1])[0], 2, 1)])
@pytest.mark.parametrize("wiring", ["full_direct", "partial_direct 0.6"])
def test_a_config_object_gives_the_run_of_its_file(task, wiring):
    config = config_file(initial_connection=wiring, activation_options="sigmoid tanh")
    config.pop_size = 30  # a change made in Python counts
    config_file(initial_connection=wiring, activation_options="sigmoid tanh", pop_size=30)
    for given, out in (config, "object"), ("mine", "file"):
        search(task, "objective", 1, 120, config=given, out=out)
    for name in "config.ini", "champion.json":
        found, expected = (Path(out, name).read_text().splitlines() for out in ("object", "file"))
        assert sorted(found) == sorted(expected)


def test_evolution_and_compare_take_one_too():
    config = config_file(pop_size=12)
    assert len(Evolution(inputs=2, outputs=1, config=config).ask()) == 12
    comparison = compare("xor", "objective", runs=2, evaluations=24, config=config, seed=1)
    assert comparison.samples[0].plan.config["NEAT"]["pop_size"] == 12


def test_a_config_with_code_of_its_own_is_refused():
    config = config_file()
    config.genome_config.add_activation("spare", lambda z: z)  # no node can have it
    search("xor", seed=1, evaluations=150, config=config)
    config.genome_config.add_activation("sigmoid", lambda z: z)
    config.genome_type = type("MyGenome", (neat.DefaultGenome,), {})
    with pytest.raises(InputError, match="your own MyGenome and sigmoid"):
        search("xor", config=config)


def test_a_config_object_is_checked_as_a_file_is():
    config = config_file()
    config.genome_config.node_add_prob = 7
    with pytest.raises(InputError, match=r"neat.Config, \[DefaultGenome\]: node_add_prob must"):
        search("xor", config=config)


@pytest.mark.parametrize("config", [{"pop_size": 10}, 7, ["mine"]])
def test_anything_else_is_told_what_config_takes(config):
    with pytest.raises(InputError, match=r"a file's name, 'paper' or a neat\.Config"):
        search("xor", config=config)


def timed_config(**changes):
    """A config whose nodes start with time constants of 1, as all do, and then evolve them."""
    config = config_file(**{"feed_forward": False} | changes)
    config.genome_config.time_constant_mutate_rate = 0.8
    config.genome_config.time_constant_mutate_power = 0.2
    config.genome_config.time_constant_min_value = 0.3
    return config


def test_a_ctrnn_keeps_its_time_constants():
    config = timed_config()
    genome = neat.Population(config, seed=1).population[1]
    genome.nodes[0].bias = 60.0  # so that the sigmoid gives 1, whatever the inputs
    Network.from_genome(genome, config).save("winner.json")
    network = Network.load("winner.json")
    outputs = [network.activate([0, 0])[0] for _ in range(10)]
    assert outputs[-1] == pytest.approx(1 - math.exp(-0.1))
    task = Task(lambda network: network.activate([0, 1])[0], 2, 1, ctrnn=True)
    assert search(task, "objective", 1, 20, config=config, start=network).generations == 1


@pytest.mark.parametrize("feed_forward", [True, False])
def test_a_ctrnn_follows_neat_pythons_own(feed_forward):
    config = timed_config(feed_forward=feed_forward, num_hidden=2, conn_delete_prob=0.9)
    unfed = 0
    for genome in list(neat.Population(config, seed=1).population.values())[:12]:
        for _ in range(6):
            genome.mutate(config.genome_config)
        fed = {link.key[1] for link in genome.connections.values() if link.enabled}
        unfed += len(set(genome.nodes) - fed)
        ours = Network.from_genome(genome, config)
        outputs = [ours.activate([1, -1]) for _ in range(50)]
        # neat-python advances two copies of the state in turn, so it needs twice the time.
        expected = neat.ctrnn.CTRNN.create(genome, config).advance([1, -1], 1.0, 0.002)
        assert outputs[-1] == pytest.approx(expected, abs=0.02)
    assert unfed


def test_the_kind_follows_the_time_constants_unless_it_is_given():
    plain = config_file(feed_forward=False)
    genome = neat.Population(plain, seed=1).population[1]
    assert Network.from_genome(genome, plain).topology.kind == "recurrent"
    assert Network.from_genome(genome, plain, ctrnn=True).topology.kind == "ctrnn"
    assert Network.from_genome(genome, timed_config(), ctrnn=False).topology.kind == "recurrent"
    genome.nodes[0].time_constant = 0.2
    assert Network.from_genome(genome, plain).topology.kind == "ctrnn"


def test_xor_has_no_ctrnns():
    config = timed_config(feed_forward=True)
    genome = neat.Population(config, seed=1).population[1]
    assert LabNetwork.from_genome(genome, config).topology.kind == "feed-forward"
    assert search("xor", "objective", 1, 10, config=config).network.topology.kind == "feed-forward"


def xor_outputs(network):
    return [network.activate(case)[0] for case in ((0, 0), (0, 1), (1, 0), (1, 1))]


@pytest.mark.parametrize("form", ["file", "population", "dict", "values", "list", "pairs", "one"])
def test_the_advice_for_starting_from_a_checkpoint_works(form, monkeypatch):
    def evaluate_genomes(genomes, config):
        for _, genome in genomes:
            genome.fitness = xor_outputs(neat.nn.FeedForwardNetwork.create(genome, config))[1]

    config = config_file(pop_size=20, node_add_prob=0.5, conn_add_prob=0.5)
    old = neat.Population(config, seed=1)
    old.add_reporter(neat.Checkpointer(5))
    old.run(evaluate_genomes, 5)
    genomes = old.population
    forms = {"file": "neat-checkpoint-5", "population": old, "dict": genomes}
    forms |= {"values": genomes.values(), "list": list(genomes.values())}
    forms |= {"pairs": list(genomes.items()), "one": old.best_genome}
    task = Task(lambda network: Outcome(xor_outputs(network), 0), 2, 1, noisy=False)
    with monkeypatch.context() as patch, pytest.raises(InputError) as refusal:
        patch.delattr(pickle, "load")
        patch.delattr(pickle, "loads")
        search(task, start=forms[form])

    (line,) = str(refusal.value).splitlines()
    names = {"neat": neat, "neat_novelty": neat_novelty, "FILE": "neat-checkpoint-5"}
    names["population"] = eval(re.search(r"neat\.Checkpointer\S*FILE\)", line)[0], names)
    start = eval(re.search(r"start=(\[.*from_genome.*\])", line)[1], names)
    result = search(task, seed=1, evaluations=400, start=start)
    networks = [neat.nn.FeedForwardNetwork.create(genome, config) for genome in genomes.values()]
    expected = np.array([xor_outputs(network) for network in networks])
    assert result.behaviors[: len(genomes)] == pytest.approx(expected)
