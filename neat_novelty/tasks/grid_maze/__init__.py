"""Grid mazes: a program must steer a robot to the goal, knowing only what lies straight ahead."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.base.settings import Settings, setting
from neat_novelty.programs.compiled import pack
from neat_novelty.programs.program import Program
from neat_novelty.result import Result
from neat_novelty.task import BaseTask, Outcome
from neat_novelty.tasks.grid_maze.maze import MAX_LENGTH, Maze, make_maze
from neat_novelty.tasks.grid_maze.simulator import PRIMITIVES, navigate

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class GridMazeSettings(Settings):
    length: int = setting(40, "the moves in the shortest path", 1, MAX_LENGTH)
    maze: int = setting(5, "which maze of that length", 0, 1_000_000_000)
    steps: int = setting(200, "the moves and turns in a trial", 1, 100_000)


class GridMaze(BaseTask[Program]):
    shape = PRIMITIVES
    encodings = ("gp",)
    evaluations = 50_000
    behavior = dict.fromkeys(("final x", "final y"))
    objective_name = "nearness to the goal"  # minus the straight-line distance
    settings: GridMazeSettings = GridMazeSettings()

    @property
    def maze(self) -> Maze:
        return make_maze(self.settings.length, self.settings.maze)

    def _navigate(self, programs: Sequence[Program], moments: np.ndarray) -> np.ndarray:
        codes, starts, arities = pack(programs, PRIMITIVES)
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

    def measure(self, champion: Program) -> dict[str, float]:
        return {"steps": len(self.trace(champion)) - 1}

    def draw_behaviors(self, axes: Axes, behaviors: np.ndarray) -> None:
        from neat_novelty.tasks.grid_maze.pictures import draw_ends

        draw_ends(axes, self.maze, behaviors)

    def draw(self, result: Result, folder: Path) -> list[Path]:
        from neat_novelty.tasks.grid_maze.pictures import maze_walk

        return [maze_walk(self.maze, self.trace(result.program)).save(folder / "path.png")]

    def animate(self, result: Result, folder: Path) -> list[Path]:
        from neat_novelty.tasks.grid_maze.pictures import maze_walk

        return [maze_walk(self.maze, self.trace(result.program)).animate(folder / "path.gif")]


def make(name: str) -> GridMaze:
    return GridMaze()
