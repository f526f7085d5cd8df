"""The checks of a student's noveltyXOR.py, on a short run.

A network that solves XOR is planted in the population, beside networks that are more novel. This
catches a script that saves its fittest network, and not the network with the least error.
"""

import math
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import permutations
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from neat_novelty.course.rubric import SEARCH_FILE, XOR_FILE, PartFailed, require
from neat_novelty.course.search_spy import Offer, SearchSpy
from neat_novelty.course.student_code import load_module, run_as_script
from neat_novelty.course.student_values import (
    are_same_points,
    format_value,
    is_close,
    read_saved_points,
)
from neat_novelty.errors import InputError
from neat_novelty.lab import cases, xor
from neat_novelty.lab.driver import FitnessNotSet, Genomes, Run
from neat_novelty.networks.network import Network

_CHROMOSOME_FILE = "novelty_chromo"
_ARCHIVE_FILE = "archive.dat"
_COMMAND = f"`python {XOR_FILE}`"
_SOLVER_GENERATION = 3
# By generation, the error of the network that is planted: a near miss, then a narrow solution.
_PLANTED_ERRORS = {2: 0.043, _SOLVER_GENERATION: 0.037}
_MAX_RUN_CALLS = 1_000  # a script may call Population.run in a loop, once for each generation
_OUTPUT_NODE = 0  # neat-python's key for the output node
_HIDDEN_NODE = 1_000_000  # larger than any node's key or innovation number in a short run


@dataclass(frozen=True)
class _Generation:
    """A _Generation holds the networks' true behaviours, and what the script made of them."""

    behaviors: list[list[float]]
    fitnesses: list[float | None]
    offers: list[Offer]

    def require_fitness_set(self) -> None:
        scored = sum(fitness is not None for fitness in self.fitnesses)
        require(
            scored == len(self.fitnesses),
            f"eval_fitness set the fitness of {scored} of the {len(self.fitnesses)} genomes.",
            "Set genome.fitness for every genome. Is that line indented to be inside the loop?",
        )

    def pair_fitness_with_sparseness(self) -> Iterable[tuple[float | None, float]]:
        """Pair each network's fitness with the result of addToArchive that it should equal."""
        fitnesses = self.fitnesses  # a fitness may be None, which `or 0` below counts as 0
        results = [offer.sparseness for offer in self.offers]
        # Each point's values are sorted, because the student may take XOR's cases in any order.
        offered_in_order = all(
            are_same_points([sorted(offer.point)], [sorted(behavior)])
            for offer, behavior in zip(self.offers, self.behaviors)
        )
        if not offered_in_order:  # pair the lowest fitness with the lowest result, and so on
            results = sorted(results)
            fitnesses = sorted(fitnesses, key=lambda fitness: fitness or 0)
        # A wrong number of offers fails the part "behaviour", so here any result may be the match.
        if len(results) != len(fitnesses):
            results = [_find_nearest(results, fitness or 0) for fitness in fitnesses]
        return zip(fitnesses, results)


def _find_nearest(values: list[float], target: float) -> float:
    return min(values, key=lambda value: abs(value - target))


def _are_the_behaviors(offered: list, behaviors: list) -> bool:
    """Return whether the offered points are the behaviours, with XOR's cases in any one order."""
    for order in permutations(range(len(xor.INPUTS))):
        # The order (1, 0, 3, 2) turns each row a b c d into b a d c.
        reordered = np.take(behaviors, order, axis=1)
        if are_same_points(offered, reordered.tolist()):
            return True
    return False


