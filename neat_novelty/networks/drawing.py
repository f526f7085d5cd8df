"""A picture of a network: inputs on the left, outputs on the right."""

import textwrap
from collections import defaultdict
from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation

from neat_novelty.networks import listing
from neat_novelty.networks.topology import Blueprint, Topology
from neat_novelty.plots import PALETTE, html, new_figure, plain
from neat_novelty.plots.window import show_or_save

POSITIVE, NEGATIVE = PALETTE[:2]
_DASHES = (0, (3, 1.2))  # of a negative weight, so that its sign shows without colour
_FILLS = {"input": "#e8e8e8", "hidden": "#ffffff", "output": "#fbe7b2"}
# Past these, the detail would hide the network.
_ROOM_FOR_A_WEIGHT = 4_000  # square points of the picture
_MOST_NAMES_IN_A_COLUMN = 32
_LEAST_FOR_A_BIAS = 24  # a node's diameter, in points
_MOST_ROWS = 500  # of a notebook's table
_MOST_ARROWS = 70  # past this, links are only a texture, and no node is moved out of their way
_ARROW = 15  # which of a curve's points has its arrowhead

Places = dict[int, tuple[float, float]]


def _size_of(network: Blueprint) -> tuple[float, float]:
    """The inches that a figure of this network alone needs."""
    columns = _columns_of(network.topology)
    tallest = max(map(len, columns))
    return min(max(7.5, 3 + 1.1 * len(columns)), 14), min(max(4.5, 1.5 + 0.45 * tallest), 9)


def draw_network(axes: Axes, network: Blueprint) -> None:
    """Draw the nodes and connections that can affect an output. Thicker means a larger weight."""
    columns = _columns_of(network.topology)
    places = _places_of(network.topology, columns)
    width, height = 72 * np.array(axes.bbox.size) / axes.figure.dpi
    widest = min(0.55 * width / len(columns), 36)
    sizes = [float(np.clip(0.75 * height / len(keys), 2, max(widest, 2))) for keys in columns]
    margin = 0.08 * max(1, len(columns) - 1)
    axes.set(xlim=(-margin, len(columns) - 1 + margin), ylim=(-0.03, 1.03))
    scale = np.array([0.8 * width / (len(columns) - 1 + 2 * margin), height])  # points a unit
    weights_written = network.size["connections"] <= min(width * height / _ROOM_FOR_A_WEIGHT, 40)
    _draw_links(axes, network, places, max(sizes), scale if weights_written else None)
    for keys, diameter in zip(columns, sizes):
        _draw_nodes(axes, network, {key: places[key] for key in keys}, diameter)
    axes.set_title(network.describe_size(), fontsize=10)
    axes.set_axis_off()
    key = {
        "positive weight": Line2D([], [], color=POSITIVE, linewidth=2),
        "negative weight": Line2D([], [], color=NEGATIVE, linewidth=2, linestyle=_DASHES),
    }
    if max(sizes[1:]) >= _LEAST_FOR_A_BIAS:
        key["bias, in the node"] = Line2D([], [], color="#333333", marker="o", mfc="w", ls="")
    axes.legend(
        key.values(), key, loc="upper center", bbox_to_anchor=(0.5, 0), frameon=False, fontsize=8,
        ncols=3 if width > 200 else 1, columnspacing=0.8, handletextpad=0.4, handlelength=1.6,
    )  # fmt: skip


def _signed(value: float) -> str:
    """Such as +0.25 or −12, with a minus sign as wide as the plus."""
    digits = ".2f" if abs(value) < 10 else ".3g"
    return f"{value:+{digits}}".replace("-", "−")


def _color(value: float) -> str:
    return POSITIVE if value >= 0 else NEGATIVE


