"""Novelty search: reward being different instead of being good."""

import sys
from importlib import import_module, util

if sys.version_info < (3, 10) or not util.find_spec("numpy"):
    sys.exit(
        f"This Python ({sys.version.split()[0]}, at {sys.executable}) is too old or lacks the "
        "lab's packages. Use Python 3.10 or later, and the .venv that you installed them in."
    )

# Each name is imported on first use, so the lab's scripts load nothing of the toolkit.
_HOMES = {
    "comparison": ("Comparison", "compare"),
    "errors": ("InputError", "TaskError"),
    "method": ("Method", "Outcomes", "Scorer"),
    "networks.batch": ("NetworkBatch",),
    "networks.network": ("Network",),
    "networks.substrate": ("Substrate",),
    "programs.primitives": ("Primitives",),
    "programs.program": ("Program",),
    "result": ("Elite", "Result"),
    "runner.evolution": ("Evolution",),
    "runner.searching": ("search",),
    "scoring.novelty": ("Novelty",),
    "task": ("Outcome",),
    "user_task": ("Task",),
}
__all__ = sorted(name for names in _HOMES.values() for name in names)


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
