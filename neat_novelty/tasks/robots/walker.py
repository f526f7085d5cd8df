"""What the robots share: a population's trials, stepped together, each ending at a fall.

A trial also ends at the first step where the physics looks wrong, and that step earns no distance.
The behaviour is sign(Δ) Δ² for the centre of mass's offset Δ in x and in y, at each second. An
outcome is the same to the last bit, whichever other robots are simulated with it.

MuJoCo's `Batch` simulates many robots, each in one row of its arrays: `qpos` holds the poses,
`qvel` the velocities, `ctrl` the motors' targets, and `subtree_com` the centres of mass.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import mujoco
import numpy as np
from mujoco.batch import Batch

from neat_novelty.base.jit import jit
from neat_novelty.networks.network import Network
from neat_novelty.result import Result
from neat_novelty.task import BaseTask, Outcome
from neat_novelty.tasks.robots.gait import JITTERED, TORSO, UNSTABLE, UPRIGHT, Recording

if TYPE_CHECKING:
    from matplotlib.axes import Axes


BATCH_SIZE = 1024
TOP_SPIN = 100.0  # rad/s: no motor here turns anything so fast

Controller = Callable[[np.ndarray, float], None]


class Trials(NamedTuple):
    """Trials holds the results of many trials, with a row for each."""

    path: np.ndarray  # the centre of mass's x and y offset after each second, held after a fall
    steps: np.ndarray  # control steps taken
    ending: np.ndarray  # UPRIGHT, FELL, UNSTABLE or JITTERED

    @property
    def distances(self) -> np.ndarray:
        """Return how far each robot ended from where it began."""
        x, y = self.path[:, -1].T
        return np.sqrt(x**2 + y**2)


@cache
def _load_model(body: Path) -> mujoco.MjModel:
    return mujoco.MjModel.from_xml_string(body.read_text(encoding="utf-8"))


class Walker(BaseTask[Network]):
    """A Walker is a robot that is scored by how far its centre of mass ends from where it began.

    A subclass sets the attributes below, and writes `controller` and `fall_test`. In its model,
    body 1 is the torso, on a free joint; every other joint is a hinge; and the first `feet` sensors
    each give one number, which is positive while that foot is on the ground.
    """

    has_goal = False
    objective_name = "distance (m)"
    body: Path  # an MJCF file
    seconds: int  # of a trial
    substeps = 1  # physics steps for each control step
    feet: int
    # A torso that goes faster or higher than these limits was flung by faulty physics.
    top_speed: float  # m/s
    top_height: float  # m

    def controller(self, individuals: Sequence[Network], batch: Batch) -> Controller:
        """Return a function of (rows, time) that sets `batch.ctrl` for the rows still walking.

        No row's result may depend, even in its last bit, on which other rows there are.
        """
        raise NotImplementedError

    def fall_test(self, batch: Batch) -> Callable[[], np.ndarray]:
        """Return a function that tells, for every row of the batch, whether that robot is down.

        The function is called once a step, after the controller. For a robot whose trial must
        score nothing, it may give JITTERED in place of True.
        """
        raise NotImplementedError

    @property
    def model(self) -> mujoco.MjModel:
        """Return the robot's model. The whole process shares it, so never change it."""
        return _load_model(self.body)

    @property
    def control_step(self) -> float:
        """Return the seconds from one call of the controller to the next."""
        return self.model.opt.timestep * self.substeps

    def evaluate_population(
        self, individuals: Sequence[Network], seeds: Sequence[int]
    ) -> list[Outcome]:
        outcomes: list[Outcome] = []
        for start in range(0, len(individuals), BATCH_SIZE):
            trials = self.simulate(individuals[start : start + BATCH_SIZE])
            signed_squares = trials.path * np.abs(trials.path)
            behaviors = signed_squares.reshape(len(signed_squares), -1)
            outcomes += map(Outcome, behaviors, trials.distances.tolist())
        return outcomes

    def simulate(
        self, individuals: Sequence[Network], watch: Callable[[Batch], None] | None = None
    ) -> Trials:
        """Run a trial for each individual. `watch` is called at the start and after each step."""
        count = len(individuals)
        batch = Batch(self.model, count, nthread=1)
        control = self.controller(individuals, batch)
        find_fallen = self.fall_test(batch)
        # `bind` asks the batch to keep an array up to date at each step.
        centers = batch.bind("subtree_com")
        batch.bind("sensordata")
        batch.forward()

        # `path[robot, second]` is an x and a y. Repeat each robot's start to fill all its seconds.
        path = np.repeat(centers[:, np.newaxis, TORSO, :2], self.seconds + 1, axis=1)
        trials = Trials(path, steps=np.zeros(count, np.int64), ending=np.full(count, UPRIGHT))
        state = (batch.qpos, batch.qvel, batch.ctrl, centers, batch.warning.reshape(count, -1))
        limits = (float(self.top_speed), float(self.top_height))
        control_step = self.control_step
        steps_per_second = round(1 / control_step)
        rows = np.arange(count, dtype=np.int32)  # the robots that are still walking
        for step in range(self.seconds * steps_per_second + 1):
            if step > 0:
                batch.step(rows, self.substeps)
            if watch:
                watch(batch)
            control(rows, step * control_step)
            is_down = find_fallen()
            walking = _update_trials(
                rows, step, steps_per_second, is_down, *state, *limits, *trials
            )
            if walking == 0:
                break
            rows = rows[:walking]

        offsets = path[:, 1:] - path[:, :1]  # each second's position, less the starting one
        offsets[trials.ending == JITTERED] = 0
        return trials._replace(path=offsets)

    def record(self, individual: Network) -> Recording:
        """Run one individual's trial, and return a record of every step."""
        poses: list[np.ndarray] = []
        # At each step, keep a copy of the pose of the batch's only robot.
        trials = self.simulate([individual], watch=lambda batch: poses.append(batch.qpos[0].copy()))
        ending = int(trials.ending[0])
        if ending == UNSTABLE and len(poses) > 1:
            poses[-1] = poses[-2]  # the last pose may not even be finite

        # After a step, MuJoCo's contacts and centres still belong to the pose before that step.
        # So work them out afresh, in a batch with a row for each pose.
        posed = Batch(self.model, len(poses), nthread=1)
        touches = posed.bind("sensordata")
        centers = posed.bind("subtree_com")
        posed.qpos[:] = poses
        posed.forward()
        return Recording(
            times=np.arange(len(poses)) * self.control_step,
            poses=np.array(poses),
            contacts=touches[:, : self.feet] > 0,
            centers=centers[:, TORSO].copy(),
            distance=float(trials.distances[0]),
            ending=ending,
        )

    def measure(self, champion: Network) -> dict[str, float]:
        """Return measurements that show whether the champion walks or leaps."""
        trial = self.record(champion)
        step_lengths = np.linalg.norm(np.diff(trial.centers, axis=0), axis=1)
        heights = trial.centers[:, 2]
        is_airborne = ~trial.contacts.any(axis=1)
        return {
            "seconds_upright": float(trial.times[-1]),
            "unstable": float(trial.ending == UNSTABLE),
            "peak_speed": float(step_lengths.max(initial=0) / self.control_step),
            "peak_rise": float(heights.max() - heights[0]),
            "airborne_share": float(is_airborne.mean()),
        }

    def draw_behaviors(self, axes: Axes, behaviors: np.ndarray) -> None:
        """Draw where each robot ended, seen from above."""
        # A behaviour ends with the signed squares of the final x and y, so undo the squaring.
        squares = behaviors[:, -2:].T
        x, y = np.sign(squares) * np.sqrt(np.abs(squares))
        axes.scatter(x, y, s=4, c=np.arange(len(x)), cmap="viridis_r", linewidths=0)
        axes.set(xlabel="final x (m); darker is later", ylabel="final y (m)")
        axes.set_aspect("equal")

    def animate(self, result: Result, folder: Path) -> list[Path]:
        from neat_novelty.tasks.robots.animation import save_walk

        return [save_walk(self.model, self.record(result.network), folder / "champion.gif")]


