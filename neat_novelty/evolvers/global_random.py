"""A run's own random numbers, for libraries that draw only from the global generator."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_GLOBAL_RANDOM = threading.Lock()  # a user may run searches in threads


class GlobalRandom:
    def __init__(self, seed: int) -> None:
        self._own = random.Random(seed)

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Inside, the global generator goes on from ours. Afterwards it is the caller's again."""
        with _GLOBAL_RANDOM:
            callers = random.getstate()
            try:
                random.setstate(self._own.getstate())
                yield
            finally:
                self._own.setstate(random.getstate())
                random.setstate(callers)

    def state(self) -> list:
        return list(self._own.getstate())

    def restore(self, state: list) -> None:
        version, words, spare_gauss = state
        self._own.setstate((version, tuple(words), spare_gauss))
