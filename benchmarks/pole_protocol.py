"""How often a first-generation network solves a pole task, with no evolution at all.

python benchmarks/pole_protocol.py
"""

from neat_novelty.runner.loop.evaluation import Evaluator
from neat_novelty.runner.loop.search import Search
from neat_novelty.runner.planning import make_plan

SEEDS = range(1000, 1020)
GUESSES_A_SEED = 10_000
_ONE_BIG_SPECIES = {"pop_size": GUESSES_A_SEED, "target_species": 1}


def guess(name: str, config: str) -> None:
    """Print how many random networks solve the task. Each must pass any tests that it has."""
    solved = 0
    for seed in SEEDS:
        task, plan = make_plan(name, seed=seed, config=config, settings=_ONE_BIG_SPECIES)
        networks = list(Search(task, plan).engine.evolver.ask().values())
        outcomes = Evaluator(task).evaluate(networks, range(len(networks)))
        examine = getattr(task, "examine", None)
        for network, lasted in zip(networks, outcomes.solved):
            if lasted and (examine is None or examine(network)):
                solved += 1
    print(f"{name}, {config}: {solved} of {len(SEEDS) * GUESSES_A_SEED:,} guesses solve it")


if __name__ == "__main__":
    guess("double-pole", "default")
    guess("double-pole", "paper")
    guess("double-pole-blind", "default")
