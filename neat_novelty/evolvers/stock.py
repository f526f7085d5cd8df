"""An unchanged `neat.Population` behind the evolver contract, to repeat the XOR scripts' runs."""

from collections.abc import Sequence
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.base.config import Config, layered
from neat_novelty.base.files import Data
from neat_novelty.evolvers import PopulationDied
from neat_novelty.evolvers.global_random import GlobalRandom
from neat_novelty.evolvers.neat_based import NeatBased, with_markings
from neat_novelty.lab.xor_config import checked_for_xor, load_xor_config
from neat_novelty.networks.neat_config import SCHEMA, build_config, cause_of_death
from neat_novelty.networks.network import Network
from neat_novelty.networks.topology import Blueprint
from neat_novelty.task import BaseTask

if TYPE_CHECKING:
    import neat


class StockNeat(NeatBased):
    schema = SCHEMA

    def __init__(self, task: BaseTask, config: Config, seed: int) -> None:
        self._config = build_config(config)
        import neat  # build_config has checked that it is neat-python

        self._random = GlobalRandom(seed)
        with self._random.installed():
            self.population = neat.Population(self._config)
        self._read_genomes()

    @classmethod
    def defaults(cls, task: BaseTask) -> Config:
        return load_xor_config()

    @classmethod
    def with_file(cls, task: BaseTask, usual: Config, stated: Config) -> Config:
        """A whole neat-python config stands alone, as in the scripts. A part changes config-xor."""
        if "num_inputs" in stated.get("DefaultGenome", {}):
            usual = {section: values for section, values in usual.items() if section not in SCHEMA}
        return layered(usual, stated)

    @classmethod
    def checked(cls, task: BaseTask, config: Config, source: str) -> Config:
        return checked_for_xor(config, source)

    def _network(self, genome: "neat.DefaultGenome") -> Network:
        """XOR has no time in it, so any time constants in its config go unused."""
        return Network.from_genome(genome, self._config, ctrnn=False)

    def _read_genomes(self) -> None:
        genomes = self.population.population.items()
        self._genomes = {key: self._network(genome) for key, genome in genomes}

    def genomes(self) -> dict[int, Network]:
        return self._genomes

    def ask(self) -> dict[int, Network]:
        """neat-python hands its elites to the fitness function again, so they get new keys."""
        first = self.population.generation << 32
        return dict(enumerate(self._genomes.values(), first))

    def tell(self, fitness: np.ndarray) -> None:
        # Stock reproduction cannot bar a genome, and averages fitness: rank the barred last.
        allowed = np.isfinite(fitness)
        fitness = np.where(allowed, fitness, fitness[allowed].min(initial=0) - 1)

        def assign(genomes: list[tuple[int, "neat.DefaultGenome"]], _: "neat.Config") -> None:
            for (_, genome), value in zip(genomes, fitness.tolist(), strict=True):
                genome.fitness = value

        try:
            with self._random.installed():
                self.population.run(assign, 1)
        except Exception as error:
            if cause := cause_of_death(error):
                raise PopulationDied(cause) from None
            raise
        self.population.reproduction.ancestors.clear()  # never read, and grows with every child
        self._read_genomes()

    def species(self) -> list[int]:
        return [self.population.species.get_species_id(key) for key in self.population.population]

    def summary(self) -> Data:
        sizes = [genome.size for genome in self._genomes.values()]
        means = {name: round(sum([s[name] for s in sizes]) / len(sizes), 3) for name in sizes[0]}
        species = self.population.species.species
        return means | {"species": {str(key): len(s.members) for key, s in species.items()}}

    def child(self, fitter: Network, other: Network | None) -> Network:
        genome, settings = to_genome(fitter), self._config.genome_config
        with self._random.installed():
            if other is None:
                genome.mutate(settings)
            else:
                first, second, genome = genome, to_genome(other), self._config.genome_type(0)
                first.fitness, second.fitness = 1, 0
                genome.configure_crossover(first, second, settings)
        return self._network(genome)

    def imported(self, individual: Network) -> Network:
        settings = self._config.genome_config
        self.check_kind(individual, "feed-forward" if settings.feed_forward else "recurrent")
        genome = with_markings(individual, settings.innovation_tracker.get_innovation_number)
        upcoming = _peek(settings, "node_indexer") or 0
        settings.node_indexer = count(max(upcoming, 1 + max(genome.topology.nodes).key))
        return genome

    def adopt(self, individuals: Sequence[Network]) -> None:
        population = self.population
        keys = population.reproduction.genome_indexer
        genomes = [to_genome(individual, next(keys)) for individual in individuals]
        population.population = {genome.key: genome for genome in genomes}
        population.species.speciate(self._config, population.population, population.generation)
        self._read_genomes()

    def _counters(self) -> dict[str, tuple[object, str]]:
        """Where neat-python keeps each `itertools.count`: the object, and the attribute."""
        return {
            "genome": (self.population.reproduction, "genome_indexer"),
            "species": (self.population.species, "indexer"),
            "node": (self._config.genome_config, "node_indexer"),  # None until a node is added
        }

    def state(self) -> Data:
        population = self.population
        return {
            "generation": population.generation,
            "genomes": [[key, network.to_data()] for key, network in self._genomes.items()],
            "species": self._species_to_data(),
            "counters": {name: _peek(*place) for name, place in self._counters().items()},
            "innovation": population.reproduction.innovation_tracker.global_counter,
            "random": self._random.state(),
        }

    def restore(self, state: Data) -> None:
        population = self.population
        genomes = {key: to_genome(Network.from_data(data), key) for key, data in state["genomes"]}
        population.population, population.generation = genomes, int(state["generation"])
        self._restore_species(state["species"])
        for name, (owner, attribute) in self._counters().items():
            upcoming = state["counters"][name]
            setattr(owner, attribute, None if upcoming is None else count(int(upcoming)))
        population.reproduction.innovation_tracker.global_counter = int(state["innovation"])
        self._random.restore(state["random"])
        self._read_genomes()

    def _species_to_data(self) -> list[Data]:
        return [
            {
                "key": species.key,
                "created": species.created,
                "last_improved": species.last_improved,
                "fitness_history": list(species.fitness_history),
                "representative": species.representative.key,
                "members": list(species.members),
            }
            for species in self.population.species.species.values()
        ]

    def _restore_species(self, saved: list[Data]) -> None:
        """Call this once the population has its genomes back."""
        from neat.species import Species

        genomes, species_set = self.population.population, self.population.species
        species_set.species, species_set.genome_to_species = {}, {}
        for entry in saved:
            species = species_set.species[entry["key"]] = Species(
                entry["key"], int(entry["created"])
            )
            species.last_improved = int(entry["last_improved"])
            species.fitness_history = [float(value) for value in entry["fitness_history"]]
            members = {key: genomes[key] for key in entry["members"]}
            species.update(genomes[entry["representative"]], members)
            species_set.genome_to_species.update(dict.fromkeys(species.members, species.key))


def to_genome(network: Blueprint, key: int = 0) -> "neat.DefaultGenome":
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


def _peek(owner: object, attribute: str) -> int | None:
    """A counter's next value. Reading it uses it up, so the counter is made anew."""
    counter = getattr(owner, attribute)
    if counter is None:
        return None
    upcoming = next(counter)
    setattr(owner, attribute, count(upcoming))
    return upcoming
