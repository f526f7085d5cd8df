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
from neat_novelty.tasks.grid_walk import GridWalk, draw_cells

if TYPE_CHECKING:
    from matplotlib.axes import Axes


PRIMITIVES = steering.walker_primitives(
    {"IfWallAhead": "wall_ahead", "IfGoalAhead": "goal_ahead"}, longest_sequence=2
)
_SENSORS = 2  # the number of conditions in PRIMITIVES


@dataclass(frozen=True)
class GridMazeSettings(Settings):
    length: int = setting(40, "The shortest path to the goal has this many moves.", 1, MAX_LENGTH)
    maze: int = setting(5, "This number picks one of the mazes of that length.", 0, 1_000_000_000)
    steps: int = setting(200, "The robot may move or turn this many times.", 1, 100_000)


class GridMaze(GridWalk):
    """The robot starts facing east, and stops when it reaches the goal."""

    shape = PRIMITIVES
    evaluations = 50_000
    behavior = {"final x": None, "final y": None}
    objective_name = "nearness to the goal"  # minus the straight-line distance
    settings: GridMazeSettings = GridMazeSettings()

    @property
    def maze(self) -> Maze:
        return make_maze(self.settings.length, self.settings.maze)

    def _navigate(self, programs: Sequence[Program], moments: np.ndarray) -> np.ndarray:
        """Return each program's (x, y, heading) after each number of steps in `moments`."""
        codes, starts, arities = steering.pack(programs, PRIMITIVES)
        return navigate(codes, starts, arities, *self.maze, moments)

    def evaluate_population(
        self, individuals: Sequence[Program], seeds: Sequence[int]
    ) -> list[Outcome]:
        states = self._navigate(individuals, np.array([self.settings.steps]))
        ends = states[:, -1, :2].astype(float)  # each robot's final x, y
        distances = np.linalg.norm(ends - self.maze.goal, axis=1).tolist()
        # Subtracting from 0 makes a solver's objective 0.0, where negating would make it -0.0.
        return [
            Outcome(end, 0 - distance, solved=distance == 0)
            for end, distance in zip(ends, distances)
        ]

    def trace(self, program: Program) -> np.ndarray:
        """Return a row of (x, y, heading) for the start and each step, until the goal."""
        (path,) = self._navigate([program], np.arange(self.settings.steps + 1))
        # The robot stays at the goal once it arrives. Keep the rows before that, and the arrival.
        off_goal = (path[:, :2] != self.maze.goal).any(axis=1)
        return path[: np.count_nonzero(off_goal) + 1]

    def draw_grid(self, axes: Axes, trace: np.ndarray) -> None:
        self._draw_maze(axes)
        distance = np.linalg.norm(trace[-1, :2] - self.maze.goal)  # from the last x, y
        status = f"{distance:.1f} cells from the goal" if distance else "at the goal"
        axes.set_title(f"step {len(trace) - 1:,}: {status}")

    def draw_behaviors(self, axes: Axes, behaviors: np.ndarray) -> None:
        """Shade each cell by how many robots ended there, on a logarithmic scale."""
        x, y = behaviors.astype(int).T
        counts = np.zeros(self.maze.walls.shape)
        np.add.at(counts, (y, x), 1)  # unlike +=, this counts a cell each time that it occurs
        visited = np.ma.masked_equal(counts, 0)  # masked cells are left blank
        axes.imshow(
            visited, "Blues", "log", vmin=0.1, vmax=max(counts.max(), 1), interpolation="nearest"
        )
        self._draw_maze(axes)

    def _draw_maze(self, axes: Axes) -> None:
        walls, start, goal = self.maze
        draw_cells(axes, walls, ["#ffffff00", "#444444"], start)  # a clear floor and grey walls
        axes.plot(*goal, "*", color=PALETTE[2], markersize=15)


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
    """Run each program in the maze. Program i is `codes[starts[i]:starts[i + 1]]`.

    In the result, `states[program, moment]` is (x, y, heading) after `moments[moment]` steps.
    """
    goal_x, goal_y = goal
    states = np.empty((len(starts) - 1, len(moments), 3), np.int32)
    for program in range(len(states)):
        code = codes[starts[program] : starts[program + 1]]
        # next_action[node, readings] is the Left, Right or Move node that runs after this node.
        next_action = steering.compile_moves(code, arities, _SENSORS)
        node = len(code) - 1  # start at the last node, so that the program's first action is next
        x, y = start
        heading = 0
        step = 0
        for moment in range(len(moments)):
            while step < moments[moment] and (x, y) != goal:
                dx = steering.STEP_X[heading]
                dy = steering.STEP_Y[heading]
                wall_ahead = walls[y + dy, x + dx]

                # Split the way to the goal into its parts along and across the heading. The goal
                # counts as ahead if it is within 45 degrees of the heading.
                forward = (goal_x - x) * dx + (goal_y - y) * dy
                sideways = (goal_x - x) * dy - (goal_y - y) * dx
                goal_ahead = abs(sideways) <= forward

                readings = int(wall_ahead) + 2 * int(goal_ahead)  # a bit for each sensor
                node = next_action[node, readings]
                if code[node] != steering.MOVE:
                    heading = (heading + steering.TURNS[code[node]]) % 4
                elif not wall_ahead:
                    x += dx
                    y += dy
                step += 1
            states[program, moment] = x, y, heading
    return states
