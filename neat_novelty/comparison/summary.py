"""A comparison's finished runs and their tests: all that tables, figures and the verdict need."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.base.tables import columns_of
from neat_novelty.base.text import number
from neat_novelty.comparison.arms import without_repeats
from neat_novelty.comparison.measures import (
    BY,
    EVALUATIONS,
    REPERTOIRE_FIGURES,
    SOLVED,
    Measure,
    Objective,
    Sample,
    Size,
    champion_figure_names,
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

    @property
    def results(self) -> dict[str, list[Result]]:
        """A dict from each arm's name to its `Result`s, in the order of their seeds."""
        return {sample.name: sample.runs for sample in self.samples}

    @property
    def all_runs(self) -> list[Result]:
        runs = []
        for sample in self.samples:
            runs += sample.runs
        return runs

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
        return self.has_goal and any(sample.solved for sample in self.samples)

    @property
    def has_scipy(self) -> bool:
        """Return whether tests can be made. The base install has no SciPy."""
        return find_spec("scipy") is not None

    @property
    def by(self) -> str:
        """Return the name of the measure that the user chose to decide, or "" if there is none."""
        return ""

    @property
    def vary(self) -> dict[str, list[str]]:
        """Return the values of each setting that a sweep varies."""
        return {}

    @cached_property
    def repertoire_figures(self) -> list[str]:
        """Return the names of the repertoire's figures by which the runs can be fairly compared."""
        stopped_early = not self.keep_going and any(sample.solved for sample in self.samples)
        if stopped_early or not self._all_runs_have("coverage") or not share_a_grid(self.samples):
            return []
        names = [name for name in REPERTOIRE_FIGURES if self._all_runs_have(name)]
        if "qd_score" in names and not share_a_floor(self.samples):
            names.remove("qd_score")
        return names

    def _all_runs_have(self, figure_name: str) -> bool:
        return all(figure_name in run.figures for run in self.all_runs)

    @cached_property
    def champion_figures(self) -> list[str]:
        """Return the names of the numbers that the task measured on any run's champion."""
        names = []
        for run in self.all_runs:
            names += champion_figure_names(run)
        return without_repeats(names)

    @cached_property
    def size_names(self) -> list[str]:
        """Return the names of the counts of a champion's size that differ between runs."""
        sizes = [run.size for run in self.all_runs]
        names = []
        for name in columns_of(sizes):
            counts = {size.get(name, 0) for size in sizes}
            if len(counts) > 1 or len(sizes) == 1:  # a lone run shows all its counts
                names.append(name)
        return names

    @property
    def measures(self) -> list[Measure]:
        """Return the measures to test. The first decides, and the rest are secondary."""
        candidates = self._candidate_measures()
        chosen = [measure for measure in candidates if measure.name == self.by]
        main = chosen[0] if chosen else candidates[0]
        candidates.remove(main)
        return [main] + [measure for measure in candidates if self._varies(measure)]

    def _candidate_measures(self) -> list[Measure]:
        """Return every measure that these runs have, starting with the one that usually decides."""
        measures: list[Measure] = []
        # Solving comes first, as on a deceptive task a higher objective is no step towards it.
        if self.has_solutions:
            measures += [EVALUATIONS, SOLVED]

        objective_words = self.task.objective_name
        if objective_words == "objective":  # which is also the name of an arm
            objective_words = "best objective"
        measures.append(Objective("objective", objective_words))
        measures += [Measure(name, REPERTOIRE_FIGURES[name]) for name in self.repertoire_figures]
        size_words = "solution size" if self.has_solutions else "champion size"
        measures.append(Size("size", size_words, solved_only=self.has_solutions))

        # Nothing says whether more of a task's own figure is better, until it is named to decide.
        if self.by and self.by not in BY:
            measures.append(Measure(self.by, self.by))
        return measures

    def _varies(self, measure: Measure) -> bool:
        """Return whether any two runs differ in the measure. If not, a test would say nothing."""
        values = np.concatenate([measure.values(sample) for sample in self.samples])
        return len(set(values)) > 1

    @cached_property
    def main_measure(self) -> Measure:
        """Return the measure that decides, which the main tests use and every picture shows."""
        return self.measures[0]

    def plotted_values(self, sample: Sample) -> np.ndarray:
        """Return the runs' values of the main measure, in the units that pictures show."""
        if self.main_measure is EVALUATIONS:
            return sample.evaluations_to_solve.clip(max=self.budget)
        if self.main_measure.name == "size":
            return sample.sizes(self.has_solutions)
        return self.main_measure.values(sample)

    def best_run(self, sample: Sample) -> Result:
        """Return the arm's best run by the main measure. The objective settles a tie."""

        def merit(run: Result) -> tuple[float, float]:
            only_this_run = replace(sample, runs=[run])
            values = self.main_measure.values(only_this_run)
            # Where solutions are compared by size, an unsolved run has no value.
            value = values[0] if len(values) else -np.inf
            return value, run.objective

        return max(sample.runs, key=merit)

    def axis_label(self, measure_name: str) -> str:
        labels = REPERTOIRE_FIGURES | {
            "evaluations": "evaluations to a solution",
            "solved": "runs solved",
            "objective": f"best {self.task.objective_name}",
            "size": self.samples[0].size_name.replace("_", " "),
        }
        floor = qd_floor(self.samples[0])
        if floor:
            labels["qd_score"] += f" above {number(floor)}"
        return labels.get(measure_name, measure_name)

    def ranking(self, measure: Measure) -> list[Sample]:
        """Return the arms, without the controls, from best to worst by their runs' mean rank."""
        arms = contenders(self.samples)
        values_by_arm = [measure.values(arm) for arm in arms]
        pooled = np.sort(np.concatenate(values_by_arm))
        mean_ranks = {}
        for arm, values in zip(arms, values_by_arm):
            # Equal values share the rank that is midway between the two ends of their tie.
            tie_starts = pooled.searchsorted(values, "left")
            tie_ends = pooled.searchsorted(values, "right")
            ranks = (tie_starts + tie_ends) / 2
            mean_ranks[arm] = ranks.mean() if len(ranks) else -np.inf
        return sorted(arms, key=lambda arm: mean_ranks[arm], reverse=True)

    def best(self, measure: Measure) -> Sample:
        return self.ranking(measure)[0]

    @cached_property
    def pictured(self) -> list[Sample]:
        """Return the arms to draw: all of a few, or else the best, the worst and a control."""
        if len(self.samples) <= FEW_ARMS:
            return self.samples
        ranking = self.ranking(self.main_measure)
        worst = ranking[-1]
        control = find_control(ranking[0], self.samples)
        leaders = ranking[: FEW_ARMS - 2]  # which leaves room for those two
        return [sample for sample in self.samples if sample in (*leaders, worst, control)]

    @property
    def pictured_note(self) -> str:
        """Return a last line for a figure's title if it leaves out some arms, or else ""."""
        shown = len(self.pictured)
        if shown == len(self.samples):
            return ""
        return f"\n{shown} of {len(self.samples)} arms: the best, the worst and a control"

    @cached_property
    def differences(self) -> list[Difference]:
        """A list of the tests, each with `p`, `corrected_p`, `clear` and `main`."""
        if not self.has_scipy:
            return []
        from neat_novelty.comparison.stats import run_tests

        return run_tests(self.samples, self.measures, self.best(self.main_measure))
