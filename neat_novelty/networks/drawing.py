"""Drawing a network, with its inputs on the left and its outputs on the right.

Sizes are in typographic points, of which an inch has 72, unless a name says otherwise.
"""

import textwrap
from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation

from neat_novelty.networks import layout, listing
from neat_novelty.networks.layout import Point, Positions
from neat_novelty.networks.topology import Blueprint
from neat_novelty.plots import PALETTE, escape_tex, html, new_figure
from neat_novelty.plots.window import show_or_save

POSITIVE_COLOR, NEGATIVE_COLOR = PALETTE[:2]
_DASHES = (0, (3, 1.2))  # a negative weight's line is dashed, so that its sign shows without colour
_FILLS = {"input": "#e8e8e8", "hidden": "#ffffff", "output": "#fbe7b2"}
# Past these limits, the detail would hide the network.
_AREA_PER_WEIGHT = 4_000  # square points of the picture, for each weight that is written
_MOST_WEIGHTS = 40
_MOST_NAMES_IN_A_COLUMN = 32
_DIAMETER_FOR_NAME = 18  # the smallest node that has room for its name
_DIAMETER_FOR_BIAS = 24  # the smallest node that also has room for its bias
_MOST_ROWS = 500  # a table in a notebook is cut short here


def _choose_figure_size(network: Blueprint) -> tuple[float, float]:
    """Return the width and height, in inches, of a figure that shows only this network."""
    columns = layout.arrange_columns(network.topology)
    tallest = max(map(len, columns))
    # Allow for margins, plus 1.1 inches for each column and 0.45 for each node of the tallest.
    width = np.clip(3 + 1.1 * len(columns), 7.5, 14)
    height = np.clip(1.5 + 0.45 * tallest, 4.5, 9)
    return width, height


def draw_network(axes: Axes, network: Blueprint) -> None:
    """Draw the nodes and connections that can affect an output. Thicker means a larger weight."""
    columns = layout.arrange_columns(network.topology)
    positions = layout.position_nodes(network.topology, columns)
    last_x = len(columns) - 1
    margin = 0.08 * last_x
    axes.set(xlim=(-margin, last_x + margin), ylim=(-0.03, 1.03))

    width, height = 72 * np.array(axes.bbox.size) / axes.figure.dpi  # from pixels to points
    # A column's nodes fill at most 55% of the column's width, and 75% of the height.
    max_diameter = np.clip(0.55 * width / len(columns), 2, 36)
    diameters = [np.clip(0.75 * height / len(keys), 2, max_diameter) for keys in columns]

    # Writing the weights needs the scale of x and y. It stays None if there is no room for them.
    points_per_unit = None
    if network.size["connections"] <= min(width * height / _AREA_PER_WEIGHT, _MOST_WEIGHTS):
        points_per_unit = np.array([0.8 * width / (last_x + 2 * margin), height])
    _draw_links(axes, network, positions, max(diameters), points_per_unit)
    for keys, diameter in zip(columns, diameters):
        _draw_column(axes, network, keys, positions, diameter)
    axes.set_title(network.describe_size(), fontsize=10)
    axes.set_axis_off()

    legend = {
        "positive weight": Line2D([], [], color=POSITIVE_COLOR, linewidth=2),
        "negative weight": Line2D([], [], color=NEGATIVE_COLOR, linewidth=2, linestyle=_DASHES),
    }
    if max(diameters[1:]) >= _DIAMETER_FOR_BIAS:  # the first column, of inputs, has no biases
        legend["bias, in the node"] = Line2D(
            [], [], color="#333333", marker="o", markerfacecolor="w", linestyle=""
        )
    axes.legend(
        legend.values(),
        legend.keys(),
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        frameon=False,
        ncols=3 if width > 200 else 1,
        fontsize=8,
        columnspacing=0.8,
        handletextpad=0.4,
        handlelength=1.6,
    )


