"""A task's search as a user of neat-python, or of DEAP, would write it: by the objective.

python benchmarks/own_peers.py FILE.py:NAME SEED EVALUATIONS
"""

import operator
import random
import sys
from contextlib import suppress
from functools import partial
from types import SimpleNamespace
from typing import Any

from neat_novelty import Primitives
from neat_novelty.base.config import merge_configs
from neat_novelty.networks import neat_config
from neat_novelty.tasks import load_task

# The rates of neat-python's XOR example. Only the budget ends a run.
_NUMBERS = {"init_mean": 0, "init_stdev": 1, "mutate_power": 0.5, "replace_rate": 0.1}
_NUMBERS |= {"mutate_rate": 0, "min_value": -30, "max_value": 30}
EXAMPLE = {
    "NEAT": {"pop_size": 150, "reset_on_extinction": True},
    "DefaultGenome": {
        **{f"{g}_{k}": v for g in ("weight", "bias", "response") for k, v in _NUMBERS.items()},
        **{"weight_mutate_rate": 0.8, "bias_mutate_rate": 0.7, "response_replace_rate": 0},
        **{"response_init_mean": 1, "response_init_stdev": 0, "response_mutate_power": 0},
        **{"conn_add_prob": 0.5, "conn_delete_prob": 0.5},
        **{"node_add_prob": 0.2, "node_delete_prob": 0.2},
        **{"num_hidden": 0, "initial_connection": "full_direct"},
        **{"enabled_default": "true", "enabled_mutate_rate": 0.01},
        **{"activation_options": ["sigmoid"], "activation_default": "sigmoid"},
        **{"aggregation_options": ["sum"], "aggregation_default": "sum"},
        **{"activation_mutate_rate": 0, "aggregation_mutate_rate": 0},
        **{"compatibility_disjoint_coefficient": 1.0, "compatibility_weight_coefficient": 0.5},
    },
    "DefaultSpeciesSet": {"compatibility_threshold": 3.0},
    "DefaultStagnation": {
        "species_fitness_func": "max",
        "max_stagnation": 20,
        "species_elitism": 2,
    },
    "DefaultReproduction": {"elitism": 2, "survival_threshold": 0.2},
}


def neat_python(task: Any, seed: int, evaluations: int) -> int:
    """Returns the evaluations that it made."""
    import neat

    inputs, outputs, kind, *_ = task.shape
    shape = {"num_inputs": inputs, "num_outputs": outputs, "feed_forward": kind == "feed-forward"}
    stated = merge_configs(EXAMPLE, {"DefaultGenome": shape})
    config = neat_config.build_config(
        neat_config.complete_config(stated, "example", inputs, outputs)
    )
    stock = neat.nn.FeedForwardNetwork if shape["feed_forward"] else neat.nn.RecurrentNetwork
    made = 0

    def judge(genomes: list, config: Any) -> None:
        nonlocal made
        for _, genome in genomes:
            genome.fitness = task.evaluate(stock.create(genome, config), **task.settings).objective
        made += len(genomes)

    with suppress(RuntimeError):  # more species than the population can hold
        neat.Population(config, seed=seed).run(judge, evaluations // 150)
    return made


def deap(task: Any, seed: int, evaluations: int) -> int:
    """`eaSimple` with the settings of DEAP's symbolic regression example."""
    from deap import algorithms, base, creator, gp, tools

    ours = task.shape
    parts = gp.PrimitiveSet("main", len(ours.inputs))
    for number in range(len(ours.inputs), len(ours.names)):
        if ours.arities[number]:
            parts.addPrimitive(ours._meanings[number], ours.arities[number], f"f{number}")
        else:
            parts.addTerminal(ours._meanings[number])
    if ours.asks_for_constants:
        parts.addEphemeralConstant("constant", partial(random.uniform, *ours.constant_range))
    if not hasattr(creator, "Tree"):
        creator.create("Fitness", base.Fitness, weights=(1.0,))
        creator.create("Tree", gp.PrimitiveTree, fitness=creator.Fitness)

    def judge(tree: Any) -> tuple[float]:
        program = SimpleNamespace(run=gp.compile(tree, parts))
        return (task.evaluate(program, **task.settings).objective,)

    toolbox = base.Toolbox()
    toolbox.register("evaluate", judge)
    toolbox.register("select", tools.selTournament, tournsize=3)
    toolbox.register("mate", gp.cxOnePoint)
    toolbox.register("mutate", gp.mutUniform, expr=partial(gp.genFull, min_=0, max_=2), pset=parts)
    for name in "mate", "mutate":
        toolbox.decorate(name, gp.staticLimit(operator.attrgetter("height"), 17))
    random.seed(seed)
    population = [creator.Tree(gp.genHalfAndHalf(parts, 1, 2)) for _ in range(300)]
    generations = round((evaluations - 300) / 165)  # 55% of a generation are changed
    _, log = algorithms.eaSimple(population, toolbox, 0.5, 0.1, generations, verbose=False)
    return sum(log.select("nevals"))


def peer(task: Any, seed: int, evaluations: int) -> int:
    return (deap if isinstance(task.shape, Primitives) else neat_python)(task, seed, evaluations)


if __name__ == "__main__":
    print(peer(load_task(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])))
