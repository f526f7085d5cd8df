"""A champion's episode: its observations, and the environment's own pictures of it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from neat_novelty.plots import new_figure, plain, save_animation, save_figure

_MOST_LINES = 8


class Frame(NamedTuple):
    step: int
    image: np.ndarray


@contextmanager
def quiet_pygame() -> Iterator[None]:
    """Keep pygame from greeting us, and from looking for a screen and a sound card."""
    names = {"PYGAME_HIDE_SUPPORT_PROMPT", "SDL_VIDEODRIVER", "SDL_AUDIODRIVER"} - set(os.environ)
    os.environ.update(dict.fromkeys(names, "dummy"))
    try:
        yield
    finally:
        for name in names:
            del os.environ[name]


def draw_episode(observations: np.ndarray, reward: float, names: Sequence[str], path: Path) -> Path:
    columns = observations.T[:_MOST_LINES]
    figure = new_figure(7, 1 + 1.1 * len(columns))
    rows = figure.subplots(len(columns), sharex=True, squeeze=False)[:, 0]
    for index, (axes, column) in enumerate(zip(rows, columns)):
        axes.plot(column)
        axes.set_ylabel(names[index] if names else f"[{index}]")
    rows[0].set_title(f"The champion's observations: return {reward:.4g}")
    rows[-1].set_xlabel("step")
    return save_figure(figure, path)


def animate_episode(frames: Sequence[Frame], fps: int, title: str, path: Path) -> Path:
    """The last frame is held for a second."""
    height, width = frames[0].image.shape[:2]
    figure = new_figure(5, min(5 * height / width, 6) + 0.3, dpi=90)
    axes = figure.subplots()
    axes.set_axis_off()
    picture = axes.imshow(frames[0].image, interpolation="nearest" if width < 450 else None)

    def update(index: int) -> None:
        step, image = frames[min(index, len(frames) - 1)]
        picture.set_data(image)
        axes.set_title(plain(f"{title}, step {step} of {frames[-1].step}"), fontsize=10)

    return save_animation(figure, update, len(frames) + fps, path, fps)