def _format_signed(value: float) -> str:
    """Format a number as +0.25 or −12, with a minus sign that is as wide as the plus."""
    text = f"{value:+.2f}" if abs(value) < 10 else f"{value:+.3g}"
    return text.replace("-", "−")


def _choose_color(weight: float) -> str:
    return POSITIVE_COLOR if weight >= 0 else NEGATIVE_COLOR


def _draw_links(
    axes: Axes,
    network: Blueprint,
    positions: Positions,
    diameter: float,
    points_per_unit: np.ndarray | None,
) -> None:
    """Draw the links in use, between nodes of this diameter.

    `points_per_unit` is the scale of x and of y. If it is None, no weights are written.
    """
    indices = network.topology.used_links
    if not indices:
        return
    indices.sort(key=lambda index: abs(network.weights[index]))  # the strongest go on top
    links = [network.topology.links[index] for index in indices]
    weights = network.weights[indices]
    starts = np.array([positions[link.source] for link in links])
    ends = np.array([positions[link.target] for link in links])
    curves = layout.make_curves(starts, ends)
    is_loop = (starts == ends).all(axis=1)  # from a node to itself
    is_line = ~is_loop

    largest_weight = np.abs(weights).max() or 1  # if all weights are 0, divide by 1 instead
    strengths = np.abs(weights) / largest_weight
    is_crowded = len(links) > layout.MOST_ARROWS
    if is_crowded:  # draw thinner lines, and let the weak links fade
        widths = 0.2 + 1.1 * strengths
        opacity = 0.06 + 0.7 * strengths**2
    else:
        widths = 0.9 + 2.1 * strengths
        opacity = 0.85
    colors = to_rgba_array([_choose_color(weight) for weight in weights], alpha=opacity)
    styles = ["solid" if weight >= 0 else _DASHES for weight in weights[is_line]]
    lines = LineCollection(  # matplotlib needs a style even if there are no lines
        list(curves[is_line]),
        colors=colors[is_line],
        linewidth=widths[is_line],
        linestyle=styles or "solid",
    )
    axes.add_collection(lines)

    # A loop is a ring at the upper left of its node. The shift is in inches, of 72 points each.
    inches = diameter / 72
    shift = ScaledTranslation(-0.35 * inches, 0.5 * inches, axes.figure.dpi_scale_trans)
    loop_x, loop_y = starts[is_loop].T
    axes.scatter(
        loop_x,
        loop_y,
        s=(0.7 * diameter) ** 2,
        transform=axes.transData + shift,
        clip_on=False,
        facecolors="none",
        edgecolors=colors[is_loop],
        linewidths=widths[is_loop],
    )
    if not is_crowded:
        for curve, weight in zip(curves[is_line], weights[is_line]):
            _draw_arrowhead(axes, curve, _choose_color(weight))
    if points_per_unit is not None:
        nodes = np.array(list(positions.values())) * points_per_unit
        spots = layout.position_labels(curves * points_per_unit, nodes, diameter / 2)
        for spot, weight, on_loop in zip(spots / points_per_unit, weights, is_loop):
            offset = (-0.35 * diameter, diameter) if on_loop else (0, 0)
            _write_weight(axes, weight, spot, offset)


def _draw_arrowhead(axes: Axes, curve: np.ndarray, color: str) -> None:
    """Draw an arrowhead partway along a curve, as an arrow too short to have a shaft."""
    tip = curve[layout.ARROW_POINT]
    tail = 0.9 * tip + 0.1 * curve[layout.ARROW_POINT - 1]  # a tenth of the way to the point before
    style = dict(
        arrowstyle="-|>", color=color, shrinkA=0, shrinkB=0, linewidth=0, mutation_scale=16
    )
    axes.annotate("", tip, tail, arrowprops=style, zorder=2)


