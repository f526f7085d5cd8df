"""Networks driving carts: many trials side by side, each until it fails."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neat_novelty.base.jit import jit
from neat_novelty.networks import opcodes as op
from neat_novelty.networks.compiled import Packed, activate, pack
from neat_novelty.networks.network import Network
from neat_novelty.tasks.poles.physics import (
    FORCE,
    FRICTION,
    LANES,
    MAX_ANGLE,
    MAX_FORCE,
    TRACK,
    advance,
)

_INPUT_SCALES = (1 / 4.8, 1 / 2, 1 / 0.52, 1 / 2, 1 / 0.52, 1 / 2)


class Rig(NamedTuple):
    poles: int
    blind: bool  # the network is given no speeds

    @property
    def inputs(self) -> int:
        return (self.poles + 1) * (1 if self.blind else 2)


class Trials(NamedTuple):
    lasted: np.ndarray  # steps completed within the limits
    trace: np.ndarray  # [trial, step % kept] is the state after a step lasted, and its force
    final: np.ndarray  # the same for each trial's last step, even one on which it failed


def run_trials(
    rig: Rig,
    networks: Sequence[Network],
    starts: np.ndarray,
    steps: int,
    kept: int = 1,
    needed: int = 1,
) -> Trials:
    """Run each network from its row of `starts`, or a single network from every row.

    The last `kept` steps of each trial are traced. Up to LANES trials run together, and all of
    them stop once fewer than `needed` are left.
    """
    packed = pack(networks)
    drivers = np.arange(len(starts)) % len(networks)
    sigmoid = np.array([n.topology.nodes[0].activation == "sigmoid" for n in networks])
    count, width = len(starts), FORCE + 1
    trials = Trials(np.zeros(count, int), np.zeros((count, kept, width)), np.zeros((count, width)))
    for first in range(0, count, LANES):
        part = slice(first, first + LANES)
        outputs = trials.lasted[part], trials.trace[part], trials.final[part]
        _run(*rig, packed, sigmoid, drivers[part], starts[part], steps, needed, *outputs)
    return trials


@jit(error_model="numpy")
def _run(
    poles: int,
    blind: bool,
    packed: Packed,
    sigmoid: np.ndarray,
    drivers: np.ndarray,
    starts: np.ndarray,
    steps: int,
    needed: int,
    lasted: np.ndarray,
    trace: np.ndarray,
    final: np.ndarray,
) -> None:
    code, code_starts, values, value_starts = packed
    running = len(starts)
    carts = np.zeros((FORCE + 1) * LANES)
    trial_in = np.arange(running)  # by lane: those still running are kept together at the front
    slots = 0
    for lane in range(running):
        slots = max(slots, code[code_starts[drivers[lane]] + op.SLOT_COUNT])
        for quantity in range(FORCE):
            carts[quantity * LANES + lane] = starts[lane, quantity]
    memory, scratch = np.zeros((running, slots)), np.zeros(slots)
    inputs, stride = code[op.INPUT_COUNT], 2 if blind else 1
    for step in range(steps):
        for lane in range(running):
            trial = trial_in[lane]
            driver, state = drivers[trial], memory[trial]
            for i in range(inputs):
                state[i] = carts[i * stride * LANES + lane] * _INPUT_SCALES[i * stride]
            activate(code[code_starts[driver] :], values[value_starts[driver] :], state, scratch)
            push = 2 * state[inputs] - 1 if sigmoid[driver] else state[inputs]
            push = 0.0 if np.isnan(push) else max(-1.0, min(1.0, push))
            carts[FORCE * LANES + lane] = MAX_FORCE * push
        advance(carts, running, poles, FRICTION)
        row = step % trace.shape[1]
        for lane in range(running - 1, -1, -1):
            trial = trial_in[lane]
            for quantity in range(FORCE + 1):
                final[trial, quantity] = carts[quantity * LANES + lane]
            tilt = max(abs(carts[2 * LANES + lane]), abs(carts[4 * LANES + lane]))
            if abs(carts[lane]) <= TRACK and tilt <= MAX_ANGLE:
                lasted[trial] += 1
                for quantity in range(FORCE + 1):
                    trace[trial, row, quantity] = final[trial, quantity]
            else:
                running -= 1
                trial_in[lane] = trial_in[running]
                for quantity in range(FORCE):
                    carts[quantity * LANES + lane] = carts[quantity * LANES + running]
        if running < needed:
            return
