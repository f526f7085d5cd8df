"""XOR as a task. For a seed, a search on it repeats neatXOR.py or noveltyXOR.py exactly."""

from collections.abc import Mapping, Sequence
from typing import Any

from neat_novelty.lab import xor
from neat_novelty.networks.network import Network
from neat_novelty.task import Outcome, Task


class Xor(Task):
    name = "xor"
    evaluations = xor.GENERATIONS * 150  # config-xor's pop_size
    encodings = ("stock-neat",)
    inputs = 2
    outputs = 1
    reuses_elites = False  # neat-python hands them to the fitness function again
    novelty_rule = "lab"
    objective_name = "1 - RMSE"

    def __init__(self) -> None:
        pass

    def budget(self, config: Mapping[str, Mapping[str, Any]]) -> int:
        return xor.GENERATIONS * config["NEAT"]["pop_size"]

    def evaluate_population(
        self, individuals: Sequence[Network], seeds: Sequence[int]
    ) -> list[Outcome]:
        outcomes = []
        for network in individuals:
            outputs = xor.outputs(network)
            error = xor.error(outputs)
            outcomes.append(Outcome(outputs, xor.objective(error), xor.is_solved(error)))
        return outcomes


def make(name: str) -> Task:
    return Xor()
