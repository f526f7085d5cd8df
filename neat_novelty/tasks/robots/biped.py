"""Lehman and Stanley's biped: a CTRNN turns two foot contacts into six target angles.

An input is 1 if that foot was on the ground as the last step began. An output's range spans its
joint's. A trial ends when the torso is below half of its starting height.
"""

from collections.abc import Callable, Mapping, Sequence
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
WARM_UP = 1.0  # seconds
NAMES = Names(
    tuple(f"{leg} foot" for leg in LEGS),
    tuple(f"{leg} {joint}" for leg in LEGS for joint in JOINTS),
)


class Biped(Walker):
    name = "biped"
    evaluations = 30_000
    shape = NetworkShape(2, 6, "ctrnn", names=NAMES)
    body = _HERE / "biped.xml"
    seconds = 15
    feet = 2
    top_speed = 5.0
    top_height = 1.1  # it stands 0.83

    def configs(self, encoding: str) -> Mapping[str, Path]:
        return {"default": _HERE / "biped.ini", "paper": _HERE / "biped-paper.ini"}

    def controller(self, individuals: Sequence[Network], batch: Batch) -> Controller:
        packed, *arrays = Ctrnns.at_rest(pack(individuals), self.control_step)
        ranges = self.model.jnt_range[1:]
        # Beer's neurons are logistic, from 0 to 1, and run for a while before the trial.
        beer = packed.headers(op.KIND) == op.BEER_CTRNN
        floors = np.where(beer, 0.0, -1.0)
        arguments = (*packed, *arrays, batch.sensordata, floors, ranges, batch.ctrl)
        if beer.any():
            warming = np.flatnonzero(beer).astype(np.int32)
            for _ in range(round(WARM_UP / self.control_step)):
                _drive(warming, *arguments)
        return lambda rows, time: _drive(rows, *arguments)

    def fall_test(self, batch: Batch) -> Callable[[], np.ndarray]:
        heights, lowest = batch.qpos[:, 2], self.model.qpos0[2] / 2
        return lambda: heights < lowest

    def draw(self, result: Result, folder: Path) -> list[Path]:
        return [save_gait(self.record(result.network), LEGS, JOINTS, folder / "gait.png")]


@jit(error_model="numpy")
def _drive(
    rows: np.ndarray,
    code: np.ndarray,
    code_starts: np.ndarray,
    values: np.ndarray,
    value_starts: np.ndarray,
    state: np.ndarray,
    shares: np.ndarray,
    scratch: np.ndarray,
    touches: np.ndarray,
    floors: np.ndarray,
    ranges: np.ndarray,
    targets: np.ndarray,
) -> None:
    """Step each row's network. An output from its floor to 1 spans its joint's range."""
    for row in rows:
        for foot in range(2):
            state[row, foot] = touches[row, foot] > 0
        own_code, own_values = code[code_starts[row] :], values[value_starts[row] :]
        advance(own_code, own_values, state[row], shares[row], scratch)
        for joint in range(6):
            output = min(max(state[row, 2 + joint], floors[row]), 1.0)
            low, high = ranges[joint, 0], ranges[joint, 1]
            targets[row, joint] = low + (high - low) * (output - floors[row]) / (1 - floors[row])
