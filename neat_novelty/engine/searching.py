"""Carrying searches through: one or many, here or on workers, saved as they go."""

import math
import sys
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from neat_novelty.base.files import Data, new_folder, reading
from neat_novelty.engine import runs
from neat_novelty.engine.evaluation import evaluate
from neat_novelty.engine.loop import Search, result_of
from neat_novelty.engine.plan import Plan, make_plan
from neat_novelty.engine.progress import Progress
from neat_novelty.engine.workers import WORKERS, Pool, open_pool
from neat_novelty.errors import FileError
from neat_novelty.result import Result
from neat_novelty.scoring.choice import MethodLike
from neat_novelty.task import BaseTask
from neat_novelty.tasks import runs_users_code

SLICE = 3.0  # seconds between checkpoints, at most


class Job(NamedTuple):
    task: BaseTask
    plan: Plan
    folder: Path | None = None  # where it is saved, and resumed from


def search(
    task: BaseTask | str,
    method: MethodLike | None = None,
    seed: int | None = None,
    evaluations: int | None = None,
    *,
    config: str | Path | None = None,
    encoding: str | None = None,
    keep_going: bool = False,
    workers: int = 1,
    cluster: str | None = None,
    out: str | Path | None = None,
    **settings: object,
) -> Result:
    """Search until the first solver, or until `evaluations` are used.

    Args:
        task: A `Task`, or a name as the `run` command takes it, such as "maze-hard".
        method: A method's name, or a scorer of your own: a function from `Outcomes` to a fitness
            for each, a `Scorer` subclass or instance, or a `Method`. By default, the task's.
        seed: Repeats a search. By default a new one is drawn, and the result records it.
        evaluations: The budget. By default, the task's.
        config: A config file in neat-python's format, or "paper" for the published settings.
        encoding: Such as "hyperneat". By default, the task's first.
        keep_going: Whether to use the whole budget despite a solution.
        workers: How many processes share the evaluations. The result is the same.
        cluster: The address of a Dask scheduler, in place of `workers`.
        out: A new or empty folder to save the run in. Without it, nothing is written.
        **settings: Any setting of the task, the method or the evolver, such as `k=5`.

    Raises:
        InputError: For an argument that does not fit.
        TaskError: If the task or the scorer fails.
    """
    task, plan = make_plan(task, method, seed, evaluations, config, encoding, keep_going, settings)
    WORKERS.parse("workers", workers)
    folder = None if out is None else new_folder(out, "")
    return run_many([Job(task, plan, folder)], workers, cluster)[0]


def run_many(jobs: Sequence[Job], workers: int = 1, cluster: str | None = None) -> list[Result]:
    """Finish each job, going on from its folder's checkpoint where it has one.

    Workers share the evaluations of a single job, and otherwise take a job each.
    """
    results = {
        number: runs.load_result(job.folder, job.task, job.plan)
        for number, job in enumerate(jobs)
        if job.folder and runs.is_finished(job.folder)
    }
    waiting = [job for number, job in enumerate(jobs) if number not in results]
    if len(waiting) == 1 and waiting[0].folder:  # so that it can be resumed if no pool opens
        runs.start_run(waiting[0].folder, waiting[0].plan)
    finished: list[Result] = []
    if waiting:
        _notice_changes(jobs)
        budgets = [job.plan.evaluations for job in waiting]
        with (
            open_pool(workers, cluster) as pool,
            closing(Progress(budgets, len(results))) as progress,
        ):
            if pool is not None and len(waiting) > 1:
                finished = _run_on_workers(waiting, pool, progress)
            else:
                finished = [_run_here(job, pool, progress, n) for n, job in enumerate(waiting)]
    fresh = iter(finished)
    return [results.get(number) or next(fresh) for number in range(len(jobs))]


