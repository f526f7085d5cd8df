import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from neat_novelty.errors import InputError
from neat_novelty.programs.program import Program
from neat_novelty.tasks import load_task
from neat_novelty.tasks.ant import PRIMITIVES, Ant, from_text
from neat_novelty.tasks.ant.trail import los_altos, parse_trail, santa_fe

KOZA = (
    "IfFoodAhead(Move, Prog3(Left, Prog2(IfFoodAhead(Move, Right), Prog2(Right, Prog2(Left, "
    "Right))), Prog2(IfFoodAhead(Move, Left), Move)))"
)
TREES = st.recursive(
    st.sampled_from(["Left", "Right", "Move"]),
    lambda tree: (
        st.tuples(st.sampled_from(["IfFoodAhead", "Prog2"]), tree, tree)
        | st.tuples(st.just("Prog3"), tree, tree, tree)
    ),
    max_leaves=40,
)


def text_of(tree):
    return tree if isinstance(tree, str) else f"{tree[0]}({', '.join(map(text_of, tree[1:]))})"


def outcome(task, text):
    return task.evaluate_population([Program.parse(PRIMITIVES, text)], [0])[0]


class PlainAnt:
    """The rules written again, with a recursive interpreter."""

    def __init__(self, food):
        self.height, self.width = food.shape
        self.food = {(x, y) for y, x in np.argwhere(food).tolist()}
        self.position = (0, 0)
        self.direction = (1, 0)
        self.eaten = 0
        self.log = []

    def ahead(self):
        x, y = self.position
        dx, dy = self.direction
        return (x + dx) % self.width, (y + dy) % self.height

    def food_ahead(self):
        return self.ahead() in self.food

    def left(self):
        dx, dy = self.direction
        self.direction = (dy, -dx)
        self.log.append([*self.position, self.eaten])

    def right(self):
        dx, dy = self.direction
        self.direction = (-dy, dx)
        self.log.append([*self.position, self.eaten])

    def move(self):
        if self.food_ahead():
            self.eaten += 1
        self.position = self.ahead()
        self.food.discard(self.position)
        self.log.append([*self.position, self.eaten])

    def run(self, tree):
        if isinstance(tree, str):
            getattr(self, tree.lower())()
        elif tree[0] == "IfFoodAhead":
            self.run(tree[1] if self.food_ahead() else tree[2])
        else:
            for branch in tree[1:]:
                self.run(branch)


def test_kozas_program_eats_all_89_pellets_in_545_steps():
    task = load_task("ant-santa-fe")
    assert outcome(task, KOZA)[1:3] == (89, True)
    assert task.measure(Program.parse(PRIMITIVES, KOZA)) == {"steps": 545}
    assert outcome(task.with_settings({"steps": 545}), KOZA).solved
    assert outcome(task.with_settings({"steps": 544}), KOZA)[1:3] == (88, False)


def test_behaviour_is_food_eaten_at_evenly_spaced_steps():
    task = from_text("8 1\n #  ##.#", "row").with_settings({"steps": 8, "samples": 4})
    assert outcome(task, "Move").behavior.tolist() == [1, 2, 3, 4]


def test_food_under_the_start_is_eaten_on_coming_back_to_it():
    task = from_text("3 1\n#", "row").with_settings({"steps": 3, "samples": 3})
    assert outcome(task, "Move").behavior.tolist() == [0, 0, 1]


@given(st.lists(TREES, min_size=1, max_size=5), st.integers(0, 999))
def test_compiled_interpreter_agrees_with_a_recursive_one(trees, seed):
    rng = np.random.default_rng(seed)
    food = rng.random(rng.integers(1, 12, 2)) < 0.4 if seed % 4 else santa_fe()
    food[-1, -1] = True
    task = Ant(food, 100).with_settings({"samples": 100})
    programs = [Program.parse(PRIMITIVES, text_of(tree)) for tree in trees]
    outcomes = task.evaluate_population(programs, [0] * len(trees))
    for tree, program, found in zip(trees, programs, outcomes):
        recursive = PlainAnt(food)
        driven = PlainAnt(food)
        while len(recursive.log) < 100:
            recursive.run(tree)
            program.run(driven)
        assert driven.log == recursive.log
        assert found.behavior.tolist() == [eaten for _, _, eaten in recursive.log[:100]]
        path = task.trace(program)[1:, [0, 1, 3]].tolist()
        assert path == recursive.log[: len(path)]