def _draw_links(
    axes: Axes, network: Blueprint, places: Places, diameter: float, scale: np.ndarray | None
) -> None:
    """The weights are written if there is a `scale`, which turns places into points."""
    shape = network.topology
    used = [link for _, feeding in shape.steps for link in feeding]
    if not used:
        return
    used.sort(key=lambda link: abs(network.weights[link]))  # the strongest on top
    weights = network.weights[used]
    strength = np.abs(weights) / (np.abs(weights).max() or 1)
    crowded = len(used) > _MOST_ARROWS
    widths = 0.2 + 1.1 * strength if crowded else 0.9 + 2.1 * strength
    colors = to_rgba_array([_color(weight) for weight in weights])
    colors[:, 3] = 0.06 + 0.7 * strength**2 if crowded else 0.85
    starts, ends = (np.array([places[shape.links[i].ends[end]] for i in used]) for end in (0, 1))
    curves, loops = _curves_between(starts, ends), (starts == ends).all(axis=1)
    styles = ["solid" if weight >= 0 else _DASHES for weight in weights[~loops]] or "solid"
    axes.add_collection(
        LineCollection(list(curves[~loops]), colors=colors[~loops], lw=widths[~loops], ls=styles)
    )
    inches = -0.35 * diameter / 72, 0.5 * diameter / 72
    above = axes.transData + ScaledTranslation(*inches, axes.figure.dpi_scale_trans)
    axes.scatter(
        starts[loops, 0], starts[loops, 1], s=(0.7 * diameter) ** 2, transform=above, clip_on=False,
        facecolors="none", edgecolors=colors[loops], linewidths=widths[loops],
    )  # fmt: skip
    for curve, color in [] if crowded else zip(curves[~loops], colors[~loops, :3]):
        head = {"arrowstyle": "-|>", "color": color, "shrinkA": 0, "shrinkB": 0, "lw": 0}
        tail = 0.9 * curve[_ARROW] + 0.1 * curve[_ARROW - 1]
        axes.annotate("", curve[_ARROW], tail, arrowprops=head | {"mutation_scale": 16}, zorder=2)
    if scale is not None:
        nodes = np.array(list(places.values())) * scale
        spots = _label_spots(curves * scale, nodes, diameter / 2) / scale
        for spot, weight, loop in zip(spots, weights, loops):
            box = {"boxstyle": "round,pad=0.15", "fc": "white", "ec": _color(weight), "lw": 0.6}
            axes.annotate(
                _signed(weight), spot, (-0.35 * diameter, diameter) if loop else (0, 0),
                textcoords="offset points", size=9, ha="center", va="center", bbox=box, zorder=3,
            )  # fmt: skip


def _draw_nodes(axes: Axes, network: Blueprint, column: Places, diameter: float) -> None:
    """One column. A node holds its short name and its bias, and its meaning stands beside it."""
    shape, first = network.topology, next(iter(column))
    role = "input" if first < 0 else "output" if first < shape.outputs else "hidden"
    x, y = np.array(list(column.values())).T
    axes.scatter(
        x, y, s=diameter**2, c=_FILLS[role],
        edgecolors="#333333", linewidths=0.8, zorder=4, clip_on=False,
    )  # fmt: skip
    if len(column) > _MOST_NAMES_IN_A_COLUMN:
        return
    biases = {node.key: values[0] for node, values in zip(shape.nodes, network.node_values)}
    for key, place in column.items():
        name, beside = listing.node_name(key, shape.outputs), listing.meaning(key, network.names)
        lines = [name] if role == "input" else [name, _signed(biases[key])]
        if diameter >= (18 if role == "input" else _LEAST_FOR_A_BIAS):
            size = min(9.0, 1.25 * diameter / max(map(len, lines)))
            axes.text(*place, "\n".join(lines), size=size, ha="center", va="center", zorder=5)
        elif role != "hidden":
            beside = " ".join([beside or name, *lines[1:]])
        if beside:
            side, align = (-1, "right") if role == "input" else (1, "left")
            text = textwrap.fill(beside, 20, max_lines=1 + (diameter >= 18), placeholder="…")
            axes.annotate(
                plain(text), place, (side * (diameter / 2 + 3), 0), textcoords="offset points",
                size=np.clip(0.6 * diameter, 7, 9), ha=align, va="center",
            )  # fmt: skip


def show_network(network: Blueprint, draw: Callable[[Axes], object]) -> Figure:
    return show_or_save(lambda figure: draw(figure.subplots()), _size_of(network), None, "network")


def network_html(network: Blueprint, draw: Callable[[Axes], object]) -> str:
    """For a notebook: the picture, over tables of the nodes and connections that fold away."""
    picture = new_figure(*_size_of(network), dpi=100)
    draw(picture.subplots())
    tables = {
        "Nodes": [["node", "bias", "activation"], *listing.node_rows(network)],
        "Connections": [["from", "to", "weight", ""], *listing.link_rows(network)],
    }
    parts = [html.image(html.png(picture), listing.heading(network))]
    for title, (header, *rows) in tables.items():
        title += f" (the first {_MOST_ROWS} of {len(rows):,})" if len(rows) > _MOST_ROWS else ""
        parts.append(html.details(title, html.table([header, *rows[:_MOST_ROWS]])))
    return "\n".join(parts)


