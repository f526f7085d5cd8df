"""The reproduction and stagnation plug-ins: fitness sharing, and a population that cannot die."""

import math
import random
from operator import attrgetter

import neat
import numpy as np
from neat.config import DefaultClassConfig
from neat.species import Species

from neat_novelty.evolvers.neat.additions import ReproductionSettings, stock_part, with_additions
from neat_novelty.evolvers.neat.genome import Genome, GenomeConfig, Structure, attribute_of
from neat_novelty.evolvers.neat.growth import initial_structure
from neat_novelty.evolvers.neat.variation import Parents, breed


class Stagnation(neat.DefaultStagnation):
    """As neat-python's, but the best species always survives, and only a record is remembered."""

    def update(
        self, species_set: neat.DefaultSpeciesSet, generation: int
    ) -> list[tuple[int, Species, bool]]:
        settings = self.stagnation_config
        ranked = []
        for species in species_set.species.values():
            allowed = [fitness for fitness in species.get_fitnesses() if fitness > -math.inf]
            if allowed:
                species.fitness = self.species_fitness_func(allowed)
                if not species.fitness_history or species.fitness > species.fitness_history[0]:
                    species.fitness_history = [species.fitness]
                    species.last_improved = generation
                ranked.append(species)
        ranked.sort(key=lambda species: -species.fitness)
        safe = max(1, settings.species_elitism)
        return [
            (s.key, s, rank >= safe and generation - s.last_improved >= settings.max_stagnation)
            for rank, s in enumerate(ranked)
        ]

    def all_stagnant(self, update: list[tuple[int, Species, bool]], generation: int) -> bool:
        """Whether stock neat-python would now have removed every species."""
        settings = self.stagnation_config
        waits = [generation - species.last_improved for _, species, _ in update]
        return not settings.species_elitism and min(waits) >= settings.max_stagnation


def apportion(shares: np.ndarray, total: int, least: int) -> np.ndarray:
    """Whole numbers that sum to `total`, in proportion to the shares, each `least` if all fit."""
    least = min(least, total // len(shares))
    shares = shares if shares.sum() > 0 else np.ones(len(shares))
    exact = shares / shares.sum() * (total - least * len(shares))
    counts = least + np.floor(exact).astype(int)
    largest_remainders = np.argsort(np.floor(exact) - exact, kind="stable")
    counts[largest_remainders[: total - counts.sum()]] += 1
    return counts


class Reproduction(neat.DefaultReproduction):
    next_key = 1

    @classmethod
    def parse_config(cls, param_dict: dict[str, str]) -> DefaultClassConfig:
        config = super().parse_config(stock_part(ReproductionSettings, param_dict))
        return with_additions(config, ReproductionSettings, param_dict)

    def create_new(self, genome_type: type, config: GenomeConfig, count: int) -> dict[int, Genome]:
        shared: dict[tuple, Structure] = {}
        genomes = {}
        for key in range(self.next_key, self.next_key + count):
            structure = config.fixed_structure or initial_structure(config, shared)
            genomes[key] = Genome(
                key, structure, config.initial_values(attribute_of(structure.markers))
            )
        self.next_key += count
        return genomes

    def reproduce(
        self, config: neat.Config, species: neat.DefaultSpeciesSet, pop_size: int, generation: int
    ) -> dict[int, Genome]:
        settings, genome_config = self.reproduction_config, config.genome_config
        genome_config.new_generation()
        update = self.stagnation.update(species, generation)
        if config.reset_on_extinction and self.stagnation.all_stagnant(update, generation):
            species.species = {}  # neat.Population then makes a new first generation
            return {}
        living = {key: group for key, group, stagnant in update if not stagnant}
        species.species = dict(sorted(living.items()))
        groups = [_ranked(group) for group in species.species.values()]
        survival = settings.survival_threshold
        pools = [group[: max(2, math.ceil(survival * len(group)))] for group in groups]
        elites: list[Genome] = []
        families: list[Parents] = []
        for group, pool, quota in zip(groups, pools, self._quotas(groups, pop_size)):
            kept = max(settings.elitism, int(settings.elite_share * len(group)))
            kept = (
                min(kept, len(group), quota - 1) if len(group) >= settings.elitism_min_size else 0
            )
            if quota:
                elites += group[:kept]
                families += self._families(pool, pools, quota - kept, genome_config.random)
        for elite in elites:
            if elite.values.base is not None:  # let go of the rest of its generation's array
                elite.values = elite.values.copy()
        children = breed(families, self.next_key, genome_config)
        self.next_key += len(children)
        return {genome.key: genome for genome in elites + children}

    def _quotas(self, groups: list[list[Genome]], pop_size: int) -> list[int]:
        """Fitness sharing: a species' places follow the sum of fitness / size over its members."""
        floor = min(0.0, *(group[-1].fitness for group in groups))
        shares = [sum([g.fitness for g in group]) / len(group) - floor for group in groups]
        quotas = apportion(
            np.maximum(shares, 0), pop_size, self.reproduction_config.min_species_size
        )
        best = max(range(len(groups)), key=lambda index: groups[index][0].fitness)
        while quotas[best] < 2:  # room for the fittest genome and a child
            quotas[np.argmax(quotas - 2 * (np.arange(len(groups)) == best))] -= 1
            quotas[best] += 1
        return quotas.tolist()

    def _families(
        self, pool: list[Genome], pools: list[list[Genome]], count: int, rng: random.Random
    ) -> list[Parents]:
        settings, draw = self.reproduction_config, rng.random
        families = []
        for _ in range(count):
            first = pool[int(draw() * len(pool))]
            if draw() < settings.mutation_only_prob:
                families.append(Parents(first, None))
                continue
            mates = rng.choice(pools) if draw() < settings.interspecies_mate_prob else pool
            second = mates[int(draw() * len(mates))]
            if second.fitness > first.fitness:
                first, second = second, first
            # Unmutated, the child of a genome with itself would be a copy.
            mutate = first is second or draw() >= settings.mate_only_prob
            families.append(Parents(first, second, mutate))
        return families


def _ranked(species: Species) -> list[Genome]:
    """Those who may breed, best first. The newer of two equals leads, so plateaus are crossed."""
    allowed = [genome for genome in species.members.values() if genome.fitness > -math.inf]
    return sorted(allowed, key=attrgetter("fitness", "key"), reverse=True)
