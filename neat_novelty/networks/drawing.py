"""A picture of a network: inputs on the left, outputs on the right."""

from collections import defaultdict

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation

from neat_novelty.networks.listing import describe_size, node_name
from neat_novelty.networks.topology import Blueprint, Topology
from neat_novelty.plots import PALETTE

POSITIVE, NEGATIVE = PALETTE[:2]
_FILLS = {"input": "#e8e8e8", "hidden": "#ffffff", "output": "#fbe7b2"}
# Past these counts, the detail would hide the network.
_MOST_WEIGHTS_WRITTEN = 12
_MOST_ARROWS = 70
_MOST_NAMES_IN_A_COLUMN = 32

Places = dict[int, tuple[float, float]]


def draw_network(axes: Axes, network: Blueprint) -> None:
    """Draw the nodes and connections that can affect an output. Thicker means a larger weight."""
    shape = network.topology
    columns = _columns(shape)
    places = _places(shape, columns)
    tallest = max(map(len, columns))
    height, width = (72 * side / axes.figure.dpi for side in (axes.bbox.height, axes.bbox.width))
    diameter = float(np.clip(min(0.75 * height / tallest, 0.6 * width / len(columns)), 2, 30))
    _draw_links(axes, network, places, diameter)
    _draw_nodes(axes, shape, places, diameter, named=tallest <= _MOST_NAMES_IN_A_COLUMN)
    margin = 0.1 * max(1, len(columns) - 1)
    axes.set(xlim=(-margin, len(columns) - 1 + margin), ylim=(-0.03, 1.03))
    axes.set_title(describe_size(network), fontsize=10)
    axes.set_axis_off()
    signs = [
        Line2D([], [], color=POSITIVE, linewidth=2),
        Line2D([], [], color=NEGATIVE, linewidth=2),
    ]
    axes.legend(
        signs, ["positive weight", "negative weight"],
        loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, frameon=False, fontsize=8,
    )  # fmt: skip


def _columns(shape: Topology) -> list[list[int]]:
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


def _places(shape: Topology, columns: list[list[int]]) -> Places:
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


def _draw_links(axes: Axes, network: Blueprint, places: Places, diameter: float) -> None:
    shape = network.topology
    used = [link for _, feeding in shape.steps for link in feeding]
    if not used:
        return
    used.sort(key=lambda link: abs(network.weights[link]))  # the strongest on top
    weights = network.weights[used]
    strength = np.abs(weights) / (np.abs(weights).max() or 1)
    crowded = len(used) > _MOST_ARROWS
    widths = 0.2 + 1.1 * strength if crowded else 0.7 + 2.5 * strength
    colors = to_rgba_array([POSITIVE if weight >= 0 else NEGATIVE for weight in weights])
    colors[:, 3] = 0.06 + 0.7 * strength**2 if crowded else 0.85
    starts, ends = (np.array([places[shape.links[i].ends[end]] for i in used]) for end in (0, 1))
    curves, loops = _curves(starts, ends), (starts == ends).all(axis=1)
    axes.add_collection(LineCollection(curves[~loops], colors=colors[~loops], lw=widths[~loops]))
    inches = -0.35 * diameter / 72, 0.5 * diameter / 72
    above = axes.transData + ScaledTranslation(*inches, axes.figure.dpi_scale_trans)
    axes.scatter(
        starts[loops, 0], starts[loops, 1], s=(0.7 * diameter) ** 2, transform=above, clip_on=False,
        facecolors="none", edgecolors=colors[loops], linewidths=widths[loops],
    )  # fmt: skip
    if crowded:
        return
    for curve, color, weight, loop in zip(curves, colors, weights, loops):
        if not loop:
            head = {"arrowstyle": "-|>", "color": color[:3], "shrinkA": 0, "shrinkB": 0, "lw": 0}
            tail = 0.9 * curve[13] + 0.1 * curve[12]
            axes.annotate("", curve[13], tail, arrowprops=head | {"mutation_scale": 17}, zorder=2)
            if len(used) <= _MOST_WEIGHTS_WRITTEN:
                box = {"facecolor": "white", "edgecolor": "none", "pad": 1, "alpha": 0.9}
                x, y = curve[7]
                axes.text(
                    x, y, f"{weight:.3g}", c=color[:3], size=8, ha="center", va="center", bbox=box
                )


def _curves(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """21 points along each link. One that runs backwards, or within a column, bows aside."""
    middles = (starts + ends) / 2
    across, rise = (ends - starts).T
    middles[:, 1] -= np.where(across < 0, 0.2, 0)
    middles[:, 0] += np.where(across == 0, np.sign(rise) * (0.08 + 0.2 * np.abs(rise)), 0)
    t = np.linspace(0, 1, 21)[:, None]
    a, b, c = starts[:, None], middles[:, None], ends[:, None]
    return (1 - t) ** 2 * a + 2 * t * (1 - t) * b + t**2 * c


def _draw_nodes(axes: Axes, shape: Topology, places: Places, diameter: float, named: bool) -> None:
    roles = ["input" if k < 0 else "output" if k < shape.outputs else "hidden" for k in places]
    x, y = np.array(list(places.values())).T
    axes.scatter(
        x, y, s=diameter**2, c=[_FILLS[role] for role in roles],
        edgecolors="#333333", linewidths=0.8, zorder=4, clip_on=False,
    )  # fmt: skip
    if not named:
        return
    for (key, place), role in zip(places.items(), roles):
        name = node_name(key, shape.outputs)
        if diameter >= 22:
            size = min(8.0, 1.4 * diameter / len(name))
            axes.text(*place, name, fontsize=size, ha="center", va="center", zorder=5)
        elif role != "hidden":
            side, align = (-1, "right") if role == "input" else (1, "left")
            offset = side * (diameter / 2 + 3), 0
            axes.annotate(
                name, place, offset, textcoords="offset points", fontsize=7, ha=align, va="center"
            )
