"""Generations that do not come from fitness: a start from saved champions, and map-elites."""

from collections.abc import Sequence
from itertools import cycle, islice

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.errors import InputError
from neat_novelty.evolvers import Evolver
from neat_novelty.result import Individual
from neat_novelty.task import BaseTask


def start_from(evolver: Evolver, task: BaseTask, saved: Sequence[Data]) -> None:
    """Make the first generation of these individuals, and of their mutants."""
    size = len(evolver.ask())
    if len(saved) > size:
        raise InputError(f"start has {len(saved)} individuals, and pop_size is {size}. Raise that.")
    starts = [evolver.imported(evolver.from_data(task, data)) for data in saved]
    parents = list(islice(cycle(starts), size - len(starts)))
    evolver.adopt([*starts, *(evolver.mutants(parents) if parents else ())])


def breed_from(evolver: Evolver, members: Sequence[Individual], seed: int) -> None:
    """Make the next generation of mutants of random members. Half are first crossed."""
    size = len(evolver.ask())
    drawn = [members[i] for i in np.random.default_rng(seed).integers(len(members), size=size * 2)]
    couples = list(zip(drawn[: size // 2], drawn[size:]))
    evolver.adopt(evolver.mutants([*evolver.crosses(couples), *drawn[size // 2 : size]]))
