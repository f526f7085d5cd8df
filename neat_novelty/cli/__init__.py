"""The command line. Each command is a module with `add_arguments(parser)` and `main(args)`."""

import gc
import sys
from collections.abc import Sequence
from importlib import import_module

from neat_novelty.base.arguments import Parser
from neat_novelty.errors import exit_status, unknown
from neat_novelty.errors.console import command as own_name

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
    "check": "test submissions, by running their code",
}


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # the process is ours
        gc.set_threshold(10_000)  # at the usual 700, collecting takes a tenth of a short command
    return exit_status(lambda: _dispatch(list(sys.argv[1:] if argv is None else argv)))


def _dispatch(argv: list[str]) -> int | None:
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
    return command.main(parser.parse_args(argv[1:]))
