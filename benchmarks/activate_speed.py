"""Time `activate` and `activate_many` against neat-python, on the same genomes and inputs.

python benchmarks/activate_speed.py
"""

import time
from collections.abc import Callable
from timeit import timeit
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
Work = Callable[[], object]  # something to time


def make_stock_config(task: Task, **settings: object) -> Any:
    """Build a `neat.Config` of neat-python's own classes that fits the task."""
    _, plan = make_plan(task, "objective", settings=settings)
    sections = {}
    for section, rules in neat_config.SCHEMA.items():
        values = plan.config[section]
        sections[section] = {name: values[name] for name in values if name in rules}
    return neat_config.build_config(sections)


def measure_speedup(baseline: Work, candidate: Work, repeats: int) -> float:
    """Return how many times as fast the candidate is. They take turns, for the best of seven."""
    baseline_times = []
    candidate_times = []
    for _ in range(7):
        baseline_times.append(timeit(baseline, timer=time.process_time, number=repeats))
        candidate_times.append(timeit(candidate, timer=time.process_time, number=repeats))
    return min(baseline_times) / min(candidate_times)


def measure(inputs: int, outputs: int, hidden: int, recurrent: bool) -> list[float]:
    """Return the speed-ups for one shape of network, in the order of the table's columns."""
    task = Task(lambda _: Outcome(0, 0), inputs, outputs, recurrent=recurrent)
    config = make_stock_config(task, num_hidden=hidden, pop_size=2)
    genome, _ = neat.Population(config, seed=1000).population.values()
    stock_class = neat.nn.RecurrentNetwork if recurrent else neat.nn.FeedForwardNetwork
    create = stock_class.create
    stock = create(genome, config)
    network = Network.from_genome(genome, config)
    table = np.random.default_rng().uniform(-1, 1, (ROWS, inputs))
    lists = table.tolist()
    arrays = list(table)
    if network.activate_many(lists).tolist() != [stock.activate(row) for row in lists]:
        raise SystemExit("The two disagree.")

    def run(any_network: Any, rows: Any) -> Work:
        """Return work that activates a network on each row."""
        return lambda: [any_network.activate(row) for row in rows]

    def first_use(make_network: Callable[[], Any], calls: int) -> Work:
        """Return work that makes a network and activates it a few times."""
        return lambda: run(make_network(), lists[:calls])()

    def make_stock() -> Any:
        return create(genome, config)

    def make_with_new_topology() -> Network:
        """Copy the network as pickle would, which drops all that its topology has cached."""
        make_topology, fields = network.topology.__reduce__()
        return Network(make_topology(*fields), network.values)

    return [
        measure_speedup(run(stock, lists), run(network, lists), 5),
        measure_speedup(run(stock, arrays), run(network, arrays), 5),
        measure_speedup(first_use(make_stock, 4), first_use(network.copy, 4), 50),
        measure_speedup(first_use(make_stock, 25), first_use(make_with_new_topology, 25), 20),
        measure_speedup(run(stock, lists), lambda: network.activate_many(lists), 10),
        measure_speedup(run(stock, lists), lambda: network.activate_many(table), 10),
    ]


def main() -> None:
    print("Times as fast as neat-python. A new network is built and called 4 times; one with a new")
    print(f"topology, 25 times. activate_many is given {ROWS} rows, and neat-python lists.")
    titles = "list", "NumPy row", "new network", "new topology", "many: lists", "many: array"
    print("inputs x outputs + hidden".ljust(26), " ".join(f"{title:>12}" for title in titles))
    for inputs, outputs, hidden, recurrent in SHAPES:
        name = f"{inputs} x {outputs} + {hidden}"
        if recurrent:
            name += ", recurrent"
        speedups = measure(inputs, outputs, hidden, recurrent)
        print(name.ljust(26), " ".join(f"{speedup:12.1f}" for speedup in speedups))


if __name__ == "__main__":
    main()
