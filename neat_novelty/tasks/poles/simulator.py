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
LONG_MASS = 0.1
LONG_LENGTH = 1.0
SHORT_MASS = 0.01
SHORT_LENGTH = 0.1
LENGTHS = LONG_LENGTH, SHORT_LENGTH
FRICTION = 2e-6  # at each hinge
MAX_FORCE = 10.0
STEP = 0.02  # the seconds for which a force is held
TRACK = 2.4  # a trial fails beyond this, either way
MAX_ANGLE = math.radians(36)

# A cart's quantities are its state, and then the force on it.
X, X_SPEED, LONG_ANGLE, LONG_SPEED, SHORT_ANGLE, SHORT_SPEED, FORCE, QUANTITIES = range(8)
STATE_SIZE = FORCE
# Carts lie side by side, each in a lane, in one flat array: `carts[quantity * LANES + lane]`.
# With LANES a constant, the compiler moves several carts in one instruction.
LANES = 648

# A network's inputs are the state times these scales. The track is 4.8 m long, and 0.52 rad ≈ 30°.
_INPUT_SCALES = (1 / 4.8, 1 / 2, 1 / 0.52, 1 / 2, 1 / 0.52, 1 / 2)
# The Taylor coefficients of sin(x) / x and of cos(x), in powers of x².
_SIN = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(6))
_COS = tuple((-1) ** k / math.factorial(2 * k) for k in range(6))

Triple = tuple[float, float, float]  # for the cart, the long pole and the short pole

# A loop that calls a function cannot be vectorised, so these are compiled into their callers.
_inline = jit(forceinline=True, no_cpython_wrapper=True)


@_inline
def _polynomial(c: tuple[float, ...], z: float) -> float:
    """Return c[0] + c[1] z + ... + c[5] z^5, in three pairs that the processor can overlap."""
    z2 = z * z
    low = c[0] + c[1] * z
    middle = c[2] + c[3] * z
    high = c[4] + c[5] * z
    return low + middle * z2 + high * z2**2


@_inline
def _pole_terms(angle: float, speed: float, mass: float, length: float, friction: float) -> tuple:
    """Return one pole's push on the cart, effective mass, cos θ and torque term.

    These are parts of Wieland's equations, for a pole of mass m, half-length l and angle θ:

        torque term    = friction * speed / (m l) - g sin θ
        push           = m l speed² sin θ + 3/4 m cos θ * torque term
        effective mass = m (1 - 3/4 cos² θ)

    Each 3/4, or 0.75, comes from dividing by a rod's moment of inertia about its end, 4/3 m l².
    """
    # Unlike math.sin, a series vectorises and rounds alike on every machine. It is right to 1e-11
    # up to MAX_ANGLE, and to 1e-7 as far as a pole can fall in the step that ends its trial.
    sin = angle * _polynomial(_SIN, angle**2)
    cos = _polynomial(_COS, angle**2)
    moment = mass * length / 2  # m l
    torque_term = friction / moment * speed - GRAVITY * sin
    push = moment * speed * speed * sin + 0.75 * mass * cos * torque_term
    effective_mass = mass - 0.75 * mass * cos * cos
    return push, effective_mass, cos, torque_term


@_inline
def _accelerations(
    positions: Triple, speeds: Triple, force: float, has_short: float, friction: float
) -> Triple:
    """Return the accelerations of the cart, the long pole and the short pole.

    Wieland's equations, with each pole's terms from `_pole_terms`, are:

        cart's acceleration = (force + the pushes) / (cart's mass + the effective masses)
        pole's acceleration = -3 / (4 l) * (cart's acceleration * cos θ + torque term)

    A rod's moment of inertia, 4/3 m l², gives the 3/4. Since l is half of the pole's length,
    -3 / (4 l) is -1.5 / length.

    `has_short` is 1 with the short pole, and 0 without. Multiplying by it saves a branch.
    """
    _, long_angle, short_angle = positions
    _, long_speed, short_speed = speeds
    long_push, long_effective_mass, long_cos, long_torque_term = _pole_terms(
        long_angle, long_speed, LONG_MASS, LONG_LENGTH, friction
    )
    short_push, short_effective_mass, short_cos, short_torque_term = _pole_terms(
        short_angle, short_speed, SHORT_MASS, SHORT_LENGTH, friction
    )
    total_mass = CART_MASS + long_effective_mass + has_short * short_effective_mass
    cart_acceleration = (force + long_push + has_short * short_push) * (1 / total_mass)
    return (
        cart_acceleration,
        -1.5 / LONG_LENGTH * (cart_acceleration * long_cos + long_torque_term),
        -1.5 / SHORT_LENGTH * has_short * (cart_acceleration * short_cos + short_torque_term),
    )


