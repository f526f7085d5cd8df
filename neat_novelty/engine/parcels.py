"""Pickling a task for a worker, which may not have the user's files: their code goes by value."""

import functools
import io
import pickle
import sys
import threading
from collections.abc import Callable
from importlib import import_module
from typing import Any, NewType

from neat_novelty.errors import InputError, has_extra

# XOR, on the base install, has no need of cloudpickle.
_library = import_module("cloudpickle" if has_extra("experiments") else "pickle")
_CACHED = type(functools.cache(len))
_LOCKS = {type(make()): make for make in (threading.Lock, threading.RLock)}


def _cached(function: Callable, parameters: dict[str, Any]) -> Callable:
    return functools.lru_cache(**parameters)(function)


def _dispatcher(registry: dict[type, Callable]) -> Callable:
    dispatcher = functools.singledispatch(registry[object])
    for kind, function in registry.items():
        dispatcher.register(kind, function)
    return dispatcher


def _goes_by_value(thing: Any) -> bool:
    """Whether a worker could not import it by its name."""
    module = thing.__module__
    sent = getattr(_library, "list_registry_pickle_by_value", set)() | {"__main__"}
    named = getattr(sys.modules.get(module), getattr(thing, "__qualname__", ""), None) is thing
    return not named or not sent.isdisjoint([module, module.partition(".")[0]])


class _Pickler(_library.Pickler):  # type: ignore[name-defined]
    """Also remakes what cloudpickle would send by its name, or not at all."""

    def reducer_override(self, thing: Any) -> object:
        kind = type(thing)
        if kind is _CACHED and _goes_by_value(thing):
            return _cached, (thing.__wrapped__, thing.cache_parameters())
        if kind is type(_cached) and hasattr(thing, "_clear_cache") and _goes_by_value(thing):
            return _dispatcher, (dict(thing.registry),)
        if kind is NewType and _goes_by_value(thing):
            return kind, (thing.__name__, thing.__supertype__)
        if kind in _LOCKS:  # such as the one in a cached_property
            return _LOCKS[kind], ()
        usual = getattr(super(), "reducer_override", None)
        return usual(thing) if usual else NotImplemented


def pickled(value: object) -> bytes:
    try:
        _Pickler(parcel := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(value)
    except Exception as error:
        raise InputError(
            f"the task cannot be sent to a worker ({error}). Create that object inside the "
            "task's function, or use one worker."
        ) from None
    return parcel.getvalue()
