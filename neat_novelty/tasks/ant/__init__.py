"""The artificial ant: a program must eat a trail of food that has gaps."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.base.settings import Settings, setting
from neat_novelty.programs.compiled import pack
from neat_novelty.programs.program import Program
from neat_novelty.result import Result
from neat_novelty.task import BaseTask, Outcome
from neat_novelty.tasks.ant.simulator import PRIMITIVES, cells_ahead, forage
from neat_novelty.tasks.ant.trail import los_altos, parse_trail, santa_fe

if TYPE_CHECKING:
    from matplotlib.axes import Axes


MOST_STEPS = 1_000_000


@dataclass(frozen=True)
class AntSettings(Settings):
    steps: int = setting(600, "the moves and turns in a trial", 1, MOST_STEPS)
    samples: int = setting(8, "how many moments the behaviour counts the food eaten at", 1, 100)


class Ant(BaseTask[Program]):
    encodings = ("gp",)
    evaluations = 200_000
    objective_name = "food eaten"
    shape = PRIMITIVES
    settings: AntSettings

    def __init__(self, food: np.ndarray, steps: int, start: tuple[int, int] = (0, 0)) -> None:
        self.food, self.pellets, self.start = food, int(food.sum()), start
        self.settings = AntSettings(steps)
        self._ahead = cells_ahead(*food.shape)

    def _forage(self, programs: Sequence[Program], moments: np.ndarray) -> np.ndarray:
        codes, starts, arities = pack(programs, PRIMITIVES)
        home = self.start[0] * self.food.shape[1] + self.start[1]
        return forage(codes, starts, arities, self.food.ravel(), self._ahead, home, moments)

    def evaluate_population(
        self, individuals: Sequence[Program], seeds: Sequence[int]
    ) -> list[Outcome]:
        steps, samples = self.settings.steps, self.settings.samples
        moments = np.arange(1, samples + 1) * steps // samples
        eaten = self._forage(individuals, moments)[:, :, 0].astype(float)
        totals = eaten[:, -1].tolist()
        return [Outcome(row, total, total == self.pellets) for row, total in zip(eaten, totals)]

    def trace(self, program: Program) -> np.ndarray:
        """A row of (x, y, heading, food eaten) for the start and each step, until all is eaten."""
        eaten, cells, headings = self._forage([program], np.arange(self.settings.steps + 1))[0].T
        y, x = np.divmod(cells, self.food.shape[1])
        return np.column_stack([x, y, headings, eaten])[: np.searchsorted(eaten, self.pellets) + 1]

    def configs(self, encoding: str) -> Mapping[str, Path]:
        return {"default": Path(__file__).with_name("default.ini")}

    def measure(self, champion: Program) -> dict[str, float]:
        return {"steps": len(self.trace(champion)) - 1}

    def draw_behaviors(self, axes: Axes, behaviors: np.ndarray) -> None:
        from neat_novelty.tasks.ant.pictures import draw_meals

        draw_meals(axes, behaviors, self.settings.steps, self.pellets)

    def draw(self, result: Result, folder: Path) -> list[Path]:
        from neat_novelty.tasks.ant.pictures import ant_walk

        return [ant_walk(self.food, self.trace(result.program)).save(folder / "path.png")]

    def animate(self, result: Result, folder: Path) -> list[Path]:
        from neat_novelty.tasks.ant.pictures import ant_walk

        return [ant_walk(self.food, self.trace(result.program)).animate(folder / "path.gif")]


def make(name: str) -> Ant:
    if name == "ant-los-altos":
        return Ant(los_altos(), 3_000)
    return Ant(santa_fe(), 600)


def from_text(text: str, source: str) -> Ant:
    food, start = parse_trail(text, source)
    # This gives the two classic trails their usual 600 and 3,000 steps.
    steps = max(600, food.size * 3 // 10, 6 * int(food.sum()))
    return Ant(food, min(steps, MOST_STEPS), start)
