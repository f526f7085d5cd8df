"""A comparison's finished runs and their tests: all that tables, figures and the verdict need."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.base.tables import columns_of
from neat_novelty.base.text import format_number
from neat_novelty.comparison.design import Design
from neat_novelty.comparison.measures import (
    BY,
    EVALUATIONS,
    REPERTOIRE_FIGURES,
    SOLVED,
    Measure,
    Objective,
    Sample,
    Size,
)
from neat_novelty.comparison.pairs import FEW_ARMS, contenders, find_control
from neat_novelty.comparison.repertoires import qd_floor, share_a_floor, share_a_grid
from neat_novelty.result import Result
from neat_novelty.task import BaseTask

if TYPE_CHECKING:
    from neat_novelty.comparison.stats import Difference


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """A Summary holds every arm's runs, chooses the measures to test, and ranks the arms."""

    samples: list[Sample]
    design: Design

    @property
    def results(self) -> dict[str, list[Result]]:
        """A dict from each arm's name to its `Result`s, in the order of their seeds."""
        return {sample.name: sample.runs for sample in self.samples}

    @property
    def all_runs(self) -> list[Result]:
        return [run for sample in self.samples for run in sample.runs]

    @property
    def runs_per_arm(self) -> int:
        return len(self.samples[0].runs)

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
    def has_solutions(self) -> bool:
        """Return whether there are solutions to compare. If not, the objective decides."""
        return self.has_goal and any(run.solved for run in self.all_runs)

    @property
    def has_scipy(self) -> bool:
        """Return whether tests can be made. The base install has no SciPy."""
        return find_spec("scipy") is not None

    @property
    def by(self) -> str:
        """Return the name of the measure that the user chose to decide, or "" if there is none."""
        return self.design.by

    @property
    def vary(self) -> dict[str, list[str]]:
        """Return the values of each setting that a sweep varies."""
        return self.design.vary

    @cached_property
    def repertoire_figures(self) -> list[str]:
        """Return the names of the repertoire's figures by which the runs can be fairly compared."""
        runs = self.all_runs
        names = [name for name in REPERTOIRE_FIGURES if all(name in run.figures for run in runs)]
        stopped_early = not self.keep_going and any(run.solved for run in runs)
        if stopped_early or "coverage" not in names or not share_a_grid(self.samples):
            return []
        if "qd_score" in names and not share_a_floor(self.samples):
            names.remove("qd_score")
        return names

    @cached_property
    def size_names(self) -> list[str]:
        """Return the names of the counts of a champion's size that differ between runs."""
        sizes = [run.size for run in self.all_runs]
        names = []
        for name in columns_of(sizes):
            counts = {size.get(name, 0) for size in sizes}
            # With only one run nothing can differ, so every count is shown.
            if len(counts) > 1 or len(sizes) == 1:
                names.append(name)
        return names

    @property
    def measures(self) -> list[Measure]:
        """Return the measures to test. The first decides, and the rest are secondary."""
        # Solving comes first, because on a deceptive task a high objective may be a dead end.
        measures = [EVALUATIONS, SOLVED] if self.has_solutions else []
        measures.append(Objective("objective", self.task.objective_name))
        measures += [Measure(name, REPERTOIRE_FIGURES[name]) for name in self.repertoire_figures]
        size_words = "solution size" if self.has_solutions else "champion size"
        measures.append(Size("size", size_words, solved_only=self.has_solutions))
        # A task's own figure is tested only if the user chose it. Larger then counts as better.
        if self.by and self.by not in BY:
            measures.append(Measure(self.by, self.by))

        # False sorts before True, so the user's choice comes first. The others keep their order.
        main, *others = sorted(measures, key=lambda measure: measure.name != self.by)
        return [main] + [measure for measure in others if self._varies(measure)]

    def _varies(self, measure: Measure) -> bool:
        """Return whether any two runs differ in the measure. If not, a test would say nothing."""
        distinct_values = {value for sample in self.samples for value in measure.values(sample)}
        return len(distinct_values) > 1

    @cached_property
    def main_measure(self) -> Measure:
        """Return the measure that decides, which the main tests use and every picture shows."""
        return self.measures[0]

    @property
    def solving_decides(self) -> bool:
        return self.main_measure in (EVALUATIONS, SOLVED)

    def best_run(self, sample: Sample) -> Result:
        """Return the arm's best run by the main measure. The objective settles a tie."""

        def merit(run: Result) -> tuple:
            only_this_run = replace(sample, runs=[run])
            values = self.main_measure.values(only_this_run)
            # Where solutions are compared by size, an unsolved run has no value.
            return max(values, default=-np.inf), run.objective

        return max(sample.runs, key=merit)

    def axis_label(self, measure_name: str) -> str:
        """Return the label for an axis that shows this measure."""
        labels = REPERTOIRE_FIGURES | {
            "evaluations": "evaluations to a solution",
            "solved": "runs solved",
            "objective": f"best {self.task.objective_name}",
            "size": self.samples[0].size_name.replace("_", " "),
        }
        floor = qd_floor(self.samples[0])
        if floor:
            labels["qd_score"] += f" above {format_number(floor)}"
        return labels.get(measure_name, measure_name)

    def ranking(self, measure: Measure) -> list[Sample]:
        """Return the arms, without the controls, from best to worst by their runs' mean rank."""
        arms = contenders(self.samples)
        pooled = np.sort([value for arm in arms for value in measure.values(arm)])

        def mean_rank(arm: Sample) -> float:
            values = measure.values(arm)
            # Equal values share a rank, midway between the two ends of their tie. If pooled is
            # [3, 5, 5, 9], then 5 has its left end at 1 and its right end at 3, so its rank is 2.
            ranks = (pooled.searchsorted(values, "left") + pooled.searchsorted(values, "right")) / 2
            return ranks.mean() if len(ranks) else -np.inf

        return sorted(arms, key=mean_rank, reverse=True)

    def best(self, measure: Measure) -> Sample:
        return self.ranking(measure)[0]

    @cached_property
    def pictured(self) -> list[Sample]:
        """Return the arms to draw: all of a few, or else the best, the worst and a control."""
        if len(self.samples) <= FEW_ARMS:
            return self.samples
        ranking = self.ranking(self.main_measure)
        leaders = ranking[: FEW_ARMS - 2]  # leave two places, for the worst arm and a control
        chosen = [*leaders, ranking[-1], find_control(ranking[0], self.samples)]
        return [sample for sample in self.samples if sample in chosen]

    @property
    def pictured_note(self) -> str:
        """Return a last line for a figure's title if it leaves out some arms, or else ""."""
        if self.pictured == self.samples:
            return ""
        return (
            f"\n{len(self.pictured)} of {len(self.samples)} arms: the best, the worst and a control"
        )

    @cached_property
    def differences(self) -> list[Difference]:
        """A list of the tests, each with `p`, `corrected_p`, `clear` and `main`."""
        if not self.has_scipy:
            return []
        from neat_novelty.comparison.stats import run_tests

        return run_tests(self.samples, self.measures, self.best(self.main_measure))
