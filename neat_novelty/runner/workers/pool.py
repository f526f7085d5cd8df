"""Other processes to send work to: spawned on this machine, or a Dask cluster's."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent import futures
from contextlib import contextmanager

from neat_novelty.base.rules import Rule
from neat_novelty.engine.outcomes import difference, join
from neat_novelty.errors import InputError, TaskError
from neat_novelty.method import Outcomes
from neat_novelty.result import Individual
from neat_novelty.runner.loop import Search
from neat_novelty.runner.loop.evaluation import Evaluator
from neat_novelty.runner.workers.cluster import Cluster, open_cluster
from neat_novelty.runner.workers.pickling import Sender, call
from neat_novelty.task import BaseTask

WORKERS = Rule(int, 1, 256)
_MOST_ON_WINDOWS = 61  # that Python can wait for there
_CHECKED = 3  # individuals that show whether a worker has the same task
_REPEATS = 8

_thread = threading.local()
_starting = threading.Lock()


def usable_cores() -> int:
    """Those that this process may run on."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, int(WORKERS.high))


class Pool:
    """Workers, on this machine or a cluster."""

    def __init__(self, executor: futures.Executor | Cluster, size: int) -> None:
        self.executor, self.size, self._sender = executor, size, Sender()

    def submit(self, function: Callable, task: BaseTask, *arguments: object) -> futures.Future:
        """In a worker, call `function(evaluator, *arguments)` with an evaluator of the task."""
        return self.executor.submit(call, *self._sender.pack(function, task, arguments))

    def wait(self, pending: Collection[futures.Future]) -> futures.Future:
        """One that is done."""
        while not (done := futures.wait(pending, 1.0, futures.FIRST_COMPLETED).done):
            if isinstance(self.executor, Cluster):
                self.size = self.executor.threads()
        return done.pop()

    def check(self, search: Search) -> None:
        """Make sure that the workers have the search's task, before they are given any of it.

        Each loads a task's file for itself, and a file may make other data every time.
        """
        task, some = search.task, list(search.engine.ask().values())[:_CHECKED]
        if isinstance(self.executor, Cluster):
            self.executor.pass_over_unfit(call, *self._sender.pack(bool, task, ()))
        if not task.origin.module:
            return
        seeds = [0] * len(some)
        here = Evaluator(task)
        try:
            for _ in range(_REPEATS):  # a noisy task would not differ there always, and here never
                theirs = self.wait([self.submit(Evaluator.evaluate, task, some, seeds)]).result()
                ours = here.evaluate(some, seeds)
                change = difference(ours, theirs)
                if not change or difference(ours, here.evaluate(some, seeds)):
                    return
        except TaskError:
            return  # the search will meet it too, and knows the generation
        raise InputError(
            f"a worker loads another task from {task.name}: an individual's {change}. Seed "
            "whatever the file draws as it loads, or use one worker."
        )


class PoolEvaluator(Evaluator):
    """Shares out the individuals among a pool's workers."""

    def __init__(self, task: BaseTask, pool: Pool) -> None:
        super().__init__(task)
        self.pool = pool

    def evaluate(self, individuals: Sequence[Individual], seeds: Sequence[int]) -> Outcomes:
        step = -(-len(individuals) // (2 * self.pool.size))  # two each, as some take longer
        shares = [slice(start, start + step) for start in range(0, len(individuals), step)]
        sent = [
            self.pool.submit(Evaluator.evaluate, self.task, individuals[share], seeds[share])
            for share in shares
        ]
        return join(self.task, [self.pool.wait([part]).result() for part in sent])


@contextmanager
def open_pool(workers: int, cluster: str | None) -> Iterator[Pool | None]:
    """A pool, or None where this process is to do the work."""
    workers = WORKERS.parse("workers", workers)
    try:
        if cluster:
            with open_cluster(cluster, _call_in_child) as dask:
                yield Pool(dask, dask.threads())
        elif workers > 1:
            with _local_pool(workers) as pool:
                yield pool
        else:
            yield None
    except futures.BrokenExecutor:
        raise InputError(
            "a worker process died: it was killed, ran out of memory or crashed in the task. In a "
            "script, the cause may be a missing `if __name__ == '__main__':`."
        ) from None


@contextmanager
def _local_pool(workers: int) -> Iterator[Pool]:
    workers = min(workers, _MOST_ON_WINDOWS) if sys.platform == "win32" else workers
    others = set(multiprocessing.active_children())
    executor = _spawn(workers)
    try:
        yield Pool(executor, workers)
    finally:
        for process in set(multiprocessing.active_children()) - others:
            process.kill()  # rather than wait for work that nobody wants
        executor.shutdown(cancel_futures=True)


def _spawn(workers: int) -> futures.Executor:
    """Spawned everywhere, so that Linux behaves as Windows and macOS do.

    A new Python first imports from its working folder, which may be someone else's. So they all
    start at once in Python's own folder, and then change to ours.
    """
    with _starting:
        ours, context = os.getcwd(), multiprocessing.get_context("spawn")
        os.chdir(sys.prefix)
        try:
            executor = futures.ProcessPoolExecutor(workers, context, _start_worker, (ours,))
            for _ in range(workers):
                executor.submit(int)
        finally:
            os.chdir(ours)
    return executor


def _start_worker(folder: str) -> None:
    os.chdir(folder)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C

    def die_with_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    threading.Thread(target=die_with_parent, daemon=True).start()


def _call_in_child(function: Callable, *arguments: object) -> object:
    """Each thread of a Dask worker hands its work to a process of its own.

    Threads would share one interpreter lock, and Dask draws from the global `random` that stock
    neat-python and DEAP breed with, which would change a seeded run.
    """
    if getattr(_thread, "child", None) is None:
        multiprocessing.current_process().daemon = False  # a daemon may have no children
        _thread.child = _spawn(1)
    try:
        return _thread.child.submit(function, *arguments).result()
    except futures.BrokenExecutor:
        _thread.child = None
        raise
