"""Breeding the children that claims.py measures.

Parents are picked throughout two runs. Each parent of one run is then matched with a parent of the
other run that walks about as far, so that the two runs' children can be fairly compared.
"""

import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from neat_novelty.evolvers.neat_based import NeatBased
from neat_novelty.networks.network import Network
from neat_novelty.runner.loop.search import Search
from neat_novelty.runner.storage import folder as runs

STAGES = 20  # evenly spaced generations of a run, from which parents are taken
PARENTS_PER_STAGE = 60  # at most
LIKE_RATIO = 1.1  # the largest ratio of two parents' distances that counts as like quality
SHORTEST_WALK = 0.1  # metres that a parent must walk, or the child's ratio to it would mean nothing
_MUTATION_TRIES = 20  # to find a mutation that changes a weight


class Family(NamedTuple):
    """A Family is one parent, or two of one species with the fitter first."""

    parents: tuple[Network, ...]
    distances: tuple[float, ...]  # how far each parent walked


class RepeatedRun(NamedTuple):
    """A RepeatedRun holds a finished search, and parents that were picked in the course of it."""

    search: Search
    singles: list[Family]  # for mutation
    couples: list[Family]  # for crossover


class Offspring(NamedTuple):
    """Offspring records how far children walked, with a number for each child."""

    mutant_parents: list[float]  # the distance of the mutant's parent
    mutant_ratios: np.ndarray  # the mutant's distance over its parent's
    crossover_ratios: np.ndarray  # the child's distance over the mean of its parents'


def repeat_run(folder: Path) -> RepeatedRun:
    """Repeat a run from its seed, and pick parents along the way.

    The run must be repeated because its folder keeps only the last generation.
    """
    task, plan = runs.open_run(folder)
    search = Search(task, plan)
    repeated = RepeatedRun(search, singles=[], couples=[])
    rng = np.random.default_rng(plan.seed)
    stage = 0
    while not search.done:
        # This is used / budget >= stage / STAGES, multiplied out to stay in whole numbers.
        has_reached_stage = search.record.used * STAGES >= stage * plan.evaluations
        if has_reached_stage:
            _step_and_pick_parents(repeated, rng)
            stage += 1
        else:
            search.step()
    return repeated


def _step_and_pick_parents(repeated: RepeatedRun, rng: np.random.Generator) -> None:
    """Run one generation, and add some of its better half to the singles and the couples."""
    search = repeated.search
    evolver = search.engine.evolver
    assert isinstance(evolver, NeatBased)
    population = evolver.ask()
    species = dict(zip(population, evolver.species()))  # by each individual's key
    search.step()

    generation = search.generation
    assert generation
    distances = dict.fromkeys(population, 0.0)  # the budget may leave some unevaluated
    distances.update(zip(generation.keys, generation.outcomes.objectives.tolist()))
    cutoff = max(SHORTEST_WALK, statistics.median(distances.values()))
    better_half = [key for key in population if distances[key] >= cutoff]

    def make_family(keys: list[int]) -> Family:
        keys.sort(key=lambda key: distances[key], reverse=True)  # the fitter parent first
        parents = tuple(population[key] for key in keys)
        return Family(parents, tuple(distances[key] for key in keys))

    chosen = rng.permutation(better_half)[:PARENTS_PER_STAGE]
    for key in chosen.tolist():
        repeated.singles.append(make_family([key]))
        same_species = [other for other in better_half if species[other] == species[key]]
        # A robot that walked exactly as far is this one or its clone, so it cannot be the mate.
        mates = [other for other in same_species if distances[other] != distances[key]]
        if mates:
            mate = int(rng.choice(mates))
            repeated.couples.append(make_family([key, mate]))


def match_families(
    first: Sequence[Family], second: Sequence[Family], count: int, rng: np.random.Generator
) -> tuple[list[Family], list[Family]]:
    """Return `count` families from each side, where the two at each index walk about equally far.

    The sides take turns. A family is drawn at random from one side, and then a like family is
    drawn from the other side. If no two families are alike, both lists are empty.
    """
    if not first or not second:
        return [], []
    first_logs = np.log([family.distances for family in first])  # [family, parent]
    second_logs = np.log([family.distances for family in second])
    # A gap between logarithms stands for a ratio. The new axis sets every family of `first` against
    # every family of `second`: gaps[i, j, p] is abs(first_logs[i, p] - second_logs[j, p]).
    gaps = np.abs(first_logs[:, np.newaxis] - second_logs)
    alike = gaps.max(axis=2) <= np.log(LIKE_RATIO)  # alike[i, j]: whether all their parents match
    if not alike.any():
        return [], []

    first_matches = []
    second_matches = []
    for turn in range(count):
        if turn % 2 == 0:
            first_index, second_index = _draw_true_cell(alike, rng)
        else:
            second_index, first_index = _draw_true_cell(alike.T, rng)
        first_matches.append(first[first_index])
        second_matches.append(second[second_index])
    return first_matches, second_matches


def _draw_true_cell(table: np.ndarray, rng: np.random.Generator) -> tuple[int, int]:
    """Draw at random a row that holds a True, and then a column in which that row is True."""
    row = rng.choice(np.flatnonzero(table.any(axis=1)))  # flatnonzero gives the indexes of Trues
    column = rng.choice(np.flatnonzero(table[row]))
    return row, column


def breed_matched_offspring(
    first: RepeatedRun, second: RepeatedRun, children: int
) -> tuple[Offspring, Offspring]:
    """Breed children from both runs, by mutation and by crossover.

    Each run gives `children` of each kind. The two runs' parents are matched, so that they are of
    like quality.
    """
    rng = np.random.default_rng(first.search.plan.seed)
    first_singles, second_singles = match_families(first.singles, second.singles, children, rng)
    first_couples, second_couples = match_families(first.couples, second.couples, children, rng)
    return (
        _breed(first.search, first_singles, first_couples),
        _breed(second.search, second_singles, second_couples),
    )


def _breed(search: Search, singles: list[Family], couples: list[Family]) -> Offspring:
    """Breed and evaluate a child of each family, by the search's own settings."""
    return Offspring(
        mutant_parents=[family.distances[0] for family in singles],
        mutant_ratios=_child_ratios(search, singles),
        crossover_ratios=_child_ratios(search, couples),
    )


def _child_ratios(search: Search, families: list[Family]) -> np.ndarray:
    """Evaluate a new child of each family, and return its distance over its parents' mean."""
    if not families:
        return np.empty(0)
    children = [_make_child(search, *family.parents) for family in families]
    seeds = range(len(children))
    child_distances = search.evaluator.evaluate(children, seeds).objectives
    return child_distances / [np.mean(family.distances) for family in families]


def _make_child(search: Search, parent: Network, mate: Network | None = None) -> Network:
    """Cross the parent with its mate, or mutate the parent if it has none."""
    if mate is not None:
        return search.engine.evolver.cross(parent, mate)
    for _ in range(_MUTATION_TRIES):  # at low rates, many mutants would be copies
        child = search.engine.evolver.mutant(parent)
        if not np.array_equal(child.weights, parent.weights):
            break
    return child
