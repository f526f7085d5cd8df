"""A program's tree, given each node's name and children."""

from html import escape
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from neat_novelty.base.text import counted
from neat_novelty.plots import html, new_figure, plain, save_figure
from neat_novelty.plots.window import show_or_save

_MOST_LABELS = 600
_ROW, _LETTER = 0.22, 0.07  # inches, at 8 points


def _layout(
    names: list[str], children: list[list[int]]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each node's column and row, and the inches that the tree needs at 8 points."""
    x = np.zeros(len(children))
    for node, below in enumerate(children):
        x[below] = x[node] + 1
    y = np.cumsum([not below for below in children], dtype=float)
    for node, below in reversed(list(enumerate(children))):
        if below:
            y[node] = (y[below[0]] + y[below[-1]]) / 2
    letters = max(map(len, names))
    return x, y, np.array([(x.max() + 1) * (letters * _LETTER + 0.2), y[-1] * _ROW])


def draw_program(axes: Axes, names: list[str], children: list[list[int]]) -> None:
    """The root is on the left, and each node's children run from top to bottom."""
    x, y, inches = _layout(names, children)
    room = np.array(axes.bbox.size) / axes.figure.dpi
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


def _size_of(names: list[str], children: list[list[int]]) -> tuple[float, float]:
    """The inches that a figure of the tree alone needs, to be read."""
    width, height = np.clip(1.2 * _layout(names, children)[2], 1.5, 30)
    return width, height


def _fill(figure: Figure, names: list[str], children: list[list[int]]) -> Figure:
    figure.set_layout_engine("none")
    draw_program(figure.add_axes((0.01, 0.01, 0.98, 0.98)), names, children)
    return figure


def save_tree(names: list[str], children: list[list[int]], path: Path) -> Path:
    return save_figure(_fill(new_figure(*_size_of(names, children)), names, children), path)


def show_tree(names: list[str], children: list[list[int]]) -> Figure:
    size = _size_of(names, children)
    return show_or_save(lambda figure: _fill(figure, names, children), size, None, "program")


def program_html(names: list[str], children: list[list[int]], text: str) -> str:
    """For a notebook: the tree, over the program's text."""
    figure = _fill(new_figure(*_size_of(names, children)), names, children)
    about = f"A program of {counted(len(names), 'node')}"
    return html.image(html.png(figure), about) + html.details(about, f"<pre>{escape(text)}</pre>")
