"""Telling when the physics has gone wrong, so that a step can earn nothing."""

import mujoco
import numpy as np

from neat_novelty.base.jit import jit

TOP_SPIN = 100.0  # rad/s: no motor here turns anything so fast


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
