"""Where we are running: a notebook, the cores, and how commands are typed in the user's shell."""

import os
import re
import shlex
import sys
from pathlib import Path

_SAFE_ON_WINDOWS = re.compile(r"[\w.:/\\-]+")  # a word that needs no quotes, such as runs\xor-1


def in_notebook() -> bool:
    """Return whether we are running in a notebook's kernel, as under Jupyter or Colab."""
    ipython = sys.modules.get("IPython")  # in a notebook, IPython has always been imported already
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def usable_cores() -> int:
    """Return how many cores this process may run on."""
    if hasattr(os, "sched_getaffinity"):  # unlike cpu_count, it omits cores that we may not use
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def command(*arguments: object) -> str:
    """Return the toolkit's command with these arguments, quoted for the user's shell."""
    words = [_quote(str(argument)) for argument in arguments]
    return " ".join([_toolkit_command(), *words])


def python() -> str:
    """Return the command that starts this Python.

    Windows users do not activate their virtual environment, so for them the plain command `python`
    may start a different Python.
    """
    executable = Path(sys.executable)
    if sys.platform == "win32" and executable.is_relative_to(Path.cwd()):
        return _quote(f".\\{executable.relative_to(Path.cwd())}")
    return "python"


def _toolkit_command() -> str:
    """Return the command that starts the toolkit, in its short form if the user typed that."""
    if python() == "python" and Path(sys.argv[0]).stem == "neat-novelty":
        return "neat-novelty"
    return f"{python()} -m neat_novelty"


def _quote(word: str) -> str:
    """Put a word in quotes if the shell needs them. On Windows, this suits cmd and PowerShell."""
    if sys.platform != "win32":
        return shlex.quote(word)
    return word if _SAFE_ON_WINDOWS.fullmatch(word) else f'"{word}"'
