"""The quadruped of Clune et al.: twelve joints, driven by a network on three 5 x 4 sheets."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from mujoco.batch import Batch

from neat_novelty.base.jit import jit
from neat_novelty.base.settings import Settings, setting
from neat_novelty.errors import InputError
from neat_novelty.networks.network import Network
from neat_novelty.networks.substrate import Substrate
from neat_novelty.result import Result
from neat_novelty.task import NetworkShape
from neat_novelty.tasks.robots.gait import gait_figures
from neat_novelty.tasks.robots.walker import Controller, Walker

HERE = Path(__file__).parent
# A row of each sheet. Diagonal legs are neighbours, so a gradient down the rows is a trot.
LEGS = ("front left", "back right", "back left", "front right")
JOINTS = ("swing", "spread", "knee")  # its first three columns; then touch, then the body's senses
COLUMNS = 5
NEURONS = COLUMNS * len(LEGS)  # in a sheet
SLOPE = 0.5  # a neuron is tanh(SLOPE * sum), the logistic curve stretched to -1..1


@dataclass(frozen=True)
class QuadrupedSettings(Settings):
    frequency: float = setting(2.5, "of the sine wave that the network is given, in Hz", 0, 10)


class Quadruped(Walker):
    name = "quadruped"
    method = "objective"
    evaluations = 8_000
    encodings = ("hyperneat", "ft-neat")
    # neat-python's tanh has a slope of 2.5.
    substrate = Substrate(*[Substrate.grid(COLUMNS, len(LEGS))] * 3, response=SLOPE / 2.5)
    shape = NetworkShape(NEURONS, NEURONS, substrate=substrate)
    settings: QuadrupedSettings = QuadrupedSettings()
    body = HERE / "quadruped.xml"
    seconds = 6
    feet = len(LEGS)
    top_speed = 5.0
    top_height = 0.57  # twice its standing height

    def configs(self, encoding: str) -> Mapping[str, Path]:
        return {
            "default": HERE / f"quadruped-{encoding}.ini",
            "paper": HERE / "quadruped-paper.ini",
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
        arrays = batch.qpos, batch.sensordata, self.model.actuator_ctrlrange, weights, batch.ctrl
        turn = 2 * math.pi * self.settings.frequency
        return lambda rows, time: _control(rows, math.pi * math.sin(turn * time), *arrays)

    def fall_test(self, batch: Batch) -> Callable[[], np.ndarray]:
        """Down is the torso or a thigh on the ground."""
        places, axes = batch.xpos, batch.xmat
        box = self.model.geom("torso").size
        radius = self.model.geom_size[self.model.body(f"{LEGS[0]} thigh").geomadr[0], 0]
        return lambda: _down(places, axes, box, radius)

    def measure(self, champion: Network) -> dict[str, float]:
        return super().measure(champion) | gait_figures(self.record(champion))

    def draw(self, result: Result, folder: Path) -> list[Path]:
        from neat_novelty.tasks.robots.gait_figure import save_gait

        return [save_gait(self.record(result.network), LEGS, JOINTS, folder / "gait.png")]


@jit(error_model="numpy")
def _control(
    rows: np.ndarray,
    wave: float,
    qpos: np.ndarray,
    touches: np.ndarray,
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
            output = _squash(sums[COLUMNS * (motor // 3) + motor % 3])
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
