"""Evolvability, after Lehman and Stanley (2011): how many distinct behaviours mutants reach."""

import copy
import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.base.sequences import get_column
from neat_novelty.base.settings import Settings, parse_settings, setting
from neat_novelty.base.user_code import catch_user_errors
from neat_novelty.engine.outcomes import succeeded
from neat_novelty.engine.plan import Plan
from neat_novelty.errors import TaskError
from neat_novelty.evolvers import evolver_class
from neat_novelty.method import Distance
from neat_novelty.result import Individual
from neat_novelty.runner.loop.search import Observer, Search
from neat_novelty.task import BaseTask, behavior_space

_USUAL_INTERVALS = 4  # the measurements cut a run into this many parts
_USUAL_RADIUS = 0.1  # as a share of the behaviour's range
_MOST_PILOTS = 100  # individuals that are evaluated to choose a radius


@dataclass(frozen=True)
class ProbeSettings(Settings):
    every: int | None = setting(
        None,
        "This many evaluations pass between measurements. By default that is a quarter of the "
        "budget.",
        1,
    )
    individuals: int = setting(20, "This many of the population are measured each time.", 1, 10_000)
    mutants: int = setting(199, "Each of them gets this many mutants.", 1, 10_000)
    radius: float | None = setting(
        None,
        "Two behaviours are distinct if they are this far apart. Bounds are scaled to 0..1, and "
        "the default is 0.1. Without bounds, or with the task's own distance, the default is a "
        "tenth of the greatest distance in the first generation.",
        0,
    )


class _Family(NamedTuple):
    """A _Family records what one individual and its mutants did."""

    behaviors: np.ndarray  # a row for each trial that did not fail
    distinct_rows: list[int]


def find_distinct(
    behaviors: np.ndarray, radius: float, distance: Distance | None = None
) -> list[int]:
    """Return the indexes of the rows that count as distinct behaviours.

    Going down the rows, a row is kept if it is at least `radius` from every row kept before it.
    """
    kept = []
    candidates = np.arange(len(behaviors))
    while len(candidates):
        row = int(candidates[0])
        kept.append(row)
        later_rows = candidates[1:]
        gaps = _distances(behaviors[row], behaviors[later_rows], distance)
        is_far = (gaps >= radius) & (gaps > 0)  # even with a radius of 0, a copy is not distinct
        candidates = later_rows[is_far]
    return kept


def _distances(point: np.ndarray, others: np.ndarray, distance: Distance | None) -> np.ndarray:
    """Return the distance from the point to each of the others. The default is Euclidean."""
    if distance is None:
        return np.linalg.norm(others - point, axis=1)
    with catch_user_errors("the task's distance"):
        return np.array([float(distance(point, other)) for other in others])


def behavior_ranges(task: BaseTask) -> np.ndarray | None:
    """Return the width of the bounds of each number in a behaviour, by which to scale it.

    Return None if any number lacks bounds, or if the task has a distance of its own.
    """
    bounds = list(task.behavior.values())
    if task.distance or not bounds or None in bounds:
        return None
    return np.ptp(np.array(bounds, dtype=float), axis=1)  # high minus low


def _scale_behaviors(task: BaseTask, behaviors: np.ndarray) -> np.ndarray:
    """Return the behaviours in the units of the radius: shares of their bounds, if any."""
    space = behavior_space(task)
    widths = behavior_ranges(task)
    if widths is None or not len(behaviors):
        return space.transform(behaviors)
    return space.clip(behaviors) / widths


def fill_defaults(settings: ProbeSettings, task: BaseTask, plan: Plan) -> ProbeSettings:
    """Fill in the defaults that depend on the task. All runs then share the same values."""
    radius = settings.radius
    if radius is None:
        radius = _USUAL_RADIUS
        if behavior_ranges(task) is None:
            radius *= _first_generation_spread(task, plan)
    every = settings.every or math.ceil(plan.evaluations / _USUAL_INTERVALS)
    return replace(settings, every=every, radius=radius)


