"""The maze tasks: what a robot's trial counts for.

With one goal, the behaviour is the final position, and the objective is 300 less the distance to
the goal. In the open maze, a robot is viable if it ends within 0 to 200 on both axes.

With two goals, the behaviour is the position at each third of the trial, and a robot is viable if
it reached the first. The objective is the number of goals reached, less the distance to the next
over the maze's diagonal. Nothing tells the robot that it has reached the first. Those three
moments, that objective and the viable first population are our choices, and not the paper's.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.base.settings import Settings, setting
from neat_novelty.method import Outcomes
from neat_novelty.networks.network import Network
from neat_novelty.networks.topology import Names
from neat_novelty.result import Result
from neat_novelty.task import BaseTask, NetworkShape
from neat_novelty.tasks.maze.compiled import drive_all
from neat_novelty.tasks.maze.plain import OUTPUTS, Maze, Scene
from neat_novelty.tasks.maze.reader import STEPS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_RANGEFINDERS = tuple(f"range {angle}" for angle in (-90, -45, 0, 45, 90, 180))
_SLICES = ("ahead", "right", "behind", "left")  # as drawn, with y downwards


@dataclass(frozen=True)
class MazeSettings(Settings):
    steps: int = setting(400, "A trial lasts this many steps.", STEPS.low, STEPS.high)
    fragile: bool = setting(False, "If true, the first collision ends the trial.")


@dataclass(frozen=True)
class TwoPointSettings(MazeSettings):
    direct_controls: bool = setting(
        True, "If true, the outputs set the speed and the turning rate. If false, they add to them."
    )
    two_radars: bool = setting(
        True, "If true, each goal has a radar. If false, one radar shows the next goal."
    )


class MazeTask(BaseTask[Network]):
    """Reach the goal. The behaviour is the final position."""

    evaluations = 250_000
    settings: MazeSettings
    moments: tuple[str, ...] = ("final",)  # when a behaviour's positions are taken, evenly spaced
    square = 0.0  # the side of the area in which a viable robot ends, if there is one
    config_files = ("default.ini", "paper.ini")

    def __init__(self, maze: Maze) -> None:
        self._maze = maze
        self.settings = MazeSettings(maze.steps)
        axes = list(zip("xy", self._bounds()))
        self.behavior = {f"{when} {axis}": span for when in self.moments for axis, span in axes}

    def _bounds(self) -> list[tuple[float, float]]:
        """Of x and of y: the map's own, or the viable square. A robot may stray beyond them."""
        low, high = self._maze.extent()
        spans = zip(low.tolist(), np.maximum(high, low + 1).tolist())
        return [(0.0, self.square)] * 2 if self.square else list(spans)

    @property
    def shape(self) -> NetworkShape:  # type: ignore[override]
        maze = self.maze
        goals = ("goal 1", "goal 2") if maze.two_radars else ("goal",)
        inputs = (*_RANGEFINDERS, *(f"{goal} {side}" for goal in goals for side in _SLICES))
        outputs = ("turn", "speed") if maze.direct_controls else ("steer", "accelerate")
        return NetworkShape(len(inputs), OUTPUTS, names=Names(inputs, outputs))

    @property
    def maze(self) -> Maze:
        return self._maze._replace(**self.settings)

    @property
    def scene(self) -> Scene:
        return Scene(self.maze, self.square)

    def evaluate_population(self, individuals: Sequence[Network], seeds: Sequence[int]) -> Outcomes:
        return self.outcomes(drive_all(self.maze, individuals, len(self.moments)))

    def outcomes(self, tracks: np.ndarray) -> Outcomes:
        """From [robot, moment, field of Robot], whichever simulator gave it."""
        goals = np.array(self._maze.goals)
        ends, reached = tracks[:, -1, :2], tracks[:, -1, -1].astype(int)
        distances = np.hypot(*(goals[np.minimum(reached, len(goals) - 1)] - ends).T)
        return Outcomes(
            tracks[:, :, :2].reshape(len(tracks), 2 * len(self.moments)),
            self.objective(distances, reached),
            reached == len(goals),
            self.viable(ends, reached),
        )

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

    def draw_champion(self, axes: Axes, champion: Network) -> None:
        from neat_novelty.tasks.maze.pictures import draw_route

        draw_route(axes, self.scene, self.path(champion))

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

    evaluations = 100_000
    moments = ("early", "late", "final")
    config_files = ("default-two-point.ini", "paper-two-point.ini")

    def __init__(self, maze: Maze) -> None:
        super().__init__(maze)
        self.settings = TwoPointSettings(maze.steps)

    def objective(self, distances: np.ndarray, reached: np.ndarray) -> np.ndarray:
        """Scaled by the maze's diagonal, so that a goal is worth more than any distance."""
        low, high = self._maze.extent()
        return reached - distances / np.hypot(*(high - low))

    def viable(self, ends: np.ndarray, reached: np.ndarray) -> np.ndarray:
        return reached > 0
