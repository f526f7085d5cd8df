"""Drawing a body's boxes, without a physics engine."""

from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb

from neat_novelty.bodies.genes import Box
from neat_novelty.plots import PALETTE

_CORNERS = np.array(list(product((-1, 1), repeat=3)))  # a cube's 8 corners, as (x, y, z) rows
# The indices of each face's corners. The faces are -x, +x, -y, +y, -z and +z.
_FACES = np.array(
    [(0, 1, 3, 2), (4, 5, 7, 6), (0, 1, 5, 4), (2, 3, 7, 6), (0, 2, 6, 4), (1, 3, 7, 5)]
)
_LIGHT_DIRECTION = (0.4, 0.3, 0.87)


def _make_rotation(yaw: float, pitch: float) -> np.ndarray:
    """Return the matrix that turns by `yaw` about the z axis, and then by `pitch` about the new y.

    It is the product Rz(yaw) @ Ry(pitch) of the two usual rotation matrices, written out.
    """
    cos_yaw, cos_pitch = np.cos([yaw, pitch])
    sin_yaw, sin_pitch = np.sin([yaw, pitch])
    return np.array(
        [
            [cos_yaw * cos_pitch, -sin_yaw, cos_yaw * sin_pitch],
            [sin_yaw * cos_pitch, cos_yaw, sin_yaw * sin_pitch],
            [-sin_pitch, 0, cos_pitch],
        ]
    )


def draw_boxes(axes: Axes, boxes: list[Box]) -> None:
    """Draw the boxes as seen from above and to one side, with a colour for each part."""
    # A frame is a box's origin and rotation, and `frames` holds them by the box's index. The root's
    # parent is -1, so the frame at -1 turns the whole body to the angle from which it is viewed.
    frames = {-1: (np.zeros(3), _make_rotation(yaw=-2.2, pitch=-0.45).T)}
    faces: list[np.ndarray] = []
    colors: list[np.ndarray] = []
    for index, box in enumerate(boxes):
        parent_origin, parent_rotation = frames[box.parent]
        origin = parent_origin + parent_rotation @ box.position
        rotation = parent_rotation @ _make_rotation(box.yaw, box.pitch)
        frames[index] = (origin, rotation)
        # Stretch and shift the cube to fit the box. Then `@ rotation.T` rotates each corner's row.
        corners = origin + (_CORNERS * box.half + box.center) @ rotation.T
        faces.extend(corners[_FACES])  # each index in _FACES becomes that corner's (x, y, z)
        # A face's brightness runs from 0.7, edge-on to the light, up to 1 when it faces the light.
        light_by_axis = 0.7 + 0.3 * np.abs(rotation.T @ _LIGHT_DIRECTION)
        light_by_face = light_by_axis.repeat(2)  # x y z gives x x y y z z, as opposite faces match
        # np.outer gives a row for each face: the part's colour times that face's brightness.
        colors.extend(np.outer(light_by_face, to_rgb(PALETTE[box.part])))

    # The viewer looks down the x axis. So paint in order of x, from the back, and plot y and z.
    points = np.array(faces)  # of shape (faces, 4 corners, 3 coordinates)
    order = np.argsort(points.mean(axis=1)[:, 0])  # by the x of each face's centre
    polygons = PolyCollection(
        list(points[order, :, 1:]),  # the faces in that order, with each corner's y and z
        facecolors=np.array(colors)[order],
        edgecolors="0.15",
        linewidths=0.5,
    )
    axes.add_collection(polygons)
    axes.autoscale_view()
    axes.set_aspect("equal", "datalim")
    axes.set_axis_off()
