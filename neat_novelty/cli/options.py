"""Options that several commands share."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from shlex import quote
from typing import Any

from neat_novelty.cli import checked
from neat_novelty.errors import InputError
from neat_novelty.plan import BUDGET
from neat_novelty.settings import SEED
from neat_novelty.tasks import runs_users_code
from neat_novelty.workers import WORKERS


class _Once(argparse.Action):
    def __call__(self, parser: Any, args: Any, value: Any, option: Any = None) -> None:
        if getattr(args, self.dest) is not None:
            parser.error(f"{option} can be given only once. Add further changes with --set")
        setattr(args, self.dest, value)


def add_search_options(parser: argparse.ArgumentParser) -> None:
    """What `run` and `compare` both take."""
    add = parser.add_argument
    add("task", help="a name from 'tasks', or FILE.py:NAME")
    add("--seed", type=checked(SEED), metavar="N")
    add("--evaluations", type=checked(BUDGET), metavar="N", help="a run's budget")
    add("--config", action=_Once, metavar="FILE", help="a neat-python config file, or 'paper'")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="change one setting")
    add("--keep-going", action="store_true", help="use the whole budget despite a solution")
    add("--out", type=Path, metavar="DIR", help="a new or empty folder (default: under runs/)")
    add_worker_options(parser)
    add_json_option(parser)


def add_worker_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--workers", type=checked(WORKERS), default=1, metavar="N", help="processes")
    group.add_argument("--cluster", metavar="ADDRESS", help="a Dask scheduler")


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print only a line of JSON a run")


def add_folder_options(parser: argparse.ArgumentParser) -> None:
    """What `resume` and `show` both take."""
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--task", metavar="FILE.py:NAME", help="needed for a task of your own")
    add_json_option(parser)


def command_for(command: str, folder: Path, task: str | None) -> str:
    """The `resume` or `show` command for a folder, ready to paste."""
    again = f" --task {quote(task)}" if task and runs_users_code(task) else ""
    return f"python -m neat_novelty {command} {quote(str(folder))}{again}"


@contextmanager
def quiet_if(as_json: bool) -> Iterator[None]:
    """With --json, what a task prints goes to standard error."""
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        yield


@contextmanager
def resumable(folder: Path, task: str | None) -> Iterator[None]:
    """If the work stops early, say how to go on with it."""
    resume = command_for("resume", folder, task)
    try:
        yield
    except InputError as error:
        if not str(error).startswith(str(folder)):  # else the folder itself is the trouble
            if str(error).startswith("Generation 1:"):  # the mend may not fit the saved networks
                resume = f"start again, or {resume}"
            error.args = (f"{str(error).rstrip('.')}. Once that is mended: {resume}",)
        raise
    except KeyboardInterrupt:
        print(f"\nTo go on: {resume}", file=sys.stderr)
        raise
