"""A `neat.Population` of our plug-ins as plain data, from which it goes on exactly."""

from typing import cast

import neat

from neat_novelty.base.files import Data
from neat_novelty.evolvers.neat.adaptation import pack_rates, unpack_rates
from neat_novelty.evolvers.neat.genome import Genome, Structure
from neat_novelty.evolvers.neat_based import restore_species, save_species
from neat_novelty.networks.packing import pack_networks, unpack_networks


def take_snapshot(population: neat.Population) -> Data:
    config, genomes = population.config.genome_config, list(population.population.values())
    return {
        "generation": population.generation,
        "keys": [genome.key for genome in genomes],
        **pack_networks([genome.network() for genome in genomes]),
        **pack_rates([genome.rates for genome in genomes]),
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
    like = next(iter(population.population.values())).structure
    networks = zip(data["keys"], unpack_networks(data, like), strict=True)
    genomes = {
        key: Genome(key, cast(Structure, shape), values) for key, (shape, values) in networks
    }
    for genome, rates in zip(genomes.values(), unpack_rates(data, len(genomes))):
        genome.rates = rates
    population.population, population.generation = genomes, data["generation"]
    restore_species(population, data["species"], "record")
    population.species.threshold = data["threshold"]
    population.species.next_key = data["next_species"]
    population.reproduction.next_key = data["next_genome"]
    config.next_node = data["next_node"]
    config.innovation_tracker.global_counter = data["innovations"]
    config.rng.bit_generator.state = data["rng"]
    config.random.setstate((config.random.VERSION, tuple(data["random"]), None))
