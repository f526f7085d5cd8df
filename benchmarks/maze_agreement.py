"""How often does a robot that reaches the goal in a block fail to in the plain simulator?"""

import math
from collections import Counter
from typing import Any

from neat_novelty.runner.loop import Search
from neat_novelty.runner.planning import make_plan
from neat_novelty.tasks.maze import make, plain
from neat_novelty.tasks.maze.compiled import drive_all, drive_blocks

SEEDS, EVALUATIONS, MOST = range(1000, 1010), 12_000, 25  # MOST solvers a run are checked


def block_solvers(name: str, seed: int) -> list[Any]:
    search = Search(*make_plan(name, "novelty", seed, EVALUATIONS, keep_going=True))
    maze = make(name).maze
    found: dict[int, Any] = {}
    while not search.done and len(found) < MOST:
        population: dict[int, Any] = search.engine.evolver.ask()
        reached = drive_blocks(maze, list(population.values()), 1)[:, -1, -1]
        found |= {key: population[key] for key, goals in zip(population, reached) if goals}
        search.step()
    return list(found.values())[:MOST]


def main() -> None:
    for name in "maze-medium", "maze-hard":
        maze, counts = make(name).maze, Counter[str]()
        for seed in SEEDS:
            networks = block_solvers(name, seed)
            for network, (ours,) in zip(networks, drive_all(maze, networks)):
                end = plain.drive(maze, network.activate)[-1]
                counts["reach the goal in a block"] += 1
                counts["of them fail in the plain simulator"] += not end.reached
                counts["are given another end than the plain simulator's"] += (
                    math.dist(ours, end) > 1e-9
                )
        print(f"{name}: " + "; ".join(f"{count} {what}" for what, count in counts.items()))


if __name__ == "__main__":
    main()
