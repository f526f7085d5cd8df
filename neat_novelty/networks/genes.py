"""A network from neat-python's genes. The genes' order matters to a seeded run."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.networks.opcodes import ACTIVATIONS, AGGREGATIONS
from neat_novelty.networks.topology import Link, Node, OwnFunctions, Topology

if TYPE_CHECKING:
    import neat


def from_genes(genome: neat.DefaultGenome, config: neat.Config) -> tuple[Topology, np.ndarray]:
    settings = config.genome_config
    nodes = [gene for _, gene in sorted(genome.nodes.items())]
    links = genome.connections.values()
    own = OwnFunctions(
        _own({n.activation for n in nodes}, settings.activation_defs.get, "activation"),
        _own({n.aggregation for n in nodes}, settings.aggregation_function_defs.get, "aggregation"),
    )
    topology = Topology(
        "feed-forward" if settings.feed_forward else "recurrent",
        settings.num_inputs,
        settings.num_outputs,
        tuple(Node(n.key, n.activation, n.aggregation) for n in nodes),
        tuple(Link(c.key[0], c.key[1], c.enabled, c.innovation) for c in links),
        own if any(own) else None,
    )
    values = [c.weight for c in links]
    values += [value for n in nodes for value in (n.bias, n.response, n.time_constant)]
    return topology, np.array(values, dtype=float)


def _own(names: set[str], registered: Callable[[str], Callable], role: str) -> dict[str, Callable]:
    """Those of the names that stand for anything but neat-python's function of that name."""
    stock = ACTIVATIONS if role == "activation" else AGGREGATIONS
    own = {}
    for name in sorted(names):
        function = registered(name)
        # Where the code lies is asked, as a wrapper may have copied the name and the module.
        home = getattr(function, "__globals__", {}).get("__name__")
        if name not in stock or home != f"neat.{role}s" or function.__name__ != f"{name}_{role}":
            own[name] = function
    return own