@jit()
def _update_trials(
    rows: np.ndarray,
    step: int,
    steps_per_second: int,
    is_down: np.ndarray,
    qpos: np.ndarray,
    qvel: np.ndarray,
    ctrl: np.ndarray,
    centers: np.ndarray,
    warnings: np.ndarray,
    top_speed: float,
    top_height: float,
    path: np.ndarray,
    steps: np.ndarray,
    ending: np.ndarray,
) -> int:
    """Record one step in `path`, `steps` and `ending`, which are the arrays of a `Trials`.

    Move the robots that are still walking to the front of `rows`, and return their count.
    """
    second = math.ceil(step / steps_per_second)  # the first whole second at or after this step
    ends_a_second = step % steps_per_second == 0
    walking = 0
    for row in rows:
        sound = is_sound(qpos[row], qvel[row], ctrl[row], warnings[row], top_speed, top_height)
        steps[row] = step
        for axis in range(2):  # x and y
            if sound:  # an unsound step earns nothing
                path[row, second, axis] = centers[row, TORSO, axis]
            # When the trial ends, the robot keeps this position for all the later seconds. Copy it
            # at the end of each second too, in case the next second's first step is unsound.
            if not sound or is_down[row] or ends_a_second:
                for later in range(second + 1, path.shape[1]):
                    path[row, later, axis] = path[row, second, axis]
        if not sound:
            ending[row] = UNSTABLE
        elif is_down[row]:
            ending[row] = is_down[row]  # JITTERED, or True, which equals FELL
        else:
            rows[walking] = row
            walking += 1
    return walking


@jit(inline="always")
def is_sound(
    qpos: np.ndarray,
    qvel: np.ndarray,
    ctrl: np.ndarray,
    warnings: np.ndarray,
    top_speed: float,
    top_height: float,
) -> bool:
    """Return whether a robot's physics looks right: it is not flung, and MuJoCo gave no warning.

    Each comparison is written so that NaN fails it. `qvel` holds the torso's velocity in x, y and
    z, and then the rates at which the torso and the joints spin.
    """
    speed = np.sqrt(qvel[0] ** 2 + qvel[1] ** 2 + qvel[2] ** 2)
    height = qpos[2]
    sound = speed <= top_speed and height <= top_height
    for axis in range(3, len(qvel)):
        sound = sound and abs(qvel[axis]) <= TOP_SPIN
    for target in ctrl:
        sound = sound and abs(target) < mujoco.mjMAXVAL
    for warning in warnings:
        sound = sound and warning == 0
    return sound
