"""Many networks as a few arrays, for a checkpoint. Those that share a topology store it once."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.networks.opcodes import NODE_NUMBERS
from neat_novelty.networks.topology import Blueprint, Link, Node, Topology


def pack_networks(networks: Sequence[Blueprint]) -> Data:
    topologies = list(dict.fromkeys(network.topology for network in networks))
    numbers = {topology: number for number, topology in enumerate(topologies)}
    links = [field for topology in topologies for link in topology.links for field in link]
    return {
        "structures": [numbers[network.topology] for network in networks],
        "values": np.concatenate([[], *(network.values for network in networks)]),
        "nodes": [[list(node) for node in topology.nodes] for topology in topologies],
        "link_counts": [len(topology.links) for topology in topologies],
        "links": np.array(links, dtype=np.int64).reshape(-1, len(Link._fields)),
    }


def unpack_networks(data: Data, like: Topology) -> list[tuple[Topology, np.ndarray]]:
    """Each has the class, kind, inputs and outputs of `like`. Raises ValueError for damage."""
    rows, topologies = iter(data["links"].tolist()), []
    for nodes, count in zip(data["nodes"], data["link_counts"], strict=True):
        links = tuple(Link(a, b, bool(on), n) for a, b, on, n in islice(rows, count))
        genes = tuple(Node(*node) for node in nodes), links
        topologies.append(type(like)(like.kind, like.inputs, like.outputs, *genes))
        # Compiled simulators trust a topology, and planning it finds any other fault.
        if min((link.source for link in links), default=0) < -like.inputs:
            raise ValueError("a link starts at an input that the task does not have")
        topologies[-1].code  # noqa: B018
    networks, start = [], 0
    for topology in (topologies[number] for number in data["structures"]):
        end = start + len(topology.links) + NODE_NUMBERS * len(topology.nodes)
        networks.append((topology, data["values"][start:end]))
        start = end
    if start != len(data["values"]):
        raise ValueError("the genomes' numbers do not fit their genes")
    return networks
