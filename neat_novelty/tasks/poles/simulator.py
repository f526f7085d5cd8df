"""Networks driving carts that have one or two hinged poles: Wieland's equations, compiled.

A state is x, its speed, the long pole's angle, its speed, the short pole's angle, its speed, in
metres, radians and seconds. An angle is 0 upright, and positive toward positive x.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neat_novelty.base.jit import jit
from neat_novelty.networks import opcodes as op
from neat_novelty.networks.compiled import activate
from neat_novelty.networks.network import Network
from neat_novelty.networks.packed import Packed, pack

GRAVITY = 9.8
CART_MASS = 1.0
LONG_MASS, LONG_LENGTH = 0.1, 1.0
SHORT_MASS, SHORT_LENGTH = 0.01, 0.1
LENGTHS = LONG_LENGTH, SHORT_LENGTH
FRICTION = 2e-6  # at each hinge
MAX_FORCE = 10.0
STEP = 0.02  # how long a force is held
TRACK = 2.4  # a trial fails beyond this, either way
MAX_ANGLE = math.radians(36)

# Carts lie side by side in one flat array, LANES of each quantity in turn. With that distance a
# constant, the compiler moves several carts in one instruction.
LANES = 648
FORCE = 6  # the quantity that follows the state's six

_INPUT_SCALES = (1 / 4.8, 1 / 2, 1 / 0.52, 1 / 2, 1 / 0.52, 1 / 2)
_SIN = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(6))
_COS = tuple((-1) ** k / math.factorial(2 * k) for k in range(6))

Triple = tuple[float, float, float]


@jit(error_model="numpy", forceinline=True)
def _series(c: tuple[float, ...], z: float) -> float:
    """c[0] + c[1] z + ... + c[5] z^5, grouped so that the terms need not wait for each other."""
    z2 = z * z
    return (c[0] + c[1] * z) + (c[2] + c[3] * z) * z2 + (c[4] + c[5] * z) * (z2 * z2)


@jit(error_model="numpy", forceinline=True)
def _pole(angle: float, speed: float, mass: float, length: float, friction: float) -> tuple:
    """A pole's push on the cart, its effective mass, its cosine, and what turns it.

    Unlike math.sin, the series vectorises and rounds alike on every machine. It is right to 1e-11
    up to MAX_ANGLE, and to 1e-7 as far as a pole can fall in the step that ends its trial.
    """
    sin, cos = angle * _series(_SIN, angle * angle), _series(_COS, angle * angle)
    moment = mass * length / 2
    turn = friction / moment * speed - GRAVITY * sin
    push = moment * speed * speed * sin + 0.75 * mass * cos * turn
    return push, mass - 0.75 * mass * cos * cos, cos, turn


@jit(error_model="numpy", forceinline=True)
def _accelerations(at: Triple, speed: Triple, force: float, short: float, mu: float) -> Triple:
    """Of the cart and each pole. `short` is 1 with the short pole, and 0 without."""
    push1, mass1, cos1, turn1 = _pole(at[1], speed[1], LONG_MASS, LONG_LENGTH, mu)
    push2, mass2, cos2, turn2 = _pole(at[2], speed[2], SHORT_MASS, SHORT_LENGTH, mu)
    cart = (force + push1 + short * push2) * (1 / (CART_MASS + mass1 + short * mass2))
    return (
        cart,
        -1.5 / LONG_LENGTH * (cart * cos1 + turn1),
        -1.5 / SHORT_LENGTH * short * (cart * cos2 + turn2),
    )


@jit(error_model="numpy", forceinline=True)
def _plus(a: Triple, scale: float, b: Triple) -> Triple:
    return a[0] + scale * b[0], a[1] + scale * b[1], a[2] + scale * b[2]


@jit(error_model="numpy", forceinline=True)
def _runge_kutta(at: Triple, v1: Triple, force: float, short: float, mu: float) -> tuple:
    """Positions and speeds after half a STEP, by the classic fourth-order rule."""
    h = STEP / 2
    a1 = _accelerations(at, v1, force, short, mu)
    v2 = _plus(v1, h / 2, a1)
    a2 = _accelerations(_plus(at, h / 2, v1), v2, force, short, mu)
    v3 = _plus(v1, h / 2, a2)
    a3 = _accelerations(_plus(at, h / 2, v2), v3, force, short, mu)
    v4 = _plus(v1, h, a3)
    a4 = _accelerations(_plus(at, h, v3), v4, force, short, mu)
    moved = _plus(_plus(v1, 2.0, _plus(v2, 1.0, v3)), 1.0, v4)
    gained = _plus(_plus(a1, 2.0, _plus(a2, 1.0, a3)), 1.0, a4)
    return _plus(at, h / 6, moved), _plus(v1, h / 6, gained)


@jit(error_model="numpy")
def advance(carts: np.ndarray, count: int, poles: int, friction: float) -> None:
    """Move the first `count` carts on by one STEP, each under its own force."""
    short = poles - 1.0
    for _ in range(2):
        for i in range(count):
            at = carts[i], carts[i + 2 * LANES], carts[i + 4 * LANES]
            speed = carts[i + LANES], carts[i + 3 * LANES], carts[i + 5 * LANES]
            at, speed = _runge_kutta(at, speed, carts[i + FORCE * LANES], short, friction)
            carts[i], carts[i + 2 * LANES], carts[i + 4 * LANES] = at
            carts[i + LANES], carts[i + 3 * LANES], carts[i + 5 * LANES] = speed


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
    sigmoid = _first_activations(packed) == op.SIGMOID
    count, width = len(starts), FORCE + 1
    trials = Trials(np.zeros(count, int), np.zeros((count, kept, width)), np.zeros((count, width)))
    for first in range(0, count, LANES):
        part = slice(first, first + LANES)
        outputs = trials.lasted[part], trials.trace[part], trials.final[part]
        _run(*rig, packed, sigmoid, drivers[part], starts[part], steps, needed, *outputs)
    return trials


def _first_activations(packed: Packed) -> np.ndarray:
    """Return the activation function of each network's first node, which is its output."""
    first_node = packed.headers(op.CODE_SIZE) - op.NODE_GENE_SIZE * packed.headers(op.NODE_GENES)
    return packed.code[packed.code_starts + first_node + op.GENE_ACTIVATION]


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
