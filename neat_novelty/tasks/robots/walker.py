"""What the robots share: a population's trials, stepped together, each ending at a fall.

A trial also ends at the first step where the physics looks wrong, and that step earns no distance.
The behaviour is sign(Δ) Δ² for the centre of mass's offset Δ in x and in y, at each second. An
outcome is the same to the last bit, whichever other robots are simulated with it.
"""

from __future__ import annotations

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
from neat_novelty.tasks.robots.gait import JITTERED, UNSTABLE, UPRIGHT, Recording

if TYPE_CHECKING:
    from matplotlib.axes import Axes


BATCH_SIZE = 1024
TOP_SPIN = 100.0  # rad/s: no motor here turns anything so fast

Controller = Callable[[np.ndarray, float], None]


class Trials(NamedTuple):
    """How trials went, a row each."""

    path: np.ndarray  # the centre of mass's x and y offset after each second, held after a fall
    steps: np.ndarray  # control steps taken
    ending: np.ndarray  # UPRIGHT, FELL, UNSTABLE or JITTERED

    @property
    def distances(self) -> np.ndarray:
        return np.sqrt(self.path[:, -1, 0] ** 2 + self.path[:, -1, 1] ** 2)


@cache
def _load(body: Path) -> mujoco.MjModel:
    return mujoco.MjModel.from_xml_string(body.read_text(encoding="utf-8"))


class Walker(BaseTask[Network]):
    """A robot that is scored by how far its centre of mass ends from where it began.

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
    top_speed: float  # m/s: a torso that is faster than this was flung
    top_height: float  # m: and so was one that is higher than this

    def controller(self, individuals: Sequence[Network], batch: Batch) -> Controller:
        """A function of (rows, time) that sets `batch.ctrl` for the rows that are still walking.

        No row's result may depend, even in its last bit, on which other rows there are.
        """
        raise NotImplementedError

    def fall_test(self, batch: Batch) -> Callable[[], np.ndarray]:
        """A function that tells, for every row of the batch, whether that robot is down.

        It is called once a step, after the controller. In place of true it may give JITTERED,
        and that trial scores nothing.
        """
        raise NotImplementedError

    @property
    def model(self) -> mujoco.MjModel:
        """Shared within a process, so never change it."""
        return _load(self.body)

    @property
    def control_step(self) -> float:
        """In seconds."""
        return self.model.opt.timestep * self.substeps

    def evaluate_population(
        self, individuals: Sequence[Network], seeds: Sequence[int]
    ) -> list[Outcome]:
        outcomes: list[Outcome] = []
        for start in range(0, len(individuals), BATCH_SIZE):
            trials = self.simulate(individuals[start : start + BATCH_SIZE])
            behaviors = (trials.path * np.abs(trials.path)).reshape(len(trials.path), -1)
            outcomes += map(Outcome, behaviors, trials.distances.tolist())
        return outcomes

    def simulate(
        self, individuals: Sequence[Network], watch: Callable[[Batch], None] | None = None
    ) -> Trials:
        """Run a trial for each individual. `watch` is called at the start and after each step."""
        count, interval = len(individuals), self.control_step
        batch = Batch(self.model, count, nthread=1)
        control, down = self.controller(individuals, batch), self.fall_test(batch)
        centers = batch.bind("subtree_com")
        batch.bind("sensordata")
        batch.forward()
        path = np.repeat(centers[:, None, 1, :2], self.seconds + 1, axis=1)
        trials = Trials(path, np.zeros(count, np.int64), np.full(count, UPRIGHT))
        state = batch.qpos, batch.qvel, batch.ctrl, centers, batch.warning.reshape(count, -1)
        limits = float(self.top_speed), float(self.top_height)
        rate = round(1 / interval)
        rows = np.arange(count, dtype=np.int32)
        for step in range(self.seconds * rate + 1):
            if step:
                batch.step(rows, self.substeps)
            if watch:
                watch(batch)
            control(rows, step * interval)
            walking = _judge(rows, step, rate, down(), *state, *limits, *trials)
            if not walking:
                break
            rows = rows[:walking]
        offsets = path[:, 1:] - path[:, :1]
        offsets[trials.ending == JITTERED] = 0
        return trials._replace(path=offsets)

    def record(self, individual: Network) -> Recording:
        """The individual's trial, step by step."""
        poses: list[np.ndarray] = []
        trials = self.simulate([individual], lambda batch: poses.append(batch.qpos[0].copy()))
        distance, ending = float(trials.distances[0]), int(trials.ending[0])
        if ending == UNSTABLE:  # that pose may not even be finite
            poses[-1] = poses[max(0, len(poses) - 2)]
        # After a step, MuJoCo's contacts and centres are still those of the pose before it.
        still = Batch(self.model, len(poses), nthread=1)
        touches, centers = still.bind("sensordata"), still.bind("subtree_com")
        still.qpos[:] = poses
        still.forward()
        times = np.arange(len(poses)) * self.control_step
        contacts = touches[:, : self.feet] > 0
        return Recording(times, np.array(poses), contacts, centers[:, 1].copy(), distance, ending)

    def measure(self, champion: Network) -> dict[str, float]:
        """Figures that tell a walk from a leap."""
        trial = self.record(champion)
        moves = np.diff(trial.centers, axis=0)
        return {
            "seconds_upright": float(trial.times[-1]),
            "unstable": float(trial.ending == UNSTABLE),
            "peak_speed": float(np.linalg.norm(moves, axis=1).max(initial=0) / self.control_step),
            "peak_rise": float(trial.centers[:, 2].max() - trial.centers[0, 2]),
            "airborne_share": float(np.mean(~trial.contacts.any(axis=1))),
        }

    def draw_behaviors(self, axes: Axes, behaviors: np.ndarray) -> None:
        """Where each robot ended, seen from above."""
        x, y = (np.sign(behaviors[:, -2:]) * np.sqrt(np.abs(behaviors[:, -2:]))).T
        axes.scatter(x, y, s=4, c=np.arange(len(x)), cmap="viridis_r", linewidths=0)
        axes.set(xlabel="final x (m); darker is later", ylabel="final y (m)")
        axes.set_aspect("equal")

    def animate(self, result: Result, folder: Path) -> list[Path]:
        from neat_novelty.tasks.robots.animation import save_walk

        return [save_walk(self.model, self.record(result.network), folder / "champion.gif")]


