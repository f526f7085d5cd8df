"""Looking into a `NoveltySearch` of a student's, whose variables may have any names."""

import inspect
from collections import deque
from collections.abc import MutableSequence, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from neat_novelty.base.files import Data
from neat_novelty.base.user_code import Texts, catch_user_errors
from neat_novelty.lab.whose_class import is_ours, require_own_class
from neat_novelty.lab.xor_config import SCRIPTS

Search = Any  # an instance of anyone's NoveltySearch
Point = Sequence[float]


def lab_class() -> type:
    """The NoveltySearch that `import noveltySearch` finds, which may be a student's own."""
    require_own_class(Path.cwd())
    with catch_user_errors("importing noveltySearch.py"):
        from noveltySearch import NoveltySearch
    return NoveltySearch


def describe_lab_class() -> str:
    """Return a sentence that says whose class that is."""
    file = Path(inspect.getfile(lab_class())).absolute()
    if is_ours(str(file)) and Path.cwd().resolve() != SCRIPTS:
        return (
            "Code: our NoveltySearch. For your own, start the command with "
            "`python -m neat_novelty`, in the folder of your noveltySearch.py."
        )
    return f"Code: the NoveltySearch in {file}."


def lab_class_text() -> Texts:
    """That file, for a worker, which might find another under its name. It is not run here."""
    spec = find_spec("noveltySearch")
    if not (spec and spec.origin):
        return {}
    return {spec.name: (Path(spec.origin), Path(spec.origin).read_bytes())}


def variables(search: Search) -> Data:
    """Its own, its slots and its class's: the handout speaks of class variables."""
    shared = {
        name: getattr(search, name, None)
        for kind in type(search).__mro__
        for name, value in vars(kind).items()
        if not name.startswith(("__", "_abc"))
        and (inspect.ismemberdescriptor(value) or not hasattr(value, "__get__"))
    }
    return shared | getattr(search, "__dict__", {})


def set_variable(search: Search, name: str, value: object) -> None:
    """Where it is now, so that a class variable stays one."""
    kind, own = type(search), name in getattr(search, "__dict__", {})
    shared = hasattr(kind, name) and not (own or inspect.ismemberdescriptor(getattr(kind, name)))
    setattr(kind if shared else search, name, value)


def archive_of(search: Search) -> MutableSequence[Point] | None:
    """The list that is the archive itself, if it has one."""
    lists = {k: v for k, v in variables(search).items() if isinstance(v, list | deque)}
    names = sorted(lists, key=lambda name: (name != "archive", "archive" not in name.lower()))
    return lists[names[0]] if names else None


def points_of(search: Search) -> list[tuple[float, ...]]:
    """The archive's points, or none if they are not kept as rows of numbers."""
    rows = archive_of(search)
    try:
        return [tuple(map(float, p)) for p in (search.archive if rows is None else rows)]
    except (AttributeError, TypeError, ValueError):
        return []


def held_by(search: Search) -> list[tuple[float, ...]]:
    """The archive's points, if the list that looks like the archive is of the right size."""
    points = points_of(search)
    return points if len(points) == search.getArchiveSize() else []
