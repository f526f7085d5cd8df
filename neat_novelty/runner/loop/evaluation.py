"""Running a task on individuals.

Whatever a user's task does to its surroundings must not change a search. So it gets copies of the
individuals, its working folder is its own, and any generator that it shares with the rest of the
program is seeded for each trial and put back afterwards.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import cast

from neat_novelty.base.chance import SharedGenerators
from neat_novelty.base.user_code import blaming
from neat_novelty.engine.outcomes import as_outcomes
from neat_novelty.method import Outcomes
from neat_novelty.result import Individual
from neat_novelty.task import BaseTask
from neat_novelty.vectors import Vector, as_rows


class Evaluator:
    def __init__(self, task: BaseTask) -> None:
        self.task = task
        self.generators = SharedGenerators(
            task, getattr(task, "evaluate", task.evaluate_population)
        )
        # Ours are known to keep the individuals of a batch apart.
        home = type(task).evaluate_population.__module__
        self.has_own_batches = not home.startswith("neat_novelty.")
        self._untried = True

    def evaluate(
        self, individuals: Sequence[Individual], seeds: Sequence[int], together: bool = False
    ) -> Outcomes:
        """An outcome for each, with its seed. `together` insists on one call of the task.

        Raises TaskError, naming the user's own line, if the task fails or returns nonsense.
        """
        task, returned = self.task, list[object]()
        with blaming("the task"):
            if task.origin.built_in:  # ours need none of this care
                returned.append(task.evaluate_population(individuals, seeds))
            done = len(individuals) if returned else 0
            while done < len(individuals):
                # The very first goes alone, which shows at no cost which generators the task uses.
                stop = 1 if self._untried and not together else len(individuals)
                handed, own_seeds = _copies(individuals[done:stop]), seeds[done:stop]
                parts, known_generators = [], self.generators.count
                with _own_folder(task), self.generators.watched(own_seeds[0]):
                    for batch in self._batches(own_seeds, together):
                        self.generators.seed(own_seeds[batch.start])
                        parts.append(task.evaluate_population(handed[batch], own_seeds[batch]))
                if self.generators.count > known_generators and len(handed) > 1 and not together:
                    continue  # they took turns at a generator: try again, each from its own seed
                returned += parts
                done, self._untried = stop, False
        return as_outcomes(task, returned, len(individuals))

    def _batches(self, seeds: Sequence[int], together: bool) -> list[slice]:
        """Each trial is a call of its own where one call might share its luck among them."""
        apart = self.generators.count or (self.has_own_batches and len(set(seeds)) > 1)
        if apart and not together:
            return [slice(place, place + 1) for place in range(len(seeds))]
        return [slice(0, len(seeds))]


def _copies(individuals: Sequence[Individual]) -> list:
    if isinstance(individuals[0], Vector):
        return list(as_rows(cast(Sequence[Vector], individuals)))
    return [individual.copy() for individual in individuals]


@contextmanager
def _own_folder(task: BaseTask) -> Iterator[None]:
    ours = os.getcwd()
    if task.origin.folder and os.path.isdir(task.origin.folder):  # a cluster's worker may lack it
        os.chdir(task.origin.folder)
    try:
        yield
    finally:
        if (theirs := os.getcwd()) != ours:
            task.origin = task.origin._replace(folder=theirs)
            os.chdir(ours)
