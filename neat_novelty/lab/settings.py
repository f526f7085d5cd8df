"""The three settings of the lab's `NoveltySearch`."""

from dataclasses import dataclass

from neat_novelty.base.settings import Settings, setting


@dataclass(frozen=True)
class LabSettings(Settings):
    section = "Novelty"

    k: int = setting(10, "how many nearest neighbours a point is measured against", 1, 1_000_000)
    limit: int = setting(150, "the most points that the archive holds", 1)
    threshold: float = setting(0.3, "the sparseness that a point must exceed to be added", 0)
