"""A creature, and its JSON file, which holds everything that is needed to rebuild the creature."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from neat_novelty.base.files import Data, write_json
from neat_novelty.base.stored import read_json, report_damage
from neat_novelty.base.tables import align_table
from neat_novelty.base.text import format_number, pluralize
from neat_novelty.bodies.genes import FIXED, MOST_LIMBS, MOST_PARTS, RANGES, Box, Limb, Part, grow

if TYPE_CHECKING:
    from matplotlib.axes import Axes

VERSION = 1


@dataclass(frozen=True)
class Creature:
    """A Creature holds genes. They say how its body of boxes grows, and how its joints move."""

    frequency: float  # of every joint's sine wave, in Hz
    parts: tuple[Part, ...]  # the first is the root
    limbs: tuple[Limb, ...]

    @cached_property
    def boxes(self) -> list[Box]:
        return grow(self.parts, self.limbs)

    @cached_property
    def jointed(self) -> list[int]:
        """Return the indices of the boxes that hang from a joint. The root, box 0, never does."""
        return [
            index
            for index, box in enumerate(self.boxes)
            if index > 0 and self.parts[box.part].axis != FIXED
        ]

    @property
    def size(self) -> dict[str, int]:
        return {"joints": len(self.jointed), "boxes": len(self.boxes)}

    def copy(self) -> Creature:
        return self  # nothing in it can be changed

    def reset(self) -> None:
        """Do nothing, since a creature has no memory to clear."""

    def to_data(self) -> Data:
        """Return the dict that a creature file holds."""
        return {
            "frequency": self.frequency,
            "parts": [part._asdict() for part in self.parts],
            "limbs": [limb._asdict() for limb in self.limbs],
        }

    @classmethod
    def from_data(cls, data: Data) -> Creature:
        """Rebuild a creature from `to_data`'s dict. Raise ValueError if it breaks the limits."""
        if not (1 <= len(data["parts"]) <= MOST_PARTS and len(data["limbs"]) <= MOST_LIMBS):
            raise ValueError(
                f"a creature has 1 to {MOST_PARTS} parts, and up to {MOST_LIMBS} limbs"
            )
        parts = tuple(Part(*_read_genes(row, Part._fields)) for row in data["parts"])
        limbs = tuple(Limb(*_read_genes(row, Limb._fields)) for row in data["limbs"])
        if any(max(limb.parent, limb.child) >= len(parts) for limb in limbs):
            raise ValueError("a limb names a part that is not there")
        return cls(_read_gene(data, "frequency"), parts, limbs)

    def save(self, path: str | Path) -> None:
        """Write a creature file at `path`."""
        write_json(path, "creature", VERSION, self.to_data())

    @classmethod
    def load(cls, path: str | Path) -> Creature:
        """Read the creature file at `path`."""
        with report_damage(path):
            return cls.from_data(read_json(path, "creature", VERSION, megabytes=1))

    def describe(self) -> str:
        """Return a heading, a table of the parts, and a table of any limbs."""
        text = (
            f"A creature with {pluralize(len(self.jointed), 'joint')}, at {self.frequency:.2f} Hz"
        )
        text += "\n\n" + _format_genes("part", self.parts)
        if self.limbs:
            text += "\n\n" + _format_genes("limb", self.limbs)
        return text

    def draw(self, axes: Axes) -> None:
        """Draw the body, with every joint straight, on these matplotlib `axes`."""
        from neat_novelty.bodies.drawing import draw_boxes

        draw_boxes(axes, self.boxes)


def _format_genes(title: str, records: tuple[Part | Limb, ...]) -> str:
    """Return a table with a numbered row for each part or limb, and a column for each gene."""
    rows = [[title, *records[0]._fields]]
    for index, record in enumerate(records):
        cells = [format_number(value, digits=2) for value in record]
        rows.append([str(index), *cells])
    return align_table(rows)


def _read_genes(row: Data, names: tuple[str, ...]) -> list:
    return [_read_gene(row, name) for name in names]


def _read_gene(row: Data, name: str) -> float:
    """Return `row[name]`. Raise ValueError unless it is of the gene's type and within its range."""
    low, high = RANGES[name]
    value = row[name]
    is_whole = isinstance(low, int)  # a gene that takes only whole numbers has ints as its limits
    allowed_types = (int,) if is_whole else (int, float)
    if type(value) not in allowed_types or not low <= value <= high:
        kind = "a whole number" if is_whole else "a number"
        raise ValueError(f"{name!r} must be {kind} from {low:.6g} to {high:.6g}, not {value!r:.40}")
    return value
