"""The lab's parameter study: the 2-d demo's points, offered to archives of different settings.

The demo offers random points to an archive in two loops. The first loop draws from the unit square,
and the second from the square's lower-left quarter. A sweep repeats that for each value of one
setting.

The package has two other sweeps, which share no measurement or picture with this one. The bunnies'
sweep compares learners with a control. `compare --vary` runs whole searches and tests their
differences, which needs packages that the lab must do without.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from neat_novelty.base.tables import align_table
from neat_novelty.base.user_code import catch_user_errors
from neat_novelty.lab.own_class import archive_points, lab_class
from neat_novelty.lab.settings import LabSettings

Point = tuple[float, ...]
POINTS_PER_LOOP = 100  # in each of the demo's two loops
DEMO_SETTINGS = LabSettings(limit=100)  # the settings that the handout gives for this study


@dataclass(frozen=True)
class Demo:
    """A Demo records what `python noveltySearch.py k limit threshold --seed N` does."""

    offered: list[Point]  # the first loop's points, then the second's
    first_size: int  # the archive's size after the first loop
    archive: list[Point]  # its points after the second loop

    @property
    def size(self) -> int:
        return len(self.archive)

    @property
    def newcomers(self) -> list[Point]:
        """Return the archive's points that came from the second loop."""
        second_loop = set(self.offered[POINTS_PER_LOOP:])
        return [point for point in self.archive if point in second_loop]

    @property
    def share_in_quarter(self) -> float:
        """Return the share of the archive in the lower-left quarter: 0.25 if evenly spread."""
        if not self.archive:
            return 0.0
        in_quarter = [point for point in self.archive if max(point) <= 0.5]
        return len(in_quarter) / self.size


def run_demo(settings: LabSettings, seed: int) -> Demo:
    """Offer a new archive points from the unit square, and then from its lower-left quarter."""
    rng = random.Random(seed)
    novelty_class = lab_class()
    novelty = novelty_class(settings.k, settings.limit, settings.threshold)
    offered: list[Point] = []

    def offer_points(side: float) -> None:
        for _ in range(POINTS_PER_LOOP):
            point = (rng.uniform(0, side), rng.uniform(0, side))
            offered.append(point)
            novelty.addToArchive(point)

    offer_points(side=1.0)
    first_size = novelty.getArchiveSize()
    offer_points(side=0.5)
    return Demo(offered, first_size, archive_points(novelty))


@dataclass(frozen=True)
class Sweep:
    """A Sweep holds the demo's results for each value of one setting, over the same seeds."""

    varied: str  # a field of LabSettings
    seeds: range
    demos: dict[LabSettings, list[Demo]]  # each list has a demo for each seed

    def format_fixed_settings(self) -> str:
        """Return the settings that do not vary, as in "k 10, limit 100"."""
        settings = next(iter(self.demos))  # the first key, as all keys share the fixed settings
        fixed = [f"{name} {value}" for name, value in settings.items() if name != self.varied]
        return ", ".join(fixed)

    def format_table(self) -> str:
        """Return a table of the archive's sizes, with a row for each value of the setting."""
        rows = [
            [self.varied, "after loop 1", "after loop 2", "from loop 2", "in lower-left quarter"]
        ]
        for settings, demos in self.demos.items():
            newcomers = fmean(len(demo.newcomers) for demo in demos)
            share = fmean(demo.share_in_quarter for demo in demos)
            rows.append(
                [
                    str(settings[self.varied]),
                    _format_sizes([demo.first_size for demo in demos]),
                    _format_sizes([demo.size for demo in demos]),
                    f"{newcomers:.1f}",
                    f"{share:.0%}",
                ]
            )
        return (
            f"Points in the archive, mean (range) over seeds {self.seeds[0]} to {self.seeds[-1]}; "
            f"{self.format_fixed_settings()}\n{align_table(rows)}"
        )


def _format_sizes(sizes: list[int]) -> str:
    """Return the sizes' mean and range, as in "21.5 (18-25)"."""
    return f"{fmean(sizes):.1f} ({min(sizes)}-{max(sizes)})"


def run_sweep(varied: str, variants: Sequence[LabSettings], seeds: range) -> Sweep:
    """Run the demo with each variant of the settings, on each seed."""
    lab_class()  # import noveltySearch.py first, so that a failed import gets its own message
    demos = {}
    with catch_user_errors("NoveltySearch"):
        for settings in variants:
            demos[settings] = [run_demo(settings, seed) for seed in seeds]
    return Sweep(varied, seeds, demos)
