"""Pictures of a trial: rendered by MuJoCo where OpenGL works, and drawn more plainly elsewhere."""

import itertools
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import mujoco
import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from scipy.spatial import ConvexHull

from neat_novelty.plots import new_figure, pixels, save_animation, save_figure
from neat_novelty.tasks.robots.gait import FELL, JITTERED, UNSTABLE, Recording

FPS = 20
DPI = 100
_ENDINGS = {FELL: "   fell", UNSTABLE: "   unstable: counted as a fall", JITTERED: "   jittered"}


class Shots(NamedTuple):
    """Poses, and the camera that follows them."""

    poses: np.ndarray
    targets: np.ndarray  # what the camera looks at
    size: tuple[int, int]  # width and height, in pixels
    span: float  # metres from the bottom of the picture to its top
    azimuth: float  # degrees
    elevation: float = -24.0
    tile: float = 1.0  # metres


def save_walk(model: mujoco.MjModel, trial: Recording, path: Path) -> Path:
    """Write a GIF of the trial in real time."""
    steps = _steps_at(trial, np.arange(0, trial.times[-1] + 1 / FPS, 1 / FPS))
    frames = render(model, _shots(model, trial, steps, (360, 260)))
    captions = [_caption(trial, step) for step in steps]
    return save_video(frames, captions, path, FPS, pause=FPS, x=0.02, y=0.97, size=9)


def save_video(
    frames: np.ndarray, captions: list[str], path: Path, fps: int, pause: int = 0, **style: Any
) -> Path:
    """A GIF of rendered frames, whose last stays for `pause` more. `style` places the captions."""
    height, width = frames.shape[1:3]
    figure = new_figure(width / DPI, height / DPI, DPI)
    figure.set_layout_engine("none")
    image = figure.figimage(frames[0])
    label = figure.text(s="", va="top", family="monospace", **style)

    def update(frame: int) -> None:
        frame = min(frame, len(frames) - 1)
        image.set_data(frames[frame])
        label.set_text(captions[frame])

    return save_animation(figure, update, len(frames) + pause, path, fps)


def save_strip(
    model: mujoco.MjModel, trial: Recording, path: Path, start: float, stop: float
) -> Path:
    """Write twelve frames, from `start` to `stop` seconds, as one picture."""
    steps = _steps_at(trial, np.linspace(start, stop, 12))
    frames = render(model, _shots(model, trial, steps, (180, 200)))
    figure = new_figure(10.8, 4.5, DPI)
    for axes, frame, step in zip(figure.subplots(2, 6).flat, frames, steps):
        axes.imshow(frame)
        axes.set_title(_caption(trial, step), size=8)
        axes.set_axis_off()
    return save_figure(figure, path)


def _steps_at(trial: Recording, times: np.ndarray) -> np.ndarray:
    last = max(0, len(trial.times) - 1 - (trial.ending == UNSTABLE))
    return np.minimum(np.searchsorted(trial.times, times - 1e-9), last)


def _caption(trial: Recording, step: int) -> str:
    over = step >= len(trial.times) - 1 - (trial.ending == UNSTABLE)
    distance = trial.distance if over else np.hypot(*(trial.centers[step] - trial.centers[0])[:2])
    ending = _ENDINGS.get(trial.ending, "") if over else ""
    return f"{trial.times[step]:5.2f} s {distance:6.2f} m{ending}"


def _shots(
    model: mujoco.MjModel, trial: Recording, steps: np.ndarray, size: tuple[int, int]
) -> Shots:
    """From a little ahead of the robot's side, so that it travels to the right."""
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    reach = np.linalg.norm(data.geom_xpos - trial.centers[0], axis=1) + model.geom_rbound
    targets = trial.centers[steps]
    targets[:, 2] = trial.centers[0, 2]
    x, y, _ = targets[-1] - targets[0]
    span = 2.6 * reach[model.geom_bodyid > 0].max()
    return Shots(trial.poses[steps], targets, size, span, np.degrees(np.arctan2(y, x)) + 110)


