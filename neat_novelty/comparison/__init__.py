"""Comparing methods, encodings or settings on the same seeds.

`compare` plans the arms (arms.py), lays out their runs (design.py) and carries them out. The
`Comparison` that it returns tests them (summary.py, stats.py) and reports (verdict.py, report.py).
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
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
    comparison_budget,
    make_arms,
    parse_variant,
    parse_vary,
)
from neat_novelty.comparison.design import CannotJudge, Design
from neat_novelty.comparison.folder import read_manifest, write_manifest
from neat_novelty.comparison.measures import Sample, champion_figure_names, parse_measure_name
from neat_novelty.comparison.pairs import too_few_runs
from neat_novelty.comparison.repertoires import match_figures
from neat_novelty.comparison.summary import Summary
from neat_novelty.errors import FileError, warn
from neat_novelty.result import Result
from neat_novelty.runner.loop.search import Observer
from neat_novelty.runner.planning import ConfigLike
from neat_novelty.runner.storage.folder import Job, is_finished
from neat_novelty.runner.workers.jobs import Jobs
from neat_novelty.runner.workers.pool import WORKERS
from neat_novelty.scoring.choice import MethodLike
from neat_novelty.task import BaseTask
from neat_novelty.tasks import load_task, usual_comparison

if TYPE_CHECKING:
    from neat_novelty.comparison.report import Section

FIRST_SEED = 1
_MOST_REMARKS = 3  # that are printed; runs.csv has every remark


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Summary):
    """A comparison holds the finished runs. Print it to see the table, the tests and the verdict.

    Attributes:
        samples, design, folder: The arms, their plan, and where they are saved.
    """

    folder: Path | None = None

    @property
    def heading(self) -> str:
        return tables.format_heading(self.samples[0])

    @property
    def verdict(self) -> list[str]:
        """A list of sentences that say what the runs show."""
        if not self.has_scipy:
            command = install_command("experiments")
            return [f"Intervals, tests and the verdict need the [experiments] extra: {command}"]
        from neat_novelty.comparison.verdict import all_findings, format_verdict

        return format_verdict(self, all_findings(self))

    def text(self) -> Iterator[str]:
        """Yield the paragraphs that are printed between the heading and the verdict."""
        table = tables.format_table(tables.summary_table(self))
        yield f"{table}\n{tables.repertoire_note(self)}".rstrip()
        yield from self.tests_text()

    def tests_text(self) -> Iterator[str]:
        """Yield the paragraph that holds the table of tests, if there are any."""
        if self.differences:
            table = tables.format_table(tables.tests_table(self.differences))
            yield "\n".join([tables.TESTS_TITLE, table, tables.TESTS_NOTE])

    def sections(self) -> Iterator[Section]:
        """Yield the report's sections, which hold its tables and pictures."""
        from neat_novelty.comparison.report import comparison_sections

        return comparison_sections(self)

    def records(self) -> list[Data]:
        """Returns a dict for each run, like the rows of runs.csv."""
        jobs = list(self.design.jobs(self.folder))
        rows = []
        for index, sample in enumerate(self.samples):
            # With arms a and b the jobs run a b a b, so each arm has every second job.
            arm_jobs = jobs[index :: len(self.samples)]
            for job, run in zip(arm_jobs, sample.runs):
                rows.append(self._make_row(sample, job, run))
        return rows

    def _make_row(self, sample: Sample, job: Job, run: Result) -> Data:
        """Return one row of runs.csv: the run's arm, the settings that vary, and its results."""
        row: Data = {"arm": sample.name}
        # A study may change some of the task's settings from run to run, such as a maze's length.
        # Every level names the same settings, so the first level gives their names.
        for name in [*self.design.levels[0], *self.design.seeded]:
            row[name] = job.plan.settings[name]
        own_columns = {*row, *self.vary, "variant", "folder", "format_version"}
        if self.vary:
            row |= parse_variant(sample.variant)
        for name, value in run.record().items():
            # A user's figure may have the name of one of the comparison's own columns.
            if name in own_columns and name in champion_figure_names(run):
                name = f"{name} (figure)"
            row[name] = value
        if any(arm.variant for arm in self.samples):
            row["variant"] = sample.variant
        if job.folder:
            row["folder"] = str(job.folder)
        return row

    def write_report(self, out: str | Path | None = None) -> Path:
        """Writes report.html, runs.csv and the pictures, and returns the report's path.

        They go in the comparison's own folder, unless `out` names a new or empty one.
        """
        from neat_novelty.comparison.report import write_report

        # Fill in every argument of report.py's `write_report` except the last, the folder.
        write_in = partial(
            write_report, self, self.records(), self.heading, self.verdict, self.sections()
        )
        # A comparison that has a folder writes there, unless `out` names a different folder.
        if self.folder and (out is None or Path(out).resolve() == self.folder.resolve()):
            return write_in(self.folder)
        with new_folder(out, _folder_name(self.design)) as folder:
            return write_in(folder)

    def _repr_html_(self) -> str:
        """Return the report for a notebook's cell, without writing any file."""
        from neat_novelty.comparison.report import render_body

        return render_body(self.heading, self.verdict, self.sections())

    def __repr__(self) -> str:
        paragraphs = [self.heading, *self.text(), *self._format_remarks()]
        verdict = self.verdict
        if not self.has_scipy:
            paragraphs += verdict  # without SciPy, the verdict says only what to install
        elif verdict:
            bullets = [f"- {sentence}" for sentence in verdict]
            paragraphs.append("\n".join(["Verdict", *bullets]))
        return "\n\n".join(paragraphs)

    def _format_remarks(self) -> list[str]:
        """Return the commonest of the runs' notes and remarks, each with its count."""
        runs = self.all_runs
        texts = [text for run in runs for text in (run.note, *run.remarks)]
        commonest = Counter(text for text in texts if text).most_common(_MOST_REMARKS)
        return [f"In {count} of {len(runs)} runs: {text}" for text, count in commonest]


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
    vary = parse_vary(vary or {})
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
    WORKERS.parse("workers", workers)  # refuse a bad value before any folder is made
    design = new_design(arms, runs, vary, str(by or ""))
    warning = too_few_runs(arms, design.runs)
    if warning:
        warn(warning)
    if out is None:
        return run_design(design, folder=None, workers=workers, cluster=cluster)
    with new_comparison(design, out, cluster) as folder:
        comparison = run_design(design, folder, workers, cluster)
        comparison.write_report()
    return comparison