@_inline
def _add_scaled(a: Triple, scale: float, b: Triple) -> Triple:
    """Return a + scale * b."""
    return a[0] + scale * b[0], a[1] + scale * b[1], a[2] + scale * b[2]


@_inline
def _weighted_sum(k1: Triple, k2: Triple, k3: Triple, k4: Triple) -> Triple:
    """Return k1 + 2 (k2 + k3) + k4, which is how Runge-Kutta combines its four slopes."""
    total = _add_scaled(k2, 1.0, k3)
    total = _add_scaled(k1, 2.0, total)
    return _add_scaled(total, 1.0, k4)


@_inline
def _runge_kutta(x: Triple, v1: Triple, force: float, has_short: float, friction: float) -> tuple:
    """Return the positions and speeds after half a STEP, by the classic fourth-order rule.

    It starts from the positions x and speeds v1. The rule averages four estimates of the speeds
    (v1 to v4) and of the accelerations (a1 to a4): at the start, twice midway, and at the end.
    """
    h = STEP / 2
    a1 = _accelerations(x, v1, force, has_short, friction)
    v2 = _add_scaled(v1, h / 2, a1)
    a2 = _accelerations(_add_scaled(x, h / 2, v1), v2, force, has_short, friction)
    v3 = _add_scaled(v1, h / 2, a2)
    a3 = _accelerations(_add_scaled(x, h / 2, v2), v3, force, has_short, friction)
    v4 = _add_scaled(v1, h, a3)
    a4 = _accelerations(_add_scaled(x, h, v3), v4, force, has_short, friction)
    return (
        _add_scaled(x, h / 6, _weighted_sum(v1, v2, v3, v4)),
        _add_scaled(v1, h / 6, _weighted_sum(a1, a2, a3, a4)),
    )


@jit()
def advance(carts: np.ndarray, count: int, poles: int, friction: float) -> None:
    """Move the first `count` carts on by one STEP, each under its own force."""
    has_short = poles - 1.0  # 1 if there is a short pole, and otherwise 0
    for _ in range(2):  # half a STEP each
        for lane in range(count):
            # These are the positions' indexes in `carts`. Each speed is stored LANES places later.
            cart = X * LANES + lane
            long_pole = LONG_ANGLE * LANES + lane
            short_pole = SHORT_ANGLE * LANES + lane
            positions = carts[cart], carts[long_pole], carts[short_pole]
            speeds = carts[cart + LANES], carts[long_pole + LANES], carts[short_pole + LANES]
            force = carts[FORCE * LANES + lane]
            positions, speeds = _runge_kutta(positions, speeds, force, has_short, friction)
            carts[cart], carts[long_pole], carts[short_pole] = positions
            carts[cart + LANES], carts[long_pole + LANES], carts[short_pole + LANES] = speeds


class Rig(NamedTuple):
    poles: int
    blind: bool  # the network is given no speeds


class Trials(NamedTuple):
    """These are the results of some trials. A step is recorded as its QUANTITIES."""

    lasted: np.ndarray  # [trial]: the steps completed within the limits
    trace: np.ndarray  # [trial, step % traced, quantity]: the last `traced` completed steps
    final: np.ndarray  # [trial, quantity]: the very last step, even if the trial failed on it


