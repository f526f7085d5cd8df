"""A Dask cluster as an executor, which passes over the workers that cannot do the work."""

import logging
import pickle
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager
from typing import Any

from neat_novelty.errors import InputError, require_extra

PATIENCE = 20.0  # seconds that a cluster may be unreachable, or have no workers
_TRIES = 2  # on each worker, of work whose process dies
_MOST_DEATHS = 6  # of one piece of work, so that a task that crashes does not tour a large cluster
_MOST_AT_ONCE = 1024  # pieces of work, each with a thread here that waits for it


def _errand() -> Callable[[bytes], tuple[str, str, Any]]:
    """What Dask runs. It travels by value, so Dask itself never imports our package."""

    def errand(work: bytes) -> tuple[str, str, Any]:
        from distributed import get_worker

        here = get_worker().address
        try:
            function, arguments = pickle.loads(work)
            return here, "done", pickle.dumps(function(*arguments))
        except ImportError as error:
            return here, "lacks", str(error)
        except futures.BrokenExecutor:
            return here, "died", None
        except ValueError as error:  # an InputError is one
            return here, "raised", pickle.dumps(error)

    return errand


class Cluster(futures.ThreadPoolExecutor):
    def __init__(self, client: Any, address: str) -> None:
        super().__init__(_MOST_AT_ONCE)
        self.client, self.address = client, address
        self._lacking: dict[str, str] = {}  # what each unfit worker could not import
        self._last_seen = time.monotonic()

    def submit(self, function: Callable, /, *arguments: Any, **_: Any) -> futures.Future:
        return super().submit(self._carry, pickle.dumps((function, arguments)))

    def threads(self) -> int:
        """How many the fit workers have. Dask would wait for ever for none, so this raises."""
        workers = self._workers()
        if workers:
            self._last_seen = time.monotonic()
        elif time.monotonic() - self._last_seen > PATIENCE:
            raise InputError(
                f"the cluster at {self.address} has no workers. Start one with 'dask worker "
                f"{self.address}', then resume."
            )
        return sum(count for worker, count in workers.items() if worker not in self._lacking)

    def _workers(self) -> dict[str, int]:
        return self.client.nthreads() if self.client.status == "running" else {}

    def _carry(self, work: bytes) -> object:
        deaths: Counter[str] = Counter()
        while True:
            worker, end, value = self._send(work, self._choose(deaths))
            if end == "done":
                return pickle.loads(value)
            if end == "raised":
                raise pickle.loads(value)
            if end == "lacks":
                self._lacking[worker] = value
            elif end == "died":
                deaths[worker] += 1

    def _choose(self, deaths: Counter[str]) -> list[str] | None:
        """The workers that may have the work, or None for any."""
        workers = list(self._workers()) if self._lacking or deaths else []
        if not workers:
            return None
        fit = [worker for worker in workers if worker not in self._lacking]
        if not fit:
            raise InputError(
                f"the worker at {workers[0]} cannot load the task ({self._lacking[workers[0]]}), "
                "and no other can. Install this release of neat-novelty there, with all that the "
                "task imports."
            )
        fewest = min(deaths[worker] for worker in fit)
        if fewest >= _TRIES or deaths.total() >= _MOST_DEATHS:
            raise futures.BrokenExecutor
        return [worker for worker in fit if deaths[worker] == fewest]

    def _send(self, work: bytes, workers: list[str] | None) -> tuple[str, str, Any]:
        from distributed import TimeoutError

        sent = self.client.submit(_errand(), work, pure=False, workers=workers)
        while workers:
            try:
                return sent.result(timeout=1)
            except TimeoutError:
                if self._workers().keys().isdisjoint(workers):
                    sent.cancel()
                    return "", "left", None
        return sent.result()


@contextmanager
def open_cluster(address: str) -> Iterator[Cluster]:
    require_extra("cluster", "--cluster")
    from distributed import Client, KilledWorker
    from distributed.comm import CommClosedError

    try:
        client = Client(address, timeout=PATIENCE / 2, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address} ({error}). Start one with 'dask scheduler'."
        ) from None
    cluster = Cluster(client, address)
    # Dask logs a traceback for a lost scheduler, of which we tell the user in one line.
    log = logging.getLogger("distributed.client")
    level = log.level
    log.setLevel(logging.CRITICAL)
    try:
        yield cluster
    except KilledWorker:
        raise InputError("the task crashed every cluster worker that it was tried on.") from None
    except (futures.CancelledError, CommClosedError):
        raise InputError(f"the scheduler at {address} was lost. Restart it, then resume.") from None
    finally:
        cluster.shutdown(wait=False, cancel_futures=True)
        client.close()  # which ends the threads that still wait
        log.setLevel(level)
