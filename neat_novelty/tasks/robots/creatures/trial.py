"""One creature's trial: it is set down, left to settle, and then moves for SECONDS."""

import math
from collections.abc import Callable
from typing import NamedTuple

import mujoco
import numpy as np

from neat_novelty.base.jit import jit
from neat_novelty.bodies.creature import Creature
from neat_novelty.tasks.robots.creatures.model import JOINT_RANGE, STEP, build, joint_order
from neat_novelty.tasks.robots.gait import FIRST_HINGE, TORSO
from neat_novelty.tasks.robots.walker import is_sound

SECONDS = 8
CONTROL_STEP = 0.04  # s
_SETTLING_CHECK = 0.2  # s between the checks of whether a body is still
_LONGEST_SETTLING = 4.0  # s
_STILL = 0.02  # m/s and rad/s
# A root box that goes faster or higher than these limits was flung by faulty physics.
_TOP_SPEED = 5.0  # m/s
_TOP_HEIGHT = 6.0  # m, which is taller than any body
# A brain has a row for each motor, and these columns.
_AMPLITUDE, _PHASE, _OFFSET, _ANGLE_GAIN, _TOUCH_GAIN, _SENSED_JOINT, _COLUMN_COUNT = range(7)


class Trial(NamedTuple):
    """A Trial holds what was measured of one creature."""

    distance: float  # how far the centre of mass went from where it settled
    height: float  # after settling, or before it if the body never came to rest
    length: float  # its greatest horizontal extent: the diagonal of the rectangle around it
    mass: float
    sound: bool  # it settled, and no step was unstable
    steps: int  # the number of physics steps


def run_trial(
    creature: Creature, step: float = STEP, watch: Callable[[mujoco.MjData], None] | None = None
) -> Trial:
    """Simulate a creature, with physics steps of `step` seconds.

    `watch` is called once after the settling, and after each sound control step.
    """
    # Set the body down with its lowest point on the ground, and let it settle.
    model = build([creature], step)
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    low, high = _bounds(model, data)
    data.qpos[2] -= low[2]  # index 2 is the height, both in a pose and in a corner
    sound = _settle(model, data)
    if sound:
        low, high = _bounds(model, data)

    center = data.subtree_com[TORSO]  # a view of the centre of mass, which changes with each step
    start = center[:2].copy()
    reached = start.copy()  # `_control` moves this to the centre's x and y after each sound step
    brain = _make_brain(creature)
    arrays = (brain, data.qpos, data.qvel, data.ctrl, data.sensordata, data.warning.number)
    angular_frequency = 2 * math.pi * creature.frequency
    substeps = round(CONTROL_STEP / step)
    can_move = sound and model.nu > 0  # nu is the number of motors
    control_steps = round(SECONDS / CONTROL_STEP) if can_move else 0
    # Pass 0 takes no step. It sets the first targets, and is watched even if the body is unsound.
    for count in range(control_steps + 1):
        if count > 0:
            mujoco.mj_step(model, data, substeps)
        if sound:
            sound = _control(angular_frequency * count * CONTROL_STEP, *arrays, center, reached)
        if watch and (sound or count == 0):
            watch(data)
        if not sound:
            break

    return Trial(
        distance=math.dist(start, reached) if can_move else 0.0,
        height=float(high[2] - low[2]),
        length=math.dist(low[:2], high[:2]),
        mass=float(model.body_subtreemass[TORSO]),
        sound=sound,
        steps=round(data.time / step),
    )


def _settle(model: mujoco.MjModel, data: mujoco.MjData) -> bool:
    """Simulate a body with its joints held straight, and return whether it comes to rest."""
    was_still = False
    for _ in range(round(_LONGEST_SETTLING / _SETTLING_CHECK)):
        mujoco.mj_step(model, data, round(_SETTLING_CHECK / model.opt.timestep))
        is_still = np.abs(data.qvel).max() < _STILL
        if is_still and was_still:  # one check alone could be at the top of a swing
            return True
        was_still = is_still
    return False


def _bounds(model: mujoco.MjModel, data: mujoco.MjData) -> tuple[np.ndarray, np.ndarray]:
    """Return the lowest x, y and z of any of the body's boxes, and the highest."""
    # These arrays have an entry for each box. Geom 0, which they leave out, is the ground.
    centers = data.geom_xpos[1:]
    rotations = data.geom_xmat[1:].reshape(-1, 3, 3)
    half_sides = model.geom_size[1:, :, np.newaxis]  # as column vectors
    # This is how far each rotated box reaches from its centre, in x, y and z.
    reaches = (np.abs(rotations) @ half_sides).squeeze(axis=2)
    return (centers - reaches).min(axis=0), (centers + reaches).max(axis=0)


def _make_brain(creature: Creature) -> np.ndarray:
    """Return a table of the numbers that drive each motor, with a row for each."""
    jointed_boxes = joint_order(creature)
    rows = []
    for motor, index in enumerate(jointed_boxes):
        box = creature.boxes[index]
        part = creature.parts[box.part]
        # A box senses the angle of its parent's joint, or its own if the parent has no joint.
        sensed = jointed_boxes.index(box.parent) if box.parent in jointed_boxes else motor
        phase = part.phase + box.delay
        rows.append((part.amplitude, phase, part.offset, part.angle_gain, part.touch_gain, sensed))
    return np.array(rows, dtype=float).reshape(-1, _COLUMN_COUNT)  # a table, even with no rows


@jit()
def _control(
    phase: float,
    brain: np.ndarray,
    qpos: np.ndarray,
    qvel: np.ndarray,
    ctrl: np.ndarray,
    touches: np.ndarray,
    warnings: np.ndarray,
    center: np.ndarray,
    reached: np.ndarray,
) -> bool:
    """Return whether the last step was sound. If so, update `reached` and the joints' targets.

    A target is a sine wave, plus feedback from one joint's angle and from its own box's touch.
    """
    if not is_sound(qpos, qvel, ctrl, warnings, _TOP_SPEED, _TOP_HEIGHT):
        return False
    reached[0] = center[0]
    reached[1] = center[1]
    for motor in range(len(brain)):
        row = brain[motor]
        target = row[_OFFSET] + row[_AMPLITUDE] * math.sin(phase + row[_PHASE])
        target += row[_ANGLE_GAIN] * qpos[FIRST_HINGE + int(row[_SENSED_JOINT])]
        if touches[motor] > 0:
            target += row[_TOUCH_GAIN]
        ctrl[motor] = min(max(target, -JOINT_RANGE), JOINT_RANGE)
    return True
