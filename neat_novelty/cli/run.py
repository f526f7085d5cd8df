"""`run TASK`: run one search, and save it in a folder."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from neat_novelty.base.settings import parse_assignments
from neat_novelty.base.text import join_words
from neat_novelty.cli.finishing import finish_run
from neat_novelty.cli.options import add_search_options, say_local_files
from neat_novelty.engine.plan import Plan
from neat_novelty.errors import warn
from neat_novelty.evolvers import ENCODINGS
from neat_novelty.result import Elite
from neat_novelty.runner.planning import make_plan
from neat_novelty.runner.storage.folder import load_result, new_run, open_run
from neat_novelty.scoring.choice import methods_using
from neat_novelty.scoring.methods import METHODS
from neat_novelty.scoring.settings import FounderSettings
from neat_novelty.task import BaseTask


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_search_options(parser)
    names = ", ".join(method.name for method in METHODS)
    parser.add_argument("--method", metavar="M", help=f"{names}, or your own FILE.py:NAME")
    parser.add_argument("--encoding", metavar="E", help=", ".join(ENCODINGS))
    parser.add_argument(
        "--start",
        action="append",
        default=[],
        metavar="FILE",
        help="begin from a saved champion, or all of a run's repertoire.csv; repeat it for more",
    )


def main(args: argparse.Namespace) -> None:
    settings = parse_assignments(args.set)
    starts: list[Path | Elite] = []
    for file in args.start:
        starts += _load_starts(Path(file), args.task)
    task, plan = make_plan(
        args.task,
        args.method,
        args.seed,
        args.evaluations,
        args.config,
        args.encoding,
        args.keep_going,
        settings,
        starts,
    )
    say_local_files(task, [plan], args.config)
    _warn_of_unused_settings(task, plan, settings)
    with new_run(task, plan, args.out, _default_folder_name(plan)) as job:
        finish_run(job, args, [plan.method])


def _load_starts(file: Path, task_name: str) -> list[Path] | list[Elite]:
    """Return what a --start file stands for: the file itself, or the members of a repertoire."""
    if file.name != "repertoire.csv":
        return [file]
    # repertoire.csv only lists the members, which are in the checkpoint beside it.
    task, plan = open_run(file.parent, task_name)
    return load_result(file.parent, task, plan).repertoire


def _warn_of_unused_settings(task: BaseTask, plan: Plan, names: Iterable[str]) -> None:
    """Print a warning for each of these settings that only other methods use."""
    if FounderSettings.read(plan.config).founders:
        return  # a novelty search finds the founders, whatever the run's own method is
    for name in names:
        methods = methods_using(task, name.removeprefix("search."))
        if methods and plan.method not in methods:
            warn(f"{plan.method} does not use {name}, which is for {join_words(methods)}.")


def _default_folder_name(plan: Plan) -> str:
    """Return a name such as "xor-novelty-1", or "gym-CartPole-v1-novelty-1" for gym:CartPole-v1."""
    kind, _, argument = plan.task.partition(":")  # for "xor", the argument is ""
    task_name = Path(kind).stem
    if ".py" not in kind:  # a user's task, FILE.py:NAME, is named after its file alone
        task_name += f"-{Path(argument).stem}"
    return f"{task_name.rstrip('-')}-{plan.method}-{plan.seed}"
