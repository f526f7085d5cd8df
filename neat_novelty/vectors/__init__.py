"""A plain vector of numbers, for problems that are not networks."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from neat_novelty.base.files import Data, write_json
from neat_novelty.base.stored import read_json, reading
from neat_novelty.base.text import number
from neat_novelty.plots import PALETTE, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

VERSION = 2
Ranges = Mapping[str, tuple[float, float]]  # each parameter's name, with its low and high
_MOST_LABELS = 25  # more names than this would overlap in a picture


class Vector(np.ndarray):
    """A NumPy array that can also be saved and drawn, as every champion can.

    Its `ranges` are its task's. Without any, each number is in -1..1 and has no name.
    """

    __slots__ = ()
    ranges: Ranges = {}

    def __array_wrap__(  # type: ignore[override]
        self, array: np.ndarray, context: object = None, return_scalar: bool = False
    ) -> object:
        """What is computed from it is an ordinary array or number."""
        return array.view(np.ndarray)[()]

    def __repr__(self) -> str:
        return f"Vector({self})" if self.ranges else super().__repr__()

    def __str__(self) -> str:
        named = (f"{name}={value:.6g}" for name, value in zip(self.ranges, self.tolist()))
        return ", ".join(named) or super().__str__()

    def reset(self) -> None:
        """A vector remembers nothing."""

    def to_data(self) -> Data:
        ranges = {name: list(ends) for name, ends in self.ranges.items()}
        return {"values": self.tolist()} | ({"ranges": ranges} if ranges else {})

    @classmethod
    def from_data(cls, data: Data) -> Vector:
        ranges = {name: (float(a), float(b)) for name, (a, b) in data.get("ranges", {}).items()}
        return checked(data["values"], ranges)

    def save(self, path: str | Path) -> None:
        """Write a vector file at `path`."""
        write_json(path, "vector", VERSION, self.to_data())

    @classmethod
    def load(cls, path: str | Path) -> Vector:
        """Read the vector file at `path`."""
        with reading(path):
            return cls.from_data(read_json(path, "vector", VERSION))

    def describe(self) -> str:
        if not self.ranges:
            return "\n".join(f"[{place}] {value:+.6f}" for place, value in enumerate(self.tolist()))
        return "\n".join(
            f"{name} = {value:.6g}  (from {low:g} to {high:g})"
            for (name, (low, high)), value in zip(self.ranges.items(), self.tolist())
        )

    def draw(self, axes: Axes) -> None:
        if self.ranges:
            self._draw_sliders(axes)
            return
        axes.vlines(range(len(self)), 0, self.tolist(), color=PALETTE[0])
        axes.plot(self.tolist(), "o", markersize=4, color=PALETTE[0], clip_on=False)
        axes.set(xlabel="place in the vector", ylabel="value", ylim=(-1, 1))

    def _draw_sliders(self, axes: Axes) -> None:
        """Units differ, so each parameter has a line of its own from its low to its high."""
        (low, high), rows = limits(self.ranges), range(len(self))
        axes.hlines(rows, 0, 1, color="#cccccc")
        axes.plot((self - low) / (high - low), rows, "o", color=PALETTE[0], clip_on=False)
        axes.set(xlim=(0, 1), ylim=(len(self) - 0.5, -0.5))
        axes.set_xticks([0, 1], ["low", "high"])
        values = [plain(f"{name} = {number(x)}") for name, x in zip(self.ranges, self.tolist())]
        ends = [f"{number(a)} to {number(b)}" for a, b in self.ranges.values()]
        every = math.ceil(len(self) / _MOST_LABELS)
        axes.set_yticks(rows[::every], values[::every])
        axes.secondary_yaxis("right").set_yticks(rows[::every], ends[::every])


class NamedVector(Vector):
    """One with ranges. It is a class apart, as keeping them makes every copy slower."""

    __slots__ = ("ranges",)

    def __array_finalize__(self, source: np.ndarray | None) -> None:
        """A copy, or a row of a generation, keeps the ranges. A part of a vector has none."""
        ranges = getattr(source, "ranges", {})
        self.ranges = ranges if self.shape == (len(ranges),) else {}

    def __reduce__(self) -> tuple:
        return as_vector, (np.asarray(self), self.ranges)


def as_vector(values: np.ndarray, ranges: Ranges) -> Vector:
    if not ranges:
        return values.view(Vector)
    vector = values.view(NamedVector)
    vector.ranges = ranges
    return vector


def limits(ranges: Ranges) -> np.ndarray:
    """A row of lows and a row of highs."""
    return np.array(list(ranges.values()) or [(-1.0, 1.0)]).T


def checked(given: ArrayLike | Mapping[str, float], ranges: Ranges) -> Vector:
    """From numbers in order or by name. Raises ValueError unless they fit the ranges."""
    names = shorten(", ".join(ranges), 60)
    if isinstance(given, Mapping):
        if given.keys() != ranges.keys():
            raise ValueError(f"it names {list(given)!s:.60}, but the task names {names or 'none'}")
        given = [given[name] for name in ranges]
    values = np.array(given, dtype=float)
    if not ranges and (values.ndim != 1 or not (np.abs(values) <= 1).all()):
        raise ValueError("its values must be a list of numbers from -1 to 1")
    if ranges and values.shape != (len(ranges),):
        raise ValueError(f"its values must be a list with a number for each of {names}")
    for (name, (low, high)), value in zip(ranges.items(), values.tolist()):
        if not low <= value <= high:
            raise ValueError(f"{name} is {value:g}, and must be from {low:g} to {high:g}")
    return as_vector(values, ranges)


def as_rows(vectors: Sequence[np.ndarray]) -> np.ndarray:
    """A new array with a row for each. Joining their bytes is four times as fast as `np.array`."""
    return np.frombuffer(bytearray().join(vectors)).reshape(len(vectors), -1)  # type: ignore[arg-type]
