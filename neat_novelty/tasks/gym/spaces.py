"""An environment's observations as a network's inputs, and a network's outputs as its action.

An observation is flattened, with each discrete part as one-hot inputs. A part that is no fixed
count of numbers, such as MiniGrid's mission, is left out. By default a number is used as it is if
its largest size in 500 random steps is from 0.5 to 8, and is otherwise divided by that size,
rounded up to a power of two. One that varies little and stays far from zero is centred first.

An output's range is 0..1 if its activation is never negative, and otherwise -1..1. A MultiBinary
is 1 above the middle of that range. A Box without bounds gets the sigmoid undone, which reaches
about ±35, and one with a single bound is measured from it. Each part of a Tuple or a Dict has its
own outputs, in the space's order.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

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
    """Observations as a flat list of numbers, and each way to scale those.

    `random_play(flat, steps)` supplies the observations that they are measured on.
    """

    def __init__(self, space: Any, name: str, random_play: Callable[[Reader, int], tuple]) -> None:
        self.space, leaves = space, dict(_leaves(space))
        self.left_out = [f"observation{path}" for path, part in leaves.items() if not _size(part)]
        kept = spaces.Tuple(part for part in leaves.values() if _size(part))
        self.count = _size(kept)
        if not self.count:
            raise InputError(
                f"{name}: its observations ({type(self.space).__name__}) are not a vector of "
                "fixed length, which a network needs. Make one with a TransformObservation wrapper."
            )
        if self.count > MOST_NUMBERS:
            raise InputError(
                f"{name}: an observation has {self.count:,} numbers, and the limit is "
                f"{MOST_NUMBERS:,}. Leave out or shrink any image with a wrapper."
            )
        self.discrete = all(isinstance(part, spaces.Discrete) for part in kept)
        box: Any = spaces.flatten_space(kept)
        low, high = box.low.astype(float), box.high.astype(float)
        bounded = (np.abs(low) <= HUGE) & (np.abs(high) <= HUGE)
        low, high = np.where(bounded, low, 0.0), np.where(bounded, high, 0.0)
        seen, _ = random_play(_flattener(space), _TRIAL_STEPS)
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


def _parts(space: spaces.Tuple | spaces.Dict) -> Iterable[tuple[Any, Any]]:
    """Each part, after the index or the key that picks it out."""
    return space.items() if isinstance(space, spaces.Dict) else enumerate(space)


def _leaves(space: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """The innermost parts, each after a path such as `['arm'][0]`."""
    if isinstance(space, spaces.Tuple | spaces.Dict):
        for key, part in _parts(space):
            yield from _leaves(part, f"{path}[{key!r}]")
    else:
        yield path, space


def _size(space: Any) -> int:
    """How many numbers Gymnasium flattens it to, or 0 if there is no such fixed number."""
    try:
        return spaces.flatdim(space)
    except (ValueError, NotImplementedError):
        return 0


def _flattener(space: Any) -> Reader:
    """As `spaces.flatten`, but quicker for the usual spaces, and without parts of no fixed size."""
    if isinstance(space, spaces.Box | spaces.MultiBinary):
        return lambda observation: np.asarray(observation).ravel().tolist()
    if isinstance(space, spaces.Tuple | spaces.Dict):
        parts = [(key, _flattener(part)) for key, part in _parts(space)]

        def joined(observation: Any) -> list[float]:
            numbers = []
            for key, flat in parts:
                numbers += flat(observation[key])
            return numbers

        return joined
    if not _size(space):
        return lambda observation: []
    return lambda observation: np.asarray(spaces.flatten(space, observation)).tolist()


class Actions:
    """An action space, and how many outputs it needs."""

    def __init__(self, space: Any, name: str) -> None:
        kinds = (spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary, spaces.Box)
        for path, part in _leaves(space):
            if not isinstance(part, kinds):
                raise InputError(
                    f"{name}: its actions{path} are a {type(part).__name__}, which a network "
                    "cannot give. Offer a Discrete or a Box instead, with an ActionWrapper."
                )
        self.space, self.count = space, _size(space)
        if not 1 <= self.count <= MOST_NUMBERS:
            raise InputError(
                f"{name}: an action needs {self.count:,} outputs, and a network has 1 to "
                f"{MOST_NUMBERS:,}. Choose another environment."
            )

    def chooser(self, activations: Sequence[str], clipped: bool = False) -> Chooser:
        """A function from outputs to an action, given each output's activation function."""
        return _chooser(self.space, ["sigmoid"] * self.count if clipped else activations, clipped)


def _chooser(space: Any, activations: Sequence[str], clipped: bool) -> Chooser:
    if isinstance(space, spaces.Discrete):
        start = int(space.start)
        return lambda outputs: start + outputs.index(max(outputs))
    if isinstance(space, spaces.Tuple | spaces.Dict):
        parts, own = [], slice(0)
        for key, part in _parts(space):  # each takes the next of the outputs
            own = slice(own.stop, own.stop + _size(part))
            parts.append((key, own, _chooser(part, activations[own], clipped)))
        if isinstance(space, spaces.Dict):
            return lambda outputs: {key: choose(outputs[own]) for key, own, choose in parts}
        return lambda outputs: tuple([choose(outputs[own]) for _, own, choose in parts])
    if isinstance(space, spaces.MultiDiscrete):
        choices = zip(space.nvec.ravel(), space.start.ravel())
        each = spaces.Tuple(spaces.Discrete(n, start=start) for n, start in choices)
        numbers = _chooser(each, activations, clipped)
    else:
        box: Any = spaces.flatten_space(space)  # of a MultiBinary, whole numbers from 0 to 1
        bounds = zip(activations, box.low.tolist(), box.high.tolist())
        dials = [_dial(*each, space.dtype, clipped) for each in bounds]

        def numbers(outputs: list[float]) -> list:
            return [dial(output) for dial, output in zip(dials, outputs)]

    dtype, shape = space.dtype, space.shape
    if len(shape) == 1:
        return lambda outputs: np.array(numbers(outputs), dtype)
    return lambda outputs: np.array(numbers(outputs), dtype).reshape(shape)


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
