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

from neat_novelty.plots import new_figure, pixels, save_animation
from neat_novelty.tasks.robots.gait import FELL, JITTERED, UNSTABLE, Recording

FPS = 20
DPI = 100
ONTO_GROUND = (1, 1, 0)  # multiplying a point by this drops it to the ground
_ENDINGS = {FELL: "   fell", UNSTABLE: "   unstable: counted as a fall", JITTERED: "   jittered"}
_GRID_REACH = 9  # tiles on each side of the robot, in the plain drawing


class Shots(NamedTuple):
    """Shots holds a pose for each frame of a video, and the camera that follows the poses."""

    poses: np.ndarray
    targets: np.ndarray  # the point that the camera looks at in each frame
    size: tuple[int, int]  # width and height, in pixels
    span: float  # metres from the bottom of the picture to its top
    azimuth: float  # degrees
    elevation: float = -24.0  # degrees
    tile: float = 1.0  # the side of a floor tile, in metres


def save_walk(model: mujoco.MjModel, trial: Recording, path: Path) -> Path:
    """Write a GIF of the trial in real time."""
    frame_seconds = 1 / FPS
    times = np.arange(0, trial.times[-1] + frame_seconds, frame_seconds)  # including the end
    frames, captions = film(model, trial, times, size=(360, 260))
    # Hold the last frame for a second. x, y and fontsize place the captions at the top left.
    return save_video(frames, captions, path, FPS, pause=FPS, x=0.02, y=0.97, fontsize=9)


def save_video(
    frames: np.ndarray, captions: list[str], path: Path, fps: int, pause: int = 0, **style: Any
) -> Path:
    """Write frames as a GIF, repeating the last `pause` times. `style` places the captions."""
    height, width = frames.shape[1:3]
    figure = new_figure(width / DPI, height / DPI, DPI)
    figure.set_layout_engine("none")
    image = figure.figimage(frames[0])
    label = figure.text(s="", verticalalignment="top", family="monospace", **style)

    def update(frame: int) -> None:
        frame = min(frame, len(frames) - 1)
        image.set_data(frames[frame])
        label.set_text(captions[frame])

    return save_animation(figure, update, len(frames) + pause, path, fps)


def film(
    model: mujoco.MjModel, trial: Recording, times: np.ndarray, size: tuple[int, int]
) -> tuple[np.ndarray, list[str]]:
    """Return an image of the trial at each of these times, and a caption for each image."""
    last_step = len(trial.times) - 1
    if trial.ending == UNSTABLE:  # end on the step before, which was sound
        last_step = max(0, last_step - 1)
    # Find the first step at or after each time, allowing for rounding errors.
    steps = np.searchsorted(trial.times, times - 1e-9).clip(max=last_step)
    frames = render(model, _aim_camera(model, trial, steps, size))
    return frames, [_caption(trial, step, is_last=step == last_step) for step in steps]


def _caption(trial: Recording, step: int, is_last: bool) -> str:
    """Return the time and the distance at a step. The last step also says how the trial ended."""
    if is_last:
        distance = trial.distance
        ending = _ENDINGS.get(trial.ending, "")
    else:
        x, y, _ = trial.centers[step] - trial.centers[0]
        distance = np.hypot(x, y)
        ending = ""
    return f"{trial.times[step]:5.2f} s {distance:6.2f} m{ending}"


def _aim_camera(
    model: mujoco.MjModel, trial: Recording, steps: np.ndarray, size: tuple[int, int]
) -> Shots:
    """Return shots from a little ahead of the robot's side, so that it travels to the right."""
    # Fit the picture to the geom (MuJoCo's word for a solid shape) that reaches out the farthest.
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    reaches = np.linalg.norm(data.geom_xpos - trial.centers[0], axis=1) + model.geom_rbound
    # Leave out body 0, the ground. Twice the reach would just fit, and 2.6 times gives a margin.
    span = 2.6 * reaches[model.geom_bodyid > 0].max()

    targets = trial.centers[steps]
    targets[:, 2] = trial.centers[0, 2]  # the camera stays at one height
    x, y, _ = targets[-1] - targets[0]
    heading = np.degrees(np.arctan2(y, x))
    # Adding 90 degrees would look squarely at the robot's side. Adding 110 shows some of its front.
    return Shots(trial.poses[steps], targets, size, span, azimuth=heading + 110)


def render(model: mujoco.MjModel, shots: Shots) -> np.ndarray:
    """Return an RGB image of each pose, from the first OpenGL backend that works, if any does."""
    backends = ["egl", "osmesa", "glfw"] if sys.platform == "linux" else ["on"]
    if os.environ.get("MUJOCO_GL"):
        backends = [os.environ["MUJOCO_GL"]]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        mujoco.mj_saveModel(model, str(folder / "model.mjb"))
        np.savez(folder / "shots.npz", **shots._asdict())
        for backend in backends:
            if _try_backend(backend, folder):
                frames = np.load(folder / "frames.npy")
                if frames[0].any():  # some drivers give only black
                    return frames
    return _draw_plainly(model, shots)


