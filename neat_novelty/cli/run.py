import argparse
from pathlib import Path

from neat_novelty.base.files import new_folder
from neat_novelty.base.settings import parse_assignments
from neat_novelty.cli.finishing import finish_run, quiet_if
from neat_novelty.cli.options import add_search_options
from neat_novelty.engine.plan import make_plan
from neat_novelty.evolvers import ENCODINGS
from neat_novelty.scoring.methods import METHODS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_search_options(parser)
    names = ", ".join(method.name for method in METHODS)
    parser.add_argument("--method", metavar="M", help=f"{names}, or your own FILE.py:NAME")
    parser.add_argument("--encoding", metavar="E", help=", ".join(ENCODINGS))
    about = "begin from a saved champion; repeat it for more"
    parser.add_argument("--start", action="append", default=[], metavar="FILE", help=about)


def main(args: argparse.Namespace) -> None:
    with quiet_if(args.json):
        task, plan = make_plan(
            args.task,
            args.method,
            args.seed,
            args.evaluations,
            args.config,
            args.encoding,
            args.keep_going,
            parse_assignments(args.set),
            args.start,
        )
    kind, _, argument = plan.task.partition(":")
    name = f"{Path(kind).stem}-{Path(argument).stem if '.py' not in kind else ''}".rstrip("-")
    folder = new_folder(args.out, f"{name}-{plan.method}-{plan.seed}")
    finish_run(task, plan, folder, args, [plan.method])
