"""A network as the source of a module that needs only Python: a statement for each node."""

import re
import textwrap
from collections.abc import Iterable, Iterator

import numpy as np

from neat_novelty.errors import InputError
from neat_novelty.networks.listing import heading, meaning, node_name
from neat_novelty.networks.opcodes import LARGEST
from neat_novelty.networks.topology import Blueprint

# What compiled.py and ctrnn.py compute, to the last bit. Each calls only those that follow it.
_FUNCTIONS = {
    "sigmoid(z)": "1 / (1 + math.exp(-clip(5 * z, 60.0)))",
    "tanh(z)": "math.tanh(clip(2.5 * z, 60.0))",
    "sin(z)": "math.sin(clip(5 * z, 60.0))",
    "gauss(z)": "math.exp(-5 * clip(z, 3.4) ** 2)",
    "relu(z)": "finite(max(0.0, z))",
    "selu(z)": "finite(1.0507009873554805 * z if z > 0 else 1.7580993408473766 * elu(z))",
    "elu(z)": "finite(z if z > 0 else math.exp(z) - 1)",
    "lelu(z)": "finite(z if z > 0 else 0.005 * z)",
    "softplus(z)": "0.2 * math.log(1 + math.exp(clip(5 * z, 60.0)))",
    "identity(z)": "finite(z)",
    "clamped(z)": "clip(z, 1.0)",
    "inv(z)": "finite(1 / z) if z else 0.0",
    "log(z)": "finite(math.log(max(1e-7, z)))",
    "exp(z)": "math.exp(clip(z, 60.0))",
    "abs(z)": "finite(math.fabs(z))",
    "hat(z)": "max(0.0, 1 - math.fabs(z))",
    "square(z)": "finite(finite(z) ** 2)",
    "cube(z)": "finite(finite(z) ** 3)",
    "mean_of(*terms)": "sum_of(*terms) / max(1, len(terms))",
    # From Python 3.12, `sum` rounds in another way.
    "sum_of(*terms)": "functools.reduce(operator.add, terms, 0.0)",
    "product_of(*terms)": "math.prod(terms, start=1.0)",
    "max_of(*terms)": "max(terms, default=0.0)",
    "min_of(*terms)": "min(terms, default=0.0)",
    "maxabs_of(*terms)": "max(terms, key=math.fabs, default=0.0)",
    "median_of(*terms)": "statistics.median(terms or [0.0])",
    "lag(value, time_constant, goal)": "value - math.expm1(-STEP / time_constant) * (goal - value)",
    "finite(z)": f"0.0 if math.isnan(z) else clip(z, {LARGEST})",
    "clip(z, limit)": "max(-limit, min(limit, z))",
}
_LIBRARIES = ("collections", "functools", "math", "operator", "statistics")
_MEMORY = '''memory = collections.defaultdict(float)  # each node's value, which starts at 0


def reset():
    """Forget all earlier steps."""
    memory.clear()'''


def network_to_python(network: Blueprint) -> str:
    """Raises InputError for a network that no such module could compute."""
    shape = network.topology
    shape.require_stock_functions("a Python module")
    if not np.isfinite(network.values).all():
        raise InputError("a Python module cannot hold a weight or bias that is NaN or infinite.")
    body = textwrap.indent("\n".join(_statements(network)), "    ")
    parts = [f'def activate(inputs):\n    """The outputs, for a number for each input."""\n{body}']
    if shape.kind != "feed-forward":
        parts.insert(0, _MEMORY)
    if "ctrnn" in shape.kind:
        from neat_novelty.networks.ctrnn import STEP

        parts.insert(0, f"STEP = {STEP}  # the seconds that pass in each call of activate")
    used = _names_in(*parts)
    for signature, formula in _FUNCTIONS.items():
        if signature.partition("(")[0] in used:
            parts.append(f"def {signature}:\n    return {formula}")
            used |= _names_in(formula)
    top = f'"""{heading(network)}. Written by neat-novelty."""\n\n'
    top += "\n".join(f"import {library}" for library in _LIBRARIES if library in used)
    return "\n\n\n".join([top + _meanings(network), *parts]) + "\n"


def _statements(network: Blueprint) -> Iterator[str]:
    """The body of `activate`."""
    shape = network.topology
    weights, node_values = network.weights.tolist(), network.node_values.tolist()

    def variable(key: int, store: str) -> str:
        name = node_name(key, shape.outputs)
        return name if key < 0 or shape.kind == "feed-forward" else f"{store}['{name}']"

    inputs = (node_name(~place, shape.outputs) for place in range(shape.inputs))
    yield f"[{_wrapped(inputs)}] = map(float, inputs)"
    if shape.kind != "feed-forward":
        yield "before = memory.copy()  # every node sees the values of the step before"
    for index, feeding in shape.steps:
        key, activation, aggregation = shape.nodes[index]
        bias, response, time_constant = node_values[index]
        time_constant = max(time_constant, 1e-300)  # one that is not positive means no lag
        terms = (f"{weights[at]}*{variable(shape.links[at].source, 'before')}" for at in feeding)
        total = f"{aggregation}_of({_wrapped(terms)})"
        if shape.kind == "beer-ctrnn":
            potential = f"['potential of {node_name(key, shape.outputs)}']"
            yield f"memory{potential} = lag(before{potential}, {time_constant}, {total})"
            total = f"memory{potential}"
        value = f"{activation}({bias} + {'' if response == 1 else f'{response} * '}{total})"
        if shape.kind == "ctrnn":
            value = f"lag({variable(key, 'before')}, {time_constant}, {value})"
        elif shape.kind == "recurrent" and not feeding:
            value = "0.0  # nothing feeds it"
        yield f"{variable(key, 'memory')} = {value}"
    yield f"return [{_wrapped(variable(key, 'memory') for key in range(shape.outputs))}]"


def _wrapped(items: Iterable[str]) -> str:
    """Items for between brackets, on lines of their own if they are many."""
    text = ", ".join(items)
    if len(text) <= 50:
        return text
    lines = textwrap.wrap(text, 88, break_on_hyphens=False)
    return "".join(f"\n    {line}" for line in lines) + "\n"


def _names_in(*code: str) -> set[str]:
    """Leaves out what follows a dot, so that math.exp is not taken for our exp."""
    return set(re.findall(r"(?<![.\w])[a-z_]+", "\n".join(code)))


def _meanings(network: Blueprint) -> str:
    """A user's names go in only as escaped strings, which can never be read as code."""
    shape, rows = network.topology, ""
    for key in *range(-1, ~shape.inputs, -1), *range(shape.outputs):
        if text := meaning(key, network.names):
            rows += f"    '{node_name(key, shape.outputs)}': {str(text)!a},\n"
    return f"\n\nMEANINGS = {{\n{rows}}}" if rows else ""
