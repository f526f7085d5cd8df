"""A few individuals with their whole outcomes, which show later whether a task was changed."""

import reprlib
from collections.abc import Sequence

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.engine.evaluation import evaluate
from neat_novelty.engine.trials import Generation
from neat_novelty.evolvers import Evolver
from neat_novelty.method import Outcomes
from neat_novelty.result import Individual
from neat_novelty.task import BaseTask

_FIRST, _LATEST = 3, 6  # those of the first generation, and the most recent


class Witnesses:
    def __init__(self, task: BaseTask) -> None:
        self._bounds = _bounds(task)  # they decide the repertoire's cells
        self._kept: list[tuple[Individual, int, list]] = []  # with its seed, and its outcome

    def note(self, generation: Generation, champion: Individual | None) -> None:
        """Keep a new champion, and the nearest miss beside it, where a moved goal shows first."""
        places = [
            p for p, key in enumerate(generation.keys) if generation.individuals[key] is champion
        ]
        misses = [p for p in generation.ranked((), False) if not generation.outcomes.solved[p]]
        places += misses[:1]
        first = [] if self._kept else range(min(_FIRST, len(generation.keys)))
        for place in dict.fromkeys([*first, *places]):
            individual = generation.individuals[generation.keys[place]].copy()
            outcome = [field[place].tolist() for field in generation.outcomes]
            self._kept.append((individual, generation.seed(place), outcome))
        del self._kept[_FIRST:-_LATEST]

    def change(self, task: BaseTask) -> str:
        """How the task now differs, or "". One that disagrees with itself tells nothing."""
        if (bounds := _bounds(task)) != self._bounds:
            return f"the behaviour's bounds were {self._bounds}, and are now {bounds}"
        if not self._kept:
            return ""
        individuals, seeds, outcomes = zip(*self._kept)
        now = evaluate(task, individuals, seeds)
        change = _difference(list(zip(*outcomes)), now)
        return change if change and not _difference(now, evaluate(task, individuals, seeds)) else ""

    def state(self, evolver: Evolver) -> Data:
        individuals = evolver.pack([individual for individual, *_ in self._kept])
        trials = [trial for _, *trial in self._kept]
        return {"individuals": individuals, "trials": trials, "bounds": self._bounds}

    def restore(self, state: Data, task: BaseTask, evolver: Evolver) -> None:
        if "champion" in state:  # all that format version 1 kept
            individuals = [evolver.from_data(task, state["champion"])]
        else:
            individuals = evolver.unpack(task, state["individuals"])
        self._bounds = state.get("bounds", self._bounds)
        pairs = zip(individuals, state["trials"], strict=True)
        self._kept = [(individual, seed, outcome) for individual, (seed, outcome) in pairs]


def _bounds(task: BaseTask) -> str:
    return (
        ", ".join(f"{ends[0]:g} to {ends[1]:g}" for ends in task.behavior.values() if ends)
        or "none"
    )


def _difference(before: Sequence, now: Outcomes) -> str:
    for name, olds, news in zip(("behaviour", "objective", "solved", "viable"), before, now):
        for old, new in zip(olds, news):
            if old is None:
                continue
            if np.shape(old) != np.shape(new):
                return f"the behaviour's length changed from {len(old)} to {len(new)}"
            if not np.allclose(old, new, rtol=1e-9, atol=1e-12):
                was, is_ = (reprlib.repr(np.asarray(value).tolist()) for value in (old, new))
                return f"a saved individual's {name} was {was}, and is now {is_}"
    return ""
