"""Both executors against neat-python's own networks, to the last bit."""

import math
import random
import subprocess
import sys

import neat
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neat_novelty import Network, Outcome, Substrate, Task, search
from neat_novelty.networks import direct, neat_config
from neat_novelty.networks.interpreted import Interpreted
from neat_novelty.networks.opcodes import ACTIVATIONS, AGGREGATIONS, LARGEST
from neat_novelty.networks.topology import Link, Node, Topology
from neat_novelty.runner.planning import make_plan

ROWS = np.random.default_rng(0).uniform(-1, 1, (30, 3)).tolist()


def stock_genomes(recurrent, activations, aggregations):
    task = Task(lambda _: Outcome(0, 0), 3, 2, recurrent=recurrent)
    changes = {"num_hidden": 2, "pop_size": 20, "weight_init_stdev": 0.3}
    changes |= {"activation_options": list(activations), "activation_default": "random"}
    changes |= {"aggregation_options": list(aggregations), "aggregation_default": "random"}
    full = make_plan(task, "objective", settings=changes)[1].config
    known = neat_config.SCHEMA
    config = neat_config.build_config(
        {s: {k: v for k, v in full[s].items() if k in known[s]} for s in known}
    )
    return config, neat.Population(config, seed=1).population.values()


def one_node(activation, kind="feed-forward", loop=2.0):
    links = (Link(-1, 0), Link(0, 0))[: 1 + (kind != "feed-forward")]
    values = [*[1.0, loop][: len(links)], 0.0, 1.0, 1.0]
    return Network(Topology(kind, 1, 1, (Node(0, activation),), links), np.array(values))


@pytest.mark.parametrize("recurrent", [False, True])
@pytest.mark.parametrize("aggregations", [["sum"], AGGREGATIONS])
def test_the_numbers_are_neat_pythons(recurrent, aggregations):
    # From 3.12, Python's `sum` is compensated.
    same = list if sys.version_info < (3, 12) else lambda rows: pytest.approx(np.array(rows))
    config, genomes = stock_genomes(recurrent, [a for a in ACTIVATIONS if a != "exp"], aggregations)
    for genome in genomes:
        stock = neat.nn.RecurrentNetwork if recurrent else neat.nn.FeedForwardNetwork
        stock_network = stock.create(genome, config)
        ours = Network.from_genome(genome, config)
        rows = ROWS[:3] if recurrent else ROWS  # too few for a loop of cubes to run away
        expected = same([stock_network.activate(row) for row in rows])
        for run in Interpreted(ours).activate, direct.make_activate(ours), ours.copy().activate:
            assert [run(row) for row in rows] == expected
        for given_rows in rows, np.array(rows), list(np.array(rows)), map(tuple, rows):
            assert ours.copy().activate_many(given_rows).tolist() == expected


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_the_executors_agree_on_any_number_and_stay_finite(activation):
    network = one_node(activation)
    odd = [0.0, 5e-324, -1e-310, 1e59, -1e200, 1e308, math.inf, -math.inf, math.nan]
    for z in odd + np.random.default_rng(1).normal(0, 2, 3000).tolist():
        (output,) = Interpreted(network).activate([z])
        assert [output] == direct.make_activate(network)([z]) and abs(output) <= LARGEST


@pytest.mark.parametrize("kind", ["recurrent", "ctrnn"])
def test_a_loop_that_runs_away_stays_at_the_limit(kind):
    network = one_node("cube", kind, loop=200.0)
    last = network.activate_many([[-1.0]] * 3000)[-1]
    assert last == pytest.approx([-LARGEST])


def test_a_search_goes_on_past_networks_that_overflow():
    def evaluate(network):
        for _ in range(60):
            (output,) = network.activate([1.0, 0.5])
        return Outcome([output], -((output - 0.3) ** 2))

    task = Task(evaluate, 2, 1, recurrent=True)
    result = search(
        task, "novelty", 1, 600, activation_default="square", activation_options="square"
    )
    assert result.used == 600 and result.behaviors.max() == LARGEST


@given(st.integers(0, len(ROWS)))
@settings(max_examples=10, deadline=None, derandomize=True)
def test_a_recurrent_network_keeps_its_memory_when_the_executor_changes(change):
    config, genomes = stock_genomes(True, ["tanh"], ["sum"])
    network = Network.from_genome(next(iter(genomes)), config)
    expected = network.copy().activate_many(ROWS)
    network._executor = Interpreted(network)
    for row in ROWS[:change]:
        network._executor.activate(row)
    assert (network.activate_many(ROWS[change:]) == expected[change:]).all()


def test_inputs_of_any_type_are_read_as_floats():
    network = one_node("identity")
    for inputs in [3], (3,), range(3, 4), {"x": 3}.values(), np.array([3], np.float32):
        assert network.activate(inputs) == [3.0] == network.activate_many([inputs])[0].tolist()
    strided = np.arange(6).reshape(2, 3)[:, 1:2]
    assert network.activate_many(strided).tolist() == [[1], [4]]
    assert network.activate_many([]).shape == (0, 1)


@pytest.mark.parametrize("inputs", [[], [1, 2], ["1"], [None], [[1]], 1.0, np.ones((1, 2))])
def test_faulty_inputs_are_refused_and_do_no_harm(inputs):
    network = one_node("identity", "recurrent")
    assert network.activate_many([[1]]).tolist() == [[1]]
    for call, argument in (network.activate, inputs), (network.activate_many, [inputs]):
        with pytest.raises((RuntimeError, TypeError), match=r"Expected 1 inputs|flat list of 1"):
            call(argument)
    assert network.activate([1]) == [3]


def test_no_reference_is_leaked():
    network = one_node("identity")
    number = random.random()
    row = [number]
    before = sys.getrefcount(number), sys.getrefcount(row)
    for _ in range(10):
        network.activate_many([row, (number,)])
        outputs = network.activate(row)
    assert (sys.getrefcount(number), sys.getrefcount(row)) == before
    assert sys.getrefcount(outputs) == 2


def test_a_substrate_takes_many_rows():
    substrate = Substrate([-1, 0, 1], [-1, 1], [0], biases=True)
    rng = np.random.default_rng(2)
    network = substrate.network(rng.normal(size=8), rng.normal(size=3))
    expected = np.array([network.activate(row) for row in ROWS])
    assert network.activate_many(ROWS) == pytest.approx(expected)


def test_numba_is_loaded_only_once_networks_are_called_often(tmp_path):
    one_node("sigmoid").save(tmp_path / "chromo")
    script = """if True:
        import sys
        from neat_novelty import Network
        network = Network.load("chromo")
        for _ in range(1000):
            network.reset()
            first = [network.activate([0.3]) for _ in range(4)]
        assert "numba" not in sys.modules
        assert [network.activate([0.3]) for _ in range(400)] == first * 100
        assert "numba" in sys.modules
    """
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
