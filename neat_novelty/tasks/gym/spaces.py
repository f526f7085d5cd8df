"""Turning an environment's observations into a network's inputs, and its outputs into actions.

An observation is flattened, with each discrete part as one-hot inputs. A part with no fixed count
of numbers, such as MiniGrid's mission text, is left out. By default a number is used as it is if
its largest size in 500 random steps is from 0.5 to 8. Otherwise it is divided by that size, rounded
up to a power of two. A number that varies little and stays far from zero is centred first.

An output's range is 0..1 if its activation is never negative, and otherwise -1..1. A MultiBinary
action is 1 above the middle of that range. For a Box with no bounds, the sigmoid is undone, which
gives about -35 to 35. For a Box with one bound, the action is a distance from that bound. Each part
of a Tuple or a Dict has its own outputs, in the space's order.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from neat_novelty.errors import InputError
from neat_novelty.networks.topology import UNNAMED, Names
from neat_novelty.tasks.gym.episodes import Flatten, play_randomly

_MAX_NUMBERS = 1_000  # in an observation, or in the outputs for an action
_HUGE = 1e6  # with the settings "bounds" and "clipped", a bound beyond this counts as none
_MEASURING_STEPS = 500
# A network can use numbers as they are if their size is between these.
_MIN_USABLE_SIZE = 0.5
_MAX_USABLE_SIZE = 8.0
_FEW_NUMBERS = 16  # for up to this many numbers, plain Python does the scaling faster than NumPy
# These activations' outputs are read from 0 to 1, and any other's from -1 to 1.
_NEVER_NEGATIVE = {"sigmoid", "gauss", "hat", "relu", "softplus", "abs", "square", "exp"}
_SQUASHING = {"sigmoid", "gauss", "hat", "tanh", "sin", "clamped"}  # their outputs are bounded
_EPSILON = 1e-15  # how near to 0 or 1 a fraction may come, where its logarithm is taken
# What the numbers of Gymnasium's control tasks mean, which a space does not say.
_CAR_INPUTS = ("position", "velocity")
_KNOWN_NAMES = {
    "CartPoleEnv": Names(
        ("cart position", "cart velocity", "pole angle", "pole velocity"), ("left", "right")
    ),
    "MountainCarEnv": Names(_CAR_INPUTS, ("left", "coast", "right")),
    "Continuous_MountainCarEnv": Names(_CAR_INPUTS, ("force",)),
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

Composite = spaces.Tuple | spaces.Dict  # a space that is made of other spaces
Decoder = Callable[[list[float]], Any]  # from a network's outputs to an action
Scaling = tuple[np.ndarray, np.ndarray]  # a centre to subtract from each number, and a divisor


class Observations:
    """Observations turns an environment's observations into a network's inputs."""

    def __init__(self, env: Any, name: str) -> None:
        self.space = env.observation_space
        self.left_out = []  # the names of the parts that have no fixed count of numbers
        parts = []
        for path, part in _walk_leaves(self.space):
            if _count_numbers(part):
                parts.append(part)
            else:
                self.left_out.append(f"observation{path}")
        usable_space = spaces.Tuple(parts)
        self.count = _count_numbers(usable_space)
        if not self.count:
            raise InputError(
                f"{name}: its observations ({type(self.space).__name__}) are not a vector of "
                "fixed length, which a network needs. Make one with a TransformObservation wrapper."
            )
        if self.count > _MAX_NUMBERS:
            raise InputError(
                f"{name}: an observation has {self.count:,} numbers, and the limit is "
                f"{_MAX_NUMBERS:,}. Leave out or shrink any image with a wrapper."
            )
        self.is_discrete = all(isinstance(part, spaces.Discrete) for part in parts)
        samples, _ = play_randomly(env, _make_flattener(self.space), _MEASURING_STEPS)
        self._scalings = _find_scalings(spaces.flatten_space(usable_space), samples)

    def make_encoder(self, scaling: str = "raw") -> Flatten:
        """Return a function from an observation to a new list or array of its scaled numbers."""
        centres, scales = self._scalings[scaling]
        if self.count > _FEW_NUMBERS and isinstance(self.space, spaces.Box):
            return lambda observation: (np.ravel(observation) - centres) / scales
        flatten = _make_flattener(self.space)
        changes = []  # only for the numbers that scaling alters
        for index, (centre, scale) in enumerate(zip(centres.tolist(), scales.tolist())):
            if centre != 0 or scale != 1:
                changes.append((index, centre, scale))

        def flatten_and_scale(observation: Any) -> list[float]:
            numbers = flatten(observation)
            for index, centre, scale in changes:
                numbers[index] = (numbers[index] - centre) / scale
            return numbers

        return flatten_and_scale if changes else flatten


def _find_scalings(box: Any, samples: np.ndarray) -> dict[str, Scaling]:
    """Return the scaling for each choice of the `observations` setting.

    `box` has each number's declared bounds, and `samples` has a row for each observation seen.
    """
    low = box.low.astype(float)
    high = box.high.astype(float)
    is_bounded = (abs(low) <= _HUGE) & (abs(high) <= _HUGE)
    # A number without bounds gets 0 for both, so its centre and its declared size are 0.
    low = np.where(is_bounded, low, 0.0)
    high = np.where(is_bounded, high, 0.0)
    half_range = np.where(high > low, (high - low) / 2, 1.0)
    sampled_size = _round_up_to_power_of_two(abs(samples).max(axis=0))
    return {
        "measured": _measure_scaling(samples, declared_size=np.maximum(-low, high)),
        "bounds": ((low + high) / 2, np.where(is_bounded, half_range, sampled_size)),
        "raw": (np.zeros_like(low), np.ones_like(low)),
    }


def _measure_scaling(samples: np.ndarray, declared_size: np.ndarray) -> Scaling:
    """Return a centre and a scale that bring each column of the samples to a usable size."""
    low = samples.min(axis=0)
    high = samples.max(axis=0)
    middle = (low + high) / 2
    half_range = (high - low) / 2
    # Centre a number that varies little and stays far from zero, such as a temperature in kelvin.
    needs_centring = (half_range > 0) & (abs(middle) > 8 * half_range)
    size = np.where(needs_centring, half_range, np.maximum(-low, high))
    # Declared bounds are often far too wide, so use them only for a number that was always 0.
    size = np.where(size > 0, size, declared_size)
    is_usable = (size > _MIN_USABLE_SIZE) & (size <= _MAX_USABLE_SIZE)
    scale = np.where(is_usable, 1.0, _round_up_to_power_of_two(size))
    # Each centre is rounded to a whole multiple of its scale.
    centre = np.where(needs_centring, np.round(middle / scale) * scale, 0.0)
    return centre, scale


def _round_up_to_power_of_two(sizes: np.ndarray) -> np.ndarray:
    """Round each size up to a power of two, which hides tiny differences between machines."""
    sizes = np.where(sizes > 1e-9, sizes, 1.0)  # a number that is always zero is left unscaled
    return 2 ** np.ceil(np.log2(sizes))


def _list_parts(space: Composite) -> Iterable[tuple[Any, Any]]:
    """Return a (key, part) pair for each part of a Dict, or (index, part) for a Tuple."""
    return space.items() if isinstance(space, spaces.Dict) else enumerate(space)


def _walk_leaves(space: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Yield (path, part) for each innermost part of the space. A path looks like `['arm'][0]`."""
    if isinstance(space, Composite):
        for key, part in _list_parts(space):
            yield from _walk_leaves(part, f"{path}[{key!r}]")
    else:
        yield path, space