def render(model: mujoco.MjModel, shots: Shots) -> np.ndarray:
    """An RGB image of each pose."""
    chosen = os.environ.get("MUJOCO_GL")
    usual = ("egl", "osmesa", "glfw") if sys.platform == "linux" else ("on",)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        mujoco.mj_saveModel(model, str(folder / "model.mjb"))
        np.savez(folder / "shots.npz", **shots._asdict())
        for backend in (chosen,) if chosen else usual:
            if _rendered(backend, folder):
                return np.load(folder / "frames.npy")
    return _draw_plainly(model, shots)


def _rendered(backend: str, folder: Path) -> bool:
    command = [sys.executable, str(Path(__file__).with_name("gl_frames.py"))]
    variables = {**os.environ, "MUJOCO_GL": backend}
    variables.pop("PYOPENGL_PLATFORM", None)  # an earlier import may have set it for another
    try:
        subprocess.run(
            command, cwd=folder, env=variables, capture_output=True, timeout=120, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return False
    return bool(np.load(folder / "frames.npy", mmap_mode="r")[0].any())  # some drivers give black


def _draw_plainly(model: mujoco.MjModel, shots: Shots) -> np.ndarray:
    """Each geom's outline and shadow, without perspective, above a grid."""
    turn, tilt = np.radians([shots.azimuth, shots.elevation])
    ahead = np.array([np.cos(turn) * np.cos(tilt), np.sin(turn) * np.cos(tilt), np.sin(tilt)])
    right = np.array([np.sin(turn), -np.cos(turn), 0])
    screen = np.array([right, np.cross(right, ahead)]).T
    geoms = np.flatnonzero(model.geom_bodyid > 0)
    surfaces = {geom: _surface(model, int(geom)) for geom in geoms}
    lines = [[(at, -9, 0), (at, 9, 0)] for at in range(-9, 10)]
    grid = shots.tile * np.concatenate([lines, np.array(lines)[:, :, [1, 0, 2]]])

    width, height = shots.size
    figure = new_figure(width / DPI, height / DPI, DPI)
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1))
    half = shots.span / 2
    axes.set(xlim=(-half * width / height, half * width / height), ylim=(-half, half))
    axes.set_axis_off()
    floor = LineCollection([], colors="0.8", zorder=1)
    shadows = PolyCollection([], facecolors="0.85", zorder=2)
    parts = PolyCollection([], edgecolors="0.2", linewidths=0.7, zorder=3)
    for collection in (floor, shadows, parts):
        axes.add_collection(collection, autolim=False)

    data, frames = mujoco.MjData(model), []
    for pose, target in zip(shots.poses, shots.targets):
        data.qpos = pose
        mujoco.mj_kinematics(model, data)
        order = geoms[np.argsort(-data.geom_xpos[geoms] @ ahead)]
        clouds = [
            surfaces[g] @ data.geom_xmat[g].reshape(3, 3).T + data.geom_xpos[g] for g in order
        ]
        corner = np.floor(target / shots.tile) * shots.tile * (1, 1, 0)
        floor.set_segments((grid + corner - target) @ screen)
        shadows.set_verts([_outline((cloud * (1, 1, 0) - target) @ screen) for cloud in clouds])
        parts.set_verts([_outline((cloud - target) @ screen) for cloud in clouds])
        parts.set_facecolor(model.geom_rgba[order].tolist())
        frames.append(pixels(figure))
    return np.array(frames)


def _surface(model: mujoco.MjModel, geom: int) -> np.ndarray:
    """Points on a geom, in its own frame. Any but a capsule is drawn as its bounding box."""
    if mujoco.mjtGeom(model.geom_type[geom]) == mujoco.mjtGeom.mjGEOM_CAPSULE:
        radius, half_length, _ = model.geom_size[geom]
        turns, tilts = np.linspace(0, 2 * np.pi, 25), np.linspace(-np.pi / 2, np.pi / 2, 12)
        around, up = (angles.ravel() for angles in np.meshgrid(turns, tilts))
        ball = np.c_[np.cos(around) * np.cos(up), np.sin(around) * np.cos(up), np.sin(up)]
        return ball * radius + np.outer(np.sign(up), (0, 0, half_length))
    middle, half = model.geom_aabb[geom].reshape(2, 3)
    return middle + half * np.array(list(itertools.product((-1, 1), repeat=3)))


def _outline(points: np.ndarray) -> np.ndarray:
    return points[ConvexHull(points).vertices]
