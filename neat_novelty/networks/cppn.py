"""Querying HyperNEAT's CPPN at many points at once, and the weights that result.

A CPPN (compositional pattern-producing network) is a feed-forward network that computes a
connection's weight from the positions of the connection's two ends.
"""

from typing import NamedTuple

import numpy as np

from neat_novelty.networks.activations import ARRAY_ACTIVATIONS, ARRAY_AGGREGATIONS
from neat_novelty.networks.topology import Blueprint


def query(cppn: Blueprint, points: np.ndarray) -> np.ndarray:
    """Run the CPPN on `points`, of shape (inputs, count). The result has shape (outputs, count)."""
    topology = cppn.topology
    weights = cppn.weights
    node_values = cppn.node_values
    signals = dict(zip(topology.input_keys, points))  # by key, each node's value at every point
    with np.errstate(all="ignore"):  # a chain of cubes may overflow
        for node_index, incoming in topology.steps:
            key, activation, aggregation = topology.nodes[node_index]
            if incoming:
                source_keys = [topology.links[link].source for link in incoming]
                sources = np.array([signals[source] for source in source_keys])
                # `sources` has a row for each link. Multiply each row by that link's weight.
                terms = sources * weights[incoming, np.newaxis]
                total = ARRAY_AGGREGATIONS[aggregation](terms)
            else:  # the product of no terms is 1, and every other aggregation of none is 0
                total = np.full(points.shape[1], 1.0 if aggregation == "product" else 0.0)
            bias, response, _ = node_values[node_index]
            signals[key] = ARRAY_ACTIVATIONS[activation](bias + response * total)
    return np.array([signals[key] for key in range(topology.outputs)])


class WeightMaps(NamedTuple):
    """WeightMaps holds what is needed to draw the weights between a substrate's sheets."""

    sheets: tuple[np.ndarray, ...]  # each has a row of coordinates for each neuron
    matrices: list[np.ndarray]  # from each sheet to the next, of shape (sources, targets)
    max_weight: float
