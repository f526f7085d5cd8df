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
from neat_novelty.engine.plan import make_plan

pytestmark = pytest.mark.filterwarnings("error")
NEVER, BUDGET = math.inf, 10_000
TASK, PLAN = make_plan(Task(print, 1, 1), seed=0, evaluations=BUDGET)
EARLY, LATE = list(range(200, 1400, 100)), list(range(5000, 6200, 100))
UNSOLVED = [NEVER] * 12


def compared(samples):
    return Comparison(samples, design=None)


def arm(name, waits, objectives=None, sizes=None, **plan):
    """A run for each wait. A generation is 100 evaluations."""
    plan = replace(PLAN, **{"method": name} | plan)
    runs = []
    for seed, wait in enumerate(waits):
        used, solved = int(min(wait, BUDGET)), wait < NEVER
        fields = dict.fromkeys(Result.__dataclass_fields__)
        fields |= {"seed": seed, "solved": solved, "evaluations": used, "seconds": 1.0}
        fields |= {"solved_in": math.ceil(used / 100) if solved else None, "figures": {}}
        fields["objective"] = objectives[seed] if objectives else 0.0
        fields["champion"] = SimpleNamespace(size={"connections": sizes[seed] if sizes else 3})
        runs.append(Result(**fields))
    return Sample(name, "", TASK, plan, runs)


def said(*samples):
    return " ".join(compared(list(samples)).verdict)


def row(comparison, label):
    return next(r[1:] for r in tables.summary_table(comparison) if r[0].strip() == label)


def test_solving_more_runs():
    verdict = said(arm("novelty", EARLY), arm("objective", UNSOLVED), arm("random", UNSOLVED))
    assert (
        "novelty solved more runs than objective and random (out of 12: 12 against 0 and 0)"
        in verdict
    )
    assert "no clear difference between objective and random" in verdict
    assert "task, objective did no better than random" in verdict


def test_solving_sooner():
    assert said(arm("random", LATE), arm("novelty", EARLY)) == (
        "novelty found solutions sooner than random (median evaluations: 750 against 5,550)."
    )


def test_losing_to_random_is_no_better_than_random():
    verdict = said(arm("novelty", LATE), arm("random", EARLY))
    assert "random found solutions sooner than novelty" in verdict
    assert "novelty did no better than random" in verdict


def test_28_and_26_of_30_beside_randoms_29_show_nothing():
    counts = {"novelty": 28, "objective": 26, "random": 29}
    arms = [arm(name, [*np.linspace(200, 9000, n), *UNSOLVED][:30]) for name, n in counts.items()]
    assert "no clear difference between novelty, objective and random" in said(*arms)
    assert "novelty and objective did no better than random" in said(*arms)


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
    assert "9 runs of objective ended early, unsolved: raise" in said(arm("novelty", LATE), dying)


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


def test_a_higher_objective_without_more_solutions_is_no_better_than_random():
    trapped = arm("objective", UNSOLVED, objectives=LATE)
    verdict = said(trapped, arm("random", [900, *UNSOLVED[1:]], objectives=EARLY))
    assert "objective reached a higher objective than random" in verdict
    assert "At solving the task, objective did no better than random" in verdict


def test_size_counts_solutions_only():
    small = arm("novelty", LATE + UNSOLVED, sizes=[5] * 12 + [99] * 12)
    large = arm("random", LATE + UNSOLVED, sizes=[9] * 12 + [1] * 12)
    verdict = said(small, large)
    assert "novelty gave smaller solutions than random (median connections: 5 against 9)" in verdict
    assert "no better than random" in verdict


def test_a_missing_control_is_pointed_out():
    assert "Random selection was not run" in said(arm("novelty", EARLY), arm("objective", LATE))


def test_an_arm_is_held_to_the_control_with_its_own_encoding():
    arms = [
        arm(f"{encoding}/{method}", waits, method=method, encoding=encoding)
        for encoding, waits in (("ft-neat", LATE), ("hyperneat", EARLY))
        for method in ("random", "objective")
    ]
    assert "ft-neat/objective and hyperneat/objective did no better" in said(*arms)


def test_more_pairs_need_stronger_evidence():
    pair = [arm("novelty", EARLY[:5]), arm("objective", LATE[:5])]
    assert "sooner" in said(*pair)
    assert "sooner" not in said(*pair, arm("random", LATE[:5]))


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
