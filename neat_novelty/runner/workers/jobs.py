"""Running jobs to their end, here or on workers: a lone search, or a comparison's many runs."""

import shutil
import tempfile
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

from neat_novelty.base.files import Data
from neat_novelty.base.folders import locked
from neat_novelty.base.shell import usable_cores
from neat_novelty.engine.plan import Plan
from neat_novelty.errors import FileError, FileInUse, InputError, TaskError, warn
from neat_novelty.result import Result
from neat_novelty.runner.loop.evaluation import Evaluator
from neat_novelty.runner.loop.observers import Progress, TimeSlices
from neat_novelty.runner.loop.search import Observer, Search, with_ending
from neat_novelty.runner.storage import folder as runs
from neat_novelty.runner.storage.changes import check_changes
from neat_novelty.runner.storage.folder import Checkpoints, Job
from neat_novelty.runner.workers.pool import MOST_WORKERS, Pool, PoolEvaluator, open_pool

_LOADING_SECONDS = 1.0  # the first run spends about this long on loading, which later runs skip
_WORTH_WORKERS = 6.0  # start workers if this many seconds of work are left; starting takes about 2
_WHOLE_BATCHES = (
    "The task takes whole batches, so this run uses one process. If an outcome depends on its "
    "individual alone, with no luck, give the task noisy=False, and workers will share each batch."
)


@contextmanager
def _open_search(
    job: Job, observers: Sequence[Observer], remarks: Sequence[str], pool: Pool | None = None
) -> Iterator[Search]:
    """Yield the job's search, ready to be stepped.

    If the job has a folder, the caller must lock it. The search is loaded and saved there.
    """
    task, plan, folder = job
    evaluator = PoolEvaluator(task, pool) if pool else None
    if folder:
        runs.start_run(folder, plan)
        search = runs.load_search(folder, task, plan, evaluator)
        observers = [*observers, Checkpoints(folder)]
    else:
        search = Search(task, plan, evaluator)
    search.record.remark(*remarks)
    try:
        with search.observed_by(*observers):
            yield search
        if folder and search.done and not search.stopped:
            runs.finish_run(folder, task, search.result())
    except FileInUse as error:
        raise FileInUse(f"{error} The command 'resume' goes on from the last save.") from None


@contextmanager
def start_search(
    job: Job, workers: int, cluster: str | None, observers: Sequence[Observer]
) -> Iterator[Search]:
    """Yield a lone job's search, with a progress bar and any workers to share its evaluations.

    An exception in the block gets the attribute `result`, which is what had been found, or None.
    """
    search = None
    needs_whole_batches = job.task.takes_batches and job.task.noisy is not False
    if needs_whole_batches and (workers > 1 or cluster):
        warn(_WHOLE_BATCHES)
        workers = 1
        cluster = None
    try:
        remarks = check_changes([job])
        with (
            open_pool(workers, cluster) as pool,
            closing(Progress([job.plan.evaluations])) as progress,
            _open_search(job, [*observers, progress], remarks, pool) as search,
        ):
            if pool:
                pool.check_workers(search)
            yield search
    except BaseException as error:
        error.result = _result_so_far(search)  # type: ignore[attr-defined]
        raise


def _result_so_far(search: Search | None) -> Result | None:
    return search.result() if search and search.record.champion else None


class _RemoteRun(NamedTuple):
    """A _RemoteRun is this process's side of a run that a worker is doing."""

    search: Search  # a copy, which is brought up to date after each slice
    cleanup: ExitStack  # closing it saves the run, keeps its result and unlocks its folder


