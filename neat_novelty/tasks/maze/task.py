"""The maze tasks: how a robot's trial is scored.

With one goal, the behaviour is the final position, and the objective is 300 less the distance to
the goal. In the open maze, a robot is viable if it ends within 0 to 200 on both axes.

With two goals, the behaviour is the position at each third of the trial, and a robot is viable if
it reached the first goal. The objective is the number of goals reached, less the distance to the
next goal as a share of the maze's diagonal. Nothing tells the robot that it has reached the first
goal. Those three moments, that objective and the viable first population are our choices, and not
the paper's.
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
from neat_novelty.tasks.maze.plain import Maze
from neat_novelty.tasks.maze.reader import STEPS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BEST_OBJECTIVE = 300  # with one goal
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
    default_ini = "default.ini"
    paper_ini = "paper.ini"

    def __init__(self, maze: Maze) -> None:
        self._maze = maze
        self.settings = MazeSettings(maze.steps)
        # The behaviour's bounds are the viable square if there is one, and otherwise the box
        # around the maze. A robot may go outside them.
        low, high = maze.extent()
        high = np.maximum(high, low + 1)  # a maze with no walls may have no width
        self.behavior = {}
        for moment in self.moments:
            for axis, lowest, highest in zip("xy", low.tolist(), high.tolist()):
                bounds = (0.0, maze.viable_side) if maze.viable_side else (lowest, highest)
                self.behavior[f"{moment} {axis}"] = bounds

    @property
    def shape(self) -> NetworkShape:  # type: ignore[override]
        maze = self.maze
        goals = ("goal 1", "goal 2") if maze.two_radars else ("goal",)
        inputs = _RANGEFINDERS
        for goal in goals:
            inputs += tuple(f"{goal} {side}" for side in _SLICES)
        outputs = ("turn", "speed") if maze.direct_controls else ("steer", "accelerate")
        return NetworkShape(len(inputs), len(outputs), names=Names(inputs, outputs))

    @property
    def maze(self) -> Maze:
        """Return the maze with the settings applied. Each setting names a field of Maze."""
        return self._maze._replace(**self.settings)

    def evaluate_population(self, individuals: Sequence[Network], seeds: Sequence[int]) -> Outcomes:
        return self.outcomes(drive_all(self.maze, individuals, len(self.moments)))

    def outcomes(self, tracks: np.ndarray) -> Outcomes:
        """Score `tracks[robot, moment, field]`, whose fields are x, y, ..., goals reached."""
        positions = tracks[:, :, :2]
        ends = positions[:, -1]
        reached = tracks[:, -1, -1].astype(int)  # the last field, at the last moment
        # A robot that has reached n goals is measured from goals[n]. If it has reached them all,
        # n is past the end, and mode="clip" gives the last goal.
        next_goals = np.take(self._maze.goals, reached, axis=0, mode="clip")
        dx, dy = (next_goals - ends).T
        return Outcomes(
            behaviors=positions.reshape(len(tracks), len(self.behavior)),
            objectives=self.objective(np.hypot(dx, dy), reached),
            solved=reached == len(self._maze.goals),
            viable=self.viable(ends, reached),
        )

    def objective(self, distances: np.ndarray, reached: np.ndarray) -> np.ndarray:
        """Return each robot's objective, from its distance to the next goal and goals reached."""
        return _BEST_OBJECTIVE - distances

    def viable(self, ends: np.ndarray, reached: np.ndarray) -> np.ndarray:
        """Return whether each robot meets the minimal criterion. This maze has none."""
        return np.ones(len(ends), dtype=bool)

    def path(self, network: Network) -> np.ndarray:
        """Return the start, then the robot's position after each step until its trial ends."""
        maze = self.maze
        (track,) = drive_all(maze, [network], moments=maze.steps)
        reached = track[:, -1]  # a row of the track is x, y, ..., goals reached
        steps = np.count_nonzero(reached < len(maze.goals)) + 1  # with the step that arrives
        return np.vstack([maze.start, track[:steps, :2]])

    def configs(self, encoding: str) -> Mapping[str, Path]:
        folder = Path(__file__).parent
        return {"default": folder / self.default_ini, "paper": folder / self.paper_ini}

    def draw_behaviors(self, axes: Axes, behaviors: np.ndarray) -> None:
        from neat_novelty.tasks.maze.pictures import draw_ends

        draw_ends(axes, self.maze, behaviors[:, -2:])  # a behaviour ends with the final x and y

    def draw_champion(self, axes: Axes, champion: Network) -> None:
        from neat_novelty.tasks.maze.pictures import draw_route

        draw_route(axes, self.maze, self.path(champion))

    def draw(self, result: Result, folder: Path) -> list[Path]:
        from neat_novelty.tasks.maze.pictures import save_path

        return [save_path(self.maze, result, self.path(result.network), folder / "maze.png")]

    def animate(self, result: Result, folder: Path) -> list[Path]:
        from neat_novelty.tasks.maze.pictures import save_spread

        return [save_spread(self.maze, result, self.path(result.network), folder / "search.gif")]


class OpenMaze(MazeTask):
    """The minimal criterion is to end inside the square that the hard maze fills."""

    paper_ini = "paper-open.ini"

    def viable(self, ends: np.ndarray, reached: np.ndarray) -> np.ndarray:
        return (ends.min(axis=1) >= 0) & (ends.max(axis=1) <= self._maze.viable_side)


class TwoPointMaze(MazeTask):
    """Reach two goals in order. The minimal criterion is to reach the first."""

    evaluations = 100_000
    moments = ("early", "late", "final")
    default_ini = "default-two-point.ini"
    paper_ini = "paper-two-point.ini"

    def __init__(self, maze: Maze) -> None:
        super().__init__(maze)
        self.settings = TwoPointSettings(maze.steps)

    def objective(self, distances: np.ndarray, reached: np.ndarray) -> np.ndarray:
        """Count the goals reached, less the distance to the next as a share of the diagonal."""
        low, high = self._maze.extent()
        width, height = high - low
        diagonal = np.hypot(width, height)  # so a goal is worth more than any distance
        return reached - distances / diagonal

    def viable(self, ends: np.ndarray, reached: np.ndarray) -> np.ndarray:
        return reached > 0
