"""Showing a figure in a notebook's cell."""

from collections.abc import Callable

from IPython import get_ipython
from IPython.display import Image, display
from matplotlib.figure import Figure

from neat_novelty.plots.html import png


class _CellFigure(Figure):
    """Shown once in a cell, though it is both displayed and the value of the cell's last line."""

    shown_in = -1

    def _ipython_display_(self) -> None:
        cell = getattr(get_ipython(), "execution_count", 0)
        if cell != self.shown_in:
            self.shown_in = cell
            display(Image(png(self)))


def show_in_cell(draw: Callable[[Figure], object], size: tuple[float, float]) -> Figure:
    figure = _CellFigure(size, dpi=100, layout="constrained")
    draw(figure)
    display(figure)
    return figure
