"""A generation of networks as a sequence, which makes a `Network` only when asked for one."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from neat_novelty.networks import opcodes as op
from neat_novelty.networks.network import Network
from neat_novelty.networks.packed import Packed, pack
from neat_novelty.networks.topology import CodedTopology


class PackedNetworks(Sequence[Network]):
    """This is a sequence of the networks in a `Packed`.

    Each network that it gives out is a new copy, so it does not keep the large arrays alive.
    As with NumPy's arrays, a slice or an array of indices picks out several networks.
    """

    def __init__(self, packed: Packed) -> None:
        self.packed = packed
        self._topologies: dict[int, CodedTopology] = {}  # by where their code starts

    def __len__(self) -> int:
        return len(self.packed.code_starts)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, (slice, np.ndarray)):
            return PackedNetworks(self.packed.take(index))
        code_start = self.packed.code_starts.item(index)
        value_start = self.packed.value_starts.item(index)
        topology = self._topologies.get(code_start) or self._read_topology(code_start)
        value_end = value_start + topology.value_count
        return Network(topology, self.packed.values[value_start:value_end].copy())

    def __iter__(self) -> Iterator[Network]:
        _, code_starts, values, value_starts = self.packed
        for code_start, value_start in zip(code_starts.tolist(), value_starts.tolist()):
            topology = self._topologies.get(code_start) or self._read_topology(code_start)
            value_end = value_start + topology.value_count
            yield Network(topology, values[value_start:value_end].copy())

    def __add__(self, others: Sequence[Network]) -> "PackedNetworks":
        if not others:
            return self
        return PackedNetworks(self.packed.concatenate(pack(others)))

    def __reduce__(self) -> tuple[type, tuple]:
        """Pickle as a plain list, so that a worker is not sent the rest of the generation."""
        return list, (list(self),)

    def _read_topology(self, code_start: int) -> CodedTopology:
        """Return the topology whose code starts here. Cache it for other networks that share it."""
        code = self.packed.code
        code_end = code_start + code.item(code_start + op.CODE_SIZE)
        topology = CodedTopology(code[code_start:code_end].copy())
        self._topologies[code_start] = topology
        return topology
