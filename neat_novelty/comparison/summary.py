"""A comparison's finished runs and their tests: all that tables, figures and the verdict need."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING

from neat_novelty.comparison import measures
from neat_novelty.comparison.measures import REPERTOIRE_FIGURES, Measure
from neat_novelty.comparison.sample import Sample
from neat_novelty.result import Result
from neat_novelty.task import BaseTask

if TYPE_CHECKING:
    from neat_novelty.comparison.stats import Difference


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    samples: list[Sample]

    @property
    def results(self) -> dict[str, list[Result]]:
        """Each arm's runs, in the order of their seeds."""
        return {sample.name: sample.runs for sample in self.samples}

    @property
    def task(self) -> BaseTask:
        return self.samples[0].task

    @property
    def budget(self) -> int:
        return self.samples[0].plan.evaluations

    @property
    def keep_going(self) -> bool:
        return self.samples[0].plan.keep_going

    @property
    def has_goal(self) -> bool:
        return any(sample.task.has_goal for sample in self.samples)

    @property
    def by_solutions(self) -> bool:
        """Whether there are solutions to compare. Otherwise the objective decides."""
        return self.has_goal and any(sample.solved for sample in self.samples)

    @property
    def tested(self) -> bool:
        """False on the base install, which has no SciPy."""
        return find_spec("scipy") is not None

    @property
    def measures(self) -> list[Measure]:
        """What is tested. The first decides each pair, and the rest are secondary."""
        # On a deceptive task a higher objective is no step towards a solution.
        solving = [measures.EVALUATIONS, measures.SOLVED] if self.by_solutions else []
        return [
            *solving,
            measures.objective(self.task.objective_name),
            *map(measures.of_repertoire, REPERTOIRE_FIGURES),
            measures.size(self.by_solutions),
        ]

    @cached_property
    def differences(self) -> list[Difference]:
        """Each test of each pair of arms."""
        if not self.tested:
            return []
        from neat_novelty.comparison.stats import differences

        return differences(self.samples, self.measures)
