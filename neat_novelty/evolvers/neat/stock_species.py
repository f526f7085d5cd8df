"""neat-python's own distance and way of forming species, on a whole generation at once."""

from collections.abc import Iterator

import numpy as np

from neat_novelty.evolvers.neat.genome import Genome, GenomeConfig
from neat_novelty.networks.opcodes import ACTIVATIONS, AGGREGATIONS

# A gene as a row: what it is matched by, two labels that differ or do not, and then its numbers.
_KEY, _LABELS, _NUMBERS = 0, slice(1, 3), slice(3, None)


def _links(genome: Genome) -> np.ndarray:
    """neat-python matches links by their ends, whatever their historical markings."""
    links = genome.structure.links
    rows = [((link.target << 20) + link.source, link.enabled, 0) for link in links]
    return np.column_stack((np.reshape(rows, (-1, 3)), genome.values[: len(links)]))


def _nodes(genome: Genome) -> np.ndarray:
    rows = [
        (key, ACTIVATIONS.index(activation), AGGREGATIONS.index(aggregation))
        for key, activation, aggregation in genome.structure.nodes
    ]
    return np.column_stack((rows, genome.network().node_values))


class _Genes:
    """The links, or the nodes, of many genomes."""

    def __init__(self, tables: list[np.ndarray], config: GenomeConfig) -> None:
        self.config, self.rows = config, np.concatenate(tables)
        self.counts = np.array([len(table) for table in tables])
        self.owners = np.repeat(np.arange(len(tables)), self.counts)

    def distances(self, theirs: np.ndarray) -> np.ndarray:
        """(c3 * the matching genes' differences + c2 * the others) / the larger count."""
        order = np.argsort(theirs[:, _KEY])
        keys, size = np.append(theirs[order, _KEY], np.inf), len(self.counts)
        found = np.searchsorted(keys, self.rows[:, _KEY])
        shared = keys[found] == self.rows[:, _KEY]
        gaps = np.abs(self.rows[shared] - theirs[order[found[shared]]])
        differences = gaps[:, _NUMBERS].sum(axis=1) + (gaps[:, _LABELS] > 0).sum(axis=1)
        unmatched = self.counts + len(theirs) - 2 * np.bincount(self.owners[shared], None, size)
        total = self.config.compatibility_disjoint_coefficient * unmatched + (
            self.config.compatibility_weight_coefficient
            * np.bincount(self.owners[shared], differences, size)
        )
        return total / np.maximum(self.counts, max(len(theirs), 1))


def stock_species(
    genomes: list[Genome], representatives: list[Genome], threshold: float, config: GenomeConfig
) -> Iterator[list[Genome]]:
    """The members of each old species and then of each new one, with its representative first.

    Each old species keeps the genome nearest to its last representative. The others, in turn, join
    the nearest representative within the threshold, or found a species.
    """
    parts = [(genes, _Genes(list(map(genes, genomes)), config)) for genes in (_nodes, _links)]

    def distances(other: Genome) -> np.ndarray:
        return np.add(*(table.distances(genes(other)) for genes, table in parts))

    free, leaders = np.ones(len(genomes), dtype=bool), []
    for old in representatives[: len(genomes)]:
        leaders.append(int(np.where(free, distances(old), np.inf).argmin()))
        free[leaders[-1]] = False
    nearest, homes = np.full(len(genomes), threshold), np.full(len(genomes), -1)
    number = 0
    while number < len(leaders) or (homeless := np.flatnonzero(free & (homes < 0))).size:
        if number == len(leaders):  # those before the new leader have chosen already
            leaders.append(int(homeless[0]))
            free[: leaders[-1] + 1] = False
        away = distances(genomes[leaders[number]])
        nearer = free & (away < nearest)
        nearest[nearer], homes[nearer] = away[nearer], number
        number += 1
    for number, leader in enumerate(leaders):
        yield [genomes[place] for place in (leader, *np.flatnonzero(homes == number).tolist())]
