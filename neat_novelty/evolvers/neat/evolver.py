"""NEAT behind the evolver contract: a `neat.Population` with our plug-ins."""

from pathlib import Path
from typing import Any

import neat
import numpy as np

from neat_novelty import neat_config
from neat_novelty.config import Config, layered, parse_config
from neat_novelty.errors import InputError
from neat_novelty.evolvers import Evolver, Individual
from neat_novelty.evolvers.neat.additions import SCHEMA, STOCK_LIKE
from neat_novelty.evolvers.neat.genome import Genome, Structure
from neat_novelty.evolvers.neat.reproduction import Reproduction, Stagnation
from neat_novelty.evolvers.neat.snapshot import restore_snapshot, take_snapshot
from neat_novelty.evolvers.neat.species import SpeciesSet
from neat_novelty.evolvers.neat.variation import Parents, breed
from neat_novelty.files import read_text
from neat_novelty.networks.network import Network
from neat_novelty.networks.topology import Topology
from neat_novelty.result import Result
from neat_novelty.task import Task

PLUG_INS = (Genome, Reproduction, SpeciesSet, Stagnation)
_DEFAULTS = Path(__file__).with_name("defaults.ini")
_MOST_GENES = 20_000_000  # in a first generation


class Neat(Evolver):
    """Other encodings subclass this, and change what a genome is and what it becomes."""

    schema = SCHEMA

    def __init__(self, task: Task, config: Config, seed: int) -> None:
        self.task = task
        neat_settings = neat_config.build_config(config, PLUG_INS)
        self.genes = genes = neat_settings.genome_config
        genes.seed(seed)
        if self.genome_shape(task)[2] == "ctrnn":
            genes.kind = "ctrnn"
        founder = self.founder()
        if founder is not None:
            links = tuple(k._replace(innovation=genes.innovation(*k[:2])) for k in founder.links)
            shape = founder.kind, founder.inputs, founder.outputs
            genes.founder, genes.kind = Structure(*shape, founder.nodes, links), founder.kind
            genes.next_node = 1 + max(node.key for node in founder.nodes)
        self.population = neat.Population(neat_settings)

    @classmethod
    def genome_shape(cls, task: Task) -> tuple[int, int, str]:
        """The inputs, outputs and kind of the network that a genome encodes directly."""
        return task.inputs, task.outputs, task.kind

    def founder(self) -> Topology | None:
        """The topology of every first genome, where the config's wiring is not to decide it."""
        return None

    def express(self, network: Network) -> Individual:
        """What the task is handed for a genome's network."""
        return network

    @classmethod
    def defaults(cls, task: Task) -> Config:
        inputs, outputs, kind = cls.genome_shape(task)
        genome = {"num_inputs": inputs, "num_outputs": outputs}
        genome["feed_forward"] = kind == "feed-forward"
        ours = parse_config(read_text(_DEFAULTS), _DEFAULTS.name, SCHEMA)
        return layered(STOCK_LIKE, ours, {"DefaultGenome": genome})

    @classmethod
    def with_file(cls, task: Task, usual: Config, stated: Config) -> Config:
        """A whole neat-python config gets none of our tuning; a partial one changes the usual."""
        needed = set(neat_config.SCHEMA["DefaultGenome"]) - set(
            neat_config.OPTIONAL["DefaultGenome"]
        )
        if needed <= set(stated.get("DefaultGenome", ())):
            return layered(usual, neat_config.OPTIONAL, STOCK_LIKE, stated)
        return layered(usual, stated)

    @classmethod
    def checked(cls, task: Task, config: Config, source: str) -> Config:
        inputs, outputs, kind = cls.genome_shape(task)
        config = neat_config.complete(layered(STOCK_LIKE, config), source, inputs, outputs)
        genome = config["DefaultGenome"]
        if kind != "feed-forward" and genome["feed_forward"]:
            raise InputError(
                f"{source}, [DefaultGenome]: this task's networks are {kind}. "
                "Start the run with feed_forward set to false."
            )
        hidden = max(genome["num_hidden"], genome["num_hidden_max"])
        genes = config["NEAT"]["pop_size"] * (inputs * outputs + hidden * (inputs + outputs))
        if genes > _MOST_GENES:
            raise InputError(
                f"{source}: the first generation would hold {genes:,} genes, and the limit is "
                f"{_MOST_GENES:,}. Lower pop_size or num_hidden."
            )
        return config

    @property
    def genomes(self) -> dict[int, Genome]:
        return self.population.population

    def ask(self) -> dict[int, Individual]:
        return {key: self.express(genome.network()) for key, genome in self.genomes.items()}

    def tell(self, fitness: np.ndarray) -> None:
        def assign(genomes: list[tuple[int, Genome]], _: Any) -> None:
            for (_, genome), value in zip(genomes, fitness.tolist(), strict=True):
                genome.fitness = value

        self.population.run(assign, 1)

    def mutant(self, key: int) -> Individual:
        """A child by mutation alone. For study: it uses the run's generators."""
        return self.express(self._child(Parents(self.genomes[key], None)))

    def cross(self, fitter: int, other: int) -> Individual:
        """A child by crossover alone. For study: it uses the run's generators."""
        return self.express(self._child(Parents(self.genomes[fitter], self.genomes[other], False)))

    def _child(self, parents: Parents) -> Network:
        self.genes.new_generation()
        return breed([parents], 0, self.genes)[0].network()

    def state(self) -> dict[str, Any]:
        return take_snapshot(self.population)

    def restore(self, state: dict[str, Any]) -> None:
        restore_snapshot(self.population, state)

    def summary(self) -> dict[str, Any]:
        sizes = [genome.structure.size for genome in self.genomes.values()]
        means = {name: round(sum([s[name] for s in sizes]) / len(sizes), 3) for name in sizes[0]}
        species = self.population.species.species
        return means | {"species": {str(key): len(s.members) for key, s in species.items()}}

    def draw(self, result: Result, folder: Path) -> list[Path]:
        from neat_novelty.plots.neat import draw_crossover, draw_history

        first, second = self._telling_pair()
        child = self._child(Parents(first, second, False))
        crossover = draw_crossover(
            first.network(), second.network(), child, folder / "crossover.png"
        )
        return [*draw_history(result.history, folder), crossover]

    def _telling_pair(self) -> tuple[Genome, Genome]:
        """Two of the last generation that show matching, disjoint and excess genes, if any do."""
        sample = list({g.structure: g for g in self.genomes.values()}.values())[:60]
        sample = sample if len(sample) > 1 else list(self.genomes.values())[:2]

        def merit(pair: tuple[Genome, Genome]) -> tuple[bool, int, int]:
            first, second = (set(genome.structure.places) for genome in pair)
            own, other = len(first - second), len(second - first)
            return bool(first & second), min(own, 2) + min(other, 2), -len(first | second)

        return max(((a, b) for a in sample for b in sample if a.key < b.key), key=merit)
