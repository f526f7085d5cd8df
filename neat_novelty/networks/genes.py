"""A network from neat-python's genes. The genes' order matters to a seeded run."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.networks.neat_config import timing_in
from neat_novelty.networks.topology import Link, Node, OwnFunctions, Topology

if TYPE_CHECKING:
    import neat


def from_genes(
    genome: neat.DefaultGenome, config: neat.Config, ctrnn: bool | None = None
) -> tuple[Topology, np.ndarray]:
    """Return a genome's topology and numbers.

    Genes from an earlier neat-python lack what was added since, and no output depends on it.
    """
    settings = config.genome_config
    if ctrnn is None:
        ctrnn = _has_time_constants(genome, config)
    kind = "feed-forward" if settings.feed_forward else "recurrent"
    nodes = [gene for _, gene in sorted(genome.nodes.items())]
    links = list(enumerate(genome.connections.values(), 1))
    if ctrnn:
        kind = "ctrnn"
        # neat-python's CTRNN leaves a node with no incoming link at 0, and ours computes it.
        fed = {link.key[1] for _, link in links if link.enabled}
        nodes = [node if node.key in fed else _silenced(node) for node in nodes]
    own = OwnFunctions(
        own_among({n.activation for n in nodes}, settings.activation_defs.get, "activation"),
        own_among({n.aggregation for n in nodes}, settings.aggregation_defs.get, "aggregation"),
    )
    topology = Topology(
        kind,
        settings.num_inputs,
        settings.num_outputs,
        tuple(Node(n.key, n.activation, n.aggregation) for n in nodes),
        tuple(Link(c.key[0], c.key[1], c.enabled, getattr(c, "innovation", i)) for i, c in links),
        own if any(own) else None,
    )
    if ctrnn:
        topology.require_stock_functions("a CTRNN")
    values = [c.weight for _, c in links]
    values += [v for n in nodes for v in (n.bias, n.response, _time_constant(n))]
    return topology, np.array(values, dtype=float)


def _time_constant(node: neat.DefaultNodeGene) -> float:
    return getattr(node, "time_constant", 1.0)


def _has_time_constants(genome: neat.DefaultGenome, config: neat.Config) -> bool:
    """Return whether the genome is a CTRNN's, which neat-python itself does not record.

    It gives every node a time constant, which stays at 1 unless the config says otherwise.
    """
    if timing_in(vars(config.genome_config)):
        return True
    return any(_time_constant(node) != 1 for node in genome.nodes.values())


def _silenced(node: neat.DefaultNodeGene) -> neat.DefaultNodeGene:
    """Return a copy of a node that has no incoming link, whose output is always 0."""
    silent = copy.copy(node)
    silent.activation = "identity"
    silent.aggregation = "sum"
    silent.bias = 0.0
    return silent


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
