"""Pictures of a program's walk on a grid."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from neat_novelty.plots import PALETTE, new_figure, save_animation, save_figure

_MOST_FRAMES = 120


class Walk(NamedTuple):
    """A walker's path on a grid, as a picture or an animation."""

    path: np.ndarray  # a row of x, y and heading for the start and each step
    background: Callable[[Axes, int], None]  # draws the grid and a title, as they are at a step

    def draw(self, axes: Axes, step: int) -> None:
        self.background(axes, step)
        cells = self.path[: step + 1, :2].astype(float)
        # A gap goes before each step that wraps round the grid's edge.
        wraps = np.flatnonzero(np.abs(np.diff(cells, axis=0)).sum(axis=1) > 1) + 1
        axes.plot(*np.insert(cells, wraps, np.nan, axis=0).T, color=PALETTE[0], linewidth=1.6)
        axes.plot(*cells[-1], ">v<^"[self.path[step, 2]], color=PALETTE[1], markersize=9)

    def save(self, file: Path) -> Path:
        figure = new_figure(5.5, 5.8)
        self.draw(figure.subplots(), len(self.path) - 1)
        return save_figure(figure, file)

    def animate(self, file: Path) -> Path:
        figure = new_figure(4.6, 4.9, dpi=90)
        axes = figure.subplots()
        last = len(self.path) - 1
        steps = np.linspace(0, last, min(last + 1, _MOST_FRAMES)).round().astype(int).tolist()
        steps += [last] * 10  # a pause before it repeats

        def show(frame: int) -> None:
            for artist in [*axes.images, *axes.lines]:
                artist.remove()
            self.draw(axes, steps[frame])

        return save_animation(figure, show, len(steps), file, fps=10)
