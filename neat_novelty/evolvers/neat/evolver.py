"""NEAT behind the evolver contract: a `neat.Population` with our plug-ins."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import cast

import neat
import numpy as np

from neat_novelty.base.config import Config, layered, parse_config
from neat_novelty.base.files import Data, read_text
from neat_novelty.base.text import listed
from neat_novelty.errors import InputError
from neat_novelty.evolvers import network_shape
from neat_novelty.evolvers.neat.adaptation import pack_rates, rates_of, unpack_rates, with_rates
from neat_novelty.evolvers.neat.additions import SCHEMA, STOCK_LIKE
from neat_novelty.evolvers.neat.genome import Genome, Structure
from neat_novelty.evolvers.neat.growth import drop_dormant_cycles
from neat_novelty.evolvers.neat.reproduction import Reproduction, Stagnation
from neat_novelty.evolvers.neat.speciation import with_speciation
from neat_novelty.evolvers.neat.species import SpeciesSet
from neat_novelty.evolvers.neat.variation import Parents, breed
from neat_novelty.evolvers.neat_based import NeatBased, pack_networks, unpack_networks
from neat_novelty.evolvers.parsimony import penalize_size
from neat_novelty.networks import neat_config
from neat_novelty.networks.network import Network, expect_many_networks
from neat_novelty.networks.topology import Topology
from neat_novelty.task import BaseTask, NetworkShape

PLUG_INS = (Genome, Reproduction, SpeciesSet, Stagnation)
_HERE = Path(__file__).parent
_MOST_GENES = 20_000_000  # in a first generation
_FREE_LINKS = 12  # beyond one from each input to each output
_FROM_THE_TASK = ("num_inputs", "num_outputs", "feed_forward")
_NEEDED = set(neat_config.SCHEMA["DefaultGenome"]) - set(neat_config.OPTIONAL["DefaultGenome"])


@cache
def _our_config(name: str) -> Config:
    return parse_config(read_text(_HERE / name), name, SCHEMA)


def _by_name(config: Config) -> Data:
    return {name: value for section in config.values() for name, value in section.items()}


class Neat(NeatBased):
    """Other encodings subclass this, and change what a genome is and what it becomes."""

    schema = SCHEMA
    own_task_files = ["own-task.ini"]  # what a task with no config of its own gets
    evolves_cppns = False

    def __init__(self, task: BaseTask, config: Config, seed: int) -> None:
        expect_many_networks()
        self._task = task
        self._config = config
        neat_settings = neat_config.build_config(config, PLUG_INS)
        self.genes = genes = neat_settings.genome_config
        genes.seed(seed)
        if self.genome_shape(task).kind == "ctrnn":
            genes.kind = "beer-ctrnn" if genes.lag_before_activation else "ctrnn"
        if config["DefaultSpeciesSet"]["target_species"] == 1:
            paper = "--config paper, or with " * ("paper" in task.configs(task.encodings[0]))
            self.species_hint = f"For species, run with {paper}--set target_species=5."
        fixed = self.fixed_topology()
        if fixed is not None:
            links = tuple(k._replace(innovation=genes.innovation(*k.ends)) for k in fixed.links)
            shape = fixed.kind, fixed.inputs, fixed.outputs
            genes.fixed_structure, genes.kind = Structure(*shape, fixed.nodes, links), fixed.kind
            genes.next_node = 1 + max(node.key for node in fixed.nodes)
        self.population = neat.Population(neat_settings)

    @classmethod
    def genome_shape(cls, task: BaseTask) -> NetworkShape:
        """The shape of the network that a genome encodes directly."""
        return network_shape(task)

    def fixed_topology(self) -> Topology | None:
        """The topology of every first genome, where the config's wiring is not to decide it."""
        return None

    @classmethod
    def defaults(cls, task: BaseTask) -> Config:
        inputs, outputs, kind, *_ = cls.genome_shape(task)
        genome = {"num_inputs": inputs, "num_outputs": outputs}
        genome["feed_forward"] = kind == "feed-forward"
        files = ["defaults.ini", *([] if task.configs("neat") else cls.own_task_files)]
        if kind == "ctrnn" and len(files) > 1:
            files.append("own-ctrnn.ini")
        return layered(*map(_our_config, files), {"DefaultGenome": genome})

    @classmethod
    def usual_target_species(cls, task: BaseTask) -> int:
        """Return the default of target_species under the paper's speciation."""
        return 0 if task.configs("neat") else 5

    @classmethod
    def with_file(cls, task: BaseTask, usual: Config, stated: Config) -> Config:
        """A whole neat-python config gets none of our tuning; a partial one changes the usual.

        A file with most of neat-python's genome settings is meant as a whole one. What it lacks
        is left out, for `checked` to name.
        """
        if 2 * len(_NEEDED & set(stated.get("DefaultGenome", ()))) <= len(_NEEDED):
            return layered(usual, stated)
        kept = {section: values for section, values in usual.items() if section not in SCHEMA}
        kept["DefaultGenome"] = {name: usual["DefaultGenome"][name] for name in _FROM_THE_TASK}
        untuned = layered(kept, neat_config.OPTIONAL, STOCK_LIKE)
        del untuned["DefaultSpeciesSet"]["speciation"]  # the other settings may yet choose it
        return layered(untuned, stated)

    @classmethod
    def checked(cls, task: BaseTask, config: Config, source: str) -> Config:
        inputs, outputs, kind, *_ = cls.genome_shape(task)
        config = with_speciation(config, cls.usual_target_species(task), source)
        config = neat_config.complete(config, source, inputs, outputs)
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
        for name in neat_config.timing_in(genome):
            if kind != "ctrnn":
                raise InputError(
                    f"{source}, [DefaultGenome]: {name} would do nothing, as only a CTRNN has time "
                    "constants. Remove it, or in your own task write Task(..., ctrnn=True)."
                )
        return config

    def unused_settings(self) -> dict[str, list[str]]:
        """Return the settings that can have no effect in this run, by the reason."""
        unused = {}
        if "ctrnn" not in self.genes.kind:
            names = ["lag_before_activation", "time_constant_mutate_power"]
            unused["the networks are not CTRNNs"] = names
        if self.genes.feed_forward:
            unused["the networks have no loops"] = ["initial_output_links", "initial_self_links"]
        if not self.evolves_cppns:
            unused["only HyperNEAT has CPPNs"] = ["gentle_functions"]
        if self._config["DefaultSpeciesSet"]["target_species"] == 1:
            unused["target_species is 1"] = ["compatibility_threshold"]
        return unused

    def remarks(self, history: list[Data]) -> list[str]:
        # An unused setting is not refused, since the arms of a comparison share one config.
        remarks = []
        usual = _by_name(layered(neat_config.OPTIONAL, STOCK_LIKE, self.defaults(self._task)))
        given = _by_name(self._config)
        for reason, names in self.unused_settings().items():
            changed = [name for name in names if given[name] != usual[name]]
            if changed:
                remarks.append(f"Setting {listed(changed)} had no effect, as {reason}.")
        return remarks + self._remarks_on_species(history)

    def _remarks_on_species(self, history: list[Data]) -> list[str]:
        """Within a species of one or two, everyone breeds."""
        sizes = np.array([size for row in history for size in row["species"].values()])
        config = self.population.config
        if config.pop_size < 10 or 2 * sizes[sizes <= 2].sum() <= sizes.sum():
            return []
        if config.species_set_config.target_species:
            cure = "Lower target_species"
        else:
            threshold = config.species_set_config.compatibility_threshold
            cure = f"Raise compatibility_threshold (now {threshold:g})"
        mean = len(sizes) / len(history)
        return [
            f"Most genomes were alone or nearly alone in their species ({mean:.0f} species for "
            f"{config.pop_size} genomes), so there was little or no selection. "
            f"{cure} in [DefaultSpeciesSet]."
        ]

    def genomes(self) -> dict[int, Network]:
        return {key: genome.network() for key, genome in self.population.population.items()}

    def topologies(self) -> list[Topology]:
        return [genome.structure for genome in self.population.population.values()]

    def tell(self, fitness: np.ndarray) -> None:
        sizes = [len(genome.structure.links) for genome in self.population.population.values()]
        free = self.genes.num_inputs * self.genes.num_outputs + _FREE_LINKS
        cost = self.population.config.reproduction_config.size_cost
        super().tell(penalize_size(fitness, sizes, free, cost))

    def child(self, fitter: Network, other: Network | None = None) -> Network:
        return self._bred([(fitter,) if other is None else (fitter, other)])[0]

    def children(self, families: Sequence[Sequence[Network]]) -> list[Network]:
        genomes = [list(map(self.genome_of, family)) for family in families]
        return list(map(self.express, self._bred(genomes)))

    def _bred(self, families: Sequence[Sequence[Network]]) -> list[Network]:
        """As one generation, so that equal innovations get equal markings."""
        parents = [
            Parents(Genome.of(fitter), Genome.of(mate[0]) if mate else None, mutate=not mate)
            for fitter, *mate in families
        ]
        self.genes.new_generation()
        return [child.network() for child in breed(parents, 0, self.genes)] if parents else []

    def imported(self, individual: Network) -> Network:
        genome = Genome.of(self._with_markings(individual))
        drop_dormant_cycles(genome)
        self.genes.next_node = max(self.genes.next_node, 1 + max(genome.structure.nodes).key)
        return self.express(genome.network())

    def adopt(self, individuals: Sequence[Network]) -> None:
        genomes = [Genome.of(self.genome_of(individual)) for individual in individuals]
        for genome in genomes:
            genome.key = self.population.reproduction.next_key
            self.population.reproduction.next_key += 1
        self._set_population(genomes)

    def pack(self, individuals: Sequence[Network]) -> Data:
        return super().pack(individuals) | pack_rates(list(map(rates_of, individuals)))

    def unpack(self, task: BaseTask, data: Data) -> list[Network]:
        networks = super().unpack(task, data)
        return list(map(with_rates, networks, unpack_rates(data, len(networks))))

    def state(self) -> Data:
        population, genomes = self.population, self.population.population.values()
        return {
            "generation": population.generation,
            "keys": [genome.key for genome in genomes],
            **pack_networks([genome.network() for genome in genomes]),
            **pack_rates([genome.rates for genome in genomes]),
            "species": self._species_to_data("record"),
            "threshold": population.species.threshold,
            "next_species": population.species.next_key,
            "next_genome": population.reproduction.next_key,
            "next_node": self.genes.next_node,
            "innovations": self.genes.innovation_tracker.global_counter,
            "rng": self.genes.rng.bit_generator.state,
            "random": list(self.genes.random.getstate()[1]),
        }

    def restore(self, state: Data) -> None:
        population, networks = self.population, unpack_networks(state, self.topologies()[0])
        saved = zip(state["keys"], networks, unpack_rates(state, len(networks)), strict=True)
        population.population = {
            key: Genome(key, cast(Structure, shape), values, rates)
            for key, (shape, values), rates in saved
        }
        population.generation = state["generation"]
        self._restore_species(state["species"], "record")
        population.species.threshold = state["threshold"]
        population.species.next_key = state["next_species"]
        population.reproduction.next_key = state["next_genome"]
        self.genes.next_node = state["next_node"]
        self.genes.innovation_tracker.global_counter = state["innovations"]
        self.genes.rng.bit_generator.state = state["rng"]
        self.genes.random.setstate((self.genes.random.VERSION, tuple(state["random"]), None))
