"""Asking a feed-forward network about many points at once, as HyperNEAT asks its CPPN."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from neat_novelty.networks.opcodes import LARGEST
from neat_novelty.networks.topology import Blueprint

ArrayFunction = Callable[[np.ndarray], np.ndarray]


def _within(limit: float, z: np.ndarray) -> np.ndarray:
    return np.maximum(-limit, np.minimum(limit, z))  # faster than np.clip on small arrays


def _elu(z: np.ndarray, alpha: float = 1.0) -> np.ndarray:
    return np.where(z > 0, z, alpha * np.expm1(np.minimum(z, 0)))


# neat-python's functions, with its slopes and limits, on arrays.
ARRAY_ACTIVATIONS: dict[str, ArrayFunction] = {
    "sigmoid": lambda z: 1 / (1 + np.exp(-_within(60, 5 * z))),
    "tanh": lambda z: np.tanh(2.5 * z),
    "sin": lambda z: np.sin(_within(60, 5 * z)),
    "gauss": lambda z: np.exp(-5 * _within(3.4, z) ** 2),
    "relu": lambda z: np.maximum(z, 0),
    "elu": _elu,
    "lelu": lambda z: np.where(z > 0, z, 0.005 * z),
    "selu": lambda z: 1.0507009873554805 * _elu(z, 1.6732632423543772),
    "softplus": lambda z: 0.2 * np.log1p(np.exp(_within(60, 5 * z))),
    "identity": lambda z: z,
    "clamped": lambda z: _within(1, z),
    "inv": lambda z: np.divide(1, z, out=np.zeros_like(z), where=z != 0),
    "log": lambda z: np.log(np.maximum(z, 1e-7)),
    "exp": lambda z: np.exp(_within(60, z)),
    "abs": np.abs,
    "hat": lambda z: np.maximum(0, 1 - np.abs(z)),
    "square": lambda z: _within(LARGEST, np.square(z)),
    "cube": lambda z: _within(LARGEST, z * z * z),
}
# Each takes a row for each incoming link.
_AGGREGATIONS: dict[str, ArrayFunction] = {
    "sum": lambda terms: terms.sum(axis=0),
    "product": lambda terms: terms.prod(axis=0),
    "max": lambda terms: terms.max(axis=0),
    "min": lambda terms: terms.min(axis=0),
    "maxabs": lambda terms: np.take_along_axis(terms, np.abs(terms).argmax(axis=0)[None], 0)[0],
    "median": lambda terms: np.median(terms, axis=0),
    "mean": lambda terms: terms.mean(axis=0),
}


def query(cppn: Blueprint, points: np.ndarray) -> np.ndarray:
    """`cppn.activate` for every column of `points`: a row an input in, a row an output out."""
    shape = cppn.topology
    rows = {-1 - index: row for index, row in enumerate(points)}
    weights, node_values = cppn.weights, cppn.node_values
    with np.errstate(all="ignore"):  # a chain of cubes may overflow
        for index, feeding in shape.steps:
            key, activation, aggregation = shape.nodes[index]
            if feeding:
                sources = np.array([rows[shape.links[link].source] for link in feeding])
                total = _AGGREGATIONS[aggregation](sources * weights[feeding, None])
            else:
                total = np.full(points.shape[1], float(aggregation == "product"))
            bias, response, _ = node_values[index]
            rows[key] = ARRAY_ACTIVATIONS[activation](bias + response * total)
    return np.array([rows[key] for key in range(shape.outputs)])


class WeightMaps(NamedTuple):
    """The weights of a network whose neurons lie on sheets."""

    sheets: tuple[np.ndarray, ...]  # each a row of coordinates for each neuron
    matrices: list[np.ndarray]  # from each sheet to the next: a row a source, a column a target
    max_weight: float
