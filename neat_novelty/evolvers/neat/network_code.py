"""Encoding a genome as a network's code and values, in the layout of `networks/opcodes.py`.

The layout is written twice on purpose. This module is compiled by numba, for speed in breeding.
`Topology.code` gives the same code in plain Python, because the lab has no numba.
"""

import numpy as np

from neat_novelty.evolvers.neat.genome import Genome, find_node, jitable
from neat_novelty.networks import opcodes as op

_NO_LINK = -1  # ends a chain of links


@jitable
def write_values(genome: Genome, values: np.ndarray) -> None:
    """Write a genome's weights, and then its nodes' values, at the start of `values`."""
    for i in range(len(genome.links)):
        values[i] = genome.links[i].weight
    for i in range(len(genome.nodes)):
        node = genome.nodes[i]
        at = len(genome.links) + op.NODE_NUMBERS * i
        values[at + op.NODE_BIAS] = node.bias
        values[at + op.NODE_RESPONSE] = node.response
        values[at + op.NODE_TIME_CONSTANT] = node.time_constant


@jitable
def encode_genes(genome: Genome) -> np.ndarray:
    """Return a genome's genes, without their values, as the integers that end a network's code."""
    nodes_start = op.LINK_GENE_SIZE * len(genome.links)  # the node genes follow the link genes
    genes = np.empty(nodes_start + op.NODE_GENE_SIZE * len(genome.nodes), np.int64)
    for i in range(len(genome.links)):
        link = genome.links[i]
        at = op.LINK_GENE_SIZE * i
        genes[at + op.GENE_SOURCE] = link.source
        genes[at + op.GENE_TARGET] = link.target
        genes[at + op.GENE_ENABLED] = link.enabled
        genes[at + op.GENE_INNOVATION] = link.innovation
    for i in range(len(genome.nodes)):
        node = genome.nodes[i]
        at = nodes_start + op.NODE_GENE_SIZE * i
        genes[at + op.GENE_KEY] = node.key
        genes[at + op.GENE_ACTIVATION] = node.activation
        genes[at + op.GENE_AGGREGATION] = node.aggregation
    return genes


@jitable
def encode_network(genome: Genome, genes: np.ndarray, parent_code: np.ndarray) -> np.ndarray:
    """Return a network's code: a header, a step to evaluate each node, and then `genes`."""
    links = genome.links
    nodes = genome.nodes
    inputs = parent_code[op.INPUT_COUNT]
    outputs = parent_code[op.OUTPUT_COUNT]

    # Chain together the enabled links that feed each node. If links 2 and 5 feed node 0, then
    # first_link[0] is 2, next_link[2] is 5, and next_link[5] is _NO_LINK. Each link goes on the
    # front of its chain, so going backwards leaves the chains in the genome's order.
    first_link = np.empty(len(nodes), np.int64)
    next_link = np.empty(len(links), np.int64)
    for index in range(len(nodes)):
        first_link[index] = _NO_LINK
    for index in range(len(links) - 1, -1, -1):
        if links[index].enabled:
            target = find_node(nodes, links[index].target)
            next_link[index] = first_link[target]
            first_link[target] = index
    order = order_nodes(genome, outputs, first_link, next_link)

    # An output has a fixed slot, and the hidden nodes take the following ones in turn.
    slots = np.empty(len(nodes), np.int64)
    slot_count = inputs + outputs
    for node in order:
        if node < outputs:
            slots[node] = inputs + node
        else:
            slots[node] = slot_count
            slot_count += 1

    # Write a step for each node, followed by the links that feed it.
    # FIRST_LINK is the length of a step without its links, and FIRST_STEP that of the header.
    room_for_steps = op.FIRST_LINK * len(nodes) + op.LINK_SIZE * len(links)
    code = np.empty(op.FIRST_STEP + room_for_steps + len(genes), np.int64)
    end = op.FIRST_STEP
    working_links = 0
    for node in order:
        step = end
        code[step + op.SLOT] = slots[node]
        code[step + op.ACTIVATION] = nodes[node].activation
        code[step + op.AGGREGATION] = nodes[node].aggregation
        code[step + op.NUMBERS_AT] = len(links) + op.NODE_NUMBERS * node
        code[step + op.LINK_COUNT] = 0
        end += op.FIRST_LINK
        link = int(first_link[node])
        while link != _NO_LINK:
            key = links[link].source
            if key < 0:  # the inputs -1, -2, ... have the slots 0, 1, ...
                code[end + op.SOURCE_SLOT] = -1 - key
            else:
                code[end + op.SOURCE_SLOT] = slots[find_node(nodes, key)]
            code[end + op.WEIGHT_AT] = link
            code[step + op.LINK_COUNT] += 1
            end += op.LINK_SIZE
            link = next_link[link]
        working_links += code[step + op.LINK_COUNT]

    # Append the genes, and fill in the header.
    for i in range(len(genes)):
        code[end + i] = genes[i]
    code[op.KIND] = parent_code[op.KIND]
    code[op.INPUT_COUNT] = inputs
    code[op.OUTPUT_COUNT] = outputs
    code[op.SLOT_COUNT] = slot_count
    code[op.STEP_COUNT] = len(order)
    code[op.WORKING_LINKS] = working_links
    code[op.LINK_GENES] = len(links)
    code[op.NODE_GENES] = len(nodes)
    code[op.GENES_AT] = end
    code[op.CODE_SIZE] = end + len(genes)
    return code[: end + len(genes)]


@jitable
def order_nodes(
    genome: Genome, outputs: int, first_link: np.ndarray, next_link: np.ndarray
) -> np.ndarray:
    """Return the indices of the nodes that can affect an output, each after those that feed it.

    This is a depth-first search back from the outputs. The links that feed a node form a chain,
    which starts at `first_link[node]` and goes on to `next_link[link]`.
    """
    order = np.empty(len(genome.nodes), np.int64)
    count = 0
    visited = np.zeros(len(genome.nodes), np.int64)
    # A node goes on the stack to be visited. The visit puts it back, marked in `sources_done`, and
    # then stacks its sources above it. When it comes off again, it follows them into the order.
    capacity = len(genome.nodes) + len(genome.links) + outputs
    stack = np.empty(capacity, np.int64)
    sources_done = np.zeros(capacity, np.int64)  # a flag for each entry of the stack
    for depth in range(outputs):
        stack[depth] = outputs - 1 - depth  # output 0 ends on top
    depth = outputs
    while depth > 0:
        depth -= 1
        node = stack[depth]
        if sources_done[depth]:
            sources_done[depth] = 0
            order[count] = node
            count += 1
        elif not visited[node]:
            visited[node] = 1
            sources_done[depth] = 1
            depth += 1  # the node is still at stack[depth], so this puts it back
            link = first_link[node]
            while link != _NO_LINK:
                source = genome.links[link].source
                if source >= 0:  # an input has no node to visit
                    stack[depth] = find_node(genome.nodes, source)
                    depth += 1
                link = next_link[link]
    return order[:count]
