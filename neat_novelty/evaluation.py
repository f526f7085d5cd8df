"""Running a task on individuals, and holding what comes back to the contract."""

import dis
import linecache
import os
import reprlib
import sysconfig
import traceback
from collections.abc import Sequence
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from neat_novelty.errors import TaskError
from neat_novelty.task import Outcome, Task

LONGEST_BEHAVIOR = 10_000
_LARGEST = 1e150  # so that squares stay finite
_LIBRARIES = (
    str(Path(__file__).parent),
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    "<frozen",
)


class Outcomes(NamedTuple):
    """Many outcomes, an array for each field."""

    behaviors: np.ndarray
    objectives: np.ndarray
    solved: np.ndarray
    viable: np.ndarray

    def take(self, places: Any) -> "Outcomes":
        return Outcomes(*(field[places] for field in self))


def evaluate(task: Task, individuals: Sequence[Any], seeds: Sequence[int]) -> Outcomes:
    """Raises TaskError, naming the user's own line, if the task fails or returns nonsense."""
    try:
        outcomes = task.evaluate_population(individuals, seeds)
    except (Exception, SystemExit) as error:
        raise blamed(error, "the task") from error
    try:
        if not isinstance(outcomes, Sequence) or len(outcomes) != len(individuals):
            raise TaskError("evaluate_population must return a list with an Outcome for each one")
        for outcome in outcomes:
            if not isinstance(outcome, Outcome):
                raise TaskError(
                    f"a task must return Outcome(behavior, objective), not {reprlib.repr(outcome)}"
                )
        behaviors, objectives, solved, viable = zip(*outcomes)
        return Outcomes(
            as_behaviors(behaviors),
            _column(objectives, "objective", "one finite number"),
            _flags(solved, "solved"),
            _flags(viable, "viable"),
        )
    except TaskError as error:
        raise TaskError(f"{task_line(task)}{error}") from None


def join(task: Task, parts: Sequence[Outcomes]) -> Outcomes:
    for part in parts[1:]:
        check_length(part.behaviors.shape[1], parts[0].behaviors.shape[1], task)
    return Outcomes(*(np.concatenate(fields) for fields in zip(*parts)))


def check_length(length: int, before: int, task: Task | None = None) -> None:
    if length != before:
        raise TaskError(
            f"{task_line(task) if task else ''}the behavior's length changed from {before} to "
            f"{length}. Every behavior must have the same length: pad the short ones, or start "
            "a new run if you meant to change it."
        )


def _numbers(values: Any) -> np.ndarray | None:
    """The values as an array of floats, if that is what they are."""
    try:
        array = np.array(values)
    except (ValueError, TypeError, RuntimeError):
        return None
    if array.dtype.kind not in "biuf":
        return None
    array = array.astype(float, copy=False)
    return array if (np.abs(array) <= _LARGEST).all() else None


def as_behaviors(behaviors: Sequence[Any] | np.ndarray) -> np.ndarray:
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


def _column(values: Sequence[Any], field: str, expected: str) -> np.ndarray:
    array = _numbers(values)
    if array is None or array.ndim != 1:
        culprit = next(v for v in values if (one := _numbers(v)) is None or one.ndim)
        raise TaskError(f"{field} must be {expected}, not {reprlib.repr(culprit)}")
    return array


def _flags(values: Sequence[Any], field: str) -> np.ndarray:
    array = _column(values, field, "True or False")
    odd = array[(array != 0) & (array != 1)]
    if len(odd):
        raise TaskError(f"{field} must be True or False, not {odd[0]}")
    return array == 1


def blamed(error: BaseException, what: str) -> TaskError:
    """The error for an exception in users' code, at their own innermost line."""
    cause = f"{what} raised {type(error).__name__}: {error}".rstrip(": ")
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        file = _users_file(frame.f_code, frame.f_globals)
        if file:
            source = linecache.getline(file, line).strip()
            return TaskError(
                f"{file}, line {line}: {cause}" + (f" (in `{source}`)" if source else "")
            )
    return TaskError(cause)


def _users_file(code: CodeType, names: dict[str, Any]) -> str | None:
    """Code sent to a worker has lost its file's name, but its globals still hold it."""
    file = str(names.get("__file__") or code.co_filename)
    return None if file.startswith(_LIBRARIES) else file.removeprefix(os.getcwd() + os.sep)


def task_line(task: Task) -> str:
    return returned_at(getattr(task, "evaluate", task.evaluate_population))


def returned_at(function: Any) -> str:
    """Where a user's function returns, as "file, line 7: "."""
    code = getattr(function, "__code__", None)
    file = code and _users_file(code, getattr(function, "__globals__", {}))
    if not (code and file):
        return ""
    returns = [i.offset for i in dis.get_instructions(code) if i.opname.startswith("RETURN_")]
    lines = {n for start, end, n in code.co_lines() if n and any(start <= r < end for r in returns)}
    places = " or ".join(map(str, sorted(lines or [code.co_firstlineno])))
    return f"{file}, line {places}: "
