"""A creature, and its file: versioned JSON that alone rebuilds it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from neat_novelty.base.files import Data, write_json
from neat_novelty.base.stored import read_json, reading
from neat_novelty.base.tables import as_text
from neat_novelty.base.text import counted, number
from neat_novelty.bodies.genes import FIXED, MOST_LIMBS, MOST_PARTS, RANGES, Box, Limb, Part, grow

if TYPE_CHECKING:
    from matplotlib.axes import Axes

VERSION = 1


@dataclass(frozen=True)
class Creature:
    """The first part is the root. `frequency` is that of every joint's sine wave, in Hz."""

    frequency: float
    parts: tuple[Part, ...]
    limbs: tuple[Limb, ...]

    @cached_property
    def boxes(self) -> list[Box]:
        return grow(self.parts, self.limbs)

    @cached_property
    def jointed(self) -> list[int]:
        """The places of the boxes that hang from a joint."""
        return [n for n, box in enumerate(self.boxes) if n and self.parts[box.part].axis != FIXED]

    @property
    def size(self) -> dict[str, int]:
        return {"joints": len(self.jointed), "boxes": len(self.boxes)}

    def copy(self) -> Creature:
        return self  # nothing in it can be changed

    def reset(self) -> None:
        """A creature remembers nothing."""

    def to_data(self) -> Data:
        parts, limbs = [part._asdict() for part in self.parts], [k._asdict() for k in self.limbs]
        return {"frequency": self.frequency, "parts": parts, "limbs": limbs}

    @classmethod
    def from_data(cls, data: Data) -> Creature:
        """Raises ValueError for data that is not a creature within the limits."""
        if not (1 <= len(data["parts"]) <= MOST_PARTS and len(data["limbs"]) <= MOST_LIMBS):
            raise ValueError(
                f"a creature has 1 to {MOST_PARTS} parts, and up to {MOST_LIMBS} limbs"
            )
        parts = tuple(
            Part._make(_gene(row, name) for name in Part._fields) for row in data["parts"]
        )
        limbs = tuple(
            Limb._make(_gene(row, name) for name in Limb._fields) for row in data["limbs"]
        )
        if any(max(limb.parent, limb.child) >= len(parts) for limb in limbs):
            raise ValueError("a limb names a part that is not there")
        return cls(_gene(data, "frequency"), parts, limbs)

    def save(self, path: str | Path) -> None:
        """Write a creature file at `path`."""
        write_json(path, "creature", VERSION, self.to_data())

    @classmethod
    def load(cls, path: str | Path) -> Creature:
        """Read the creature file at `path`."""
        with reading(path):
            return cls.from_data(read_json(path, "creature", VERSION, megabytes=1))

    def describe(self) -> str:
        lines = [
            f"A creature with {counted(len(self.jointed), 'joint')}, at {self.frequency:.2f} Hz"
        ]
        for name, genes in ("part", self.parts), ("limb", self.limbs):
            rows = [[str(n), *(number(value, 2) for value in gene)] for n, gene in enumerate(genes)]
            lines += ["", as_text([[name, *genes[0]._fields], *rows])] if genes else []
        return "\n".join(lines)

    def draw(self, axes: Axes) -> None:
        """Draw the body, with every joint straight, on these matplotlib `axes`."""
        from neat_novelty.bodies.drawing import draw_boxes

        draw_boxes(axes, self.boxes)


def _gene(row: Data, name: str) -> float:
    (low, high), value = RANGES[name], row[name]
    whole = isinstance(low, int)
    if type(value) not in ((int,) if whole else (int, float)) or not low <= value <= high:
        kind = "a whole number" if whole else "a number"
        raise ValueError(f"{name!r} must be {kind} from {low:.6g} to {high:.6g}, not {value!r:.40}")
    return value
