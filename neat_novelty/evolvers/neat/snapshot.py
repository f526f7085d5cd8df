"""A `neat.Population` of our plug-ins as plain data, from which it goes on exactly."""

import neat
import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.evolvers.neat.genome import Genome, Structure
from neat_novelty.evolvers.neat_based import restore_species, save_species
from neat_novelty.networks.topology import Link, Node


def take_snapshot(population: neat.Population) -> Data:
    config, genomes = population.config.genome_config, list(population.population.values())
    structures = list(dict.fromkeys(genome.structure for genome in genomes))
    numbers = {structure: number for number, structure in enumerate(structures)}
    links = [field for s in structures for link in s.links for field in link]
    return {
        "generation": population.generation,
        "keys": [genome.key for genome in genomes],
        "structures": [numbers[genome.structure] for genome in genomes],
        "values": np.concatenate([genome.values for genome in genomes]),
        "nodes": [[list(node) for node in structure.nodes] for structure in structures],
        "link_counts": [len(structure.links) for structure in structures],
        "links": np.array(links, dtype=np.int64).reshape(-1, 4),
        "species": save_species(population, "record"),
        "threshold": population.species.threshold,
        "next_species": population.species.next_key,
        "next_genome": population.reproduction.next_key,
        "next_node": config.next_node,
        "innovations": config.innovation_tracker.global_counter,
        "rng": config.rng.bit_generator.state,
        "random": list(config.random.getstate()[1]),
    }


def restore_snapshot(population: neat.Population, data: Data) -> None:
    config = population.config.genome_config
    rows = iter(data["links"].tolist())
    structures = []
    for nodes, count in zip(data["nodes"], data["link_counts"], strict=True):
        links = tuple(Link(a, b, bool(on), n) for _, (a, b, on, n) in zip(range(count), rows))
        shape = config.kind, config.num_inputs, config.num_outputs
        structures.append(Structure(*shape, tuple(Node(*node) for node in nodes), links))
        # Compiled simulators trust a structure, and planning it finds any other fault.
        if min((k.source for k in links), default=0) < -config.num_inputs:
            raise ValueError("a link starts at an input that the task does not have")
        structures[-1].code  # noqa: B018
    genomes, start = {}, 0
    for key, number in zip(data["keys"], data["structures"], strict=True):
        end = start + len(structures[number].markers)
        genomes[key], start = Genome(key, structures[number], data["values"][start:end]), end
    if start != len(data["values"]):
        raise ValueError("the genomes' numbers do not fit their genes")
    population.population, population.generation = genomes, data["generation"]
    restore_species(population, data["species"], "record")
    population.species.threshold = data["threshold"]
    population.species.next_key = data["next_species"]
    population.reproduction.next_key = data["next_genome"]
    config.next_node = data["next_node"]
    config.innovation_tracker.global_counter = data["innovations"]
    config.rng.bit_generator.state = data["rng"]
    config.random.setstate((config.random.VERSION, tuple(data["random"]), None))
