"""Sending work to a Dask cluster. Dask itself retries what a dead worker leaves undone."""

import logging
import pickle
import time
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager
from typing import Any

from neat_novelty.base.extras import require_extra
from neat_novelty.errors import InputError

PATIENCE = 20.0  # seconds that a cluster may be unreachable, or have no workers
_RETRIES = 2
# Dask gives each of these loggers its own level. Its other loggers follow "distributed".
_LOGGERS = ("distributed", "distributed.client", "tornado.application")


class Cluster:
    """A Cluster has Dask's workers call one function, and avoids any that cannot load the task."""

    def __init__(self, client: Any, address: str, function: Callable) -> None:
        self.client = client
        self.address = address
        self._broken_workers: dict[str, BaseException] = {}  # each one's error, by its address
        self._last_had_workers = time.monotonic()
        pickled_function = pickle.dumps(function)

        # For a nested function, Dask sends the code itself and not a name to import. So the
        # scheduler does not need our package to be installed.
        def unpickle_and_call(pickled_arguments: bytes) -> object:
            function = pickle.loads(pickled_function)
            return function(*pickle.loads(pickled_arguments))

        self._unpickle_and_call = unpickle_and_call

    def submit(self, *arguments: object) -> futures.Future:
        """Have any usable worker call the function with these arguments."""
        allowed_workers = list(self._threads_by_worker()) if self._broken_workers else None
        return self._send(arguments, workers=allowed_workers, retries=_RETRIES)

    def _send(self, arguments: tuple, **options: object) -> futures.Future:
        executor = self.client.get_executor(pure=False, **options)  # never reuse a cached result
        return executor.submit(self._unpickle_and_call, pickle.dumps(arguments))

    def exclude_broken_workers(self, *arguments: object) -> None:
        """Make one trivial call on each worker. A worker that fails the call gets no more work."""
        calls = {
            worker: self._send(arguments, workers=[worker]) for worker in self._threads_by_worker()
        }
        finished, _ = futures.wait(calls.values(), timeout=3 * PATIENCE)  # a worker may have left
        self._broken_workers = {}
        for worker, call in calls.items():
            error = call.exception() if call in finished else None
            if error:
                self._broken_workers[worker] = error
        if self._broken_workers and not self._threads_by_worker():
            worker, error = self._broken_workers.popitem()
            raise InputError(
                f"the worker at {worker} cannot load the task ({error}), and no other can. Install "
                "this release of neat-novelty there, with all that the task imports and reads."
            )

    def _threads_by_worker(self) -> dict[str, int]:
        """Return each usable worker's number of threads, by its address."""
        counts = self.client.nthreads()
        return {worker: counts[worker] for worker in counts if worker not in self._broken_workers}

    def threads(self) -> int:
        """Return how many calls can run at once, and at least 1.

        Raises InputError after a long time with no workers. Dask itself would wait for ever.
        """
        threads = sum(self._threads_by_worker().values())
        if threads:
            self._last_had_workers = time.monotonic()
        elif time.monotonic() - self._last_had_workers > PATIENCE:
            raise InputError(
                f"the cluster at {self.address} has no workers. Start one with 'dask worker "
                f"{self.address}', then resume."
            )
        return threads or 1


@contextmanager
def open_cluster(address: str, function: Callable) -> Iterator[Cluster]:
    """Connect to a cluster whose workers will call `function`. Dask's errors become InputError."""
    require_extra("cluster", "--cluster")
    from distributed import Client, KilledWorker
    from distributed.comm import CommClosedError

    try:
        client = Client(address, timeout=PATIENCE / 2, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address} ({error}). Start one with 'dask scheduler'."
        ) from None
    # Silence Dask's loggers. They log tracebacks if the scheduler is lost, and we say it in a line.
    old_levels = {}
    for name in _LOGGERS:
        logger = logging.getLogger(name)
        old_levels[logger] = logger.level
        logger.setLevel(logging.CRITICAL)
    try:
        yield Cluster(client, address, function)
    except KilledWorker:
        raise InputError("the task crashed every cluster worker that it was tried on.") from None
    except ImportError as error:  # from a worker that joined later
        raise InputError(f"a worker at {address} lacks a package ({error}). Install it.") from None
    except Exception as error:  # without its scheduler, each call to Dask fails in its own way
        lost_connection = isinstance(error, futures.CancelledError | CommClosedError)
        if client.status == "running" and not lost_connection:
            raise
        raise InputError(f"the scheduler at {address} was lost. Restart it, then resume.") from None
    finally:
        client.close()
        for logger, level in old_levels.items():
            logger.setLevel(level)
