"""A network in words."""

from neat_novelty.base.tables import Table
from neat_novelty.networks.topology import Blueprint, Names


def node_name(key: int, outputs: int) -> str:
    """in1, in2, ... for the inputs; out, or out1, out2, ...; and h with a hidden node's key."""
    if key < 0:
        return f"in{-key}"
    if key < outputs:
        return "out" if outputs == 1 else f"out{key + 1}"
    return f"h{key}"


def meaning(key: int, names: Names) -> str:
    """What an input or an output stands for, if the network says."""
    given, place = (names.inputs, -key - 1) if key < 0 else (names.outputs, key)
    return given[place] if place < len(given) else ""


def heading(network: Blueprint) -> str:
    kind = network.topology.kind.replace("ctrnn", "CTRNN").replace("beer-", "Beer ")
    return f"A {kind} network: {network.describe_size()} in use"


def _label(network: Blueprint, key: int) -> str:
    return meaning(key, network.names) or node_name(key, network.topology.outputs)


def node_rows(network: Blueprint) -> Table:
    """Each node's name, its bias, and how it works."""
    shape, rows = network.topology, []
    working = {index for index, _ in shape.steps}
    for index, (node, values) in enumerate(zip(shape.nodes, network.node_values)):
        bias, response, time_constant = values
        how = node.activation
        how += f" of the {node.aggregation}" if node.aggregation != "sum" else ""
        how += f", response {response:.3f}" if response != 1 else ""
        how += f", time constant {time_constant:.3f}" if "ctrnn" in shape.kind else ""
        how += "" if index in working else "  (unused)"
        rows.append([_label(network, node.key), f"{bias:+.3f}", how])
    return rows


def link_rows(network: Blueprint) -> Table:
    """Each connection's two ends, its weight, and a note if it cannot affect an output."""
    shape, rows = network.topology, []
    working = {link for _, feeding in shape.steps for link in feeding}
    for index, (link, weight) in enumerate(zip(shape.links, network.weights)):
        note = "" if index in working else "(unused)" if link.enabled else "(disabled)"
        rows.append([*(_label(network, key) for key in link.ends), f"{weight:+.3f}", note])
    return rows


def describe_network(network: Blueprint) -> str:
    """Every node and connection, a line each, marking those that cannot affect an output."""
    width = max([7, *map(len, (*network.names.inputs, *network.names.outputs))])
    lines = [heading(network), "", "Nodes"]
    lines += [f"  {name:{width}} bias {bias:>8}  {how}" for name, bias, how in node_rows(network)]
    lines += ["", "Connections"]
    for source, target, weight, note in link_rows(network):
        lines.append(f"  {source:{width}} -> {target:{width}} weight {weight:>8}  {note}".rstrip())
    return "\n".join(lines)
