"""Our NEAT behind the evolver contract: a population, and how one generation follows another."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from neat_novelty.base.config import Config
from neat_novelty.base.files import Data
from neat_novelty.evolvers import Keyed, picked
from neat_novelty.evolvers.neat.adaptation import (
    Rates,
    adapt,
    pack_rates,
    rates_of,
    unpack_rates,
    with_rates,
)
from neat_novelty.evolvers.neat.breeding import FITTER, MUTATES, NO_MATE, breed
from neat_novelty.evolvers.neat.configuring import NeatConfigured
from neat_novelty.evolvers.neat.first_generation import Founding, Innovations, first_generation
from neat_novelty.evolvers.neat.genome import read_genome
from neat_novelty.evolvers.neat.growth import LAST_INNOVATION, NEXT_NODE, reaches
from neat_novelty.evolvers.neat.population import Population
from neat_novelty.evolvers.neat.reproduction import next_families, ranked_groups, surviving
from neat_novelty.evolvers.neat.settings_record import settings_array
from neat_novelty.evolvers.neat_based import (
    NeatBased,
    pack_networks,
    unpack_networks,
    with_markings,
)
from neat_novelty.evolvers.parsimony import penalize_size
from neat_novelty.networks import opcodes as op
from neat_novelty.networks.lazy import PackedNetworks
from neat_novelty.networks.network import Network, expect_many_networks
from neat_novelty.networks.packed import Packed, pack
from neat_novelty.networks.topology import Topology
from neat_novelty.task import BaseTask

_FREE_LINKS = 12  # beyond one from each input to each output
_NO_FACTORS = np.empty((0, 2))
_NO_KEYS = np.empty(0, np.int64)


class Neat(NeatConfigured, NeatBased):
    """Other encodings subclass this, and change what a genome is and what it becomes."""

    def __init__(self, task: BaseTask, config: Config, seed: int) -> None:
        expect_many_networks()
        self._task = task
        self._config = config
        self._settings_array = settings_array(config)
        self.settings: Any = self._settings_array[0]
        self._rng = np.random.default_rng(seed)
        self._counters = np.zeros(2, np.int64)  # those of the historical markings
        self._counters[NEXT_NODE] = self.settings.first_added_node
        self._imports: Innovations | None = None  # the markings for genomes from another run
        self._rates: Sequence[Rates | None] = ()  # each genome's own, under self_adaptive

        stated = config["DefaultGenome"]
        self._kind = "feed-forward" if stated["feed_forward"] else "recurrent"
        if self.genome_shape(task).kind == "ctrnn":
            self._kind = "beer-ctrnn" if stated["lag_before_activation"] else "ctrnn"
        if config["DefaultSpeciesSet"]["target_species"] == 1:
            paper = "--config paper, or with " * ("paper" in task.configs(task.encodings[0]))
            self.species_hint = f"For species, run with {paper}--set target_species=5."

        self.population = Population(config, self._settings_array, self._rng)
        self._start_afresh()

    def _start_afresh(self) -> None:
        topologies = self.first_topologies(self._config["NEAT"]["pop_size"])
        genomes = first_generation(topologies, self.settings, self._rng)
        self.population.replace(genomes, _NO_KEYS, [])
        self._rates = ()

    def first_topologies(self, count: int) -> list[Topology]:
        """Return the topology of each genome of a first generation."""
        founding = Founding(self._config, self._kind, self.settings, self._rng)
        return founding.topologies(count, Innovations(self._counters))

    def genomes(self) -> Keyed[Network]:
        networks = _as_networks(self.population.genomes, self._rates)
        return Keyed(self.population.keys.tolist(), networks)

    def ask(self) -> Mapping[int, Network]:
        return self.genomes()

    def species(self) -> list[int]:
        keys = np.array([species.key for species in self.population.species])
        return keys[self.population.homes].tolist()

    def summary(self) -> Data:
        population = self.population
        count = len(population.keys)
        nodes = sum(population.genomes.headers(op.STEP_COUNT).tolist())
        links = sum(population.genomes.headers(op.WORKING_LINKS).tolist())
        sizes = np.bincount(population.homes).tolist()
        return {
            "hidden": round(nodes / count - self._config["DefaultGenome"]["num_outputs"], 3),
            "connections": round(links / count, 3),
            "species": {str(one.key): size for one, size in zip(population.species, sizes)},
        }

    def tell(self, fitness: np.ndarray) -> None:
        population = self.population
        config = self._config
        sizes = population.genomes.headers(op.LINK_GENES)
        direct = config["DefaultGenome"]["num_inputs"] * config["DefaultGenome"]["num_outputs"]
        size_cost = config["DefaultReproduction"]["size_cost"]
        fitness = penalize_size(np.array(fitness, float), sizes, direct + _FREE_LINKS, size_cost)

        groups = surviving(ranked_groups(population, fitness), population.generation, config)
        if groups:
            families, elites = next_families(
                groups, fitness, config, self._settings_array, self._rng
            )
            parents = _as_networks(population.genomes, self._rates)
            children, self._rates = self._breed(parents, families)
            kept_keys = population.keys[families[:elites, FITTER]]
            population.replace(children, kept_keys, [group.species for group in groups])
        else:
            self._start_afresh()
        population.generation += 1

    def _breed(
        self, parents: Sequence[Network], families: np.ndarray
    ) -> tuple[Packed, Sequence[Rates]]:
        """Return a child of each family, and under self_adaptive the children's rates."""
        rates: Sequence[Rates] = ()
        factors = _NO_FACTORS
        if self._config["DefaultGenome"]["self_adaptive"]:
            fitter = picked(parents, families[:, FITTER])
            rates, factors = adapt(fitter, families[:, MUTATES], self._rng)
        arrays = breed(
            pack(parents), families, factors, self._counters, self._settings_array, self._rng
        )
        return Packed(*arrays), rates

    def child(self, fitter: Network, other: Network | None = None) -> Network:
        return self._bred([(fitter,) if other is None else (fitter, other)])[0]

    def children(self, families: Sequence[Sequence[Network]]) -> list[Network]:
        genomes = [list(map(self.genome_of, family)) for family in families]
        return list(map(self.express, self._bred(genomes))) if families else []

    def _bred(self, families: Sequence[Sequence[Network]]) -> Sequence[Network]:
        """Return a mutant of each lone genome and a cross of each couple, as one generation."""
        index_of: dict[Network, int] = {}
        rows = []
        for family in families:
            fitter, *mate = [index_of.setdefault(parent, len(index_of)) for parent in family]
            rows.append((fitter, mate[0], False) if mate else (fitter, NO_MATE, True))
        return _as_networks(*self._breed(list(index_of), np.array(rows, np.int64)))

    def imported(self, individual: Network) -> Network:
        genome = self.genome_of(individual)
        self.check_kind(genome, self._kind)
        if self._imports is None:
            self._imports = Innovations(self._counters)
            for topology in {one.topology: None for one in self.genomes().values()}:
                self._imports.known.update((link.ends, link.innovation) for link in topology.links)
        genome = _without_dormant_cycles(with_markings(genome, self._imports.of))
        self._counters[NEXT_NODE] = max(
            self._counters[NEXT_NODE], 1 + max(genome.topology.nodes).key
        )
        return self.express(genome)

    def adopt(self, individuals: Sequence[Network]) -> None:
        genomes = [self.genome_of(individual) for individual in individuals]
        self.population.replace(pack(genomes), _NO_KEYS, self.population.species)
        self._rates = list(map(rates_of, genomes))
        self._imports = None

    def pack(self, individuals: Sequence[Network]) -> Data:
        return super().pack(individuals) | pack_rates(list(map(rates_of, individuals)))

    def unpack(self, task: BaseTask, data: Data) -> list[Network]:
        networks = super().unpack(task, data)
        return list(map(with_rates, networks, unpack_rates(data, len(networks))))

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
        networks = unpack_networks(state, like=PackedNetworks(self.population.genomes)[0].topology)
        self.population.restore(state, pack(networks))
        self._rates = unpack_rates(state, len(networks))
        self._counters[NEXT_NODE] = state["next_node"]
        self._counters[LAST_INNOVATION] = state["innovations"]
        self._rng.bit_generator.state = state["rng"]


def _as_networks(genomes: Packed, rates: Sequence[Rates | None]) -> Sequence[Network]:
    """Return the genomes as networks, each with any rates of its own."""
    networks = PackedNetworks(genomes)
    return list(map(with_rates, networks, rates)) if any(rates) else networks


def _without_dormant_cycles(network: Network) -> Network:
    """A feed-forward network from a file may have disabled links that cannot be enabled again."""
    old = network.topology
    if old.kind != "feed-forward":
        return network
    genome = read_genome(pack([network]), 0)
    for source, target, enabled, innovation in old.links:
        if source >= 0 and not enabled and reaches(genome, target, source):
            genome = genome._replace(links=genome.links[genome.links["innovation"] != innovation])
    kept = np.isin(old.link_table[:, op.GENE_INNOVATION], genome.links["innovation"])
    links = tuple(link for link, stays in zip(old.links, kept) if stays)
    values = np.concatenate([network.weights[kept], network.node_values.ravel()])
    return Network(Topology(old.kind, old.inputs, old.outputs, old.nodes, links), values)
