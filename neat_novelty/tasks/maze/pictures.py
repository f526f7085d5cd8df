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

from neat_novelty.plots import PALETTE, escape_tex, new_figure, save_animation, save_figure
from neat_novelty.result import Result
from neat_novelty.tasks.maze.plain import Maze

_DOT_COLOR, _PATH_COLOR, _GOAL_COLOR = PALETTE[:3]
_ARROW_GAP = 120  # the distance along a path from one arrowhead to the next
# The animation shows the search, then the champion's drive, and then pauses.
_SEARCH_FRAMES = 40
_DRIVE_FRAMES = 20
_PAUSE_FRAMES = 10


def draw_maze(axes: Axes, maze: Maze, points: np.ndarray) -> None:
    """Draw the walls, start and goals, in a view that has room for most of the points."""
    side = maze.viable_side
    if side:  # shade the square in which a viable robot ends
        axes.fill(
            [0, side, side, 0],
            [0, 0, side, side],
            color=_GOAL_COLOR,
            alpha=0.12,
            linewidth=0,
            label="viable",
        )
    walls = list(np.reshape(maze.walls, (-1, 2, 2)))  # each is a pair of points
    axes.add_collection(
        LineCollection(walls, colors="#222222", linewidths=2, capstyle="round", zorder=3)
    )
    _mark(axes, maze.start, "start", marker="o", markersize=9, color="white")
    for number, goal in enumerate(maze.goals, 1):
        label = "goal" if len(maze.goals) == 1 else f"goal {number}"
        _mark(axes, goal, label, marker="*", markersize=16, color=_GOAL_COLOR)

    low, high = _choose_view(maze, points)
    # Each corner is (x, y). The y limits are swapped so that y runs downwards, as in the papers.
    axes.set(xlim=(low[0], high[0]), ylim=(high[1], low[1]))
    axes.set(aspect="equal", xticks=[], yticks=[], frame_on=False)
    is_outside = ((points < low) | (points > high)).any(axis=1)
    if is_outside.any():
        axes.set_xlabel(f"{is_outside.mean():.0%} ended beyond this view", fontsize=9)


def _mark(axes: Axes, point: tuple[float, float], label: str, **style: Any) -> None:
    """Draw a marker at the point, with a label under it."""
    axes.plot(*point, markeredgecolor="black", zorder=5, **style)
    axes.annotate(
        label,
        point,
        xytext=(0, -17),
        textcoords="offset points",
        horizontalalignment="center",
        fontsize=9,
        zorder=6,
        path_effects=[withStroke(linewidth=3, foreground="white")],
    )


