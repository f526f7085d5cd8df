"""Evolvability, after Lehman and Stanley (2011): how many distinct behaviours mutants reach."""

import copy
from dataclasses import dataclass, replace

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.base.settings import Settings, parsed, setting
from neat_novelty.base.user_code import catch_user_errors
from neat_novelty.engine.outcomes import succeeded
from neat_novelty.engine.plan import Plan
from neat_novelty.errors import TaskError
from neat_novelty.evolvers import evolver_class
from neat_novelty.method import Distance
from neat_novelty.result import Individual
from neat_novelty.runner.loop import Observer, Search
from neat_novelty.task import BaseTask, space_of

_USUAL_INTERVALS = 4
_USUAL_RADIUS = 0.1  # of the behaviour's range
_MOST_PILOTS = 100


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


def distinct(behaviors: np.ndarray, radius: float, distance: Distance | None = None) -> list[int]:
    """Going down the rows, keep each that is at least `radius` from all those kept."""
    kept, left = [], np.arange(len(behaviors))
    while len(left):
        kept.append(first := int(left[0]))
        gaps = _distances(behaviors[first], behaviors[left[1:]], distance)
        left = left[1:][(gaps >= radius) & (gaps > 0)]
    return kept


def _distances(point: np.ndarray, others: np.ndarray, distance: Distance | None) -> np.ndarray:
    if distance is None:
        return np.linalg.norm(others - point, axis=1)
    with catch_user_errors("the task's distance"):
        return np.array([float(distance(point, other)) for other in others])


def ranges(task: BaseTask) -> np.ndarray | None:
    """What scales each number of the behaviour to 0..1, if the task says."""
    bounds = list(task.behavior.values())
    if task.distance or not bounds or None in bounds:
        return None
    return np.ptp(np.array(bounds, dtype=float), axis=1)


def _points(task: BaseTask, behaviors: np.ndarray) -> np.ndarray:
    """Return the behaviours in the units of the radius."""
    space = space_of(task)
    widths = ranges(task)
    if widths is None or not len(behaviors):
        return space.transform(behaviors)
    return space.clip(behaviors) / widths


def completed(settings: ProbeSettings, task: BaseTask, plan: Plan) -> ProbeSettings:
    """With the defaults that depend on the task. They are chosen once, so all runs share them."""
    radius = settings.radius
    if radius is None:
        radius = _USUAL_RADIUS * (_first_spread(task, plan) if ranges(task) is None else 1)
    every = settings.every or -(-plan.evaluations // _USUAL_INTERVALS)
    return replace(settings, every=every, radius=radius)


def _first_spread(task: BaseTask, plan: Plan) -> float:
    """The greatest distance between two behaviours of a first generation."""
    search = Search(task, plan)
    pilots = list(search.engine.ask().values())[:_MOST_PILOTS]
    points = _points(task, _behaviors(search, pilots, plan.seed))
    spreads = (float(_distances(row, points, task.distance).max()) for row in points)
    return max(spreads, default=0.0)


def _behaviors(search: Search, individuals: list[Individual], seed: int) -> np.ndarray:
    """Those of the trials that did not fail."""
    outcomes = search.evaluator.evaluate(individuals, [seed] * len(individuals))
    if succeeded(outcomes).any() and not outcomes.behaviors.size:
        raise TaskError("evolvability counts behaviours. Return Outcome(behavior, objective).")
    return outcomes.behaviors[succeeded(outcomes)]


class EvolvabilityProbe(Observer):
    """Measures the first generation, one after every interval, and the last."""

    def __init__(self, stored: Data) -> None:
        self.settings = ProbeSettings(**parsed(ProbeSettings.rules(), stored))

    def before_run(self, search: Search) -> None:
        self.after_generation(search)

    def after_generation(self, search: Search) -> None:
        record, every = search.record, self.settings.every or 1
        last = record.probed[-1] if record.probed else None
        if last and record.done:
            due = "behaviors" not in last and not record.note  # a dead population has no mutants
        else:
            due = not last or record.used // every > last["evaluations"] // every
        if due:
            record.probed = [*record.probed, self._measure(search)]
        if record.done:
            later = record.probed[1:] or record.probed
            mean = float(np.mean([entry["evolvability"] for entry in later]))
            record.figures = record.figures | {"evolvability": mean}

    def _measure(self, search: Search) -> Data:
        """A second evolver breeds the mutants, so that the run's own draws no number for them."""
        task, plan, used = search.task, search.plan, search.record.used
        twin = evolver_class(plan.encoding)(task, plan.config, plan.seed)
        twin.restore(copy.deepcopy(search.engine.evolver.state()))
        population, generator = list(twin.ask().values()), np.random.default_rng([plan.seed, used])
        radius = self.settings.radius or 0.0
        families = []
        for place in generator.permutation(len(population))[: self.settings.individuals].tolist():
            family = [
                population[place],
                *twin.children([[population[place]]] * self.settings.mutants),
            ]
            # They all face one trial, or a noisy task's luck would count as evolvability.
            behaviors = _behaviors(search, family, int(generator.integers(2**31)))
            kept = distinct(_points(task, behaviors), radius, task.distance)
            families.append((kept, behaviors))
        mean = float(np.mean([len(kept) for kept, _ in families]))
        entry: Data = {"evaluations": used, "evolvability": mean}
        if search.done:  # for the picture: the individual nearest to the mean
            kept, behaviors = min(families, key=lambda family: abs(len(family[0]) - mean))
            entry |= {"behaviors": behaviors.tolist(), "distinct": kept}
        return entry
