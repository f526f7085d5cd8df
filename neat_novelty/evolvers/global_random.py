"""A private random stream for DEAP and neat-python, which use only the global generator."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_LOCK = threading.Lock()  # a user may run searches in threads


class GlobalRandom:
    """This holds one run's random state, and swaps it into the `random` module on demand."""

    def __init__(self, seed: int) -> None:
        self._generator = random.Random(seed)

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Make `random` draw from this run's stream, and restore the caller's state afterwards."""
        with _LOCK:
            caller_state = random.getstate()
            try:
                random.setstate(self._generator.getstate())
                yield
            finally:
                self._generator.setstate(random.getstate())
                random.setstate(caller_state)

    def state(self) -> list:
        return list(self._generator.getstate())

    def restore(self, state: list) -> None:
        # These are the three parts of `getstate`. Saving as JSON turned the tuple into a list.
        version, internal_numbers, next_gauss = state
        self._generator.setstate((version, tuple(internal_numbers), next_gauss))
