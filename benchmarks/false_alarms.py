"""How often does `compare` claim a difference between random selection and random selection?

Each comparison's arms are real runs on seeds of their own, so every claim is a false alarm.
"""

import argparse
import random
from dataclasses import replace

from neat_novelty import Network, Outcome, Task, compare
from neat_novelty.comparison.sample import Sample
from neat_novelty.comparison.summary import Summary

ARMS, RUNS, DEALS = 3, 10, 10


def evaluate(network: Network) -> Outcome:
    """Only some of the runs reach the corner."""
    x, y = network.activate([0.3])
    return Outcome((x, y), x - y, solved=x - y > 0.99)


def alarms(sample: Sample, arms: int, runs: int, has_goal: bool) -> tuple[int, int, int]:
    """Deal the runs out in order. Counts the comparisons, those with a claim, and a main one."""
    task = Task(evaluate, inputs=1, outputs=2)
    task.has_goal = has_goal
    count = main = 0
    block = max(arms, ARMS) * RUNS
    starts = range(0, len(sample.runs) - block + 1, block)
    for start in starts:
        hands = [sample.runs[start + arm * RUNS :][:runs] for arm in range(arms)]
        # All but the first are called novelty, so that they are tested against it as a control.
        plans = [sample.plan, *[replace(sample.plan, method="novelty")] * (arms - 1)]
        dealt = [Sample(str(n), "", task, plans[n], hand) for n, hand in enumerate(hands)]
        clear = [difference for difference in Summary(dealt).differences if difference.clear]
        count += bool(clear)
        main += any(difference.main for difference in clear)
    return len(starts), count, main


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--comparisons", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1000)
    args = parser.parse_args()
    task, total = Task(evaluate, 1, 2, noisy=False), args.comparisons * ARMS * RUNS
    [sample] = compare(task, "random", total, args.seed, 60, pop_size=12, node_add_prob=0.5).samples
    print(f"{len(sample.solved):,} of {total:,} runs were solved.")
    # 200 comparisons pin the rate down only roughly, so the same runs are also dealt out anew.
    shuffler = random.Random(args.seed)
    shuffled = [run for _ in range(DEALS) for run in shuffler.sample(sample.runs, total)]
    designs = (
        (3, 10, True),
        (2, 10, True),
        (3, 5, True),
        (3, 10, False),
        (7, 10, True),
        (13, 10, False),
    )
    for arms, runs, has_goal in designs:
        made, first, _ = alarms(sample, arms, runs, has_goal)
        more, again, by_main = alarms(replace(sample, runs=shuffled), arms, runs, has_goal)
        print(
            f"{arms} arms of {runs} runs, by {'solutions' if has_goal else 'objective'}: "
            f"{first} of {made} comparisons claim a difference; "
            f"dealt out anew, {again} of {more:,} ({by_main} by a main test)"
        )


if __name__ == "__main__":
    main()
