"""Making and saving figures. Nothing here needs a display, or touches pyplot's global state."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.base.files import replacing
from neat_novelty.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
IMAGE_FORMATS = ("png", "svg", "pdf", "jpg", "jpeg")
_PROJECTOR = np.array([1280, 720])  # pixels: an animation is enlarged to fill this screen


def plain(text: str) -> str:
    """Users' text for a title or label: matplotlib would read what is between $ signs as TeX."""
    return text.replace("$", r"\$")


def new_figure(width: float, height: float, dpi: int = 110) -> Figure:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    figure = Figure(figsize=(width, height), dpi=dpi, layout="constrained")
    FigureCanvasAgg(figure)
    return figure


def save_figure(figure: Figure, path: str | Path) -> Path:
    if Path(path).suffix.lower()[1:] not in IMAGE_FORMATS:
        raise InputError(f"{path}: a picture's name must end in .png, .svg, .pdf or .jpg")
    with replacing(path) as temporary:
        figure.savefig(temporary)
    return Path(path)


def pixels(figure: Figure) -> np.ndarray:
    """The figure as an RGB image."""
    figure.canvas.draw()
    return np.array(figure.canvas.buffer_rgba())[:, :, :3]  # type: ignore[attr-defined]


def save_animation(
    figure: Figure, update: Callable[[int], object], frames: int, path: str | Path, fps: int = 20
) -> Path:
    """Write a GIF, calling `update(frame)` to change the figure before each frame."""

    def durations() -> Iterator[float]:
        for frame in range(frames):
            update(frame)
            yield 1 / fps

    return save_frames(figure, durations(), path)


def save_frames(figure: Figure, durations: Iterable[float], path: str | Path) -> Path:
    """Write a GIF of the figure as it is at each item, which gives the seconds to show it for."""
    from PIL import Image  # comes with matplotlib

    if not figure.images:  # a rendered image has its size in pixels already
        figure.set_dpi(max(figure.dpi, int(min(_PROJECTOR / figure.get_size_inches()))))
    images, times = [], []
    for seconds in durations:
        image = Image.fromarray(pixels(figure))
        figure.set_layout_engine("none")  # lay out once: it is slow, and makes frames jitter
        images.append(image.quantize(128, Image.Quantize.FASTOCTREE))
        times.append(1000 * seconds)
    with replacing(path) as temporary:
        duration = times if images[1:] else times[0]
        images[0].save(
            temporary, "GIF", save_all=True, append_images=images[1:], duration=duration, loop=0
        )
    return Path(path)
