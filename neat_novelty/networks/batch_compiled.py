"""The compiled executor of a `NetworkBatch`.

It does the same arithmetic as `Network.activate`, in the same order. Within a small network each
node must wait for the node before it. The first two of these three ways to run a batch put
independent work side by side, so that the processor can overlap it:

- By levels, for one row of inputs each. Level k holds the k-th node of every network. All of a
  recurrent network's nodes are in the first level, as each sees only the last step's values.
- Node by node, for many rows of inputs. Each node is computed for all the rows before the next.
- Network by network, for the networks that the first two ways cannot run.

As in compiled.py, `step` and `link` are indices in `code`, which opcodes.py describes.
`_nrt=False` stops numba from counting references to arrays, which takes longer than running a
small network.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from neat_novelty.base.jit import jit
from neat_novelty.networks import opcodes as op
from neat_novelty.networks.compiled import activate_in_place, activation, next_step
from neat_novelty.networks.ctrnn import Ctrnns, advance
from neat_novelty.networks.packed import Packed

_ROWS_AT_ONCE = 256  # the node values for this many rows fit in the processor's cache

# The records in `Levels`. Indices are unsigned ("u8"), so that compiled code need not check whether
# they count from the end. A slot or a source is an index in the whole batch's flattened state.
_LINK = np.dtype((np.record, [("source", "u8"), ("weight", "f8")]))
_NODE_FIELDS = [
    ("slot", "u8"),
    ("first_link", "u8"),
    ("end_link", "u8"),  # just past its last link
    ("activation", "i8"),
    ("bias", "f8"),
    ("response", "f8"),
    ("total", "f8"),  # the sum of its weighted inputs
]
_NODE = np.dtype((np.record, _NODE_FIELDS))


class Levels(NamedTuple):
    """Levels holds many networks as one large network, with its nodes sorted by level."""

    nodes: np.ndarray
    links: np.ndarray
    level_ends: np.ndarray  # the index in `nodes` just past each level


class CompiledBatch:
    """This executor runs packed networks of any kinds, which start with an empty memory."""

    def __init__(self, packed: Packed) -> None:
        self._packed = packed
        self._outputs = packed.code.item(packed.code_starts[0] + op.OUTPUT_COUNT)
        slot_counts = packed.headers(op.SLOT_COUNT)
        self._most_slots = slot_counts.item(slot_counts.argmax())  # the same as max(), but faster

    @cached_property
    def _ctrnn_arrays(self) -> Ctrnns:
        """Make the arrays for running network by network. Only CTRNNs use all of them."""
        return Ctrnns.at_rest(self._packed)

    @cached_property
    def _levels(self) -> Levels | None:
        """Sort the nodes into levels. Return None for CTRNNs, or any aggregation but the sum."""
        packed = self._packed
        step_counts = packed.headers(op.STEP_COUNT)
        levels = Levels(
            nodes=np.empty(step_counts.sum(), _NODE),
            links=np.empty(packed.headers(op.WORKING_LINKS).sum(), _LINK),
            level_ends=np.empty(step_counts.max(), np.int64),
        )
        first_steps = packed.code_starts + op.FIRST_STEP
        succeeded = _fill_levels(*packed, first_steps, self._most_slots, *levels)
        return levels if succeeded else None

    @cached_property
    def _level_state(self) -> np.ndarray:
        """Make the state for running by levels, which has a row of slots for each network."""
        return np.zeros((len(self._packed.code_starts), self._most_slots))

    def activate(self, observations: np.ndarray) -> np.ndarray:
        """Give each network its own row of inputs, and return a row of outputs for each."""
        input_count = observations.shape[1]
        if self._levels:
            state = self._level_state
            state[:, :input_count] = observations
            _run_by_levels(*self._levels, state.ravel())
        else:
            _, state, fractions, scratch = self._ctrnn_arrays
            state[:, :input_count] = observations
            _run_network_by_network(*self._packed, state, fractions, scratch)
        return state[:, input_count : input_count + self._outputs].copy()

    def activate_many(self, rows: np.ndarray) -> np.ndarray:
        """Give every network each row in turn. The result's shape is (networks, rows, outputs)."""
        network_count = len(self._packed.code_starts)
        outputs = np.empty((network_count, len(rows), self._outputs))
        signals = np.empty((self._most_slots, min(len(rows), _ROWS_AT_ONCE)))
        succeeded = _run_node_by_node(*self._packed, rows, signals, outputs)
        if not succeeded:  # take one row at a time, and give every network a copy of it
            for index, row in enumerate(rows):
                # Give every network a copy of the row.
                outputs[:, index] = self.activate(np.tile(row, (network_count, 1)))
        return outputs


