"""The main program of noveltySearch.py, and noveltyXOR.py, run as scripts and watched."""

import re
import runpy
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from pathlib import Path
from types import ModuleType

from neat_novelty.course.class_checks import students_class
from neat_novelty.course.parts import METHODS, SEARCH, Wrong, require
from neat_novelty.course.trying import load, run_as_script, same_points, saved_points
from neat_novelty.lab.own_class import Point, Search, points_of
from neat_novelty.lab.xor_config import SCRIPTS

_PROBES = ((0.5, 0.5), (1, 1), (2, 2), (5, 5))
_LOOP = 100


@dataclass
class Watched:
    """What a script did with its NoveltySearch."""

    failed: Collection[str]
    used: dict[int, Search] = field(default_factory=dict)  # the instances that were offered points
    settings: list[tuple[object, ...]] = field(default_factory=list)
    offers: list[tuple[Point, float]] = field(default_factory=list)  # with what each returned
    after_offer: Callable[[Search], None] = lambda search: None

    def spying_on(self, own: type) -> type:
        """A subclass that reports here. It has our methods if any of the student's failed."""
        bases, watched = [own], self
        if not set(METHODS).isdisjoint(self.failed):
            bases.insert(0, runpy.run_path(str(SCRIPTS / SEARCH))["NoveltySearch"])
        base: Search = type("NoveltySearch", tuple(bases), {})

        class NoveltySearch(base):
            spied_on = True

            def __init__(self, *given: object, **named: object) -> None:
                super().__init__(*given, **named)
                order = ("k", "limit", "threshold")
                stated = {name: getattr(self, name, None) for name in order}
                stated |= dict(zip(order, given)) | {n: named[n] for n in order if n in named}
                watched.settings.append(tuple(stated.values()))

            def addToArchive(self, *given: Point, **named: Point) -> float:
                sparseness = super().addToArchive(*given, **named)
                watched.offers.append((tuple([*given, *named.values()][0]), sparseness))
                watched.used[id(self)] = self
                watched.after_offer(self)
                return sparseness

        return NoveltySearch

    def in_module(self, module: ModuleType) -> None:
        own = getattr(module, "NoveltySearch", None)
        if isinstance(own, type) and not hasattr(own, "spied_on"):
            vars(module)["NoveltySearch"] = self.spying_on(own)

    def made_with(self, *wanted: float) -> bool:
        """Whether there was an instance, and the last one had these settings."""
        return bool(self.settings) and all(
            found is None or float(str(found)) == value  # None: not known under the usual name
            for found, value in zip(self.settings[-1], wanted)
        )


def offer_class(watched: Watched) -> None:
    """Let the next `import noveltySearch` find the student's class, or ours if theirs fails."""
    with suppress(Wrong):
        students_class()
    module = sys.modules.setdefault("noveltySearch", ModuleType("noveltySearch"))
    vars(module).setdefault("NoveltySearch", type("NoveltySearch", (), {}))
    watched.in_module(module)


def check_main(failed: Collection[str]) -> None:
    _check_demo(failed, 10, 100, 0.3)
    _check_demo(failed, 3, 20, 0.15)
    for arguments in [], ["10", "100"], ["10", "100", "0.3", "4"]:
        watched = Watched(failed)
        printed = run_as_script(SEARCH, arguments, watched.in_module)
        require(
            printed.strip() and not watched.offers,
            f"`{' '.join(['python', SEARCH, *arguments])}` "
            + ("ran the demo." if watched.offers else "printed nothing."),
            "With the wrong number of arguments, say how to use the program, and return.",
        )
    load(SEARCH)  # as noveltyXOR.py will


def _check_demo(failed: Collection[str], *settings: float) -> None:
    command = f"`python {SEARCH} {' '.join(map(str, settings))}`"
    watched, loops = Watched(failed), list[_AfterLoop]()
    watched.after_offer = partial(_note_end_of_loop, watched, loops)
    Path("test.dat").unlink(missing_ok=True)
    printed = run_as_script(SEARCH, list(map(str, settings)), watched.in_module)
    require(
        watched.made_with(*settings),
        f"{command} made no NoveltySearch with those settings.",
        "The arguments are k, limit and threshold, in that order. Is main() called?",
    )
    require(
        len(watched.offers) == 2 * _LOOP,
        f"{command} offered {len(watched.offers)} points to the archive, not {2 * _LOOP}.",
        "There are two loops of 100 points. The four test points are measured, and not added.",
    )
    for start, top, which in (0, 1.0, "first"), (_LOOP, 0.5, "second"):
        points = [point for point, _ in watched.offers[start : start + _LOOP]]
        columns = list(zip(*points))
        require(
            set(map(len, points)) == {2}
            and all(0 <= min(c) < top / 2 < max(c) <= top and len(set(c)) > 2 for c in columns)
            and columns[0] != columns[1],
            f"In {command}, the {which} 100 points do not cover the square from 0 to {top}.",
            "A point has two values, each drawn at random from that range.",
        )
    numbers = re.findall(r"\d*\.?\d+(?:e[-+]\d+)?", printed)
    require(
        any(loop.size in map(float, numbers) for loop in loops),
        f"{command} did not print the archive's size, which was {loops[-1].size}.",
        "Print the size once the points have been offered.",
    )
    saved = saved_points("test.dat", command)
    require(
        any(
            same_points(saved, loop.points) if loop.points else len(saved) == loop.size
            for loop in loops
        ),
        f"After {command}, the {len(saved)} points in test.dat are not those of the archive.",
        "Save the archive once the points have been offered.",
    )
    for place, probe in enumerate(_PROBES):
        require(
            any(_prints(text, loop.probes[place]) for text in numbers for loop in loops),
            f"{command} did not print the sparseness of {probe}.",
            "Print the sparseness of each of the four test points.",
        )


@dataclass(frozen=True)
class _AfterLoop:
    size: int
    points: list[tuple[float, ...]]
    probes: list[float]


def _note_end_of_loop(watched: Watched, loops: list[_AfterLoop], search: Search) -> None:
    """The handout adds the second loop later, so the report may follow either loop."""
    if len(watched.offers) % _LOOP == 0 and len(watched.offers[-1][0]) == 2:
        probes = [search.sparseness(probe) for probe in _PROBES]
        loops.append(_AfterLoop(search.getArchiveSize(), points_of(search), probes))


def _prints(text: str, value: float) -> bool:
    """Whether the text is this value, rounded to one decimal place or more."""
    decimals = -int(Decimal(text).as_tuple().exponent)
    return decimals > 0 and abs(float(text) - value) <= 0.51 * 10 ** -min(decimals, 9)
