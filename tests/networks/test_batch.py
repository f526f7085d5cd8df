"""A batch gives the numbers that its networks give alone."""

import pickle

import neat
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neat_novelty import Evolution, InputError, Network, NetworkBatch, Substrate
from neat_novelty.lab.xor_config import load_xor_config
from neat_novelty.networks.neat_config import build_config
from neat_novelty.networks.opcodes import ACTIVATIONS, AGGREGATIONS

RESTLESS = {"node_add_prob": 0.5, "conn_add_prob": 0.9, "conn_delete_prob": 0.3, "size_cost": 0}
ANY_ACTIVATION = {"activation_options": list(ACTIVATIONS), "activation_mutate_rate": 0.3}
KINDS = {
    "feed-forward": ANY_ACTIVATION,
    "recurrent": ANY_ACTIVATION | {"recurrent": True},
    "ctrnn": {"ctrnn": True},
    "beer-ctrnn": {"ctrnn": True, "lag_before_activation": True},
    "aggregations": {"aggregation_options": list(AGGREGATIONS), "aggregation_mutate_rate": 0.3},
    "painted": {"substrate": Substrate([-1, 0, 1], [-1, 0, 0.5, 1], [-1, 1], biases=True)},
}


def grown(kind, seed=0):
    evolution = Evolution(
        inputs=3, outputs=2, method="random", seed=seed, pop_size=8, **RESTLESS, **KINDS[kind]
    )
    for _ in range(8):
        evolution.tell([0] * len(evolution.ask()))
    return evolution.ask()


def assert_same(found, expected, kinds):
    """A substrate alone adds up its terms in another order. All others agree to the last bit."""
    tolerance = 1e-12 if "painted" in kinds else 0
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance)


@settings(max_examples=40)
@given(st.integers(0, 10_000), st.lists(st.sampled_from(list(KINDS)), min_size=1, max_size=2))
def test_a_batch_agrees_with_each_network_alone(seed, kinds):
    networks = [network for kind in kinds for network in grown(kind, seed)]
    batch = NetworkBatch(networks)
    rng = np.random.default_rng(seed)
    for _ in range(2):
        for observations in rng.normal(size=(3, len(networks), 3)):
            expected = [one.activate(row) for one, row in zip(networks, observations)]
            assert_same(batch.activate(observations), expected, kinds)
        rows = rng.normal(size=(4, 3))
        expected = [[one.activate(row) for row in rows] for one in networks]
        assert_same(batch.activate_many(rows), expected, kinds)
        for one in (batch, *networks):
            one.reset()


@pytest.mark.parametrize("count", [0, 1, 256, 600])
def test_any_number_of_rows(count):
    networks = grown("feed-forward")
    rows = np.random.default_rng(0).integers(-2, 3, (count, 3))
    expected = np.array([one.activate_many(rows) for one in networks])
    assert np.array_equal(NetworkBatch(networks).activate_many(rows.tolist()), expected)


def test_it_is_a_sequence_whose_memory_is_its_own():
    networks = grown("recurrent")
    batch = NetworkBatch(iter(networks))
    assert list(batch) == networks and batch[2] is networks[2] and batch[-2:] == networks[-2:]
    observations = np.ones((8, 3))
    first = batch.activate(observations)
    assert not np.array_equal(batch.activate(observations), first)
    assert [one.activate([1, 1, 1]) for one in batch] == first.tolist()
    assert np.array_equal(NetworkBatch(batch).activate(observations), first)
    batch.reset()
    assert np.array_equal(pickle.loads(pickle.dumps(batch)).activate(observations), first)


def test_networks_with_functions_of_the_users_own():
    config = build_config(load_xor_config())
    config.genome_config.add_activation("sigmoid", lambda z: 2 * z)
    genomes = list(neat.Population(config, seed=1).population.values())[:3]
    batch = NetworkBatch([Network.from_genome(genome, config) for genome in genomes])
    expected = [neat.nn.FeedForwardNetwork.create(g, config).activate([1, 2]) for g in genomes]
    assert batch.activate([[1, 2]] * 3).tolist() == expected
    assert batch.activate_many([[1, 2]])[:, 0].tolist() == expected


def test_bad_input_is_explained():
    networks = grown("feed-forward")
    with pytest.raises(InputError, match=r"shape \(8, 3\), not \(3, 8\)"):
        NetworkBatch(networks).activate(np.zeros((3, 8)))
    with pytest.raises(InputError, match=r"shape \(rows, 3\), not \(3,\)"):
        NetworkBatch(networks).activate_many([1, 2, 3])
    for wrong in [], networks[0], [1, 2]:
        with pytest.raises(InputError, match="a list of one or more networks"):
            NetworkBatch(wrong)
    with pytest.raises(InputError, match="1 inputs and 1 outputs, and another 3 and 2"):
        NetworkBatch([*networks, Evolution(inputs=1, outputs=1).ask()[0]])
