"""Self-adaptive mutation, after Lehman and Stanley (2011): a genome evolves how it mutates.

Each of a genome's numbers points to one of a few pairs. A pair scales the config's chance of
mutating that number, and the size of the step. Pairs and pointers are inherited, and mutate too.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.networks.network import Network
from neat_novelty.networks.opcodes import GENE_INNOVATION

PAIRS = 3
_STEP = 0.2  # a child's factors are its parent's, times exp(N(0, this))
_LIMITS = 0.01, 10.0
_REPOINT_PROB = 0.05  # for each number of a child


class Rates(NamedTuple):
    """Never changed once made, so relatives can share one."""

    pairs: np.ndarray = np.ones((PAIRS, 2))  # a row of factors: for the chance, and for the size
    pointers: dict[int, int] = {}  # by marker. A number that has none points to the first pair

    def factors(self, markers: np.ndarray) -> np.ndarray:
        """The pair of each of these numbers."""
        return self.pairs[[self.pointers.get(marker, 0) for marker in markers.tolist()]]

    def mutated(self, markers: np.ndarray, rng: np.random.Generator) -> "Rates":
        pairs = (self.pairs * np.exp(_STEP * rng.standard_normal((PAIRS, 2)))).clip(*_LIMITS)
        moved = markers[rng.random(len(markers)) < _REPOINT_PROB].tolist()
        return Rates(pairs, self.pointers | {m: int(rng.integers(PAIRS)) for m in moved})


def markers_of(network: Network) -> np.ndarray:
    """Return a marker for each number, in a genome's order: 4 * its gene's marking + its place."""
    topology = network.topology
    weights = 4 * np.sort(topology.link_table[:, GENE_INNOVATION])
    keys = np.array(sorted(node.key for node in topology.nodes))
    return np.concatenate([weights, (4 * keys[:, None] + [1, 2, 3]).ravel()])


def adapt(
    parents: Sequence[Network], mutates: np.ndarray, rng: np.random.Generator
) -> tuple[list[Rates], np.ndarray]:
    """Return the rates of each parent's child, and the pair of factors for all their numbers."""
    found = []
    factors = []
    for parent, is_mutated in zip(parents, mutates.tolist()):
        rates = rates_of(parent) or Rates()
        markers = markers_of(parent)
        found.append(rates.mutated(markers, rng) if is_mutated else rates)
        factors.append(found[-1].factors(markers))
    return found, np.concatenate(factors)


class AdaptiveNetwork(Network):
    """Carries its genome's rates, so that any mutant of it is bred by them. A file keeps none."""

    rates: Rates | None = None

    def copy(self) -> Network:
        return with_rates(super().copy(), self.rates)


def with_rates(network: Network, rates: Rates | None) -> Network:
    if rates is None:
        return network
    carrier = AdaptiveNetwork(network.topology, network.values, network.names)
    carrier.rates = rates
    return carrier


def rates_of(network: Network) -> Rates | None:
    return network.rates if isinstance(network, AdaptiveNetwork) else None


def pack_rates(all_rates: Sequence[Rates | None]) -> Data:
    """For a checkpoint: nothing, unless some genome has rates of its own."""
    rows = [rates and [rates.pairs.tolist(), list(rates.pointers.items())] for rates in all_rates]
    return {"rates": rows} if any(rows) else {}


def unpack_rates(data: Data, count: int) -> list[Rates | None]:
    """Raises ValueError for damage."""
    rows = data.get("rates", [None] * count)
    found = [row and Rates(np.array(row[0], float).reshape(PAIRS, 2), dict(row[1])) for row in rows]
    pointers = {pointer for rates in found if rates for pointer in rates.pointers.values()}
    if len(found) != count or not pointers <= set(range(PAIRS)):
        raise ValueError("the mutation rates do not fit the genomes")
    return found
