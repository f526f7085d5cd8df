"""A body's boxes, drawn without a physics engine."""

from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb

from neat_novelty.bodies.genes import Box
from neat_novelty.plots import PALETTE

_CORNERS = np.array(list(product((-1, 1), repeat=3)))
_FACES = np.array(
    [(0, 1, 3, 2), (4, 5, 7, 6), (0, 1, 5, 4), (2, 3, 7, 6), (0, 2, 6, 4), (1, 3, 7, 5)]
)


def _turn(yaw: float, pitch: float) -> np.ndarray:
    (c, d), (s, t) = np.cos([yaw, pitch]), np.sin([yaw, pitch])
    return np.array([[c * d, -s, c * t], [s * d, c, s * t], [-t, 0, d]])


def draw_boxes(axes: Axes, boxes: list[Box]) -> None:
    """Each part has its own colour. Faces are painted from the back."""
    frames = {-1: (np.zeros(3), _turn(-2.2, -0.45).T)}  # the viewer looks down the x axis
    faces, colors = [], []
    for index, box in enumerate(boxes):
        origin, turn = frames[box.parent]
        origin, turn = frames[index] = origin + turn @ box.place, turn @ _turn(box.yaw, box.pitch)
        faces += list((origin + (_CORNERS * box.half + box.center) @ turn.T)[_FACES])
        light = 0.7 + 0.3 * np.abs(turn.T @ (0.4, 0.3, 0.87)).repeat(2)
        colors += list(np.outer(light, to_rgb(PALETTE[box.part])))
    order = np.argsort(np.mean(faces, axis=1)[:, 0])
    polygons = [faces[place][:, 1:] for place in order]
    axes.add_collection(
        PolyCollection(
            polygons, facecolors=np.array(colors)[order], edgecolors="0.15", linewidths=0.5
        )
    )
    axes.autoscale_view()
    axes.set_aspect("equal", "datalim")
    axes.set_axis_off()
