"""Many networks in a few flat arrays, which is how NEAT breeds them and simulators run them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from neat_novelty.networks.topology import Blueprint, Topology


class Packed(NamedTuple):
    """Network i is `code[code_starts[i]:]` (see opcodes.py) and `values[value_starts[i]:]`.

    Networks with one topology may share their code. The arrays are never changed once filled.
    """

    code: np.ndarray
    code_starts: np.ndarray
    values: np.ndarray
    value_starts: np.ndarray

    def headers(self, field: int) -> np.ndarray:
        """Return this field of each network's header, such as its number of inputs."""
        return self.code[field:][self.code_starts]

    def take(self, indices: np.ndarray | slice) -> "Packed":
        """Return the networks at these indices, which share their arrays with all the rest."""
        code_starts = self.code_starts[indices].copy()
        return Packed(self.code, code_starts, self.values, self.value_starts[indices].copy())

    def joined(self, other: "Packed") -> "Packed":
        """Return these networks and then the others."""
        return Packed(
            np.concatenate([self.code, other.code]),
            np.concatenate([self.code_starts, other.code_starts + len(self.code)]),
            np.concatenate([self.values, other.values]),
            np.concatenate([self.value_starts, other.value_starts + len(self.values)]),
        )


def pack(networks: Sequence[Blueprint]) -> Packed:
    """Return the networks in flat arrays. That takes no work if they are a whole generation's."""
    if hasattr(networks, "packed"):
        return networks.packed
    code, code_starts = pack_code([network.topology for network in networks])
    values = [checked_values(network) for network in networks]
    return Packed(code, code_starts, np.concatenate(values), np.array(_starts(values), np.int64))


def pack_code(topologies: Sequence[Topology]) -> tuple[np.ndarray, np.ndarray]:
    """Return the code of these topologies, with each different one once, and where each starts."""
    different = list(dict.fromkeys(topologies))
    codes = [topology.code for topology in different]
    start_of = dict(zip(different, _starts(codes)))
    return np.concatenate(codes), np.array([start_of[one] for one in topologies], np.int64)


def checked_values(network: Blueprint) -> np.ndarray:
    """Return a network's numbers, fit for compiled code, which checks no index itself."""
    values = np.ascontiguousarray(network.values, float)
    if len(values) != network.topology.value_count:
        raise ValueError("a network's numbers do not fit its topology")
    return values


def _starts(arrays: Iterable[np.ndarray]) -> list[int]:
    """Return where each array would start, if they were laid end to end."""
    starts = [0]
    for array in arrays:
        starts.append(starts[-1] + len(array))
    return starts[:-1]
