# What editors and type checkers see, as __init__.py imports each name only on first use.

from neat_novelty.comparison import Comparison, compare
from neat_novelty.errors import InputError, TaskError
from neat_novelty.method import Method, Outcomes, Scorer
from neat_novelty.networks.batch import NetworkBatch
from neat_novelty.networks.network import Network
from neat_novelty.networks.substrate import Substrate
from neat_novelty.programs.primitives import Primitives
from neat_novelty.programs.program import Program
from neat_novelty.result import Elite, Result
from neat_novelty.runner.evolution import Evolution
from neat_novelty.runner.searching import search
from neat_novelty.scoring.novelty import Novelty
from neat_novelty.task import Outcome
from neat_novelty.user_task import Task

__all__ = [
    "Comparison", "Elite", "Evolution", "InputError", "Method", "Network", "NetworkBatch",
    "Novelty", "Outcome", "Outcomes", "Primitives", "Program", "Result", "Scorer", "Substrate",
    "Task", "TaskError", "compare", "search",
]  # fmt: skip
