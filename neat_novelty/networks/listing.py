"""Describing a network in words: its nodes' names, and tables of its nodes and connections."""

from neat_novelty.base.tables import Table
from neat_novelty.networks.topology import Blueprint, Names


def node_name(key: int, output_count: int) -> str:
    """Return a node's short name, such as "in2", "out1" or "h7". A lone output is just "out"."""
    if key < 0:
        return f"in{-key}"
    if key < output_count:
        return "out" if output_count == 1 else f"out{key + 1}"
    return f"h{key}"


def node_meaning(key: int, names: Names) -> str:
    """Return what an input or an output stands for, or "" if `names` does not say."""
    if key < 0:
        index = -key - 1  # the inputs' keys are -1, -2, ...
        return names.inputs[index] if index < len(names.inputs) else ""
    return names.outputs[key] if key < len(names.outputs) else ""


def name_hidden_sheets(sheet_count: int) -> list[str]:
    """Name the sheets between a substrate's first and last: "hidden", or "hidden 1" and so on."""
    if sheet_count == 3:
        return ["hidden"]
    return [f"hidden {number}" for number in range(1, sheet_count - 1)]


def format_heading(network: Blueprint) -> str:
    """Return a line such as "A recurrent network: 1 hidden node, 5 connections in use"."""
    kind = network.topology.kind.replace("ctrnn", "CTRNN").replace("beer-", "Beer ")
    return f"A {kind} network: {network.describe_size()} in use"


def _label_node(network: Blueprint, key: int) -> str:
    """Return what a node stands for, or else its short name."""
    return node_meaning(key, network.names) or node_name(key, network.topology.outputs)


def tabulate_nodes(network: Blueprint) -> Table:
    """Return a row for each node: its label, its bias, and how it computes its output."""
    topology = network.topology
    used_nodes = {node_index for node_index, _ in topology.steps}
    rows = []
    for index, node in enumerate(topology.nodes):
        bias, response, time_constant = network.node_values[index]
        details = node.activation
        if node.aggregation != "sum":
            details += f" of the {node.aggregation}"
        if response != 1:
            details += f", response {response:.3f}"
        if "ctrnn" in topology.kind:
            details += f", time constant {time_constant:.3f}"
        if index not in used_nodes:
            details += "  (unused)"
        rows.append([_label_node(network, node.key), f"{bias:+.3f}", details])
    return rows


def tabulate_links(network: Blueprint) -> Table:
    """Return a row for each link: its ends, its weight, and a note if it affects no output."""
    used_links = set(network.topology.used_links)
    rows = []
    for index, link in enumerate(network.topology.links):
        note = ""
        if index not in used_links:
            note = "(unused)" if link.enabled else "(disabled)"
        source = _label_node(network, link.source)
        target = _label_node(network, link.target)
        rows.append([source, target, f"{network.weights[index]:+.3f}", note])
    return rows


def describe_network(network: Blueprint) -> str:
    """Return a line for every node and connection, marking those that affect no output."""
    name_lengths = map(len, (*network.names.inputs, *network.names.outputs))
    width = max([7, *name_lengths])  # a column of labels is at least 7 characters wide
    lines = [format_heading(network), "", "Nodes"]
    for label, bias, details in tabulate_nodes(network):
        lines.append(f"  {label:{width}} bias {bias:>8}  {details}")
    lines += ["", "Connections"]
    for source, target, weight, note in tabulate_links(network):
        lines.append(f"  {source:{width}} -> {target:{width}} weight {weight:>8}  {note}".rstrip())
    return "\n".join(lines)
