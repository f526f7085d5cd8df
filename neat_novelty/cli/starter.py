"""`starter lab DIR` and `starter bunnies DIR`: write an assignment's starting files."""

import argparse
from pathlib import Path

from neat_novelty.base.shell import command
from neat_novelty.base.text import join_words
from neat_novelty.course.starter import STARTERS, write_starter


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("assignment", choices=STARTERS, type=str.lower)
    parser.add_argument("folder", metavar="DIR", help="a file that is already there is left alone")


def main(args: argparse.Namespace) -> None:
    was_written = write_starter(args.assignment, Path(args.folder))  # a bool for each file's name
    new_files = [name for name in was_written if was_written[name]]
    old_files = [name for name in was_written if not was_written[name]]
    if new_files:
        print(f"Wrote {join_words(new_files)} in {args.folder}.")
    if old_files:
        print(f"Already there, and left alone: {join_words(old_files)}.")
    print("Start with ASSIGNMENT.md. To test your work:")
    print(f"  {command('check', args.folder)}")
