"""Reading a chromosome file, or neat-python's own export, and checking its network.

`Network` imports this module only when it needs it, so that the lab starts sooner.
"""

import graphlib
import sys
from collections.abc import Iterable, Mapping, MappingView, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.base.stored import GZIP, check_stamp, read_any_json
from neat_novelty.errors import FileError, InputError
from neat_novelty.networks.opcodes import ACTIVATIONS, AGGREGATIONS, KINDS
from neat_novelty.networks.topology import (
    CHROMOSOME_VERSION,
    NODE_VALUES,
    Link,
    Names,
    Node,
    Topology,
)

MAX_INPUTS = 10_000  # the same limit applies to outputs
MAX_NODES = 50_000
MAX_LINKS = 250_000
_MAX_MEGABYTES = 64  # a file of this size holds the largest network that the limits allow
_MAX_KEY = 2**63 - 1  # the largest np.int64
# Our name for each kind of network that can be loaded from neat-python's export.
_EXPORTED_KINDS = {"feedforward": "feed-forward", "recurrent": "recurrent"}
# An export lists only the nodes that neat-python computes. Each missing node gets these genes,
# which keep its output at 0.
_SILENT_NODE = {"activation": "identity", "aggregation": "sum", "bias": 0.0, "response": 1.0}
_START_FROM_GENOMES = (
    "start=[neat_novelty.Network.from_genome(genome, population.config) "
    "for genome in population.population.values()]"
)


def refuse_genomes(start: object) -> None:
    """Raise InputError if `start` holds neat-python's objects, and say how to convert them."""
    if _holds_genomes(start):
        raise InputError(
            "start takes networks, and not neat-python's genomes. Convert each with "
            "Network.from_genome(genome, config). For a whole population, such as the one that "
            f"neat.Checkpointer.restore_checkpoint(FILE) returns, give {_START_FROM_GENOMES}."
        )


def _holds_genomes(value: object) -> bool:
    """Return whether `value` is, or contains, a neat-python genome or population."""
    neat = sys.modules.get("neat")
    if neat is None:  # no genome can exist before neat-python is imported, and importing is slow
        return False
    if isinstance(value, Mapping):
        value = value.values()
    if isinstance(value, list | tuple | MappingView | set):  # an item may be a (key, genome) pair
        return any(_holds_genomes(item) for item in cast(Iterable, value))
    return isinstance(value, neat.Population | neat.DefaultGenome)


def _advise_on_pickle(pickled: bytes) -> str:
    """Say how to convert a pickle. A compressed pickle is probably a neat-python checkpoint."""
    if not pickled.startswith(GZIP):
        return (
            "if this is a neat-python winner that you trust, load it yourself with pickle.load, "
            "and convert it with neat_novelty.Network.from_genome(winner, config)"
            ".save('winner.json')"
        )
    return (
        "if this is a neat-python checkpoint that you trust, load it yourself in Python with "
        f"population = neat.Checkpointer.restore_checkpoint(FILE), and give {_START_FROM_GENOMES}"
    )


def read_chromosome(path: str | Path) -> Data:
    """Return the data in a chromosome file, or in a neat-python export converted to that form."""
    data: Any = read_any_json(path, "chromosome", _MAX_MEGABYTES, _advise_on_pickle)
    # Our own files have the field "format". An export has the other two fields instead.
    is_foreign = isinstance(data, dict) and "format" not in data
    if is_foreign and "network_type" in data and "format_version" in data:
        return _convert_export(data, str(path))
    return check_stamp(data, path, "chromosome", CHROMOSOME_VERSION)


def network_from_data(data: Data) -> tuple[Topology, np.ndarray, Names]:
    """Return the topology, values and names in a chromosome. Raise ValueError if it is invalid."""
    kind = _read_choice(data, "kind", KINDS)
    inputs = _read_int(data, "inputs", low=1, high=MAX_INPUTS)
    outputs = _read_int(data, "outputs", low=1, high=MAX_INPUTS)
    node_rows = _read_list(data, "nodes", MAX_NODES)
    link_rows = _read_list(data, "connections", MAX_LINKS)
    nodes = tuple(
        Node(
            _read_int(row, "key", low=0, high=_MAX_KEY),
            _read_choice(row, "activation", ACTIVATIONS),
            _read_choice(row, "aggregation", AGGREGATIONS),
        )
        for row in node_rows
    )
    links = tuple(
        Link(
            _read_int(row, "from", -inputs, _MAX_KEY),
            _read_int(row, "to", low=0, high=_MAX_KEY),
            _read_field(row, "enabled", (bool,), "true or false"),
            _read_int(row, "innovation", -_MAX_KEY, _MAX_KEY),
        )
        for row in link_rows
    )
    values = [_read_float(row, "weight") for row in link_rows]
    for row in node_rows:
        values += [_read_float(row, name) for name in NODE_VALUES]
    if "ctrnn" in kind and any(row["time_constant"] <= 0 for row in node_rows):
        raise ValueError("a CTRNN's time constants must be above 0")
    topology = Topology(kind, inputs, outputs, nodes, links)
    _check_wiring(topology)
    names = Names(
        _read_names(data, "input_names", inputs), _read_names(data, "output_names", outputs)
    )
    return topology, np.array(values, dtype=float), names


