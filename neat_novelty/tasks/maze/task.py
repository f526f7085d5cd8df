"""The maze tasks: what a robot's trial counts for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.base.settings import Settings, setting
from neat_novelty.networks.network import Network
from neat_novelty.result import Result
from neat_novelty.task import BaseTask, NetworkShape, Outcome
from neat_novelty.tasks.maze.compiled import drive_all
from neat_novelty.tasks.maze.plain import INPUTS, OUTPUTS, Maze, Scene
from neat_novelty.tasks.maze.reader import STEPS

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class MazeSettings(Settings):
    steps: int = setting(400, "the length of a trial", STEPS.low, STEPS.high)


class MazeTask(BaseTask[Network]):
    """Reach the goal. The behaviour is the final position."""

    shape = NetworkShape(INPUTS, OUTPUTS)
    evaluations = 250_000
    settings: MazeSettings
    moments = 1  # positions in a behaviour
    square = 0.0  # the side of the area in which a viable robot ends, if there is one
    config_files = ("default.ini", "paper.ini")

    def __init__(self, maze: Maze) -> None:
        self._maze = maze
        self.settings = MazeSettings(maze.steps)

    @property
    def maze(self) -> Maze:
        return self._maze._replace(steps=self.settings.steps)

    @property
    def scene(self) -> Scene:
        return Scene(self.maze, self.square)

    def evaluate_population(
        self, individuals: Sequence[Network], seeds: Sequence[int]
    ) -> list[Outcome]:
        return self.outcomes(drive_all(self.maze, individuals, self.moments))

    def outcomes(self, tracks: np.ndarray) -> list[Outcome]:
        """From [robot, moment, field of Robot], whichever simulator gave it."""
        goals = np.array(self._maze.goals)
        ends, reached = tracks[:, -1, :2], tracks[:, -1, -1].astype(int)
        distances = np.hypot(*(goals[np.minimum(reached, len(goals) - 1)] - ends).T)
        columns = (
            tracks[:, :, :2].reshape(len(tracks), 2 * self.moments),
            self.objective(distances, reached),
            reached == len(goals),
            self.viable(ends, reached),
        )
        return list(map(Outcome, *(column.tolist() for column in columns)))

    def objective(self, distances: np.ndarray, reached: np.ndarray) -> np.ndarray:
        return 300 - distances

    def viable(self, ends: np.ndarray, reached: np.ndarray) -> np.ndarray:
        return np.ones(len(ends), dtype=bool)

    def path(self, network: Network) -> np.ndarray:
        """The start, then the robot's position after each step until its trial ends."""
        maze = self.maze
        track = drive_all(maze, [network], maze.steps)[0]
        steps = np.count_nonzero(track[:, -1] < len(maze.goals)) + 1
        return np.vstack([maze.start, track[:steps, :2]])

    def configs(self, encoding: str) -> Mapping[str, Path]:
        paths = [Path(__file__).with_name(name) for name in self.config_files]
        return dict(zip(("default", "paper"), paths))

    def draw_behaviors(self, axes: Axes, behaviors: np.ndarray) -> None:
        from neat_novelty.tasks.maze.pictures import draw_ends

        draw_ends(axes, self.scene, behaviors[:, -2:])

    def draw(self, result: Result, folder: Path) -> list[Path]:
        from neat_novelty.tasks.maze.pictures import save_path

        return [save_path(self.scene, result, self.path(result.network), folder / "maze.png")]

    def animate(self, result: Result, folder: Path) -> list[Path]:
        from neat_novelty.tasks.maze.pictures import save_spread

        return [save_spread(self.scene, result, self.path(result.network), folder / "search.gif")]


class OpenMaze(MazeTask):
    """The minimal criterion is to end inside the square that the hard maze fills."""

    square = 200.0
    config_files = ("default.ini", "paper-open.ini")

    def viable(self, ends: np.ndarray, reached: np.ndarray) -> np.ndarray:
        return (ends.min(axis=1) >= 0) & (ends.max(axis=1) <= self.square)


class TwoPointMaze(MazeTask):
    """Reach two goals in order. The minimal criterion is to reach the first."""

    moments = 3
    config_files = ("default-two-point.ini", "paper-two-point.ini")

    def objective(self, distances: np.ndarray, reached: np.ndarray) -> np.ndarray:
        """Scaled by the maze's diagonal, so that a goal is worth more than any distance."""
        corners = np.reshape(self._maze.walls, (-1, 2))
        return reached - distances / np.hypot(*np.ptp(corners, axis=0))

    def viable(self, ends: np.ndarray, reached: np.ndarray) -> np.ndarray:
        return reached > 0
