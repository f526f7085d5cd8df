"""The names and bounds that a user gives to inputs, outputs and behaviours."""

import math
from collections.abc import Iterable, Mapping

from neat_novelty.errors import InputError


def as_names(given: object, what: str, otherwise: str = "") -> tuple[str, ...]:
    if isinstance(given, set | frozenset):
        raise InputError(f"{what} is a set, which has no order. Give the names as a list: [...]")
    names = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (None,)
    if not all(isinstance(name, str) and name.strip() and name.isprintable() for name in names):
        raise InputError(f"{what} must be a list of names{otherwise}, not {given!r:.60}")
    if len(set(names)) < len(names):
        raise InputError(f"{what} has a name twice. Give each its own.")
    return tuple(map(str, names))


def as_bounds(behavior: object) -> dict[str, tuple[float, float] | None]:
    """From a list of names, or a dict of each name's (low, high)."""
    bounds: dict[str, tuple[float, float] | None] = {}
    otherwise = ', or a dict with bounds such as {"x": (-5, 5)}'
    for name in as_names(behavior, "Task's behavior", otherwise):
        given = behavior[name] if isinstance(behavior, Mapping) else None
        try:
            low, high = (0, 1) if given is None else map(float, given)
        except (TypeError, ValueError):
            low = high = 0
        if not 0 < high - low < math.inf:
            raise InputError(
                f"Task's behavior {name!r} needs two finite bounds, the lower first, as in "
                f"(-10, 10), not {given!r:.60}"
            )
        bounds[name] = None if given is None else (low, high)
    return bounds