def _write_weight(axes: Axes, weight: float, spot: Point, offset: Point) -> None:
    """Write a weight in a small box, `offset` points away from a spot on its link."""
    box = dict(
        boxstyle="round,pad=0.15", facecolor="white", edgecolor=_choose_color(weight), linewidth=0.6
    )
    axes.annotate(
        _format_signed(weight),
        spot,
        offset,
        textcoords="offset points",
        size=9,
        horizontalalignment="center",
        verticalalignment="center",
        bbox=box,
        zorder=3,
    )


def _draw_column(
    axes: Axes, network: Blueprint, keys: list[int], positions: Positions, diameter: float
) -> None:
    """Draw a column of nodes, with short names and biases inside them and meanings beside them."""
    topology = network.topology
    if keys[0] < 0:  # a column's nodes all have the same role, so the first key shows it
        role = "input"
    elif keys[0] < topology.outputs:
        role = "output"
    else:
        role = "hidden"
    x, y = np.array([positions[key] for key in keys]).T
    axes.scatter(
        x,
        y,
        s=diameter**2,
        c=_FILLS[role],
        edgecolors="#333333",
        linewidths=0.8,
        zorder=4,
        clip_on=False,
    )
    if len(keys) > _MOST_NAMES_IN_A_COLUMN:
        return

    biases = {node.key: bias for node, (bias, _, _) in zip(topology.nodes, network.node_values)}
    diameter_needed = _DIAMETER_FOR_NAME if role == "input" else _DIAMETER_FOR_BIAS
    for key in keys:
        name = listing.node_name(key, topology.outputs)
        caption = listing.node_meaning(key, network.names)
        bias_lines = [] if role == "input" else [_format_signed(biases[key])]
        if diameter >= diameter_needed:
            lines = [name, *bias_lines]
            size = min(9.0, 1.25 * diameter / max(map(len, lines)))  # so the longest line fits
            axes.text(
                *positions[key],
                "\n".join(lines),
                size=size,
                horizontalalignment="center",
                verticalalignment="center",
                zorder=5,
            )
        elif role != "hidden":  # what does not fit inside goes in the caption
            caption = " ".join([caption or name, *bias_lines])
        if caption:
            _write_caption(axes, caption, positions[key], diameter, on_left=role == "input")


def _write_caption(axes: Axes, caption: str, center: Point, diameter: float, on_left: bool) -> None:
    """Write a caption to the left or the right of a node, shortened to fit."""
    max_lines = 2 if diameter >= _DIAMETER_FOR_NAME else 1
    text = textwrap.fill(caption, width=20, max_lines=max_lines, placeholder="…")
    distance = diameter / 2 + 3  # leave a gap of 3 points beside the node
    offset = -distance if on_left else distance
    axes.annotate(
        escape_tex(text),
        center,
        (offset, 0),
        textcoords="offset points",
        size=np.clip(0.6 * diameter, 7, 9),
        horizontalalignment="right" if on_left else "left",
        verticalalignment="center",
    )


def show_network(network: Blueprint, draw: Callable[[Axes], object]) -> Figure:
    """Call `draw` on a figure that fits the network. Show it, or save it if there is no display."""
    size = _choose_figure_size(network)
    return show_or_save(lambda figure: draw(figure.subplots()), size, out=None, name="network")


def format_network_html(network: Blueprint, draw: Callable[[Axes], object]) -> str:
    """Return HTML for a notebook: a picture, and then tables of the nodes and connections."""
    figure = new_figure(*_choose_figure_size(network), dpi=100)
    draw(figure.subplots())
    parts = [
        html.image(html.png(figure), listing.format_heading(network)),
        _format_table("Nodes", ["node", "bias", "activation"], listing.tabulate_nodes(network)),
        _format_table("Connections", ["from", "to", "weight", ""], listing.tabulate_links(network)),
    ]
    return "\n".join(parts)


def _format_table(title: str, header: list[str], rows: list) -> str:
    """Return the HTML of a table that folds away under its title. A long table is cut short."""
    if len(rows) > _MOST_ROWS:
        title += f" (the first {_MOST_ROWS} of {len(rows):,})"
    return html.details(title, html.table([header, *rows[:_MOST_ROWS]]))
