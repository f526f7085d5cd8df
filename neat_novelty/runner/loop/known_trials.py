"""Noticing an edited task: two batches are saved with their outcomes, and can be run again."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.engine.core import Engine
from neat_novelty.engine.outcomes import difference
from neat_novelty.engine.record import Champion
from neat_novelty.evolvers import picked
from neat_novelty.method import Outcomes
from neat_novelty.result import Individual
from neat_novelty.runner.loop.evaluation import Evaluator

_RANKS = np.array([0, 1, 3, 9, 27, 81])  # mostly near the top, where a moved goal shows first


class _Batch(NamedTuple):
    individuals: Sequence[Individual]
    seed: int
    outcomes: Outcomes


class KnownTrials:
    """These are the first generation, and the last in which the champion changed."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._bounds = self._bounds_now()  # they decide the repertoire's cells
        self._batches: list[_Batch] = []

    def note(
        self, champion: Champion | None, batch: Sequence[Individual], seed: int, outcomes: Outcomes
    ) -> None:
        """Keep this batch if the `champion` is not yet the record's."""
        task = self._engine.task
        before = self._engine.record.champion
        if task.origin.built_in or not champion or (before and before.seed == champion.seed):
            return
        if not task.takes_batches:  # then a few do the same alone, and are quicker to run again
            kept = np.argsort(-outcomes.objectives, kind="stable")[_RANKS[len(batch) > _RANKS]]
            batch = list(picked(batch, kept))
            outcomes = outcomes.take(kept)
        self._batches[1:] = [_Batch(batch, seed, outcomes)]

    def change(self, evaluator: Evaluator) -> str:
        """Return how the task now differs, or "". Luck that no seed reaches hides any change."""
        engine = self._engine
        if self._bounds_now() != self._bounds:
            return f"the behaviour's bounds were {self._bounds}, and are now {self._bounds_now()}"
        for individuals, seed, outcomes in self._batches:
            seeds = [seed] * len(individuals)
            now = evaluator.evaluate(individuals, seeds)
            change = engine.difference(outcomes, now)
            if not change:
                continue
            # Self-play is found to be noisy too, but there a batch that is run again is steady.
            explained = engine.task.noisy or evaluator.draws or engine.task.takes_batches
            if engine.record.noisy and not explained:
                return ""
            steady = not difference(now, evaluator.evaluate(individuals, seeds))
            return f"a saved individual's {change}" if steady else ""
        return ""

    def _bounds_now(self) -> str:
        bounds = self._engine.task.behavior.values()
        return ", ".join(f"{ends[0]:g} to {ends[1]:g}" for ends in bounds if ends) or "none"

    def state(self) -> Data:
        individuals = [one for batch in self._batches for one in batch.individuals]
        return {
            "individuals": self._engine.evolver.pack(individuals),
            "batches": [[batch.seed, batch.outcomes] for batch in self._batches],
            "bounds": self._bounds,
        }

    def restore(self, state: Data) -> None:
        if not state or self._engine.task.origin.built_in:
            return
        individuals = iter(self._engine.evolver.unpack(self._engine.task, state["individuals"]))
        self._bounds = state["bounds"]
        self._batches = []
        for seed, columns in state["batches"]:
            outcomes = Outcomes(*map(np.array, columns))
            batch = list(islice(individuals, len(outcomes.objectives)))
            self._batches.append(_Batch(batch, seed, outcomes))