def _first_generation_spread(task: BaseTask, plan: Plan) -> float:
    """Return the greatest distance between two behaviours of a first generation."""
    search = Search(task, plan)
    population = list(search.engine.ask().values())
    behaviors = _evaluate_behaviors(search, population[:_MOST_PILOTS], plan.seed)
    points = _scale_behaviors(task, behaviors)
    farthest = [_distances(point, points, task.distance).max() for point in points]
    return float(max(farthest, default=0.0))


def _evaluate_behaviors(search: Search, individuals: list[Individual], seed: int) -> np.ndarray:
    """Evaluate the individuals on one seed, and return the behaviours of those that succeed."""
    outcomes = search.evaluator.evaluate(individuals, [seed] * len(individuals))
    has_succeeded = succeeded(outcomes)
    if has_succeeded.any() and not outcomes.behaviors.size:
        raise TaskError("evolvability counts behaviours. Return Outcome(behavior, objective).")
    return outcomes.behaviors[has_succeeded]


class EvolvabilityProbe(Observer):
    """This observer measures the first generation, one after every interval, and the last."""

    def __init__(self, stored: Data) -> None:
        self.settings = ProbeSettings(**parse_settings(ProbeSettings.rules(), stored))

    def before_run(self, search: Search) -> None:
        self.after_generation(search)

    def after_generation(self, search: Search) -> None:
        """Take a measurement if one is due, and at the end of the run record their mean."""
        record = search.record
        if self._is_due(search):
            record.probed = [*record.probed, self._measure(search)]
        if record.done:
            # The first measurement came before any selection. Use it only if there is no other.
            entries = record.probed[1:] or record.probed
            mean = float(np.mean(get_column(entries, "evolvability")))
            record.figures = record.figures | {"evolvability": mean}

    def _is_due(self, search: Search) -> bool:
        """Return whether the run has just begun, entered a new interval, or ended."""
        record = search.record
        if not record.probed:
            return True
        last_entry = record.probed[-1]
        if record.done:
            has_final_entry = "behaviors" in last_entry
            # The record has a note if the population died, and then there is nothing to mutate.
            return not has_final_entry and not record.note
        every = self.settings.every or 1  # never None once `fill_defaults` has run
        # If `every` is 500, then 450 evaluations are in interval 0, and 600 are in interval 1.
        return record.used // every > last_entry["evaluations"] // every

    def _measure(self, search: Search) -> Data:
        """Return an entry for `record.probed`, with the mean count of distinct behaviours."""
        families = self._evaluate_families(search)
        mean = float(np.mean([len(family.distinct_rows) for family in families]))
        entry: Data = {"evaluations": search.record.used, "evolvability": mean}
        if search.done:  # keep the family that is nearest to the mean, for the picture
            typical = min(families, key=lambda family: abs(len(family.distinct_rows) - mean))
            entry["behaviors"] = typical.behaviors.tolist()
            entry["distinct"] = typical.distinct_rows
        return entry

    def _evaluate_families(self, search: Search) -> list[_Family]:
        """Pick some of the population at random, and evaluate each together with its mutants."""
        task = search.task
        plan = search.plan
        # A copy of the evolver breeds the mutants, so that the run's random numbers are untouched.
        evolver = evolver_class(plan.encoding)(task, plan.config, plan.seed)
        evolver.restore(copy.deepcopy(search.engine.evolver.state()))
        population = list(evolver.ask().values())

        rng = np.random.default_rng([plan.seed, search.record.used])
        chosen = rng.permutation(len(population))[: self.settings.individuals]
        radius = self.settings.radius or 0.0
        families = []
        for index in chosen:
            parent = population[index]
            parents_of_each_child = [[parent]] * self.settings.mutants
            mutants = evolver.children(parents_of_each_child)
            # The whole family gets the same seed, or a task's noise would count as evolvability.
            seed = int(rng.integers(2**31))
            behaviors = _evaluate_behaviors(search, [parent, *mutants], seed)
            distinct_rows = find_distinct(_scale_behaviors(task, behaviors), radius, task.distance)
            families.append(_Family(behaviors, distinct_rows))
        return families
