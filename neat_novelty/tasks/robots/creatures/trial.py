"""One creature's trial: it is set down, left to settle, and then moves for SECONDS."""

import math
from collections.abc import Callable
from typing import NamedTuple

import mujoco
import numpy as np

from neat_novelty.base.jit import jit
from neat_novelty.bodies.creature import Creature
from neat_novelty.tasks.robots.creatures.model import JOINT_RANGE, STEP, build, joint_order
from neat_novelty.tasks.robots.walker import is_sound

SECONDS = 8
CONTROL_STEP = 0.04  # s
_SETTLING, _LONGEST_SETTLING = 0.2, 4.0  # s: how often it is checked, and for how long
_STILL = 0.02  # m/s and rad/s
_TOP_SPEED, _TOP_HEIGHT = 5.0, 6.0  # of the root; no body is as tall
_AMPLITUDE, _PHASE, _OFFSET, _ANGLE_GAIN, _TOUCH_GAIN, _PARENT = range(6)


class Trial(NamedTuple):
    distance: float  # of the centre of mass, from where it settled
    height: float  # of the settled body, or else as it was set down
    length: float  # its greatest horizontal extent: the diagonal of the rectangle around it
    mass: float
    sound: bool  # it settled, and no step was unstable
    steps: int  # of physics


def run_trial(
    creature: Creature, step: float = STEP, watch: Callable[[mujoco.MjData], None] | None = None
) -> Trial:
    """`watch` is called once the body has settled, and after each control step."""
    model = build([creature], step)
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    low, high = _bounds(model, data)
    data.qpos[2] -= low[2]
    sound = _settle(model, data)
    if sound:
        low, high = _bounds(model, data)
    center, frequency = data.subtree_com[1], 2 * math.pi * creature.frequency
    start, reached = center[:2].tolist(), center[:2].copy()
    arrays = _brain(creature), data.qpos, data.qvel, data.ctrl, data.sensordata
    warnings, substeps = data.warning.number, round(CONTROL_STEP / step)
    controls = round(SECONDS / CONTROL_STEP) if sound and model.nu else 0
    for count in range(controls + 1):
        if count:
            mujoco.mj_step(model, data, substeps)
        sound = sound and _control(
            frequency * count * CONTROL_STEP, *arrays, warnings, center, reached
        )
        if watch and (sound or not count):
            watch(data)
        if not sound:
            break
    length, mass = math.dist(low[:2], high[:2]), float(model.body_subtreemass[1])
    distance = math.dist(start, reached) if controls else 0.0
    return Trial(distance, float(high[2] - low[2]), length, mass, sound, round(data.time / step))


def _settle(model: mujoco.MjModel, data: mujoco.MjData) -> bool:
    """With its joints held straight. A body that is still toppling or rolling gets no trial."""
    checks = 0
    for _ in range(round(_LONGEST_SETTLING / _SETTLING)):
        mujoco.mj_step(model, data, round(_SETTLING / model.opt.timestep))
        checks = checks + 1 if np.abs(data.qvel).max() < _STILL else 0
        if checks == 2:  # one could be the top of a swing
            return True
    return False


def _bounds(model: mujoco.MjModel, data: mujoco.MjData) -> tuple[np.ndarray, np.ndarray]:
    """Two opposite corners of the upright box around the body."""
    reach = (np.abs(data.geom_xmat[1:]).reshape(-1, 3, 3) @ model.geom_size[1:, :, None])[:, :, 0]
    return (data.geom_xpos[1:] - reach).min(axis=0), (data.geom_xpos[1:] + reach).max(axis=0)


def _brain(creature: Creature) -> np.ndarray:
    """A row for each motor. A box whose parent has no joint senses its own angle."""
    order, rows = joint_order(creature), []
    for motor, index in enumerate(order):
        box = creature.boxes[index]
        part, sensed = (
            creature.parts[box.part],
            order.index(box.parent) if box.parent in order else motor,
        )
        gains = part.offset, part.angle_gain, part.touch_gain
        rows.append((part.amplitude, part.phase + box.delay, *gains, sensed))
    return np.array(rows, dtype=float).reshape(-1, _PARENT + 1)


@jit(error_model="numpy")
def _control(
    turned: float,
    brain: np.ndarray,
    qpos: np.ndarray,
    qvel: np.ndarray,
    ctrl: np.ndarray,
    touches: np.ndarray,
    warnings: np.ndarray,
    center: np.ndarray,
    reached: np.ndarray,
) -> bool:
    """If the last step was sound, note where it led and set the joints' targets."""
    if not is_sound(qpos, qvel, ctrl, warnings, _TOP_SPEED, _TOP_HEIGHT):
        return False
    reached[0], reached[1] = center[0], center[1]
    for motor in range(len(brain)):
        row = brain[motor]
        target = row[_OFFSET] + row[_AMPLITUDE] * math.sin(turned + row[_PHASE])
        target += row[_ANGLE_GAIN] * qpos[7 + int(row[_PARENT])]
        target += row[_TOUCH_GAIN] * (touches[motor] > 0)
        ctrl[motor] = min(max(target, -JOINT_RANGE), JOINT_RANGE)
    return True
