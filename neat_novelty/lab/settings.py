"""The three settings of the lab's `NoveltySearch`."""

from dataclasses import dataclass

from neat_novelty.base.settings import Settings, setting


@dataclass(frozen=True)
class LabSettings(Settings):
    section = "Novelty"

    k: int = setting(
        10,
        "Sparseness is a point's mean distance from this many of its nearest neighbours.",
        1,
        1_000_000,
    )
    limit: int = setting(150, "The archive holds at most this many points.", 1)
    threshold: float = setting(
        0.3, "A point enters the archive if its sparseness is higher than this.", 0
    )
