"""neat-python's activation and aggregation functions, in the three forms that need no numba.

- On single numbers, for interpreted.py. These are neat-python's own functions.
- On NumPy arrays, for cppn.py and substrate.py. NumPy's last digits may differ from Python's.
- As source text, for export.py, whose modules cannot import this package.

The fourth form is in compiled.py, since the lab imports this module and must not load numba.
Every form copies its constants, such as the sigmoid's slope of 5, from `neat.activations`.
"""

import math
import operator
import sys
from collections.abc import Callable
from functools import cache, reduce

import numpy as np

from neat_novelty.errors import require_neat
from neat_novelty.networks.opcodes import LARGEST
from neat_novelty.networks.topology import Functions

# On single numbers.

_BOUNDED = ("sigmoid", "tanh", "sin", "gauss")  # these never leave -1..1


@cache
def load_scalar_functions() -> tuple[Functions, Functions]:
    """Return neat-python's activations and aggregations by name, made to match compiled.py."""
    require_neat()
    from neat.activations import ActivationFunctionSet
    from neat.aggregations import AggregationFunctionSet

    activations = ActivationFunctionSet().functions
    for name, function in activations.items():
        if name not in _BOUNDED:
            activations[name] = _keep_finite(function)
    aggregations = AggregationFunctionSet().functions
    if sys.version_info >= (3, 12):  # from 3.12, `sum` rounds differently from compiled code
        aggregations["sum"] = _sum_in_order
        aggregations["mean"] = lambda terms: _sum_in_order(terms) / max(1, len(terms))
    return activations, aggregations


def _keep_finite(activation: Callable[[float], float]) -> Callable[[float], float]:
    """Wrap an activation function so that it stays within ±LARGEST, and gives 0 for NaN."""

    def finite_activation(z: float) -> float:
        try:
            output = activation(z)
        except OverflowError:
            # Only a square or a cube overflows. Find the result's sign by trying 1 or -1 for z.
            sign = activation(math.copysign(1, z))
            return math.copysign(LARGEST, sign)
        if output != output:  # true only of NaN, and faster than math.isnan
            return 0.0
        return max(-LARGEST, min(LARGEST, output))

    return finite_activation


def _sum_in_order(terms: list[float]) -> float:
    return reduce(operator.add, terms, 0.0)  # ((0.0 + a) + b) + c


# On NumPy arrays, with the same slopes and limits.

ArrayFunction = Callable[[np.ndarray], np.ndarray]


def _clip(z: np.ndarray, limit: float) -> np.ndarray:
    return np.maximum(-limit, np.minimum(limit, z))  # faster than np.clip on small arrays


def _elu(z: np.ndarray, alpha: float = 1.0) -> np.ndarray:
    """Return the exponential linear unit: z where it is positive, or else alpha * (e**z - 1)."""
    return np.where(z > 0, z, alpha * np.expm1(np.minimum(z, 0)))


def _maxabs(terms: np.ndarray) -> np.ndarray:
    """Return the number that is furthest from 0 in each column."""
    best_rows = np.abs(terms).argmax(axis=0)
    # Two index arrays are read in pairs: best_rows of [2, 0] picks terms[2, 0] and terms[0, 1].
    return terms[best_rows, np.arange(len(best_rows))]


ARRAY_ACTIVATIONS: dict[str, ArrayFunction] = {
    "sigmoid": lambda z: 1 / (1 + np.exp(-_clip(5 * z, 60))),
    "tanh": lambda z: np.tanh(2.5 * z),
    "sin": lambda z: np.sin(_clip(5 * z, 60)),
    "gauss": lambda z: np.exp(-5 * _clip(z, 3.4) ** 2),
    "relu": lambda z: np.maximum(z, 0),
    "elu": _elu,
    "lelu": lambda z: np.where(z > 0, z, 0.005 * z),
    "selu": lambda z: 1.0507009873554805 * _elu(z, 1.6732632423543772),
    "softplus": lambda z: 0.2 * np.log1p(np.exp(_clip(5 * z, 60))),
    "identity": lambda z: z,
    "clamped": lambda z: _clip(z, 1),
    "inv": lambda z: np.divide(1, z, out=np.zeros_like(z), where=z != 0),
    "log": lambda z: np.log(np.maximum(z, 1e-7)),
    "exp": lambda z: np.exp(_clip(z, 60)),
    "abs": np.abs,
    "hat": lambda z: np.maximum(0, 1 - np.abs(z)),
    "square": lambda z: _clip(np.square(z), LARGEST),
    "cube": lambda z: _clip(z * z * z, LARGEST),
}
# Each takes a row of terms for each incoming link, and reduces each column to one number.
ARRAY_AGGREGATIONS: dict[str, ArrayFunction] = {
    "sum": np.add.reduce,
    "product": np.multiply.reduce,
    "max": np.maximum.reduce,
    "min": np.minimum.reduce,
    "maxabs": _maxabs,
    "median": lambda terms: np.median(terms, axis=0),
    "mean": lambda terms: terms.mean(axis=0),
}


# As source text: each function's signature, and the expression that it returns.
# These match compiled.py and ctrnn.py to the last bit. A formula may call only the functions that
# are listed after it, because export.py finds what a module needs in one pass.
SOURCE_FORMULAS = {
    "sigmoid(z)": "1 / (1 + math.exp(-clip(5 * z, 60.0)))",
    "tanh(z)": "math.tanh(clip(2.5 * z, 60.0))",
    "sin(z)": "math.sin(clip(5 * z, 60.0))",
    "gauss(z)": "math.exp(-5 * clip(z, 3.4) ** 2)",
    "relu(z)": "finite(max(0.0, z))",
    "selu(z)": "finite(1.0507009873554805 * z if z > 0 else 1.7580993408473766 * elu(z))",
    "elu(z)": "finite(z if z > 0 else math.exp(z) - 1)",
    "lelu(z)": "finite(z if z > 0 else 0.005 * z)",
    "softplus(z)": "0.2 * math.log(1 + math.exp(clip(5 * z, 60.0)))",
    "identity(z)": "finite(z)",
    "clamped(z)": "clip(z, 1.0)",
    "inv(z)": "finite(1 / z) if z else 0.0",
    "log(z)": "finite(math.log(max(1e-7, z)))",
    "exp(z)": "math.exp(clip(z, 60.0))",
    "abs(z)": "finite(math.fabs(z))",
    "hat(z)": "max(0.0, 1 - math.fabs(z))",
    "square(z)": "finite(finite(z) ** 2)",
    "cube(z)": "finite(finite(z) ** 3)",
    "mean_of(*terms)": "sum_of(*terms) / max(1, len(terms))",
    # From Python 3.12, `sum` rounds in another way.
    "sum_of(*terms)": "functools.reduce(operator.add, terms, 0.0)",
    "product_of(*terms)": "math.prod(terms, start=1.0)",
    "max_of(*terms)": "max(terms, default=0.0)",
    "min_of(*terms)": "min(terms, default=0.0)",
    "maxabs_of(*terms)": "max(terms, key=math.fabs, default=0.0)",
    "median_of(*terms)": "statistics.median(terms or [0.0])",
    "lag(value, time_constant, goal)": "value - math.expm1(-STEP / time_constant) * (goal - value)",
    "finite(z)": f"0.0 if math.isnan(z) else clip(z, {LARGEST})",
    "clip(z, limit)": "max(-limit, min(limit, z))",
}
