"""What the ant and the grid maze share: a program walks on a grid, and its path is pictured."""

from __future__ import annotations

from abc import abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.plots import PALETTE, new_figure, save_animation, save_figure
from neat_novelty.programs.program import Program
from neat_novelty.result import Result
from neat_novelty.task import BaseTask

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_FRAMES = 120
_PAUSE_FRAMES = 10  # before the animation repeats
_HEADING_MARKERS = ">v<^"  # matplotlib's triangles for east, south, west and north


class GridWalk(BaseTask[Program]):
    """This is the base of the tasks in which a program steers a walker on a grid."""

    encodings = ("gp",)

    @abstractmethod
    def trace(self, program: Program) -> np.ndarray:
        """Return a row for the start and for each step. A row begins with x, y and the heading."""

    @abstractmethod
    def draw_grid(self, axes: Axes, trace: np.ndarray) -> None:
        """Draw the grid and a title, as they are at the end of `trace`."""

    def measure(self, champion: Program) -> dict[str, float]:
        return {"steps": len(self.trace(champion)) - 1}

    def draw(self, result: Result, folder: Path) -> list[Path]:
        figure = new_figure(width=5.5, height=5.8)
        self._draw_walk(figure.subplots(), self.trace(result.program))
        return [save_figure(figure, folder / "path.png")]

    def animate(self, result: Result, folder: Path) -> list[Path]:
        """Write a GIF of the champion's walk, which skips steps evenly if the walk is long."""
        figure = new_figure(width=4.6, height=4.9, dpi=90)
        axes = figure.subplots()
        trace = self.trace(result.program)
        last_step = len(trace) - 1
        frame_count = min(len(trace), _MAX_FRAMES)
        steps = [round(step) for step in np.linspace(0, last_step, frame_count)]  # one per frame
        steps += [last_step] * _PAUSE_FRAMES

        def draw_frame(frame: int) -> None:
            for artist in [*axes.images, *axes.lines]:
                artist.remove()
            self._draw_walk(axes, trace[: steps[frame] + 1])

        return [save_animation(figure, draw_frame, len(steps), folder / "path.gif", fps=10)]

    def _draw_walk(self, axes: Axes, trace: np.ndarray) -> None:
        """Draw the grid, the path, and a triangle for the walker at the path's end."""
        self.draw_grid(axes, trace)
        cells = trace[:, :2].astype(float)  # a row of x, y for each step

        # A step longer than one cell has wrapped round the grid's edge. Insert a row of NaN
        # there, which matplotlib draws as a gap in the line.
        step_lengths = np.abs(np.diff(cells, axis=0)).sum(axis=1)
        after_wraps = np.flatnonzero(step_lengths > 1) + 1
        line = np.insert(cells, after_wraps, np.nan, axis=0)
        axes.plot(*line.T, color=PALETTE[0], linewidth=1.6)

        x, y, heading = trace[-1, :3]
        axes.plot(x, y, _HEADING_MARKERS[heading], color=PALETTE[1], markersize=9)


def draw_cells(axes: Axes, cells: np.ndarray, colors: list[str], start: tuple[int, int]) -> None:
    """Draw a grid whose cells hold indexes into `colors`, with a circle at the start's (x, y)."""
    from matplotlib.colors import ListedColormap

    axes.imshow(
        cells, ListedColormap(colors), vmin=0, vmax=len(colors) - 1, interpolation="nearest"
    )
    axes.plot(*start, "o", markerfacecolor="white", markeredgecolor="black", markersize=8)
    axes.set(xticks=[], yticks=[])
