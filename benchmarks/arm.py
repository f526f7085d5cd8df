"""map-elites on a planar arm, beside pyribs' MAP-Elites and CMA-ME. Needs `pip install ribs`.

All call the same function once an evaluation, on the same 50 x 50 grid. pyribs is run with
each of SIGMAS.
"""

import sys
import time
from functools import partial

import numpy as np
from ribs.archives import GridArchive
from ribs.emitters import EvolutionStrategyEmitter, GaussianEmitter, IsoLineEmitter
from ribs.schedulers import Scheduler

from neat_novelty import Outcome, Task, search
from neat_novelty.base.tables import align_table

LINKS, CELLS, EVALUATIONS, BATCH = 12, 50, 20_000, 100
SIGMAS = (0.03, 0.1, 0.2)


def evaluate(vector):
    """Where the hand is, and how evenly the joints are bent."""
    angles = np.pi * vector
    headings = np.cumsum(angles)
    return Outcome((np.cos(headings).sum(), np.sin(headings).sum()), np.pi - angles.std())


REACH = {"x": (-LINKS, LINKS), "y": (-LINKS, LINKS)}
task = Task(evaluate, parameters=LINKS, behavior=REACH, has_goal=False, noisy=False)


def ours(method, seed):
    result = search(task, method, seed, EVALUATIONS)
    return len(result.repertoire), result.figures["qd_score"]


def pyribs(kind, sigma, seed):
    archive = GridArchive(solution_dim=LINKS, dims=[CELLS] * 2, ranges=[*REACH.values()], seed=seed)
    start, bounds = np.zeros(LINKS), [(-1, 1)] * LINKS
    shared = {"x0": start, "bounds": bounds, "batch_size": BATCH, "seed": seed}
    if kind == "MAP-Elites":
        emitters = [GaussianEmitter(archive, sigma=sigma, **shared)]
    elif kind == "MAP-Elites (line)":
        emitters = [IsoLineEmitter(archive, iso_sigma=sigma, line_sigma=0.2, **shared)]
    else:  # its bounds work by drawing again, which is very slow, so its solutions are clipped
        options = {"x0": start, "sigma0": sigma, "ranker": "2imp", "batch_size": BATCH // 4}
        emitters = [
            EvolutionStrategyEmitter(archive, **options, seed=4 * seed + n) for n in range(4)
        ]
    scheduler = Scheduler(archive, emitters)
    for _ in range(EVALUATIONS // BATCH):
        behaviors, objectives, *_ = zip(*map(evaluate, scheduler.ask().clip(-1, 1)))
        scheduler.tell(objectives, behaviors)
    return archive.stats.num_elites, archive.stats.qd_score


def main(seeds=range(1000, 1005)):
    arms = {method: partial(ours, method) for method in ("map-elites", "novelty", "random")}
    for kind in "MAP-Elites", "MAP-Elites (line)", "CMA-ME":
        arms |= {f"pyribs {kind}, sigma {s}": partial(pyribs, kind, s) for s in SIGMAS}
    rows = {name: [] for name in arms}
    for seed in [0, *seeds]:  # the first loads and compiles everything, and is not counted
        for name, run in arms.items():
            started = time.process_time()
            rows[name].append((*run(seed), time.process_time() - started))
    table = [["", "cells", "QD-score", "CPU seconds"]]
    for name, runs in rows.items():
        cells, score, seconds = np.mean(runs[1:], axis=0)
        table.append([name, f"{cells:,.0f}", f"{score:,.0f}", f"{seconds:.2f}"])
    print(f"The arm: means of seeds {seeds[0]} to {seeds[-1]}, {EVALUATIONS:,} evaluations")
    print(align_table(table))


if __name__ == "__main__":
    main(*[range(int(first), int(first) + 2) for first in sys.argv[1:]])
