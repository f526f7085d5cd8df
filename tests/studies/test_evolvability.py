import json
from itertools import combinations, count
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neat_novelty import Outcome, Task, search
from neat_novelty.comparison import run_design
from neat_novelty.comparison.arms import make_arms
from neat_novelty.comparison.verdict import Kind
from neat_novelty.studies import as_study, make_probes
from neat_novelty.studies.evolvability import Evolvability, evolvability_design
from neat_novelty.studies.evolvability_probe import ProbeSettings, find_distinct
from tests.comparison.test_verdict import UNSOLVED, arm, claims_of

SMALL = (
    "--runs",
    2,
    "--evaluations",
    60,
    "--set",
    "pop_size=10",
    "--individuals",
    2,
    "--mutants",
    5,
)
TASK_FILE = """
from pathlib import Path
from neat_novelty import Outcome, Task

calls = []

def evaluate(network):
    calls.append(1)
    if len(calls) == int(Path("fail-at").read_text()):
        raise RuntimeError("the simulator fell over")
    x, y = network.activate([0.3])
    return Outcome((x, y), x - y)

task = Task(evaluate, 1, 2)
"""


def corner(network):
    x, y = network.activate([0.3])
    return Outcome((x, y), x - y)


def studied(task, methods="novelty", encodings=None, evaluations=60, runs=1, **probe):
    settings = {"pop_size": 10}
    arms = make_arms(task, methods, encodings, seed=3, evaluations=evaluations, settings=settings)
    design = evolvability_design(
        arms, runs, ProbeSettings(**{"individuals": 2, "mutants": 5} | probe)
    )
    return as_study(run_design(design, None, probes=make_probes(design.arms[0].plan)))


def rows(printed):
    return [json.loads(line) | {"seconds": 0, "folder": ""} for line in printed.splitlines()]


@pytest.fixture
def no_report(monkeypatch):
    monkeypatch.setattr("neat_novelty.comparison.report.write_report", lambda *args: args[-1])


def test_the_count_by_hand():
    # With a radius of 5: the second is 3 from the first. The third is exactly 5 from the first,
    # and being 4 from the second does not matter, as that was not kept. The fourth is 1 from the
    # third, the fifth repeats the first, and the sixth is far from all.
    points = np.array([(0, 0), (3, 0), (3, 4), (4, 4), (0, 0), (-9, 0)])
    assert find_distinct(points, 5) == [0, 2, 5]
    assert find_distinct(points, 0) == [0, 1, 2, 3, 5]
    assert find_distinct(points, 5, lambda a, b: abs(a[0] - b[0])) == [0, 5]


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1), st.integers(1, 6))
def test_those_kept_are_apart_and_each_other_is_near_an_earlier_one(points, radius):
    points = np.array(points)
    kept = find_distinct(points, radius)

    def near(a, b):
        return np.hypot(*points[a] - points[b]) < radius

    assert not any(near(a, b) for a, b in combinations(kept, 2))
    assert all(any(near(row, k) for k in kept if k <= row) for row in range(len(points)))


@pytest.mark.parametrize(("high", "expected"), [(10, 6), (20, 3), (60, 1)])
def test_behaviours_are_scaled_by_their_bounds(high, expected):
    calls = count()
    task = Task(lambda _: Outcome(next(calls) % 6 * 1.01, 0), 1, 1, behavior={"x": (0, high)})
    [row] = studied(task).records()
    assert row["evolvability"] == row["evolvability_at_0"] == expected


@pytest.mark.parametrize("other", [(0, 1), None])
def test_behaviours_beyond_a_bound_are_not_distinct(other):
    calls = count()
    bounds = {"x": (0, 1), "y": other}
    task = Task(lambda _: Outcome((5 + next(calls), 0), 0), 1, 1, behavior=bounds)
    assert studied(task, radius=0.1).records()[0]["evolvability"] == 1


def test_noise_is_not_evolvability():
    task = Task(lambda _, rng: Outcome(rng.random(2), 0), 1, 1, noisy=True)
    assert studied(task, evaluations=200, radius=0.001).records()[0]["evolvability"] == 1


