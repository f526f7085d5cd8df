"""A student's noveltyXOR.py, on a short run with a solver planted among more novel networks."""

import math
import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from typing import Any
from unittest.mock import patch

from neat_novelty.course.parts import SEARCH, XOR, Wrong, require
from neat_novelty.course.student_code import (
    load,
    near,
    run_as_script,
    same_points,
    saved_points,
    shown,
)
from neat_novelty.course.watching import Watcher
from neat_novelty.errors import InputError
from neat_novelty.lab import cases, xor
from neat_novelty.lab.driver import FitnessNotSet, Genomes, Run
from neat_novelty.lab.own_class import Point
from neat_novelty.networks.network import Network

_CHROMOSOME, _ARCHIVE = "novelty_chromo", "archive.dat"
_COMMAND = f"`python {XOR}`"
# The error of the network that is planted in each generation: a near miss, then a bare solution.
_PLANTED = {2: 0.043, 3: 0.037}
_MOST_CALLS = 1_000  # of Population.run, which a script may call for a generation at a time


@dataclass(frozen=True)
class _Generation:
    behaviors: list[list[float]]
    fitness: list[float | None]
    offers: list[tuple[Point, float]]

    def require_fitness_set(self) -> None:
        scored = sum(value is not None for value in self.fitness)
        require(
            scored == len(self.fitness),
            f"eval_fitness set the fitness of {scored} of the {len(self.fitness)} genomes.",
            "Set genome.fitness for every genome. Is that line indented to be inside the loop?",
        )


class _ShortRun:
    """The script, run for a few generations, and all that it was seen to do."""

    def __init__(self, failed: Collection[str], last: int) -> None:
        import neat

        self.watcher, self.generations = Watcher(failed), list[_Generation]()
        self.errors: list[tuple[object, float]] = []  # as given to run.record, and as they are
        self.crash: Wrong | None = None
        self.begun = self._calls = 0
        for name in _CHROMOSOME, _ARCHIVE:
            Path(name).unlink(missing_ok=True)
        self._offer_class()
        make, evolve, record = neat.Population.__init__, neat.Population.run, Run.record

        def seeded(population: Any, config: Any, *_given: object, **_named: object) -> None:
            make(population, config, seed=1)

        def shortened(population: Any, fitness_function: Callable, n: int | None = None) -> Any:
            self._calls += 1
            require(self._calls < _MOST_CALLS, f"{_COMMAND} never ends.", "Limit the run.")
            left = min(n or last, last - self.begun)
            return evolve(population, lambda *given: self._watch(fitness_function, *given), left)

        def recorded(run: Run, network: Network, error: float) -> None:
            if isinstance(network, Network):
                self.errors.append((error, xor.error(xor.outputs(network))))
                record(run, network, error)

        try:
            with (
                patch.multiple(neat.Population, __init__=seeded, run=shortened),
                patch.object(Run, "record", recorded),
            ):
                printed = run_as_script(XOR, [], self.watcher.in_module).strip()
            require(
                self.generations,
                f"{_COMMAND} scored no generation. It printed {printed.splitlines()[-1:]}.",
                "Evolve a population as neatXOR.py does, with your own eval_fitness.",
            )
        except Wrong as wrong:
            self.crash = wrong

    def _offer_class(self) -> None:
        """Let `import noveltySearch` find the student's class, or ours if theirs is missing."""
        module = sys.modules["noveltySearch"] = load(SEARCH)[0]
        empty = {"__init__": lambda self, k, limit, threshold: None}
        vars(module).setdefault("NoveltySearch", type("NoveltySearch", (), empty))
        self.watcher.in_module(module)

    def _watch(self, eval_fitness: Callable, genomes: Genomes, config: Any) -> None:
        self.begun += 1
        if self.begun in _PLANTED:
            _plant([genome for _, genome in genomes], config, _PLANTED[self.begun])
        networks = [xor.LabNetwork.from_genome(genome, config) for _, genome in genomes]
        behaviors = [xor.outputs(network) for network in networks]
        before = {key: len(made.offers) for key, made in self.watcher.made.items()}
        must_be_whole = False  # once it has a solver, a script need not finish a generation
        try:
            eval_fitness(genomes, config)
            must_be_whole = self.begun < max(_PLANTED)
        except FitnessNotSet:
            must_be_whole = True
        finally:  # `run.evolve` ends a run by raising
            made = self.watcher.made
            offers = [offer for key in made for offer in made[key].offers[before.get(key, 0) :]]
            if must_be_whole or len(offers) == len(genomes):
                fitness = [genome.fitness for _, genome in genomes]
                self.generations.append(_Generation(behaviors, fitness, offers))
        for _, genome in genomes:
            if genome.fitness is None:  # so that the run goes on, and the other parts are seen
                genome.fitness = 0.0


