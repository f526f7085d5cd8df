"""The fast simulator: a block of robots stepped together, each in a lane of its own.

Read plain.py first. This does the same work in an odd shape, so that the compiler vectorises it:
one instruction handles several lanes, which is 12 times as fast. To keep it so:

- Keep the order of the loops: a loop over the lanes goes inside a loop over walls, goals or nodes.
- Do not branch inside a loop over the lanes. Work out both values and choose one, and write `&`
  for `and`, which would branch.
- Keep the state in one flat array, with a row of lanes for each quantity: `state[X + lane]` is a
  robot's x. Constant offsets show the compiler that the rows never overlap.
- Read a wall or a goal one number at a time. Unpacking its row is much slower.

Lanes never mix and no arithmetic is reordered (no fastmath), so a robot's path does not depend on
its neighbours.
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
    OUTPUTS,
    RADIUS,
    RANGE,
    SLICES,
    SQRT_HALF,
    Maze,
    apply_controls,
    clamp,
    within,
)

LANES = 32
MAX_NODES = 64  # weights are dense, so a block's cost grows as the square of its nodes
MAX_INPUTS = INPUTS + SLICES  # with a second radar

# Where each row starts in the state.
(
    X, Y, HEADING, SPEED, TURNING, REACHED,  # a Robot's fields, in order
    CRASHED,  # 1 after a collision in a fragile maze, and otherwise 0
    COS, SIN,  # of the heading
    GOAL_X, GOAL_Y,  # the next goal
    NEW_X, NEW_Y,  # where the robot will be, unless a wall stops it
    SQUARED_GAP,  # the squared distance from that new position to the nearest wall
    TOTAL,  # the weighted sum for the node that is being computed
    STEER, PUSH,  # the network's outputs
    LEFT, AHEAD_LEFT, AHEAD, AHEAD_RIGHT, RIGHT, BEHIND,  # the rangefinders
    RADAR,  # the first of the radar's rows, one for each slice
) = range(0, 24 * LANES, LANES)  # fmt: skip
SECOND_RADAR = RADAR + SLICES * LANES
STATE_SIZE = SECOND_RADAR + SLICES * LANES
SENSORS = LEFT  # the network's inputs are the rows from here to the end

# A node's parameters are rows of lanes too: one for each input's weight, and then these two.
BIAS = MAX_INPUTS * LANES
RESPONSE = BIAS + LANES

# This compiles a function into its caller. It lets a division by zero give inf, because checking
# for zero would be a branch.
_jitable = register_jitable(error_model="numpy")


class Networks(NamedTuple):
    """These are a block's networks. Each lane numbers its nodes in the order that it runs them."""

    parameters: np.ndarray  # [node, row + lane]: the inputs' weights, the bias and the response
    node_weights: np.ndarray  # [node, source node, lane]: 0 where there is no link
    linked: np.ndarray  # [node, source node]: whether any lane has that link
    output_nodes: np.ndarray  # [output, lane]
    values: np.ndarray  # [node, lane]: each node's output
    sources: np.ndarray  # what nodes read: `values` itself, or last step's copy if recurrent
    recurrent: bool
    inputs: int


@jit(nogil=True)
def drive_block(maze: Maze, packed: Packed, robots: np.ndarray, tracks: np.ndarray) -> None:
    """Drive up to LANES networks of one kind, whose indexes in `packed` are `robots`.

    Fill `tracks[robot, moment]` with a Robot's fields at evenly spaced moments of its trial.
    """
    networks = load(packed, robots)
    state = np.zeros(STATE_SIZE)
    for lane in range(LANES):
        state[X + lane], state[Y + lane] = maze.start
        state[HEADING + lane] = maze.heading

    _, moments, fields = tracks.shape
    step = 0
    for moment in range(moments):
        steps_by_then = maze.steps * (moment + 1) // moments
        while step < steps_by_then:
            sense(state, maze.walls, maze.goals, maze.two_radars)
            think(state, networks)
            move(state, maze.walls, len(maze.goals), maze.goal_radius, maze.direct_controls)
            if maze.fragile:
                for lane in range(LANES):
                    has_room = state[SQUARED_GAP + lane] >= RADIUS**2
                    state[CRASHED + lane] = 0.0 if has_room else 1.0
            step += 1
        for lane, robot in enumerate(robots):
            for field in range(fields):  # a Robot's fields are the state's first rows
                tracks[robot, moment, field] = state[field * LANES + lane]


