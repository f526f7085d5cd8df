"""Numbers that come from users' code, as checked arrays."""

import reprlib
from collections.abc import Sequence

import numpy as np

from neat_novelty.errors import TaskError

LONGEST_BEHAVIOR = 10_000
_LARGEST = 1e150  # so that squares stay finite


def check_length(length: int, before: int, where: str = "") -> None:
    if length != before:
        raise TaskError(
            f"{where}the behavior's length changed from {before} to {length}. Every behavior must "
            "have the same length: pad the short ones, or start a new run if you meant to change "
            "it."
        )


def _numbers(values: object) -> np.ndarray | None:
    """The values as an array of floats, if that is what they are."""
    try:
        array = np.array(values)
    except (ValueError, TypeError, RuntimeError):
        return None
    if array.dtype.kind not in "biuf":
        return None
    array = array.astype(float, copy=False)
    return array if (np.abs(array) <= _LARGEST).all() else None


def as_behaviors(behaviors: Sequence[object] | np.ndarray) -> np.ndarray:
    """One row for each behaviour."""
    if not len(behaviors):
        raise TaskError("there are no behaviors to score")
    array = _numbers(behaviors)
    if array is None:  # find the culprit
        rows: list[np.ndarray] = []
        for behavior in behaviors:
            row = _numbers(behavior)
            if row is None:
                raise TaskError(
                    f"a behavior must be finite numbers (below 1e150), not {reprlib.repr(behavior)}"
                )
            rows.append(row.ravel())
            check_length(row.size, rows[0].size)
        array = np.array(rows)
    array = array.reshape(len(behaviors), array[0].size)
    if not 1 <= array.shape[1] <= LONGEST_BEHAVIOR:
        raise TaskError(
            f"a behavior must have 1 to {LONGEST_BEHAVIOR:,} numbers, not {array.shape[1]:,}"
        )
    return array


def as_column(values: Sequence[object], field: str, expected: str) -> np.ndarray:
    array = _numbers(values)
    if array is None or array.ndim != 1:
        culprit = next(v for v in values if (one := _numbers(v)) is None or one.ndim)
        raise TaskError(f"{field} must be {expected}, not {reprlib.repr(culprit)}")
    return array


def as_flags(values: Sequence[object], field: str) -> np.ndarray:
    array = as_column(values, field, "True or False")
    odd = array[(array != 0) & (array != 1)]
    if len(odd):
        raise TaskError(f"{field} must be True or False, not {odd[0]}")
    return array == 1
