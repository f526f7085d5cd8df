"""Chromosome files, and the picture of a network."""

import functools
import json
import math
import pickle
import random
from pathlib import Path

import neat
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.collections import LineCollection
from neat.export import export_network_json

from neat_novelty.errors import InputError
from neat_novelty.lab.xor_config import load_xor_config
from neat_novelty.networks import loading
from neat_novelty.networks.neat_config import build_config
from neat_novelty.networks.network import Network
from neat_novelty.networks.opcodes import ACTIVATIONS, AGGREGATIONS, KINDS
from neat_novelty.networks.topology import Link, Node, Topology
from neat_novelty.plots import new_figure

SAMPLE = Path(__file__).parents[1] / "samples" / "chromosome-v1.json"


@st.composite
def networks(draw):
    kind = draw(st.sampled_from(KINDS))
    inputs = draw(st.integers(1, 3))
    outputs = draw(st.integers(1, 3))
    keys = [*range(outputs), *draw(st.lists(st.integers(3, 99), unique=True, max_size=4))]
    functions = st.tuples(st.sampled_from(ACTIVATIONS), st.sampled_from(AGGREGATIONS))
    nodes = tuple(Node(key, *draw(functions)) for key in keys)
    pairs = [(a, b) for a in (*range(-inputs, 0), *keys) for b in keys]
    pairs = [(a, b) for a, b in pairs if kind != "feed-forward" or a < 0 or a > b]
    chosen = draw(st.lists(st.sampled_from(pairs), unique=True, max_size=15))
    links = tuple(Link(*pair, draw(st.booleans()), draw(st.integers(0, 999))) for pair in chosen)
    values = [draw(st.floats(-1e9, 1e9)) for _ in links]
    values += [draw(st.floats(1e-3, 10)) for _ in range(3 * len(nodes))]
    return Network(Topology(kind, inputs, outputs, nodes, links), np.array(values))


@given(networks())
def test_any_network_comes_back_exactly(network):
    copy = Network.from_data(json.loads(json.dumps(network.to_data())))
    assert copy.topology.__reduce__() == network.topology.__reduce__()
    assert copy.values.tolist() == network.values.tolist()


def test_the_version_1_sample_computes_what_it_says():
    def sigmoid(z):
        return 1 / (1 + math.exp(-5 * z))

    network = Network.load(SAMPLE)
    network.save("copy")
    for a, b in (0, 0), (0, 1), (1, 1):
        expected = sigmoid(-1 + 2 * a + 2 * b - 4 * sigmoid(-3 + 2 * a + 2 * b))
        assert Network.load("copy").activate([a, b]) == pytest.approx([expected])


def test_the_description_marks_what_cannot_affect_the_output():
    lines = [" ".join(line.split()) for line in Network.load(SAMPLE).describe().splitlines()]
    assert "1 hidden node, 5 connections" in lines[0]
    assert "h7 -> out weight -4.000" in lines
    assert "h9 -> out weight +9.000 (disabled)" in lines
    assert "in1 -> h9 weight +1.000 (unused)" in lines
    assert "h9 bias +0.500 tanh of the max, response 2.000 (unused)" in lines


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "newer"),
        ("chromosome", "checkpoint", "not a neat-novelty chromosome"),
        ("feed-forward", "spiking", "'kind' must be one of"),
        ('"inputs": 2', '"inputs": 99999999999', "'inputs' must be from"),
        ('"inputs": 2', '"inputs": true', "whole number"),
        ('"outputs": 1', '"outputs": 2', "start with the outputs"),
        ('"nodes": [', '"nodes": [3, ', "'key' is missing"),
        ('"key": 9', '"key": 7', "same key"),
        ("tanh", "eval", "'activation' must be one of"),
        ("-3.0", "NaN", "finite"),
        ("-3.0", "1e999", "finite"),
        ("-3.0", "9" * 400, "finite"),
        ("-4.0", '"4"', "must be a number"),
        ("false", "0", "true or false"),
        ('"from": 7', '"from": 8', "not there"),
        ('"from": -2, "to": 7', '"from": -3, "to": 7', "'from' must be from -2"),
        ('"from": -2, "to": 7', '"from": -1, "to": 7', "twice"),
        ('"from": -2, "to": 7', '"from": 0, "to": 7', "cycle"),
        ('"from": -1, "to": 9', '"from": 9, "to": 9', "cycle"),
    ],
)
def test_damage_is_named(old, new, cause):
    Path("bad").write_text(SAMPLE.read_text().replace(old, new))
    with pytest.raises(InputError, match=f"^bad: .*{cause}"):
        Network.load("bad")


