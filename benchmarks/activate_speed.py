"""`activate` and `activate_many` beside neat-python's networks, on the same genomes and inputs.

python benchmarks/activate_speed.py
"""

import random
import time
from collections.abc import Callable
from timeit import Timer
from typing import Any

import neat
import numpy as np

from neat_novelty import Network, Outcome, Task
from neat_novelty.networks import neat_config
from neat_novelty.runner.planning import make_plan

# Inputs, outputs, hidden nodes, recurrent.
SHAPES = [(1, 1, 0, False), (2, 1, 0, False), (2, 2, 0, False), (2, 1, 1, True)]
SHAPES += [(8, 4, 4, False), (24, 4, 8, False)]
ROWS = 100


def stock_config(task: Task, **settings: object) -> Any:
    """A `neat.Config` of stock classes that fits the task."""
    full = make_plan(task, "objective", settings=settings)[1].config
    known = neat_config.SCHEMA
    return neat_config.build_config(
        {s: {k: v for k, v in full[s].items() if k in known[s]} for s in known}
    )


def ratio(theirs: Callable[[], object], ours: Callable[[], object], number: int) -> float:
    """How many times as fast ours is. The two take turns, and each is given its best of seven."""
    timers = [Timer(work, timer=time.process_time) for work in (theirs, ours)]
    best = np.min([[timer.timeit(number) for timer in timers] for _ in range(7)], axis=0)
    return best[0] / best[1]


def measure(inputs: int, outputs: int, hidden: int, recurrent: bool) -> list[float]:
    task = Task(lambda _: Outcome(0, 0), inputs, outputs, recurrent=recurrent)
    config = stock_config(task, num_hidden=hidden, pop_size=2)
    genome = next(iter(neat.Population(config, seed=1000).population.values()))
    create = (neat.nn.RecurrentNetwork if recurrent else neat.nn.FeedForwardNetwork).create
    theirs, ours = create(genome, config), Network.from_genome(genome, config)
    lists = [[random.uniform(-1, 1) for _ in range(inputs)] for _ in range(ROWS)]
    table = np.array(lists)
    arrays = list(table)
    if ours.activate_many(lists).tolist() != [theirs.activate(row) for row in lists]:
        raise SystemExit("The two disagree.")

    def run(network: Any, rows: Any) -> Callable[[], object]:
        return lambda: [network.activate(row) for row in rows]

    def unplanned() -> Network:
        """With a topology that nothing has been worked out for."""
        make, fields = ours.topology.__reduce__()
        return Network(make(*fields), ours.values)

    def first_use(make: Callable[[], Any], calls: int) -> Callable[[], object]:
        return lambda: run(make(), lists[:calls])()

    return [
        ratio(run(theirs, lists), run(ours, lists), 5),
        ratio(run(theirs, arrays), run(ours, arrays), 5),
        ratio(first_use(lambda: create(genome, config), 4), first_use(ours.copy, 4), 50),
        ratio(first_use(lambda: create(genome, config), 25), first_use(unplanned, 25), 20),
        ratio(run(theirs, lists), lambda: ours.activate_many(lists), 10),
        ratio(run(theirs, lists), lambda: ours.activate_many(table), 10),
    ]


def main() -> None:
    print("Times as fast as neat-python. A new network is built and called 4 times; one with a new")
    print(f"topology, 25 times. activate_many is given {ROWS} rows, and neat-python lists.")
    titles = "list", "NumPy row", "new network", "new topology", "many: lists", "many: array"
    print(f"{'inputs x outputs + hidden':26}", *(f"{title:>12}" for title in titles))
    for shape in SHAPES:
        name = "{} x {} + {}".format(*shape) + ", recurrent" * shape[3]
        print(f"{name:26}", *(f"{figure:12.1f}" for figure in measure(*shape)))


if __name__ == "__main__":
    main()
