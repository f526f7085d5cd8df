"""Time a genome with an empty task: our whole loop beside stock neat-python, on one config."""

import random
import time
from typing import Any

import neat

from neat_novelty import Outcome, Task
from neat_novelty.engine.plan import Plan
from neat_novelty.networks import neat_config
from neat_novelty.runner.loop.search import Search
from neat_novelty.runner.planning import make_plan

GENERATIONS = {250: 40, 2500: 10}
# Neither side has elites to skip, both cross every child, and both keep a fixed threshold.
SETTINGS = {"elitism": 0, "elite_share": 0, "mutation_only_prob": 0, "min_species_size": 1}
SETTINGS |= {"target_species": 0, "compatibility_normalize": True}
# Both have only NEAT's own operators.
SETTINGS |= dict.fromkeys(
    ["new_node_inputs", "node_delete_rate", "size_cost", "mate_blend_prob"], 0
)
SETTINGS |= {"mate_only_prob": 0, "node_add_prob": 0.1, "conn_add_prob": 0.4}
SETTINGS |= {"weight_mutate_power": 0.5, "bias_mutate_power": 0.3, "mutate_power_spread": 1}


def empty(network: Any) -> Outcome:
    return Outcome((random.random(), random.random()), random.random())


def ours(task: Task, plan: Plan, generations: int) -> tuple[float, int]:
    started = time.process_time()
    search = Search(task, plan)
    for _ in range(generations):
        search.step()
    seconds = time.process_time() - started
    return seconds / search.record.used, len(search.record.history[-1]["species"])


def stock(plan: Plan, generations: int) -> tuple[float, int]:
    def no_work(genomes: list[tuple[int, Any]], config: Any) -> None:
        for _, genome in genomes:
            genome.fitness = random.random()

    known = neat_config.SCHEMA
    config = {s: {k: v for k, v in plan.config[s].items() if k in known[s]} for s in known}
    started = time.process_time()
    population = neat.Population(neat_config.build_config(config), seed=plan.seed)
    population.run(no_work, generations)
    seconds = time.process_time() - started
    return seconds / (generations * len(population.population)), len(population.species.species)


def main() -> None:
    print("10 inputs, 2 outputs; microseconds a genome (species at the end), best of three")
    for size, generations in GENERATIONS.items():
        settings = SETTINGS | {"pop_size": size}
        task = Task(empty, 10, 2)
        plans = [
            make_plan(task, method, 1, 10**9, settings=settings | more)[1]
            for method, more in [
                ("objective", {}),
                ("novelty", {}),
                ("novelty", {"target_species": 25}),
            ]
        ]
        theirs, species = min(stock(plans[0], generations) for _ in range(3))
        print(f"population {size:4}  stock neat-python     {theirs * 1e6:6.1f} ({species})")
        for name, plan in zip(("objective", "novelty", "novelty, 25 species"), plans):
            mine, species = min(ours(task, plan, generations) for _ in range(3))
            print(f"{'':17}{name:22}{mine * 1e6:6.1f} ({species})  {mine / theirs:.2f} of stock")


if __name__ == "__main__":
    main()
