"""The evolvability study: how many distinct behaviours are one mutation away, under each method."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.base.tables import Table
from neat_novelty.base.text import counted, number
from neat_novelty.comparison import Comparison, tables
from neat_novelty.comparison.arms import Arm
from neat_novelty.comparison.design import Design
from neat_novelty.comparison.measures import Measure, against, higher
from neat_novelty.comparison.report import Picture, Section
from neat_novelty.comparison.sample import Sample
from neat_novelty.comparison.verdict import findings, shortened
from neat_novelty.errors import InputError
from neat_novelty.result import Result
from neat_novelty.studies.evolvability_figure import evolvability_figure, interval
from neat_novelty.studies.evolvability_probe import (
    EvolvabilityProbe,
    ProbeSettings,
    completed,
    ranges,
)

_MOST_INTERVALS = 1_000


def evolvability_design(arms: list[Arm], runs: int, settings: ProbeSettings) -> Design:
    """Every run uses its whole budget, so that all are measured at the same points."""
    settings, budget = completed(settings, arms[0].task, arms[0].plan), arms[0].plan.evaluations
    if budget > _MOST_INTERVALS * settings["every"]:
        raise InputError(f"a run can be measured at most {_MOST_INTERVALS:,} times. Raise --every.")
    probe = {"name": "evolvability", "settings": dict(settings)}
    plans = [replace(arm.plan, keep_going=True, probe=probe) for arm in arms]
    return Design([arm._replace(plan=p) for arm, p in zip(arms, plans)], runs, "evolvability")


def _evolvability(sample: Sample) -> np.ndarray:
    return sample.figures("evolvability")


class Evolvability(Comparison):
    """A run's evolvability is the mean of its measurements after the first generation's."""

    @property
    def settings(self) -> ProbeSettings:
        return EvolvabilityProbe(self.samples[0].plan.probe["settings"]).settings

    @property
    def marks(self) -> list[int]:
        """The evaluations at which runs are measured, or as soon after as a generation ends."""
        return [*range(0, self.budget, self.settings["every"]), self.budget]

    @property
    def measures(self) -> list[Measure]:
        measure = higher("evolvability", "evolvability", _evolvability)
        medians = against("median", lambda s: f"{np.median(_evolvability(s)):.1f}", _evolvability)
        return [measure._replace(did="proved more evolvable", figures=medians)]

    @property
    def verdict(self) -> list[str]:
        return shortened(findings(self))

    def curve(self, run: Result) -> list[float]:
        """A run's measurement for each mark. One that ended early keeps its last."""
        taken = [entry["evaluations"] for entry in run.probed]
        places = np.searchsorted(taken, self.marks).clip(max=len(taken) - 1)
        return [run.probed[place]["evolvability"] for place in places]

    def curves(self, sample: Sample) -> np.ndarray:
        """[run, mark]"""
        return np.array([self.curve(run) for run in sample.runs])

    def records(self) -> list[Data]:
        runs = [run for sample in self.samples for run in sample.runs]
        names = [f"evolvability_at_{mark}" for mark in self.marks]
        return [
            row | dict(zip(names, self.curve(run))) for row, run in zip(super().records(), runs)
        ]

    def text(self) -> Iterator[str]:
        yield f"{tables.fitted_text(self.table())}\n{self.definition()}"
        yield from self.tests_text()

    def sections(self) -> Iterator[Section]:
        figure = evolvability_figure(self, self.marks, list(map(self.curves, self.samples)))
        about = "Evolvability by evaluations, and a typical individual of each arm with its mutants"
        picture = Picture(figure, about, "evolvability.png")
        yield Section("Results", [self.table(), self.definition(), picture])
        if self.differences:
            note = f"{tables.TESTS_TITLE}. {tables.EFFECT_NOTE}"
            yield Section("Tests", [tables.tests_table(self.differences), note])

    def definition(self) -> str:
        settings = self.settings
        scaled = "" if ranges(self.task) is None else ", with their bounds scaled to 0..1"
        mutants, radius = counted(settings.mutants, "mutant"), number(settings["radius"], 3)
        return (
            f"Evolvability counts the behaviours of an individual and its {mutants}\n"
            f"that are at least {radius} apart{scaled}."
        )

    def table(self) -> Table:
        labels = ["", "evolvability, mean", "  95% interval", "  median"]
        labels += ["  in the first generation", "  in the last generation"]
        labels += ["runs solved"] * self.has_goal + [f"best {self.task.objective_name}, median"]
        columns = []
        for sample in self.samples:
            values, means = _evolvability(sample), self.curves(sample).mean(axis=0)
            ends = " to ".join(f"{end:.1f}" for end in interval(values)) if len(values) > 1 else "-"
            column = [sample.name, f"{values.mean():.1f}", ends]
            column += [f"{value:.1f}" for value in (np.median(values), means[0], means[-1])]
            column += [f"{len(sample.solved)} of {len(sample.runs)}"] * self.has_goal
            columns.append([*column, number(np.median(sample.objectives))])
        return [list(row) for row in zip(labels, *columns)]
