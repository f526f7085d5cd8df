"""Tables and verdicts of made-up runs, whose right reading is known."""

import math
from dataclasses import replace
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neat_novelty import Result, Task
from neat_novelty.comparison import Comparison, tables
from neat_novelty.comparison.sample import Sample
from neat_novelty.runner.planning import make_plan

pytestmark = pytest.mark.filterwarnings("error")
NEVER, BUDGET = math.inf, 10_000
TASK, PLAN = make_plan(Task(print, 1, 1, behavior={"x": (0, 1)}), seed=0, evaluations=BUDGET)
EARLY, LATE = list(range(200, 1400, 100)), list(range(5000, 6200, 100))
UNSOLVED = [NEVER] * 12


def compared(samples, by=""):
    return Comparison(samples, SimpleNamespace(by=by, vary={}))


def arm(name, waits, objectives=None, sizes=None, figures=None, **plan):
    """A run for each wait. A generation is 100 evaluations."""
    plan = replace(PLAN, **{"method": name} | plan)
    runs = []
    for seed, wait in enumerate(waits):
        used, solved = int(min(wait, BUDGET)), wait < NEVER
        fields = dict.fromkeys(Result.__dataclass_fields__)
        fields |= {"seed": seed, "solved": solved, "evaluations": used, "seconds": 1.0}
        fields |= {"solved_in": math.ceil(used / 100) if solved else None, "remarks": []}
        fields["figures"] = {key: values[seed] for key, values in (figures or {}).items()}
        fields["objective"] = objectives[seed] if objectives else 0.0
        fields["champion"] = SimpleNamespace(size={"connections": sizes[seed] if sizes else 3})
        runs.append(Result(**fields))
    return Sample(name, "", TASK, plan, runs)


def said(*samples):
    return " ".join(compared(list(samples)).verdict)


def row(comparison, label):
    return next(r[1:] for r in tables.summary_table(comparison) if r[0].strip() == label)


def test_five_of_five_against_none_is_clear_with_three_arms():
    none = UNSOLVED[:5]
    assert compared(
        [arm("novelty", LATE[:5]), arm("objective", none), arm("random", none)]
    ).verdict == [
        "novelty did better at solving the task than objective and random (solved, of 5: 5 against "
        "0 and 0).",
        "It remains open whether objective can beat random selection at solving the task.",
    ]
    verdict = said(arm("novelty", LATE[:5]), arm("objective", LATE[:5]), arm("random", none))
    assert "novelty and objective did better at solving the task than random" in verdict


def test_each_pair_has_one_main_test_which_the_others_do_not_weaken():
    arms = [arm("novelty", EARLY[:5]), arm("objective", LATE[:5]), arm("random", UNSOLVED[:5])]
    main = [d for d in compared(arms).differences if d.main]
    assert [d.measure for d in main] == ["evaluations"] * 3
    assert [d.p for d in main] == pytest.approx([2 / 252] * 3)
    assert [d.corrected_p for d in main] == pytest.approx([3 * 2 / 252 / 0.8] * 3)


def test_a_lead_that_is_not_clear_is_called_that_with_the_runs_that_would_settle_it():
    def verdict(times):
        waits = {"novelty": [*EARLY[:3], NEVER, NEVER], "random": UNSOLVED[:5]}
        return said(*(arm(name, runs * times) for name, runs in waits.items()))

    assert verdict(1) == (
        "At solving the task, novelty is ahead of random (solved, of 5: 3 against 0), but not "
        "clearly: about 15 runs each would settle a real gap of that size."
    )
    assert verdict(3).startswith("novelty solved more runs than random")


def test_an_arm_whose_solutions_all_came_later_is_not_called_sooner():
    for solved in range(1, 13):
        late, early = arm("novelty", LATE), arm("random", (EARLY[:solved] + UNSOLVED)[:12])
        assert "novelty found solutions sooner" not in said(late, early)
    verdict = said(late, arm("random", [200, *UNSOLVED[1:]]))
    assert "novelty solved more runs than random (solved, of 12: 12 against 1; median" in verdict


def test_one_more_solved_run_is_not_called_solving_more():
    verdict = said(arm("novelty", EARLY), arm("random", [*LATE[1:], NEVER]))
    assert verdict.startswith("novelty did better at solving the task than random")


def test_blend_is_suggested_when_novelty_alone_loses():
    assert "blend" in said(arm("novelty", LATE), arm("objective", EARLY))
    assert "blend" not in said(arm("novelty", EARLY), arm("objective", LATE))
    assert "Try" not in said(arm("novelty", LATE), arm("blend", EARLY))


