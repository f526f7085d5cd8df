"""Breeding a whole generation in one compiled call: cross, mutate and encode each child."""

import numpy as np
from numba import int64
from numba.typed import Dict

from neat_novelty.base.jit import jit_once
from neat_novelty.evolvers.neat.crossover import crossover
from neat_novelty.evolvers.neat.genome import extend_array, jitable, read_genome
from neat_novelty.evolvers.neat.mutation import mutate_functions, mutate_values, toggle_links
from neat_novelty.evolvers.neat.network_code import encode_genes, encode_network, write_values
from neat_novelty.evolvers.neat.structural_mutation import (
    InnovationHistory,
    mutate_structure,
    prune_nodes,
)
from neat_novelty.networks import opcodes as op
from neat_novelty.networks.packed import Packed

# A family is one child's row in an array. Its columns hold the index of the fitter parent, the
# index of the mate, and whether the child mutates.
FITTER, MATE, MUTATES, FAMILY_SIZE = range(4)
NO_MATE = -1


@jit_once
def breed(
    parents: Packed,
    families: np.ndarray,
    factors: np.ndarray,
    counters: np.ndarray,
    settings_array: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Breed a child of each family, and return the four arrays of the children's `Packed`.

    A child with no mate and no mutation is an exact copy. `factors` holds self-adaptation's factors
    for each child's values in turn, or is empty. `counters` is as in `InnovationHistory`.
    This is one long function because each further function slows numba's first compilation.
    """
    settings = settings_array[0]  # the array holds one record, with a field for each setting
    code, code_starts, values, value_starts = parents
    history = InnovationHistory(counters, Dict.empty(int64, int64), Dict.empty(int64, int64))
    new_code = np.empty(len(code), np.int64)
    new_values = np.empty(len(values), np.float64)
    new_code_starts = np.empty(len(families), np.int64)
    new_value_starts = np.empty(len(families), np.int64)
    code_end = 0
    values_end = 0
    # Most children differ from their parent only in their values, and share one copy of its code.
    # If a parent's code begins at `start`, then copy_ends[start] is the index in new_code at which
    # the copy ends. It is 0 until the copy is made.
    copy_ends = np.zeros(len(code), np.int64)

    for child in range(len(families)):
        fitter = families[child, FITTER]
        mate = families[child, MATE]
        mutates = families[child, MUTATES]

        # Start with the fitter parent's code and values.
        start = code_starts[fitter]
        code_size = code[start + op.CODE_SIZE]
        child_code = code[start : start + code_size]
        value_count = child_code[op.LINK_GENES] + op.NODE_NUMBERS * child_code[op.NODE_GENES]
        child_values = values[value_starts[fitter] : value_starts[fitter] + value_count]
        inherits_code = True

        # Apply the genetic operators, and encode the result.
        if mate != NO_MATE or mutates:
            genome = read_genome(parents, fitter)
            if mate != NO_MATE:
                crossover(genome, read_genome(parents, mate), settings, rng)
            if mutates:
                mutate_values(genome, factors, settings, rng)
                genome = prune_nodes(genome, settings, rng)
                genome = mutate_structure(genome, history, settings, rng)
                toggle_links(genome, settings, rng)
                mutate_functions(genome, settings, rng)
            child_values = np.empty(len(genome.links) + op.NODE_NUMBERS * len(genome.nodes))
            write_values(genome, child_values)
            genes = encode_genes(genome)
            parent_genes = child_code[child_code[op.GENES_AT] :]
            inherits_code = _arrays_equal(genes, parent_genes)
            if not inherits_code:
                child_code = encode_network(genome, genes, child_code)
        factors = factors[value_count:]  # move on to the next child's factors

        # Add the child to the new arrays.
        if inherits_code and copy_ends[start]:  # share the copy that an earlier child made
            new_code_starts[child] = copy_ends[start] - code_size
        else:
            new_code_starts[child] = code_end
            new_code = _append(new_code, code_end, child_code)
            code_end += len(child_code)
            if inherits_code:
                copy_ends[start] = code_end
        new_value_starts[child] = values_end
        new_values = _append(new_values, values_end, child_values)
        values_end += len(child_values)
    return new_code[:code_end], new_code_starts, new_values[:values_end], new_value_starts


@jitable
def _arrays_equal(first: np.ndarray, second: np.ndarray) -> bool:
    """Do what np.array_equal does, in a loop that numba compiles more quickly."""
    if len(first) != len(second):
        return False
    for i in range(len(first)):  # noqa: SIM110
        if first[i] != second[i]:
            return False
    return True


@jitable
def _append(array: np.ndarray, used: int, items: np.ndarray) -> np.ndarray:
    """Write items after an array's first `used` entries. Return the array, or a larger copy."""
    if used + len(items) > len(array):
        array = extend_array(array, len(array) + len(items))
    for i in range(len(items)):
        array[used + i] = items[i]
    return array
