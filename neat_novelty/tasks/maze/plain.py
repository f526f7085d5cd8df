"""The plain simulator: one robot, a step at a time. It is the definition that the fast one obeys.

Angles are in degrees, from the x axis towards the y axis. `register_jitable` leaves a function as
it is, and lets compiled.py compile it too.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

RADIUS = 8.0
RANGE = 100.0
LIMIT = 3.0  # of the speed and of the turning rate
SLICES = 4  # of a radar
INPUTS, OUTPUTS = 10, 2  # with one radar
_HALF = math.sqrt(0.5)
# The cosine and sine of -90, -45, 0, 45, 90 and 180 degrees.
RAYS = ((0.0, -1.0), (_HALF, -_HALF), (1.0, 0.0), (_HALF, _HALF), (0.0, 1.0), (-1.0, 0.0))


class Maze(NamedTuple):
    walls: Any  # rows of x1, y1, x2, y2, none of zero length
    start: tuple[float, float]
    goals: Any  # rows of x, y, to be reached in order
    heading: float = 0.0
    steps: int = 400
    goal_radius: float = 5.0
    direct_controls: bool = False  # the outputs set the speed and turning rate, or else add to them
    two_radars: bool = False  # for the first and the last goal, or else one for the next goal
    fragile: bool = False  # the first collision ends the trial

    def extent(self) -> tuple[np.ndarray, np.ndarray]:
        """The lowest and the highest corner of the box around the walls, start and goals."""
        corners = np.vstack([np.reshape(self.walls, (-1, 2)), self.start, self.goals])
        return corners.min(axis=0), corners.max(axis=0)


class Scene(NamedTuple):
    """What a picture of a maze shows."""

    maze: Maze
    square: float = 0.0  # the side of the area in which a viable robot ends, if there is one


class Robot(NamedTuple):
    x: float
    y: float
    heading: float
    speed: float = 0.0
    turning: float = 0.0
    reached: int = 0  # goals


def drive(maze: Maze, activate: Callable[[list[float]], Sequence[float]]) -> list[Robot]:
    """The robot after each step. It stops at the last goal, or where it crashes."""
    robot, path, crashed = Robot(*maze.start, maze.heading), [], False
    for _ in range(maze.steps):
        if robot.reached < len(maze.goals) and not crashed:
            before, robot = robot, move(maze, robot, activate(sense(maze, robot)))
            crashed = maze.fragile and advance(maze, before, robot.speed)[2]
        path.append(robot)
    return path


@register_jitable
def sense(maze: Maze, robot: Robot) -> list[float]:
    """Six rangefinders, then each radar's four slices, centred on 0, 90, 180 and 270 degrees."""
    cos, sin = math.cos(math.radians(robot.heading)), math.sin(math.radians(robot.heading))
    inputs = [0.0] * (INPUTS + SLICES * maze.two_radars)
    for i, (ahead, aside) in enumerate(RAYS):
        dx, dy = ahead * cos - aside * sin, ahead * sin + aside * cos
        inputs[i] = rangefinder(maze, robot.x, robot.y, dx, dy) / RANGE
    inputs[len(RAYS) + radar(robot, maze.goals[0 if maze.two_radars else robot.reached])] = 1.0
    if maze.two_radars:
        inputs[INPUTS + radar(robot, maze.goals[-1])] = 1.0
    return inputs


@register_jitable
def radar(robot: Robot, goal: Sequence[float]) -> int:
    """The slice that holds the goal."""
    bearing = math.degrees(math.atan2(goal[1] - robot.y, goal[0] - robot.x)) - robot.heading
    return math.floor((bearing + 45) / 90) % SLICES


@register_jitable
def rangefinder(maze: Maze, x: float, y: float, dx: float, dy: float) -> float:
    """How far a ray from (x, y) goes in the direction (dx, dy) before it meets a wall."""
    nearest = RANGE
    for x1, y1, x2, y2 in maze.walls:
        side1, side2 = dx * (y1 - y) - dy * (x1 - x), dx * (y2 - y) - dy * (x2 - x)
        if side1 * side2 <= 0 and side1 != side2:  # the ray's line passes between the wall's ends
            distance = ((x1 - x) * (y2 - y) - (y1 - y) * (x2 - x)) / (side2 - side1)
            if 0 < distance < nearest:
                nearest = distance
    return nearest


@register_jitable
def move(maze: Maze, robot: Robot, outputs: Sequence[float]) -> Robot:
    """The robot one step on. It moves along the heading that it had before turning."""
    steer, push = clamp(outputs[0], 0.0, 1.0), clamp(outputs[1], 0.0, 1.0)
    turning, speed = controlled(maze.direct_controls, steer, push, robot.turning, robot.speed)
    x, y, _ = advance(maze, robot, speed)
    goal = maze.goals[robot.reached]
    arrived = within(goal[0] - x, goal[1] - y, maze.goal_radius)
    return Robot(x, y, robot.heading + turning, speed, turning, robot.reached + arrived)


@register_jitable
def advance(maze: Maze, robot: Robot, speed: float) -> tuple[float, float, bool]:
    """Where the robot gets to at this speed, and whether a wall held it where it was."""
    x = robot.x + speed * math.cos(math.radians(robot.heading))
    y = robot.y + speed * math.sin(math.radians(robot.heading))
    for wall in maze.walls:
        if touches(wall, x, y):
            return robot.x, robot.y, True
    return x, y, False


@register_jitable
def controlled(
    direct: bool, steer: float, push: float, turning: float, speed: float
) -> tuple[float, float]:
    """The new turning rate and speed, for outputs within 0..1. Direct controls cannot reverse."""
    if direct:
        return 2 * LIMIT * (steer - 0.5), LIMIT * push
    return clamp(turning + (steer - 0.5), -LIMIT, LIMIT), clamp(speed + (push - 0.5), -LIMIT, LIMIT)


@register_jitable
def touches(wall: Sequence[float], x: float, y: float) -> bool:
    """Whether a robot at (x, y) overlaps the wall."""
    x1, y1, x2, y2 = wall
    dx, dy = x2 - x1, y2 - y1
    along = clamp(((x - x1) * dx + (y - y1) * dy) / (dx * dx + dy * dy), 0.0, 1.0)
    return within(x - x1 - along * dx, y - y1 - along * dy, RADIUS)


@register_jitable
def within(dx: float, dy: float, radius: float) -> bool:
    return dx * dx + dy * dy < radius * radius


@register_jitable
def clamp(value: float, low: float, high: float) -> float:
    """The value held within its bounds. NaN, which an unbounded network can give, becomes `low`."""
    value = value if value > low else low
    return value if value < high else high
