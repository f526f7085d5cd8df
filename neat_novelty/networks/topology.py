"""The shape of a network, apart from its numbers. Parents and children mostly share one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from neat_novelty.base.text import counted
from neat_novelty.errors import InputError
from neat_novelty.networks.opcodes import ACTIVATIONS, AGGREGATIONS, KINDS, NODE_NUMBERS


class Node(NamedTuple):
    key: int  # as in neat-python: inputs are -1, -2, ..., outputs 0, 1, ..., then hidden nodes
    activation: str = "sigmoid"
    aggregation: str = "sum"


class Link(NamedTuple):
    source: int
    target: int
    enabled: bool = True
    innovation: int = 0

    @property
    def ends(self) -> tuple[int, int]:
        return self.source, self.target


class OwnFunctions(NamedTuple):
    """Functions that a user added to a `neat.Config`, or put in place of neat-python's, by name."""

    activations: dict[str, Callable]
    aggregations: dict[str, Callable]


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
    own_functions: OwnFunctions | None = None

    def __reduce__(self) -> tuple[type, tuple]:
        """Send workers the fields, without all that is cached from them."""
        fields = self.kind, self.inputs, self.outputs, self.nodes, self.links, self.own_functions
        return Topology, fields

    def require_stock_functions(self, what: str) -> None:
        """Raise InputError if `what`, which knows a function only by its name, would be misled."""
        if self.own_functions:
            names = ", ".join(repr(name) for group in self.own_functions for name in group)
            raise InputError(
                f"{what} cannot hold the network's own function {names}, which was added to its "
                "neat.Config. Use neat-python's built-in functions."
            )

    @cached_property
    def steps(self) -> list[tuple[int, list[int]]]:
        """The nodes that can affect an output, in the order to compute them.

        Each is its position in `nodes` and the positions in `links` of what feeds it. Raises
        ValueError for a feed-forward topology with a cycle.
        """
        nodes, links = self.nodes, self.links
        steps: dict[int, tuple[int, list[int]]] = {n[0]: (i, []) for i, n in enumerate(nodes)}
        parents: dict[int, list[int]] = {}
        for index, (source, target, enabled, _) in enumerate(links):
            if enabled:
                steps[target][1].append(index)
                if source >= 0:
                    parents.setdefault(target, []).append(source)
        order = []
        finished: dict[int, bool] = {}
        stack = list(range(self.outputs - 1, -1, -1))  # a node to enter, or ~node to leave
        while stack:  # depth first, without recursion: a file may hold a very long chain
            key = stack.pop()
            if key < 0:
                finished[~key] = True
                order.append(steps[~key])
            elif key not in finished:
                finished[key] = False
                stack.append(~key)
                stack += parents.get(key, ())
            elif not finished[key] and self.kind == "feed-forward":
                raise ValueError(f"node {key} is on a cycle in a feed-forward network")
        return order

    @cached_property
    def size(self) -> dict[str, int]:
        """Hidden nodes and connections, counting only those that can affect an output."""
        connections = sum([len(links) for _, links in self.steps])
        return {"hidden": len(self.steps) - self.outputs, "connections": connections}

    @property
    def slots(self) -> dict[int, int]:
        """The place in a compiled network's state of each node in `steps`, by its key."""
        nodes, inputs = self.nodes, self.inputs
        slots = {key: inputs + key for key in range(self.outputs)}
        for index, _ in self.steps:
            slots.setdefault(nodes[index].key, inputs + len(slots))
        return slots

    @cached_property
    def code(self) -> np.ndarray:
        """`steps` as integers for compiled code, as opcodes.py lays them out."""
        self.require_stock_functions("a compiled simulator")
        nodes, links, inputs, slots = self.nodes, self.links, self.inputs, self.slots
        code = [KINDS.index(self.kind), inputs, self.outputs, inputs + len(slots), len(self.steps)]
        for index, feeding in self.steps:
            key, activation, aggregation = nodes[index]
            code += (slots[key], ACTIVATIONS.index(activation), AGGREGATIONS.index(aggregation))
            code += (len(links) + NODE_NUMBERS * index, len(feeding))
            for link in feeding:
                source = links[link].source
                code += (slots[source] if source >= 0 else -source - 1, link)
        return np.array(code, dtype=np.int32)


class Names(NamedTuple):
    """What a network's inputs and outputs mean. Either may be empty."""

    inputs: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()


UNNAMED = Names()


class Blueprint:
    """A topology and its numbers: all that an executor, a file format or a drawing needs."""

    __slots__ = ("names", "topology", "values")
    topology: Topology
    values: np.ndarray
    names: Names

    @property
    def size(self) -> dict[str, int]:
        """The hidden nodes and connections that can affect an output."""
        return self.topology.size

    def describe_size(self) -> str:
        """Such as "1 hidden node, 5 connections"."""
        hidden, connections = self.size.values()
        return f"{counted(hidden, 'hidden node')}, {counted(connections, 'connection')}"

    @property
    def weights(self) -> np.ndarray:
        """One for each of `topology.links`."""
        return self.values[: len(self.topology.links)]

    @property
    def node_values(self) -> np.ndarray:
        """A row of bias, response and time constant for each of `topology.nodes`."""
        return self.values[len(self.topology.links) :].reshape(-1, NODE_NUMBERS)
