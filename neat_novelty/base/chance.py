"""The generators of random numbers that users' code shares with the rest of a program."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)


class Source(NamedTuple):
    """A generator, whichever library's."""

    seed: Callable[[int], object]
    state: Callable[[], Any]
    restore: Callable[[Any], object]

    def mark(self) -> object:
        """Something that compares unequal after any draw."""
        state = self.state()
        if not isinstance(state, dict):
            return state
        inner = [v.tobytes() if isinstance(v, np.ndarray) else v for v in state["state"].values()]
        return inner, state.get("has_gauss"), state.get("has_uint32"), state.get("buffer_pos")


def _source(generator: Any) -> Source:
    if isinstance(generator, np.random.Generator):
        bits = generator.bit_generator
        restore = partial(setattr, bits, "state")
        return Source(lambda seed: restore(type(bits)(seed).state), lambda: bits.state, restore)
    if hasattr(generator, "get_state"):
        state = partial(generator.get_state, legacy=False)
        return Source(lambda seed: generator.seed(seed % (2**32 - 5)), state, generator.set_state)
    return Source(generator.seed, generator.getstate, generator.setstate)


GLOBAL_SOURCES = (_source(random), _source(np.random))


def shared_sources(owner: object, function: object) -> list[Source]:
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
    return [*GLOBAL_SOURCES, *(_source(g) for g in own if not isinstance(g, random.SystemRandom))]


@contextmanager
def put_back(sources: Sequence[Source]) -> Iterator[None]:
    """Afterwards, each source is as it was."""
    states = [source.state() for source in sources]
    try:
        yield
    finally:
        for source, state in zip(sources, states):
            source.restore(state)
