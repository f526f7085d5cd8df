"""The command line. Each command is a module with `add_arguments(parser)` and `main(args)`.

A command whose flags follow another program's rules also has `translate(words)`, which rewrites
them for argparse.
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
from neat_novelty.base.shell import command
from neat_novelty.errors import exit_status, unknown_name_error, warn

# Each command's summary, under the heading that --help gives it.
COMMAND_GROUPS = {
    "The lab": {
        "plot": "draw data files, as xgraph does",
        "sweep": "the lab's study of the threshold or of k",
    },
    "Searches and comparisons": {
        "tasks": "list the tasks",
        "run": "run one search",
        "compare": "compare methods over many seeds",
        "watch": "searches side by side, live in a window or as an animation",
        "resume": "finish an interrupted run, comparison or study",
        "show": "evaluate a run's champion afresh, and draw it",
    },
    "Experiments": {
        "scaling": "grid mazes of growing difficulty, under each method",
        "evolvability": "how many distinct behaviours mutants reach, under each method",
        "claims": "measure four claims about HyperNEAT on a quadruped comparison",
        "bunnies": "the Q-learning world",
    },
    "Teaching": {
        "starter": "write an assignment's starting files",
        "check": "mark submissions, by running their code",
    },
}
# The errors of printing to a pipe that was closed, as by `... | head`. Windows gives EINVAL.
_READER_GONE = (errno.EPIPE, errno.EINVAL)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line, by default that of this process, and return its exit status."""
    owns_process = argv is None  # a caller that passes argv keeps its own process-wide settings
    if argv is None:
        argv = sys.argv[1:]
        # Collect garbage less often. At the usual 700, it takes a tenth of a short command's time.
        gc.set_threshold(10_000)
    try:
        try:
            return exit_status(lambda: _run_command(argv, owns_process))
        finally:
            print(end="", flush=True)  # flush now, so that a failure to print is caught below
    except OSError as error:
        if error.filename or error.errno not in (*_READER_GONE, errno.ENOSPC):
            raise  # the trouble is not a closed or a full standard output
        sys.stdout = None  # otherwise Python would try to flush it again on exit
        if error.errno in _READER_GONE:
            return 0
        warn(f"standard output cannot be written ({error.strerror}).")
        return 2


def _usage() -> str:
    """Return the text of --help, which lists the commands under their headings."""
    lines = [f"usage: {command()} COMMAND [--help]"]
    for heading, summaries in COMMAND_GROUPS.items():
        lines.append(f"\n{heading}:")
        lines += [f"  {name:14}{summary}" for name, summary in summaries.items()]
    return "\n".join(lines)


def _run_command(argv: Sequence[str], owns_process: bool) -> int | None:
    """Run the command that the first word names, with the other words as its arguments."""
    if not argv:
        warn(_usage())
        return 2
    name, *words = argv
    if name in ("-h", "--help"):
        print(_usage())
        return 0
    summaries = {}
    for group in COMMAND_GROUPS.values():
        summaries.update(group)
    if name not in summaries:
        raise unknown_name_error("command", name, summaries)

    # Only the chosen command is imported, so the lab's commands need no extra.
    module = import_module(f"{__name__}.{name}")
    parser = Parser(  # "resolve" lets a command replace argparse's --help with its own
        prog=f"neat-novelty {name}", description=summaries[name], conflict_handler="resolve"
    )
    module.add_arguments(parser)
    if hasattr(module, "translate"):
        words = module.translate(words)
    args = parser.parse_args(words)
    if not getattr(args, "json", False):  # some commands have no --json
        return module.main(args)

    # With --json, only JSON may reach standard output, so every ordinary print goes to stderr.
    # `args.json` changes from True to the stream on which the command must print its JSON.
    json_output = _set_stdout_aside() if owns_process else nullcontext(sys.stdout)
    with json_output as stream, redirect_stdout(sys.stderr):
        args.json = stream
        return module.main(args)


def _set_stdout_aside() -> TextIO:
    """Send standard output to standard error, and return a stream to the real standard output.

    This changes the file descriptors (1 is stdout, 2 is stderr) for the rest of the process, so
    that it holds for C code, workers and exit handlers too.
    """
    real_stdout = open(os.dup(1), "w")  # noqa: SIM115
    os.dup2(2, 1)
    return real_stdout
