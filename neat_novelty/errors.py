"""Errors that the user can mend. Each is shown as one line, with no traceback."""

import difflib
import io
import sys
from collections.abc import Callable, Iterable
from importlib.machinery import PathFinder
from importlib.util import find_spec

_NEAT_PYTHON = '"neat-python>=2.0.0,<2.1"'


class InputError(ValueError):
    """Bad usage or input. The message says what, where and how to mend it."""


class FileError(InputError):
    """A file or a folder is itself the trouble: missing, damaged or not writable."""


class FileInUse(FileError):
    """Another program has a file open, which on Windows keeps us from it."""


class TaskError(InputError):
    """A user's task or scorer raised, or returned something that cannot be used.

    Attributes:
        generation: The generation in which that happened, counted from 1, or 0 outside a search.
    """

    generation = 0


def suggest(name: str, known: Iterable[str]) -> str:
    """Return " Did you mean 'x'?" for the closest known name, or nothing."""
    names = {word.lower(): word for word in known}
    close = difflib.get_close_matches(name.lower(), names, n=1)
    return f" Did you mean {names[close[0]]!r}?" if close else ""


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not one of the known ones."""
    names = list(known)
    return InputError(f"unknown {what} {name!r}.{suggest(name, names)} Known: {', '.join(names)}")


def require_neat() -> None:
    """Check for neat-python without importing `neat`, which an unrelated package also provides."""
    spec = find_spec("neat")
    if spec is None:
        raise InputError(f"neat-python is not installed: pip install {_NEAT_PYTHON}")
    if not PathFinder.find_spec("population", spec.submodule_search_locations or []):
        raise InputError(
            f"the 'neat' at {spec.origin} is not neat-python: run 'pip uninstall neat' (or rename "
            f"that file), then 'pip install --force-reinstall {_NEAT_PYTHON}'"
        )


def exit_status(main: Callable[[], int | None]) -> int:
    """Run a program, turning bad input into one line and status 2, and Ctrl-C into status 130."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack a name's letters
    try:
        return main() or 0
    except InputError as error:
        print(" ".join(str(error).splitlines()), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    except PermissionError as error:
        print(f"{error.filename}: permission denied. Use a copy of your own.", file=sys.stderr)
        return 2