def test_too_large_a_network_is_refused(monkeypatch):
    monkeypatch.setattr(loading, "MAX_LINKS", 6)
    with pytest.raises(InputError, match="7 connections are more than the limit"):
        Network.load(SAMPLE)


def grown(config, count=20):
    """Genomes of neat-python's, much mutated."""
    genomes = list(neat.Population(config, seed=1).population.values())[:count]
    for genome in genomes:
        for _ in range(random.randrange(40)):
            genome.mutate(config.genome_config)
    return genomes


def xor_config(**genome_settings):
    settings = load_xor_config()
    settings["DefaultGenome"] |= {"node_add_prob": 0.3, "conn_delete_prob": 0.3, **genome_settings}
    return build_config(settings)


def neats_network(genome, config):
    forward = config.genome_config.feed_forward
    return (neat.nn.FeedForwardNetwork if forward else neat.nn.RecurrentNetwork).create(
        genome, config
    )


def assert_same_outputs(ours, theirs):
    for inputs in (0.3, -1.0), (1.0, 0.5), (0.0, 2.0), (-0.7, 0.1):
        assert ours.activate(inputs) == pytest.approx(theirs.activate(inputs), abs=1e-12)


@functools.wraps(neat.activations.sigmoid_activation)
def gentle(z):
    return 1 / (1 + math.exp(-z))


@pytest.mark.parametrize("feed_forward", [True, False])
@pytest.mark.parametrize(
    ("role", "name", "function"),
    [
        ("activation", "sigmoid", gentle),
        ("activation", "sigmoid", neat.activations.tanh_activation),
        ("activation", "wave", lambda z: math.cos(z)),
        ("aggregation", "sum", lambda xs: sum(xs) / 2 + 1),
        ("aggregation", "length", lambda xs: math.hypot(*xs)),
    ],
)
def test_functions_added_to_a_config_are_used_and_never_saved(role, name, function, feed_forward):
    config = xor_config(feed_forward=feed_forward)
    getattr(config.genome_config, f"add_{role}")(name, function)
    setattr(config.genome_config, f"{role}_default", name)
    for genome in grown(config):
        network = Network.from_genome(genome, config).copy()
        assert_same_outputs(network, neats_network(genome, config))
    with pytest.raises(InputError, match=f"own function '{name}'"):
        network.save("own")
    assert not Path("own").exists()
    with pytest.raises(InputError, match="compiled simulator"):
        _ = network.topology.code


def test_an_added_function_that_no_node_has_does_not_stop_a_save():
    config = xor_config()
    config.genome_config.add_activation("wave", gentle)
    (genome,) = grown(config, 1)
    Network.from_genome(genome, config).save("plain")
    assert_same_outputs(Network.load("plain"), neats_network(genome, config))


@pytest.mark.parametrize(
    ("links", "weight", "cause"),
    [([(-1, 0)], math.nan, "finite"), ([(0, 0)], 1, "cycle"), ([(5, 0)], 1, "not there")],
)
def test_a_network_that_could_not_be_loaded_is_not_written(links, weight, cause):
    shape = Topology("feed-forward", 1, 1, (Node(0),), tuple(Link(*pair) for pair in links))
    Path("champion").write_text("earlier")
    with pytest.raises(InputError, match=f"champion: not written.*{cause}"):
        Network(shape, np.array([weight, 0, 1, 1])).save("champion")
    assert Path("champion").read_text() == "earlier"


