"""A comparison's finished runs and their tests: all that tables, figures and the verdict need."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.base.tables import columns_of
from neat_novelty.base.text import number
from neat_novelty.comparison import measures
from neat_novelty.comparison.measures import BY, REPERTOIRE_FIGURES, Measure
from neat_novelty.comparison.pairs import FEW_ARMS, contenders, control_of
from neat_novelty.comparison.repertoires import comparable, floor_of, share_a_floor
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
        """A dict from each arm's name to its `Result`s, in the order of their seeds."""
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
    def by(self) -> str:
        """The measure that was chosen to decide, if any."""
        return ""

    @property
    def vary(self) -> dict[str, list[str]]:
        """The values of each setting, in a sweep."""
        return {}

    @cached_property
    def repertoire_figures(self) -> list[str]:
        """Those that the runs can be compared by."""
        if not comparable(self.samples):
            return []
        runs = [run for sample in self.samples for run in sample.runs]
        names = [name for name in REPERTOIRE_FIGURES if all(name in run.figures for run in runs)]
        return [name for name in names if name != "qd_score" or share_a_floor(self.samples)]

    @cached_property
    def size_names(self) -> list[str]:
        """The counts of a champion's size that are worth showing, as the runs differ in them."""
        sizes = [run.size for sample in self.samples for run in sample.runs]
        if len(sizes) == 1:
            return list(sizes[0])
        return [name for name in columns_of(sizes) if varies([s.get(name, 0)] for s in sizes)]

    @property
    def measures(self) -> list[Measure]:
        """What is tested. The first decides, and the rest are secondary, if they vary at all."""
        # On a deceptive task a higher objective is no step towards a solution.
        solving = [measures.EVALUATIONS, measures.SOLVED] if self.by_solutions else []
        possible = [
            *solving,
            measures.objective(self.task.objective_name),
            *map(measures.of_figure, self.repertoire_figures),
            measures.size(self.by_solutions),
        ]
        # Nothing says whether more of a task's own figure is better, until it is named to decide.
        if self.by and self.by not in BY:
            possible.append(measures.of_figure(self.by))
        main, *others = sorted(possible, key=lambda measure: measure.name != self.by)
        return [main, *(m for m in others if varies(map(m.values, self.samples)))]

    @cached_property
    def deciding(self) -> Measure:
        """The measure of the main tests, which every picture shows."""
        return self.measures[0]

    def values(self, sample: Sample) -> np.ndarray:
        """Return the runs' values of the deciding measure, in the units that pictures show."""
        if self.deciding is measures.EVALUATIONS:
            return sample.waits.clip(max=self.budget)
        if self.deciding.name == "size":
            return sample.sizes(self.by_solutions)
        return self.deciding.values(sample)

    def best_run(self, sample: Sample) -> Result:
        """Return the arm's best run by the deciding measure. The objective settles a tie."""

        def rank(run: Result) -> tuple[float, float]:
            values = self.deciding.values(replace(sample, runs=[run]))
            # Where solutions are compared by size, an unsolved run has no value.
            return max(values, default=-np.inf), run.objective

        return max(sample.runs, key=rank)

    def label(self, measure: Measure) -> str:
        """For an axis."""
        labels = REPERTOIRE_FIGURES | {
            "evaluations": "evaluations to a solution",
            "solved": "runs solved",
            "objective": f"best {self.task.objective_name}",
            "size": self.samples[0].size_name.replace("_", " "),
        }
        floor = floor_of(self.samples[0])
        above = f" above {number(floor)}" if measure.name == "qd_score" and floor else ""
        return labels.get(measure.name, measure.name) + above

    def ranking(self, measure: Measure) -> list[Sample]:
        """The arms by their runs' mean rank, the best first, without the controls."""
        arms = contenders(self.samples)
        values = [measure.values(arm) for arm in arms]
        every = np.sort(np.concatenate(values))
        ranks = [every.searchsorted(own) + every.searchsorted(own, "right") for own in values]
        means = {arm: own.mean() if len(own) else -1 for arm, own in zip(arms, ranks)}
        return sorted(arms, key=lambda arm: -means[arm])

    def best(self, measure: Measure) -> Sample:
        return self.ranking(measure)[0]

    @cached_property
    def pictured(self) -> list[Sample]:
        """All of a few arms. Of many, the best, the worst and the best's control."""
        if len(self.samples) <= FEW_ARMS:
            return self.samples
        ranking = self.ranking(self.deciding)
        chosen = [*ranking[: FEW_ARMS - 2], ranking[-1], control_of(ranking[0], self.samples)]
        return [sample for sample in self.samples if sample in chosen]

    @property
    def pictured_note(self) -> str:
        """A last line for the title of a figure that leaves out some arms."""
        shown, every = len(self.pictured), len(self.samples)
        return f"\n{shown} of {every} arms: the best, the worst and a control" * (shown < every)

    @cached_property
    def differences(self) -> list[Difference]:
        """A list of the tests, each with `p`, `corrected_p`, `clear` and `main`."""
        if not self.tested:
            return []
        from neat_novelty.comparison.stats import differences

        return differences(self.samples, self.measures, self.best(self.deciding))


def varies(groups: Iterable[Iterable[float]]) -> bool:
    """A figure that is the same in every run says nothing."""
    return len({value for group in groups for value in group}) > 1
