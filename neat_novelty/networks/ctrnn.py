"""Running continuous-time recurrent neural networks (CTRNNs). Each node's value y follows

    time_constant * dy/dt = activation(bias + response * aggregation(weight * source)) - y

from y = 0. A step holds the activation still, and solves the rest exactly:

    y += (1 - exp(-step / time_constant)) * (activation(...) - y)

So a node under constant input is exact for a step of any length. A node with feedback can still
flip at every step, if its time constant is near the step or shorter. After one time constant, a
node has moved 1 - 1/e = 0.632 of the way to its goal. In neat-python 2.0's CTRNN it moves 0.394.

The kind "beer-ctrnn" lags a potential v before the activation, as Beer's networks do:

    time_constant * dv/dt = aggregation(weight * source) - v
    y = activation(bias + response * v)
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neat_novelty.base.jit import jit
from neat_novelty.errors import InputError
from neat_novelty.networks import opcodes as op
from neat_novelty.networks.compiled import activation, compute_input, compute_output, next_step
from neat_novelty.networks.packed import Packed, pack
from neat_novelty.networks.topology import Blueprint

STEP = 0.01  # seconds


class Ctrnns(NamedTuple):
    """Ctrnns holds the arrays that many CTRNNs need in order to run, with a row for each network.

    The first half of a row of `state` is the network's inputs, outputs and hidden nodes. The second
    half holds the potentials of a "beer-ctrnn", in the same order.
    """

    packed: Packed
    state: np.ndarray
    fractions: np.ndarray  # in a step, each node moves this fraction of the way to its goal
    scratch: np.ndarray  # one row, which the networks take turns to use

    @classmethod
    def at_rest(cls, packed: Packed, seconds: float = STEP) -> "Ctrnns":
        """Start the networks with every node at 0, for steps that last `seconds`."""
        row_length = 2 * packed.headers(op.SLOT_COUNT).max()  # the slots, then their potentials
        state = np.zeros((len(packed.code_starts), row_length))
        fractions = np.zeros_like(state)
        _fill_fractions(*packed, seconds, fractions)
        return cls(packed, state, fractions, np.zeros(row_length))


class Ctrnn:
    """This runs a continuous-time network so that each `activate` lasts `step` seconds."""

    def __init__(self, network: Blueprint, step: float = STEP) -> None:
        self._topology = network.topology
        self._arrays = Ctrnns.at_rest(pack([network]), step)  # a batch of one network, in row 0
        self.calls = 0  # a Network counts its calls of `activate` here

    def activate(self, inputs: Sequence[float]) -> list[float]:
        """Advance the network by one step, and return its outputs."""
        input_count = self._topology.inputs
        if len(inputs) != input_count:
            raise InputError(f"the network takes {input_count} inputs, not {len(inputs)}")
        packed, states, fractions, scratch = self._arrays
        state = states[0]
        state[:input_count] = inputs
        advance(packed.code, packed.values, state, fractions[0], scratch)
        return state[input_count : input_count + self._topology.outputs].tolist()


# Below, as in compiled.py, `step` is the index in `code` at which a node's instructions start.


@jit()
def _fill_fractions(
    code: np.ndarray,
    code_starts: np.ndarray,
    values: np.ndarray,
    value_starts: np.ndarray,
    seconds: float,
    fractions: np.ndarray,
) -> None:
    """Set `fractions[network, slot]` to 1 - exp(-seconds / time_constant), for every node."""
    for network in range(len(fractions)):
        header = code_starts[network]
        step = header + op.FIRST_STEP
        for _ in range(code[header + op.STEP_COUNT]):
            numbers_at = value_starts[network] + code[step + op.NUMBERS_AT]
            time_constant = values[numbers_at + op.NODE_TIME_CONSTANT]
            # expm1(x) is exp(x) - 1. A node with a time constant of 0 or less has no lag.
            fraction = -math.expm1(-seconds / time_constant) if time_constant > 0 else 1.0
            fractions[network, code[step + op.SLOT]] = fraction
            step = next_step(code, step)


@jit(inline="always")
def advance(
    code: np.ndarray,
    values: np.ndarray,
    state: np.ndarray,
    fractions: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Advance one network once, given its rows of a `Ctrnns`. Put the inputs in `state` first."""
    if code[op.KIND] == op.BEER_CTRNN:
        _advance_potentials(code, values, state, fractions, scratch)
        return
    step = op.FIRST_STEP
    for _ in range(code[op.STEP_COUNT]):  # find every node's goal before any node moves
        scratch[code[step + op.SLOT]] = compute_output(code, step, values, state)
        step = next_step(code, step)
    for slot in range(code[op.INPUT_COUNT], code[op.SLOT_COUNT]):
        state[slot] += fractions[slot] * (scratch[slot] - state[slot])


@jit()
def _advance_potentials(
    code: np.ndarray,
    values: np.ndarray,
    state: np.ndarray,
    fractions: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Advance a "beer-ctrnn": move each potential toward its node's input, and then activate it."""
    potentials = state[len(state) // 2 :]  # a view, so changing it changes `state`
    step = op.FIRST_STEP
    for _ in range(code[op.STEP_COUNT]):
        slot = code[step + op.SLOT]
        goal = compute_input(code, step, values, state)
        potentials[slot] += fractions[slot] * (goal - potentials[slot])
        numbers_at = code[step + op.NUMBERS_AT]
        bias = values[numbers_at + op.NODE_BIAS]
        response = values[numbers_at + op.NODE_RESPONSE]
        scratch[slot] = activation(code[step + op.ACTIVATION], bias + response * potentials[slot])
        step = next_step(code, step)
    for slot in range(code[op.INPUT_COUNT], code[op.SLOT_COUNT]):
        state[slot] = scratch[slot]
