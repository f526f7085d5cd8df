import argparse
from pathlib import Path

from neat_novelty.base.arguments import checked
from neat_novelty.base.folders import locked
from neat_novelty.base.rules import Rule
from neat_novelty.base.settings import parse_assignments
from neat_novelty.cli.compare import finish
from neat_novelty.cli.finishing import finish_comparison
from neat_novelty.cli.options import add_search_options
from neat_novelty.comparison import FIRST_SEED
from neat_novelty.comparison.arms import make_arms
from neat_novelty.comparison.design import Design
from neat_novelty.comparison.folder import read_manifest
from neat_novelty.errors import InputError

_LENGTHS = ",".join(map(str, range(10, 101, 10)))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, mazes = parser.add_argument, checked(Rule(int, 1, 1_000))
    add("--lengths", default=_LENGTHS, metavar="A,B", help="default: 10,20,...,100")
    add("--mazes", type=mazes, default=10, metavar="N", help="at each length (default: 10)")
    add("--methods", metavar="A,B", help="default: novelty,objective,random")
    add("--resume", type=Path, metavar="DIR", help="the same as 'resume DIR'")
    add_search_options(parser, task="grid-maze")
    parser.set_defaults(seed=FIRST_SEED, usual=parser.get_default)


def main(args: argparse.Namespace) -> None:
    if args.resume:
        for name in "lengths", "mazes", "methods", "seed", "evaluations", "config", "set", "out":
            if getattr(args, name) != args.usual(name):
                raise InputError(f"--resume keeps the study's own settings. Leave out --{name}.")
        with locked(args.resume):
            finish_comparison(read_manifest(args.resume, None, []), args.resume, args, [])
        return
    settings = parse_assignments(args.set)
    if {"length", "maze"} & set(settings):
        raise InputError("the study chooses length and maze itself: use --lengths and --seed")
    shared = {name: getattr(args, name) for name in ("seed", "evaluations", "config", "keep_going")}
    arms = make_arms(args.task, args.methods, settings=settings, **shared)
    texts = args.lengths.replace(",", " ").split()
    lengths = {arms[0].task.with_settings({"length": text}).settings["length"] for text in texts}
    if not lengths:
        raise InputError("a scaling study needs at least one length")
    levels = [{"length": length} for length in sorted(lengths)]
    finish(Design(arms, args.mazes, "scaling", levels, seeded=["maze"]), args)
