"""Running a search or a comparison to its end and reporting it, for the commands that do so."""

import argparse
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from neat_novelty.base.sequences import without_repeats
from neat_novelty.base.shell import command
from neat_novelty.base.text import join_words
from neat_novelty.base.user_code import names_python_file
from neat_novelty.comparison import Comparison, run_design
from neat_novelty.comparison.design import CannotJudge, Design
from neat_novelty.errors import FileError, InputError, TaskError, warn
from neat_novelty.result import Result
from neat_novelty.runner.figures import draw_run
from neat_novelty.runner.storage import folder as runs
from neat_novelty.runner.storage.folder import Job
from neat_novelty.runner.workers.jobs import start_search
from neat_novelty.scoring.repertoire import GRID_FIGURES
from neat_novelty.studies import as_study, make_probes
from neat_novelty.task import BaseTask


def finish_run(job: Job, args: argparse.Namespace, methods: Iterable[str]) -> None:
    """Finish a run in its locked folder, draw it and report it."""
    task, plan, folder = job
    assert folder
    arguments = _folder_arguments(folder, task, methods)
    with _advise_resuming(arguments):
        if runs.is_finished(folder):
            result = runs.load_result(folder, task, plan)
        else:
            with start_search(job, args.workers or 1, args.cluster, make_probes(plan)) as search:
                while search.running:
                    search.step()
            result = search.result()
        pictures = draw_run(task, result, folder)
    if args.json:
        record = result.record() | {"folder": str(folder)}
        print(json.dumps(record), file=args.json)
        return
    print(describe_result(task, result))
    picture_names = [picture.name for picture in pictures]
    print(f"Saved in {folder}, with {join_words(picture_names)}.")
    print(f"To see more: {command('show', *arguments)}")


def finish_comparison(
    design: Design, folder: Path, args: argparse.Namespace, methods: Iterable[str]
) -> None:
    """Finish a comparison or a study in its locked folder, and report it."""
    arm = design.arms[0]
    with _advise_resuming(_folder_arguments(folder, arm.task, methods)):
        comparison = run_design(design, folder, args.workers, args.cluster, make_probes(arm.plan))
        report_comparison(comparison, args.json)


def report_comparison(comparison: Comparison, json_output: TextIO | None) -> None:
    """Print a comparison or a study, as text or as JSON lines, and write its report afresh."""
    comparison = as_study(comparison)
    try:
        if json_output:
            print("\n".join(map(json.dumps, comparison.records())), file=json_output)
        else:
            print(comparison)
    finally:  # write the report even if printing fails, as it may with `... | head`
        page = comparison.write_report()
    if not json_output:
        picture_names = sorted(path.name for path in page.parent.glob("*.png"))
        print(f"\nReport: {page}, beside {join_words(['runs.csv', *picture_names])}")


def describe_result(task: BaseTask, result: Result) -> str:
    """Return a few lines on how a run ended, what its champion scored, and anything amiss."""
    ending = _describe_ending(task, result)
    lines = [
        f"{result.task}, {result.method}, seed {result.seed}: {ending} ({result.seconds:.1f} s)."
    ]

    figures = {task.objective_name: result.objective, **result.size, **result.figures}
    # Move the figures of the repertoire's grid to a line of their own.
    grid_figures = {name: figures.pop(name) for name in GRID_FIGURES if name in figures}
    for heading, group in [("Champion", figures), ("Repertoire", grid_figures)]:
        if group:
            entries = [f"{name} {value:.6g}" for name, value in group.items()]
            lines.append(f"{heading}: {', '.join(entries)}.")

    # `behaviors` has a row for each behaviour, and == compares every row with the first.
    if result.used > 1 and (result.behaviors == result.behaviors[0]).all():
        lines.append("Every behaviour was the same, which leaves novelty nothing to select on.")
    elif result.method == "minimal-criteria" and result.generations > 1 and not result.archive.size:
        lines.append("Nothing entered the archive. If no individual was viable, all scored zero.")
    lines += [result.note, *result.remarks]
    return "\n".join(line for line in lines if line)


def _describe_ending(task: BaseTask, result: Result) -> str:
    """Return a phrase such as "solved at evaluation 1,200"."""
    if result.solved:
        ending = f"solved at evaluation {result.evaluations:,}"
        if result.solved_in == 1:
            ending += ", in the first generation, before any selection"
        return ending
    verb = "not solved in" if task.has_goal else "used"
    return f"{verb} {result.evaluations:,} evaluations"


def _folder_arguments(folder: Path, task: BaseTask, methods: Iterable[str]) -> list[str]:
    """Return the arguments that `resume` and `show` need to open this folder again."""
    arguments = [str(folder)]
    if not task.origin.built_in:
        arguments += ["--task", task.name]
    for method in without_repeats(methods):
        if names_python_file(method):  # a method of the user's own, as FILE.py:NAME
            arguments += ["--method", method]
    return arguments


@contextmanager
def _advise_resuming(arguments: list[str]) -> Iterator[None]:
    """If the block stops on an error or on Ctrl-C, tell the user the command that resumes it."""
    advice = command("resume", *arguments)
    try:
        yield
    except CannotJudge:  # resuming cannot help, as the comparison needs another setting or measure
        raise
    except InputError as error:
        if type(error) is FileError:  # the folder itself is at fault, so resuming cannot help
            raise
        if isinstance(error, TaskError) and error.generation == 1:
            # Mending so early an error may change the task too much for the run to be resumed.
            advice = f"start again, or {advice}"
        message = str(error).rstrip(".")
        error.args = (f"{message}. Once that is mended: {advice}",)  # the same error, reworded
        raise
    except KeyboardInterrupt:
        warn(f"\nTo go on: {advice}")
        raise
