"""`watch TASK`: show searches side by side as they run, in a window or as an animation."""

import argparse
import secrets
from pathlib import Path

from neat_novelty.base.files import check_writable
from neat_novelty.base.settings import parse_assignments
from neat_novelty.cli.finishing import describe_result
from neat_novelty.cli.options import add_plan_options, say_local_files
from neat_novelty.comparison.arms import make_arms
from neat_novelty.comparison.watching.race import Race
from neat_novelty.errors import InputError

_MOST_METHODS = 6


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--methods", default="novelty,objective", metavar="A,B", help="up to six (%(default)s)"
    )
    parser.add_argument("--encoding", metavar="E", help="default: the task's first")
    add_plan_options(parser)
    parser.add_argument(
        "--out", type=Path, metavar="FILE.gif", help="write an animation, and open no window"
    )


def main(args: argparse.Namespace) -> None:
    if args.out:
        if args.out.suffix.lower() != ".gif":
            raise InputError(f"{args.out}: an animation's name must end in .gif")
        check_writable(args.out)
    arms = make_arms(
        args.task,
        args.methods,
        args.encoding,
        seed=secrets.randbelow(1_000_000) if args.seed is None else args.seed,
        evaluations=args.evaluations,
        config=args.config,
        keep_going=args.keep_going,
        settings=parse_assignments(args.set),
    )
    if len(arms) > _MOST_METHODS:
        raise InputError(f"at most {_MOST_METHODS} methods fit side by side, not {len(arms)}")
    say_local_files(arms[0].task, [arm.plan for arm in arms], args.config)
    race = Race(arms)
    # Step until every search has a champion to draw. Most faults in a task show in these first
    # steps, and so are reported before any window opens.
    while not all(search.record.champion for search in race.searches):
        race.step()
    _show_race(race, args.out)
    for search in race.searches:
        print(describe_result(search.task, search.result()))


def _show_race(race: Race, out: Path | None) -> None:
    """Run the race in a window. With `out`, or with no display, write an animation of it."""
    from neat_novelty.comparison.watching.window import Window, animate
    from neat_novelty.plots.window import free_name, has_window

    if out:
        animate(race, out)
    elif has_window():
        Window(race).show()
    else:
        path = free_name("watch", "gif")
        check_writable(path)
        print("No window can be opened here: making an animation. Ctrl-C ends it early.")
        animate(race, path)
