"""A search in slices of a few seconds, between which it is saved or sent to another process."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from neat_novelty.base.files import Data
from neat_novelty.engine import runs
from neat_novelty.engine.loop import Search
from neat_novelty.engine.plan import Plan
from neat_novelty.result import Result
from neat_novelty.task import BaseTask

SLICE = 3.0  # seconds between checkpoints, at most

# A study's own measure. It is shown a search between generations, at times twice, wherever that
# runs. It may add to the record's `probed` and `figures`, and must change nothing else.
Probe = Callable[[Search], None]


class Job(NamedTuple):
    task: BaseTask
    plan: Plan
    folder: Path | None = None  # where it is saved, and resumed from


def advance(search: Search, probe: Probe | None, after_each: Callable[[], bool] = bool) -> bool:
    """Run for one slice, or one generation if that is longer, or until `after_each` is true.

    A slice also ends where the budget comes into sight, and then True is returned.
    """
    started = now = time.monotonic()
    look = probe or (lambda search: None)
    look(search)
    while not search.done:
        far = not search.near_the_end
        search.step()
        look(search)
        stop, before, now = after_each(), now, time.monotonic()
        if far and search.near_the_end:
            return True
        if stop or now - started + 2 * (now - before) > SLICE:  # the next may take longer
            break
    return False


def save_slice(job: Job, state: Data, before_end: bool) -> None:
    assert job.folder
    if before_end:  # what a larger budget goes on from
        runs.save_state(job.folder, job.plan, state, runs.BEFORE_END)
    runs.save_state(job.folder, job.plan, state)


def restored(task: BaseTask, plan: Plan, state: Data | None) -> Search:
    search = Search(task, plan)
    if state is not None:
        search.restore(state)
    return search


def run_slice(
    task: BaseTask, plan: Plan, state: Data | None, remarks: list[str], probe: Probe | None
) -> tuple[Data, bool]:
    search = restored(task, plan, state)
    search.record.remark_once(remarks)
    before_end = advance(search, probe)
    return search.state(), before_end


def result_in(job: Job, state: Data) -> Result:
    return restored(job.task, job.plan, state).result()
