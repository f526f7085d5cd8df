"""The evolvability study: how many distinct behaviours are one mutation away, under each method."""

from collections.abc import Iterator

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.base.tables import Table
from neat_novelty.base.text import counted, number
from neat_novelty.comparison import Comparison, tables
from neat_novelty.comparison.arms import Arm
from neat_novelty.comparison.design import Design
from neat_novelty.comparison.measures import Measure, Sample
from neat_novelty.comparison.report import Picture, Section, tests_section
from neat_novelty.comparison.verdict import arm_findings, format_verdict
from neat_novelty.errors import InputError
from neat_novelty.result import Result
from neat_novelty.studies.evolvability_figure import evolvability_figure, mean_interval
from neat_novelty.studies.evolvability_probe import (
    EvolvabilityProbe,
    ProbeSettings,
    behavior_ranges,
    fill_defaults,
)

_MOST_INTERVALS = 1_000


def evolvability_design(arms: list[Arm], runs: int, settings: ProbeSettings) -> Design:
    """Return the study's design, in which the evolvability probe measures every run."""
    budget = arms[0].plan.evaluations
    settings = fill_defaults(settings, arms[0].task, arms[0].plan)
    if budget > _MOST_INTERVALS * settings["every"]:
        raise InputError(f"a run can be measured at most {_MOST_INTERVALS:,} times. Raise --every.")
    probe = {"name": "evolvability", "settings": dict(settings)}
    # Every run uses its whole budget, so that all are measured at the same points.
    arms = [arm.with_plan(keep_going=True, probe=probe) for arm in arms]
    return Design(arms, runs, study="evolvability")


class _EvolvabilityMeasure(Measure):
    """This measure gives a score to one decimal place, in the table and the verdict alike."""

    def format_score(self, sample: Sample) -> str:
        return f"{self.score(sample):.1f}"


_MEASURE = _EvolvabilityMeasure(name="evolvability", words="evolvability")


class Evolvability(Comparison):
    """This comparison tests each run's mean evolvability, leaving out its first generation's."""

    @property
    def settings(self) -> ProbeSettings:
        stored = self.samples[0].plan.probe["settings"]
        return EvolvabilityProbe(stored).settings

    @property
    def probe_points(self) -> list[int]:
        """Return the evaluations at which runs are measured, as soon as a generation ends."""
        return [*range(0, self.budget, self.settings["every"]), self.budget]

    @property
    def measures(self) -> list[Measure]:
        return [_MEASURE]

    @property
    def verdict(self) -> list[str]:
        return format_verdict(self, arm_findings(self))

    def curve(self, run: Result) -> list[float]:
        """Return the run's measurement at each probe point. One that ended early keeps its last."""
        measured_at = [entry["evaluations"] for entry in run.probed]
        # For each point, find the first measurement that was taken at it or after it.
        indexes = np.searchsorted(measured_at, self.probe_points)
        indexes = indexes.clip(max=len(measured_at) - 1)
        return [run.probed[index]["evolvability"] for index in indexes]

    def curves(self, sample: Sample) -> np.ndarray:
        """Return the arm's measurements, as an array indexed by [run, probe point]."""
        return np.array([self.curve(run) for run in sample.runs])

    def records(self) -> list[Data]:
        """Return the rows of runs.csv, with a further column for each probe point."""
        rows = super().records()
        for row, run in zip(rows, self.all_runs):
            for point, value in zip(self.probe_points, self.curve(run)):
                row[f"evolvability_at_{point}"] = value
        return rows

    def text(self) -> Iterator[str]:
        yield f"{tables.format_table(self.results_table())}\n{self.definition()}"
        yield from self.tests_text()

    def sections(self) -> Iterator[Section]:
        curves_by_arm = [self.curves(sample) for sample in self.samples]
        picture = Picture(
            evolvability_figure(self, self.probe_points, curves_by_arm),
            "Evolvability by evaluations, and a typical individual of each arm with its mutants",
            "evolvability.png",
        )
        yield Section("Results", [self.results_table(), self.definition(), picture])
        if self.differences:
            yield tests_section(self)

    def definition(self) -> str:
        """Return a sentence that says what evolvability counts, with this study's settings."""
        mutants = counted(self.settings.mutants, "mutant")
        radius = number(self.settings["radius"], digits=3)
        is_scaled = behavior_ranges(self.task) is not None
        scaling = ", with their bounds scaled to 0..1" if is_scaled else ""
        return (
            f"Evolvability counts the behaviours of an individual and its {mutants}\n"
            f"that are at least {radius} apart{scaling}."
        )

    def results_table(self) -> Table:
        return tables.join_columns([self._results_cells(sample) for sample in self.samples])

    def _results_cells(self, sample: Sample) -> tables.Cells:
        """Yield one arm's cells of the table of results, each with the label of its row."""
        values = _MEASURE.values(sample)
        yield "", sample.name
        yield "evolvability, mean", f"{values.mean():.1f}"
        interval = "-"
        if len(values) > 1:
            low, high = mean_interval(values)
            interval = f"{low:.1f} to {high:.1f}"
        yield "  95% interval", interval
        yield "  median", _MEASURE.format_score(sample)
        mean_curve = self.curves(sample).mean(axis=0)
        yield "  in the first generation", f"{mean_curve[0]:.1f}"
        yield "  in the last generation", f"{mean_curve[-1]:.1f}"
        if self.has_goal:
            yield "runs solved", sample.solved_tally
        yield f"best {self.task.objective_name}, median", number(np.median(sample.objectives))
