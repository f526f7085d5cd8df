"""A network written as Python, and run by a Python that has only its standard library."""

import json
import math
import subprocess
import sys
from pathlib import Path

import neat
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neat_novelty import Network, Substrate
from neat_novelty.errors import InputError
from neat_novelty.lab.xor_config import load_xor_config
from neat_novelty.networks.neat_config import build_config
from neat_novelty.networks.opcodes import ACTIVATIONS, AGGREGATIONS, KINDS
from neat_novelty.networks.topology import Link, Names, Node, Topology

ROWS = np.random.default_rng(0).uniform(-1, 1, (6, 3)).tolist()
_SERVER = """
import importlib.util, json, sys
assert not any(map(importlib.util.find_spec, ("neat_novelty", "neat", "numpy")))
for line in sys.stdin:
    source, expression, rows = json.loads(line)
    module = {"rows": rows}
    exec(source, module)
    print(json.dumps(eval(expression, module)), flush=True)
"""


@pytest.fixture(scope="module")
def bare():
    """bare(source, rows) gives the module's outputs, or the value of another expression."""
    command = [sys.executable, "-I", "-S", "-c", _SERVER]
    with subprocess.Popen(command, stdin=-1, stdout=-1, text=True) as python:

        def run(source, rows=(), expression="[activate(row) for row in rows]"):
            print(json.dumps([source, expression, rows]), file=python.stdin, flush=True)
            return json.loads(python.stdout.readline())

        yield run


@st.composite
def networks(draw, kind):
    outputs = draw(st.integers(1, 3))
    keys = [*range(outputs), *draw(st.lists(st.integers(3, 99), unique=True, max_size=4))]
    functions = st.tuples(st.sampled_from(ACTIVATIONS), st.sampled_from(AGGREGATIONS))
    nodes = tuple(Node(key, *draw(functions)) for key in keys)
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    pairs = [(a, b) for a in (-1, -2, -3, *keys) for b in keys]
    pairs = [(a, b) for a, b in pairs if kind != "feed-forward" or a < 0 or a > b]
    density = draw(st.sampled_from([0.7, 0.3, 1.0]))
    links = tuple(Link(*pair, rng.random() < density) for pair in rng.permutation(pairs).tolist())
    values = rng.normal(0, draw(st.sampled_from([1, 0.1, 30])), len(links)).tolist()
    for _ in nodes:
        values += rng.normal(), rng.choice([1, rng.normal()]), rng.choice([0, *rng.random(4)])
    return Network(Topology(kind, 3, outputs, nodes, links), np.array(values))


def one_node(activation="identity", inputs=1, weight=1.0):
    links = tuple(Link(~place, 0) for place in range(inputs))
    topology = Topology("feed-forward", inputs, 1, (Node(0, activation),), links)
    return Network(topology, np.array([weight] * inputs + [0.0, 1.0, 1.0]))


@pytest.mark.parametrize("kind", KINDS)
@given(data=st.data())
@settings(max_examples=150)
def test_any_network_gives_the_same_numbers_to_the_last_bit(bare, kind, data):
    network = data.draw(networks(kind))
    expected = [network.activate(row) for row in ROWS]
    source = network.to_python()  # of a network that is no longer at rest
    assert bare(source, ROWS) == expected
    if kind != "feed-forward":
        again = "[activate(rows[1]), reset(), *map(activate, rows)][2:]"
        assert bare(source, ROWS, again) == expected