@jit(nogil=True)
def block_sizes(packed: Packed) -> np.ndarray:
    """Return each network's number of nodes, or 0 if a block cannot hold the network.

    A block holds up to MAX_NODES nodes, which must all be sigmoids of sums.
    """
    code, code_starts, _, _ = packed
    sizes = np.zeros(len(code_starts), np.int64)
    for robot, start in enumerate(code_starts):
        nodes = code[start + op.STEP_COUNT]
        fits = nodes <= MAX_NODES
        step = start + op.FIRST_STEP  # where a node is described in the code
        for _ in range(nodes):
            fits &= code[step + op.ACTIVATION] == op.SIGMOID
            fits &= code[step + op.AGGREGATION] == op.SUM
            step = next_step(code, step)
        if fits:
            sizes[robot] = nodes
    return sizes


@_jitable
def load(packed: Packed, robots: np.ndarray) -> Networks:
    """Copy the networks whose indexes are `robots` into dense arrays, with a lane for each.

    A network's code has a step for each node, followed by the node's links (see opcodes.py).
    """
    code, code_starts, numbers, number_starts = packed
    header = code_starts[robots[0]]  # every network has the first one's kind and inputs
    recurrent = code[header + op.KIND] == op.RECURRENT
    inputs = code[header + op.INPUT_COUNT]
    max_nodes = 0
    for robot in robots:
        max_nodes = max(max_nodes, code[code_starts[robot] + op.STEP_COUNT])

    parameters = np.zeros((max_nodes, RESPONSE + LANES))
    node_weights = np.zeros((max_nodes, max_nodes, LANES))
    linked = np.zeros((max_nodes, max_nodes))
    output_nodes = np.zeros((OUTPUTS, LANES), np.uint32)
    node_by_slot = np.zeros(inputs + max_nodes, np.int64)
    for lane, robot in enumerate(robots):
        header = code_starts[robot]
        nodes = code[header + op.STEP_COUNT]

        # The code names nodes by their slots: the inputs first, then the outputs, then the rest.
        step = header + op.FIRST_STEP
        for node in range(nodes):
            node_by_slot[code[step + op.SLOT]] = node
            step = next_step(code, step)
        for output in range(OUTPUTS):
            output_nodes[output, lane] = node_by_slot[inputs + output]

        # Copy each node's bias, response and weights into this lane.
        step = header + op.FIRST_STEP
        for node in range(nodes):
            first_number = number_starts[robot] + code[step + op.NUMBERS_AT]
            parameters[node, BIAS + lane] = numbers[first_number + op.NODE_BIAS]
            parameters[node, RESPONSE + lane] = numbers[first_number + op.NODE_RESPONSE]
            if recurrent and code[step + op.LINK_COUNT] == 0:
                # neat-python leaves a node with no links at 0, and sigmoid(-inf) is as good as 0.
                parameters[node, BIAS + lane] = -math.inf
            for link in range(step + op.FIRST_LINK, next_step(code, step), op.LINK_SIZE):
                slot = code[link + op.SOURCE_SLOT]
                weight = numbers[number_starts[robot] + code[link + op.WEIGHT_AT]]
                if slot < inputs:
                    parameters[node, slot * LANES + lane] += weight
                else:
                    node_weights[node, node_by_slot[slot], lane] += weight
                    linked[node, node_by_slot[slot]] = 1
            step = next_step(code, step)

    values = np.zeros((max_nodes, LANES))
    sources = np.zeros(values.shape) if recurrent else values
    return Networks(
        parameters, node_weights, linked, output_nodes, values, sources, recurrent, inputs
    )


@_jitable
def think(state: np.ndarray, networks: Networks) -> None:
    """Run each lane's network on the SENSORS rows, and fill the STEER and PUSH rows."""
    parameters, node_weights, linked, output_nodes, values, sources, recurrent, inputs = networks
    # `lanes` equals LANES. The two shortest loops vectorise better with this variable as their end.
    nodes, lanes = values.shape
    for node in range(nodes):
        # Add up the weighted inputs. A missing link has a weight of 0, so it adds exactly 0.
        for lane in range(LANES):
            total = 0.0
            for row in range(INPUTS):
                offset = row * LANES + lane
                total += state[SENSORS + offset] * parameters[node, offset]
            state[TOTAL + lane] = total
        # A second radar gets its own loop, because the loop over rows must have a constant length.
        if inputs > INPUTS:
            for lane in range(LANES):
                total = state[TOTAL + lane]
                for row in range(INPUTS, MAX_INPUTS):
                    offset = row * LANES + lane
                    total += state[SENSORS + offset] * parameters[node, offset]
                state[TOTAL + lane] = total

        # Add the weighted outputs of other nodes, and squash the sum.
        for source in range(nodes):
            if linked[node, source]:
                for lane in range(lanes):
                    state[TOTAL + lane] += sources[source, lane] * node_weights[node, source, lane]
        for lane in range(LANES):
            scaled = parameters[node, RESPONSE + lane] * state[TOTAL + lane]
            values[node, lane] = sigmoid(parameters[node, BIAS + lane] + scaled)

    for lane in range(LANES):
        state[STEER + lane] = values[output_nodes[0, lane], lane]
        state[PUSH + lane] = values[output_nodes[1, lane], lane]
    if recurrent:
        for node in range(nodes):
            for lane in range(lanes):
                sources[node, lane] = values[node, lane]


