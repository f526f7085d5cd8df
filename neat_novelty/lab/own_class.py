"""Finding the `NoveltySearch` class that will run, which may be a student's, and looking inside it.

Our noveltySearch.py is installed, so an import finds it whenever a student's own is missing.
Nobody should run ours while believing it to be theirs. A student's variables may have any names.
"""

import inspect
import sys
from collections import deque
from collections.abc import MutableSequence, Sequence
from difflib import get_close_matches
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from neat_novelty.base.files import Data
from neat_novelty.base.user_code import Sources, catch_user_errors
from neat_novelty.errors import InputError, warn
from neat_novelty.lab.xor_config import SCRIPTS

Search = Any  # an instance of anyone's NoveltySearch
Point = Sequence[float]

_FILE = "noveltySearch.py"


def _is_our_script(file: str | Path) -> bool:
    """Return whether this is one of the scripts that came with the package."""
    return Path(file).resolve().parent == SCRIPTS


def _require_student_file(folder: Path) -> None:
    """Raise InputError if this folder holds the lab's assignment but no noveltySearch.py."""
    is_assignment = (folder / "ASSIGNMENT.md").exists() and (folder / "neatXOR.py").exists()
    if not is_assignment:
        return
    # `exists` ignores a name's case on Windows, but `import` does not. So compare the real names.
    names = {path.name for path in folder.iterdir()}
    if _FILE in names:
        return
    names.discard("noveltyXOR.py")  # its name is close, but it is another part of the lab
    scripts = [name for name in names if ".py" in name.lower()]
    close_names = get_close_matches(_FILE, scripts, n=1)
    misnamed = close_names[0] if close_names else "your file"
    raise InputError(
        f"{folder}: has no {_FILE}, so our solution would run in place of yours. "
        f"Give {misnamed} just that name."
    )


def check_imported_class(script: str) -> None:
    """Warn if a student's script has imported our class. In an assignment's folder, refuse."""
    module = sys.modules.get("noveltySearch")
    module_file = getattr(module, "__file__", None)  # None if nothing has imported it
    is_student_script = script.endswith(".py") and not _is_our_script(script)
    if is_student_script and module_file and _is_our_script(module_file):
        _require_student_file(Path(script).absolute().parent)
        warn(f"Code: our NoveltySearch, as no {_FILE} lies beside {script}.")


def lab_class() -> type:
    """Return the NoveltySearch that `import noveltySearch` finds, which may be a student's."""
    _require_student_file(Path.cwd())
    with catch_user_errors("importing noveltySearch.py"):
        from noveltySearch import NoveltySearch
    return NoveltySearch


def describe_lab_class() -> str:
    """Return a sentence that tells the user whose NoveltySearch runs."""
    file = Path(inspect.getfile(lab_class())).absolute()
    if _is_our_script(file) and Path.cwd().resolve() != SCRIPTS:
        return (
            "Code: our NoveltySearch. For your own, start the command with "
            "`python -m neat_novelty`, in the folder of your noveltySearch.py."
        )
    return f"Code: the NoveltySearch in {file}."


def lab_class_source() -> Sources:
    """Return {"noveltySearch": (path, source)} without running that file, or {} if it is missing.

    This is sent to worker processes, whose own import might find another file of that name.
    """
    spec = find_spec("noveltySearch")
    if not spec or not spec.origin:
        return {}
    path = Path(spec.origin)
    return {spec.name: (path, path.read_bytes())}


def variables(search: Search) -> Data:
    """Return a search's variables by name: those of the instance, its slots and its class.

    Class variables are included because the handout speaks of them.
    """
    values = {}
    for cls in type(search).__mro__:  # its class and all its base classes
        for name, attribute in vars(cls).items():
            is_internal = name.startswith(("__", "_abc"))
            is_slot = inspect.ismemberdescriptor(attribute)  # a name listed in __slots__
            # Methods, properties and slots all have a __get__, but plain values do not.
            is_method_or_property = hasattr(attribute, "__get__") and not is_slot
            if not is_internal and not is_method_or_property:
                values[name] = getattr(search, name, None)
    return values | getattr(search, "__dict__", {})  # a class with slots has no __dict__


def set_variable(search: Search, name: str, value: object) -> None:
    """Set a variable wherever the search keeps it now, so that a class variable stays one."""
    cls = type(search)
    in_instance = name in getattr(search, "__dict__", {})
    is_slot = inspect.ismemberdescriptor(getattr(cls, name, None))
    if hasattr(cls, name) and not (in_instance or is_slot):
        setattr(cls, name, value)
    else:
        setattr(search, name, value)


def find_archive(search: Search) -> MutableSequence[Point] | None:
    """Return the list or deque that seems to be the search's archive, or None if it has none."""
    values = variables(search)
    # Prefer the name "archive", then a name with that word in it, and then the first list.
    names = [name for name in values if isinstance(values[name], list | deque)]
    if "archive" in names:
        return values["archive"]
    for name in names:
        if "archive" in name.lower():
            return values[name]
    return values[names[0]] if names else None


def archive_points(search: Search) -> list[tuple[float, ...]]:
    """Return the archive's points, or no points if they are not kept as rows of numbers."""
    archive = find_archive(search)
    try:
        if archive is None:
            archive = search.archive  # the archive may be a NumPy array, or a property
        return [tuple(map(float, point)) for point in archive]
    except (AttributeError, TypeError, ValueError):
        return []


def verified_points(search: Search) -> list[tuple[float, ...]]:
    """Return the archive's points, or [] if their number differs from getArchiveSize()."""
    points = archive_points(search)
    return points if len(points) == search.getArchiveSize() else []
