"""Comparing methods, encodings or settings on the same seeds."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from neat_novelty.base.extras import install_command, require_extra
from neat_novelty.base.files import Data
from neat_novelty.base.folders import new_folder
from neat_novelty.comparison import migrations, tables
from neat_novelty.comparison.arms import (
    Arm,
    Methods,
    Names,
    Variants,
    checked_vary,
    comparison_budget,
    make_arms,
    settings_in,
)
from neat_novelty.comparison.design import CannotJudge, Design
from neat_novelty.comparison.folder import read_manifest, write_manifest
from neat_novelty.comparison.measures import measure_name, own_figures
from neat_novelty.comparison.pairs import too_few_runs
from neat_novelty.comparison.repertoires import match_figures
from neat_novelty.comparison.sample import Sample
from neat_novelty.comparison.summary import Summary
from neat_novelty.errors import FileError
from neat_novelty.result import Result
from neat_novelty.runner.loop import Observer
from neat_novelty.runner.planning import ConfigLike
from neat_novelty.runner.storage.folder import is_finished
from neat_novelty.runner.workers.jobs import Jobs
from neat_novelty.runner.workers.pool import WORKERS
from neat_novelty.scoring.choice import MethodLike
from neat_novelty.task import BaseTask
from neat_novelty.tasks import load_task, usual_comparison

if TYPE_CHECKING:
    from neat_novelty.comparison.report import Section

FIRST_SEED = 1
_MOST_REMARKS = 3  # runs.csv has them all


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Summary):
    """A comparison holds the finished runs. Print it to see the table, the tests and the verdict.

    Attributes:
        samples, design, folder: The arms, their plan, and where they are saved.
    """

    design: Design
    folder: Path | None = None

    @property
    def by(self) -> str:
        return self.design.by

    @property
    def vary(self) -> dict[str, list[str]]:
        return self.design.vary

    @property
    def heading(self) -> str:
        """The task, the seeds and the budget, in one line."""
        return tables.heading(self)

    @property
    def verdict(self) -> list[str]:
        """A list of sentences that say what the runs show."""
        if not self.tested:
            extra = f"the [experiments] extra: {install_command('experiments')}"
            return [f"Intervals, tests and the verdict need {extra}"]
        from neat_novelty.comparison.verdict import verdict

        return verdict(self)

    def text(self) -> Iterator[str]:
        """The paragraphs that are printed between the heading and the verdict."""
        table = tables.fitted_text(tables.summary_table(self))
        yield f"{table}\n{tables.repertoire_note(self)}".rstrip()
        yield from self.tests_text()

    def tests_text(self) -> Iterator[str]:
        if self.differences:
            tests = tables.fitted_text(tables.tests_table(self.differences))
            yield "\n".join([tables.TESTS_TITLE, tests, tables.EFFECT_NOTE])

    def sections(self) -> Iterator[Section]:
        """The report's tables and pictures."""
        from neat_novelty.comparison.report import comparison_sections

        return comparison_sections(self)

    def records(self) -> list[Data]:
        """Returns a dict for each run, like the rows of runs.csv."""
        design = self.design
        jobs = list(design.jobs(self.folder))
        varied = [*design.levels[0], *design.seeded]
        taken = {"arm", "variant", "folder", "format_version", *varied, *design.vary}
        rows = []
        for index, sample in enumerate(self.samples):
            for job, run in zip(jobs[index :: len(self.samples)], sample.runs):
                row = {"arm": sample.name, **{name: job.plan.settings[name] for name in varied}}
                if design.vary:
                    row |= settings_in(sample.variant)
                for name, value in run.record().items():
                    # A user's figure may have the name of one of the comparison's own columns.
                    clashes = name in taken and name in own_figures(run)
                    row[f"{name} (figure)" if clashes else name] = value
                if any(other.variant for other in self.samples):
                    row["variant"] = sample.variant
                rows.append(row | {"folder": str(job.folder)} if job.folder else row)
        return rows

    def write_report(self, out: str | Path | None = None) -> Path:
        """Writes report.html, runs.csv and the pictures, and returns the report's path.

        They go in the comparison's own folder, unless `out` names a new or empty one.
        """
        from neat_novelty.comparison.report import write_report

        content = self.records(), self.heading, self.verdict, self.sections()
        if self.folder and (out is None or Path(out).resolve() == self.folder.resolve()):
            return write_report(self.folder, self, *content)
        with new_folder(out, _folder_name(self.design)) as folder:
            return write_report(folder, self, *content)

    def _repr_html_(self) -> str:
        from neat_novelty.comparison.report import notebook_html

        return notebook_html(self.heading, self.verdict, self.sections())

    def __repr__(self) -> str:
        sentences = ["Verdict", *(f"- {line}" for line in self.verdict)]
        ending = "\n".join(sentences if self.tested else self.verdict)
        runs = [run for sample in self.samples for run in sample.runs]
        said = Counter(text for run in runs for text in (run.note, *run.remarks) if text)
        remarks = said.most_common(_MOST_REMARKS)
        remarked = [f"In {count} of {len(runs)} runs: {text}" for text, count in remarks]
        return "\n\n".join([self.heading, *self.text(), *remarked, *[ending] * bool(self.verdict)])


