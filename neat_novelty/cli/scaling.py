"""`scaling`: compare methods on grid mazes of growing difficulty."""

import argparse
from pathlib import Path

from neat_novelty.base.arguments import add_count_option
from neat_novelty.base.folders import locked
from neat_novelty.base.settings import parse_assignments
from neat_novelty.cli.compare import run_new_comparison
from neat_novelty.cli.finishing import finish_comparison
from neat_novelty.cli.options import add_search_options
from neat_novelty.comparison import FIRST_SEED
from neat_novelty.comparison.arms import make_arms
from neat_novelty.comparison.design import Design
from neat_novelty.comparison.folder import read_manifest
from neat_novelty.errors import InputError

_DEFAULT_LENGTHS = "10,20,30,40,50,60,70,80,90,100"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--lengths", default=_DEFAULT_LENGTHS, metavar="A,B", help="default: 10,20,...,100"
    )
    add_count_option(
        parser, "--mazes", default=10, low=1, high=1_000, help="at each length (default: 10)"
    )
    parser.add_argument("--methods", metavar="A,B", help="default: novelty,objective,random")
    parser.add_argument("--resume", type=Path, metavar="DIR", help="the same as 'resume DIR'")
    add_search_options(parser, task="grid-maze")
    # `args.get_default` lets --resume tell which options the user changed.
    parser.set_defaults(seed=FIRST_SEED, get_default=parser.get_default)


def main(args: argparse.Namespace) -> None:
    if args.resume:
        _resume_study(args)
        return
    settings = parse_assignments(args.set)
    if "length" in settings or "maze" in settings:
        raise InputError("the study chooses length and maze itself: use --lengths and --seed")
    arms = make_arms(
        args.task,
        args.methods,
        seed=args.seed,
        evaluations=args.evaluations,
        config=args.config,
        keep_going=args.keep_going,
        settings=settings,
    )
    lengths = set()
    for text in args.lengths.replace(",", " ").split():
        task = arms[0].task.with_settings({"length": text})  # the task parses and checks the length
        lengths.add(task.settings["length"])
    if not lengths:
        raise InputError("a scaling study needs at least one length")
    levels = [{"length": length} for length in sorted(lengths)]
    run_new_comparison(Design(arms, args.mazes, "scaling", levels, seeded=["maze"]), args)


def _resume_study(args: argparse.Namespace) -> None:
    """Finish the study in the --resume folder, and refuse any option that would change it."""
    for name in "lengths", "mazes", "methods", "seed", "evaluations", "config", "set", "out":
        if getattr(args, name) != args.get_default(name):
            raise InputError(f"--resume keeps the study's own settings. Leave out --{name}.")
    with locked(args.resume):
        design = read_manifest(args.resume, task=None, methods=[])
        finish_comparison(design, args.resume, args, methods=[])
