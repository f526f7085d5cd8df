import argparse
import sys
from pathlib import Path

from neat_novelty.base.settings import parse_assignments
from neat_novelty.base.text import listed
from neat_novelty.cli.finishing import finish_run
from neat_novelty.cli.options import add_search_options, say_local_files
from neat_novelty.evolvers import ENCODINGS
from neat_novelty.result import Elite
from neat_novelty.runner.planning import make_plan
from neat_novelty.runner.storage.folder import load_result, new_run, open_run
from neat_novelty.scoring.choice import methods_using
from neat_novelty.scoring.methods import METHODS
from neat_novelty.scoring.settings import FounderSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_search_options(parser)
    names = ", ".join(method.name for method in METHODS)
    parser.add_argument("--method", metavar="M", help=f"{names}, or your own FILE.py:NAME")
    parser.add_argument("--encoding", metavar="E", help=", ".join(ENCODINGS))
    about = "begin from a saved champion, or all of a run's repertoire.csv; repeat it for more"
    parser.add_argument("--start", action="append", default=[], metavar="FILE", help=about)


def main(args: argparse.Namespace) -> None:
    task, plan = make_plan(
        args.task,
        args.method,
        args.seed,
        args.evaluations,
        args.config,
        args.encoding,
        args.keep_going,
        parse_assignments(args.set),
        [one for file in args.start for one in _starts_in(Path(file), args)],
    )
    kind, _, argument = plan.task.partition(":")
    stem = f"{Path(kind).stem}-{Path(argument).stem if '.py' not in kind else ''}".rstrip("-")
    say_local_files(task, [plan], args.config)
    founders = FounderSettings.read(plan.config).founders  # whom a novelty search finds
    for name in parse_assignments(args.set):
        users = methods_using(task, name.removeprefix("search."))
        if users and plan.method not in users and not founders:
            print(
                f"{plan.method} does not use {name}, which is for {listed(users)}.", file=sys.stderr
            )
    with new_run(task, plan, args.out, f"{stem}-{plan.method}-{plan.seed}") as job:
        finish_run(job, args, [plan.method])


def _starts_in(file: Path, args: argparse.Namespace) -> list[Path] | list[Elite]:
    """repertoire.csv only lists the members, which are in the checkpoint beside it."""
    if file.name != "repertoire.csv":
        return [file]
    task, plan = open_run(file.parent, args.task)
    return load_result(file.parent, task, plan).repertoire
