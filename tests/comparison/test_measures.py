"""What may decide a comparison: QD-score with its floor, and a task's own figures."""

import csv
import json
import math
import shutil
from pathlib import Path

import numpy as np
import pytest

from neat_novelty import InputError, Outcome, Task, compare
from neat_novelty.comparison import load_comparison
from neat_novelty.comparison.figures import repertoire_figure
from neat_novelty.comparison.sweep_figure import sweep_figure
from neat_novelty.runner.workers import jobs
from tests.comparison.test_comparison import SAMPLES, Page, no_report  # noqa: F401
from tests.comparison.test_verdict import leads, row

SMALL = {"evaluations": 100, "pop_size": 20, "cells": 3}
SMALL_OPTIONS = ("--evaluations", 100, "--set", "pop_size=20", "--set", "cells=3")
SHIFTS = {"high": {"shift": 1.0}, "low": {"shift": -1.0}}
NAME = "Held-out $R^2$ <b>"
FILE = f"""
from neat_novelty import Outcome, Task

def evaluate(v, shift=1.0):
    return Outcome(v[:2], shift - v[2] ** 2, solved=abs(v[2]) < 0.01)

class Measured(Task):
    def measure(self, champion):
        return {{{NAME!r}: float(champion[0]), "steady": 1.0, "k": float(champion[1])}}

square = {{"a": (-1, 1), "b": (-1, 1)}}
task = Measured(evaluate, parameters=3, behavior=square, noisy=False)
"""
DEFINED = {}
exec(FILE, DEFINED)
TASK = DEFINED["task"]


def every_run(comparison):
    return [run for runs in comparison.results.values() for run in runs]


def members(run):
    return np.array([elite.objective for elite in run.repertoire])


