"""Running a task on individuals.

Whatever a user's task does to its surroundings must not change a search. So it gets copies of the
individuals, its working folder is its own, and any generator that it shares with the rest of the
program is seeded for each call and put back afterwards.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import Any, cast

from neat_novelty.base.random_state import SharedGenerators
from neat_novelty.base.user_code import catch_user_errors
from neat_novelty.engine.outcomes import as_figures, as_outcomes, join
from neat_novelty.engine.record import copy_for_user
from neat_novelty.errors import TaskError
from neat_novelty.method import Outcomes
from neat_novelty.networks.lazy import PackedNetworks
from neat_novelty.result import Individual
from neat_novelty.task import BaseTask
from neat_novelty.user_task import as_batch
from neat_novelty.vectors import Vector, as_rows

_SIZES_VARY = (
    "individuals, as sizes vary: ask each for its len(). If the task needs a fixed number, run the "
    "loop yourself with neat_novelty.Evolution."
)


class Evaluator:
    def __init__(self, task: BaseTask) -> None:
        self.task = task
        self.draws: bool | None = None  # on a shared generator; None until the task has been called
        self._sizes: set[int] = set()  # of the batches that the task has taken
        function = getattr(task, "evaluate", task.evaluate_population)
        self._generators = SharedGenerators(task, function)

    def evaluate(self, individuals: Sequence[Individual], seeds: Sequence[int]) -> Outcomes:
        """Return an outcome for each individual, on its seed.

        Raises TaskError, naming the user's own line, if the task fails or returns nonsense.
        """
        task = self.task
        if task.takes_batches:
            return self._batch_by_batch(individuals, seeds)
        if task.origin.built_in:  # ours need none of this care
            with catch_user_errors("the task"):
                returned: list[object] = [task.evaluate_population(individuals, seeds)]
        else:
            with self._contained(), catch_user_errors("the task"):
                returned = self._each_on_its_own(individuals, seeds)
        return as_outcomes(task, returned, len(individuals))

    def _batch_by_batch(self, individuals: Sequence[Individual], seeds: Sequence[int]) -> Outcomes:
        """Call the task once for each seed, as all of a batch may share their luck."""
        parts = []
        try:
            with self._contained():
                for part in _runs_of(seeds):
                    size = part.stop - part.start
                    with catch_user_errors("the task"):
                        returned = self._call(individuals[part], list(seeds[part]))
                    parts.append(as_outcomes(self.task, [returned], size))
                    self._sizes.add(size)
        except TaskError as error:
            if self._sizes and size not in self._sizes:
                error.args = (f"{str(error).rstrip('.')}. This batch had {size} {_SIZES_VARY}",)
            raise
        return join(self.task, parts)

    def _each_on_its_own(self, individuals: Sequence[Individual], seeds: Sequence[int]) -> list:
        """Return outcomes that do not depend on how workers split the batch.

        Seeding for each individual would slow a small task by a quarter, so that begins only once
        the task has drawn. The very first individual goes alone, which nearly always shows that.
        """
        if self.draws is None and len(individuals) > 1:
            first = self._call(individuals[:1], seeds[:1])
            return [first, *self._each_on_its_own(individuals[1:], seeds[1:])]
        if not self.draws:
            together = self._call(individuals, seeds)
            if not self.draws or len(individuals) == 1:
                return [together]
        return [self._call([one], [seed]) for one, seed in zip(individuals, seeds)]

    def _call(self, individuals: Sequence[Individual], seeds: Sequence[int]) -> object:
        self._generators.seed(seeds[0])
        returned = self.task.evaluate_population(self._copies(individuals), seeds)
        # A whole batch has one seed whether it draws or not, so there this need not be known.
        if not (self.draws or self.task.takes_batches):
            self.draws = self._generators.drawn_on_since(seeds[0])
        return returned

    def _copies(self, individuals: Sequence[Individual]) -> Sequence[Individual]:
        """Return copies of the individuals, in the form that the task takes."""
        task = self.task
        copies: Any
        if isinstance(individuals, PackedNetworks):
            copies = individuals  # which makes each copy as it is needed
        elif isinstance(individuals[0], Vector):
            copies = as_rows(cast(Sequence[Vector], individuals))
        else:
            copies = [individual.copy() for individual in individuals]
        if task.vectorized:
            return as_batch(copies)
        return list(copies) if task.takes_batches else copies

    def measure(self, champion: Individual, seed: int) -> dict[str, float]:
        """Return the task's own figures for a champion, whose trial had this seed."""
        copy = copy_for_user(self.task, champion)
        with self._contained(), catch_user_errors("the task's measure"):
            self._generators.seed(seed - 1)  # as that trial may have been lucky
            returned = self.task.call_with_settings(self.task.measure, copy)
        return as_figures(returned, champion)

    @contextmanager
    def _contained(self) -> Iterator[None]:
        """Run a user's code in its own folder, and afterwards put everything back as it was."""
        task = self.task
        ours = os.getcwd()
        if task.origin.folder and os.path.isdir(task.origin.folder):  # a worker may lack it
            os.chdir(task.origin.folder)
        try:
            with self._generators.set_aside():
                yield
        finally:
            if os.getcwd() != ours:
                task.origin = task.origin._replace(folder=os.getcwd())
                os.chdir(ours)


def _runs_of(seeds: Sequence[int]) -> Iterator[slice]:
    """Return a slice for each run of equal seeds."""
    start = 0
    for _, run in groupby(seeds):
        end = start + len(list(run))
        yield slice(start, end)
        start = end
