"""Self-adaptive mutation, after Lehman and Stanley (2011): a genome evolves how it mutates.

A genome carries a few pairs of factors, and each of its values (weights, biases and so on) points
to one pair. The pair scales the config's chance of mutating that value, and the size of the step.
Pairs and pointers are inherited, and mutate too.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.networks.network import Network
from neat_novelty.networks.opcodes import GENE_INNOVATION

PAIRS = 3
_STEP = 0.2  # a child's factors are its parent's, times exp(N(0, _STEP))
_FACTOR_LIMITS = (0.01, 10.0)
_REPOINT_PROB = 0.05  # the chance that a child's value points to a newly drawn pair


class Rates(NamedTuple):
    """These are one genome's mutation rates. They never change, so relatives can share them."""

    pairs: np.ndarray = np.ones((PAIRS, 2))  # each row is (factor for chance, factor for size)
    pointers: dict[int, int] = {}  # maps a value's id to a row of `pairs`; the default is row 0

    def get_factors(self, value_ids: np.ndarray) -> np.ndarray:
        """Return an array with the pair of factors of each value."""
        rows = [self.pointers.get(value_id, 0) for value_id in value_ids.tolist()]
        return self.pairs[rows]

    def mutate(self, value_ids: np.ndarray, rng: np.random.Generator) -> "Rates":
        """Return new rates, with every factor perturbed and a few pointers drawn anew."""
        noise = rng.standard_normal((PAIRS, 2))
        pairs = self.pairs * np.exp(_STEP * noise)  # halving is as likely as doubling
        is_repointed = rng.random(len(value_ids)) < _REPOINT_PROB
        pointers = self.pointers.copy()
        for value_id in value_ids[is_repointed].tolist():
            pointers[value_id] = int(rng.integers(PAIRS))
        return Rates(pairs.clip(*_FACTOR_LIMITS), pointers)


def identify_values(network: Network) -> np.ndarray:
    """Return an id for each of a genome's values, in order. Relatives' values get the same ids.

    A weight's id is 4 * its link's innovation number. A node's bias, response and time constant
    get 4 * its key, plus 1, 2 and 3. So no two ids clash.
    """
    topology = network.topology
    weight_ids = 4 * np.sort(topology.link_table[:, GENE_INNOVATION])
    keys = np.array(sorted(node.key for node in topology.nodes))
    node_ids = 4 * keys[:, np.newaxis] + [1, 2, 3]  # keys 0 and 5 give [[1, 2, 3], [21, 22, 23]]
    return np.concatenate([weight_ids, node_ids.ravel()])


def inherit_rates(
    parents: Sequence[Network], mutates: np.ndarray, rng: np.random.Generator
) -> tuple[list[Rates], np.ndarray]:
    """Return the rates of each parent's child, and the factors of all the children's values."""
    child_rates = []
    factors = []
    for parent, is_mutated in zip(parents, mutates.tolist()):
        rates = get_rates(parent) or Rates()
        value_ids = identify_values(parent)
        if is_mutated:
            rates = rates.mutate(value_ids, rng)
        child_rates.append(rates)
        factors.append(rates.get_factors(value_ids))
    return child_rates, np.concatenate(factors)


class AdaptiveNetwork(Network):
    """This network carries its genome's rates, for breeding. `save` leaves the rates out."""

    rates: Rates | None = None

    def copy(self) -> Network:
        return with_rates(super().copy(), self.rates)


def with_rates(network: Network, rates: Rates | None) -> Network:
    """Return the network with these rates attached, if there are any."""
    if rates is None:
        return network
    adaptive = AdaptiveNetwork(network.topology, network.values, network.names)
    adaptive.rates = rates
    return adaptive


def get_rates(network: Network) -> Rates | None:
    return network.rates if isinstance(network, AdaptiveNetwork) else None


def pack_rates(all_rates: Sequence[Rates | None]) -> Data:
    """Convert each genome's rates to checkpoint data, which is empty if no genome has any."""
    if not any(all_rates):
        return {}
    rows = [
        [rates.pairs.tolist(), list(rates.pointers.items())] if rates else None
        for rates in all_rates
    ]
    return {"rates": rows}


def unpack_rates(data: Data, count: int) -> list[Rates | None]:
    """Rebuild the rates of `count` genomes. Raise ValueError if the data is damaged."""
    all_rates = []
    used_pairs: set[int] = set()  # the rows that pointers refer to
    for row in data.get("rates", [None] * count):  # a row is None for a genome without rates
        rates = None
        if row:
            pairs, pointers = row
            rates = Rates(np.array(pairs, float).reshape(PAIRS, 2), dict(pointers))
            used_pairs.update(rates.pointers.values())
        all_rates.append(rates)
    if len(all_rates) != count or not used_pairs.issubset(range(PAIRS)):
        raise ValueError("the mutation rates do not fit the genomes")
    return all_rates
