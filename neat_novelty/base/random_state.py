"""Seeding the random generators that users' code draws on, and restoring them afterwards."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any, NamedTuple

import numpy as np

_NUMPY_RANDOM: Any = np.random  # its type stubs lack get_bit_generator and set_bit_generator
_GENERATOR_TYPES = (random.Random, np.random.Generator, np.random.RandomState)
_LEGACY_SEED_LIMIT = 2**32 - 5  # a prime; NumPy's RandomState takes only seeds of 32 bits


class _Adapter(NamedTuple):
    """An adapter gives one interface to the random generators of Python and of NumPy."""

    seed: Callable[[int], object]
    draw: Callable[[], float]
    get_state: Callable[[], Any]
    set_state: Callable[[Any], object]

    def drawn_on_since(self, seed: int) -> bool:
        """Return whether a number has been drawn since the generator was given this seed."""
        # If nothing was drawn, the next number is the first number that the seed gives.
        # Comparing the generator's states instead would be ten times as slow.
        next_number = self.draw()
        self.seed(seed)
        first_number = self.draw()
        return next_number != first_number


def _adapt(generator: Any) -> _Adapter:
    """Return an adapter for a random generator, or for the module `random` or `numpy.random`."""
    if isinstance(generator, np.random.Generator):
        bit_generator = generator.bit_generator

        def set_state(state: Any) -> None:
            bit_generator.state = state

        def reseed(seed: int) -> None:
            # A Generator has no `seed` method, so copy the state of a new one of the same class.
            bit_generator.state = type(bit_generator)(seed).state

        return _Adapter(reseed, generator.random, lambda: bit_generator.state, set_state)
    if hasattr(generator, "get_state"):  # NumPy's older interface, RandomState
        return _Adapter(
            seed=lambda seed: generator.seed(seed % _LEGACY_SEED_LIMIT),
            draw=generator.random,
            get_state=lambda: generator.get_state(legacy=False),
            set_state=generator.set_state,
        )
    return _Adapter(generator.seed, generator.random, generator.getstate, generator.setstate)


def _swap_out_numpy_generator() -> np.random.BitGenerator:
    """Replace NumPy's global generator with a stand-in, and return the original, untouched.

    Copying the original's state would take as long as several evaluations of a small task.
    """
    original = _NUMPY_RANDOM.get_bit_generator()
    _NUMPY_RANDOM.set_bit_generator(_STAND_IN)
    return original


_STAND_IN = np.random.MT19937(0)
_GLOBAL_GENERATORS = (
    _adapt(random),
    # NumPy's global generator is saved by swapping it out, and restored by swapping it back in.
    _adapt(np.random)._replace(
        get_state=_swap_out_numpy_generator, set_state=_NUMPY_RANDOM.set_bit_generator
    ),
)


def _find_generators(owner: object, function: object) -> list[_Adapter]:
    """Return the two global generators, and any others that the owner or the function holds."""
    # Gather the values that the function can reach: its module's variables, the attributes of the
    # owner and of its own object, its default arguments, and an enclosing function's variables.
    # `function` may be any callable, so it may lack any of these.
    candidates = list(getattr(function, "__globals__", {}).values())
    instance = getattr(function, "__self__", function)  # a method's object, or a callable object
    for holder in (owner, instance):
        candidates += getattr(holder, "__dict__", {}).values()
    candidates += getattr(function, "__defaults__", None) or ()
    for cell in getattr(function, "__closure__", None) or ():
        with suppress(ValueError):  # the variable has no value yet
            candidates.append(cell.cell_contents)

    adapters = {}  # by id, so that a generator that was found twice counts once
    for value in candidates:
        # A SystemRandom cannot be seeded.
        if isinstance(value, _GENERATOR_TYPES) and not isinstance(value, random.SystemRandom):
            adapters[id(value)] = _adapt(value)
    return [*_GLOBAL_GENERATORS, *adapters.values()]


@contextmanager
def _restoring(generators: Sequence[_Adapter]) -> Iterator[None]:
    """Save each generator's state, and restore it when the `with` block ends."""
    states = [generator.get_state() for generator in generators]
    try:
        yield
    finally:
        for generator, state in zip(generators, states):
            generator.set_state(state)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed the global generators of Python and NumPy for a `with` block, and then restore them."""
    with _restoring(_GLOBAL_GENERATORS):
        for generator in _GLOBAL_GENERATORS:
            generator.seed(seed)
        yield


class SharedGenerators:
    """These are the random generators that a user's function can reach.

    Call `seed` and `drawn_on_since` only inside a `with set_aside()` block.
    """

    def __init__(self, owner: object, function: object) -> None:
        self._owner = owner
        self._function = function
        self._generators: list[_Adapter] = []

    def set_aside(self) -> AbstractContextManager[None]:
        """Return a context manager that restores every generator's state when its block ends."""
        # Search for the generators each time, since the function may have made a new generator.
        self._generators = _find_generators(self._owner, self._function)
        return _restoring(self._generators)

    def seed(self, seed: int) -> None:
        for generator in self._generators:
            generator.seed(seed)

    def drawn_on_since(self, seed: int) -> bool:
        """Return whether any generator has produced a number since `seed(seed)` was called."""
        return any(generator.drawn_on_since(seed) for generator in self._generators)
