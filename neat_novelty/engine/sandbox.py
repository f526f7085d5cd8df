"""Running a user's task so that what it does to its surroundings cannot change a search.

It gets copies of the individuals, its working folder is its own, and any generator that it shares
with the rest of the program is seeded for each trial and put back afterwards.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import cast

from neat_novelty.base.chance import put_back, shared_sources
from neat_novelty.result import Individual
from neat_novelty.task import BaseTask, Task
from neat_novelty.vectors import Vector, as_rows


def run_task(
    task: BaseTask, individuals: Sequence[Individual], seeds: Sequence[int]
) -> tuple[list[object], bool]:
    """What `evaluate_population` returned for each part, and whether the task drew on a source."""
    sources = shared_sources(task, getattr(task, "evaluate", task.evaluate_population))
    known: set[int] = vars(task).setdefault("_draws_from", set())  # places in `sources`
    known &= set(range(len(sources)))  # a worker's copy of the task may have fewer

    handed = _handed(individuals)

    def seed(places: Iterable[int], index: int) -> None:
        for place in places:
            sources[place].seed(seeds[index])

    def drawn_on(places: Iterable[int], index: int) -> set[int]:
        return {place for place in places if sources[place].drawn_on_since(seeds[index])}

    # The first goes alone, with every source seeded, which shows at no cost whether the task
    # draws. A task that asks for whole populations gets them, until it is seen to draw.
    alone = int(bool(known) or type(task).evaluate_population is Task.evaluate_population)
    every, parts, drew = set(range(len(sources))), list[object](), set[int]()
    with _own_folder(task), put_back(sources):
        if alone:
            seed(every, 0)
            parts.append(task.evaluate_population(handed[:1], seeds[:1]))
            known |= (drew := drawn_on(every, 0))
        seed(every - known, 0)
        if not known and len(handed) > alone:
            parts.append(task.evaluate_population(handed[alone:], seeds[alone:]))
        for index in range(1, len(handed) if known else 1):
            seed(known, index)
            parts.append(task.evaluate_population([handed[index]], [seeds[index]]))
            drew = drew or drawn_on(known, index)
        unseeded = drawn_on(every - known, 0)
    known |= unseeded  # trials that drew on those cannot be repeated, so they are thrown away
    return run_task(task, individuals, seeds) if unseeded else (parts, bool(drew))


def _handed(individuals: Sequence[Individual]) -> list:
    if isinstance(individuals[0], Vector):
        return list(as_rows(cast(Sequence[Vector], individuals)))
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
