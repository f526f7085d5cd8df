"""A search: the engine, driven with a task and a budget. Observers hear of each generation."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from neat_novelty.base.files import Data
from neat_novelty.engine.core import Engine
from neat_novelty.engine.outcomes import succeeded
from neat_novelty.engine.plan import Plan
from neat_novelty.engine.record import Champion, Generation, Record, handed_out
from neat_novelty.errors import TaskError
from neat_novelty.result import Result
from neat_novelty.runner.figures import RunDisplay
from neat_novelty.runner.loop.evaluation import Evaluator
from neat_novelty.runner.loop.known_trials import KnownTrials
from neat_novelty.runner.noise.confirming import TrialSettings, most_retrials
from neat_novelty.runner.noise.remeasuring import held_back, remeasure
from neat_novelty.runner.noise.repeats import by_one_trial
from neat_novelty.runner.noise.retrials import by_retrials
from neat_novelty.runner.noise.review import Review, Rivals
from neat_novelty.runner.noise.self_play import FULL_BUDGET, refuse_self_play
from neat_novelty.scoring.repertoire import GRID_FIGURES, GRID_SUMS
from neat_novelty.task import BaseTask

_NOISY = (
    "A repeated trial gave another outcome, so the task is noisy, and the champion's objective is "
    "a mean over further trials. Before that repeat, the history shows single trials."
)
_OR_SELF_PLAY = (
    "Self-play looks like luck too. If an outcome depends on the other individuals, this result "
    "means nothing: use neat_novelty.Evolution."
)
_UNCONFIRMED = "An individual solved its trial, but the budget left too few repeats to confirm it."


class Observer:
    """Progress, checkpoints, `on_generation` and a study's probe are each one of these."""

    def before_run(self, search: "Search") -> None:
        """It may be a resumed search, or even a finished one."""

    def after_generation(self, search: "Search") -> None:
        """To end the search here, set `search.stopped`."""

    def after_run(self, search: "Search") -> None:
        """However it ended: finished, stopped, or by an error."""


class Search:
    """It goes a generation at a time, and can be saved between any two."""

    def __init__(self, task: BaseTask, plan: Plan, evaluator: Evaluator | None = None) -> None:
        self.task, self.plan, self.trials = task, plan, TrialSettings.read(plan.config)
        self.engine, self.evaluator = Engine(task, plan), evaluator or Evaluator(task)
        self.rivals, self.known_trials = Rivals(), KnownTrials(task)
        self.observers: Sequence[Observer] = ()
        self.generation: Generation | None = None  # the one that was run last
        self.stopped = False  # by an observer
        self.between_generations = True  # false if a step was cut off where it cannot be redone
        if_noisy = most_retrials(self.trials) + held_back(self.engine, self.trials.champion_trials)
        retrials = 0 if task.noisy is False else if_noisy
        self_play = FULL_BUDGET if self.evaluator.has_own_batches else 0
        self._margin = 2 * len(self.engine.ask()) + self_play + retrials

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
    def near_the_end(self) -> bool:
        """Until this is true, the search is exactly what it would be with any larger budget."""
        return self.plan.evaluations - self.record.used <= self._margin

    def step(self) -> None:
        """One generation."""
        engine = self.engine
        with self._timed_and_numbered():
            population = engine.ask()
            review = Review(engine, self.evaluator, self.trials, self.rivals)
            if self.evaluator.has_own_batches and not self.record.used:
                refuse_self_play(self.evaluator, review, list(population.values()))

            # Elites keep their outcomes, and the budget may not cover all the newcomers.
            keys = engine.newcomers()[: max(1, review.left_for_newcomers)]
            seeds = [engine.next_seed] * len(keys)
            outcomes = self.evaluator.evaluate([population[key] for key in keys], seeds)
            review.begin(engine.complete(keys, outcomes))

            if succeeded(review.generation.outcomes).any():
                if not review.known_noisy:
                    by_one_trial(review)
                if review.known_noisy:  # which a repeat may have shown just now
                    by_retrials(review)
            self._tell(review)
        self.notify()

    def _tell(self, review: Review) -> None:
        record, champion, generation = self.record, review.champion, review.generation
        cut_short = len(generation.keys) < len(self.engine.ask())
        solved = champion and champion.solved and not self.plan.keep_going
        last = bool(cut_short or solved or review.left_for_newcomers <= 0)
        if last and not champion:
            raise TaskError(
                "every trial failed, to the end of the budget: each gave minus infinity"
            )

        self.between_generations = False
        reigning = record.champion and record.champion.individual
        if champion and champion.individual is not reigning and not self.task.origin.built_in:
            self.known_trials.note(generation, champion.individual)
        if review.noisy and not record.noisy:
            record.remark(_NOISY)
            lucky = {*GRID_FIGURES, *GRID_SUMS}
            record.history = [{k: e[k] for k in e if k not in lucky} for e in record.history]
            if self.evaluator.has_own_batches:
                record.remark(_OR_SELF_PLAY)
        record.noisy, self.rivals, self.generation = review.noisy, review.rivals, generation
        self.engine.tell(generation, champion, review.spent, review.solver, last)
        if record.noisy:
            self.engine.forget_outcomes()
        if champion and (last or record.note):
            if review.known_noisy:
                remeasure(self.engine, self.evaluator, self.trials.champion_trials)
            self._conclude(champion, review.unconfirmed)
        self.between_generations = True

    def _conclude(self, champion: Champion, unconfirmed: bool) -> None:
        record, figures = self.record, self.task.measure(handed_out(self.task, champion.individual))
        record.figures = figures | self.engine.figures()
        record.remark(*self.engine.evolver.remarks(record.history))
        if unconfirmed and not champion.solved:
            record.remark(_UNCONFIRMED)
        if champion.failed_share:
            record.remark(
                f"The champion failed {champion.failed_share:.0%} of the trials that measured it. "
                "In its objective, each counts as the lowest of its generation."
            )
        record.done = True

    @contextmanager
    def _timed_and_numbered(self) -> Iterator[None]:
        started, generation = time.perf_counter(), len(self.record.history) + 1
        try:
            yield
        except TaskError as error:
            error.args, error.generation = (f"Generation {generation}: {error}",), generation
            raise
        self.record.seconds += time.perf_counter() - started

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
        """What has been found so far, once there is a champion."""
        return self.engine.result(RunDisplay(self.task))

    def task_change(self) -> str:
        """How the task differs from the one that this search has run so far, or ""."""
        repeatable = self.task.noisy is not None or not self.record.noisy
        return self.known_trials.change(self.evaluator, repeatable)

    def state(self) -> Data:
        known_trials = self.known_trials.state(self.engine.evolver)
        return self.engine.state() | {"rivals": vars(self.rivals), "known_trials": known_trials}

    def restore(self, state: Data) -> None:
        self.engine.restore(state)
        self.rivals = Rivals(**state["rivals"])
        self.known_trials.restore(state["known_trials"], self.task, self.engine.evolver)
