"""Drawing a champion's episode: a plot of its observations, and the environment's own film."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from neat_novelty.plots import escape_tex, new_figure, save_animation, save_figure

_MAX_PLOTS = 8
_SMALL_WIDTH = 450  # pixels, below which a frame is enlarged without blurring
# Some renderers, such as highway-env's, draw nothing if the video driver is plain "dummy". SDL
# takes the first of these two that it has.
_QUIET_VARIABLES = {
    "PYGAME_HIDE_SUPPORT_PROMPT": "1",
    "SDL_VIDEODRIVER": "offscreen,dummy",
    "SDL_AUDIODRIVER": "dummy",
}


@contextmanager
def quiet_pygame() -> Iterator[None]:
    """Keep pygame from greeting us, and from looking for a screen and a sound card."""
    names = _QUIET_VARIABLES.keys() - os.environ.keys()  # what the user has set is left alone
    os.environ.update({name: _QUIET_VARIABLES[name] for name in names})
    try:
        yield
    finally:
        for name in names:
            del os.environ[name]


def draw_episode(observations: np.ndarray, reward: float, names: Sequence[str], path: Path) -> Path:
    """Plot each of the first few columns of the observations against the step."""
    columns = observations.T[:_MAX_PLOTS]
    figure = new_figure(width=7, height=1 + 1.1 * len(columns))
    # squeeze=False gives a table of panels, even if it has only one row or column.
    all_axes = figure.subplots(len(columns), sharex=True, squeeze=False).ravel()
    for index, (axes, column) in enumerate(zip(all_axes, columns)):
        axes.plot(column)
        axes.set_ylabel(names[index] if names else f"[{index}]")
    all_axes[0].set_title(f"The champion's observations: return {reward:.4g}")
    all_axes[-1].set_xlabel("step")
    return save_figure(figure, path)


def animate_episode(frames: Mapping[int, np.ndarray], fps: int, title: str, path: Path) -> Path:
    """Save a film. `frames` maps a step to its picture, and the last is held for a second."""
    height, width = frames[0].shape[:2]
    inches_high = min(5 * height / width, 6)  # keep the frames' shape at 5 inches wide
    figure = new_figure(width=5, height=inches_high + 0.3, dpi=90)  # the 0.3 is for the title
    axes = figure.subplots()
    axes.set_axis_off()
    picture = axes.imshow(frames[0], interpolation="nearest" if width < _SMALL_WIDTH else None)
    last_step = max(frames)
    steps = list(frames) + [last_step] * fps

    def update(index: int) -> None:
        step = steps[index]
        picture.set_data(frames[step])
        axes.set_title(escape_tex(f"{title}, step {step} of {last_step}"), fontsize=10)

    return save_animation(figure, update, len(steps), path, fps)
