"""The artificial ant: a program must eat a trail of food that has gaps."""

from __future__ import annotations

import math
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
from neat_novelty.tasks.grid_walk import GridWalk, draw_cells

if TYPE_CHECKING:
    from matplotlib.axes import Axes


PRIMITIVES = steering.walker_primitives({"IfFoodAhead": "food_ahead"}, longest_sequence=3)
_SENSORS = 1  # the number of conditions in PRIMITIVES
MAX_STEPS = 1_000_000
_MAX_LINES = 1_500  # in the picture of behaviours
_EATEN, _UNEATEN = range(1, 3)  # a pellet's colour in the picture of the grid; 0 is an empty cell


@dataclass(frozen=True)
class AntSettings(Settings):
    # Koza's own program needs 545 steps on Santa Fe. A longer trail gets more by default.
    steps: int = setting(600, "The ant may move or turn this many times.", 1, MAX_STEPS)
    samples: int = setting(8, "The behaviour records the food eaten at this many moments.", 1, 100)


class Ant(GridWalk):
    """The ant starts facing east, on a grid that wraps round at its edges."""

    evaluations = 200_000
    objective_name = "food eaten"
    shape = PRIMITIVES
    settings: AntSettings

    def __init__(self, food: np.ndarray, steps: int, start: tuple[int, int] = (0, 0)) -> None:
        """`food[row, column]` is true at each pellet, and `start` is a (row, column)."""
        self.food = food
        self.pellets = int(food.sum())
        self.settings = AntSettings(steps)
        # `forage` numbers the cells row by row, so a cell is row * width + column.
        self._start_cell = int(np.ravel_multi_index(start, food.shape))
        self._ahead = find_cells_ahead(*food.shape)

    def _forage(self, programs: Sequence[Program], moments: np.ndarray) -> np.ndarray:
        """Return each program's (food eaten, cell, heading) after each step count in `moments`."""
        codes, starts, arities = steering.pack(programs, PRIMITIVES)
        food = self.food.ravel()
        return forage(codes, starts, arities, food, self._ahead, self._start_cell, moments)

    def evaluate_population(
        self, individuals: Sequence[Program], seeds: Sequence[int]
    ) -> list[Outcome]:
        """Score each program by the food that it eats. Its behaviour is that count over time."""
        samples = self.settings.samples
        moments = np.arange(1, samples + 1) * self.settings.steps // samples  # evenly spaced steps
        # A state begins with the food eaten. Keep only that, as `eaten[program, moment]`.
        eaten = self._forage(individuals, moments)[:, :, 0].astype(float)
        totals = eaten[:, -1].tolist()
        return [
            Outcome(behavior, total, solved=total == self.pellets)
            for behavior, total in zip(eaten, totals)
        ]

    def trace(self, program: Program) -> np.ndarray:
        """Return (x, y, heading, food eaten) at the start and each step, until all is eaten."""
        (states,) = self._forage([program], np.arange(self.settings.steps + 1))
        eaten, cells, headings = states.T
        y, x = np.unravel_index(cells, self.food.shape)
        last_step = np.searchsorted(eaten, self.pellets)  # the first step with every pellet eaten
        return np.column_stack([x, y, headings, eaten])[: last_step + 1]

    def configs(self, encoding: str) -> Mapping[str, Path]:
        return {"default": Path(__file__).with_name("default.ini")}

    def draw_grid(self, axes: Axes, trace: np.ndarray) -> None:
        """Draw the trail, on which a pellet is green until it is eaten, and then pale."""
        x, y, _, eaten = trace.T
        meals = np.flatnonzero(np.diff(eaten)) + 1  # the steps at which the count rose
        cells = np.where(self.food, _UNEATEN, 0)
        cells[y[meals], x[meals]] = _EATEN  # the cell that the ant was on at each of those steps
        draw_cells(axes, cells, ["white", "#d3e8dd", PALETTE[2]], start=(x[0], y[0]))
        axes.set_title(f"step {len(trace) - 1:,}: {len(meals):,} of {self.pellets:,} pellets eaten")

    def draw_behaviors(self, axes: Axes, behaviors: np.ndarray) -> None:
        """Plot food eaten by step, for each distinct behaviour or for an even sample of them."""
        from matplotlib.collections import LineCollection

        # np.unique sorts rows by their first column, so put the final count in that column.
        ascending = np.unique(np.fliplr(behaviors), axis=0)
        distinct = np.flip(ascending)  # the columns are in order again, and the best row is first
        stride = math.ceil(len(distinct) / _MAX_LINES)
        steps = self.settings.steps
        moments = np.linspace(0, steps, behaviors.shape[1] + 1)
        lines = [np.column_stack([moments, [0, *eaten]]) for eaten in distinct[::stride]]
        alpha = float(np.clip(40 / len(lines), 0.15, 0.9))  # the more lines, the fainter each is
        axes.add_collection(LineCollection(lines, colors=PALETTE[0], linewidths=0.7, alpha=alpha))
        axes.axhline(self.pellets, color=PALETTE[2], linestyle="--", linewidth=1)
        axes.set(xlim=(0, steps), ylim=(0, self.pellets * 1.04), xlabel="step", ylabel="food eaten")


