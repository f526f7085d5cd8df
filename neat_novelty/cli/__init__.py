"""The command line. Each command is a module with `add_arguments(parser)` and `main(args)`.

One whose flags follow another program's rules also has `translate(words)`, for argparse.
"""

import errno
import gc
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext, redirect_stdout
from importlib import import_module
from typing import TextIO

from neat_novelty.base.arguments import Parser
from neat_novelty.base.shell import command as own_name
from neat_novelty.errors import exit_status, unknown

COMMANDS = {
    "plot": "draw data files, as xgraph does",
    "sweep": "the lab's study of the threshold or of k",
    "tasks": "list the tasks",
    "run": "run one search",
    "compare": "compare methods over many seeds",
    "watch": "searches side by side, live in a window or as an animation",
    "resume": "finish an interrupted run, comparison or study",
    "show": "evaluate a run's champion afresh, and draw it",
    "scaling": "grid mazes of growing difficulty, under each method",
    "evolvability": "how many distinct behaviours mutants reach, under each method",
    "claims": "measure four claims about HyperNEAT on a quadruped comparison",
    "bunnies": "the Q-learning world",
    "starter": "write an assignment's starting files",
    "check": "mark submissions, by running their code",
}
_READER_GONE = (errno.EPIPE, errno.EINVAL)  # as in `... | head`. Windows gives the second


def main(argv: Sequence[str] | None = None) -> int:
    ours = argv is None  # whether the process is
    if ours:
        gc.set_threshold(10_000)  # at the usual 700, collecting takes a tenth of a short command
    try:
        try:
            return exit_status(lambda: _dispatch(sys.argv[1:] if argv is None else argv, ours))
        finally:
            print(end="", flush=True)  # so that a failure to print shows here
    except OSError as error:
        if error.filename or error.errno not in (*_READER_GONE, errno.ENOSPC):
            raise
        sys.stdout = None  # or Python would try again as it exits
        if error.errno in _READER_GONE:
            return 0
        print(f"standard output cannot be written ({error.strerror}).", file=sys.stderr)
        return 2


def _dispatch(argv: Sequence[str], ours: bool) -> int | None:
    if not argv or argv[0] in ("-h", "--help"):
        lines = [f"usage: {own_name()} COMMAND [--help]", ""]
        lines += [f"  {name:14}{about}" for name, about in COMMANDS.items()]
        print("\n".join(lines), file=sys.stdout if argv else sys.stderr)
        return 0 if argv else 2
    if argv[0] not in COMMANDS:
        raise unknown("command", argv[0], COMMANDS)
    # Only the chosen command is imported, so the lab's commands need no extra.
    command = import_module(f"{__name__}.{argv[0]}")
    parser = Parser(
        prog=f"neat-novelty {argv[0]}", description=COMMANDS[argv[0]], conflict_handler="resolve"
    )
    command.add_arguments(parser)
    args = parser.parse_args(getattr(command, "translate", list)(list(argv[1:])))
    if not getattr(args, "json", False):
        return command.main(args)
    # `args.json` becomes standard output, and whatever else prints goes to standard error.
    with (
        _output_set_aside() if ours else nullcontext(sys.stdout) as args.json,
        redirect_stdout(sys.stderr),
    ):
        return command.main(args)


def _output_set_aside() -> TextIO:
    """For the rest of the process, so that it holds for C code, workers and exit handlers too."""
    output = open(os.dup(1), "w")  # noqa: SIM115
    os.dup2(2, 1)
    return output
