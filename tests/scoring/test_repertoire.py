"""Which individuals a repertoire keeps, and how a user gets at them."""

import pickle
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neat_novelty import InputError, Outcome, Task, compare, search
from neat_novelty.method import Outcomes
from neat_novelty.scoring.repertoire import Grid, Spread
from neat_novelty.vectors import Vector

ARM = """
import numpy as np
from neat_novelty import Outcome, Task

def evaluate(vector):
    headings = np.cumsum(np.pi * vector)
    return Outcome((np.cos(headings).sum(), np.sin(headings).sum()), 2 - vector.std())

def picture(axes, vector):
    axes.plot(np.cumsum(vector))

reach = {"x": (-4, 4), "y": (-4, 4)}
task = Task(evaluate, parameters=4, behavior=reach, draw=picture, has_goal=False)
"""
points = st.tuples(st.integers(-3, 12), st.integers(-3, 12), st.integers(-5, 5))
generations = st.lists(st.lists(points, min_size=1, max_size=12), min_size=1, max_size=6)


@pytest.fixture
def arm():
    namespace = {}
    exec(ARM, namespace)
    return namespace["task"]


def offer(repertoire, batches):
    for batch in batches:
        rows = np.array(batch, dtype=float)
        flags = np.ones(len(batch), dtype=bool)
        repertoire.offer(
            list(rows), [0] * len(rows), Outcomes(rows[:, :2], rows[:, 2], flags, flags)
        )
    assert np.array_equal(repertoire.members, repertoire.rows)
    return repertoire.rows.tolist()


@given(generations)
def test_a_grid_holds_each_cells_best(batches):
    def cell(x, y):
        return min(max(x // 2, 0), 4), min(max(y // 2, 0), 4)

    best = {}
    for x, y, objective in (point for batch in batches for point in batch):
        best[cell(x, y)] = max(objective, best.get(cell(x, y), objective))
    grid = Grid(np.array([[0.0, 10], [0, 10]]), [5, 5], floor=-5)
    assert {cell(x, y): objective for x, y, objective in offer(grid, batches)} == best
    qd_score = sum(objective + 5 for objective in best.values())
    assert grid.figures().items() > {"coverage": len(best) / 25, "qd_score": qd_score}.items()


@given(generations, st.integers(1, 8))
def test_a_spread_is_bounded_apart_and_keeps_the_best(batches, size):
    spread = Spread(size, None)
    rows = offer(spread, batches)
    assert 1 <= len(rows) <= size
    assert max(row[2] for row in rows) == max(point[2] for batch in batches for point in batch)
    for a, b in combinations(rows, 2):
        assert (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 > spread.radius_squared - 1e-6


def test_every_member_does_what_its_entry_says(arm):
    result = search(arm, "map-elites", 1, 2000, cells=10)
    assert len(result.repertoire) == round(100 * result.figures["coverage"]) > 60
    assert result.repertoire[0].objective == result.objective
    for elite in result.repertoire:
        behavior, objective, *_ = arm.evaluate(elite.individual)
        assert (*behavior, objective) == (*elite.behavior, elite.objective)
    assert result.record()["qd_score"] == pytest.approx(sum(e.objective for e in result.repertoire))
    assert result.figures["qd_score"] > search(arm, "random", 1, 2000, cells=10).figures["qd_score"]


def test_a_comparisons_results_fetch_their_bulk_when_asked(arm):
    result = compare(arm, ["map-elites", "random"], 1, evaluations=300).results["random"][0]
    assert "behaviors" not in vars(result)
    alone = search(arm, "random", 1, 300)
    assert np.array_equal(pickle.loads(pickle.dumps(result)).behaviors, alone.behaviors)
    assert [e.objective for e in result.repertoire] == [e.objective for e in alone.repertoire]


def test_show_draws_the_repertoire_and_exports_a_member(cli, refused, arm):
    Path("arm.py").write_text(ARM)
    cli("run", "arm.py", "--method", "map-elites", "--evaluations", 300, "--out", "arm")
    assert "repertoire.png" in cli("show", "arm", "--task", "arm.py")[1]
    assert ", as recorded" in cli("show", "arm", "--task", "arm.py", "--member", 7)[1]
    row = Path("arm/repertoire.csv").read_text().splitlines()[7].split(",")
    assert arm.evaluate(Vector.load("arm/member-7/champion.json")).objective == float(row[1])
    assert "members" in refused("show", "arm", "--task", "arm.py", "--member", 10**6)


def test_the_objective_finds_a_vector():
    def evaluate(vector):
        assert type(vector) is np.ndarray and np.abs(vector).max() <= 1
        miss = np.abs(vector - 0.4).max()
        return Outcome(vector[0], -miss, miss < 0.01)

    result = search(Task(evaluate, parameters=8), "objective", 1)
    assert result.solved and np.allclose(result.champion, 0.4, atol=0.01)
    assert search(Task(evaluate, parameters=8, noisy=False), start=[[0.4] * 8]).evaluations == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"parameters": 2, "behavior": {"x": (1, 0)}}, "the lower first"),
        ({"parameters": 2, "behavior": ["x", "y"]}, "has 1 numbers, but the task names 2"),
        ({"parameters": 2, "inputs": 1, "outputs": 1}, "one thing"),
        ({"inputs": ["a", "a"], "outputs": 1}, "a name twice"),
        ({"inputs": "ab", "outputs": 1}, "a list of names"),
    ],
)
def test_a_task_that_contradicts_itself_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        search(Task(lambda individual: Outcome(0, 0), **arguments), evaluations=5)
