"""Numbers that come from users' code: as checked arrays, and as ranks, which have no scale."""

import reprlib
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from neat_novelty.errors import TaskError

LONGEST_BEHAVIOR = 10_000
LARGEST = 1e150  # so that squares stay finite


def check_length(length: int, before: int, where: str = "") -> None:
    if length != before:
        raise TaskError(
            f"{where}the behavior's length changed from {before} to {length}. Every behavior must "
            "have the same length: pad the short ones, or start a new run if you meant to change "
            "it."
        )


def _numbers(values: object, may_fail: bool = False) -> np.ndarray | None:
    """The values as an array of floats, if that is what they are."""
    try:
        array = np.array(values)
    except (ValueError, TypeError, RuntimeError):
        return None
    if array.dtype.kind not in "biuf":
        return None
    array = array.astype(float, copy=False)
    if not array.size:
        return array
    finite = np.abs(array) <= LARGEST
    if np.count_nonzero(finite) == array.size:  # a third of the time of `all`, on few numbers
        return array
    return array if may_fail and (finite | (array == -np.inf)).all() else None


def as_behaviors(behaviors: Sequence[object] | np.ndarray, shortest: int = 1) -> np.ndarray:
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
    if not shortest <= array.shape[1] <= LONGEST_BEHAVIOR:
        raise TaskError(
            f"a behavior must have 1 to {LONGEST_BEHAVIOR:,} numbers, not {array.shape[1]:,}"
        )
    return array


def _column(values: Sequence[object], field: str, expected: str, may_fail: bool) -> np.ndarray:
    array = _numbers(values, may_fail)
    if array is None or array.ndim != 1:
        culprit = next(v for v in values if (one := _numbers(v, may_fail)) is None or one.ndim)
        raise TaskError(f"{field} must be {expected}, not {reprlib.repr(culprit)}")
    return array


def as_objectives(values: Sequence[object]) -> np.ndarray:
    return _column(values, "objective", "one finite number (or -inf, for a failed trial)", True)


def as_flags(values: Sequence[object], field: str) -> np.ndarray:
    with suppress(ValueError, TypeError, RuntimeError):  # these are explained below
        flags = np.array(values)
        if flags.dtype == bool and flags.ndim == 1:
            return flags
    array = _column(values, field, "True or False", False)
    odd = array[(array != 0) & (array != 1)]
    if len(odd):
        raise TaskError(f"{field} must be True or False, not {odd[0]}")
    return array == 1


def ranks(values: np.ndarray) -> np.ndarray:
    """The share of the values that each beats, so that equals get the same."""
    return np.sort(values).searchsorted(values) / len(values)
