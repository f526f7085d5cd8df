"""Evolve a network that computes XOR, rewarding each genome for a low error.

    python neatXOR.py [--seed N] [--generations N] [--config FILE]

Compare this file with noveltyXOR.py: the two differ in little but the fitness.
"""

import math
import sys
from typing import Any

from neat_novelty.errors import exit_status
from neat_novelty.lab import xor
from neat_novelty.lab.driver import Genomes, Run
from neat_novelty.networks.network import Network

INPUTS = [(0, 0), (0, 1), (1, 0), (1, 1)]
TARGETS = [0, 1, 1, 0]

run = Run(chromosome_file="neat_chromo")


def eval_fitness(genomes: Genomes, config: Any) -> None:
    """Give each genome its fitness. NEAT calls this once a generation, and breeds the fittest."""
    for _key, genome in genomes:
        network = Network.from_genome(genome, config)

        # What the network does: its output for each of the inputs.
        outputs = xor.outputs(network, INPUTS)

        # How far that is from the targets: the sum of the squared differences.
        error = math.fsum((output - target) ** 2 for output, target in zip(outputs, TARGETS))

        # Fitness is the objective: the lower the error, the fitter.
        genome.fitness = 1 - math.sqrt(error / len(TARGETS))

        # The first network with an error below 0.04 is the solution, whatever its fitness.
        run.record(network, error)


def main(argv: list[str] | None = None) -> int:
    """Evolve a population until a network solves XOR, then save and report."""
    config = run.configure(INPUTS, TARGETS, argv)  # reads the command line and config-xor
    import neat  # only now that configure() has checked that this is neat-python

    population = neat.Population(config, seed=run.seed)
    run.evolve(population, eval_fitness)
    return run.finish()


if __name__ == "__main__":
    sys.exit(exit_status(main))
