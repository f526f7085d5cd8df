"""What users' code says of its individuals: held to the contract, joined and compared."""

import math
import reprlib
from collections.abc import Mapping, Sequence
from itertools import compress
from numbers import Integral, Real
from operator import itemgetter

import numpy as np

from neat_novelty.base.numbers import as_behaviors, as_flags, as_objectives, check_length
from neat_novelty.base.user_code import returned_at
from neat_novelty.errors import TaskError
from neat_novelty.method import Outcomes
from neat_novelty.result import Individual, size_of
from neat_novelty.scoring.repertoire import GRID_FIGURES
from neat_novelty.task import BaseTask, Outcome

_ROUNDING = 1e-6  # of a number's own size: a few times float32's precision
_ROUNDING_OF_SPREAD = 1e-5
# The other columns of result.json and runs.csv, and the other measures that may decide.
_OUR_FIGURES = (
    *("task", "method", "encoding", "seed", "solved", "evaluations", "objective", "generations"),
    *("seconds", "note", "remarks", "arm", "variant", "folder", "format", "version"),
    *("format_version", "size", "qd_floor", *GRID_FIGURES),
)


def as_outcomes(task: BaseTask, returned: Sequence[object], count: int) -> Outcomes:
    """From what one or more calls `returned` for `count` individuals. Raises TaskError.

    A bare objective has a behaviour of no numbers. An objective of minus infinity marks a failed
    trial, of which nothing else is read.
    """
    try:
        behaviors, objectives, solved, viable = _columns(returned, count)
        objectives = as_objectives(objectives)
        worked = objectives > -np.inf
        if np.count_nonzero(worked) == count:
            table = as_behaviors(behaviors, shortest=0)
        else:
            given: Sequence | np.ndarray
            if isinstance(behaviors, np.ndarray):
                given = behaviors[worked]
            else:
                given = list(compress(behaviors, worked))
            rows = as_behaviors(given if len(given) else [()], shortest=0)
            table = np.zeros((count, rows.shape[1]))
            table[worked] = rows
        if len(task.behavior) not in (0, table.shape[1]) and worked.any():
            raise TaskError(
                f"the behavior has {table.shape[1]} numbers, but the task names "
                f"{len(task.behavior)}. Give Outcome(behavior, objective) with that many, or "
                "change Task's behavior."
            )
        flags = as_flags(solved, "solved") & worked, as_flags(viable, "viable") & worked
        return Outcomes(table, objectives, *flags)
    except TaskError as error:
        raise TaskError(f"{task_line(task)}{error}") from None


def _columns(returned: Sequence[object], count: int) -> Sequence:
    """Each field of the outcomes. A task may give lists of them, `Outcomes`, or arrays."""
    whole = returned[0] if len(returned) == 1 else None
    if isinstance(whole, np.ndarray) and whole.dtype != object:
        whole = Outcome((), whole)
    if isinstance(whole, Outcome):
        return _array_columns(whole, count)
    if isinstance(whole, Outcomes):
        return _array_columns(Outcome(*whole), count)

    rows: list = []
    for part in returned:
        if isinstance(part, Outcomes):
            rows += map(Outcome, *part)
        elif isinstance(part, (list, Sequence, np.ndarray)) and not isinstance(part, Outcome):
            rows.extend(part)
    if len(rows) != count:
        raise TaskError(
            "a batch must return a list with an Outcome for each one, or Outcome(behavior, "
            "objective) of arrays with a row for each, or an array of objectives"
        )
    rows = [one if isinstance(one, Outcome) else _bare(one) for one in rows]
    # zip(*rows) would make an iterator of each row, and so keep the garbage collector busy.
    return [list(map(itemgetter(field), rows)) for field in range(len(Outcome._fields))]


def holds_arrays(returned: object) -> bool:
    """Return whether this is one `Outcome` for a whole batch."""
    return isinstance(returned, Outcome) and _shape(returned.objective) != ()


def _shape(value: object) -> tuple[int, ...]:
    """Return an array's shape, or a list's length. Ragged lists are refused later."""
    return (len(value),) if isinstance(value, (list, tuple)) else tuple(getattr(value, "shape", ()))


def _array_columns(outcome: Outcome, count: int) -> Sequence:
    """Return the fields of an outcome of arrays, with any that were left out filled in."""
    columns = list(outcome)
    if _shape(outcome.behavior) == (0,):
        columns[0] = np.empty((count, 0))
    for index, name in enumerate(Outcome._fields):
        shape = _shape(columns[index])
        if not shape and columns[index] is Outcome._field_defaults.get(name, ...):
            columns[index] = np.full(count, columns[index])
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
    return columns


