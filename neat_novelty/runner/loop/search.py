"""A search drives the engine with a task and a budget. `Search.step` is the loop's body."""

import copy
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from neat_novelty.base.files import Data
from neat_novelty.engine.core import Engine
from neat_novelty.engine.examining import examined
from neat_novelty.engine.plan import Plan
from neat_novelty.engine.record import Generation, Record
from neat_novelty.errors import TaskError
from neat_novelty.evolvers import picked
from neat_novelty.method import Outcomes
from neat_novelty.result import Individual, Result
from neat_novelty.runner.figures import RunDisplay
from neat_novelty.runner.loop.evaluation import Evaluator
from neat_novelty.runner.loop.known_trials import KnownTrials
from neat_novelty.runner.noise.contenders import Contenders
from neat_novelty.runner.noise.ending import choose_champion, reserve
from neat_novelty.task import BaseTask


class Observer:
    """Progress, checkpoints, `on_generation` and a study's probe are each one of these."""

    def before_run(self, search: "Search") -> None:
        """It may be a resumed search, or even a finished one."""

    def after_generation(self, search: "Search") -> None:
        """To pause the search here, set `search.stopped`."""

    def after_run(self, search: "Search") -> None:
        """However it ended: finished, stopped, or by an error."""


class Search:
    """A search is run by calling `step` while it is `running`. It can be saved between steps."""

    def __init__(
        self,
        task: BaseTask,
        plan: Plan,
        evaluator: Evaluator | None = None,
        resumable: bool = False,
    ) -> None:
        self.task = task
        self.plan = plan
        self.engine = Engine(task, plan)
        self.evaluator = evaluator or Evaluator(task)
        self.contenders = Contenders(self.engine, self._retry)
        self.known_trials = KnownTrials(self.engine)  # they show if the task is edited
        self.observers: Sequence[Observer] = ()
        self.generation: Generation | None = None  # the one that was run last
        self.stopped = False  # by an observer
        self._resumable = resumable  # whether to keep the state that a larger budget goes on from
        self._before_ending: Data | None = None
        self._half_done = False  # true while a step could not be taken up again if it were cut off

    def step(self) -> None:
        """Run one generation. If it is the last, finish the run."""
        with self._working():
            last = False
            if self._can_go_on():
                last = self._run_generation()
            self.contenders.test_solvers()
            if last or not self._can_go_on():
                self._finish(early=self._ends_early())
        self.notify()

    def _run_generation(self) -> bool:
        """Evaluate the population, breed the next, and return whether the budget ends here."""
        # Elites keep their outcomes, unless the task is noisy. Contenders join the same batch.
        newcomers = self.engine.newcomers()
        batch: Any = picked(self.engine.ask().individuals, newcomers)
        batch += [contender.individual for contender in self.contenders.due()]

        # The last generation gets what is left of the budget, which may not cover everyone.
        room = self._room()
        last = len(batch) >= room
        if last:
            self._begin_ending()
            newcomers = newcomers[:room]
            batch = batch[:room]

        outcomes = self.evaluator.evaluate(batch, [self.engine.next_seed] * len(batch))
        generation = self.engine.complete(newcomers, outcomes.take(slice(len(newcomers))))
        retried = outcomes.take(slice(len(newcomers), None))

        # A task may have a test of its own for a solver. One that is believed ends the search.
        self._half_done = True
        generation = examined(self.engine, generation)
        if self.contenders.believes_one_trial and not self.plan.keep_going:
            generation = generation.up_to_solver()

        # The contenders choose the champion, and the engine scores the generation and breeds.
        self.generation = generation
        self.contenders.update(generation, retried)
        champion = self.contenders.champion
        self.known_trials.note(champion, batch, generation.seed, outcomes)
        self.engine.tell(generation, champion, last)
        return last

    def _can_go_on(self) -> bool:
        """Return whether a generation may be run. Retrials that are waiting come first."""
        waiting = self.contenders.candidate() or self.contenders.owes_small_batch()
        fewest = self.contenders.retrials.smallest_batch if self.record.used else 1
        return not (self._ends_early() or waiting or self._room() < fewest)

    def _ends_early(self) -> bool:
        """Return whether the search is over, whatever its budget: solved, or died out."""
        return self.engine.stops_at(self.record.champion) or bool(self.record.note)

    def _room(self) -> int:
        """Return the evaluations that are left for generations."""
        return self.plan.evaluations - self.record.used - reserve(self.contenders)

    def finish_early(self) -> None:
        """Stop the search here, with a proper ending. Its saved state can still go on."""
        self.stopped = True
        with self._working():
            self._finish(early=True)
        self.record.note = "It was stopped by on_generation."

    def _finish(self, early: bool) -> None:
        record = self.record
        if record.champion is None:
            raise TaskError(
                "every trial failed, to the end of the budget: each gave minus infinity"
            )
        self._begin_ending()
        choose_champion(self.contenders, early)
        own_figures = self.evaluator.measure(record.champion.individual, record.champion.seed)
        record.figures = own_figures | self.engine.figures()
        record.remark(*self.engine.evolver.remarks(record.history))
        record.done = True

    def _begin_ending(self) -> None:
        """Set the state aside, as all that follows would be different under a larger budget."""
        if self._resumable and not self._before_ending:
            self._before_ending = copy.deepcopy(self.state())

    def _retry(self, individuals: Sequence[Individual], seeds: Sequence[int]) -> Outcomes:
        """Run retrials. Nothing is half done meanwhile, so a failed search can still be saved."""
        self._half_done = False
        outcomes = self.evaluator.evaluate(individuals, seeds)
        self._half_done = True
        return outcomes

    @contextmanager
    def _working(self) -> Iterator[None]:
        """Time the work, and say in which generation a task failed."""
        started = time.perf_counter()
        generation = len(self.record.history) + 1
        try:
            yield
        except TaskError as error:
            error.args = (f"Generation {generation}: {error}",)
            error.generation = generation
            raise
        self.record.seconds += time.perf_counter() - started
        self._half_done = False

    @property
    def record(self) -> Record:
        return self.engine.record

    @property
    def done(self) -> bool:
        return self.record.done

    @property
    def running(self) -> bool:
        return not (self.done or self.stopped)

    @property
    def can_be_saved(self) -> bool:
        return bool(self._before_ending) or not self._half_done

    def notify(self) -> None:
        for observer in self.observers:
            observer.after_generation(self)

    @contextmanager
    def observed_by(self, *observers: Observer) -> Iterator[None]:
        self.observers = observers
        for observer in observers:
            observer.before_run(self)
        try:
            yield
        finally:
            for observer in observers:
                observer.after_run(self)

    def result(self) -> Result:
        """Return what has been found so far, once there is a champion."""
        return self.engine.result(RunDisplay(self.task))

    def task_change(self) -> str:
        """Return how the task differs from the one that this search has run so far, or ""."""
        return self.known_trials.change(self.evaluator)

    def state(self) -> Data:
        """Return the state before the ending, and beside it the finished ending, if there is one.

        To go on under a larger budget, restore it `without_ending`.
        """
        if self._before_ending and not self.done:
            return self._before_ending
        state = self.engine.state()
        state["contenders"] = self.contenders.state()
        state["known_trials"] = self.known_trials.state()
        if not self._before_ending:
            return state
        del state["evolver"]  # which an ending never changes
        return self._before_ending | {"ending": state}

    def restore(self, state: Data) -> None:
        if "ending" in state:
            self._before_ending = without_ending(state)
        state = with_ending(state)
        self.engine.restore(state)
        self.contenders.restore(state["contenders"])
        self.known_trials.restore(state["known_trials"])


def with_ending(state: Data) -> Data:
    """Return a search's state as its ending left it, if it has one."""
    return state | state.get("ending", {})


def without_ending(state: Data) -> Data:
    return {name: part for name, part in state.items() if name != "ending"}