@jit(_nrt=False)
def _fill_levels(
    code: np.ndarray,
    code_starts: np.ndarray,
    values: np.ndarray,
    value_starts: np.ndarray,
    next_steps: np.ndarray,
    row_length: int,
    nodes: np.ndarray,
    links: np.ndarray,
    level_ends: np.ndarray,
) -> bool:
    """Copy packed networks into `nodes`, `links` and `level_ends`, the arrays of a `Levels`.

    Return False at a CTRNN, or at any aggregation but the sum. `next_steps` holds each network's
    first step that has not been copied yet. `row_length` is the number of slots that each network
    has in the batch's state.
    """
    node_count = 0
    link_count = 0
    for level in range(len(level_ends)):
        for network in range(len(code_starts)):
            header = code_starts[network]
            first_value = value_starts[network]
            first_slot = network * row_length
            kind = code[header + op.KIND]
            steps_end = header + code[header + op.GENES_AT]
            while next_steps[network] < steps_end:
                step = next_steps[network]
                next_steps[network] = next_step(code, step)
                is_ctrnn = kind >= op.CTRNN  # the two CTRNN kinds have the highest numbers
                if is_ctrnn or code[step + op.AGGREGATION] != op.SUM:
                    return False
                numbers_at = first_value + code[step + op.NUMBERS_AT]
                node = nodes[node_count]  # a record: setting its fields writes into `nodes`
                node.slot = first_slot + code[step + op.SLOT]
                node.activation = code[step + op.ACTIVATION]
                node.bias = values[numbers_at + op.NODE_BIAS]
                node.response = values[numbers_at + op.NODE_RESPONSE]
                node.first_link = link_count
                for link in range(step + op.FIRST_LINK, next_steps[network], op.LINK_SIZE):
                    links[link_count].source = first_slot + code[link + op.SOURCE_SLOT]
                    links[link_count].weight = values[first_value + code[link + op.WEIGHT_AT]]
                    link_count += 1
                node.end_link = link_count
                if kind == op.FEED_FORWARD:
                    node_count += 1
                    break  # this network's next node belongs to the next level
                # A recurrent node with no links stays at 0, so the next node may overwrite it.
                if code[step + op.LINK_COUNT]:
                    node_count += 1
        level_ends[level] = node_count
    return True


@jit(_nrt=False)
def _run_by_levels(
    nodes: np.ndarray, links: np.ndarray, level_ends: np.ndarray, state: np.ndarray
) -> None:
    """Step every network once. `state` is flat, and already holds the inputs."""
    start = 0
    for end in level_ends:
        for index in range(start, end):  # add up the whole level's inputs before any node changes
            node = nodes[index]
            total = 0.0
            for link in range(node.first_link, node.end_link):
                total += state[links[link].source] * links[link].weight
            node.total = total
        for index in range(start, end):
            node = nodes[index]
            state[node.slot] = activation(node.activation, node.bias + node.response * node.total)
        start = end


@jit(_nrt=False)
def _run_network_by_network(
    all_code: np.ndarray,
    code_starts: np.ndarray,
    all_values: np.ndarray,
    value_starts: np.ndarray,
    states: np.ndarray,
    fractions: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Step networks of any kind once. Each network's row of `states` already holds its inputs."""
    for network in range(len(code_starts)):
        code = all_code[code_starts[network] :]
        values = all_values[value_starts[network] :]
        state = states[network]
        if code[op.KIND] >= op.CTRNN:  # the two CTRNN kinds have the highest numbers
            advance(code, values, state, fractions[network], scratch)
        else:  # the part of `state` after the network's slots serves as scratch
            activate_in_place(code, values, state, state, code[op.SLOT_COUNT])


@jit(_nrt=False)
def _run_node_by_node(
    code: np.ndarray,
    code_starts: np.ndarray,
    all_values: np.ndarray,
    value_starts: np.ndarray,
    rows: np.ndarray,
    signals: np.ndarray,
    outputs: np.ndarray,
) -> bool:
    """Fill `outputs[network, row]` for every network and row of inputs.

    Return False unless every network is feed-forward, and every aggregation is the sum.
    The rows are taken in chunks. `signals[slot, row]` is a node's value for a row of the chunk.
    """
    input_count = rows.shape[1]
    chunk_size = signals.shape[1]
    for first_row in range(0, len(rows), chunk_size):
        row_count = min(chunk_size, len(rows) - first_row)
        for row in range(row_count):
            for i in range(input_count):
                signals[i, row] = rows[first_row + row, i]

        for network in range(len(code_starts)):
            header = code_starts[network]
            if code[header + op.KIND] != op.FEED_FORWARD:
                return False
            values = all_values[value_starts[network] :]
            step = header + op.FIRST_STEP
            for _ in range(code[header + op.STEP_COUNT]):
                if code[step + op.AGGREGATION] != op.SUM:
                    return False
                # This view of `signals` first adds up the node's inputs, and then gets its outputs.
                node = signals[code[step + op.SLOT]]
                for row in range(row_count):
                    node[row] = 0.0
                for link in range(step + op.FIRST_LINK, next_step(code, step), op.LINK_SIZE):
                    source = signals[code[link + op.SOURCE_SLOT]]
                    weight = values[code[link + op.WEIGHT_AT]]
                    for row in range(row_count):
                        node[row] += source[row] * weight
                numbers_at = code[step + op.NUMBERS_AT]
                bias = values[numbers_at + op.NODE_BIAS]
                response = values[numbers_at + op.NODE_RESPONSE]
                for row in range(row_count):
                    node[row] = activation(code[step + op.ACTIVATION], bias + response * node[row])
                step = next_step(code, step)

            for i in range(outputs.shape[2]):  # the outputs' slots follow the inputs'
                for row in range(row_count):
                    outputs[network, first_row + row, i] = signals[input_count + i, row]
    return True
