"""Sending work to a worker, which may not have the user's files.

A task from FILE.py is not pickled: the worker loads that file from its text, under the same module
name. Everything else is pickled. The pickles only pass between a run's own processes, and are never
read from a file.
"""

import copy
import functools
import io
import os
import pickle
import threading
from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from neat_novelty.base.extras import has_extra
from neat_novelty.base.user_code import import_from_sources, user_sources
from neat_novelty.errors import InputError
from neat_novelty.lab.own_class import lab_class_source
from neat_novelty.runner.loop.evaluation import Evaluator
from neat_novelty.task import BaseTask
from neat_novelty.tasks.user_file import task_in_module

# The base install has no cloudpickle, and its one task, XOR, needs none.
_pickle_module = import_module("cloudpickle" if has_extra("experiments") else "pickle")
_LOCK_FACTORIES = {type(threading.Lock()): threading.Lock, type(threading.RLock()): threading.RLock}


class _PackedTask(NamedTuple):
    files: bytes  # a random token and the texts of the user's files, pickled
    name: str
    module: str | None  # the user's module that defines the task, if any does
    contents: bytes  # the pickled task, or only its settings and methods if it has a module


class Packer:
    """A Packer pickles one pool's work, as the arguments of `unpack_and_call`."""

    def __init__(self) -> None:
        # A random token makes a cluster's worker load the files afresh for each pool.
        self._files = pickle.dumps((os.urandom(8), user_sources() | lab_class_source()))
        self._task: BaseTask | None = None  # the task that was packed last, as `_packed_task`

    def pack(self, function: Callable, task: BaseTask, arguments: tuple) -> tuple:
        if task is not self._task:
            module = task.origin.module
            contents = (task.settings, task.methods) if module else task
            self._packed_task = _PackedTask(self._files, task.name, module, _pickle(contents))
            self._task = task
        return self._packed_task, _pickle((function, arguments))


def unpack_and_call(task: _PackedTask, work: bytes) -> object:
    """On a worker, call the packed function with the task's evaluator and the packed arguments."""
    try:
        evaluator = _load_evaluator(task)
        function, arguments = pickle.loads(work)
    except Exception as error:
        raise InputError(f"a worker cannot load the task: {error}") from None
    return function(evaluator, *arguments)


@functools.lru_cache(maxsize=8)
def _load_evaluator(packed: _PackedTask) -> Evaluator:
    """Rebuild a packed task, and return an evaluator of it."""
    _import_files(packed.files)
    module = packed.module
    if module is None:
        return Evaluator(pickle.loads(packed.contents))
    # Runs with other settings share the module's task, so change only a copy.
    task = copy.copy(task_in_module(packed.name, lambda: import_module(module)))
    task.settings, task.methods = pickle.loads(packed.contents)
    return Evaluator(task)


@functools.lru_cache(maxsize=1)
def _import_files(files: bytes) -> None:
    """Make the user's files importable from their texts. The cache makes this run once per pool."""
    _token, texts = pickle.loads(files)
    import_from_sources(texts)


_CACHED_FUNCTION_TYPE = type(_import_files)  # functools has no public name for it


def _add_cache(function: Callable, parameters: dict[str, Any]) -> Callable:
    """Wrap a function in a new `lru_cache`, as it is unpickled."""
    return functools.lru_cache(**parameters)(function)


class _Pickler(_pickle_module.Pickler):  # type: ignore[name-defined]
    """This pickler can also pickle locks, and a notebook's functions that use `lru_cache`.

    A worker cannot import a notebook, so cloudpickle sends the code of the notebook's functions.
    It cannot do that for a cached function, so we send the inner function and cache it again.
    """

    def reducer_override(self, value: Any) -> object:
        """Return (function, arguments) to rebuild the value, or NotImplemented for the default."""
        if type(value) is _CACHED_FUNCTION_TYPE and value.__module__ == "__main__":
            return _add_cache, (value.__wrapped__, value.cache_parameters())
        if type(value) in _LOCK_FACTORIES:  # such as the lock in a cached_property
            return _LOCK_FACTORIES[type(value)], ()
        if _pickle_module is pickle:
            return NotImplemented
        return super().reducer_override(value)


def _pickle(value: object) -> bytes:
    """Pickle a value for a worker. Raises InputError, with advice, if it cannot be pickled."""
    buffer = io.BytesIO()
    try:
        _Pickler(buffer, pickle.HIGHEST_PROTOCOL).dump(value)
    except Exception as error:
        raise InputError(
            f"the task cannot be sent to a worker ({error}). Put it in a file, and give its name "
            "as 'FILE.py:NAME', or use one worker."
        ) from None
    return buffer.getvalue()
