"""The artificial ant: a program must eat a trail of food that has gaps."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from neat_novelty.programs.compiled import pack
from neat_novelty.programs.program import Program
from neat_novelty.result import Result
from neat_novelty.settings import Rule
from neat_novelty.task import Outcome, Task
from neat_novelty.tasks.ant.simulator import PRIMITIVES, cells_ahead, forage
from neat_novelty.tasks.ant.trail import los_altos, parse_trail, santa_fe


class Ant(Task):
    encodings = ("gp",)
    evaluations = 200_000
    objective_name = "food eaten"
    primitives = PRIMITIVES
    rules = {"steps": Rule(int, 1, 1_000_000), "samples": Rule(int, 1, 100)}

    def __init__(self, food: np.ndarray, steps: int) -> None:
        self.food, self.pellets = food, int(food.sum())
        self.settings = {"steps": steps, "samples": 8}
        self._ahead = cells_ahead(*food.shape)

    def _forage(self, programs: Sequence[Program], moments: np.ndarray) -> np.ndarray:
        codes, starts, arities = pack(programs, PRIMITIVES)
        return forage(codes, starts, arities, self.food.ravel(), self._ahead, moments)

    def evaluate_population(
        self, individuals: Sequence[Program], seeds: Sequence[int]
    ) -> list[Outcome]:
        steps, samples = self.settings["steps"], self.settings["samples"]
        moments = np.arange(1, samples + 1) * steps // samples
        eaten = self._forage(individuals, moments)[:, :, 0].astype(float)
        totals = eaten[:, -1].tolist()
        return [Outcome(row, total, total == self.pellets) for row, total in zip(eaten, totals)]

    def trace(self, program: Program) -> np.ndarray:
        """A row of (x, y, heading, food eaten) for the start and each step, until all is eaten."""
        eaten, cells, headings = self._forage([program], np.arange(self.settings["steps"] + 1))[0].T
        y, x = np.divmod(cells, self.food.shape[1])
        return np.column_stack([x, y, headings, eaten])[: np.searchsorted(eaten, self.pellets) + 1]

    def configs(self, encoding: str) -> Mapping[str, Path]:
        return {"default": Path(__file__).with_name("default.ini")}

    def measure(self, champion: Program) -> dict[str, float]:
        return {"steps": len(self.trace(champion)) - 1}

    def draw_behaviors(self, axes: Any, behaviors: np.ndarray) -> None:
        from neat_novelty.tasks.ant.pictures import draw_meals

        draw_meals(axes, behaviors, self.settings["steps"], self.pellets)

    def draw(self, result: Result, folder: Path) -> list[Path]:
        from neat_novelty.tasks.ant.pictures import ant_walk

        return [ant_walk(self.food, self.trace(result.champion)).save(folder / "path.png")]

    def animate(self, result: Result, folder: Path) -> list[Path]:
        from neat_novelty.tasks.ant.pictures import ant_walk

        return [ant_walk(self.food, self.trace(result.champion)).animate(folder / "path.gif")]


def make(name: str) -> Ant:
    return Ant(santa_fe(), 600) if name == "ant-santa-fe" else Ant(los_altos(), 3_000)


def from_text(text: str, source: str) -> Ant:
    food = parse_trail(text, source)
    # This gives the two classic trails their usual 600 and 3,000 steps.
    steps = max(600, food.size * 3 // 10, 6 * int(food.sum()))
    return Ant(food, min(steps, int(Ant.rules["steps"].high)))
