"""How much of the pole results comes from the protocol rather than from evolution.

    python benchmarks/pole_protocol.py

Counts the solutions among first-generation networks, then runs the blind task with the 2002
paper's rule that only a generation's best takes the two tests.
"""

import math
from collections.abc import Sequence
from statistics import mean, median

from neat_novelty import Outcome, search
from neat_novelty.engine.loop import Search
from neat_novelty.engine.plan import make_plan
from neat_novelty.networks.network import Network
from neat_novelty.tasks.poles.balancing import SHORT_RUN, BlindBalancing

SEEDS = range(1000, 1020)
GUESSES_A_SEED = 10_000
_ONE_BIG_SPECIES = {"pop_size": GUESSES_A_SEED, "target_species": 1}


class OnlyTheBest(BlindBalancing):
    """Tests a network only when it is its population's best. Use a new one for each run."""

    def __init__(self) -> None:
        super().__init__()
        self.record = -math.inf  # the best network is always kept, and has had its tests

    def evaluate_population(
        self, individuals: Sequence[Network], seeds: Sequence[int]
    ) -> list[Outcome]:
        trials = self.run(individuals, self.steps, self.traced)
        objectives, solved = self._objectives(trials), [False] * len(individuals)
        best = int(objectives.argmax())
        if objectives[best] > self.record:
            self.record = objectives[best]
            solved[best] = trials.lasted[best] == SHORT_RUN and self._passes(individuals[best])
        return list(map(Outcome, self._behaviors(trials), objectives, solved))


def guess(name: str, config: str) -> None:
    solved = 0
    for seed in SEEDS:
        task, plan = make_plan(name, seed=seed, config=config, settings=_ONE_BIG_SPECIES)
        networks = list(Search(task, plan).evolver.ask().values())
        solved += sum(o.solved for o in task.evaluate_population(networks, range(len(networks))))
    print(f"{name}, {config}: {solved} of {len(SEEDS) * GUESSES_A_SEED:,} guesses solve it")


def only_the_best() -> None:
    results = [search(OnlyTheBest(), seed=seed) for seed in SEEDS]
    counts = [result.evaluations for result in results]
    print(
        f"double-pole-blind, testing only the best: {sum(r.solved for r in results)} of "
        f"{len(results)} solved, mean {mean(counts):,.0f}, median {median(counts):,.0f} "
        "(an unsolved run counts as its budget)"
    )


if __name__ == "__main__":
    for task_name in "double-pole", "double-pole-blind":
        for config_name in "default", "paper":
            guess(task_name, config_name)
    only_the_best()
