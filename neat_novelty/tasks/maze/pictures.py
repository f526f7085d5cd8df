"""Pictures of a maze: where robots ended, the champion's path, and the search spreading."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from neat_novelty.plots import PALETTE, new_figure, plain, save_animation, save_figure
from neat_novelty.result import Result
from neat_novelty.tasks.maze.plain import Maze, Scene

_DOTS, _PATH, _GOAL = PALETTE[:3]
_HALO = [withStroke(linewidth=3, foreground="white")]
_FRAMES = 40
_ARROW_GAP = 120


def draw_maze(axes: Axes, scene: Scene, points: np.ndarray) -> None:
    """The walls, start and goals, with y downwards as in the papers, and room for most points."""
    maze = scene.maze
    if scene.square:
        corners = np.array([0, scene.square, scene.square, 0])
        axes.fill(
            corners, np.roll(corners, 1), color=_GOAL, alpha=0.12, linewidth=0, label="viable"
        )
    walls = np.reshape(maze.walls, (-1, 2, 2))
    lines = LineCollection(list(walls), colors="#222222", linewidths=2, capstyle="round", zorder=3)
    axes.add_collection(lines)
    _mark(axes, maze.start, "start", marker="o", markersize=9, color="white")
    for number, goal in enumerate(maze.goals, 1):
        label = "goal" if len(maze.goals) == 1 else f"goal {number}"
        _mark(axes, goal, label, marker="*", markersize=16, color=_GOAL)
    low, high = _view(maze, points)
    axes.set(xlim=(low[0], high[0]), ylim=(high[1], low[1]), aspect="equal")
    axes.set(xticks=[], yticks=[], frame_on=False)
    outside = np.count_nonzero(((points < low) | (points > high)).any(axis=1))
    if outside:
        axes.set_xlabel(f"{outside / len(points):.0%} ended beyond this view", fontsize=9)


def _mark(axes: Axes, point: tuple[float, float], label: str, **style: Any) -> None:
    axes.plot(*point, markeredgecolor="black", zorder=5, **style)
    axes.annotate(
        label,
        point,
        (0, -17),
        textcoords="offset points",
        ha="center",
        fontsize=9,
        zorder=6,
        path_effects=_HALO,
    )


def _view(maze: Maze, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The maze with a margin: a wide one if robots escaped, who can go ten times as far."""
    low, high = maze.extent()
    size = max(np.max(high - low), 50)
    escaped = ((points < low) | (points > high)).any()
    margin = size * (0.5 if escaped else 0.03)
    return low - margin, high + margin


def draw_ends(axes: Axes, scene: Scene, ends: np.ndarray) -> None:
    """A dot for each final position."""
    draw_maze(axes, scene, ends)
    _dots(axes, ends, _DOTS, len(ends))


def draw_route(axes: Axes, scene: Scene, path: np.ndarray) -> None:
    """One robot's path through the maze."""
    draw_maze(axes, scene, path[-1:])
    _arrows(axes, path)
    _line(axes, path)


def _arrows(axes: Axes, path: np.ndarray) -> None:
    """Heads at even distances along a path, which may cross itself or double back."""
    steps = np.diff(path, axis=0)
    gone = np.cumsum(np.hypot(*steps.T))
    head = {"arrowstyle": "-|>", "color": _PATH, "mutation_scale": 16, "shrinkA": 0, "shrinkB": 0}
    for step in np.searchsorted(gone, np.arange(_ARROW_GAP / 2, gone[-1], _ARROW_GAP)):
        axes.annotate("", path[step + 1], path[step], arrowprops=head, zorder=4.5)


def _dots(axes: Axes, points: np.ndarray, color: str, crowd: int) -> Line2D:
    size = np.interp(crowd, (1_000, 30_000), (3, 1.8))
    return axes.plot(
        *points.T, "o", color=color, zorder=2, ms=size, mew=0, alpha=0.55, rasterized=True
    )[0]


def _line(axes: Axes, path: np.ndarray) -> Line2D:
    halo = [withStroke(linewidth=4, foreground="white")]
    return axes.plot(*path.T, color=_PATH, linewidth=2, zorder=4, path_effects=halo)[0]


def _figure(scene: Scene, ends: np.ndarray, width: float, dpi: int) -> tuple[Figure, Axes]:
    low, high = _view(scene.maze, ends)
    across, down = high - low
    figure = new_figure(width, width * np.clip(down / across, 0.3, 1.2) + 0.8, dpi)
    axes = figure.subplots()
    draw_maze(axes, scene, ends)
    return figure, axes


def _title(result: Result, status: str) -> str:
    return plain(f"{result.task[-40:]}, {result.method}, seed {result.seed}\n{status}")


def _verdict(result: Result) -> str:
    return f"{'solved' if result.solved else 'not solved'} in {result.evaluations:,} evaluations"


def save_path(scene: Scene, result: Result, path: np.ndarray, file: Path) -> Path:
    """The champion's path, over every final position of its search."""
    ends = result.behaviors[:, -2:]
    figure, axes = _figure(scene, ends, 6.5, 110)
    _dots(axes, ends, _DOTS, len(ends)).set_label(
        "where each robot ended" if result.stride == 1 else f"where 1 in {result.stride} ended"
    )
    _arrows(axes, path)
    _line(axes, path).set_label("the champion's path")
    figure.suptitle(_title(result, _verdict(result)), fontsize=11)
    figure.legend(loc="outside lower center", ncols=3, frameon=False, markerscale=2)
    return save_figure(figure, file)


def save_spread(scene: Scene, result: Result, path: np.ndarray, file: Path) -> Path:
    """Final positions appear in their order, the newest in orange; then the champion drives."""
    ends = result.behaviors[:, -2:]
    figure, axes = _figure(scene, ends, 5, 90)
    old, new = _dots(axes, ends, _DOTS, len(ends)), _dots(axes, ends, _PATH, 0)
    line = _line(axes, path[:0])
    shown = np.linspace(0, len(ends), _FRAMES + 1).astype(int)
    driving = _FRAMES // 2

    def update(frame: int) -> None:
        if frame < _FRAMES:
            first, last = shown[frame : frame + 2]
            status = f"{min(last * result.stride, result.used):,} evaluations"
        else:
            first = last = len(ends)
            status = _verdict(result)
            line.set_data(*path[: len(path) * (frame + 1 - _FRAMES) // driving].T)
        old.set_data(*ends[:first].T)
        new.set_data(*ends[first:last].T)
        figure.suptitle(_title(result, status), fontsize=11)

    return save_animation(figure, update, _FRAMES + driving + 10, file, fps=10)
