"""The main program of noveltySearch.py, run as a script and watched."""

import re
from collections.abc import Collection
from decimal import Decimal
from pathlib import Path

from neat_novelty.course.parts import SEARCH, Wrong, require
from neat_novelty.course.student_code import load, run_as_script, saved_points, start_afresh
from neat_novelty.course.watching import Made, Watcher

_PROBES = ((0.5, 0.5), (1, 1), (2, 2), (5, 5))
_LOOP = 100
# In the last two, the second loop changes what the archive holds, and then its size too.
_DEMOS = ((10, 100, 0.3), (3, 20, 0.0), (4, 500, 0.05))


def check_main(failed: Collection[str]) -> None:
    for settings in _DEMOS:
        _check_demo(failed, *settings)
    for count in 0, 1, 2, 4:
        arguments = ["10", "100", "0.3", "4"][:count]
        printed, made = _run(failed, arguments)
        ran = made and len(made.offers) >= _LOOP
        require(
            printed.strip() and not ran,
            f"`{' '.join(['python', SEARCH, *arguments])}` "
            + ("ran the demo." if ran else "printed nothing."),
            "With the wrong number of arguments, say how to use the program, and return.",
        )
    if wrong := load(SEARCH)[1]:  # as noveltyXOR.py will
        raise wrong


def _run(failed: Collection[str], arguments: list[str]) -> tuple[str, Made | None]:
    start_afresh()
    watcher = Watcher(failed)
    return run_as_script(SEARCH, arguments, watcher.in_module), watcher.busiest


def _check_demo(failed: Collection[str], *settings: float) -> None:
    command = f"`python {SEARCH} {' '.join(map(str, settings))}`"
    Path("test.dat").unlink(missing_ok=True)
    printed, made = _run(failed, list(map(str, settings)))
    if not (made and made.has(*settings)):
        raise Wrong(
            f"{command} made no NoveltySearch with those settings.",
            "The arguments are k, limit and threshold, in that order. Is main() called?",
        )
    require(
        len(made.offers) == 2 * _LOOP,
        f"{command} offered {len(made.offers)} points to its archive, not {2 * _LOOP}.",
        "Two loops of 100 points fill one archive. The four test points are only measured.",
    )
    made.require_same_size(command)
    made.require_same_points(command)
    for start, top, which in (0, 1.0, "first"), (_LOOP, 0.5, "second"):
        points = [point for point, _ in made.offers[start : start + _LOOP]]
        require(
            set(map(len, points)) == {2} and _cover([(x / top, y / top) for x, y in points]),
            f"In {command}, the {which} 100 points do not cover the square from 0 to {top}.",
            "A point has two values, each drawn at random from that range.",
        )
    numbers = re.findall(r"\d*\.?\d+(?:e[-+]\d+)?", printed)
    size, saved = made.search.getArchiveSize(), saved_points("test.dat", command)
    require(
        size in map(float, numbers),
        f"{command} did not print the archive's size, which was {size}.",
        "Print the size once both loops are over.",
    )
    require(
        made.holds(saved),
        f"After {command}, the {len(saved)} points in test.dat are not those of the archive.",
        "Save the archive once both loops are over.",
    )
    for probe in _PROBES:
        sparseness = made.search.sparseness(probe)
        require(
            any(_prints(text, sparseness) for text in numbers),
            f"{command} did not print the sparseness of {probe}, which was {sparseness:.3f}.",
            "Print the sparseness of each of the four test points, once both loops are over.",
        )


def _cover(points: list[tuple[float, float]]) -> bool:
    """Whether they fill the unit square. 100 random points fail less than once in a million."""
    sides = all(0 <= min(side) < 0.16 and 0.84 < max(side) <= 1 for side in zip(*points))
    values = [value for point in points for value in point]
    quarters = {(x < 0.5, y < 0.5) for x, y in points}
    varied = len(quarters) == 4 and len(set(points)) > _LOOP / 3
    return sides and varied and min(values) < 0.08 and max(values) > 0.92


def _prints(text: str, value: float) -> bool:
    """Whether the text is this value, rounded to one decimal place or more."""
    decimals = -int(Decimal(text).as_tuple().exponent)
    return decimals > 0 and abs(float(text) - value) <= 0.51 * 10 ** -min(decimals, 9)
