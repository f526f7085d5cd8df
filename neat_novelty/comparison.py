"""Comparing methods, encodings or settings on the same seeds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from neat_novelty import tables
from neat_novelty.arms import Arm, Names, Variants, make_arms
from neat_novelty.comparison_folder import (
    MANIFEST,
    checked_runs,
    read_manifest,
    run_folder,
    write_manifest,
)
from neat_novelty.errors import InputError, require_extra
from neat_novelty.files import new_folder
from neat_novelty.result import Result
from neat_novelty.runs import is_finished
from neat_novelty.sample import Sample
from neat_novelty.searching import Job, run_many
from neat_novelty.task import Task
from neat_novelty.verdict import verdict
from neat_novelty.workers import WORKERS

if TYPE_CHECKING:
    from neat_novelty.stats import Difference

USUAL_RUNS, FIRST_SEED = 30, 1


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Finished runs by arm. Printing it gives the table, the tests and the verdict."""

    samples: list[Sample]
    folder: Path | None = None

    @property
    def results(self) -> dict[str, list[Result]]:
        """Each arm's runs, in the order of their seeds."""
        return {sample.name: sample.runs for sample in self.samples}

    @property
    def task(self) -> Task:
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

    @cached_property
    def differences(self) -> list[Difference]:
        """Each test of each pair of arms."""
        if not self.tested:
            return []
        from neat_novelty.stats import differences

        return differences(self.samples, self.by_solutions, self.keep_going)

    @property
    def verdict(self) -> list[str]:
        """What the runs show, a sentence each."""
        if not self.tested:
            extra = 'the [experiments] extra: pip install ".[experiments]"'
            return [f"Intervals, tests and the verdict need {extra}"]
        return verdict(self)

    def records(self) -> list[dict[str, Any]]:
        """A flat row for each run, as in runs.csv."""
        rows = []
        for place, sample in enumerate(self.samples):
            for run in sample.runs:
                row = {"arm": sample.name, **run.record()}
                if any(other.variant for other in self.samples):
                    row["variant"] = sample.variant
                if self.folder:
                    row["folder"] = str(run_folder(self.folder, place, sample.name, run.seed))
                rows.append(row)
        return rows

    def write_report(self, out: str | Path | None = None) -> Path:
        """Write report.html, runs.csv and the pictures, and return the path of the first.

        They go into `out`, a new or empty folder; or else into the comparison's own folder; or
        else into a new one under runs/.
        """
        from neat_novelty.report import write_report

        own = self.folder and (out is None or Path(out).resolve() == self.folder.resolve())
        folder = self.folder if self.folder and own else new_comparison_folder(out, self.task)
        return write_report(self, folder)

    def __repr__(self) -> str:
        parts = [tables.heading(self), tables.as_text(tables.summary_table(self))]
        if self.differences:
            tests = tables.as_text(tables.tests_table(self.differences))
            parts.append("\n".join([tables.TESTS_TITLE, tests, tables.EFFECT_NOTE]))
        sentences = [f"- {line}" for line in self.verdict]
        parts.append("\n".join(["Verdict", *sentences] if self.tested else self.verdict))
        return "\n\n".join(parts)


def compare(
    task: Task | str,
    methods: Names | None = None,
    runs: int = USUAL_RUNS,
    seed: int | None = FIRST_SEED,
    evaluations: int | None = None,
    *,
    config: str | Path | None = None,
    variants: Variants | None = None,
    encodings: Names | None = None,
    keep_going: bool = False,
    workers: int = 1,
    cluster: str | None = None,
    out: str | Path | None = None,
    **settings: Any,
) -> Comparison:
    """Run each arm on seeds `seed`, `seed` + 1, ..., by default novelty, objective and random.

    The arguments are those of the `compare` command, and further keywords are its `--set`.
    `variants` is a dict of settings by name, or the names of built-in ones. Nothing is written
    unless `out` names a new or empty folder.
    """
    arms = make_arms(
        task,
        methods,
        encodings,
        variants,
        seed=FIRST_SEED if seed is None else seed,
        evaluations=evaluations,
        config=config,
        keep_going=keep_going,
        settings=settings,
    )
    runs = checked_runs(runs, arms[0].plan.seed)
    WORKERS.parse("workers", workers)
    if out is None:
        return run_arms(arms, runs, None, workers, cluster)
    comparison = run_arms(arms, runs, start_comparison(arms, runs, out, cluster), workers, cluster)
    comparison.write_report()
    return comparison


def new_comparison_folder(out: str | Path | None, task: Task) -> Path:
    parts = [Path(part).stem for part in task.name.split(":")[-2:]]
    return new_folder(out, "-".join(["compare", *parts]))


def start_comparison(
    arms: Sequence[Arm], runs: int, out: str | Path | None, cluster: str | None
) -> Path:
    """Make a folder from which the comparison can be resumed."""
    runs = checked_runs(runs, arms[0].plan.seed)
    if cluster:
        require_extra("cluster", "--cluster")
    folder = new_comparison_folder(out, arms[0].task)
    write_manifest(folder, arms, runs)
    return folder


def _jobs(arms: Sequence[Arm], runs: int, folder: Path | None) -> list[Job]:
    """Seed by seed, so that a fault in any arm shows early and the time left is a fair guess."""
    first = arms[0].plan.seed
    return [
        Job(task, replace(plan, seed=seed), folder and run_folder(folder, place, name, seed))
        for seed in range(first, first + runs)
        for place, (name, _, task, plan) in enumerate(arms)
    ]


def run_arms(
    arms: Sequence[Arm],
    runs: int,
    folder: Path | None,
    workers: int = 1,
    cluster: str | None = None,
) -> Comparison:
    """Finish every run, keeping those that the folder already holds."""
    results = run_many(_jobs(arms, runs, folder), workers, cluster)
    samples = [Sample(*arm, results[place :: len(arms)]) for place, arm in enumerate(arms)]
    return Comparison(samples, folder)


def is_comparison(folder: str | Path) -> bool:
    return Path(folder, MANIFEST).is_file()


def resume_comparison(
    folder: str | Path, task: Task | str | None = None, workers: int = 1, cluster: str | None = None
) -> Comparison:
    """Finish an interrupted comparison's runs. A user's own task must be given again."""
    return run_arms(*read_manifest(Path(folder), task), Path(folder), workers, cluster)


def load_comparison(folder: str | Path, task: Task | str | None = None) -> Comparison:
    """A finished comparison, read without running or writing anything."""
    arms, runs = read_manifest(Path(folder), task)
    jobs = _jobs(arms, runs, Path(folder))
    finished = sum(is_finished(job.folder) for job in jobs if job.folder)
    if finished < len(jobs):
        raise InputError(
            f"{folder}: only {finished} of its {len(jobs)} runs are finished. Use 'resume' first."
        )
    return run_arms(arms, runs, Path(folder))
