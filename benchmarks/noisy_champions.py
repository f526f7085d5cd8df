"""How good is a noisy search's champion really, and is its reported objective unbiased?

Each task's true objective is worked out after the search, exactly or on many further trials. The
script uses only the public interface, so it also runs on an earlier release, for comparison.
"""

import argparse
import random

import numpy as np

from neat_novelty import Outcome, Task, search
from neat_novelty.base.tables import align_table

POINTS = np.random.default_rng(0).uniform(-1, 1, (400, 2))
INSIDE = np.hypot(*POINTS.T) < 0.8


def bowl(vector, rng):
    """Each individual meets noise of its own, which is large beside the last gains."""
    own = np.random.default_rng([rng.integers(2**32), *vector.view(np.uint32)])
    return Outcome(vector[:2], true_bowl(vector) + own.normal(0, 0.3))


def true_bowl(vector):
    return -float(np.sum((vector - 0.3) ** 2))


def disc(network):
    """It classifies ten of the points, drawn from the global generator."""
    chosen = random.sample(range(len(POINTS)), 10)
    outputs = network.activate_many(POINTS[chosen])[:, 0]
    return Outcome((outputs.mean(), outputs.std()), np.mean((outputs > 0.5) == INSIDE[chosen]))


def true_disc(network):
    return float(np.mean((network.activate_many(POINTS)[:, 0] > 0.5) == INSIDE))


class Hover(Task):
    """A whole batch of drones must stay near a height of 1, each in gusts of its own."""

    inputs, outputs, has_goal = 2, 1, False

    def evaluate_population(self, networks, seeds):
        height, speed, miss = np.zeros((3, len(networks)))
        for _ in range(15):
            rows = np.column_stack([height, speed]).tolist()
            thrust = np.array([network.activate(row)[0] for network, row in zip(networks, rows)])
            speed += 0.6 * thrust - 0.3 + np.random.normal(0, 0.1, len(networks))
            height += 0.3 * speed
            miss += np.abs(height - 1) / 15
        return list(map(Outcome, np.column_stack([height, speed]), -miss))


def true_hover(network):
    np.random.seed(0)
    return float(np.mean([o.objective for o in Hover().evaluate_population([network] * 3000, ())]))


TASKS = {
    "bowl": (Task(bowl, parameters=8, noisy=True, has_goal=False), true_bowl),
    "disc": (Task(disc, 2, 1, has_goal=False), true_disc),
    "hover": (Hover(), true_hover),
}


def mean_and_error(values):
    return f"{np.mean(values):.3f} ± {np.std(values, ddof=1) / np.sqrt(len(values)):.3f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--seed", type=int, default=3000)
    parser.add_argument("--evaluations", type=int, default=6000)
    args = parser.parse_args()
    rows = [["", "true objective", "reported minus true"]]
    for name, (task, truth) in TASKS.items():
        for method in "objective", "novelty":
            seeds = range(args.seed, args.seed + args.runs)
            results = [search(task, method, seed, args.evaluations) for seed in seeds]
            true = np.array([truth(result.champion) for result in results])
            reported = np.array([result.objective for result in results])
            rows.append(
                [f"{name}, {method}", mean_and_error(true), mean_and_error(reported - true)]
            )
    print(f"Means of {args.runs} runs, with standard errors:\n{align_table(rows)}")


if __name__ == "__main__":
    main()
