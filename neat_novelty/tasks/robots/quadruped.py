"""The quadruped of Clune et al.: twelve joints, driven by a network on three 5 x 4 sheets.

Each row of a sheet belongs to one leg. A trial ends when the torso or a thigh touches the ground,
and scores nothing if the joints reverse too often.

The authors' code differs. It steps ODE by 0.001 s, limits torques to 100 N m, lets no foot slip,
and lets parts collide. Its objective is 2^(d²) for a distance d, and it makes no link where the
CPPN's output is small. Our feet can slip, because more friction makes MuJoCo throw the body.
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
from neat_novelty.tasks.robots.gait import FIRST_HINGE, JITTERED, TORSO, measure_gait, save_gait
from neat_novelty.tasks.robots.walker import Controller, Walker

HERE = Path(__file__).parent
JOINTS = ("swing", "spread", "knee")  # the input sheet's first three columns; touch is the fourth
SENSES = ("roll", "pitch", "yaw", "sine")  # the input sheet's last column
LEG_COUNT = 4
JOINTS_PER_LEG = 3
COLUMNS = 5
NEURONS = COLUMNS * LEG_COUNT  # in a sheet, numbered row by row
SHEET = Substrate.grid(COLUMNS, LEG_COUNT)
ROLL, PITCH, YAW, SINE = range(COLUMNS - 1, NEURONS, COLUMNS)  # the last column's neurons
SLOPE = 0.5  # a neuron is tanh(SLOPE * sum), the logistic curve stretched to -1..1


class Body(NamedTuple):
    """A Body names a robot's model file, and says how the robot is joined to the network."""

    file: Path
    legs: tuple[str, ...]  # in the order of the sheets' rows
    motors: tuple[int, ...]  # the output column of each of JOINTS
    most_reversals: float  # how often the joints, all together, may change direction in a trial


BODIES = {
    "published": Body(
        HERE / "quadruped.xml",
        ("front left", "back left", "back right", "front right"),
        motors=(0, 2, 4),
        most_reversals=960,
    ),
    # Diagonally opposite legs have neighbouring rows, so a gradient down the rows gives a trot.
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
    """This task evolves a substrate's weights so that a four-legged robot walks."""

    name = "quadruped"
    method = "objective"
    evaluations = 8_000
    encodings = ("hyperneat", "ft-neat")
    # The input, hidden and output sheets are alike. neat-python's tanh multiplies its sum by 2.5,
    # so the response divides by 2.5.
    substrate = Substrate(SHEET, SHEET, SHEET, response=SLOPE / 2.5)
    settings: QuadrupedSettings = QuadrupedSettings()
    seconds = 6
    feet = LEG_COUNT
    top_speed = 5.0
    top_height = 0.57  # twice the taller body's standing height

    @property
    def build(self) -> Body:
        """Return the body that the settings choose."""
        return BODIES[self.settings.body]

    @property
    def body(self) -> Path:  # type: ignore[override]
        return self.build.file

    @property
    def shape(self) -> NetworkShape:  # type: ignore[override]
        """Return the networks' shape, with a name for each neuron of the first and last sheets."""
        inputs = []
        outputs = [f"unused {index + 1}" for index in range(NEURONS)]
        for row, leg in enumerate(self.build.legs):
            inputs += [f"{leg} {joint}" for joint in JOINTS]
            inputs += [f"{leg} touch", SENSES[row]]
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
        """Return a function that runs the networks and sets the joints' targets."""
        for network in individuals:
            if getattr(network, "substrate", None) != self.substrate:
                raise InputError(
                    "the quadruped needs a network on its own substrate: use a champion of "
                    "'run quadruped', or Quadruped.substrate.paint(cppn)"
                )
        weights = np.array([network.weights for network in individuals])
        weights = weights.reshape(len(individuals), 2, NEURONS, NEURONS)  # two matrices each
        motor_columns = np.array(self.build.motors)
        ranges = self.model.actuator_ctrlrange
        arrays = (batch.qpos, batch.sensordata, motor_columns, ranges, weights, batch.ctrl)
        angular_frequency = 2 * math.pi * self.settings.frequency

        def control(rows: np.ndarray, time: float) -> None:
            sine = math.pi * math.sin(angular_frequency * time)
            _control(rows, sine, *arrays)

        return control

    def fall_test(self, batch: Batch) -> Callable[[], np.ndarray]:
        """Return a function that tells which robots are down, and which have jittered too much."""
        # These four arrays are views, which change as the batch steps.
        positions = batch.xpos
        rotations = batch.xmat
        angles = batch.qpos[:, FIRST_HINGE:]
        targets = batch.ctrl
        torso_size = self.model.geom("torso").size
        thigh_geom = self.model.body("front left thigh").geomadr[0]  # the index of its shape
        thigh_radius = self.model.geom_size[thigh_geom, 0]  # a capsule's first size is its radius
        directions = np.zeros(targets.shape, np.int8)
        reversals = np.zeros(len(targets), np.int64)
        most_reversals = self.build.most_reversals

        def find_endings() -> np.ndarray:
            _count_reversals(angles, targets, directions, reversals)
            is_down = _find_fallen(positions, rotations, torso_size, thigh_radius)
            return np.where(reversals > most_reversals, JITTERED, is_down)

        return find_endings

    def measure(self, champion: Network) -> dict[str, float]:
        return super().measure(champion) | measure_gait(self.record(champion))

    def draw(self, result: Result, folder: Path) -> list[Path]:
        trial = self.record(result.network)
        return [save_gait(trial, self.build.legs, JOINTS, folder / "gait.png")]


@jit()
def _control(
    rows: np.ndarray,
    sine: float,
    poses: np.ndarray,
    touches: np.ndarray,
    motor_columns: np.ndarray,
    ranges: np.ndarray,
    weights: np.ndarray,
    targets: np.ndarray,
) -> None:
    """Sense, run the network and set the joints' targets, for each robot in `rows`."""
    sheet = np.empty(NEURONS)
    sums = np.empty(NEURONS)
    for row in rows:
        # Fill the input sheet. Each leg gives its joints' angles, and whether its foot is down.
        pose = poses[row]
        for leg in range(LEG_COUNT):
            for joint in range(JOINTS_PER_LEG):
                sheet[COLUMNS * leg + joint] = pose[FIRST_HINGE + JOINTS_PER_LEG * leg + joint]
            sheet[COLUMNS * leg + JOINTS_PER_LEG] = touches[row, leg] > 0
        # After the torso's position, a pose holds its rotation as the quaternion (w, x, y, z).
        # These standard formulas turn a quaternion into roll, pitch and yaw.
        w = pose[3]
        x = pose[4]
        y = pose[5]
        z = pose[6]
        sheet[ROLL] = math.atan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y))
        sheet[PITCH] = math.asin(max(-1.0, min(1.0, 2 * (w * y - z * x))))
        sheet[YAW] = math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))
        sheet[SINE] = sine

        # Compute the hidden sheet in the same array, and then the output sheet's sums.
        _multiply(sheet, weights[row, 0], sums)
        for neuron in range(NEURONS):
            sheet[neuron] = _activate(sums[neuron])
        _multiply(sheet, weights[row, 1], sums)

        # Stretch each motor's output, from -1 to 1, over its joint's range.
        for leg in range(LEG_COUNT):
            for joint in range(JOINTS_PER_LEG):
                output = _activate(sums[COLUMNS * leg + motor_columns[joint]])
                motor = JOINTS_PER_LEG * leg + joint
                low = ranges[motor, 0]
                high = ranges[motor, 1]
                targets[row, motor] = low + (high - low) * (output + 1) / 2