def table(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_one_arm_with_negative_members_gives_every_run_the_members_mean():
    comparison = compare(TASK, "random", 2, variants=SHIFTS, keep_going=True, **SMALL)
    assert members(comparison.results["high"][0]).min() > 0
    for run, record in zip(every_run(comparison), comparison.records()):
        assert record["mean_member"] == pytest.approx(members(run).mean())
        assert not {"qd_score", "qd_floor"} & {*record, *run.history[0]}
    means = [np.median([members(r).mean() for r in runs]) for runs in comparison.results.values()]
    assert list(map(float, row(comparison, "members' mean, median"))) == pytest.approx(means, 1e-3)
    tested = {difference.measure for difference in comparison.differences}
    assert "mean_member" in tested and "qd_score" not in tested
    assert "set qd_floor" in str(comparison)
    panel = repertoire_figure(comparison).axes[1]
    assert panel.get_ylabel() == "members' mean"
    assert [line.get_ydata()[-1] for line in panel.lines] == pytest.approx(means)


def test_the_members_mean_may_decide_where_none_is_negative():
    comparison = compare(TASK, "objective,random", 2, by="mean_member", **SMALL)
    assert [d.measure for d in comparison.differences if d.main] == ["mean_member"]


@pytest.mark.parametrize(("shift", "floor"), [(1.0, None), (-1.0, -1.001)])
def test_qd_score_counts_from_zero_or_from_the_floor_that_is_given(shift, floor):
    comparison = compare(TASK, "random", 2, by="qd_score", shift=shift, qd_floor=floor, **SMALL)
    for run, record in zip(every_run(comparison), comparison.records()):
        assert record["qd_floor"] == (floor or 0)
        above = members(run) - record["qd_floor"]
        assert record["qd_score"] == pytest.approx(above[above > 0].sum())


def test_qd_scores_from_different_floors_are_not_compared():
    floors = {"vary": {"qd_floor": [-5, 0]}, "keep_going": True}
    comparison = compare(TASK, "random", 2, **floors, **SMALL)
    assert "qd_score" not in {difference.measure for difference in comparison.differences}
    assert "QD-score," not in str(comparison) and "differ in qd_floor" in str(comparison)
    assert [record["qd_floor"] for record in comparison.records()] == [-5, -5, 0, 0]
    with pytest.raises(InputError, match="the same qd_floor"):
        compare(TASK, "random", 2, by="qd_score", **floors, **SMALL)


def test_by_qd_score_stops_after_the_first_run_with_a_negative_member():
    with pytest.raises(InputError, match=r"seed 1 .* qd_floor=N") as caught:
        compare(TASK, "random", 5, variants=SHIFTS, by="qd_score", **SMALL)
    assert [len(runs) for runs in caught.value.results.values()] == [1, 1]


@pytest.mark.parametrize("workers", [("--workers", 1), ("--workers", 2), ()])
def test_the_command_asks_for_a_floor_and_its_advice_works(
    cli,
    refused,
    no_report,  # noqa: F811
    monkeypatch,
    workers,
):
    monkeypatch.setattr(jobs, "usable_cores", lambda: 2)
    monkeypatch.setattr(jobs, "_WORTH_WORKERS", -math.inf)  # unasked, they start after one run
    Path("mine.py").write_text(FILE)
    command = ("compare", "mine.py:task", "--methods", "random", "--by", "qd_score", "--runs", 6)
    command += ("--variant", "high:shift=1", "--variant", "low:shift=-1", *SMALL_OPTIONS)
    error = refused(*command, *workers, "--out", "first")
    assert "--set qd_floor=N" in error and "new folder" in error and "resume" not in error
    finished = list(Path("first").glob("2-low/*/result.json"))
    assert len(finished) == 1
    assert refused("resume", "first", "--task", "mine.py:task") == error
    assert list(Path("first").glob("2-low/*/result.json")) == finished
    assert cli(*command, "--workers", 1, "--set", "qd_floor=-2", "--out", "second")[0] == 0


@pytest.fixture
def old_comparison():
    """Copy a comparison that took its floor from its runs, and return the rows that it gave."""
    shutil.copytree(SAMPLES / "runs-v3" / "own-comparison", "old")
    shutil.copy(SAMPLES / "runs-v3" / "own.py", ".")
    return table("old/runs.csv")


def test_a_stored_comparison_keeps_its_floor_as_its_budget_is_raised(cli, old_comparison):
    floor = float(old_comparison[0]["qd_floor"])
    for budget in 160, 600:
        assert cli("resume", "old", "--task", "own.py:steady", "--evaluations", budget)[0] == 0
        comparison = load_comparison("old", "own.py:steady")
        for run, written in zip(every_run(comparison), table("old/runs.csv")):
            by_hand = (members(run) - floor).clip(min=0).sum()
            assert float(written["qd_floor"]) == floor and run.used == budget
            assert float(written["qd_score"]) == run.figures["qd_score"] == pytest.approx(by_hand)
            assert all("qd_score" in entry for entry in run.history)
    assert min(members(run).min() for run in every_run(comparison)) != floor
    assert json.loads(Path("old/comparison.json").read_text())["version"] > 3


def test_an_unfinished_stored_comparison_ends_with_the_floor_that_it_would_have_had(
    cli, old_comparison
):
    shutil.rmtree("old/2-random/seed-2")
    assert cli("resume", "old", "--task", "own.py:steady")[0] == 0
    runs = every_run(load_comparison("old", "own.py:steady"))
    floors = {float(written["qd_floor"]) for written in table("old/runs.csv")}
    assert floors == {min(members(run).min() for run in runs)}


def test_a_tasks_own_figures_are_given_over_all_runs():
    comparison = compare(TASK, "random", 7, **SMALL)
    runs = comparison.results["random"]
    assert 0 < sum(run.solved for run in runs) < 7
    [cell] = row(comparison, f"champions' {NAME}, median")
    assert float(cell) == pytest.approx(np.median([run.champion[0] for run in runs]), 1e-3)
    assert row(comparison, "champions' steady, median") == ["1"]


def test_the_larger_of_a_tasks_own_figure_wins_against_the_objective():
    class Contrary(Task):
        def measure(self, champion):
            return {"Test accuracy": -float(champion.sum())}

    task = Contrary(lambda v: Outcome(v, v.sum(), solved=True), parameters=8, noisy=False)
    comparison = compare(task, "objective,random", 5, 1, 300, by="Test accuracy", pop_size=20)
    assert {run.used for run in every_run(comparison)} == {300}
    assert ("Test accuracy", "random", "objective") in leads(comparison)


@pytest.mark.filterwarnings("error")
def test_a_sweep_by_a_tasks_own_figure_is_written_resumed_and_shown(cli):
    Path("mine.py").write_text(FILE)
    command = ("compare", "mine.py:task", "--vary", "k=1,5", "--by", NAME, "--runs", 3)
    assert cli(*command, *SMALL_OPTIONS, "--workers", 1, "--out", "s")[0] == 0
    again = ("s", "--task", "mine.py:task")
    assert cli("resume", *again, "--evaluations", 140, "--workers", 1)[0] == 0
    assert f"champions' {NAME}, median" in cli("show", *again)[1]
    page = Page(Path("s/report.html"))
    assert f"{NAME}\n(main test)" in page.text and "b" not in {tag for tag, _ in page.tags}

    comparison = load_comparison("s", "mine.py:task")
    rows = table("s/runs.csv")
    assert [written["k"] for written in rows[::3]] == ["1", "5", ""]
    for run, written in zip(every_run(comparison), rows):
        assert [float(written[NAME]), float(written["k (figure)"])] == list(run.champion[:2])
    medians = [np.median([r.champion[0] for r in comparison.results[f"k={k}"]]) for k in "15"]
    assert list(sweep_figure(comparison).axes[0].lines[0].get_ydata()) == medians


def test_a_built_in_tasks_figure_may_decide():
    comparison = compare("ant-santa-fe", "objective,random", 2, 1, 40, by="steps", pop_size=20)
    assert [d.measure for d in comparison.differences if d.main] == ["steps"]


def test_an_unknown_figure_is_refused_after_one_run_with_those_that_exist():
    with pytest.raises(InputError, match=r"Did you mean 'steady'.*Held-out.*coverage") as caught:
        compare(TASK, by="Steady", **SMALL)
    assert [len(runs) for runs in caught.value.results.values()] == [1, 0, 0]


def test_a_figure_that_is_named_like_a_built_in_measure_is_not_taken_for_it():
    class Sized(Task):
        def measure(self, champion):
            return {"Size": 1.0}

    with pytest.raises(InputError, match="'Size' cannot be told from"):
        compare(Sized(DEFINED["evaluate"], parameters=3), by="Size", evaluations=20, pop_size=10)