def _count_numbers(space: Any) -> int:
    """Return how many numbers Gymnasium flattens the space to, or 0 if that is not fixed."""
    try:
        return spaces.flatdim(space)
    except (ValueError, NotImplementedError):
        return 0


def _make_flattener(space: Any) -> Callable[[Any], list[float]]:
    """Return a quicker form of `spaces.flatten`. It skips any part that has no fixed size."""
    if isinstance(space, spaces.Box | spaces.MultiBinary):
        return lambda observation: np.asarray(observation).ravel().tolist()
    if isinstance(space, Composite):
        flatteners = [(key, _make_flattener(part)) for key, part in _list_parts(space)]

        def flatten_parts(observation: Any) -> list[float]:
            numbers = []
            for key, flatten in flatteners:
                numbers += flatten(observation[key])
            return numbers

        return flatten_parts
    if not _count_numbers(space):
        return lambda observation: []
    return lambda observation: np.asarray(spaces.flatten(space, observation)).tolist()


class Actions:
    """Actions turns a network's outputs into an environment's action."""

    def __init__(self, space: Any, name: str) -> None:
        supported = (spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary, spaces.Box)
        for path, part in _walk_leaves(space):
            if not isinstance(part, supported):
                raise InputError(
                    f"{name}: its actions{path} are a {type(part).__name__}, which a network "
                    "cannot give. Offer a Discrete or a Box instead, with an ActionWrapper."
                )
        self.space = space
        self.count = _count_numbers(space)  # the number of outputs that a network needs
        if not 1 <= self.count <= _MAX_NUMBERS:
            raise InputError(
                f"{name}: an action needs {self.count:,} outputs, and a network has 1 to "
                f"{_MAX_NUMBERS:,}. Choose another environment."
            )

    def make_decoder(self, activations: Sequence[str], clipped: bool = False) -> Decoder:
        """Return a function from outputs to an action, given each output's activation function."""
        if clipped:  # then every output is read from 0 to 1, as a sigmoid's is
            activations = ["sigmoid"] * self.count
        return _make_decoder(self.space, activations, clipped)


