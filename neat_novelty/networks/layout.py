"""Where a picture puts a network's nodes and links: a column for each depth, heights 0 to 1."""

from collections import defaultdict

import numpy as np

from neat_novelty.networks.topology import Topology

MOST_ARROWS = 70  # past this, links are only a texture, and no node is moved out of their way
ARROW = 15  # which of a curve's points has its arrowhead

Places = dict[int, tuple[float, float]]


def columns_of(shape: Topology) -> list[list[int]]:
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


def places_of(shape: Topology, columns: list[list[int]]) -> Places:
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
    if len(pairs) <= MOST_ARROWS:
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


def curves_between(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """21 points along each link. One that runs backwards, or within a column, bows aside."""
    middles = (starts + ends) / 2
    across, rise = (ends - starts).T
    middles[:, 1] -= np.where(across < 0, 0.2, 0)
    middles[:, 0] += np.where(across == 0, np.sign(rise) * (0.08 + 0.2 * np.abs(rise)), 0)
    t = np.linspace(0, 1, 21)[:, None]
    a, b, c = starts[:, None], middles[:, None], ends[:, None]
    return (1 - t) ** 2 * a + 2 * t * (1 - t) * b + t**2 * c


def label_spots(curves: np.ndarray, nodes: np.ndarray, radius: float) -> np.ndarray:
    """A spot on each curve that is clear of nodes, other labels and other curves. All in points."""
    spots = np.empty((0, 2))
    along = np.linspace(3, 17, 57)
    dense = np.array([[np.interp(along, range(21), side) for side in curve.T] for curve in curves])
    dense = dense.transpose(0, 2, 1)
    for index, tried in enumerate(dense):
        others = np.delete(dense, index, axis=0).reshape(-1, 2)
        cost = 0.3 * np.abs(along - 8) / 10 + 20 * (np.abs(along - ARROW) < 1.5)
        for things, room, weight in (spots, (32, 13), 30), (nodes, (radius + 16, radius + 7), 30):
            cost += weight * (np.abs(tried[:, None] - things) < room).all(axis=2).sum(axis=1)
        cost += 0.2 * (np.abs(tried[:, None] - others) < (15, 7)).all(axis=2).sum(axis=1)
        spots = np.vstack([spots, tried[cost.argmin()]])
    return spots