def _try_backend(backend: str, folder: Path) -> bool:
    """Run gl_frames.py in a folder, with this OpenGL backend. Return whether it succeeded."""
    command = [sys.executable, str(Path(__file__).with_name("gl_frames.py"))]
    variables = {**os.environ, "MUJOCO_GL": backend}
    variables.pop("PYOPENGL_PLATFORM", None)  # an earlier import may have set another backend here
    try:
        subprocess.run(
            command, cwd=folder, env=variables, capture_output=True, timeout=120, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return False
    return True


def _draw_plainly(model: mujoco.MjModel, shots: Shots) -> np.ndarray:
    """Return an image of each pose: every geom's outline and shadow, without perspective."""
    # Find the camera's axes. `points @ to_screen` then gives the points' x and y in the picture.
    turn, tilt = np.radians([shots.azimuth, shots.elevation])
    ahead = _direction(turn, tilt)
    right = np.array([np.sin(turn), -np.cos(turn), 0])
    up = np.cross(right, ahead)
    to_screen = np.array([right, up]).T

    geoms = np.flatnonzero(model.geom_bodyid > 0)  # body 0 is the ground
    surfaces = {geom: _surface(model, int(geom)) for geom in geoms}
    grid = shots.tile * _grid_lines()

    width, height = shots.size
    figure = new_figure(width / DPI, height / DPI, DPI)
    figure.set_layout_engine("none")  # laying out every frame would be slow
    axes = figure.add_axes((0, 0, 1, 1))
    half_height = shots.span / 2
    half_width = half_height * width / height
    axes.set(xlim=(-half_width, half_width), ylim=(-half_height, half_height))
    axes.set_axis_off()
    floor = LineCollection([], colors="0.8", zorder=1)
    shadows = PolyCollection([], facecolors="0.85", zorder=2)
    parts = PolyCollection([], edgecolors="0.2", linewidths=0.7, zorder=3)
    for collection in (floor, shadows, parts):
        axes.add_collection(collection, autolim=False)

    data = mujoco.MjData(model)
    frames = []
    for pose, target in zip(shots.poses, shots.targets):
        data.qpos = pose
        mujoco.mj_kinematics(model, data)  # work out where each part is in this pose
        # `@ ahead` gives a geom's depth in the view. Nearer geoms are drawn later, on top.
        farthest_first = geoms[np.argsort(-data.geom_xpos[geoms] @ ahead)]
        part_outlines = []
        shadow_outlines = []
        for geom in farthest_first:
            rotation = data.geom_xmat[geom].reshape(3, 3)
            points = surfaces[geom] @ rotation.T + data.geom_xpos[geom]
            part_outlines.append(_outline((points - target) @ to_screen))
            shadow_outlines.append(_outline((points * ONTO_GROUND - target) @ to_screen))
        parts.set_verts(part_outlines)
        parts.set_facecolor(model.geom_rgba[farthest_first].tolist())
        shadows.set_verts(shadow_outlines)
        # The grid follows the robot by whole tiles, so that it seems to stand still.
        grid_center = np.floor(target / shots.tile) * shots.tile * ONTO_GROUND
        floor.set_segments((grid + grid_center - target) @ to_screen)
        frames.append(pixels(figure))
    return np.array(frames)


def _direction(turn: np.ndarray, tilt: np.ndarray) -> np.ndarray:
    """Return the x, y and z of a unit vector that is turned about the vertical, and tilted up."""
    return np.array([np.cos(turn) * np.cos(tilt), np.sin(turn) * np.cos(tilt), np.sin(tilt)])


def _grid_lines() -> np.ndarray:
    """Return the two ends of each line of a grid of unit squares on the ground."""
    offsets = range(-_GRID_REACH, _GRID_REACH + 1)
    along_y = [[(x, -_GRID_REACH, 0), (x, _GRID_REACH, 0)] for x in offsets]
    along_x = [[(-_GRID_REACH, y, 0), (_GRID_REACH, y, 0)] for y in offsets]
    return np.array(along_y + along_x)


def _surface(model: mujoco.MjModel, geom: int) -> np.ndarray:
    """Return points on a geom, in its own frame. A geom that is not a capsule is drawn as a box."""
    if mujoco.mjtGeom(model.geom_type[geom]) != mujoco.mjtGeom.mjGEOM_CAPSULE:
        center, half_sides = model.geom_aabb[geom].reshape(2, 3)
        cube_corners = list(itertools.product((-1, 1), repeat=3))
        return center + half_sides * cube_corners

    # A capsule is a ball whose upper and lower halves are pulled apart.
    radius, half_length, _ = model.geom_size[geom]
    turns = np.linspace(0, 2 * np.pi, 25)
    tilts = np.linspace(-np.pi / 2, np.pi / 2, 12)
    tilt, turn = np.transpose(list(itertools.product(tilts, turns)))  # every pair of the two
    points = _direction(turn, tilt).T * radius  # a row of x, y and z for each pair
    points[:, 2] += np.sign(tilt) * half_length
    return points


def _outline(points: np.ndarray) -> np.ndarray:
    """Return the corners of the smallest convex polygon that holds the points."""
    return points[ConvexHull(points).vertices]
