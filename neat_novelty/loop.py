"""The one loop: ask, evaluate, score, tell."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from neat_novelty.errors import TaskError
from neat_novelty.evaluation import Outcomes, evaluate, join
from neat_novelty.evolvers import PopulationDied, evolver_class
from neat_novelty.plan import Plan
from neat_novelty.record import Record
from neat_novelty.result import Result
from neat_novelty.scoring.methods import make_scorer
from neat_novelty.task import Task

Evaluate = Callable[[Task, Sequence[Any], Sequence[int]], Outcomes]


class Search:
    """A search that goes a generation at a time, and can be saved between any two."""

    def __init__(self, task: Task, plan: Plan) -> None:
        self.task, self.plan = task, plan
        self.evaluate: Evaluate = evaluate  # a pool's takes its place where there are workers
        scorer_seed, self._noise = np.random.SeedSequence([plan.seed, 1]).generate_state(2).tolist()
        self.evolver = evolver_class(plan.encoding)(task, plan.config, plan.seed)
        self.scorer = make_scorer(plan.method, task, plan.config["Novelty"], scorer_seed)
        self.record = Record()
        self._known: dict[int, int] = {}  # key -> row of `_last`, for outcomes that can be reused
        self._last: Outcomes | None = None
        self.between_generations = True  # false if a step was cut off where it cannot be redone

    @property
    def done(self) -> bool:
        return self.record.done

    def step(self) -> None:
        """One generation."""
        started, generation = time.perf_counter(), len(self.record.history) + 1
        try:
            self._step()
        except TaskError as error:
            raise TaskError(f"Generation {generation}: {error}") from error.__cause__
        except PopulationDied as error:
            self.record.note = str(error)
            self._finish()
        self.between_generations = True
        self.record.seconds += time.perf_counter() - started

    def _step(self) -> None:
        task, plan, record = self.task, self.plan, self.record
        population = self.evolver.ask()
        newcomers = [key for key in population if key not in self._known]
        keys = newcomers[: plan.evaluations - record.used]
        individuals = [population[key] for key in keys]
        first_seed = (self._noise << 30) + record.used
        seeds = range(first_seed, first_seed + len(keys))
        outcomes = self.evaluate(task, individuals, seeds)
        both = outcomes if self._last is None else join(task, [self._last, outcomes])
        stopping = bool(outcomes.solved.any()) and not plan.keep_going
        if stopping:  # what came after the first solver is not counted
            outcomes = outcomes.take(slice(int(outcomes.solved.argmax()) + 1))
        self.between_generations = False
        record.add(individuals, seeds, outcomes, self.evolver.summary())
        if len(keys) < len(newcomers):  # the budget ran out within the generation
            self._finish()
            return
        first_new = len(both.objectives) - len(keys)
        rows = self._known | {key: row for row, key in enumerate(keys, first_new)}
        places = np.array([rows[key] for key in population])
        self._last = both.take(places)
        fitness = self.scorer.fitness(self._last, places >= first_new)
        if task.reuses_elites and not task.noisy:
            self._known = {key: row for row, key in enumerate(population)}
        if stopping or record.used == plan.evaluations:
            self._finish()
        else:
            self.evolver.tell(fitness)

    def forget_outcomes(self, objective: float) -> None:
        """The task has changed: this is the champion's objective now, and no elite's is known."""
        self.record.objective, self._known = objective, {}

    def _finish(self) -> None:
        self.record.champion.reset()
        self.record.figures = self.task.measure(self.record.champion) | self.scorer.figures()
        self.record.done = True

    def result(self) -> Result:
        """What has been found so far, after at least one generation."""
        return self.record.result(self.plan, self.scorer.archive.copy())

    def state(self) -> dict[str, Any]:
        return {
            "evolver": self.evolver.state(),
            "scorer": self.scorer.state(),
            "record": self.record.state(),
            "archive": self.scorer.archive,
            "known": list(self._known),
            "last": None if self._last is None else list(self._last),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.evolver.restore(state["evolver"])
        self.scorer.restore(state["scorer"])
        self.record = Record.restored(state["record"], self.task, self.plan)
        self._known = {key: row for row, key in enumerate(state["known"])}
        self._last = None if state["last"] is None else Outcomes(*state["last"])


def result_of(task: Task, plan: Plan, state: dict[str, Any]) -> Result:
    """The result in a saved state, without rebuilding its population."""
    return Record.restored(state["record"], task, plan).result(plan, state["archive"].copy())
