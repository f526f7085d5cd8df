"""The JSON that neat-python's own `export_network_json` writes, as a chromosome's data."""

from neat_novelty.base.files import Data
from neat_novelty.errors import FileError

_KINDS = {"feedforward": "feed-forward", "recurrent": "recurrent"}
# neat-python lists only the nodes that it computes. Any other stays at 0, as this one does.
_SILENT = {"activation": "identity", "aggregation": "sum", "bias": 0.0, "response": 1.0}


def is_export(data: Data) -> bool:
    return "format" not in data and "network_type" in data and "format_version" in data


def from_export(data: Data, source: str) -> Data:
    """Raises FileError for a network that we would compute differently."""
    version, kind = str(data["format_version"]), data["network_type"]
    if version.partition(".")[0] != "1":
        raise FileError(
            f"{source}: a neat-python export of version {version:.20}, and this release reads "
            "version 1. Upgrade neat-novelty."
        )
    if kind not in _KINDS:  # its CTRNN takes Euler steps, whose length the file does not hold
        raise FileError(
            f"{source}: a neat-python export of type {kind!r:.20}. Only {' and '.join(_KINDS)} "
            "networks can be loaded: run this one with neat-python."
        )
    shape, links = data["topology"], data["connections"]
    inputs, outputs = shape["input_keys"], shape["output_keys"]
    if inputs != [-1 - i for i in range(len(inputs))] or outputs != list(range(len(outputs))):
        raise ValueError("the inputs' keys must be -1, -2, ... and the outputs' 0, 1, ...")
    nodes = [_node(row, source) for row in data["nodes"] if row["type"] != "input"]
    sources = [link["from"] for link in links if kind == "recurrent" and link["from"] >= 0]
    unlisted = {*outputs, *sources} - {node["key"] for node in nodes}
    nodes += [_SILENT | {"key": key} for key in unlisted]
    return {
        "kind": _KINDS[kind],
        "inputs": len(inputs),
        "outputs": len(outputs),
        "nodes": [node | {"time_constant": 1.0} for node in sorted(nodes, key=lambda n: n["key"])],
        "connections": [link | {"innovation": number} for number, link in enumerate(links, 1)],
    }


def _node(row: Data, source: str) -> Data:
    node = {"key": row["id"], "bias": row["bias"], "response": row["response"]}
    for role in "activation", "aggregation":
        node[role] = row[role]["name"]
        if row[role]["custom"]:
            raise FileError(
                f"{source}: node {row['id']} has its author's own {role} function "
                f"{node[role]!r:.40}, which the file does not hold. Use a built-in one."
            )
    return node
