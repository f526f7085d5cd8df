"""Tree genetic programming, with DEAP's trees, tournament, crossover and mutation."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from deap import gp, tools

from neat_novelty.base.config import Config
from neat_novelty.base.files import Data
from neat_novelty.base.settings import Settings, defaults_of, schema_of, setting
from neat_novelty.errors import InputError
from neat_novelty.evolvers import Evolver, PopulationDied
from neat_novelty.evolvers.global_random import GlobalRandom
from neat_novelty.evolvers.gp_trees import TreeBuilder
from neat_novelty.evolvers.selection import find_repeats, penalize_size
from neat_novelty.programs.primitives import Primitives
from neat_novelty.programs.program import MAX_DEPTH, MAX_NODES, Program
from neat_novelty.result import Result
from neat_novelty.task import BaseTask
from neat_novelty.user_task import Task

_TRIES_PER_CHILD = 5  # after this many tries for each child, repeated programs are accepted
_FREE_NODES = 30  # size_cost applies only to the nodes beyond these
# A user's own task gets these settings in place of the defaults.
_USER_TASK_SETTINGS = {"size_cost": 0.008, "demote_equals": True}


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


def _task_primitives(task: BaseTask) -> Primitives:
    if not isinstance(task.shape, Primitives):
        raise InputError(f"gp needs primitives=Primitives(...), not a {type(task.shape).__name__}")
    return task.shape


def _check_depths(settings: GpSettings, primitives: Primitives, where: str) -> None:
    """Raise InputError if a full tree of one of the set depths would have too many nodes."""
    arities = [arity for arity in primitives.arities if arity]  # each function's argument count
    mean_arity = sum(arities) / len(arities)
    node_limits = {
        "init_min_depth": settings.max_nodes,
        "init_max_depth": MAX_NODES,
        "mutation_max_depth": MAX_NODES,
    }
    for name, limit in node_limits.items():
        depth = settings[name]
        nodes = sum(mean_arity**level for level in range(depth + 1))  # such as 1 + 2 + 4 + 8
        if nodes > limit:
            alternative = ", or raise max_nodes" if limit < MAX_NODES else ""
            raise InputError(
                f"{where} a full tree of {name} {depth} has about {nodes:,.0f} nodes, "
                f"and the limit is {limit:,}. Lower {name}{alternative}."
            )


class TreeGp(Evolver[Program]):
    """This evolver breeds programs. It keeps each as a Program to run and a DEAP tree to vary."""

    schema = schema_of(GpSettings)

    def __init__(self, task: BaseTask, config: Config, seed: int) -> None:
        self._primitives = _task_primitives(task)
        self._settings = GpSettings.read(config)
        self._builder = TreeBuilder(self._primitives, self._settings.random_constants)
        self._random = GlobalRandom(seed)
        self._trees: dict[int, gp.PrimitiveTree] = {}
        self._programs: dict[int, Program] = {}
        self._next_key = 0
        with self._random.installed():
            self._fill_generation(self._generate_random_trees(), seen=set())

    @classmethod
    def defaults(cls, task: BaseTask) -> Config:
        config = defaults_of(GpSettings) | {"Novelty": {"k": 25, "most_novel": 20}}
        config["GP"]["random_constants"] = _task_primitives(task).asks_for_constants
        if isinstance(task, Task):
            config["GP"] |= _USER_TASK_SETTINGS
        return config

    @classmethod
    def checked(cls, task: BaseTask, config: Config, source: str) -> Config:
        settings = GpSettings.read(config)
        where = f"{source}, [GP]:"
        if settings.init_min_depth > settings.init_max_depth:
            raise InputError(f"{where} init_min_depth is above init_max_depth. Swap them.")
        primitives = _task_primitives(task)
        if settings.random_constants and not primitives.constant_range:
            raise InputError(f"{where} this task's programs cannot hold random_constants.")
        _check_depths(settings, primitives, where)
        return config

    @classmethod
    def from_data(cls, task: BaseTask, data: Data) -> Program:
        return Program.parse(_task_primitives(task), data["program"], "the saved program")

    @classmethod
    def load(cls, task: BaseTask, path: Path) -> Program:
        return Program.load(_task_primitives(task), path)

    def ask(self) -> dict[int, Program]:
        return self._programs

    def tell(self, fitness: np.ndarray) -> None:
        """Keep the elites, and fill the rest of the generation with children."""
        scores = self._apply_penalties(fitness).tolist()
        parents = {}
        for (key, tree), score in zip(self._trees.items(), scores):
            if score > -np.inf:
                tree.fitness = score  # DEAP's tournament reads this attribute
                parents[key] = tree
        if not parents:
            raise PopulationDied("no program may breed. Raise pop_size, or use another method.")

        seen = {(program.code, program.constants) for program in self._programs.values()}
        elite_keys = self._choose_elites(parents)
        self._trees = {key: self._trees[key] for key in elite_keys}
        self._programs = {key: self._programs[key] for key in elite_keys}
        with self._random.installed():
            self._fill_generation(self._generate_children(list(parents.values())), seen)

    def _apply_penalties(self, fitness: np.ndarray) -> np.ndarray:
        """Return the fitness, lowered for large programs and, under demote_equals, for repeats."""
        sizes = [len(tree) for tree in self._trees.values()]
        scores = penalize_size(fitness, sizes, _FREE_NODES, self._settings.size_cost)
        if not self._settings.demote_equals:
            return scores
        # Subtracting more than the range of the scores puts the repeats below all the others.
        allowed_scores = scores[scores > -np.inf]
        # np.ptp is the largest minus the smallest. Appending a 0 saves it from an empty array.
        penalty = 1 + np.ptp(np.append(allowed_scores, 0))
        return np.where(find_repeats(fitness), scores - penalty, scores)

    def _choose_elites(self, parents: dict[int, gp.PrimitiveTree]) -> list[int]:
        """Return the keys of the fittest programs, which survive unchanged."""
        newest_first = reversed(parents)  # newer programs win ties, so that the elites can change
        count = int(self._settings.elite_share * self._settings.pop_size)
        return sorted(newest_first, key=lambda key: -parents[key].fitness)[:count]

    def _generate_random_trees(self) -> Iterator[gp.PrimitiveTree]:
        while True:
            nodes = self._builder.grow(self._settings.init_min_depth, self._settings.init_max_depth)
            yield gp.PrimitiveTree(nodes)

    def _generate_children(self, parents: list[gp.PrimitiveTree]) -> Iterator[gp.PrimitiveTree]:
        """Yield children without end, by crossing or mutating the winners of tournaments."""
        while True:
            winners = tools.selTournament(parents, 2, self._settings.tournament_size)
            # DEAP's operators change trees in place, so they are given copies.
            first, second = map(gp.PrimitiveTree, winners)
            if random.random() < self._settings.crossover_prob:
                yield from gp.cxOnePoint(first, second)
            else:
                yield self._mutate(first)
                yield self._mutate(second)

    def _mutate(self, tree: gp.PrimitiveTree) -> gp.PrimitiveTree:
        """Change either a tree's constants or one of its subtrees, and return the tree."""
        constant_indices = self._builder.find_constants(tree)
        if constant_indices and random.random() < self._settings.constant_mutation_prob:
            return self._builder.mutate_constants(tree, constant_indices)
        return self._builder.mutate_subtree(tree, self._settings.mutation_max_depth)

    def mutant(self, parent: Program) -> Program:
        return self._breed_child(parent, mate=None)

    def cross(self, fitter: Program, other: Program) -> Program:
        return self._breed_child(fitter, other)

    def _breed_child(self, parent: Program, mate: Program | None) -> Program:
        """Cross the parent with its mate, or mutate it if it has none, until a child fits."""
        with self._random.installed():
            while True:
                tree = self._builder.to_tree(parent)
                if mate is None:
                    tree = self._mutate(tree)
                else:
                    tree, _ = gp.cxOnePoint(tree, self._builder.to_tree(mate))
                if self._fits_limits(tree):
                    return self._builder.to_program(tree)

    def _fits_limits(self, tree: gp.PrimitiveTree) -> bool:
        return len(tree) <= self._settings.max_nodes and self._builder.is_within_max_depth(tree)

    def _fill_generation(self, candidates: Iterator[gp.PrimitiveTree], seen: set[tuple]) -> None:
        """Complete the generation with candidates that are within the limits, and not `seen`."""
        settings = self._settings
        # Repeats are refused only during the first tries, so that the loop is sure to end.
        strict_tries = _TRIES_PER_CHILD * settings.pop_size if settings.avoid_repeats else 0
        for tries, tree in enumerate(candidates):
            program = self._builder.to_program(tree)
            genes = (program.code, program.constants)
            is_unwanted_repeat = tries < strict_tries and genes in seen
            if is_unwanted_repeat or not self._fits_limits(tree):
                continue
            seen.add(genes)
            self._trees[self._next_key] = tree
            self._programs[self._next_key] = program
            self._next_key += 1
            if len(self._trees) == settings.pop_size:
                return

    def imported(self, individual: Program) -> Program:
        """Return a program from another run, after checking that it is within this run's limits."""
        if not self._fits_limits(self._builder.to_tree(individual)):
            raise InputError("the program to start from is larger than max_nodes. Raise that.")
        return individual

    def adopt(self, individuals: Sequence[Program]) -> None:
        self._programs = dict(enumerate(individuals, start=self._next_key))
        self._trees = {
            key: self._builder.to_tree(program) for key, program in self._programs.items()
        }
        self._next_key += len(individuals)

    def state(self) -> Data:
        """Return a checkpoint, with all the programs' codes and constants laid end to end."""
        codes = [program.code for program in self._programs.values()]
        constants: list[float] = []
        for program in self._programs.values():
            constants += program.constants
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
        # islice(iterator, n) takes the next n items, so each program starts where the last ended.
        all_codes = iter(state["codes"].tolist())
        all_constants = iter(state["constants"].tolist())
        self._trees = {}
        self._programs = {}
        for key, size in zip(state["keys"].tolist(), state["sizes"].tolist(), strict=True):
            code = list(islice(all_codes, size))  # `islice` takes the next few items
            constant_count = code.count(self._primitives.constant_number)
            constants = tuple(islice(all_constants, constant_count))
            program = Program(self._primitives, bytes(code), constants)
            tree = self._builder.to_tree(program)
            # Compiled code checks nothing, so check that the code is one whole tree, not too deep.
            if tree.searchSubtree(0).stop != size or tree.height > MAX_DEPTH:
                raise ValueError("a program does not fit the task's primitives")
            self._trees[key] = tree
            self._programs[key] = program
        self._next_key = int(state["next_key"])
        self._random.restore(state["random"])

    def summary(self) -> Data:
        sizes = [len(tree) for tree in self._trees.values()]
        return {"mean_nodes": round(sum(sizes) / len(sizes), 2), "most_nodes": max(sizes)}

    def draw(self, result: Result, folder: Path) -> list[Path]:
        from neat_novelty.evolvers.figures import draw_growth
        from neat_novelty.programs.drawing import save_tree

        tree = save_tree(result.program.names(), result.program.children(), folder / "tree.png")
        return [tree, draw_growth(result.history, folder / "growth.png")]
