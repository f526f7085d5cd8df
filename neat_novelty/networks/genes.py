"""A network from neat-python's genes. The genes' order matters to a seeded run."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.networks.topology import Link, Node, OwnFunctions, Topology

if TYPE_CHECKING:
    import neat


def from_genes(genome: neat.DefaultGenome, config: neat.Config) -> tuple[Topology, np.ndarray]:
    """Genes from an earlier neat-python lack what was added since, and no output depends on it."""
    settings = config.genome_config
    nodes = [gene for _, gene in sorted(genome.nodes.items())]
    links = list(enumerate(genome.connections.values(), 1))
    own = OwnFunctions(
        own_among({n.activation for n in nodes}, settings.activation_defs.get, "activation"),
        own_among({n.aggregation for n in nodes}, settings.aggregation_defs.get, "aggregation"),
    )
    topology = Topology(
        "feed-forward" if settings.feed_forward else "recurrent",
        settings.num_inputs,
        settings.num_outputs,
        tuple(Node(n.key, n.activation, n.aggregation) for n in nodes),
        tuple(Link(c.key[0], c.key[1], c.enabled, getattr(c, "innovation", i)) for i, c in links),
        own if any(own) else None,
    )
    values = [c.weight for _, c in links]
    values += [v for n in nodes for v in (n.bias, n.response, getattr(n, "time_constant", 1.0))]
    return topology, np.array(values, dtype=float)


def own_among(names: set[str], registered: Callable, role: str) -> dict[str, Callable]:
    """Those of the names that stand for anything but neat-python's function of that name."""
    own = {}
    for name in sorted(names):
        function = registered(name)
        # Where the code lies is asked, as a wrapper may have copied the name and the module.
        home = getattr(function, "__globals__", {}).get("__name__")
        if home != f"neat.{role}s" or function.__name__ != f"{name}_{role}":
            own[name] = function
    return own
