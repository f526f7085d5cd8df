"""Recording what a student's script does with its NoveltySearch, by wrapping the methods."""

import inspect
import runpy
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, NamedTuple

from neat_novelty.course.rubric import METHOD_POINTS, SEARCH_FILE, PartFailed, require
from neat_novelty.course.student_code import FAILED_PARTS
from neat_novelty.course.student_values import are_same_points, format_items
from neat_novelty.lab.own_class import Point, Search, find_archive, variables, verified_points
from neat_novelty.lab.xor_config import SCRIPTS


class Offer(NamedTuple):
    """An Offer is one call of addToArchive: its argument, and what it returned."""

    point: Point
    sparseness: float


@dataclass
class SearchRecord:
    """A SearchRecord holds one NoveltySearch, and what the script did with it."""

    search: Search  # the student's, or our solution's if the student's class has failed a part
    settings: tuple[Any, ...]  # k, limit and threshold
    offers: list[Offer] = field(default_factory=list)
    # The archive's size after the last offer, and its points then, if they can be read.
    size: int = 0
    points: list[tuple[float, ...]] = field(default_factory=list)
    resized: bool = False  # the script has added or removed a point without addToArchive
    rewritten: bool = False  # the script has changed a point that was in the archive

    def has_settings(self, expected: tuple[float, ...]) -> bool:
        """Return whether the search was made with these settings, as numbers or as text."""
        equal_as_text = list(map(str, expected)) == list(map(str, self.settings))
        return equal_as_text or self.settings == expected

    def archive_equals(self, saved: Sequence[Point]) -> bool:
        """Return whether the saved points are those of the archive."""
        if len(saved) != self.search.getArchiveSize():
            return False
        points = verified_points(self.search)
        # If the archive's points cannot be read, the right number of points is enough.
        return not points or are_same_points(saved, points)

    def detect_tampering(self) -> None:
        """Note whether the archive has changed since the last offer."""
        if self.search.getArchiveSize() != self.size:
            self.resized = True
        elif sorted(verified_points(self.search)) != self.points:
            self.rewritten = True

    def add_offer(self, point: Point, sparseness: float) -> None:
        """Record an offer, and the archive as the offer left it."""
        self.offers.append(Offer(tuple(point), sparseness))
        self.size = self.search.getArchiveSize()
        self.points = sorted(verified_points(self.search))

    def require_not_resized(self, command: str) -> None:
        require(
            not self.resized,
            f"{command} changed the size of the archive between two offers.",
            "Only addToArchive may add or remove points.",
        )

    def require_not_rewritten(self, command: str) -> None:
        require(
            not self.rewritten,
            f"{command} changed a point after it had gone into the archive.",
            "The archive keeps the very list that it is given, so make a new list for each point.",
        )


class SearchSpy:
    """A SearchSpy keeps a SearchRecord for each NoveltySearch that a script makes.

    If a method has failed its own check, our solution does all the class's work, so that the
    script is not blamed for the class's mistake.
    """

    def __init__(self) -> None:
        self.use_solution = any(method in FAILED_PARTS for method in METHOD_POINTS)
        self.records: dict[int, SearchRecord] = {}  # by the id of the student's instance
        self._instances: list[Search] = []  # kept alive, so that no id is used twice

    @property
    def main_record(self) -> SearchRecord | None:
        """Return the record with the most offers. A script may make others, to test its class."""
        return max(self.records.values(), key=lambda record: len(record.offers), default=None)

    @property
    def used_records(self) -> list[SearchRecord]:
        """Return the records of the searches that were offered a point, oldest first."""
        return [record for record in self.records.values() if record.offers]

    def install(self, module: ModuleType) -> None:
        """Wrap the methods of the module's NoveltySearch, unless that is missing or done already.

        The class itself is changed, so it is recorded under whatever name the script uses.
        """
        search_class: Any = getattr(module, "NoveltySearch", None)
        if not isinstance(search_class, type) or hasattr(search_class, "_watched"):
            return
        # Unlike getattr, getattr_static leaves a staticmethod or a classmethod as it was defined.
        members = {name: inspect.getattr_static(search_class, name) for name in dir(search_class)}
        names_to_wrap = METHOD_POINTS if self.use_solution else ("__init__", "addToArchive")
        for name in names_to_wrap:
            method = members.get(name)
            wrapper = self._wrap(name, method)
            setattr(search_class, name, wrapper)
            for alias in members:  # the method may have a second name, as in `offer = addToArchive`
                if method and members[alias] is method:
                    setattr(search_class, alias, wrapper)
        setattr(search_class, "_watched", True)  # noqa: B010

    def _wrap(self, name: str, method: Any) -> Callable:
        """Return a replacement for the student's method, which records each call."""

        def wrapper(search: Search, *args: Any, **kwargs: Any) -> Any:
            # `method.__get__(search)` binds the method to the instance, as `search.name` would.
            if name == "__init__":
                return self._start_record(search, method.__get__(search), args, kwargs)
            record = self.records[id(search)]
            arguments = (*args, *kwargs.values())
            if name == "addToArchive":
                record.detect_tampering()
            if record.search is search:  # our solution has not been swapped in
                result = method.__get__(search)(*args, **kwargs)
            else:
                result = _call_solution(record.search, name, arguments)
            if name == "addToArchive":
                record.add_offer(point=arguments[0], sparseness=result)
            return result

        return wrapper

    def _start_record(self, search: Search, init: Callable, args: tuple, kwargs: dict) -> None:
        """Run the student's __init__ on a new instance, and start the instance's record."""
        settings = _order_arguments(init, args, kwargs)
        record = SearchRecord(search, settings[:3])  # k, limit and threshold, without any extras
        self.records[id(search)] = record
        self._instances.append(search)
        if not self.use_solution:
            init(*args, **kwargs)
            return
        with suppress(Exception):
            init(*args, **kwargs)
        # The script may have passed settings that are still text, or are out of range. Then the
        # student's class is kept, because our solution must not hide the script's own mistake.
        texts = [value for value in variables(search).values() if isinstance(value, str)]
        if not any(text in settings for text in texts):
            with suppress(TypeError, ValueError):
                _swap_in_solution(record)


def _order_arguments(function: Callable, args: tuple, kwargs: dict) -> tuple:
    """Return a call's arguments in the order of the function's parameters, with any defaults."""
    with suppress(TypeError):  # arguments that do not fit the function stay in the call's order
        bound = inspect.signature(function).bind(*args, **kwargs)
        bound.apply_defaults()
        return (*bound.args, *bound.kwargs.values())
    return (*args, *kwargs.values())


def _swap_in_solution(record: SearchRecord) -> None:
    """Replace the record's search with an instance of our solution, which has the same settings."""
    script_globals = runpy.run_path(str(SCRIPTS / SEARCH_FILE))
    solution_class = script_globals["NoveltySearch"]
    archive = find_archive(record.search)
    record.search = solution_class(*map(float, record.settings))
    if archive is not None:  # share the student's list, which the script may read
        archive.clear()
        record.search.archive = archive


def _call_solution(search: Search, name: str, arguments: tuple) -> Any:
    """Call a method of our solution, whose own errors would mean nothing to the student."""
    try:
        return getattr(search, name)(*arguments)
    except Exception:
        raise PartFailed(
            f"The script called {name}({format_items(arguments)}).",
            "That cannot work. A point is a flat list or tuple of numbers.",
        ) from None