class XorChecks:
    """An error in the script fails the parts that it kept from being done, and always the last."""

    def __init__(self, failed: Collection[str]) -> None:
        self.failed = failed
        self.run = _ShortRun(failed, last=max(_PLANTED) + 1)

    def _require_done(self, done: object) -> None:
        if self.run.crash and not done:
            raise self.run.crash

    def settings(self) -> None:
        made, everyone = self.run.watcher.busiest, self.run.watcher.made.values()
        self._require_done(made)
        hint = "Make one NoveltySearch, with the handout's settings, that lasts the whole run."
        if not made:
            raise Wrong(f"{_COMMAND} made no NoveltySearch.", hint)
        example = f"{_COMMAND} has k, limit and threshold {shown(made.settings)}"
        require(made.has(10, 150, 0.3), f"{example}, not (10, 150, 0.3).", hint)
        used = sum(bool(one.offers) for one in everyone)
        require(used < 2, f"{_COMMAND} used {used} archives.", hint)
        made.require_same_size(_COMMAND)

    def behaviour(self) -> None:
        self._require_done(self.run.generations)
        for generation in self.run.generations:
            offered, behaviors = [point for point, _ in generation.offers], generation.behaviors
            if len(offered) < len(behaviors):
                generation.require_fitness_set()  # which is then the likelier cause
            require(
                len(offered) == len(behaviors),
                f"A generation of {len(behaviors)} offered {len(offered)} points to the archive.",
                "Offer each network's behaviour to the archive once.",
            )
            # The four cases may come in any order, if it is the same for every network.
            orders = permutations(range(len(xor.INPUTS)))
            require(
                any(same_points(offered, [[b[i] for i in o] for b in behaviors]) for o in orders),
                f"The first two networks' outputs are {shown(behaviors[:2])}, and the first two "
                f"points offered were {shown(offered[:2])}.",
                "Each network's behaviour is its four outputs, just as they are.",
            )
        if self.run.watcher.busiest:
            self.run.watcher.busiest.require_same_points(_COMMAND)

    def fitness(self) -> None:
        self._require_done(self.run.generations)
        hint = "A network's fitness is what offering its behaviour returned, and nothing else."
        for generation in self.run.generations:
            generation.require_fitness_set()
            require(generation.offers, "No behaviour was offered to the archive.", hint)
            returned = [sparseness for _, sparseness in generation.offers]
            given, points = generation.fitness, (point for point, _ in generation.offers)
            if not all(map(_same_behavior, points, generation.behaviors)):  # then pair them by rank
                returned, given = sorted(returned), sorted(given, key=lambda value: value or 0)
            if len(returned) != len(given):  # that is the behaviour's mark
                returned = [min(returned, key=lambda s: abs(s - (value or 0))) for value in given]
            for fitness, sparseness in zip(given, returned):
                require(
                    near(fitness, sparseness),
                    f"A network got the fitness {shown(fitness)}, where addToArchive had returned "
                    f"{shown(sparseness)}.",
                    hint,
                )

    def novelty_chromo(self) -> None:
        for given, error in self.run.errors:
            require(
                near(given, error),
                f"run.record was given the error {shown(given)} for a network whose error is "
                f"{shown(error)}.",
                "The error is the sum of the squared differences from XOR's four targets.",
            )
        self._require_done(Path(_CHROMOSOME).is_file())
        example = f"A network of generation 3 had the error {_PLANTED[3]}, but {_CHROMOSOME}"
        hint = (
            f"Give run.record each LabNetwork, not its genome, with its error. An error below "
            f"{xor.SOLVED_BELOW} makes a solution, whatever the fitness."
        )
        require(Path(_CHROMOSOME).is_file(), f"{example} was not saved under that name.", hint)
        try:
            network, _ = cases.load_with_cases(_CHROMOSOME)
        except InputError:
            hint = "Save the network as neatXOR.py does."
            raise Wrong(f"evaluateXOR.py cannot read {_CHROMOSOME}.", hint) from None
        outputs = xor.outputs(network)
        require(xor.is_solved(xor.error(outputs)), f"{example} gives {shown(outputs)}.", hint)

    def archive_dat(self) -> None:
        self._require_done(False)
        _check_archive(self.run, _COMMAND)
        unsolved = _ShortRun(self.failed, last=1)
        if not unsolved.crash:  # a script that waits for a solution cannot be stopped short of one
            _check_archive(unsolved, f"{_COMMAND}, in a run that found no solution,")


def _check_archive(run: _ShortRun, command: str) -> None:
    saved = saved_points(_ARCHIVE, command)
    used = [made for made in run.watcher.made.values() if made.offers]
    require(
        used and used[-1].holds(saved),
        f"After {command} the {len(saved)} points in {_ARCHIVE} are not the final archive.",
        "Save the archive once evolution is over.",
    )


def _same_behavior(point: Point, outputs: Point) -> bool:
    return same_points([sorted(point)], [sorted(outputs)])


def _plant(genomes: list[Any], config: Any, error: float) -> None:
    """Give one genome this error, and make its two neighbours far more novel than it is."""
    before, planted, after = genomes[len(genomes) // 2 :][:3]
    for genome, bias in (before, 9.0), (after, -9.0):
        genome.nodes[0].activation, genome.nodes[0].bias = "identity", bias
    # With s the sum of the two inputs, s - 2 relu(s - 1) is XOR. A share of that misses twice.
    settings, hidden, share = config.genome_config, 10**6, 1 - math.sqrt(error / 2)
    planted.nodes = {key: planted.create_node(settings, key) for key in (0, hidden)}
    for node, activation, bias in zip(planted.nodes.values(), ("identity", "relu"), (0.0, -1.0)):
        node.activation, node.aggregation, node.bias, node.response = activation, "sum", bias, 1.0
    weights = {(-1, 0): share, (-2, 0): share, (hidden, 0): -2 * share}
    weights |= {(-1, hidden): 1.0, (-2, hidden): 1.0}
    planted.connections = {}
    for innovation, (link, weight) in enumerate(weights.items(), start=hidden):
        gene = planted.connections[link] = planted.create_connection(settings, *link, innovation)
        gene.weight, gene.enabled = weight, True
