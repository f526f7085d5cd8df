"""The plumbing of neatXOR.py and noveltyXOR.py: options, progress, Ctrl-C, saving, the report."""

import gc
import math
import random
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from neat_novelty.base.arguments import Parser, checked
from neat_novelty.base.files import Data, check_writable, replacing
from neat_novelty.base.settings import SEED, Rule
from neat_novelty.errors import InputError, require_neat
from neat_novelty.lab import xor
from neat_novelty.lab.cases import Cases, note_cases, save_with_cases
from neat_novelty.lab.command_line import command_line
from neat_novelty.lab.settings import LabSettings
from neat_novelty.lab.xor_config import find_config, load_xor_config
from neat_novelty.networks.listing import describe_size
from neat_novelty.networks.neat_config import build_config, cause_of_death
from neat_novelty.networks.network import Network

Genomes = list[tuple[int, Any]]  # as neat-python hands them over: (key, genome)


class _Finished(Exception):
    """Leaves `Population.run`, which by itself can stop only on a fitness."""


class Run:
    """A run of an XOR script. Call `configure`, which starts afresh, `evolve` and `finish`."""

    def __init__(self, chromosome_file: str, archive_file: str | None = None) -> None:
        self.chromosome_file = chromosome_file
        self.archive_file = archive_file
        caller = sys._getframe(1).f_globals
        self._script = caller.get("__file__")
        self._is_program = bool(self._script) and caller.get("__name__") == "__main__"
        self._start(Cases.checked(xor.INPUTS, xor.TARGETS))

    def _start(self, cases: Cases) -> None:
        self.cases = cases
        self.config_file = find_config(self._script)
        self.seed = 0
        self.generations = xor.GENERATIONS
        self.evaluations = 0  # stops counting at the first solver
        self.best: Network | None = None  # the first solver, or else the lowest error so far
        self.best_error = math.inf
        self._why_unsolved = ""
        self._interrupted = False
        self._false_solvers = 0
        self._novelty: Data = {}  # the config's [Novelty] section, until the script takes it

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
        self._start(Cases.checked(inputs, targets))
        args = self._parser().parse_args(command_line(argv))
        require_neat()
        self.config_file = args.config
        settings = load_xor_config(args.config, self.cases.width)
        self._novelty = settings.get(LabSettings.section, {})
        for name in filter(None, (self.chromosome_file, self.archive_file)):
            check_writable(name)
        seeds = args.seed, settings["NEAT"].get("seed"), random.SystemRandom().randrange(10**6)
        self.seed = next(seed for seed in seeds if seed is not None)
        self.generations = args.generations
        config = build_config(settings)
        if self._is_program:  # the libraries stay to its end, so need not be searched for garbage
            gc.freeze()
        return config

    def novelty_settings(self, usual: Data) -> Data:
        """The script's k, limit and threshold, but for those in the config's [Novelty] section."""
        stated, self._novelty = self._novelty, {}
        return usual | stated

    def _parser(self) -> Parser:
        parser = Parser(
            description=f"Evolve an XOR network, and save it in {self.chromosome_file}."
        )
        parser.add_argument(
            "--seed", type=checked(SEED), metavar="N", help="repeat a run (default: a new seed)"
        )
        parser.add_argument(
            "--generations",
            type=checked(Rule(int, 1, 1_000_000)),
            default=xor.GENERATIONS,
            metavar="N",
            help="give up after this many (default: %(default)s)",
        )
        parser.add_argument(
            "--config",
            default=self.config_file,
            metavar="FILE",
            help="neat-python's settings (default: %(default)s)",
        )
        return parser

    def record(self, network: Network, error: float) -> None:
        """Count an evaluation, and keep the network if it is the first solver or the best yet."""
        if self.solved:
            return
        self.evaluations += 1
        if xor.is_solved(error):  # an edited script may measure something else
            error = xor.error_on(network, self.cases)
            self._false_solvers += not xor.is_solved(error)
        if error < self.best_error:
            self.best, self.best_error = network, error

    def evolve(self, population: Any, eval_fitness: Callable[[Genomes, Any], None]) -> None:
        """Run the population until a solver, the last generation, its death or Ctrl-C."""

        def generation(genomes: Genomes, config: Any) -> None:
            eval_fitness(genomes, config)
            number = population.generation + 1
            print(
                f"Generation {number:3}   species {len(population.species.species):2}   "
                f"top fitness {max(genome.fitness for _, genome in genomes):.3f}   "
                f"lowest error yet {self.best_error:.4f}",
                flush=True,
            )
            if self.solved or number == self.generations:
                raise _Finished

        try:
            population.run(generation, self.generations)
        except _Finished:
            self._why_unsolved = f"the generations ran out. {_advice(population.config)}"
        except KeyboardInterrupt:
            self._why_unsolved, self._interrupted = "interrupted by Ctrl-C.", True
        except Exception as error:
            self._why_unsolved = cause_of_death(error)
            if not self._why_unsolved:
                raise

    def finish(self, save_archive: Callable[[str], None] | None = None) -> int:
        """Save the solver and the archive, print the report, and return the exit status."""
        unsaved = None
        if self.best and self.solved:
            try:
                save_with_cases(self.best, self.cases, self.chromosome_file)
            except InputError as error:  # which must not cost the archive and the report
                unsaved = error
        if save_archive and self.archive_file:
            with replacing(self.archive_file) as temporary:
                save_archive(str(temporary))
                note_cases(self.cases, temporary)
        print(self._report(bool(save_archive and self.archive_file), not unsaved))
        if unsaved:
            raise unsaved
        return 0 if self.solved else 130 if self._interrupted else 1

    def _report(self, saved_archive: bool, saved_solver: bool) -> str:
        lines = ["", "Solved." if self.solved else f"No solution: {self._why_unsolved}"]
        if self.best:
            lines += [] if self.solved else ["The network that came closest:"]
            lines += ["", xor.truth_table(self.best, self.cases), ""]
            lines.append(f"Size: {describe_size(self.best)}")
        lines += [f"Evaluations: {self.evaluations}", f"Seed: {self.seed}"]
        lines.append(f"Config: {self.config_file}")
        if self.archive_file and not self._novelty.items() <= dict(LabSettings()).items():
            lines.append("This script sets its own k, limit and threshold, not those of [Novelty].")
        if self._false_solvers:
            lines.append(
                f"The script gave an error below {xor.SOLVED_BELOW} to networks that miss the "
                f"targets by more. Those {self._false_solvers} did not count as solutions."
            )
        if self.solved and saved_solver:
            lines.append(f"Saved the network in {self.chromosome_file}.")
        elif Path(self.chromosome_file).exists():
            lines.append(f"{self.chromosome_file} is from an earlier run, and was left as it is.")
        if saved_archive:
            lines.append(f"Saved the archive in {self.archive_file}.")
        return "\n".join(lines)


def _advice(config: Any) -> str:
    genome = config.genome_config
    for name, part in ("node_add_prob", "a hidden node"), ("conn_add_prob", "a new connection"):
        if not (getattr(genome, name) or genome.num_hidden):
            return f"With {name} = 0 no network can gain {part}, which XOR needs. Raise it."
    return "Try another seed, or more --generations."
