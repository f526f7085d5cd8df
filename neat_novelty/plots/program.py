"""Pictures for genetic programming: a program's tree, its walk on a grid, and programs' growth."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from neat_novelty.plots import PALETTE, new_figure, plain, save_animation, save_figure
from neat_novelty.programs.program import Program

_MOST_LABELS = 600
_MOST_FRAMES = 120
_ROW, _LETTER = 0.22, 0.07  # inches, at 8 points


def _layout(program: Program) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each node's column and row, and the inches that the tree needs at 8 points."""
    children = program.children()
    x = np.zeros(len(children))
    for node, below in enumerate(children):
        x[below] = x[node] + 1
    y = np.cumsum([not below for below in children], dtype=float)
    for node, below in reversed(list(enumerate(children))):
        if below:
            y[node] = (y[below[0]] + y[below[-1]]) / 2
    letters = max(len(program.primitives.names[number]) for number in program.code)
    return x, y, np.array([(x.max() + 1) * (letters * _LETTER + 0.2), y[-1] * _ROW])


def draw_program(axes: Any, program: Program) -> None:
    """The root is on the left, and each node's children run from top to bottom."""
    children = program.children()
    names = [program.primitives.names[number] for number in program.code]
    x, y, inches = _layout(program)
    room = axes.get_figure().get_size_inches() * axes.get_position().size
    points = 8 * min(1.3, *(room / inches))
    elbows = [
        [(x[node], y[node]), (x[node] + 0.5, y[node]), (x[node] + 0.5, y[c]), (x[c], y[c])]
        for node, below in enumerate(children)
        for c in below
    ]
    axes.add_collection(LineCollection(elbows, colors="#888888", linewidths=0.8))
    for node, name in enumerate(names if len(names) <= _MOST_LABELS else []):
        color = "#cfe6f5" if children[node] else "#fde8c4"
        box = {"boxstyle": "round,pad=0.2", "facecolor": color, "linewidth": 0}
        axes.text(x[node], y[node], plain(name), size=points, ha="center", va="center", bbox=box)
    axes.set(xlim=(-0.5, x.max() + 0.5), ylim=(y[-1] + 0.5, 0.5))
    axes.set_axis_off()


def save_tree(program: Program, path: Path) -> Path:
    """The tree alone, as large as it needs to be read."""
    figure = new_figure(*np.clip(1.2 * _layout(program)[2], 1.5, 30))
    figure.set_layout_engine("none")
    draw_program(figure.add_axes((0.01, 0.01, 0.98, 0.98)), program)
    return save_figure(figure, path)


def save_growth(history: list[dict[str, Any]], path: Path) -> Path:
    figure = new_figure(6, 3.6)
    axes = figure.subplots()
    generations = np.arange(1, len(history) + 1)
    for key, label, color in ("most_nodes", "largest", "#999999"), ("mean_nodes", "mean", "C0"):
        sizes = [entry[key] for entry in history]
        axes.plot(generations, sizes, color=color, label=label, marker=".", markersize=3)
    axes.set(xlabel="generation", ylabel="nodes", title="Size of the programs", ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend()
    return save_figure(figure, path)


class Walk(NamedTuple):
    """A walker's path on a grid, as a picture or an animation."""

    path: np.ndarray  # a row of x, y and heading for the start and each step
    background: Callable[[Any, int], None]  # draws the grid and a title, as they are at a step

    def draw(self, axes: Any, step: int) -> None:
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
