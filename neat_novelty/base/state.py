"""An object's attributes as a checkpoint holds them, for parts that write no `state` themselves."""

import random
from collections import deque
from typing import Any

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.errors import InputError

_CONTAINERS = {kind.__name__: kind for kind in (list, tuple, set, frozenset, deque, dict)}


def save_attributes(owner: object) -> Data:
    """Functions are left out: they are the same when the owner is made again."""
    return {name: _saved(value) for name, value in vars(owner).items() if not callable(value)}


def restore_attributes(owner: object, state: Data) -> None:
    """What the owner's constructor made is refilled, so a Counter stays one."""
    for name, saved in state.items():
        made = getattr(owner, name, None)
        if isinstance(made, np.random.Generator):
            made.bit_generator.state = saved
            continue
        value = _restored(saved)
        if isinstance(made, random.Random):
            made.setstate(value)
        elif isinstance(made, dict) and isinstance(value, dict):
            made.clear()
            dict.update(made, value)
        elif isinstance(made, deque):
            setattr(owner, name, deque(value, made.maxlen))
        else:
            setattr(owner, name, value)


def _saved(value: object) -> object:
    if isinstance(value, np.random.Generator):
        return value.bit_generator.state
    if isinstance(value, random.Random):
        return _saved(value.getstate())
    if value is None or isinstance(value, int | float | str | np.generic | np.ndarray):
        return value
    for name, kind in _CONTAINERS.items():
        if isinstance(value, kind):
            return [name, *map(_saved, value.items() if isinstance(value, dict) else value)]
    raise InputError(
        f"a scorer's {type(value).__name__} cannot be saved as data. Keep to numbers, text, "
        "arrays and containers of those, or give the scorer its own state() and restore(state)."
    )


def _restored(saved: Any) -> Any:
    return _CONTAINERS[saved[0]](map(_restored, saved[1:])) if isinstance(saved, list) else saved
