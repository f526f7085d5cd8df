"""The pictures of the boxes task, and an eye's response to them, at any resolution.

An eye is a network with an input and an output for each cell of a square picture.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from neat_novelty.networks.network import Network
from neat_novelty.networks.substrate import Substrate, SubstrateNetwork

SIDE = 11  # the eye that evolves is this many cells wide
SIDES = (SIDE, 3 * SIDE, 5 * SIDE)
NEW_PICTURES = 200
_LINKS_AT_ONCE = 20_000  # so that the CPPN's arrays stay in the processor's cache


class Pictures(NamedTuple):
    """These pictures each have a small box, and a large box that is three times as wide."""

    side: int  # in cells
    small: np.ndarray  # a row for each picture: the (x, y) of the cell at the box's centre
    large: np.ndarray

    @property
    def width(self) -> int:
        """Return the small box's width in cells, which grows with the eye."""
        return self.side // SIDE

    def pixels(self) -> np.ndarray:
        """Return a row of cells for each picture. A row's total is the same at any resolution."""
        cells = cell_coordinates(self.side)
        # Broadcasting centres of shape (pictures, 1, 2) against cells of shape (cells, 2) pairs
        # each picture's box with every cell. The distances are indexed [picture, cell].
        in_small = _distance(self.small[:, np.newaxis], cells) < self.width / 2
        in_large = _distance(self.large[:, np.newaxis], cells) < 3 * self.width / 2
        return (in_small | in_large) / self.width**2

    def answers(self, outputs: np.ndarray) -> np.ndarray:
        """Return the (x, y) of the strongest output along the last axis. The first wins a tie."""
        return cell_coordinates(self.side)[outputs.argmax(axis=-1)]

    def share_on_large_box(self, outputs: np.ndarray) -> float:
        """Return the share of the pictures whose strongest output is on the large box."""
        misses = _distance(self.answers(outputs), self.large)
        is_on_box = misses < 3 * self.width / 2  # the large box is three small widths across
        return float(is_on_box.mean())


@cache
def cell_coordinates(side: int) -> np.ndarray:
    """Return the (x, y) of each cell of a square grid, row by row."""
    y, x = np.divmod(np.arange(side**2), side)
    return np.array([x, y]).T


def _distance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the larger of |dx| and |dy| between points, which have (x, y) on their last axis."""
    dx = first[..., 0] - second[..., 0]
    dy = first[..., 1] - second[..., 1]
    return np.maximum(abs(dx), abs(dy))


def training_pictures() -> Pictures:
    """Return the 75 training pictures: three for each of 25 positions of the small box."""
    positions = 2 * cell_coordinates(5) + 1  # every cell whose x and y are both odd
    # The large box is five cells right, down or both. Pair every position with every shift: for
    # positions a, b and shifts x, y, z, tile gives a b a b a b, and repeat gives x x y y z z.
    small = np.tile(positions, (3, 1))
    shifts = np.repeat([(5, 0), (0, 5), (5, 5)], 25, axis=0)
    # The large box wraps round the edges, and is then moved so that all of it is in view.
    large = (small + shifts) % SIDE
    return Pictures(SIDE, small, large.clip(1, SIDE - 2))


def new_pictures(side: int) -> Pictures:
    """Return a fixed set of test pictures. Their boxes never touch, and no layout is trained on."""
    rng = np.random.default_rng(0)
    width = side // SIDE

    def random_centers(box_width: int) -> np.ndarray:
        """Return more centres than are needed, each of which keeps the box wholly in view."""
        margin = box_width // 2
        return rng.integers(margin, side - margin, (4 * NEW_PICTURES, 2))

    small = random_centers(width)
    large = random_centers(3 * width)

    # A layout is the small box's x and y, then the large box's. Scale the training layouts to this
    # eye, where each training cell becomes a square of `width` cells.
    training = training_pictures()
    training_layouts = np.hstack([training.small, training.large]) * width + width // 2
    used = {tuple(layout) for layout in training_layouts}
    far_apart = np.flatnonzero(_distance(small, large) >= 3 * width)
    chosen = []
    for index in far_apart:
        layout = (*small[index], *large[index])
        if layout not in used:
            used.add(layout)
            chosen.append(index)
    chosen = chosen[:NEW_PICTURES]
    return Pictures(side, small[chosen], large[chosen])


def eye_sides(network: Network) -> tuple[int, ...]:
    """Return the sizes of eye to test a network at. A larger eye needs a CPPN for its weights."""
    return SIDES if getattr(network, "cppn", None) else (SIDE,)


def respond(network: SubstrateNetwork, pictures: Pictures) -> np.ndarray:
    """Return the outputs for each picture, from an eye of the pictures' size."""
    pixels = pictures.pixels()
    if pictures.side == SIDE or network.cppn is None:
        return network.activate_many(pixels)

    # The CPPN paints the weights of a larger eye, a few rows at a time.
    sheet = Substrate.grid(pictures.side, pictures.side)
    weights = np.empty((len(sheet), len(sheet)), dtype=np.float32)  # nine million, at 55 x 55
    rows_at_once = _LINKS_AT_ONCE // len(sheet)
    for first in range(0, len(sheet), rows_at_once):
        rows = slice(first, first + rows_at_once)
        weights[rows] = network.substrate.weights_between(network.cppn, sheet[rows], sheet)
    return pixels.astype(np.float32) @ weights
