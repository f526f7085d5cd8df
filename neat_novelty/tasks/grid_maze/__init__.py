"""Grid mazes: a program must steer a robot to the goal, knowing only what lies straight ahead."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.base.jit import jit
from neat_novelty.base.settings import Settings, setting
from neat_novelty.plots import PALETTE
from neat_novelty.programs import steering
from neat_novelty.programs.program import Program
from neat_novelty.task import Outcome
from neat_novelty.tasks.grid_maze.maze import MAX_LENGTH, Maze, make_maze
from neat_novelty.tasks.grid_walk import GridWalk

if TYPE_CHECKING:
    from matplotlib.axes import Axes


PRIMITIVES = steering.walker_primitives(
    {"IfWallAhead": "wall_ahead", "IfGoalAhead": "goal_ahead"}, longest_sequence=2
)


@dataclass(frozen=True)
class GridMazeSettings(Settings):
    length: int = setting(40, "The shortest path to the goal has this many moves.", 1, MAX_LENGTH)
    maze: int = setting(5, "This number picks one of the mazes of that length.", 0, 1_000_000_000)
    steps: int = setting(200, "The robot may move or turn this many times.", 1, 100_000)


class GridMaze(GridWalk):
    """The robot starts facing east, and stops when it reaches the goal."""

    shape = PRIMITIVES
    evaluations = 50_000
    behavior = dict.fromkeys(("final x", "final y"))
    objective_name = "nearness to the goal"  # minus the straight-line distance
    settings: GridMazeSettings = GridMazeSettings()

    @property
    def maze(self) -> Maze:
        return make_maze(self.settings.length, self.settings.maze)

    def _navigate(self, programs: Sequence[Program], moments: np.ndarray) -> np.ndarray:
        codes, starts, arities = steering.pack(programs, PRIMITIVES)
        return navigate(codes, starts, arities, *self.maze, moments)

    def evaluate_population(
        self, individuals: Sequence[Program], seeds: Sequence[int]
    ) -> list[Outcome]:
        ends = self._navigate(individuals, np.array([self.settings.steps]))[:, 0, :2]
        distances = np.linalg.norm(ends - self.maze.goal, axis=1).tolist()
        return [Outcome(end, 0 - far, far == 0) for end, far in zip(ends.astype(float), distances)]

    def trace(self, program: Program) -> np.ndarray:
        """A row of (x, y, heading) for the start and each step, until the goal is reached."""
        path = self._navigate([program], np.arange(self.settings.steps + 1))[0]
        on_the_way = (path[:, :2] != self.maze.goal).any(axis=1)
        return path[: on_the_way.sum() + 1]

    def draw_grid(self, axes: Axes, trace: np.ndarray) -> None:
        self._draw_maze(axes)
        distance = np.linalg.norm(trace[-1, :2] - self.maze.goal)
        place = f"{distance:.1f} cells from the goal" if distance else "at the goal"
        axes.set_title(f"step {len(trace) - 1:,}: {place}")

    def draw_behaviors(self, axes: Axes, behaviors: np.ndarray) -> None:
        """The darker a cell, the more robots ended there, on a logarithmic scale."""
        counts = np.zeros(self.maze.walls.shape)
        np.add.at(counts, tuple(behaviors.astype(int).T[::-1]), 1)
        visited, most = np.ma.masked_equal(counts, 0), max(counts.max(), 1)
        axes.imshow(visited, "Blues", "log", vmin=0.1, vmax=most, interpolation="nearest")
        self._draw_maze(axes)

    def _draw_maze(self, axes: Axes) -> None:
        from matplotlib.colors import ListedColormap

        walls, start, goal = self.maze
        axes.imshow(walls, cmap=ListedColormap(["#ffffff00", "#444444"]), interpolation="nearest")
        axes.plot(*start, "o", markerfacecolor="white", markeredgecolor="black", markersize=8)
        axes.plot(*goal, "*", color=PALETTE[2], markersize=15)
        axes.set(xticks=[], yticks=[])


def make(name: str) -> GridMaze:
    return GridMaze()


@jit()
def navigate(
    codes: np.ndarray,
    starts: np.ndarray,
    arities: np.ndarray,
    walls: np.ndarray,
    start: tuple[int, int],
    goal: tuple[int, int],
    moments: np.ndarray,
) -> np.ndarray:
    """`seen[program, moment]` is (x, y, heading) after `moments[moment]` steps."""
    seen = np.empty((len(starts) - 1, len(moments), 3), np.int32)
    for program in range(len(seen)):
        code = codes[starts[program] : starts[program + 1]]
        table = steering.compile_moves(code, arities, 2)
        node, (x, y), heading, step = len(code) - 1, start, 0, 0
        for moment in range(len(moments)):
            while step < moments[moment] and (x, y) != goal:
                dx, dy = steering.STEP_X[heading], steering.STEP_Y[heading]
                forward = (goal[0] - x) * dx + (goal[1] - y) * dy
                sideways = (goal[0] - x) * dy - (goal[1] - y) * dx
                blocked = walls[y + dy, x + dx]
                node = table[node, blocked + 2 * (abs(sideways) <= forward)]
                if code[node] != steering.MOVE:
                    heading = (heading + steering.TURNS[code[node]]) & 3
                elif not blocked:
                    x, y = x + dx, y + dy
                step += 1
            seen[program, moment] = x, y, heading
    return seen
