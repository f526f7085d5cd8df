"""A robot's gait: a trial step by step, how regular it is, and its picture."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from neat_novelty.plots import PALETTE, new_figure, save_figure

UPRIGHT, FELL, UNSTABLE, JITTERED = range(4)  # how a trial ended
SETTLING = 1.0  # seconds at the start that are left out
LONGEST_STRIDE = 1.5  # seconds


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


def gait_figures(trial: Recording) -> dict[str, float]:
    """Both are 1 for a perfectly regular gait, and 0 for one too short to have two strides."""
    legs = trial.contacts.shape[1]
    angles = trial.angles[trial.times >= SETTLING]
    if trial.times[-1] < SETTLING + 2 * LONGEST_STRIDE or not np.isfinite(angles).all():
        return {"leg_likeness": 0.0, "repetition": 0.0}
    lags = round(LONGEST_STRIDE / trial.times[1])
    return {
        "leg_likeness": leg_likeness(np.split(angles, legs, axis=1), lags),
        "repetition": repetition(angles, lags),
    }


def leg_likeness(legs: list[np.ndarray], lags: int) -> float:
    """How well one leg's joint angles match another's at the best delay: the mean over pairs."""
    pairs = combinations(legs, 2)
    return float(np.mean([max(*_matches(a, b, lags), *_matches(b, a, lags)) for a, b in pairs]))


def repetition(angles: np.ndarray, lags: int) -> float:
    """How well all the joint angles match themselves a stride later."""
    matches = _matches(angles, angles, lags)
    # Any smooth motion matches itself a moment later, so a stride starts after the first mismatch.
    later = np.logical_or.accumulate(matches < 0)
    return float(matches[later].max(initial=0))


def _matches(a: np.ndarray, b: np.ndarray, lags: int) -> np.ndarray:
    """2 Σ a b / (Σ a² + Σ b²), with b delayed by 0 to `lags` rows and each joint's mean removed.

    Unlike a correlation, it is 1 only if the two agree in size as well as in shape.
    """
    a, b = a - a.mean(axis=0), b - b.mean(axis=0)
    matches = np.zeros(lags + 1)
    for lag in range(lags + 1):
        early, late = a[: len(a) - lag], b[lag:]
        power = np.sum(early**2) + np.sum(late**2)
        if power > 1e-6 * early.size:  # a joint that is still has no gait
            matches[lag] = 2 * np.sum(early * late) / power
    return matches


def save_gait(trial: Recording, legs: Sequence[str], joints: Sequence[str], path: Path) -> Path:
    figure = new_figure(9, 7)
    draw_gait(figure.subplots(len(joints) + 1, sharex=True), trial, legs, joints)
    figure.suptitle(f"{trial.distance:.2f} m in {trial.times[-1]:g} s")
    return save_figure(figure, path)


def draw_gait(
    panels: np.ndarray, trial: Recording, legs: Sequence[str], joints: Sequence[str]
) -> None:
    """A panel for each kind of joint, with a line a leg, and a last one for the footfalls."""
    angles = np.degrees(trial.angles).reshape(len(trial.times), len(legs), len(joints))
    for joint, (axes, name) in enumerate(zip(panels, joints)):
        for leg, color in zip(range(len(legs)), PALETTE):
            axes.plot(trial.times, angles[:, leg, joint], color=color, linewidth=1.1)
        axes.set_ylabel(f"{name} (°)")
    feet = panels[-1]
    for leg, color in zip(range(len(legs)), PALETTE):
        down = trial.contacts[:, leg]
        feet.fill_between(
            trial.times, leg - 0.4 * down, leg + 0.4 * down, step="mid", color=color, linewidth=0
        )
    feet.set_yticks(range(len(legs)), legs)
    feet.set(xlabel="time (s); a bar is a foot on the ground", ylim=(len(legs) - 0.4, -0.6))
    feet.margins(x=0)
