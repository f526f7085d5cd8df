"""Running a task on individuals, and holding what comes back to the contract."""

import reprlib
from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np

from neat_novelty.base.numbers import as_behaviors, as_column, as_flags, check_length
from neat_novelty.base.user_code import blamed, returned_at
from neat_novelty.engine.sandbox import run_task
from neat_novelty.errors import TaskError
from neat_novelty.method import Outcomes
from neat_novelty.result import Individual
from neat_novelty.task import BaseTask, Outcome
from neat_novelty.tasks import runs_users_code

Evaluate = Callable[[BaseTask, Sequence[Individual], Sequence[int]], Outcomes]


class ByChance(Outcomes):
    """Outcomes for which the task drew random numbers, though it may not say that it is noisy."""


def evaluate(task: BaseTask, individuals: Sequence[Individual], seeds: Sequence[int]) -> Outcomes:
    """Raises TaskError, naming the user's own line, if the task fails or returns nonsense."""
    try:
        if runs_users_code(task.name):
            parts, drew = run_task(task, individuals, seeds)
        else:
            parts, drew = [task.evaluate_population(individuals, seeds)], False
    except (Exception, SystemExit) as error:
        raise blamed(error, "the task") from error
    try:
        behaviors, objectives, solved, viable = _columns(parts, len(individuals))
        outcomes = (ByChance if drew else Outcomes)(
            as_behaviors(behaviors),
            as_column(objectives, "objective", "one finite number"),
            as_flags(solved, "solved"),
            as_flags(viable, "viable"),
        )
        if len(task.behavior) not in (0, length := outcomes.behaviors.shape[1]):
            raise TaskError(
                f"the behavior has {length} numbers, but the task names {len(task.behavior)}. "
                "Make Task's behavior agree with it."
            )
        return outcomes
    except TaskError as error:
        raise TaskError(f"{task_line(task)}{error}") from None


def _columns(parts: list, count: int) -> Sequence[Sequence]:
    """Each field of the outcomes, from lists of them or from `Outcomes`."""
    if all(isinstance(part, Outcomes) for part in parts):
        columns = parts[0] if len(parts) == 1 else [[*chain(*field)] for field in zip(*parts)]
        if all(len(column) == count for column in columns):
            return columns
    elif all(isinstance(part, Sequence) for part in parts) and sum(map(len, parts)) == count:
        for outcome in chain(*parts):
            if not isinstance(outcome, Outcome):
                raise TaskError(
                    f"a task must return Outcome(behavior, objective), not {reprlib.repr(outcome)}"
                )
        return list(zip(*chain(*parts)))
    raise TaskError("evaluate_population must return a list with an Outcome for each one")


def join(task: BaseTask, parts: Sequence[Outcomes]) -> Outcomes:
    for part in parts[1:]:
        if part.behaviors.shape[1] != parts[0].behaviors.shape[1]:
            check_length(part.behaviors.shape[1], parts[0].behaviors.shape[1], task_line(task))
    kind = ByChance if any(isinstance(part, ByChance) for part in parts) else Outcomes
    return kind(*(np.concatenate(fields) for fields in zip(*parts)))


def task_line(task: BaseTask) -> str:
    return returned_at(getattr(task, "evaluate", task.evaluate_population))
