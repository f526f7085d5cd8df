"""The generators of random numbers that users' code shares with the rest of a program."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

_NUMPY: Any = np.random  # its type stubs lack get_bit_generator and set_bit_generator
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)


class Source(NamedTuple):
    """A generator, whichever library's."""

    seed: Callable[[int], object]
    draw: Callable[[], float]
    state: Callable[[], Any]
    restore: Callable[[Any], object]

    def drawn_on_since(self, seed: int) -> bool:
        """Since it was given this seed. Reading its state would take ten times as long."""
        following = self.draw()
        self.seed(seed)
        return following != self.draw()


def _source(generator: Any) -> Source:
    if isinstance(generator, np.random.Generator):
        bits = generator.bit_generator
        restore = partial(setattr, bits, "state")
        return Source(
            lambda seed: restore(type(bits)(seed).state),
            generator.random,
            lambda: bits.state,
            restore,
        )
    if hasattr(generator, "get_state"):
        state = partial(generator.get_state, legacy=False)
        return Source(
            lambda seed: generator.seed(seed % (2**32 - 5)),
            generator.random,
            state,
            generator.set_state,
        )
    return Source(generator.seed, generator.random, generator.getstate, generator.setstate)


def _set_numpy_aside() -> np.random.BitGenerator:
    """Copying the global generator's state takes as long as several evaluations of a small task."""
    callers = _NUMPY.get_bit_generator()
    _NUMPY.set_bit_generator(_STAND_IN)
    return callers


_STAND_IN = np.random.MT19937(0)
_GLOBAL_SOURCES = (
    _source(random),
    _source(np.random)._replace(state=_set_numpy_aside, restore=_NUMPY.set_bit_generator),
)


def _shared_sources(owner: object, function: object) -> list[Source]:
    """The two global generators, and any that an object or a function keeps for itself."""
    names = getattr(function, "__globals__", {})
    kept = [value for value in names.values() if isinstance(value, _GENERATORS)]
    for holder in owner, getattr(function, "__self__", function):
        kept += getattr(holder, "__dict__", {}).values()
    kept += getattr(function, "__defaults__", None) or ()
    for cell in getattr(function, "__closure__", None) or ():
        with suppress(ValueError):  # an empty cell
            kept.append(cell.cell_contents)
    own = {id(value): value for value in kept if isinstance(value, _GENERATORS)}.values()
    return [*_GLOBAL_SOURCES, *(_source(g) for g in own if not isinstance(g, random.SystemRandom))]


@contextmanager
def _put_back(sources: Sequence[Source]) -> Iterator[None]:
    """Afterwards, each source is as it was."""
    states = [source.state() for source in sources]
    try:
        yield
    finally:
        for source, state in zip(sources, states):
            source.restore(state)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Within this, the two global generators start from the seed."""
    with _put_back(_GLOBAL_SOURCES):
        for source in _GLOBAL_SOURCES:
            source.seed(seed)
        yield


class SharedGenerators:
    """These are the generators that a user's function can reach. Use them within `set_aside`."""

    def __init__(self, owner: object, function: object) -> None:
        self._find = partial(_shared_sources, owner, function)
        self._sources: list[Source] = []

    def set_aside(self) -> AbstractContextManager[None]:
        """Afterwards, each generator is as it was."""
        self._sources = self._find()  # a function may have made another since
        return _put_back(self._sources)

    def seed(self, seed: int) -> None:
        for source in self._sources:
            source.seed(seed)

    def drawn_on_since(self, seed: int) -> bool:
        """Return whether any has been drawn on since they were all given this seed."""
        return any(source.drawn_on_since(seed) for source in self._sources)
