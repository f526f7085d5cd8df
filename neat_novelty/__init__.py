"""Novelty search: reward being different instead of being good."""

import sys
from importlib import import_module, util

if sys.version_info < (3, 10) or not util.find_spec("numpy"):
    sys.exit(
        f"This Python ({sys.version.split()[0]}, at {sys.executable}) is too old or lacks the "
        "lab's packages. Use Python 3.10 or later, and the .venv that you installed them in."
    )

# Each name is imported on first use, so the lab's scripts load nothing of the toolkit.
_MODULE_BY_NAME = {
    "Comparison": "comparison",
    "Elite": "result",
    "Evolution": "runner.evolution",
    "InputError": "errors",
    "Method": "method",
    "Network": "networks.network",
    "NetworkBatch": "networks.batch",
    "Novelty": "scoring.novelty",
    "Outcome": "task",
    "Outcomes": "method",
    "Primitives": "programs.primitives",
    "Program": "programs.program",
    "Result": "result",
    "Scorer": "method",
    "Substrate": "networks.substrate",
    "Task": "user_task",
    "TaskError": "errors",
    "compare": "comparison",
    "search": "runner.searching",
}
__all__ = sorted(_MODULE_BY_NAME)


def __getattr__(name: str) -> object:
    """Import and return one of the package's public names. Python calls this when one is used."""
    if name not in _MODULE_BY_NAME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = import_module(f"{__name__}.{_MODULE_BY_NAME[name]}")
    return getattr(module, name)


def __dir__() -> list[str]:
    return __all__
