"""A creature's genes, after Sims (1994): parts, and limbs that grow one part from another."""

import math
from collections import deque
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

MOST_PARTS = 5
MOST_LIMBS = 8
MOST_BOXES = 12
FIXED = 3  # the `axis` of a part that has no joint
SINGLE, TOGETHER, ALTERNATING = range(3)  # a limb without a mirror image, or how the pair moves
DENSITY = 200.0  # kg/m³
HEAVIEST = 3.0  # kg, for a whole body
_THINNEST = 0.035  # m


class Part(NamedTuple):
    """A Part describes a box, in metres, with the joint that it hangs from and its controller."""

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
    """A Limb says where one part grows from another. Angles are in radians."""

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
    """A Box is one grown part. It lies along its own x axis from its joint; the root is centred."""

    part: int
    parent: int  # its index among the boxes; -1 for the root
    half: Triple  # half of its length, width and thickness
    position: Triple = (0.0, 0.0, 0.0)  # of its joint, in its parent's frame
    yaw: float = 0.0
    pitch: float = 0.0  # about the y axis, after the yaw
    side: int = 1  # -1 in a mirror image
    delay: float = 0.0

    @property
    def center(self) -> Triple:
        """Return the box's centre in its own frame."""
        if self.parent < 0:  # the root
            return (0.0, 0.0, 0.0)
        half_length, _, _ = self.half
        return (half_length, 0.0, 0.0)

    @property
    def volume(self) -> float:
        return 8 * math.prod(self.half)  # each of the three sides is twice its half


def grow(parts: tuple[Part, ...], limbs: tuple[Limb, ...]) -> list[Box]:
    """Grow the boxes from the root outwards, skipping any limb that would break a limit."""
    boxes = [Box(part=0, parent=-1, half=_compute_half_size(parts[0], 1.0))]
    # Mirror images grow together. Each entry has the indices of such a group of boxes, the parts
    # on the path from the root to them, and their scale.
    queue: deque[tuple[Sequence[int], list[int], float]] = deque([([0], [0], 1.0)])
    while queue:
        group, path, scale = queue.popleft()
        for limb in limbs:
            part = parts[limb.child]
            if limb.parent != path[-1] or path.count(limb.child) >= part.repeats:
                continue
            images = (1,) if limb.mirror == SINGLE else (1, -1)  # -1 is the mirror image
            new_indices = range(len(boxes), len(boxes) + len(group) * len(images))
            if new_indices.stop > MOST_BOXES:
                continue
            child_scale = scale * limb.scale
            half = _compute_half_size(part, child_scale)
            new_boxes = [
                _grow_box(boxes[index], index, limb, half, image)
                for index, image in product(group, images)
            ]
            mass = DENSITY * sum(box.volume for box in boxes + new_boxes)
            if mass <= HEAVIEST:
                queue.append((new_indices, [*path, limb.child], child_scale))
                boxes += new_boxes
    return boxes


def _compute_half_size(part: Part, scale: float) -> Triple:
    """Return half of a part's length, width and thickness at this scale."""
    sides = (part.length, part.width, part.thickness)
    x, y, z = (max(scale * side, _THINNEST) / 2 for side in sides)
    return x, y, z


def _grow_box(parent: Box, parent_index: int, limb: Limb, half: Triple, image: int) -> Box:
    """Return the box that a limb grows on `parent`. `image` is 1, or -1 for its mirror image."""
    side = parent.side * image
    # Except on the root, halve the angle, so that nothing grows back over the parent's own joint.
    around = limb.around if parent_index == 0 else limb.around / 2

    # The joint lies where a ray from the parent's centre meets the parent's surface.
    horizontal = math.cos(limb.up)
    ray = (horizontal * math.cos(around), side * horizontal * math.sin(around), math.sin(limb.up))
    longest = max(map(abs, ray))  # dividing by this stretches the ray to the surface of a cube
    x, y, z = (
        center + half_side * direction / longest
        for center, half_side, direction in zip(parent.center, parent.half, ray)
    )

    delay = parent.delay + limb.delay
    if image < 0 and limb.mirror == ALTERNATING:
        delay += math.pi  # half a cycle
    return Box(
        part=limb.child,
        parent=parent_index,
        half=half,
        position=(x, y, z),
        yaw=side * (around + limb.turn),
        pitch=-limb.up - limb.tilt,
        side=side,
        delay=delay,
    )
