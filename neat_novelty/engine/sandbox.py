"""Running a user's task so that what it does to its surroundings cannot change a search.

It gets copies of the individuals, its working folder is its own, and any generator that it shares
with the rest of the program is seeded for each trial and put back afterwards.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import numpy as np

from neat_novelty.base.chance import put_back, shared_sources
from neat_novelty.result import Individual
from neat_novelty.task import BaseTask


def run_task(
    task: BaseTask, individuals: Sequence[Individual], seeds: Sequence[int]
) -> tuple[list[object], bool]:
    """What `evaluate_population` returned for each part, and whether the task drew on a source."""
    sources = shared_sources(task, getattr(task, "evaluate", task.evaluate_population))
    known: set[int] = vars(task).setdefault("_draws_from", set())  # places in `sources`

    def run(part: slice) -> object:
        return task.evaluate_population(_handed(individuals[part]), seeds[part])

    def drawn_on(before: list[object]) -> set[int]:
        return {place for place, source in enumerate(sources) if source.mark() != before[place]}

    with _own_folder(task), put_back(sources):
        while True:
            # The first goes alone, with every source seeded, which shows whether the task draws.
            for source in sources:
                source.seed(seeds[0])
            marks = [source.mark() for source in sources]
            parts = [run(slice(1))]
            known |= (drew := drawn_on(marks))
            marks = [source.mark() for source in sources]
            if not known and len(individuals) > 1:
                parts.append(run(slice(1, None)))
            for index in range(1, len(individuals) if known else 1):
                for place in known:
                    sources[place].seed(seeds[index])
                seeded = [] if drew else [source.mark() for source in sources]
                parts.append(run(slice(index, index + 1)))
                drew = drew or drawn_on(seeded)
            if not (unseeded := drawn_on(marks) - known):
                return parts, bool(drew)
            known |= unseeded  # those trials could not be repeated, so they are thrown away


def _handed(individuals: Sequence[Individual]) -> list:
    if isinstance(individuals[0], np.ndarray):
        return list(np.array(individuals))
    return [individual.copy() for individual in individuals]


@contextmanager
def _own_folder(task: BaseTask) -> Iterator[None]:
    ours = os.getcwd()
    with suppress(OSError):  # a cluster's worker may not have it
        os.chdir(vars(task).get("_folder", ours))
    try:
        yield
    finally:
        if (theirs := os.getcwd()) != ours:
            vars(task)["_folder"] = theirs
            os.chdir(ours)
