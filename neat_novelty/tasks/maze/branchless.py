"""The sigmoid, sine and cosine as plain arithmetic. A call to the C library stops vectorising.

Each result differs from the library's only in its last few bits.
"""

import math

import numpy as np
from numba.extending import register_jitable

from neat_novelty.tasks.maze.plain import clamp

# A float this large has no bits left for a fraction. So x + _ROUNDER rounds x to a whole number,
# which lands in the sum's lowest bits. Subtracting _ROUNDER again leaves that whole number.
_ROUNDER = 1.5 * 2.0**52
# These add up to ln 2. The first has so few bits that multiplying it by a whole number is exact.
_LN2_HIGH = 0.6931471803691238
_LN2_LOW = 1.9082149292705877e-10
# The Taylor coefficients of sin(x) / x and of cos(x), in powers of x², the highest first.
_SIN = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(10, -1, -1))
_COS = tuple((-1) ** n / math.factorial(2 * n) for n in range(10, -1, -1))


@register_jitable(error_model="numpy")
def sigmoid(z: float) -> float:
    """Return neat-python's sigmoid, which is 1 / (1 + exp(x)) for x = -5z."""
    x = clamp(-5.0 * z, -60.0, 60.0)

    # Split x into k ln 2 + r, with k whole and r small, so that exp(x) = 2**k * exp(r).
    rounded = x * (1 / math.log(2)) + _ROUNDER
    k = rounded - _ROUNDER
    r = x - k * _LN2_HIGH - k * _LN2_LOW

    # Build 2**k from its bits: a float keeps its exponent plus 1023 above 52 bits of fraction.
    exponent = np.float64(rounded).view(np.int64) + 1023
    two_to_the_k = np.int64(exponent << 52).view(np.float64)

    # Padé's [6/6] approximation of exp(r) is (even + odd) / (even - odd).
    r2 = r * r
    even = ((r2 + 840.0) * r2 + 75600.0) * r2 + 665280.0
    odd = ((42.0 * r2 + 10080.0) * r2 + 332640.0) * r
    return (even - odd) / (even - odd + two_to_the_k * (even + odd))


@register_jitable(error_model="numpy")
def cos_sin(degrees: float) -> tuple[float, float]:
    """Return the cosine and the sine, by Taylor series about the nearest multiple of 180°."""
    rounded = degrees * (1 / 180) + _ROUNDER
    half_turns = rounded - _ROUNDER
    x = math.radians(degrees - 180.0 * half_turns)
    is_odd = np.float64(rounded).view(np.int64) & 1  # the lowest bit of half_turns
    sign = -1.0 if is_odd else 1.0  # each half turn negates both the cosine and the sine
    return sign * _polynomial(_COS, x * x), sign * x * _polynomial(_SIN, x * x)


@register_jitable
def _polynomial(c: tuple[float, ...], x: float) -> float:
    """Return c[0] x^10 + c[1] x^9 + ... + c[10], in two halves that the processor can overlap."""
    x2 = x * x
    even = c[0]
    for index in range(2, 11, 2):
        even = even * x2 + c[index]
    odd = c[1]
    for index in range(3, 11, 2):
        odd = odd * x2 + c[index]
    return even + x * odd
