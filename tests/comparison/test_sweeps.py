"""Sweeps, many arms, and repertoires on one scale."""

import csv
import math
import re
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neat_novelty import InputError, Outcome, Task, compare
from neat_novelty.comparison import load_comparison, tables
from neat_novelty.comparison.figures import summary_figure
from neat_novelty.comparison.stats import median_interval
from neat_novelty.comparison.sweep_figure import sweep_figure
from neat_novelty.comparison.verdict import Kind
from tests.comparison.test_verdict import CLEAR_KINDS, NEVER, arm, claims_of, compared

SQUARE = {"a": (-1, 1), "b": (-1, 1)}
SMALL = {"evaluations": 200, "pop_size": 20, "cells": 5}
FILE = """
from neat_novelty import Outcome, Task
def evaluate(v, scale=1.0):
    return Outcome(v[:2], -scale * abs(v[2]), solved=abs(v[2]) < 0.01)
task = Task(evaluate, parameters=3, behavior={"a": (-1, 1), "b": (-1, 1)}, noisy=False)
"""


def costly(v):
    """A cost with a long tail, so that the worst member differs widely from run to run."""
    return Outcome(v[:2], -float(np.exp(4 * np.abs(v[2:]).sum())))


def task(evaluate=costly, **more):
    return Task(evaluate, parameters=4, behavior=SQUARE, noisy=False, **{"has_goal": False} | more)


def test_runs_that_stopped_at_a_solution_are_not_compared_by_coverage():
    quick = task(lambda v: Outcome(v[:2], 1 - abs(v[2]), abs(v[2]) < 0.02), has_goal=True)
    stopped, whole = (
        compare(quick, "objective,random", 2, by=by, **SMALL) for by in ("", "coverage")
    )
    assert "coverage, median" not in str(stopped) and "--keep-going" in str(stopped)
    assert {d.measure for d in stopped.differences}.isdisjoint({"coverage", "qd_score"})
    assert {run.used for runs in whole.results.values() for run in runs} == {200}
    assert [d.measure for d in whole.differences if d.main] == ["coverage"]


def test_a_sweep_from_the_command_line_gives_its_figures_and_reads_back(cli):
    Path("mine.py").write_text(FILE)
    vary = ("--vary", "k=1,5", "--vary", "scale=1,20", "--by", "QD-score", "--set", "cells=5")
    vary += ("--set", "qd_floor=-20")
    small = ("--runs", 2, "--evaluations", 120, "--set", "pop_size=20", "--workers", 1)
    status, output, _ = cli("compare", "mine.py", *vary, *small, "--out", "s")
    assert status == 0 and output.startswith(
        "No difference between 6 arms can be clear with fewer than 6"
    )
    rows = list(csv.DictReader(Path("s/runs.csv").read_text().splitlines()))
    # The control takes the task's setting, and not novelty's.
    assert [(row["method"], row["k"], row["scale"]) for row in rows[::2]] == [
        *(("novelty", k, scale) for k in "15" for scale in ("1", "20")),
        ("random", "", "1"),
        ("random", "", "20"),
    ]
    for name in "sweep", "coverage":
        assert Path(f"s/{name}.pdf").read_bytes().startswith(b"%PDF")
        assert "<svg" in Path(f"s/{name}.svg").read_text(encoding="utf-8")
    again = load_comparison("s", "mine.py")
    assert str(again).split("seconds")[0] in output and again.by == "qd_score"
    line = next(x for x in sweep_figure(again).axes[0].lines if x.get_label() == "scale=20")
    scores = [[float(r["qd_score"]) for r in rows if r["arm"] == f"k={k} scale=20"] for k in "15"]
    assert line.get_xydata() == pytest.approx(np.c_[[1, 5], np.median(scores, axis=1)])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"vary": {"k": [1]}}, "two or more"),
        ({"vary": {"k": 5}}, "two or more"),
        ({"vary": ["k"]}, "each setting's values"),
        ({"vary": {"kk": [1, 2]}}, "Did you mean 'k'"),
        ({"vary": {"k": [0, 1]}}, "k must be"),
        ({"vary": {"seed": [0, 1]}}, "cannot differ"),
        ({"vary": {"k": range(1, 10**6)}}, "limit of 64"),
        ({"vary": {"k": [1, 2]}, "methods": "map-elites"}, "no arm's method uses k"),
        ({"vary": {"k": [1, 2]}, "variants": {"a": {}}}, "not both"),
        ({"vary": {"method": ["novelty", "objective"]}}, "--methods"),
        ({"by": "coverag"}, "Did you mean 'coverage'"),
        ({"by": "solved"}, "no goal"),
        ({"by": "coverage", "vary": {"cells": [3, (3, 4)]}}, "one grid"),
    ],
)
def test_a_sweep_that_cannot_work_is_refused_before_it_runs(arguments, cause):
    with pytest.raises(InputError, match=cause):
        compare(task(lambda v: 1 / 0), **arguments)


