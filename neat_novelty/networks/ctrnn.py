"""Continuous-time recurrent networks. Each node's value y follows

    time_constant * dy/dt = activation(bias + response * aggregation(weight * source)) - y

from y = 0. A step holds the activation still, and solves the rest exactly:

    y += (1 - exp(-step / time_constant)) * (activation(...) - y)

So a node under constant input is exact at any step. One with feedback can still flip at every
step, if its time constant is near the step or shorter. The response to a unit step reads 0.632
after one time constant, as it should, where neat-python 2.0's own CTRNN reads 0.394.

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
from neat_novelty.networks.compiled import activation, next_step, node_input, node_output
from neat_novelty.networks.packed import Packed, pack
from neat_novelty.networks.topology import Blueprint

STEP = 0.01  # seconds


class Ctrnns(NamedTuple):
    """A population. A row of `state` is a network's inputs, then outputs, then hidden nodes.

    Its second half holds the potentials of Beer's kind, in the same order.
    """

    packed: Packed
    state: np.ndarray
    shares: np.ndarray  # of the way to its activation that each node goes in a step
    scratch: np.ndarray

    @classmethod
    def at_rest(cls, packed: Packed, step: float = STEP) -> "Ctrnns":
        slots = packed.headers(op.SLOT_COUNT).max()
        state = np.zeros((len(packed.code_starts), 2 * slots))
        shares = np.zeros_like(state)
        _find_shares(*packed, step, shares)
        return cls(packed, state, shares, np.zeros(state.shape[1]))


class Ctrnn:
    """This runs a continuous-time network so that each `activate` lasts `step` seconds."""

    def __init__(self, network: Blueprint, step: float = STEP) -> None:
        self._shape = network.topology
        self.calls = 0  # counted by its Network
        self._one = Ctrnns.at_rest(pack([network]), step)

    def activate(self, inputs: Sequence[float]) -> list[float]:
        packed, state, shares, scratch = self._one
        first = self._shape.inputs
        if len(inputs) != first:
            raise InputError(f"the network takes {first} inputs, not {len(inputs)}")
        state[0, :first] = inputs
        advance(packed.code, packed.values, state[0], shares[0], scratch)
        return state[0, first : first + self._shape.outputs].tolist()


@jit(error_model="numpy")
def _find_shares(
    code: np.ndarray,
    code_starts: np.ndarray,
    values: np.ndarray,
    value_starts: np.ndarray,
    step: float,
    shares: np.ndarray,
) -> None:
    for row in range(len(shares)):
        at = code_starts[row] + op.FIRST_STEP
        for _ in range(code[code_starts[row] + op.STEP_COUNT]):
            numbers = value_starts[row] + code[at + op.NUMBERS_AT]
            time_constant = values[numbers + op.NODE_TIME_CONSTANT]
            # A node with no positive time constant has no lag.
            share = -math.expm1(-step / time_constant) if time_constant > 0 else 1.0
            shares[row, code[at + op.SLOT]] = share
            at = next_step(code, at)


@jit(error_model="numpy", inline="always")
def advance(
    code: np.ndarray, values: np.ndarray, state: np.ndarray, shares: np.ndarray, scratch: np.ndarray
) -> None:
    """One step of one network, with its rows of a `Ctrnns`. Set the inputs in `state` first."""
    if code[op.KIND] == op.BEER_CTRNN:
        _advance_potentials(code, values, state, shares, scratch)
        return
    at = op.FIRST_STEP
    for _ in range(code[op.STEP_COUNT]):
        scratch[code[at + op.SLOT]] = node_output(code, at, values, state)
        at = next_step(code, at)
    for slot in range(code[op.INPUT_COUNT], code[op.SLOT_COUNT]):
        state[slot] += shares[slot] * (scratch[slot] - state[slot])


@jit(error_model="numpy")
def _advance_potentials(
    code: np.ndarray, values: np.ndarray, state: np.ndarray, shares: np.ndarray, scratch: np.ndarray
) -> None:
    at, potentials = op.FIRST_STEP, state[len(state) // 2 :]
    for _ in range(code[op.STEP_COUNT]):
        slot, numbers = code[at + op.SLOT], code[at + op.NUMBERS_AT]
        potentials[slot] += shares[slot] * (node_input(code, at, values, state) - potentials[slot])
        bias, response = values[numbers + op.NODE_BIAS], values[numbers + op.NODE_RESPONSE]
        scratch[slot] = activation(code[at + op.ACTIVATION], bias + response * potentials[slot])
        at = next_step(code, at)
    for slot in range(code[op.INPUT_COUNT], code[op.SLOT_COUNT]):
        state[slot] = scratch[slot]
