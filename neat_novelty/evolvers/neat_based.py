"""The base class of our NEAT and of stock neat-python, and how their genomes are saved."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations, islice
from pathlib import Path

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.base.sequences import without_repeats
from neat_novelty.errors import InputError
from neat_novelty.evolvers import Evolver
from neat_novelty.networks.network import Network
from neat_novelty.networks.opcodes import LINK_GENE_SIZE
from neat_novelty.networks.topology import Node, Topology, rows_to_links
from neat_novelty.result import Result
from neat_novelty.task import BaseTask

_MAX_CANDIDATES = 60  # the parents in a picture of crossover are chosen from this many genomes


class NeatBased(Evolver[Network]):
    """A NEAT-based evolver's genomes are Networks whose links carry innovation numbers."""

    # The picture of species shows this advice if a run had only one species.
    species_hint = "A lower compatibility_threshold parts them into species."

    @abstractmethod
    def genomes(self) -> Mapping[int, Network]:
        """Return this generation's genomes by key."""

    @abstractmethod
    def breed_genome(self, fitter: Network, other: Network | None) -> Network:
        """Return a cross of two genomes, or a mutant of the first if `other` is None."""

    @abstractmethod
    def species(self) -> list[int]:
        """Return the key of each individual's species, in `ask`'s order."""

    def express(self, genome: Network) -> Network:
        """Return the network that a genome encodes, which is what the task evaluates."""
        return genome

    def to_genome(self, individual: Network) -> Network:
        """Return the genome that encodes a network. This is the inverse of `express`."""
        return individual

    def mutant(self, parent: Network) -> Network:
        return self.express(self.breed_genome(self.to_genome(parent), other=None))

    def cross(self, fitter: Network, other: Network) -> Network:
        child = self.breed_genome(self.to_genome(fitter), self.to_genome(other))
        return self.express(child)

    def pack(self, individuals: Sequence[Network]) -> Data:
        return pack_networks([self.to_genome(individual) for individual in individuals])

    def unpack(self, task: BaseTask, data: Data) -> list[Network]:
        any_genome = next(iter(self.genomes().values()))
        return [self.express(genome) for genome in unpack_networks(data, any_genome.topology)]

    def check_kind(self, genome: Network, kind: str) -> None:
        """Raise InputError unless a genome from another run is of this run's kind."""
        if genome.topology.kind != kind:
            raise InputError(
                f"this run's networks are {kind}, and cannot start from a {genome.topology.kind} "
                "one. Give the config that it evolved under, or make the kinds agree with Task's "
                "recurrent= or ctrnn=."
            )

    def draw(self, result: Result, folder: Path) -> list[Path]:
        from neat_novelty.evolvers.figures import draw_crossover, draw_history

        parents = _choose_example_parents(list(self.genomes().values()))
        child = self.breed_genome(*parents)
        names = self.to_genome(result.network).names
        crossover = draw_crossover(*parents, child, folder / "crossover.png", names)
        return [*draw_history(result.history, folder, self.species_hint), crossover]


def _choose_example_parents(genomes: list[Network]) -> tuple[Network, Network]:
    """Return two genomes that show matching, disjoint and excess genes, if any two do."""
    genome_by_genes = {}  # keeps one genome for each set of innovation numbers
    for genome in genomes:
        genes = frozenset(link.innovation for link in genome.topology.links)
        genome_by_genes[genes] = genome
    candidates = list(genome_by_genes)[:_MAX_CANDIDATES]
    if len(candidates) < 2:
        return genomes[0], genomes[1]
    first, second = max(combinations(candidates, 2), key=_rate_gene_sets)
    return genome_by_genes[first], genome_by_genes[second]


def _rate_gene_sets(pair: tuple[frozenset, frozenset]) -> tuple[bool, int, int]:
    """Rate how well two sets of innovation numbers would illustrate crossover. Larger is better.

    It matters most that some genes match, next that each set has up to two genes of its own, and
    last that there are few genes to draw.
    """
    first, second = pair
    only_in_first = len(first - second)
    only_in_second = len(second - first)
    unmatched = min(only_in_first, 2) + min(only_in_second, 2)
    return bool(first & second), unmatched, -len(first | second)


def pack_networks(networks: Sequence[Network]) -> Data:
    """Convert networks to a few arrays, for a checkpoint. A shared topology is stored once."""
    topologies = without_repeats(network.topology for network in networks)
    index_by_topology = {topology: index for index, topology in enumerate(topologies)}
    nodes = [list(map(list, topology.nodes)) for topology in topologies]  # JSON has no tuples
    values = [network.values for network in networks]
    link_tables = [topology.link_table for topology in topologies]
    # There may be no networks, so each np.concatenate below is given an empty array to start with.
    no_links = np.empty((0, LINK_GENE_SIZE), np.int64)
    return {
        "structures": [index_by_topology[network.topology] for network in networks],
        "values": np.concatenate([[], *values]),
        "nodes": nodes,
        "link_counts": [len(table) for table in link_tables],
        "links": np.concatenate([no_links, *link_tables]),
    }


def unpack_networks(data: Data, template: Topology) -> list[Network]:
    """Rebuild the networks that `pack_networks` saved. Raise ValueError if the data is damaged.

    Each network gets the kind, inputs and outputs of `template`.
    """
    link_rows = iter(data["links"].tolist())  # each islice below takes the next rows from this
    topologies = []
    for node_rows, link_count in zip(data["nodes"], data["link_counts"], strict=True):
        links = rows_to_links(islice(link_rows, link_count))  # `islice` takes the next few rows
        nodes = tuple(Node(*row) for row in node_rows)
        topology = Topology(template.kind, template.inputs, template.outputs, nodes, links)
        # Compiled simulators check nothing, so check here. The inputs' keys are -1, -2, ...
        if any(link.source < -template.inputs for link in links):
            raise ValueError("a link starts at an input that the task does not have")
        _ = topology.code  # building the code raises an error for any other fault
        topologies.append(topology)

    networks = []
    start = 0
    for index in data["structures"]:  # the index of each network's topology
        end = start + topologies[index].value_count
        networks.append(Network(topologies[index], data["values"][start:end]))
        start = end
    if start != len(data["values"]):
        raise ValueError("the genomes' numbers do not fit their genes")
    return networks


def renumber_innovations(genome: Network, get_innovation: Callable[[int, int], int]) -> Network:
    """Return a genome in which each link's number is `get_innovation(source, target)`."""
    old = genome.topology
    links = tuple(link._replace(innovation=get_innovation(*link.ends)) for link in old.links)
    return Network(old.with_links(links), genome.values)