def test_a_runs_figure_leaves_out_the_generation_before_selection():
    study = studied(Task(corner, 1, 2, noisy=False), evaluations=100, every=40, mutants=30)
    [run] = study.results["novelty"]
    [row] = study.records()
    assert [entry["evaluations"] // 10 * 10 for entry in run.probed] == [0, 40, 80, 100]
    later = [row[f"evolvability_at_{mark}"] for mark in (40, 80, 100)]
    assert row["evolvability"] == pytest.approx(np.mean(later)) != row["evolvability_at_0"]


@pytest.mark.parametrize(
    ("task", "method"),
    [
        (Task(corner, 1, 2), "novelty"),
        (Task(corner, 1, 2, behavior={"x": (0, 1), "y": (0, 1)}), "map-elites"),
        (Task(lambda vector: Outcome(vector[:2], vector[2]), parameters=3), "objective"),
        ("xor", "novelty"),
        ("grid-maze", "random"),
    ],
)
def test_measuring_changes_no_run_and_costs_no_budget(task, method):
    [run] = studied(task, method).results[method]
    alone = search(task, method, 3, 60, keep_going=True, pop_size=10)
    assert run.used == 60 and len(run.history) == len(alone.history)
    for entry, same in zip(run.history, alone.history):  # but for the floor of a comparison
        assert {**entry, "qd_score": 0, "mean_member": 0} == same | {
            "qd_score": 0,
            "mean_member": 0,
        }
    assert np.array_equal(run.behaviors, alone.behaviors)
    assert run.figures["evolvability"] >= 1


def test_a_fault_anywhere_resumes_to_the_same_study(cli, no_report):
    Path("mine.py").write_text(TASK_FILE)
    Path("fail-at").write_text("0")
    command = ("evolvability", "mine.py:task", *SMALL, "--methods", "novelty", "--json")
    whole = rows(cli(*command)[1])
    assert [(row["method"], row["seed"]) for row in whole] == [("novelty", 1), ("novelty", 2)]
    # After the pilot's 10 trials, the first run makes 60 of its own and 5 x 12 for measuring.
    for call in 15, 50, 128:
        Path("fail-at").write_text(str(call))
        assert cli(*command, "--out", call)[0] == 2
        Path("fail-at").write_text("0")
        if call == 50:  # one run's folder alone is measured too
            assert cli("resume", "50/1-novelty/seed-1", "--task", "mine.py:task")[0] == 0
        assert rows(cli("resume", call, "--task", "mine.py:task", "--json")[1]) == whole


def test_workers_and_a_raised_budget_give_the_same_study(cli, no_report):
    command = ("evolvability", "xor", *SMALL, "--every", 20, "--json")
    whole = rows(cli(*command)[1])
    assert cli(*command, "--evaluations", 45, "--out", "out")[0] == 0
    assert rows(cli("resume", "out", "--evaluations", 60, "--workers", 2, "--json")[1]) == whole


@pytest.mark.filterwarnings("error")
def test_the_command_gives_a_verdict_and_a_picture(cli):
    status, printed, _ = cli("evolvability", "xor", *SMALL, "--out", "out")
    assert status == 0
    assert "Verdict" in printed and "corrected p" in printed
    assert Path("out/evolvability.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("options", "cause"), [(("--mutants", 0), "--mutants"), (("--every", 1), "Raise --every")]
)
def test_bad_options_are_refused_before_any_folder_is_made(refused, options, cause):
    assert cause in refused("evolvability", "xor", *options)
    assert not list(Path().iterdir())


def test_the_verdict_rounds_as_the_table_does():
    arms = [
        arm("novelty", UNSOLVED, figures={"evolvability": [7.083] * 12}),
        arm("random", UNSOLVED, figures={"evolvability": [3] * 12}),
    ]
    study = Evolvability(arms, SimpleNamespace(by="", vary={}))
    assert claims_of(study) == [(Kind.HIGHER, "evolvability", ["novelty"], ["random"], [7.1, 3])]
