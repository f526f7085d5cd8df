"""Pictures of a champion looking for the large box, with each eye that it can be given."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from neat_novelty.networks.substrate import SubstrateNetwork
from neat_novelty.plots import PALETTE, new_figure, save_animation, save_figure
from neat_novelty.tasks.boxes.eye import SIDE, Pictures, respond, sides_of

_FRAMES = 24
_STILLS = (1, 10, 17)  # the frames that eyes.png shows


def _cross(x: float, y: float) -> Line2D:
    return Line2D([x], [y], marker="X", markersize=11, color=PALETTE[1], mec="white", linestyle="")


def _circling(side: int) -> Pictures:
    """The boxes go round the eye, the small one a third of a turn ahead."""
    turns = np.exp(2j * np.pi * np.arange(_FRAMES) / _FRAMES)
    points = 0.4 * np.exp(2j * np.pi / 3) * turns, 0.27 * turns
    small, large = (((0.5 + np.c_[z.real, z.imag]) * side).astype(int) for z in points)
    return Pictures(side, small, large)


def save_eyes(champion: SubstrateNetwork, folder: Path) -> list[Path]:
    """eyes.png and eyes.gif. Each eye is a column."""
    eyes = [(tour, respond(champion, tour)) for tour in map(_circling, sides_of(champion))]

    def draw_row(row: np.ndarray, frame: int, titled: bool) -> None:
        for axes, (pictures, outputs) in zip(row, eyes):
            _draw_eye(axes, pictures, outputs, frame)
            if titled:
                how = "as evolved" if pictures.side == SIDE else "the same CPPN"
                axes.set_title(f"{pictures.side} x {pictures.side}, {how}", fontsize=10)

    still, panels = _figure(len(_STILLS), len(eyes))
    for row, frame in zip(panels, _STILLS):
        draw_row(row, frame, titled=frame == _STILLS[0])
    moving, (row,) = _figure(1, len(eyes))
    draw_row(row, 0, titled=True)
    return [
        save_figure(still, folder / "eyes.png"),
        save_animation(moving, lambda f: draw_row(row, f, True), _FRAMES, folder / "eyes.gif", 4),
    ]


def _figure(rows: int, columns: int) -> tuple[Figure, np.ndarray]:
    figure = new_figure(max(2.5 * columns, 3), 2.45 * rows + (0.7 if columns > 1 else 1.1), dpi=90)
    key = {
        "the boxes": Rectangle((0, 0), 1, 1, fill=False, linewidth=1.5),
        "stronger outputs": Rectangle((0, 0), 1, 1, color=PALETTE[0]),
        "the strongest": _cross(0, 0),
    }
    figure.legend(key.values(), key, loc="outside lower center", ncols=columns, frameon=False)
    return figure, figure.subplots(rows, columns, squeeze=False)


def _draw_eye(axes: Axes, pictures: Pictures, outputs: np.ndarray, index: int) -> None:
    axes.clear()
    axes.imshow(outputs[index].reshape(pictures.side, -1), cmap="Blues", interpolation="nearest")
    for box, size in (pictures.small, pictures.width), (pictures.large, 3 * pictures.width):
        x, y = box[index] - size / 2
        axes.add_patch(Rectangle((x, y), size, size, fill=False, linewidth=1.5))
    axes.add_line(_cross(*pictures.answers(outputs[index])))
    axes.set(xticks=[], yticks=[])
