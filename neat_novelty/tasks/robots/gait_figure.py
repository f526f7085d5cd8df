"""Pictures of a gait: joint angles over time, and a footfall diagram."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from neat_novelty.plots import PALETTE, new_figure, save_figure
from neat_novelty.tasks.robots.recording import Recording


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
