"""How often does `compare` claim a difference between random selection and random selection?

Each comparison's arms are real runs on seeds of their own, so every claim is a false alarm.
"""

import argparse
from collections import Counter
from dataclasses import replace

from neat_novelty import Network, Outcome, Task, compare
from neat_novelty.comparison import Comparison
from neat_novelty.sample import Sample

ARMS, RUNS = 3, 10


def evaluate(network: Network) -> Outcome:
    """Only some of the runs reach the corner."""
    x, y = network.activate([0.3])
    return Outcome((x, y), x - y, solved=x - y > 0.99)


def split(sample: Sample, arms: int, runs: int, has_goal: bool) -> Comparison:
    task = Task(evaluate, inputs=1, outputs=2)
    task.has_goal = has_goal
    groups = [sample.runs[arm * RUNS :][:runs] for arm in range(arms)]
    return Comparison(
        [replace(sample, name=str(n), task=task, runs=g) for n, g in enumerate(groups)]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--comparisons", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1000)
    args = parser.parse_args()
    task, each = Task(evaluate, inputs=1, outputs=2), ARMS * RUNS
    alarms: Counter[tuple[int, int, bool]] = Counter()
    solved = 0
    for seed in range(args.seed, args.seed + args.comparisons * each, each):
        [sample] = compare(task, "random", each, seed, 60, pop_size=12, node_add_prob=0.5).samples
        solved += len(sample.solved)
        for shape in (3, 10, True), (2, 10, True), (3, 5, True), (3, 10, False):
            alarms[shape] += any(d.clear for d in split(sample, *shape).differences)
    print(f"{solved:,} of {args.comparisons * each:,} runs were solved.")
    for (arms, runs, has_goal), count in alarms.items():
        print(
            f"{arms} arms of {runs} runs, by {'solutions' if has_goal else 'objective'}: "
            f"{count} of {args.comparisons} comparisons claim a difference"
        )


if __name__ == "__main__":
    main()
