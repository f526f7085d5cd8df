"""Running a network with neat-python's own classes, which need no compiler and start at once."""

from collections.abc import Callable, Sequence
from functools import cache

from neat_novelty.errors import require_neat
from neat_novelty.networks.activations import load_scalar_functions
from neat_novelty.networks.opcodes import NODE_NUMBERS
from neat_novelty.networks.topology import Blueprint, Functions


@cache
def _load_neat_python() -> tuple[Functions, Functions, dict[str, type]]:
    """Return neat-python's activations, aggregations and network classes, each by name."""
    require_neat()
    from neat import nn

    activations, aggregations = load_scalar_functions()
    classes = {"feed-forward": nn.FeedForwardNetwork, "recurrent": nn.RecurrentNetwork}
    return activations, aggregations, classes


class Interpreted:
    """This executor runs a feed-forward or recurrent network, starting with an empty memory."""

    __slots__ = ("_neat_network", "_topology", "activate", "calls")

    def __init__(self, network: Blueprint) -> None:
        topology = network.topology
        activations, aggregations, classes = _load_neat_python()
        if topology.custom_functions:
            activations = activations | topology.custom_functions.activations
            aggregations = aggregations | topology.custom_functions.aggregations

        links = topology.links
        values = network.values.tolist()  # the links' weights, and then the nodes' numbers
        node_evals = []  # neat-python's name for what it needs to compute each node
        for node_index, incoming in topology.steps:
            if not incoming and topology.kind == "recurrent":
                continue  # neat-python leaves such a node at 0
            key, activation, aggregation = topology.nodes[node_index]
            numbers_at = len(links) + NODE_NUMBERS * node_index
            bias = values[numbers_at]
            response = values[numbers_at + 1]
            sources = [(links[link].source, values[link]) for link in incoming]
            node_evals.append(
                (key, activations[activation], aggregations[aggregation], bias, response, sources)
            )

        input_keys = list(range(-1, -1 - topology.inputs, -1))  # -1, -2, ...
        output_keys = list(range(topology.outputs))
        self._neat_network = classes[topology.kind](input_keys, output_keys, node_evals)
        self._topology = topology
        self.activate: Callable[[Sequence[float]], list[float]] = self._neat_network.activate
        self.calls = 0  # counted by its Network

    def get_memory(self) -> list[float]:
        """Return a recurrent network's node values, in the order of the compiled slots."""
        if self._topology.kind != "recurrent":
            return []
        # neat-python keeps two dicts of values, and takes turns to write to each.
        latest = self._neat_network.values[self._neat_network.active]
        input_slots = [0.0] * self._topology.inputs
        return input_slots + [latest.get(key, 0.0) for key in self._topology.slots]
