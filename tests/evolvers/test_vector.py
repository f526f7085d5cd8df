"""Plain vectors: how well they are searched, and parameters with names and ranges."""

import copy
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

from neat_novelty import Evolution, InputError, Outcome, Task, search
from neat_novelty.vectors import Vector

SAMPLES = Path(__file__).parents[1] / "samples"
GAINS = {"kp": (0, 10), "kd": (0, 1)}
TUNING = """
from neat_novelty import Outcome, Task
def evaluate(v):
    return Outcome(v, -abs(v[0] - 7) - abs(v[1] - 0.2))
task = Task(evaluate, parameters={"kp": (0, 10), "kd": (0, 1)}, has_goal=False)
"""
TURN = np.linalg.qr(np.random.default_rng(7).normal(size=(10, 10)))[0]
STEEPNESS = np.geomspace(1, 1e4, 10)


def sphere(x):
    return np.sum((x - 0.3) ** 2)


def rosenbrock(x):
    return np.sum(100 * (2 * x[1:] - 4 * x[:-1] ** 2) ** 2 + (1 - 2 * x[:-1]) ** 2)


def ellipsoid(x):
    return STEEPNESS @ (TURN @ (x - 0.3)) ** 2


def tuning(vector):
    return Outcome(vector, -abs(vector[0] - 7) - abs(vector[1] - 0.2))


@pytest.mark.parametrize(("cost", "pycma"), [(sphere, 440), (rosenbrock, 4300), (ellipsoid, 1950)])
def test_a_valley_is_solved_within_six_times_pycmas_evaluations(cost, pycma):
    task = Task(lambda x: Outcome(0, -(miss := cost(x)), miss < 1e-3), parameters=10, noisy=False)
    assert sum(search(task, "objective", seed, 6 * pycma).solved for seed in range(3)) >= 2


def test_an_optimum_in_a_corner_is_reached():
    task = Task(lambda vector: vector[0] - vector[1], parameters=GAINS, noisy=False)
    assert search(task, "objective", 1, 1500).champion.tolist() == [10, 0]


def test_random_selection_ignores_the_objective_and_is_not_driven_to_the_bounds():
    tasks = [Task(lambda v, s=s: Outcome(v, s * v[0]), parameters=10, noisy=False) for s in (1, -1)]
    up, down = (search(task, "random", 1, 6000).behaviors for task in tasks)
    assert np.array_equal(up, down)
    assert np.mean(np.abs(up) == 1) < 0.1


def test_without_crossover_every_child_is_a_mutant():
    clones = {"crossover_prob": 0, "mutate_power": 0}
    task = Task(lambda vector: Outcome(vector, -sphere(vector)), parameters=3, noisy=False)
    assert len(np.unique(search(task, "objective", 1, 1000, **clones).behaviors, axis=0)) == 200


def test_map_elites_reaches_the_rim_of_an_arms_disc():
    def arm(vector):
        headings = np.cumsum(np.pi * vector)
        return Outcome((np.cos(headings).mean(), np.sin(headings).mean()), 1 - vector.std())

    task = Task(arm, parameters=12, behavior={"x": (-1, 1), "y": (-1, 1)}, noisy=False)
    assert len(search(task, "map-elites", 1, 20_000).repertoire) > 0.99 * np.pi * 25**2


def test_the_champion_is_in_the_ranges_units_and_has_their_names():
    champion = search(Task(tuning, parameters=GAINS), "objective", 1, 2000).champion
    assert champion.tolist() == pytest.approx([7, 0.2], abs=1e-3)
    champion.save("file")
    kept = copy.deepcopy(champion), pickle.loads(pickle.dumps(champion)), Vector.load("file")
    for same in kept:
        assert same.ranges == GAINS and same.tolist() == champion.tolist()
    assert str(champion) == f"kp={champion[0]:.6g}, kd={champion[1]:.6g}"
    assert "kp" not in str(champion[1:]) + repr(champion[None])