def _notice_changes(jobs: Sequence[Job]) -> None:
    """A user may have mended their task since it was saved, and so changed what it measures."""
    for task, plan, folder in jobs:
        state = runs.load_state(folder, plan) if folder and runs_users_code(plan.task) else None
        if not (folder and state and state.get("record")):
            continue
        with reading(folder / runs.CHECKPOINT):
            saved = result_of(task, plan, state)
        trials = (evaluate(task, [saved.champion], [saved.champion_seed]) for _ in range(2))
        now = float(next(trials).objectives[0])
        # Nothing can be told of a task that does not agree with itself.
        if math.isclose(now, saved.objective, abs_tol=1e-9) or now != next(trials).objectives[0]:
            continue
        change = (
            f"{folder}: the task has changed. It gave this run's champion {saved.objective:.9g}"
        )
        change += f", and now gives {now:.9g}."
        if len(jobs) > 1:
            raise FileError(f"{change} Runs of two tasks cannot be pooled: start a new comparison.")
        print(f"{change} Going on, but the run is now a mix of the two.", file=sys.stderr)
        resumed = runs.load_search(folder, task, plan)
        resumed.record.objective = now
        resumed.elites.forget()
        runs.save_state(folder, plan, resumed.state())


def _open(job: Job) -> Search:
    if job.folder is None:
        return Search(job.task, job.plan)
    runs.start_run(job.folder, job.plan)
    return runs.load_search(job.folder, job.task, job.plan)


def _advance(search: Search, after_each: Callable[[], None] = lambda: None) -> None:
    """Run for one slice, or one generation if that is longer."""
    started = now = time.monotonic()
    while not search.done:
        search.step()
        after_each()
        before, now = now, time.monotonic()
        if now - started + 2 * (now - before) > SLICE:  # the next may take longer than the last
            return


def _run_here(job: Job, pool: Pool | None, progress: Progress, number: int) -> Result:
    search = _open(job)
    if pool:
        search.evaluate = pool.evaluate
    record = search.record
    progress.start(number, record.used)
    while not search.done:
        try:
            _advance(search, lambda: progress.update(number, record.used, record.objective))
        finally:
            if job.folder and search.between_generations:  # as it is when an evaluation fails
                runs.save_state(job.folder, job.plan, search.state())
    return _finish(job, search.result(), progress, number)


def _finish(job: Job, result: Result, progress: Progress, number: int) -> Result:
    if job.folder:
        runs.finish_run(job.folder, result)
    progress.finish(number, result)
    return result


def _run_slice(task: BaseTask, plan: Plan, state: Data | None) -> Data:
    search = Search(task, plan)
    if state is not None:
        search.restore(state)
    _advance(search)
    return search.state()


def _run_on_workers(jobs: list[Job], pool: Pool, progress: Progress) -> list[Result]:
    """Each slice's state comes back to be saved here, so workers need not share our disk."""
    results: dict[int, Result] = {}
    queue = deque(enumerate(jobs))
    running: dict[Future, int] = {}

    def fill() -> None:
        while queue and len(running) < pool.size:
            number, job = queue.popleft()
            state = None
            if job.folder and (job.folder / runs.CHECKPOINT).exists():
                resumed = _open(job)  # a damaged checkpoint is best named here
                progress.start(number, resumed.record.used)
                state = resumed.state()
            running[pool.submit(_run_slice, job.task, job.plan, state)] = number

    fill()
    while running:
        future = pool.wait(running).pop()
        number, state = running.pop(future), future.result()
        job, record = jobs[number], state["record"]
        if not record["done"]:
            running[pool.submit(_run_slice, job.task, job.plan, state)] = number
        fill()  # before writing, so that no worker waits for the disk
        if job.folder:
            runs.start_run(job.folder, job.plan)
            runs.save_state(job.folder, job.plan, state)
        progress.update(number, record["used"], record["objective"])
        if record["done"]:
            results[number] = _finish(job, result_of(job.task, job.plan, state), progress, number)
    return [results[number] for number in range(len(jobs))]