def make(name: str) -> Ant:
    if name == "ant-los-altos":
        return Ant(los_altos(), steps=3_000)
    return Ant(santa_fe(), steps=600)


def from_text(text: str, source: str) -> Ant:
    """Return the task for a trail file's text. `source` names the file in errors."""
    food, start = parse_trail(text, source)
    # A larger grid or more food gets more steps. These numbers give the Santa Fe trail its usual
    # 600 steps, and Los Altos its usual 3,000.
    steps = max(600, food.size * 3 // 10, 6 * int(food.sum()))
    return Ant(food, min(steps, MAX_STEPS), start)


def find_cells_ahead(height: int, width: int) -> np.ndarray:
    """Return the table `ahead[cell, heading]`, where a cell is row * width + column."""
    # Adding the four headings' steps to a column of n cells broadcasts to an n x 4 table.
    cells = np.arange(height * width).reshape(-1, 1)
    rows, columns = np.divmod(cells, width)
    next_rows = (rows + steering.STEP_Y) % height
    next_columns = (columns + steering.STEP_X) % width
    return (next_rows * width + next_columns).astype(np.int32)


@jit()
def forage(
    codes: np.ndarray,
    starts: np.ndarray,
    arities: np.ndarray,
    food: np.ndarray,
    ahead: np.ndarray,
    start_cell: int,
    moments: np.ndarray,
) -> np.ndarray:
    """Run each program on the trail. Program i is `codes[starts[i]:starts[i + 1]]`.

    In the result, `states[program, moment]` is (food eaten, cell, heading) after
    `moments[moment]` steps.
    """
    states = np.empty((len(starts) - 1, len(moments), 3), np.int32)
    pellets = food.astype(np.uint8)  # 1 in a cell that has food, and otherwise 0
    eaten_cells = np.empty(len(food) + 1, np.int32)
    for program in range(len(states)):
        code = codes[starts[program] : starts[program + 1]]
        # next_action[node, reading] is the Left, Right or Move node that runs after this node.
        next_action = steering.compile_moves(code, arities, _SENSORS)
        node = len(code) - 1  # start at the last node, so that the program's first action is next
        cell = start_cell
        heading = 0
        eaten = 0
        step = 0
        for moment in range(len(moments)):
            while step < moments[moment]:
                cell_ahead = ahead[cell, heading]
                node = next_action[node, pellets[cell_ahead]]
                if code[node] == steering.MOVE:
                    cell = cell_ahead
                    # Note the cell. If it is empty, `eaten` stays put and the note is overwritten.
                    eaten_cells[eaten] = cell
                    eaten += pellets[cell]
                    pellets[cell] = 0
                else:
                    heading = (heading + steering.TURNS[code[node]]) % 4
                step += 1
            states[program, moment] = eaten, cell, heading

        # Put the food back for the next program, which is quicker than copying the grid.
        for meal in range(eaten):
            pellets[eaten_cells[meal]] = 1
    return states
