"""The pictures of the boxes task, and an eye's response to them, at any resolution."""

from functools import cache
from typing import NamedTuple

import numpy as np

from neat_novelty.networks.network import Network
from neat_novelty.networks.substrate import Substrate, SubstrateNetwork

SIDE = 11  # cells, of the eye that evolves
SIDES = (SIDE, 3 * SIDE, 5 * SIDE)
NEW_PICTURES = 200
_LINKS_AT_ONCE = 20_000  # so that the CPPN's arrays stay in the processor's cache


class Pictures(NamedTuple):
    """Each has a small box, and a large one that is three times as wide."""

    side: int
    small: np.ndarray  # [picture]: the (x, y) of the cell at the box's centre
    large: np.ndarray

    @property
    def width(self) -> int:
        """Of the small box, which grows with the eye."""
        return self.side // SIDE

    def pixels(self) -> np.ndarray:
        """A row for each picture. Its total is the same at any resolution."""
        cells = cell_places(self.side)
        from_small, from_large = (_apart(box[:, None], cells) for box in (self.small, self.large))
        return ((2 * from_small < self.width) | (2 * from_large < 3 * self.width)) / self.width**2

    def answers(self, outputs: np.ndarray) -> np.ndarray:
        """The (x, y) of the strongest output, from [..., picture, cell]. The first wins a tie."""
        return cell_places(self.side)[outputs.argmax(axis=-1)]

    def found(self, outputs: np.ndarray) -> np.ndarray:
        """Whether each answer is on the large box."""
        return 2 * _apart(self.answers(outputs), self.large) < 3 * self.width


@cache
def cell_places(side: int) -> np.ndarray:
    """The (x, y) of each cell, a row after a row."""
    return np.indices((side, side))[::-1].reshape(2, -1).T


def _apart(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """In cells, along the axis where that is more."""
    return np.maximum(abs(first[..., 0] - second[..., 0]), abs(first[..., 1] - second[..., 1]))


def training_pictures() -> Pictures:
    """The large box is five cells right, down or both, wrapping, and then moved into view."""
    small = np.tile(2 * cell_places(5) + 1, (3, 1))
    shifts = np.repeat([(5, 0), (0, 5), (5, 5)], 25, axis=0)
    return Pictures(SIDE, small, ((small + shifts) % SIDE).clip(1, SIDE - 2))


def new_pictures(side: int) -> Pictures:
    """Always the same ones: the boxes lie anywhere but as in training, and do not touch."""
    rng, width = np.random.default_rng(0), side // SIDE
    small, large = (
        rng.integers(size // 2, side - size // 2, (4 * NEW_PICTURES, 2))
        for size in (width, 3 * width)
    )
    seen = np.hstack(training_pictures()[1:]) * width + width // 2
    _, firsts = np.unique(np.vstack([seen, np.hstack([small, large])]), axis=0, return_index=True)
    new = np.sort(firsts)[len(seen) :] - len(seen)
    kept = new[_apart(small, large)[new] >= 3 * width][:NEW_PICTURES]
    return Pictures(side, small[kept], large[kept])


def sides_of(network: Network) -> tuple[int, ...]:
    """The eyes that a network can be tried on. Only a CPPN can paint a larger one."""
    return SIDES if getattr(network, "cppn", None) else SIDES[:1]


def respond(network: SubstrateNetwork, pictures: Pictures) -> np.ndarray:
    """The outputs for each picture, from an eye of the pictures' size."""
    pixels = pictures.pixels()
    if pictures.side == SIDE or network.cppn is None:
        return network.activate_many(pixels)
    sheet = Substrate.grid(pictures.side, pictures.side)
    weights = np.empty((len(sheet), len(sheet)), dtype=np.float32)  # nine million, at 55 x 55
    step = _LINKS_AT_ONCE // len(sheet)
    for first in range(0, len(sheet), step):
        rows = slice(first, first + step)
        weights[rows] = network.substrate.weights_between(network.cppn, sheet[rows], sheet)
    return pixels.astype(np.float32) @ weights
