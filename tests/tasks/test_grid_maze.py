import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

from neat_novelty.programs.program import Program
from neat_novelty.tasks import load_task
from neat_novelty.tasks.grid_maze import PRIMITIVES
from neat_novelty.tasks.grid_maze.maze import MAX_LENGTH, make_maze

TREES = st.recursive(
    st.sampled_from(["Left", "Right", "Move"]),
    lambda tree: st.tuples(st.sampled_from(["IfWallAhead", "IfGoalAhead", "Prog2"]), tree, tree),
    max_leaves=40,
)
WALL_FOLLOWER = (
    "Prog2(Right, IfWallAhead(Prog2(Left, IfWallAhead(Prog2(Left, IfWallAhead(Prog2(Left, Move), "
    "Move)), Move)), Move))"
)


def text_of(tree):
    return tree if isinstance(tree, str) else f"{tree[0]}({', '.join(map(text_of, tree[1:]))})"


def plain_path(maze, tree, steps):
    """The rules written again, with a recursive interpreter and angles."""
    path = [complex(*maze.start)]
    facing = 1
    goal = complex(*maze.goal)

    def blocked():
        ahead = path[-1] + facing
        return maze.walls[int(ahead.imag), int(ahead.real)]

    def run(tree):
        nonlocal facing
        if len(path) > steps or path[-1] == goal:
            return
        if isinstance(tree, str):
            path.append(path[-1] + (facing if tree == "Move" and not blocked() else 0))
            facing *= {"Left": -1j, "Right": 1j, "Move": 1}[tree]
        elif tree[0] == "Prog2":
            run(tree[1])
            run(tree[2])
        else:
            in_cone = abs(np.angle((goal - path[-1]) / facing, deg=True)) < 45.001
            run(tree[1] if (blocked() if tree[0] == "IfWallAhead" else in_cone) else tree[2])

    while len(path) <= steps and path[-1] != goal:
        run(tree)
    return [[place.real, place.imag] for place in path]


@pytest.mark.parametrize("length", [1, 2, 7, *range(10, 101, 10), 99, MAX_LENGTH])
def test_every_maze_has_the_length_asked_for(length):
    for number in range(4):
        maze = make_maze(length, number)
        cells = [(x, y) for y, x in np.argwhere(~maze.walls).tolist()]
        adjacent = cdist(cells, cells) == 1
        distances = shortest_path(adjacent, unweighted=True, indices=cells.index(maze.start))
        assert distances[cells.index(maze.goal)] == length
        # All is reachable, by exactly one way, and the outer wall is whole.
        assert np.isfinite(distances).all()
        assert adjacent.sum() // 2 == len(cells) - 1
        assert maze.walls[[0, -1]].all() and maze.walls[:, [0, -1]].all()


def test_a_number_always_names_the_same_maze():
    maze = make_maze(40, 3)
    assert (maze.start, maze.goal, int(np.flatnonzero(maze.walls).sum())) == (
        (3, 15),
        (21, 5),
        105307,
    )
    assert not np.array_equal(maze.walls, make_maze(40, 4).walls)


@given(st.lists(TREES, min_size=1, max_size=5), st.integers(1, 12), st.integers(0, 20))
def test_compiled_interpreter_agrees_with_a_recursive_one(trees, length, number):
    task = load_task("grid-maze").with_settings({"length": length, "maze": number})
    programs = [Program.parse(PRIMITIVES, text_of(tree)) for tree in trees]
    outcomes = task.evaluate_population(programs, [0] * len(trees))
    for tree, program, outcome in zip(trees, programs, outcomes):
        path = plain_path(task.maze, tree, 200)
        assert task.trace(program)[:, :2].tolist() == path
        assert outcome.behavior.tolist() == path[-1]
        assert outcome.objective == pytest.approx(-math.dist(path[-1], task.maze.goal))
        assert outcome.solved == (tuple(path[-1]) == task.maze.goal)


def test_a_hand_on_the_wall_reaches_any_goal_given_time():
    program = Program.parse(PRIMITIVES, WALL_FOLLOWER)
    for number in range(5):
        task = load_task("grid-maze").with_settings({"length": 80, "maze": number, "steps": 9999})
        assert task.evaluate_population([program], [0])[0][1:3] == (0, True)
        assert 80 < task.measure(program)["steps"] < 9999