class _ShortRun:
    """A _ShortRun runs the student's script for a few generations, and records what it does."""

    def __init__(self, max_generations: int) -> None:
        self.spy = SearchSpy()
        self.generations: list[_Generation] = []
        # For each call of run.record, the error that it was given and the network's true error.
        self.errors: list[tuple[object, float]] = []
        self.crash: PartFailed | None = None
        self._generation_number = 0
        self._run_calls = 0
        for name in _CHROMOSOME_FILE, _ARCHIVE_FILE:
            Path(name).unlink(missing_ok=True)
        self._install_search_class()
        try:
            output = self._run_script(max_generations).strip()
            require(
                self.generations,
                f"{_COMMAND} scored no generation. It printed {output.splitlines()[-1:]}.",
                "Evolve a population as neatXOR.py does, with your own eval_fitness.",
            )
        except PartFailed as failure:
            self.crash = failure

    def _install_search_class(self) -> None:
        """Let `import noveltySearch` find the student's class, with the spy installed in it."""
        module, _ = load_module(SEARCH_FILE)
        sys.modules["noveltySearch"] = module
        # If the class is missing, make an empty class. The spy passes its calls to our solution.
        methods = {"__init__": lambda self, k, limit, threshold: None}
        vars(module).setdefault("NoveltySearch", type("NoveltySearch", (), methods))
        self.spy.install(module)

    def _run_script(self, max_generations: int) -> str:
        """Run the script with neat-python seeded, cut short and recorded. Return its output."""
        import neat

        real_init = neat.Population.__init__
        real_run = neat.Population.run
        real_record = Run.record

        def seeded_init(population: Any, config: Any, *_args: object, **_kwargs: object) -> None:
            real_init(population, config, seed=1)

        def short_run(population: Any, fitness_function: Callable, n: int | None = None) -> Any:
            self._run_calls += 1
            require(self._run_calls < _MAX_RUN_CALLS, f"{_COMMAND} never ends.", "Limit the run.")
            remaining = max_generations - self._generation_number
            evaluate = partial(self._evaluate_generation, fitness_function)
            # `n` is how many generations the script asks for, and None means no limit.
            return real_run(population, evaluate, min(n or remaining, remaining))

        def logged_record(run: Run, network: Network, error: float) -> None:
            if isinstance(network, Network):
                true_error = xor.error(xor.outputs(network))
                self.errors.append((error, true_error))
                real_record(run, network, error)

        with (
            patch.multiple(neat.Population, __init__=seeded_init, run=short_run),
            patch.object(Run, "record", logged_record),
        ):
            return run_as_script(XOR_FILE, [], self.spy.install)

    def _evaluate_generation(self, eval_fitness: Callable, pairs: Genomes, config: Any) -> None:
        """Call the student's eval_fitness on the (id, genome) pairs, and record the generation."""
        self._generation_number += 1
        genomes = [genome for _, genome in pairs]
        if self._generation_number in _PLANTED_ERRORS:
            _plant_network(genomes, config, _PLANTED_ERRORS[self._generation_number])
        networks = [xor.LabNetwork.from_genome(genome, config) for genome in genomes]
        behaviors = [xor.outputs(network) for network in networks]
        offer_counts_before = {key: len(record.offers) for key, record in self.spy.records.items()}

        def save_generation(even_if_unfinished: bool) -> None:
            """Record the generation. It is finished if each genome led to one new offer."""
            offers = []
            for key, record in self.spy.records.items():
                first_new_offer = offer_counts_before.get(key, 0)
                offers += record.offers[first_new_offer:]
            if even_if_unfinished or len(offers) == len(pairs):
                fitnesses = [genome.fitness for _, genome in pairs]
                self.generations.append(_Generation(behaviors, fitnesses, offers))

        try:
            eval_fitness(pairs, config)
        except FitnessNotSet:  # the checks will report this mistake
            save_generation(even_if_unfinished=True)
        except BaseException:  # eval_fitness may raise to end the run, so record even then
            save_generation(even_if_unfinished=False)
            raise
        else:
            # From the solver's generation on, a script may stop as soon as it finds a solution.
            save_generation(even_if_unfinished=self._generation_number < _SOLVER_GENERATION)

        # neat-python needs every fitness. Fill in any gaps, so that the run can go on.
        for _, genome in pairs:
            if genome.fitness is None:
                genome.fitness = 0.0