# The layout: a column for each depth, and heights from 0 to 1.


def _columns_of(shape: Topology) -> list[list[int]]:
    """The inputs, then hidden nodes by their longest path from an input, then the outputs."""
    depth: dict[int, int] = {}
    hidden = defaultdict(list)
    for index, feeding in shape.steps:
        key = shape.nodes[index].key
        if key >= shape.outputs:  # a source with no depth yet is an input, an output or a loop
            depth[key] = 1 + max((depth.get(shape.links[i].source, 0) for i in feeding), default=0)
            hidden[depth[key]].append(key)
    inputs = [-1 - i for i in range(shape.inputs)]
    return [inputs, *(sorted(hidden[d]) for d in sorted(hidden)), list(range(shape.outputs))]


def _places_of(shape: Topology, columns: list[list[int]]) -> Places:
    """Spread each column from top to bottom, with hidden nodes near what feeds them."""
    sources = {shape.nodes[i].key: [shape.links[j].source for j in fed] for i, fed in shape.steps}
    places: Places = {}

    def pull(key: int) -> float:
        heights = [places[source][1] for source in sources[key] if source in places]
        return -round(sum(heights) / len(heights), 6) if heights else -0.5

    for x, keys in enumerate(columns):
        inner = 0 < x < len(columns) - 1
        for row, key in enumerate(sorted(keys, key=pull) if inner else keys):
            places[key] = x, 1 - (row + 0.5) / len(keys)
    pairs = [(source, key) for key in sources for source in sources[key] if source != key]
    if len(pairs) <= _MOST_ARROWS:
        for keys in columns[1:-1] * 2:
            for row, key in enumerate(sorted(keys, key=lambda key: places[key][1])):
                _move_clear(key, (row + np.linspace(0.1, 0.9, 9)) / len(keys), places, pairs)
    return places


def _move_clear(
    key: int, heights: np.ndarray, places: Places, pairs: list[tuple[int, int]]
) -> None:
    """Move a node to the height at which the fewest links run through nodes."""
    x = places[key][0]

    def clutter(height: float) -> float:
        places[key] = x, height
        (x0, y0), (x1, y1) = (np.array([places[pair[end]] for pair in pairs]).T for end in (0, 1))
        node_x, node_y = np.array(list(places.values())).T[:, :, None]
        passing = (node_x - x0) * (node_x - x1) < 0
        gap = y0 + (y1 - y0) * (node_x - x0) / np.where(x0 == x1, 1, x1 - x0) - node_y
        return np.exp(-((gap[passing] / 0.09) ** 2)).sum() + 0.3 * (height - heights.mean()) ** 2

    places[key] = x, min(heights, key=clutter)


def _curves_between(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """21 points along each link. One that runs backwards, or within a column, bows aside."""
    middles = (starts + ends) / 2
    across, rise = (ends - starts).T
    middles[:, 1] -= np.where(across < 0, 0.2, 0)
    middles[:, 0] += np.where(across == 0, np.sign(rise) * (0.08 + 0.2 * np.abs(rise)), 0)
    t = np.linspace(0, 1, 21)[:, None]
    a, b, c = starts[:, None], middles[:, None], ends[:, None]
    return (1 - t) ** 2 * a + 2 * t * (1 - t) * b + t**2 * c


def _label_spots(curves: np.ndarray, nodes: np.ndarray, radius: float) -> np.ndarray:
    """A spot on each curve that is clear of nodes, other labels and other curves. All in points."""
    spots = np.empty((0, 2))
    along = np.linspace(3, 17, 57)
    dense = np.array([[np.interp(along, range(21), side) for side in curve.T] for curve in curves])
    dense = dense.transpose(0, 2, 1)
    for index, tried in enumerate(dense):
        others = np.delete(dense, index, axis=0).reshape(-1, 2)
        cost = 0.3 * np.abs(along - 8) / 10 + 20 * (np.abs(along - _ARROW) < 1.5)
        for things, room, weight in (spots, (32, 13), 30), (nodes, (radius + 16, radius + 7), 30):
            cost += weight * (np.abs(tried[:, None] - things) < room).all(axis=2).sum(axis=1)
        cost += 0.2 * (np.abs(tried[:, None] - others) < (15, 7)).all(axis=2).sum(axis=1)
        spots = np.vstack([spots, tried[cost.argmin()]])
    return spots
