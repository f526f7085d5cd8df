"""Novelty search (Lehman and Stanley, "Abandoning Objectives", 2011), and a demo in the plane.

    python noveltySearch.py 10 100 0.3        the arguments are k, limit and threshold

This file needs only Python itself, so you can copy it into any project.
"""

import argparse
import math
import random
import sys
from collections.abc import Sequence
from pathlib import Path

Point = Sequence[float]  # a behaviour: a list, a tuple or a NumPy array of numbers


class NoveltySearch:
    """An archive of past behaviours, and a measure of how novel a new one is."""

    def __init__(self, k: int, limit: int, threshold: float) -> None:
        """Start with an empty archive.

        k          how many nearest neighbours a point is measured against
        limit      the most points that the archive holds
        threshold  the sparseness that a point must exceed to be added
        """
        if k < 1 or limit < 1 or k != int(k) or limit != int(limit):
            raise ValueError(f"k and limit must be whole numbers above 0, not {k} and {limit}")
        if not 0 <= threshold < math.inf:
            raise ValueError(f"threshold must be a number of at least 0, not {threshold}")
        self.archive: list[Point] = []  # oldest first
        self.k = int(k)
        self.limit = int(limit)
        self.threshold = threshold

    def distance(self, p1: Point, p2: Point) -> float:
        """Return the square root of the sum of the squared differences between two points."""
        distance = math.dist(p1, p2)  # sqrt(sum((a - b) ** 2 for a, b in zip(p1, p2))), but faster
        if not math.isfinite(distance):
            raise ValueError(f"the distance from {p1} to {p2} is not a finite number")
        return distance

    def distFromkNearest(self, p: Point) -> float:
        """Return the sum of the distances from p to its k nearest neighbours in the archive.

        While the archive holds fewer than k points, that is the sum over all of them.
        """
        distances = sorted([self.distance(p, other) for other in self.archive])
        return math.fsum(distances[: self.k])  # as sum does, but with no rounding on the way

    def sparseness(self, p: Point) -> float:
        """Return how novel p is: large where the archive is sparse, small where it is crowded.

        This is the paper's equation 1:  (1 / k) * (sum of the distances to the k nearest)
        """
        return self.distFromkNearest(p) / self.k

    def addToArchive(self, p: Point) -> float:
        """Add p if it is novel enough, and return its sparseness whether it was added or not."""
        p = tuple(float(value) for value in p)  # a copy, in case the caller changes their list
        if not p or not all(math.isfinite(value) for value in p):
            raise ValueError(f"a point must be one or more finite numbers, not {p}")
        sparseness = self.sparseness(p)  # measured first, so that p is not its own neighbour
        # Until there are k neighbours to measure against, every point goes in.
        if len(self.archive) < self.k or sparseness > self.threshold:
            self.archive.append(p)
            if len(self.archive) > self.limit:
                del self.archive[0]  # the oldest, so a place that was left can become novel again
        return sparseness

    def getArchiveSize(self) -> int:
        """Return the number of points in the archive."""
        return len(self.archive)

    def saveArchive(self, filename: str) -> None:
        """Write the archive to a file: a point on each line, with spaces between its values."""
        # Write under another name and then rename, so that a failure leaves the earlier file.
        draft = Path(f"{filename}.part")
        try:
            draft.write_text("".join(" ".join(map(str, point)) + "\n" for point in self.archive))
            draft.replace(filename)
        finally:
            draft.unlink(missing_ok=True)


# argv is the words of the command line. Its default is for calling main() in a notebook.
def main(argv: Sequence[str] = ("10", "100", "0.3")) -> None:
    """Offer random points to an archive, save it in test.dat, and print what became of it."""
    parser = argparse.ArgumentParser(usage="python noveltySearch.py k limit threshold [options]")
    # argparse would answer a mistake in several lines.
    parser.error = lambda problem: parser.exit(2, f"{problem}. Usage: {parser.usage}\n")
    parser.add_argument("k", type=int, help="how many nearest neighbours to measure against")
    parser.add_argument("limit", type=int, help="the most points that the archive holds")
    parser.add_argument("threshold", type=float, help="the sparseness that a point must exceed")
    parser.add_argument("--seed", type=int, metavar="N", help="use the same points every time")
    parser.add_argument("--uniform", action="store_true", help="stop after the first 100 points")
    args = parser.parse_args([str(word) for word in argv])
    try:
        novelty = NoveltySearch(args.k, args.limit, args.threshold)
    except ValueError as error:
        parser.error(str(error))

    # First come 100 points from the whole unit square. The next 100 come from a quarter of it,
    # which is familiar by then, so few of them are novel enough to be kept.
    rng = random.Random(args.seed)
    loops = [(1.0, "in the unit square", 100), (0.5, "in its lower-left quarter", 200)]
    for top, where, total in loops[:1] if args.uniform else loops:
        for _ in range(100):
            novelty.addToArchive((rng.uniform(0, top), rng.uniform(0, top)))
        size = novelty.getArchiveSize()
        print(f"After 100 points {where}: archive size {size} ({size / total:.0%} of {total} kept)")

    try:
        novelty.saveArchive("test.dat")
    except OSError as error:
        parser.exit(2, f"test.dat: cannot be written ({error.strerror}). Use another folder.\n")

    # Sparseness should rise from the centre of the square to its corner, and on outside it.
    for point in (0.5, 0.5), (1, 1), (2, 2), (5, 5):
        print(f"Sparseness of {point}: {novelty.sparseness(point):.3f}")

    print("To see the archive: python -m neat_novelty plot -lx 0,1 -ly 0,1 -P -nl test.dat")


if __name__ == "__main__":
    main(sys.argv[1:])
