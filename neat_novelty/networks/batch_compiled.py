"""The compiled executor of a `NetworkBatch`.

It does the same arithmetic as `Network.activate`, in the same order. Its functions count no
references to their arrays (`_nrt=False`), which would take longer than a small network does.
"""

from functools import cached_property

import numpy as np

from neat_novelty.base.jit import jit
from neat_novelty.networks import opcodes as op
from neat_novelty.networks.compiled import activate_in_place, activation, next_step
from neat_novelty.networks.ctrnn import Ctrnns, advance
from neat_novelty.networks.levels import Levels, in_levels, step_levels
from neat_novelty.networks.packed import Packed

_ROWS_AT_ONCE = 256  # so that a network's values for all of them stay in the processor's cache


class CompiledBatch:
    """These networks start at rest, and may be of different kinds."""

    def __init__(self, packed: Packed) -> None:
        self._packed = packed
        self._outputs = packed.code.item(packed.code_starts[0] + op.OUTPUT_COUNT)
        slots = packed.headers(op.SLOT_COUNT)
        self._slots = slots.item(slots.argmax())

    @cached_property
    def _at_rest(self) -> Ctrnns:
        """These are the arrays that CTRNNs need, which serve the other kinds too."""
        return Ctrnns.at_rest(self._packed)

    @cached_property
    def _levels(self) -> Levels | None:
        return in_levels(self._packed, self._slots)

    @cached_property
    def _state(self) -> np.ndarray:
        return np.zeros((len(self._packed.code_starts), self._slots))

    def activate(self, observations: np.ndarray) -> np.ndarray:
        inputs = observations.shape[1]
        if self._levels:
            state = self._state
            state[:, :inputs] = observations
            step_levels(*self._levels, state.ravel())
        else:
            _, state, shares, scratch = self._at_rest
            state[:, :inputs] = observations
            _one_by_one(*self._packed, state, shares, scratch)
        return state[:, inputs : inputs + self._outputs].copy()

    def activate_many(self, rows: np.ndarray) -> np.ndarray:
        count = len(self._packed.code_starts)
        outputs = np.empty((count, len(rows), self._outputs))
        work = np.empty((self._slots, min(len(rows), _ROWS_AT_ONCE)))
        if not _node_by_node(*self._packed, rows, work, outputs):
            for index, row in enumerate(rows):
                outputs[:, index] = self.activate(np.tile(row, (count, 1)))
        return outputs


@jit(error_model="numpy", _nrt=False)
def _one_by_one(
    codes: np.ndarray,
    code_starts: np.ndarray,
    values: np.ndarray,
    value_starts: np.ndarray,
    states: np.ndarray,
    shares: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Step networks of any kind, whose inputs are in their `states` already."""
    for network in range(len(code_starts)):
        code = codes[code_starts[network] :]
        own_values = values[value_starts[network] :]
        state = states[network]
        if code[op.KIND] >= op.CTRNN:
            advance(code, own_values, state, shares[network], scratch)
        else:
            activate_in_place(code, own_values, state, state, code[op.SLOT_COUNT])


@jit(error_model="numpy", _nrt=False)
def _node_by_node(
    code: np.ndarray,
    code_starts: np.ndarray,
    values: np.ndarray,
    value_starts: np.ndarray,
    rows: np.ndarray,
    work: np.ndarray,
    outputs: np.ndarray,
) -> bool:
    """Run the networks on all the rows, or return False unless they are feed-forward sums.

    Computing one node for many rows lets the processor work on several rows at once. `work` has a
    row for each slot.
    """
    inputs = rows.shape[1]
    for first in range(0, len(rows), work.shape[1]):
        count = min(work.shape[1], len(rows) - first)
        for row in range(count):
            for i in range(inputs):
                work[i, row] = rows[first + row, i]

        for network in range(len(code_starts)):
            if code[code_starts[network] + op.KIND] != op.FEED_FORWARD:
                return False
            own_values = values[value_starts[network] :]
            at = code_starts[network] + op.FIRST_STEP
            for _ in range(code[code_starts[network] + op.STEP_COUNT]):
                if code[at + op.AGGREGATION] != op.SUM:
                    return False
                node = work[code[at + op.SLOT]]
                for row in range(count):
                    node[row] = 0.0
                for link in range(at + op.FIRST_LINK, next_step(code, at), op.LINK_SIZE):
                    source = work[code[link + op.SOURCE_SLOT]]
                    weight = own_values[code[link + op.WEIGHT_AT]]
                    for row in range(count):
                        node[row] += source[row] * weight
                bias = own_values[code[at + op.NUMBERS_AT] + op.NODE_BIAS]
                response = own_values[code[at + op.NUMBERS_AT] + op.NODE_RESPONSE]
                for row in range(count):
                    node[row] = activation(code[at + op.ACTIVATION], bias + response * node[row])
                at = next_step(code, at)

            for i in range(outputs.shape[2]):
                for row in range(count):
                    outputs[network, first + row, i] = work[inputs + i, row]
    return True
