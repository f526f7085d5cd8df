"""What the toolkit's NEAT and stock neat-python share: a `neat.Population` behind the contract."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations, islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.errors import InputError
from neat_novelty.evolvers import Evolver
from neat_novelty.networks.network import Network
from neat_novelty.networks.opcodes import NODE_NUMBERS
from neat_novelty.networks.topology import Blueprint, Link, Node, Topology
from neat_novelty.result import Result
from neat_novelty.task import BaseTask

if TYPE_CHECKING:
    import neat


class NeatBased(Evolver[Network]):
    """A genome is the network that it encodes directly, with its historical markings."""

    population: neat.Population
    species_hint = "A lower compatibility_threshold parts them into species."  # if a run had one

    @abstractmethod
    def genomes(self) -> Mapping[int, Network]:
        """This generation's, by key."""

    @abstractmethod
    def child(self, fitter: Network, other: Network | None) -> Network:
        """The genome bred from two by crossover alone, or from one by mutation alone."""

    def topologies(self) -> list[Topology]:
        return [genome.topology for genome in self.genomes().values()]

    def express(self, genome: Network) -> Network:
        """What the task is handed for a genome."""
        return genome

    def genome_of(self, individual: Network) -> Network:
        """The inverse of `express`."""
        return individual

    def ask(self) -> dict[int, Network]:
        return {key: self.express(genome) for key, genome in self.genomes().items()}

    def tell(self, fitness: np.ndarray) -> None:
        def assign(genomes: list[tuple[int, neat.DefaultGenome]], _: neat.Config) -> None:
            for (_, genome), value in zip(genomes, fitness.tolist(), strict=True):
                genome.fitness = value

        self.population.run(assign, 1)

    def mutant(self, parent: Network) -> Network:
        return self.express(self.child(self.genome_of(parent), None))

    def cross(self, fitter: Network, other: Network) -> Network:
        return self.express(self.child(self.genome_of(fitter), self.genome_of(other)))

    def species(self) -> list[int]:
        """The species of each individual, in `ask`'s order."""
        return [self.population.species.get_species_id(key) for key in self.population.population]

    def pack(self, individuals: Sequence[Network]) -> Data:
        return pack_networks([self.genome_of(individual) for individual in individuals])

    def unpack(self, task: BaseTask, data: Data) -> list[Network]:
        genomes = unpack_networks(data, like=self.topologies()[0])
        return [self.express(Network(*genome)) for genome in genomes]

    def _set_population(self, genomes: list[neat.DefaultGenome]) -> None:
        population = self.population
        population.population = {genome.key: genome for genome in genomes}
        population.species.speciate(population.config, population.population, population.generation)

    def _with_markings(self, individual: Network) -> Network:
        """Its genome, with this run's historical markings."""
        genome, tracker = self.genome_of(individual), self.population.config.genome_config
        old, mark = genome.topology, tracker.innovation_tracker.get_innovation_number
        kind = self.topologies()[0].kind
        if old.kind != kind:
            raise InputError(
                f"this run's networks are {kind}, and cannot start from a {old.kind} one. Give the "
                "config that it evolved under, or make the kinds agree with Task's recurrent= or "
                "ctrnn=."
            )
        links = tuple(link._replace(innovation=mark(*link.ends)) for link in old.links)
        return Network(replace(old, links=links), genome.values)

    def _species_to_data(self, history_key: str) -> list[Data]:
        """The two evolvers' checkpoints name a species' fitness history differently."""
        return [
            {
                "key": species.key,
                "created": species.created,
                "last_improved": species.last_improved,
                history_key: list(species.fitness_history),
                "representative": species.representative.key,
                "members": list(species.members),
            }
            for species in self.population.species.species.values()
        ]

    def _restore_species(self, saved: list[Data], history_key: str) -> None:
        """Call this once the population has its genomes back."""
        from neat.species import Species

        genomes, species_set = self.population.population, self.population.species
        species_set.species, species_set.genome_to_species = {}, {}
        for entry in saved:
            species = species_set.species[entry["key"]] = Species(
                entry["key"], int(entry["created"])
            )
            species.last_improved = int(entry["last_improved"])
            species.fitness_history = [float(value) for value in entry[history_key]]
            members = {key: genomes[key] for key in entry["members"]}
            species.update(genomes[entry["representative"]], members)
            species_set.genome_to_species.update(dict.fromkeys(species.members, species.key))

    def summary(self) -> Data:
        sizes = [topology.size for topology in self.topologies()]
        means = {name: round(sum([s[name] for s in sizes]) / len(sizes), 3) for name in sizes[0]}
        species = self.population.species.species
        return means | {"species": {str(key): len(s.members) for key, s in species.items()}}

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
    links = [field for topology in topologies for link in topology.links for field in link]
    return {
        "structures": [numbers[network.topology] for network in networks],
        "values": np.concatenate([[], *(network.values for network in networks)]),
        "nodes": [[list(node) for node in topology.nodes] for topology in topologies],
        "link_counts": [len(topology.links) for topology in topologies],
        "links": np.array(links, dtype=np.int64).reshape(-1, len(Link._fields)),
    }


def unpack_networks(data: Data, like: Topology) -> list[tuple[Topology, np.ndarray]]:
    """Each has the class, kind, inputs and outputs of `like`. Raises ValueError for damage."""
    rows, topologies = iter(data["links"].tolist()), []
    for nodes, count in zip(data["nodes"], data["link_counts"], strict=True):
        links = tuple(Link(a, b, bool(on), n) for a, b, on, n in islice(rows, count))
        genes = tuple(Node(*node) for node in nodes), links
        topologies.append(type(like)(like.kind, like.inputs, like.outputs, *genes))
        # Compiled simulators trust a topology, and planning it finds any other fault.
        if min((link.source for link in links), default=0) < -like.inputs:
            raise ValueError("a link starts at an input that the task does not have")
        topologies[-1].code  # noqa: B018
    networks, start = [], 0
    for topology in (topologies[number] for number in data["structures"]):
        end = start + len(topology.links) + NODE_NUMBERS * len(topology.nodes)
        networks.append((topology, data["values"][start:end]))
        start = end
    if start != len(data["values"]):
        raise ValueError("the genomes' numbers do not fit their genes")
    return networks


def to_genome(network: Blueprint, key: int = 0) -> neat.DefaultGenome:
    import neat

    genome = neat.DefaultGenome(key)
    for node, values in zip(network.topology.nodes, network.node_values.tolist()):
        gene = genome.nodes[node.key] = neat.DefaultNodeGene(node.key)
        gene.activation, gene.aggregation = node.activation, node.aggregation
        gene.bias, gene.response, gene.time_constant = values
    for link, weight in zip(network.topology.links, network.weights.tolist()):
        gene = genome.connections[link.ends] = neat.DefaultConnectionGene(
            link.ends, link.innovation
        )
        gene.weight, gene.enabled = weight, link.enabled
    return genome