class Jobs:
    """Jobs does the runs of a comparison. A worker takes a whole run, a few seconds at a time."""

    def __init__(
        self, jobs: Sequence[Job], check: Callable[[Result], None], probes: Sequence[Observer] = ()
    ) -> None:
        self.jobs = jobs
        self.check = check  # sees each finished run, and may stop the rest by raising TaskError
        self.probes = probes
        # Each job's result. After an error, an unfinished job has what it had found, or None.
        self.results: list[Result | None] = [None] * len(jobs)
        self._waiting: deque[int] = deque()  # the indices of the jobs that are still to do
        self._temporary_folder: _TemporaryFolder | None = None

    def finish(self, workers: int | None, cluster: str | None) -> None:
        """Finish every job. If `workers` is None and the work proves long, use every core."""
        for index, (task, plan, folder) in enumerate(self.jobs):
            if folder and runs.is_finished(folder):
                self._keep_result(index, runs.load_result(folder, task, plan))
            else:
                self._waiting.append(index)
        if not self._waiting:
            return
        self._remarks = check_changes(self.jobs)
        budgets = [self.jobs[index].plan.evaluations for index in self._waiting]
        finished = len(self.jobs) - len(self._waiting)
        with (
            open_pool(workers or 1, cluster) as pool,
            closing(Progress(budgets, finished)) as progress,
        ):
            self._progress = progress
            if pool:
                self._run_on_pool(pool)
            elif workers is None and usable_cores() > 1:
                self._use_workers_if_long()
            while self._waiting:
                self._run_next_here()

    def _use_workers_if_long(self) -> None:
        """Run jobs here, until enough work seems to be left to be worth starting workers for."""
        started = time.monotonic()
        finished = 0
        while len(self._waiting) > 1:
            if finished:
                seconds_of_work = time.monotonic() - started - _LOADING_SECONDS
                seconds_per_run = seconds_of_work / finished
                if seconds_per_run * len(self._waiting) > _WORTH_WORKERS:
                    break
            self._run_next_here()
            finished += 1
        workers = min(usable_cores(), len(self._waiting), MOST_WORKERS)
        try:
            with open_pool(workers, cluster=None) as pool:
                if pool:  # there is no pool if only one job is left, and our caller runs that job
                    self._run_on_pool(pool)
        except (TaskError, FileError):  # these kinds of InputError are not the workers' fault
            raise
        except InputError as error:  # the user did not ask for workers, so carry on without them
            warn(f"Going on in one process, as {error}")

    @contextmanager
    def _open_next(self, observers: Sequence[Observer]) -> Iterator[Search]:
        """Yield the next job's search, and then keep its result. An error re-queues the job."""
        index = self._waiting.popleft()
        job = self.jobs[index]
        search = None
        try:
            if job.folder:
                job.folder.mkdir(parents=True, exist_ok=True)
            lock = locked(job.folder) if job.folder else nullcontext()
            with lock, _open_search(job, [*observers, self._progress], self._remarks) as search:
                yield search
        except BaseException:
            self.results[index] = _result_so_far(search)
            self._waiting.appendleft(index)
            raise
        self._keep_result(index, self._lazy_result(job, search))

    def _keep_result(self, index: int, result: Result) -> None:
        self.results[index] = result
        self.check(result)

    def _lazy_result(self, job: Job, search: Search) -> Result:
        """Return a result whose large fields stay on disk, so that many runs fit in memory."""
        task, plan, folder = job
        if folder is None:
            if self._temporary_folder is None:
                self._temporary_folder = _TemporaryFolder()
            folder = Path(tempfile.mkdtemp(dir=self._temporary_folder.name))
            runs.save_state(folder, plan, search.state())
        return runs.lazy_result(search.result(), task, plan, folder, self._temporary_folder)

    def _run_next_here(self) -> None:
        with self._open_next(self.probes) as search:
            while search.running:
                search.step()

    def _run_on_pool(self, pool: Pool) -> None:
        """Have the workers do every waiting job, a slice of a few seconds at a time.

        Each slice's state comes back to be saved here, so workers need not share our disk.
        """
        pending: dict[Future, _RemoteRun] = {}
        all_cleanups = ExitStack()  # after an error, this closes the runs that are still open

        def send_slice(run: _RemoteRun, state: Data | None) -> None:
            future = pool.submit(_run_slice, run.search.task, run.search.plan, state, self.probes)
            pending[future] = run

        def start_waiting_jobs() -> None:
            while self._waiting and len(pending) < pool.size:
                # An ExitStack holds a `with` block open, until the stack is closed.
                cleanup = all_cleanups.enter_context(ExitStack())
                search = cleanup.enter_context(self._open_next(observers=()))
                # The worker can build a brand-new search for itself, so that needs no state sent.
                has_state = search.record.used or search.record.remarks
                send_slice(_RemoteRun(search, cleanup), search.state() if has_state else None)

        first_job = self.jobs[self._waiting[0]]
        pool.check_workers(Search(first_job.task, first_job.plan))
        with all_cleanups:
            start_waiting_jobs()
            while pending:
                future = pool.wait_for_any(pending)
                run = pending.pop(future)
                state = future.result()
                # Send more work before saving, so that no worker waits for the disk.
                if not with_ending(state)["record"]["done"]:
                    send_slice(run, state)
                start_waiting_jobs()
                run.search.restore(state)
                run.search.notify_observers()
                if run.search.done:
                    run.cleanup.close()


def _run_slice(
    evaluator: Evaluator, plan: Plan, state: Data | None, probes: Sequence[Observer]
) -> Data:
    """On a worker, run a search from this state for a few seconds, and return its new state."""
    search = Search(evaluator.task, plan, evaluator, resumable=True)
    if state:
        search.restore(state)
    with search.observed_by(*probes, TimeSlices()):
        while search.running:
            search.step()
    return search.state()


class _TemporaryFolder:
    """This folder is deleted once nothing refers to it.

    `tempfile.TemporaryDirectory` would do the same, but would issue a warning.
    """

    def __init__(self) -> None:
        self.name = tempfile.mkdtemp()
        # Call rmtree when this object is freed, or else when Python exits.
        weakref.finalize(self, shutil.rmtree, self.name, ignore_errors=True)
