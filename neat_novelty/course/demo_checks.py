"""The checks of the part "main": the demo that noveltySearch.py runs as a script."""

import re
from decimal import Decimal
from pathlib import Path

from neat_novelty.course.rubric import SEARCH_FILE, PartFailed, require
from neat_novelty.course.search_spy import SearchRecord, SearchSpy
from neat_novelty.course.student_code import (
    format_command,
    require_importable,
    reset_interpreter,
    run_as_script,
)
from neat_novelty.course.student_values import read_saved_points
from neat_novelty.lab.own_class import Point

_TEST_POINTS = ((0.5, 0.5), (1, 1), (2, 2), (5, 5))
_POINTS_PER_LOOP = 100
# Each triple is k, limit and threshold. With the second and third triples, the demo's second loop
# changes the archive's points. With the third triple, it changes the archive's size too.
_SETTINGS = ((10, 100, 0.3), (3, 20, 0.0), (4, 500, 0.05))


def check_main() -> None:
    """Check the demo with right and wrong arguments, and that its file can be imported."""
    for settings in _SETTINGS:
        _check_demo(settings)
    for arguments in "", "10", "10 100", "10 100 0.3 4":  # too few or too many
        _check_usage_message(arguments.split())
    require_importable(SEARCH_FILE)  # noveltyXOR.py will import it


def _run_demo(argv: list[str]) -> tuple[str, SearchRecord | None]:
    """Run the script. Return what it printed, and the record of its NoveltySearch."""
    reset_interpreter()
    spy = SearchSpy()
    output = run_as_script(SEARCH_FILE, argv, spy.install)
    return output, spy.main_record


def _check_usage_message(arguments: list[str]) -> None:
    """Check that, with these wrong arguments, the script prints something and runs no demo."""
    command = format_command(SEARCH_FILE, arguments)
    output, record = _run_demo(arguments)
    hint = "With the wrong number of arguments, say how to use the program, and return."
    if record and len(record.offers) >= _POINTS_PER_LOOP:  # a few offers may be the student's tests
        raise PartFailed(f"{command} ran the demo.", hint)
    require(output.strip(), f"{command} printed nothing.", hint)


def _check_demo(settings: tuple[float, ...]) -> None:
    """Run the demo with these settings, and check what it offers, prints and saves."""
    arguments = [str(setting) for setting in settings]
    command = format_command(SEARCH_FILE, arguments)
    Path("test.dat").unlink(missing_ok=True)
    output, record = _run_demo(arguments)
    if not record or not record.has_settings(settings):
        raise PartFailed(
            f"{command} made no NoveltySearch with those settings.",
            "The arguments are k, limit and threshold, in that order. Is main() called?",
        )
    require(
        len(record.offers) == 2 * _POINTS_PER_LOOP,
        f"{command} offered {len(record.offers)} points to its archive, not 200.",
        "Two loops of 100 points fill one archive. The four test points are only measured.",
    )
    record.require_not_resized(command)
    record.require_not_rewritten(command)
    points = [offer.point for offer in record.offers]
    _check_loop(command, "first", points[:_POINTS_PER_LOOP], side=1.0)
    _check_loop(command, "second", points[_POINTS_PER_LOOP:], side=0.5)
    _check_results(command, output, record)


def _check_loop(command: str, ordinal: str, points: list[Point], side: float) -> None:
    """Check that one loop's points are spread over the square from 0 to `side`."""
    are_pairs = all(len(point) == 2 for point in points)
    require(
        are_pairs and _cover_square(points, side),
        f"In {command}, the {ordinal} 100 points do not cover the square from 0 to {side}.",
        "A point has two values, each drawn at random from that range.",
    )


def _check_results(command: str, output: str, record: SearchRecord) -> None:
    """Check the size and the sparseness values that the demo printed, and the file it saved."""
    numbers = re.findall(r"\d*\.?\d+(?:e[-+]\d+)?", output)  # as in 12, .5 or 1.5e-05
    size = record.search.getArchiveSize()
    saved = read_saved_points("test.dat", command)
    require(
        size in map(float, numbers),
        f"{command} did not print the archive's size, which was {size}.",
        "Print the size once both loops are over.",
    )
    require(
        record.archive_equals(saved),
        f"After {command}, the {len(saved)} points in test.dat are not those of the archive.",
        "Save the archive once both loops are over.",
    )
    for point in _TEST_POINTS:
        sparseness = record.search.sparseness(point)
        require(
            any(_is_rounding_of(text, sparseness) for text in numbers),
            f"{command} did not print the sparseness of {point}, which was {sparseness:.3f}.",
            "Print the sparseness of each of the four test points, once both loops are over.",
        )


def _cover_square(points: list[Point], side: float) -> bool:
    """Return whether the points look as if they were drawn at random from the whole square.

    The margins are wide enough that 100 random points fail less than once in a million tries. For
    example, the chance that no x is below 0.16 is 0.84 ** 100, or about 3e-8.
    """
    xs = [x / side for x, _ in points]
    ys = [y / side for _, y in points]
    for values in xs, ys:
        spans_axis = 0 <= min(values) < 0.16 and 0.84 < max(values) <= 1
        if not spans_axis:
            return False
    reach_edges = min(xs + ys) < 0.08 and max(xs + ys) > 0.92
    quarters = {(x < 0.5, y < 0.5) for x, y in zip(xs, ys)}  # the quarters that hold a point
    are_varied = len(set(points)) > _POINTS_PER_LOOP / 3
    return reach_edges and len(quarters) == 4 and are_varied


def _is_rounding_of(text: str, value: float) -> bool:
    """Return whether the text is this value, rounded to one decimal place or more."""
    decimals = -int(Decimal(text).as_tuple().exponent)  # "1.25" has the exponent -2
    if decimals < 1:
        return False
    # Rounding to two decimals moves a value by up to 0.5 * 10**-2, and 0.51 leaves a little to
    # spare. Decimals past the ninth are ignored.
    tolerance = 0.51 * 10 ** -min(decimals, 9)
    return abs(float(text) - value) <= tolerance
