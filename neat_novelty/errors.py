"""Errors that the user can correct. Each is shown as one line, with no traceback."""

import difflib
import io
import sys
from collections.abc import Callable, Iterable
from importlib.machinery import PathFinder
from importlib.util import find_spec

_NEAT_PYTHON = '"neat-python>=2.0.0,<2.1"'


class InputError(ValueError):
    """The usage or the input is bad. The message says what is wrong, where, and how to fix it."""


class FileError(InputError):
    """A file or a folder is itself the trouble: missing, damaged or not writable."""


class FileInUse(FileError):
    """Another program has a file open. On Windows, that stops us from using the file."""


class TaskError(InputError):
    """A user's task or scorer raised, or returned something that cannot be used.

    Attributes:
        generation: The generation in which that happened, counted from 1, or 0 outside a search.
    """

    generation = 0


def warn(message: str) -> None:
    """Print a message on standard error, where it stays apart from a command's results."""
    print(message, file=sys.stderr)


def suggest(name: str, choices: Iterable[str]) -> str:
    """Return " Did you mean 'x'?" for the choice that is closest to the name, or "" if none is."""
    by_lowercase = {choice.lower(): choice for choice in choices}
    matches = difflib.get_close_matches(name.lower(), by_lowercase, n=1)
    if not matches:
        return ""
    return f" Did you mean {by_lowercase[matches[0]]!r}?"


def unknown_name_error(noun: str, name: str, choices: Iterable[str]) -> InputError:
    """Return the error for a name that is not among the choices. `noun` is "task", for example."""
    names = list(choices)
    return InputError(f"unknown {noun} {name!r}.{suggest(name, names)} Known: {', '.join(names)}")


def require_neat() -> None:
    """Check for neat-python without importing `neat`, which an unrelated package also provides."""
    spec = find_spec("neat")
    if spec is None:
        raise InputError(f"neat-python is not installed: pip install {_NEAT_PYTHON}")
    # Only neat-python has a module `neat.population`.
    if not PathFinder.find_spec("population", spec.submodule_search_locations or []):
        raise InputError(
            f"the 'neat' at {spec.origin} is not neat-python: run 'pip uninstall neat' (or rename "
            f"that file), then 'pip install --force-reinstall {_NEAT_PYTHON}'"
        )


def exit_status(main: Callable[[], int | None]) -> int:
    """Run a program, turning bad input into one line and status 2, and Ctrl-C into status 130."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # If the console cannot show a character, print its escape code and do not fail.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return main() or 0
    except InputError as error:
        warn(" ".join(str(error).splitlines()))
        return 2
    except KeyboardInterrupt:
        warn("Interrupted.")
        return 130  # the shell's convention: 128 + the number of the signal SIGINT
    except PermissionError as error:
        warn(f"{error.filename}: permission denied. Use a copy of your own.")
        return 2
