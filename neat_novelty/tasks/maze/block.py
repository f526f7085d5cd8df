"""The fast simulator: a block of robots stepped together, in loops that the compiler vectorises.

Every innermost loop runs over the block's lanes, a robot in each, and has no branch. One flat array
holds a row of lanes for each quantity, at a constant offset, which shows the compiler that rows
never overlap. Lanes never mix and nothing is reordered (no fastmath), so a robot's path does not
depend on its neighbours.
"""

import math
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from neat_novelty.base.jit import jit
from neat_novelty.networks import opcodes as op
from neat_novelty.networks.compiled import next_step
from neat_novelty.networks.packed import Packed
from neat_novelty.tasks.maze.branchless import cos_sin, sigmoid
from neat_novelty.tasks.maze.plain import (
    INPUTS,
    RADIUS,
    RANGE,
    SLICES,
    Maze,
    clamp,
    controlled,
    within,
)

LANES = 32
MOST_NODES = 64  # weights are dense, so a block's cost grows as the square of its nodes
MOST_INPUTS = INPUTS + SLICES
ROWS = 17 + MOST_INPUTS
# The first six rows are a Robot's fields.
X, Y, HEADING, SPEED, TURNING, REACHED, COS, SIN = range(0, 8 * LANES, LANES)
GOAL_X, GOAL_Y, NEW_X, NEW_Y, GAP, TOTAL, STEER, PUSH = range(8 * LANES, 16 * LANES, LANES)
SENSORS = 16 * LANES
M90, M45, AHEAD, P45, P90, BEHIND, RADAR = range(SENSORS, SENSORS + 7 * LANES, LANES)
SECOND_RADAR = RADAR + SLICES * LANES
CRASHED = (ROWS - 1) * LANES
BIAS, RESPONSE = MOST_INPUTS * LANES, (MOST_INPUTS + 1) * LANES

_part = register_jitable(error_model="numpy")


class Brains(NamedTuple):
    """A block's networks. Row n is each lane's n-th node, in that network's own order."""

    own: np.ndarray  # [node]: rows of lanes for the weight of each input, the bias and the response
    between: np.ndarray  # [node, source node, lane]: weights, 0 where there is no link
    linked: np.ndarray  # [node, source node]: whether any lane has that link
    outputs: np.ndarray  # [output, lane]: its node
    values: np.ndarray  # [node, lane]
    previous: np.ndarray  # what nodes read: `values` itself, or last step's copy if recurrent
    recurrent: bool
    inputs: int


