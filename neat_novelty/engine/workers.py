"""Other processes to send work to: spawned on this machine, or a Dask cluster's."""

import multiprocessing
import multiprocessing.util
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent import futures
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import lru_cache
from typing import Any

from neat_novelty.base.prints import divert_prints
from neat_novelty.base.settings import Rule
from neat_novelty.engine.cluster import Cluster, open_cluster
from neat_novelty.engine.evaluation import evaluate, join
from neat_novelty.engine.parcels import pickled
from neat_novelty.errors import InputError
from neat_novelty.method import Outcomes
from neat_novelty.result import Individual
from neat_novelty.task import BaseTask

WORKERS = Rule(int, 1, 256)
_MOST_ON_WINDOWS = 61  # that Python can wait for there
_DIED = "a worker process died: it was killed, ran out of memory or crashed in the task."

_thread = threading.local()
_starting = threading.Lock()


class _Missing(InputError, ImportError):
    """A worker lacks a module that the task needs."""


def _load(parcel: bytes) -> Any:
    try:
        return pickle.loads(parcel)
    except ImportError as error:
        if (error.name or "").startswith("_task_file_"):
            raise InputError(
                "the task cannot be sent to a worker, as an object in its file is pickled by name "
                "alone. Move that object to a module that the file imports, or use one worker."
            ) from None
        raise _Missing(f"a worker lacks a module: {error}") from None


_load_once = lru_cache(maxsize=8)(_load)


def _call(function: Callable, task: bytes, arguments: bytes) -> object:
    return function(_load_once(task), *_load(arguments))


def _call_in_child(*work: object) -> object:
    """Each thread of a Dask worker hands its work to a process of its own.

    Threads would share one interpreter lock, and Dask draws from the global `random` that stock
    neat-python and DEAP breed with, which would change a seeded run.
    """
    if getattr(_thread, "child", None) is None:
        multiprocessing.current_process().daemon = False  # a daemon may have no children
        _thread.child = _Processes(1)
    try:
        return _thread.child.submit(_call, *work).result()
    except futures.BrokenExecutor:
        _thread.child = None
        raise


class Pool:
    """Pickle carries work between a run's own processes, and never touches a file."""

    call: Callable = staticmethod(_call)

    def __init__(self, executor: futures.Executor, size: int) -> None:
        self.executor, self.size = executor, size
        self._sent: tuple[BaseTask, bytes] | None = None

    def submit(self, function: Callable, task: BaseTask, *arguments: object) -> futures.Future:
        """Call `function(task, *arguments)` in a worker."""
        if self._sent is None or self._sent[0] is not task:
            self._sent = task, pickled(task)
        return self.executor.submit(self.call, function, self._sent[1], pickled(arguments))

    def wait(self, pending: Collection[futures.Future]) -> set[futures.Future]:
        """Those that are done, once one is."""
        while True:
            done = futures.wait(pending, 1.0, futures.FIRST_COMPLETED).done
            if done:
                return done
            self.check()

    def check(self) -> None:
        """Raise if waiting longer is pointless."""

    def evaluate(
        self, task: BaseTask, individuals: Sequence[Individual], seeds: Sequence[int]
    ) -> Outcomes:
        step = -(-len(individuals) // (2 * self.size))  # two each, as some take longer
        parts = [
            self.submit(
                evaluate, task, individuals[start : start + step], seeds[start : start + step]
            )
            for start in range(0, len(individuals), step)
        ]
        return join(task, [self.wait([part]).pop().result() for part in parts])


class ClusterPool(Pool):
    call = staticmethod(_call_in_child)

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(cluster, 1)
        self.cluster = cluster
        self.check()

    def check(self) -> None:
        self.size = self.cluster.threads() or self.size


@contextmanager
def _interrupts_held() -> Iterator[None]:
    if not hasattr(signal, "pthread_sigmask"):  # Windows
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    divert_prints()  # what a task prints must not mix with --json

    def die_with_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    threading.Thread(target=die_with_parent, daemon=True).start()


@contextmanager
def _working_folder_off_path() -> Iterator[None]:
    """A spawned Python first imports from the working folder, which may be someone else's.

    multiprocessing has no public way to give it a flag, and Python 3.10 no environment variable.
    It is handed our own `sys.path` before it loads any work.
    """
    util: Any = multiprocessing.util
    with _starting:
        usual = util._args_from_interpreter_flags
        flag = "-P" if sys.version_info >= (3, 11) else "-I"
        util._args_from_interpreter_flags = lambda: [*usual(), flag]
        try:
            yield
        finally:
            util._args_from_interpreter_flags = usual


class _Processes(futures.ProcessPoolExecutor):
    """Spawned everywhere, so that Linux behaves as Windows and macOS do."""

    def __init__(self, workers: int) -> None:
        with _working_folder_off_path():  # this starts Python's resource tracker
            super().__init__(workers, multiprocessing.get_context("spawn"), _start_worker)

    def submit(self, function: Callable, /, *arguments: Any, **_: Any) -> futures.Future:
        # A worker that starts now inherits the held Ctrl-C, and so starts quietly.
        with _interrupts_held(), _working_folder_off_path():
            return super().submit(function, *arguments)


@contextmanager
def _processes(workers: int) -> Iterator[Pool]:
    others = set(multiprocessing.active_children())
    workers = min(workers, _MOST_ON_WINDOWS) if sys.platform == "win32" else workers
    executor = _Processes(workers)
    try:
        yield Pool(executor, workers)
    except futures.BrokenExecutor:
        raise InputError(
            f"{_DIED} In a script, the cause may be a missing `if __name__ == '__main__':`."
        ) from None
    finally:
        for process in set(multiprocessing.active_children()) - others:
            process.kill()  # rather than wait for work that nobody wants
        executor.shutdown(cancel_futures=True)


@contextmanager
def _cluster(address: str) -> Iterator[Pool]:
    with open_cluster(address) as cluster:
        try:
            yield ClusterPool(cluster)
        except futures.BrokenExecutor:
            raise InputError(f"{_DIED} It did so again on each try.") from None


def open_pool(workers: int, cluster: str | None) -> AbstractContextManager[Pool | None]:
    """A pool, or None where this process is to do the work."""
    workers = WORKERS.parse("workers", workers)
    if cluster:
        return _cluster(cluster)
    return _processes(workers) if workers > 1 else nullcontext()
