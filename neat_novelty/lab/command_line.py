"""A script's arguments, in a terminal or in a notebook."""

import sys
from collections.abc import Sequence


def command_line(argv: Sequence[str] | None, in_notebook: Sequence[str] = ()) -> list[str]:
    """The arguments given to `main`, else those of the command line, unless that is a kernel's."""
    if argv is None:
        argv = in_notebook if "kernel_launcher" in sys.argv[0] else sys.argv[1:]
    return [str(argument) for argument in argv]
