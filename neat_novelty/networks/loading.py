"""Reading a chromosome file, or neat-python's own export, and checking its network."""

import graphlib
import sys
from collections.abc import Callable, Iterable, Mapping, MappingView, Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from neat_novelty.base.files import Data, write_json
from neat_novelty.base.stored import GZIP, check_stamp, read_any_json, reading
from neat_novelty.errors import FileError, InputError
from neat_novelty.networks.chromosome import NODE_VALUES, VERSION
from neat_novelty.networks.opcodes import ACTIVATIONS, AGGREGATIONS, KINDS
from neat_novelty.networks.topology import Link, Names, Node, Topology

_Made = TypeVar("_Made")
MAX_INPUTS = 10_000  # and outputs
MAX_NODES = 50_000
MAX_LINKS = 250_000
_MEGABYTES = 64  # holds the largest network that the limits allow
_MAX_KEY = 2**63 - 1
_EXPORTED_KINDS = {"feedforward": "feed-forward", "recurrent": "recurrent"}
# neat-python lists only the nodes that it computes. Any other stays at 0, as this one does.
_SILENT = {"activation": "identity", "aggregation": "sum", "bias": 0.0, "response": 1.0}
_FROM_A_PICKLE = (
    "if this is a neat-python winner that you trust, load it yourself with pickle.load, and "
    "convert it with neat_novelty.Network.from_genome(winner, config).save('winner.json')"
)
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


def _holds_genomes(given: object) -> bool:
    neat = sys.modules.get("neat")
    if neat is None:  # then there can be none, and importing it would slow every search's start
        return False
    if isinstance(given, Mapping):
        given = given.values()
    if isinstance(given, list | tuple | MappingView | set):  # perhaps of pairs, (key, genome)
        return any(map(_holds_genomes, cast(Iterable, given)))
    return isinstance(given, neat.Population | neat.DefaultGenome)


def _way_in(pickled: bytes) -> str:
    """Say how to convert a pickle, which neat-python compresses if it is a checkpoint."""
    if not pickled.startswith(GZIP):
        return _FROM_A_PICKLE
    return (
        "if this is a neat-python checkpoint that you trust, load it yourself in Python with "
        f"population = neat.Checkpointer.restore_checkpoint(FILE), and give {_START_FROM_GENOMES}"
    )


def save_checked(data: Data, path: str | Path) -> None:
    """Write only what could be loaded again."""
    try:
        network_from_data(data)
    except ValueError as error:
        raise InputError(f"{path}: not written, as it could not be loaded ({error}).") from None
    write_json(path, "chromosome", VERSION, data)


def load_network(path: str | Path, make: Callable[[Data], _Made]) -> _Made:
    with reading(path):
        return make(read_chromosome(path))


def read_chromosome(path: str | Path) -> Data:
    data = read_any_json(path, "chromosome", _MEGABYTES, _way_in)
    if isinstance(data, dict) and _is_export(data):
        return _from_export(data, str(path))
    return check_stamp(data, path, "chromosome", VERSION)


def network_from_data(data: Data) -> tuple[Topology, np.ndarray, Names]:
    """The inverse of `network_to_data`. Raises ValueError for data that is not a sound network."""
    kind = _choice(data, "kind", KINDS)
    inputs = _whole(data, "inputs", 1, MAX_INPUTS)
    outputs = _whole(data, "outputs", 1, MAX_INPUTS)
    node_rows, link_rows = _rows(data, "nodes", MAX_NODES), _rows(data, "connections", MAX_LINKS)
    nodes = tuple(
        Node(
            _whole(row, "key", 0, _MAX_KEY),
            _choice(row, "activation", ACTIVATIONS),
            _choice(row, "aggregation", AGGREGATIONS),
        )
        for row in node_rows
    )
    links = tuple(
        Link(
            _whole(row, "from", -inputs, _MAX_KEY),
            _whole(row, "to", 0, _MAX_KEY),
            _field(row, "enabled", (bool,), "true or false"),
            _whole(row, "innovation", -_MAX_KEY, _MAX_KEY),
        )
        for row in link_rows
    )
    values = [_number(row, "weight") for row in link_rows]
    values += [_number(row, name) for row in node_rows for name in NODE_VALUES]
    if "ctrnn" in kind and any(row["time_constant"] <= 0 for row in node_rows):
        raise ValueError("a CTRNN's time constants must be above 0")
    topology = Topology(kind, inputs, outputs, nodes, links)
    _check_wiring(topology)
    names = Names(_names(data, "input_names", inputs), _names(data, "output_names", outputs))
    return topology, np.array(values, dtype=float), names


