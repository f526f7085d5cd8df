"""The methods of a student's NoveltySearch, each on examples that run from the smallest up.

A helper method that failed is replaced by a right one, so that a mistake costs only its own part.
That cannot help a method that repeats the helper's work, which may instead agree with the helper.
"""

import math
import random
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from neat_novelty.course.parts import SEARCH, Wrong, require
from neat_novelty.course.student_code import (
    class_in,
    near,
    same_points,
    saved_points,
    shown,
    trying,
)
from neat_novelty.lab.own_class import Point, Search, archive_of, held_by, points_of, variables

Points = Sequence[Point]

_MEASURES = {"distance", "distFromkNearest", "sparseness"}
_FEWEST_VALUES = 10  # that a student's helper must give, as two stubs agree with each other too
_DISTANCES = (
    ((0, 0), (3, 4), "The handout's distance has three steps: squares, a sum and one more."),
    ((1, 5), (4, 1), "What is squared is each difference between the two points' values."),
    ((2,), (7,), "Points may have any number of values, not only two."),
    ((1, 1, 1), (2, 3, 3), "Points may have any number of values, not only two."),
    ((0, 1, 0, 1), (0.5, 0.5, 0.5, 0.25), "Every value counts, and so do fractions."),
    ((-1, 2), (2, -2), "Values may be negative."),
    ((0, 0), (0.003, 0.004), "Return the distance as it is, without rounding it."),
    ((2, 2), (2, 2), "A point is no distance from itself."),
)
_NEIGHBOURS: Sequence[tuple[int, Points, Point, str]] = (  # k, the archive, the point
    (1, [(3, 4)], (0, 0), "Measure from p to the points of the archive."),
    (1, [(5, 0), (1, 0)], (0, 0), "Which of the archive's points are the nearest, and how many?"),
    (2, [(1, 0), (5, 0), (3, 0)], (0, 0), "Just k distances count. How are they combined?"),
    (2, [(2, 0), (0, 2), (9, 0)], (0, 0), "Two neighbours may be equally far away."),
    (2, [(0, 0), (4, 0), (9, 0)], (0, 0), "An archived point that equals p is a neighbour too."),
    (3, [(3, 4), (6, 8)], (0, 0), "The archive may hold fewer than k points."),
    (2, [(1, 1), (1, 1), (9, 0)], (0, 0), "The archive may hold the same point twice."),
    (2, [], (1, 1), "The archive may be empty."),
    (1, [(0.003, 0.004)], (0, 0), "Return the value as it is, without rounding it."),
    (1, [(0, 0, 9), (1, 2, 2)], (0, 0, 0), "Points may have any number of values."),
)
_OFFERS: Sequence[tuple[int, int, float, Points]] = (  # k, limit, threshold, the points in turn
    (1, 9, 1.0, [(0, 0), (5, 0), (5.5, 0)]),
    (2, 9, 50.0, [(0, 0), (1, 0), (2, 0)]),
    (1, 9, 2.0, [(0, 0), (2, 0)]),
    (2, 9, 3.0, [(0, 0), (4, 0), (2, 0), (9, 0)]),
    (1, 1, 1.0, [(0, 0), (5, 0), (0, 0)]),
    (1, 2, 1.0, [(5, 0), (0, 0), (9, 0), (9.5, 0), (2, 0), (20, 0)]),
    (3, 9, 0.0, [(1, 1), (1, 1), (1, 1), (1, 1), (1, 1.012), (1, 1)]),
)
_SAVED: Sequence[Points] = (
    [(1, 2)],
    [(0.5, 2.5), (3, 4)],
    [(1, 2, 3, 4.5)],
    [(0.26, -7.04), (0.26, -7.04), (1234.56, 0.00001)],
)


def _nearest(archive: Points, p: Point, k: int) -> float:
    return sum(sorted(math.dist(p, other) for other in archive)[:k])


def _means(total: float, archive: Points, k: int) -> tuple[float, float]:
    """The handout leaves open what to divide by when there are fewer than k neighbours."""
    return total / k, total / max(1, min(k, len(archive)))


def _random_points(count: int) -> list[Point]:
    rng = random.Random(count)
    return [tuple(rng.sample(range(-30, 30), 2 + count % 3)) for _ in range(count)]


