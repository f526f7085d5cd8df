"""Tables and verdicts of made-up runs, whose right reading is known.

The tests check what a verdict claims and the numbers that it gives, and not how it words them.
"""

import math
import re
from dataclasses import replace
from itertools import combinations, product
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neat_novelty import Result, Task
from neat_novelty.comparison import Comparison, tables
from neat_novelty.comparison.measures import Sample
from neat_novelty.comparison.verdict import Kind, all_findings, format_finding
from neat_novelty.runner.planning import make_plan

pytestmark = pytest.mark.filterwarnings("error")
NEVER = math.inf
BUDGET = 10_000
TASK, PLAN = make_plan(Task(print, 1, 1, behavior={"x": (0, 1)}), seed=0, evaluations=BUDGET)
EARLY = list(range(200, 1400, 100))
LATE = list(range(5000, 6200, 100))
UNSOLVED = [NEVER] * 12
CLEAR_KINDS = (
    Kind.BETTER_AT_SOLVING,
    Kind.SOLVED_MORE,
    Kind.SOLVED_SOONER,
    Kind.HIGHER,
    Kind.SMALLER,
)


def compared(samples, by=""):
    return Comparison(samples, SimpleNamespace(by=by, vary={}))


def arm(name, waits, objectives=None, sizes=None, figures=None, **plan):
    """A run for each wait. A generation is 100 evaluations."""
    plan = replace(PLAN, **{"method": name} | plan)
    runs = []
    for seed, wait in enumerate(waits):
        used = int(min(wait, BUDGET))
        solved = wait < NEVER
        fields = dict.fromkeys(Result.__dataclass_fields__)
        fields |= {"seed": seed, "solved": solved, "evaluations": used, "seconds": 1.0}
        fields |= {"solved_in": math.ceil(used / 100) if solved else None, "remarks": []}
        fields["figures"] = {key: values[seed] for key, values in (figures or {}).items()}
        fields["objective"] = objectives[seed] if objectives else 0.0
        fields["champion"] = SimpleNamespace(size={"connections": sizes[seed] if sizes else 3})
        runs.append(Result(**fields))
    return Sample(name, "", TASK, plan, runs)


class Claim(NamedTuple):
    """A Claim is what one sentence of a verdict says, without its wording."""

    kind: Kind
    measure: str
    arms: list[str]
    others: list[str]
    numbers: list[float]  # as the sentence prints them, in order


def claims_of(comparison):
    """Return a Claim for each printed sentence, and check that a lone pair is named in order."""
    claims = []
    for finding in all_findings(comparison):
        sentence = format_finding(comparison, finding)
        if sentence not in comparison.verdict:
            continue
        arms = [sample.name for sample in finding.arms]
        others = [sample.name for sample in finding.others]
        if len(arms) == len(others) == 1:
            assert re.search(f"{re.escape(arms[0])} .* {re.escape(others[0])}", sentence)
        for name in arms + others:  # a name may have digits of its own
            sentence = sentence.replace(name, "")
        numbers = re.findall(r"-?\d+(?:\.\d+)?", sentence.replace(",", ""))
        numbers = [float(text) for text in numbers]
        claims.append(Claim(finding.kind, finding.measure.name, arms, others, numbers))
    return claims


def claims(*samples, by=""):
    return claims_of(compared(list(samples), by))


def kinds(*samples):
    return [claim.kind for claim in claims(*samples)]


def leads(comparison):
    """Return the (measure, leader, trailer) of every lead that the verdict calls clear."""
    found = set()
    for claim in claims_of(comparison):
        if claim.kind in CLEAR_KINDS:
            found.update(product([claim.measure], claim.arms, claim.others))
    return found


def row(comparison, label):
    return next(r[1:] for r in tables.summary_table(comparison) if r[0].strip() == label)


def test_five_of_five_against_none_is_clear_with_three_arms():
    none = UNSOLVED[:5]
    assert claims(arm("novelty", LATE[:5]), arm("objective", none), arm("random", none)) == [
        (Kind.BETTER_AT_SOLVING, "evaluations", ["novelty"], ["objective", "random"], [5, 5, 0, 0]),
        (Kind.MAY_NOT_BEAT_RANDOM, "evaluations", ["objective"], [], []),
    ]
    first, *_ = claims(arm("novelty", LATE[:5]), arm("objective", LATE[:5]), arm("random", none))
    assert first.kind is Kind.BETTER_AT_SOLVING
    assert (first.arms, first.others) == (["novelty", "objective"], ["random"])


def test_each_pair_has_one_main_test_which_the_others_do_not_weaken():
    arms = [arm("novelty", EARLY[:5]), arm("objective", LATE[:5]), arm("random", UNSOLVED[:5])]
    main = [d for d in compared(arms).differences if d.main]
    assert [d.measure for d in main] == ["evaluations"] * 3
    assert [d.p for d in main] == pytest.approx([2 / 252] * 3)
    assert [d.corrected_p for d in main] == pytest.approx([3 * 2 / 252 / 0.8] * 3)


