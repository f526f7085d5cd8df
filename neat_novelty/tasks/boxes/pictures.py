"""Pictures of a champion looking for the large box, with each eye that it can be given."""

from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from neat_novelty.networks.substrate import SubstrateNetwork
from neat_novelty.plots import PALETTE, new_figure, save_animation, save_figure
from neat_novelty.tasks.boxes.eye import SIDE, Pictures, eye_sides, respond

_FRAMES = 24
_STILLS = (1, 10, 17)  # the frames that eyes.png shows


def save_eyes(champion: SubstrateNetwork, folder: Path) -> list[Path]:
    """Write eyes.png and eyes.gif, which have a column for each size of eye."""
    eyes = []
    for side in eye_sides(champion):
        pictures = _make_circling_boxes(side)
        eyes.append((pictures, respond(champion, pictures)))

    def draw_row(row: np.ndarray, frame: int, titled: bool = True) -> None:
        for axes, (pictures, outputs) in zip(row, eyes):
            _draw_eye(axes, pictures, outputs, frame)
            if titled:
                origin = "as evolved" if pictures.side == SIDE else "the same CPPN"
                axes.set_title(f"{pictures.side} x {pictures.side}, {origin}", fontsize=10)

    still, panels = _make_figure(len(_STILLS), len(eyes))
    for row, frame in zip(panels, _STILLS):
        draw_row(row, frame, titled=frame == _STILLS[0])
    png = save_figure(still, folder / "eyes.png")

    animated, panels = _make_figure(rows=1, columns=len(eyes))
    draw_frame = partial(draw_row, panels[0])
    gif = save_animation(animated, draw_frame, _FRAMES, folder / "eyes.gif", fps=4)
    return [png, gif]


def _make_circling_boxes(side: int) -> Pictures:
    """Return a picture for each frame, in which the boxes go once round the eye."""
    # A point is the complex number x + iy, so that multiplying by exp(i * angle) turns it.
    circle = np.exp(2j * np.pi * np.arange(_FRAMES) / _FRAMES)
    third_of_a_turn = np.exp(2j * np.pi / 3)

    def to_cells(offsets: np.ndarray) -> np.ndarray:
        """Return the (x, y) of the cells at these offsets from the centre, in eye widths."""
        points = 0.5 + np.column_stack([offsets.real, offsets.imag])
        return (points * side).astype(int)

    small = to_cells(0.4 * third_of_a_turn * circle)  # a wider circle, a third of a turn ahead
    large = to_cells(0.27 * circle)
    return Pictures(side, small=small, large=large)


def _make_figure(rows: int, columns: int) -> tuple[Figure, np.ndarray]:
    """Return a figure with a legend, and its grid of axes."""
    legend_height = 0.7 if columns > 1 else 1.1
    figure = new_figure(width=max(2.5 * columns, 3), height=2.45 * rows + legend_height, dpi=90)
    symbols = [
        Rectangle((0, 0), 1, 1, fill=False, linewidth=1.5, label="the boxes"),
        Rectangle((0, 0), 1, 1, color=PALETTE[0], label="stronger outputs"),
        _make_cross(x=0, y=0),
    ]
    figure.legend(handles=symbols, loc="outside lower center", ncols=columns, frameon=False)
    # squeeze=False gives a table of panels, even if it has only one row or column.
    return figure, figure.subplots(rows, columns, squeeze=False)


def _make_cross(x: float, y: float) -> Line2D:
    """Return the mark that shows the strongest output."""
    return Line2D(
        [x],
        [y],
        marker="X",
        markersize=11,
        color=PALETTE[1],
        markeredgecolor="white",
        linestyle="",
        label="the strongest",
    )


def _draw_eye(axes: Axes, pictures: Pictures, outputs: np.ndarray, index: int) -> None:
    """Draw the outputs for one picture, with its two boxes and the eye's answer."""
    axes.clear()
    axes.imshow(outputs[index].reshape(pictures.side, -1), cmap="Blues", interpolation="nearest")
    boxes = [(pictures.small, pictures.width), (pictures.large, 3 * pictures.width)]
    for centers, width in boxes:
        corner = centers[index] - width / 2
        axes.add_patch(Rectangle(corner, width, width, fill=False, linewidth=1.5))
    axes.add_line(_make_cross(*pictures.answers(outputs[index])))
    axes.set(xticks=[], yticks=[])
