"""A network in words."""

from neat_novelty.base.text import counted
from neat_novelty.networks.topology import Blueprint


def node_name(key: int, outputs: int) -> str:
    """in1, in2, ... for the inputs; out, or out1, out2, ...; and h with a hidden node's key."""
    if key < 0:
        return f"in{-key}"
    if key < outputs:
        return "out" if outputs == 1 else f"out{key + 1}"
    return f"h{key}"


def describe_size(network: Blueprint) -> str:
    """Such as "1 hidden node, 5 connections"."""
    hidden, connections = network.size.values()
    return f"{counted(hidden, 'hidden node')}, {counted(connections, 'connection')}"


def describe_network(network: Blueprint) -> str:
    """Every node and connection, a line each, marking those that cannot affect an output."""
    shape = network.topology
    working_nodes = {index for index, _ in shape.steps}
    working_links = {link for _, feeding in shape.steps for link in feeding}
    lines = [
        f"A {shape.kind.replace('ctrnn', 'CTRNN')} network: {describe_size(network)} in use",
        "",
        "Nodes",
    ]
    for index, (node, values) in enumerate(zip(shape.nodes, network.node_values)):
        bias, response, time_constant = values
        line = f"  {node_name(node.key, shape.outputs):7} bias {bias:+8.3f}  {node.activation}"
        line += f" of the {node.aggregation}" if node.aggregation != "sum" else ""
        line += f", response {response:.3f}" if response != 1 else ""
        line += f", time constant {time_constant:.3f}" if shape.kind == "ctrnn" else ""
        lines.append(line + ("" if index in working_nodes else "  (unused)"))
    lines += ["", "Connections"]
    for index, (link, weight) in enumerate(zip(shape.links, network.weights)):
        source, target = (node_name(key, shape.outputs) for key in link.ends)
        note = "" if index in working_links else "  (unused)" if link.enabled else "  (disabled)"
        lines.append(f"  {source:7} -> {target:7} weight {weight:+8.3f}{note}")
    return "\n".join(lines)
