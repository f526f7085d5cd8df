"""The compiled simulator: a whole population, in blocks of robots with networks of similar size.

A block rounds its numbers differently from plain.py, and a chaotic path magnifies the difference.
So a robot that reaches the goal in a block is driven again by plain.py's functions, compiled, and
only that second trial counts. A network that no block can hold is also driven by those functions.
benchmarks/maze_agreement.py checks solvers against plain.py.
"""

from collections.abc import Sequence

import numpy as np

from neat_novelty.base.jit import jit
from neat_novelty.networks import opcodes as op
from neat_novelty.networks.compiled import activate
from neat_novelty.networks.network import Network
from neat_novelty.networks.packed import pack
from neat_novelty.tasks.maze.block import LANES, block_sizes, drive_block
from neat_novelty.tasks.maze.plain import Maze, Robot, move, sense


def drive_all(maze: Maze, networks: Sequence[Network], moments: int = 1) -> np.ndarray:
    """Drive a robot for each network, and return `tracks[robot, moment, field of Robot]`.

    The moments are evenly spaced, and the last is the trial's end.
    """
    tracks = drive_blocks(maze, networks, moments)
    maze = _convert_for_numba(maze)
    reached = tracks[:, -1, -1]  # the last field, at the last moment
    skipped = np.isnan(reached)  # no block could hold the network
    solved = reached == len(maze.goals)  # but perhaps only thanks to a block's rounding
    for robot in np.flatnonzero(skipped | solved).tolist():
        network = networks[robot]
        drive_one(maze, network.topology.code, network.values, tracks[robot])
    return tracks


def drive_blocks(maze: Maze, networks: Sequence[Network], moments: int) -> np.ndarray:
    """Return the tracks that blocks alone give, with NaN for a network that does not fit one."""
    tracks = np.full((len(networks), moments, len(Robot._fields)), np.nan)
    if not networks:
        return tracks
    maze = _convert_for_numba(maze)
    packed = pack(networks)
    sizes = block_sizes(packed)
    kinds = packed.headers(op.KIND)
    # A block is as slow as its largest network, so networks of similar size go together.
    largest_first = np.argsort(-sizes, kind="stable")
    # A network that fits no block has a size of 0, so it sorts last and is cut off here.
    fitting = largest_first[: np.count_nonzero(sizes)]
    for kind in np.unique(kinds):  # feed-forward and recurrent networks cannot share a block
        robots = fitting[kinds[fitting] == kind]  # those of this kind, still largest first
        for first in range(0, len(robots), LANES):
            drive_block(maze, packed, robots[first : first + LANES], tracks)
    return tracks


@jit(nogil=True)
def drive_one(maze: Maze, code: np.ndarray, values: np.ndarray, track: np.ndarray) -> None:
    """Fill one robot's `track` with the plain simulator's own functions, for any network."""
    state = np.zeros(code[op.SLOT_COUNT])  # the network's inputs, then its outputs, then the rest
    scratch = np.zeros(len(state))
    inputs = code[op.INPUT_COUNT]
    x, y = maze.start
    robot = Robot(x, y, maze.heading, 0.0, 0.0, 0)
    crashed = False
    step = 0
    for moment, row in enumerate(track):
        steps_by_then = maze.steps * (moment + 1) // len(track)
        while step < steps_by_then:
            if robot.reached < len(maze.goals) and not crashed:
                for index, reading in enumerate(sense(maze, robot)):
                    state[index] = reading
                activate(code, values, state, scratch)
                outputs = (state[inputs], state[inputs + 1])
                robot, crashed = move(maze, robot, outputs)
            step += 1
        row[0], row[1], row[2], row[3], row[4], row[5] = robot  # numba cannot do row[:] = robot


def _convert_for_numba(maze: Maze) -> Maze:
    """Return the maze in arrays and floats, since numba would compile afresh for other types."""
    x, y = maze.start
    return maze._replace(
        walls=np.array(maze.walls, dtype=float).reshape(-1, 4),
        start=(float(x), float(y)),
        goals=np.array(maze.goals, dtype=float),
        heading=float(maze.heading),
        goal_radius=float(maze.goal_radius),
    )
