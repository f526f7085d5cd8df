"""The genome plug-in: a shared, unchanging structure and one array of numbers.

Most children differ from a parent only in their numbers, so a generation is crossed and mutated in
a few array operations, and a network is planned once for all who share its structure.
"""

import random
from functools import cached_property
from typing import Any

import neat
import numpy as np
from neat.genome import DefaultGenomeConfig

from neat_novelty.evolvers.neat.additions import stock_part, with_additions
from neat_novelty.networks.network import Network
from neat_novelty.networks.topology import Link, Node, Topology

ATTRIBUTES = ("weight", "bias", "response", "time_constant")
WEIGHT, BIAS, RESPONSE, TIME_CONSTANT = range(4)


class Structure(Topology):
    """A topology with what crossover and speciation need to line it up with another."""

    @cached_property
    def markers(self) -> np.ndarray:
        """For each number: 4 x its gene's historical marking + its place in ATTRIBUTES."""
        markers = [4 * link[3] for link in self.links]
        markers += [4 * node[0] + attribute for node in self.nodes for attribute in (1, 2, 3)]
        return np.array(markers, dtype=np.int64)

    @cached_property
    def places(self) -> dict[int, int]:
        """The position in `links` of each innovation number."""
        return {link[3]: place for place, link in enumerate(self.links)}

    @cached_property
    def disabled(self) -> frozenset[int]:
        return frozenset(link[3] for link in self.links if not link[2])

    def changed(
        self, nodes: tuple[Node, ...] | None = None, links: tuple[Link, ...] | None = None
    ) -> "Structure":
        links = self.links if links is None else links
        return Structure(self.kind, self.inputs, self.outputs, nodes or self.nodes, links)


class GenomeConfig(DefaultGenomeConfig):
    """neat-python's genome settings, with the run's generators and historical markings."""

    def __init__(self, stated: dict[str, Any]) -> None:
        genes = {
            "node_gene_type": neat.DefaultNodeGene,
            "connection_gene_type": neat.DefaultConnectionGene,
        }
        super().__init__(stock_part("DefaultGenome", stated) | genes)
        with_additions(self, "DefaultGenome", stated)
        # Left out, neat-python makes this the text "false", which counts as true.
        self.single_structural_mutation = vars(self)["single_structural_mutation"] is True
        self.kind = "feed-forward" if self.feed_forward else "recurrent"
        self.founder: Structure | None = None  # if set, every new genome has this structure
        self.seeded = False
        self.innovation_tracker = neat.InnovationTracker()
        self.next_node = self.num_outputs + max(self.num_hidden, self.num_hidden_max)
        self.splits: dict[int, int] = {}  # innovation -> the node put into it this generation

    def seed(self, seed: int) -> None:
        """Use generators of our own, so that no draw by a task or a scorer changes the run."""
        self.rng = np.random.default_rng(seed)  # for arrays
        self.random = random.Random(seed)  # faster for one number at a time
        self.seeded = True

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
        mean, stdev, low, high = (
            self.table[name][attributes]
            for name in ("init_mean", "init_stdev", "min_value", "max_value")
        )
        values = mean + stdev * self.rng.standard_normal(len(attributes))
        if self._uniform.any():
            start, end = np.maximum(low, mean - 2 * stdev), np.minimum(high, mean + 2 * stdev)
            flat = start + (end - start) * self.rng.random(len(attributes))
            values = np.where(self._uniform[attributes], flat, values)
        return np.minimum(np.maximum(values, low), high)

    @cached_property
    def _uniform(self) -> np.ndarray:
        return self.table["init_type"] == "uniform"


class Genome(neat.DefaultGenome):
    """Bred by our `Reproduction`. neat-python's networks can be created from it as usual."""

    def __init__(self, key: int, structure: Structure, values: np.ndarray) -> None:
        self.key = key
        self.structure = structure
        self.values = values
        self.fitness: Any = None

    @classmethod
    def parse_config(cls, param_dict: dict[str, Any]) -> GenomeConfig:
        return GenomeConfig(param_dict)

    def network(self) -> Network:
        return Network(self.structure, self.values)

    @property
    def nodes(self) -> dict[int, Any]:
        """A copy, as neat-python's genes."""
        genes = {}
        for node, row in zip(self.structure.nodes, self.network().node_values.tolist()):
            gene = genes[node.key] = neat.DefaultNodeGene(node.key)
            gene.activation, gene.aggregation = node.activation, node.aggregation
            gene.bias, gene.response, gene.time_constant = row
        return genes

    @property
    def connections(self) -> dict[tuple[int, int], Any]:
        """A copy, as neat-python's genes."""
        genes = {}
        for link, weight in zip(self.structure.links, self.values.tolist()):
            gene = genes[link[:2]] = neat.DefaultConnectionGene(link[:2], link.innovation)
            gene.weight, gene.enabled = weight, link.enabled
        return genes
