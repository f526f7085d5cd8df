"""A creature's genes, after Sims (1994): parts, and limbs that grow one part from another."""

import math
from collections import deque
from typing import NamedTuple

MOST_PARTS, MOST_LIMBS, MOST_BOXES = 5, 8, 12
FIXED = 3  # an axis that is no joint
SINGLE, TOGETHER, ALTERNATING = range(3)  # a limb without a mirror image, or how the pair moves
DENSITY, HEAVIEST = 200.0, 3.0  # kg/m³, and kg
_THINNEST = 0.035  # m


class Part(NamedTuple):
    """A box, the joint that it hangs from, and that joint's controller. Lengths are in metres."""

    length: float
    width: float
    thickness: float
    repeats: int  # how often it may occur on the way from the root to a tip
    axis: int  # of its joint: x (along it), y, z, or FIXED
    amplitude: float  # the joint's target is a sine wave, in radians, ...
    phase: float
    offset: float
    angle_gain: float  # ... plus so much of its parent's joint angle ...
    touch_gain: float  # ... and this, while the box touches the ground


class Limb(NamedTuple):
    """Where one part grows from another. Angles are in radians."""

    parent: int
    child: int
    around: float  # where on the parent, seen from its centre
    up: float
    turn: float  # which way the child points, from straight out
    tilt: float
    scale: float
    mirror: int
    delay: float  # added to the phase of all that grows from here


# Each gene's least and greatest value. Whole numbers mark a gene that takes whole numbers.
RANGES: dict[str, tuple[float, float]] = {
    "frequency": (0.5, 2.0),
    "length": (0.15, 0.45), "width": (0.04, 0.18), "thickness": (0.04, 0.09),
    "repeats": (1, 5), "axis": (0, FIXED),
    "amplitude": (0.0, 0.9), "phase": (-math.pi, math.pi), "offset": (-0.3, 0.3),
    "angle_gain": (-0.6, 0.6), "touch_gain": (-0.3, 0.3),
    "parent": (0, MOST_PARTS - 1), "child": (0, MOST_PARTS - 1),
    "around": (-math.pi, math.pi), "up": (-1.0, 1.0),
    "turn": (-0.8, 0.8), "tilt": (-0.8, 0.8), "scale": (0.7, 1.0),
    "mirror": (SINGLE, ALTERNATING), "delay": (-math.pi, math.pi),
}  # fmt: skip

Triple = tuple[float, float, float]


class Box(NamedTuple):
    """One grown part. It lies along its own x axis, from its joint; the root is centred."""

    part: int
    parent: int  # its place among the boxes; -1 for the root
    half: Triple  # of its length, width and thickness
    place: Triple = (0.0, 0.0, 0.0)  # of its joint, in its parent's frame
    yaw: float = 0.0
    pitch: float = 0.0  # about the y axis, after the yaw
    side: int = 1  # -1 in a mirror image
    delay: float = 0.0

    @property
    def center(self) -> Triple:
        return (self.half[0] if self.parent >= 0 else 0.0, 0.0, 0.0)

    @property
    def volume(self) -> float:
        return 8 * math.prod(self.half)


def grow(parts: tuple[Part, ...], limbs: tuple[Limb, ...]) -> list[Box]:
    """The boxes, from the root outwards, within the limits. Mirror images come together."""
    boxes = [Box(0, -1, _half(parts[0], 1.0))]
    growing: deque[tuple[list[int], tuple[int, ...], float]]
    growing = deque([([0], (0,), 1.0)])  # boxes that are each other's images, their path, scale
    while growing:
        alike, path, scale = growing.popleft()
        for limb in limbs:
            sides = (1,) if limb.mirror == SINGLE else (1, -1)
            allowed = limb.parent == path[-1] and path.count(limb.child) < parts[limb.child].repeats
            if not allowed or len(boxes) + len(alike) * len(sides) > MOST_BOXES:
                continue
            half = _half(parts[limb.child], scale * limb.scale)
            new = [
                _grown(boxes[place], place, limb, half, side) for place in alike for side in sides
            ]
            if DENSITY * sum(box.volume for box in boxes + new) <= HEAVIEST:
                places = list(range(len(boxes), len(boxes) + len(new)))
                growing.append((places, (*path, limb.child), scale * limb.scale))
                boxes += new
    return boxes


def _half(part: Part, scale: float) -> Triple:
    x, y, z = (
        max(scale * side, _THINNEST) / 2 for side in (part.length, part.width, part.thickness)
    )
    return x, y, z


def _grown(parent: Box, index: int, limb: Limb, half: Triple, image: int) -> Box:
    side, level = parent.side * image, math.cos(limb.up)
    # Nothing grows back over the joint that its parent hangs from.
    around = limb.around if parent.parent < 0 else limb.around / 2
    ray = level * math.cos(around), side * level * math.sin(around), math.sin(limb.up)
    reach = max(map(abs, ray))  # to the surface
    x, y, z = (c + h * r / reach for c, h, r in zip(parent.center, parent.half, ray))
    delay = parent.delay + limb.delay + math.pi * (image < 0 and limb.mirror == ALTERNATING)
    yaw, pitch = side * (around + limb.turn), -limb.up - limb.tilt
    return Box(limb.child, index, half, (x, y, z), yaw, pitch, side, delay)
