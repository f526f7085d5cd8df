"""Generations that do not come from fitness: a start from saved champions, and map-elites."""

from collections.abc import Sequence
from itertools import cycle, islice

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.errors import InputError
from neat_novelty.evolvers import Evolver
from neat_novelty.scoring.repertoire import Repertoire
from neat_novelty.task import BaseTask

_TOURNAMENT = 8


def start_from(evolver: Evolver, task: BaseTask, saved: Sequence[Data]) -> None:
    """Make the first generation of these individuals, and of their mutants."""
    size = len(evolver.ask())
    if len(saved) > size:
        raise InputError(f"start has {len(saved)} individuals, and pop_size is {size}. Raise that.")
    starts = [evolver.imported(evolver.from_data(task, data)) for data in saved]
    parents = list(islice(cycle(starts), size - len(starts)))
    evolver.adopt([*starts, *(evolver.children([(p,) for p in parents]) if parents else ())])


def breed_from(evolver: Evolver, repertoire: Repertoire, seed: int) -> None:
    """Make the next generation of mutants of members. Half are first crossed with a random one.

    A parent is the newest of a few random members, as gains are likeliest beside recent ones.
    """
    size, members, rng = len(evolver.ask()), repertoire.members, np.random.default_rng(seed)
    drawn = rng.integers(len(members), size=(size, _TOURNAMENT))
    newest = drawn[np.arange(size), repertoire.seeds[drawn].argmax(axis=1)]  # seeds only rise
    parents = [members[place] for place in newest.tolist()]
    mates = [members[place] for place in rng.integers(len(members), size=size // 2).tolist()]
    parents[: len(mates)] = evolver.children(list(zip(parents, mates)))
    evolver.adopt(evolver.children([(p,) for p in parents]))
