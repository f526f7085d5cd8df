"""An evolver that wraps neat-python's own `Population`, to repeat the XOR scripts' runs."""

from collections.abc import Sequence
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.base.config import Config, merge_configs
from neat_novelty.base.files import Data
from neat_novelty.evolvers import PopulationDied, average_sizes
from neat_novelty.evolvers.global_random import GlobalRandom
from neat_novelty.evolvers.neat_based import NeatBased, renumber_innovations
from neat_novelty.lab.xor_config import complete_xor_config, load_xor_config
from neat_novelty.networks.neat_config import SCHEMA, build_config, cause_of_death
from neat_novelty.networks.network import Network
from neat_novelty.networks.topology import Blueprint
from neat_novelty.task import BaseTask

if TYPE_CHECKING:
    import neat

_KEYS_PER_GENERATION = 2**32  # more than any population needs


class StockNeat(NeatBased):
    """This evolver lets neat-python breed, and keeps a Network for each of its genomes."""

    schema = SCHEMA

    def __init__(self, task: BaseTask, config: Config, seed: int) -> None:
        self._config = build_config(config)
        import neat  # build_config has already checked that neat-python is installed

        self._random = GlobalRandom(seed)
        with self._random.installed():
            self.population = neat.Population(self._config)
        self._refresh_networks()

    @classmethod
    def defaults(cls, task: BaseTask) -> Config:
        return load_xor_config()

    @classmethod
    def with_file(cls, task: BaseTask, defaults: Config, from_file: Config) -> Config:
        """Merge a partial config file into the defaults. A whole file replaces NEAT's defaults."""
        is_whole = "num_inputs" in from_file.get("DefaultGenome", {})
        if is_whole:  # keep only the sections that are not neat-python's
            defaults = {name: section for name, section in defaults.items() if name not in SCHEMA}
        return merge_configs(defaults, from_file)

    @classmethod
    def checked(cls, task: BaseTask, config: Config, source: str) -> Config:
        return complete_xor_config(config, source)

    def _to_network(self, genome: "neat.DefaultGenome") -> Network:
        """Convert a genome to a network. It is never a CTRNN, whatever its time constants are."""
        return Network.from_genome(genome, self._config, ctrnn=False)

    def _refresh_networks(self) -> None:
        genomes = self.population.population.items()
        self._genomes = {key: self._to_network(genome) for key, genome in genomes}

    def genomes(self) -> dict[int, Network]:
        return self._genomes

    def ask(self) -> dict[int, Network]:
        """Return the generation under new keys, since neat-python evaluates even elites again."""
        first_key = self.population.generation * _KEYS_PER_GENERATION
        return dict(enumerate(self._genomes.values(), start=first_key))

    def tell(self, fitness: np.ndarray) -> None:
        """Run neat-python for one generation with these fitness values."""
        # neat-python cannot bar a genome from breeding, and its averages need finite values.
        # So a barred genome gets a fitness below all the others.
        allowed = np.isfinite(fitness)
        lowest = fitness[allowed].min(initial=0)  # 0 if no allowed fitness is lower
        fitness = np.where(allowed, fitness, lowest - 1)

        def set_fitness(genomes: list[tuple[int, "neat.DefaultGenome"]], _: "neat.Config") -> None:
            for (_, genome), value in zip(genomes, fitness.tolist(), strict=True):
                genome.fitness = value

        try:
            with self._random.installed():
                self.population.run(set_fitness, 1)
        except Exception as error:
            cause = cause_of_death(error)
            if cause:
                raise PopulationDied(cause) from None
            raise
        self.population.reproduction.ancestors.clear()  # this unused dict grows with every child
        self._refresh_networks()

    def species(self) -> list[int]:
        return [self.population.species.get_species_id(key) for key in self.population.population]

    def summary(self) -> Data:
        summary = average_sizes([genome.size for genome in self._genomes.values()])
        all_species = self.population.species.species.values()
        summary["species"] = {str(species.key): len(species.members) for species in all_species}
        return summary

    def breed_genome(self, fitter: Network, other: Network | None) -> Network:
        genome_config = self._config.genome_config
        with self._random.installed():
            if other is None:
                child = to_stock_genome(fitter)
                child.mutate(genome_config)
            else:
                first = to_stock_genome(fitter)
                second = to_stock_genome(other)
                first.fitness = 1  # neat-python takes the unmatched genes from the fitter parent
                second.fitness = 0
                child = self._config.genome_type(key=0)
                child.configure_crossover(first, second, genome_config)
        return self._to_network(child)

    def imported(self, individual: Network) -> Network:
        """Give a network from another run this run's innovation numbers."""
        genome_config = self._config.genome_config
        self.check_kind(individual, "feed-forward" if genome_config.feed_forward else "recurrent")
        tracker = genome_config.innovation_tracker
        genome = renumber_innovations(individual, tracker.get_innovation_number)
        # No new node may get a key that the imported genome already uses.
        next_key = _peek_counter(genome_config, "node_indexer") or 0  # 0 if no node was added yet
        highest_key = max(node.key for node in genome.topology.nodes)
        genome_config.node_indexer = count(max(next_key, highest_key + 1))
        return genome

    def adopt(self, individuals: Sequence[Network]) -> None:
        population = self.population
        population.population = {}
        for individual in individuals:
            key = next(population.reproduction.genome_indexer)
            population.population[key] = to_stock_genome(individual, key)
        population.species.speciate(self._config, population.population, population.generation)
        self._refresh_networks()

    def _locate_counters(self) -> dict[str, tuple[object, str]]:
        """Return the object and the attribute that hold each of neat-python's key counters."""
        return {
            "genome": (self.population.reproduction, "genome_indexer"),
            "species": (self.population.species, "indexer"),
            "node": (self._config.genome_config, "node_indexer"),  # None until a node is added
        }

    def state(self) -> Data:
        population = self.population
        counters = {}
        for name, (owner, attribute) in self._locate_counters().items():
            counters[name] = _peek_counter(owner, attribute)
        return {
            "generation": population.generation,
            "genomes": [[key, network.to_data()] for key, network in self._genomes.items()],
            "species": self._species_to_data(),
            "counters": counters,
            "innovation": population.reproduction.innovation_tracker.global_counter,
            "random": self._random.state(),
        }

    def restore(self, state: Data) -> None:
        population = self.population
        population.population = {}
        for key, data in state["genomes"]:
            population.population[key] = to_stock_genome(Network.from_data(data), key)
        population.generation = int(state["generation"])
        self._restore_species(state["species"])
        for name, (owner, attribute) in self._locate_counters().items():
            next_value = state["counters"][name]
            counter = None if next_value is None else count(int(next_value))
            setattr(owner, attribute, counter)
        population.reproduction.innovation_tracker.global_counter = int(state["innovation"])
        self._random.restore(state["random"])
        self._refresh_networks()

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
        """Rebuild neat-python's species. The population's genomes must be restored first."""
        from neat.species import Species

        genomes = self.population.population
        species_set = self.population.species
        species_set.species = {}
        species_set.genome_to_species = {}
        for entry in saved:
            species = Species(entry["key"], int(entry["created"]))
            species.last_improved = int(entry["last_improved"])
            species.fitness_history = [float(value) for value in entry["fitness_history"]]
            members = {key: genomes[key] for key in entry["members"]}
            species.update(genomes[entry["representative"]], members)
            species_set.species[species.key] = species
            for key in members:
                species_set.genome_to_species[key] = species.key


def to_stock_genome(network: Blueprint, key: int = 0) -> "neat.DefaultGenome":
    """Convert a network to one of neat-python's genomes."""
    import neat

    genome = neat.DefaultGenome(key)
    for node, values in zip(network.topology.nodes, network.node_values.tolist()):
        gene = neat.DefaultNodeGene(node.key)
        gene.activation = node.activation
        gene.aggregation = node.aggregation
        gene.bias, gene.response, gene.time_constant = values
        genome.nodes[node.key] = gene
    for link, weight in zip(network.topology.links, network.weights.tolist()):
        gene = neat.DefaultConnectionGene(link.ends, link.innovation)
        gene.weight = weight
        gene.enabled = link.enabled
        genome.connections[link.ends] = gene
    return genome


def _peek_counter(owner: object, attribute: str) -> int | None:
    """Return the next value of the `itertools.count` in an attribute, without using the value up.

    Return None if the attribute is None.
    """
    counter = getattr(owner, attribute)
    if counter is None:
        return None
    next_value = next(counter)
    setattr(owner, attribute, count(next_value))  # a new counter will give the same value again
    return next_value
