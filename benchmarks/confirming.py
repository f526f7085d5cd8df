"""How often is a run called solved, when every individual solves the same share of its trials?

Each is a whole search with the default settings and budget, in which a candidate that is dropped
is soon followed by another. The task is told to be noisy, or else it hides its luck.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

from neat_novelty import Outcome, Task, search
from neat_novelty.base.tables import align_table


def solved_at(rate: float, hidden: bool, seed: int) -> int | None:
    out_of_reach = [np.random.default_rng([seed, 0])]

    def evaluate(vector: np.ndarray, *given: np.random.Generator) -> Outcome:
        won = (given or out_of_reach)[0].random() < rate
        return Outcome(vector, won, solved=won)

    task = Task(evaluate, parameters=1, noisy=None if hidden else True)
    result = search(task, "random", seed, repertoire_size=0)
    return result.evaluations if result.solved else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1000)
    args = parser.parse_args()
    seeds = range(args.seed, args.seed + args.runs)
    rows = [["true share", "noisy=True", "median evaluations", "hidden", "median evaluations"]]
    with ProcessPoolExecutor() as pool:
        for rate in 0.8, 0.85, 0.9, 0.95, 1.0:
            rows.append([f"{rate:.0%}"])
            for hidden in False, True:
                waits = list(filter(None, pool.map(partial(solved_at, rate, hidden), seeds)))
                rows[-1] += [str(len(waits)), f"{np.median(waits):,.0f}" if waits else "-"]
    print(f"Runs solved, of {args.runs:,}:\n{align_table(rows)}")


if __name__ == "__main__":
    main()
