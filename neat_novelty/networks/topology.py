"""A network as data: its wiring (`Topology`), and its wiring with numbers (`Blueprint`).

The wiring is kept apart from the numbers, so that parents and children can share it.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.base.text import pluralize
from neat_novelty.errors import InputError
from neat_novelty.networks import opcodes as op
from neat_novelty.networks.opcodes import ACTIVATIONS, AGGREGATIONS, KINDS, NODE_NUMBERS

CHROMOSOME_VERSION = 1  # a chromosome file is the JSON of `Blueprint.to_data`, with this version
NODE_VALUES = ("bias", "response", "time_constant")  # a node's numbers, as that file names them

# A step computes one node. It is the node's index in `nodes`, and the indices in `links` of the
# enabled links that lead into the node.
Step = tuple[int, list[int]]
Functions = dict[str, Callable]  # activation or aggregation functions, by name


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


class CustomFunctions(NamedTuple):
    """These are the functions that a user added to a `neat.Config` or replaced in it."""

    activations: Functions
    aggregations: Functions


@dataclass(frozen=True, eq=False)
class Topology:
    """A topology lists a network's nodes and links. The outputs come first; inputs are not listed.

    A network's numbers lie in one array: a weight for each link, then a bias, a response and a
    time constant for each node in turn.
    """

    kind: str
    inputs: int
    outputs: int
    nodes: tuple[Node, ...]
    links: tuple[Link, ...]
    custom_functions: CustomFunctions | None = None

    def __reduce__(self) -> tuple[type, tuple]:
        """Pickle only the fields, and none of the properties that are cached from them."""
        fields = self.kind, self.inputs, self.outputs, self.nodes, self.links, self.custom_functions
        return Topology, fields

    def with_links(self, links: tuple[Link, ...]) -> "Topology":
        """Return a topology with the same nodes, and these links."""
        return Topology(self.kind, self.inputs, self.outputs, self.nodes, links)

    def require_stock_functions(self, destination: str) -> None:
        """Raise InputError if the network uses a function that is not built into neat-python.

        `destination` tells the user where the network was going, such as "a chromosome file".
        """
        if self.custom_functions:
            activations, aggregations = self.custom_functions
            names = ", ".join(repr(name) for name in [*activations, *aggregations])
            raise InputError(
                f"{destination} cannot hold the network's own function {names}, which was added to "
                "its neat.Config. Use neat-python's built-in functions."
            )

    @property
    def input_keys(self) -> range:
        """Return the inputs' keys, which are -1, -2, and so on."""
        return range(-1, -1 - self.inputs, -1)

    @cached_property
    def steps(self) -> list[Step]:
        """Return a step for each node that can affect an output, in the order to compute them.

        Raises ValueError for a feed-forward topology with a cycle.
        """
        # These three dicts have an entry for each node's key.
        node_indices = {}
        links_into: dict[int, list[int]] = {}
        sources_to_visit: dict[int, list[int]] = {}  # the nodes that feed it, except the inputs
        for index, node in enumerate(self.nodes):
            node_indices[node.key] = index
            links_into[node.key] = []
            sources_to_visit[node.key] = []
        for index, (source, target, enabled, _) in enumerate(self.links):
            if enabled:
                links_into[target].append(index)
                if source >= 0:
                    sources_to_visit[target].append(source)

        # Search depth first from each output. A node gets its step after all its sources have been
        # visited. The search uses no recursion, because a file may hold a very long chain of nodes.
        visited = set()
        step_by_key = {}  # a dict keeps the order in which its keys were first added
        for output in range(self.outputs):
            visited.add(output)
            waiting = [output]  # a stack of the nodes to come back to
            while waiting:
                current = waiting.pop()
                while sources_to_visit[current]:
                    source = sources_to_visit[current].pop()
                    if source not in visited:  # move to the source, and finish this node later
                        visited.add(source)
                        waiting.append(current)
                        current = source
                    elif source not in step_by_key and self.kind == "feed-forward":
                        # The source has no step yet, so it is itself waiting for the current node.
                        raise ValueError(f"node {source} is on a cycle in a feed-forward network")
                step_by_key[current] = (node_indices[current], links_into[current])
        return list(step_by_key.values())

    @property
    def used_links(self) -> list[int]:
        """Return the indices of the links that can affect an output."""
        indices = []
        for _, incoming in self.steps:
            indices += incoming
        return indices

    @cached_property
    def size(self) -> dict[str, int]:
        """Count the hidden nodes and connections that can affect an output."""
        return {"hidden": len(self.steps) - self.outputs, "connections": len(self.used_links)}

    @property
    def slots(self) -> dict[int, int]:
        """Map the key of each node in `steps` to its index in a compiled network's state."""
        inputs = self.inputs
        slots = {key: inputs + key for key in range(self.outputs)}  # these follow the inputs' slots
        # Each hidden node takes the next free slot. An output keeps the slot that it already has.
        for node_index, _ in self.steps:
            slots.setdefault(self.nodes[node_index].key, inputs + len(slots))
        return slots

    @property
    def link_count(self) -> int:
        return len(self.links)

    @cached_property
    def value_count(self) -> int:
        """Return how many numbers a network of this topology has."""
        return len(self.links) + NODE_NUMBERS * len(self.nodes)

    @property
    def link_table(self) -> np.ndarray:
        """Return the links as an array, with a row for each."""
        return np.array(self.links, dtype=np.int64).reshape(-1, op.LINK_GENE_SIZE)

    @cached_property
    def code(self) -> np.ndarray:
        """Encode the steps and the genes as integers, in the layout that opcodes.py describes."""
        self.require_stock_functions("a compiled simulator")
        slots = self.slots
        node_genes = [
            (key, ACTIVATIONS.index(activation), AGGREGATIONS.index(aggregation))
            for key, activation, aggregation in self.nodes
        ]
        code = [0] * op.FIRST_STEP  # room for the header, which is filled in below
        for node_index, incoming in self.steps:
            key, activation, aggregation = node_genes[node_index]
            numbers_at = len(self.links) + NODE_NUMBERS * node_index
            code += (slots[key], activation, aggregation, numbers_at, len(incoming))
            for link_index in incoming:
                source = self.links[link_index].source
                # The inputs, whose keys are -1, -2, ..., have the slots 0, 1, ...
                source_slot = slots[source] if source >= 0 else -source - 1
                code += (source_slot, link_index)
        code[op.KIND] = KINDS.index(self.kind)
        code[op.INPUT_COUNT] = self.inputs
        code[op.OUTPUT_COUNT] = self.outputs
        code[op.SLOT_COUNT] = self.inputs + len(slots)
        code[op.STEP_COUNT] = len(self.steps)
        code[op.WORKING_LINKS] = self.size["connections"]
        code[op.LINK_GENES] = len(self.links)
        code[op.NODE_GENES] = len(self.nodes)
        code[op.GENES_AT] = len(code)
        code += chain(*self.links, *node_genes)  # append the genes' fields, one gene after another
        code[op.CODE_SIZE] = len(code)
        return np.array(code, dtype=np.int64)


