"""The XOR scripts' options, in a terminal or in a notebook."""

import argparse
import sys
from collections.abc import Sequence

from neat_novelty.base.arguments import Parser, add_count_option, argument_type
from neat_novelty.base.rules import SEED
from neat_novelty.lab.xor import GENERATIONS
from neat_novelty.lab.xor_config import find_config


def command_line(argv: Sequence[str] | None, in_notebook: Sequence[str] = ()) -> list[str]:
    """Return `argv` as strings or, if it is None, the arguments on the command line.

    In a notebook, sys.argv holds the kernel's own arguments, so `in_notebook` is used instead.
    """
    if argv is None:
        is_notebook = "kernel_launcher" in sys.argv[0]
        argv = in_notebook if is_notebook else sys.argv[1:]
    return [str(argument) for argument in argv]


def read_options(argv: Sequence[str] | None, chromosome_file: str) -> argparse.Namespace:
    """Parse an XOR script's --seed, --generations and --config."""
    parser = Parser(description=f"Evolve an XOR network, and save it in {chromosome_file}.")
    parser.add_argument(
        "--seed", type=argument_type(SEED), metavar="N", help="repeat a run (default: a new seed)"
    )
    about = "give up after these (default: %(default)s)"
    add_count_option(parser, "--generations", GENERATIONS, low=1, high=1_000_000, help=about)
    parser.add_argument(
        "--config",
        default=find_config(sys.argv[0]),
        metavar="FILE",
        help="neat-python's settings (default: %(default)s)",
    )
    return parser.parse_args(command_line(argv))
