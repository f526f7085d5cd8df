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

_MOST_FRAMES = 120


class GridWalk(BaseTask[Program]):
    encodings = ("gp",)

    @abstractmethod
    def trace(self, program: Program) -> np.ndarray:
        """A row for the start and for each step, which begins with x, y and the heading."""

    @abstractmethod
    def draw_grid(self, axes: Axes, trace: np.ndarray) -> None:
        """Draw the grid and a title, as they are at the end of `trace`."""

    def measure(self, champion: Program) -> dict[str, float]:
        return {"steps": len(self.trace(champion)) - 1}

    def draw(self, result: Result, folder: Path) -> list[Path]:
        figure = new_figure(5.5, 5.8)
        self._draw_walk(figure.subplots(), self.trace(result.program))
        return [save_figure(figure, folder / "path.png")]

    def animate(self, result: Result, folder: Path) -> list[Path]:
        figure = new_figure(4.6, 4.9, dpi=90)
        axes, trace = figure.subplots(), self.trace(result.program)
        last = len(trace) - 1
        steps = np.linspace(0, last, min(last + 1, _MOST_FRAMES)).round().astype(int).tolist()
        steps += [last] * 10  # a pause before it repeats

        def show(frame: int) -> None:
            for artist in [*axes.images, *axes.lines]:
                artist.remove()
            self._draw_walk(axes, trace[: steps[frame] + 1])

        return [save_animation(figure, show, len(steps), folder / "path.gif", fps=10)]

    def _draw_walk(self, axes: Axes, trace: np.ndarray) -> None:
        self.draw_grid(axes, trace)
        cells = trace[:, :2].astype(float)
        # A gap goes before each step that wraps round the grid's edge.
        wraps = np.flatnonzero(np.abs(np.diff(cells, axis=0)).sum(axis=1) > 1) + 1
        axes.plot(*np.insert(cells, wraps, np.nan, axis=0).T, color=PALETTE[0], linewidth=1.6)
        axes.plot(*cells[-1], ">v<^"[trace[-1, 2]], color=PALETTE[1], markersize=9)