def new_design(arms: list[Arm], runs: int | None, vary: dict[str, list[str]], by: str) -> Design:
    """Return the design of a new comparison. `runs` defaults to the task's usual number."""
    by = parse_measure_name(by)
    # Measures such as the objective or coverage are fair only if every run uses its whole budget.
    if by not in ("", "evaluations", "solved", "size"):
        arms = [arm.with_plan(keep_going=True) for arm in arms]
    if runs is None:
        runs = usual_comparison(arms[0].task).runs
    return Design(arms, runs, vary=vary, by=by)


def _folder_name(design: Design) -> str:
    """Return a name such as "compare-xor", or "compare-mine-task" for the task "a/mine.py:task"."""
    # Keep only the last two parts, to drop the drive of a Windows path such as C:/mine.py:task.
    task_parts = design.arms[0].task.name.split(":")[-2:]
    stems = [Path(part).stem for part in task_parts]
    return "-".join([design.study or "compare", *stems])


@contextmanager
def new_comparison(design: Design, out: str | Path | None, cluster: str | None) -> Iterator[Path]:
    """Make a folder from which the comparison can be resumed, and keep it locked meanwhile."""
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
    jobs = Jobs(list(design.jobs(folder)), design.check_run, probes)
    try:
        jobs.finish(workers, cluster)
    except BaseException as error:  # even Ctrl-C, so that the caller can keep the finished runs
        so_far = Summary(_collect_samples(design.arms, jobs), design)
        error.results = so_far.results  # type: ignore[attr-defined]
        if folder and isinstance(error, CannotJudge):
            error.args = (f"{error} Use a new folder, as {folder} holds the runs so far.",)
        raise
    if design.old_floor:  # an earlier release began this comparison
        design = migrations.rescore_runs(design, [run for run in jobs.results if run])
    samples = _collect_samples(design.arms, jobs)
    match_figures(samples, design.by)
    return Comparison(samples, design, folder)


def _collect_samples(arms: list[Arm], jobs: Jobs) -> list[Sample]:
    """Return each arm together with the runs that it has finished."""
    samples = []
    for index, arm in enumerate(arms):
        # With arms a and b the jobs run a b a b, so each arm has every second result.
        results = jobs.results[index :: len(arms)]
        finished = [run for run in results if run]
        samples.append(Sample(**vars(arm), runs=finished))
    return samples


def load_comparison(
    folder: str | Path, task: BaseTask | str | None = None, methods: Sequence[MethodLike] = ()
) -> Comparison:
    """This reads a finished comparison's folder. Give again any task or methods of your own."""
    path = Path(folder)
    design = read_manifest(path, task, methods)
    finished = [is_finished(job.folder) for job in design.jobs(path) if job.folder]
    if not all(finished):
        raise FileError(
            f"{folder}: only {sum(finished)} of its {len(finished)} runs are finished. "
            "Use 'resume' first."
        )
    return run_design(design, path)
