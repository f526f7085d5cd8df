"""Networks for compiled simulators: a population in flat arrays, and one step of one network."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from neat_novelty.networks.network import Network
from neat_novelty.networks.topology import FEED_FORWARD


class Packed(NamedTuple):
    """Network i is `code[code_starts[i]:]` (see `Topology.code`) and `values[value_starts[i]:]`."""

    code: np.ndarray
    code_starts: np.ndarray
    values: np.ndarray
    value_starts: np.ndarray


def pack(networks: Sequence[Network]) -> Packed:
    codes = [network.topology.code for network in networks]
    values = [network.values for network in networks]
    return Packed(np.concatenate(codes), _starts(codes), np.concatenate(values), _starts(values))


def _starts(arrays: list[np.ndarray]) -> np.ndarray:
    return np.cumsum([0, *map(len, arrays)])


@njit(cache=True, error_model="numpy")
def activation(which: int, z: float) -> float:
    """neat-python's activation function number `which`, in the order of ACTIVATIONS."""
    steep = max(-60.0, min(60.0, 5.0 * z))
    if which == 0:
        return 1.0 / (1.0 + math.exp(-steep))
    if which == 1:
        return math.tanh(max(-60.0, min(60.0, 2.5 * z)))
    if which == 2:
        return math.sin(steep)
    if which == 3:
        return math.exp(-5.0 * max(-3.4, min(3.4, z)) ** 2)
    if which == 4:
        return z if z > 0.0 else 0.0
    if which == 5:
        return z if z > 0.0 else math.exp(z) - 1
    if which == 6:
        return z if z > 0.0 else 0.005 * z
    if which == 7:
        scale = 1.0507009873554805
        return scale * z if z > 0.0 else scale * 1.6732632423543772 * (math.exp(z) - 1)
    if which == 8:
        return 0.2 * math.log(1 + math.exp(steep))
    if which == 9:
        return z
    if which == 10:
        return max(-1.0, min(1.0, z))
    if which == 11:
        return 1.0 / z if z != 0.0 else 0.0
    if which == 12:
        return math.log(max(1e-7, z))
    if which == 13:
        return math.exp(max(-60.0, min(60.0, z)))
    if which == 14:
        return abs(z)
    if which == 15:
        return max(0.0, 1 - abs(z))
    return z * z if which == 16 else z * z * z


@njit(cache=True, error_model="numpy")
def _aggregation(
    which: int, code: np.ndarray, at: int, count: int, values: np.ndarray, state: np.ndarray
) -> float:
    """The rare aggregations: all of AGGREGATIONS but the sum."""
    if count == 0:
        return 1.0 if which == 1 else 0.0
    terms = np.empty(count)
    for i in range(count):  # an insertion sort, for the median
        term, j = state[code[at + 2 * i]] * values[code[at + 2 * i + 1]], i
        while which == 5 and j > 0 and terms[j - 1] > term:
            terms[j] = terms[j - 1]
            j -= 1
        terms[j] = term
    if which == 5:
        return (terms[(count - 1) // 2] + terms[count // 2]) / 2
    total = terms[0]
    for i in range(1, count):
        if which == 1:
            total *= terms[i]
        elif which == 2:
            total = max(total, terms[i])
        elif which == 3:
            total = min(total, terms[i])
        elif which == 4:
            total = terms[i] if abs(terms[i]) > abs(total) else total
        else:
            total += terms[i]
    return total / count if which == 6 else total


@njit(cache=True, error_model="numpy", inline="always")
def node_output(code: np.ndarray, at: int, values: np.ndarray, state: np.ndarray) -> float:
    """activation(bias + response * aggregation(inputs)) of the step that starts at `code[at]`."""
    count = code[at + 4]
    if code[at + 2] == 0:
        total = 0.0
        for link in range(at + 5, at + 5 + 2 * count, 2):
            total += state[code[link]] * values[code[link + 1]]
    else:
        total = _aggregation(code[at + 2], code, at + 5, count, values, state)
    bias = code[at + 3]
    return activation(code[at + 1], values[bias] + values[bias + 1] * total)


@njit(cache=True, error_model="numpy")
def activate(code: np.ndarray, values: np.ndarray, state: np.ndarray, scratch: np.ndarray) -> None:
    """One `Network.activate` of a feed-forward or recurrent network.

    `state` and `scratch` have at least `code[3]` slots and start at zero. Put the inputs in the
    first slots of `state`; the outputs appear right after them.
    """
    feed_forward = code[0] == FEED_FORWARD
    at = 5
    for _ in range(code[4]):
        if feed_forward:
            state[code[at]] = node_output(code, at, values, state)
        else:  # every node sees the previous step's values, and an unfed node stays at 0
            scratch[code[at]] = node_output(code, at, values, state) if code[at + 4] else 0.0
        at += 5 + 2 * code[at + 4]
    if not feed_forward:
        for slot in range(code[1], code[3]):
            state[slot] = scratch[slot]
