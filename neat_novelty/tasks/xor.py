"""XOR as a task. For a seed, a search on it repeats neatXOR.py or noveltyXOR.py exactly."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.lab import xor
from neat_novelty.lab.xor_config import CONFIG_XOR, find_config
from neat_novelty.networks.network import Network
from neat_novelty.scoring.lab_rule import LAB_NOVELTY
from neat_novelty.scoring.methods import OBJECTIVE, RANDOM
from neat_novelty.task import BaseTask, NetworkShape, Origin, Outcome

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Xor(BaseTask[Network]):
    name = "xor"
    shape = NetworkShape(inputs=2, outputs=1)
    behavior = {"00": None, "01": None, "10": None, "11": None}  # each case's output, unbounded
    encodings = ("stock-neat",)
    methods = (LAB_NOVELTY, OBJECTIVE, RANDOM)
    evaluations = None
    objective_name = "1 - RMSE"

    def evaluate_population(
        self, individuals: Sequence[Network], seeds: Sequence[int]
    ) -> list[Outcome]:
        outcomes = []
        for network in individuals:
            outputs = xor.outputs(network)
            error = xor.error(outputs)
            outcomes.append(Outcome(outputs, xor.objective(error), xor.is_solved(error)))
        return outcomes

    def draw_behaviors(self, axes: "Axes", behaviors: np.ndarray) -> None:
        from neat_novelty.lab.xor_figure import draw_xor_behaviors

        draw_xor_behaviors(axes, behaviors, xor.INPUTS, xor.TARGETS)


def make(name: str) -> BaseTask:
    """Return the XOR task. Like the lab's scripts, it prefers the user's own config file."""
    task = Xor()
    config = find_config(script=None)
    if config.resolve() != CONFIG_XOR:
        task.origin = Origin(config=config)
    return task
