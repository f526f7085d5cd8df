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
    """Return a group for each species, with the species' members ranked from the fittest down.

    Members with a fitness of -inf are left out. A species with no members left gets no group.
    """
    # np.lexsort returns the genomes' indices, sorted by its last array first. So it sorts by:
    #   1. species
    #   2. fitness, negated to put the fittest first
    #   3. key, negated so that the newest genome wins a tie and the search can cross a plateau
    ranked = np.lexsort((-population.keys, -fitness, population.membership))
    ranked = ranked[fitness[ranked] != -math.inf]  # keep only the genomes that may breed
    ranked_fitness = fitness[ranked].tolist()
    sizes = np.bincount(population.membership[ranked]).tolist()  # how many each species has left

    # Each species' members are now side by side in `ranked`, so cut it into one slice for each.
    groups = []
    start = 0
    for species, size in zip(population.species, sizes):
        end = start + size
        if size:
            groups.append(Group(species, ranked[start:end], ranked_fitness[start:end]))
        start = end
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
        return []  # every species is stagnant and none is protected, so the run starts afresh
    # Protect the best species_elitism species, and always at least one.
    best_first = sorted(range(len(groups)), key=lambda index: -scores[index])
    survivors.update(best_first[: max(1, species_elitism)])
    return [groups[index] for index in sorted(survivors)]


def apportion(shares: list[float], total: int, least: int) -> list[int]:
    """Split `total` into whole numbers in proportion to the shares.

    Each share first gets `least`, or as much of that as the total allows. The exact amounts are
    rounded down, and what is left over goes to the amounts that lost the most by rounding.
    """
    least = min(least, total // len(shares))
    spare = total - least * len(shares)
    shares = shares if sum(shares) > 0 else [1.0] * len(shares)  # if all are 0, split evenly
    share_sum = sum(shares)
    exact = [share / share_sum * spare for share in shares]
    counts = [least + int(amount) for amount in exact]
    # x % 1 is the fraction that rounding down removed from x.
    largest_fraction_first = sorted(range(len(exact)), key=lambda index: -(exact[index] % 1))
    left_over = total - sum(counts)
    for index in largest_fraction_first[:left_over]:
        counts[index] += 1
    return counts


def allot_offspring(groups: list[Group], pop_size: int, min_species_size: int) -> list[int]:
    """Return each group's number of offspring, in proportion to the group's mean fitness.

    This is NEAT's fitness sharing: a species gains nothing just by being large.
    """
    # If any fitness is negative, measure from the lowest. Each group's last member is its worst.
    lowest = min(group.fitness[-1] for group in groups)
    baseline = min(0.0, lowest)
    means = [sum(group.fitness) / len(group.fitness) for group in groups]
    shares = [max(0.0, mean - baseline) for mean in means]
    counts = apportion(shares, pop_size, min_species_size)

    # The group with the fittest genome needs two places: one for that genome, and one for a child.
    # It takes any missing places from the largest groups. A group's first member is its fittest.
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

    Return an array of families, and the number of elites. The array has a row for each genome, with
    the elites first. Its columns are FITTER and MATE, which are parents' indices, and MUTATES.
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
        pool_size = max(2, math.ceil(reproduction["survival_threshold"] * size))  # 2 for a couple
        elites.append(group.members[:elite_count])
        pools.append(group.members[:pool_size])
        child_counts.append(quota - elite_count)

    # An elite has no mate and does not mutate, so it is copied exactly.
    families = np.zeros((sum(quotas), FAMILY_SIZE), np.int64)
    total_elites = len(families) - sum(child_counts)
    families[:total_elites, FITTER] = np.concatenate(elites)
    families[:total_elites, MATE] = NO_MATE

    # Compiled code takes the pools laid end to end. Pools of 3 and 2 give the pool_starts 0, 3, 5.
    pool_starts = np.array([0, *map(len, pools)]).cumsum()
    children = families[total_elites:]  # a view, so _draw_parents fills in the rest of `families`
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
    settings = settings_array[0]  # the array holds one record, with a field for each setting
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
                # Crossing a genome with itself only copies it, so that child always mutates.
                if fitter != mate and rng.random() < settings.mate_only_prob:
                    mutates = False
            families[child, FITTER] = fitter
            families[child, MATE] = mate
            families[child, MUTATES] = mutates
            child += 1
