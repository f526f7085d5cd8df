"""A network as the data of a chromosome file, which is versioned JSON that alone rebuilds it.

Reading and checking such a file is in loading.py, so that the lab can start without that code.
"""

from neat_novelty.base.files import Data
from neat_novelty.networks.topology import Blueprint

VERSION = 1
NODE_VALUES = ("bias", "response", "time_constant")


def network_to_data(network: Blueprint) -> Data:
    """Return the dict that a chromosome file holds for this network."""
    topology = network.topology
    topology.require_stock_functions("a chromosome file")
    nodes = []
    for node, values in zip(topology.nodes, network.node_values.tolist()):
        row = {"key": int(node.key), "activation": node.activation, "aggregation": node.aggregation}
        row.update(zip(NODE_VALUES, values))
        nodes.append(row)
    connections = [
        {
            "from": int(link.source),
            "to": int(link.target),
            "weight": weight,
            "enabled": bool(link.enabled),
            "innovation": int(link.innovation),
        }
        for link, weight in zip(topology.links, network.weights.tolist())
    ]
    data = {
        "kind": topology.kind,
        "inputs": topology.inputs,
        "outputs": topology.outputs,
        "nodes": nodes,
        "connections": connections,
    }
    if network.names.inputs:
        data["input_names"] = list(network.names.inputs)
    if network.names.outputs:
        data["output_names"] = list(network.names.outputs)
    return data