def test_a_lead_that_is_not_clear_is_called_that_with_the_runs_that_would_settle_it():
    some = [*EARLY[:3], NEVER, NEVER]
    none = UNSOLVED[:5]
    # Of 5 runs, 3 were solved against 0, and 15 runs each would settle it.
    assert claims(arm("novelty", some), arm("random", none)) == [
        (Kind.UNCLEAR_LEAD, "evaluations", ["novelty"], ["random"], [5, 3, 0, 15])
    ]
    assert claims(arm("novelty", some * 3), arm("random", none * 3)) == [
        (Kind.SOLVED_MORE, "evaluations", ["novelty"], ["random"], [15, 9, 0])
    ]


def test_an_arm_whose_solutions_all_came_later_is_not_called_sooner():
    late = arm("novelty", LATE)
    for solved in range(1, 13):
        early = arm("random", (EARLY[:solved] + UNSOLVED)[:12])
        for claim in claims(late, early):
            assert (claim.kind, claim.arms) != (Kind.SOLVED_SOONER, ["novelty"])
    assert claims(late, arm("random", [200, *UNSOLVED[1:]])) == [
        (Kind.SOLVED_MORE, "evaluations", ["novelty"], ["random"], [12, 12, 1, 5550, BUDGET])
    ]


def test_one_more_solved_run_is_not_called_solving_more():
    [claim] = claims(arm("novelty", EARLY), arm("random", [*LATE[1:], NEVER]))
    assert (claim.kind, claim.arms) == (Kind.BETTER_AT_SOLVING, ["novelty"])


def test_blend_is_suggested_when_novelty_alone_loses():
    assert Kind.TRY_BLEND in kinds(arm("novelty", LATE), arm("objective", EARLY))
    assert Kind.TRY_BLEND not in kinds(arm("novelty", EARLY), arm("objective", LATE))
    assert Kind.TRY_BLEND not in kinds(arm("novelty", LATE), arm("blend", EARLY))


def test_without_a_goal_the_verdict_covers_the_repertoire():
    walking = Task(print, 1, 1, behavior={"x": (0, 1)}, has_goal=False)
    wide = arm("novelty", UNSOLVED, figures={"coverage": LATE, "qd_score": EARLY[3:] + LATE[:3]})
    narrow = arm("random", UNSOLVED, figures={"coverage": EARLY, "qd_score": EARLY})
    comparison = compared([replace(sample, task=walking) for sample in (wide, narrow)])
    assert row(comparison, "coverage, median") == ["5,550", "750"]
    assert (Kind.HIGHER, "coverage", ["novelty"], ["random"], [5550, 750]) in claims_of(comparison)
    assert "qd_score" not in [claim.measure for claim in claims_of(comparison)]
    first, *_ = claims(*comparison.samples, by="qd_score")
    assert (first.kind, first.measure, first.arms) == (Kind.UNCLEAR_LEAD, "qd_score", ["novelty"])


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
    def clear_leads(**plan):
        quick = arm("novelty", EARLY, figures={"coverage": EARLY}, **plan)
        return leads(compared([quick, arm("random", UNSOLVED, figures={"coverage": LATE}, **plan)]))

    assert clear_leads() == {("evaluations", "novelty", "random")}
    assert ("coverage", "random", "novelty") in clear_leads(keep_going=True)


def test_solving_sooner():
    assert claims(arm("random", LATE), arm("novelty", EARLY)) == [
        (Kind.SOLVED_SOONER, "evaluations", ["novelty"], ["random"], [750, 5550])
    ]


def test_losing_to_random():
    lead, advice = claims(arm("novelty", LATE), arm("random", EARLY))
    assert lead == (Kind.SOLVED_SOONER, "evaluations", ["random"], ["novelty"], [750, 5550])
    assert advice.kind is Kind.TRY_BLEND


def test_28_and_26_of_30_beside_randoms_29_show_nothing():
    counts = {"novelty": 28, "objective": 26, "random": 29}
    arms = [arm(name, [*np.linspace(200, 9000, n), *UNSOLVED][:30]) for name, n in counts.items()]
    assert not any(d.clear for d in compared(arms).differences)
    assert (Kind.MAY_NOT_BEAT_RANDOM, "evaluations", ["novelty", "objective"], [], []) in claims(
        *arms
    )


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
    assert (Kind.ENDED_EARLY, "evaluations", [], [], [9]) in claims(arm("novelty", LATE), dying)


def test_solved_before_any_selection():
    first, *_ = claims(arm("novelty", [3, 50, 100]), arm("random", [3, 50, 101]))
    assert (first.kind, first.numbers) == (Kind.TOO_EASY, [5, 6])
    assert Kind.TOO_EASY not in kinds(arm("novelty", [101]), arm("random", [101]))


def test_without_solutions_the_objective_decides():
    arms = arm("novelty", UNSOLVED, objectives=LATE), arm("random", UNSOLVED, objectives=EARLY)
    assert claims(*arms) == [
        (Kind.NONE_SOLVED, "objective", [], [], []),
        (Kind.HIGHER, "objective", ["novelty"], ["random"], [5550, 750]),
    ]
    walking = Task(print, 1, 1)
    walking.has_goal = False
    assert "solved" not in str(compared([replace(sample, task=walking) for sample in arms]))


