"""Many networks that are stepped in one call, for a simulator that works on arrays."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from neat_novelty.errors import InputError
from neat_novelty.networks import opcodes as op
from neat_novelty.networks.lazy import PackedNetworks
from neat_novelty.networks.network import Network, can_compile
from neat_novelty.networks.packed import Packed, pack

if TYPE_CHECKING:
    from neat_novelty.networks.batch_compiled import CompiledBatch


class NetworkBatch(Sequence[Network]):
    """A batch steps many networks in one call, and gives the numbers that each would give alone.

    It is also a sequence of them. Its recurrent networks start with an empty memory of their own.

    Args:
        networks: Any networks with the same numbers of inputs and outputs.
    """

    def __init__(self, networks: Iterable[Network]) -> None:
        self._networks: Sequence[Network]
        self._packed: Packed | None = None  # stays None if the networks cannot be compiled
        if type(networks) is PackedNetworks:
            self._networks = networks
            self._packed = networks.packed
            # Read the sizes from the first network's code, which is faster than making a Network.
            first_code = networks.packed.code[networks.packed.code_starts.item(0) :]
            self._inputs = first_code.item(op.INPUT_COUNT)
            self._outputs = first_code.item(op.OUTPUT_COUNT)
        else:
            networks = _check_networks(networks)
            self._networks = networks
            if can_compile() and not any(network.topology.custom_functions for network in networks):
                self._packed = pack(networks)
            self._inputs = networks[0].topology.inputs
            self._outputs = networks[0].topology.outputs

    @cached_property
    def _network_list(self) -> list[Network]:
        """List the networks once, since a `PackedNetworks` makes new copies at every use."""
        return list(self._networks)

    def __len__(self) -> int:
        return len(self._networks)

    def __getitem__(self, index: Any) -> Any:
        return self._network_list[index]

    def __iter__(self) -> Iterator[Network]:
        return iter(self._network_list)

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
        return self._executor.activate(table)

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
        return self._executor.activate_many(table)

    def reset(self) -> None:
        """Clears the memory of any recurrent networks."""
        vars(self).pop("_executor", None)  # forget the cached executor, which holds the memory

    @cached_property
    def _executor(self) -> CompiledBatch | _OneByOne:
        """Make the object that runs the networks and holds their memory."""
        if self._packed is None:
            return _OneByOne(self._networks)
        from neat_novelty.networks.batch_compiled import CompiledBatch

        return CompiledBatch(self._packed)


class _OneByOne:
    """This executor runs each network in turn. It is used when the networks cannot be compiled."""

    def __init__(self, networks: Sequence[Network]) -> None:
        self._networks = [network.copy() for network in networks]

    def activate(self, observations: np.ndarray) -> np.ndarray:
        return np.array(
            [network.activate(row) for network, row in zip(self._networks, observations)]
        )

    def activate_many(self, rows: np.ndarray) -> np.ndarray:
        return np.array([network.activate_many(rows) for network in self._networks])


def _check_networks(networks: Iterable[Network]) -> list[Network]:
    """Return the networks as a list. Raise InputError unless they can share a batch."""
    members = list(networks) if isinstance(networks, Iterable) else []
    if not members or not all(isinstance(member, Network) for member in members):
        raise InputError("NetworkBatch takes a list of one or more networks, such as [champion]")
    topologies = {network.topology for network in members}
    sizes = {(topology.inputs, topology.outputs) for topology in topologies}
    if len(sizes) > 1:  # name two of the different sizes
        (inputs, outputs), (other_inputs, other_outputs) = sorted(sizes)[:2]
        raise InputError(
            f"a NetworkBatch's networks must be alike, but one has {inputs} inputs and {outputs} "
            f"outputs, and another {other_inputs} and {other_outputs}. Make a batch of each."
        )
    return members
