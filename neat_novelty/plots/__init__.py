"""Making and saving figures. Nothing here needs a display, or touches pyplot's global state."""

from __future__ import annotations

import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.base.files import atomic_write
from neat_novelty.errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from PIL.Image import Image

# Okabe and Ito's colours, which colour-blind readers can tell apart.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_IMAGE_SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
_PROJECTOR = np.array([1280, 720])  # pixels: an animation is enlarged to fill this screen


def escape_tex(text: str) -> str:
    """Escape the $ signs in a label. matplotlib would read the text between two of them as TeX."""
    return text.replace("$", r"\$")


def new_figure(width: float, height: float, dpi: int = 110) -> Figure:
    """Return an empty figure of this size in inches, which is drawn off screen."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    figure = Figure(figsize=(width, height), dpi=dpi, layout="constrained")
    FigureCanvasAgg(figure)  # the canvas attaches itself to the figure
    return figure


def panel_grid(count: int, columns: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    """Return a figure and its `count` panels, each of which has this size in inches."""
    columns = min(count, columns)
    rows = math.ceil(count / columns)
    # A title needs a figure at least 5 inches wide, and 0.3 inches above the panels.
    figure = new_figure(width=max(width * columns, 5), height=height * rows + 0.3, dpi=100)
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def save_figure(figure: Figure, path: str | Path) -> Path:
    """Write the figure in the format that the path's suffix names, and return the path."""
    if Path(path).suffix.lower() not in _IMAGE_SUFFIXES:
        raise InputError(f"{path}: a picture's name must end in .png, .svg, .pdf or .jpg")
    with atomic_write(path) as temporary:
        figure.savefig(temporary)
    return Path(path)


def pixels(figure: Figure) -> np.ndarray:
    """Draw the figure, and return it as an RGB image, without the fourth channel (alpha)."""
    figure.canvas.draw()
    return np.array(figure.canvas.buffer_rgba())[:, :, :3]  # type: ignore[attr-defined]


def save_animation(
    figure: Figure, update: Callable[[int], object], frames: int, path: str | Path, fps: int
) -> Path:
    """Write a GIF, calling `update(frame)` to change the figure before each frame."""
    film = Film(figure)
    for frame in range(frames):
        update(frame)
        film.shoot(1 / fps)
    return film.save(path)


class Film:
    """A film collects snapshots of a changing figure, as the frames of a GIF."""

    def __init__(self, figure: Figure) -> None:
        self.figure = figure
        self.frames: list[Image] = []
        # Raise the resolution to fill a projector, unless the figure holds an image of fixed size.
        if not figure.images:
            dpi_across, dpi_down = _PROJECTOR / figure.get_size_inches()
            dpi_to_fill = int(min(dpi_across, dpi_down))
            figure.set_dpi(max(figure.dpi, dpi_to_fill))

    def shoot(self, seconds: float) -> None:
        """Add a frame of the figure as it is now, to be shown for this many seconds."""
        from PIL.Image import Quantize, fromarray  # comes with matplotlib

        frame = fromarray(pixels(self.figure)).quantize(colors=128, method=Quantize.FASTOCTREE)
        # Keep the first frame's layout. Laying out every frame is slow, and makes the film jitter.
        self.figure.set_layout_engine("none")
        frame.info["duration"] = 1000 * seconds  # in milliseconds
        self.frames.append(frame)

    def save(self, path: str | Path) -> Path:
        """Write the frames as a GIF that loops for ever, and return its path."""
        with atomic_write(path) as temporary:
            first, *rest = self.frames
            first.save(temporary, "GIF", save_all=True, append_images=rest, loop=0)
        return Path(path)
