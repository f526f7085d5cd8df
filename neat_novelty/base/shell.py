"""The user's shell: whether it is a notebook, and how to write a command for it."""

import re
import shlex
import sys
from pathlib import Path


def in_notebook() -> bool:
    """Whether this runs in a kernel, as under Jupyter, Colab or an editor's notebooks."""
    ipython = sys.modules.get("IPython")  # a kernel has loaded it, and nothing else need
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def command(*words: object) -> str:
    """The toolkit's command with these arguments, quoted for the user's shell."""
    return " ".join([_program(), *(_quoted(str(word)) for word in words)])


def python() -> str:
    """Windows users do not activate their environment, so there `python` may be another."""
    program = Path(sys.executable)
    if sys.platform == "win32" and program.is_relative_to(Path.cwd()):
        return _quoted(f".\\{program.relative_to(Path.cwd())}")
    return "python"


def _program() -> str:
    if python() == "python" and Path(sys.argv[0]).stem == "neat-novelty":
        return "neat-novelty"
    return f"{python()} -m neat_novelty"


def _quoted(word: str) -> str:
    if sys.platform != "win32":
        return shlex.quote(word)
    return word if re.fullmatch(r"[\w.:/\\-]+", word) else f'"{word}"'  # for cmd and PowerShell
