"""Searches that go forward together, so that each has had as many evaluations as the others."""

import math
import time
from collections.abc import Sequence

from neat_novelty.comparison.arms import Arm
from neat_novelty.runner.loop.search import Search

_SLOW_STEPS = 30  # the first generations get a frame each
_GROWTH = 0.15  # each later frame runs this share of the number of steps so far


class Race:
    """A Race runs a search for each arm, exactly as `run` would with that method and seed."""

    def __init__(self, arms: Sequence[Arm]) -> None:
        self.arms = arms
        self.searches = [Search(arm.task, arm.plan) for arm in arms]
        self.steps = 0

    @property
    def done(self) -> bool:
        return all(search.done for search in self.searches)

    @property
    def solved_count(self) -> int:
        return sum(search.record.solved_at is not None for search in self.searches)

    @property
    def is_slow(self) -> bool:
        """Return whether each frame still shows a single generation."""
        return self.steps < _SLOW_STEPS

    def step(self) -> None:
        """Run one generation of the search that is furthest behind, and of any that are near it."""
        running = [search for search in self.searches if not search.done]
        if not running:
            return
        self.steps += 1
        slowest, *others = sorted(running, key=lambda search: search.record.used)
        used_before = slowest.record.used
        slowest.step()
        # The searches' generations differ in size, so their evaluations drift apart. If the slowest
        # went from 100 to 200 evaluations, a search that has used more than 150 waits this time.
        halfway = (used_before + slowest.record.used) / 2
        for search in others:
            if search.record.used <= halfway:
                search.step()

    def advance(self, seconds: float = math.inf) -> bool:
        """Run the steps of one frame, but stop early after `seconds`, or at a new solution.

        Return whether a search found a new solution.
        """
        solved_before = self.solved_count
        deadline = time.monotonic() + seconds
        steps = 1 if self.is_slow else int(_GROWTH * self.steps)
        for _ in range(steps):
            self.step()
            if self.solved_count > solved_before:
                return True
            if time.monotonic() > deadline:
                break
        return False