@settings(max_examples=15, deadline=None)
@given(st.lists(st.tuples(st.floats(-100, 100), st.floats(0.01, 1e6)), min_size=1, max_size=4))
def test_ranges_only_change_the_units(spans):
    low, width = np.array(spans).T
    ranges = {f"p{place}": (a, a + b) for place, (a, b) in enumerate(spans)}
    named = Evolution(parameters=ranges, method="objective", seed=1)
    plain = Evolution(parameters=len(spans), method="objective", seed=1)
    for _ in range(4):
        rows, unit_rows = np.array(named.ask()), np.array(plain.ask())
        assert ((low <= rows) & (rows <= low + width)).all()
        assert np.allclose(2 * (rows - low) / width - 1, unit_rows)
        for evolution in named, plain:
            evolution.tell([-sphere(row) for row in unit_rows])


@pytest.mark.parametrize("method", ["objective", "map-elites"])
def test_a_saved_evolution_keeps_its_ranges_and_goes_on_exactly(method):
    def go_on(evolution):
        for _ in range(4):
            evolution.tell(map(tuning, evolution.ask()))
        return evolution

    first = go_on(Evolution(parameters=GAINS, method=method, seed=1))
    first.save("saved")
    second = Evolution.load("saved")
    assert np.array_equal(go_on(first).ask(), go_on(second).ask())
    assert second.leader.ranges == second.result().repertoire[0].individual.ranges == GAINS


def test_a_start_is_matched_by_name_or_else_by_place():
    swapped = Evolution(parameters={"kd": (0, 5), "kp": (0, 9)}, start={"kp": 7, "kd": 0.2})
    swapped.ask()[0].save("file")
    for start in "file", swapped.ask()[0], {"kd": 0.2, "kp": 7}, [[7, 0.2]], np.array([7, 0.2]):
        first = Evolution(parameters=GAINS, start=start).ask()[0]
        assert first.tolist() == [7, 0.2] and first.ranges == GAINS


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ([[12, 0.2]], "^start: kp is 12, and must be from 0 to 10"),
        ([[1, float("nan")]], "^start: kd is nan"),
        ([[1, 0, 0]], "^start: .* a number for each of"),
        ({"kp": 1, "ki": 0}, r"^start: it names \['kp', 'ki'\]"),
        (SAMPLES / "vector-v2.json", "vector-v2.json: it names .* Give one that fits"),
    ],
)
def test_a_start_that_does_not_fit_is_refused(start, message):
    with pytest.raises(InputError, match=message):
        Evolution(parameters=GAINS, start=start)


@pytest.mark.parametrize(
    "bad", [(1, 0), (2, 2), (0, np.inf), (0, np.nan), None, 5, (1, 2, 3), "01", (0, "x"), {0, 1}]
)
def test_a_bad_range_is_named(bad):
    with pytest.raises(InputError, match=r"^The parameter 'kd' needs two finite bounds"):
        Task(tuning, parameters={"kp": (0, 10), "kd": bad})


@pytest.mark.parametrize("bad", [[(0, 10), (0, 1)], ["kp", "kd"], {0: (0, 1)}, (0, 1)])
def test_ranges_without_names_are_shown_the_way(bad):
    with pytest.raises(InputError, match="a dict of names and ranges"):
        Evolution(parameters=bad)


def test_the_picture_puts_each_value_at_its_place_in_its_range():
    axes = Figure().subplots()
    Vector.load(SAMPLES / "vector-v2.json").draw(axes)
    assert [label.get_text() for label in axes.get_yticklabels()] == ["mass = 7", "angle = -45"]
    assert list(axes.lines[0].get_xdata()) == pytest.approx([0.7, 0.25])


def test_a_run_shows_its_names_and_holds_its_task_to_its_ranges(cli, refused):
    Path("pid.py").write_text(TUNING)
    cli("run", "pid.py", "--method", "objective", "--evaluations", 500, "--out", "pid")
    kp, _ = json.loads(Path("pid/champion.json").read_text())["values"]
    shown = cli("show", "pid", "--task", "pid.py")[1]
    assert f"kp = {kp:.6g}  (from 0 to 10)" in shown and ", as recorded" in shown
    Path("pid.py").write_text(TUNING.replace("(0, 10)", "(0, 5)"))
    assert "Change it back" in refused("resume", "pid", "--task", "pid.py", "--evaluations", 900)
