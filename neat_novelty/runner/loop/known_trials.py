"""Change detection: a few trials are saved whole, and run again to see if a task was edited."""

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.engine.outcomes import difference
from neat_novelty.engine.record import Generation
from neat_novelty.evolvers import Evolver
from neat_novelty.method import Outcomes
from neat_novelty.result import Individual
from neat_novelty.runner.loop.evaluation import Evaluator
from neat_novelty.task import BaseTask

_FIRST, _LATEST = 3, 6  # those of the first generation, and the most recent


class KnownTrials:
    def __init__(self, task: BaseTask) -> None:
        self._bounds = _bounds(task)  # they decide the repertoire's cells
        self._kept: list[tuple[Individual, int, list]] = []  # with its seed, and its outcome

    def note(self, generation: Generation, champion: Individual) -> None:
        """Keep a new champion, and the nearest miss beside it, where a moved goal shows first."""
        places = [] if self._kept else np.flatnonzero(generation.eligible)[:_FIRST].tolist()
        places += [place for place, one in enumerate(generation.individuals) if one is champion]
        places += generation.ranked(~generation.outcomes.solved)[:1]
        for place in dict.fromkeys(places):
            outcome = [field[place].tolist() for field in generation.outcomes]
            self._kept.append((generation.individuals[place].copy(), generation.seed, outcome))
        del self._kept[_FIRST:-_LATEST]

    def change(self, evaluator: Evaluator, repeatable: bool) -> str:
        """How the task now differs, or "". One whose luck no seed reaches tells nothing."""
        if (bounds := _bounds(evaluator.task)) != self._bounds:
            return f"the behaviour's bounds were {self._bounds}, and are now {bounds}"
        if not self._kept:
            return ""
        individuals, seeds, outcomes = zip(*self._kept)
        now = evaluator.evaluate(individuals, seeds)
        change = difference(Outcomes(*map(np.array, zip(*outcomes))), now)
        if not change or not (repeatable or evaluator.generators.count):
            return ""
        steady = not difference(now, evaluator.evaluate(individuals, seeds))
        return f"a saved individual's {change}" if steady else ""

    def state(self, evolver: Evolver) -> Data:
        individuals = evolver.pack([individual for individual, *_ in self._kept])
        trials = [trial for _, *trial in self._kept]
        return {"individuals": individuals, "trials": trials, "bounds": self._bounds}

    def restore(self, state: Data, task: BaseTask, evolver: Evolver) -> None:
        if state and not task.origin.built_in:
            pairs = zip(evolver.unpack(task, state["individuals"]), state["trials"], strict=True)
            self._kept = [(individual, seed, outcome) for individual, (seed, outcome) in pairs]
            self._bounds = state["bounds"]


def _bounds(task: BaseTask) -> str:
    spans = [f"{ends[0]:g} to {ends[1]:g}" for ends in task.behavior.values() if ends]
    return ", ".join(spans) or "none"
