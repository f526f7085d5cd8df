"""Searches that go forward together, so that each has had as many evaluations as the others."""

import math
import time
from collections.abc import Sequence

from neat_novelty.comparison.arms import Arm
from neat_novelty.runner.loop import Search

_SLOWLY = 30  # generations that get a frame each
_GROWTH = 0.15  # after those, a frame adds this share to the generations so far


class Race:
    """Each search is exactly the one that `run` makes with that method and seed."""

    def __init__(self, arms: Sequence[Arm]) -> None:
        self.arms = arms
        self.searches = [Search(arm.task, arm.plan) for arm in arms]
        self.steps = 0

    @property
    def done(self) -> bool:
        return all(search.done for search in self.searches)

    @property
    def solved(self) -> int:
        """How many have found a solution."""
        return sum(search.record.solved_at is not None for search in self.searches)

    @property
    def slow(self) -> bool:
        """Whether a frame is still one generation."""
        return self.steps < _SLOWLY

    def step(self) -> None:
        """A generation of the search that is behind, and of each that this leaves behind."""
        running = sorted((s for s in self.searches if not s.done), key=lambda s: s.record.used)
        if not running:
            return
        self.steps += 1
        last, *others = running
        before = last.record.used
        last.step()
        for search in others:  # generations differ in size, as elites are not evaluated again
            if search.record.used <= (before + last.record.used) / 2:
                search.step()

    def advance(self, seconds: float = math.inf) -> bool:
        """Go on by one frame, or for about `seconds`. Returns True at a new solution."""
        solved, deadline = self.solved, time.monotonic() + seconds
        for _ in range(1 if self.slow else int(_GROWTH * self.steps)):
            self.step()
            if self.solved > solved or time.monotonic() > deadline:
                break
        return self.solved > solved