def _bare(objective: object) -> Outcome:
    if not isinstance(objective, Real | np.bool_):
        raise TaskError(
            "each trial must return Outcome(behavior, objective), or one number, not "
            f"{reprlib.repr(objective)}"
        )
    return Outcome((), float(objective))


def task_line(task: BaseTask) -> str:
    return returned_at(getattr(task, "evaluate", task.evaluate_population))


def succeeded(outcomes: Outcomes) -> np.ndarray:
    """Whether each trial did not fail."""
    return outcomes.objectives > -np.inf


def join(task: BaseTask, parts: Sequence[Outcomes]) -> Outcomes:
    """One after another. Every behaviour must have the same length."""
    if len({part.behaviors.shape[1] for part in parts}) == 1:
        return Outcomes(*map(np.concatenate, zip(*parts)))
    length, *others = [part.behaviors.shape[1] for part in parts if succeeded(part).any()] or [0]
    for other in others:
        if other != length:
            check_length(other, length, task_line(task))
    fitted = [
        part._replace(behaviors=np.zeros((len(part.solved), length)))  # all of its trials failed
        if part.behaviors.shape[1] != length
        else part
        for part in parts
    ]
    return Outcomes(*map(np.concatenate, zip(*fitted)))


def rounding_of(outcomes: Outcomes) -> list[float]:
    """Return how far float32 may shift each number of a behaviour, and lastly the objective.

    A sum's rounding depends on the size of its terms, and so on the size of its batch. The sum
    itself may be near 0, so the scale is taken from how much these outcomes vary.
    """
    numbers = np.column_stack([outcomes.behaviors, outcomes.objectives])[succeeded(outcomes)]
    spreads = np.median(np.abs(numbers - np.median(numbers, axis=0)), axis=0)
    return (_ROUNDING_OF_SPREAD * spreads).tolist()


def all_equal(one: Outcomes, others: Outcomes) -> bool:
    """Return whether each of the others is exactly the one outcome."""
    count = len(others.objectives)
    return all(ours.tobytes() * count == theirs.tobytes() for ours, theirs in zip(one, others))


def difference(before: Outcomes, now: Outcomes, rounding: Sequence[float] = ()) -> str:
    """Return how the same individuals' outcomes differ, by more than rounding, or "" if they agree.

    Outcomes from different batches also need the allowances of `rounding_of`.
    """
    worked = succeeded(before) & succeeded(now)
    if worked.any() and (old := before.behaviors.shape[1]) != (new := now.behaviors.shape[1]):
        return f"behaviour's length changed from {old} to {new}"
    fields = {}
    if worked.any():
        fields["behaviour"] = before.behaviors[worked], now.behaviors[worked]
    fields |= dict(zip(("objective", "solved", "viable"), zip(before[1:], now[1:])))
    allowances = {"behaviour": rounding[:-1], "objective": rounding[-1:]} if rounding else {}
    for name, (olds, news) in fields.items():
        if (olds == news).all():  # the usual case, and far quicker
            continue
        allowed = np.add(allowances.get(name, 0), 1e-12)
        for place, *_ in np.argwhere(~np.isclose(olds, news, _ROUNDING, allowed))[:1]:
            was, is_now = (reprlib.repr(values[place].tolist()) for values in (olds, news))
            return f"{name} was {was}, and is now {is_now}"
    return ""


def as_figures(returned: object, champion: Individual) -> dict[str, float]:
    """Return what a task's `measure` gave for a champion, as plain numbers. Raises TaskError."""
    if not isinstance(returned, Mapping):
        raise TaskError(
            "the task's measure must return a dict of numbers by name, such as "
            f"{{'accuracy': 0.9}}, not {reprlib.repr(returned)}"
        )
    figures = {}
    for name, value in returned.items():
        if not (isinstance(name, str) and name.strip() and name.isprintable()):
            raise TaskError(f"the task's measure must name each figure in words, not {name!r}")
        if name in (*_OUR_FIGURES, *size_of(champion)):
            raise TaskError(
                f"the task's measure gives {name!r}, which is one of every run's own figures. "
                f"Give yours another name, such as 'my_{name}'."
            )
        if not (isinstance(value, Real | np.bool_) and math.isfinite(value)):
            raise TaskError(
                f"the task's measure must give one finite number for {name!r}, not "
                f"{reprlib.repr(value)}"
            )
        figures[name] = int(value) if isinstance(value, Integral) else float(value)
    return figures
