"""Pictures of pole balancing. A trace has a row a step: the state after it, and its force."""

from pathlib import Path

import numpy as np
from matplotlib.patches import Rectangle

from neat_novelty.plots import PALETTE, new_figure, save_animation, save_figure
from neat_novelty.tasks.poles.simulator import FORCE, LENGTHS, MAX_ANGLE, MAX_FORCE, STEP, TRACK

_CART_WIDTH, _CART_HEIGHT = 0.44, 0.14
_FPS = 25


def draw_trial(trace: np.ndarray, poles: int, folder: Path) -> Path:
    figure = new_figure(7, 5)
    cart, angles, force = figure.subplots(3, sharex=True)
    seconds = STEP * np.arange(1, len(trace) + 1)
    cart.plot(seconds, trace[:, 0], color="black")
    cart.set(ylabel="cart (m)", title=f"The champion's trial: {_ending(trace)}")
    for pole, name, color in zip(range(poles), ("long pole", "short pole"), PALETTE):
        degrees = np.degrees(trace[:, 2 + 2 * pole])
        angles.plot(seconds, degrees, color=color, label=name, linewidth=1, zorder=3 - pole)
    angles.set_ylabel("angle (degrees)")
    angles.legend(loc="lower right", bbox_to_anchor=(1, 0.94), ncols=poles, frameon=False)
    force.plot(seconds, trace[:, FORCE], color=PALETTE[2], linewidth=0.8, drawstyle="steps-pre")
    force.set(ylabel="force (N)", xlabel="seconds", xlim=(0, seconds[-1]))
    return save_figure(figure, folder / "balance.png")


def _ending(trace: np.ndarray) -> str:
    x, _, long, _, short = np.abs(trace[-1, :5])
    when = f"after {STEP * len(trace):.1f} s"
    if max(long, short) > MAX_ANGLE:
        return f"the {'long' if long > short else 'short'} pole fell {when}"
    return f"the cart left the track {when}" if x > TRACK else f"still balancing {when}"


def animate_trial(trace: np.ndarray, poles: int, folder: Path) -> Path:
    """The trial to scale and in real time, with its last frame held for a second."""
    figure = new_figure(7.2, 2.3, dpi=90)
    axes = figure.subplots()
    axes.set(xlim=(-TRACK - 0.4, TRACK + 0.4), ylim=(-0.36, 1.2), aspect="equal")
    axes.set_axis_off()
    axes.plot([-TRACK, TRACK], [-_CART_HEIGHT] * 2, color="#777777", marker="|", markersize=14)
    cart = Rectangle((0, 0), _CART_WIDTH, _CART_HEIGHT, color="#444444")
    axes.add_patch(cart)
    rods = [axes.plot([], [], color=color, linewidth=3)[0] for color in PALETTE[:poles]]
    arrow = axes.arrow(0, 0, 1, 0, width=0.02, color=PALETTE[2], length_includes_head=True)
    caption = axes.text(-TRACK - 0.35, 1.1, "")
    last = len(trace) - 1
    stride = round(1 / (_FPS * STEP))
    rows = [*range(0, last, stride), last]

    def update(frame: int) -> None:
        row = rows[min(frame, len(rows) - 1)]
        # The mean, as a force may change sign at every step.
        x, force = trace[row, 0], trace[row : row + stride, FORCE].mean()
        cart.set_xy((x - _CART_WIDTH / 2, -_CART_HEIGHT))
        for pole, rod in enumerate(rods):
            hinge = x + 0.2 * (pole - (poles - 1) / 2)  # apart, so that both can be seen
            angle, length = trace[row, 2 + 2 * pole], LENGTHS[pole]
            rod.set_data([hinge, hinge + length * np.sin(angle)], [0, length * np.cos(angle)])
        arrow.set_data(x=x, y=-0.26, dx=force / MAX_FORCE, dy=0)
        arrow.set_visible(abs(force) > 0.1 * MAX_FORCE)  # any shorter is all head
        now = f"{STEP * (row + 1):.1f} s, force {force:+.1f} N"
        caption.set_text(_ending(trace) if row == last else now)

    return save_animation(figure, update, len(rows) + _FPS, folder / "balance.gif", _FPS)
