"""The names and bounds that a user gives to inputs, outputs, parameters and behaviours."""

from collections.abc import Iterable, Mapping
from typing import Any

from neat_novelty.base.numbers import LARGEST
from neat_novelty.base.rules import is_listing
from neat_novelty.errors import InputError


def as_plain(given: Any) -> Any:
    """Return a count or some names as Python's own number or list. Anything else stays as it is."""
    if isinstance(given, range):
        return [str(label) for label in given]
    if hasattr(given, "tolist"):  # an array, or one of NumPy's numbers
        return given.tolist()
    return list(given) if is_listing(given) else given


def as_labels(given: Any, what: str) -> tuple[str, ...]:
    """Return the names of a network's inputs or outputs, which may be classes 0, 1, 2 and so on."""
    # Other numbers are refused, as a shape such as (4,) would silently give one input.
    if isinstance(given, list) and list(map(str, given)) == as_plain(range(len(given))):
        given = range(len(given))
    return as_names(given, what, ", or a count")


def as_names(given: object, what: str, otherwise: str = "") -> tuple[str, ...]:
    given = as_plain(given)
    if isinstance(given, set | frozenset):
        raise InputError(f"{what} is a set, which has no order. Give the names as a list: [...]")
    names = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (None,)
    if not all(isinstance(name, str) and name.strip() and name.isprintable() for name in names):
        raise InputError(f"{what} must be a list of names{otherwise}, not {given!r:.60}")
    if len(set(names)) < len(names):
        raise InputError(f"{what} has a name twice. Give each its own.")
    return tuple(map(str, names))


def as_range(given: Any, what: str) -> tuple[float, float]:
    if isinstance(given, range) and given:
        given = (given[0], given[-1])
    try:
        low, high = (0, 0) if isinstance(given, str | set) else map(float, given)
    except (TypeError, ValueError, OverflowError):
        low = high = 0
    if not 0 < high - low < LARGEST:
        raise InputError(
            f"{what} needs two finite bounds (below 1e150), the lower first, as in (-10, 10), "
            f"not {given!r:.60}"
        )
    return low, high


def as_bounds(
    behavior: object, what: str = "Task's behavior"
) -> dict[str, tuple[float, float] | None]:
    """From a list of names, or a dict of each name's (low, high)."""
    otherwise = ', or a dict with bounds such as {"x": (-5, 5)}'
    bounds = dict.fromkeys(as_names(behavior, what, otherwise))
    for name, given in behavior.items() if isinstance(behavior, Mapping) else ():
        if given is not None:
            bounds[name] = as_range(given, f"{what} {name!r}")
    return bounds


def as_ranges(parameters: object) -> dict[str, tuple[float, float]]:
    """From a dict of each parameter's (low, high)."""
    if not (isinstance(parameters, Mapping) and all(isinstance(key, str) for key in parameters)):
        raise InputError(
            'parameters must be a count, or a dict of names and ranges such as {"kp": (0, 10)}, '
            f"not {parameters!r:.60}"
        )
    names = as_names(list(parameters), "The keys of parameters")
    return {name: as_range(parameters[name], f"The parameter {name!r}") for name in names}
