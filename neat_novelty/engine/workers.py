"""Other processes to send work to: spawned on this machine, or a Dask cluster's."""

import multiprocessing
import os
import pickle
import signal
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent import futures
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import lru_cache
from importlib import import_module
from typing import Any

from neat_novelty.base.settings import Rule
from neat_novelty.engine.evaluation import evaluate, join
from neat_novelty.errors import InputError, has_extra, require_extra
from neat_novelty.method import Outcomes
from neat_novelty.result import Individual
from neat_novelty.task import BaseTask

WORKERS = Rule(int, 1, 256)
PATIENCE = 20.0  # seconds that a cluster may be unreachable, or have no workers

# cloudpickle sends users' functions by value. XOR, on the base install, has no need of it.
_pickler = import_module("cloudpickle" if has_extra("experiments") else "pickle")
_thread = threading.local()
_DIED = "a worker process died: it was killed, ran out of memory or crashed in the task."


@lru_cache(maxsize=8)
def _unpickled(task: bytes) -> BaseTask:
    try:
        return pickle.loads(task)
    except ImportError as error:
        raise InputError(f"a worker cannot load the task ({error}). Install that there.") from None


def _call(function: Callable, task: bytes, arguments: bytes) -> object:
    return function(_unpickled(task), *pickle.loads(arguments))


def _call_in_child(*work: object) -> object:
    """Each thread of a Dask worker hands its work to a process of its own.

    Threads would share one interpreter lock, and Dask draws from the global `random` that stock
    neat-python and DEAP breed with, which would change a seeded run.
    """
    if getattr(_thread, "child", None) is None:
        multiprocessing.current_process().daemon = False  # a daemon may have no children
        _thread.child = _executor(1)
    try:
        return _thread.child.submit(_call, *work).result()
    except futures.BrokenExecutor:
        _thread.child = None
        raise InputError(_DIED) from None


class Pool:
    """Pickle carries work between a run's own processes, and never touches a file."""

    call: Callable = staticmethod(_call)

    def __init__(self, executor: futures.Executor, size: int) -> None:
        self.executor, self.size = executor, size
        self._sent: tuple[BaseTask, bytes] | None = None

    def submit(self, function: Callable, task: BaseTask, *arguments: object) -> futures.Future:
        """Call `function(task, *arguments)` in a worker."""
        if self._sent is None or self._sent[0] is not task:
            self._sent = task, _pickled(task)
        with _interrupts_held():  # a worker that starts now inherits that, and so starts quietly
            return self.executor.submit(self.call, function, self._sent[1], _pickled(arguments))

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

    def __init__(self, client: Any, address: str) -> None:
        super().__init__(client.get_executor(pure=False), 1)
        self.client, self.address = client, address
        self._last_seen = time.monotonic()
        self.check()

    def check(self) -> None:
        """Dask gives a dead worker's share to the others, but would wait for ever for none."""
        threads = sum(self.client.nthreads().values()) if self.client.status == "running" else 0
        if threads:
            self.size, self._last_seen = threads, time.monotonic()
        elif time.monotonic() - self._last_seen > PATIENCE:
            raise InputError(
                f"the cluster at {self.address} has no workers. Start one with 'dask worker "
                f"{self.address}', then resume."
            )


def _pickled(value: object) -> bytes:
    try:
        return _pickler.dumps(value)
    except Exception as error:
        raise InputError(
            f"the task cannot be sent to a worker ({error}). Create that object inside the "
            "task's function, or use one worker."
        ) from None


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
    os.dup2(2, 1)  # what a task prints must not mix with --json

    def die_with_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    threading.Thread(target=die_with_parent, daemon=True).start()


def _executor(workers: int) -> futures.Executor:
    # Spawned everywhere, so that Linux behaves as Windows and macOS do.
    return futures.ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)


@contextmanager
def _processes(workers: int) -> Iterator[Pool]:
    others = set(multiprocessing.active_children())
    executor = _executor(workers)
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
    require_extra("cluster", "--cluster")
    from distributed import Client, KilledWorker
    from distributed.comm import CommClosedError

    try:
        client = Client(address, timeout=PATIENCE / 2, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address} ({error}). Start one with 'dask scheduler'."
        ) from None
    with client:
        try:
            yield ClusterPool(client, address)
        except KilledWorker:
            raise InputError(
                "the task crashed every cluster worker that it was tried on."
            ) from None
        except (futures.CancelledError, CommClosedError):
            raise InputError(
                f"the scheduler at {address} was lost. Restart it, then resume."
            ) from None


def open_pool(workers: int, cluster: str | None) -> AbstractContextManager[Pool | None]:
    """A pool, or None where this process is to do the work."""
    workers = WORKERS.parse("workers", workers)
    if cluster:
        return _cluster(cluster)
    return _processes(workers) if workers > 1 else nullcontext()
