"""The evolver that runs our NEAT: a population, and how one generation follows another."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from neat_novelty.base.config import Config
from neat_novelty.base.files import Data
from neat_novelty.base.sequences import without_repeats
from neat_novelty.evolvers import Keyed, take_individuals
from neat_novelty.evolvers.neat.adaptation import (
    Rates,
    get_rates,
    inherit_rates,
    pack_rates,
    unpack_rates,
    with_rates,
)
from neat_novelty.evolvers.neat.breeding import FITTER, MUTATES, NO_MATE, breed
from neat_novelty.evolvers.neat.config import ConfiguredNeat
from neat_novelty.evolvers.neat.first_generation import (
    InnovationNumbers,
    TopologyFactory,
    draw_first_generation,
)
from neat_novelty.evolvers.neat.genome import read_genome
from neat_novelty.evolvers.neat.population import Population
from neat_novelty.evolvers.neat.reproduction import choose_families, rank_members, remove_stagnant
from neat_novelty.evolvers.neat.settings_record import make_settings_array
from neat_novelty.evolvers.neat.structural_mutation import LAST_INNOVATION, NEXT_NODE, has_path
from neat_novelty.evolvers.neat_based import (
    pack_networks,
    renumber_innovations,
    unpack_networks,
)
from neat_novelty.evolvers.selection import penalize_size
from neat_novelty.networks import opcodes as op
from neat_novelty.networks.lazy import PackedNetworks
from neat_novelty.networks.network import Network, expect_many_networks
from neat_novelty.networks.packed import Packed, pack
from neat_novelty.networks.topology import Topology
from neat_novelty.task import BaseTask

_FREE_LINKS = 12  # a genome may add this many links to a full input-output wiring at no size_cost
_NO_FACTORS = np.empty((0, 2))
_NO_KEYS = np.empty(0, np.int64)


class Neat(ConfiguredNeat):
    """This evolver runs NEAT. HyperNEAT and FT-NEAT subclass it, to change what a genome means."""

    def __init__(self, task: BaseTask, config: Config, seed: int) -> None:
        expect_many_networks()
        self._task = task
        self._config = config
        self._settings_array = make_settings_array(config)  # holds one record, for compiled code
        self.settings: Any = self._settings_array[0]  # changing this record changes the array too
        self._rng = np.random.default_rng(seed)
        self._counters = np.zeros(2, np.int64)  # indexed by LAST_INNOVATION and NEXT_NODE
        self._counters[NEXT_NODE] = self.settings.first_added_node
        self._import_numbers: InnovationNumbers | None = None  # for genomes from another run
        self._rates: Sequence[Rates | None] = ()  # one for each genome, under self_adaptive

        self._kind = self._choose_kind()
        if config["DefaultSpeciesSet"]["target_species"] == 1:
            options = "--set target_species=5"
            if "paper" in task.configs(task.encodings[0]):  # the task's default encoding
                options = f"--config paper, or with {options}"
            self.species_hint = f"For species, run with {options}."

        self.population = Population(config, self._settings_array, self._rng)
        self._start_afresh()

    def _choose_kind(self) -> str:
        """Return the kind of network that the task and the config call for."""
        genome_config = self._config["DefaultGenome"]
        if self.genome_shape(self._task).kind == "ctrnn":
            return "beer-ctrnn" if genome_config["lag_before_activation"] else "ctrnn"
        return "feed-forward" if genome_config["feed_forward"] else "recurrent"

    def _start_afresh(self) -> None:
        """Replace the population with a random first generation."""
        topologies = self.first_topologies(self._config["NEAT"]["pop_size"])
        genomes = draw_first_generation(topologies, self.settings, self._rng)
        self.population.replace(genomes, _NO_KEYS, living=[])
        self._rates = ()

    def first_topologies(self, count: int) -> list[Topology]:
        """Return the topology of each genome of a first generation."""
        factory = TopologyFactory(self._config, self._kind, self.settings, self._rng)
        return factory.make_topologies(count, InnovationNumbers(self._counters))

    def genomes(self) -> Keyed[Network]:
        networks = _as_networks(self.population.genomes, self._rates)
        return Keyed(self.population.keys.tolist(), networks)

    def ask(self) -> Mapping[int, Network]:
        return self.genomes()

    def species(self) -> list[int]:
        """Return the key of each genome's species."""
        keys = np.array([species.key for species in self.population.species])
        return keys[self.population.membership].tolist()  # membership has an index for each genome

    def summary(self) -> Data:
        """Return the species' sizes, and the mean counts of nodes and links that affect outputs."""
        population = self.population
        count = len(population.keys)
        nodes = sum(population.genomes.headers(op.STEP_COUNT).tolist())  # a step for each node
        links = sum(population.genomes.headers(op.WORKING_LINKS).tolist())
        sizes = np.bincount(population.membership).tolist()  # counts the genomes in each species
        return {
            "hidden": round(nodes / count - self._config["DefaultGenome"]["num_outputs"], 3),
            "connections": round(links / count, 3),
            "species": {str(species.key): size for species, size in zip(population.species, sizes)},
        }

    def tell(self, fitness: np.ndarray) -> None:
        """Remove the stagnant species, breed from the others, and speciate the offspring."""
        population = self.population
        config = self._config
        genome_config = config["DefaultGenome"]
        sizes = population.genomes.headers(op.LINK_GENES)
        free_size = genome_config["num_inputs"] * genome_config["num_outputs"] + _FREE_LINKS
        size_cost = config["DefaultReproduction"]["size_cost"]
        fitness = penalize_size(np.array(fitness, float), sizes, free_size, size_cost)

        groups = rank_members(population, fitness)
        groups = remove_stagnant(groups, population.generation, config)
        if groups:
            families, elite_count = choose_families(
                groups, fitness, config, self._settings_array, self._rng
            )
            parents = _as_networks(population.genomes, self._rates)
            offspring, self._rates = self._breed(parents, families)
            elites = families[:elite_count, FITTER]  # their indices in the old population
            living = [group.species for group in groups]
            population.replace(offspring, population.keys[elites], living)
        else:
            self._start_afresh()
        population.generation += 1

    def _breed(
        self, parents: Sequence[Network], families: np.ndarray
    ) -> tuple[Packed, Sequence[Rates]]:
        """Return a child of each family, and the children's rates if self_adaptive is set.

        `families` has a row for each child. Its columns are FITTER, MATE and MUTATES.
        """
        rates: Sequence[Rates] = ()
        factors = _NO_FACTORS
        if self._config["DefaultGenome"]["self_adaptive"]:
            fitter = take_individuals(parents, families[:, FITTER])
            rates, factors = inherit_rates(fitter, families[:, MUTATES], self._rng)
        arrays = breed(
            pack(parents), families, factors, self._counters, self._settings_array, self._rng
        )
        return Packed(*arrays), rates

    def breed_genome(self, fitter: Network, other: Network | None) -> Network:
        family = (fitter,) if other is None else (fitter, other)
        return self._breed_genomes([family])[0]

    def children(self, families: Sequence[Sequence[Network]]) -> list[Network]:
        if not families:
            return []
        genome_families = [list(map(self.to_genome, family)) for family in families]
        return [self.express(genome) for genome in self._breed_genomes(genome_families)]

    def _breed_genomes(self, families: Sequence[Sequence[Network]]) -> Sequence[Network]:
        """Return a mutant of each lone genome and a cross of each couple, as one generation."""
        parent_indices: dict[Network, int] = {}  # a parent of several children is packed only once
        rows = []  # the columns are FITTER, MATE and MUTATES
        for family in families:
            for parent in family:  # a parent that has no index yet takes the next one
                parent_indices.setdefault(parent, len(parent_indices))
            fitter = parent_indices[family[0]]
            if len(family) > 1:
                rows.append((fitter, parent_indices[family[1]], False))
            else:
                rows.append((fitter, NO_MATE, True))
        children, rates = self._breed(list(parent_indices), np.array(rows, np.int64))
        return _as_networks(children, rates)

    def imported(self, individual: Network) -> Network:
        """Give a network from another run this run's innovation numbers."""
        genome = self.to_genome(individual)
        self.check_kind(genome, self._kind)
        if self._import_numbers is None:
            self._import_numbers = self._collect_innovations()
        genome = renumber_innovations(genome, self._import_numbers.get)
        genome = _remove_disabled_cycles(genome)
        # No new node may get a key that the imported genome already uses.
        highest_key = max(node.key for node in genome.topology.nodes)
        self._counters[NEXT_NODE] = max(self._counters[NEXT_NODE], highest_key + 1)
        return self.express(genome)

    def _collect_innovations(self) -> InnovationNumbers:
        """Return the innovation numbers of the links in this generation."""
        innovations = InnovationNumbers(self._counters)
        for topology in without_repeats(genome.topology for genome in self.genomes().values()):
            for link in topology.links:
                innovations.by_ends[link.ends] = link.innovation
        return innovations

    def adopt(self, individuals: Sequence[Network]) -> None:
        genomes = [self.to_genome(individual) for individual in individuals]
        self.population.replace(pack(genomes), _NO_KEYS, self.population.species)
        self._rates = [get_rates(genome) for genome in genomes]
        self._import_numbers = None

    def pack(self, individuals: Sequence[Network]) -> Data:
        rates = [get_rates(individual) for individual in individuals]
        return super().pack(individuals) | pack_rates(rates)

    def unpack(self, task: BaseTask, data: Data) -> list[Network]:
        networks = super().unpack(task, data)
        return _attach_rates(networks, unpack_rates(data, len(networks)))

    def state(self) -> Data:
        return {
            **self.population.state(),
            **pack_networks(list(PackedNetworks(self.population.genomes))),
            **pack_rates(self._rates),
            "next_node": int(self._counters[NEXT_NODE]),
            "innovations": int(self._counters[LAST_INNOVATION]),
            "rng": self._rng.bit_generator.state,
        }

    def restore(self, state: Data) -> None:
        any_genome = PackedNetworks(self.population.genomes)[0]
        networks = unpack_networks(state, any_genome.topology)
        self.population.restore(state, pack(networks))
        self._rates = unpack_rates(state, len(networks))
        self._counters[NEXT_NODE] = state["next_node"]
        self._counters[LAST_INNOVATION] = state["innovations"]
        self._rng.bit_generator.state = state["rng"]


