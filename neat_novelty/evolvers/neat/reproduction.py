"""Selection: which species live on, how many offspring each gets, and who the parents are."""

import math
import statistics
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from neat_novelty.base.config import Config
from neat_novelty.base.jit import jit_once
from neat_novelty.evolvers.neat.breeding import FAMILY_SIZE, FITTER, MATE, MUTATES, NO_MATE
from neat_novelty.evolvers.neat.genome import random_index
from neat_novelty.evolvers.neat.population import Population, Species

_SPECIES_FITNESS: dict[str, Callable[[list[float]], float]] = {
    "max": max,
    "min": min,
    "mean": lambda values: sum(values) / len(values),
    "median": statistics.median_high,
    "median2": statistics.median,
}


class Group(NamedTuple):
    """A Group holds the members of one species who may breed, the fittest first."""

    species: Species
    members: np.ndarray  # their indices in the population
    fitness: list[float]


def rank_members(population: Population, fitness: np.ndarray) -> list[Group]:
    """Return a group for each species, without the members whom a fitness of -inf bars.

    A species with no other members gets no group.
    """
    # Sort by species, then the fittest first, then the newest first so that plateaus are crossed.
    # np.lexsort takes its most important key last.
    ranked = np.lexsort((-population.keys, -fitness, population.membership))
    ranked_fitness = fitness[ranked].tolist()
    sizes = np.bincount(population.membership).tolist()
    groups = []
    start = 0
    for species, size in zip(population.species, sizes):
        end = start + size
        while end > start and ranked_fitness[end - 1] == -math.inf:
            end -= 1
        if end > start:
            groups.append(Group(species, ranked[start:end], ranked_fitness[start:end]))
        start += size
    return groups


def remove_stagnant(groups: list[Group], generation: int, config: Config) -> list[Group]:
    """Update each species' best fitness, and return the groups that are not stagnant.

    The best species survives anyway, unless reset_on_extinction asks for a new start instead.
    """
    stagnation = config["DefaultStagnation"]
    species_fitness = _SPECIES_FITNESS[stagnation["species_fitness_func"]]
    scores = [species_fitness(group.fitness) for group in groups]
    survivors = set()  # indices of groups
    for index, group in enumerate(groups):
        species = group.species
        if species.best_fitness is None or scores[index] > species.best_fitness:
            species.best_fitness = scores[index]
            species.last_improved = generation
        if generation - species.last_improved < stagnation["max_stagnation"]:
            survivors.add(index)

    species_elitism = stagnation["species_elitism"]
    if config["NEAT"]["reset_on_extinction"] and not survivors and not species_elitism:
        return []
    best_first = sorted(range(len(groups)), key=lambda index: -scores[index])
    survivors.update(best_first[: max(1, species_elitism)])
    return [groups[index] for index in sorted(survivors)]


def apportion(shares: list[float], total: int, least: int) -> list[int]:
    """Split `total` into whole numbers in proportion to the shares, by largest remainders.

    Each share first gets `least`, or as much of that as the total allows.
    """
    least = min(least, total // len(shares))
    spare = total - least * len(shares)
    shares = shares if sum(shares) > 0 else [1.0] * len(shares)
    whole = sum(shares)
    exact = [share / whole * spare for share in shares]
    counts = [least + int(amount) for amount in exact]
    largest_remainders = sorted(range(len(exact)), key=lambda index: -(exact[index] % 1))
    for index in largest_remainders[: total - sum(counts)]:
        counts[index] += 1
    return counts


def allot_offspring(groups: list[Group], pop_size: int, min_species_size: int) -> list[int]:
    """Return each group's number of offspring. By fitness sharing, it follows the mean fitness."""
    # If any fitness is negative, measure from the lowest. Each group's last member is its worst.
    lowest = min(group.fitness[-1] for group in groups)
    baseline = min(0.0, lowest)
    means = [sum(group.fitness) / len(group.fitness) for group in groups]
    shares = [max(0.0, mean - baseline) for mean in means]
    counts = apportion(shares, pop_size, min_species_size)

    # The fittest genome's group needs room for it and a child, which the largest groups give up.
    best = max(range(len(groups)), key=lambda index: groups[index].fitness[0])
    others = [index for index in range(len(groups)) if index != best]
    while counts[best] < 2:
        largest = max(others, key=lambda index: counts[index])
        counts[largest] -= 1
        counts[best] += 1
    return counts


def choose_families(
    groups: list[Group],
    fitness: np.ndarray,
    config: Config,
    settings: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, int]:
    """Choose the parents of every genome of the next generation.

    Return a family for each genome (see breeding.py), with the elites first, and the elites' count.
    """
    reproduction = config["DefaultReproduction"]
    quotas = allot_offspring(groups, config["NEAT"]["pop_size"], reproduction["min_species_size"])
    elites = []
    pools = []  # each species' mating pool
    child_counts = []
    for group, quota in zip(groups, quotas):
        size = len(group.members)
        elite_count = 0
        if quota and size >= reproduction["elitism_min_size"]:
            wanted = max(reproduction["elitism"], int(reproduction["elite_share"] * size))
            elite_count = min(wanted, size, quota - 1)  # leave room for one new child
        pool_size = max(2, math.ceil(reproduction["survival_threshold"] * size))
        elites.append(group.members[:elite_count])
        pools.append(group.members[:pool_size])
        child_counts.append(quota - elite_count)

    # An elite has no mate and does not mutate, so it is copied exactly.
    families = np.zeros((sum(quotas), FAMILY_SIZE), np.int64)
    total_elites = len(families) - sum(child_counts)
    families[:total_elites, FITTER] = np.concatenate(elites)
    families[:total_elites, MATE] = NO_MATE

    # Compiled code takes the pools laid end to end, with the index at which each starts.
    pool_starts = np.array([0, *map(len, pools)]).cumsum()
    children = families[total_elites:]
    _draw_parents(
        children, np.concatenate(pools), pool_starts, np.array(child_counts), fitness, settings, rng
    )
    return families, total_elites


@jit_once
def _draw_parents(
    families: np.ndarray,
    pools: np.ndarray,
    pool_starts: np.ndarray,
    child_counts: np.ndarray,
    fitness: np.ndarray,
    settings_array: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Fill in each child's row of `families`, with parents from its species' mating pool."""
    settings = settings_array[0]
    child = 0
    for species in range(len(child_counts)):
        pool = pools[pool_starts[species] : pool_starts[species + 1]]
        for _ in range(child_counts[species]):
            fitter = pool[random_index(len(pool), rng)]
            mate = NO_MATE
            mutates = True
            if rng.random() >= settings.mutation_only_prob:
                mates = pool
                if rng.random() < settings.interspecies_mate_prob:
                    other = random_index(len(child_counts), rng)
                    mates = pools[pool_starts[other] : pool_starts[other + 1]]
                mate = mates[random_index(len(mates), rng)]
                if fitness[mate] > fitness[fitter]:
                    fitter, mate = mate, fitter
                # Unmutated, the child of a genome with itself would be a copy.
                mutates = fitter == mate or rng.random() >= settings.mate_only_prob
            families[child, FITTER] = fitter
            families[child, MATE] = mate
            families[child, MUTATES] = mutates
            child += 1
