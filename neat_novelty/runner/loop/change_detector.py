"""Noticing an edited task, by running saved batches again and comparing their outcomes."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.engine.core import Engine
from neat_novelty.engine.outcomes import describe_difference
from neat_novelty.engine.record import Champion
from neat_novelty.evolvers import take_individuals
from neat_novelty.method import Outcomes
from neat_novelty.result import Individual
from neat_novelty.runner.loop.evaluation import Evaluator

# Which individuals of a batch are saved, counting from the best. Most are near the top, because an
# edit to the task's goal is most likely to change the outcomes of the best individuals.
_SAMPLED_RANKS = (0, 1, 3, 9, 27, 81)


class _Batch(NamedTuple):
    individuals: Sequence[Individual]
    seed: int
    outcomes: Outcomes


class TaskChangeDetector:
    """A TaskChangeDetector saves two batches: the first, and the last that changed the champion."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._bounds = self._format_bounds()  # new bounds would change the repertoire's cells
        self._batches: list[_Batch] = []

    def remember(
        self, champion: Champion | None, batch: Sequence[Individual], seed: int, outcomes: Outcomes
    ) -> None:
        """Save this batch, if `champion` is about to replace the recorded champion."""
        task = self._engine.task
        if task.origin.built_in or champion is None:
            return
        old_champion = self._engine.record.champion
        if old_champion and old_champion.seed == champion.seed:  # the champion has not changed
            return
        # If the task tries individuals one at a time, a sample is enough, and is quicker to rerun.
        if not task.takes_batches:
            best_first = np.argsort(-outcomes.objectives, kind="stable")
            ranks = [rank for rank in _SAMPLED_RANKS if rank < len(batch)]
            sample = best_first[ranks]
            batch = list(take_individuals(batch, sample))
            outcomes = outcomes.take(sample)
        del self._batches[1:]  # keep the run's first batch, and replace the later one
        self._batches.append(_Batch(batch, seed, outcomes))

    def describe_change(self, evaluator: Evaluator) -> str:
        """Describe how the task has changed, or return "".

        If the task has noise that our seeds do not control, a change cannot be detected.
        """
        engine = self._engine
        bounds = self._format_bounds()
        if bounds != self._bounds:
            return f"the behaviour's bounds were {self._bounds}, and are now {bounds}"
        for individuals, seed, saved_outcomes in self._batches:
            seeds = [seed] * len(individuals)
            outcomes = evaluator.evaluate(individuals, seeds)
            change = engine.difference(saved_outcomes, outcomes)
            if not change:
                continue
            # A noisy task should still repeat its outcomes if the noise comes from our seeds, or
            # from self-play within this same batch. Any other noise could explain the difference.
            should_repeat = engine.task.noisy or evaluator.draws_random or engine.task.takes_batches
            if engine.record.noisy and not should_repeat:
                return ""
            if describe_difference(outcomes, evaluator.evaluate(individuals, seeds)):
                return ""  # the outcomes differ every time, so this is noise
            return f"a saved individual's {change}"
        return ""

    def _format_bounds(self) -> str:
        """Return the bounds of the task's behaviour as text, such as "0 to 1, -5 to 5"."""
        bounds = filter(None, self._engine.task.behavior.values())  # skip any that are None
        return ", ".join(f"{low:g} to {high:g}" for low, high in bounds) or "none"

    def state(self) -> Data:
        individuals = [individual for batch in self._batches for individual in batch.individuals]
        return {
            "individuals": self._engine.evolver.pack(individuals),
            "batches": [[batch.seed, batch.outcomes] for batch in self._batches],
            "bounds": self._bounds,
        }

    def restore(self, state: Data) -> None:
        task = self._engine.task
        if not state or task.origin.built_in:
            return
        self._bounds = state["bounds"]
        self._batches = []
        # The batches' individuals are stored in one list, so each batch takes the next few.
        individuals = iter(self._engine.evolver.unpack(task, state["individuals"]))
        for seed, columns in state["batches"]:
            outcomes = Outcomes(*map(np.array, columns))
            # `islice` takes the next few.
            batch = list(islice(individuals, len(outcomes.objectives)))
            self._batches.append(_Batch(batch, seed, outcomes))
