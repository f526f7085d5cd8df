"""An `Evolution`'s leader, which is the best individual of its latest generation."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.engine.core import Engine
from neat_novelty.engine.outcomes import succeeded
from neat_novelty.engine.record import Champion, Generation
from neat_novelty.method import Outcomes
from neat_novelty.result import Individual

_OUTCOMES_VARY = (
    "An elite's outcome changed, so outcomes are relative or noisy, or were told in another order "
    "than ask's list. The champion is the best of the last generation."
)
_ONE_TRIAL = (
    "Each objective here is that of one trial, and the best was probably lucky. Try the champion "
    "again before you report a figure."
)


class _Guest(NamedTuple):
    position: int  # the index of the child that it replaces
    earlier_outcome: Outcomes


class Leader:
    """A Leader makes sure that each generation's best individual is in the next generation too.

    That gives the individual a second trial, which can reveal noise. If the method did not keep
    the individual, it returns as a guest: it takes the place of one child, and does not breed.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.best: Champion | None = None
        self._guest: _Guest | None = None

    def individuals(self) -> Sequence[Individual]:
        """Return the individuals to evaluate, including any guest."""
        individuals = self._engine.ask().individuals
        if self.best and self._guest:
            individuals = list(individuals)
            individuals[self._guest.position] = self.best.individual
        return individuals

    def make_generation(self, outcomes: Outcomes) -> Generation:
        """Pair the individuals with their outcomes. This changes nothing."""
        everyone = np.arange(len(self._engine.ask()))
        generation = self._engine.make_generation(everyone, outcomes)
        return replace(generation, individuals=self.individuals())

    def tell(self, generation: Generation) -> None:
        """Find the new leader and the champion, and have the engine breed."""
        engine = self._engine
        record = engine.record
        if self._any_outcome_changed(generation):
            record.mark_noisy(_OUTCOMES_VARY)
        if record.noisy:
            record.remark(_ONE_TRIAL)

        best_index = generation.best()
        if best_index is None:  # nobody is viable, so any trial that did not fail may lead
            best_index = replace(generation, eligible=succeeded(generation.outcomes)).best()
        self.best = None if best_index is None else generation.as_champion(best_index)

        guest_index = self._guest.position if self._guest else None
        breeders = generation if guest_index is None else generation.without(guest_index)
        engine.tell(breeders, self._choose_champion())
        self._guest = None

        # Decide whether the leader must join the next generation as a guest.
        if best_index is None or record.note:  # there is no leader, or the population has died
            return
        # A guest has the key of the child that it replaced, so its key proves nothing.
        was_kept = best_index != guest_index and generation.keys[best_index] in engine.ask()
        size = len(engine.ask())
        if was_kept or engine.start_left(size) > 0:  # a guest must not replace the user's `start`
            return
        last_child = max(engine.newcomers().tolist(), default=size - 1)
        self._guest = _Guest(last_child, generation.outcomes.take([best_index]))

    def _choose_champion(self) -> Champion | None:
        """Return the better of the leader and the old champion. A tie keeps the champion."""
        record = self._engine.record
        if self.best is None:
            return record.champion
        if record.champion is None or self.best.rank > record.champion.rank:
            return self.best
        # With noise, an old objective proves nothing. So the leader takes over, unless the champion
        # is viable and the leader is not.
        if record.noisy and self.best.viable >= record.champion.viable:
            return self.best
        return record.champion

    def _any_outcome_changed(self, generation: Generation) -> bool:
        """Return whether the outcome of the guest, or of any elite, differs from last time."""
        if self._guest:
            outcome = generation.outcomes.take([self._guest.position])
            if self._engine.difference(self._guest.earlier_outcome, outcome):
                return True
        return self._engine.elites_changed(generation)

    def state(self) -> Data:
        return {"leader": self.best.state() if self.best else None, "guest": self._guest}

    def restore(self, state: Data) -> None:
        if state["leader"]:
            self.best = Champion.from_state(state["leader"], self._engine.task, self._engine.plan)
        if state.get("guest"):
            position, outcome = state["guest"]
            self._guest = _Guest(position, Outcomes(*outcome))
