"""The robot's path through its maze, and where a search's robots ended."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, LogNorm

from neat_novelty.plots import PALETTE
from neat_novelty.programs.walk import Walk
from neat_novelty.tasks.grid_maze.maze import Maze


def draw_maze(axes: Axes, maze: Maze) -> None:
    colors = ListedColormap(["#ffffff00", "#444444"])
    axes.imshow(maze.walls, cmap=colors, interpolation="nearest")
    axes.plot(*maze.start, "o", markerfacecolor="white", markeredgecolor="black", markersize=8)
    axes.plot(*maze.goal, "*", color=PALETTE[2], markersize=15)
    axes.set(xticks=[], yticks=[])


def maze_walk(maze: Maze, trace: np.ndarray) -> Walk:
    def background(axes: Axes, step: int) -> None:
        draw_maze(axes, maze)
        distance = np.linalg.norm(trace[step, :2] - maze.goal)
        place = f"{distance:.1f} cells from the goal" if distance else "at the goal"
        axes.set_title(f"step {step:,}: {place}")

    return Walk(trace, background)


def draw_ends(axes: Axes, maze: Maze, behaviors: np.ndarray) -> None:
    """The darker a cell, the more robots ended there, on a logarithmic scale."""
    counts = np.zeros(maze.walls.shape)
    np.add.at(counts, tuple(behaviors.astype(int).T[::-1]), 1)
    scale = LogNorm(0.1, max(counts.max(), 1))
    axes.imshow(np.ma.masked_equal(counts, 0), cmap="Blues", norm=scale, interpolation="nearest")
    draw_maze(axes, maze)
