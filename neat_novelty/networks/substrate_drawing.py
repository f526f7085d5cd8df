"""Pictures of a substrate's weights, and of the CPPN that painted them."""

import textwrap
from pathlib import Path
from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.image import AxesImage

from neat_novelty.networks.cppn import WeightMaps
from neat_novelty.networks.drawing import NEGATIVE_COLOR, POSITIVE_COLOR, draw_network
from neat_novelty.networks.listing import name_hidden_sheets, node_name
from neat_novelty.networks.topology import Blueprint
from neat_novelty.plots import new_figure, save_figure

_COLORS = LinearSegmentedColormap.from_list("weights", [NEGATIVE_COLOR, "#f7f7f7", POSITIVE_COLOR])


def save_weights(maps: WeightMaps, cppn: Blueprint | None, path: Path) -> Path:
    """Save a picture of the CPPN, if there is one, and the weights between each pair of sheets."""
    widths = [4.2] * len(maps.matrices)  # each panel's width in inches; the colour bar adds 0.6
    if cppn is None:
        figure = new_figure(width=sum(widths) + 0.6, height=4, dpi=90)
        # squeeze=False gives a table of panels, even if it has only one row or column.
        panels = figure.subplots(1, len(widths), squeeze=False, width_ratios=widths).ravel()
    else:
        widths.insert(0, 6.2)  # a CPPN needs room to name its nodes
        # The colour bar and the labels take 2.6 inches.
        figure = new_figure(width=sum(widths) + 2.6, height=5, dpi=90)
        cppn_panel, *panels = figure.subplots(1, len(widths), width_ratios=widths)
        _draw_cppn(cppn_panel, cppn)
    for pair, axes in enumerate(panels):
        image = draw_weights(axes, maps, pair)
    figure.colorbar(image, ax=axes, label="weight", shrink=0.7)  # beside the last panel
    return save_figure(figure, path)


def _draw_cppn(axes: Axes, cppn: Blueprint) -> None:
    """Draw a CPPN, under a title that lists each node's activation function."""
    draw_network(axes, cppn)
    topology = cppn.topology
    nodes = sorted(topology.nodes[node_index] for node_index, _ in topology.steps)
    functions = [f"{node_name(node.key, topology.outputs)}={node.activation}" for node in nodes]
    lines = textwrap.wrap(", ".join(functions), width=80, max_lines=3, placeholder=" ...")
    axes.set_title("\n".join([f"CPPN: {cppn.describe_size()}", *lines]), fontsize=9)


def draw_substrate(axes: Axes, maps: WeightMaps) -> None:
    """Draw the weights between each pair of sheets side by side, over one colour bar."""
    axes.set_axis_off()
    pair_count = len(maps.matrices)
    for pair in range(pair_count):
        # An inset's bounds are its left, bottom, width and height, as fractions of the axes.
        panel = axes.inset_axes(((pair + 0.02) / pair_count, 0.25, 0.96 / pair_count, 0.65))
        image = draw_weights(panel, maps, pair)
        panel.set_xlabel("")
    bar = axes.inset_axes((0.25, 0.17, 0.5, 0.03))
    axes.figure.colorbar(image, cax=bar, label="weight", orientation="horizontal")


def draw_weights(axes: Axes, maps: WeightMaps, pair: int) -> AxesImage:
    """Draw the weights from sheet `pair` to the next, counting from 0.

    Between two grids, each target neuron is a tile at its own position, and the tile is a small map
    of the source sheet. Otherwise the picture is simply the matrix.
    """
    matrix = maps.matrices[pair]
    source_shape = _find_grid_shape(maps.sheets[pair])
    target_shape = _find_grid_shape(maps.sheets[pair + 1])
    if source_shape and target_shape:
        # `reshape` gives the axes (source row, source column, target row, target column).
        # `transpose` reorders them to (target row, source row, target column, source column).
        tiles = matrix.reshape(*source_shape, *target_shape).transpose(2, 0, 3, 1)
        target_rows, tile_height, target_columns, tile_width = tiles.shape
        matrix = tiles.reshape(target_rows * tile_height, -1)
        # Draw lines between the tiles. A pixel's edge lies 0.5 before its index.
        for row in range(1, target_rows):
            axes.axhline(row * tile_height - 0.5, color="#333333", linewidth=0.8)
        for column in range(1, target_columns):
            axes.axvline(column * tile_width - 0.5, color="#333333", linewidth=0.8)
        axes.set_xlabel("each tile is a target neuron, and maps its sources", fontsize=8)
        aspect: Literal["equal", "auto"] = "equal"
    else:
        axes.set_xlabel("rows are sources, columns are targets", fontsize=8)
        aspect = "auto"
    names = ["inputs", *name_hidden_sheets(len(maps.sheets)), "outputs"]
    axes.set_title(f"{names[pair]} to {names[pair + 1]}", fontsize=10)
    axes.set(xticks=[], yticks=[])
    limit = maps.max_weight
    return axes.imshow(
        matrix, cmap=_COLORS, vmin=-limit, vmax=limit, aspect=aspect, interpolation="nearest"
    )


def _find_grid_shape(sheet: np.ndarray) -> tuple[int, int] | None:
    """Return a sheet's rows and columns if it is a 2-D grid listed row by row, or else None."""
    if sheet.shape[1] != 2:  # the positions are not (x, y)
        return None
    xs, ys = sheet.T
    columns = len(np.unique(xs))
    rows = len(np.unique(ys))
    if rows * columns != len(sheet) or min(rows, columns) < 2:
        return None
    xs, ys = sheet.T.reshape(2, rows, columns)  # now each is a table of shape (rows, columns)
    same_x_in_each_column = (xs == xs[0]).all()  # compares every row with the first row
    same_y_in_each_row = (ys == ys[:, :1]).all()  # compares every column with the first column
    return (rows, columns) if same_x_in_each_column and same_y_in_each_row else None
