"""Running a task on individuals.

The side effects of a user's task must not change a search. So the task gets copies of the
individuals, and a working folder of its own. Any random generator that the task shares with the
rest of the program is seeded for each call, and restored afterwards.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import Any, cast

from neat_novelty.base.random_state import SharedGenerators
from neat_novelty.base.user_code import catch_user_errors
from neat_novelty.engine.outcomes import join_outcomes
from neat_novelty.engine.record import copy_for_user
from neat_novelty.engine.validation import parse_figures, parse_outcomes
from neat_novelty.errors import TaskError
from neat_novelty.method import Outcomes
from neat_novelty.networks.lazy import PackedNetworks
from neat_novelty.result import Individual
from neat_novelty.task import BaseTask
from neat_novelty.user_task import as_batch
from neat_novelty.vectors import Vector, as_rows


class Evaluator:
    """An Evaluator calls one task in this process, and checks what it returns."""

    def __init__(self, task: BaseTask) -> None:
        self.task = task
        # Whether the task has drawn from a shared generator. It is None until the first call.
        self.draws_random: bool | None = None
        self._accepted_sizes: set[int] = set()  # the batch sizes that have run without error
        self._generators = SharedGenerators(task, task.evaluation_function)

    def evaluate(self, individuals: Sequence[Individual], seeds: Sequence[int]) -> Outcomes:
        """Return an outcome for each individual, on its seed.

        Raises TaskError, naming the user's line, if the task fails or returns nonsense.
        """
        task = self.task
        if task.takes_batches:
            return self._evaluate_batches(individuals, seeds)
        if task.origin.built_in:  # a built-in task leaves its surroundings alone
            with catch_user_errors("the task"):
                returned: list[object] = [task.evaluate_population(individuals, seeds)]
        else:
            with self._isolated(), catch_user_errors("the task"):
                returned = self._call_for_each(individuals, seeds)
        return parse_outcomes(task, returned, len(individuals))

    def _evaluate_batches(
        self, individuals: Sequence[Individual], seeds: Sequence[int]
    ) -> Outcomes:
        """Call the task once for each run of equal seeds, because a batch can have only one seed.

        For example, the seeds 5 5 5 6 6 give a batch of three and then a batch of two.
        """
        parts = []
        start = 0
        try:
            with self._isolated():
                for seed, equal_seeds in groupby(seeds):
                    size = len(list(equal_seeds))
                    with catch_user_errors("the task"):
                        returned = self._call_task(individuals[start : start + size], [seed] * size)
                    parts.append(parse_outcomes(self.task, [returned], size))
                    self._accepted_sizes.add(size)
                    start += size
        except TaskError as error:
            # A task that fails only on a new size of batch probably expects a fixed size.
            if self._accepted_sizes and size not in self._accepted_sizes:
                message = str(error).rstrip(".")
                error.args = (
                    f"{message}. This batch had {size} individuals, as sizes vary: ask each for "
                    "its len(). If the task needs a fixed number, run the loop yourself with "
                    "neat_novelty.Evolution.",
                )
            raise
        return join_outcomes(self.task, parts)

    def _call_for_each(self, individuals: Sequence[Individual], seeds: Sequence[int]) -> list:
        """Call the task so that no outcome depends on how workers split the individuals.

        A task that draws random numbers needs a separate, freshly seeded call for each individual.
        Separate calls slow a small task by a quarter, so the individuals share one call until the
        task is seen to draw. Return a list of what each call returned.
        """
        if self.draws_random is None and len(individuals) > 1:
            # Run the very first individual alone. That nearly always shows whether the task draws.
            first = self._call_task(individuals[:1], seeds[:1])
            return [first, *self._call_for_each(individuals[1:], seeds[1:])]
        if not self.draws_random:
            together = self._call_task(individuals, seeds)  # this may set `draws_random`
            if not self.draws_random or len(individuals) == 1:
                return [together]
        # The task draws random numbers, so discard any shared call, and run each individual alone.
        return [
            self._call_task([individual], [seed]) for individual, seed in zip(individuals, seeds)
        ]

    def _call_task(self, individuals: Sequence[Individual], seeds: Sequence[int]) -> object:
        """Seed the shared generators, call the task once, and notice whether it drew from them."""
        self._generators.seed(seeds[0])
        returned = self.task.evaluate_population(self._copy_for_task(individuals), seeds)
        # Check for draws until one is seen. A task that takes batches is never split into separate
        # calls, so it needs no check.
        if not self.draws_random and not self.task.takes_batches:
            self.draws_random = self._generators.drawn_on_since(seeds[0])
        return returned

    def _copy_for_task(self, individuals: Sequence[Individual]) -> Sequence[Individual]:
        """Return copies of the individuals, in the form that the task takes."""
        copies: Any
        if isinstance(individuals, PackedNetworks):
            copies = individuals  # indexing a PackedNetworks makes a copy already
        elif isinstance(individuals[0], Vector):
            copies = as_rows(cast(Sequence[Vector], individuals))
        else:
            copies = [individual.copy() for individual in individuals]
        if self.task.vectorized:
            return as_batch(copies)
        return list(copies) if self.task.takes_batches else copies

    def measure(self, champion: Individual, seed: int) -> dict[str, float]:
        """Return the figures from the task's `measure`. `seed` is the champion's own seed."""
        copy = copy_for_user(self.task, champion)
        with self._isolated(), catch_user_errors("the task's measure"):
            self._generators.seed(seed - 1)  # avoid the champion's seed, which may have been lucky
            returned = self.task.call_with_settings(self.task.measure, copy)
        return parse_figures(returned, champion)

    @contextmanager
    def _isolated(self) -> Iterator[None]:
        """Run a user's code in the task's folder, and then restore our folder and generators."""
        task = self.task
        original_folder = os.getcwd()
        # The task's folder may not exist on a worker's machine.
        if task.origin.folder and os.path.isdir(task.origin.folder):
            os.chdir(task.origin.folder)
        try:
            with self._generators.set_aside():
                yield
        finally:
            if os.getcwd() != original_folder:
                # The task's next call begins in the folder where this one ended.
                task.origin = task.origin._replace(folder=os.getcwd())
                os.chdir(original_folder)
