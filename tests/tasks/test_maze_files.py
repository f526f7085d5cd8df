"""Reading users' maze files."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from neat_novelty.errors import InputError
from neat_novelty.tasks import load_task
from neat_novelty.tasks.maze import maps
from neat_novelty.tasks.maze.plain import Maze
from neat_novelty.tasks.maze.reader import parse_maze

WALLS = "0 0 100 0\n100 0 100 80.5\n"
SHORT = "2\n20 30\n90\n70 60\n" + WALLS
LONG = "0\n250\n2\n20 30\n90\n70 60\n1 1\n" + WALLS
MAZE = Maze(((0, 0, 100, 0), (100, 0, 100, 80.5)), (20, 30), ((70, 60),), 90, 400)


def test_both_layouts():
    assert parse_maze(SHORT, "m") == MAZE
    assert parse_maze(LONG, "m") == MAZE._replace(steps=250)


@pytest.mark.parametrize("text", [SHORT, LONG])
@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text.rstrip(),
        lambda text: "# My maze, 2 walls\n\n" + text.replace("\n", "  # note 3\n \n"),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace(" ", ", ").replace("\n", ",,\n"),
        lambda text: text.replace("2\n", "2.0\n").replace("100", "1e2"),
    ],
)
def test_files_as_people_save_them(tmp_path, text, change):
    (tmp_path / "m.txt").write_bytes(change(text).encode())
    assert load_task("maze:m.txt").maze == parse_maze(text, "m")


@pytest.mark.parametrize(
    ("name", "maze"), [("hard", maps.HARD), ("medium", maps.MEDIUM._replace(steps=600))]
)
def test_the_public_files_give_our_maps(public_data, name, maze):
    assert load_task(f"maze:{public_data / name}_maze.txt").maze == maze


def test_a_wall_of_zero_length_is_left_out():
    assert parse_maze(SHORT.replace("2", "3", 1) + "21 30 21 30\n", "m") == MAZE


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing\n", "m: holds no numbers"),
        ("\n" + SHORT + "5 70 9 70", "line 2: the wall count is 2, but the file lists 3"),
        (LONG.replace("\n2\n", "\n3\n"), "line 3: the wall count is 3, but the file lists 2"),
        (SHORT.replace("20 30", "95 30"), r"line 2: the start \(95, 30\) .* wall on line 6"),
        (SHORT.replace("80.5", "8O"), "line 6: .*a number.*not '8O'"),
        (SHORT.replace("80.5", "nan"), "line 6: .*not 'nan'"),
        (SHORT.replace("80.5", "1e300"), "line 6: .*to 1,000,000"),
        (SHORT.replace("80.5", "80,5"), "line 6: expected a wall .* 5 numbers.*point for decimals"),
        (SHORT.replace("20 30", "20,5 30"), "line 2: expected the start"),
        (SHORT.replace("70 60\n", ""), "line 4: expected the goal"),
        (SHORT[2:], "line 1: expected the wall count"),
        (SHORT.replace("20 30", "20"), "line 2: expected the start"),
        (LONG.replace("20 30", "20"), "line 4: expected the start"),
        ("My maze\n" + SHORT, "line 1: .*'My'. Start a comment with #"),
        ("2\n20 30\n", "line 2: the file ends before the heading"),
        (SHORT.replace("2", "2.5", 1), "line 1: the wall count must be a whole number"),
        (SHORT.replace("2", "9000", 1), "line 1: the wall count .* to 5,000"),
        (LONG.replace("250", "0"), "line 2: the number of steps .* from 1 to 100,000"),
    ],
)
def test_a_fault_is_named_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        parse_maze(text, "m")


@pytest.mark.parametrize("suffix", ["pbm", "png", "jpg", "gif", "bmp", "tiff", "pdf"])
def test_an_image_is_not_a_maze(refused, suffix):
    Image.new("1", (16, 8)).save(f"m.{suffix}")
    assert "a list of walls in plain text, not a picture" in refused("run", f"maze:m.{suffix}")


@pytest.mark.parametrize(
    "text",
    [
        "P1\n2 2\n0 1\n1 0\n",
        '<svg><line x1="0"/></svg>',
        "#####\n#S  #\n# #G#\n#####\n",
        "+--+--+\n|S    |\n+  +--+\n",
        "1,1,1,1,1\n1,0,0,0,1\n1,1,1,1,1\n",
    ],
)
def test_a_drawing_is_not_a_maze(text):
    with pytest.raises(InputError, match="not a picture"):
        parse_maze(text, "m")


@given(st.lists(st.lists(st.sampled_from(["0", "1", "30", "-2.5", "x", "#", ","]), max_size=4)))
def test_any_text_gives_a_maze_or_an_input_error(lines):
    try:
        maze = parse_maze("\n".join(map(" ".join, lines)), "m")
    except InputError as error:
        assert str(error).startswith(("m:", "m, line "))
    else:
        assert all(len(wall) == 4 for wall in maze.walls)