class XorChecks:
    """XorChecks has a `check_` method for each part of noveltyXOR.py.

    If the script crashes, each part whose work was not done by then fails. The part "archive.dat"
    fails after any crash.
    """

    def __init__(self) -> None:
        self.run = _ShortRun(max_generations=_SOLVER_GENERATION + 1)

    def _raise_any_crash(self, unless: object = False) -> None:
        """If the script crashed, fail the part. A true `unless` means the part's work got done."""
        if self.run.crash and not unless:
            raise self.run.crash

    def check_settings(self) -> None:
        """Check that the script uses one NoveltySearch, which has the handout's settings."""
        record = self.run.spy.main_record
        self._raise_any_crash(unless=record)
        hint = "Make one NoveltySearch, with the handout's settings, that lasts the whole run."
        if not record:
            raise PartFailed(f"{_COMMAND} made no NoveltySearch.", hint)
        require(
            record.has_settings((10, 150, 0.3)),
            f"{_COMMAND} has k, limit and threshold {format_value(record.settings)}, not "
            "(10, 150, 0.3).",
            hint,
        )
        archive_count = len(self.run.spy.used_records)
        require(archive_count < 2, f"{_COMMAND} used {archive_count} archives.", hint)
        record.require_not_resized(_COMMAND)

    def check_behaviour(self) -> None:
        """Check that each network's four outputs are offered to the archive, once."""
        self._raise_any_crash(unless=self.run.generations)
        for generation in self.run.generations:
            offered = [offer.point for offer in generation.offers]
            behaviors = generation.behaviors
            if len(offered) < len(behaviors):
                generation.require_fitness_set()  # an unset fitness is the likelier mistake
            require(
                len(offered) == len(behaviors),
                f"A generation of {len(behaviors)} offered {len(offered)} points to the archive.",
                "Offer each network's behaviour to the archive once.",
            )
            require(
                _are_the_behaviors(offered, behaviors),
                f"The first two networks' outputs are {format_value(behaviors[:2])}, and the first "
                f"two points offered were {format_value(offered[:2])}.",
                "Each network's behaviour is its four outputs, just as they are.",
            )
        if self.run.spy.main_record:
            self.run.spy.main_record.require_not_rewritten(_COMMAND)

    def check_fitness(self) -> None:
        """Check that each network's fitness is what addToArchive returned for it."""
        self._raise_any_crash(unless=self.run.generations)
        hint = "A network's fitness is what offering its behaviour returned, and nothing else."
        for generation in self.run.generations:
            generation.require_fitness_set()
            require(generation.offers, "No behaviour was offered to the archive.", hint)
            for fitness, sparseness in generation.pair_fitness_with_sparseness():
                require(
                    is_close(fitness, sparseness),
                    f"A network got the fitness {format_value(fitness)}, where addToArchive had "
                    f"returned {format_value(sparseness)}.",
                    hint,
                )

    def check_novelty_chromo(self) -> None:
        """Check that the script works out each network's error, and saves the planted solver."""
        for reported_error, true_error in self.run.errors:
            require(
                is_close(reported_error, true_error),
                f"run.record was given the error {format_value(reported_error)} for a network "
                f"whose error is {format_value(true_error)}.",
                "The error is the sum of the squared differences from XOR's four targets.",
            )
        is_saved = Path(_CHROMOSOME_FILE).is_file()
        self._raise_any_crash(unless=is_saved)
        opening = (
            f"A network of generation {_SOLVER_GENERATION} had the error "
            f"{_PLANTED_ERRORS[_SOLVER_GENERATION]}, but {_CHROMOSOME_FILE}"
        )
        hint = (
            f"Give run.record each LabNetwork, not its genome, with its error. An error below "
            f"{xor.SOLVED_BELOW} makes a solution, whatever the fitness."
        )
        require(is_saved, f"{opening} was not saved under that name.", hint)
        try:
            network, _ = cases.load_with_cases(_CHROMOSOME_FILE)
        except InputError:
            raise PartFailed(
                f"evaluateXOR.py cannot read {_CHROMOSOME_FILE}.",
                "Save the network as neatXOR.py does.",
            ) from None
        outputs = xor.outputs(network)
        require(
            xor.is_solved(xor.error(outputs)), f"{opening} gives {format_value(outputs)}.", hint
        )

    def check_archive_dat(self) -> None:
        """Check that the script saves its final archive, whether or not it finds a solution."""
        self._raise_any_crash()
        _check_saved_archive(self.run, _COMMAND)
        unsolved_run = _ShortRun(max_generations=1)
        # A script that waits for a solution cannot be stopped short of one, and is excused.
        if not unsolved_run.crash:
            _check_saved_archive(unsolved_run, f"{_COMMAND}, in a run that found no solution,")


def _check_saved_archive(run: _ShortRun, command: str) -> None:
    saved = read_saved_points(_ARCHIVE_FILE, command)
    records = run.spy.used_records  # oldest first, so the last record has the final archive
    require(
        records and records[-1].archive_equals(saved),
        f"After {command} the {len(saved)} points in {_ARCHIVE_FILE} are not the final archive.",
        "Save the archive once evolution is over.",
    )


def _plant_network(genomes: list[Any], config: Any, error: float) -> None:
    """Give one genome this error, and make its two neighbours far more novel than it is."""
    middle = len(genomes) // 2
    before, planted, after = genomes[middle : middle + 3]
    # With no sigmoid and a large bias, a network's outputs lie far from all the others'.
    for genome, bias in (before, 9.0), (after, -9.0):
        genome.nodes[_OUTPUT_NODE].activation = "identity"
        genome.nodes[_OUTPUT_NODE].bias = bias
    _rewire_as_xor(planted, config.genome_config, error)


def _rewire_as_xor(genome: Any, genome_config: Any, error: float) -> None:
    """Replace the genome's genes with those of a network that has this error on XOR."""
    # With s the sum of the two inputs, s - 2 * relu(s - 1) is XOR. Scaling that by `gain` misses
    # the two cases whose target is 1, so the error is 2 * (1 - gain) ** 2.
    gain = 1 - math.sqrt(error / 2)
    genome.nodes = {}
    for key, activation, bias in (_OUTPUT_NODE, "identity", 0.0), (_HIDDEN_NODE, "relu", -1.0):
        node = genome.create_node(genome_config, key)
        node.activation = activation
        node.aggregation = "sum"
        node.bias = bias
        node.response = 1.0
        genome.nodes[key] = node

    weights = {  # neat-python's keys for the two inputs are -1 and -2
        (-1, _OUTPUT_NODE): gain,
        (-2, _OUTPUT_NODE): gain,
        (_HIDDEN_NODE, _OUTPUT_NODE): -2 * gain,
        (-1, _HIDDEN_NODE): 1.0,
        (-2, _HIDDEN_NODE): 1.0,
    }
    genome.connections = {}
    # Each connection needs an innovation number that the run has not used, so start high.
    for innovation, link in enumerate(weights, start=_HIDDEN_NODE):
        connection = genome.create_connection(genome_config, *link, innovation)
        connection.weight = weights[link]
        connection.enabled = True
        genome.connections[link] = connection
