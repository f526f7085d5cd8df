"""An unchanged `neat.Population` behind the evolver contract, to repeat the XOR scripts' runs."""

from itertools import count
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from neat_novelty.config import Config, layered
from neat_novelty.evolvers import Evolver, Individual, PopulationDied
from neat_novelty.evolvers.lent_random import LentRandom
from neat_novelty.lab.xor_config import checked_for_xor, load_xor_config
from neat_novelty.neat_config import SCHEMA, build_config, cause_of_death
from neat_novelty.networks.chromosome import network_from_data
from neat_novelty.networks.network import Network
from neat_novelty.result import Result
from neat_novelty.task import Task

_LAB_NOVELTY: Config = {"Novelty": {"k": 10, "limit": 150, "threshold": 0.3}}


class StockNeat(Evolver):
    schema = SCHEMA

    def __init__(self, task: Task, config: Config, seed: int) -> None:
        self._config = build_config(config)
        import neat  # build_config has checked that it is neat-python

        self._random = LentRandom(seed)
        with self._random.lent():
            self._population = neat.Population(self._config)
        self._networks = self._express()

    @classmethod
    def defaults(cls, task: Task) -> Config:
        return layered(load_xor_config(), _LAB_NOVELTY)

    @classmethod
    def with_file(cls, task: Task, usual: Config, stated: Config) -> Config:
        """A whole neat-python config stands alone, as in the scripts. A part changes config-xor."""
        if "num_inputs" in stated.get("DefaultGenome", {}):
            usual = {section: values for section, values in usual.items() if section not in SCHEMA}
        return layered(usual, stated)

    @classmethod
    def checked(cls, task: Task, config: Config, source: str) -> Config:
        return checked_for_xor(config, source)

    def _express(self) -> dict[int, Network]:
        genomes = self._population.population
        return {key: Network.from_genome(genome, self._config) for key, genome in genomes.items()}

    def ask(self) -> dict[int, Individual]:
        return dict(self._networks)

    def tell(self, fitness: np.ndarray) -> None:
        # Stock reproduction cannot bar a genome, and averages fitness: rank the barred last.
        allowed = np.isfinite(fitness)
        values = np.where(allowed, fitness, fitness[allowed].min(initial=0) - 1).tolist()

        def assign(genomes: list[tuple[int, Any]], _config: Any) -> None:
            for (_, genome), value in zip(genomes, values, strict=True):
                genome.fitness = value

        try:
            with self._random.lent():
                self._population.run(assign, 1)
        except Exception as error:
            if cause := cause_of_death(error):
                raise PopulationDied(cause) from None
            raise
        self._population.reproduction.ancestors.clear()  # never read, and grows with every child
        self._networks = self._express()

    def summary(self) -> dict[str, Any]:
        sizes = [network.size for network in self._networks.values()]
        means = {name: round(fmean(size[name] for size in sizes), 3) for name in sizes[0]}
        species = self._population.species.species
        return means | {"species": {str(key): len(s.members) for key, s in species.items()}}

    def draw(self, result: Result, folder: Path) -> list[Path]:
        from neat_novelty.plots.neat import draw_crossover, draw_history

        # The largest genome and the one least like it show the most kinds of gene.
        genes = {k: {c.innovation for c in n.topology.links} for k, n in self._networks.items()}
        first = max(genes, key=lambda key: len(genes[key]))
        second = max(sorted(genes.keys() - {first}), key=lambda key: len(genes[key] - genes[first]))
        parents = self._networks[first], self._networks[second]
        fitter, other = (_genome(0, parent) for parent in parents)
        fitter.fitness, other.fitness = 1, 0
        child = self._config.genome_type(0)
        with self._random.lent():
            child.configure_crossover(fitter, other, self._config.genome_config)
        network = Network.from_genome(child, self._config)
        crossover = draw_crossover(*parents, network, folder / "crossover.png")
        return [*draw_history(result.history, folder), crossover]

    def _counters(self) -> dict[str, tuple[Any, str]]:
        """Where neat-python keeps each `itertools.count`: the object, and the attribute."""
        return {
            "genome": (self._population.reproduction, "genome_indexer"),
            "species": (self._population.species, "indexer"),
            "node": (self._config.genome_config, "node_indexer"),  # None until a node is added
        }

    def state(self) -> dict[str, Any]:
        population = self._population
        return {
            "generation": population.generation,
            "genomes": [[key, network.to_data()] for key, network in self._networks.items()],
            "species": [
                {
                    "key": species.key,
                    "created": species.created,
                    "last_improved": species.last_improved,
                    "fitness_history": list(species.fitness_history),
                    "representative": species.representative.key,
                    "members": list(species.members),
                }
                for species in population.species.species.values()
            ],
            "counters": {name: _peek(*place) for name, place in self._counters().items()},
            "innovation": population.reproduction.innovation_tracker.global_counter,
            "random": self._random.state(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        from neat.species import Species

        population = self._population
        genomes = {key: _genome(key, network_from_data(data)) for key, data in state["genomes"]}
        population.population, population.generation = genomes, int(state["generation"])
        population.species.species = {}
        for saved in state["species"]:
            species = population.species.species[saved["key"]] = Species(
                saved["key"], int(saved["created"])
            )
            species.last_improved = int(saved["last_improved"])
            species.fitness_history = [float(value) for value in saved["fitness_history"]]
            members = {key: genomes[key] for key in saved["members"]}
            species.update(genomes[saved["representative"]], members)
        for name, (owner, attribute) in self._counters().items():
            upcoming = state["counters"][name]
            setattr(owner, attribute, None if upcoming is None else count(int(upcoming)))
        population.reproduction.innovation_tracker.global_counter = int(state["innovation"])
        self._random.restore(state["random"])
        self._networks = self._express()


def _peek(owner: Any, attribute: str) -> int | None:
    """A counter's next value. Reading it uses it up, so the counter is made anew."""
    counter = getattr(owner, attribute)
    if counter is None:
        return None
    upcoming = next(counter)
    setattr(owner, attribute, count(upcoming))
    return upcoming


def _genome(key: int, network: Network) -> Any:
    """The inverse of `Network.from_genome`. The genes' order matters to a seeded run."""
    from neat.genes import DefaultConnectionGene, DefaultNodeGene
    from neat.genome import DefaultGenome

    genome = DefaultGenome(key)
    for node, values in zip(network.topology.nodes, network.node_values.tolist()):
        gene = genome.nodes[node.key] = DefaultNodeGene(node.key)
        gene.activation, gene.aggregation = node.activation, node.aggregation
        gene.bias, gene.response, gene.time_constant = values
    for link, weight in zip(network.topology.links, network.weights.tolist()):
        gene = genome.connections[link[:2]] = DefaultConnectionGene(link[:2], link.innovation)
        gene.weight, gene.enabled = weight, link.enabled
    return genome
