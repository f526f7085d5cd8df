"""What a run reports of its repertoire, and going on from one."""

from pathlib import Path

import numpy as np
import pytest

from neat_novelty import InputError, Outcome, Outcomes, Task, search
from neat_novelty.plots import new_figure
from neat_novelty.plots.behaviors import draw_behaviors
from neat_novelty.result import Elite
from neat_novelty.runner.figures import gallery_figure, history_figure
from neat_novelty.scoring.repertoire import Spread, choose_gallery

SQUARE = {"a": (-1, 1), "b": (-1, 1)}
FILE = """
from neat_novelty import Outcome, Task
def evaluate(v):
    return Outcome(v[:2], 1 - v[2] ** 2)
task = Task(evaluate, parameters=3, behavior={"a": (-1, 1), "b": (-1, 1)}, has_goal=False)
"""


def make_task(evaluate, **more):
    return Task(evaluate, **{"parameters": 3, "behavior": SQUARE, "has_goal": False} | more)


@pytest.mark.parametrize(("shift", "figure"), [(1, "qd_score"), (-1, "mean_member")])
def test_each_generation_has_its_figures_and_a_negative_objective_no_qd_score(shift, figure):
    def check(so_far):
        objectives = [elite.objective for elite in so_far.repertoire]
        by_hand = {"qd_score": sum(objectives), "mean_member": np.mean(objectives)}[figure]
        wanted = {"coverage": len(objectives) / 100, figure: pytest.approx(by_hand)}
        assert so_far.figures == wanted == {name: so_far.history[-1][name] for name in wanted}
        seen.append(so_far.generations)

    seen = []
    task = make_task(lambda v: Outcome(v[:2], shift - v[2] ** 2))
    result = search(task, "map-elites", 1, 500, cells=10, on_generation=check)
    assert seen == list(range(1, result.generations + 1))
    labels = [axes.get_ylabel() for axes in history_figure(task, result).axes]
    assert labels == ["objective", "coverage", "QD-score" if shift > 0 else "members' mean"]


@pytest.mark.parametrize("declared", [True, None])
def test_a_noisy_repertoire_reports_no_luck(declared):
    """True behaviours fill 4% of the map, and every true objective is 0."""
    hidden = np.random.default_rng(0)
    calls = []

    def evaluate(v, rng=hidden):
        calls.append(1)
        return Outcome(0.2 * v[:2] + rng.normal(0, 0.4, 2), rng.normal())

    task = make_task(evaluate if declared else lambda v: evaluate(v), noisy=declared)
    result = search(task, "map-elites", 1, 10_000)
    assert len(calls) == result.used <= 10_000 and len(result.repertoire) > 30
    # The members share their 20 seeds, so this is three standard errors. Luck would give about 2.
    assert abs(np.mean([elite.objective for elite in result.repertoire])) < 0.67
    assert np.abs([elite.behavior for elite in result.repertoire]).max() < 0.6
    assert not result.figures and not any("coverage" in entry for entry in result.history)


def test_a_noisy_run_has_a_coverage_where_fresh_trials_bear_it_out():
    task = make_task(lambda v, rng: Outcome(0.49 * v[:2], 3 + rng.normal()), noisy=True)
    figures = search(task, "map-elites", 1, 4_000, cells=4).figures
    assert figures == {"coverage": 4 / 16, "qd_score": pytest.approx(4 * 3, abs=1)}


@pytest.mark.parametrize("seed", range(4))
def test_retrials_leave_enough_to_measure_every_member_of_a_small_grid(seed):
    task = make_task(lambda v, rng: Outcome(v[:2], 3 + v[2] + rng.normal()), noisy=True)
    assert search(task, "map-elites", seed, 3_000, cells=3).figures["coverage"] == 1


def test_a_noisy_run_that_asked_for_no_map_spends_nothing_on_one():
    task = make_task(lambda v, rng: Outcome(v[:2], rng.normal()), noisy=True, behavior=())
    assert search(task, "objective", 1, 500).repertoire == []


def test_a_noisy_run_with_a_larger_budget_is_the_run_that_it_would_have_been(cli):
    noisy = FILE.replace("(v):", "(v, rng):").replace("1 - v", "rng.random() - v")
    Path("t.py").write_text(noisy.replace("has_goal", "noisy=True, has_goal"))
    run = ("run", "t.py", "--method", "map-elites", "--seed", 1)
    cli(*run, "--evaluations", 6_000, "--out", "short")
    cli(*run, "--evaluations", 8_000, "--out", "long")
    cli("resume", "short", "--task", "t.py", "--evaluations", 8_000)
    assert Path("short/repertoire.csv").read_text() == Path("long/repertoire.csv").read_text()


