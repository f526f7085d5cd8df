"""Checks for the names and bounds that a user gives to inputs, outputs, parameters and behaviours.

In each function, `subject` names the argument that is being checked. Error messages start with it.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from numbers import Number
from typing import Any

from neat_novelty.base.numbers import LARGEST
from neat_novelty.base.rules import is_listing
from neat_novelty.base.space import Bounds, NamedBounds
from neat_novelty.errors import InputError


def to_builtin(value: Any) -> Any:
    """Convert a count to a Python number, or a sequence of names to a list.

    Any other value is returned unchanged.
    """
    if isinstance(value, range):
        return [str(label) for label in value]
    if hasattr(value, "tolist"):  # an array, or one of NumPy's numbers
        return value.tolist()
    return list(value) if is_listing(value) else value


def parse_labels(value: Any, subject: str) -> tuple[str, ...]:
    """Return the names of a network's inputs or outputs, or () if the value is just a count."""
    if isinstance(value, Number):
        return ()
    # A classifier's labels [0, 1, 2, ...] may serve as names. Any other list of numbers is refused,
    # because an array's shape such as (4,) would otherwise mean one input that is named "4".
    if isinstance(value, list):
        class_numbers = [str(number) for number in range(len(value))]
        if [str(label) for label in value] == class_numbers:
            value = class_numbers
    return _parse_names(value, subject, ", or a count")


def _parse_names(value: Any, subject: str, alternative: str = "") -> tuple[str, ...]:
    """Return a sequence of distinct names as a tuple, or raise an InputError.

    `alternative` tells the user what else they may give in place of names.
    """
    value = to_builtin(value)
    if isinstance(value, set | frozenset):
        raise InputError(f"{subject} is a set, which has no order. Give the names as a list: [...]")
    is_sequence = isinstance(value, Iterable) and not isinstance(value, str)
    names = tuple(value) if is_sequence else ()
    if not is_sequence or not all(map(_is_name, names)):
        raise InputError(f"{subject} must be a list of names{alternative}, not {value!r:.60}")
    if len(set(names)) < len(names):
        raise InputError(f"{subject} has a name twice. Give each its own.")
    return tuple(map(str, names))


def _is_name(value: object) -> bool:
    return isinstance(value, str) and value.strip() != "" and value.isprintable()


def _parse_range(value: Any, subject: str) -> Bounds:
    """Return a pair of numbers, or the ends of a `range`, as (low, high). Refuse anything else."""
    if isinstance(value, range) and value:
        value = (value[0], value[-1])
    if not isinstance(value, str | set):
        with suppress(TypeError, ValueError, OverflowError):  # the error below explains these
            low, high = map(float, value)
            if 0 < high - low < LARGEST:
                return low, high
    raise InputError(
        f"{subject} needs two finite bounds (below 1e150), the lower first, as in (-10, 10), "
        f"not {value!r:.60}"
    )


def as_bounds(behavior: object, subject: str = "Task's behavior") -> NamedBounds:
    """Return a dict from each name in a behaviour to its (low, high), or to None if unbounded.

    `behavior` is either a list of names, or a dict from each name to its bounds.
    """
    names = _parse_names(behavior, subject, ', or a dict with bounds such as {"x": (-5, 5)}')
    bounds: dict = dict.fromkeys(names, None)
    if isinstance(behavior, Mapping):
        for name, pair in behavior.items():
            if pair is not None:
                bounds[name] = _parse_range(pair, f"{subject} {name!r}")
    return bounds


def parse_ranges(parameters: object) -> dict[str, Bounds]:
    """Check and return a dict from each parameter's name to its (low, high)."""
    if not isinstance(parameters, Mapping) or not all(isinstance(key, str) for key in parameters):
        raise InputError(
            'parameters must be a count, or a dict of names and ranges such as {"kp": (0, 10)}, '
            f"not {parameters!r:.60}"
        )
    names = _parse_names(list(parameters), "The keys of parameters")
    return {name: _parse_range(parameters[name], f"The parameter {name!r}") for name in names}
