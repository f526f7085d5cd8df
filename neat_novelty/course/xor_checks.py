"""A student's noveltyXOR.py, on a short run with a solver planted among more novel networks."""

import shutil
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from neat_novelty.course.parts import XOR, Wrong, require
from neat_novelty.course.script_checks import Watched, offer_class
from neat_novelty.course.trying import near, run_as_script, same_points, saved_points, shown
from neat_novelty.errors import InputError
from neat_novelty.lab import cases, xor
from neat_novelty.lab.driver import Genomes
from neat_novelty.lab.own_class import Point, points_of
from neat_novelty.lab.xor_config import CONFIG_XOR
from neat_novelty.networks.network import Network

_CHROMOSOME, _ARCHIVE = "novelty_chromo", "archive.dat"
_COMMAND = f"`python {XOR}`"
_PLANTED_IN, _LAST = 3, 4  # generations
_MOST_CALLS = 10_000  # of Population.run, which a script may call for a generation at a time


@dataclass(frozen=True)
class _Generation:
    behaviors: list[list[float]]
    fitness: list[float | None]
    offers: list[tuple[Point, float]]


class XorChecks:
    def __init__(self, failed: Collection[str]) -> None:
        import neat

        self.watched, self.generations = Watched(failed), list[_Generation]()
        self._begun = self._calls = 0
        for name in _CHROMOSOME, _ARCHIVE:
            Path(name).unlink(missing_ok=True)
        shutil.copyfile(CONFIG_XOR, "config-xor")
        before = set(Path().iterdir())
        offer_class(self.watched)
        stock, checks = neat.Population, self
        make, run = stock.__init__, stock.run

        def seeded(self: Any, config: Any, *_given: object, **_named: object) -> None:
            make(self, config, seed=1)

        def shortened(self: Any, fitness_function: Callable, n: int | None = None) -> Any:
            checks._calls += 1
            require(checks._calls < _MOST_CALLS, f"{_COMMAND} never ends.", "Limit the run.")
            left = min(n or _LAST, _LAST - checks._begun)
            return run(self, lambda *given: checks._watch(fitness_function, *given), left)

        stock.__init__, stock.run = seeded, shortened
        try:
            printed = run_as_script(XOR).strip().rpartition("\n")[2]
        finally:
            stock.__init__, stock.run = make, run
        made = set(Path().iterdir()) - before - {Path(_ARCHIVE)}
        self._made = sorted(path.name for path in made if path.is_file())
        require(
            self.generations,
            f"{_COMMAND} scored no generation." + f" It printed: {printed}" * bool(printed),
            "Evolve a population as neatXOR.py does, with your own eval_fitness.",
        )

    def _watch(self, eval_fitness: Callable, genomes: Genomes, config: Any) -> None:
        self._begun += 1
        if self._begun == _PLANTED_IN:
            _plant([genome for _, genome in genomes], config)
        behaviors = [xor.outputs(Network.from_genome(genome, config)) for _, genome in genomes]
        start = len(self.watched.offers)
        eval_fitness(genomes, config)
        if self._begun < _PLANTED_IN:  # a script may treat a solver's generation as it likes
            fitness = [genome.fitness for _, genome in genomes]
            self.generations.append(_Generation(behaviors, fitness, self.watched.offers[start:]))

    def settings(self) -> None:
        made = self.watched.settings
        hint = "Make one NoveltySearch, with the handout's settings, that lasts the whole run."
        require(made, f"{_COMMAND} made no NoveltySearch.", hint)
        example = f"{_COMMAND} has k, limit and threshold {shown(made[-1])}, not (10, 150, 0.3)."
        require(self.watched.made_with(10, 150, 0.3), example, hint)
        used = len(self.watched.used)
        require(used < 2, f"{_COMMAND} used {used} archives.", hint)

    def behaviour(self) -> None:
        for generation in self.generations:
            offered, count = [point for point, _ in generation.offers], len(generation.behaviors)
            require(
                len(offered) == count,
                f"A generation of {count} networks offered {len(offered)} points to the archive.",
                "Offer each network's behaviour to the archive once.",
            )
            require(
                # Sorted, as the four cases may come in any order.
                same_points(
                    [sorted(p) for p in offered], [sorted(p) for p in generation.behaviors]
                ),
                f"The first network's outputs are {shown(generation.behaviors[0])}, and the first "
                f"point offered was {shown(offered[0])}.",
                "A behaviour is the network's four outputs, just as they are.",
            )

    def fitness(self) -> None:
        hint = "A network's fitness is what offering its behaviour returned, and nothing else."
        for generation in self.generations:
            require(generation.offers, "No behaviour was offered to the archive.", hint)
            returned, given = (
                [sparseness for _, sparseness in generation.offers],
                generation.fitness,
            )
            points = (point for point, _ in generation.offers)
            if not all(map(_same_behavior, points, generation.behaviors)):  # then pair them by rank
                returned, given = sorted(returned), sorted(given, key=lambda value: value or 0)
            if len(returned) != len(given):  # that is the behaviour's mark
                returned = [min(returned, key=lambda s: abs(s - (value or 0))) for value in given]
            for fitness, sparseness in zip(given, returned):
                require(
                    fitness == sparseness or near(fitness, sparseness),
                    f"A network got the fitness {shown(fitness)}, where addToArchive had returned "
                    f"{shown(sparseness)}.",
                    hint,
                )

    def novelty_chromo(self) -> None:
        hint = "The error, and not the fitness, tells which network is the solution. Save that one."
        example = f"A network of generation {_PLANTED_IN} solved XOR, but {_CHROMOSOME}"
        if not Path(_CHROMOSOME).is_file():
            for name in self._made:
                with suppress(InputError):
                    Network.load(name)
                    example = f"{_COMMAND} saved its network in {name}, not in {_CHROMOSOME}."
                    raise Wrong(example, "Change the file's name where the script gives it.")
            raise Wrong(f"{example} was not saved.", hint)
        try:
            network, _ = cases.load_with_cases(_CHROMOSOME)
        except InputError:
            hint = "Save the network as neatXOR.py does."
            raise Wrong(f"evaluateXOR.py cannot read {_CHROMOSOME}.", hint) from None
        outputs = xor.outputs(network)
        require(xor.is_solved(xor.error(outputs)), f"{example} gives {shown(outputs)}.", hint)

    def archive_dat(self) -> None:
        saved = saved_points(_ARCHIVE, _COMMAND)
        last = next(reversed(self.watched.used.values()), None)
        require(
            last is not None
            and len(saved) == last.getArchiveSize()
            and same_points(saved, points_of(last) or saved),
            f"The {len(saved)} points in {_ARCHIVE} are not the archive at the end of the run.",
            "Save the archive once evolution is over.",
        )


def _same_behavior(point: Point, outputs: Point) -> bool:
    return same_points([sorted(point)], [sorted(outputs)])


def _plant(genomes: list[Any], config: Any) -> None:
    """Make one genome solve XOR, and its two neighbours far more novel than it is."""
    before, solver, after = genomes[len(genomes) // 2 :][:3]
    for genome, bias in (before, 9.0), (after, -9.0):
        genome.nodes[0].activation, genome.nodes[0].bias = "identity", bias
    settings, hidden = config.genome_config, 10**6
    solver.nodes = {key: solver.create_node(settings, key) for key in (0, hidden)}
    solver.nodes[0].bias, solver.nodes[hidden].bias = -2.0, -6.0  # OR, less AND
    weights = {(-1, 0): 4, (-2, 0): 4, (-1, hidden): 4, (-2, hidden): 4, (hidden, 0): -9}
    solver.connections = {}
    for innovation, (link, weight) in enumerate(weights.items(), start=hidden):
        gene = solver.connections[link] = solver.create_connection(settings, *link, innovation)
        gene.weight, gene.enabled = float(weight), True
