"""The zoo: a map of the bodies, a gallery of unlike good walkers, and a race between them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, cast

import mujoco
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from neat_novelty.base.text import counted
from neat_novelty.bodies.creature import Creature
from neat_novelty.plots import new_figure, save_figure
from neat_novelty.result import Elite
from neat_novelty.scoring.repertoire import gallery
from neat_novelty.tasks.robots.animation import DPI, Shots, render, save_video
from neat_novelty.tasks.robots.creatures.model import build
from neat_novelty.tasks.robots.creatures.trial import CONTROL_STEP, run_trial

_GALLERY, _RACERS = 8, 6
_STRIDE = 2  # control steps a frame


class _Walk(NamedTuple):
    elite: Elite
    creature: Creature
    poses: np.ndarray  # turned and moved so that it sets out from the origin along the x axis
    centers: np.ndarray
    reach: float  # m, from its centre


def save_zoo(members: Sequence[Elite], folder: Path) -> list[Path]:
    """`members` has the best first."""
    walks = [_walk(members[place]) for place in gallery(members, _GALLERY)]
    return [
        _save_map(members, walks, folder / "zoo.png"),
        _save_race(walks[:_RACERS], folder / "zoo.gif"),
    ]


def _walk(elite: Elite) -> _Walk:
    creature, rows = cast(Creature, elite.individual), []
    trial = run_trial(
        creature, watch=lambda data: rows.append((data.qpos.copy(), data.subtree_com[1].copy()))
    )
    poses, centers = map(np.array, zip(*rows))
    x, y, _ = centers[-1] - centers[0]
    turn, start = np.empty(4), centers[0] * (1, 1, 0)
    mujoco.mju_axisAngle2Quat(turn, np.array([0.0, 0, 1]), -np.arctan2(y, x))
    for pose, center in zip(poses, centers):
        mujoco.mju_rotVecQuat(pose[:3], pose[:3] - start, turn)
        mujoco.mju_mulQuat(pose[3:7], turn, pose[3:7].copy())
        mujoco.mju_rotVecQuat(center, center - start, turn)
    return _Walk(elite, creature, poses, centers, max(trial.length, trial.height, 0.2) / 2)


def _together(walks: Sequence[_Walk], places: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The poses of one model of them all, each moved to its place. A short trial stands still."""
    poses = [walk.poses[steps.clip(max=len(walk.poses) - 1)] for walk in walks]
    for pose, place in zip(poses, places):
        pose[:, :2] += place
    return np.hstack(poses)


def _rendered(walks: Sequence[_Walk], shots: Shots) -> np.ndarray:
    model = build([walk.creature for walk in walks])
    model.vis.global_.fovy = 18  # from afar, so that the nearest does not hide the rest
    return render(model, shots)


def _portraits(walks: Sequence[_Walk]) -> np.ndarray:
    """Each in mid-trial. They stand far apart in one model, as starting to render is slow."""
    step, spots = len(walks[0].poses) // 2, np.outer(np.arange(len(walks)), (0, 50))
    centers = np.array([walk.centers[min(step, len(walk.centers) - 1)] for walk in walks])
    centers[:, :2] += spots
    poses = _together(walks, spots, np.full(len(walks), step))
    reaches = [walk.reach for walk in walks]
    span = max(2.1 * float(np.median(reaches)), 1.5 * max(reaches))  # one scale for all
    shots = Shots(poses, centers, (270, 240), span, azimuth=120, tile=0.5)
    return _rendered(walks, shots)


def _save_map(members: Sequence[Elite], walks: Sequence[_Walk], path: Path) -> Path:
    figure = new_figure(15, 5.6, DPI)
    left, right = figure.subfigures(1, 2, squeeze=False, width_ratios=(2, 5))[0]
    _draw_map(left.subplots(), members, [walk.elite for walk in walks])
    panels = right.subplots(2, _GALLERY // 2)
    for axes in panels.flat:
        axes.set_axis_off()
    for number, (axes, walk, image) in enumerate(zip(panels.flat, walks, _portraits(walks)), 1):
        height, mass, joints = walk.elite.behavior
        axes.imshow(image)
        body = f"{height:.2f} m tall, {mass:.1f} kg, {counted(int(joints), 'joint')}"
        axes.set_title(f"{number}: travels {walk.elite.objective:.1f} m\n{body}", fontsize=10)
    return save_figure(figure, path)


def _draw_map(axes: Axes, members: Sequence[Elite], shown: Sequence[Elite]) -> None:
    height, mass, joints = np.array([elite.behavior for elite in members[::-1]]).T
    distances = [elite.objective for elite in members[::-1]]
    dots = axes.scatter(mass, height, s=8 + 7 * joints, c=distances, lw=0, clip_on=False)
    axes.figure.colorbar(dots, ax=axes, label="distance (m)", location="bottom", aspect=30)
    halo = [withStroke(linewidth=3, foreground="white")]
    for number, elite in enumerate(shown, 1):
        y, x, count = elite.behavior
        axes.plot(x, y, "o", ms=(20 + 7 * count) ** 0.5, mfc="none", mec="black", clip_on=False)
        label = axes.annotate(str(number), (x, y), (-5, 4), textcoords="offset points", ha="right")
        label.set(weight="bold", path_effects=halo)
    axes.set(xlabel="mass (kg); a larger dot has more joints", ylabel="height (m)")
    axes.set_title(f"{len(members):,} kinds of body" if len(members) > 1 else "One body")


def _save_race(walks: Sequence[_Walk], path: Path) -> Path:
    """In real time, each in its own lane, while the camera follows the middle of the field."""
    widths = np.array([1.3 * walk.reach + 0.1 for walk in walks])
    lanes = np.column_stack([np.zeros(len(walks)), widths.cumsum() - widths / 2 - widths.sum() / 2])
    steps = np.arange(0, max(len(walk.poses) for walk in walks), _STRIDE)
    places = np.array([walk.centers[steps.clip(max=len(walk.centers) - 1)] for walk in walks])
    places[:, :, :2] += lanes[:, None]
    low, high = places.min(axis=0), places.max(axis=0)
    middles = (low + high) / 2
    targets = np.linspace(middles[0], middles[-1], len(steps))
    depth, width, _ = 2 * np.abs(places - targets).max(axis=(0, 1)) + widths.max()
    span = max(0.44 * (width + 0.2 * depth), 0.36 * depth + 0.4 * widths.max())
    shots = Shots(_together(walks, lanes, steps), targets, (800, 400), span, azimuth=170)
    captions = [f"{step * CONTROL_STEP:3.1f} s; the floor's squares are 1 m" for step in steps]
    fps = round(1 / (_STRIDE * CONTROL_STEP))
    return save_video(_rendered(walks, shots), captions, path, fps, x=0.01, y=0.985, size=10)
