"""The leader of a user's own loop, who is the best of the generation that was told last."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.engine.core import Engine
from neat_novelty.engine.outcomes import succeeded
from neat_novelty.engine.record import Champion, Generation, better
from neat_novelty.method import Outcomes
from neat_novelty.result import Individual

_RELATIVE = (
    "An elite's outcome changed, so outcomes are relative or noisy, or were told in another order "
    "than ask's list. The champion is the best of the last generation."
)
_ONE_TRIAL = (
    "Each objective here is that of one trial, and the best was probably lucky. Try the champion "
    "again before you report a figure."
)


class Leader:
    """Every generation holds the last leader, so that a second trial can show luck.

    If the method did not keep it, it is a guest in the place of one child, and does not breed.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.best: Champion | None = None
        self._guest: tuple[int, Outcomes] | None = None  # its index, and its earlier outcome

    def individuals(self) -> Sequence[Individual]:
        """Return the generation that is to be tried."""
        individuals = self._engine.ask().individuals
        if not (self.best and self._guest):
            return individuals
        with_guest = list(individuals)
        with_guest[self._guest[0]] = self.best.individual
        return with_guest

    def generation(self, outcomes: Outcomes) -> Generation:
        """Return the generation that had these outcomes. This changes nothing."""
        generation = self._engine.complete(np.arange(len(self._engine.ask())), outcomes)
        return replace(generation, individuals=self.individuals())

    def tell(self, generation: Generation) -> None:
        """Find the new leader and the champion, and have the engine breed."""
        engine = self._engine
        record = engine.record
        if self._any_changed(generation):
            record.mark_noisy(_RELATIVE)
        if record.noisy:
            record.remark(_ONE_TRIAL)

        anyone = replace(generation, eligible=succeeded(generation.outcomes))
        index = (generation if generation.eligible.any() else anyone).best()
        self.best = None if index is None else generation.champion(index)
        champion = better(record.champion, self.best)
        if record.noisy and self.best and champion and self.best.viable >= champion.viable:
            champion = self.best

        guest = self._guest[0] if self._guest else None
        engine.tell(generation if guest is None else generation.without(guest), champion)
        self._guest = None
        if index is None or record.note:
            return
        if index == guest or generation.keys[index] not in engine.ask():
            self._make_room(generation.outcomes.take([index]))

    def _any_changed(self, generation: Generation) -> bool:
        """Return whether the guest, or any elite, now has another outcome than before."""
        if self._guest:
            index, before = self._guest
            if self._engine.difference(before, generation.outcomes.take([index])):
                return True
        return self._engine.elites_changed(generation)

    def _make_room(self, outcome: Outcomes) -> None:
        """The last child gives up its place, unless it is one of the individuals to start from."""
        engine = self._engine
        size = len(engine.ask())
        if len(engine.record.history) * size >= len(engine.plan.start):
            last_child = max(engine.newcomers().tolist(), default=size - 1)
            self._guest = last_child, outcome

    def state(self) -> Data:
        return {"leader": self.best and self.best.state(), "guest": self._guest}

    def restore(self, state: Data) -> None:
        self.best = state["leader"] and self._engine.restored(state["leader"])
        if state.get("guest"):
            index, outcome = state["guest"]
            self._guest = index, Outcomes(*outcome)
