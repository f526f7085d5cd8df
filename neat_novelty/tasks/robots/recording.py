"""One trial, step by step, for figures and pictures."""

from typing import NamedTuple

import numpy as np

UPRIGHT, FELL, UNSTABLE, JITTERED = range(4)  # how a trial ended


class Recording(NamedTuple):
    """One trial, with a row for the start and for each control step.

    A row's contacts and centre of mass are those of its own pose.
    """

    times: np.ndarray
    poses: np.ndarray  # MuJoCo's qpos
    contacts: np.ndarray  # whether each foot is on the ground
    centers: np.ndarray  # of mass
    distance: float  # as scored, from the centre of mass as the last step began
    ending: int

    @property
    def angles(self) -> np.ndarray:
        """Of the hinges, in the model's order."""
        return self.poses[:, 7:]
