"""Joining and comparing the outcomes of trials."""

import reprlib
from collections.abc import Sequence

import numpy as np

from neat_novelty.base.numbers import check_length
from neat_novelty.base.user_code import return_location
from neat_novelty.method import Outcomes
from neat_novelty.task import BaseTask

_RELATIVE_TOLERANCE = 1e-6  # a few times float32's precision
_SMALLEST_TOLERANCE = 1e-12
_SPREAD_TOLERANCE = 1e-5  # as a share of how much a number varies within a generation


def task_location(task: BaseTask) -> str:
    """Return the file and line of the user's evaluation function, to begin an error message."""
    return return_location(task.evaluation_function)


def succeeded(outcomes: Outcomes) -> np.ndarray:
    """Return which trials did not fail. A failed trial has an objective of minus infinity."""
    return outcomes.objectives > -np.inf


def join_outcomes(task: BaseTask, parts: Sequence[Outcomes]) -> Outcomes:
    """Concatenate outcomes. Raises TaskError if their behaviours differ in length."""
    lengths = {part.behaviors.shape[1] for part in parts}
    if len(lengths) > 1:
        parts = _match_behavior_lengths(task, parts)
    fields = zip(*parts)  # every part's behaviours, then every part's objectives, and so on
    return Outcomes(*map(np.concatenate, fields))


def _match_behavior_lengths(task: BaseTask, parts: Sequence[Outcomes]) -> list[Outcomes]:
    """Return the parts with behaviours of one length, or raise TaskError if lengths conflict.

    A part whose trials all failed has no real behaviours, so it gets zeros of the right length.
    """
    lengths = [part.behaviors.shape[1] for part in parts if succeeded(part).any()]
    expected = lengths[0] if lengths else 0
    for length in lengths:
        if length != expected:
            check_length(length, expected, task_location(task))
    matched = []
    for part in parts:
        if part.behaviors.shape[1] != expected:
            part = part._replace(behaviors=np.zeros((len(part.objectives), expected)))
        matched.append(part)
    return matched


def rounding_tolerances(outcomes: Outcomes) -> list[float]:
    """Return a rounding tolerance for each number of a behaviour, and then one for the objective.

    A task that computes in float32 may round differently in batches of different sizes. A value
    near 0 may be a sum of large terms, so the value's own size is no guide to its rounding. Each
    tolerance is instead a small share of how much that number varies among these outcomes.
    """
    table = np.column_stack([outcomes.behaviors, outcomes.objectives])
    table = table[succeeded(outcomes)]
    deviations = np.abs(table - np.median(table, axis=0))
    return (_SPREAD_TOLERANCE * np.median(deviations, axis=0)).tolist()


def all_equal(single: Outcomes, others: Outcomes) -> bool:
    """Return whether each of the `others` is exactly the `single` outcome."""
    for expected, actual in zip(single, others):  # the behaviours, then the objectives, and so on
        # Repeat the single row's bytes once for each of the others. Comparing bytes is far quicker
        # than NumPy's == on arrays this small.
        if expected.tobytes() * len(actual) != actual.tobytes():
            return False
    return True


def describe_difference(before: Outcomes, now: Outcomes, rounding: Sequence[float] = ()) -> str:
    """Describe how the same individuals' outcomes differ by more than rounding, or return "".

    If the outcomes come from different batches, pass `rounding` from `rounding_tolerances`.
    """
    fields = {}  # each field's name -> its values before and now
    both_succeeded = succeeded(before) & succeeded(now)
    if both_succeeded.any():
        old_length = before.behaviors.shape[1]
        new_length = now.behaviors.shape[1]
        if old_length != new_length:
            return f"behaviour's length changed from {old_length} to {new_length}"
        fields["behaviour"] = before.behaviors[both_succeeded], now.behaviors[both_succeeded]
    fields["objective"] = before.objectives, now.objectives
    fields["solved"] = before.solved, now.solved
    fields["viable"] = before.viable, now.viable

    # The last tolerance in `rounding` is the objective's, and the others are the behaviour's.
    tolerances = {"behaviour": rounding[:-1], "objective": rounding[-1:]} if rounding else {}
    for name, (old, new) in fields.items():
        if (old == new).all():  # the usual case, and far quicker
            continue
        tolerance = np.add(tolerances.get(name, 0), _SMALLEST_TOLERANCE)
        is_close = np.isclose(old, new, rtol=_RELATIVE_TOLERANCE, atol=tolerance)
        changed_rows = (~is_close).nonzero()[0]  # the row index of each value that is not close
        if len(changed_rows):
            row = changed_rows[0]  # describe the first individual that changed
            old_text = reprlib.repr(old[row].tolist())  # reprlib shortens a long list
            new_text = reprlib.repr(new[row].tolist())
            return f"{name} was {old_text}, and is now {new_text}"
    return ""
