"""A Dask cluster, to which work is sent. Dask itself retries what a dead worker leaves undone."""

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
# Dask sets a level for each of these, and its other loggers follow the first.
_LOGGERS = ("distributed", "distributed.client", "tornado.application")


class Cluster:
    def __init__(self, client: Any, address: str, function: Callable) -> None:
        self.client, self.address = client, address
        self._unfit: dict[str, BaseException] = {}  # the workers that cannot load the task
        self._last_seen, sent = time.monotonic(), pickle.dumps(function)

        def errand(work: bytes) -> object:
            """This travels by value, so the scheduler never imports our package."""
            return pickle.loads(sent)(*pickle.loads(work))

        self._errand = errand

    def submit(self, *work: object) -> futures.Future:
        fit = list(self._fit()) if self._unfit else None
        return self._send(work, workers=fit, retries=_RETRIES)

    def _send(self, work: tuple, **options: object) -> futures.Future:
        executor = self.client.get_executor(pure=False, **options)
        return executor.submit(self._errand, pickle.dumps(work))

    def pass_over_unfit(self, *work: object) -> None:
        """Try some trivial work on each worker. Those that fail it get no more."""
        tried = {worker: self._send(work, workers=[worker]) for worker in self._fit()}
        done = futures.wait(tried.values(), 3 * PATIENCE).done  # one may have left meanwhile
        errors = {worker: sent.exception() for worker, sent in tried.items() if sent in done}
        self._unfit = {worker: error for worker, error in errors.items() if error}
        if self._unfit and not self._fit():
            worker, error = self._unfit.popitem()
            raise InputError(
                f"the worker at {worker} cannot load the task ({error}), and no other can. Install "
                "this release of neat-novelty there, with all that the task imports and reads."
            )

    def _fit(self) -> dict[str, int]:
        """Each worker's number of threads."""
        workers = self.client.nthreads()
        return {worker: count for worker, count in workers.items() if worker not in self._unfit}

    def threads(self) -> int:
        """How many pieces of work can run at once. Dask would wait for ever for a worker."""
        if threads := sum(self._fit().values()):
            self._last_seen = time.monotonic()
        elif time.monotonic() - self._last_seen > PATIENCE:
            raise InputError(
                f"the cluster at {self.address} has no workers. Start one with 'dask worker "
                f"{self.address}', then resume."
            )
        return threads or 1


@contextmanager
def open_cluster(address: str, function: Callable) -> Iterator[Cluster]:
    """Its workers call `function` with each piece of work."""
    require_extra("cluster", "--cluster")
    from distributed import Client, KilledWorker
    from distributed.comm import CommClosedError

    try:
        client = Client(address, timeout=PATIENCE / 2, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address} ({error}). Start one with 'dask scheduler'."
        ) from None
    # Whichever part of Dask misses the scheduler logs a traceback. We tell the user in one line.
    levels = {log: log.level for log in map(logging.getLogger, _LOGGERS)}
    for log in levels:
        log.setLevel(logging.CRITICAL)
    try:
        yield Cluster(client, address, function)
    except KilledWorker:
        raise InputError("the task crashed every cluster worker that it was tried on.") from None
    except ImportError as error:  # from a worker that joined later
        raise InputError(f"a worker at {address} lacks a package ({error}). Install it.") from None
    except Exception as error:  # without its scheduler, each call to Dask fails in its own way
        cut_off = isinstance(error, futures.CancelledError | CommClosedError)
        if client.status == "running" and not cut_off:
            raise
        raise InputError(f"the scheduler at {address} was lost. Restart it, then resume.") from None
    finally:
        client.close()
        for log, level in levels.items():
            log.setLevel(level)
