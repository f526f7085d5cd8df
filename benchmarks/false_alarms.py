"""How often does `compare` claim a difference between random selection and random selection?

Each comparison's arms are real runs on seeds of their own, so every claim is a false alarm.
"""

import argparse
import random
from dataclasses import replace
from typing import NamedTuple

from neat_novelty import Network, Outcome, Task, compare
from neat_novelty.comparison.arms import Arm
from neat_novelty.comparison.design import Design
from neat_novelty.comparison.measures import Sample
from neat_novelty.comparison.summary import Summary

ARMS = 3  # the fewest arms that a comparison takes runs for
RUNS = 10  # set aside for each arm, even if it uses fewer
SHUFFLES = 10
# Each design is the number of arms, the runs of each, and whether the task has a goal.
DESIGNS = (
    (3, 10, True),
    (2, 10, True),
    (3, 5, True),
    (3, 10, False),
    (7, 10, True),
    (13, 10, False),
)


class Alarms(NamedTuple):
    comparisons: int
    by_any_test: int  # the comparisons that claim a difference
    by_main_test: int


def evaluate(network: Network) -> Outcome:
    """Score a network by how near it comes to a corner, which only some runs reach."""
    x, y = network.activate([0.3])
    return Outcome((x, y), x - y, solved=x - y > 0.99)


def count_alarms(pool: Sample, arms: int, runs: int, has_goal: bool) -> Alarms:
    """Deal the pool's runs out in order into comparisons, and count those that claim a gap."""
    task = Task(evaluate, inputs=1, outputs=2)
    task.has_goal = has_goal
    # All arms but the first are called novelty, so that they are tested against it as a control.
    novelty_plan = replace(pool.plan, method="novelty")
    # A Summary reads from its design only which measure decides, and that is the usual one.
    design = Design([Arm("pool", "", task, pool.plan)], runs)
    runs_per_comparison = max(arms, ARMS) * RUNS
    comparisons = len(pool.runs) // runs_per_comparison
    by_any_test = 0
    by_main_test = 0
    for comparison in range(comparisons):
        samples = []
        for arm in range(arms):
            start = comparison * runs_per_comparison + arm * RUNS
            plan = pool.plan if arm == 0 else novelty_plan
            samples.append(Sample(str(arm), "", task, plan, pool.runs[start : start + runs]))
        clear_tests = [test for test in Summary(samples, design).differences if test.clear]
        if clear_tests:
            by_any_test += 1
        if any(test.main for test in clear_tests):
            by_main_test += 1
    return Alarms(comparisons, by_any_test, by_main_test)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--comparisons", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1000)
    args = parser.parse_args()
    task = Task(evaluate, inputs=1, outputs=2, noisy=False)
    total = args.comparisons * ARMS * RUNS
    comparison = compare(
        task, "random", total, args.seed, evaluations=60, pop_size=12, node_add_prob=0.5
    )
    pool = comparison.samples[0]
    print(f"{len(pool.solved):,} of {total:,} runs were solved.")

    # 200 comparisons pin the rate down only roughly, so the same runs are also dealt out anew.
    rng = random.Random(args.seed)
    shuffled_runs = []
    for _ in range(SHUFFLES):
        shuffled_runs += rng.sample(pool.runs, total)
    shuffled_pool = replace(pool, runs=shuffled_runs)

    for arms, runs, has_goal in DESIGNS:
        in_order = count_alarms(pool, arms, runs, has_goal)
        shuffled = count_alarms(shuffled_pool, arms, runs, has_goal)
        measure = "solutions" if has_goal else "objective"
        print(
            f"{arms} arms of {runs} runs, by {measure}: "
            f"{in_order.by_any_test} of {in_order.comparisons} comparisons claim a difference; "
            f"dealt out anew, {shuffled.by_any_test} of {shuffled.comparisons:,} "
            f"({shuffled.by_main_test} by a main test)"
        )


if __name__ == "__main__":
    main()
