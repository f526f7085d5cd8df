"""Tree genetic programming, with DEAP's trees, tournament, crossover and mutation."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from deap import gp, tools

from neat_novelty.base.config import Config, layered
from neat_novelty.base.files import Data
from neat_novelty.base.settings import Settings, defaults_of, schema_of, setting
from neat_novelty.errors import InputError
from neat_novelty.evolvers import Evolver, PopulationDied
from neat_novelty.evolvers.global_random import GlobalRandom
from neat_novelty.evolvers.gp_trees import Grower
from neat_novelty.evolvers.parsimony import penalize_size, repeats
from neat_novelty.programs.primitives import Primitives
from neat_novelty.programs.program import MAX_DEPTH, MAX_NODES, Program
from neat_novelty.result import Result
from neat_novelty.task import BaseTask
from neat_novelty.user_task import Task

_TRIES = 5  # for each place in a generation, before a repeated program may fill it
_FREE_NODES = 30
# What a task of the user's own gets, where that differs from the built-in tasks.
_OWN_TASK: Config = {"GP": {"size_cost": 0.008, "demote_equals": True}}


@dataclass(frozen=True)
class GpSettings(Settings):
    section = "GP"

    pop_size: int = setting(500, "Each generation has this many programs.", 2, 100_000)
    tournament_size: int = setting(
        7, "A parent is the fittest of this many random programs.", 1, 1_000
    )
    elite_share: float = setting(
        0.3,
        "The fittest programs, up to this share, go unchanged into the next generation.",
        0,
        0.95,
    )
    crossover_prob: float = setting(
        0.5, "Parents have this chance of being crossed. Otherwise they are mutated.", 0, 1
    )
    init_min_depth: int = setting(2, "The first trees are at least this deep.", 0, 16)
    init_max_depth: int = setting(4, "The first trees are at most this deep.", 0, 16)
    mutation_max_depth: int = setting(
        1, "A mutation grows a branch that is at most this deep.", 0, 16
    )
    max_nodes: int = setting(
        200, "A child with more nodes than this is dropped, and another is bred.", 1, MAX_NODES
    )
    avoid_repeats: bool = setting(
        True, "If true, a child is dropped when this generation or the last has the same program."
    )
    size_cost: float = setting(
        0.0,
        "Each node beyond the 30th moves a program down the ranking by this share of the "
        "population.",
        0,
        1,
    )
    demote_equals: bool = setting(
        False,
        "If true, only the newest of several equally fit programs keeps its place. The others go "
        "to the bottom.",
    )
    random_constants: bool = setting(
        False,
        "If true, programs may hold random constants. Giving Primitives a range for them turns "
        "this on.",
    )
    constant_mutation_prob: float = setting(
        0.5, "This share of the mutations change a program's constants, if it has any.", 0, 1
    )


def _primitives(task: BaseTask) -> Primitives:
    if not isinstance(task.shape, Primitives):
        raise InputError(f"gp needs primitives=Primitives(...), not a {type(task.shape).__name__}")
    return task.shape


class TreeGp(Evolver[Program]):
    schema = schema_of(GpSettings)

    def __init__(self, task: BaseTask, config: Config, seed: int) -> None:
        self._primitives, self._settings = _primitives(task), GpSettings.read(config)
        self._grower = Grower(self._primitives, self._settings.random_constants)
        self._random = GlobalRandom(seed)
        self._trees: dict[int, gp.PrimitiveTree] = {}
        self._programs: dict[int, Program] = {}
        self._next_key = 0
        with self._random.installed():
            self._fill(self._random_trees(), seen=set())

    @classmethod
    def defaults(cls, task: BaseTask) -> Config:
        usual = defaults_of(GpSettings) | {"Novelty": {"k": 25, "most_novel": 20}}
        usual["GP"]["random_constants"] = _primitives(task).asks_for_constants
        return layered(usual, _OWN_TASK) if isinstance(task, Task) else usual

    @classmethod
    def checked(cls, task: BaseTask, config: Config, source: str) -> Config:
        values, where = GpSettings.read(config), f"{source}, [GP]:"
        if values["init_min_depth"] > values["init_max_depth"]:
            raise InputError(f"{where} init_min_depth is above init_max_depth. Swap them.")
        if values["random_constants"] and not _primitives(task).constants:
            raise InputError(f"{where} this task's programs cannot hold random_constants.")
        arities = [arity for arity in _primitives(task).arities if arity]
        mean = sum(arities) / len(arities)
        for name, limit in (
            ("init_min_depth", values["max_nodes"]),
            ("init_max_depth", MAX_NODES),
            ("mutation_max_depth", MAX_NODES),
        ):
            nodes = sum(mean**level for level in range(values[name] + 1))
            if nodes > limit:
                raise InputError(
                    f"{where} a full tree of {name} {values[name]} has about {nodes:,.0f} nodes, "
                    f"and the limit is {limit:,}. Lower {name}"
                    + (", or raise max_nodes." if limit < MAX_NODES else ".")
                )
        return config

    @classmethod
    def from_data(cls, task: BaseTask, data: Data) -> Program:
        return Program.parse(_primitives(task), data["program"], "the saved program")

    @classmethod
    def load(cls, task: BaseTask, path: Path) -> Program:
        return Program.load(_primitives(task), path)

    def ask(self) -> dict[int, Program]:
        return self._programs

    def tell(self, fitness: np.ndarray) -> None:
        settings, parents, repeated = self._settings, {}, repeats(fitness)
        sizes = list(map(len, self._trees.values()))
        fitness = penalize_size(fitness, sizes, _FREE_NODES, settings.size_cost)
        if settings.demote_equals:
            fitness = fitness - repeated * (1 + np.ptp(np.append(fitness[fitness > -np.inf], 0)))
        for (key, tree), value in zip(self._trees.items(), fitness.tolist()):
            if value > -np.inf:
                tree.fitness = value
                parents[key] = tree
        if not parents:
            raise PopulationDied("no program may breed. Raise pop_size, or use another method.")
        seen = {(program.code, program.constants) for program in self._programs.values()}
        with self._random.installed():
            elites = self._elites(parents)
            self._trees = {key: self._trees[key] for key in elites}
            self._programs = {key: self._programs[key] for key in elites}
            self._fill(self._children(list(parents.values())), seen)

    def _elites(self, parents: dict[int, gp.PrimitiveTree]) -> list[int]:
        newest_first = list(reversed(parents))  # so that a tie does not keep the same ones for ever
        count = int(self._settings.elite_share * self._settings.pop_size)
        return sorted(newest_first, key=lambda key: -parents[key].fitness)[:count]

    def _random_trees(self) -> Iterator[gp.PrimitiveTree]:
        depths = self._settings.init_min_depth, self._settings.init_max_depth
        while True:
            yield gp.PrimitiveTree(self._grower.grown(*depths))

    def _children(self, parents: list[gp.PrimitiveTree]) -> Iterator[gp.PrimitiveTree]:
        settings = self._settings
        while True:
            # DEAP's operators change trees in place, so they are given copies.
            chosen = tools.selTournament(parents, 2, settings.tournament_size)
            pair = gp.PrimitiveTree(chosen[0]), gp.PrimitiveTree(chosen[1])
            if random.random() < settings.crossover_prob:
                yield from gp.cxOnePoint(*pair)
            else:
                for tree in pair:
                    yield self._mutated(tree)

    def _mutated(self, tree: gp.PrimitiveTree) -> gp.PrimitiveTree:
        settings, grower = self._settings, self._grower
        places = grower.constants_in(tree)
        if places and random.random() < settings.constant_mutation_prob:
            return grower.nudged(tree, places)
        return grower.regrown(tree, settings.mutation_max_depth)

    def mutant(self, parent: Program) -> Program:
        return self._child(self._mutated, parent)

    def cross(self, fitter: Program, other: Program) -> Program:
        return self._child(lambda a, b: gp.cxOnePoint(a, b)[0], fitter, other)

    def _child(self, vary: Callable[..., gp.PrimitiveTree], *parents: Program) -> Program:
        with self._random.installed():
            while not self._fits(tree := vary(*map(self._grower.tree, parents))):
                pass
        return self._grower.program(tree)

    def _fits(self, tree: gp.PrimitiveTree) -> bool:
        return len(tree) <= self._settings.max_nodes and self._grower.is_shallow(tree)

    def _fill(self, candidates: Iterator[gp.PrimitiveTree], seen: set[tuple]) -> None:
        """Complete the generation with candidates that are within the limits, and not `seen`."""
        settings = self._settings
        tries_for_new = _TRIES * settings.pop_size if settings.avoid_repeats else 0
        for tries, tree in enumerate(candidates):
            program = self._grower.program(tree)
            genes = program.code, program.constants
            if (tries < tries_for_new and genes in seen) or not self._fits(tree):
                continue
            seen.add(genes)
            self._trees[self._next_key] = tree
            self._programs[self._next_key] = program
            self._next_key += 1
            if len(self._trees) == settings.pop_size:
                return

    def imported(self, individual: Program) -> Program:
        if not self._fits(self._grower.tree(individual)):
            raise InputError("the program to start from is larger than max_nodes. Raise that.")
        return individual

    def adopt(self, individuals: Sequence[Program]) -> None:
        self._programs = dict(enumerate(individuals, self._next_key))
        self._trees = {key: self._grower.tree(program) for key, program in self._programs.items()}
        self._next_key += len(individuals)

    def state(self) -> Data:
        codes = [program.code for program in self._programs.values()]
        constants = [value for program in self._programs.values() for value in program.constants]
        return {
            "keys": np.array(list(self._programs)),
            "sizes": np.array([len(code) for code in codes]),
            "codes": np.frombuffer(b"".join(codes), np.uint8),
            "constants": np.array(constants, dtype=float),
            "names": list(self._primitives.names),
            "next_key": self._next_key,
            "random": self._random.state(),
        }

    def restore(self, state: Data) -> None:
        if list(state["names"]) != list(self._primitives.names):
            raise InputError(
                f"this run's programs are made of {', '.join(state['names'])}, in that order. "
                "Give the task that it began with."
            )
        numbers = iter(state["codes"].tolist())
        constants = iter(state["constants"].tolist())
        self._trees, self._programs = {}, {}
        for key, size in zip(state["keys"].tolist(), state["sizes"].tolist(), strict=True):
            code = bytes(islice(numbers, size))
            own = tuple(islice(constants, sum(n == self._primitives.constant for n in code)))
            program = Program(self._primitives, code, own)
            tree = self._grower.tree(program)
            # Compiled code trusts a tree to be whole.
            if tree.searchSubtree(0).stop != size or tree.height > MAX_DEPTH:
                raise ValueError("a program does not fit the task's primitives")
            self._trees[key], self._programs[key] = tree, program
        self._next_key = int(state["next_key"])
        self._random.restore(state["random"])

    def summary(self) -> Data:
        sizes = list(map(len, self._trees.values()))
        return {"mean_nodes": round(sum(sizes) / len(sizes), 2), "most_nodes": max(sizes)}

    def draw(self, result: Result, folder: Path) -> list[Path]:
        from neat_novelty.evolvers.figures import draw_growth
        from neat_novelty.programs.drawing import save_tree

        tree = save_tree(result.program.names(), result.program.children(), folder / "tree.png")
        return [tree, draw_growth(result.history, folder / "growth.png")]
