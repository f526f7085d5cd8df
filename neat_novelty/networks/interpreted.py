"""neat-python's own networks as the executor, which needs no compiler and starts at once."""

import math
import sys
from collections.abc import Callable, Sequence
from functools import cache, reduce
from operator import add

from neat_novelty.errors import require_neat
from neat_novelty.networks.opcodes import LARGEST, NODE_NUMBERS
from neat_novelty.networks.topology import Blueprint

_BOUNDED = ("sigmoid", "tanh", "sin", "gauss")


def _held(function: Callable[[float], float]) -> Callable[[float], float]:
    """The activation function, kept within ±LARGEST, and 0 where it has no value."""

    def held(z: float) -> float:
        try:
            output = function(z)
        except OverflowError:  # a power, whose sign is that at 1 or -1
            output = math.copysign(LARGEST, function(math.copysign(1, z)))
        return max(-LARGEST, min(LARGEST, output)) if output == output else 0.0

    return held


def _add_up(terms: list[float]) -> float:
    return reduce(add, terms, 0.0)


@cache
def _library() -> tuple[dict[str, Callable], dict[str, Callable], dict[str, type]]:
    require_neat()
    from neat import nn
    from neat.activations import ActivationFunctionSet
    from neat.aggregations import AggregationFunctionSet

    activations = ActivationFunctionSet().functions
    activations |= {name: _held(f) for name, f in activations.items() if name not in _BOUNDED}
    aggregations = AggregationFunctionSet().functions
    if sys.version_info >= (3, 12):  # its `sum` rounds otherwise than the compiled executor does
        aggregations |= {"sum": _add_up, "mean": lambda terms: _add_up(terms) / max(1, len(terms))}
    kinds = {"feed-forward": nn.FeedForwardNetwork, "recurrent": nn.RecurrentNetwork}
    return activations, aggregations, kinds


class Interpreted:
    """A feed-forward or recurrent network, from rest."""

    __slots__ = ("_runner", "_shape", "activate", "calls")

    def __init__(self, network: Blueprint) -> None:
        shape = self._shape = network.topology
        activations, aggregations, kinds = _library()
        if own := shape.own_functions:
            activations = activations | own.activations
            aggregations = aggregations | own.aggregations
        links, values = shape.links, network.values.tolist()
        evals = []
        for index, feeding in shape.steps:
            if feeding or shape.kind != "recurrent":  # neat-python leaves an unfed one at 0
                key, activation, aggregation = shape.nodes[index]
                at = len(links) + NODE_NUMBERS * index
                terms = [(links[link].source, values[link]) for link in feeding]
                functions = activations[activation], aggregations[aggregation]
                evals.append((key, *functions, values[at], values[at + 1], terms))
        keys = list(range(-1, -1 - shape.inputs, -1)), list(range(shape.outputs))
        self._runner = kinds[shape.kind](*keys, evals)
        self.activate: Callable[[Sequence[float]], list[float]] = self._runner.activate
        self.calls = 0

    def remembered(self) -> list[float]:
        """A recurrent network's values, in the compiled executor's slots."""
        if self._shape.kind != "recurrent":
            return []
        values = self._runner.values[self._runner.active]
        return [0.0] * self._shape.inputs + [values.get(key, 0.0) for key in self._shape.slots]