def _neighbourhoods() -> Iterator[tuple[int, Points, Point, str]]:
    yield from _NEIGHBOURS
    for count in range(5, 24):
        p, *archive = _random_points(count)
        yield count // 2, archive, p, "Work this example by hand."
    for p in (many := _random_points(161))[::32]:
        yield 15, many, p, "Every point of a large archive counts."


def _histories() -> Iterator[tuple[int, int, float, Points]]:
    yield from _OFFERS
    for k in range(1, 6):  # points come again, to an archive that has changed
        yield k, 2 * k + 1, 9.13, random.Random(k).choices(_random_points(15 + k), k=50)
    yield 10, 150, 3.3, _random_points(200)


class ClassChecks:
    def __init__(self, failed: Collection[str]) -> None:
        self.own_class = class_in(SEARCH, "NoveltySearch")
        self.failed = failed
        self._by_offering = False
        self._by_own_helpers = False
        self._helpers_gave: set[float] = set()

    def check(self, method: str) -> None:
        try:
            self._check(method)
        except Wrong:
            if _MEASURES.isdisjoint(self.failed) or not self._agrees_with_helpers(method):
                raise

    def _agrees_with_helpers(self, method: str) -> bool:
        """Return whether the method is right, if the student's own measures are taken as right."""
        self._by_own_helpers = True
        self._helpers_gave.clear()
        try:
            with trying(method):
                self._check(method)
        except Wrong:
            return False
        finally:
            self._by_own_helpers = False
        return len(self._helpers_gave) >= _FEWEST_VALUES

    def _check(self, method: str) -> None:
        """Points are put straight into the archive, as addToArchive may not be written yet. A class
        that keeps more than a list of points fails that way, so it is then offered them instead.
        """
        check = getattr(self, method.strip("_"))
        self._by_offering = False
        try:
            check()
        except Wrong:
            self._by_offering = True
            check()

    def _new(self, k: int, limit: int, threshold: float) -> Search:
        """An empty instance, with right methods in place of the helpers that have failed."""
        helpers = {
            "distance": lambda _, p1, p2: math.dist(p1, p2),
            "distFromkNearest": lambda search, p: _nearest(points_of(search), p, k),
            "sparseness": lambda search, p: _nearest(points_of(search), p, k) / k,
            "getArchiveSize": lambda search: len(points_of(search)),
        }
        mended = type("NoveltySearch", (self.own_class,), {})
        for name in helpers.keys() & self.failed:
            if not (self._by_own_helpers and name in _MEASURES):
                setattr(mended, name, helpers[name])
        if "__init__" in self.failed:
            search: Search = object.__new__(mended)
            with suppress(Exception):
                search.__init__(k, limit, threshold)
            search.k, search.limit, search.threshold = k, limit, threshold
            if (archive := archive_of(search)) is None:
                archive = search.archive = []
            archive.clear()
        else:
            with trying(f"NoveltySearch({k}, {limit}, {threshold})"):
                search = mended(k, limit, threshold)
        return search

    def _holding(self, points: Points, k: int) -> Search:
        """An instance whose archive is these points."""
        search = self._new(k, 200, 0.0)
        if self._by_offering:
            with suppress(Exception):
                for point in points:
                    search.addToArchive(point)
                if search.getArchiveSize() == len(points):
                    return search
        if (archive := archive_of(search)) is not None:
            archive.clear()
            archive.extend(points)
        return search

    def _rights(self, name: str, search: Search, archive: Points, p: Point, k: int) -> list[float]:
        """Return each value that this method may give for the point."""
        if not self._by_own_helpers:
            total = _nearest(archive, p, k)
            return [total] if name == "distFromkNearest" else [*_means(total, archive, k)]
        if name == "distFromkNearest":
            rights = [sum(sorted(search.distance(p, other) for other in archive)[:k])]
        elif name == "sparseness":
            rights = [*_means(search.distFromkNearest(p), archive, k)]
        else:
            rights = [search.sparseness(p)]
        self._helpers_gave.add(rights[0])
        return rights

    def init(self) -> None:
        search, made = self._new(13, 170, 0.625), "NoveltySearch(13, 170, 0.625)"
        stored = variables(search)
        for name, value in {"k": 13, "limit": 170, "threshold": 0.625}.items():
            right = stored[name] == value if name in stored else str(value) in repr(stored)
            require(right, f"{made} does not keep {value} as its {name}.", "Store all three.")
        archive = archive_of(search)
        with suppress(Exception):
            archive = [] if archive is None and search.getArchiveSize() == 0 else archive
        empty = archive is not None and not archive
        require(empty, f"{made} has no empty archive.", "The archive starts as an empty list.")
        if archive is not None:
            archive.append((1, 2))
        require(
            not archive_of(self._new(13, 170, 0.625)),
            "A second NoveltySearch starts with the points of the first.",
            "Each new instance needs a new list.",
        )

    def distance(self) -> None:
        for kind in tuple, list:
            for p1, p2, hint in _DISTANCES:
                search, right = self._new(1, 9, 0.0), math.dist(p1, p2)
                with trying(call := f"distance({kind(p1)}, {kind(p2)})"):
                    found = search.distance(kind(p1), kind(p2))
                require(near(found, right), f"{call} gave {shown(found)}, not {right:.4g}.", hint)

    def distFromkNearest(self) -> None:
        for k, archive, p, hint in _neighbourhoods():
            self._measure("distFromkNearest", k, archive, p, hint)

    def sparseness(self) -> None:
        for k, archive, p, _ in _neighbourhoods():
            hint = "Sparseness is the mean distance to the k nearest points."
            self._measure("sparseness", k, archive, p, hint)

    def _measure(self, name: str, k: int, archive: Points, p: Point, hint: str) -> None:
        search = self._holding(archive, k)
        rights = self._rights(name, search, archive, p, k)
        before = points_of(search)
        with trying(call := f"with k {k} and the archive {shown(archive)}, {name}({p})"):
            found = getattr(search, name)(p)
        right = any(near(found, value) for value in rights)
        require(right, f"{call} gave {shown(found)}, not {rights[0]:.4g}.", hint)
        require(
            points_of(search) == before,
            f"{call} changed the archive to {shown(points_of(search))}.",
            "Measuring must leave the archive as it is: its order says which point is oldest.",
        )

    def getArchiveSize(self) -> None:
        for points in [], [(1, 2)], [(1, 2), (3, 4), (5, 9)]:
            search = self._holding(points, k=5)
            with trying(call := f"with the archive {points}, getArchiveSize()"):
                found = search.getArchiveSize()
            example = f"{call} gave {shown(found)}, not {len(points)}."
            require(near(found, len(points)), example, "Count the points that are there now.")

    def addToArchive(self) -> None:
        for kind in tuple, list:
            for k, limit, threshold, points in _histories():
                search, archive = self._new(k, limit, threshold), list[Point]()
                for p in points:
                    call = (
                        f"with k {k}, limit {limit}, threshold {threshold:g} and the archive "
                        f"{shown(archive)}, addToArchive({kind(p)})"
                    )
                    means = self._rights("addToArchive", search, archive, p, k)
                    with trying(call):
                        found = search.addToArchive(kind(p))
                    require(
                        any(near(found, mean) for mean in means),
                        f"{call} gave {shown(found)}, not {means[0]:.4g}.",
                        "Always return the point's sparseness, as it was before any adding: "
                        "a point is not its own neighbour.",
                    )
                    if len(archive) < k:
                        hint = "What does the handout say of an archive of fewer than k points?"
                    elif means[0] <= threshold:
                        hint = "From k points on, is this sparseness greater than the threshold?"
                    else:
                        hint = "This point is novel enough. When must a point leave, and which?"
                    if len(archive) < k or means[0] > threshold:
                        archive = [*archive, p][-limit:]
                    # An archive that cannot be read is judged by its size and its later answers.
                    left = held_by(search) or archive
                    example = f"{call} left {shown(left)}, not {shown(archive)}."
                    require(same_points(left, archive), example, hint)
                    size = search.getArchiveSize()
                    example = f"{call} left getArchiveSize() at {size}, not {len(archive)}."
                    require(size == len(archive), example, hint)

    def saveArchive(self) -> None:
        Path("a.dat").unlink(missing_ok=True)
        for points in _SAVED:
            search = self._holding(points, k=5)
            before = points_of(search)
            with trying(call := f"with the archive {points}, saveArchive('a.dat')"):
                search.saveArchive("a.dat")
            found = saved_points("a.dat", call)
            example = f"{call} changed the archive to {shown(points_of(search))}."
            require(points_of(search) == before, example, "Saving must leave the archive as it is.")
            require(
                same_points(found, points),
                f"{call} left a file of the points {shown(found)}.",
                "Write every value, to at least two decimal places, with a point on each line and "
                "nothing that the file held before.",
            )