def test_the_trails_have_their_pellets_and_steps():
    tasks = [pickle.loads(pickle.dumps(load_task(n))) for n in ("ant-santa-fe", "ant-los-altos")]
    assert [(task.pellets, task.settings["steps"]) for task in tasks] == [(89, 600), (156, 3000)]


@pytest.mark.parametrize(
    ("name", "trail", "steps"), [("santafe", santa_fe, 600), ("losaltos", los_altos, 3000)]
)
def test_public_files_give_the_same_food(public_data, name, trail, steps):
    task = load_task(f"ant:{public_data / name}.trl")
    assert np.array_equal(task.food, trail())
    assert task.settings["steps"] == steps


@pytest.mark.parametrize(
    "text",
    [
        "4 3\n #.#\n\n#",
        "\ufeff4 3\r\n #.#\r\n\r\n#\r\n\r\n\r\n",
        "\n\n  4\t3 \n #.#  \t\n\n#......",
        "4, 3\r #.#\r\r#",
    ],
)
def test_a_file_as_users_save_it(tmp_path, text):
    (tmp_path / "a.trl").write_bytes(text.encode())
    assert load_task("ant:a.trl").food.tolist() == [[0, 1, 0, 1], [0, 0, 0, 0], [1, 0, 0, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3 2\n #\n   #", "line 3, column 4: food outside the 3 x 2 grid"),
        ("3 2\n #\n\n#", "line 4, column 1: food outside"),
        ("3 2\n #\n.o", "line 3, column 2: unknown character 'o'"),
        ("3 2\n\t#", r"line 2, column 1: unknown character '\\t'"),
        ("My trail\n3 2\n#", "line 1: expected the width and height"),
        ("0 2\n#", "from 1 to 1,000"),
        ("99999 99999\n#", "from 1 to 1,000"),
        ("3 2\n...", "no food"),
        ("S#.\n..S", "line 2, column 3: a second start"),
        ("S#.\n#", "line 2: a row of 1 cells, but the first has 3"),
        ("2 1\n.#S", "the start outside"),
        (" \n", "empty"),
    ],
)
def test_a_bad_file_is_named_with_its_line(text, message):
    with pytest.raises(InputError, match=f"^a.trl.*{message}"):
        parse_trail(text, "a.trl")


@pytest.mark.parametrize("size", ["", "\n", "4 3\n"])
def test_the_ant_starts_at_s_facing_east(tmp_path, size):
    (tmp_path / "a.txt").write_text(size + ".#..\n#.S#\n....\n\n")
    task = load_task("ant:a.txt")
    assert task.food.tolist() == [[0, 1, 0, 0], [1, 0, 0, 1], [0, 0, 0, 0]]
    path = task.trace(Program.parse(task.shape, "Move"))[:4]
    assert path.tolist() == [[2, 1, 0, 0], [3, 1, 0, 1], [0, 1, 0, 2], [1, 1, 0, 2]]


def test_a_stray_space_in_deaps_layout_is_no_cell():
    assert parse_trail("S#.\n. .#\n", "a.txt").food.tolist() == [[0, 1, 0], [0, 0, 1]]


def test_a_program_of_another_task_is_refused():
    program = Program.parse(load_task("grid-maze").shape, "Prog2(Left, Move)")
    with pytest.raises(InputError, match="IfFoodAhead"):
        load_task("ant-santa-fe").evaluate_population([program], [0])


def test_run_then_show_prints_draws_and_animates_without_the_trail_file(cli, tmp_path):
    (tmp_path / "a.trl").write_text("6 6\n ##\n  #\n  .##\n")
    assert cli("run", "ant:a.trl", "--seed", 1, "--set", "steps=14", "--out", "out")[0] == 0
    (tmp_path / "a.trl").unlink()
    status, printed, _ = cli("show", "out")
    assert status == 0
    assert "Move" in printed
    assert Image.open("out/path.gif").n_frames > 5
    assert all(Image.open(f"out/{name}.png").width > 100 for name in ("path", "tree", "growth"))
