"""Lehman and Stanley's deceptive mazes. Read plain.py first: it defines the robot."""

from neat_novelty.tasks.maze import maps
from neat_novelty.tasks.maze.reader import parse_maze
from neat_novelty.tasks.maze.task import MazeTask, OpenMaze, TwoPointMaze


def make(name: str) -> MazeTask:
    return {
        "maze-medium": MazeTask(maps.MEDIUM),
        "maze-hard": MazeTask(maps.HARD),
        "maze-open": OpenMaze(maps.OPEN),
        "maze-two-point": TwoPointMaze(maps.TWO_POINT),
    }[name]


def from_text(text: str, source: str) -> MazeTask:
    """Return the task for a maze file's text. `source` names the file in errors."""
    return MazeTask(parse_maze(text, source))
