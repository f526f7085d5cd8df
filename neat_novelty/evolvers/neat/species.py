"""Species as in the 2002 paper: its compatibility distance, and its way of forming them."""

import numpy as np

from neat_novelty.base.jit import jit_once
from neat_novelty.evolvers.neat.genome import Genome, operator, read_genome
from neat_novelty.networks.packed import Packed


@operator
def distance(first: Genome, second: Genome, settings: np.record) -> float:
    """Return c1 E / N + c2 D / N + c3 W, over the two genomes' links.

    E and D count the excess and disjoint genes, and W is the mean weight difference of the
    matching ones. N is the larger genome's gene count, or 1 without compatibility_normalize.
    """
    ours = first.links
    theirs = second.links
    matching = 0
    disjoint = 0
    difference = 0.0
    i = 0
    j = 0
    while i < len(ours) and j < len(theirs):
        if ours[i].innovation == theirs[j].innovation:
            matching += 1
            difference += abs(ours[i].weight - theirs[j].weight)
            i += 1
            j += 1
        elif ours[i].innovation < theirs[j].innovation:
            disjoint += 1
            i += 1
        else:
            disjoint += 1
            j += 1
    excess = (len(ours) - i) + (len(theirs) - j)

    size = max(len(ours), len(theirs), 1) if settings.compatibility_normalize else 1
    return (
        settings.compatibility_excess_coefficient * excess / size
        + settings.compatibility_disjoint_coefficient * disjoint / size
        + settings.compatibility_weight_coefficient * difference / max(matching, 1)
    )


@jit_once(error_model="numpy")
def paper_species(
    genomes: Packed, old: Packed, threshold: float, settings_array: np.ndarray
) -> np.ndarray:
    """Return the number of each genome's species, counting the old ones and then the new.

    `old` has a representative of each old species. A genome joins the oldest species whose
    representative is within the threshold, or else founds one. So a rising threshold merges
    species, which neat-python's own rule never does.
    """
    settings = settings_array[0]
    representatives = [read_genome(old, index) for index in range(len(old.code_starts))]
    homes = np.empty(len(genomes.code_starts), np.int64)
    for index in range(len(homes)):
        genome = read_genome(genomes, index)
        home = 0
        while home < len(representatives):
            if distance(genome, representatives[home], settings) < threshold:
                break
            home += 1
        if home == len(representatives):
            representatives.append(genome)
        homes[index] = home
    return homes


def next_threshold(threshold: float, species_count: int, target: int) -> float:
    """Return the threshold, moved a little so that the number of species nears the target."""
    change = (species_count / target) ** 0.15
    return max(0.001, threshold * min(max(change, 0.8), 1.25))
