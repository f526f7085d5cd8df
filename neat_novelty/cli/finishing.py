"""What the commands share: finishing a folder's work, and reporting it."""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from shlex import quote

from neat_novelty.base.prints import prints_diverted
from neat_novelty.base.text import listed
from neat_novelty.base.user_code import names_code
from neat_novelty.comparison import Comparison, run_design
from neat_novelty.comparison.design import Design
from neat_novelty.engine.figures import draw_run
from neat_novelty.engine.plan import Plan
from neat_novelty.engine.searching import run_many
from neat_novelty.engine.slices import Job
from neat_novelty.errors import FileError, InputError, TaskError
from neat_novelty.errors.console import command
from neat_novelty.result import Result
from neat_novelty.studies import as_study, probe_of
from neat_novelty.task import BaseTask
from neat_novelty.tasks import runs_users_code


def finish_run(
    task: BaseTask, plan: Plan, folder: Path, args: argparse.Namespace, methods: Iterable[str]
) -> None:
    """Finish a run, draw it and report it."""
    again = _arguments(folder, task.name, methods)
    with quiet_if(args.json), resumable(again):
        job = Job(task, plan, folder)
        [result] = run_many([job], args.workers or 1, args.cluster, probe=probe_of(plan))
        pictures = draw_run(task, result, folder)
    if args.json:
        print(json.dumps(result.record() | {"folder": str(folder)}))
        return
    print(describe(task, result))
    print(f"Saved in {folder}, with {listed([picture.name for picture in pictures])}.")
    print(f"To see more: {command()} show {again}")


def finish_comparison(
    design: Design, folder: Path, args: argparse.Namespace, methods: Iterable[str]
) -> None:
    """Finish a comparison or a study, and report it."""
    with resumable(_arguments(folder, design.arms[0].task.name, methods)):
        with quiet_if(args.json):
            probe = probe_of(design.arms[0].plan)
            comparison = run_design(design, folder, args.workers, args.cluster, probe)
        present(comparison, args.json)


def present(comparison: Comparison, as_json: bool) -> None:
    """Print a comparison or a study, and write its report afresh."""
    comparison = as_study(comparison)
    try:
        print("\n".join(map(json.dumps, comparison.records())) if as_json else comparison)
    finally:  # also when the reader has gone, as in `... | head`
        with quiet_if(as_json):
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
    lines = [
        f"{result.task}, {result.method}, seed {result.seed}: {end} ({result.seconds:.1f} s).",
        "Champion: " + ", ".join(f"{name} {value:.6g}" for name, value in figures.items()) + ".",
    ]
    if result.used > 1 and (result.behaviors == result.behaviors[0]).all():
        lines.append("Every behaviour was the same, which leaves novelty nothing to select on.")
    elif result.method == "minimal-criteria" and result.generations > 1 and not result.archive.size:
        lines.append("Nothing entered the archive. If no individual was viable, all scored zero.")
    return "\n".join(filter(None, [*lines, result.note, *result.remarks]))


def _arguments(folder: Path, task: str, methods: Iterable[str]) -> str:
    """Those of `resume` and `show` for a folder, ready to paste."""
    words = [str(folder), *["--task", task] * runs_users_code(task)]
    for method in filter(names_code, dict.fromkeys(methods)):
        words += ["--method", method]
    return " ".join(map(quote, words))


def quiet_if(as_json: bool) -> AbstractContextManager[None]:
    """With --json, what a task prints goes to standard error."""
    return prints_diverted() if as_json else nullcontext()


@contextmanager
def resumable(arguments: str) -> Iterator[None]:
    """If the work stops early, say how to go on with it."""
    resume = f"{command()} resume {arguments}"
    try:
        yield
    except FileError:  # the folder itself is the trouble
        raise
    except InputError as error:
        if isinstance(error, TaskError) and error.generation == 1:  # the fix may change its shape
            resume = f"start again, or {resume}"
        error.args = (f"{str(error).rstrip('.')}. Once that is mended: {resume}",)
        raise
    except KeyboardInterrupt:
        print(f"\nTo go on: {resume}", file=sys.stderr)
        raise
