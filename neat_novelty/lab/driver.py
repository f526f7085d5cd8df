"""`Run` does the chores of neatXOR.py and noveltyXOR.py, so that they need only give fitness."""

import math
import random
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from neat_novelty.base.files import Data, atomic_write, check_writable
from neat_novelty.errors import InputError, exit_status, require_neat
from neat_novelty.lab import xor
from neat_novelty.lab.command_line import read_options
from neat_novelty.lab.own_class import check_imported_class
from neat_novelty.lab.xor_config import load_xor_config
from neat_novelty.networks.neat_config import build_config, cause_of_death
from neat_novelty.networks.network import Network

# If neat-python is missing, say so in one line, before a script's own `import neat` fails.
if exit_status(require_neat) != 0:
    sys.exit(2)

Genomes = list[tuple[int, Any]]  # as neat-python hands them over: (key, genome)


class FitnessNotSet(InputError):
    """A script's `eval_fitness` left a genome with no fitness."""


class _Finished(Exception):
    """This is raised to leave `Population.run` early. That has no test for a low enough error."""


class Run:
    """A Run is one run of a script: call `configure`, then `evolve`, and then `finish`.

    While it evolves, the script's fitness function passes each network to `record`.
    """

    def __init__(self, chromosome_file: str, archive_file: str | None = None) -> None:
        self.chromosome_file = chromosome_file  # where the solution is saved
        self.archive_file = archive_file
        self._reset(xor.XOR)

    def _reset(self, cases: xor.Cases) -> None:
        """Forget any earlier results, and start a run on these cases."""
        self.cases = cases
        self.evaluations = 0  # stops counting at the first solution
        self.best: Network | None = None  # the first solution, or else the lowest error so far
        self.best_error = math.inf
        self.false_solutions = 0  # networks to which the script wrongly gave a solution's error
        self.ending = ""  # why there is no solution
        self.interrupted = False

    @property
    def solved(self) -> bool:
        return xor.is_solved(self.best_error)

    def configure(
        self,
        inputs: Sequence[Sequence[float]] = xor.INPUTS,
        targets: Sequence[float] = xor.TARGETS,
        argv: Sequence[str] | None = None,
    ) -> Any:
        """Read the command line and the config file, and return a `neat.Config` for these cases."""
        self._reset(xor.Cases.from_lists(inputs, targets))
        options = read_options(argv, self.chromosome_file)
        check_imported_class(sys.argv[0])
        self.config_file = options.config
        self.generations = options.generations
        settings = load_xor_config(options.config, self.cases.width)
        self._unused_novelty_settings = settings.get("Novelty", {})

        # The seed comes from --seed, or else from the config, or else is drawn at random.
        self.seed = options.seed
        if self.seed is None:
            self.seed = settings["NEAT"].get("seed")
        if self.seed is None:
            self.seed = random.SystemRandom().randrange(1_000_000)

        for file in self.chromosome_file, self.archive_file:
            if file:
                check_writable(file)  # fail now, and not after the whole run
        return build_config(settings)

    def novelty_settings(self, defaults: Data) -> Data:
        """Return k, limit and threshold from the config's [Novelty], or else from `defaults`."""
        settings = defaults | self._unused_novelty_settings
        self._unused_novelty_settings = {}  # so that the report knows they were used
        return settings

    def record(self, network: Network, error: float) -> None:
        """Count an evaluation, and keep the network if it is the first solution or the best yet."""
        if not isinstance(network, Network):
            raise InputError(
                f"run.record was given a {type(network).__name__}, which it cannot save. Make each "
                "network with LabNetwork.from_genome(genome, config), as neatXOR.py does."
            )
        if self.solved:
            return
        self.evaluations += 1
        if xor.is_solved(error):  # measure it again, in case the script's error has a mistake
            error = xor.error_on(network, self.cases)
            if not xor.is_solved(error):
                self.false_solutions += 1
        if error < self.best_error:
            self.best = network
            self.best_error = error

    def evolve(self, population: Any, eval_fitness: Callable[[Genomes, Any], None]) -> None:
        """Evolve until a solution is found, the generations run out, all die out, or Ctrl-C."""

        def evaluate_generation(genomes: Genomes, config: Any) -> None:
            eval_fitness(genomes, config)
            fitnesses = [genome.fitness for _, genome in genomes]
            if any(fitness is None for fitness in fitnesses):
                raise FitnessNotSet("eval_fitness must set genome.fitness for every genome.")
            number = population.generation + 1
            print(
                f"Generation {number:3}   species {len(population.species.species):2}   "
                f"top fitness {max(fitnesses):.3f}   "
                f"lowest error yet {self.best_error:.4f}",
                flush=True,
            )
            if self.solved or number == self.generations:
                raise _Finished

        try:
            population.run(evaluate_generation, self.generations)
        except _Finished:
            # `ending` is printed only if there is no solution.
            self.ending = f"the generations ran out. {self._suggest_remedy(population.config)}"
        except KeyboardInterrupt:
            self.ending = "interrupted by Ctrl-C."
            self.interrupted = True
        except Exception as error:
            self.ending = cause_of_death(error)
            if not self.ending:  # the population did not die, so show the script's own error
                raise

    def finish(self, save_archive: Callable[[str], None] | None = None) -> int:
        """Print the report, save the solution and the archive, and return the exit status.

        That is 0 for a solution, 1 for none, and by custom 130 after Ctrl-C.
        """
        self._print_report()
        try:
            if self.best and self.solved:
                self.cases.save_chromosome(self.best, self.chromosome_file)
                print(f"Saved the network in {self.chromosome_file}.")
            elif Path(self.chromosome_file).exists():
                print(f"{self.chromosome_file} is from an earlier run, and was left as it is.")
        finally:  # save the archive even if the network could not be saved
            if save_archive and self.archive_file:
                with atomic_write(self.archive_file) as draft:
                    save_archive(str(draft))
                    self.cases.prepend_to_archive(draft)
                print(f"Saved the archive in {self.archive_file}.")
        if self.solved:
            return 0
        return 130 if self.interrupted else 1

    def _print_report(self) -> None:
        print("\nSolved." if self.solved else f"\nNo solution: {self.ending}")
        if self.best:
            if not self.solved:
                print("The network that came closest:")
            print(f"\n{xor.truth_table(self.best, self.cases)}\n")
            print(f"Size: {self.best.describe_size()}")
        print(f"Evaluations: {self.evaluations}\nSeed: {self.seed}\nConfig: {self.config_file}")
        if self.archive_file and self._unused_novelty_settings:
            print("This script sets its own k, limit and threshold, not those of [Novelty].")
        if self.false_solutions:
            print(
                f"The script gave an error below {xor.SOLVED_BELOW} to networks that miss the "
                f"targets by more. Those {self.false_solutions} did not count as solutions."
            )

    def _suggest_remedy(self, config: Any) -> str:
        """Return advice for a run that used all its generations and found no solution."""
        if not self.evaluations:
            return "eval_fitness never called run.record(network, error), so none was looked for."
        settings = vars(config.genome_config)  # by their names in the config file
        parts_added = {"node_add_prob": "a hidden node", "conn_add_prob": "a new connection"}
        for name, part in parts_added.items():
            if settings[name] == 0 and settings["num_hidden"] == 0:
                return f"With {name} = 0 no network can gain {part}, which XOR needs. Raise it."
        return "Try another seed, or more --generations."
