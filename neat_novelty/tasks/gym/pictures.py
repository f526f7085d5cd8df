"""A champion's episode: its observations, and the environment's own pictures of it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from neat_novelty.plots import new_figure, plain, save_animation, save_figure

_MOST_LINES = 8
# Some renderers, such as highway-env's, draw nothing if the video driver is plain "dummy". SDL
# takes the first of these two that it has.
_QUIET = {
    "PYGAME_HIDE_SUPPORT_PROMPT": "1",
    "SDL_VIDEODRIVER": "offscreen,dummy",
    "SDL_AUDIODRIVER": "dummy",
}


@contextmanager
def quiet_pygame() -> Iterator[None]:
    """Keep pygame from greeting us, and from looking for a screen and a sound card."""
    names = _QUIET.keys() - os.environ.keys()
    os.environ.update({name: _QUIET[name] for name in names})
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


def animate_episode(frames: Mapping[int, np.ndarray], fps: int, title: str, path: Path) -> Path:
    """From a picture for each of some steps. The last is held for a second."""
    height, width = frames[0].shape[:2]
    figure = new_figure(5, min(5 * height / width, 6) + 0.3, dpi=90)
    axes = figure.subplots()
    axes.set_axis_off()
    picture = axes.imshow(frames[0], interpolation="nearest" if width < 450 else None)
    shown = [*frames, *[max(frames)] * fps]

    def update(index: int) -> None:
        picture.set_data(frames[shown[index]])
        axes.set_title(plain(f"{title}, step {shown[index]} of {shown[-1]}"), fontsize=10)

    return save_animation(figure, update, len(shown), path, fps)
