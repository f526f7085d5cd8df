"""One genome as NEAT's operators see it: an array of link genes, and an array of node genes.

The operators in this package are plain Python, which numba compiles into `breeding.breed`. They
use loops where NumPy has shorter forms, because loops compile many times as fast. Most change the
genome that they are given, which is always a copy.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from neat_novelty.base.jit import jit
from neat_novelty.networks import opcodes as op
from neat_novelty.networks.packed import Packed

# An operator stays a plain function, and is also compiled into any compiled code that calls it.
operator = register_jitable(error_model="numpy", no_cfunc_wrapper=True)
# numba compiles all that a function calls again as part of it, so a mere go-between is pasted in.
inlined_operator = jit(inline="always")

_LINK_FIELDS = [("source", "i8"), ("target", "i8"), ("enabled", "?"), ("innovation", "i8")]
_NODE_FIELDS = [("key", "i8"), ("activation", "i8"), ("aggregation", "i8")]
_NODE_NUMBERS = [("bias", "f8"), ("response", "f8"), ("time_constant", "f8")]
LINK = np.dtype((np.record, [*_LINK_FIELDS, ("weight", "f8")]), align=True)
NODE = np.dtype((np.record, [*_NODE_FIELDS, *_NODE_NUMBERS]), align=True)


class Genome(NamedTuple):
    """Links are in the order of their innovation numbers, and nodes in that of their keys.

    As in neat-python, inputs have the keys -1, -2, ... and no genes. Outputs are 0, 1, ...
    """

    links: np.ndarray
    nodes: np.ndarray


@operator
def read_genome(packed: Packed, index: int) -> Genome:
    """Return a copy of the genes of one of the packed networks.

    Each gene is inserted at its place in the order, which is nearly always the end.
    """
    code = packed.code
    values = packed.values
    header = packed.code_starts[index]
    links = np.empty(code[header + op.LINK_GENES], LINK)
    nodes = np.empty(code[header + op.NODE_GENES], NODE)
    gene = header + code[header + op.GENES_AT]
    number = packed.value_starts[index]

    for count in range(len(links)):
        i = count
        while i > 0 and links[i - 1].innovation > code[gene + op.GENE_INNOVATION]:
            links[i] = links[i - 1]
            i -= 1
        link = links[i]
        link.source = code[gene + op.GENE_SOURCE]
        link.target = code[gene + op.GENE_TARGET]
        link.enabled = code[gene + op.GENE_ENABLED] != 0
        link.innovation = code[gene + op.GENE_INNOVATION]
        link.weight = values[number]
        gene += op.LINK_GENE_SIZE
        number += 1

    for count in range(len(nodes)):
        i = count
        while i > 0 and nodes[i - 1].key > code[gene + op.GENE_KEY]:
            nodes[i] = nodes[i - 1]
            i -= 1
        node = nodes[i]
        node.key = code[gene + op.GENE_KEY]
        node.activation = code[gene + op.GENE_ACTIVATION]
        node.aggregation = code[gene + op.GENE_AGGREGATION]
        node.bias = values[number + op.NODE_BIAS]
        node.response = values[number + op.NODE_RESPONSE]
        node.time_constant = values[number + op.NODE_TIME_CONSTANT]
        gene += op.NODE_GENE_SIZE
        number += op.NODE_NUMBERS
    return Genome(links, nodes)


@operator
def node_index(nodes: np.ndarray, key: int) -> int:
    """Return the index of the node with this key, by a binary search."""
    low = 0
    high = len(nodes) - 1
    while low < high:
        middle = (low + high) // 2
        if nodes[middle].key < key:
            low = middle + 1
        else:
            high = middle
    return low


@operator
def longer(genes: np.ndarray, extra: int) -> np.ndarray:
    """Return a copy of an array, with room for so many more items at its end."""
    copy = np.empty(len(genes) + extra, genes.dtype)
    for i in range(len(genes)):
        copy[i] = genes[i]
    return copy


@operator
def random_index(count: int, rng: np.random.Generator) -> int:
    """Return one of 0 to count - 1. numba takes seconds to compile `rng.integers`."""
    return int(rng.random() * count)
