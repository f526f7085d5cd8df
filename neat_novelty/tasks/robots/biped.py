"""Lehman and Stanley's biped: a CTRNN turns two foot contacts into six target angles.

An input is 1 if that foot was on the ground when the last step began. Each output is stretched over
its joint's range. A trial ends when the torso is below half of its starting height.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from pathlib import Path

import numpy as np
from mujoco.batch import Batch

from neat_novelty.base.jit import jit
from neat_novelty.networks import opcodes as op
from neat_novelty.networks.ctrnn import Ctrnns, advance
from neat_novelty.networks.network import Network
from neat_novelty.networks.packed import pack
from neat_novelty.networks.topology import Names
from neat_novelty.result import Result
from neat_novelty.task import NetworkShape
from neat_novelty.tasks.robots.gait import save_gait
from neat_novelty.tasks.robots.walker import Controller, Walker

_HERE = Path(__file__).parent
LEGS = ("left", "right")
JOINTS = ("hip roll", "hip pitch", "knee")  # the outputs: these for one leg, then the other
INPUTS = 2
OUTPUTS = 6
WARM_UP = 1.0  # seconds
NAMES = Names(
    tuple(f"{leg} foot" for leg in LEGS),
    tuple(f"{leg} {joint}" for leg, joint in product(LEGS, JOINTS)),
)


class Biped(Walker):
    """This task evolves a network that makes a two-legged robot walk."""

    name = "biped"
    evaluations = 30_000
    shape = NetworkShape(INPUTS, OUTPUTS, "ctrnn", names=NAMES)
    body = _HERE / "biped.xml"
    seconds = 15
    feet = 2
    top_speed = 5.0
    top_height = 1.1  # the torso stands at 0.83

    def configs(self, encoding: str) -> Mapping[str, Path]:
        return {"default": _HERE / "biped.ini", "paper": _HERE / "biped-paper.ini"}

    def controller(self, individuals: Sequence[Network], batch: Batch) -> Controller:
        """Return a function that advances the networks and sets the joints' targets."""
        packed, *ctrnn_arrays = Ctrnns.at_rest(pack(individuals), self.control_step)
        hinge_ranges = self.model.jnt_range[1:]  # joint 0 is the torso's free joint
        # A "beer-ctrnn" has outputs from 0 to 1, not -1 to 1, and warms up before the trial starts.
        is_beer = packed.headers(op.KIND) == op.BEER_CTRNN
        min_outputs = np.where(is_beer, 0.0, -1.0)
        arrays = (*packed, *ctrnn_arrays, batch.sensordata, min_outputs, hinge_ranges, batch.ctrl)
        if is_beer.any():
            beer_rows = np.flatnonzero(is_beer).astype(np.int32)
            for _ in range(round(WARM_UP / self.control_step)):
                _control(beer_rows, *arrays)
        return lambda rows, time: _control(rows, *arrays)

    def fall_test(self, batch: Batch) -> Callable[[], np.ndarray]:
        """Return a function that tells which torsos are below half of their starting height."""
        # A pose begins with the torso's x, y and height. qpos0 is the starting pose.
        heights = batch.qpos[:, 2]  # a view, which changes as the batch steps
        min_height = self.model.qpos0[2] / 2
        return lambda: heights < min_height

    def draw(self, result: Result, folder: Path) -> list[Path]:
        return [save_gait(self.record(result.network), LEGS, JOINTS, folder / "gait.png")]


@jit()
def _control(
    rows: np.ndarray,
    code: np.ndarray,
    code_starts: np.ndarray,
    values: np.ndarray,
    value_starts: np.ndarray,
    state: np.ndarray,
    fractions: np.ndarray,
    scratch: np.ndarray,
    touches: np.ndarray,
    min_outputs: np.ndarray,
    ranges: np.ndarray,
    targets: np.ndarray,
) -> None:
    """Advance the network of each robot in `rows` by one step, and set its joints' targets.

    The arguments from `code` to `scratch` are the arrays of a `Ctrnns`. A network's state starts
    with its inputs, and then its outputs.
    """
    for row in rows:
        for foot in range(INPUTS):
            state[row, foot] = touches[row, foot] > 0
        own_code = code[code_starts[row] :]
        own_values = values[value_starts[row] :]
        advance(own_code, own_values, state[row], fractions[row], scratch)

        # Stretch each output, from min_output to 1, over its joint's range.
        min_output = min_outputs[row]
        for joint in range(OUTPUTS):
            output = state[row, INPUTS + joint]  # the outputs come just after the inputs
            output = min(max(output, min_output), 1.0)
            low = ranges[joint, 0]
            high = ranges[joint, 1]
            targets[row, joint] = low + (high - low) * (output - min_output) / (1 - min_output)
