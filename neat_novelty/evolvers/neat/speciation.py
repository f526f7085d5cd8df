"""Compatibility distance and speciation, first as in the 2002 paper and then as in neat-python.

The setting `speciation` chooses between the two. Names with "stock" in them follow neat-python.
"""

import numpy as np

from neat_novelty.base.jit import jit_once
from neat_novelty.evolvers.neat.genome import Genome, find_node, jitable, read_genome
from neat_novelty.networks.packed import Packed

_UNASSIGNED = -1  # the species of a genome that has none yet


@jitable
def compatibility_distance(first: Genome, second: Genome, settings: np.record) -> float:
    """Return the paper's distance c1 E / N + c2 D / N + c3 W between two genomes' link genes.

    E and D count the excess and disjoint genes, and W is the mean weight difference of the
    matching ones. N is the larger genome's gene count, or 1 without compatibility_normalize.
    """
    first_links = first.links
    second_links = second.links
    matching = 0
    disjoint = 0
    difference = 0.0
    # Walk along both genomes in order of innovation number. What is left of either is excess.
    i = 0
    j = 0
    while i < len(first_links) and j < len(second_links):
        if first_links[i].innovation == second_links[j].innovation:
            matching += 1
            difference += abs(first_links[i].weight - second_links[j].weight)
            i += 1
            j += 1
        elif first_links[i].innovation < second_links[j].innovation:
            disjoint += 1
            i += 1
        else:
            disjoint += 1
            j += 1
    excess = (len(first_links) - i) + (len(second_links) - j)

    # Take the lengths outside the branch. Reading the arrays inside it halves the compiled speed.
    larger_size = max(len(first_links), len(second_links), 1)
    size = larger_size if settings.compatibility_normalize else 1
    return (
        settings.compatibility_excess_coefficient * excess / size
        + settings.compatibility_disjoint_coefficient * disjoint / size
        + settings.compatibility_weight_coefficient * difference / max(matching, 1)
    )


@jit_once
def assign_paper_species(
    genomes: Packed, old_representatives: Packed, threshold: float, settings_array: np.ndarray
) -> np.ndarray:
    """Return the index of each genome's species, counting the old species and then any new ones.

    A genome joins the oldest species whose representative is within the threshold, or else founds
    a new species. So raising the threshold merges species. neat-python's rule never merges them.
    """
    settings = settings_array[0]  # the array holds one record, with a field for each setting
    old_count = len(old_representatives.code_starts)
    representatives = [read_genome(old_representatives, index) for index in range(old_count)]
    membership = np.empty(len(genomes.code_starts), np.int64)
    for index in range(len(membership)):
        genome = read_genome(genomes, index)
        species = 0
        while species < len(representatives):
            if compatibility_distance(genome, representatives[species], settings) < threshold:
                break
            species += 1
        if species == len(representatives):  # no representative was near enough
            representatives.append(genome)
        membership[index] = species
    return membership


def adjust_threshold(threshold: float, species_count: int, target: int) -> float:
    """Return the threshold, moved a little so that the number of species nears the target."""
    factor = (species_count / target) ** 0.15  # a small power damps the correction
    factor = min(max(factor, 0.8), 1.25)  # limit the change in one generation
    return max(0.001, threshold * factor)  # a threshold of 0 could never be raised by a factor


@jitable
def stock_distance(first: Genome, second: Genome, settings: np.record) -> float:
    """Return neat-python's distance: one term for the nodes, plus one for the links.

    Both genomes must have been through `_number_links_by_ends`.
    """
    matching = 0
    difference = 0.0
    for i in range(len(first.nodes)):
        node = first.nodes[i]
        other = second.nodes[find_node(second.nodes, node.key)]
        if other.key == node.key:
            matching += 1
            difference += abs(node.bias - other.bias) + abs(node.response - other.response)
            difference += abs(node.time_constant - other.time_constant)
            if node.activation != other.activation:
                difference += 1
            if node.aggregation != other.aggregation:
                difference += 1
    node_term = _stock_term(len(first.nodes), len(second.nodes), matching, difference, settings)

    # Both genomes' links are sorted, so one pass finds the matching ones.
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
            if link.enabled != second.links[j].enabled:
                difference += 1
    link_term = _stock_term(len(first.links), len(second.links), matching, difference, settings)
    return node_term + link_term


@jitable
def _stock_term(
    first_count: int, second_count: int, matching: int, difference: float, settings: np.record
) -> float:
    """Return the nodes' or the links' part of the distance, per gene of the larger genome."""
    unmatched = first_count + second_count - 2 * matching  # a matching gene is in both counts
    total = settings.compatibility_disjoint_coefficient * unmatched
    total += settings.compatibility_weight_coefficient * difference
    return total / max(first_count, second_count, 1)


@jitable
def _number_links_by_ends(genome: Genome) -> Genome:
    """Return a genome whose links are numbered by their two ends, and sorted by those numbers.

    Links then match if they join the same nodes, as they do in neat-python's distance.
    """
    ends = np.empty(len(genome.links), np.int64)
    for i in range(len(ends)):
        # Keys are far below 2**32, so each pair of ends gives a different integer.
        ends[i] = genome.links[i].source * 2**32 + genome.links[i].target
    order = np.argsort(ends, kind="mergesort")
    links = np.empty_like(genome.links)
    for i in range(len(ends)):
        links[i] = genome.links[order[i]]
        links[i].innovation = ends[order[i]]
    return Genome(links, genome.nodes)


@jit_once
def assign_stock_species(
    packed: Packed, old_representatives: Packed, threshold: float, settings_array: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the index of each genome's species, and the index of each species' representative."""
    settings = settings_array[0]  # the array holds one record, with a field for each setting
    count = len(packed.code_starts)
    genomes = [_number_links_by_ends(read_genome(packed, index)) for index in range(count)]
    membership = np.full(count, _UNASSIGNED)
    representatives = np.empty(count, np.int64)

    # Each old species takes the genome nearest to its old representative as its new one.
    species_count = min(len(old_representatives.code_starts), count)
    for species in range(species_count):
        old = _number_links_by_ends(read_genome(old_representatives, species))
        nearest = np.inf
        for index in range(count):
            if membership[index] == _UNASSIGNED:
                distance = stock_distance(old, genomes[index], settings)
                # The second test picks some genome even if every distance is infinite.
                if distance < nearest or nearest == np.inf:
                    nearest = distance
                    representatives[species] = index
        membership[representatives[species]] = species

    # Each other genome joins the nearest representative within the threshold, or founds a species.
    for index in range(count):
        if membership[index] != _UNASSIGNED:
            continue
        nearest = threshold
        for species in range(species_count):
            distance = stock_distance(genomes[representatives[species]], genomes[index], settings)
            if distance < nearest:
                nearest = distance
                membership[index] = species
        if membership[index] == _UNASSIGNED:
            membership[index] = species_count
            representatives[species_count] = index
            species_count += 1
    return membership, representatives[:species_count]
