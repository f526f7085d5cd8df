"""Sending work to a worker, which may not have the user's files.

A task from FILE.py is not pickled: the worker loads that file from its text, under the same module
name. Pickle carries the rest between a run's own processes, and never touches a file.
"""

import copy
import functools
import io
import os
import pickle
import threading
from collections.abc import Callable
from importlib import import_module
from typing import Any

from neat_novelty.base.extras import has_extra
from neat_novelty.base.user_code import import_from_texts, users_texts
from neat_novelty.errors import InputError
from neat_novelty.lab.own_class import lab_class_text
from neat_novelty.runner.loop.evaluation import Evaluator
from neat_novelty.task import BaseTask
from neat_novelty.tasks.user_file import task_from

# XOR, on the base install, has no need of cloudpickle.
_library = import_module("cloudpickle" if has_extra("experiments") else "pickle")


class Sender:
    """Packs one pool's work, as the arguments of `call`."""

    def __init__(self) -> None:
        # The random part makes a cluster's worker load the files afresh for each pool.
        self._files = pickle.dumps((os.urandom(8), users_texts() | lab_class_text()))
        self._task: tuple[BaseTask, bytes] | None = None

    def pack(self, function: Callable, task: BaseTask, arguments: tuple) -> tuple:
        if self._task is None or self._task[0] is not task:
            sent = (task.settings, task.methods) if task.origin.module else task
            self._task = task, pickled(sent)
        origin = task.origin.module and (task.name, task.origin.module)
        return self._files, origin, self._task[1], pickled((function, arguments))


def call(files: bytes, origin: tuple[str, str] | None, task: bytes, work: bytes) -> object:
    """On a worker."""
    try:
        evaluator = _evaluator(files, origin, task)
        function, arguments = pickle.loads(work)
    except Exception as error:
        raise InputError(f"a worker cannot load the task: {error}") from None
    return function(evaluator, *arguments)


@functools.lru_cache(maxsize=8)
def _evaluator(files: bytes, origin: tuple[str, str] | None, sent: bytes) -> Evaluator:
    _install(files)
    if origin is None:
        return Evaluator(pickle.loads(sent))
    name, module = origin
    task = copy.copy(task_from(name, lambda: import_module(module)))
    task.settings, task.methods = pickle.loads(sent)
    return Evaluator(task)


@functools.lru_cache(maxsize=1)
def _install(files: bytes) -> None:
    import_from_texts(pickle.loads(files)[1])


def _cached(function: Callable, parameters: dict[str, Any]) -> Callable:
    return functools.lru_cache(**parameters)(function)


_LOCKS = {type(make()): make for make in (threading.Lock, threading.RLock)}


class _Pickler(_library.Pickler):  # type: ignore[name-defined]
    """A notebook has no file, so its code goes by value. cloudpickle cannot do so for caches."""

    def reducer_override(self, thing: Any) -> object:
        if type(thing) is type(_install) and thing.__module__ == "__main__":
            return _cached, (thing.__wrapped__, thing.cache_parameters())
        if type(thing) in _LOCKS:  # such as the one in a cached_property
            return _LOCKS[type(thing)], ()
        return super().reducer_override(thing) if _library is not pickle else NotImplemented


def pickled(value: object) -> bytes:
    try:
        _Pickler(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(value)
    except Exception as error:
        raise InputError(
            f"the task cannot be sent to a worker ({error}). Put it in a file, and give its name "
            "as 'FILE.py:NAME', or use one worker."
        ) from None
    return file.getvalue()
