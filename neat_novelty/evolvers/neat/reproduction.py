"""Selection: which species live on, how many places each gets, and who the parents are."""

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
    """These are the members of one species who may breed, the fittest first."""

    species: Species
    members: np.ndarray  # their indices in the population
    fitness: list[float]


def ranked_groups(population: Population, fitness: np.ndarray) -> list[Group]:
    """Return a group for each species that has a member who is not barred.

    The newer of two equals leads, so that plateaus are crossed.
    """
    ranked = np.lexsort((-population.keys, -fitness, population.homes))
    values = fitness[ranked].tolist()
    groups = []
    start = 0
    for species, size in zip(population.species, np.bincount(population.homes).tolist()):
        end = start + size
        while end > start and values[end - 1] == -math.inf:
            end -= 1
        if end > start:
            groups.append(Group(species, ranked[start:end], values[start:end]))
        start += size
    return groups


def surviving(groups: list[Group], generation: int, config: Config) -> list[Group]:
    """Update each species' record, and return the groups that are not stagnant.

    The best species survives anyway, unless reset_on_extinction asks for a new start instead.
    """
    stated = config["DefaultStagnation"]
    scores = [_SPECIES_FITNESS[stated["species_fitness_func"]](group.fitness) for group in groups]
    improving = set()
    for index, (species, _, _) in enumerate(groups):
        if species.record is None or scores[index] > species.record:
            species.record = scores[index]
            species.last_improved = generation
        if generation - species.last_improved < stated["max_stagnation"]:
            improving.add(index)
    if config["NEAT"]["reset_on_extinction"] and not improving and not stated["species_elitism"]:
        return []
    by_score = sorted(range(len(groups)), key=lambda index: -scores[index])
    protected = by_score[: max(1, stated["species_elitism"])]
    return [groups[index] for index in sorted(improving.union(protected))]


def apportion(shares: list[float], total: int, least: int) -> list[int]:
    """Whole numbers that sum to `total`, in proportion to the shares, each `least` if all fit."""
    least = min(least, total // len(shares))
    shares = shares if sum(shares) > 0 else [1.0] * len(shares)
    whole = sum(shares)
    exact = [share / whole * (total - least * len(shares)) for share in shares]
    counts = [least + int(places) for places in exact]
    largest_remainders = sorted(range(len(exact)), key=lambda index: -(exact[index] % 1))
    for index in largest_remainders[: total - sum(counts)]:
        counts[index] += 1
    return counts


def quotas(groups: list[Group], pop_size: int, min_species_size: int) -> list[int]:
    """Return each group's places. By fitness sharing, they follow its members' mean fitness."""
    floor = min(0.0, *(group.fitness[-1] for group in groups))
    shares = [max(0.0, sum(group.fitness) / len(group.fitness) - floor) for group in groups]
    places = apportion(shares, pop_size, min_species_size)

    # The group of the fittest genome needs room for it and a child.
    best = max(range(len(groups)), key=lambda index: groups[index].fitness[0])
    others = [index for index in range(len(groups)) if index != best]
    while places[best] < 2:
        places[max(others, key=lambda index: places[index])] -= 1
        places[best] += 1
    return places


def next_families(
    groups: list[Group],
    fitness: np.ndarray,
    config: Config,
    settings: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, int]:
    """Return a family for each place in the next generation, and how many, first, are elites."""
    stated = config["DefaultReproduction"]
    places = quotas(groups, config["NEAT"]["pop_size"], stated["min_species_size"])
    elites = []
    pools = []
    child_counts = []
    for (_, members, _), quota in zip(groups, places):
        kept = 0
        if quota and len(members) >= stated["elitism_min_size"]:
            wanted = max(stated["elitism"], int(stated["elite_share"] * len(members)))
            kept = min(wanted, len(members), quota - 1)
        elites.append(members[:kept])
        pools.append(members[: max(2, math.ceil(stated["survival_threshold"] * len(members)))])
        child_counts.append(quota - kept)

    families = np.zeros((sum(places), FAMILY_SIZE), np.int64)
    elite_count = len(families) - sum(child_counts)
    families[:elite_count, FITTER] = np.concatenate(elites)
    families[:elite_count, MATE] = NO_MATE
    pool_starts = np.array([0, *map(len, pools)]).cumsum()
    children = families[elite_count:]
    choose_parents(
        children, np.concatenate(pools), pool_starts, np.array(child_counts), fitness, settings, rng
    )
    return families, elite_count


@jit_once(error_model="numpy")
def choose_parents(
    families: np.ndarray,
    pools: np.ndarray,
    pool_starts: np.ndarray,
    child_counts: np.ndarray,
    fitness: np.ndarray,
    settings_array: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Fill in the families of each species' children. `pools` has each one's parents in turn."""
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
