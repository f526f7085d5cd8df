"""An environment's observations as a network's inputs, and a network's outputs as its action."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from gymnasium import Env, spaces

from neat_novelty.errors import InputError
from neat_novelty.networks.topology import UNNAMED, Names

MOST_NUMBERS = 1_000
HUGE = 1e6  # under the `bounds` scaling, a bound beyond this counts as none
_TRIAL_STEPS = 500
_ORDINARY = 0.5, 8.0  # the sizes of numbers that a network can use as they are
_FEW = 16  # numbers, which Python scales faster than NumPy does
# These activations' outputs are read from 0 to 1, and any other's from -1 to 1.
_NEVER_NEGATIVE = {"sigmoid", "gauss", "hat", "relu", "softplus", "abs", "square", "exp"}
_SQUASHING = {"sigmoid", "gauss", "hat", "tanh", "sin", "clamped"}
_EDGE = 1e-15  # how near to 0 or 1 a share may come, where its logarithm is taken
# What the numbers of Gymnasium's control tasks mean, which a space does not say.
_CAR = ("position", "velocity")
_KNOWN_NAMES = {
    "CartPoleEnv": Names(
        ("cart position", "cart velocity", "pole angle", "pole velocity"), ("left", "right")
    ),
    "MountainCarEnv": Names(_CAR, ("left", "coast", "right")),
    "Continuous_MountainCarEnv": Names(_CAR, ("force",)),
    "AcrobotEnv": Names(
        ("cos angle 1", "sin angle 1", "cos angle 2", "sin angle 2", "velocity 1", "velocity 2"),
        ("torque -1", "torque 0", "torque +1"),
    ),
    "PendulumEnv": Names(("cos angle", "sin angle", "velocity"), ("torque",)),
    "LunarLander": Names(
        ("x", "y", "x velocity", "y velocity", "angle", "spin", "leg 1 down", "leg 2 down"),
        ("nothing", "left engine", "main engine", "right engine"),
    ),
}

Reader = Callable[[Any], list[float]]
Chooser = Callable[[list[float]], Any]


class Senses:
    """Observations as a flat list of numbers, and each way to scale those."""

    def __init__(self, env: Env, name: str) -> None:
        self.space = env.observation_space
        try:
            self.count = spaces.flatdim(self.space)
        except (ValueError, NotImplementedError):
            raise InputError(
                f"{name}: its observations ({type(self.space).__name__}) are not a vector of "
                "fixed length, which a network needs. Choose another environment."
            ) from None
        if not 1 <= self.count <= MOST_NUMBERS:
            raise InputError(
                f"{name}: an observation has {self.count:,} numbers, and the limit is "
                f"{MOST_NUMBERS:,}. Choose an environment that gives a vector, not an image."
            )
        parts = self.space.spaces if isinstance(self.space, spaces.Tuple) else [self.space]
        self.discrete = all(isinstance(part, spaces.Discrete) for part in parts)
        box: Any = spaces.flatten_space(self.space)
        low, high = box.low.astype(float), box.high.astype(float)
        bounded = (np.abs(low) <= HUGE) & (np.abs(high) <= HUGE)
        low, high = np.where(bounded, low, 0.0), np.where(bounded, high, 0.0)
        seen = np.zeros((1, self.count)) if self.discrete else self._random_play(env)
        half = np.where(high > low, (high - low) / 2, 1.0)
        self._scalings = {  # a centre and a scale for each number
            "measured": _measured(seen, np.maximum(-low, high)),
            "bounds": ((low + high) / 2, np.where(bounded, half, _ceiling(abs(seen).max(axis=0)))),
            "raw": (np.zeros(self.count), np.ones(self.count)),
        }

    def reader(self, scaling: str = "raw") -> Callable[[Any], list[float] | np.ndarray]:
        """A function from an observation to its numbers, which are always a copy."""
        flat, (centre, scale) = _flattener(self.space), self._scalings[scaling]
        changed = np.flatnonzero((centre != 0) | (scale != 1)).tolist()
        if self.count > _FEW and isinstance(self.space, spaces.Box):
            return lambda observation: (np.ravel(observation) - centre) / scale
        changes = list(zip(changed, centre[changed].tolist(), scale[changed].tolist()))

        def scaled(observation: Any) -> list[float]:
            numbers = flat(observation)
            for index, middle, size in changes:
                numbers[index] = (numbers[index] - middle) / size
            return numbers

        return scaled if changes else flat

    def _random_play(self, env: Env) -> np.ndarray:
        """A row for each observation under random actions, the same on every call."""
        flat = _flattener(self.space)
        env.action_space.seed(0)
        seen = [flat(env.reset(seed=0)[0])]
        for _ in range(_TRIAL_STEPS):
            observation, _, terminated, truncated, _ = env.step(env.action_space.sample())
            seen.append(flat(observation))
            if terminated or truncated:
                env.reset()
        return np.nan_to_num(np.array(seen, dtype=float), posinf=0, neginf=0)


def _measured(seen: np.ndarray, declared: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Declared bounds are often far wider than what happens, so they are the last resort."""
    low, high = seen.min(axis=0), seen.max(axis=0)
    middle, half = (low + high) / 2, (high - low) / 2
    offset = (half > 0) & (abs(middle) > 8 * half)  # as a temperature in kelvin is
    size = np.where(offset, half, np.maximum(-low, high))
    size = np.where(size > 0, size, declared)
    ordinary = (size > _ORDINARY[0]) & (size <= _ORDINARY[1])
    scale = np.where(ordinary, 1.0, _ceiling(size))
    return np.where(offset, np.round(middle / scale) * scale, 0.0), scale


def _ceiling(sizes: np.ndarray) -> np.ndarray:
    """The next power of two, so that another machine's rounding gives the same inputs."""
    return 2 ** np.ceil(np.log2(np.where(sizes > 1e-9, sizes, 1.0)))


def _flattener(space: Any) -> Reader:
    """As `spaces.flatten`, which takes longer than a whole step of a simple environment."""
    if isinstance(space, spaces.Box | spaces.MultiBinary):
        return lambda observation: np.asarray(observation).ravel().tolist()
    if isinstance(space, spaces.Discrete):
        count, start = int(space.n), int(space.start)

        def one_hot(observation: int) -> list[float]:
            numbers = [0.0] * count
            numbers[observation - start] = 1.0
            return numbers

        return one_hot
    if isinstance(space, spaces.MultiDiscrete):
        choices = zip(space.nvec.ravel(), space.start.ravel())
        each = _flattener(spaces.Tuple(spaces.Discrete(n, start=start) for n, start in choices))
        return lambda observation: each(np.asarray(observation).ravel().tolist())
    if isinstance(space, spaces.Tuple | spaces.Dict):
        named = space.items() if isinstance(space, spaces.Dict) else enumerate(space)
        parts = [(key, _flattener(part)) for key, part in named]

        def joined(observation: Any) -> list[float]:
            numbers = []
            for key, flat in parts:
                numbers += flat(observation[key])
            return numbers

        return joined
    return lambda observation: np.asarray(spaces.flatten(space, observation)).tolist()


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


def names_of(entry_point: object, inputs: int, outputs: int) -> Names:
    """Those of one of Gymnasium's own environments, where its options have kept their number."""
    module, _, name = str(entry_point).partition(":")
    known = _KNOWN_NAMES.get(name, UNNAMED) if module.startswith("gymnasium.envs.") else UNNAMED
    return Names(*(names * (len(names) == n) for names, n in zip(known, (inputs, outputs))))
