"""Networks for compiled simulators: one step of one network.

A helper with `no_cpython_wrapper` compiles sooner, but only compiled code may call it.
"""

import math

import numpy as np

from neat_novelty.base.jit import jit
from neat_novelty.networks import opcodes as op


@jit(error_model="numpy")
def activation(which: int, z: float) -> float:
    """neat-python's activation function number `which`, in the order of ACTIVATIONS."""
    steep = max(-60.0, min(60.0, 5.0 * z))
    if which == op.SIGMOID:  # the rest are apart, so that this much is built into each caller
        return 1.0 / (1.0 + math.exp(-steep))
    return _rarer_activation(which, z, steep)


@jit(error_model="numpy", no_cpython_wrapper=True)
def _rarer_activation(which: int, z: float, steep: float) -> float:
    if which == op.TANH:
        return math.tanh(max(-60.0, min(60.0, 2.5 * z)))
    if which == op.SIN:
        return math.sin(steep)
    if which == op.GAUSS:
        return math.exp(-5.0 * _power(max(-3.4, min(3.4, z)), 2.0))
    output = _other_activation(which, z, steep)
    return max(-op.LARGEST, min(op.LARGEST, output)) if output == output else 0.0


@jit(error_model="numpy", no_cpython_wrapper=True)
def _power(z: float, exponent: float) -> float:
    """Python's `**` to the last bit. Given a constant exponent, the compiler would multiply."""
    return z ** (exponent + 0.0 * min(1.0, abs(z)))


@jit(error_model="numpy", no_cpython_wrapper=True)
def _other_activation(which: int, z: float, steep: float) -> float:
    if which == op.RELU:
        return z if z > 0.0 else 0.0
    if which == op.ELU:
        return z if z > 0.0 else math.exp(z) - 1
    if which == op.LELU:
        return z if z > 0.0 else 0.005 * z
    if which == op.SELU:
        scale = 1.0507009873554805
        return scale * z if z > 0.0 else scale * 1.6732632423543772 * (math.exp(z) - 1)
    if which == op.SOFTPLUS:
        return 0.2 * math.log(1 + math.exp(steep))
    if which == op.IDENTITY:
        return z
    if which == op.CLAMPED:
        return max(-1.0, min(1.0, z))
    if which == op.INV:
        return 1.0 / z if z != 0.0 else 0.0
    if which == op.LOG:
        return math.log(max(1e-7, z))
    if which == op.EXP:
        return math.exp(max(-60.0, min(60.0, z)))
    if which == op.ABS:
        return abs(z)
    if which == op.HAT:
        return max(0.0, 1 - abs(z))
    return _power(z, 2.0 if which == op.SQUARE else 3.0)


@jit(error_model="numpy", inline="always")
def next_step(code: np.ndarray, at: int) -> int:
    """Where the step that starts at `code[at]` ends, with its links."""
    return at + op.FIRST_LINK + op.LINK_SIZE * code[at + op.LINK_COUNT]


@jit(error_model="numpy", inline="always")
def _term(code: np.ndarray, link: int, values: np.ndarray, state: np.ndarray) -> float:
    return state[code[link + op.SOURCE_SLOT]] * values[code[link + op.WEIGHT_AT]]


@jit(error_model="numpy", _nrt=True, no_cpython_wrapper=True)  # _nrt lets it make an array
def _aggregation(
    which: int, code: np.ndarray, at: int, count: int, values: np.ndarray, state: np.ndarray
) -> float:
    """The rare aggregations: all of AGGREGATIONS but the sum."""
    if count == 0:
        return 1.0 if which == op.PRODUCT else 0.0
    terms = np.empty(count)
    for i in range(count):  # an insertion sort, for the median
        term, j = _term(code, at + op.LINK_SIZE * i, values, state), i
        while which == op.MEDIAN and j > 0 and terms[j - 1] > term:
            terms[j] = terms[j - 1]
            j -= 1
        terms[j] = term
    if which == op.MEDIAN:
        return (terms[(count - 1) // 2] + terms[count // 2]) / 2
    total = terms[0]
    for i in range(1, count):
        if which == op.PRODUCT:
            total *= terms[i]
        elif which == op.MAX:
            total = max(total, terms[i])
        elif which == op.MIN:
            total = min(total, terms[i])
        elif which == op.MAXABS:
            total = terms[i] if abs(terms[i]) > abs(total) else total
        else:
            total += terms[i]
    return total / count if which == op.MEAN else total


@jit(error_model="numpy", inline="always")
def node_input(code: np.ndarray, at: int, values: np.ndarray, state: np.ndarray) -> float:
    """aggregation(inputs) of the step that starts at `code[at]`."""
    aggregation, first = code[at + op.AGGREGATION], at + op.FIRST_LINK
    if aggregation == op.SUM:
        total = 0.0
        for link in range(first, next_step(code, at), op.LINK_SIZE):
            total += _term(code, link, values, state)
    else:
        total = _aggregation(aggregation, code, first, code[at + op.LINK_COUNT], values, state)
    return total


@jit(error_model="numpy", inline="always")
def node_output(code: np.ndarray, at: int, values: np.ndarray, state: np.ndarray) -> float:
    """activation(bias + response * aggregation(inputs)) of the step that starts at `code[at]`."""
    total, numbers = node_input(code, at, values, state), code[at + op.NUMBERS_AT]
    bias, response = values[numbers + op.NODE_BIAS], values[numbers + op.NODE_RESPONSE]
    return activation(code[at + op.ACTIVATION], bias + response * total)


@jit(error_model="numpy")
def activate(code: np.ndarray, values: np.ndarray, state: np.ndarray, scratch: np.ndarray) -> None:
    """One `Network.activate` of a feed-forward or recurrent network.

    `state` and `scratch` have a place for each slot, and start at zero. Put the inputs in the
    first slots of `state`; the outputs appear right after them.
    """
    activate_in_place(code, values, state, scratch, 0)


@jit(error_model="numpy", inline="always")
def activate_in_place(
    code: np.ndarray, values: np.ndarray, state: np.ndarray, scratch: np.ndarray, spare: int
) -> None:
    """`activate`, with the scratch slots from `spare` on, so that one array can serve as both."""
    feed_forward = code[op.KIND] == op.FEED_FORWARD
    at = op.FIRST_STEP
    for _ in range(code[op.STEP_COUNT]):
        output, slot = node_output(code, at, values, state), code[at + op.SLOT]
        if feed_forward:
            state[slot] = output
        else:  # every node sees the previous step's values, and an unfed node stays at 0
            scratch[spare + slot] = output if code[at + op.LINK_COUNT] else 0.0
        at = next_step(code, at)
    if not feed_forward:
        for slot in range(code[op.INPUT_COUNT], code[op.SLOT_COUNT]):
            state[slot] = scratch[spare + slot]
