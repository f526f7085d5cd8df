"""A plain vector of numbers in -1..1, for problems that are not networks."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from neat_novelty.base.files import Data, write_json
from neat_novelty.base.stored import read_json, reading
from neat_novelty.plots import PALETTE

if TYPE_CHECKING:
    from matplotlib.axes import Axes

VERSION = 1


class Vector(np.ndarray):
    """A NumPy array that can also be saved and drawn, as every champion can."""

    __slots__ = ()

    def __array_wrap__(  # type: ignore[override]
        self, array: np.ndarray, context: object = None, return_scalar: bool = False
    ) -> object:
        """What is computed from it is an ordinary array or number."""
        return array.view(np.ndarray)[()]

    def reset(self) -> None:
        """A vector remembers nothing."""

    def to_data(self) -> Data:
        return {"values": self.tolist()}

    @classmethod
    def from_data(cls, data: Data) -> Vector:
        values = np.array(data["values"], dtype=float)
        if values.ndim != 1 or not (np.abs(values) <= 1).all():
            raise ValueError("its values must be a list of numbers from -1 to 1")
        return values.view(cls)

    def save(self, path: str | Path) -> None:
        """Write a vector file at `path`."""
        write_json(path, "vector", VERSION, self.to_data())

    @classmethod
    def load(cls, path: str | Path) -> Vector:
        """Read the vector file at `path`."""
        with reading(path):
            return cls.from_data(read_json(path, "vector", VERSION))

    def describe(self) -> str:
        return "\n".join(f"[{place}] {value:+.6f}" for place, value in enumerate(self.tolist()))

    def draw(self, axes: Axes) -> None:
        axes.vlines(range(len(self)), 0, self.tolist(), color=PALETTE[0])
        axes.plot(self.tolist(), "o", markersize=4, color=PALETTE[0], clip_on=False)
        axes.set(xlabel="place in the vector", ylabel="value", ylim=(-1, 1))


def as_rows(vectors: Sequence[np.ndarray]) -> np.ndarray:
    """A new array with a row for each. Joining their bytes is four times as fast as `np.array`."""
    return np.frombuffer(bytearray().join(vectors)).reshape(len(vectors), -1)  # type: ignore[arg-type]
