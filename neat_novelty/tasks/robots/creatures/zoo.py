"""The zoo: a map of the bodies, a gallery of varied good walkers, and a race between them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, cast

import mujoco
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from neat_novelty.base.text import pluralize
from neat_novelty.bodies.creature import Creature
from neat_novelty.plots import new_figure, save_figure
from neat_novelty.result import Elite
from neat_novelty.scoring.repertoire import choose_gallery
from neat_novelty.tasks.robots.animation import DPI, ONTO_GROUND, Shots, render, save_video
from neat_novelty.tasks.robots.creatures.model import build
from neat_novelty.tasks.robots.creatures.trial import CONTROL_STEP, run_trial
from neat_novelty.tasks.robots.gait import TORSO

_GALLERY_SIZE = 8
_RACER_COUNT = 6
_STEPS_PER_FRAME = 2  # control steps


class _Walk(NamedTuple):
    """A _Walk holds one trial, turned and moved to set out from the origin along the x axis."""

    elite: Elite
    creature: Creature
    poses: np.ndarray  # a row for each control step
    centers: np.ndarray  # the centre of mass at each control step
    radius: float  # of the body, roughly, in metres


def save_zoo(members: Sequence[Elite], folder: Path) -> list[Path]:
    """Write the pictures of a repertoire's members, which come best first. Return their paths."""
    walks = [_record_walk(members[index]) for index in choose_gallery(members, _GALLERY_SIZE)]
    return [
        _save_gallery(members, walks, folder / "zoo.png"),
        _save_race(walks[:_RACER_COUNT], folder / "zoo.gif"),
    ]


def _record_walk(elite: Elite) -> _Walk:
    """Run an elite's trial, and return its poses, turned so that it travels along the x axis."""
    creature = cast(Creature, elite.individual)
    poses = []
    centers = []

    def watch(data: mujoco.MjData) -> None:
        poses.append(data.qpos.copy())
        centers.append(data.subtree_com[TORSO].copy())

    trial = run_trial(creature, watch=watch)

    # Make a quaternion that turns the direction of travel, about the vertical, onto the x axis.
    # MuJoCo's mju_ functions write their result into their first argument.
    x, y, _ = centers[-1] - centers[0]
    rotation = np.empty(4)
    mujoco.mju_axisAngle2Quat(rotation, np.array([0.0, 0, 1]), -np.arctan2(y, x))
    start = centers[0] * ONTO_GROUND
    for pose, center in zip(poses, centers):
        # These two slices are views, so writing to them changes the pose.
        position = pose[:3]
        orientation = pose[3:7]
        # Each mju_ function writes its result to its first argument.
        mujoco.mju_rotVecQuat(position, position - start, rotation)
        mujoco.mju_mulQuat(orientation, rotation, orientation.copy())
        mujoco.mju_rotVecQuat(center, center - start, rotation)
    radius = max(trial.length, trial.height, 0.2) / 2  # a tiny body counts as 0.2 m across
    return _Walk(elite, creature, np.array(poses), np.array(centers), radius)


