"""Watching what a student's script does with its NoveltySearch."""

import inspect
import runpy
from collections.abc import Callable, Collection, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

from neat_novelty.course.parts import METHODS, SEARCH, Wrong, require
from neat_novelty.course.student_code import same_points, shown
from neat_novelty.lab.own_class import Point, Search, archive_of, held_by, variables
from neat_novelty.lab.xor_config import SCRIPTS


@dataclass
class Made:
    """One instance, and what the script did with it."""

    search: Search  # ours, in place of one whose class has failed a part
    settings: tuple[Any, ...]
    offers: list[tuple[Point, float]] = field(default_factory=list)  # with what each returned
    size: int = 0  # of the archive, after the last offer
    points: list[tuple[float, ...]] = field(default_factory=list)  # in it then, if they can be seen
    resized: bool = False  # whether the script has added or removed a point by other means
    rewritten: bool = False  # whether it has changed a point that was in the archive

    def has(self, *wanted: float) -> bool:
        return list(map(str, wanted)) == list(map(str, self.settings)) or self.settings == wanted

    def holds(self, saved: Sequence[Point]) -> bool:
        """Whether these are its archive's points. Of a class that hides them, the count must do."""
        size = self.search.getArchiveSize()
        return len(saved) == size and same_points(saved, held_by(self.search) or saved)

    def before_offer(self) -> None:
        if self.search.getArchiveSize() != self.size:
            self.resized = True
        elif sorted(held_by(self.search)) != self.points:
            self.rewritten = True

    def after_offer(self, point: Point, sparseness: float) -> None:
        self.offers.append((tuple(point), sparseness))
        self.size = self.search.getArchiveSize()
        self.points = sorted(held_by(self.search))

    def require_same_size(self, command: str) -> None:
        example = f"{command} changed the size of the archive between two offers."
        require(not self.resized, example, "Only addToArchive may add or remove points.")

    def require_same_points(self, command: str) -> None:
        require(
            not self.rewritten,
            f"{command} changed a point after it had gone into the archive.",
            "The archive keeps the very list that it is given, so make a new list for each point.",
        )


class Watcher:
    """If a method has failed, ours does the class's work, so the script has a fair trial."""

    def __init__(self, failed: Collection[str]) -> None:
        self.mending = not METHODS.keys().isdisjoint(failed)
        self.made: dict[int, Made] = {}  # by the id of the student's instance
        self._kept: list[Search] = []  # so that no id is used twice

    @property
    def busiest(self) -> Made | None:
        """The script's own archive. It may make others, to test its class."""
        return max(self.made.values(), key=lambda made: len(made.offers), default=None)

    def in_module(self, module: ModuleType) -> None:
        """Change the class itself, which then reports here under whatever name it is used."""
        kind: Any = getattr(module, "NoveltySearch", None)
        if isinstance(kind, type) and not hasattr(kind, "_watched"):
            members = {name: inspect.getattr_static(kind, name) for name in dir(kind)}
            for name in METHODS if self.mending else ("__init__", "addToArchive"):
                own = members.get(name)
                for alias in name, *(n for n in members if own and members[n] is own):
                    setattr(kind, alias, self._wrapped(name, own))
            setattr(kind, "_watched", True)  # noqa: B010

    def _wrapped(self, name: str, own: Any) -> Callable:
        def method(search: Search, *given: Any, **named: Any) -> Any:
            if name == "__init__":
                return self._make(search, own.__get__(search), given, named)
            made, values = self.made[id(search)], (*given, *named.values())
            if name == "addToArchive":
                made.before_offer()
            if made.search is search:
                result = own.__get__(search)(*given, **named)
            else:
                result = _call_ours(made.search, name, values)
            if name == "addToArchive":
                made.after_offer(values[0], result)
            return result

        return method

    def _make(self, search: Search, init: Callable, given: tuple, named: dict) -> None:
        settings = (*given, *named.values())
        with suppress(TypeError):  # they may be named, in any order, or left to defaults
            bound = inspect.signature(init).bind(*given, **named)
            bound.apply_defaults()
            settings = (*bound.args, *bound.kwargs.values())
        made = self.made[id(search)] = Made(search, settings[:3])
        self._kept.append(search)
        with suppress(Exception) if self.mending else nullcontext():
            init(*given, **named)
        # Settings that stay as text, or are out of range, are the script's own mistake.
        texts = [value for value in variables(search).values() if isinstance(value, str)]
        if self.mending and not any(text in settings for text in texts):
            with suppress(TypeError, ValueError):
                ours = runpy.run_path(str(SCRIPTS / SEARCH))["NoveltySearch"]
                made.search = ours(*map(float, made.settings))
                if (archive := archive_of(search)) is not None:  # which the script may read
                    archive.clear()
                    made.search.archive = archive


def _call_ours(search: Search, name: str, values: tuple) -> Any:
    """Our class's errors would mean nothing to the student, so the call itself is the example."""
    try:
        return getattr(search, name)(*values)
    except Exception:
        example = f"The script called {name}({shown(list(values))[1:-1]})."
        raise Wrong(
            example, "That cannot work. A point is a flat list or tuple of numbers."
        ) from None
