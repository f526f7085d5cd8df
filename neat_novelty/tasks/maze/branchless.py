"""The sigmoid, sine and cosine as plain arithmetic. A call to the C library stops vectorising.

Each is within a few units in the last place of the library's result.
"""

import math

import numpy as np
from numba.extending import register_jitable

from neat_novelty.tasks.maze.plain import clamp

_ROUND = 1.5 * 2.0**52  # adding this rounds to a whole number, which lands in the lowest bits
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # k * high is exact
_SIN = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(10, -1, -1))
_COS = tuple((-1) ** n / math.factorial(2 * n) for n in range(10, -1, -1))


@register_jitable(error_model="numpy")
def sigmoid(z: float) -> float:
    """neat-python's 1 / (1 + exp(-5z)), where exp(x) = 2**k * exp(r) and exp(r) is Padé's [6/6]."""
    x = clamp(-5.0 * z, -60.0, 60.0)
    rounded = x * (1 / math.log(2)) + _ROUND
    k = rounded - _ROUND
    r = x - k * _LN2_HIGH - k * _LN2_LOW
    power = np.int64((np.float64(rounded).view(np.int64) + 1023) << 52).view(np.float64)
    r2 = r * r
    even = ((r2 + 840.0) * r2 + 75600.0) * r2 + 665280.0
    odd = ((42.0 * r2 + 10080.0) * r2 + 332640.0) * r
    return (even - odd) / (even - odd + power * (even + odd))


@register_jitable(error_model="numpy")
def cos_sin(degrees: float) -> tuple[float, float]:
    """Taylor series about the nearest multiple of 180 degrees."""
    rounded = degrees * (1 / 180) + _ROUND
    x = (degrees - 180.0 * (rounded - _ROUND)) * (math.pi / 180)
    sign = -1.0 if np.float64(rounded).view(np.int64) & 1 else 1.0
    return sign * _series(_COS, x * x), sign * x * _series(_SIN, x * x)


@register_jitable
def _series(c: tuple[float, ...], x: float) -> float:
    """A polynomial of 11 terms, highest first, in two halves that the processor can overlap."""
    x2 = x * x
    even = ((((c[0] * x2 + c[2]) * x2 + c[4]) * x2 + c[6]) * x2 + c[8]) * x2 + c[10]
    odd = (((c[1] * x2 + c[3]) * x2 + c[5]) * x2 + c[7]) * x2 + c[9]
    return even + x * odd
