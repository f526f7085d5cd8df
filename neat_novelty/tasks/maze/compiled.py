"""The compiled simulator: a whole population, in blocks of robots with networks of like size.

A block rounds differently, and a chaotic path magnifies that. So a robot that reaches the goal in a
block is driven again by the plain functions, compiled, and that trial is the one that counts. So is
a network that no block can hold. benchmarks/maze_agreement.py checks solvers against plain.py.
"""

from collections.abc import Sequence

import numpy as np

from neat_novelty.base.jit import jit
from neat_novelty.networks import opcodes as op
from neat_novelty.networks.compiled import activate
from neat_novelty.networks.network import Network
from neat_novelty.networks.packed import pack
from neat_novelty.tasks.maze.block import LANES, block_sizes, drive_block
from neat_novelty.tasks.maze.plain import Maze, Robot, advance, move, sense


def drive_all(maze: Maze, networks: Sequence[Network], moments: int = 1) -> np.ndarray:
    """[robot, moment, field of Robot] at evenly spaced moments, the last being the trial's end.

    Blocks round differently from the plain simulator, and a chaotic path magnifies that. So a
    robot that reaches the last goal is driven again with the plain simulator's own arithmetic, and
    that trial counts. So is any whose network does not fit a block.
    """
    tracks = drive_blocks(maze, networks, moments)
    arrays = _in_arrays(maze)
    for robot in np.flatnonzero(~(tracks[:, -1, -1] < len(maze.goals))).tolist():
        drive_one(arrays, networks[robot].topology.code, networks[robot].values, tracks[robot])
    return tracks


def drive_blocks(maze: Maze, networks: Sequence[Network], moments: int) -> np.ndarray:
    """The tracks that blocks alone give: NaN for a network that does not fit one."""
    tracks = np.full((len(networks), moments, len(Robot._fields)), np.nan)
    if not networks:
        return tracks
    arrays, packed = _in_arrays(maze), pack(networks)
    sizes, kinds = block_sizes(packed), packed.headers(op.KIND)
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    for kind in np.unique(kinds):
        robots = order[kinds[order] == kind]
        for first in range(0, len(robots), LANES):
            drive_block(arrays, packed, robots[first : first + LANES], tracks)
    return tracks


@jit(error_model="numpy", nogil=True)
def drive_one(maze: Maze, code: np.ndarray, values: np.ndarray, track: np.ndarray) -> None:
    """Fill one robot's `track` with the plain simulator's own functions, for any network."""
    state, scratch = np.zeros(code[op.SLOT_COUNT]), np.zeros(code[op.SLOT_COUNT])
    robot = Robot(maze.start[0], maze.start[1], maze.heading, 0.0, 0.0, 0)
    moments, inputs, crashed = len(track), code[op.INPUT_COUNT], False
    for moment in range(moments):
        for _ in range(maze.steps * moment // moments, maze.steps * (moment + 1) // moments):
            if robot.reached < len(maze.goals) and not crashed:
                for i, reading in enumerate(sense(maze, robot)):
                    state[i] = reading
                activate(code, values, state, scratch)
                before, robot = robot, move(maze, robot, (state[inputs], state[inputs + 1]))
                crashed = maze.fragile and advance(maze, before, robot.speed)[2]
        row = track[moment]
        row[0], row[1], row[2], row[3], row[4], row[5] = robot


def _in_arrays(maze: Maze) -> Maze:
    """The maze in the one set of types that is compiled for."""
    return Maze(
        np.array(maze.walls, dtype=float).reshape(-1, 4),
        (float(maze.start[0]), float(maze.start[1])),
        np.array(maze.goals, dtype=float),
        float(maze.heading),
        int(maze.steps),
        float(maze.goal_radius),
        bool(maze.direct_controls),
        bool(maze.two_radars),
        bool(maze.fragile),
    )
