"""Carrying searches through, here or on workers: one job, or the many of a comparison."""

import shutil
import sys
import tempfile
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager, nullcontext
from pathlib import Path

from neat_novelty.base.files import Data
from neat_novelty.base.folders import locked
from neat_novelty.engine.plan import Plan
from neat_novelty.errors import FileError, FileInUse, InputError, TaskError
from neat_novelty.result import Result
from neat_novelty.runner.loop.evaluation import Evaluator
from neat_novelty.runner.loop.observers import Progress, Slices
from neat_novelty.runner.loop.search import Observer, Search, with_ending
from neat_novelty.runner.storage import folder as runs
from neat_novelty.runner.storage.changes import check_changes
from neat_novelty.runner.storage.folder import Job
from neat_novelty.runner.storage.saving import Checkpoints
from neat_novelty.runner.workers.pool import Pool, PoolEvaluator, open_pool, usable_cores

_LOADING = 1.0  # seconds of a first run that go on loading, and not on work
_WORTH_WORKERS = 6.0  # seconds of work left; a worker takes about two to start
_WHOLE_BATCHES = (
    "The task takes whole batches, so this run uses one process. If an outcome depends on its "
    "individual alone, with no luck, give the task noisy=False, and workers will share each batch."
)


@contextmanager
def opened(
    job: Job, observers: Sequence[Observer], remarks: Sequence[str], pool: Pool | None = None
) -> Iterator[Search]:
    """The job's search, ready to be stepped.

    With a folder, which the caller has locked, it goes on from its checkpoint and is saved there.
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
def running(
    job: Job, workers: int, cluster: str | None, observers: Sequence[Observer]
) -> Iterator[Search]:
    """A lone job's search, whose evaluations any workers share.

    Whatever is raised gets `result`: what had been found, or None.
    """
    search = None
    if job.task.takes_batches and job.task.noisy is not False and (workers > 1 or cluster):
        print(_WHOLE_BATCHES, file=sys.stderr)
        workers = 1
        cluster = None
    try:
        remarks = check_changes([job])
        with (
            open_pool(workers, cluster) as pool,
            closing(Progress([job.plan.evaluations])) as progress,
            opened(job, [*observers, progress], remarks, pool) as search,
        ):
            if pool:
                pool.check(search)
            yield search
    except BaseException as error:
        error.result = _found(search)  # type: ignore[attr-defined]
        raise


def _found(search: Search | None) -> Result | None:
    return search.result() if search and search.record.champion else None


class Jobs:
    """The runs of a comparison. Each worker takes a whole run, a slice at a time."""

    def __init__(
        self, jobs: Sequence[Job], check: Callable[[Result], None], probes: Sequence[Observer] = ()
    ) -> None:
        self.jobs, self.probes = jobs, probes
        self.check = check  # sees each finished run, and stops the rest by raising TaskError
        self.results: list[Result | None] = [None] * len(jobs)  # after an error, what was found
        self._waiting: deque[int] = deque()
        self._shelf: _Shelf | None = None

    def finish(self, workers: int | None, cluster: str | None) -> None:
        """With None for `workers`, every core gets one if the work proves long."""
        for number, (task, plan, folder) in enumerate(self.jobs):
            if folder and runs.is_finished(folder):
                self._keep(number, runs.load_result(folder, task, plan))
            else:
                self._waiting.append(number)
        if not self._waiting:
            return
        self._remarks = check_changes(self.jobs)
        budgets = [self.jobs[number].plan.evaluations for number in self._waiting]
        with (
            open_pool(workers or 1, cluster) as pool,
            closing(Progress(budgets, len(self.jobs) - len(budgets))) as self._progress,
        ):
            if pool:
                self._run_on(pool)
            elif workers is None and usable_cores() > 1:
                self._spread_if_long()
            while self._waiting:
                self._run_here()

    def _spread_if_long(self) -> None:
        """Begin here. Between two runs, hand the rest to workers if that is worth their start."""
        started, total = time.monotonic() + _LOADING, len(self._waiting)
        while (left := len(self._waiting)) > 1:
            done = total - left
            if done and (time.monotonic() - started) / done * left > _WORTH_WORKERS:
                break
            self._run_here()
        try:
            with open_pool(max(1, min(usable_cores(), left)), None) as pool:
                if pool:
                    self._run_on(pool)
        except (TaskError, FileError):
            raise
        except InputError as error:  # nobody asked for workers, so their failure must cost nothing
            print(f"Going on in one process, as {error}", file=sys.stderr)

    @contextmanager
    def _opened(self, number: int, observers: Sequence[Observer]) -> Iterator[Search]:
        """Afterwards, its result is kept. If it is not finished, it is waiting again."""
        job, search = self.jobs[number], None
        try:
            if job.folder:
                job.folder.mkdir(parents=True, exist_ok=True)
            with (
                locked(job.folder) if job.folder else nullcontext(),
                opened(job, [*observers, self._progress], self._remarks) as search,
            ):
                yield search
        except BaseException:
            self.results[number] = _found(search)
            self._waiting.appendleft(number)
            raise
        self._keep(number, self._stored(job, search))

    def _keep(self, number: int, result: Result) -> None:
        self.results[number] = result
        self.check(result)

    def _stored(self, job: Job, search: Search) -> Result:
        """A comparison must not hold every run's behaviours, so they stay on disk until needed."""
        task, plan, folder = job
        if folder is None:
            self._shelf = self._shelf or _Shelf()
            folder = Path(tempfile.mkdtemp(dir=self._shelf.name))
            runs.save_state(folder, plan, search.state())
        return runs.on_disk(search.result(), task, plan, folder, keeping=self._shelf)

    def _run_here(self) -> None:
        with self._opened(self._waiting.popleft(), self.probes) as search:
            while search.running:
                search.step()

    def _run_on(self, pool: Pool) -> None:
        """Each slice's state comes back to be saved here, so workers need not share our disk."""
        away: dict[Future, tuple[Search, ExitStack]] = {}

        def send(search: Search, state: Data | None, opening: ExitStack) -> None:
            work = search.task, search.plan, state, self.probes
            away[pool.submit(_run_slice, *work)] = search, opening

        def fill() -> None:
            while self._waiting and len(away) < pool.size:
                opening = every.enter_context(ExitStack())
                search = opening.enter_context(self._opened(self._waiting.popleft(), ()))
                begun = search.record.used or search.record.remarks
                send(search, search.state() if begun else None, opening)

        pool.check(Search(*self.jobs[self._waiting[0]][:2]))
        with ExitStack() as every:
            fill()
            while away:
                future = pool.wait(away)
                (search, opening), state = away.pop(future), future.result()
                if not with_ending(state)["record"]["done"]:
                    send(search, state, opening)
                fill()  # before writing, so that no worker waits for the disk
                search.restore(state)
                search.notify()
                if search.done:
                    opening.close()


def _run_slice(
    evaluator: Evaluator, plan: Plan, state: Data | None, probes: Sequence[Observer]
) -> Data:
    """On a worker."""
    search = Search(evaluator.task, plan, evaluator, resumable=True)
    if state:
        search.restore(state)
    with search.observed_by(*probes, Slices()):
        while search.running:
            search.step()
    return search.state()


class _Shelf:
    """A temporary folder that goes with its last user. TemporaryDirectory would warn of that."""

    def __init__(self) -> None:
        self.name = tempfile.mkdtemp()
        weakref.finalize(self, shutil.rmtree, self.name, ignore_errors=True)