@jit(error_model="numpy", nogil=True)
def drive_block(maze: Maze, packed: Packed, robots: np.ndarray, tracks: np.ndarray) -> None:
    """Fill `tracks[robot]` as `drive_one` does, for up to LANES networks of one kind."""
    brains = load(packed, robots)
    s = np.zeros(ROWS * LANES)
    for i in range(LANES):
        s[X + i], s[Y + i], s[HEADING + i] = maze.start[0], maze.start[1], maze.heading
    moments = tracks.shape[1]
    for moment in range(moments):
        for _ in range(maze.steps * moment // moments, maze.steps * (moment + 1) // moments):
            sense(s, maze.walls, maze.goals, maze.two_radars)
            think(s, brains)
            move(s, maze.walls, len(maze.goals), maze.goal_radius, maze.direct_controls)
            if maze.fragile:
                for i in range(LANES):
                    s[CRASHED + i] = 0.0 if s[GAP + i] >= RADIUS * RADIUS else 1.0
        for i in range(len(robots)):
            for field in range(tracks.shape[2]):
                tracks[robots[i], moment, field] = s[field * LANES + i]


@jit(nogil=True)
def block_sizes(packed: Packed) -> np.ndarray:
    """Each network's nodes; or 0 if it is too large for a block, or not all sigmoids of sums."""
    sizes = np.zeros(len(packed.code_starts), np.int64)
    code = packed.code
    for robot in range(len(sizes)):
        start = packed.code_starts[robot]
        at, nodes = start + op.FIRST_STEP, code[start + op.STEP_COUNT]
        fits = nodes <= MOST_NODES
        for _ in range(nodes):
            fits &= code[at + op.ACTIVATION] == op.SIGMOID and code[at + op.AGGREGATION] == op.SUM
            at = next_step(code, at)
        sizes[robot] = nodes if fits else 0
    return sizes


@_part
def load(packed: Packed, robots: np.ndarray) -> Brains:
    code, numbers = packed.code, packed.values
    recurrent = code[packed.code_starts[robots[0]] + op.KIND] == op.RECURRENT
    inputs = code[packed.code_starts[robots[0]] + op.INPUT_COUNT]
    nodes = 0
    for robot in robots:
        nodes = max(nodes, code[packed.code_starts[robot] + op.STEP_COUNT])
    own, between = np.zeros((nodes, RESPONSE + LANES)), np.zeros((nodes, nodes, LANES))
    linked, outputs = np.zeros((nodes, nodes)), np.zeros((2, LANES), np.uint32)
    node_of = np.zeros(inputs + nodes, np.int64)
    for i in range(len(robots)):
        start, base = packed.code_starts[robots[i]], packed.value_starts[robots[i]]
        at = start + op.FIRST_STEP
        for node in range(code[start + op.STEP_COUNT]):
            node_of[code[at + op.SLOT]] = node
            at = next_step(code, at)
        outputs[0, i], outputs[1, i] = node_of[inputs], node_of[inputs + 1]
        at = start + op.FIRST_STEP
        for node in range(code[start + op.STEP_COUNT]):
            silent = recurrent and code[at + op.LINK_COUNT] == 0  # neat-python leaves it at 0
            first = base + code[at + op.NUMBERS_AT]
            own[node, BIAS + i] = -math.inf if silent else numbers[first + op.NODE_BIAS]
            own[node, RESPONSE + i] = numbers[first + op.NODE_RESPONSE]
            for link in range(at + op.FIRST_LINK, next_step(code, at), op.LINK_SIZE):
                source = code[link + op.SOURCE_SLOT]
                weight = numbers[base + code[link + op.WEIGHT_AT]]
                if source < inputs:
                    own[node, source * LANES + i] += weight
                else:
                    between[node, node_of[source], i] += weight
                    linked[node, node_of[source]] = 1
            at = next_step(code, at)
    values = np.zeros((nodes, LANES))
    previous = np.zeros((nodes, LANES)) if recurrent else values
    return Brains(own, between, linked, outputs, values, previous, recurrent, inputs)


@_part
def think(s: np.ndarray, brains: Brains) -> None:
    """From the SENSORS rows to STEER and PUSH. A missing link adds exactly 0."""
    own, between, linked, outputs, values, previous, recurrent, inputs = brains
    for node in range(len(own)):
        for i in range(LANES):
            total = 0.0
            for row in range(INPUTS):
                total += s[SENSORS + row * LANES + i] * own[node, row * LANES + i]
            s[TOTAL + i] = total
        if inputs > INPUTS:  # a loop of its own, as only a constant length vectorises
            for i in range(LANES):
                total = s[TOTAL + i]
                for row in range(INPUTS, MOST_INPUTS):
                    total += s[SENSORS + row * LANES + i] * own[node, row * LANES + i]
                s[TOTAL + i] = total
        for source in range(len(own)):
            if linked[node, source]:
                for i in range(values.shape[1]):
                    s[TOTAL + i] += previous[source, i] * between[node, source, i]
        for i in range(LANES):
            values[node, i] = sigmoid(own[node, BIAS + i] + own[node, RESPONSE + i] * s[TOTAL + i])
    for i in range(LANES):
        s[STEER + i], s[PUSH + i] = values[outputs[0, i], i], values[outputs[1, i], i]
    if recurrent:
        for node in range(len(own)):
            for i in range(values.shape[1]):
                previous[node, i] = values[node, i]


@_part
def sense(s: np.ndarray, walls: np.ndarray, goals: np.ndarray, two_radars: bool) -> None:
    """Fill the SENSORS rows.

    In the robot's frame, the line along the unit vector r meets the wall from a to b if
    cross(r, a) and cross(r, b) differ in sign, at 1 / distance = cross(r, b - a) / cross(a, b).
    So one division serves all rays, and opposite rays share a line and differ in sign.
    """
    for goal in range(len(goals)):
        x, y = goals[goal, 0], goals[goal, 1]
        for i in range(LANES):
            current = s[REACHED + i] == goal
            s[GOAL_X + i] = _pick(current, x, s[GOAL_X + i])
            s[GOAL_Y + i] = _pick(current, y, s[GOAL_Y + i])
    for i in range(LANES):
        cos, sin = cos_sin(s[HEADING + i])
        s[COS + i], s[SIN + i] = cos, sin
        s[M90 + i] = s[BEHIND + i] = s[AHEAD + i] = s[P90 + i] = s[M45 + i] = s[P45 + i] = 0.0
    for wall in range(len(walls)):
        x1, y1, x2, y2 = walls[wall, 0], walls[wall, 1], walls[wall, 2], walls[wall, 3]
        for i in range(LANES):
            ax, ay = _turned(x1 - s[X + i], y1 - s[Y + i], s[COS + i], s[SIN + i])
            bx, by = _turned(x2 - s[X + i], y2 - s[Y + i], s[COS + i], s[SIN + i])
            scale = 1.0 / (ax * by - ay * bx)
            along, across = _nearness(ay, by, scale), _nearness(bx, ax, scale)
            s[AHEAD + i], s[BEHIND + i] = _max(along, s[AHEAD + i]), _min(along, s[BEHIND + i])
            s[P90 + i], s[M90 + i] = _max(across, s[P90 + i]), _min(across, s[M90 + i])
            s[P45 + i] = _max(_nearness(ay - ax, by - bx, scale), s[P45 + i])
            s[M45 + i] = _max(_nearness(ay + ax, by + bx, scale), s[M45 + i])
    for i in range(LANES):
        s[AHEAD + i], s[BEHIND + i] = _reading(s[AHEAD + i]), _reading(-s[BEHIND + i])
        s[P90 + i], s[M90 + i] = _reading(s[P90 + i]), _reading(-s[M90 + i])
        s[P45 + i] = _reading(s[P45 + i] * math.sqrt(0.5))  # (1, 1) is longer than a unit
        s[M45 + i] = _reading(s[M45 + i] * math.sqrt(0.5))
        _radar(s, RADAR, i, s[GOAL_X + i], s[GOAL_Y + i])
    if two_radars:
        first_x, first_y, last_x, last_y = goals[0, 0], goals[0, 1], goals[-1, 0], goals[-1, 1]
        for i in range(LANES):
            _radar(s, RADAR, i, first_x, first_y)
            _radar(s, SECOND_RADAR, i, last_x, last_y)


@register_jitable(forceinline=True)
def _radar(s: np.ndarray, row: int, i: int, goal_x: float, goal_y: float) -> None:
    """Fill lane i of the four rows from `row`."""
    x, y = _turned(goal_x - s[X + i], goal_y - s[Y + i], s[COS + i], s[SIN + i])
    second = 1.0 if (y >= x) & (y > -x) else 0.0
    third = 1.0 if (y <= -x) & (y > x) else 0.0
    fourth = 1.0 if (y <= x) & (y < -x) else 0.0
    s[row + i] = 1.0 - second - third - fourth
    s[row + LANES + i], s[row + 2 * LANES + i], s[row + 3 * LANES + i] = second, third, fourth


@_part
def move(s: np.ndarray, walls: np.ndarray, goals: int, goal_radius: float, direct: bool) -> None:
    """Act on STEER and PUSH. A robot that has reached every goal, or crashed, stays as it is."""
    for i in range(LANES):
        going = (s[REACHED + i] < goals) & (s[CRASHED + i] == 0.0)
        turning, speed = controlled(direct, s[STEER + i], s[PUSH + i], s[TURNING + i], s[SPEED + i])
        s[TURNING + i] = _pick(going, turning, s[TURNING + i])
        s[SPEED + i] = _pick(going, speed, s[SPEED + i])
        s[HEADING + i] += turning if going else 0.0
        s[NEW_X + i], s[NEW_Y + i] = s[X + i] + speed * s[COS + i], s[Y + i] + speed * s[SIN + i]
        s[GAP + i] = math.inf if going else 0.0  # squared, to the nearest wall
    for wall in range(len(walls)):
        x1, y1 = walls[wall, 0], walls[wall, 1]
        dx, dy = walls[wall, 2] - x1, walls[wall, 3] - y1
        ux, uy = dx / (dx * dx + dy * dy), dy / (dx * dx + dy * dy)
        for i in range(LANES):
            x, y = s[NEW_X + i] - x1, s[NEW_Y + i] - y1
            along = clamp(x * ux + y * uy, 0.0, 1.0)
            x, y = x - along * dx, y - along * dy
            s[GAP + i] = _min(x * x + y * y, s[GAP + i])
    for i in range(LANES):
        free = s[GAP + i] >= RADIUS * RADIUS
        x, y = _pick(free, s[NEW_X + i], s[X + i]), _pick(free, s[NEW_Y + i], s[Y + i])
        s[X + i], s[Y + i] = x, y
        arrived = within(s[GOAL_X + i] - x, s[GOAL_Y + i] - y, goal_radius)
        s[REACHED + i] = _min(s[REACHED + i] + arrived, goals)


@_part
def _turned(x: float, y: float, cos: float, sin: float) -> tuple[float, float]:
    return x * cos + y * sin, y * cos - x * sin


@_part
def _nearness(side_a: float, side_b: float, scale: float) -> float:
    return (side_b - side_a) * scale if side_a * side_b <= 0.0 else 0.0


@_part
def _reading(nearness: float) -> float:
    return 1.0 / _max(nearness * RANGE, 1.0)


@_part
def _max(new: float, old: float) -> float:
    """Cheaper than `max`. It passes over a new NaN, as from a wall seen end on."""
    return _pick(new > old, new, old)


@_part
def _min(new: float, old: float) -> float:
    return _pick(new < old, new, old)


@_part
def _pick(condition: bool, new: float, old: float) -> float:
    """Adding 0 stops the compiler from using a masked store, which is very slow on AMD."""
    return (new if condition else old) + 0.0
