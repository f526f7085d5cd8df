"""Running a task on individuals, and holding what comes back to the contract."""

import reprlib
from collections.abc import Sequence

import numpy as np

from neat_novelty.base.numbers import as_behaviors, as_column, as_flags, check_length
from neat_novelty.base.user_code import blamed, returned_at
from neat_novelty.errors import TaskError
from neat_novelty.method import Outcomes
from neat_novelty.result import Individual
from neat_novelty.task import BaseTask, Outcome


def evaluate(task: BaseTask, individuals: Sequence[Individual], seeds: Sequence[int]) -> Outcomes:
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
            as_column(objectives, "objective", "one finite number"),
            as_flags(solved, "solved"),
            as_flags(viable, "viable"),
        )
    except TaskError as error:
        raise TaskError(f"{task_line(task)}{error}") from None


def join(task: BaseTask, parts: Sequence[Outcomes]) -> Outcomes:
    for part in parts[1:]:
        if part.behaviors.shape[1] != parts[0].behaviors.shape[1]:
            check_length(part.behaviors.shape[1], parts[0].behaviors.shape[1], task_line(task))
    return Outcomes(*(np.concatenate(fields) for fields in zip(*parts)))


def task_line(task: BaseTask) -> str:
    return returned_at(getattr(task, "evaluate", task.evaluate_population))
