"""What the toolkit's NEAT and stock neat-python share: a genome is a network with markings."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations, islice
from pathlib import Path

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.errors import InputError
from neat_novelty.evolvers import Evolver
from neat_novelty.networks.network import Network
from neat_novelty.networks.opcodes import LINK_GENE_SIZE
from neat_novelty.networks.topology import Node, Topology, links_from
from neat_novelty.result import Result
from neat_novelty.task import BaseTask


class NeatBased(Evolver[Network]):
    """A genome is the network that it encodes directly, with its historical markings."""

    species_hint = "A lower compatibility_threshold parts them into species."  # if a run had one

    @abstractmethod
    def genomes(self) -> Mapping[int, Network]:
        """This generation's, by key."""

    @abstractmethod
    def child(self, fitter: Network, other: Network | None) -> Network:
        """The genome bred from two by crossover alone, or from one by mutation alone."""

    @abstractmethod
    def species(self) -> list[int]:
        """The species of each individual, in `ask`'s order."""

    def express(self, genome: Network) -> Network:
        """What the task is handed for a genome."""
        return genome

    def genome_of(self, individual: Network) -> Network:
        """The inverse of `express`."""
        return individual

    def mutant(self, parent: Network) -> Network:
        return self.express(self.child(self.genome_of(parent), None))

    def cross(self, fitter: Network, other: Network) -> Network:
        return self.express(self.child(self.genome_of(fitter), self.genome_of(other)))

    def pack(self, individuals: Sequence[Network]) -> Data:
        return pack_networks([self.genome_of(individual) for individual in individuals])

    def unpack(self, task: BaseTask, data: Data) -> list[Network]:
        like = next(iter(self.genomes().values())).topology
        return [self.express(genome) for genome in unpack_networks(data, like)]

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

        parents = _most_unlike(list(self.genomes().values()))
        child, names = self.child(*parents), self.genome_of(result.network).names
        crossover = draw_crossover(*parents, child, folder / "crossover.png", names)
        return [*draw_history(result.history, folder, self.species_hint), crossover]


def _most_unlike(genomes: list[Network]) -> tuple[Network, Network]:
    """Two that show matching, disjoint and excess genes, if any do."""
    genes = {g: frozenset(link.innovation for link in g.topology.links) for g in genomes}
    sample = list({genes[genome]: genome for genome in genomes}.values())[:60]

    def merit(pair: tuple[Network, Network]) -> tuple[bool, int, int]:
        first, second = genes[pair[0]], genes[pair[1]]
        own, other = len(first - second), len(second - first)
        return bool(first & second), min(own, 2) + min(other, 2), -len(first | second)

    return max(combinations(sample if len(sample) > 1 else genomes[:2], 2), key=merit)


def pack_networks(networks: Sequence[Network]) -> Data:
    """Many networks as a few arrays, for a checkpoint. A shared topology is stored once."""
    topologies = list(dict.fromkeys(network.topology for network in networks))
    numbers = {topology: number for number, topology in enumerate(topologies)}
    links = [topology.link_table for topology in topologies]
    return {
        "structures": [numbers[network.topology] for network in networks],
        "values": np.concatenate([[], *(network.values for network in networks)]),
        "nodes": [[list(node) for node in topology.nodes] for topology in topologies],
        "link_counts": list(map(len, links)),
        "links": np.concatenate([np.empty((0, LINK_GENE_SIZE), np.int64), *links]),
    }


def unpack_networks(data: Data, like: Topology) -> list[Network]:
    """Each has the kind, inputs and outputs of `like`. Raises ValueError for damage."""
    rows, topologies = iter(data["links"].tolist()), []
    for nodes, count in zip(data["nodes"], data["link_counts"], strict=True):
        links = links_from(islice(rows, count))
        genes = tuple(Node(*node) for node in nodes), links
        topologies.append(Topology(like.kind, like.inputs, like.outputs, *genes))
        # Compiled simulators trust a topology, and planning it finds any other fault.
        if min((link.source for link in links), default=0) < -like.inputs:
            raise ValueError("a link starts at an input that the task does not have")
        topologies[-1].code  # noqa: B018
    networks, start = [], 0
    for topology in (topologies[number] for number in data["structures"]):
        end = start + topology.value_count
        networks.append(Network(topology, data["values"][start:end]))
        start = end
    if start != len(data["values"]):
        raise ValueError("the genomes' numbers do not fit their genes")
    return networks


def with_markings(genome: Network, innovation_of: Callable[[int, int], int]) -> Network:
    """Return a genome from another run with this run's innovation numbers, given by their ends."""
    old = genome.topology
    links = tuple(link._replace(innovation=innovation_of(*link.ends)) for link in old.links)
    return Network(Topology(old.kind, old.inputs, old.outputs, old.nodes, links), genome.values)
