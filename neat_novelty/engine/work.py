"""Finishing a list of jobs, here or on workers, and keeping what each has found."""

import shutil
import sys
import tempfile
import weakref
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from neat_novelty.engine import runs
from neat_novelty.engine.changes import check_config, check_task, package_changes
from neat_novelty.engine.loop import Search
from neat_novelty.engine.pace import Pace, usable_cores
from neat_novelty.engine.progress import Progress
from neat_novelty.engine.slices import (
    Job,
    Probe,
    advance,
    restored,
    result_in,
    run_slice,
    save_slice,
)
from neat_novelty.engine.workers import Pool, open_pool
from neat_novelty.errors import FileError, TaskError
from neat_novelty.result import BULKY, Result

Watcher = Callable[[Result], object]
_Queue = list[tuple[int, int]]  # the bar and the number of each job


class _Shelf:
    """A temporary folder that goes with its last user. TemporaryDirectory would warn of that."""

    def __init__(self) -> None:
        self.name = tempfile.mkdtemp()
        weakref.finalize(self, shutil.rmtree, self.name, ignore_errors=True)


class Work:
    def __init__(self, jobs: Sequence[Job], watch: Watcher | None, probe: Probe | None) -> None:
        self.jobs, self.watch, self.probe = jobs, watch, probe
        self.found: list[Callable[[], Result | None] | None] = [None] * len(jobs)
        self.remarks: list[str] = []
        self._done: set[int] = set()
        self._shelf: _Shelf | None = None

    def finish(self, workers: int | None, cluster: str | None) -> None:
        waiting = []
        for number, (task, plan, folder) in enumerate(self.jobs):
            if folder and runs.is_finished(folder):
                self._keep(number, runs.load_result(folder, task, plan))
            else:
                waiting.append(number)
        if not waiting:
            return
        begun = [(t, p, f) for t, p, f in self.jobs if f and (f / runs.PLAN).exists()]
        for saved in begun:
            if not runs.is_finished(saved[2]):
                check_config(*saved)
        check_task(begun, alone=len(self.jobs) == 1)
        self.remarks = package_changes([folder for *_, folder in begun])
        _, plan, folder = self.jobs[waiting[0]]
        if len(waiting) == 1 and folder:  # so that it can be resumed if no pool opens
            runs.start_run(folder, plan)
        budgets = [self.jobs[number].plan.evaluations for number in waiting]
        with (
            open_pool(1 if workers is None else workers, cluster) as pool,
            closing(Progress(budgets, len(self.jobs) - len(waiting))) as progress,
        ):
            queue = list(enumerate(waiting))
            if workers is None and pool is None and usable_cores() > 1:
                queue = self._spread_if_long(queue, progress)
            if pool is not None and len(queue) > 1:
                self._run_on_workers(queue, pool, progress)
            else:
                for bar, number in queue:
                    self._run_here(number, pool, progress, bar)

    def _spread_if_long(self, queue: _Queue, progress: Progress) -> _Queue:
        """Begin here, and hand long work to the workers. Returns what is still to do."""
        pace = Pace()

        def is_long(share_done: float) -> bool:
            return len(queue) > 1 and pace.is_long(len(queue) - share_done)

        while queue and self._run_here(queue[0][1], None, progress, queue[0][0], is_long):
            queue.pop(0)
        try:
            if queue:
                with open_pool(min(usable_cores(), len(queue)), None) as pool:
                    assert pool
                    self._run_on_workers(queue, pool, progress)
        except (TaskError, FileError):
            raise
        except Exception as error:  # nobody asked for workers, so their failure must cost nothing
            print(f"Going on in one process, as {error}", file=sys.stderr)
        return [(bar, number) for bar, number in queue if number not in self._done]

    def _keep(self, number: int, result: Result) -> None:
        self.found[number] = lambda: result

    def _open(self, job: Job) -> Search:
        if job.folder is None:
            return Search(job.task, job.plan)
        runs.start_run(job.folder, job.plan)
        search = runs.load_search(job.folder, job.task, job.plan)
        search.record.remark_once(self.remarks)
        return search

    def _run_here(
        self,
        number: int,
        pool: Pool | None,
        progress: Progress,
        bar: int,
        pause: Callable[[float], bool] = lambda share_done: False,
    ) -> bool:
        """Returns whether the job is finished."""
        job, stopped = self.jobs[number], False
        search = self._open(job)
        if pool:
            search.evaluate = pool.evaluate
        record = search.record
        self.found[number] = lambda: search.result() if record.history else None

        def after_each() -> bool:
            nonlocal stopped
            progress.update(bar, record.used, record.standing.objective)
            stopped = bool(self.watch and self.watch(search.result()))
            stopped |= pause(record.used / job.plan.evaluations)
            return stopped

        progress.start(bar, record.used)
        while not stopped:
            before_end = False
            try:
                before_end = advance(search, self.probe, after_each)
                stopped |= search.done
            finally:
                if job.folder and search.between_generations:  # as it is when an evaluation fails
                    save_slice(job, search.state(), before_end)
        if search.done:
            self._finished(number, search, progress, bar)
        elif self.watch:
            self._keep(number, replace(search.result(), note="It was stopped by on_generation."))
        return search.done

    def _finished(self, number: int, search: Search, progress: Progress, bar: int) -> None:
        (task, plan, folder), result = self.jobs[number], search.result()
        if folder:
            runs.finish_run(folder, task, result)
        if len(self.jobs) > 1:  # a comparison must not hold every run's behaviours
            if folder is None:
                self._shelf = self._shelf or _Shelf()
                folder = Path(tempfile.mkdtemp(dir=self._shelf.name))
                runs.save_state(folder, plan, search.state())
            result = result.fetching(
                partial(_fetch, Job(task, plan, folder.absolute()), self._shelf)
            )
        self._keep(number, result)
        self._done.add(number)
        progress.finish(bar, result)

    def _run_on_workers(self, waiting: _Queue, pool: Pool, progress: Progress) -> None:
        """Each slice's state comes back to be saved here, so workers need not share our disk."""
        queue = deque(waiting)
        running: dict[Future, tuple[int, int]] = {}

        def fill() -> None:
            while queue and len(running) < pool.size:
                bar, number = queue.popleft()
                job, state = self.jobs[number], None
                if job.folder and (job.folder / runs.CHECKPOINT).exists():
                    resumed = self._open(job)  # a damaged checkpoint is best named here
                    progress.start(bar, resumed.record.used)
                    state = resumed.state()
                sent = job.task, job.plan, state, self.remarks, self.probe
                running[pool.submit(run_slice, *sent)] = bar, number

        fill()
        while running:
            future = pool.wait(running).pop()
            (bar, number), (state, before_end) = running.pop(future), future.result()
            job, record = self.jobs[number], state["record"]
            self.found[number] = partial(result_in, job, state)
            if not record["done"]:
                running[pool.submit(run_slice, job.task, job.plan, state, [], self.probe)] = (
                    bar,
                    number,
                )
            fill()  # before writing, so that no worker waits for the disk
            if job.folder:
                runs.start_run(job.folder, job.plan)
                save_slice(job, state, before_end)
            progress.update(bar, record["used"], record["standing"]["objective"])
            if record["done"]:
                self._finished(number, restored(job.task, job.plan, state), progress, bar)


def _fetch(job: Job, _shelf: object, name: str) -> object:
    """Holding the temporary folder keeps it there for as long as any result needs it."""
    assert job.folder and name in BULKY
    return getattr(runs.load_search(job.folder, job.task, job.plan).result(), name)
