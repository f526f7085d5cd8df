"""The XOR scripts' options, in a terminal or in a notebook."""

import argparse
import sys
from collections.abc import Sequence

from neat_novelty.base.arguments import Parser, checked
from neat_novelty.base.rules import SEED, Rule
from neat_novelty.lab.xor import GENERATIONS
from neat_novelty.lab.xor_config import find_config


def command_line(argv: Sequence[str] | None, in_notebook: Sequence[str] = ()) -> list[str]:
    """The arguments given to `main`, else those of the command line, unless that is a kernel's."""
    if argv is None:
        argv = in_notebook if "kernel_launcher" in sys.argv[0] else sys.argv[1:]
    return [str(argument) for argument in argv]


def read_options(argv: Sequence[str] | None, saved_in: str) -> argparse.Namespace:
    parser = Parser(description=f"Evolve an XOR network, and save it in {saved_in}.")
    add, count = parser.add_argument, checked(Rule(int, 1, 1_000_000))
    add("--seed", type=checked(SEED), metavar="N", help="repeat a run (default: a new seed)")
    add("--generations", type=count, metavar="N", help="give up after these (default: %(default)s)")
    add("--config", metavar="FILE", help="neat-python's settings (default: %(default)s)")
    parser.set_defaults(generations=GENERATIONS, config=find_config(sys.argv[0]))
    return parser.parse_args(command_line(argv))