def run_trials(
    rig: Rig,
    networks: Sequence[Network],
    starts: np.ndarray,
    steps: int,
    traced: int = 1,
    needed: int = 1,
) -> Trials:
    """Run each network from its row of `starts`, or a single network from every row.

    The last `traced` steps of each trial are kept. Up to LANES trials run together, and all of
    them stop once fewer than `needed` are still balancing.
    """
    packed = pack(networks)
    is_sigmoid = _output_activations(packed) == op.SIGMOID
    count = len(starts)
    drivers = np.arange(count) % len(networks)  # the index of each trial's network
    lasted = np.zeros(count, int)
    trace = np.zeros((count, traced, QUANTITIES))
    final = np.zeros((count, QUANTITIES))
    for first in range(0, count, LANES):
        batch = slice(first, first + LANES)
        results = lasted[batch], trace[batch], final[batch]
        _run_batch(*rig, packed, is_sigmoid, drivers[batch], starts[batch], steps, needed, *results)
    return Trials(lasted, trace, final)


def _output_activations(packed: Packed) -> np.ndarray:
    """Return the activation function of each network's first node, which is its output."""
    # The node genes come last in a network's code, so count back from its end to the first one.
    first_node = packed.headers(op.CODE_SIZE) - op.NODE_GENE_SIZE * packed.headers(op.NODE_GENES)
    return packed.code[packed.code_starts + first_node + op.GENE_ACTIVATION]


@jit()
def _run_batch(
    poles: int,
    blind: bool,
    packed: Packed,
    is_sigmoid: np.ndarray,
    drivers: np.ndarray,
    starts: np.ndarray,
    steps: int,
    needed: int,
    lasted: np.ndarray,
    trace: np.ndarray,
    final: np.ndarray,
) -> None:
    """Run up to LANES trials together, and fill `lasted`, `trace` and `final`, as in Trials.

    Trial i starts from `starts[i]`, and is driven by network `drivers[i]` of `packed`.
    """
    code, code_starts, values, value_starts = packed
    running = len(starts)  # the trials still running are kept together in the first lanes
    trial_by_lane = np.arange(running)
    carts = np.zeros(QUANTITIES * LANES)
    max_slots = 0
    for lane in range(running):
        header = code_starts[drivers[lane]]
        max_slots = max(max_slots, code[header + op.SLOT_COUNT])
        for quantity in range(STATE_SIZE):
            carts[quantity * LANES + lane] = starts[lane, quantity]
    network_states = np.zeros((running, max_slots))  # a row is the inputs, the output and the rest
    scratch = np.zeros(max_slots)
    inputs = code[op.INPUT_COUNT]
    stride = 2 if blind else 1  # every second quantity is a speed, which a blind network skips

    for step in range(steps):
        # Let each network choose the force on its cart.
        for lane in range(running):
            trial = trial_by_lane[lane]
            driver = drivers[trial]
            state = network_states[trial]
            for index in range(inputs):
                quantity = index * stride
                state[index] = carts[quantity * LANES + lane] * _INPUT_SCALES[quantity]
            activate(code[code_starts[driver] :], values[value_starts[driver] :], state, scratch)
            push = state[inputs]  # the output, which comes just after the inputs
            if is_sigmoid[driver]:
                push = 2 * push - 1  # from 0..1 to -1..1
            if np.isnan(push):
                push = 0.0
            carts[FORCE * LANES + lane] = MAX_FORCE * max(-1.0, min(1.0, push))

        advance(carts, running, poles, FRICTION)

        # Record the step. A failed trial gives its lane to the last running trial, so go through
        # the lanes backwards: then the trial that moves has already been recorded.
        row = step % trace.shape[1]  # once the trace is full, this overwrites its oldest step
        for lane in range(running - 1, -1, -1):
            trial = trial_by_lane[lane]
            for quantity in range(QUANTITIES):
                final[trial, quantity] = carts[quantity * LANES + lane]
            tilt = max(abs(final[trial, LONG_ANGLE]), abs(final[trial, SHORT_ANGLE]))
            if abs(final[trial, X]) <= TRACK and tilt <= MAX_ANGLE:
                lasted[trial] += 1
                for quantity in range(QUANTITIES):
                    trace[trial, row, quantity] = final[trial, quantity]
            else:  # the last running trial moves into this lane
                running -= 1
                trial_by_lane[lane] = trial_by_lane[running]
                for quantity in range(STATE_SIZE):
                    carts[quantity * LANES + lane] = carts[quantity * LANES + running]
        if running < needed:
            return
