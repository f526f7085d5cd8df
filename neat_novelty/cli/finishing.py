"""What the commands share: finishing a folder's work, and reporting it."""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from neat_novelty.base.shell import command
from neat_novelty.base.text import listed
from neat_novelty.base.user_code import names_code
from neat_novelty.comparison import Comparison, run_design
from neat_novelty.comparison.design import CannotJudge, Design
from neat_novelty.errors import FileError, InputError, TaskError
from neat_novelty.result import Result
from neat_novelty.runner.figures import draw_run
from neat_novelty.runner.storage import folder as runs
from neat_novelty.runner.storage.folder import Job
from neat_novelty.runner.workers.jobs import running
from neat_novelty.scoring.repertoire import GRID_FIGURES
from neat_novelty.studies import as_study, probes_of
from neat_novelty.task import BaseTask


def finish_run(job: Job, args: argparse.Namespace, methods: Iterable[str]) -> None:
    """Finish a run in its locked folder, draw it and report it."""
    task, plan, folder = job
    assert folder
    again = _arguments(folder, task, methods)
    with resumable(again):
        if runs.is_finished(folder):
            result = runs.load_result(folder, task, plan)
        else:
            with running(job, args.workers or 1, args.cluster, probes_of(plan)) as search:
                while search.running:
                    search.step()
            result = search.result()
        pictures = draw_run(task, result, folder)
    if args.json:
        print(json.dumps(result.record() | {"folder": str(folder)}), file=args.json)
        return
    print(describe(task, result))
    print(f"Saved in {folder}, with {listed([picture.name for picture in pictures])}.")
    print(f"To see more: {command('show', *again)}")


def finish_comparison(
    design: Design, folder: Path, args: argparse.Namespace, methods: Iterable[str]
) -> None:
    """Finish a comparison or a study in its locked folder, and report it."""
    *_, task, plan = design.arms[0]
    with resumable(_arguments(folder, task, methods)):
        present(run_design(design, folder, args.workers, args.cluster, probes_of(plan)), args.json)


def present(comparison: Comparison, as_json: TextIO | None) -> None:
    """Print a comparison or a study, and write its report afresh."""
    comparison = as_study(comparison)
    try:
        text = "\n".join(map(json.dumps, comparison.records())) if as_json else comparison
        print(text, file=as_json or sys.stdout)
    finally:  # also when the reader has gone, as in `... | head`
        page = comparison.write_report()
    if not as_json:
        pictures = sorted(path.name for path in page.parent.glob("*.png"))
        print(f"\nReport: {page}, beside {listed(['runs.csv', *pictures])}")


def describe(task: BaseTask, result: Result) -> str:
    if result.solved:
        end = f"solved at evaluation {result.evaluations:,}"
        end += ", in the first generation, before any selection" if result.solved_in == 1 else ""
    else:
        end = f"{'not solved in' if task.has_goal else 'used'} {result.evaluations:,} evaluations"
    figures = {task.objective_name: result.objective, **result.size, **result.figures}
    lines = [f"{result.task}, {result.method}, seed {result.seed}: {end} ({result.seconds:.1f} s)."]
    grid = {name: figures.pop(name) for name in GRID_FIGURES if name in figures}
    for whose, named in ("Champion", figures), ("Repertoire", grid):
        if named:
            lines.append(f"{whose}: {', '.join(f'{n} {x:.6g}' for n, x in named.items())}.")
    if result.used > 1 and (result.behaviors == result.behaviors[0]).all():
        lines.append("Every behaviour was the same, which leaves novelty nothing to select on.")
    elif result.method == "minimal-criteria" and result.generations > 1 and not result.archive.size:
        lines.append("Nothing entered the archive. If no individual was viable, all scored zero.")
    return "\n".join(filter(None, [*lines, result.note, *result.remarks]))


def _arguments(folder: Path, task: BaseTask, methods: Iterable[str]) -> list[str]:
    """Those of `resume` and `show` for a folder."""
    words = [str(folder), *["--task", task.name] * (not task.origin.built_in)]
    for method in filter(names_code, dict.fromkeys(methods)):
        words += ["--method", method]
    return words


@contextmanager
def resumable(arguments: list[str]) -> Iterator[None]:
    """If the work stops early, say how to go on with it."""
    resume = command("resume", *arguments)
    try:
        yield
    except CannotJudge:  # only a new comparison can have another setting or measure
        raise
    except InputError as error:
        if type(error) is FileError:  # the folder itself is the trouble
            raise
        if isinstance(error, TaskError) and error.generation == 1:  # the fix may change its shape
            resume = f"start again, or {resume}"
        error.args = (f"{str(error).rstrip('.')}. Once that is mended: {resume}",)
        raise
    except KeyboardInterrupt:
        print(f"\nTo go on: {resume}", file=sys.stderr)
        raise