def many(columns, name="arm {}"):
    """An arm for each column of objectives. The last is the control."""
    names = [*map(name.format, range(len(columns) - 1)), "random"]
    methods = ["novelty"] * (len(columns) - 1) + ["random"]
    arms = zip(names, columns, methods)
    return [arm(n, [NEVER] * len(values), list(values), method=m) for n, values, m in arms]


def test_many_arms_are_tested_against_the_control_and_against_the_best():
    comparison = compared(many([np.arange(8) + 10 * n for n in [*range(1, 13), 0]]))
    pairs = [(d.first, d.second, d.corrected_p) for d in comparison.differences]
    least = 2 / math.comb(16, 8)  # every run of one arm is ahead
    # The best could have been any of the twelve, so its tests count as all 66 pairs.
    assert pairs == [
        *((f"arm {n}", "random", pytest.approx(least * 12 / 0.4)) for n in range(12)),
        *(("arm 11", f"arm {n}", pytest.approx(least * 66 / 0.4)) for n in range(11)),
    ]
    names = [f"arm {n}" for n in range(12)]
    # Many arms are counted, as in 12 of 12, and their medians are given as a range.
    assert claims_of(comparison)[1:] == [
        (Kind.HIGHER, "objective", names, ["random"], [12, 12, 13.5, 123.5, 3.5]),
        (Kind.HIGHER, "objective", ["arm 11"], names[:11], [11, 11, 123.5, 13.5, 113.5]),
    ]
    assert len(tables.summary_table(comparison)) == 1 + 13
    assert "6 of 13 arms" in comparison.pictured_note


def test_a_range_of_medians_runs_from_the_lowest_to_the_highest_across_zero():
    comparison = compared(many([np.arange(8) + 10 * n for n in [*range(-9, 3), -10]]))
    assert claims_of(comparison)[1].numbers == [12, 12, -86.5, 23.5, -96.5]


def test_arms_with_controls_of_their_own_are_not_set_against_the_others():
    def variant_arm(variant, method, lowest):
        objectives = list(range(lowest, lowest + 9))
        sample = arm(f"{variant}/{method}", [NEVER] * 9, objectives, method=method)
        return replace(sample, variant=variant)

    arms = [
        variant_arm("n=1", "novelty", 10),
        variant_arm("n=1", "random", 0),
        variant_arm("n=2", "novelty", 110),
        variant_arm("n=2", "random", 100),
    ]
    comparison = compared(arms)
    claim = claims_of(comparison)[1]
    assert (claim.kind, claim.arms) == (Kind.HIGHER, ["n=1/novelty", "n=2/novelty"])
    # Listing the controls or their scores would suggest that n=1/novelty beat n=2/random.
    assert not claim.numbers
    assert "n=2/random" not in comparison.verdict[1]


def test_the_best_of_many_equal_arms_is_seldom_called_better():
    rng = np.random.default_rng(0)
    alarms = 0
    for _ in range(150):
        alarms += any(d.clear for d in compared(many(rng.random((9, 12)))).differences)
    assert alarms <= 0.05 * 150


@given(
    arms=st.integers(2, 14),
    runs=st.sampled_from([1, 3, 9]),
    gap=st.sampled_from([0, 0.5, 9]),
    name=st.sampled_from(["arm {}", "a long name, of a great many words, " * 2 + "{}"]),
    seed=st.integers(0, 99),
)
def test_a_verdict_is_short_and_claims_only_what_is_marked_clear(arms, runs, gap, name, seed):
    rng = np.random.default_rng(seed)
    scores = rng.random((arms, runs)) + gap * rng.random((arms, 1))
    waits = 1 + 12_000 * scores / scores.max()
    waits[waits >= 9000] = NEVER
    if seed % 2 == 0:  # in half of the cases, no run is solved
        waits[:] = NEVER
    samples = []
    for sample, arm_waits in zip(many(scores, name), waits):
        samples.append(replace(sample, runs=arm("", arm_waits, list(sample.objectives)).runs))
    comparison = compared(samples)
    verdict = comparison.verdict
    text = " ".join(verdict)
    assert 0 < len(re.findall(r"\.( |$)", text)) <= 5 and len(text.split()) <= 150
    assert len(set(verdict)) == len(verdict)
    clear = {(d.measure, d.leader, d.trailer) for d in comparison.differences if d.clear}
    for claim in claims_of(comparison):
        if claim.kind in CLEAR_KINDS:
            measure = "solved" if claim.kind is Kind.SOLVED_MORE else claim.measure
            assert clear >= set(product([measure], claim.arms, claim.others))


@pytest.mark.parametrize(("runs", "ends"), [(5, (1, 5)), (6, (1, 6)), (10, (2, 9)), (30, (10, 21))])
def test_the_medians_interval_is_that_of_the_sign_tests_tables(runs, ends):
    low, middle, high = median_interval(np.arange(runs, 0, -1))
    assert (low, high) == ends and middle == (runs + 1) / 2


def test_a_size_that_cannot_vary_has_no_row_test_or_panel():
    comparison = compare(task(), "objective,random", 2, **SMALL)
    assert "parameters" not in str(comparison) and "size" not in str(comparison)
    assert len(summary_figure(comparison).get_axes()) == 2
