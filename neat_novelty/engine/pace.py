"""Whether work that began in one process is long enough to gain from all the cores."""

import os
import time

_WATCHED = 0.5  # seconds of work from which its pace is judged
_WORTH_WORKERS = 6.0  # seconds left; a worker takes about two to start
_MOST_WORKERS = 61  # Windows allows no more


def usable_cores() -> int:
    """Those that this process may run on."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_WORKERS)


class Pace:
    def __init__(self) -> None:
        self._first: tuple[float, float] | None = None

    def is_long(self, left: float) -> bool:
        """Given how many runs are left. The first call starts the clock, after any compiling."""
        now = time.monotonic()
        started, left_then = self._first = self._first or (now, left)
        spent = now - started
        return spent >= _WATCHED and spent * left > _WORTH_WORKERS * (left_then - left)
