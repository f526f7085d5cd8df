"""Vectorized tasks and batches of networks, beside radiate and stock neat-python.

python benchmarks/fastest.py [SECTION...] [--radiate PYTHON]

radiate  The time to solve XOR. PYTHON is one that has radiate, as radiate_peer.py explains.
stock    The time for each evaluation, of XOR and of a curve of 200 rows, with no goal.
batch    NetworkBatch.activate, against a loop over the networks.
scale    The time for each evaluation in large and long searches, and their memory.

Times are processor times, after a first run that loads everything.
"""

import argparse
import json
import resource
import subprocess
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import own_peers
from own_tasks import run_sections, timed

from neat_novelty import Evolution, NetworkBatch, Outcome, Task, search

XOR = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0.0, 1, 1, 0])
POINTS = np.random.default_rng(0).uniform(-1, 1, (200, 4))
A, B, C, D = POINTS.T
CURVE = POINTS, 0.5 + 0.25 * A * B + 0.15 * np.sin(3 * C) + 0.1 * D
GOAL = 0.1  # a summed squared error below this solves XOR
SEEDS = range(1000, 1100)


def plain_task(rows: np.ndarray, wanted: np.ndarray, goal: float = 0) -> Task:
    cases = list(zip(rows.tolist(), wanted.tolist()))

    def evaluate(network: Any) -> Outcome:
        error = 0.0
        for row, answer in cases:
            error += (network.activate(row)[0] - answer) ** 2
        return Outcome((), -error, error < goal)

    return Task(evaluate, rows.shape[1], 1)


def vectorized_task(rows: np.ndarray, wanted: np.ndarray, goal: float = 0) -> Task:
    def evaluate(batch: NetworkBatch) -> Outcome:
        errors = ((batch.activate_many(rows)[:, :, 0] - wanted) ** 2).sum(axis=1)
        return Outcome((), -errors, errors < goal)

    return Task(evaluate, rows.shape[1], 1, vectorized=True)


def radiate(args: argparse.Namespace) -> None:
    if not args.radiate:
        print("Give --radiate a Python that has it.")
        return
    command = [args.radiate, str(Path(__file__).with_name("radiate_peer.py"))]
    peer = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    assert peer.stdin and peer.stdout
    tasks = {"plain": plain_task(*XOR, GOAL), "vectorized": vectorized_task(*XOR, GOAL)}
    runs: dict[str, list] = {name: [] for name in ("radiate", *tasks)}
    for seed in (0, *SEEDS):  # in turns, so that a busy moment slows all alike
        request = {"rows": XOR[0].tolist(), "wanted": XOR[1].tolist(), "seed": seed}
        print(json.dumps(request | {"generations": 300, "goal": GOAL}), file=peer.stdin, flush=True)
        seconds, error = json.loads(peer.stdout.readline())
        runs["radiate"].append((seconds, error < GOAL))
        for name, task in tasks.items():
            result, spent = timed(partial(search, task, "objective", seed, 300 * 150))
            runs[name].append((spent / 1e6, result.solved))
    peer.communicate()
    medians = {name: median(seconds for seconds, _ in found[1:]) for name, found in runs.items()}
    for name, seconds in medians.items():
        solved = sum(solved for _, solved in runs[name][1:])
        ratio = medians["radiate"] / seconds
        print(
            f"{name}: {solved} of {len(SEEDS)} solved, {1000 * seconds:.1f} ms, {ratio:.2f} times"
        )


def microseconds(task: Task, seed: int, evaluations: int, **settings: object) -> float:
    """Return the time for each evaluation of a whole search."""
    work = partial(search, task, "objective", seed, evaluations, **settings)
    return timed(work)[1] / evaluations


def stock(args: argparse.Namespace) -> None:
    for name, data in ("xor", XOR), ("curve", CURVE):
        tasks = plain_task(*data), vectorized_task(*data)
        rows = []
        for seed in (0, *SEEDS[:3]):
            made, spent = timed(partial(own_peers.neat_python, tasks[0], seed, 15_000))
            rows.append([spent / made, *(microseconds(t, seed, 15_000) for t in tasks)])
        theirs, plain, vectorized = np.median(rows[1:], axis=0)
        print(
            f"{name}: neat-python {theirs:.0f} µs, plain {plain:.1f} ({theirs / plain:.1f} times), "
            f"vectorized {vectorized:.1f} ({theirs / vectorized:.1f} times)"
        )


def batch(args: argparse.Namespace) -> None:
    rng = np.random.default_rng(SEEDS[0])
    for kind in {}, {"recurrent": True}, {"ctrnn": True}:
        for count in 150, 5000:
            evolution = Evolution(
                inputs=5, outputs=2, method="random", pop_size=count, seed=0, **kind
            )
            for _ in range(20):  # so that they have grown
                evolution.tell(np.zeros(len(evolution.ask())))
            networks = evolution.ask()
            together = NetworkBatch(networks)
            rows = rng.normal(size=(count, 5))

            def loop(networks: list = networks, rows: np.ndarray = rows) -> np.ndarray:
                return np.array([one.activate(row) for one, row in zip(networks, rows.tolist())])

            ours, theirs = (
                min(timed(lambda work=work: [work() for _ in range(20)])[1] for _ in range(5))
                for work in (partial(together.activate, rows), loop)
            )
            each = 1000 * ours / (20 * count)
            name = next(iter(kind), "feed-forward")
            print(f"{count} {name}: {each:.0f} ns, {theirs / ours:.1f} times")


def scale(args: argparse.Namespace) -> None:
    wide = np.random.default_rng(0).random((20, 784)), np.linspace(0, 1, 20)
    microseconds(vectorized_task(*XOR), 0, 1000)
    for name, data, evaluations, size in (
        ("xor", XOR, 20_000, 150),
        ("xor", XOR, 2_000_000, 150),
        ("784 inputs", wide, 20_000, 150),
        ("xor", XOR, 1_300_000, 10_000),
    ):
        each = microseconds(vectorized_task(*data), SEEDS[0], evaluations, pop_size=size)
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{name}, {evaluations:,} in generations of {size:,}: {each:.1f} µs, {memory:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--radiate")
    run_sections(parser, radiate, stock, batch, scale)


if __name__ == "__main__":
    main()