@pytest.mark.parametrize("cells", [(5, 9), [5, 9], "5x9", "5, 9"])
def test_cells_for_each_axis_fit_a_behaviour_that_counts(cells):
    def evaluate(v):
        return Outcome([(v[:4] > 0).sum(), (v[4:] > 0).sum()], -abs(v).sum())

    task = make_task(evaluate, parameters=12, behavior={"legs": (0, 4), "arms": (0, 8)})
    result = search(task, "map-elites", 1, 5_000, cells=cells)
    assert len(result.repertoire) == 45 and result.figures["coverage"] == 1


@pytest.mark.parametrize("cells", [(5, 9, 2), (0, 5), "many", 2.5, (2_000, 2_000), ()])
def test_cells_that_do_not_fit_are_refused(cells):
    with pytest.raises(InputError, match="cells"):
        search(make_task(lambda v: 1 / 0), cells=cells)


@pytest.mark.parametrize("method", ["map-elites", "novelty"])
def test_a_search_that_starts_from_a_whole_repertoire_keeps_all_of_it(method):
    task = make_task(lambda v: Outcome(v[:2], 1 - v[2] ** 2), noisy=False)
    first = search(task, "map-elites", 1, 1_000, pop_size=30)
    second = search(
        task, method, 2, len(first.repertoire) + 60, start=first.repertoire, pop_size=30
    )
    assert len(first.repertoire) > 300 and second.generations > 10
    assert all(second.figures[name] >= first.figures[name] for name in first.figures)
    with pytest.raises(InputError, match="Raise evaluations"):
        search(task, method, 2, 100, start=first.repertoire)


def test_the_command_line_starts_from_a_repertoire_and_draws_a_gallery(cli):
    Path("t.py").write_text(FILE)
    run = ("run", "t.py", "--method", "map-elites", "--evaluations", 900, "--seed")
    cli(*run, 1, "--out", "a")
    assert cli(*run, 2, "--out", "b", "--start", "a/repertoire.csv")[0] == 0
    first, second = (Path(f, "repertoire.csv").read_text().splitlines() for f in "ab")
    assert len(second) > len(first) > 200
    assert "gallery.png" in cli("show", "b", "--task", "t.py")[1]


def test_a_gallery_has_the_best_and_then_good_members_that_are_far_apart():
    rows = [(0, 9), (0.1, 8), (5, 7), (2.4, 6), (99, 1), (98, 1), (97, 0), (96, 0)]
    assert choose_gallery([Elite(None, np.array([x]), y, 0) for x, y in rows], 3) == [0, 2, 3]
    drawn = []
    task = make_task(lambda v: Outcome(v[:2], v[2]), draw=lambda axes, v: drawn.append(v[2]))
    result = search(task, "map-elites", 1, 500)
    assert len(gallery_figure(task, result).axes) == 8
    ties_with_the_best = drawn.count(drawn[0]) - 1
    assert len(set(drawn)) + ties_with_the_best == 8
    assert drawn[0] == result.objective


def test_draw_gets_the_settings_that_it_names():
    drawn = []

    def draw(axes, v, steps=20):
        drawn.append(steps)

    task = make_task(lambda v, steps=20, other=1: Outcome(v[:2], 0), draw=draw)
    search(task, "random", 1, 50, steps=5).plot("run.png")
    assert drawn == [5]


def test_thinning_ends_where_rounding_is_larger_than_the_gaps():
    rng = np.random.default_rng(0)
    corners = rng.integers(2, size=(3_000, 4)) + 1e-9 * rng.random((3_000, 4))
    spread = Spread(100, None)
    flags = np.ones(3_000, bool)
    spread.offer(list(corners), [0] * 3_000, Outcomes(corners, rng.random(3_000), flags, flags))
    assert 16 <= len(spread.members) <= 100


def test_a_long_behaviour_is_drawn_on_the_plane_in_which_it_varies():
    rng = np.random.default_rng(0)
    flat = rng.normal(size=(40, 2))
    rotation, _ = np.linalg.qr(rng.normal(size=(256, 2)))
    axes = new_figure(4, 4).subplots()
    draw_behaviors(axes, flat @ rotation.T + 7)
    points = axes.lines[0].get_xydata()
    gaps = [np.linalg.norm(rows[:, None] - rows, axis=2) for rows in (points, flat)]
    assert gaps[0] == pytest.approx(gaps[1])
