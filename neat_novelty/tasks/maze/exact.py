"""The plain simulator's own functions, compiled: one robot at a time, with any network."""

import numpy as np

from neat_novelty.base.jit import jit
from neat_novelty.networks import opcodes as op
from neat_novelty.networks.compiled import activate
from neat_novelty.tasks.maze.plain import Maze, Robot, advance, move, sense


@jit(error_model="numpy", nogil=True)
def drive_one(maze: Maze, code: np.ndarray, values: np.ndarray, track: np.ndarray) -> None:
    """Fill `track` with the robot at evenly spaced moments, the last being the trial's end."""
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