def test_objectives_are_not_compared_where_runs_stopped_at_the_mark():
    def clear_leads(**plan):
        arms = [arm("novelty", LATE, LATE, **plan), arm("random", LATE, EARLY, **plan)]
        return leads(compared(arms))

    assert not clear_leads()
    assert clear_leads(keep_going=True) == {("objective", "novelty", "random")}


def test_a_higher_objective_without_more_solutions_does_not_decide():
    trapped = arm("objective", UNSOLVED, objectives=LATE)
    assert claims(trapped, arm("random", [900, *UNSOLVED[1:]], objectives=EARLY)) == [
        (Kind.NO_CLEAR_DIFFERENCE, "evaluations", ["objective"], ["random"], []),
        (Kind.HIGHER, "objective", ["objective"], ["random"], [5550, 750]),
    ]


def test_size_counts_solutions_only():
    small = arm("novelty", LATE + UNSOLVED, sizes=[5] * 12 + [99] * 12)
    large = arm("random", LATE + UNSOLVED, sizes=[9] * 12 + [1] * 12)
    assert claims(small, large) == [
        (Kind.NO_CLEAR_DIFFERENCE, "evaluations", ["novelty"], ["random"], []),
        (Kind.SMALLER, "size", ["novelty"], ["random"], [5, 9]),
    ]


def test_a_missing_control_is_pointed_out():
    assert Kind.NO_CONTROL in kinds(arm("novelty", EARLY), arm("objective", LATE))


def test_an_arm_is_held_to_the_control_with_its_own_encoding():
    arms = [
        arm(f"{encoding}/{method}", waits, method=method, encoding=encoding)
        for encoding, waits in (("ft-neat", LATE), ("hyperneat", EARLY))
        for method in ("random", "objective")
    ]
    doubtful = ["ft-neat/objective", "hyperneat/objective"]
    assert (Kind.MAY_NOT_BEAT_RANDOM, "evaluations", doubtful, [], []) in claims(*arms)


def test_more_pairs_need_stronger_evidence():
    pair = [arm("novelty", EARLY[:4]), arm("objective", LATE[:4])]
    assert Kind.SOLVED_SOONER in kinds(*pair)
    assert Kind.SOLVED_SOONER not in kinds(*pair, arm("random", LATE[:4]))


@pytest.mark.parametrize("runs", [2, 3, 4, 5])
def test_over_every_way_to_deal_out_few_runs_at_most_5_percent_show_a_difference(runs):
    waits = set(EARLY[: 2 * runs])
    alarms = []
    for hand in combinations(sorted(waits), runs):
        arms = [arm("novelty", hand), arm("random", sorted(waits - set(hand)))]
        alarms.append(any(d.clear for d in compared(arms).differences))
    assert np.mean(alarms) <= 0.05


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
    expected = Kind.NO_CLEAR_DIFFERENCE if runs > 3 else Kind.TOO_FEW_RUNS
    found = kinds(arm("objective", [900, *none[1:]]), arm("novelty", none))
    assert found == [expected, Kind.NO_CONTROL]


def test_too_few_runs_are_told_how_many_would_do():
    [claim] = claims(arm("novelty", EARLY[:3]), arm("random", LATE[:3]))
    assert (claim.kind, claim.numbers) == (Kind.TOO_FEW_RUNS, [2, 4, 3])  # arms, needed, made


def test_an_unclear_lead_is_told_apart_from_doubt_about_the_control():
    scores = {"objective": [5, 7, 9, 11, 12], "novelty": [1, 2, 3, 4, 8], "random": [0, 1, 6, 8, 9]}
    arms = [arm(name, UNSOLVED[:5], values) for name, values in scores.items()]
    _, lead, doubt, _ = claims(*arms)
    assert (lead.kind, lead.arms, lead.others) == (Kind.UNCLEAR_LEAD, ["objective"], ["novelty"])
    assert lead.numbers[:2] == [9, 3]
    assert (doubt.kind, doubt.arms) == (Kind.MAY_NOT_BEAT_RANDOM, ["objective", "novelty"])


def test_a_slight_lead_over_one_arm_does_not_hide_a_wide_lead_over_another():
    scores = {
        "objective": [5, 7, 9, 11, 12],
        "blend": [4, 6, 8, 10, 13],
        "novelty": [1, 2, 3, 4, 8],
    }
    arms = [arm(name, UNSOLVED[:5], values) for name, values in scores.items()]
    _, wide, slight, _ = claims(*arms)
    assert (wide.kind, wide.arms, wide.others) == (Kind.UNCLEAR_LEAD, ["objective"], ["novelty"])
    assert wide.numbers[:2] == [9, 3]
    assert slight == (Kind.NO_CLEAR_DIFFERENCE, "objective", ["objective"], ["blend"], [])


def test_the_table_of_tests_prints_corrected_p_under_that_name():
    comparison = compared([arm("novelty", EARLY[:5]), arm("random", LATE[:5])])
    headings, cells = tables.tests_table(comparison.differences)
    assert headings[0] == "corrected p"
    assert cells[1].startswith(f"{2 / 252 / 0.8:.3f}*")