@_jitable
def sense(state: np.ndarray, walls: np.ndarray, goals: np.ndarray, two_radars: bool) -> None:
    """Fill the SENSORS rows with the readings of the rangefinders and the radars.

    In the robot's frame, the line along the unit vector r meets the wall from a to b if
    cross(r, a) and cross(r, b) differ in sign, at 1 / distance = cross(r, b - a) / cross(a, b).
    We call 1 / distance the nearness. One division serves all the rays, and opposite rays share a
    line: the nearness is positive for one, and negative for the other.
    """
    # Note each robot's next goal.
    for goal in range(len(goals)):
        x = goals[goal, 0]
        y = goals[goal, 1]
        for lane in range(LANES):
            is_next = state[REACHED + lane] == goal
            state[GOAL_X + lane] = _choose(is_next, x, state[GOAL_X + lane])
            state[GOAL_Y + lane] = _choose(is_next, y, state[GOAL_Y + lane])

    # Find the nearness of the nearest wall along each ray.
    for lane in range(LANES):
        state[COS + lane], state[SIN + lane] = cos_sin(state[HEADING + lane])
        # These are written out, because a loop over the six rows would stop the vectorising.
        state[LEFT + lane] = 0.0
        state[AHEAD_LEFT + lane] = 0.0
        state[AHEAD + lane] = 0.0
        state[AHEAD_RIGHT + lane] = 0.0
        state[RIGHT + lane] = 0.0
        state[BEHIND + lane] = 0.0
    for wall in range(len(walls)):
        x1 = walls[wall, 0]
        y1 = walls[wall, 1]
        x2 = walls[wall, 2]
        y2 = walls[wall, 3]
        for lane in range(LANES):
            # The wall runs from a to b. Each call of _nearness is given cross(r, a) and cross(r, b)
            # for one line, whose r is (1, 0), (0, 1), (1, 1) or (1, -1), in that order.
            ax, ay = _to_robot_frame(state, lane, x1, y1)
            bx, by = _to_robot_frame(state, lane, x2, y2)
            scale = 1.0 / (ax * by - ay * bx)  # 1 / cross(a, b)
            along = _nearness(ay, by, scale)
            across = _nearness(bx, ax, scale)  # swapping -ax and -bx saves negating them
            right_diagonal = _nearness(ay - ax, by - bx, scale)
            left_diagonal = _nearness(ay + ax, by + bx, scale)
            state[AHEAD + lane] = _max(along, state[AHEAD + lane])
            state[BEHIND + lane] = _min(along, state[BEHIND + lane])
            state[RIGHT + lane] = _max(across, state[RIGHT + lane])
            state[LEFT + lane] = _min(across, state[LEFT + lane])
            state[AHEAD_RIGHT + lane] = _max(right_diagonal, state[AHEAD_RIGHT + lane])
            state[AHEAD_LEFT + lane] = _max(left_diagonal, state[AHEAD_LEFT + lane])

    # Turn each nearness into a reading. The diagonals' r has length √2, which SQRT_HALF corrects.
    for lane in range(LANES):
        state[AHEAD + lane] = _reading(state[AHEAD + lane])
        state[BEHIND + lane] = _reading(-state[BEHIND + lane])
        state[RIGHT + lane] = _reading(state[RIGHT + lane])
        state[LEFT + lane] = _reading(-state[LEFT + lane])
        state[AHEAD_RIGHT + lane] = _reading(state[AHEAD_RIGHT + lane] * SQRT_HALF)
        state[AHEAD_LEFT + lane] = _reading(state[AHEAD_LEFT + lane] * SQRT_HALF)
        _fill_radar(state, RADAR, lane, state[GOAL_X + lane], state[GOAL_Y + lane])

    if two_radars:  # they show the first and the last goal, no matter which goal is next
        first_x = goals[0, 0]
        first_y = goals[0, 1]
        last_x = goals[-1, 0]
        last_y = goals[-1, 1]
        for lane in range(LANES):
            _fill_radar(state, RADAR, lane, first_x, first_y)
            _fill_radar(state, SECOND_RADAR, lane, last_x, last_y)


