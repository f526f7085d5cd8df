"""One step of one network, compiled with numba, for simulators and the other executors to call.

A network is two arrays, `code` and `values`, and its nodes' current outputs are in `state`.
opcodes.py describes all three. Here `step` and `link` are the indices in `code` at which a step
or a link starts, so `code[step + op.SLOT]` is the slot of that step's node.

A helper with `no_cpython_wrapper` compiles sooner, but only compiled code may call it.
"""

import math

import numpy as np

from neat_novelty.base.jit import jit
from neat_novelty.networks import opcodes as op


@jit()
def activation(function: int, z: float) -> float:
    """Apply the activation function with this index in op.ACTIVATIONS, as neat-python does.

    Its slopes and limits, such as 5 and ±60, are copied from `neat.activations`.
    """
    steep_z = max(-60.0, min(60.0, 5.0 * z))
    if function == op.SIGMOID:
        return 1.0 / (1.0 + math.exp(-steep_z))
    # The other activations are kept apart, so that this function is small enough to be inlined.
    return _rarer_activation(function, z, steep_z)


@jit(no_cpython_wrapper=True)
def _rarer_activation(function: int, z: float, steep_z: float) -> float:
    """Apply any activation but the sigmoid, with the constants of `neat.activations`.

    `steep_z` is 5 * z, clipped to ±60.
    """
    if function == op.TANH:
        return math.tanh(max(-60.0, min(60.0, 2.5 * z)))
    if function == op.SIN:
        return math.sin(steep_z)
    if function == op.GAUSS:
        clipped = max(-3.4, min(3.4, z))
        return math.exp(-5.0 * _power(clipped, 2.0))
    output = _unclipped_activation(function, z, steep_z)
    if math.isnan(output):
        return 0.0
    return max(-op.LARGEST, min(op.LARGEST, output))


@jit(no_cpython_wrapper=True)
def _power(z: float, exponent: float) -> float:
    """Return `z ** exponent`, rounded exactly as Python rounds it."""
    # Given a constant exponent, the compiler would multiply instead, which can change the last bit.
    # Adding a zero that depends on z hides the constant.
    hidden_zero = 0.0 * min(1.0, abs(z))
    return z ** (exponent + hidden_zero)


@jit(no_cpython_wrapper=True)
def _unclipped_activation(function: int, z: float, steep_z: float) -> float:
    """Apply one of the remaining activations, with the constants of `neat.activations`.

    The result may be huge or NaN, so the caller must keep it finite.
    """
    if function == op.RELU:
        return z if z > 0.0 else 0.0
    if function == op.ELU:
        return z if z > 0.0 else math.exp(z) - 1
    if function == op.LELU:
        return z if z > 0.0 else 0.005 * z
    if function == op.SELU:
        scale = 1.0507009873554805
        alpha = 1.6732632423543772
        return scale * z if z > 0.0 else scale * alpha * (math.exp(z) - 1)
    if function == op.SOFTPLUS:
        return 0.2 * math.log(1 + math.exp(steep_z))
    if function == op.IDENTITY:
        return z
    if function == op.CLAMPED:
        return max(-1.0, min(1.0, z))
    if function == op.INV:
        return 1.0 / z if z != 0.0 else 0.0
    if function == op.LOG:
        return math.log(max(1e-7, z))
    if function == op.EXP:
        return math.exp(max(-60.0, min(60.0, z)))
    if function == op.ABS:
        return abs(z)
    if function == op.HAT:
        return max(0.0, 1 - abs(z))
    return _power(z, 2.0 if function == op.SQUARE else 3.0)


@jit(inline="always")
def next_step(code: np.ndarray, step: int) -> int:
    """Return the index in `code` just past this step and its links."""
    return step + op.FIRST_LINK + op.LINK_SIZE * code[step + op.LINK_COUNT]


@jit(inline="always")
def _weighted_input(code: np.ndarray, link: int, values: np.ndarray, state: np.ndarray) -> float:
    """Return the value of a link's source times the link's weight."""
    return state[code[link + op.SOURCE_SLOT]] * values[code[link + op.WEIGHT_AT]]


