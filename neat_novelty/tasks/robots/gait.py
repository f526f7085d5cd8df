"""A robot's gait: a trial step by step, how regular it is, and its picture."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from neat_novelty.plots import PALETTE, new_figure, save_figure

UPRIGHT, FELL, UNSTABLE, JITTERED = range(4)  # how a trial ended
SETTLING = 1.0  # seconds at the start of a trial that the measures of a gait leave out
LONGEST_STRIDE = 1.5  # seconds
TORSO = 1  # the index of a robot's first body in MuJoCo's arrays, where body 0 is the ground
FIRST_HINGE = 7  # a pose is the torso's position (3 numbers), its rotation (4), then the hinges


class Recording(NamedTuple):
    """A Recording holds one trial, with a row for the start and for each control step.

    A row's contacts and centre of mass are those of its own pose.
    """

    times: np.ndarray
    poses: np.ndarray  # MuJoCo's qpos
    contacts: np.ndarray  # whether each foot is on the ground
    centers: np.ndarray  # the centre of mass
    distance: float  # the trial's score, which uses the centre of mass from before the last step
    ending: int  # UPRIGHT, FELL, UNSTABLE or JITTERED

    @property
    def angles(self) -> np.ndarray:
        """Return the hinges' angles, with a column for each hinge in the model's order."""
        return self.poses[:, FIRST_HINGE:]


def measure_gait(trial: Recording) -> dict[str, float]:
    """Return two measures that are 1 for a perfectly regular gait, and 0 for too short a trial."""
    angles = trial.angles[trial.times >= SETTLING]
    has_two_strides = trial.times[-1] >= SETTLING + 2 * LONGEST_STRIDE
    if not has_two_strides or not np.isfinite(angles).all():
        return {"leg_likeness": 0.0, "repetition": 0.0}
    leg_count = trial.contacts.shape[1]
    step_seconds = trial.times[1]  # the times start at 0
    max_lag = round(LONGEST_STRIDE / step_seconds)
    angles_by_leg = np.split(angles, leg_count, axis=1)  # a leg's joints are adjacent columns
    return {
        "leg_likeness": leg_likeness(angles_by_leg, max_lag),
        "repetition": repetition(angles, max_lag),
    }


def leg_likeness(legs: list[np.ndarray], max_lag: int) -> float:
    """Return how well two legs' joint angles match at the best lag, as a mean over all pairs."""
    best_matches = [
        max(_match_by_lag(a, b, max_lag).max(), _match_by_lag(b, a, max_lag).max())
        for a, b in combinations(legs, 2)  # either leg may be the one that lags
    ]
    return float(np.mean(best_matches))


def repetition(angles: np.ndarray, max_lag: int) -> float:
    """Return how well all the joint angles match themselves a stride later."""
    matches = _match_by_lag(angles, angles, max_lag)
    # Any smooth motion matches itself a moment later, so count lags only from the first mismatch.
    # For example, matches of 1, 0.4, -0.2, 0.9 give False, False, True, True.
    is_past_mismatch = np.cumsum(matches < 0) > 0
    return float(matches[is_past_mismatch].max(initial=0))


def _match_by_lag(a: np.ndarray, b: np.ndarray, max_lag: int) -> np.ndarray:
    """Return how well two motions match, from -1 to 1, with `b` lagging by 0 to `max_lag` rows.

    The match is 2 Σ a b / (Σ a² + Σ b²), once each joint's mean is removed. Unlike a correlation,
    it is 1 only if the two agree in size as well as in shape.
    """
    a = a - a.mean(axis=0)
    b = b - b.mean(axis=0)
    matches = np.zeros(max_lag + 1)
    for lag in range(max_lag + 1):
        early = a[: len(a) - lag]
        late = b[lag:]
        power = np.sum(early**2) + np.sum(late**2)
        if power > 1e-6 * early.size:  # joints that hardly move keep a match of 0
            matches[lag] = 2 * np.sum(early * late) / power
    return matches


def save_gait(trial: Recording, legs: Sequence[str], joints: Sequence[str], path: Path) -> Path:
    """Write a picture of a trial's joint angles and footfalls, and return its path."""
    figure = new_figure(width=9, height=7)
    panels = figure.subplots(len(joints) + 1, sharex=True)  # the last is for the footfalls
    draw_gait(panels, trial, legs, joints)
    figure.suptitle(f"{trial.distance:.2f} m in {trial.times[-1]:g} s")
    return save_figure(figure, path)


def draw_gait(
    panels: np.ndarray, trial: Recording, legs: Sequence[str], joints: Sequence[str]
) -> None:
    """Draw a panel for each kind of joint, with a line for each leg, and then one of footfalls."""
    angles = np.degrees(trial.angles).reshape(len(trial.times), len(legs), len(joints))
    for joint, name in enumerate(joints):
        for leg in range(len(legs)):
            panels[joint].plot(
                trial.times, angles[:, leg, joint], color=PALETTE[leg], linewidth=1.1
            )
        panels[joint].set_ylabel(f"{name} (°)")

    footfalls = panels[-1]
    for leg in range(len(legs)):
        half_height = np.where(trial.contacts[:, leg], 0.4, 0)  # no bar while the foot is up
        footfalls.fill_between(
            trial.times,
            leg - half_height,
            leg + half_height,
            step="mid",
            color=PALETTE[leg],
            linewidth=0,
        )
    footfalls.set_yticks(range(len(legs)), legs)
    footfalls.set(xlabel="time (s); a bar is a foot on the ground", ylim=(len(legs) - 0.4, -0.6))
    footfalls.margins(x=0)