def test_without_a_goal_the_verdict_covers_the_repertoire():
    walking = Task(print, 1, 1, behavior={"x": (0, 1)}, has_goal=False)
    wide = arm("novelty", UNSOLVED, figures={"coverage": LATE, "qd_score": EARLY[3:] + LATE[:3]})
    narrow = arm("random", UNSOLVED, figures={"coverage": EARLY, "qd_score": EARLY})
    comparison = compared([replace(sample, task=walking) for sample in (wide, narrow)])
    assert row(comparison, "coverage, median") == ["5,550", "750"]
    assert (
        "novelty reached a higher coverage than random (median: 5,550 against 750)."
        in comparison.verdict
    )
    assert "QD-score" not in " ".join(comparison.verdict)
    assert "By QD-score, novelty is ahead" in compared(comparison.samples, "qd_score").verdict[0]


def test_repertoires_are_compared_only_by_one_ruler():
    def tested(**variant):
        task = Task(lambda network: (), 1, 1, behavior={"x": (0, 1)})
        plans = [make_plan(task, settings=settings)[1] for settings in ({}, variant)]
        arms = [arm(n, UNSOLVED, figures={"coverage": LATE, "qd_score": LATE}) for n in "ab"]
        found = compared([replace(a, plan=plan) for a, plan in zip(arms, plans)]).differences
        return {d.measure for d in found} - {"objective", "size"}

    assert tested() == tested(pop_size=9) == {"coverage", "qd_score"}
    assert not tested(cells=3)


def test_coverage_is_not_tested_where_runs_stopped_at_a_solution():
    def verdict(**plan):
        quick = arm("novelty", EARLY, figures={"coverage": EARLY}, **plan)
        return said(quick, arm("random", UNSOLVED, figures={"coverage": LATE}, **plan))

    assert "coverage" not in verdict()
    assert "random reached a higher coverage" in verdict(keep_going=True)


def test_solving_sooner():
    assert said(arm("random", LATE), arm("novelty", EARLY)) == (
        "novelty found solutions sooner than random (median evaluations: 750 against 5,550)."
    )


def test_losing_to_random():
    verdict = said(arm("novelty", LATE), arm("random", EARLY))
    assert "random found solutions sooner than novelty" in verdict
    assert "remains open" not in verdict


def test_28_and_26_of_30_beside_randoms_29_show_nothing():
    counts = {"novelty": 28, "objective": 26, "random": 29}
    arms = [arm(name, [*np.linspace(200, 9000, n), *UNSOLVED][:30]) for name, n in counts.items()]
    assert not any(d.clear for d in compared(arms).differences)
    assert "It remains open whether novelty or objective can beat random" in said(*arms)


def test_a_few_quick_solutions_do_not_flatter_an_arm_that_mostly_fails():
    comparison = compared([arm("objective", [150, 250, *UNSOLVED[2:]]), arm("novelty", LATE)])
    assert row(comparison, "mean of the solved runs") == ["200 (n=2)", "5,550"]
    assert row(comparison, "evaluations, median of all runs") == ["over 10,000", "5,550"]
    assert {d.leader for d in comparison.differences if d.clear} == {"novelty"}


def test_a_population_that_died_counts_as_unsolved_for_the_whole_budget():
    living = arm("objective", EARLY[:3] + UNSOLVED[3:])
    died = [replace(run, evaluations=150, note="raise elitism") for run in living.runs[3:]]
    dying = replace(living, runs=living.runs[:3] + died)
    found = [compared([arm("novelty", LATE), s]).differences for s in (living, dying)]
    assert found[0] == found[1]
    assert "9 runs ended early, unsolved." in said(arm("novelty", LATE), dying)


def test_solved_before_any_selection():
    verdict = said(arm("novelty", [3, 50, 100]), arm("random", [3, 50, 100]))
    assert "6 of the 6 runs were solved in the first generation, before any selection" in verdict
    assert "too easy" in verdict
    assert "first generation" not in said(arm("novelty", [101]), arm("random", [101]))


def test_without_solutions_the_objective_decides():
    arms = arm("novelty", UNSOLVED, objectives=LATE), arm("random", UNSOLVED, objectives=EARLY)
    assert said(*arms).startswith("No run solved the task")
    assert "novelty reached a higher objective than random (median: 5,550 against 750)" in said(
        *arms
    )
    walking = Task(print, 1, 1)
    walking.has_goal = False
    assert "solved" not in str(compared([replace(sample, task=walking) for sample in arms]))


