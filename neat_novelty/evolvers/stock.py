"""An unchanged `neat.Population` behind the evolver contract, to repeat the XOR scripts' runs."""

from collections.abc import Sequence
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.base.config import Config, layered
from neat_novelty.base.files import Data
from neat_novelty.evolvers import PopulationDied
from neat_novelty.evolvers.global_random import GlobalRandom
from neat_novelty.evolvers.neat_based import NeatBased, to_genome
from neat_novelty.lab.xor_config import checked_for_xor, load_xor_config
from neat_novelty.networks.neat_config import SCHEMA, build_config, cause_of_death
from neat_novelty.networks.network import Network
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
        try:
            with self._random.installed():
                super().tell(np.where(allowed, fitness, fitness[allowed].min(initial=0) - 1))
        except Exception as error:
            if cause := cause_of_death(error):
                raise PopulationDied(cause) from None
            raise
        self.population.reproduction.ancestors.clear()  # never read, and grows with every child
        self._read_genomes()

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
        genome, settings = self._with_markings(individual), self._config.genome_config
        upcoming = _peek(settings, "node_indexer") or 0
        settings.node_indexer = count(max(upcoming, 1 + max(genome.topology.nodes).key))
        return genome

    def adopt(self, individuals: Sequence[Network]) -> None:
        keys = self.population.reproduction.genome_indexer
        self._set_population([to_genome(individual, next(keys)) for individual in individuals])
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
            "species": self._species_to_data("fitness_history"),
            "counters": {name: _peek(*place) for name, place in self._counters().items()},
            "innovation": population.reproduction.innovation_tracker.global_counter,
            "random": self._random.state(),
        }

    def restore(self, state: Data) -> None:
        population = self.population
        genomes = {key: to_genome(Network.from_data(data), key) for key, data in state["genomes"]}
        population.population, population.generation = genomes, int(state["generation"])
        self._restore_species(state["species"], "fitness_history")
        for name, (owner, attribute) in self._counters().items():
            upcoming = state["counters"][name]
            setattr(owner, attribute, None if upcoming is None else count(int(upcoming)))
        population.reproduction.innovation_tracker.global_counter = int(state["innovation"])
        self._random.restore(state["random"])
        self._read_genomes()


def _peek(owner: object, attribute: str) -> int | None:
    """A counter's next value. Reading it uses it up, so the counter is made anew."""
    counter = getattr(owner, attribute)
    if counter is None:
        return None
    upcoming = next(counter)
    setattr(owner, attribute, count(upcoming))
    return upcoming