@jit(inline="always")
def _multiply(sheet: np.ndarray, matrix: np.ndarray, sums: np.ndarray) -> None:
    """Set `sums` to `sheet @ matrix`, always adding in the same order so that trials repeat."""
    for target in range(NEURONS):
        total = 0.0
        for source in range(NEURONS):
            total += sheet[source] * matrix[source, target]
        sums[target] = total


@jit(inline="always")
def _activate(total: float) -> float:
    """Return tanh(SLOPE * total), by way of exp, which is quicker."""
    return 2 / (1 + math.exp(-2 * SLOPE * total)) - 1


@jit()
def _count_reversals(
    angles: np.ndarray, targets: np.ndarray, directions: np.ndarray, reversals: np.ndarray
) -> None:
    """Add 1 to a robot's `reversals` for each joint that is now told to turn the other way.

    `directions` holds the way that each joint was last told to turn: 1, -1, or 0 at the start.
    """
    for row in range(len(targets)):
        for joint in range(LEG_COUNT * JOINTS_PER_LEG):
            error = targets[row, joint] - angles[row, joint]
            if abs(error) > 0:
                direction = 1 if error > 0 else -1
                if direction == -directions[row, joint]:
                    reversals[row] += 1
                directions[row, joint] = direction


@jit()
def _find_fallen(
    positions: np.ndarray, rotations: np.ndarray, torso_size: np.ndarray, thigh_radius: float
) -> np.ndarray:
    """Return whether each robot's torso, or one of its thighs, touches the ground.

    `positions[row, body]` is (x, y, height), and `torso_size` is half of each side of the torso.
    """
    is_down = np.empty(len(positions), np.bool_)
    for row in range(len(positions)):
        # Start at the height of the torso's centre, and go down along each of the torso's axes.
        lowest_corner = positions[row, TORSO, 2]
        for axis in range(3):
            # A rotation is a flattened 3 x 3 matrix. Entries 6 to 8 say how steep each axis is.
            steepness = abs(rotations[row, TORSO, 6 + axis])
            lowest_corner -= steepness * torso_size[axis]
        is_down[row] = lowest_corner <= 0
        # The other bodies are thighs and shins. A thigh's position is its hip, and a shin's is its
        # knee, so this checks both ends of every thigh.
        for body in range(TORSO + 1, positions.shape[1]):
            if positions[row, body, 2] <= thigh_radius:
                is_down[row] = True
    return is_down
