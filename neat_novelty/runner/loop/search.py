"""A search drives the engine with a task and a budget. `Search.step` is the loop's body.

A search has two parts: its generations, and then an ending, which settles the champion. The budget
decides when the ending begins. So we keep the state from before the ending, and a run whose budget
is raised later goes on from that state.
"""

import copy
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from neat_novelty.base.files import Data
from neat_novelty.engine.core import Engine
from neat_novelty.engine.examination import examine_solver
from neat_novelty.engine.plan import Plan
from neat_novelty.engine.record import Generation, Record
from neat_novelty.errors import TaskError
from neat_novelty.evolvers import take_individuals
from neat_novelty.method import Outcomes
from neat_novelty.result import Individual, Result
from neat_novelty.runner.figures import RunDisplay
from neat_novelty.runner.loop.change_detector import TaskChangeDetector
from neat_novelty.runner.loop.evaluation import Evaluator
from neat_novelty.runner.noise.contenders import Contenders
from neat_novelty.runner.noise.ending import choose_champion, reserved_evaluations
from neat_novelty.task import BaseTask


class Observer:
    """An Observer is called as a search runs, to show progress, save checkpoints or measure it."""

    def before_run(self, search: "Search") -> None:
        """Prepare for a search, which may be new, resumed or even finished."""

    def after_generation(self, search: "Search") -> None:
        """React to a generation. To pause the search here, set `search.stopped`."""

    def after_run(self, search: "Search") -> None:
        """Clean up after a search, whether it finished, was stopped or raised an error."""


