"""The species plug-in: the 2002 paper's compatibility distance, and a threshold that can adapt."""

import neat
import numpy as np
from neat.config import DefaultClassConfig
from neat.reporting import ReporterSet
from neat.species import Species

from neat_novelty.evolvers.neat.additions import SpeciesSettings, stock_part, with_additions
from neat_novelty.evolvers.neat.genome import WEIGHT, Genome, GenomeConfig, attribute_of, marking_of
from neat_novelty.evolvers.neat.stock_species import stock_species


class GeneTable:
    """The connection genes of many genomes, end to end."""

    def __init__(self, genomes: list[Genome], config: GenomeConfig) -> None:
        self.config = config
        markers = np.concatenate([genome.structure.markers for genome in genomes])
        is_link = attribute_of(markers) == WEIGHT
        self.innovations = marking_of(markers[is_link])
        self.weights = np.concatenate([genome.values for genome in genomes])[is_link]
        self.counts = np.array([len(genome.structure.links) for genome in genomes])
        self.owners = np.repeat(np.arange(len(genomes)), self.counts)
        self.lookup = np.full(config.innovation_tracker.global_counter + 1, np.nan)

    def keep(self, kept: np.ndarray) -> None:
        """Forget the genomes where `kept` is false."""
        genes = kept[self.owners]
        self.innovations, self.weights = self.innovations[genes], self.weights[genes]
        self.counts = self.counts[kept]
        self.owners = np.repeat(np.arange(len(self.counts)), self.counts)

    def distances(self, other: Genome) -> np.ndarray:
        """c1 E / N + c2 D / N + c3 W, from each genome to `other`.

        E and D count the excess and disjoint genes, and W is the mean weight difference of the
        matching ones. N is the larger genome's gene count, or 1 without compatibility_normalize.
        """
        config, size, count = self.config, len(self.counts), len(other.structure.links)
        theirs = marking_of(other.structure.markers[:count])
        self.lookup[theirs] = other.values[:count]
        differences = np.abs(self.weights - self.lookup[self.innovations])
        self.lookup[theirs] = np.nan
        shared = ~np.isnan(differences)
        owners = self.owners[shared]
        matching = np.bincount(owners, minlength=size)
        mean = np.bincount(owners, differences[shared], size) / np.maximum(matching, 1)
        c1, c2 = config.compatibility_excess_coefficient, config.compatibility_disjoint_coefficient
        unmatched = c2 * (self.counts + count - 2 * matching)
        if c1 is not None and c1 != c2:
            unmatched = unmatched + (c1 - c2) * self._excess(np.sort(theirs))
        if config.compatibility_normalize:
            unmatched = unmatched / np.maximum(self.counts, max(count, 1))
        return unmatched + config.compatibility_weight_coefficient * mean

    def _excess(self, theirs: np.ndarray) -> np.ndarray:
        """How many genes of either genome are newer than all of the other's."""
        newest = np.zeros(len(self.counts), dtype=np.int64)
        np.maximum.at(newest, self.owners, self.innovations)
        ours = self.owners[self.innovations > theirs.max(initial=0)]
        beyond = len(theirs) - np.searchsorted(theirs, newest, side="right")
        return np.bincount(ours, minlength=len(newest)) + beyond


class SpeciesSet(neat.DefaultSpeciesSet):
    """A genome joins the oldest species whose representative is within the threshold.

    So a rising threshold merges species, which neat-python's own rule never does. That rule is
    the other choice of `speciation`.
    """

    def __init__(self, config: DefaultClassConfig, reporters: ReporterSet) -> None:
        super().__init__(config, reporters)
        self.threshold: float = config.compatibility_threshold
        self.next_key = 1

    @classmethod
    def parse_config(cls, param_dict: dict[str, str]) -> DefaultClassConfig:
        config = super().parse_config(stock_part(SpeciesSettings, param_dict))
        return with_additions(config, SpeciesSettings, param_dict)

    def speciate(self, config: neat.Config, population: dict[int, Genome], generation: int) -> None:
        older = list(self.species.values())[::-1]
        self.species: dict[int, Species] = {}
        self.genome_to_species: dict[int, int] = {}
        if self.species_set_config.speciation == "neat-python":
            by_key = [population[key] for key in sorted(population)]
            self._as_neat_python(by_key, older, config.genome_config, generation)
        else:
            self._as_the_paper(list(population.values()), older, config.genome_config, generation)

    def _as_neat_python(
        self, genomes: list[Genome], older: list[Species], config: GenomeConfig, generation: int
    ) -> None:
        representatives = [species.representative for species in reversed(older)]
        for members in stock_species(genomes, representatives, self.threshold, config):
            species = older.pop() if older else self._new_species(members[0], generation)
            self._keep(species, members[0], members)

    def _as_the_paper(
        self, genomes: list[Genome], older: list[Species], config: GenomeConfig, generation: int
    ) -> None:
        target = self.species_set_config.target_species
        table = None if target == 1 else GeneTable(genomes, config)
        left = np.arange(len(genomes))
        while len(left):
            founding = not older
            species = self._new_species(genomes[left[0]], generation) if founding else older.pop()
            near = np.ones(len(left), dtype=bool)
            if table is not None:
                near = table.distances(species.representative) < self.threshold
                near[0] |= founding
                table.keep(~near)
            members = [genomes[index] for index in left[near].tolist()]
            left = left[~near]
            if members:
                self._keep(species, config.random.choice(members), members)
        if target > 1:
            change = (len(self.species) / target) ** 0.15
            self.threshold = max(0.001, self.threshold * min(max(change, 0.8), 1.25))

    def _keep(self, species: Species, representative: Genome, members: list[Genome]) -> None:
        species.update(representative, {genome.key: genome for genome in members})
        self.species[species.key] = species
        self.genome_to_species.update(dict.fromkeys(species.members, species.key))

    def _new_species(self, genome: Genome, generation: int) -> Species:
        species = Species(self.next_key, generation)
        species.representative = genome
        self.next_key += 1
        return species