def _check_wiring(shape: Topology) -> None:
    keys = [node.key for node in shape.nodes]
    if keys[: shape.outputs] != list(range(shape.outputs)):
        raise ValueError(f"the nodes must start with the outputs, 0 to {shape.outputs - 1}")
    known = set(keys)
    if len(known) < len(keys):
        raise ValueError("two nodes have the same key")
    seen = set()
    order: graphlib.TopologicalSorter[int] = graphlib.TopologicalSorter()
    for source, target, enabled, _ in shape.links:
        if target not in known or (source >= 0 and source not in known):
            raise ValueError(f"connection {source} -> {target} names a node that is not there")
        if (source, target) in seen:
            raise ValueError(f"connection {source} -> {target} is there twice")
        seen.add((source, target))
        if enabled and shape.kind == "feed-forward":
            order.add(target, source)
    try:
        order.prepare()
    except graphlib.CycleError as error:
        node = error.args[1][0]
        raise ValueError(f"node {node} is on a cycle in a feed-forward network") from None


def _field(row: Data, name: str, types: tuple[type, ...], expected: str) -> Any:
    if not isinstance(row, dict) or name not in row:
        raise ValueError(f"{name!r} is missing")
    if type(row[name]) not in types:  # not isinstance, to which True is a whole number
        raise _wrong(row, name, expected)
    return row[name]


def _wrong(row: Data, name: str, expected: str) -> ValueError:
    return ValueError(f"{name!r} must be {expected}, not {row[name]!r:.40}")


def _whole(row: Data, name: str, low: int, high: int) -> int:
    value = _field(row, name, (int,), "a whole number")
    if not low <= value <= high:
        raise _wrong(row, name, f"from {low:,} to {high:,}")
    return value


def _number(row: Data, name: str) -> float:
    value = _field(row, name, (int, float), "a number")
    if not abs(value) <= sys.float_info.max:  # also NaN, and a whole number too big for a float
        raise _wrong(row, name, "a finite number")
    return float(value)


def _choice(row: Data, name: str, choices: Sequence[str]) -> str:
    if _field(row, name, (str,), "text") not in choices:
        raise _wrong(row, name, f"one of {', '.join(choices)}")
    return row[name]


def _rows(data: Data, name: str, limit: int) -> list[Data]:
    rows = _field(data, name, (list,), "a list")
    if len(rows) > limit:
        raise ValueError(f"{len(rows):,} {name} are more than the limit of {limit:,}")
    return rows


def _names(data: Data, key: str, count: int) -> tuple[str, ...]:
    names = _rows(data, key, count) if key in data else []
    if len(names) not in (0, count) or not all(isinstance(name, str) for name in names):
        raise _wrong(data, key, f"{count} names")
    return tuple(map(str, names))


def _is_export(data: Data) -> bool:
    return "format" not in data and "network_type" in data and "format_version" in data


def _from_export(data: Data, source: str) -> Data:
    """The JSON of neat-python's `export_network_json`, as a chromosome's data.

    Raises FileError for a network that we would compute differently.
    """
    version, kind = str(data["format_version"]), data["network_type"]
    if version.partition(".")[0] != "1":
        raise FileError(
            f"{source}: a neat-python export of version {version:.20}, and this release reads "
            "version 1. Upgrade neat-novelty."
        )
    # Its CTRNN takes Euler steps, whose length the file does not hold.
    if kind not in _EXPORTED_KINDS:
        raise FileError(
            f"{source}: a neat-python export of type {kind!r:.20}. Only feedforward and recurrent "
            "networks can be loaded: run this one with neat-python."
        )
    shape, links = data["topology"], data["connections"]
    inputs, outputs = shape["input_keys"], shape["output_keys"]
    if inputs != [-1 - i for i in range(len(inputs))] or outputs != list(range(len(outputs))):
        raise ValueError("the inputs' keys must be -1, -2, ... and the outputs' 0, 1, ...")
    nodes = [_exported_node(row, source) for row in data["nodes"] if row["type"] != "input"]
    sources = [link["from"] for link in links if kind == "recurrent" and link["from"] >= 0]
    unlisted = {*outputs, *sources} - {node["key"] for node in nodes}
    nodes += [_SILENT | {"key": key} for key in unlisted]
    return {
        "kind": _EXPORTED_KINDS[kind],
        "inputs": len(inputs),
        "outputs": len(outputs),
        "nodes": [node | {"time_constant": 1.0} for node in sorted(nodes, key=lambda n: n["key"])],
        "connections": [link | {"innovation": number} for number, link in enumerate(links, 1)],
    }


def _exported_node(row: Data, source: str) -> Data:
    node = {"key": row["id"], "bias": row["bias"], "response": row["response"]}
    for role in "activation", "aggregation":
        node[role] = row[role]["name"]
        if row[role]["custom"]:
            raise FileError(
                f"{source}: node {row['id']} has its author's own {role} function "
                f"{node[role]!r:.40}, which the file does not hold. Use a built-in one."
            )
    return node
