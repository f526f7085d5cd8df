"""The checks of the methods of a student's NoveltySearch, on examples from the smallest up.

A "helper" is a method that other methods call, such as `distance`. A helper that failed its check
is replaced by a right version, so that a mistake costs only its own part. But a student may have
copied the helper's code into another method. That method passes if it agrees with the helper.
"""

import math
import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from neat_novelty.course.rubric import SEARCH_FILE, PartFailed, require
from neat_novelty.course.student_code import FAILED_PARTS, catch_student_errors, load_class
from neat_novelty.course.student_values import (
    are_same_points,
    format_value,
    is_close,
    read_saved_points,
)
from neat_novelty.lab.own_class import (
    Point,
    Search,
    archive_points,
    find_archive,
    variables,
    verified_points,
)

Points = Sequence[Point]
NeighbourExample = tuple[int, Points, Point, str]  # k, the archive, the point to measure, a hint
OfferExample = tuple[int, int, float, Points]  # k, limit, threshold, the points to offer in turn

_MEASURING_METHODS = {"distance", "distFromkNearest", "sparseness"}
# A helper must give this many different results. Two methods that always return 0 agree too.
_MIN_HELPER_VALUES = 10
_DISTANCE_EXAMPLES = (  # two points, and a hint
    ((0, 0), (3, 4), "The handout's distance has three steps: squares, a sum and one more."),
    ((1, 5), (4, 1), "What is squared is each difference between the two points' values."),
    ((2,), (7,), "Points may have any number of values, not only two."),
    ((1, 1, 1), (2, 3, 3), "Points may have any number of values, not only two."),
    ((0, 1, 0, 1), (0.5, 0.5, 0.5, 0.25), "Every value counts, and so do fractions."),
    ((-1, 2), (2, -2), "Values may be negative."),
    ((0, 0), (0.003, 0.004), "Return the distance as it is, without rounding it."),
    ((2, 2), (2, 2), "A point is no distance from itself."),
)
_NEIGHBOUR_EXAMPLES: Sequence[NeighbourExample] = (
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
_OFFER_EXAMPLES: Sequence[OfferExample] = (
    (1, 9, 1.0, [(0, 0), (5, 0), (5.5, 0)]),
    (2, 9, 50.0, [(0, 0), (1, 0), (2, 0)]),
    (1, 9, 2.0, [(0, 0), (2, 0)]),
    (2, 9, 3.0, [(0, 0), (4, 0), (2, 0), (9, 0)]),
    (1, 1, 1.0, [(0, 0), (5, 0), (0, 0)]),
    (1, 2, 1.0, [(5, 0), (0, 0), (9, 0), (9.5, 0), (2, 0), (20, 0)]),
    (3, 9, 0.0, [(1, 1), (1, 1), (1, 1), (1, 1), (1, 1.012), (1, 1)]),
)
_ARCHIVES_TO_SAVE: Sequence[Points] = (
    [(1, 2)],
    [(0.5, 2.5), (3, 4)],
    [(1, 2, 3, 4.5)],
    [(0.26, -7.04), (0.26, -7.04), (1234.56, 0.00001)],
)


def _sum_nearest(archive: Points, p: Point, k: int) -> float:
    """Return the sum of the distances from p to its k nearest points in the archive."""
    distances = sorted(math.dist(p, other) for other in archive)
    return sum(distances[:k])


def _accepted_means(total: float, archive: Points, k: int) -> list[float]:
    """Return the total divided by k, and by the number of neighbours. The handout allows either."""
    neighbours = min(k, len(archive))
    return [total / k, total / max(1, neighbours)]


def _random_points(count: int) -> list[Point]:
    """Return `count` random points. The count is also the seed, so a call can be repeated."""
    rng = random.Random(count)
    dimensions = 2 + count % 3  # from 2 to 4
    return [tuple(rng.sample(range(-30, 30), dimensions)) for _ in range(count)]


def _neighbour_examples() -> Iterator[NeighbourExample]:
    """Yield the written examples, then small random ones, then some with a large archive."""
    yield from _NEIGHBOUR_EXAMPLES
    for count in range(5, 24):
        p, *archive = _random_points(count)
        k = count // 2
        yield k, archive, p, "Work this example by hand."
    large_archive = _random_points(count=161)
    for p in large_archive[::32]:  # six points, from the first to the last
        yield 15, large_archive, p, "Every point of a large archive counts."


def _offer_examples() -> Iterator[OfferExample]:
    """Yield the written examples, then small random ones, then one with a large archive."""
    yield from _OFFER_EXAMPLES
    for k in range(1, 6):
        limit = 2 * k + 1
        # `choices` may repeat a point, so the point is offered again after the archive has changed.
        points = random.Random(k).choices(_random_points(15 + k), k=50)
        yield k, limit, 9.13, points
    yield 10, 150, 3.3, _random_points(count=200)


def _require_result(call: str, result: object, accepted: Sequence[float], hint: str) -> None:
    """Fail the part unless the call's result is close to one of the accepted values."""
    require(
        any(is_close(result, value) for value in accepted),
        f"{call} gave {format_value(result)}, not {accepted[0]:.4g}.",
        hint,
    )


def _require_unchanged(call: str, search: Search, before: Points, hint: str) -> None:
    """Fail the part unless the archive is as it was before the call."""
    after = archive_points(search)
    require(after == before, f"{call} changed the archive to {format_value(after)}.", hint)


def _require_archive(call: str, search: Search, expected: Points, hint: str) -> None:
    """Fail the part unless the call left the expected points in the archive."""
    points = verified_points(search)
    if points:  # an archive that cannot be read is judged by its size and its later answers
        require(
            are_same_points(points, expected),
            f"{call} left {format_value(points)}, not {format_value(expected)}.",
            hint,
        )
    size = search.getArchiveSize()
    require(
        size == len(expected), f"{call} left getArchiveSize() at {size}, not {len(expected)}.", hint
    )


def _force_instance(search_class: type, k: int, limit: int, threshold: float) -> Search:
    """Return an empty instance of a class whose __init__ is wrong, by setting its variables."""
    search: Search = object.__new__(search_class)  # makes an instance without calling __init__
    with suppress(Exception):
        search.__init__(k, limit, threshold)
    search.k = k
    search.limit = limit
    search.threshold = threshold
    archive = find_archive(search)
    if archive is None:
        search.archive = []
    else:
        archive.clear()
    return search


class ClassChecks:
    """ClassChecks has a `check_` method for each method of the student's NoveltySearch."""

    def __init__(self) -> None:
        self.student_class = load_class(SEARCH_FILE, "NoveltySearch")
        self._fill_by_offering = False  # fill an archive with addToArchive, and not directly
        self._trust_helpers = False  # take the student's measuring methods as right
        self._helper_values: set[float] = set()  # the results worked out from trusted helpers

    def check(self, method: str) -> None:
        """Check a method. It passes if it only repeats the mistake of a helper that failed."""
        try:
            self._run_check(method)
        except PartFailed:
            helper_failed = _MEASURING_METHODS & FAILED_PARTS
            if not helper_failed or not self._agrees_with_helpers(method):
                raise

    def _agrees_with_helpers(self, method: str) -> bool:
        """Return whether the method is right, if the student's helpers are taken as right."""
        self._trust_helpers = True
        self._helper_values.clear()
        try:
            with catch_student_errors(method):
                self._run_check(method)
        except PartFailed:
            return False
        finally:
            self._trust_helpers = False
        return len(self._helper_values) >= _MIN_HELPER_VALUES

    def _run_check(self, method: str) -> None:
        """Run the method's check, with a second try that fills the archives another way.

        The first try puts points straight into the archive's list, because addToArchive may not be
        written yet. That breaks a class that also keeps other data, such as a count of its points.
        So the second try adds the points with addToArchive.
        """
        check = getattr(self, "check_" + method.strip("_"))  # __init__ has check_init
        self._fill_by_offering = False
        try:
            check()
        except PartFailed:
            self._fill_by_offering = True
            check()

    def _make_search(self, k: int, limit: int, threshold: float) -> Search:
        """Return an empty instance, with right methods in place of the helpers that have failed."""
        right_methods = {
            "distance": lambda _, p1, p2: math.dist(p1, p2),
            "distFromkNearest": lambda search, p: _sum_nearest(archive_points(search), p, k),
            "sparseness": lambda search, p: _sum_nearest(archive_points(search), p, k) / k,
            "getArchiveSize": lambda search: len(archive_points(search)),
        }
        to_replace = right_methods.keys() & FAILED_PARTS
        if self._trust_helpers:
            to_replace -= _MEASURING_METHODS
        replacements = {name: right_methods[name] for name in to_replace}
        # `type(name, bases, methods)` makes a class, just as a `class` statement does.
        subclass = type("NoveltySearch", (self.student_class,), replacements)
        if "__init__" in FAILED_PARTS:
            return _force_instance(subclass, k, limit, threshold)
        with catch_student_errors(f"NoveltySearch({k}, {limit}, {threshold})"):
            return subclass(k, limit, threshold)

    def _make_filled_search(self, points: Points, k: int) -> Search:
        """Return an instance whose archive holds these points."""
        search = self._make_search(k, limit=200, threshold=0.0)
        if self._fill_by_offering:
            with suppress(Exception):
                for point in points:
                    search.addToArchive(point)
                if search.getArchiveSize() == len(points):
                    return search
        # Put the points straight into the student's own list, also if offering them failed.
        archive = find_archive(search)
        if archive is not None:
            archive.clear()
            archive.extend(points)
        return search

    def _accepted_results(
        self, method: str, search: Search, archive: Points, p: Point, k: int
    ) -> list[float]:
        """Return each value that distFromkNearest, sparseness or addToArchive may give for p."""
        if not self._trust_helpers:
            total = _sum_nearest(archive, p, k)
            return [total] if method == "distFromkNearest" else _accepted_means(total, archive, k)

        # Work the result out from the student's own version of the method's helper.
        if method == "distFromkNearest":
            distances = sorted(search.distance(p, other) for other in archive)
            accepted = [sum(distances[:k])]
        elif method == "sparseness":
            accepted = _accepted_means(search.distFromkNearest(p), archive, k)
        else:
            accepted = [search.sparseness(p)]
        self._helper_values.add(accepted[0])
        return accepted

    def check_init(self) -> None:
        """Check that a new instance keeps its settings, and has an empty archive of its own."""
        settings: dict = {"k": 13, "limit": 170, "threshold": 0.625}
        call = "NoveltySearch(13, 170, 0.625)"
        search = self._make_search(**settings)
        stored = variables(search)
        for name, value in settings.items():
            # The student may keep the value under another name, or inside another object.
            is_kept = stored[name] == value if name in stored else str(value) in repr(stored)
            require(is_kept, f"{call} does not keep {value} as its {name}.", "Store all three.")

        archive = find_archive(search)
        with suppress(Exception):
            if archive is None and search.getArchiveSize() == 0:  # an empty archive of another type
                archive = []
        if archive is None or len(archive) > 0:
            raise PartFailed(
                f"{call} has no empty archive.", "The archive starts as an empty list."
            )
        archive.append((1, 2))  # if instances share one list, the next instance has this point too
        require(
            not find_archive(self._make_search(**settings)),
            "A second NoveltySearch starts with the points of the first.",
            "Each new instance needs a new list.",
        )

    def check_distance(self) -> None:
        for point_type in tuple, list:
            for p1, p2, hint in _DISTANCE_EXAMPLES:
                search = self._make_search(k=1, limit=9, threshold=0.0)
                call = f"distance({point_type(p1)}, {point_type(p2)})"
                with catch_student_errors(call):
                    result = search.distance(point_type(p1), point_type(p2))
                _require_result(call, result, [math.dist(p1, p2)], hint)

    def check_distFromkNearest(self) -> None:
        self._check_measure("distFromkNearest")

    def check_sparseness(self) -> None:
        self._check_measure(
            "sparseness", method_hint="Sparseness is the mean distance to the k nearest points."
        )

    def _check_measure(self, method: str, method_hint: str = "") -> None:
        """Check that the method measures each example's point, and leaves the archive alone."""
        for k, archive, p, example_hint in _neighbour_examples():
            search = self._make_filled_search(archive, k)
            accepted = self._accepted_results(method, search, archive, p, k)
            before = archive_points(search)
            call = f"with k {k} and the archive {format_value(archive)}, {method}({p})"
            with catch_student_errors(call):
                result = getattr(search, method)(p)
            _require_result(call, result, accepted, method_hint or example_hint)
            _require_unchanged(
                call,
                search,
                before,
                "Measuring must leave the archive as it is: its order says which point is oldest.",
            )

    def check_getArchiveSize(self) -> None:
        for points in [], [(1, 2)], [(1, 2), (3, 4), (5, 9)]:
            search = self._make_filled_search(points, k=5)
            call = f"with the archive {points}, getArchiveSize()"
            with catch_student_errors(call):
                size = search.getArchiveSize()
            _require_result(call, size, [len(points)], "Count the points that are there now.")

    def check_addToArchive(self) -> None:
        for point_type in tuple, list:
            for example in _offer_examples():
                self._check_offers(example, point_type)

    def _check_offers(self, example: OfferExample, point_type: type) -> None:
        """Offer the example's points in turn, and check the result and the archive after each."""
        k, limit, threshold, points = example
        search = self._make_search(k, limit, threshold)
        archive: list[Point] = []  # what the student's archive should hold
        for p in points:
            call = (
                f"with k {k}, limit {limit}, threshold {threshold:g} and the archive "
                f"{format_value(archive)}, addToArchive({point_type(p)})"
            )
            accepted = self._accepted_results("addToArchive", search, archive, p, k)
            with catch_student_errors(call):
                result = search.addToArchive(point_type(p))
            _require_result(
                call,
                result,
                accepted,
                "Always return the point's sparseness, as it was before any adding: "
                "a point is not its own neighbour.",
            )

            sparseness = accepted[0]  # the accepted values differ only with fewer than k points
            if len(archive) < k:
                archive.append(p)
                hint = "What does the handout say of an archive of fewer than k points?"
            elif sparseness > threshold:
                archive.append(p)
                hint = "This point is novel enough. When must a point leave, and which?"
            else:
                hint = "From k points on, is this sparseness greater than the threshold?"
            archive = archive[-limit:]  # the oldest point leaves a full archive
            _require_archive(call, search, archive, hint)

    def check_saveArchive(self) -> None:
        Path("a.dat").unlink(missing_ok=True)
        for points in _ARCHIVES_TO_SAVE:
            search = self._make_filled_search(points, k=5)
            before = archive_points(search)
            call = f"with the archive {points}, saveArchive('a.dat')"
            with catch_student_errors(call):
                search.saveArchive("a.dat")
            saved = read_saved_points("a.dat", call)
            _require_unchanged(call, search, before, "Saving must leave the archive as it is.")
            require(
                are_same_points(saved, points),
                f"{call} left a file of the points {format_value(saved)}.",
                "Write every value, to at least two decimal places, with a point on each line and "
                "nothing that the file held before.",
            )
