"""The artificial ant: a program must eat a trail of food that has gaps."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.base.jit import jit
from neat_novelty.base.settings import Settings, setting
from neat_novelty.plots import PALETTE
from neat_novelty.programs import steering
from neat_novelty.programs.program import Program
from neat_novelty.task import Outcome
from neat_novelty.tasks.ant.trail import los_altos, parse_trail, santa_fe
from neat_novelty.tasks.grid_walk import GridWalk

if TYPE_CHECKING:
    from matplotlib.axes import Axes


PRIMITIVES = steering.walker_primitives({"IfFoodAhead": "food_ahead"}, longest_sequence=3)
MOST_STEPS = 1_000_000
_MOST_LINES = 1_500  # in the picture of behaviours


@dataclass(frozen=True)
class AntSettings(Settings):
    # Koza's own program needs 545 steps on Santa Fe. A longer trail gets more by default.
    steps: int = setting(600, "The ant may move or turn this many times.", 1, MOST_STEPS)
    samples: int = setting(8, "The behaviour records the food eaten at this many moments.", 1, 100)


class Ant(GridWalk):
    """It starts facing east, on a grid that wraps."""

    evaluations = 200_000
    objective_name = "food eaten"
    shape = PRIMITIVES
    settings: AntSettings

    def __init__(self, food: np.ndarray, steps: int, start: tuple[int, int] = (0, 0)) -> None:
        self.food, self.pellets, self.start = food, int(food.sum()), start
        self.settings = AntSettings(steps)
        self._ahead = cells_ahead(*food.shape)

    def _forage(self, programs: Sequence[Program], moments: np.ndarray) -> np.ndarray:
        codes, starts, arities = steering.pack(programs, PRIMITIVES)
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

    def draw_grid(self, axes: Axes, trace: np.ndarray) -> None:
        """A pellet is green until it is eaten, and then pale."""
        from matplotlib.colors import ListedColormap

        cells, meals = 2 * self.food, np.flatnonzero(np.diff(trace[:, 3])) + 1
        cells[trace[meals, 1], trace[meals, 0]] = 1
        colors = ListedColormap(["white", "#d3e8dd", PALETTE[2]])
        axes.imshow(cells, cmap=colors, vmin=0, vmax=2, interpolation="nearest")
        axes.plot(*trace[0, :2], "o", markerfacecolor="white", markeredgecolor="k", markersize=8)
        axes.set(xticks=[], yticks=[])
        axes.set_title(f"step {len(trace) - 1:,}: {len(meals):,} of {self.pellets:,} pellets eaten")

    def draw_behaviors(self, axes: Axes, behaviors: np.ndarray) -> None:
        """A line for each distinct behaviour, or for an even sample of them: food eaten by step."""
        from matplotlib.collections import LineCollection

        steps, pellets = self.settings.steps, self.pellets
        distinct = np.unique(behaviors[:, ::-1], axis=0)[::-1, ::-1]  # the best fed first
        shown = distinct[:: max(1, -(-len(distinct) // _MOST_LINES))]
        moments = np.linspace(0, steps, behaviors.shape[1] + 1)
        lines = [np.column_stack([moments, [0, *eaten]]) for eaten in shown]
        alpha = float(np.clip(40 / len(lines), 0.15, 0.9))
        axes.add_collection(LineCollection(lines, colors=PALETTE[0], linewidths=0.7, alpha=alpha))
        axes.axhline(pellets, color=PALETTE[2], linestyle="--", linewidth=1)
        axes.set(xlim=(0, steps), ylim=(0, pellets * 1.04), xlabel="step", ylabel="food eaten")


def make(name: str) -> Ant:
    if name == "ant-los-altos":
        return Ant(los_altos(), 3_000)
    return Ant(santa_fe(), 600)


def from_text(text: str, source: str) -> Ant:
    food, start = parse_trail(text, source)
    # This gives the two classic trails their usual 600 and 3,000 steps.
    steps = max(600, food.size * 3 // 10, 6 * int(food.sum()))
    return Ant(food, min(steps, MOST_STEPS), start)


def cells_ahead(height: int, width: int) -> np.ndarray:
    """`ahead[cell, heading]`, where a cell is row * width + column."""
    rows, columns = np.divmod(np.arange(height * width)[:, None], width)
    return ((rows + steering.STEP_Y) % height * width + (columns + steering.STEP_X) % width).astype(
        np.int32
    )


@jit()
def forage(
    codes: np.ndarray,
    starts: np.ndarray,
    arities: np.ndarray,
    food: np.ndarray,
    ahead: np.ndarray,
    home: int,
    moments: np.ndarray,
) -> np.ndarray:
    """`seen[program, moment]` is (food eaten, cell, heading) after `moments[moment]` steps."""
    seen = np.empty((len(starts) - 1, len(moments), 3), np.int32)
    left = food.astype(np.uint8)
    emptied = np.empty(len(food) + 1, np.int32)
    for program in range(len(seen)):
        code = codes[starts[program] : starts[program + 1]]
        table = steering.compile_moves(code, arities, 1)
        node, cell, heading, eaten, step = len(code) - 1, home, 0, 0, 0
        for moment in range(len(moments)):
            while step < moments[moment]:
                facing = ahead[cell, heading]
                node = table[node, left[facing]]
                if code[node] == steering.MOVE:
                    cell = emptied[eaten] = facing
                    eaten += left[cell]
                    left[cell] = 0
                else:
                    heading = (heading + steering.TURNS[code[node]]) & 3
                step += 1
            seen[program, moment] = eaten, cell, heading
        for pellet in range(eaten):
            left[emptied[pellet]] = 1
    return seen
