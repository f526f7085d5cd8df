"""A creature's genes, after Sims (1994): parts, and limbs that grow one part from another."""

import math
from collections import deque
from itertools import product
from typing import NamedTuple

MOST_PARTS = 5
MOST_LIMBS = 8
MOST_BOXES = 12
FIXED = 3  # the `axis` of a part that has no joint
# A limb's `mirror`: it has no mirror image, or its image moves with it, or half a cycle apart.
SINGLE, TOGETHER, ALTERNATING = range(3)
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
    # The joint's target angle, in radians, is a sine wave with these three genes.
    amplitude: float
    phase: float
    offset: float
    angle_gain: float  # this times the parent's joint angle is added to the target
    touch_gain: float  # this is added to the target while the box touches the ground


class Limb(NamedTuple):
    """A Limb says where one part grows from another. Angles are in radians."""

    parent: int
    child: int
    around: float  # with `up`, the direction from the parent's centre to the joint
    up: float
    turn: float  # with `tilt`, how far the child points away from that direction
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
    """A Box is one grown part. It starts at its joint, and reaches out along its own x axis.

    The root has no joint, so its origin is at its centre.
    """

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


class _Group(NamedTuple):
    """A _Group is a box and all its mirror images. They grow their limbs together."""

    indices: range  # where its boxes are in the list of all boxes
    path: list[int]  # the parts on the way from the root to the group, ending with its own part
    scale: float


def grow(parts: tuple[Part, ...], limbs: tuple[Limb, ...]) -> list[Box]:
    """Grow the boxes from the root outwards, skipping any limb that would break a limit."""
    boxes = [Box(part=0, parent=-1, half=_compute_half_size(parts[0], scale=1.0))]
    root_group = _Group(indices=range(1), path=[0], scale=1.0)
    queue = deque([root_group])  # the groups that have yet to grow their limbs
    while queue:
        parent_indices, path, scale = queue.popleft()
        parent_part = path[-1]
        for limb in limbs:
            if limb.parent != parent_part:
                continue
            part = parts[limb.child]
            if path.count(limb.child) >= part.repeats:  # the part may not recur again on this path
                continue
            # Each parent box grows one new box for each image.
            images = (1,) if limb.mirror == SINGLE else (1, -1)  # -1 is the mirror image
            box_count = len(boxes) + len(parent_indices) * len(images)
            if box_count > MOST_BOXES:
                continue
            child_scale = scale * limb.scale
            half = _compute_half_size(part, child_scale)
            new_boxes = [
                _grow_box(boxes[index], index, limb, half, image)
                for index, image in product(parent_indices, images)
            ]
            mass = DENSITY * sum(box.volume for box in boxes + new_boxes)
            if mass <= HEAVIEST:
                new_indices = range(len(boxes), box_count)
                queue.append(_Group(new_indices, [*path, limb.child], child_scale))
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

    # The joint lies where a ray from the parent's centre meets the parent's surface. `around` and
    # `up` are the ray's longitude and latitude, and a mirror image has the opposite y.
    horizontal = math.cos(limb.up)
    ray = (horizontal * math.cos(around), side * horizontal * math.sin(around), math.sin(limb.up))
    # Dividing the ray by its longest part stretches it to the surface of a cube from -1 to 1.
    # Multiplying by the parent's half sizes then stretches that cube to the parent's box.
    longest = max(map(abs, ray))
    x, y, z = (parent.center[i] + parent.half[i] * ray[i] / longest for i in range(3))

    delay = parent.delay + limb.delay
    if image < 0 and limb.mirror == ALTERNATING:
        delay += math.pi  # half a cycle
    return Box(
        part=limb.child,
        parent=parent_index,
        half=half,
        position=(x, y, z),
        yaw=side * (around + limb.turn),
        pitch=-limb.up - limb.tilt,  # a positive pitch would point the box downwards
        side=side,
        delay=delay,
    )
