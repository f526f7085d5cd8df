"""The one loop: ask, evaluate, judge, score, tell."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.engine.breeding import breed_from, start_from
from neat_novelty.engine.elites import EliteCache
from neat_novelty.engine.evaluation import ByChance, Evaluate, evaluate, join
from neat_novelty.engine.plan import Plan
from neat_novelty.engine.record import Record, handed_out
from neat_novelty.engine.trials import (
    SEEDS,
    Generation,
    Retrials,
    TrialSettings,
    by_examination,
    by_one_trial,
)
from neat_novelty.engine.witnesses import Witnesses
from neat_novelty.errors import TaskError
from neat_novelty.evolvers import PopulationDied, evolver_class
from neat_novelty.method import Outcomes
from neat_novelty.result import Elite, Individual, Result
from neat_novelty.scoring.choice import find_method, make_scorer, score
from neat_novelty.scoring.repertoire import RepertoireSettings, make_repertoire
from neat_novelty.task import BaseTask
from neat_novelty.tasks import runs_users_code


class Search:
    """A search that goes a generation at a time, and can be saved between any two."""

    def __init__(self, task: BaseTask, plan: Plan) -> None:
        self.task, self.plan, self.trials = task, plan, TrialSettings.read(plan.config)
        self.evaluate: Evaluate = evaluate  # a pool's takes its place where there are workers
        scorer_seed, noise = np.random.SeedSequence([plan.seed, 1]).generate_state(2).tolist()
        self._first_seed = noise * SEEDS
        self.evolver = evolver_class(plan.encoding)(task, plan.config, plan.seed)
        if plan.start:
            start_from(self.evolver, task, plan.start)
        self.scorer = make_scorer(task, plan.method, plan.config, scorer_seed)
        self.repertoire = make_repertoire(task, RepertoireSettings.read(plan.config))
        self.elites, self.witnesses = EliteCache(task), Witnesses(task)
        self.record = Record(noisy=bool(task.noisy))
        self.between_generations = True  # false if a step was cut off where it cannot be redone
        self._from_repertoire = find_method(task, plan.method).from_repertoire
        self._margin = 2 * len(self.evolver.ask()) + self.trials.most_spent

    @property
    def done(self) -> bool:
        return self.record.done

    @property
    def near_the_end(self) -> bool:
        """Until this is true, the search is exactly what it would be with any larger budget."""
        return self.plan.evaluations - self.record.used <= self._margin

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

        # Evaluate.
        keys, seeds, outcomes = self._first_trials(population, keys)
        known, everyone, new = self.elites.merged(population, keys, outcomes)

        # Judge: find the champion, and keep the best of each kind.
        self._judge(Generation(known, population, everyone, new, seeds), outcomes)
        if len(known) < len(population):
            return False

        # Score.
        fitness = score(self.scorer, everyone, new)
        record.history[-1] |= self.scorer.summary()
        self.elites.keep(() if record.noisy else known, everyone)
        if record.used == plan.evaluations or (record.solved_at and not plan.keep_going):
            return False

        # Tell.
        if self._from_repertoire:
            breed_from(self.evolver, self.repertoire, self._first_seed + record.used)
        else:
            self.evolver.tell(fitness)
        return True

    def _first_trials(
        self, population: Mapping[int, Individual], keys: list[int]
    ) -> tuple[list[int], list[int], Outcomes]:
        """The keys that were evaluated, their seeds and their outcomes."""
        record, first = self.record, self._first_seed + self.record.used
        seeds = [first] * len(keys)
        individuals = [population[key] for key in keys]
        # A noisy task's first champion must leave room to be measured.
        left = self.plan.evaluations - record.used
        sure = len(keys) if record.history else left - min(self.trials.champion_trials, left // 2)
        outcomes = self.evaluate(self.task, individuals[:sure], seeds[:sure])
        if sure < len(keys) and not self._retries(outcomes):
            rest = self.evaluate(self.task, individuals[sure:], seeds[sure:])
            outcomes = join(self.task, [outcomes, rest])
        return keys[: len(outcomes.solved)], seeds[: len(outcomes.solved)], outcomes

    def _retries(self, outcomes: Outcomes) -> bool:
        noisy = self.record.noisy or isinstance(outcomes, ByChance)
        return noisy and self.trials.confirm_trials > 0

    def _judge(self, generation: Generation, outcomes: Outcomes) -> None:
        """`outcomes` are the newcomers'. Nothing changes until every trial has been run."""
        task, record, before = self.task, self.record, self.record.standing
        newcomers = np.flatnonzero(generation.new)
        spent, solver = 0, None
        if self._retries(outcomes):
            used, run = record.used + len(newcomers), partial(self.evaluate, task)
            room = self.plan.evaluations - used
            retrials = Retrials(task, self.trials, run, self._first_seed + used, room)
            standing, spent = retrials.review(before, generation), retrials.spent
        elif examine := getattr(task, "examine", None):
            standing = by_examination(before, generation, examine, self.evolver.species())
        else:
            counted = generation.new.copy()
            solver = int(outcomes.solved.argmax()) + 1 if outcomes.solved.any() else None
            if solver and not self.plan.keep_going:  # what came after it is not counted
                counted[newcomers[solver:]] = False
                outcomes, newcomers = outcomes.take(slice(solver)), newcomers[:solver]
            standing = by_one_trial(before, generation, generation.outcomes.solved, counted)

        self.between_generations = False
        record.noisy |= isinstance(outcomes, ByChance)
        record.add(outcomes.behaviors, spent, standing, solver)
        mean = float(generation.outcomes.objectives.sum()) / len(generation.keys)
        record.history[-1] |= {"mean_objective": mean} | self.evolver.summary()
        individuals = [generation.individuals[generation.keys[p]] for p in newcomers.tolist()]
        self.repertoire.offer(individuals, generation.seeds, outcomes)
        if standing.champion is not before.champion and runs_users_code(task.name):
            self.witnesses.note(generation, standing.champion)

    def _finish(self) -> None:
        record = self.record
        record.figures = self.task.measure(record.result(self.task, self.plan).champion)
        record.figures = record.figures | self.scorer.figures() | self._repertoire_figures()
        record.remarks += self.evolver.remarks(record.history)
        record.done = True

    def _repertoire_figures(self) -> dict[str, float]:
        figures = self.repertoire.figures()
        if self.record.noisy:
            figures.pop("qd_score", None)  # it would add up each cell's luckiest trial
        return figures

    def result(self) -> Result:
        """What has been found so far, after at least one generation."""
        task, parts, held = self.task, list(self.record.behaviors), self.repertoire
        members, seeds, rows = list(held.members), held.seeds.copy(), held.rows.copy()
        archive = self.scorer.archive.copy()
        fetchers: dict[str, Callable[[], object]] = {
            "archive": lambda: archive,
            "behaviors": lambda: np.concatenate(parts),
            "repertoire": lambda: _elites(task, members, seeds, rows),
        }
        return self.record.result(task, self.plan).fetching(lambda name: fetchers[name]())

    def state(self) -> Data:
        members = self.evolver.pack(self.repertoire.members)
        return {
            "evolver": self.evolver.state(),
            "scorer": self.scorer.state(),
            "record": self.record.state(),
            "repertoire": self.repertoire.state() | {"members": members},
            "witnesses": self.witnesses.state(self.evolver),
            **self.elites.state(),
        }

    def restore(self, state: Data) -> None:
        self.evolver.restore(state["evolver"])
        self.scorer.restore(state["scorer"])
        self.record = Record.restored(state["record"], self.task, self.plan)
        self.record.noisy |= bool(self.task.noisy)
        self.elites.restore(state)
        if saved := state["repertoire"]:
            self.repertoire.restore(saved, self.evolver.unpack(self.task, saved["members"]))
        if state["witnesses"] and runs_users_code(self.task.name):
            self.witnesses.restore(state["witnesses"], self.task, self.evolver)


def _elites(
    task: BaseTask, members: Sequence[Individual], seeds: np.ndarray, rows: np.ndarray
) -> list[Elite]:
    order = np.argsort(-rows[:, -1], kind="stable").tolist()
    return [
        Elite(handed_out(task, members[i]), rows[i, :-1], float(rows[i, -1]), int(seeds[i]))
        for i in order
    ]
