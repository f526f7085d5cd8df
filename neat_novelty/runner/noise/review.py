"""Who is the champion, and whether the task is solved. Fitness plays no part, and nor does luck.

`repeats.py` judges a generation while one trial each seems to be enough. Once a task is known to
be noisy, `retrials.py` judges instead. This module holds what they share.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from neat_novelty.engine.core import Engine
from neat_novelty.engine.outcomes import succeeded
from neat_novelty.engine.record import Champion, Generation
from neat_novelty.runner.loop.evaluation import Evaluator
from neat_novelty.runner.noise.confirming import ShareTest, TrialSettings
from neat_novelty.runner.noise.remeasuring import held_back


@dataclass
class Rivals:
    """What is remembered of those who were tested, from one generation to the next."""

    failed: list[int] = field(default_factory=list)  # keys of those that were not confirmed
    beaten: list[int] = field(default_factory=list)  # and of those that have had their match
    match: list[float] = field(default_factory=list)  # the champion's objectives in the match
    refuted: int = 0  # how many candidates have failed confirmation in the whole run

    def among(self, keys: Sequence[int]) -> "Rivals":
        """A copy without those who have left the population."""
        failed = [key for key in self.failed if key in keys]
        beaten = [key for key in self.beaten if key in keys]
        return Rivals(failed, beaten, self.match, self.refuted)


class Review:
    """The judging of one generation, and its share of the budget.

    It changes nothing but itself, so a generation in which the task fails can be run again.
    """

    generation: Generation

    def __init__(
        self, engine: Engine, evaluator: Evaluator, settings: TrialSettings, rivals: Rivals
    ) -> None:
        self.engine, self.evaluate, self.settings = engine, evaluator.evaluate, settings
        self.champion, self.noisy, self.rivals = engine.record.champion, engine.record.noisy, rivals
        self.left = engine.plan.evaluations - engine.record.used
        self.spent = 0  # on retrials
        self.solver: int | None = None  # how many were tried up to the first solver, if known
        self.unconfirmed = False  # whether the budget left a solver untested

    @property
    def known_noisy(self) -> bool:
        """Whether one trial is known to prove nothing."""
        return self.noisy and self.settings.confirm_trials > 0

    @property
    def may_be_noisy(self) -> bool:
        """Whether the task may yet prove noisy."""
        unknown = self.engine.task.noisy is None and not self.noisy
        return unknown and self.settings.confirm_trials > 0

    @property
    def left_for_newcomers(self) -> int:
        """The rest of what is `left` is held back to check the champion, or the repertoire."""
        settings, budget = self.settings, self.engine.plan.evaluations
        if self.known_noisy and self.champion is None:
            return self.left - min(settings.champion_trials, budget // 2)
        if self.known_noisy:
            return self.left - held_back(self.engine, settings.champion_trials)
        if self.may_be_noisy and not (self.champion and self.champion.solved):
            needed = max(settings.champion_trials, ShareTest(settings).flawless)
            return self.left - min(needed, (budget + 2) // 4)
        return self.left

    def begin(self, generation: Generation) -> None:
        self.generation, self.rivals = generation, self.rivals.among(generation.keys)
        self.left -= int(generation.tried.sum())

    def spend(self, trials: int) -> range:
        """Count retrials against the budget, and return fresh seeds for them."""
        first = self.engine.first_seed + self.engine.plan.evaluations - self.left
        self.left, self.spent = self.left - trials, self.spent + trials
        return range(first, first + trials)

    def averageable(self, objectives: Sequence[float] | np.ndarray) -> list[float]:
        """In a mean, a failed retrial counts as the generation's lowest objective."""
        first_trials = self.generation.outcomes
        lowest = first_trials.objectives[succeeded(first_trials)].min()
        return np.where(np.isneginf(objectives), lowest, objectives).tolist()

    def measure(self, champion: Champion, wanted: int, earlier: Sequence[float] = ()) -> None:
        """Make it the champion, with its mean on trials that played no part in choosing it."""
        objectives = list(earlier)
        if (count := min(wanted - len(earlier), self.left)) > 0:
            trials = self.evaluate([champion.individual] * count, self.spend(count))
            objectives += trials.objectives.tolist()
        if objectives:  # only a budget of one evaluation leaves none, and then nothing was chosen
            mean, failed = np.mean(self.averageable(objectives)), np.isneginf(objectives).mean()
            champion = replace(
                champion, objective=float(mean), measured=True, failed_share=float(failed)
            )
        self.champion = champion
