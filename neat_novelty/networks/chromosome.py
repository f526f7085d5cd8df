"""Chromosome files: versioned JSON that alone rebuilds a network. loading.py reads it back."""

from neat_novelty.base.files import Data
from neat_novelty.networks.topology import Blueprint

VERSION = 1
_NAMES = ("input_names", "output_names")
NODE_VALUES = ("bias", "response", "time_constant")


def network_to_data(network: Blueprint) -> Data:
    shape = network.topology
    shape.require_stock_functions("a chromosome file")
    nodes = [
        {"key": int(key), "activation": activation, "aggregation": aggregation}
        | dict(zip(NODE_VALUES, values))
        for (key, activation, aggregation), values in zip(shape.nodes, network.node_values.tolist())
    ]
    connections = [
        {
            "from": int(link.source),
            "to": int(link.target),
            "weight": weight,
            "enabled": bool(link.enabled),
            "innovation": int(link.innovation),
        }
        for link, weight in zip(shape.links, network.weights.tolist())
    ]
    return {
        "kind": shape.kind,
        "inputs": shape.inputs,
        "outputs": shape.outputs,
        "nodes": nodes,
        "connections": connections,
        **{key: list(names) for key, names in zip(_NAMES, network.names) if names},
    }
