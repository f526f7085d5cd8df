"""Time a whole hard-maze novelty search on one core, beside the plain simulator and neat-python."""

import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from typing import Any

import neat

from neat_novelty.networks import neat_config
from neat_novelty.runner.loop.search import Search
from neat_novelty.runner.planning import make_plan
from neat_novelty.tasks.maze import maps, plain
from neat_novelty.tasks.maze.compiled import drive_all

SHORT = 25_000
SEEDS = (1000, 1001, 1002)


def whole_search(seed: int, evaluations: int) -> tuple[float, Search]:
    """Return the seconds an evaluation, with the first population, reproduction and scoring."""
    started = time.process_time()
    search = Search(*make_plan("maze-hard", "novelty", seed, evaluations, keep_going=True))
    while not search.done:
        search.step()
    return (time.process_time() - started) / search.result().used, search


def plain_simulator(networks: list[Any]) -> float:
    """Return the seconds a trial. `Network.activate` runs neat-python's own network classes."""
    started = time.process_time()
    for network in networks:
        plain.drive(maps.HARD, network.activate)
    return (time.process_time() - started) / len(networks)


def compiled_simulator(networks: list[Any]) -> float:
    started = time.process_time()
    for _ in range(20):
        drive_all(maps.HARD, networks)
    return (time.process_time() - started) / (20 * len(networks))


def stock_with_empty_fitness(search: Search, generations: int = 30) -> float:
    def no_work(genomes: list[tuple[int, Any]], config: Any) -> None:
        for _, genome in genomes:
            genome.fitness = random.random()

    config = {}
    for section, stock_keys in neat_config.SCHEMA.items():
        settings = search.plan.config[section]
        config[section] = {key: value for key, value in settings.items() if key in stock_keys}
    config["DefaultReproduction"]["min_species_size"] = 1
    started = time.process_time()
    population = neat.Population(neat_config.build_config(config), seed=search.plan.seed)
    population.run(no_work, generations)
    return (time.process_time() - started) / (generations * len(population.population))


def whole_command(seed: int) -> float:
    """Return the wall-clock seconds of `run`, with start-up and pictures."""
    with tempfile.TemporaryDirectory() as folder:
        arguments = ["run", "maze-hard", "--seed", str(seed), "--out", folder]
        started = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "neat_novelty", *arguments], check=True, capture_output=True
        )
        return time.perf_counter() - started


def main() -> None:
    whole_search(1, SHORT)  # compiles, or loads what was compiled
    rows = []
    for seed in SEEDS:
        ours, search = whole_search(seed, SHORT)
        newest = list(search.engine.evolver.ask().values())[-64:]
        others = compiled_simulator(newest), plain_simulator(newest)
        longer = whole_search(seed, 10 * SHORT)[0]
        rows.append((ours, longer, *others, stock_with_empty_fitness(search)))
    means = [sum(column) / len(column) for column in zip(*rows)]
    names = (
        f"whole search, {SHORT:,} evaluations",
        f"whole search, {10 * SHORT:,} evaluations",
        "compiled simulator alone",
        "plain simulator, neat-python's networks",
        "stock neat-python, empty fitness function",
    )
    print(f"CPU time an evaluation, mean of seeds {SEEDS[0]} to {SEEDS[-1]}")
    for name, seconds in zip(names, means):
        print(f"{name:42}{seconds * 1e6:9,.1f} microseconds{1 / seconds:9,.0f} a second")
    ours, longer, _, slow, stock = means
    print(f"whole search: {slow / ours:.0f} times as fast as the plain simulator")
    print(f"whole search: {ours / stock:.2f} of stock neat-python's time")
    print(f"ten times as long: {longer / ours:.2f} times the time an evaluation")
    unit = 1 if sys.platform == "darwin" else 1024
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6:.0f} MB")
    print(f"run maze-hard: a median of {statistics.median(map(whole_command, SEEDS)):.1f} s")


if __name__ == "__main__":
    main()
