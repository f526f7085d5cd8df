import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp
from scipy.linalg import expm

from neat_novelty.errors import InputError
from neat_novelty.networks.ctrnn import STEP, Ctrnn
from neat_novelty.networks.network import Network
from neat_novelty.networks.topology import Link, Node, Topology


def dense(weights, gains, biases, time_constants, activation="identity"):
    """One input; node 0 is the output; weights[j][i] runs from node i to node j."""
    keys = range(len(biases))
    links = [Link(i, j) for j in keys for i in keys] + [Link(-1, j) for j in keys]
    topology = Topology("ctrnn", 1, 1, tuple(Node(key, activation) for key in keys), tuple(links))
    nodes = np.column_stack([biases, np.ones(len(keys)), time_constants])
    return Network(topology, np.concatenate([np.ravel(weights), gains, nodes.ravel()]))


def response(runner, steps, value=1.0):
    return np.array([runner.activate([value])[0] for _ in range(steps)])


def test_a_unit_step_reads_0_632_after_one_time_constant():
    assert response(dense([[0]], [1], [0], [0.5]), 50)[-1] == pytest.approx(1 - 1 / math.e)


@given(st.floats(1e-4, 10), st.floats(1e-4, 1), st.floats(-3, 3), st.floats(-3, 3))
def test_one_node_follows_the_closed_form_at_any_step(time_constant, step, weight, bias):
    found = response(Ctrnn(dense([[0]], [weight], [bias], [time_constant], "sigmoid"), step), 30)
    goal = 1 / (1 + math.exp(-5 * (weight + bias)))
    times = step * np.arange(1, 31)
    assert found == pytest.approx(goal * (1 - np.exp(-times / time_constant)), abs=1e-10)


def test_a_linear_oscillator_converges_on_the_matrix_exponential():
    weights = np.array([[0.9, -2], [2, 0.9]])
    gains = np.array([1, 0])
    lags = np.array([0.3, 0.5])
    system = (weights - np.eye(2)) / lags[:, None]
    exact = np.linalg.solve(system, (expm(2 * system) - np.eye(2)) @ (gains / lags))[0]
    network = dense(weights, gains, [0, 0], lags)
    errors = [abs(response(Ctrnn(network, 2 / n), n)[-1] - exact) for n in (2_000, 20_000)]
    assert errors[1] < 1e-3
    assert errors[0] / errors[1] == pytest.approx(10, rel=0.1)  # a first-order method


@given(st.integers(0, 1000))
def test_a_recurrent_network_agrees_with_scipy(seed):
    rng = np.random.default_rng(seed)
    weights = rng.normal(0, 0.4, (3, 3))
    gains = rng.normal(size=3)
    biases = rng.normal(size=3)
    lags = rng.uniform(0.2, 1, 3)

    def slope(_, y):
        return (np.tanh(2.5 * (biases + weights @ y + 0.5 * gains)) - y) / lags

    exact = solve_ivp(slope, (0, 0.5), np.zeros(3), rtol=1e-7, atol=1e-9).y[0, -1]
    runner = Ctrnn(dense(weights, gains, biases, lags, "tanh"), 0.001)
    assert response(runner, 500, 0.5)[-1] == pytest.approx(exact, abs=3e-3)


@pytest.mark.parametrize("time_constant", [STEP / 1000, 0.0, -1.0])
def test_a_node_with_no_lag_is_stable(time_constant):
    assert response(dense([[0]], [0.7], [0], [time_constant]), 5) == pytest.approx([0.7] * 5)


def test_an_unfed_output_settles_on_its_bias():
    network = Network(Topology("ctrnn", 1, 1, (Node(0, "identity"),), ()), np.array([0.3, 1, 0.02]))
    assert response(network, 100)[-1] == pytest.approx(0.3)


def test_reset_and_a_file_both_start_from_rest():
    network = dense([[0.5, -1], [1, 0.2]], [1, 0], [0.1, 0], [0.1, 0.3], "tanh")
    first = response(network, 20).tolist()
    network.save("network.json")
    assert response(network, 20).tolist() != first
    network.reset()
    assert response(network, 20).tolist() == first
    assert response(Network.load("network.json"), 20).tolist() == first


def test_the_wrong_number_of_inputs_is_named():
    with pytest.raises(InputError, match="1 inputs, not 2"):
        dense([[0]], [1], [0], [1]).activate([1, 2])
