"""Pole balancing, the benchmark of the 2002 NEAT paper."""

from neat_novelty.task import BaseTask
from neat_novelty.tasks.poles.balancing import Balancing, BlindBalancing


def make(name: str) -> BaseTask:
    if name == "double-pole-blind":
        return BlindBalancing()
    return Balancing(poles=1 if name == "pole" else 2)
