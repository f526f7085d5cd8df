"""Evolve a network that computes XOR, rewarding each genome for the novelty of its behaviour.

    python noveltyXOR.py [--seed N] [--generations N] [--config FILE]

Compare this file with neatXOR.py: the two differ in little but the fitness.
"""

import math
import sys
from importlib.util import find_spec

if not find_spec("neat_novelty"):
    sys.exit("This Python lacks the lab. Use the one that you installed it in (3.10 or later).")

from neat_novelty.errors import exit_status
from neat_novelty.lab.driver import Genomes, Run
from neat_novelty.lab.xor import LabNetwork

import neat  # after the lab, which explains a missing neat-python

from noveltySearch import NoveltySearch

INPUTS = [(0, 0), (0, 1), (1, 0), (1, 1)]
TARGETS = [0, 1, 1, 0]


def main(argv: list[str] | None = None) -> int:
    """Evolve a population until a network solves XOR, then save and report."""
    run = Run(chromosome_file="novelty_chromo", archive_file="archive.dat")
    config = run.configure(INPUTS, TARGETS, argv)  # reads the command line and config-xor

    # One archive lasts the whole run. A [Novelty] section in the config can change its settings.
    settings = run.novelty_settings({"k": 10, "limit": 150, "threshold": 0.3})
    novelty = NoveltySearch(**settings)

    def eval_fitness(genomes: Genomes, config: neat.Config) -> None:
        """Give each genome its fitness. NEAT calls this once a generation, and then breeds."""
        for _key, genome in genomes:
            # A genome is the recipe for a network. A LabNetwork keeps no memory between inputs.
            network = LabNetwork.from_genome(genome, config)

            # What the network does: given each pair of inputs, it returns a list of one output.
            outputs = [network.activate(inputs)[0] for inputs in INPUTS]

            # How far that is from the targets: the sum of the squared differences.
            error = math.fsum((output - target) ** 2 for output, target in zip(outputs, TARGETS))

            # Fitness is sparseness, which addToArchive returns: how unlike the archive the
            # outputs are. The error plays no part.
            genome.fitness = novelty.addToArchive(outputs)

            # The first network with an error below 0.04 is the solution, whatever its fitness.
            run.record(network, error)

    population = neat.Population(config, seed=run.seed)
    run.evolve(population, eval_fitness)  # until a solution, or the last generation
    return run.finish(novelty.saveArchive)  # which it calls with the archive file's name


if __name__ == "__main__":
    sys.exit(exit_status(main))  # which shows a mistake in an option or a file as one line
