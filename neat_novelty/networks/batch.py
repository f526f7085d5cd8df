"""Many networks that are stepped in one call, for a simulator that works on arrays."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from neat_novelty.errors import InputError
from neat_novelty.networks import opcodes as op
from neat_novelty.networks.lazy import PackedNetworks
from neat_novelty.networks.network import Network, can_compile
from neat_novelty.networks.packed import Packed, pack


class _Executor(Protocol):
    """This runs a batch's networks on inputs of the right shape, and holds what they remember."""

    def activate(self, observations: np.ndarray) -> np.ndarray: ...

    def activate_many(self, rows: np.ndarray) -> np.ndarray: ...


class NetworkBatch(Sequence[Network]):
    """A batch steps many networks in one call, and gives the numbers that each would give alone.

    It is also a sequence of them. Its recurrent networks start with an empty memory of their own.

    Args:
        networks: Any networks with the same numbers of inputs and outputs.
    """

    def __init__(self, networks: Iterable[Network]) -> None:
        self._given = networks if type(networks) is PackedNetworks else _checked(networks)
        self._packed: Packed | None = None
        if type(networks) is PackedNetworks:
            self._packed = networks.packed
            header = networks.packed.code[networks.packed.code_starts.item(0) :]
            self._inputs = header.item(op.INPUT_COUNT)
            self._outputs = header.item(op.OUTPUT_COUNT)
        else:
            if can_compile() and not any(one.topology.own_functions for one in self._given):
                self._packed = pack(self._given)
            self._inputs = self._given[0].topology.inputs
            self._outputs = self._given[0].topology.outputs
        self._executor: _Executor | None = None

    @cached_property
    def _networks(self) -> list[Network]:
        return list(self._given)

    def __len__(self) -> int:
        return len(self._given)

    def __getitem__(self, index: Any) -> Any:
        return self._networks[index]

    def __iter__(self) -> Iterator[Network]:
        return iter(self._networks)

    def __repr__(self) -> str:
        return f"<NetworkBatch of {len(self)}, from {self._inputs} inputs to {self._outputs}>"

    def activate(self, observations: ArrayLike) -> np.ndarray:
        """Takes a row of inputs for each network, and returns an array of their outputs."""
        table = np.ascontiguousarray(observations, float)
        if table.shape != (len(self), self._inputs):
            raise InputError(
                "a vectorized batch's activate takes a row for each network, an array of shape "
                f"{(len(self), self._inputs)}, not {table.shape}. To give every network the same "
                "rows, use activate_many."
            )
        return (self._executor or self._start()).activate(table)

    def activate_many(self, rows: ArrayLike) -> np.ndarray:
        """Gives every network each row in turn. The result's shape is (networks, rows, outputs)."""
        table = np.ascontiguousarray(rows, float)
        if not len(table):
            return np.empty((len(self), 0, self._outputs))
        if table.shape[1:] != (self._inputs,):
            raise InputError(
                f"activate_many takes rows of inputs, an array of shape (rows, {self._inputs}), "
                f"not {table.shape}"
            )
        return (self._executor or self._start()).activate_many(table)

    def reset(self) -> None:
        """Clears the memory of any recurrent networks."""
        self._executor = None

    def _start(self) -> _Executor:
        if self._packed:
            from neat_novelty.networks.batch_compiled import CompiledBatch

            self._executor = CompiledBatch(self._packed)
        else:
            self._executor = _OneByOne(self._given)
        return self._executor


class _OneByOne:
    """This runs networks that cannot be compiled, or any where numba is not installed."""

    def __init__(self, networks: Sequence[Network]) -> None:
        self._networks = [network.copy() for network in networks]

    def activate(self, observations: np.ndarray) -> np.ndarray:
        return np.array([one.activate(row) for one, row in zip(self._networks, observations)])

    def activate_many(self, rows: np.ndarray) -> np.ndarray:
        return np.array([one.activate_many(rows) for one in self._networks])


def _checked(networks: Iterable[Network]) -> list[Network]:
    """Return the networks as a list. Raises InputError unless they can share a batch."""
    listed = list(networks) if isinstance(networks, Iterable) else []
    if not listed or not all(isinstance(one, Network) for one in listed):
        raise InputError("NetworkBatch takes a list of one or more networks, such as [champion]")
    sizes = {(one.inputs, one.outputs) for one in {network.topology for network in listed}}
    if len(sizes) > 1:
        (a, b), (c, d), *_ = sorted(sizes)
        raise InputError(
            f"a NetworkBatch's networks must be alike, but one has {a} inputs and {b} outputs, "
            f"and another {c} and {d}. Make a batch of each."
        )
    return listed