class Search:
    """A Search is run by calling `step` while it is `running`. It can be saved between steps."""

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
        self.contenders = Contenders(self.engine, self._evaluate_retrials)
        self.change_detector = TaskChangeDetector(self.engine)
        self.observers: Sequence[Observer] = ()
        self.generation: Generation | None = None  # the latest generation
        self.stopped = False  # whether an observer has paused the search
        self._resumable = resumable  # whether to keep the state before the ending
        self._state_before_ending: Data | None = None
        # True while the state is half updated, and must not be saved. It turns true after each
        # evaluation, and turns false again at the next evaluation or at the end of the step.
        self._mid_update = False

    def step(self) -> None:
        """Run one generation. If it is the last, finish the run."""
        with self._timed_step():
            budget_ended = False
            if self._can_run_generation():
                budget_ended = self._run_generation()
            self.contenders.test_solvers()
            if budget_ended or not self._can_run_generation():
                self._finish(early=self._solved_or_extinct())
        self.notify_observers()

    def _run_generation(self) -> bool:
        """Evaluate the population, breed the next, and return whether the budget ends here."""
        # Ask for the individuals that need an outcome. Contenders due for a retrial join the batch.
        newcomers = self.engine.newcomers()
        batch: Any = take_individuals(self.engine.ask().individuals, newcomers)
        batch += [contender.individual for contender in self.contenders.due_for_retrial()]

        # The last generation gets what is left of the budget, which may not cover everyone.
        available = self._available_evaluations()
        is_last = len(batch) >= available
        if is_last:
            self._keep_state_before_ending()
            newcomers = newcomers[:available]
            batch = batch[:available]

        # Evaluate the whole batch on one seed.
        outcomes = self.evaluator.evaluate(batch, [self.engine.next_seed] * len(batch))
        newcomer_outcomes = outcomes.take(slice(0, len(newcomers)))
        contender_outcomes = outcomes.take(slice(len(newcomers), None))
        generation = self.engine.make_generation(newcomers, newcomer_outcomes)

        self._mid_update = True
        generation = examine_solver(self.engine, generation)  # the task may have a further test
        # If a solver needs no retrials and ends the search, the trials after it do not count.
        if self.contenders.trusts_one_trial and not self.plan.keep_going:
            generation = generation.up_to_first_solver()
        self.generation = generation

        # Choose the champion.
        self.contenders.update(generation, contender_outcomes)
        champion = self.contenders.champion
        self.change_detector.remember(champion, batch, generation.seed, outcomes)

        # Score the generation, and breed the next.
        self.engine.tell(generation, champion, is_last)
        return is_last

    def _can_run_generation(self) -> bool:
        """Return whether a generation may be run. Retrials that are waiting come first."""
        if self.contenders.next_candidate() or self.contenders.needs_small_batch_check():
            return False
        if self._solved_or_extinct():
            return False
        # The first generation is run however small the budget is.
        smallest_batch = self.contenders.retrials.smallest_batch if self.record.used else 1
        return self._available_evaluations() >= smallest_batch

    def _solved_or_extinct(self) -> bool:
        """Return whether the search is over, whatever its budget."""
        died_out = bool(self.record.note)
        return died_out or self.engine.stops_at(self.record.champion)

    def _available_evaluations(self) -> int:
        """Return how many evaluations are left for generations, after the ending's share."""
        return self.contenders.retrials.budget_left - reserved_evaluations(self.contenders)

    def finish_early(self) -> None:
        """Stop the search here, with a proper ending. Its saved state can still be resumed."""
        self.stopped = True
        with self._timed_step():
            self._finish(early=True)
        self.record.note = "It was stopped by on_generation."

    def _finish(self, early: bool) -> None:
        """Choose the final champion and measure it. `early` means before the budget is used."""
        record = self.record
        if record.champion is None:
            raise TaskError(
                "every trial failed, to the end of the budget: each gave minus infinity"
            )
        self._keep_state_before_ending()
        choose_champion(self.contenders, early)
        task_figures = self.evaluator.measure(record.champion.individual, record.champion.seed)
        record.figures = task_figures | self.engine.figures()
        record.remark(*self.engine.evolver.remarks(record.history))
        record.done = True

    def _keep_state_before_ending(self) -> None:
        """Keep a copy of the state, once. With a larger budget, the run would go on from here."""
        if self._resumable and not self._state_before_ending:
            self._state_before_ending = copy.deepcopy(self.state())

    def _evaluate_retrials(
        self, individuals: Sequence[Individual], seeds: Sequence[int]
    ) -> Outcomes:
        """Run the contenders' retrials. If the task fails here, the search can still be saved."""
        self._mid_update = False
        outcomes = self.evaluator.evaluate(individuals, seeds)
        self._mid_update = True
        return outcomes

    @contextmanager
    def _timed_step(self) -> Iterator[None]:
        """Add the block's time to the record, and the generation's number to any TaskError."""
        started = time.perf_counter()
        generation = len(self.record.history) + 1
        try:
            yield
        except TaskError as error:
            error.args = (f"Generation {generation}: {error}",)
            error.generation = generation
            raise
        self.record.seconds += time.perf_counter() - started
        self._mid_update = False

    @property
    def record(self) -> Record:
        return self.engine.record

    @property
    def done(self) -> bool:
        return self.record.done

    @property
    def running(self) -> bool:
        return not self.done and not self.stopped

    @property
    def can_be_saved(self) -> bool:
        return self._state_before_ending is not None or not self._mid_update

    def notify_observers(self) -> None:
        for observer in self.observers:
            observer.after_generation(self)

    @contextmanager
    def observed_by(self, *observers: Observer) -> Iterator[None]:
        """Attach the observers, and tell them when the block begins and ends."""
        self.observers = observers
        for observer in observers:
            observer.before_run(self)
        try:
            yield
        finally:
            for observer in observers:
                observer.after_run(self)

    def result(self) -> Result:
        """Return what has been found so far. There must be a champion."""
        return self.engine.result(RunDisplay(self.task))

    def task_change(self) -> str:
        """Describe how the task has been edited since this search last ran it, or return ""."""
        return self.change_detector.describe_change(self.evaluator)

    def state(self) -> Data:
        """Return the state to save. Once the ending has begun, this is the state from before it.

        If the search is done, its final state is included too, under the key "ending". To go on
        with a larger budget, restore `without_ending(state)`.
        """
        if self._state_before_ending and not self.done:
            return self._state_before_ending
        state = self.engine.state()
        state["contenders"] = self.contenders.state()
        state["known_trials"] = self.change_detector.state()
        if not self._state_before_ending:
            return state
        del state["evolver"]  # an ending never changes the evolver, so it is stored only once
        return self._state_before_ending | {"ending": state}

    def restore(self, state: Data) -> None:
        if "ending" in state:
            self._state_before_ending = without_ending(state)
        state = with_ending(state)
        self.engine.restore(state)
        self.contenders.restore(state["contenders"])
        self.change_detector.restore(state["known_trials"])


def with_ending(state: Data) -> Data:
    """Return a search's state as its ending left it, if it has an ending."""
    return state | state.get("ending", {})


def without_ending(state: Data) -> Data:
    """Return a search's state as it was before its ending."""
    return {name: part for name, part in state.items() if name != "ending"}
