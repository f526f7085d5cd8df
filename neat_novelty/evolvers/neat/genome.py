"""One genome as NEAT's operators see it: an array of link genes, and an array of node genes.

The operators in this package are plain Python, which numba compiles into `breeding.breed`. They
use loops where NumPy has shorter forms, because loops compile many times as fast.
"""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from neat_novelty.networks import opcodes as op
from neat_novelty.networks.packed import Packed

# An operator stays a plain function, and is also compiled into any compiled code that calls it.
operator = register_jitable(error_model="numpy")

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
    """Return a copy of the genes of one of the packed networks."""
    code = packed.code[packed.code_starts[index] :]
    values = packed.values[packed.value_starts[index] :]
    links = np.empty(code[op.LINK_GENES], LINK)
    nodes = np.empty(code[op.NODE_GENES], NODE)

    genes = code[code[op.GENES_AT] :]
    order = _ascending(genes, len(links), op.LINK_GENE_SIZE, op.GENE_INNOVATION)
    for i in range(len(links)):
        link = links[i]
        at = op.LINK_GENE_SIZE * order[i]
        link.source = genes[at + op.GENE_SOURCE]
        link.target = genes[at + op.GENE_TARGET]
        link.enabled = genes[at + op.GENE_ENABLED] != 0
        link.innovation = genes[at + op.GENE_INNOVATION]
        link.weight = values[order[i]]

    genes = genes[op.LINK_GENE_SIZE * len(links) :]
    order = _ascending(genes, len(nodes), op.NODE_GENE_SIZE, op.GENE_KEY)
    for i in range(len(nodes)):
        node = nodes[i]
        at = op.NODE_GENE_SIZE * order[i]
        node.key = genes[at + op.GENE_KEY]
        node.activation = genes[at + op.GENE_ACTIVATION]
        node.aggregation = genes[at + op.GENE_AGGREGATION]
        numbers = len(links) + op.NODE_NUMBERS * order[i]
        node.bias = values[numbers + op.NODE_BIAS]
        node.response = values[numbers + op.NODE_RESPONSE]
        node.time_constant = values[numbers + op.NODE_TIME_CONSTANT]
    return Genome(links, nodes)


@operator
def _ascending(genes: np.ndarray, count: int, size: int, field: int) -> np.ndarray:
    """Return the order of the genes by one field. An insertion sort suits genes nearly in order."""
    order = np.empty(count, np.int64)
    for i in range(count):
        j = i
        while j > 0 and genes[size * order[j - 1] + field] > genes[size * i + field]:
            order[j] = order[j - 1]
            j -= 1
        order[j] = i
    return order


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