@pytest.mark.parametrize("feed_forward", [True, False])
def test_neat_pythons_export_computes_what_it_did_there(feed_forward):
    functions = {"activation_options": ["sigmoid", "tanh", "relu", "gauss"]}
    functions |= {"aggregation_options": list(AGGREGATIONS), "aggregation_mutate_rate": 0.1}
    config = xor_config(feed_forward=feed_forward, activation_mutate_rate=0.1, **functions)
    for genome in grown(config, 100):
        theirs = neats_network(genome, config)
        export_network_json(theirs, "export.json")
        assert_same_outputs(Network.load("export.json"), theirs)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"custom": false', '"custom": true', "own activation function 'sigmoid'"),
        ("feedforward", "ctrnn", "Only feedforward and recurrent"),
        ('"1.0"', '"2.0"', "version 2.0"),
        ("-2", "-3", "inputs' keys"),
        ('"bias"', '"bais"', "'bias' is missing"),
    ],
)
def test_an_export_that_would_compute_something_else_is_refused(old, new, cause):
    config = xor_config()
    text = export_network_json(neats_network(grown(config, 1)[0], config))
    Path("export.json").write_text(text.replace(old, new))
    with pytest.raises(InputError, match=f"^export.json: .*{cause}"):
        Network.load("export.json")


class LeavesAMark:
    def __reduce__(self):
        return open, ("mark", "w")


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_a_pickle_is_never_loaded(protocol):
    Path("old").write_bytes(pickle.dumps({"genome": LeavesAMark()}, protocol))
    with pytest.raises(InputError, match="pickle" if protocol != 1 else "old"):
        Network.load("old")
    assert not Path("mark").exists()


def drawn(network):
    axes = new_figure(5, 4).add_subplot()
    network.draw(axes)
    axes.figure.canvas.draw()
    lines = [c.get_segments() for c in axes.collections if isinstance(c, LineCollection)]
    return axes, [line for group in lines for line in group]


def wired(kind, inputs, outputs, hidden, pairs):
    nodes = tuple(Node(key) for key in range(outputs + hidden))
    shape = Topology(kind, inputs, outputs, nodes, tuple(Link(*pair) for pair in pairs))
    return Network(shape, np.linspace(-2, 2, len(pairs) + 3 * len(nodes)))


def test_the_picture_shows_the_working_parts_from_left_to_right():
    axes, lines = drawn(Network.load(SAMPLE))
    assert len(lines) == 5 and all(line[0, 0] < line[-1, 0] for line in lines)
    texts = {text.get_text().split("\n")[0] for text in axes.texts}
    assert {"in1", "in2", "h7", "out", "−4.00"} <= texts and "h9" not in texts


def test_the_picture_shows_loops_and_backward_links():
    axes, lines = drawn(wired("recurrent", 1, 1, 1, [(-1, 1), (1, 0), (0, 1), (1, 1)]))
    assert sorted(np.sign(line[-1, 0] - line[0, 0]) for line in lines) == [-1, 1, 1]
    assert len(axes.collections[1].get_offsets()) == 1


@pytest.mark.parametrize("side", [0, 20])
def test_the_picture_holds_no_links_or_800(side):
    pairs = [(a, b) for b in range(20, 20 + side) for a in range(-side, 0)]
    pairs += [(a, b) for a in range(20, 20 + side) for b in range(side)]
    assert len(drawn(wired("feed-forward", 20, 20, side, pairs))[1]) == 2 * side**2


def test_a_script_with_a_function_of_its_own_still_reports_its_run(python):
    script = (Path(__file__).parents[2] / "neatXOR.py").read_text()
    own = "config.genome_config.add_activation('sigmoid', lambda z: (1 + 2**min(-7 * z, 99)) ** -1)"
    Path("mine.py").write_text(script.replace("population = ", f"{own}; population = "))
    done = python("mine.py", "--seed", 1)
    assert "Solved." in done.stdout and "Saved the network" not in done.stdout
    assert done.returncode == 2 and "own function 'sigmoid'" in done.stderr