def _check_wiring(topology: Topology) -> None:
    """Raise ValueError for a missing or repeated node or link, or for a cycle that is forbidden."""
    keys = [node.key for node in topology.nodes]
    if keys[: topology.outputs] != list(range(topology.outputs)):
        raise ValueError(f"the nodes must start with the outputs, 0 to {topology.outputs - 1}")
    key_set = set(keys)
    if len(key_set) < len(keys):
        raise ValueError("two nodes have the same key")

    seen_links = set()
    sorter: graphlib.TopologicalSorter[int] = graphlib.TopologicalSorter()
    for source, target, enabled, _ in topology.links:
        source_exists = source < 0 or source in key_set  # the inputs' keys are negative
        if not source_exists or target not in key_set:
            raise ValueError(f"connection {source} -> {target} names a node that is not there")
        if (source, target) in seen_links:
            raise ValueError(f"connection {source} -> {target} is there twice")
        seen_links.add((source, target))
        if enabled and topology.kind == "feed-forward":
            sorter.add(target, source)
    try:
        sorter.prepare()  # looks for cycles
    except graphlib.CycleError as error:
        _message, cycle = error.args
        raise ValueError(f"node {cycle[0]} is on a cycle in a feed-forward network") from None


# Each `_read_` function returns `row[name]`, and raises ValueError if that is missing or invalid.


def _read_field(row: Data, name: str, types: tuple[type, ...], expected: str) -> Any:
    """Return a field that has one of these types. `expected` describes them for an error."""
    if not isinstance(row, dict) or name not in row:
        raise ValueError(f"{name!r} is missing")
    if type(row[name]) not in types:  # isinstance would accept True as a whole number
        raise _make_field_error(row, name, expected)
    return row[name]


def _make_field_error(row: Data, name: str, expected: str) -> ValueError:
    """Return an error that says what a field must be, and quotes its first 40 characters."""
    return ValueError(f"{name!r} must be {expected}, not {row[name]!r:.40}")


def _read_int(row: Data, name: str, low: int, high: int) -> int:
    value = _read_field(row, name, (int,), "a whole number")
    if not low <= value <= high:
        raise _make_field_error(row, name, f"from {low:,} to {high:,}")
    return value


def _read_float(row: Data, name: str) -> float:
    value = _read_field(row, name, (int, float), "a number")
    is_finite = abs(value) <= sys.float_info.max  # false for NaN, and for too large an int
    if not is_finite:
        raise _make_field_error(row, name, "a finite number")
    return float(value)


def _read_choice(row: Data, name: str, choices: Sequence[str]) -> str:
    value = _read_field(row, name, (str,), "text")
    if value not in choices:
        raise _make_field_error(row, name, f"one of {', '.join(choices)}")
    return value


def _read_list(row: Data, name: str, limit: int) -> list:
    items = _read_field(row, name, (list,), "a list")
    if len(items) > limit:
        raise ValueError(f"{len(items):,} {name} are more than the limit of {limit:,}")
    return items


def _read_names(row: Data, name: str, count: int) -> tuple[str, ...]:
    """Return the `count` strings in an optional field, or () if it is absent or empty."""
    labels = _read_list(row, name, count) if name in row else []
    if len(labels) not in (0, count) or not all(isinstance(label, str) for label in labels):
        raise _make_field_error(row, name, f"{count} names")
    return tuple(map(str, labels))


def _convert_export(data: Data, path: str) -> Data:
    """Convert the JSON of neat-python's `export_network_json` to a chromosome's data.

    Raises FileError for a network that we would compute differently.
    """
    version = str(data["format_version"])
    if version.split(".")[0] != "1":  # the major version
        raise FileError(
            f"{path}: a neat-python export of version {version:.20}, and this release reads "
            "version 1. Upgrade neat-novelty."
        )
    kind = data["network_type"]
    # A CTRNN cannot be loaded, because its outputs depend on a step length that the file lacks.
    if kind not in _EXPORTED_KINDS:
        raise FileError(
            f"{path}: a neat-python export of type {kind!r:.20}. Only feedforward and recurrent "
            "networks can be loaded: run this one with neat-python."
        )
    topology = data["topology"]
    links = data["connections"]
    input_keys = topology["input_keys"]
    output_keys = topology["output_keys"]
    expected_input_keys = [-1 - i for i in range(len(input_keys))]
    expected_output_keys = list(range(len(output_keys)))
    if input_keys != expected_input_keys or output_keys != expected_output_keys:
        raise ValueError("the inputs' keys must be -1, -2, ... and the outputs' 0, 1, ...")

    nodes = [_convert_exported_node(row, path) for row in data["nodes"] if row["type"] != "input"]
    # Add a silent node for each output or recurrent source that the export does not list.
    needed_keys = set(output_keys)
    if kind == "recurrent":
        needed_keys.update(link["from"] for link in links if link["from"] >= 0)
    listed_keys = {node["key"] for node in nodes}
    nodes += [_SILENT_NODE | {"key": key} for key in needed_keys - listed_keys]
    nodes.sort(key=lambda node: node["key"])
    return {
        "kind": _EXPORTED_KINDS[kind],
        "inputs": len(input_keys),
        "outputs": len(output_keys),
        "nodes": [node | {"time_constant": 1.0} for node in nodes],
        "connections": [link | {"innovation": number} for number, link in enumerate(links, 1)],
    }


def _convert_exported_node(row: Data, path: str) -> Data:
    """Convert a node of neat-python's export. Raise FileError if it uses a custom function."""
    node = {"key": row["id"], "bias": row["bias"], "response": row["response"]}
    for role in ("activation", "aggregation"):
        node[role] = row[role]["name"]
        if row[role]["custom"]:
            raise FileError(
                f"{path}: node {row['id']} has its author's own {role} function "
                f"{node[role]!r:.40}, which the file does not hold. Use a built-in one."
            )
    return node
