"""Find the larger of two boxes: the task of Stanley, D'Ambrosio and Gauci (2009)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np

from neat_novelty.base.settings import Settings, setting
from neat_novelty.method import Outcomes
from neat_novelty.networks.substrate import Substrate, SubstrateNetwork
from neat_novelty.result import Result
from neat_novelty.task import BaseTask, NetworkShape
from neat_novelty.tasks.boxes.eye import SIDE, eye_sides, new_pictures, respond, training_pictures

if TYPE_CHECKING:
    from matplotlib.axes import Axes

HITS_NEEDED = 72  # a solver points at the very centre in this many of the 75 pictures
_TRAINING = training_pictures()
_PIXELS = _TRAINING.pixels()


@dataclass(frozen=True)
class BoxesSettings(Settings):
    differences: bool = setting(
        True, "If true, the CPPN is told each link's length along x and y, which helps it greatly."
    )


@cache
def _make_substrate(differences: bool) -> Substrate:
    """Return a substrate in which a square sheet of inputs feeds an equal sheet of outputs."""
    sheet = Substrate.grid(SIDE, SIDE)
    # Only the strongest output matters, so no neuron squashes its sum.
    return Substrate(sheet, sheet, activation="identity", threshold=0.2, differences=differences)


class Boxes(BaseTask[SubstrateNetwork]):
    """The strongest output must be at the large box's centre. The behaviour is how it misses."""

    encodings = ("hyperneat", "ft-neat")
    method = "objective"
    evaluations = 5_000
    objective_name = "minus squared miss"
    settings = BoxesSettings()
    behavior = {"miss in x": None, "miss in y": None}

    @property
    def shape(self) -> NetworkShape:  # type: ignore[override]
        return NetworkShape(SIDE**2, SIDE**2, substrate=_make_substrate(self.settings.differences))

    def evaluate_population(
        self, individuals: Sequence[SubstrateNetwork], seeds: Sequence[int]
    ) -> Outcomes:
        outputs = np.array([network.activate_many(_PIXELS) for network in individuals])
        misses = _TRAINING.answers(outputs) - _TRAINING.large  # [network, picture, x or y]
        mean_miss = np.abs(misses).mean(axis=1)  # [network, x or y]
        total_squared_miss = (misses**2).sum(axis=(1, 2))  # [network]
        is_hit = (misses == 0).all(axis=2)  # [network, picture]
        return Outcomes(
            behaviors=mean_miss,
            objectives=-total_squared_miss / len(_PIXELS),
            solved=is_hit.sum(axis=1) >= HITS_NEEDED,
            viable=np.ones(len(individuals), dtype=bool),
        )

    def measure(self, champion: SubstrateNetwork) -> dict[str, float]:
        """Return how often the answer is on the large box, in training and in new pictures."""
        tests = {"found_in_training": _TRAINING}
        for side in eye_sides(champion):
            tests[f"found_at_{side}"] = new_pictures(side)
        return {
            name: pictures.share_on_large_box(respond(champion, pictures))
            for name, pictures in tests.items()
        }

    def configs(self, encoding: str) -> Mapping[str, Path]:
        return {"default": Path(__file__).with_name(f"{encoding}.ini")}

    def draw_behaviors(self, axes: Axes, behaviors: np.ndarray) -> None:
        super().draw_behaviors(axes, behaviors)
        axes.set(xlabel="mean miss in x (cells)", ylabel="mean miss in y (cells)")

    def animate(self, result: Result, folder: Path) -> list[Path]:
        from neat_novelty.tasks.boxes.pictures import save_eyes

        return save_eyes(cast(SubstrateNetwork, result.champion), folder)


def make(name: str) -> Boxes:
    return Boxes()
