"""The objective search on three valleys in ten numbers, beside pycma. Needs `pip install cma`.

Both search -1..1 from around its centre. pycma is run with each of SIGMAS.
"""

import math
import sys
from functools import partial

import cma
import numpy as np

from neat_novelty import Outcome, Task, search
from neat_novelty.base.tables import align_table

LENGTH, GOAL, EVALUATIONS, RUNS = 10, 1e-3, 40_000, 20
SIGMAS = (0.1, 0.3, 0.5)
STEEPNESS = np.geomspace(1, 1e4, LENGTH)


def valleys(seed):
    """Each seed turns the ellipsoid another way."""
    turn = np.linalg.qr(np.random.default_rng(seed).normal(size=(LENGTH, LENGTH)))[0]
    return {
        "sphere": lambda x: np.sum((x - 0.3) ** 2),
        "Rosenbrock": lambda x: np.sum(
            100 * (2 * x[1:] - 4 * x[:-1] ** 2) ** 2 + (1 - 2 * x[:-1]) ** 2
        ),
        "ellipsoid": lambda x: STEEPNESS @ (turn @ (x - 0.3)) ** 2,
    }


def ours(cost, seed):
    task = Task(lambda x: Outcome(x[:2], -(miss := cost(x)), miss < GOAL), parameters=LENGTH)
    result = search(task, "objective", seed, EVALUATIONS)
    return result.evaluations if result.solved else math.inf


def pycma(sigma, cost, seed):
    options = {"bounds": [-1, 1], "seed": seed, "maxfevals": EVALUATIONS, "verbose": -9}
    strategy = cma.CMAEvolutionStrategy(np.zeros(LENGTH), sigma, options)
    while not strategy.stop():
        vectors = strategy.ask()
        costs = [cost(vector) for vector in vectors]
        if min(costs) < GOAL:
            return strategy.countevals + 1 + np.argmax(np.less(costs, GOAL))
        strategy.tell(vectors, costs)
    return math.inf


def main(first=1000):
    seeds, names = range(first, first + RUNS), list(valleys(0))
    arms = {"objective": ours} | {f"pycma, sigma {s}": partial(pycma, s) for s in SIGMAS}
    table = [["", *names]]
    for arm, run in arms.items():
        counts = [[run(valleys(seed)[name], seed) for seed in seeds] for name in names]
        table.append([arm, *(f"{np.median(c):,.0f} ({np.isfinite(c).sum()})" for c in counts)])
    print(f"Median evaluations to a cost below {GOAL} (runs solved), seeds {first} to {seeds[-1]}")
    print(align_table(table))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
