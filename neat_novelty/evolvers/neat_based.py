"""What the toolkit's NEAT and stock neat-python share: a `neat.Population` behind the contract."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.errors import InputError
from neat_novelty.evolvers import Evolver
from neat_novelty.networks.network import Network
from neat_novelty.networks.packing import pack_networks, unpack_networks
from neat_novelty.networks.topology import Topology
from neat_novelty.result import Result
from neat_novelty.task import BaseTask

if TYPE_CHECKING:
    import neat


class NeatBased(Evolver[Network]):
    """A genome is the network that it encodes directly, with its historical markings."""

    population: neat.Population
    for_species = "A lower compatibility_threshold parts them into species."  # if a run had one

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

    def _take_over(self, genomes: list[neat.DefaultGenome]) -> None:
        population = self.population
        population.population = {genome.key: genome for genome in genomes}
        population.species.speciate(population.config, population.population, population.generation)

    def _marked(self, individual: Network) -> Network:
        """Its genome, with this run's historical markings."""
        genome, tracker = self.genome_of(individual), self.population.config.genome_config
        old, mark = genome.topology, tracker.innovation_tracker.get_innovation_number
        kind = self.topologies()[0].kind
        if old.kind != kind:
            raise InputError(
                f"this run's networks are {kind}, and cannot start from a {old.kind} one"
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
        return [*draw_history(result.history, folder, self.for_species), crossover]


def _most_unlike(genomes: list[Network]) -> tuple[Network, Network]:
    """Two that show matching, disjoint and excess genes, if any do."""
    genes = {g: frozenset(link.innovation for link in g.topology.links) for g in genomes}
    sample = list({genes[genome]: genome for genome in genomes}.values())[:60]

    def merit(pair: tuple[Network, Network]) -> tuple[bool, int, int]:
        first, second = genes[pair[0]], genes[pair[1]]
        own, other = len(first - second), len(second - first)
        return bool(first & second), min(own, 2) + min(other, 2), -len(first | second)

    return max(combinations(sample if len(sample) > 1 else genomes[:2], 2), key=merit)
