"""Writing a network as the source of a module that needs only Python."""

import re
import textwrap
from collections.abc import Iterable, Iterator

import numpy as np

from neat_novelty.errors import InputError
from neat_novelty.networks.activations import SOURCE_FORMULAS
from neat_novelty.networks.listing import format_heading, node_meaning, node_name
from neat_novelty.networks.topology import Blueprint, Topology

# This matches a name that does not follow a dot. In "math.exp(z)" it finds math and z, but not exp.
_NAME = re.compile(r"(?<![.\w])[a-z_]+")
_LIBRARIES = ("collections", "functools", "math", "operator", "statistics")
_ACTIVATE_HEADER = 'def activate(inputs):\n    """The outputs, for a number for each input."""\n'
_MEMORY = '''memory = collections.defaultdict(float)  # each node's value, which starts at 0


def reset():
    """Forget all earlier steps."""
    memory.clear()'''


def network_to_python(network: Blueprint) -> str:
    """Return the module's source. Raise InputError if no such module could compute the network."""
    topology = network.topology
    topology.require_stock_functions("a Python module")
    if not np.isfinite(network.values).all():
        raise InputError("a Python module cannot hold a weight or bias that is NaN or infinite.")

    blocks = []
    if "ctrnn" in topology.kind:
        from neat_novelty.networks.ctrnn import STEP

        blocks.append(f"STEP = {STEP}  # the seconds that pass in each call of activate")
    if topology.kind != "feed-forward":
        blocks.append(_MEMORY)
    body = "\n".join(_write_activate_body(network))
    blocks.append(_ACTIVATE_HEADER + textwrap.indent(body, "    "))

    # Define only the functions, and import only the libraries, that the module uses.
    used_names = set(_NAME.findall("\n".join(blocks)))
    for signature, formula in SOURCE_FORMULAS.items():
        name, _ = signature.split("(")
        if name in used_names:
            blocks.append(f"def {signature}:\n    return {formula}")
            used_names.update(_NAME.findall(formula))
    top = f'"""{format_heading(network)}. Written by neat-novelty."""\n\n'
    top += "\n".join(f"import {library}" for library in _LIBRARIES if library in used_names)
    top += _write_meanings(network)
    return "\n\n\n".join([top, *blocks]) + "\n"


def _write_activate_body(network: Blueprint) -> Iterator[str]:
    """Yield the lines of the exported `activate`, which has a statement for each node."""
    topology = network.topology
    weights = network.weights.tolist()  # Python's floats, whose text is exact
    node_values = network.node_values.tolist()

    inputs = [node_name(key, topology.outputs) for key in topology.input_keys]
    yield f"[{_join_wrapped(inputs)}] = map(float, inputs)"
    if topology.kind != "feed-forward":
        yield "before = memory.copy()  # every node sees the values of the step before"

    for node_index, incoming in topology.steps:
        key, activation, aggregation = topology.nodes[node_index]
        bias, response, time_constant = node_values[node_index]
        # A time constant of 0 or less means no lag. A tiny one does too, and is safe to divide by.
        time_constant = max(time_constant, 1e-300)
        terms = []
        for link in incoming:
            source = _write_variable(topology, topology.links[link].source, "before")
            terms.append(f"{weights[link]}*{source}")
        total = f"{aggregation}_of({_join_wrapped(terms)})"
        if topology.kind == "beer-ctrnn":
            potential = f"['potential of {node_name(key, topology.outputs)}']"
            yield f"memory{potential} = lag(before{potential}, {time_constant}, {total})"
            total = f"memory{potential}"
        if response != 1:
            total = f"{response} * {total}"
        value = f"{activation}({bias} + {total})"
        if topology.kind == "ctrnn":
            value = f"lag({_write_variable(topology, key, 'before')}, {time_constant}, {value})"
        elif topology.kind == "recurrent" and not incoming:
            value = "0.0  # nothing feeds it"
        yield f"{_write_variable(topology, key, 'memory')} = {value}"

    outputs = [_write_variable(topology, key, "memory") for key in range(topology.outputs)]
    yield f"return [{_join_wrapped(outputs)}]"


def _write_variable(topology: Topology, key: int, dict_name: str) -> str:
    """Return the source for a node's value: h3, or memory['h3'] if the network must remember it."""
    name = node_name(key, topology.outputs)
    is_input = key < 0
    if is_input or topology.kind == "feed-forward":
        return name
    return f"{dict_name}['{name}']"


def _join_wrapped(items: Iterable[str]) -> str:
    """Join items with commas, to go between brackets. A long list gets lines of its own."""
    text = ", ".join(items)
    if len(text) <= 50:
        return text
    lines = textwrap.wrap(text, width=88, break_on_hyphens=False)
    return "".join(f"\n    {line}" for line in lines) + "\n"


def _write_meanings(network: Blueprint) -> str:
    """Return the source of a dict of the inputs' and outputs' names, or "" if they have none."""
    topology = network.topology
    entries = ""
    for key in [*topology.input_keys, *range(topology.outputs)]:
        text = node_meaning(key, network.names)
        if text:
            # !a quotes and escapes a user's text, so that it can never be read as code.
            entries += f"    '{node_name(key, topology.outputs)}': {str(text)!a},\n"
    if not entries:
        return ""
    return "\n\nMEANINGS = {\n" + entries + "}"
