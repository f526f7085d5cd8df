"""Turning the numbers that users' code returns into checked arrays, and ranking numbers."""

import reprlib
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from neat_novelty.errors import TaskError

LONGEST_BEHAVIOR = 10_000
LARGEST = 1e150  # the square of a much larger number would overflow a float
_NUMERIC_KINDS = "biuf"  # NumPy's letters for bool, int, unsigned int and float


def check_length(length: int, previous_length: int, location: str = "") -> None:
    """Raise a TaskError, which starts with `location`, if a behaviour's length has changed."""
    if length != previous_length:
        raise TaskError(
            f"{location}the behavior's length changed from {previous_length} to {length}. Every "
            "behavior must have the same length: pad the short ones, or start a new run if you "
            "meant to change it."
        )


def _to_floats(values: object, allow_minus_inf: bool = False) -> np.ndarray | None:
    """Return the values as an array of floats, or None unless they are all finite numbers."""
    try:
        array = np.array(values)
    except (ValueError, TypeError, RuntimeError):
        return None
    if array.dtype.kind not in _NUMERIC_KINDS:
        return None
    array = array.astype(float, copy=False)
    finite = np.abs(array) <= LARGEST
    if np.count_nonzero(finite) == array.size:  # like `finite.all()`, but faster on small arrays
        return array
    if allow_minus_inf and (finite | (array == -np.inf)).all():
        return array
    return None


def as_behaviors(behaviors: Sequence[object] | np.ndarray, shortest: int = 1) -> np.ndarray:
    """Return the behaviours as a float array with one row each, or raise a TaskError."""
    if not len(behaviors):
        raise TaskError("there are no behaviors to score")
    array = _to_floats(behaviors)
    if array is None:
        array = _convert_one_by_one(behaviors)
    length = array[0].size
    if not shortest <= length <= LONGEST_BEHAVIOR:
        raise TaskError(f"a behavior must have 1 to {LONGEST_BEHAVIOR:,} numbers, not {length:,}")
    return array.reshape(len(behaviors), length)


def _convert_one_by_one(behaviors: Sequence[object] | np.ndarray) -> np.ndarray:
    """Flatten each behaviour into an array's row. This is slow, but finds any bad behaviour."""
    rows = []
    for behavior in behaviors:
        row = _to_floats(behavior)
        if row is None:
            raise TaskError(
                f"a behavior must be finite numbers (below 1e150), not {reprlib.repr(behavior)}"
            )
        rows.append(row.ravel())
        check_length(row.size, rows[0].size)
    return np.array(rows)


def _to_column(
    values: Sequence[object], field: str, expected: str, allow_minus_inf: bool = False
) -> np.ndarray:
    """Return the values as a flat array of floats, or raise a TaskError for the first bad value.

    `field` names the values in that error, and `expected` says what they should have been.
    """
    array = _to_floats(values, allow_minus_inf)
    if array is not None and array.ndim == 1:
        return array
    # Some value is not a single number. Find it, so that the error can quote it.
    for value in values:
        number = _to_floats(value, allow_minus_inf)
        if number is None or number.ndim > 0:
            break
    raise TaskError(f"{field} must be {expected}, not {reprlib.repr(value)}")


def as_objectives(values: Sequence[object]) -> np.ndarray:
    """Return a generation's objectives as an array of floats, or raise a TaskError."""
    expected = "one finite number (or -inf, for a failed trial)"
    return _to_column(values, "objective", expected, allow_minus_inf=True)


def as_flags(values: Sequence[object], field: str) -> np.ndarray:
    """Return truth values, or zeros and ones, as a boolean array. `field` names them in errors."""
    with suppress(ValueError, TypeError, RuntimeError):  # the checks below explain these
        flags = np.array(values)
        if flags.dtype == bool and flags.ndim == 1:
            return flags
    array = _to_column(values, field, "True or False")
    invalid = array[(array != 0) & (array != 1)]
    if len(invalid):
        raise TaskError(f"{field} must be True or False, not {invalid[0]}")
    return array == 1


def ranks(values: np.ndarray) -> np.ndarray:
    """Return, for each value, the share of the values that are smaller.

    For example, [5, 9, 5, 2] gives [0.25, 0.75, 0.25, 0].
    """
    # A value's first position in the sorted array is the number of smaller values.
    smaller_counts = np.sort(values).searchsorted(values)
    return smaller_counts / len(values)