@jit(error_model="numpy")
def _judge(
    rows: np.ndarray,
    step: int,
    rate: int,
    down: np.ndarray,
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
    """Note where each robot is. Move the rows that go on to the front, and return their count."""
    second = (step + rate - 1) // rate
    walking = 0
    for row in rows:
        sound = is_sound(qpos[row], qvel[row], ctrl[row], warnings[row], top_speed, top_height)
        steps[row] = step
        for axis in range(2):
            if sound:  # an unsound step earns nothing
                path[row, second, axis] = centers[row, 1, axis]
            if not sound or down[row] or step % rate == 0:
                for later in range(second + 1, path.shape[1]):
                    path[row, later, axis] = path[row, second, axis]
        if not sound:
            ending[row] = UNSTABLE
        elif down[row]:
            ending[row] = down[row]  # true is FELL
        else:
            rows[walking] = row
            walking += 1
    return walking


@jit(error_model="numpy", inline="always")
def is_sound(
    qpos: np.ndarray,
    qvel: np.ndarray,
    ctrl: np.ndarray,
    warnings: np.ndarray,
    top_speed: float,
    top_height: float,
) -> bool:
    """Whether a body on a free joint has not been flung. Each test is one that NaN fails."""
    speed = np.sqrt(qvel[0] ** 2 + qvel[1] ** 2 + qvel[2] ** 2)
    sound = speed <= top_speed and qpos[2] <= top_height
    for axis in range(3, len(qvel)):
        sound &= abs(qvel[axis]) <= TOP_SPIN
    for motor in range(len(ctrl)):
        sound &= abs(ctrl[motor]) < mujoco.mjMAXVAL
    for kind in range(len(warnings)):
        sound &= warnings[kind] == 0
    return sound
