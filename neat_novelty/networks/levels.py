"""Many networks as one large one, whose nodes are computed a level at a time.

Within a small network each node waits for the last. Level k holds the k-th node of every network,
so the processor can work on several at once.
All of a recurrent network's nodes are in the first level, as each sees only the last step's values.
"""

from typing import NamedTuple

import numpy as np

from neat_novelty.base.jit import jit
from neat_novelty.networks import opcodes as op
from neat_novelty.networks.compiled import activation, next_step
from neat_novelty.networks.packed import Packed

# Indices are unsigned, so that compiled code need not check whether they count from the end.
_LINK = np.dtype((np.record, [("source", "u8"), ("weight", "f8")]))
_PLACES = [("slot", "u8"), ("first_link", "u8"), ("end_link", "u8"), ("activation", "i8")]
_NODE = np.dtype((np.record, [*_PLACES, ("bias", "f8"), ("response", "f8"), ("total", "f8")]))


class Levels(NamedTuple):
    nodes: np.ndarray
    links: np.ndarray
    level_ends: np.ndarray  # in `nodes`


def in_levels(packed: Packed, row_length: int) -> Levels | None:
    """Return the networks in levels, or None if any is a CTRNN or has a node that takes no sum.

    Their slots will be in a state that has a row of this length for each network.
    """
    steps = packed.headers(op.STEP_COUNT)
    nodes = np.empty(steps.sum(), _NODE)
    links = np.empty(packed.headers(op.WORKING_LINKS).sum(), _LINK)
    levels = Levels(nodes, links, np.empty(steps.max(), np.int64))
    next_steps = packed.code_starts + op.FIRST_STEP
    return levels if _fill(*packed, next_steps, row_length, *levels) else None


@jit(error_model="numpy", _nrt=False)
def _fill(
    code: np.ndarray,
    code_starts: np.ndarray,
    values: np.ndarray,
    value_starts: np.ndarray,
    next_steps: np.ndarray,
    row_length: int,
    nodes: np.ndarray,
    links: np.ndarray,
    level_ends: np.ndarray,
) -> bool:
    node_count = 0
    link_count = 0
    for level in range(len(level_ends)):
        for network in range(len(code_starts)):
            header = code_starts[network]
            numbers = value_starts[network]
            feed_forward = code[header + op.KIND] == op.FEED_FORWARD
            while next_steps[network] < header + code[header + op.GENES_AT]:
                at = next_steps[network]
                next_steps[network] = next_step(code, at)
                if code[header + op.KIND] >= op.CTRNN or code[at + op.AGGREGATION] != op.SUM:
                    return False
                node = nodes[node_count]
                node.slot = network * row_length + code[at + op.SLOT]
                node.activation = code[at + op.ACTIVATION]
                node.bias = values[numbers + code[at + op.NUMBERS_AT] + op.NODE_BIAS]
                node.response = values[numbers + code[at + op.NUMBERS_AT] + op.NODE_RESPONSE]
                node.first_link = link_count
                for link in range(at + op.FIRST_LINK, next_steps[network], op.LINK_SIZE):
                    links[link_count].source = network * row_length + code[link + op.SOURCE_SLOT]
                    links[link_count].weight = values[numbers + code[link + op.WEIGHT_AT]]
                    link_count += 1
                node.end_link = link_count
                if feed_forward or code[at + op.LINK_COUNT]:  # an unfed recurrent node stays at 0
                    node_count += 1
                if feed_forward:
                    break
        level_ends[level] = node_count
    return True


@jit(error_model="numpy", _nrt=False)
def step_levels(
    nodes: np.ndarray, links: np.ndarray, level_ends: np.ndarray, state: np.ndarray
) -> None:
    """Step every network once. `state` is flat, and has their inputs in it already."""
    start = 0
    for end in level_ends:
        for index in range(start, end):
            node = nodes[index]
            total = 0.0
            for link in range(node.first_link, node.end_link):
                total += state[links[link].source] * links[link].weight
            node.total = total
        for index in range(start, end):
            node = nodes[index]
            state[node.slot] = activation(node.activation, node.bias + node.response * node.total)
        start = end
