"""Draw the pictures in docs/experiments/mazes.md, each from one seed."""

from pathlib import Path
from typing import Any

from neat_novelty import search
from neat_novelty.plots import new_figure, save_figure
from neat_novelty.result import Result
from neat_novelty.scoring.choice import find_method
from neat_novelty.tasks import load_task
from neat_novelty.tasks.maze.pictures import draw_maze, save_path, save_spread
from neat_novelty.tasks.maze.task import MazeTask

HERE = Path(__file__).parent
IMAGES = HERE.parent / "docs" / "images"
SEED = 1008  # novelty's median run on the hard maze, of seeds 1000 to 1019


def panel(axes: Any, task: MazeTask, result: Result, name: str, size: float) -> None:
    draw_maze(axes, task.maze, result.behaviors)
    dots = {"markersize": size, "alpha": 0.5, "markeredgewidth": 0}
    axes.plot(*result.behaviors.T, "o", color=find_method(task, result.method).color, **dots)
    axes.plot(*task.path(result.champion).T, "--", color="black", linewidth=1.3)
    ending = "solved at evaluation" if result.solved else "not solved in"
    axes.set_title(f"{name}: {ending} {result.evaluations:,}", fontsize=12)


def novelty_beside_objective() -> None:
    task = load_task("maze-hard")
    figure = new_figure(9.4, 5.5, 95)
    for axes, method in zip(figure.subplots(1, 2), ("novelty", "objective")):
        result = search(task, method, SEED, 10_000, keep_going=True)
        panel(axes, task, result, method.capitalize(), 2.8)
    caption = "A dot is where one of 10,000 robots ended. The dashed line is the best robot's path."
    figure.supxlabel(caption, fontsize=10.5)
    save_figure(figure, IMAGES / "maze-hard.png")


def further_mazes() -> None:
    figure = new_figure(8.6, 7.4, 78)
    for axes, path in zip(figure.subplots(2, 2).flat, sorted((HERE / "mazes").glob("*.txt"))):
        task = load_task(f"maze:{path}")
        panel(axes, task, search(task, "novelty", SEED, 50_000), path.stem, 2)
    save_figure(figure, IMAGES / "maze-further.png")


def animation() -> None:
    task = load_task("maze-hard")
    result = search("maze-hard", "novelty", SEED)
    save_spread(task.maze, result, task.path(result.network), IMAGES / "maze-search.gif")


def two_point() -> None:
    task = load_task("maze-two-point")
    result = search("maze-two-point", "minimal-criteria", 1003)
    save_path(task.maze, result, task.path(result.network), IMAGES / "maze-two-point.png")


if __name__ == "__main__":
    novelty_beside_objective()
    further_mazes()
    animation()
    two_point()
