"""Pictures of a substrate's weights, and of the CPPN that painted them."""

from __future__ import annotations

import textwrap
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.image import AxesImage

from neat_novelty.networks.cppn import WeightMaps
from neat_novelty.networks.drawing import NEGATIVE, POSITIVE, draw_network
from neat_novelty.networks.listing import node_name
from neat_novelty.networks.topology import Blueprint
from neat_novelty.plots import new_figure, save_figure

_COLORS = LinearSegmentedColormap.from_list("weights", [NEGATIVE, "#f7f7f7", POSITIVE])


def save_weights(maps: WeightMaps, cppn: Blueprint | None, path: Path) -> Path:
    """The CPPN, if there is one, and beside it the weights between each pair of sheets."""
    pairs, painted = len(maps.matrices), cppn is not None
    widths = [6.2] * painted + [4.2] * pairs  # a CPPN needs room to name its nodes
    figure = new_figure(sum(widths) + 2 * painted + 0.6, 5 if painted else 4, dpi=90)
    panels = figure.subplots(1, len(widths), squeeze=False, width_ratios=widths)[0]
    if cppn is not None:
        _draw_cppn(panels[0], cppn)
    for pair, axes in enumerate(panels[painted:]):
        image = draw_weights(axes, maps, pair)
    figure.colorbar(image, ax=panels[-1], label="weight", shrink=0.7)
    return save_figure(figure, path)


def _draw_cppn(axes: Axes, cppn: Blueprint) -> None:
    draw_network(axes, cppn)
    shape = cppn.topology
    nodes = sorted(shape.nodes[index] for index, _ in shape.steps)
    functions = ", ".join(f"{node_name(n.key, shape.outputs)}={n.activation}" for n in nodes)
    lines = textwrap.wrap(functions, 80, max_lines=3, placeholder=" ...")
    axes.set_title("\n".join([f"CPPN: {cppn.describe_size()}", *lines]), fontsize=9)


def draw_substrate(axes: Axes, maps: WeightMaps) -> None:
    """All the weights within one panel, side by side."""
    axes.set_axis_off()
    pairs = len(maps.matrices)
    for pair in range(pairs):
        panel = axes.inset_axes(((pair + 0.02) / pairs, 0.25, 0.96 / pairs, 0.65))
        image = draw_weights(panel, maps, pair)
        panel.set_xlabel("")
    bar = axes.inset_axes((0.25, 0.17, 0.5, 0.03))
    axes.figure.colorbar(image, cax=bar, label="weight", orientation="horizontal")


def draw_weights(axes: Axes, maps: WeightMaps, pair: int) -> AxesImage:
    """The weights from sheet `pair` to the next, counting from 0.

    Between two grids, each target neuron is a tile in its own place, and the tile is a small map of
    the source sheet. Otherwise the picture is the plain matrix.
    """
    sheets, matrix = maps.sheets, maps.matrices[pair]
    source, target = _grid_shape(sheets[pair]), _grid_shape(sheets[pair + 1])
    if source and target:
        tiles = matrix.reshape(*source, *target).transpose(2, 0, 3, 1)
        matrix = tiles.reshape(source[0] * target[0], -1)
        for line, tile, side in zip((axes.axhline, axes.axvline), source, matrix.shape):
            for edge in range(tile, side, tile):
                line(edge - 0.5, color="#333333", linewidth=0.8)
        axes.set_xlabel("each tile is a target neuron, and maps its sources", fontsize=8)
    else:
        axes.set_xlabel("rows are sources, columns are targets", fontsize=8)
    names = ["inputs", *(f"hidden {n}" for n in range(1, len(sheets) - 1)), "outputs"]
    names[1] = "hidden" if len(sheets) == 3 else names[1]
    axes.set_title(f"{names[pair]} to {names[pair + 1]}", fontsize=10)
    axes.set(xticks=[], yticks=[])
    limit = maps.max_weight
    return axes.imshow(
        matrix,
        cmap=_COLORS,
        vmin=-limit,
        vmax=limit,
        aspect="equal" if source and target else "auto",
        interpolation="nearest",
    )


def _grid_shape(sheet: np.ndarray) -> tuple[int, int] | None:
    """The rows and columns of a sheet that is a flat grid, listed a row after a row."""
    if sheet.shape[1] != 2:
        return None
    columns, rows = (len(np.unique(axis)) for axis in sheet.T)
    if rows * columns != len(sheet) or min(rows, columns) < 2:
        return None
    xs, ys = sheet.T.reshape(2, rows, columns)
    return (rows, columns) if (xs == xs[0]).all() and (ys[:, 0] == ys.T).all() else None
