"""Vectors of numbers, which are the individuals in problems that need no network."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from neat_novelty.base.files import Data, write_json
from neat_novelty.base.stored import read_json, report_damage
from neat_novelty.base.text import format_number
from neat_novelty.plots import PALETTE, escape_tex

if TYPE_CHECKING:
    from matplotlib.axes import Axes

VERSION = 2
Ranges = Mapping[str, tuple[float, float]]  # each parameter's name, with its low and high
_MOST_LABELS = 25  # more names than this would overlap in a picture


class Vector(np.ndarray):
    """A Vector is a NumPy array that can also be saved and drawn, as every champion can.

    `ranges` gives each number's name and limits. If it is empty, each number is from -1 to 1.
    """

    __slots__ = ()
    ranges: Ranges = {}

    def __array_wrap__(  # type: ignore[override]
        self, array: np.ndarray, context: object = None, return_scalar: bool = False
    ) -> object:
        """Make NumPy's arithmetic on a Vector give an ordinary array or number."""
        return array.view(np.ndarray)[()]  # [()] turns an array with no dimensions into a number

    def __repr__(self) -> str:
        return f"Vector({self})" if self.ranges else super().__repr__()

    def __str__(self) -> str:
        if not self.ranges:
            return super().__str__()
        return ", ".join(f"{name}={value:.6g}" for name, value in zip(self.ranges, self.tolist()))

    def reset(self) -> None:
        """Do nothing, since a vector has no memory to clear."""

    def to_data(self) -> Data:
        """Return the dict that a vector file holds."""
        data = {"values": self.tolist()}
        if self.ranges:
            data["ranges"] = {name: list(ends) for name, ends in self.ranges.items()}
        return data

    @classmethod
    def from_data(cls, data: Data) -> Vector:
        """Rebuild a vector from `to_data`'s dict. Raise ValueError if a value is out of range."""
        stored_ranges = data.get("ranges", {})
        ranges = {name: (float(low), float(high)) for name, (low, high) in stored_ranges.items()}
        return parse_vector(data["values"], ranges)

    def save(self, path: str | Path) -> None:
        """Write a vector file at `path`."""
        write_json(path, "vector", VERSION, self.to_data())

    @classmethod
    def load(cls, path: str | Path) -> Vector:
        """Read the vector file at `path`."""
        with report_damage(path):
            return cls.from_data(read_json(path, "vector", VERSION))

    def describe(self) -> str:
        """Return a line for each number, with its name and range or else its index."""
        values = self.tolist()
        if not self.ranges:
            return "\n".join(f"[{index}] {value:+.6f}" for index, value in enumerate(values))
        lows, highs = limits(self.ranges)
        return "\n".join(
            f"{name} = {value:.6g}  (from {low:g} to {high:g})"
            for name, value, low, high in zip(self.ranges, values, lows, highs)
        )

    def draw(self, axes: Axes) -> None:
        """Draw named numbers as sliders, and unnamed ones as a stem plot."""
        if self.ranges:
            self._draw_sliders(axes)
            return
        axes.vlines(range(len(self)), 0, self.tolist(), color=PALETTE[0])
        axes.plot(self.tolist(), "o", markersize=4, color=PALETTE[0], clip_on=False)
        axes.set(xlabel="place in the vector", ylabel="value", ylim=(-1, 1))

    def _draw_sliders(self, axes: Axes) -> None:
        """Draw each parameter as a dot on its own slider, since each has units of its own."""
        lows, highs = limits(self.ranges)
        rows = range(len(self))
        axes.hlines(rows, 0, 1, color="#cccccc")
        axes.plot((self - lows) / (highs - lows), rows, "o", color=PALETTE[0], clip_on=False)
        axes.set(xlim=(0, 1), ylim=(len(self) - 0.5, -0.5))  # y runs down, so row 0 is at the top
        axes.set_xticks([0, 1], ["low", "high"])
        left_labels = [
            escape_tex(f"{name} = {format_number(value)}") for name, value in zip(self.ranges, self)
        ]
        right_labels = [
            f"{format_number(low)} to {format_number(high)}" for low, high in self.ranges.values()
        ]
        stride = math.ceil(len(self) / _MOST_LABELS)  # 1 labels every row, 2 every second row
        axes.set_yticks(rows[::stride], left_labels[::stride])
        axes.secondary_yaxis("right").set_yticks(rows[::stride], right_labels[::stride])


class NamedVector(Vector):
    """A NamedVector has ranges. It is a separate class, because copying ranges takes time."""

    __slots__ = ("ranges",)

    def __array_finalize__(self, source: np.ndarray | None) -> None:
        """Take the ranges of `source`, but only if this array has one number for each range.

        NumPy calls this on every new array that it makes from `source`, such as a copy or a slice.
        """
        ranges = getattr(source, "ranges", {})  # the source may be an ordinary array, or None
        self.ranges = ranges if self.shape == (len(ranges),) else {}

    def __reduce__(self) -> tuple:
        """Tell pickle how to rebuild the vector. NumPy's own way would lose the ranges."""
        return as_vector, (np.asarray(self), self.ranges)


def as_vector(values: np.ndarray, ranges: Ranges) -> Vector:
    """Return a view of the values as a Vector with these ranges, without checking them."""
    if not ranges:
        return values.view(Vector)
    vector = values.view(NamedVector)
    vector.ranges = ranges
    return vector


def limits(ranges: Ranges) -> np.ndarray:
    """Return a row of lows and a row of highs. With no ranges, they are -1 and 1."""
    pairs = list(ranges.values()) or [(-1.0, 1.0)]
    return np.array(pairs).T


def parse_vector(numbers: ArrayLike | Mapping[str, float], ranges: Ranges) -> Vector:
    """Make a Vector of numbers given in order or by name. Raise ValueError unless they fit."""
    names = shorten(", ".join(ranges), 60)
    if isinstance(numbers, Mapping):
        if numbers.keys() != ranges.keys():
            expected = names or "none"
            raise ValueError(f"it names {list(numbers)!s:.60}, but the task names {expected}")
        numbers = [numbers[name] for name in ranges]
    values = np.array(numbers, dtype=float)
    is_flat_and_within_one = values.ndim == 1 and (np.abs(values) <= 1).all()
    if not ranges and not is_flat_and_within_one:
        raise ValueError("its values must be a list of numbers from -1 to 1")
    if ranges and values.shape != (len(ranges),):
        raise ValueError(f"its values must be a list with a number for each of {names}")
    for name, value in zip(ranges, values.tolist()):
        low, high = ranges[name]
        if not low <= value <= high:
            raise ValueError(f"{name} is {value:g}, and must be from {low:g} to {high:g}")
    return as_vector(values, ranges)


def as_rows(vectors: Sequence[np.ndarray]) -> np.ndarray:
    """Return a new array with a row for each vector."""
    # Join the vectors' raw bytes, and read them back as floats. That is four times as fast as
    # `np.array(vectors)`.
    joined = bytearray().join(vectors)  # type: ignore[arg-type]
    return np.frombuffer(joined).reshape(len(vectors), -1)
