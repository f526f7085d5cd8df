"""Checking what a user's task returns, and converting it to `Outcomes` and figures."""

import math
import reprlib
from collections.abc import Mapping, Sequence
from itertools import compress
from numbers import Integral, Real
from operator import itemgetter

import numpy as np

from neat_novelty.base.numbers import as_behaviors, as_flags, as_objectives
from neat_novelty.engine.outcomes import task_location
from neat_novelty.errors import TaskError
from neat_novelty.method import Outcomes
from neat_novelty.result import Individual, size_of
from neat_novelty.scoring.repertoire import GRID_FIGURES
from neat_novelty.task import BaseTask, Outcome

# The columns of result.json and runs.csv, and the other measures that a comparison may go by.
_RESERVED_NAMES = (
    "task", "method", "encoding", "seed", "solved", "evaluations", "objective", "generations",
    "seconds", "note", "remarks", "arm", "variant", "folder", "format", "version",
    "format_version", "size", "qd_floor", *GRID_FIGURES,
)  # fmt: skip


def parse_outcomes(task: BaseTask, returned: Sequence[object], count: int) -> Outcomes:
    """Convert what one or more calls `returned` for `count` individuals. Raises TaskError.

    A bare objective gets an empty behaviour. An objective of minus infinity marks a failed trial,
    whose behaviour is ignored, and which counts as neither solved nor viable.
    """
    try:
        behaviors, objectives, solved, viable = _to_columns(returned, count)
        objectives = as_objectives(objectives)
        successful = objectives > -np.inf
        if np.count_nonzero(successful) == count:
            behaviors = as_behaviors(behaviors, shortest=0)
        else:
            behaviors = _parse_successful_behaviors(behaviors, successful)
        length = behaviors.shape[1]
        if task.behavior and len(task.behavior) != length and successful.any():
            raise TaskError(
                f"the behavior has {length} numbers, but the task names "
                f"{len(task.behavior)}. Give Outcome(behavior, objective) with that many, or "
                "change Task's behavior."
            )
        solved = as_flags(solved, "solved") & successful
        viable = as_flags(viable, "viable") & successful
        return Outcomes(behaviors, objectives, solved, viable)
    except TaskError as error:
        raise TaskError(f"{task_location(task)}{error}") from None


def _parse_successful_behaviors(
    behaviors: Sequence | np.ndarray, successful: np.ndarray
) -> np.ndarray:
    """Return the behaviours as a table, with a row of zeros for each failed trial."""
    if isinstance(behaviors, np.ndarray):
        behaviors = behaviors[successful]
    else:
        behaviors = list(compress(behaviors, successful))  # keep those where the mask is true
    if not len(behaviors):
        return np.zeros((len(successful), 0))
    rows = as_behaviors(behaviors, shortest=0)
    table = np.zeros((len(successful), rows.shape[1]))
    table[successful] = rows
    return table


def _to_columns(returned: Sequence[object], count: int) -> Sequence:
    """Return the behaviours, objectives, solved flags and viable flags as four columns."""
    # A single call may have returned arrays for the whole batch.
    batch = returned[0] if len(returned) == 1 else None
    if isinstance(batch, np.ndarray) and batch.dtype != object:
        batch = Outcome(behavior=(), objective=batch)
    if isinstance(batch, (Outcome, Outcomes)):
        return _check_array_columns(batch, count)

    # Otherwise, gather a row for each individual.
    rows: list = []
    for part in returned:
        if isinstance(part, Outcomes):
            rows += map(Outcome, *part)  # an Outcome from each row of its four arrays
        elif isinstance(part, (list, Sequence, np.ndarray)) and not isinstance(part, Outcome):
            rows.extend(part)
    if len(rows) != count:
        raise TaskError(
            "a batch must return a list with an Outcome for each one, or Outcome(behavior, "
            "objective) of arrays with a row for each, or an array of objectives"
        )
    rows = [row if isinstance(row, Outcome) else _objective_to_outcome(row) for row in rows]

    # Make a list of every row[0], a list of every row[1], and so on. zip(*rows) would be slower.
    return [list(map(itemgetter(column), rows)) for column in range(len(Outcome._fields))]


def holds_arrays(returned: object) -> bool:
    """Return whether this is one `Outcome` for a whole batch."""
    return isinstance(returned, Outcome) and _shape(returned.objective) != ()


def _shape(value: object) -> tuple[int, ...]:
    """Return an array's shape, a list's length, or () for a scalar."""
    if isinstance(value, (list, tuple)):  # a ragged list is refused later
        return (len(value),)
    return tuple(getattr(value, "shape", ()))


def _check_array_columns(outcome: Outcome | Outcomes, count: int) -> Sequence:
    """Return the fields of an Outcome of arrays, checked to have `count` rows each."""
    defaults = Outcome._field_defaults
    columns = []
    for name, column in zip(Outcome._fields, outcome):
        shape = _shape(column)  # shape[:1] is (number of rows,), or () for a scalar
        if name == "behavior" and shape == (0,):  # the task gives only objectives
            column = np.empty((count, 0))
        elif name in defaults and column is defaults[name]:  # the task left this field out
            column = np.full(count, column)
        elif name == "behavior" and shape[:1] != (count,):
            raise TaskError(
                f"behavior must have a row for each of the {count} individuals, but its shape is "
                f"{shape}. Join separate arrays with np.column_stack."
            )
        elif name != "behavior" and shape != (count,):
            raise TaskError(
                f"{name} must have one value for each of the {count} individuals, but its shape "
                f"is {shape}"
            )
        columns.append(column)
    return columns


def _objective_to_outcome(objective: object) -> Outcome:
    if not isinstance(objective, Real | np.bool_):
        raise TaskError(
            "each trial must return Outcome(behavior, objective), or one number, not "
            f"{reprlib.repr(objective)}"
        )
    return Outcome((), float(objective))


def parse_figures(returned: object, champion: Individual) -> dict[str, float]:
    """Convert what a task's `measure` returned to Python numbers by name. Raises TaskError."""
    if not isinstance(returned, Mapping):
        raise TaskError(
            "the task's measure must return a dict of numbers by name, such as "
            f"{{'accuracy': 0.9}}, not {reprlib.repr(returned)}"
        )
    figures = {}
    for name, value in returned.items():
        if not (isinstance(name, str) and name.strip() and name.isprintable()):
            raise TaskError(f"the task's measure must name each figure in words, not {name!r}")
        if name in _RESERVED_NAMES or name in size_of(champion):
            raise TaskError(
                f"the task's measure gives {name!r}, which is one of every run's own figures. "
                f"Give yours another name, such as 'my_{name}'."
            )
        if not isinstance(value, Real | np.bool_) or not math.isfinite(value):
            raise TaskError(
                f"the task's measure must give one finite number for {name!r}, not "
                f"{reprlib.repr(value)}"
            )
        figures[name] = int(value) if isinstance(value, Integral) else float(value)
    return figures