@pytest.mark.parametrize("feed_forward", [True, False])
@given(seed=st.integers(0, 10**6))
@settings(max_examples=15)
def test_a_genome_gives_neat_pythons_numbers(bare, feed_forward, seed):
    stated = load_xor_config(inputs=3)
    stated["NEAT"]["pop_size"] = 4
    genes = stated["DefaultGenome"]
    genes |= {"feed_forward": feed_forward, "num_hidden": 2, "node_add_prob": 0.3}
    genes |= {"weight_max_value": 1, "weight_min_value": -1}
    genes |= {"activation_options": list(ACTIVATIONS), "activation_default": "random"}
    genes |= {"aggregation_options": list(AGGREGATIONS), "aggregation_default": "random"}
    config = build_config(stated)
    rows = ROWS[:2]  # too few for a loop of cubes to run away
    stock = neat.nn.FeedForwardNetwork if feed_forward else neat.nn.RecurrentNetwork
    for genome in neat.Population(config, seed=seed).population.values():
        for _ in range(10):
            genome.mutate(config.genome_config)
        theirs = stock.create(genome, config)
        expected = np.array([theirs.activate(row) for row in rows])
        found = bare(Network.from_genome(genome, config).to_python(), rows)
        assert found == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_each_activation_agrees_on_any_number(bare, activation):
    odd = [0.0, 5e-324, -1e-310, 1e59, 1e200, -1e200, 1e308, math.inf, -math.inf, math.nan]
    rows = [[z] for z in odd + np.random.default_rng(1).normal(0, 3, 500).tolist()]
    network = one_node(activation)
    assert bare(network.to_python(), rows) == [network.activate(row) for row in rows]


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_a_substrate_differs_only_by_rounding(bare, activation):
    sheets = Substrate.grid(3), Substrate.grid(4, 3), Substrate.grid(2)
    substrate = Substrate(*sheets, activation=activation, response=0.5, biases=True)
    rng = np.random.default_rng(2)
    network = substrate.network(rng.normal(size=60), rng.normal(size=14))
    assert bare(network.to_python(), ROWS) == pytest.approx(network.activate_many(ROWS), rel=1e-9)


def test_a_node_may_have_as_many_inputs_as_a_file_allows(bare):
    source = one_node(inputs=10_000).to_python()
    assert bare(source, [[1] * 10_000]) == [[10_000]]
    assert max(map(len, source.splitlines())) <= 100


def test_a_small_network_is_a_short_module():
    source = Network.load(Path(__file__).parents[1] / "samples" / "chromosome-v1.json").to_python()
    assert "h7 = sigmoid(-3.0 + sum_of(2.0*in1, 2.0*in2))" in source
    assert len(source.splitlines()) < 30 and "h9" not in source and "tanh" not in source


@given(st.text() | st.sampled_from(['"""\nraise SystemExit', "'\\", "\0\r\ud800", "tanh é"]))
def test_names_stay_text(bare, name):
    network = one_node(weight=2.0)
    network.names = Names((name,), ("y",))
    meanings = {"in1": name, "out": "y"} if name else {"out": "y"}
    source = network.to_python()
    assert source.isascii() and "def tanh" not in source.replace(ascii(name), "")
    assert bare(source, expression="MEANINGS, activate([3])") == [meanings, [6]]


def test_what_cannot_be_written_is_refused():
    with pytest.raises(InputError, match="NaN or infinite"):
        one_node(weight=math.inf).to_python()
    config = build_config(load_xor_config())
    config.genome_config.add_activation("sigmoid", lambda z: z)
    genome = neat.Population(config, seed=1).population[1]
    with pytest.raises(InputError, match=r"Python module cannot hold .* own function 'sigmoid'"):
        Network.from_genome(genome, config).to_python()


def test_show_writes_the_champion_or_a_member(cli, bare):
    cli("run", "xor", "--seed", 1, "--evaluations", 300, "--out", "run")
    status, output, _ = cli("show", "run", "--export", "best.py")
    assert status == 0 and "best.py" in output
    status, output, _ = cli("show", "run", "--member", 5, "--export", "fifth.py", "--json")
    assert status == 0 and json.loads(output)
    for module, folder in ("best.py", "run"), ("fifth.py", "run/member-5"):
        expected = Network.load(f"{folder}/champion.json").activate([0, 1])
        assert bare(Path(module).read_text(), [[0, 1]]) == [expected]
    assert cli("show", "run", "--export", "best.py")[0] == 0  # the same command can be repeated


def test_show_refuses_and_loses_nothing(cli, refused):
    cli("run", "xor", "--seed", 1, "--evaluations", 150, "--out", "run")
    Path("mine.py").write_text("my work")
    Path("folder.py").mkdir()
    for name in "mine.py", "folder.py":
        assert "already exists" in refused("show", "run", "--export", name)
    assert Path("mine.py").read_text() == "my work"
    assert "with .py" in refused("show", "run", "--export", "best.json")
    assert "cannot be written" in refused("show", "run", "--export", "nowhere/best.py")
    cli("run", "ant-santa-fe", "--evaluations", 20, "--set", "pop_size=20", "--out", "ant")
    assert "only networks" in refused("show", "ant", "--export", "best.py")
    comparison = Path(__file__).parents[1] / "samples" / "runs-v2" / "comparison"
    assert "For --export, name one" in refused("show", comparison, "--export", "best.py")
    assert not Path("best.py").exists()
