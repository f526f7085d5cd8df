"""Saving an object's attributes as data for a checkpoint, and restoring them from that data."""

import random
from collections import deque
from typing import Any

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.errors import InputError

_CONTAINERS = {kind.__name__: kind for kind in (list, tuple, set, frozenset, deque, dict)}


def save_attributes(owner: object) -> Data:
    """Return the owner's attributes as data. Functions are left for its constructor to set."""
    return {name: _encode(value) for name, value in vars(owner).items() if not callable(value)}


def restore_attributes(owner: object, state: Data) -> None:
    """Set a newly made object's attributes from the data that `save_attributes` returned."""
    for name, encoded in state.items():
        current = getattr(owner, name, None)
        if isinstance(current, np.random.Generator):
            current.bit_generator.state = encoded
            continue
        value = _decode(encoded)
        if isinstance(current, random.Random):
            current.setstate(value)
        elif isinstance(current, dict) and isinstance(value, dict):
            # Refill the existing dict, so that a subclass such as Counter keeps its type.
            # Use dict's `update`, because Counter's `update` adds counts and does not set them.
            current.clear()
            dict.update(current, value)
        elif isinstance(current, deque):
            setattr(owner, name, deque(value, current.maxlen))
        else:
            setattr(owner, name, value)


def _encode(value: object) -> object:
    """Return a value as data. A container becomes a list such as ["tuple", 1, 2]."""
    if isinstance(value, np.random.Generator):
        return value.bit_generator.state
    if isinstance(value, random.Random):
        return _encode(value.getstate())
    if value is None or isinstance(value, int | float | str | np.generic | np.ndarray):
        return value
    for name, kind in _CONTAINERS.items():
        if isinstance(value, kind):
            items = value.items() if isinstance(value, dict) else value
            return [name, *map(_encode, items)]
    raise InputError(
        f"a scorer's {type(value).__name__} cannot be saved as data. Keep to numbers, text, "
        "arrays and containers of those, or give the scorer its own state() and restore(state)."
    )


def _decode(encoded: Any) -> Any:
    """Rebuild a value that `_encode` turned into data."""
    if not isinstance(encoded, list):
        return encoded
    container_type = _CONTAINERS[encoded[0]]  # in ["tuple", 1, 2], the type's name comes first
    return container_type(map(_decode, encoded[1:]))