@jit(_nrt=True, no_cpython_wrapper=True)  # _nrt=True lets compiled code create an array
def _aggregate(
    function: int,
    code: np.ndarray,
    first_link: int,
    count: int,
    values: np.ndarray,
    state: np.ndarray,
) -> float:
    """Combine `count` weighted inputs by any of op.AGGREGATIONS but the sum."""
    if count == 0:
        return 1.0 if function == op.PRODUCT else 0.0
    terms = np.empty(count)
    for i in range(count):
        term = _weighted_input(code, first_link + op.LINK_SIZE * i, values, state)
        # The term goes at index i. Only the median needs sorted terms, so for the median an
        # insertion sort first moves the larger terms up by one place.
        j = i
        while function == op.MEDIAN and j > 0 and terms[j - 1] > term:
            terms[j] = terms[j - 1]
            j -= 1
        terms[j] = term
    if function == op.MEDIAN:  # with an odd count, these two are the same term
        return (terms[(count - 1) // 2] + terms[count // 2]) / 2

    result = terms[0]
    for i in range(1, count):
        term = terms[i]
        if function == op.PRODUCT:
            result *= term
        elif function == op.MAX:
            result = max(result, term)
        elif function == op.MIN:
            result = min(result, term)
        elif function == op.MAXABS:
            if abs(term) > abs(result):
                result = term
        else:  # the mean
            result += term
    return result / count if function == op.MEAN else result


@jit(inline="always")
def compute_input(code: np.ndarray, step: int, values: np.ndarray, state: np.ndarray) -> float:
    """Return the aggregation, usually the sum, of the weighted inputs of this step's node."""
    aggregation = code[step + op.AGGREGATION]
    first_link = step + op.FIRST_LINK
    if aggregation == op.SUM:
        total = 0.0
        for link in range(first_link, next_step(code, step), op.LINK_SIZE):
            total += _weighted_input(code, link, values, state)
    else:
        total = _aggregate(aggregation, code, first_link, code[step + op.LINK_COUNT], values, state)
    return total


@jit(inline="always")
def compute_output(code: np.ndarray, step: int, values: np.ndarray, state: np.ndarray) -> float:
    """Return activation(bias + response * aggregation(inputs)) for this step's node."""
    total = compute_input(code, step, values, state)
    numbers_at = code[step + op.NUMBERS_AT]
    bias = values[numbers_at + op.NODE_BIAS]
    response = values[numbers_at + op.NODE_RESPONSE]
    return activation(code[step + op.ACTIVATION], bias + response * total)


@jit()
def activate(code: np.ndarray, values: np.ndarray, state: np.ndarray, scratch: np.ndarray) -> None:
    """Step a feed-forward or recurrent network once, as `Network.activate` does.

    `state` and `scratch` have an element for each slot, and start at zero. Put the inputs in the
    first slots of `state`; the outputs appear right after them.
    """
    activate_in_place(code, values, state, scratch, 0)


@jit(inline="always")
def activate_in_place(
    code: np.ndarray, values: np.ndarray, state: np.ndarray, scratch: np.ndarray, scratch_start: int
) -> None:
    """Step a network once, using `scratch` only from `scratch_start` on.

    A caller may pass the same array as both `state` and `scratch`, if its second half is free.
    """
    feed_forward = code[op.KIND] == op.FEED_FORWARD
    step = op.FIRST_STEP
    for _ in range(code[op.STEP_COUNT]):
        output = compute_output(code, step, values, state)
        slot = code[step + op.SLOT]
        if feed_forward:
            state[slot] = output
        else:
            # Every node must see the old values, so the new ones wait in `scratch`.
            # As in neat-python, a node with no incoming link stays at 0.
            scratch[scratch_start + slot] = output if code[step + op.LINK_COUNT] else 0.0
        step = next_step(code, step)
    if not feed_forward:
        for slot in range(code[op.INPUT_COUNT], code[op.SLOT_COUNT]):
            state[slot] = scratch[scratch_start + slot]
