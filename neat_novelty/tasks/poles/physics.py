"""A cart with one or two poles hinged on it: Wieland's equations, compiled.

A state is x, its speed, the long pole's angle, its speed, the short pole's angle, its speed, in
metres, radians and seconds. An angle is 0 upright, and positive toward positive x.
"""

import math

import numpy as np

from neat_novelty.base.jit import jit

GRAVITY = 9.8
CART_MASS = 1.0
LONG_MASS, LONG_LENGTH = 0.1, 1.0
SHORT_MASS, SHORT_LENGTH = 0.01, 0.1
FRICTION = 2e-6  # at each hinge
MAX_FORCE = 10.0
STEP = 0.02  # how long a force is held
TRACK = 2.4  # a trial fails beyond this, either way
MAX_ANGLE = math.radians(36)

# Carts lie side by side in one flat array, LANES of each quantity in turn. With that distance a
# constant, the compiler moves several carts in one instruction.
LANES = 648
FORCE = 6  # the quantity that follows the state's six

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
