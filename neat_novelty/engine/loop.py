"""The one loop: ask, evaluate, score, tell."""

import time
from collections.abc import Callable, Sequence

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.engine.elites import EliteCache
from neat_novelty.engine.evaluation import evaluate
from neat_novelty.engine.plan import Plan
from neat_novelty.engine.record import Record
from neat_novelty.errors import TaskError
from neat_novelty.evolvers import PopulationDied, evolver_class
from neat_novelty.method import Outcomes
from neat_novelty.result import Individual, Result
from neat_novelty.scoring.choice import make_scorer, score
from neat_novelty.task import BaseTask

Evaluate = Callable[[BaseTask, Sequence[Individual], Sequence[int]], Outcomes]


class Search:
    """A search that goes a generation at a time, and can be saved between any two."""

    def __init__(self, task: BaseTask, plan: Plan) -> None:
        self.task, self.plan = task, plan
        self.evaluate: Evaluate = evaluate  # a pool's takes its place where there are workers
        scorer_seed, self._noise = np.random.SeedSequence([plan.seed, 1]).generate_state(2).tolist()
        self.evolver = evolver_class(plan.encoding)(task, plan.config, plan.seed)
        self.scorer = make_scorer(task, plan.method, plan.config, scorer_seed)
        self.elites = EliteCache(task, reuse=not (task.noisy or self.evolver.reevaluates_elites))
        self.record = Record()
        self.between_generations = True  # false if a step was cut off where it cannot be redone

    @property
    def done(self) -> bool:
        return self.record.done

    def step(self) -> None:
        """One generation."""
        started, generation = time.perf_counter(), len(self.record.history) + 1
        try:
            if not self._generation():
                self._finish()
        except TaskError as error:
            error.args, error.generation = (f"Generation {generation}: {error}",), generation
            raise
        except PopulationDied as error:
            self.record.note = str(error)
            self._finish()
        self.between_generations = True
        self.record.seconds += time.perf_counter() - started

    def _generation(self) -> bool:
        """Returns whether the search goes on."""
        plan, record = self.plan, self.record

        # Ask. Elites keep their outcomes, and the budget may not cover all the newcomers.
        population = self.evolver.ask()
        keys = self.elites.unknown(population)[: plan.evaluations - record.used]
        newcomers = [population[key] for key in keys]

        # Evaluate.
        seeds = range(first := (self._noise << 30) + record.used, first + len(keys))
        outcomes = self.evaluate(self.task, newcomers, seeds)
        everyone, new = self.elites.merged(population, keys, outcomes)
        self.between_generations = False
        record.add(newcomers, seeds, outcomes, self.evolver.summary(), plan.keep_going)
        if len(new) < len(population):
            return False

        # Score.
        fitness = score(self.scorer, everyone, new)
        self.elites.keep(population, everyone)
        if record.used == plan.evaluations or (record.solved_at and not plan.keep_going):
            return False

        # Tell.
        self.evolver.tell(fitness)
        return True

    def _finish(self) -> None:
        self.record.champion.reset()
        self.record.figures = self.task.measure(self.record.champion) | self.scorer.figures()
        self.record.done = True

    def result(self) -> Result:
        """What has been found so far, after at least one generation."""
        return self.record.result(self.plan, self.scorer.archive.copy())

    def state(self) -> Data:
        return {
            "evolver": self.evolver.state(),
            "scorer": self.scorer.state(),
            "record": self.record.state(),
            "archive": self.scorer.archive,
            **self.elites.state(),
        }

    def restore(self, state: Data) -> None:
        self.evolver.restore(state["evolver"])
        self.scorer.restore(state["scorer"])
        self.record = Record.restored(state["record"], self.task, self.plan)
        self.elites.restore(state)


def result_of(task: BaseTask, plan: Plan, state: Data) -> Result:
    """The result in a saved state, without rebuilding its population."""
    return Record.restored(state["record"], task, plan).result(plan, state["archive"].copy())
