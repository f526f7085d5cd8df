"""The shape of a network, apart from its numbers. Parents and children mostly share one."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from neat_novelty.base.text import counted
from neat_novelty.errors import InputError
from neat_novelty.networks import opcodes as op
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

    @property
    def link_count(self) -> int:
        return len(self.links)

    @cached_property
    def value_count(self) -> int:
        """How many numbers a network of this topology has."""
        return len(self.links) + NODE_NUMBERS * len(self.nodes)

    @property
    def link_table(self) -> np.ndarray:
        """The links as an array, with a row for each."""
        return np.array(self.links, dtype=np.int64).reshape(-1, op.LINK_GENE_SIZE)

    @cached_property
    def code(self) -> np.ndarray:
        """The steps and the genes as integers for compiled code, as opcodes.py lays them out."""
        self.require_stock_functions("a compiled simulator")
        slots = self.slots
        node_genes = [
            (key, ACTIVATIONS.index(activation), AGGREGATIONS.index(aggregation))
            for key, activation, aggregation in self.nodes
        ]
        code = [0] * op.FIRST_STEP
        for index, feeding in self.steps:
            key, activation, aggregation = node_genes[index]
            numbers_at = len(self.links) + NODE_NUMBERS * index
            code += (slots[key], activation, aggregation, numbers_at, len(feeding))
            for link in feeding:
                source = self.links[link].source
                code += (slots[source] if source >= 0 else -source - 1, link)
        code[op.KIND] = KINDS.index(self.kind)
        code[op.INPUT_COUNT] = self.inputs
        code[op.OUTPUT_COUNT] = self.outputs
        code[op.SLOT_COUNT] = self.inputs + len(slots)
        code[op.STEP_COUNT] = len(self.steps)
        code[op.WORKING_LINKS] = self.size["connections"]
        code[op.LINK_GENES] = len(self.links)
        code[op.NODE_GENES] = len(self.nodes)
        code[op.GENES_AT] = len(code)
        code += chain(*self.links, *node_genes)
        code[op.CODE_SIZE] = len(code)
        return np.array(code, dtype=np.int64)


class CodedTopology(Topology):
    """This topology is made from its `code`, and lists its nodes and links only when asked to.

    A search makes a great many topologies, and nearly all of them are only ever run.
    """

    def __init__(self, code: np.ndarray) -> None:
        known = vars(self)  # a frozen dataclass can be filled in only like this
        known["code"] = code
        known["kind"] = KINDS[code.item(op.KIND)]
        known["value_count"] = code.item(op.LINK_GENES) + NODE_NUMBERS * code.item(op.NODE_GENES)

    def __reduce__(self) -> tuple[type, tuple]:
        return CodedTopology, (self.code,)

    @property
    def inputs(self) -> int:  # type: ignore[override]
        return self.code.item(op.INPUT_COUNT)

    @property
    def outputs(self) -> int:  # type: ignore[override]
        return self.code.item(op.OUTPUT_COUNT)

    @property
    def link_count(self) -> int:
        return self.code.item(op.LINK_GENES)

    @property
    def link_table(self) -> np.ndarray:
        genes = self.code[self.code[op.GENES_AT] :]
        return genes[: op.LINK_GENE_SIZE * self.link_count].reshape(-1, op.LINK_GENE_SIZE)

    @cached_property
    def links(self) -> tuple[Link, ...]:  # type: ignore[override]
        return links_from(self.link_table.tolist())

    @cached_property
    def nodes(self) -> tuple[Node, ...]:  # type: ignore[override]
        genes = self.code[-op.NODE_GENE_SIZE * self.code[op.NODE_GENES] :]
        return tuple(
            Node(key, ACTIVATIONS[activation], AGGREGATIONS[aggregation])
            for key, activation, aggregation in genes.reshape(-1, op.NODE_GENE_SIZE).tolist()
        )


def links_from(rows: Iterable[list[int]]) -> tuple[Link, ...]:
    """Return the links that are these rows of a `link_table`."""
    return tuple(Link(source, target, bool(on), number) for source, target, on, number in rows)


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
        return self.values[: self.topology.link_count]

    @property
    def node_values(self) -> np.ndarray:
        """A row of bias, response and time constant for each of `topology.nodes`."""
        return self.values[self.topology.link_count :].reshape(-1, NODE_NUMBERS)
