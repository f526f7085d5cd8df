"""One genome as NEAT's operators see it: an array of link genes, and an array of node genes.

A link gene is what the NEAT paper calls a connection gene.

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

# A jitable function stays plain Python, and is also compiled into any compiled code that calls it.
jitable = register_jitable(error_model="numpy", no_cfunc_wrapper=True)
# When numba compiles a function, it compiles again every function that this one calls. Inlining a
# function that mostly calls others avoids one such round, and so shortens the first compilation.
inlined = jit(inline="always")

# The genes are NumPy records. "i8" is an integer, "f8" a float and "?" a bool.
_LINK_FIELDS = [
    ("source", "i8"),
    ("target", "i8"),
    ("enabled", "?"),
    ("innovation", "i8"),
    ("weight", "f8"),
]
_NODE_FIELDS = [
    ("key", "i8"),
    ("activation", "i8"),
    ("aggregation", "i8"),
    ("bias", "f8"),
    ("response", "f8"),
    ("time_constant", "f8"),
]
LINK = np.dtype((np.record, _LINK_FIELDS), align=True)
NODE = np.dtype((np.record, _NODE_FIELDS), align=True)


class Genome(NamedTuple):
    """A genome holds link genes sorted by innovation number, and node genes sorted by key.

    As in neat-python, inputs have the keys -1, -2, ... and no genes. Outputs are 0, 1, ...
    """

    links: np.ndarray
    nodes: np.ndarray


@jitable
def read_genome(packed: Packed, index: int) -> Genome:
    """Return a copy of the genes of one of the packed networks.

    The genes are put in order by an insertion sort, which is quick as most arrive in order.
    """
    code = packed.code
    values = packed.values
    header = packed.code_starts[index]
    links = np.empty(code[header + op.LINK_GENES], LINK)
    nodes = np.empty(code[header + op.NODE_GENES], NODE)
    gene_at = header + code[header + op.GENES_AT]  # the index in `code` of the next gene
    value_at = packed.value_starts[index]  # the index in `values` of its first value

    for links_read in range(len(links)):
        # Move the links with larger innovation numbers up, to make room for this link at index i.
        i = links_read
        while i > 0 and links[i - 1].innovation > code[gene_at + op.GENE_INNOVATION]:
            links[i] = links[i - 1]
            i -= 1
        link = links[i]  # a record is a view, so setting its fields writes into `links`
        link.source = code[gene_at + op.GENE_SOURCE]
        link.target = code[gene_at + op.GENE_TARGET]
        link.enabled = code[gene_at + op.GENE_ENABLED] != 0
        link.innovation = code[gene_at + op.GENE_INNOVATION]
        link.weight = values[value_at]
        gene_at += op.LINK_GENE_SIZE
        value_at += 1

    for nodes_read in range(len(nodes)):
        i = nodes_read
        while i > 0 and nodes[i - 1].key > code[gene_at + op.GENE_KEY]:
            nodes[i] = nodes[i - 1]
            i -= 1
        node = nodes[i]
        node.key = code[gene_at + op.GENE_KEY]
        node.activation = code[gene_at + op.GENE_ACTIVATION]
        node.aggregation = code[gene_at + op.GENE_AGGREGATION]
        node.bias = values[value_at + op.NODE_BIAS]
        node.response = values[value_at + op.NODE_RESPONSE]
        node.time_constant = values[value_at + op.NODE_TIME_CONSTANT]
        gene_at += op.NODE_GENE_SIZE
        value_at += op.NODE_NUMBERS
    return Genome(links, nodes)


@jitable
def find_node(nodes: np.ndarray, key: int) -> int:
    """Return the index of the node with this key, by binary search.

    If no node has the key, the result is the index of a node with a nearby key.
    """
    low = 0
    high = len(nodes) - 1
    while low < high:
        middle = (low + high) // 2
        if nodes[middle].key < key:
            low = middle + 1
        else:
            high = middle
    return low


@jitable
def extend_array(array: np.ndarray, extra: int) -> np.ndarray:
    """Return a copy of an array, with room for `extra` more items at its end."""
    copy = np.empty(len(array) + extra, array.dtype)
    for i in range(len(array)):
        copy[i] = array[i]
    return copy


@jitable
def random_index(count: int, rng: np.random.Generator) -> int:
    """Return a random integer below `count`. This compiles seconds sooner than `rng.integers`."""
    return int(rng.random() * count)
