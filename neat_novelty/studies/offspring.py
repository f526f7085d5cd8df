"""Children for the claims: bred throughout two runs, from parents that walk equally far."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from neat_novelty.evolvers.neat_based import NeatBased
from neat_novelty.networks.network import Network
from neat_novelty.runner.loop import Search
from neat_novelty.runner.storage import folder as runs

STAGES = 20  # evenly spaced generations of a run, from which parents are taken
PER_STAGE = 60  # parents, at most
LIKE = 1.1  # the largest ratio of two parents' distances that counts as like quality
SHORTEST = 0.1  # metres: a robot that goes less far is no parent, as its ratios mean nothing
_TRIES = 20  # at a mutation that changes a weight


class Family(NamedTuple):
    """One parent, or two of one species with the fitter first."""

    parents: tuple[Network, ...]
    distances: tuple[float, ...]


class Ancestry(NamedTuple):
    """A repeated run, and who might have bred in the course of it."""

    search: Search
    singles: list[Family]
    couples: list[Family]


class Offspring(NamedTuple):
    """Distances, with a row for each child."""

    mutations: np.ndarray  # the parent's, and the child's
    crossings: np.ndarray  # the fitter parent's, the other's, and the child's

    @property
    def mutant_ratios(self) -> np.ndarray:
        return self.mutations[:, 1] / self.mutations[:, 0]

    @property
    def cross_ratios(self) -> np.ndarray:
        """Each child's distance over the mean of its parents'."""
        return self.crossings[:, 2] / self.crossings[:, :2].mean(axis=1)


def trace(folder: Path) -> Ancestry:
    """Repeat a run from its seed, as its folder keeps only the last generation."""
    task, plan = runs.open_run(folder)
    search, rng = Search(task, plan), np.random.default_rng(plan.seed)
    ancestry, stage, evolver = Ancestry(search, [], []), 0, search.engine.evolver
    assert isinstance(evolver, NeatBased)
    while not search.done:
        if search.record.used * STAGES < stage * plan.evaluations:
            search.step()
            continue
        stage += 1
        population = evolver.ask()
        species = dict(zip(population, evolver.species()))
        search.step()
        assert search.generation
        distances = dict(
            zip(search.generation.keys, search.generation.outcomes.objectives.tolist())
        )
        distances = dict.fromkeys(population, 0.0) | distances  # the budget may have cut it short
        floor = max(SHORTEST, float(np.median(list(distances.values()))))
        better = [key for key in population if distances[key] >= floor]
        for key in rng.permutation(better)[:PER_STAGE].tolist():
            ancestry.singles.append(Family((population[key],), (distances[key],)))
            kin = [k for k in better if species[k] == species[key]]
            mates = [k for k in kin if distances[k] != distances[key]]  # a clone is no mate
            if mates:
                pair = sorted((key, int(rng.choice(mates))), key=lambda k: -distances[k])
                parents = tuple(population[k] for k in pair)
                ancestry.couples.append(Family(parents, tuple(distances[k] for k in pair)))
    return ancestry


def matched(
    first: Sequence[Family], second: Sequence[Family], count: int, rng: np.random.Generator
) -> tuple[list[Family], list[Family]]:
    """`count` families from each side, of like quality pair by pair; none if no two are alike.

    Half are drawn evenly from each side, and given a like family of the other at random.
    """
    if not (first and second):
        return [], []
    ours, theirs = (np.log([family.distances for family in side]) for side in (first, second))
    alike = np.abs(ours[:, None] - theirs).max(axis=2) <= np.log(LIKE)
    pairs = []
    for turn in range(count if alike.any() else 0):
        table = alike.T if turn % 2 else alike
        drawn = rng.choice(np.flatnonzero(table.any(axis=1)))
        pair = drawn, rng.choice(np.flatnonzero(table[drawn]))
        pairs.append(pair[::-1] if turn % 2 else pair)
    return [first[row] for row, _ in pairs], [second[column] for _, column in pairs]


def like_offspring(first: Ancestry, second: Ancestry, children: int) -> list[Offspring]:
    """Offspring of each run, bred by its own settings."""
    rng = np.random.default_rng(first.search.plan.seed)
    singles = matched(first.singles, second.singles, children, rng)
    couples = matched(first.couples, second.couples, children, rng)
    return [
        Offspring(_bred(run.search, alone).reshape(-1, 2), _bred(run.search, paired).reshape(-1, 3))
        for run, alone, paired in zip((first, second), singles, couples)
    ]


def _bred(search: Search, families: list[Family]) -> np.ndarray:
    if not families:
        return np.empty(0)
    children = [_child(search, *family.parents) for family in families]
    distances = search.evaluator.evaluate(children, range(len(children))).objectives
    return np.column_stack([[family.distances for family in families], distances])


def _child(search: Search, parent: Network, mate: Network | None = None) -> Network:
    if mate is not None:
        return search.engine.evolver.cross(parent, mate)
    for _ in range(_TRIES):  # at low rates, many mutants would be copies
        child = search.engine.evolver.mutant(parent)
        if not np.array_equal(child.weights, parent.weights):
            break
    return child
