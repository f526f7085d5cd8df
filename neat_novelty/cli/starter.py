"""`starter lab DIR` and `starter bunnies DIR`: write an assignment's starting files."""

import argparse
from pathlib import Path

from neat_novelty.base.shell import command
from neat_novelty.base.text import listed
from neat_novelty.course.starter import STARTERS, write_starter


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("assignment", choices=STARTERS, type=str.lower)
    parser.add_argument("folder", metavar="DIR", help="a file that is already there is left alone")


def main(args: argparse.Namespace) -> None:
    written = write_starter(args.assignment, Path(args.folder))
    if new := [name for name in written if written[name]]:
        print(f"Wrote {listed(new)} in {args.folder}.")
    if old := [name for name in written if not written[name]]:
        print(f"Already there, and left alone: {listed(old)}.")
    print("Start with ASSIGNMENT.md. To test your work:")
    print(f"  {command('check', args.folder)}")
