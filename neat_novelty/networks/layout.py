"""Where the nodes, links and labels go in a picture of a network.

A node's x is the index of its column, and its y is a height from 0 to 1.
"""

from collections import defaultdict

import numpy as np

from neat_novelty.networks.topology import Topology

MOST_ARROWS = 70  # with more links than this, none gets an arrowhead and no node moves aside
CURVE_POINTS = 21  # each link is drawn through this many points
ARROW_POINT = 15  # the index of the point that has the arrowhead

Point = tuple[float, float]
Positions = dict[int, Point]  # each node's x and y, by its key


def arrange_columns(topology: Topology) -> list[list[int]]:
    """Return the keys in each column, from the inputs to the outputs.

    A hidden node's column is its depth, which is the length of its longest path from an input.
    """
    depths: dict[int, int] = {}
    hidden_by_depth = defaultdict(list)
    for node_index, incoming in topology.steps:
        key = topology.nodes[node_index].key
        if key >= topology.outputs:  # a hidden node
            # A source with no depth yet is an input, an output or part of a loop.
            source_depths = [depths.get(topology.links[link].source, 0) for link in incoming]
            depths[key] = 1 + max(source_depths, default=0)
            hidden_by_depth[depths[key]].append(key)
    hidden_columns = [sorted(hidden_by_depth[depth]) for depth in sorted(hidden_by_depth)]
    return [list(topology.input_keys), *hidden_columns, list(range(topology.outputs))]


def position_nodes(topology: Topology, columns: list[list[int]]) -> Positions:
    """Spread each column from top to bottom, with hidden nodes near the nodes that feed them."""
    links = []
    sources = defaultdict(list)
    for index in topology.used_links:
        source, target = topology.links[index].ends
        if source != target:  # a link from a node to itself does not affect the layout
            links.append((source, target))
            sources[target].append(source)
    positions: Positions = {}

    def get_height(key: int) -> float:
        _, y = positions[key]
        return y

    def average_source_height(key: int) -> float:
        """Return the mean height of the node's sources that are placed already, or else 0.5."""
        heights = [get_height(source) for source in sources[key] if source in positions]
        if not heights:
            return 0.5
        return round(sum(heights) / len(heights), 6)  # so that near ties keep their order

    for x, keys in enumerate(columns):
        is_hidden = 0 < x < len(columns) - 1
        if is_hidden:
            keys = sorted(keys, key=average_source_height, reverse=True)
        for row, key in enumerate(keys):
            positions[key] = (x, 1 - (row + 0.5) / len(keys))  # the middle of its row, from the top

    # Move each hidden node up or down within its own row, out of the way of the links.
    if len(links) <= MOST_ARROWS:
        hidden_columns = columns[1:-1]
        for keys in hidden_columns + hidden_columns:  # twice, since each move affects the others
            for row, key in enumerate(sorted(keys, key=get_height)):
                heights = (row + np.linspace(0.1, 0.9, 9)) / len(keys)  # nine heights to try
                _move_to_clearest_height(key, heights, positions, links)
    return positions


def _move_to_clearest_height(
    key: int, heights: np.ndarray, positions: Positions, links: list[tuple[int, int]]
) -> None:
    """Move a node to whichever of the `heights` makes the fewest links run through nodes."""
    x, _ = positions[key]

    def measure_clutter(height: float) -> float:
        """Move the node to this height, and return a cost for links that pass close to nodes."""
        positions[key] = (x, height)
        x0, y0 = np.array([positions[source] for source, _ in links]).T
        x1, y1 = np.array([positions[target] for _, target in links]).T
        # node_x and node_y have shape (nodes, 1), and the links' ends have shape (links,). NumPy
        # broadcasts them, so node_x - x0 is a table with a row per node and a column per link.
        node_x, node_y = np.hsplit(np.array(list(positions.values())), 2)
        is_between_ends = (node_x - x0) * (node_x - x1) < 0  # the two differences differ in sign
        link_width = np.where(x0 == x1, 1, x1 - x0)  # avoid dividing by 0 for a vertical link
        link_y = y0 + (y1 - y0) * (node_x - x0) / link_width  # where the link passes the node
        gaps = (link_y - node_y)[is_between_ends]
        closeness = np.exp(-((gaps / 0.09) ** 2))  # 1 for a hit, fading over a gap of about 0.09
        off_center_cost = 0.3 * (height - heights.mean()) ** 2  # a slight pull to the row's middle
        return closeness.sum() + off_center_cost

    positions[key] = (x, min(heights, key=measure_clutter))


def make_curves(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Return points along a Bézier curve for each link, in an array of shape (links, points, 2)."""
    controls = (starts + ends) / 2  # a control point in the middle gives a straight line
    dx, dy = (ends - starts).T
    # A link that runs backwards bows down, and a link within one column bows sideways.
    controls[dx < 0, 1] -= 0.2  # lower the y of those links' control points
    sideways = np.sign(dy) * (0.08 + 0.2 * np.abs(dy))  # a longer link bows further
    controls[:, 0] += np.where(dx == 0, sideways, 0)
    # In the formula of a quadratic Bézier curve, t runs from 0 to 1. Giving t the shape
    # (points, 1, 1) makes NumPy compute every point of every link at once.
    t = np.linspace(0, 1, CURVE_POINTS).reshape(-1, 1, 1)
    points = (1 - t) ** 2 * starts + 2 * t * (1 - t) * controls + t**2 * ends
    return points.swapaxes(0, 1)  # the shape was (points, links, 2)


def position_labels(curves: np.ndarray, nodes: np.ndarray, radius: float) -> np.ndarray:
    """Return a spot on each curve that is clear of nodes, other labels and other curves.

    The curves, the nodes' centres and their radius are all in typographic points.
    """
    # The candidate spots lie at every quarter step from a curve's point 3 to its point 17.
    along = np.linspace(3, 17, 57)
    candidates = np.empty((len(curves), len(along), 2))
    for index, curve in enumerate(curves):
        for axis in (0, 1):  # x and y
            candidates[index, :, axis] = np.interp(along, range(CURVE_POINTS), curve[:, axis])

    # Each curve in turn takes its cheapest spot. Covering a node or another label costs the most.
    labels = np.empty((0, 2))
    for index, spots in enumerate(candidates):
        other_curves = np.delete(candidates, index, axis=0).reshape(-1, 2)
        cost = 0.3 * np.abs(along - 8) / 10  # the best spot is a little before the middle
        cost[np.abs(along - ARROW_POINT) < 1.5] += 20  # these would hide the arrowhead
        cost += 30 * _count_nearby(spots, labels, reach=(32, 13))  # about a label's size
        cost += 30 * _count_nearby(spots, nodes, reach=(radius + 16, radius + 7))
        cost += 0.2 * _count_nearby(spots, other_curves, reach=(15, 7))
        labels = np.vstack([labels, spots[cost.argmin()]])
    return labels


def _count_nearby(spots: np.ndarray, obstacles: np.ndarray, reach: Point) -> np.ndarray:
    """Count, for each spot, the obstacles that are closer than `reach` in both x and y."""
    # Broadcasting subtracts every obstacle from every spot, giving the shape (spots, obstacles, 2).
    distances = np.abs(spots[:, np.newaxis] - obstacles)
    return (distances < reach).all(axis=2).sum(axis=1)
