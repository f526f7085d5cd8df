"""Novelty search: reward being different instead of being good."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "Comparison", "Elite", "Evolution", "InputError", "Method", "Network", "Novelty", "Outcome",
    "Outcomes", "Primitives", "Program", "Result", "Scorer", "Substrate", "Task", "TaskError",
    "compare", "search",
]  # fmt: skip

if TYPE_CHECKING:
    from neat_novelty.comparison import Comparison, compare
    from neat_novelty.errors import InputError, TaskError
    from neat_novelty.method import Method, Outcomes, Scorer
    from neat_novelty.networks.network import Network
    from neat_novelty.networks.substrate import Substrate
    from neat_novelty.programs.primitives import Primitives
    from neat_novelty.programs.program import Program
    from neat_novelty.result import Elite, Result
    from neat_novelty.runner.evolution import Evolution
    from neat_novelty.runner.searching import search
    from neat_novelty.scoring.novelty import Novelty
    from neat_novelty.task import Outcome, Task
else:
    # Each name is imported on first use, so the lab's scripts load nothing of the toolkit.
    _HOMES = {
        "comparison": ("Comparison", "compare"),
        "errors": ("InputError", "TaskError"),
        "method": ("Method", "Outcomes", "Scorer"),
        "networks.network": ("Network",),
        "networks.substrate": ("Substrate",),
        "programs.primitives": ("Primitives",),
        "programs.program": ("Program",),
        "result": ("Elite", "Result"),
        "runner.evolution": ("Evolution",),
        "runner.searching": ("search",),
        "scoring.novelty": ("Novelty",),
        "task": ("Outcome", "Task"),
    }

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
