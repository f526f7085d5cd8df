"""Pictures of pole balancing. A trace has a row for each step: the new state, and the force."""

from pathlib import Path

import numpy as np
from matplotlib.patches import Rectangle

from neat_novelty.plots import PALETTE, new_figure, save_animation, save_figure
from neat_novelty.tasks.poles.simulator import (
    FORCE,
    LENGTHS,
    LONG_ANGLE,
    MAX_ANGLE,
    MAX_FORCE,
    SHORT_ANGLE,
    STEP,
    TRACK,
    X,
)

_ANGLES = (LONG_ANGLE, SHORT_ANGLE)  # each pole's column in a trace
_CART_WIDTH = 0.44
_CART_HEIGHT = 0.14
_FPS = 25


def draw_trial(trace: np.ndarray, poles: int, folder: Path) -> Path:
    """Write balance.png, which plots the cart's position, the angles and the force over time."""
    figure = new_figure(width=7, height=5)
    cart, angles, force = figure.subplots(3, sharex=True)
    seconds = STEP * np.arange(1, len(trace) + 1)
    cart.plot(seconds, trace[:, X], color="black")
    cart.set(ylabel="cart (m)", title=f"The champion's trial: {_describe_ending(trace)}")
    # zip stops after `poles` items. The zorder puts the long pole's line on top.
    for pole, name, color in zip(range(poles), ("long pole", "short pole"), PALETTE):
        degrees = np.degrees(trace[:, _ANGLES[pole]])
        angles.plot(seconds, degrees, color=color, label=name, linewidth=1, zorder=3 - pole)
    angles.set_ylabel("angle (degrees)")
    angles.legend(loc="lower right", bbox_to_anchor=(1, 0.94), ncols=poles, frameon=False)
    force.plot(seconds, trace[:, FORCE], color=PALETTE[2], linewidth=0.8, drawstyle="steps-pre")
    force.set(ylabel="force (N)", xlabel="seconds", xlim=(0, seconds[-1]))
    return save_figure(figure, folder / "balance.png")


def _describe_ending(trace: np.ndarray) -> str:
    """Say how and when the trial ended."""
    final = np.abs(trace[-1])
    when = f"after {STEP * len(trace):.1f} s"
    if max(final[LONG_ANGLE], final[SHORT_ANGLE]) > MAX_ANGLE:
        pole = "long" if final[LONG_ANGLE] > final[SHORT_ANGLE] else "short"
        return f"the {pole} pole fell {when}"
    if final[X] > TRACK:
        return f"the cart left the track {when}"
    return f"still balancing {when}"


def animate_trial(trace: np.ndarray, poles: int, folder: Path) -> Path:
    """Write balance.gif, which shows the trial to scale and in real time."""
    figure = new_figure(width=7.2, height=2.3, dpi=90)
    axes = figure.subplots()
    axes.set(xlim=(-TRACK - 0.4, TRACK + 0.4), ylim=(-0.36, 1.2), aspect="equal")
    axes.set_axis_off()
    axes.plot([-TRACK, TRACK], [-_CART_HEIGHT] * 2, color="#777777", marker="|", markersize=14)
    cart = Rectangle((0, 0), _CART_WIDTH, _CART_HEIGHT, color="#444444")
    axes.add_patch(cart)
    rods = [axes.plot([], [], color=color, linewidth=3)[0] for color in PALETTE[:poles]]
    arrow = axes.arrow(0, 0, 1, 0, width=0.02, color=PALETTE[2], length_includes_head=True)
    caption = axes.text(-TRACK - 0.35, 1.1, "")
    last_step = len(trace) - 1
    stride = round(1 / (_FPS * STEP))  # the steps from one frame to the next
    steps = list(range(0, last_step, stride))  # the step that each frame shows
    steps += [last_step] * (1 + _FPS)  # the last step is held for a second

    def draw_frame(frame: int) -> None:
        step = steps[frame]
        x = trace[step, X]
        cart.set_xy((x - _CART_WIDTH / 2, -_CART_HEIGHT))
        for pole, rod in enumerate(rods):
            # One pole is hinged at x. Two are drawn at x - 0.1 and x + 0.1, so that both show.
            hinge = x + 0.2 * (pole - (poles - 1) / 2)
            angle = trace[step, _ANGLES[pole]]
            length = LENGTHS[pole]
            tip_x = hinge + length * np.sin(angle)
            tip_y = length * np.cos(angle)
            rod.set_data([hinge, tip_x], [0, tip_y])

        # The force may change sign at every step, so show its mean over the frame.
        force = trace[step : step + stride, FORCE].mean()
        arrow.set_data(x=x, y=-0.26, dx=force / MAX_FORCE, dy=0)
        arrow.set_visible(abs(force) > 0.1 * MAX_FORCE)  # a shorter arrow would be only a head
        if step == last_step:
            caption.set_text(_describe_ending(trace))
        else:
            caption.set_text(f"{STEP * (step + 1):.1f} s, force {force:+.1f} N")

    return save_animation(figure, draw_frame, len(steps), folder / "balance.gif", _FPS)
