"""A network's outputs as an environment's action."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from neat_novelty.errors import InputError
from neat_novelty.tasks.gym.senses import HUGE, MOST_NUMBERS

# These activations' outputs are read from 0 to 1, and any other's from -1 to 1.
_NEVER_NEGATIVE = {"sigmoid", "gauss", "hat", "relu", "softplus", "abs", "square", "exp"}
_SQUASHING = {"sigmoid", "gauss", "hat", "tanh", "sin", "clamped"}
_EDGE = 1e-15  # how near to 0 or 1 a share may come, where its logarithm is taken

Chooser = Callable[[list[float]], Any]


class Actions:
    """An action space, and how many outputs it needs."""

    def __init__(self, space: Any, name: str) -> None:
        kinds = (spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary, spaces.Box)
        if not isinstance(space, kinds):
            raise InputError(
                f"{name}: its actions are a {type(space).__name__}, and only Discrete, "
                "MultiDiscrete, MultiBinary and Box are supported. Choose another environment."
            )
        self.space: Any = space
        self.count = spaces.flatdim(space)
        if self.count > MOST_NUMBERS:
            raise InputError(
                f"{name}: an action needs {self.count:,} outputs, and the limit is "
                f"{MOST_NUMBERS:,}. Choose another environment."
            )

    def chooser(self, activations: Sequence[str], clipped: bool = False) -> Chooser:
        """A function from outputs to an action, given each output's activation function."""
        space = self.space
        activations = ["sigmoid"] * self.count if clipped else activations
        if isinstance(space, spaces.Discrete):
            start = int(space.start)
            return lambda outputs: start + outputs.index(max(outputs))
        if isinstance(space, spaces.MultiDiscrete):
            sizes, starts = space.nvec.ravel(), space.start.ravel()
            ends = np.cumsum(sizes)
            groups = np.transpose([ends - sizes, ends, starts]).astype(int).tolist()

            def numbers(outputs: list[float]) -> list:
                return [n + outputs.index(max(outputs[a:b]), a) - a for a, b, n in groups]
        else:
            if isinstance(space, spaces.MultiBinary):
                dials = [_switch(name) for name in activations]
            else:
                bounds = zip(activations, space.low.ravel().tolist(), space.high.ravel().tolist())
                dials = [_dial(*each, space.dtype, clipped) for each in bounds]

            def numbers(outputs: list[float]) -> list:
                return [dial(output) for dial, output in zip(dials, outputs)]

        dtype, shape = space.dtype, space.shape
        if len(shape) == 1:
            return lambda outputs: np.array(numbers(outputs), dtype)
        return lambda outputs: np.array(numbers(outputs), dtype).reshape(shape)


def _switch(activation: str) -> Callable[[float], float]:
    middle = 0.5 if activation in _NEVER_NEGATIVE else 0.0
    return lambda output: output > middle


def _dial(
    activation: str, low: float, high: float, dtype: np.dtype, clipped: bool
) -> Callable[[float], float]:
    """A function from one output to one number of a `Box`."""
    if dtype.kind == "f":  # environments write "no bound" as infinity, or as their largest number
        endless = float(np.finfo(dtype if dtype.itemsize < 4 else np.float32).max)
    else:
        endless = np.iinfo(np.int32).max
    has_low, has_high = (abs(end) <= HUGE if clipped else abs(end) < endless for end in (low, high))
    least = 0.0 if activation in _NEVER_NEGATIVE else -1.0
    width, span = 1 - least, high - low

    def bounded(output: float) -> float:
        value = low + (output - least) / width * span
        return high if value > high else value if value > low else low  # which NaN gets too

    def stretched(output: float) -> float:
        """The sigmoid undone, and measured from the bound where there is one."""
        share = min(1 - _EDGE, max(_EDGE, (output - least) / width))
        up, down = -math.log1p(-share), math.log(share)
        if not (has_low or has_high):
            return min(high, max(low, up + down))
        bound, away = (low, up) if has_low else (high, down)
        return min(high, max(low, bound + away * (1 if clipped else max(1, abs(bound)))))

    def direct(output: float) -> float:
        """An activation without a limit needs no stretching."""
        value = low + output if has_low else high - output if has_high else output
        return min(high, endless, max(low, -endless, value))

    dial = bounded if has_low and has_high else stretched if activation in _SQUASHING else direct
    return dial if dtype.kind == "f" else lambda output: round(dial(output))
