"""The plain simulator: one robot, a step at a time. The fast simulator must give the same paths.

Angles are in degrees, from the x axis towards the y axis. `register_jitable` leaves a function as
it is, and lets compiled.py compile it too.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

RADIUS = 8.0  # of the robot
RANGE = 100.0  # of a rangefinder
LIMIT = 3.0  # of the speed and of the turning rate
SLICES = 4  # of a radar
INPUTS = 10  # with one radar
OUTPUTS = 2
SQRT_HALF = math.sqrt(0.5)
# Each rangefinder's direction is (how far ahead, how far to the right).
RAYS = (
    (0.0, -1.0),  # -90 degrees
    (SQRT_HALF, -SQRT_HALF),  # -45
    (1.0, 0.0),  # 0
    (SQRT_HALF, SQRT_HALF),  # 45
    (0.0, 1.0),  # 90
    (-1.0, 0.0),  # 180
)


class Maze(NamedTuple):
    walls: Any  # rows of x1, y1, x2, y2, none of zero length
    start: tuple[float, float]
    goals: Any  # rows of x, y, to be reached in order
    heading: float = 0.0
    steps: int = 400
    goal_radius: float = 5.0
    direct_controls: bool = False  # the outputs set the speed and turning rate; if false, they add
    two_radars: bool = False  # for the first and last goals; if false, one radar shows the next
    fragile: bool = False  # the first collision ends the trial
    viable_side: float = 0.0  # a viable robot ends with x and y from 0 to this; 0 means no limit

    def extent(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the lowest and the highest corner of the box around the walls, start and goals."""
        corners = np.vstack([np.reshape(self.walls, (-1, 2)), self.start, self.goals])
        return corners.min(axis=0), corners.max(axis=0)


class Robot(NamedTuple):
    x: float
    y: float
    heading: float
    speed: float = 0.0
    turning: float = 0.0  # degrees a step
    reached: int = 0  # the number of goals reached so far


def drive(maze: Maze, activate: Callable[[list[float]], Sequence[float]]) -> list[Robot]:
    """Return the robot after each step. It stops at the last goal, or where it crashes."""
    robot = Robot(*maze.start, maze.heading)
    crashed = False
    path = []
    for _ in range(maze.steps):
        if robot.reached < len(maze.goals) and not crashed:
            outputs = activate(sense(maze, robot))
            robot, crashed = move(maze, robot, outputs)
        path.append(robot)
    return path


@register_jitable
def sense(maze: Maze, robot: Robot) -> list[float]:
    """Return the network's inputs: six rangefinders, then each radar's four slices."""
    input_count = INPUTS + SLICES if maze.two_radars else INPUTS
    inputs = [0.0] * input_count
    cos, sin = direction(robot)
    for index, (ahead, right) in enumerate(RAYS):
        # Rotate the ray by the robot's heading.
        dx = ahead * cos - right * sin
        dy = ahead * sin + right * cos
        inputs[index] = rangefinder(maze, robot.x, robot.y, dx, dy) / RANGE

    # A single radar shows the next goal. Two radars show the first goal and the last. Each radar
    # puts a 1 in the input for the slice that holds its goal.
    goal = maze.goals[0 if maze.two_radars else robot.reached]
    inputs[len(RAYS) + radar_slice(robot, goal)] = 1.0
    if maze.two_radars:
        inputs[INPUTS + radar_slice(robot, maze.goals[-1])] = 1.0
    return inputs


@register_jitable
def direction(robot: Robot) -> tuple[float, float]:
    """Return the cosine and the sine of the robot's heading."""
    angle = math.radians(robot.heading)
    return math.cos(angle), math.sin(angle)


@register_jitable
def radar_slice(robot: Robot, goal: Sequence[float]) -> int:
    """Return the slice that holds the goal. Slices 0 to 3 are centred on 0, 90, 180 and 270°."""
    angle = math.atan2(goal[1] - robot.y, goal[0] - robot.x)  # the goal is (x, y)
    bearing = math.degrees(angle) - robot.heading
    return math.floor((bearing + 45) / 90) % SLICES


@register_jitable
def rangefinder(maze: Maze, x: float, y: float, dx: float, dy: float) -> float:
    """Return how far a ray from (x, y) goes in the direction (dx, dy) before it meets a wall."""
    nearest = RANGE
    for x1, y1, x2, y2 in maze.walls:
        # The sign of a cross product tells which side of the ray's line an end of the wall is on.
        side1 = dx * (y1 - y) - dy * (x1 - x)
        side2 = dx * (y2 - y) - dy * (x2 - x)
        if side1 * side2 <= 0 and side1 != side2:  # the line passes between the wall's ends
            # For ends a and b, measured from (x, y), this is cross(a, b) / cross(ray, b - a).
            distance = ((x1 - x) * (y2 - y) - (y1 - y) * (x2 - x)) / (side2 - side1)
            if 0 < distance < nearest:
                nearest = distance
    return nearest


@register_jitable
def move(maze: Maze, robot: Robot, outputs: Sequence[float]) -> tuple[Robot, bool]:
    """Return the robot one step on, and whether it crashed.

    It moves along the heading that it had before turning, unless a wall is in the way. Meeting a
    wall counts as a crash only in a fragile maze.
    """
    steer = clamp(outputs[0], 0.0, 1.0)
    push = clamp(outputs[1], 0.0, 1.0)
    turning, speed = apply_controls(maze.direct_controls, steer, push, robot.turning, robot.speed)

    cos, sin = direction(robot)
    x = robot.x + speed * cos
    y = robot.y + speed * sin
    crashed = False
    for wall in maze.walls:
        if touches(wall, x, y):
            x = robot.x
            y = robot.y
            crashed = maze.fragile
            break

    reached = robot.reached
    goal_x, goal_y = maze.goals[reached]
    if within(goal_x - x, goal_y - y, maze.goal_radius):
        reached += 1
    return Robot(x, y, robot.heading + turning, speed, turning, reached), crashed


@register_jitable
def apply_controls(
    direct: bool, steer: float, push: float, turning: float, speed: float
) -> tuple[float, float]:
    """Return the new turning rate and speed. `steer` and `push` are from 0 to 1."""
    if direct:  # the turning rate is from -LIMIT to LIMIT, and the speed from 0 to LIMIT
        return 2 * LIMIT * (steer - 0.5), LIMIT * push
    turning += steer - 0.5
    speed += push - 0.5
    return clamp(turning, -LIMIT, LIMIT), clamp(speed, -LIMIT, LIMIT)


@register_jitable
def touches(wall: Sequence[float], x: float, y: float) -> bool:
    """Return whether a robot at (x, y) overlaps the wall."""
    x1, y1, x2, y2 = wall
    dx = x2 - x1
    dy = y2 - y1
    # The wall's nearest point is this share of the way along it.
    share = ((x - x1) * dx + (y - y1) * dy) / (dx * dx + dy * dy)
    share = clamp(share, 0.0, 1.0)
    return within(x - x1 - share * dx, y - y1 - share * dy, RADIUS)


@register_jitable
def within(dx: float, dy: float, radius: float) -> bool:
    """Return whether the vector (dx, dy) is shorter than the radius."""
    return dx * dx + dy * dy < radius * radius


@register_jitable
def clamp(value: float, low: float, high: float) -> float:
    """Hold a value within its bounds. NaN, which an unbounded network can give, becomes `low`."""
    value = value if value > low else low
    return value if value < high else high
