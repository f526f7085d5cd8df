"""Novelty search (Lehman and Stanley, "Abandoning Objectives", 2011), and a demo in the plane.

    python noveltySearch.py 10 100 0.3        the arguments are k, limit and threshold

This file needs only Python itself, so you can copy it into any project.
"""

import argparse
import math
import os
import random
import sys
from collections.abc import Sequence
from numbers import Integral
from typing import NoReturn

Point = Sequence[float]  # a behaviour: a list, a tuple or a NumPy array of numbers


class NoveltySearch:
    """An archive of past behaviours, and a measure of how novel a new one is."""

    def __init__(self, k: int, limit: int, threshold: float) -> None:
        """Start with an empty archive.

        k          how many nearest neighbours a point is measured against
        limit      the most points that the archive holds
        threshold  the sparseness that a point must exceed to be added
        """
        if not (isinstance(k, Integral) and k >= 1):
            raise ValueError(f"k must be a whole number of at least 1, not {k!r}")
        if not (isinstance(limit, Integral) and limit >= 1):
            raise ValueError(f"limit must be a whole number of at least 1, not {limit!r}")
        if not 0 <= threshold < math.inf:
            raise ValueError(f"threshold must be a number of at least 0, not {threshold!r}")
        self.archive: list[Point] = []  # oldest first
        self.k: int = k
        self.limit: int = limit
        self.threshold: float = threshold

    def distance(self, p1: Point, p2: Point) -> float:
        """Return the square root of the sum of the squared differences between two points."""
        if len(p1) != len(p2):
            raise ValueError(f"points must be of equal length, not {len(p1)} and {len(p2)}")
        distance = math.dist(p1, p2)  # sqrt(sum((a - b) ** 2 for a, b in zip(p1, p2))), but faster
        if not math.isfinite(distance):
            raise ValueError(f"the distance from {p1} to {p2} is not a finite number")
        return distance

    def distFromkNearest(self, p: Point) -> float:
        """Return the sum of the distances from p to its k nearest neighbours in the archive.

        While the archive holds fewer than k points, that is the sum over all of them.
        """
        p = _checkedCopy(p)
        distances = sorted([self.distance(p, other) for other in self.archive])
        return math.fsum(distances[: self.k])

    def sparseness(self, p: Point) -> float:
        """Return how novel p is: large where the archive is sparse, small where it is crowded.

        This is the paper's equation 1:  (1 / k) * (sum of the distances to the k nearest)
        """
        return self.distFromkNearest(p) / self.k

    def addToArchive(self, p: Point) -> float:
        """Add p if it is novel enough, and return its sparseness whether it was added or not."""
        sparseness = self.sparseness(p)  # measured first, so that p is not its own neighbour
        if len(self.archive) < self.k or sparseness > self.threshold:
            self.archive.append(_checkedCopy(p))
            if len(self.archive) > self.limit:
                del self.archive[0]  # the oldest
        return sparseness

    def getArchiveSize(self) -> int:
        """Return the number of points in the archive."""
        return len(self.archive)

    def saveArchive(self, filename: str) -> None:
        """Write the archive to a file: a point on each line, with spaces between its values."""
        # str writes a float so that it reads back exactly.
        lines = [" ".join(map(str, point)) + "\n" for point in self.archive]
        _writeWhole(filename, "".join(lines))


def _checkedCopy(p: Point) -> Point:
    """Return p as a tuple of floats, which later changes to the caller's list cannot reach."""
    if len(p) == 0 or not all(math.isfinite(value) for value in p):
        raise ValueError(f"a point must be one or more finite numbers, not {p}")
    return tuple(float(value) for value in p)


def _writeWhole(filename: str, text: str) -> None:
    """Write under another name and then rename, so that a failure leaves the earlier file."""
    path = os.path.realpath(filename)
    # A device or a pipe is written directly, and a folder or a read-only file then says why not.
    direct = os.path.exists(filename) and not (os.path.isfile(path) and os.access(path, os.W_OK))
    name = filename if direct else f"{path}.{os.getpid()}.part"
    try:
        with open(name, "w", encoding="utf-8", newline="\n") as file:
            file.write(text)
        if not direct:
            os.replace(name, path)
    finally:
        if not direct and os.path.exists(name):
            os.remove(name)


def randomPoint(rng: random.Random, top: float) -> Point:
    """Return a 2-d point with each value between 0 and top."""
    return rng.uniform(0, top), rng.uniform(0, top)


def report(novelty: NoveltySearch, where: str, offered: int) -> None:
    """Print the archive's size, and what share that is of all the points offered so far."""
    size = novelty.getArchiveSize()
    print(f"After 100 points {where}: archive size {size} ({size / offered:.0%} of {offered} kept)")


class Arguments(argparse.ArgumentParser):
    """Reads sys.argv, and answers a mistake with one line on how to use the program."""

    def __init__(self) -> None:
        usage = "python noveltySearch.py k limit threshold [--seed N] [--uniform]"
        super().__init__(usage=usage, description="Offer random 2-d points to an archive.")
        self.add_argument("k", type=int, help="how many nearest neighbours to measure against")
        self.add_argument("limit", type=int, help="the most points that the archive holds")
        self.add_argument("threshold", type=float, help="the sparseness that a point must exceed")
        self.add_argument("--seed", type=int, metavar="N", help="use the same points every time")
        self.add_argument("--uniform", action="store_true", help="stop after the first 100 points")

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{message}. Usage: {self.usage}, for example with 10 100 0.3\n")


def main(argv: list[str] | None = None) -> None:
    """Offer random points to an archive, save it in test.dat, and print what became of it."""
    if argv is None:  # a notebook's command line is its kernel's, not ours
        argv = ["10", "100", "0.3"] if "kernel_launcher" in sys.argv[0] else sys.argv[1:]
    arguments = Arguments()
    args = arguments.parse_args([str(argument) for argument in argv])
    try:
        novelty = NoveltySearch(args.k, args.limit, args.threshold)
    except ValueError as error:
        arguments.error(str(error))
    rng = random.Random(args.seed)

    for _ in range(100):
        novelty.addToArchive(randomPoint(rng, 1.0))
    report(novelty, "in the unit square", offered=100)

    if not args.uniform:
        for _ in range(100):
            novelty.addToArchive(randomPoint(rng, 0.5))
        report(novelty, "in its lower-left quarter", offered=200)

    try:
        novelty.saveArchive("test.dat")
    except OSError as error:
        arguments.exit(2, f"test.dat: cannot be written ({error.strerror}). Use another folder.\n")

    # The centre of the square, its corner, outside it, and far outside it.
    for point in (0.5, 0.5), (1, 1), (2, 2), (5, 5):
        print(f"Sparseness of {point}: {novelty.sparseness(point):.3f}")

    print("Saved the archive in test.dat. To see it:")
    print("  python -m neat_novelty plot -lx 0,1 -ly 0,1 -P -nl test.dat")


if __name__ == "__main__":
    try:
        main()
        print(end="", flush=True)  # so that a failure to print shows here
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:  # the disk is full, or the reader has gone, as after `| head`
        if error.filename:  # not about printing
            raise
        sys.stdout = None  # or Python would try again as it exits
        if not isinstance(error, BrokenPipeError):
            sys.exit(f"standard output cannot be written ({error.strerror}). Send it elsewhere.")
