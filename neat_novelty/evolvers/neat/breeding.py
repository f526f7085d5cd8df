"""Breeding a whole generation in one compiled call: cross, mutate and plan each child."""

import numpy as np
from numba import int64
from numba.typed import Dict

from neat_novelty.base.jit import jit_once
from neat_novelty.evolvers.neat.crossover import crossover
from neat_novelty.evolvers.neat.genome import longer, operator, read_genome
from neat_novelty.evolvers.neat.growth import Markings, mutate_structure, prune
from neat_novelty.evolvers.neat.mutation import mutate_numbers, swap_functions, toggle_links
from neat_novelty.evolvers.neat.planning import gene_code, plan, write_values
from neat_novelty.networks import opcodes as op
from neat_novelty.networks.packed import Packed

# A family is a row of the fitter parent's index, its mate's, and whether the child mutates.
FITTER, MATE, MUTATES, FAMILY_SIZE = range(4)
NO_MATE = -1


@jit_once(error_model="numpy")
def breed(
    parents: Packed,
    families: np.ndarray,
    factors: np.ndarray,
    counters: np.ndarray,
    settings_array: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return the arrays of a `Packed` with a child of each family.

    A child with no mate and no mutation is an exact copy. `factors` are those of self-adaptation,
    for each child's numbers in turn, or else are empty. `counters` are those of `Markings`.
    """
    settings = settings_array[0]
    code, code_starts, values, value_starts = parents
    markings = Markings(counters, Dict.empty(int64, int64), Dict.empty(int64, int64))
    # For each place at which a parent's code starts, this has where its copy ends in `new_code`.
    shared_end = np.zeros(len(code), np.int64)
    new_code = np.empty(len(code), np.int64)
    new_values = np.empty(len(values), np.float64)
    new_code_starts = np.empty(len(families), np.int64)
    new_value_starts = np.empty(len(families), np.int64)
    code_end = 0
    values_end = 0

    for child in range(len(families)):
        fitter = families[child, FITTER]
        mate = families[child, MATE]
        start = code_starts[fitter]
        own_code = code[start : start + code[start + op.CODE_SIZE]]
        count = own_code[op.LINK_GENES] + op.NODE_NUMBERS * own_code[op.NODE_GENES]
        own_values = values[value_starts[fitter] : value_starts[fitter] + count]
        inherits_code = True

        if mate != NO_MATE or families[child, MUTATES]:
            genome = read_genome(parents, fitter)
            if mate != NO_MATE:
                crossover(genome, read_genome(parents, mate), settings, rng)
            if families[child, MUTATES]:
                mutate_numbers(genome, factors, settings, rng)
                genome = prune(genome, settings, rng)
                genome = mutate_structure(genome, markings, settings, rng)
                toggle_links(genome, settings, rng)
                swap_functions(genome, settings, rng)
            own_values = np.empty(len(genome.links) + op.NODE_NUMBERS * len(genome.nodes))
            write_values(genome, own_values)
            genes = gene_code(genome)
            inherits_code = _equal(genes, own_code[own_code[op.GENES_AT] :])
            if not inherits_code:
                own_code = plan(genome, genes, own_code)
        factors = factors[count:]

        # Most children differ from a parent only in their numbers, and all those share one code.
        if inherits_code and shared_end[start]:
            new_code_starts[child] = shared_end[start] - len(own_code)
        else:
            new_code_starts[child] = code_end
            new_code = _appended(new_code, code_end, own_code)
            code_end += len(own_code)
            if inherits_code:
                shared_end[start] = code_end
        new_value_starts[child] = values_end
        new_values = _appended(new_values, values_end, own_values)
        values_end += len(own_values)
    return new_code[:code_end], new_code_starts, new_values[:values_end], new_value_starts


@operator
def _equal(first: np.ndarray, second: np.ndarray) -> bool:
    if len(first) != len(second):
        return False
    for i in range(len(first)):  # noqa: SIM110
        if first[i] != second[i]:
            return False
    return True


@operator
def _appended(array: np.ndarray, used: int, items: np.ndarray) -> np.ndarray:
    """Return the array with the items after its used part. It grows if they do not fit."""
    if used + len(items) > len(array):
        array = longer(array, len(array) + len(items))
    for i in range(len(items)):
        array[used + i] = items[i]
    return array
