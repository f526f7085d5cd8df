"""The genome plug-in: a shared, unchanging structure and one array of numbers.

Most children differ from a parent only in their numbers, so a generation is crossed and mutated in
a few array operations, and a network is planned once for all who share its structure.
"""

import random
from functools import cached_property

import neat
import numpy as np
from neat.genome import DefaultGenomeConfig

from neat_novelty.evolvers.neat.adaptation import Rates, rates_of, with_rates
from neat_novelty.evolvers.neat.additions import GenomeSettings, stock_part, with_additions
from neat_novelty.evolvers.neat_based import to_genome
from neat_novelty.networks.network import Network
from neat_novelty.networks.topology import Link, Node, Topology

ATTRIBUTES = ("weight", "bias", "response", "time_constant")
WEIGHT, BIAS, RESPONSE, TIME_CONSTANT = range(4)


def attribute_of(markers: np.ndarray) -> np.ndarray:
    """Each marker's place in ATTRIBUTES."""
    return markers & 3  # faster than % len(ATTRIBUTES)


def marking_of(markers: np.ndarray) -> np.ndarray:
    """Each marker's gene: a link's innovation number, or a node's key."""
    return markers >> 2


class Structure(Topology):
    """A topology with what crossover and speciation need to line it up with another."""

    @cached_property
    def markers(self) -> np.ndarray:
        """For each number, its gene's historical marking and its attribute, in one integer."""
        markers = [4 * link.innovation + WEIGHT for link in self.links]
        for node in self.nodes:
            first = 4 * node.key
            markers += first + BIAS, first + RESPONSE, first + TIME_CONSTANT
        return np.array(markers, dtype=np.int64)

    @cached_property
    def places(self) -> dict[int, int]:
        """The position in `links` of each innovation number."""
        return {link.innovation: place for place, link in enumerate(self.links)}

    @cached_property
    def disabled(self) -> frozenset[int]:
        return frozenset([link.innovation for link in self.links if not link.enabled])

    def changed(
        self, nodes: tuple[Node, ...] | None = None, links: tuple[Link, ...] | None = None
    ) -> "Structure":
        links = self.links if links is None else links
        return Structure(self.kind, self.inputs, self.outputs, nodes or self.nodes, links)


class GenomeConfig(DefaultGenomeConfig):
    """neat-python's genome settings, with the run's generators and historical markings."""

    def __init__(self, stated: dict[str, str]) -> None:
        genes = {
            "node_gene_type": neat.DefaultNodeGene,
            "connection_gene_type": neat.DefaultConnectionGene,
        }
        super().__init__(stock_part(GenomeSettings, stated) | genes)
        with_additions(self, GenomeSettings, stated)
        # Left out, neat-python makes this the text "false", which counts as true.
        self.single_structural_mutation = vars(self)["single_structural_mutation"] is True
        self.kind = "feed-forward" if self.feed_forward else "recurrent"
        self.fixed_structure: Structure | None = None  # if set, every new genome has this structure
        self.innovation_tracker = neat.InnovationTracker()
        self.next_node = self.num_outputs + max(self.num_hidden, self.num_hidden_max)
        self.splits: dict[int, int] = {}  # innovation -> the node put into it this generation

    def seed(self, seed: int) -> None:
        """Use generators of our own, so that no draw by a task or a scorer changes the run."""
        self.rng = np.random.default_rng(seed)  # for arrays
        self.random = random.Random(seed)  # faster for one number at a time

    def innovation(self, source: int, target: int) -> int:
        """A link's marking: the same for all who gain that link in one generation."""
        return self.innovation_tracker.get_innovation_number(source, target)

    def new_generation(self) -> None:
        self.innovation_tracker.reset_generation()
        self.splits.clear()

    @cached_property
    def table(self) -> dict[str, np.ndarray]:
        """Each numeric setting, such as mutate_rate, for all of ATTRIBUTES."""
        names = "init_mean init_stdev mutate_rate mutate_power replace_rate min_value max_value"
        return {
            name: np.array([getattr(self, f"{attribute}_{name}") for attribute in ATTRIBUTES])
            for name in (*names.split(), "init_type")
        }

    def initial_values(self, attributes: np.ndarray) -> np.ndarray:
        """A newly drawn number for each of these places in ATTRIBUTES."""
        mean, stdev, low, high = self._initial[:, attributes]
        values = mean + stdev * self.rng.standard_normal(len(mean))
        if self._uniform is not None:
            start, end = np.maximum(low, mean - 2 * stdev), np.minimum(high, mean + 2 * stdev)
            flat = start + (end - start) * self.rng.random(len(mean))
            values = np.where(self._uniform[attributes], flat, values)
        return np.minimum(np.maximum(values, low), high)

    @cached_property
    def _initial(self) -> np.ndarray:
        names = "init_mean", "init_stdev", "min_value", "max_value"
        return np.array([self.table[name] for name in names])

    @cached_property
    def _uniform(self) -> np.ndarray | None:
        uniform = self.table["init_type"] == "uniform"
        return uniform if uniform.any() else None


class Genome(neat.DefaultGenome):
    """Bred by our `Reproduction`. neat-python's networks can be created from it as usual."""

    def __init__(
        self, key: int, structure: Structure, values: np.ndarray, rates: Rates | None = None
    ) -> None:
        self.key = key
        self.structure = structure
        self.values = values
        self.rates = rates  # its own, under self_adaptive
        self.fitness = 0.0

    @classmethod
    def parse_config(cls, param_dict: dict[str, str]) -> GenomeConfig:
        return GenomeConfig(param_dict)

    def network(self) -> Network:
        network = Network(self.structure, self.values)
        return network if self.rates is None else with_rates(network, self.rates)

    @classmethod
    def of(cls, network: Network) -> "Genome":
        shape = network.topology
        if not isinstance(shape, Structure):  # it came from a file or a worker
            shape = Structure(shape.kind, shape.inputs, shape.outputs, shape.nodes, shape.links)
        return cls(0, shape, network.values, rates_of(network))

    @property
    def nodes(self) -> dict[int, neat.DefaultNodeGene]:
        """A copy, as neat-python's genes."""
        return to_genome(self.network()).nodes

    @property
    def connections(self) -> dict[tuple[int, int], neat.DefaultConnectionGene]:
        """A copy, as neat-python's genes."""
        return to_genome(self.network()).connections
