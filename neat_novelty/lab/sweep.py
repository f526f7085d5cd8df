"""The lab's parameter study: the 2-d demo's points, offered to archives of different settings."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from neat_novelty.base.tables import as_text
from neat_novelty.base.user_code import catch_user_errors
from neat_novelty.lab.own_class import lab_class, points_of
from neat_novelty.lab.settings import LabSettings

Point = tuple[float, ...]
LOOP = 100  # points in each of the demo's two loops


DEMO = LabSettings(limit=100)  # the handout's, for this study


@dataclass(frozen=True)
class Demo:
    """What `python noveltySearch.py k limit threshold --seed N` does."""

    offered: list[Point]  # the first loop's, then the second's
    first_size: int  # of the archive, after the first loop
    archive: list[Point]  # after the second

    @property
    def size(self) -> int:
        return len(self.archive)

    @property
    def newcomers(self) -> list[Point]:
        """The archive's points from the second loop."""
        second = set(self.offered[LOOP:])
        return [point for point in self.archive if point in second]

    @property
    def in_quarter(self) -> float:
        """The share of the archive in the lower-left quarter: 0.25 if it is evenly spread."""
        return fmean(max(point) <= 0.5 for point in self.archive) if self.archive else 0.0


def run_demo(settings: LabSettings, seed: int) -> Demo:
    rng = random.Random(seed)
    tops = [1.0] * LOOP + [0.5] * LOOP
    offered: list[Point] = [(rng.uniform(0, top), rng.uniform(0, top)) for top in tops]
    novelty = lab_class()(*settings.values())
    for point in offered[:LOOP]:
        novelty.addToArchive(point)
    first_size = novelty.getArchiveSize()
    for point in offered[LOOP:]:
        novelty.addToArchive(point)
    return Demo(offered, first_size, points_of(novelty))


@dataclass(frozen=True)
class Sweep:
    varied: str  # a field of LabSettings
    seeds: range
    demos: dict[LabSettings, list[Demo]]  # one for each seed

    @property
    def fixed(self) -> str:
        """Such as "k 10, limit 100"."""
        settings = next(iter(self.demos))
        return ", ".join(
            f"{name} {value}" for name, value in settings.items() if name != self.varied
        )

    def table(self) -> str:
        seeds = f"seeds {self.seeds[0]} to {self.seeds[-1]}"
        rows = [
            [self.varied, "after loop 1", "after loop 2", "from loop 2", "in lower-left quarter"]
        ]
        for settings, demos in self.demos.items():
            sizes = _spread([d.first_size for d in demos]), _spread([d.size for d in demos])
            newcomers = fmean(len(demo.newcomers) for demo in demos)
            share = fmean(demo.in_quarter for demo in demos)
            rows.append([str(settings[self.varied]), *sizes, f"{newcomers:.1f}", f"{share:.0%}"])
        return f"Points in the archive, mean (range) over {seeds}; {self.fixed}\n{as_text(rows)}"


def _spread(sizes: list[int]) -> str:
    return f"{fmean(sizes):.1f} ({min(sizes)}-{max(sizes)})"


def sweep(varied: str, variants: Sequence[LabSettings], seeds: range) -> Sweep:
    lab_class()  # a file that cannot be imported has a message of its own
    with catch_user_errors("NoveltySearch"):
        demos = {settings: [run_demo(settings, seed) for seed in seeds] for settings in variants}
    return Sweep(varied, seeds, demos)