def _make_decoder(space: Any, activations: Sequence[str], clipped: bool) -> Decoder:
    """Return a function from outputs to an action of this space."""
    if isinstance(space, spaces.Discrete):
        first_action = int(space.start)  # each action has an output, and the largest output wins
        return lambda outputs: first_action + outputs.index(max(outputs))
    if not isinstance(space, Composite):
        return _make_array_decoder(space, activations, clipped)

    # The parts of a Tuple or a Dict take their outputs in turn.
    parts = []
    start = 0
    for key, part in _list_parts(space):
        span = slice(start, start + _count_numbers(part))
        parts.append((key, span, _make_decoder(part, activations[span], clipped)))
        start = span.stop
    if isinstance(space, spaces.Dict):
        return lambda outputs: {key: decode(outputs[span]) for key, span, decode in parts}
    return lambda outputs: tuple([decode(outputs[span]) for _, span, decode in parts])


def _make_array_decoder(space: Any, activations: Sequence[str], clipped: bool) -> Decoder:
    """Return the decoder of a MultiDiscrete, a MultiBinary or a Box, whose actions are arrays."""
    dtype = space.dtype
    shape = space.shape
    if isinstance(space, spaces.MultiDiscrete):  # decode it as a Tuple of Discrete spaces
        choices = zip(space.nvec.ravel(), space.start.ravel())
        discretes = [spaces.Discrete(count, start=start) for count, start in choices]
        decode_flat = _make_decoder(spaces.Tuple(discretes), activations, clipped)
    else:
        box: Any = spaces.flatten_space(space)  # a MultiBinary gives whole numbers from 0 to 1
        converters = [
            _make_converter(activation, low, high, dtype, clipped)
            for activation, low, high in zip(activations, box.low.tolist(), box.high.tolist())
        ]

        def decode_flat(outputs: list[float]) -> list:
            return [convert(output) for convert, output in zip(converters, outputs)]

    if len(shape) == 1:  # the usual case, which saves a reshape at every step
        return lambda outputs: np.array(decode_flat(outputs), dtype)
    return lambda outputs: np.array(decode_flat(outputs), dtype).reshape(shape)


def _find_largest_value(dtype: np.dtype) -> float:
    """Return the largest number of this type, or of its 32-bit form if that is smaller."""
    if dtype.kind != "f":
        return np.iinfo(np.int32).max
    float_type = dtype if dtype.itemsize < 4 else np.float32
    return float(np.finfo(float_type).max)


def _make_converter(
    activation: str, low: float, high: float, dtype: np.dtype, clipped: bool
) -> Callable[[float], float]:
    """Return a function from one output to one number of a Box, which lies from low to high."""
    # Environments write "no bound" as infinity, or as their largest number.
    largest = _find_largest_value(dtype)
    largest_bound = _HUGE if clipped else math.nextafter(largest, 0)  # just below `largest`
    has_low = abs(low) <= largest_bound
    has_high = abs(high) <= largest_bound
    min_output = 0.0 if activation in _NEVER_NEGATIVE else -1.0
    output_range = 1 - min_output
    action_range = high - low
    # An action with only one bound is a distance from it, in units that grow with the bound.
    bound = low if has_low else high
    unit = 1 if clipped else max(1, abs(bound))

    def interpolate(output: float) -> float:
        """Map the output's range linearly onto the action's two bounds."""
        value = low + (output - min_output) / output_range * action_range
        if value > high:
            return high
        return value if value > low else low  # NaN gives low too

    def unsquash(output: float) -> float:
        """Stretch a bounded output over an endless range, by taking logarithms."""
        fraction = (output - min_output) / output_range
        fraction = min(1 - _EPSILON, max(_EPSILON, fraction))
        upward = -math.log1p(-fraction)  # runs from 0 to infinity
        downward = math.log(fraction)  # runs from minus infinity to 0
        if has_low:
            value = low + upward * unit
        elif has_high:
            value = high + downward * unit
        else:
            value = upward + downward  # the inverse of the sigmoid
        return min(high, max(low, value))

    def offset(output: float) -> float:
        """Use an unbounded output as it is, measured from the action's bound if there is one."""
        if has_low:
            output = low + output
        elif has_high:
            output = high - output
        return min(high, largest, max(low, -largest, output))  # within the bounds and the dtype

    if has_low and has_high:
        convert = interpolate
    elif activation in _SQUASHING:
        convert = unsquash
    else:
        convert = offset
    if dtype.kind == "f":
        return convert
    return lambda output: round(convert(output))


def find_names(entry_point: str, inputs: int, outputs: int) -> Names:
    """Return the names of the inputs and outputs, if this is one of Gymnasium's control tasks.

    An entry point looks like "gymnasium.envs.classic_control.cartpole:CartPoleEnv".
    """
    module, _, class_name = entry_point.partition(":")
    if not module.startswith("gymnasium.envs."):
        return UNNAMED
    names = _KNOWN_NAMES.get(class_name, UNNAMED)
    # An environment's options may change the number of inputs or outputs. Then drop those names.
    return Names(
        names.inputs if len(names.inputs) == inputs else (),
        names.outputs if len(names.outputs) == outputs else (),
    )