def _choose_view(maze: Maze, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the lowest and the highest corner of a view of the maze, with a margin."""
    low, high = maze.extent()
    width, height = high - low
    size = max(width, height, 50)
    # Robots that escape can go ten times as far as the maze is wide. Widen the view for them, but
    # only by half of the maze's size.
    escaped = ((points < low) | (points > high)).any()
    margin = size * (0.5 if escaped else 0.03)
    return low - margin, high + margin


def draw_ends(axes: Axes, maze: Maze, ends: np.ndarray) -> Line2D:
    """Draw the maze with a dot for each final position, and return the dots."""
    draw_maze(axes, maze, ends)
    return _draw_dots(axes, ends, _DOT_COLOR)


def draw_route(axes: Axes, maze: Maze, path: np.ndarray) -> None:
    """Draw the maze with one robot's path through it."""
    draw_maze(axes, maze, path[-1:])
    _draw_arrowheads(axes, path)
    _draw_line(axes, path)


def _draw_arrowheads(axes: Axes, path: np.ndarray) -> None:
    """Show the direction at even distances along a path, which may cross itself or double back."""
    dx, dy = np.diff(path, axis=0).T
    traveled = np.cumsum(np.hypot(dx, dy))  # the distance gone by the end of each step
    distances = np.arange(_ARROW_GAP / 2, traveled[-1], _ARROW_GAP)
    style = dict(arrowstyle="-|>", color=_PATH_COLOR, mutation_scale=16, shrinkA=0, shrinkB=0)
    for step in np.searchsorted(traveled, distances):  # the step that passes each distance
        axes.annotate("", xy=path[step + 1], xytext=path[step], arrowprops=style, zorder=4.5)


def _draw_dots(axes: Axes, points: np.ndarray, color: str) -> Line2D:
    """Draw a dot at each point. The more there are, the smaller they are."""
    (dots,) = axes.plot(
        *points.T,
        "o",
        color=color,
        zorder=2,
        markersize=np.interp(len(points), (1_000, 30_000), (3, 1.8)),  # more dots are smaller
        markeredgewidth=0,
        alpha=0.55,
        rasterized=True,
    )
    return dots


def _draw_line(axes: Axes, path: np.ndarray) -> Line2D:
    halo = withStroke(linewidth=4, foreground="white")
    (line,) = axes.plot(*path.T, color=_PATH_COLOR, linewidth=2, zorder=4, path_effects=[halo])
    return line


def _make_axes(maze: Maze, ends: np.ndarray, width: float, dpi: int) -> tuple[Figure, Axes]:
    """Return a figure and its axes, in about the proportions of the maze's view."""
    low, high = _choose_view(maze, ends)
    view_width, view_height = high - low
    aspect = np.clip(view_height / view_width, 0.3, 1.2)
    figure = new_figure(width, width * aspect + 0.8, dpi)  # with room for the title
    return figure, figure.subplots()


def _set_title(figure: Figure, result: Result, status: str) -> None:
    title = f"{result.task[-40:]}, {result.method}, seed {result.seed}\n{status}"
    figure.suptitle(escape_tex(title), fontsize=11)


def _describe_ending(result: Result) -> str:
    verdict = "solved" if result.solved else "not solved"
    return f"{verdict} in {result.evaluations:,} evaluations"


def save_path(maze: Maze, result: Result, path: np.ndarray, file: Path) -> Path:
    """Write a picture of the champion's path, over every final position of its search."""
    ends = result.behaviors[:, -2:]  # a behaviour ends with the final x and y
    figure, axes = _make_axes(maze, ends, width=6.5, dpi=110)
    dots = draw_ends(axes, maze, ends)
    dots.set_label(
        "where each robot ended" if result.stride == 1 else f"where 1 in {result.stride} ended"
    )
    _draw_arrowheads(axes, path)
    _draw_line(axes, path).set_label("the champion's path")
    _set_title(figure, result, _describe_ending(result))
    figure.legend(loc="outside lower center", ncols=3, frameon=False, markerscale=2)
    return save_figure(figure, file)


def save_spread(maze: Maze, result: Result, path: np.ndarray, file: Path) -> Path:
    """Write a GIF in which the final positions appear in order, and then the champion drives."""
    ends = result.behaviors[:, -2:]  # a behaviour ends with the final x and y
    figure, axes = _make_axes(maze, ends, width=5, dpi=90)
    old_dots = draw_ends(axes, maze, ends)
    new_dots = _draw_dots(axes, ends[:0], _PATH_COLOR)  # these two start empty
    line = _draw_line(axes, path[:0])
    # Search frame n adds the dots from dots_before[n] up to dots_before[n + 1].
    dots_before = np.linspace(0, len(ends), _SEARCH_FRAMES + 1).astype(int)

    def draw_frame(frame: int) -> None:
        if frame < _SEARCH_FRAMES:
            first_new = dots_before[frame]
            shown = dots_before[frame + 1]
            status = f"{min(shown * result.stride, result.used):,} evaluations"
        else:
            first_new = shown = len(ends)
            status = _describe_ending(result)
            # The line grows evenly over the drive's frames, and stays whole during the pause.
            steps = len(path) * (frame + 1 - _SEARCH_FRAMES) // _DRIVE_FRAMES
            line.set_data(path[:steps].T)
        old_dots.set_data(ends[:first_new].T)
        new_dots.set_data(ends[first_new:shown].T)
        _set_title(figure, result, status)

    frames = _SEARCH_FRAMES + _DRIVE_FRAMES + _PAUSE_FRAMES
    return save_animation(figure, draw_frame, frames, file, fps=10)