def test_objectives_are_not_compared_where_runs_stopped_at_the_mark():
    def verdict(**plan):
        return said(arm("novelty", LATE, LATE, **plan), arm("random", LATE, EARLY, **plan))

    assert "higher objective" not in verdict()
    assert "novelty reached a higher objective" in verdict(keep_going=True)


def test_a_higher_objective_without_more_solutions_does_not_decide():
    trapped = arm("objective", UNSOLVED, objectives=LATE)
    verdict = said(trapped, arm("random", [900, *UNSOLVED[1:]], objectives=EARLY))
    assert "objective reached a higher objective than random" in verdict
    assert "objective is not clearly different from random" in verdict


def test_size_counts_solutions_only():
    small = arm("novelty", LATE + UNSOLVED, sizes=[5] * 12 + [99] * 12)
    large = arm("random", LATE + UNSOLVED, sizes=[9] * 12 + [1] * 12)
    verdict = said(small, large)
    assert "novelty gave smaller solutions than random (median connections: 5 against 9)" in verdict
    assert "not clearly different from random" in verdict


def test_a_missing_control_is_pointed_out():
    assert "Random selection was not run" in said(arm("novelty", EARLY), arm("objective", LATE))


def test_an_arm_is_held_to_the_control_with_its_own_encoding():
    arms = [
        arm(f"{encoding}/{method}", waits, method=method, encoding=encoding)
        for encoding, waits in (("ft-neat", LATE), ("hyperneat", EARLY))
        for method in ("random", "objective")
    ]
    assert "whether ft-neat/objective or hyperneat/objective can beat random" in said(*arms)


def test_more_pairs_need_stronger_evidence():
    pair = [arm("novelty", EARLY[:4]), arm("objective", LATE[:4])]
    assert "sooner" in said(*pair)
    assert "sooner" not in said(*pair, arm("random", LATE[:4]))


@pytest.mark.parametrize("runs", [2, 3, 4, 5])
def test_over_every_way_to_deal_out_few_runs_at_most_5_percent_show_a_difference(runs):
    waits, claims = set(EARLY[: 2 * runs]), []
    for hand in combinations(sorted(waits), runs):
        arms = [arm("novelty", hand), arm("random", sorted(waits - set(hand)))]
        claims.append(any(d.clear for d in compared(arms).differences))
    assert np.mean(claims) <= 0.05


a_run = st.tuples(st.sampled_from([1, 700, BUDGET, NEVER]), st.integers(-1, 1), st.integers(0, 1))


@given(
    st.integers(1, 4).flatmap(lambda n: st.lists(st.tuples(*[a_run] * n), min_size=1, max_size=3))
)
def test_degenerate_runs_give_no_nan_and_no_warning(data):
    names = ("novelty", "objective", "random")
    comparison = compared([arm(name, *zip(*runs)) for name, runs in zip(names, data)])
    assert not {"nan", "inf"} & set(str(comparison).replace("=", " ").split())
    assert all(0 < d.p <= d.corrected_p <= 1 for d in comparison.differences)
    assert comparison.verdict


@pytest.mark.parametrize("runs", [3, 6, 30])
def test_one_solved_run_against_none_is_not_called_a_lead(runs):
    none = [NEVER] * runs
    verdict = said(arm("objective", [900, *none[1:]]), arm("novelty", none))
    assert ("not clearly different" if runs > 3 else "can be clear with fewer than 4") in verdict
    assert "ahead" not in verdict and "blend" not in verdict


def test_leads_of_two_sizes_on_the_objective_read_well():
    scores = {"objective": [5, 7, 9, 11, 12], "novelty": [1, 2, 3, 4, 8], "random": [0, 1, 6, 8, 9]}
    verdict = said(*(arm(name, UNSOLVED[:5], values) for name, values in scores.items()))
    assert (
        "best objective, objective is ahead of novelty (median: 9 against 3), but not clearly"
        in verdict
    )
    assert "It remains open whether objective or novelty can beat random selection" in verdict


def test_a_slight_lead_over_one_arm_does_not_hide_a_wide_lead_over_another():
    scores = {
        "objective": [5, 7, 9, 11, 12],
        "blend": [4, 6, 8, 10, 13],
        "novelty": [1, 2, 3, 4, 8],
    }
    verdict = said(*(arm(name, UNSOLVED[:5], values) for name, values in scores.items()))
    assert "objective is ahead of novelty (median: 9 against 3), but not clearly" in verdict
    assert "objective is not clearly different from blend." in verdict
