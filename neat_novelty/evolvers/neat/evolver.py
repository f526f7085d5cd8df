"""NEAT behind the evolver contract: a `neat.Population` with our plug-ins."""

from collections.abc import Sequence
from pathlib import Path

import neat

from neat_novelty.base.config import Config, layered, parse_config
from neat_novelty.base.files import Data, read_text
from neat_novelty.errors import InputError
from neat_novelty.evolvers import network_shape
from neat_novelty.evolvers.neat.additions import SCHEMA, STOCK_LIKE
from neat_novelty.evolvers.neat.genome import Genome, Structure
from neat_novelty.evolvers.neat.reproduction import Reproduction, Stagnation
from neat_novelty.evolvers.neat.snapshot import restore_snapshot, take_snapshot
from neat_novelty.evolvers.neat.species import SpeciesSet
from neat_novelty.evolvers.neat.variation import Parents, breed
from neat_novelty.evolvers.neat_based import NeatBased
from neat_novelty.networks import neat_config
from neat_novelty.networks.network import Network
from neat_novelty.networks.topology import Topology
from neat_novelty.task import BaseTask, NetworkShape

PLUG_INS = (Genome, Reproduction, SpeciesSet, Stagnation)
_HERE = Path(__file__).parent
_MOST_GENES = 20_000_000  # in a first generation


class Neat(NeatBased):
    """Other encodings subclass this, and change what a genome is and what it becomes."""

    schema = SCHEMA
    untuned = ["own-task.ini"]  # what a task with no config of its own gets

    def __init__(self, task: BaseTask, config: Config, seed: int) -> None:
        neat_settings = neat_config.build_config(config, PLUG_INS)
        self.genes = genes = neat_settings.genome_config
        genes.seed(seed)
        if self.genome_shape(task).kind == "ctrnn":
            genes.kind = "ctrnn"
        if config["DefaultSpeciesSet"]["target_species"] == 1:
            paper = "--config paper, or with " * ("paper" in task.configs(task.encodings[0]))
            self.for_species = f"For species, run with {paper}--set target_species=5."
        founder = self.founder()
        if founder is not None:
            links = tuple(k._replace(innovation=genes.innovation(*k.ends)) for k in founder.links)
            shape = founder.kind, founder.inputs, founder.outputs
            genes.founder, genes.kind = Structure(*shape, founder.nodes, links), founder.kind
            genes.next_node = 1 + max(node.key for node in founder.nodes)
        self.population = neat.Population(neat_settings)

    @classmethod
    def genome_shape(cls, task: BaseTask) -> NetworkShape:
        """The shape of the network that a genome encodes directly."""
        return network_shape(task)

    def founder(self) -> Topology | None:
        """The topology of every first genome, where the config's wiring is not to decide it."""
        return None

    @classmethod
    def defaults(cls, task: BaseTask) -> Config:
        inputs, outputs, kind, *_ = cls.genome_shape(task)
        genome = {"num_inputs": inputs, "num_outputs": outputs}
        genome["feed_forward"] = kind == "feed-forward"
        files = ["defaults.ini", *([] if task.configs("neat") else cls.untuned)]
        ours = [parse_config(read_text(_HERE / name), name, SCHEMA) for name in files]
        return layered(STOCK_LIKE, *ours, {"DefaultGenome": genome})

    @classmethod
    def with_file(cls, task: BaseTask, usual: Config, stated: Config) -> Config:
        """A whole neat-python config gets none of our tuning; a partial one changes the usual."""
        needed = set(neat_config.SCHEMA["DefaultGenome"]) - set(
            neat_config.OPTIONAL["DefaultGenome"]
        )
        if needed <= set(stated.get("DefaultGenome", ())):
            return layered(usual, neat_config.OPTIONAL, STOCK_LIKE, stated)
        return layered(usual, stated)

    @classmethod
    def checked(cls, task: BaseTask, config: Config, source: str) -> Config:
        inputs, outputs, kind, *_ = cls.genome_shape(task)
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

    def genomes(self) -> dict[int, Network]:
        return {key: genome.network() for key, genome in self.population.population.items()}

    def child(self, fitter: Network, other: Network | None) -> Network:
        mate = None if other is None else Genome.of(other)
        self.genes.new_generation()
        return breed([Parents(Genome.of(fitter), mate, mate is None)], 0, self.genes)[0].network()

    def imported(self, individual: Network) -> Network:
        genome = self._marked(individual)
        self.genes.next_node = max(self.genes.next_node, 1 + max(genome.topology.nodes).key)
        return self.express(genome)

    def adopt(self, individuals: Sequence[Network]) -> None:
        genomes = [Genome.of(self.genome_of(individual)) for individual in individuals]
        for genome in genomes:
            genome.key = self.population.reproduction.next_key
            self.population.reproduction.next_key += 1
        self._take_over(genomes)

    def state(self) -> Data:
        return take_snapshot(self.population)

    def restore(self, state: Data) -> None:
        restore_snapshot(self.population, state)
