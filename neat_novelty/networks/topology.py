"""The shape of a network, apart from its numbers. Parents and children mostly share one."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

# neat-python's functions. Compiled code knows each by its position here.
ACTIVATIONS = (
    "sigmoid", "tanh", "sin", "gauss", "relu", "elu", "lelu", "selu", "softplus", "identity",
    "clamped", "inv", "log", "exp", "abs", "hat", "square", "cube",
)  # fmt: skip
AGGREGATIONS = ("sum", "product", "max", "min", "maxabs", "median", "mean")
KINDS = ("feed-forward", "recurrent", "ctrnn")
FEED_FORWARD, RECURRENT, CTRNN = range(3)


class Node(NamedTuple):
    key: int  # as in neat-python: inputs are -1, -2, ..., outputs 0, 1, ..., then hidden nodes
    activation: str = "sigmoid"
    aggregation: str = "sum"


class Link(NamedTuple):
    source: int
    target: int
    enabled: bool = True
    innovation: int = 0


@dataclass(frozen=True, eq=False)
class Topology:
    """Nodes (the outputs first, in order; inputs are not listed) and links.

    A network's numbers lie in one array: a weight for each link, then a bias, a response and a
    time constant for each node in turn.
    """

    kind: str
    inputs: int
    outputs: int
    nodes: tuple[Node, ...]
    links: tuple[Link, ...]

    def __reduce__(self) -> tuple[type, tuple]:
        """Send workers the fields, without all that is cached from them."""
        return Topology, (self.kind, self.inputs, self.outputs, self.nodes, self.links)

    @cached_property
    def steps(self) -> list[tuple[int, list[int]]]:
        """The nodes that can affect an output, in the order to compute them.

        Each is its position in `nodes` and the positions in `links` of what feeds it. Raises
        ValueError for a feed-forward topology with a cycle.
        """
        feeding: dict[int, list[int]] = {node.key: [] for node in self.nodes}
        parents: dict[int, list[int]] = {key: [] for key in feeding}
        for index, (source, target, enabled, _) in enumerate(self.links):
            if enabled:
                feeding[target].append(index)
                if source >= 0:
                    parents[target].append(source)
        place = {key: index for index, key in enumerate(feeding)}
        order: list[int] = []
        finished: dict[int, bool] = {}
        stack = [(key, False) for key in reversed(range(self.outputs))]
        while stack:  # depth first, without recursion: a file may hold a very long chain
            key, leaving = stack.pop()
            if leaving:
                finished[key] = True
                order.append(key)
            elif key not in finished:
                finished[key] = False
                stack.append((key, True))
                stack += [(parent, False) for parent in parents[key]]
            elif not finished[key] and self.kind == "feed-forward":
                raise ValueError(f"node {key} is on a cycle in a feed-forward network")
        return [(place[key], feeding[key]) for key in order]

    @cached_property
    def size(self) -> dict[str, int]:
        """Hidden nodes and connections, counting only those that can affect an output."""
        connections = sum(len(links) for _, links in self.steps)
        return {"hidden": len(self.steps) - self.outputs, "connections": connections}

    @cached_property
    def code(self) -> np.ndarray:
        """`steps` as integers, for compiled code.

        A state array has a slot for each input, then each output, then each working hidden node.
        The code is: kind, inputs, outputs, slots, number of steps; then for each step: slot,
        activation, aggregation, index of the bias (the response and time constant follow it),
        number of links; then for each of its links: source slot, index of the weight.
        """
        nodes, links, inputs = self.nodes, self.links, self.inputs
        slots = {key: inputs + key for key in range(self.outputs)}
        for index, _ in self.steps:
            slots.setdefault(nodes[index].key, inputs + len(slots))
        code = [KINDS.index(self.kind), inputs, self.outputs, inputs + len(slots), len(self.steps)]
        for index, feeding in self.steps:
            key, activation, aggregation = nodes[index]
            code += (slots[key], ACTIVATIONS.index(activation), AGGREGATIONS.index(aggregation))
            code += (len(links) + 3 * index, len(feeding))
            for link in feeding:
                source = links[link][0]
                code += (slots[source] if source >= 0 else -source - 1, link)
        return np.array(code, dtype=np.int32)
