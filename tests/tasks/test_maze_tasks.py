"""The four maze tasks, and mazes through the commands."""

import json
import math

import numpy as np
import pytest
from PIL import Image

from neat_novelty import Outcome, search
from neat_novelty.networks.network import Network
from neat_novelty.plots import new_figure
from neat_novelty.runner.loop.search import Search
from neat_novelty.runner.planning import make_plan
from neat_novelty.tasks import load_task
from neat_novelty.tasks.maze import maps, plain

ROOM = "4\n20 20\n0\n{goal}\n0 0 99 0\n99 0 99 60\n99 60 0 60\n0 60 0 0\n"


def outcome(name, positions, reached=0):
    track = [(*position, 0, 0, 0, reached) for position in positions]
    outcomes = load_task(name).outcomes(np.array([track], dtype=float))
    return Outcome(*(column[0].tolist() for column in outcomes))


def test_the_objective_is_300_less_the_final_distance():
    assert outcome("maze-hard", [(61, 60)]) == ([61, 60], 250, False, True)
    assert outcome("maze-medium", [(270, 96)], reached=1) == ([270, 96], 296, True, True)


def test_the_open_maze_lacks_two_walls_and_part_of_a_third():
    gone = {(7, 202, 195, 198), (77, 201, 108, 164), (4, 49, 7, 202)}
    assert set(maps.OPEN.walls) == set(maps.HARD.walls) - gone | {(4, 49, 7, 82)}


@pytest.mark.parametrize(
    ("end", "viable"), [((0, 200), True), ((-0.1, 50), False), ((50, 200.1), False)]
)
def test_the_open_mazes_criterion_is_to_end_in_the_square(end, viable):
    assert outcome("maze-open", [end]).viable is viable


def test_the_two_point_maze_counts_goals_in_order():
    diagonal = math.hypot(293, 286)
    before = [(1, 2), (3, 4)]
    none = outcome("maze-two-point", [*before, (309, 299)])
    assert none == ([1, 2, 3, 4, 309, 299], pytest.approx(-50 / diagonal), False, False)
    one = outcome("maze-two-point", [*before, (156, 146)], reached=1)
    assert one[1:] == (pytest.approx(1 - 50 / diagonal), False, True)
    assert outcome("maze-two-point", [*before, (126, 106)], reached=2)[1:] == (2, True, True)


def test_the_second_goal_does_not_count_before_the_first():
    robot, _ = plain.move(maps.TWO_POINT, plain.Robot(126, 106, 0), (0.5, 0.5))
    assert robot.reached == 0


def test_the_two_point_behaviour_is_the_position_at_each_third():
    task = load_task("maze-two-point").with_settings({"steps": 60})
    network = search(task, seed=1, evaluations=50).network
    path = plain.drive(task.maze, network.activate)
    expected = [*path[19][:2], *path[39][:2], *path[59][:2]]
    assert len(set(expected)) == 6
    assert task.evaluate_population([network], [0]).behaviors[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("maze-medium", (250, 0.1, 0.005)),
        ("maze-hard", (250, 0.1, 0.005)),
        ("maze-open", (500, 0.05, 0.02)),
        ("maze-two-point", (500, 0.05, 0.02)),
    ],
)
def test_the_paper_config_is_the_dissertations_column(name, column):
    config = make_plan(name, config="paper")[1].config
    genome = config["DefaultGenome"]
    novelty = config["Novelty"]
    assert (config["NEAT"]["pop_size"], genome["conn_add_prob"], genome["node_add_prob"]) == column
    terms = "excess", "disjoint", "weight"
    assert [genome[f"compatibility_{term}_coefficient"] for term in terms] == [1, 1, 3]
    assert config["DefaultSpeciesSet"]["target_species"] > 1
    admission = ("chance", None) if name == "maze-two-point" else ("adaptive", 6)
    assert (novelty["k"], novelty["admission"], novelty["threshold"]) == (15, *admission)


def test_the_two_point_robot_has_the_inputs_that_its_names_say():
    task = load_task("maze-two-point")
    readings = plain.sense(task.maze, plain.Robot(*task.maze.start, 0))
    seen = dict(zip(task.shape.names.inputs, readings, strict=True))
    lit = [name for name in seen if name.startswith("goal") and seen[name]]
    assert lit == ["goal 1 ahead", "goal 2 left"]
    assert task.with_settings({"two_radars": False}).shape.inputs == 10


def test_a_behaviours_bounds_are_the_maps():
    assert load_task("maze-hard").behavior == {"final x": (3, 195), "final y": (5, 202)}
    assert set(load_task("maze-open").behavior.values()) == {(0, 200)}


def test_the_default_config_starts_afresh_when_the_score_stops_rising():
    result = search("maze-hard", "random", seed=1, evaluations=20_000, steps=1)
    assert len({key for generation in result.history for key in generation["species"]}) > 1


@pytest.mark.parametrize(("name", "config"), [("maze-hard", "default"), ("maze-medium", "paper")])
def test_a_saved_champion_reaches_the_goal_in_the_plain_simulator(tmp_path, name, config):
    result = search(name, seed=1, config=config, out=tmp_path / "run")
    maze = load_task(name).maze
    end = plain.drive(maze, Network.load(tmp_path / "run" / "champion.json").activate)[-1]
    assert result.solved and math.dist(end[:2], maze.goals[0]) < 5
    assert result.objective == pytest.approx(300 - math.dist(end[:2], maze.goals[0]))


def test_a_users_maze_is_run_drawn_and_shown_without_its_file(cli, tmp_path):
    file = tmp_path / "a $room$.txt"
    file.write_text(ROOM.format(goal="80 40"))
    status, out, _ = cli("run", f"maze:{file.name}", "--seed", 1, "--out", "run", "--json")
    assert status == 0 and json.loads(out)["solved"]
    file.unlink()
    assert cli("show", "run")[0] == 0
    with Image.open("run/maze.png") as picture, Image.open("run/search.gif") as animation:
        assert picture.width > 500 and animation.n_frames > 20


def test_a_goal_that_cannot_be_reached_uses_the_budget(tmp_path):
    (tmp_path / "m.txt").write_text(ROOM.format(goal="150 30"))
    result = search("maze:m.txt", "objective", seed=1, evaluations=1000)
    assert (result.solved, result.evaluations) == (False, 1000)
    assert 235 < result.objective <= 300 - (150 - 91)


def test_a_maze_may_have_no_walls(cli, tmp_path):
    (tmp_path / "m.txt").write_text("0\n0 0\n0\n0 100\n")
    status, out, _ = cli("run", "maze:m.txt", "--seed", 1, "--json")
    assert status == 0 and json.loads(out)["solved"]


def test_the_picture_shows_final_positions_and_counts_those_out_of_view():
    axes = new_figure(4, 4).subplots()
    behaviors = np.array([[0, 0, 0, 0, 150, 160]] * 3 + [[0, 0, 0, 0, 5000, 0]])
    load_task("maze-two-point").draw_behaviors(axes, behaviors)
    assert axes.lines[-1].get_xydata().tolist() == behaviors[:, -2:].tolist()
    assert axes.get_xlabel().startswith("25%") and axes.yaxis_inverted()


def test_a_restart_in_the_two_point_maze_looks_for_founders_again():
    run = Search(*make_plan("maze-two-point", "random", 1, 20_000, settings={"max_stagnation": 25}))
    found = []
    while not run.done and found[-2:] != [True, False]:
        run.step()
        found.append(run.engine.scorer.found)
    assert found[-2:] == [True, False]
