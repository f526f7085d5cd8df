"""Drawing a program's tree, with the root on the left and children from top to bottom.

A tree is given as two lists: each node's name, and the indices of each node's children. A parent
always comes before its children.
"""

from html import escape
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from neat_novelty.base.text import pluralize
from neat_novelty.plots import escape_tex, html, new_figure, save_figure
from neat_novelty.plots.window import show_or_save

_MOST_LABELS = 600
_FONT_SIZE = 8  # points
_ROW_HEIGHT = 0.22  # inches, at that font size
_LETTER_WIDTH = 0.07  # inches, at that font size

Children = list[list[int]]  # for each node, the indices of its children


def _lay_out(names: list[str], children: Children) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each node's column, each node's row, and the tree's width and height in inches."""
    x = np.zeros(len(children))  # a node's column is its depth
    for node, child_nodes in enumerate(children):
        x[child_nodes] = x[node] + 1  # a list as the index sets every child's column at once
    # Each leaf takes the next row, and each parent is then centred on its children.
    is_leaf = [not child_nodes for child_nodes in children]
    y = np.cumsum(is_leaf, dtype=float)  # parent, leaf, parent, leaf, leaf give 0, 1, 1, 2, 3
    for node in reversed(range(len(children))):  # backwards, so children come before parents
        child_rows = y[children[node]]
        if len(child_rows):
            y[node] = (child_rows[0] + child_rows[-1]) / 2
    column_width = max(map(len, names)) * _LETTER_WIDTH + 0.2  # the longest name, and a margin
    width = (x.max() + 1) * column_width
    return x, y, np.array([width, y.max() * _ROW_HEIGHT])


def draw_program(axes: Axes, names: list[str], children: Children) -> None:
    """Draw the tree on these axes. A very large tree is drawn without names."""
    x, y, inches_needed = _lay_out(names, children)
    elbows = []  # the line from a parent to a child: across, up or down, and across again
    for node, child_nodes in enumerate(children):
        bend = x[node] + 0.5
        for child in child_nodes:
            elbows.append(
                [(x[node], y[node]), (bend, y[node]), (bend, y[child]), (x[child], y[child])]
            )
    axes.add_collection(LineCollection(elbows, colors="#888888", linewidths=0.8))
    if len(names) <= _MOST_LABELS:
        inches_available = np.array(axes.bbox.size) / axes.figure.dpi  # width and height
        zoom = min(inches_available / inches_needed)
        size = _FONT_SIZE * min(zoom, 1.3)  # a small tree's names are enlarged by at most 30%
        for node, name in enumerate(names):
            color = "#cfe6f5" if children[node] else "#fde8c4"
            box = {"boxstyle": "round,pad=0.2", "facecolor": color, "linewidth": 0}
            axes.text(
                x[node],
                y[node],
                escape_tex(name),
                size=size,
                horizontalalignment="center",
                verticalalignment="center",
                bbox=box,
            )
    axes.set(xlim=(-0.5, x.max() + 0.5), ylim=(y.max() + 0.5, 0.5))
    axes.set_axis_off()


def _choose_figure_size(names: list[str], children: Children) -> tuple[float, float]:
    """Return the width and height, in inches, of a figure in which the tree can be read."""
    _, _, inches_needed = _lay_out(names, children)
    width, height = np.clip(1.2 * inches_needed, 1.5, 30)  # 20% to spare, within 1.5 to 30 inches
    return width, height


def _fill_figure(figure: Figure, names: list[str], children: Children) -> None:
    """Draw the tree over nearly the whole of a figure."""
    figure.set_layout_engine("none")
    draw_program(figure.add_axes((0.01, 0.01, 0.98, 0.98)), names, children)


def _make_figure(names: list[str], children: Children) -> Figure:
    figure = new_figure(*_choose_figure_size(names, children))
    _fill_figure(figure, names, children)
    return figure


def save_tree(names: list[str], children: Children, path: Path) -> Path:
    """Save a picture of the tree, and return its path."""
    return save_figure(_make_figure(names, children), path)


def show_tree(names: list[str], children: Children) -> Figure:
    """Show a figure of the tree. If there is no display, save the figure instead."""
    size = _choose_figure_size(names, children)
    return show_or_save(
        lambda figure: _fill_figure(figure, names, children), size, out=None, name="program"
    )


def format_program_html(names: list[str], children: Children, text: str) -> str:
    """Return HTML for a notebook: a picture of the tree, over the program's text."""
    caption = f"A program of {pluralize(len(names), 'node')}"
    picture = html.image(html.png(_make_figure(names, children)), caption)
    return picture + html.details(caption, f"<pre>{escape(text)}</pre>")
