"""Novelty search: reward being different instead of being good."""

from importlib import import_module
from typing import Any

# Each name is imported on first use, so the lab's scripts load nothing of the toolkit.
_HOMES = {
    "InputError": "errors",
    "Network": "networks.network",
    "Novelty": "scoring.novelty",
    "Outcome": "task",
    "Primitives": "programs.primitives",
    "Result": "result",
    "Substrate": "networks.substrate",
    "Task": "task",
    "TaskError": "errors",
    "compare": "comparison",
    "search": "searching",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
