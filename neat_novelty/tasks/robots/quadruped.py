"""The quadruped of Clune et al.: twelve joints, driven by a network on three 5 x 4 sheets.

Each row of a sheet belongs to one leg. A trial ends when the torso or a thigh touches the ground,
and scores nothing if the joints reverse too often.

The authors' code differs. It steps ODE by 0.001 s, limits torques to 100 N m, lets no foot slip,
and lets parts collide. More friction than ours makes MuJoCo throw the body. Its objective is 2^(d²)
for a distance d, and its CPPN's small outputs give no link.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from mujoco.batch import Batch

from neat_novelty.base.jit import jit
from neat_novelty.base.settings import Settings, setting
from neat_novelty.errors import InputError
from neat_novelty.networks.network import Network
from neat_novelty.networks.substrate import Substrate
from neat_novelty.networks.topology import Names
from neat_novelty.result import Result
from neat_novelty.task import NetworkShape
from neat_novelty.tasks.robots.gait import JITTERED, gait_figures, save_gait
from neat_novelty.tasks.robots.walker import Controller, Walker

HERE = Path(__file__).parent
JOINTS = ("swing", "spread", "knee")  # the input sheet's first three columns; touch is the fourth
SENSES = ("roll", "pitch", "yaw", "sine")  # its last column
COLUMNS = 5
NEURONS = COLUMNS * 4  # in a sheet
SLOPE = 0.5  # a neuron is tanh(SLOPE * sum), the logistic curve stretched to -1..1


class Body(NamedTuple):
    """A body, and how it is joined to the network."""

    file: Path
    legs: tuple[str, ...]  # a row of each sheet
    motors: tuple[int, ...]  # the output column of each of JOINTS
    most_reversals: float  # of direction in a trial, summed over the joints


BODIES = {
    "published": Body(
        HERE / "quadruped.xml",
        ("front left", "back left", "back right", "front right"),
        motors=(0, 2, 4),
        most_reversals=960,
    ),
    # Diagonal legs are neighbours, so a gradient down the rows is a trot.
    "servo": Body(
        HERE / "quadruped-servo.xml",
        ("front left", "back right", "back left", "front right"),
        motors=(0, 1, 2),
        most_reversals=math.inf,
    ),
}


@dataclass(frozen=True)
class QuadrupedSettings(Settings):
    body: str = setting(
        "published",
        "The body is the published one, or servo, whose longer legs and stiff joints seldom let "
        "it fall.",
        choices=tuple(BODIES),
    )
    frequency: float = setting(
        3.18, "The network is given a sine wave of this many cycles a second.", 0, 10
    )


class Quadruped(Walker):
    name = "quadruped"
    method = "objective"
    evaluations = 8_000
    encodings = ("hyperneat", "ft-neat")
    # neat-python's tanh has a slope of 2.5.
    substrate = Substrate(*[Substrate.grid(COLUMNS, 4)] * 3, response=SLOPE / 2.5)
    settings: QuadrupedSettings = QuadrupedSettings()
    seconds = 6
    feet = 4
    top_speed = 5.0
    top_height = 0.57  # twice the taller body's standing height

    @property
    def build(self) -> Body:
        return BODIES[self.settings.body]

    @property
    def body(self) -> Path:  # type: ignore[override]
        return self.build.file

    @property
    def shape(self) -> NetworkShape:  # type: ignore[override]
        inputs: list[str] = []
        outputs = [f"unused {place + 1}" for place in range(NEURONS)]
        for row, (leg, sense) in enumerate(zip(self.build.legs, SENSES)):
            inputs += [f"{leg} {part}" for part in (*JOINTS, "touch")] + [sense]
            for joint, column in zip(JOINTS, self.build.motors):
                outputs[COLUMNS * row + column] = f"{leg} {joint}"
        names = Names(tuple(inputs), tuple(outputs))
        return NetworkShape(NEURONS, NEURONS, substrate=self.substrate, names=names)

    def configs(self, encoding: str) -> Mapping[str, Path]:
        return {
            "default": HERE / f"quadruped-{encoding}.ini",
            "paper": HERE / f"quadruped-{encoding}-paper.ini",
        }

    def controller(self, individuals: Sequence[Network], batch: Batch) -> Controller:
        for network in individuals:
            if getattr(network, "substrate", None) != self.substrate:
                raise InputError(
                    "the quadruped needs a network on its own substrate: use a champion of "
                    "'run quadruped', or Quadruped.substrate.paint(cppn)"
                )
        weights = np.array([network.weights for network in individuals])
        weights = weights.reshape(len(individuals), 2, NEURONS, NEURONS)
        columns, ranges = np.array(self.build.motors), self.model.actuator_ctrlrange
        arrays = batch.qpos, batch.sensordata, columns, ranges, weights, batch.ctrl
        turn = 2 * math.pi * self.settings.frequency
        return lambda rows, time: _control(rows, math.pi * math.sin(turn * time), *arrays)

    def fall_test(self, batch: Batch) -> Callable[[], np.ndarray]:
        """Down is the torso or a thigh on the ground."""
        places, axes = batch.xpos, batch.xmat
        box = self.model.geom("torso").size
        radius = self.model.geom_size[self.model.body("front left thigh").geomadr[0], 0]
        angles, targets = batch.qpos[:, 7:], batch.ctrl
        directions, reversals = np.zeros(targets.shape, np.int8), np.zeros(len(targets), np.int64)
        most = self.build.most_reversals

        def endings() -> np.ndarray:
            _count_reversals(angles, targets, directions, reversals)
            return np.where(reversals > most, JITTERED, _down(places, axes, box, radius))

        return endings

    def measure(self, champion: Network) -> dict[str, float]:
        return super().measure(champion) | gait_figures(self.record(champion))

    def draw(self, result: Result, folder: Path) -> list[Path]:
        trial = self.record(result.network)
        return [save_gait(trial, self.build.legs, JOINTS, folder / "gait.png")]


@jit(error_model="numpy")
def _control(
    rows: np.ndarray,
    wave: float,
    qpos: np.ndarray,
    touches: np.ndarray,
    columns: np.ndarray,
    ranges: np.ndarray,
    weights: np.ndarray,
    ctrl: np.ndarray,
) -> None:
    """Sense, run the network and set the joints' targets, for each robot in `rows`."""
    signal, sums = np.empty(NEURONS), np.empty(NEURONS)
    for row in rows:
        for leg in range(4):
            for joint in range(3):
                signal[COLUMNS * leg + joint] = qpos[row, 7 + 3 * leg + joint]
            signal[COLUMNS * leg + 3] = touches[row, leg] > 0
        w, x, y, z = qpos[row, 3], qpos[row, 4], qpos[row, 5], qpos[row, 6]
        signal[4] = math.atan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y))  # roll
        signal[9] = math.asin(max(-1.0, min(1.0, 2 * (w * y - z * x))))  # pitch
        signal[14] = math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))  # yaw
        signal[19] = wave
        _weigh(signal, weights[row, 0], sums)
        for neuron in range(NEURONS):
            signal[neuron] = _squash(sums[neuron])
        _weigh(signal, weights[row, 1], sums)
        for motor in range(12):
            low, high = ranges[motor, 0], ranges[motor, 1]
            output = _squash(sums[COLUMNS * (motor // 3) + columns[motor % 3]])
            ctrl[row, motor] = low + (high - low) * (output + 1) / 2


@jit(error_model="numpy", inline="always")
def _weigh(signal: np.ndarray, matrix: np.ndarray, sums: np.ndarray) -> None:
    """signal @ matrix, always summed in the same order."""
    for target in range(NEURONS):
        total = 0.0
        for source in range(NEURONS):
            total += signal[source] * matrix[source, target]
        sums[target] = total


@jit(error_model="numpy", inline="always")
def _squash(total: float) -> float:
    """tanh(SLOPE * total), by way of exp, which is quicker."""
    return 2 / (1 + math.exp(-2 * SLOPE * total)) - 1


@jit()
def _count_reversals(
    angles: np.ndarray, targets: np.ndarray, directions: np.ndarray, reversals: np.ndarray
) -> None:
    """A joint reverses when its target moves to the other side of its angle."""
    for row in range(len(targets)):
        for joint in range(12):
            error = targets[row, joint] - angles[row, joint]
            direction = int(error > 0) - int(error < 0)
            if direction:
                reversals[row] += direction == -directions[row, joint]
                directions[row, joint] = direction


@jit(error_model="numpy")
def _down(places: np.ndarray, axes: np.ndarray, box: np.ndarray, radius: float) -> np.ndarray:
    down = np.empty(len(places), np.bool_)
    for row in range(len(places)):
        corner = places[row, 1, 2]  # the torso's lowest
        for axis in range(3):
            corner -= abs(axes[row, 1, 6 + axis]) * box[axis]
        down[row] = corner <= 0
        for part in range(2, places.shape[1]):  # a thigh starts at its hip, a shin at its knee
            down[row] |= places[row, part, 2] <= radius
    return down
