"""Many networks in a few flat arrays, which is how NEAT breeds them and simulators run them."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from neat_novelty.base.sequences import without_repeats
from neat_novelty.networks.topology import Blueprint, Topology


class Packed(NamedTuple):
    """Packed holds many networks' codes end to end in one array, and their values in another.

    Network i is `code[code_starts[i]:]` (see opcodes.py) and `values[value_starts[i]:]`.
    Networks with one topology may share their code. The arrays are never changed once filled.
    """

    code: np.ndarray
    code_starts: np.ndarray
    values: np.ndarray
    value_starts: np.ndarray

    def headers(self, field: int) -> np.ndarray:
        """Return one field of every network's header, such as `opcodes.INPUT_COUNT`."""
        # This gives the same numbers as code[code_starts + field], without an addition for each.
        shifted_code = self.code[field:]
        return shifted_code[self.code_starts]

    def take(self, indices: np.ndarray | slice) -> "Packed":
        """Return the networks at these indices. Their `code` and `values` are not copied."""
        return Packed(
            self.code,
            self.code_starts[indices].copy(),
            self.values,
            self.value_starts[indices].copy(),
        )

    def concatenate(self, other: "Packed") -> "Packed":
        """Return these networks followed by the other's."""
        return Packed(
            np.concatenate([self.code, other.code]),
            np.concatenate([self.code_starts, other.code_starts + len(self.code)]),
            np.concatenate([self.values, other.values]),
            np.concatenate([self.value_starts, other.value_starts + len(self.values)]),
        )


def pack(networks: Sequence[Blueprint]) -> Packed:
    """Return the networks in flat arrays."""
    if hasattr(networks, "packed"):  # lazy.py's `PackedNetworks` are in flat arrays already
        return networks.packed
    code, code_starts = pack_code([network.topology for network in networks])
    values = [get_checked_values(network) for network in networks]
    value_starts = np.array(_find_starts(values), np.int64)
    return Packed(code, code_starts, np.concatenate(values), value_starts)


def pack_code(topologies: Sequence[Topology]) -> tuple[np.ndarray, np.ndarray]:
    """Return the topologies' codes in one array, and the index at which each code starts.

    A topology that is listed several times is stored only once.
    """
    distinct = without_repeats(topologies)
    codes = [topology.code for topology in distinct]
    start_by_topology = dict(zip(distinct, _find_starts(codes)))
    starts = [start_by_topology[topology] for topology in topologies]
    return np.concatenate(codes), np.array(starts, np.int64)


def get_checked_values(network: Blueprint) -> np.ndarray:
    """Return a network's numbers as floats. Check their count here, as compiled code will not."""
    values = np.ascontiguousarray(network.values, float)
    if len(values) != network.topology.value_count:
        raise ValueError("a network's numbers do not fit its topology")
    return values


def _find_starts(arrays: list[np.ndarray]) -> list[int]:
    """Return where each array would start if laid end to end. Lengths 3, 2, 4 give 0, 3, 5."""
    lengths = map(len, arrays[:-1])  # nothing starts after the last array
    return [0, *accumulate(lengths)]