def compare(
    task: BaseTask | str,
    methods: Methods | None = None,
    runs: int | None = None,
    seed: int | None = FIRST_SEED,
    evaluations: int | None = None,
    *,
    config: ConfigLike = None,
    variants: Variants | None = None,
    vary: Mapping[str, Iterable[object]] | None = None,
    by: str | None = None,
    encodings: Names | None = None,
    keep_going: bool = False,
    workers: int = 1,
    cluster: str | None = None,
    out: str | Path | None = None,
    **settings: object,
) -> Comparison:
    """This runs several arms on the same seeds and budget, and returns a `Comparison`.

    An arm is one method with one set of settings. After a `TaskError` or Ctrl-C, `error.results`
    holds each arm's runs so far.

    Args:
        methods: A list of methods. For most tasks the default is novelty, objective and random.
        runs: How many runs each arm gets. The default is 30, or fewer for the slowest tasks.
        seed: The first run's seed. The others count up from it.
        variants: Named sets of settings, as in `{"few": {"k": 3}, "many": {"k": 30}}`, or the names
            of NEAT's ablations.
        vary: Values for some settings, as in `{"k": [1, 5, 15]}`. Each combination is an arm.
        by: The measure that decides, which is `"evaluations"`, `"solved"`, `"objective"`,
            `"coverage"`, `"qd_score"`, `"mean_member"` or `"size"`. It may also name a figure from
            the task's `measure`, in which larger wins.
        encodings: A list such as `["hyperneat", "ft-neat"]`.
        evaluations: Each run's budget. With their default config, the slow built-in tasks get a
            smaller one than in `search`.
        task, config, keep_going, workers, cluster, out, **settings: These work as for `search`.
    """
    vary, by = checked_vary(vary or {}), str(by or "")
    task = load_task(task)
    arms = make_arms(
        task,
        methods,
        encodings,
        variants,
        seed=FIRST_SEED if seed is None else seed,
        evaluations=comparison_budget(task, evaluations, config),
        config=config,
        keep_going=keep_going,
        settings=settings,
        vary=vary,
    )
    WORKERS.parse("workers", workers)
    design = new_design(arms, runs, vary, by)
    if hopeless := too_few_runs(arms, design.runs):
        print(hopeless, file=sys.stderr)
    if out is None:
        return run_design(design, None, workers, cluster)
    with new_comparison(design, out, cluster) as folder:
        comparison = run_design(design, folder, workers, cluster)
        comparison.write_report()
    return comparison


def new_design(arms: list[Arm], runs: int | None, vary: dict[str, list[str]], by: str) -> Design:
    by = measure_name(by)
    if by not in ("", "evaluations", "solved", "size"):  # the rest need equal evaluations
        arms = [arm._replace(plan=replace(arm.plan, keep_going=True)) for arm in arms]
    runs = usual_comparison(arms[0].task).runs if runs is None else runs
    return Design(arms, runs, vary=vary, by=by)


def _folder_name(design: Design) -> str:
    parts = [Path(part).stem for part in design.arms[0].task.name.split(":")[-2:]]
    return "-".join([design.study or "compare", *parts])


@contextmanager
def new_comparison(design: Design, out: str | Path | None, cluster: str | None) -> Iterator[Path]:
    """A folder from which the comparison can be resumed. It is locked meanwhile."""
    if cluster:
        require_extra("cluster", "--cluster")
    with new_folder(out, _folder_name(design)) as folder:
        write_manifest(folder, design)
        yield folder


def run_design(
    design: Design,
    folder: Path | None,
    workers: int | None = 1,
    cluster: str | None = None,
    probes: Sequence[Observer] = (),
) -> Comparison:
    """Finish every run, keeping those that the folder already holds."""
    arms = design.arms
    jobs = Jobs(list(design.jobs(folder)), design.check_run, probes)

    def by_arm() -> dict[str, list[Result]]:
        shares = (jobs.results[place :: len(arms)] for place in range(len(arms)))
        return {arm.name: list(filter(None, share)) for arm, share in zip(arms, shares)}

    try:
        jobs.finish(workers, cluster)
    except BaseException as error:
        error.results = by_arm()  # type: ignore[attr-defined]
        if folder and isinstance(error, CannotJudge):
            error.args = (f"{error} Use a new folder, as {folder} holds the runs so far.",)
        raise
    if design.old_floor:
        design = migrations.rescored(design, list(filter(None, jobs.results)))
    samples = [Sample(*arm, runs) for arm, runs in zip(design.arms, by_arm().values())]
    match_figures(samples, design.by)
    return Comparison(samples, design, folder)


def load_comparison(
    folder: str | Path, task: BaseTask | str | None = None, methods: Sequence[MethodLike] = ()
) -> Comparison:
    """This reads a finished comparison's folder. Give again any task or methods of your own."""
    design = read_manifest(Path(folder), task, list(methods))
    finished = [is_finished(job.folder) for job in design.jobs(Path(folder)) if job.folder]
    if not all(finished):
        raise FileError(
            f"{folder}: only {sum(finished)} of its {len(finished)} runs are finished. "
            "Use 'resume' first."
        )
    return run_design(design, Path(folder))