@register_jitable(forceinline=True)
def _fill_radar(state: np.ndarray, radar: int, lane: int, goal_x: float, goal_y: float) -> None:
    """Fill the four rows from `radar` on, with 1 for the slice that holds the goal, or else 0."""
    x, y = _to_robot_frame(state, lane, goal_x, goal_y)
    # x is ahead and y is to the right, so the diagonals y = x and y = -x divide the slices.
    right = 1.0 if (y >= x) & (y > -x) else 0.0
    behind = 1.0 if (y <= -x) & (y > x) else 0.0
    left = 1.0 if (y <= x) & (y < -x) else 0.0
    state[radar + lane] = 1.0 - right - behind - left  # ahead
    state[radar + LANES + lane] = right
    state[radar + 2 * LANES + lane] = behind
    state[radar + 3 * LANES + lane] = left


@_jitable
def move(
    state: np.ndarray, walls: np.ndarray, goal_count: int, goal_radius: float, direct: bool
) -> None:
    """Act on STEER and PUSH. A robot that has reached every goal, or crashed, stays as it is."""
    # Turn each robot, and find where it would go along its old heading.
    for lane in range(LANES):
        active = (state[REACHED + lane] < goal_count) & (state[CRASHED + lane] == 0.0)
        old_turning = state[TURNING + lane]
        old_speed = state[SPEED + lane]
        turning, speed = apply_controls(
            direct, state[STEER + lane], state[PUSH + lane], old_turning, old_speed
        )
        state[TURNING + lane] = _choose(active, turning, old_turning)
        state[SPEED + lane] = _choose(active, speed, old_speed)
        state[HEADING + lane] += turning if active else 0.0
        state[NEW_X + lane] = state[X + lane] + speed * state[COS + lane]
        state[NEW_Y + lane] = state[Y + lane] + speed * state[SIN + lane]
        state[SQUARED_GAP + lane] = math.inf if active else 0.0  # with no gap, it cannot move

    # Measure the gap from each new position to the nearest wall.
    for wall in range(len(walls)):
        x1 = walls[wall, 0]
        y1 = walls[wall, 1]
        dx = walls[wall, 2] - x1
        dy = walls[wall, 3] - y1
        squared_length = dx * dx + dy * dy
        scaled_dx = dx / squared_length
        scaled_dy = dy / squared_length
        for lane in range(LANES):
            x = state[NEW_X + lane] - x1
            y = state[NEW_Y + lane] - y1
            # The wall's nearest point is this share of the way along it.
            share = clamp(x * scaled_dx + y * scaled_dy, 0.0, 1.0)
            squared_gap = (x - share * dx) ** 2 + (y - share * dy) ** 2
            state[SQUARED_GAP + lane] = _min(squared_gap, state[SQUARED_GAP + lane])

    # Move each robot that has room, and count the goal if it arrives.
    for lane in range(LANES):
        has_room = state[SQUARED_GAP + lane] >= RADIUS**2
        x = _choose(has_room, state[NEW_X + lane], state[X + lane])
        y = _choose(has_room, state[NEW_Y + lane], state[Y + lane])
        state[X + lane] = x
        state[Y + lane] = y
        arrived = within(state[GOAL_X + lane] - x, state[GOAL_Y + lane] - y, goal_radius)
        state[REACHED + lane] = _min(state[REACHED + lane] + int(arrived), goal_count)


@register_jitable(forceinline=True)
def _to_robot_frame(state: np.ndarray, lane: int, x: float, y: float) -> tuple[float, float]:
    """Return how far the point (x, y) is ahead of a lane's robot, and how far to its right."""
    dx = x - state[X + lane]
    dy = y - state[Y + lane]
    cos = state[COS + lane]
    sin = state[SIN + lane]
    return dx * cos + dy * sin, dy * cos - dx * sin


@_jitable
def _nearness(side_a: float, side_b: float, scale: float) -> float:
    """Return 1 / distance along a line to a wall, or 0 if the line misses the wall.

    For a line along r and a wall from a to b, `side_a` is cross(r, a), `side_b` is cross(r, b),
    and `scale` is 1 / cross(a, b). The result is negative if the wall lies along -r.
    """
    crosses = side_a * side_b <= 0.0  # the wall's ends are on opposite sides of the line
    return (side_b - side_a) * scale if crosses else 0.0


@_jitable
def _reading(nearness: float) -> float:
    """Return the distance to a wall as a share of RANGE, and at most 1."""
    return 1.0 / _max(nearness * RANGE, 1.0)


@_jitable
def _max(new: float, old: float) -> float:
    """Return the larger number, faster than `max` does.

    If `new` is NaN, return `old`. A wall that points straight at the robot gives NaN.
    """
    return _choose(new > old, new, old)


@_jitable
def _min(new: float, old: float) -> float:
    return _choose(new < old, new, old)


@_jitable
def _choose(condition: bool, new: float, old: float) -> float:
    """Return `new` if the condition holds, and otherwise `old`."""
    # Adding 0 makes the compiler write every lane. Otherwise it writes only the lanes that change,
    # with an instruction (a masked store) that is very slow on AMD processors.
    return (new if condition else old) + 0.0