def _as_networks(genomes: Packed, rates: Sequence[Rates | None]) -> Sequence[Network]:
    """Return the genomes as networks, each carrying its mutation rates if it has any."""
    networks = PackedNetworks(genomes)
    return _attach_rates(networks, rates) if any(rates) else networks


def _attach_rates(networks: Sequence[Network], all_rates: Sequence[Rates | None]) -> list[Network]:
    return [with_rates(network, rates) for network, rates in zip(networks, all_rates)]


def _remove_disabled_cycles(network: Network) -> Network:
    """Return a network without the disabled links that would close a forbidden cycle if enabled.

    A feed-forward network from a file may have such links, and a mutation could enable them.
    """
    old = network.topology
    if old.kind != "feed-forward":
        return network
    genome = read_genome(pack([network]), 0)
    for source, target, enabled, innovation in old.links:
        # A link closes a cycle if a path leads back to its source. None leads back to an input.
        if source >= 0 and not enabled and has_path(genome, target, source):
            is_other_link = genome.links["innovation"] != innovation
            genome = genome._replace(links=genome.links[is_other_link])
    # read_genome has reordered the links, so mark the remaining links in their original order.
    is_kept = np.isin(old.link_table[:, op.GENE_INNOVATION], genome.links["innovation"])
    links = tuple(link for link, keep in zip(old.links, is_kept) if keep)
    values = np.concatenate([network.weights[is_kept], network.node_values.ravel()])
    return Network(old.with_links(links), values)