class CodedTopology(Topology):
    """This topology is made from its `code`, and lists its nodes and links only when asked to.

    A search makes a great many topologies, and nearly all of them are only ever run.
    """

    def __init__(self, code: np.ndarray) -> None:
        link_count = code.item(op.LINK_GENES)
        node_count = code.item(op.NODE_GENES)
        # A frozen dataclass refuses `self.code = code`, so write to the object's own dict instead.
        attributes = vars(self)
        attributes["code"] = code
        attributes["kind"] = KINDS[code.item(op.KIND)]
        attributes["value_count"] = link_count + NODE_NUMBERS * node_count

    def __reduce__(self) -> tuple[type, tuple]:
        """Tell pickle to rebuild the topology from its code alone."""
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
        start = self.code[op.GENES_AT]
        end = start + op.LINK_GENE_SIZE * self.link_count
        return self.code[start:end].reshape(-1, op.LINK_GENE_SIZE)

    @cached_property
    def links(self) -> tuple[Link, ...]:  # type: ignore[override]
        return rows_to_links(self.link_table.tolist())

    @cached_property
    def nodes(self) -> tuple[Node, ...]:  # type: ignore[override]
        length = op.NODE_GENE_SIZE * self.code[op.NODE_GENES]
        genes = self.code[-length:].reshape(-1, op.NODE_GENE_SIZE)  # the node genes come last
        return tuple(
            Node(key, ACTIVATIONS[activation], AGGREGATIONS[aggregation])
            for key, activation, aggregation in genes.tolist()
        )


def rows_to_links(rows: Iterable[list[int]]) -> tuple[Link, ...]:
    """Convert rows of a `link_table` to links."""
    return tuple(
        Link(source, target, bool(enabled), innovation)
        for source, target, enabled, innovation in rows
    )


class Names(NamedTuple):
    """Names say what a network's inputs and outputs mean. Either tuple may be empty."""

    inputs: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()


UNNAMED = Names()


class Blueprint:
    """A blueprint is a topology with numbers: all that an executor, a file or a drawing needs."""

    __slots__ = ("names", "topology", "values")
    topology: Topology
    values: np.ndarray
    names: Names

    @property
    def size(self) -> dict[str, int]:
        """Count the hidden nodes and connections that can affect an output."""
        return self.topology.size

    def describe_size(self) -> str:
        """Return the size in words, such as "1 hidden node, 5 connections"."""
        hidden, connections = self.size.values()
        return f"{pluralize(hidden, 'hidden node')}, {pluralize(connections, 'connection')}"

    @property
    def weights(self) -> np.ndarray:
        """Return a weight for each of `topology.links`."""
        return self.values[: self.topology.link_count]

    @property
    def node_values(self) -> np.ndarray:
        """Return a row of bias, response and time constant for each of `topology.nodes`."""
        return self.values[self.topology.link_count :].reshape(-1, NODE_NUMBERS)

    def to_data(self) -> Data:
        """Return the dict that a chromosome file holds, which is enough to rebuild the network."""
        topology = self.topology
        topology.require_stock_functions("a chromosome file")
        nodes = []
        for node, values in zip(topology.nodes, self.node_values.tolist()):
            key, activation, aggregation = node
            row = {"key": int(key), "activation": activation, "aggregation": aggregation}
            row.update(zip(NODE_VALUES, values))
            nodes.append(row)
        data = {
            "kind": topology.kind,
            "inputs": topology.inputs,
            "outputs": topology.outputs,
            "nodes": nodes,
            "connections": [
                {
                    "from": int(link.source),
                    "to": int(link.target),
                    "weight": weight,
                    "enabled": bool(link.enabled),
                    "innovation": int(link.innovation),
                }
                for link, weight in zip(topology.links, self.weights.tolist())
            ],
        }
        if self.names.inputs:
            data["input_names"] = list(self.names.inputs)
        if self.names.outputs:
            data["output_names"] = list(self.names.outputs)
        return data
