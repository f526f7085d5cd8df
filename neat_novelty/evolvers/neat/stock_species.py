"""Species as in neat-python: its compatibility distance, and its way of forming them."""

import numpy as np

from neat_novelty.base.jit import jit_once
from neat_novelty.evolvers.neat.genome import Genome, node_index, operator, read_genome
from neat_novelty.networks.packed import Packed

_HOMELESS = -1


@operator
def stock_distance(first: Genome, second: Genome, settings: np.record) -> float:
    """Return the distance between the nodes plus that between the links, which are `_by_ends`."""
    matching = 0
    difference = 0.0
    for i in range(len(first.nodes)):
        node = first.nodes[i]
        other = second.nodes[node_index(second.nodes, node.key)]
        if other.key == node.key:
            matching += 1
            difference += abs(node.bias - other.bias) + abs(node.response - other.response)
            difference += abs(node.time_constant - other.time_constant)
            difference += node.activation != other.activation
            difference += node.aggregation != other.aggregation
    of_nodes = _part(len(first.nodes), len(second.nodes), matching, difference, settings)

    matching = 0
    difference = 0.0
    j = 0
    for i in range(len(first.links)):
        link = first.links[i]
        while j < len(second.links) and second.links[j].innovation < link.innovation:
            j += 1
        if j < len(second.links) and second.links[j].innovation == link.innovation:
            matching += 1
            difference += abs(link.weight - second.links[j].weight)
            difference += link.enabled != second.links[j].enabled
    return of_nodes + _part(len(first.links), len(second.links), matching, difference, settings)


@operator
def _part(ours: int, theirs: int, matching: int, difference: float, settings: np.record) -> float:
    """Return (c2 * the unmatched genes + c3 * the matching ones' difference) / the larger count."""
    total = settings.compatibility_disjoint_coefficient * (ours + theirs - 2 * matching)
    total += settings.compatibility_weight_coefficient * difference
    return total / max(ours, theirs, 1)


@operator
def _by_ends(genome: Genome) -> Genome:
    """Return the genome with its links marked and sorted by their ends, as neat-python has them."""
    ends = np.empty(len(genome.links), np.int64)
    for i in range(len(ends)):
        ends[i] = (genome.links[i].source << 32) + genome.links[i].target
    order = np.argsort(ends, kind="mergesort")
    links = np.empty_like(genome.links)
    for i in range(len(ends)):
        links[i] = genome.links[order[i]]
        links[i].innovation = ends[order[i]]
    return Genome(links, genome.nodes)


@jit_once(error_model="numpy")
def stock_species(
    genomes: Packed, old: Packed, threshold: float, settings_array: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the number of each genome's species, and the index of each species' representative.

    `old` has a representative of each old species, which keeps the genome nearest to that. The
    others, in turn, join the nearest new representative within the threshold, or found a species.
    """
    settings = settings_array[0]
    count = len(genomes.code_starts)
    everyone = [_by_ends(read_genome(genomes, index)) for index in range(count)]
    homes = np.full(count, _HOMELESS)
    leaders = np.empty(count, np.int64)

    species_count = min(len(old.code_starts), count)
    for species in range(species_count):
        representative = _by_ends(read_genome(old, species))
        nearest = np.inf
        for index in range(count):
            if homes[index] == _HOMELESS:
                away = stock_distance(representative, everyone[index], settings)
                if away < nearest or nearest == np.inf:
                    nearest = away
                    leaders[species] = index
        homes[leaders[species]] = species

    for index in range(count):
        if homes[index] != _HOMELESS:
            continue
        nearest = threshold
        for species in range(species_count):
            away = stock_distance(everyone[leaders[species]], everyone[index], settings)
            if away < nearest:
                nearest = away
                homes[index] = species
        if homes[index] == _HOMELESS:
            homes[index] = species_count
            leaders[species_count] = index
            species_count += 1
    return homes, leaders[:species_count]