def _arrange(
    walks: Sequence[_Walk], y_offsets: np.ndarray, steps: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Move each walk sideways by its offset, and return the poses and centres at these steps.

    A row of the poses holds all the creatures, end to end. The centres are indexed [walk, frame].
    """
    all_poses = []
    all_centers = []
    for walk, y_offset in zip(walks, y_offsets):
        # With mode="clip", a step past the end gives the last row, so a short trial stands still.
        poses = walk.poses.take(steps, axis=0, mode="clip")
        centers = walk.centers.take(steps, axis=0, mode="clip")
        poses[:, 1] += y_offset  # a pose and a centre both begin with x and y
        centers[:, 1] += y_offset
        all_poses.append(poses)
        all_centers.append(centers)
    return np.hstack(all_poses), np.array(all_centers)


def _render_walks(walks: Sequence[_Walk], shots: Shots) -> np.ndarray:
    """Put all these creatures in one model, and return an image of it for each shot."""
    model = build([walk.creature for walk in walks])
    model.vis.global_.fovy = 18  # a narrow view from afar, so that the nearest hides no others
    return render(model, shots)


def _render_portraits(walks: Sequence[_Walk]) -> np.ndarray:
    """Return an image of each creature in the middle of its trial, all at one scale."""
    # Starting to render is slow, so the creatures share one model, where they stand 50 m apart.
    y_offsets = 50 * np.arange(len(walks))
    middle_step = len(walks[0].poses) // 2
    # There is a frame for each creature. All show the middle step, and frame i looks at creature i.
    poses, centers = _arrange(walks, y_offsets, np.full(len(walks), middle_step))
    targets = centers[:, 0]
    # Fit a typical creature into the picture, but do not crop much of the largest.
    radii = [walk.radius for walk in walks]
    span = max(2.1 * float(np.median(radii)), 1.5 * max(radii))
    shots = Shots(poses, targets, size=(270, 240), span=span, azimuth=120, tile=0.5)
    return _render_walks(walks, shots)


def _save_gallery(members: Sequence[Elite], walks: Sequence[_Walk], path: Path) -> Path:
    """Write a picture with the map of all the members, beside a numbered portrait of each walk."""
    figure = new_figure(width=15, height=5.6, dpi=DPI)
    # squeeze=False gives a table of panels, even if it has only one row or column.
    left, right = figure.subfigures(1, 2, squeeze=False, width_ratios=(2, 5)).flat
    _draw_map(left.subplots(), members, walks)
    panels = right.subplots(2, _GALLERY_SIZE // 2).ravel()
    for axes in panels:
        axes.set_axis_off()
    portraits = _render_portraits(walks)
    for index, walk in enumerate(walks):
        height, mass, joints = walk.elite.behavior
        heading = f"{index + 1}: travels {walk.elite.objective:.1f} m"
        body = f"{height:.2f} m tall, {mass:.1f} kg, {pluralize(int(joints), 'joint')}"
        panels[index].imshow(portraits[index])
        panels[index].set_title(f"{heading}\n{body}", fontsize=10)
    return save_figure(figure, path)


def _dot_area(joints: np.ndarray) -> np.ndarray:
    """Return the area of a body's dot in square points. More joints give a larger dot."""
    return 8 + 7 * joints


def _draw_map(axes: Axes, members: Sequence[Elite], walks: Sequence[_Walk]) -> None:
    """Draw a dot for each member by mass and height, and ring and number those of the walks."""
    best_last = members[::-1]  # so that the best are drawn on top
    heights, masses, joint_counts = np.transpose([elite.behavior for elite in best_last])
    distances = [elite.objective for elite in best_last]
    areas = _dot_area(joint_counts)
    dots = axes.scatter(masses, heights, areas, c=distances, linewidth=0, clip_on=False)
    axes.figure.colorbar(dots, ax=axes, label="distance (m)", location="bottom", aspect=30)

    halo = [withStroke(linewidth=3, foreground="white")]
    for number, walk in enumerate(walks, start=1):
        height, mass, joints = walk.elite.behavior
        ring_size = np.sqrt(_dot_area(joints) + 12)  # a width that is a little more than the dot's
        axes.plot(
            mass,
            height,
            "o",
            markersize=ring_size,
            markerfacecolor="none",
            markeredgecolor="black",
            clip_on=False,
        )
        axes.annotate(
            str(number),
            xy=(mass, height),
            xytext=(-5, 4),
            textcoords="offset points",
            horizontalalignment="right",
            weight="bold",
            path_effects=halo,
        )
    axes.set(xlabel="mass (kg); a larger dot has more joints", ylabel="height (m)")
    axes.set_title(f"{len(members):,} kinds of body" if len(members) > 1 else "One body")


def _save_race(walks: Sequence[_Walk], path: Path) -> Path:
    """Write a GIF of the walks in real time, each in its own lane."""
    # The lanes run along the x axis, side by side, with y = 0 in the middle of the track.
    lane_widths = np.array([1.3 * walk.radius + 0.1 for walk in walks])
    lane_middles = lane_widths.cumsum() - lane_widths / 2 - lane_widths.sum() / 2
    longest_walk = max(len(walk.poses) for walk in walks)
    steps = np.arange(0, longest_walk, _STEPS_PER_FRAME)
    poses, centers = _arrange(walks, lane_middles, steps)

    # The camera's target moves steadily, from the racers' first midpoint to their last midpoint.
    middles = (centers.min(axis=0) + centers.max(axis=0)) / 2
    targets = np.linspace(middles[0], middles[-1], len(steps))
    # The camera looks back along the track, and must keep every racer in view in every frame.
    widest_lane = lane_widths.max()
    farthest_offsets = np.abs(centers - targets).max(axis=(0, 1))  # in x, y and z
    depth, width, _ = 2 * farthest_offsets + widest_lane
    # The first span fits the racers across the picture, which is twice as wide as it is high. The
    # second fits them from bottom to top, where the camera's tilt shortens the depth.
    span = max(0.44 * (width + 0.2 * depth), 0.36 * depth + 0.4 * widest_lane)

    frames = _render_walks(walks, Shots(poses, targets, size=(800, 400), span=span, azimuth=170))
    captions = [f"{step * CONTROL_STEP:3.1f} s; the floor's squares are 1 m" for step in steps]
    fps = round(1 / (_STEPS_PER_FRAME * CONTROL_STEP))
    return save_video(frames, captions, path, fps, x=0.01, y=0.985, fontsize=10)
