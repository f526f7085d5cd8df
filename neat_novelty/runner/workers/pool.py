"""A pool of worker processes, which are spawned on this machine or belong to a Dask cluster."""

import math
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent import futures
from contextlib import contextmanager

from neat_novelty.base.rules import Rule
from neat_novelty.engine.outcomes import describe_difference, join_outcomes
from neat_novelty.errors import InputError, TaskError
from neat_novelty.method import Outcomes
from neat_novelty.result import Individual
from neat_novelty.runner.loop.evaluation import Evaluator
from neat_novelty.runner.loop.search import Search
from neat_novelty.runner.workers.cluster import Cluster, open_cluster
from neat_novelty.runner.workers.pickling import Packer, unpack_and_call
from neat_novelty.task import BaseTask

MOST_WORKERS = 256
WORKERS = Rule(int, 1, MOST_WORKERS)
_MOST_ON_WINDOWS = 61  # on Windows, Python cannot wait for more processes than this
_CHECKED_INDIVIDUALS = 3  # this many are evaluated to check that a worker has the same task
_CHECK_REPEATS = 8

_thread_local = threading.local()  # each thread sees its own attributes on this object
_spawn_lock = threading.Lock()  # `_spawn` changes the working folder, which all threads share


class Pool:
    """A Pool sends work to its workers, on this machine or a cluster."""

    def __init__(self, executor: futures.Executor | Cluster, size: int) -> None:
        self.executor = executor
        self.size = size
        self._packer = Packer()

    def submit(self, function: Callable, task: BaseTask, *arguments: object) -> futures.Future:
        """Have a worker call `function(evaluator, *arguments)` with an evaluator of the task."""
        return self.executor.submit(unpack_and_call, *self._packer.pack(function, task, arguments))

    def wait_for_any(self, pending: Collection[futures.Future]) -> futures.Future:
        """Wait until one of these futures is done, and return it."""
        while True:
            done, _ = futures.wait(pending, timeout=1.0, return_when=futures.FIRST_COMPLETED)
            if done:
                return done.pop()
            if isinstance(self.executor, Cluster):  # its workers may come and go
                self.size = self.executor.threads()

    def check_workers(self, search: Search) -> None:
        """Make sure that the workers have the search's task, before they are given any work.

        Each worker loads the task's file for itself. If the file draws random data as it loads,
        the worker ends up with a different task.
        """
        task = search.task
        population = search.engine.ask()
        individuals = list(population.values())[:_CHECKED_INDIVIDUALS]
        if isinstance(self.executor, Cluster):
            # Calling bool(evaluator) does nothing, but makes the worker load the task.
            trivial_work = self._packer.pack(bool, task, ())
            self.executor.exclude_broken_workers(unpack_and_call, *trivial_work)
        if not task.origin.module:  # the task has no file, so the workers get an exact copy
            return
        seeds = [0] * len(individuals)
        evaluator = Evaluator(task)
        try:
            for _ in range(_CHECK_REPEATS):
                future = self.submit(Evaluator.evaluate, task, individuals, seeds)
                remote = self.wait_for_any([future]).result()
                local = evaluator.evaluate(individuals, seeds)
                change = describe_difference(local, remote)  # "objective was 1, and is now 2"
                if not change:
                    return  # the worker agrees with us
                if describe_difference(local, evaluator.evaluate(individuals, seeds)):
                    return  # we disagree with ourselves too, so the cause is noise
        except TaskError:
            return  # the search will meet this error too, and can name the generation
        raise InputError(
            f"a worker loads another task from {task.name}: an individual's {change}. Seed "
            "whatever the file draws as it loads, or use one worker."
        )


class PoolEvaluator(Evaluator):
    """A PoolEvaluator shares out the individuals among a pool's workers."""

    def __init__(self, task: BaseTask, pool: Pool) -> None:
        super().__init__(task)
        self.pool = pool

    def evaluate(self, individuals: Sequence[Individual], seeds: Sequence[int]) -> Outcomes:
        # Make two shares for each worker, so that a worker with a quick share can take another.
        share_size = math.ceil(len(individuals) / (2 * self.pool.size))
        pending = []
        for start in range(0, len(individuals), share_size):
            share = slice(start, start + share_size)
            pending.append(
                self.pool.submit(Evaluator.evaluate, self.task, individuals[share], seeds[share])
            )
        parts = [self.pool.wait_for_any([future]).result() for future in pending]
        return join_outcomes(self.task, parts)


@contextmanager
def open_pool(workers: int, cluster: str | None) -> Iterator[Pool | None]:
    """Yield a pool, or None if this process is to do the work."""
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
    """Yield a pool of new processes, and kill them afterwards."""
    if sys.platform == "win32":
        workers = min(workers, _MOST_ON_WINDOWS)
    earlier_children = set(multiprocessing.active_children())
    executor = _spawn(workers)
    try:
        yield Pool(executor, workers)
    finally:
        for process in set(multiprocessing.active_children()) - earlier_children:
            process.kill()  # rather than wait for work that nobody wants
        executor.shutdown(cancel_futures=True)


def _spawn(workers: int) -> futures.Executor:
    """Start worker processes by spawning, so that Linux behaves as Windows and macOS do.

    A new Python process imports from its working folder first, and ours may hold someone else's
    files. So the workers all start now in Python's own folder, and then change to our folder.
    """
    with _spawn_lock:
        folder = os.getcwd()
        context = multiprocessing.get_context("spawn")
        os.chdir(sys.prefix)
        try:
            executor = futures.ProcessPoolExecutor(
                workers, context, initializer=_start_worker, initargs=(folder,)
            )
            for _ in range(workers):
                executor.submit(int)  # a process starts only when it has work, so give it int()
        finally:
            os.chdir(folder)
    return executor


def _start_worker(folder: str) -> None:
    """Set up a new worker: it works in this folder, ignores Ctrl-C and dies with its parent."""
    os.chdir(folder)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C

    def die_with_parent() -> None:
        # `join` waits until the parent process has ended.
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)  # this ends the whole worker, where sys.exit would end only this thread

    # A daemon thread does not keep the worker from exiting.
    threading.Thread(target=die_with_parent, daemon=True).start()


def _call_in_child(function: Callable, *arguments: object) -> object:
    """On a Dask worker, call the function in a child process that belongs to this thread.

    The thread does not call the function itself, for two reasons. Python runs only one thread at
    a time. And Dask draws from the global `random`, which neat-python and DEAP use for breeding, so
    its draws would change a seeded run.
    """
    if getattr(_thread_local, "child", None) is None:  # each thread begins without one
        multiprocessing.current_process().daemon = False  # a daemon may have no children
        _thread_local.child = _spawn(workers=1)
    try:
        return _thread_local.child.submit(function, *arguments).result()
    except futures.BrokenExecutor:
        _thread_local.child = None
        raise
