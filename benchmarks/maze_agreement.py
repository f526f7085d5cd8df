"""How often does a robot that reaches the goal in a block fail to in the plain simulator?"""

import math
from collections import Counter
from typing import Any

from neat_novelty.runner.loop.search import Search
from neat_novelty.runner.planning import make_plan
from neat_novelty.tasks.maze import make, plain
from neat_novelty.tasks.maze.compiled import drive_all, drive_blocks

SEEDS = range(1000, 1010)
EVALUATIONS = 12_000
MAX_SOLVERS = 25  # to check from each run


def block_solvers(name: str, seed: int) -> list[Any]:
    """Return the first networks of a search that reach the goal in a block."""
    search = Search(*make_plan(name, "novelty", seed, EVALUATIONS, keep_going=True))
    maze = make(name).maze
    solvers: dict[int, Any] = {}
    while not search.done and len(solvers) < MAX_SOLVERS:
        population: dict[int, Any] = search.engine.evolver.ask()
        reached = drive_blocks(maze, list(population.values()), 1)[:, -1, -1]
        solvers |= {key: population[key] for key, goals in zip(population, reached) if goals}
        search.step()
    return list(solvers.values())[:MAX_SOLVERS]


def main() -> None:
    for name in "maze-medium", "maze-hard":
        maze = make(name).maze
        counts = Counter[str]()
        for seed in SEEDS:
            networks = block_solvers(name, seed)
            for network, (compiled_end,) in zip(networks, drive_all(maze, networks)):
                end = plain.drive(maze, network.activate)[-1]
                counts["reach the goal in a block"] += 1
                counts["of them fail in the plain simulator"] += int(not end.reached)
                differs = math.dist(compiled_end, end) > 1e-9
                counts["are given another end than the plain simulator's"] += int(differs)
        print(f"{name}: " + "; ".join(f"{count} {what}" for what, count in counts.items()))


if __name__ == "__main__":
    main()
