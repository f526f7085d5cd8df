"""The engine, which `search` and `Evolution` drive by ask and tell.

It joins three parts. The evolver breeds individuals, the scorer turns their outcomes into fitness,
and the repertoire keeps the best individual for each kind of behaviour.
"""

from collections.abc import Sequence
from itertools import cycle, islice, repeat

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.engine.map_elites import breed_from_repertoire
from neat_novelty.engine.outcomes import (
    describe_difference,
    join_outcomes,
    rounding_tolerances,
    succeeded,
    task_location,
)
from neat_novelty.engine.plan import Plan
from neat_novelty.engine.record import Champion, Generation, Record, copy_for_user
from neat_novelty.errors import TaskError
from neat_novelty.evolvers import Evolver, Keyed, PopulationDied, evolver_class, take_individuals
from neat_novelty.method import Outcomes
from neat_novelty.result import Display, Elite, Individual, Result
from neat_novelty.scoring.choice import find_method, make_scorer, needs_behaviors, score
from neat_novelty.scoring.repertoire import GRID_FIGURES, RepertoireSettings, make_repertoire
from neat_novelty.task import BaseTask

_SEEDS_PER_RUN = 2**30  # each run seeds its trials from a block of this many numbers


class Engine:
    """An Engine runs a generation in three calls: `ask`, `make_generation` and `tell`.

    Only `tell` changes anything, so after an error before `tell`, the generation can be run again.
    An elite is an individual that survives from one generation to the next. The rest are newcomers.
    """

    def __init__(self, task: BaseTask, plan: Plan) -> None:
        self.task = task
        self.plan = plan
        self.method = find_method(task, plan.method)
        # Derive two more seeds. The 1 keeps them unrelated to the evolver's use of `plan.seed`.
        seeds = np.random.SeedSequence([plan.seed, 1])
        self._scorer_seed, seed_block = seeds.generate_state(2).tolist()
        self._first_seed = seed_block * _SEEDS_PER_RUN
        self.evolver = self._new_evolver(plan.seed)
        self.scorer = make_scorer(task, plan.method, plan.config, self._scorer_seed)
        self._needs_behaviors = needs_behaviors(self.method, plan.config)
        self.reset_repertoire()
        self.record = Record(noisy=bool(task.noisy))
        self._population: Keyed[Individual] | None = None

        # The previous generation's outcomes are kept, so that elites need no second evaluation.
        self._previous: Outcomes | None = None
        self._row_by_key: dict[int, int] = {}

    def ask(self) -> Keyed[Individual]:
        """Return the current generation's individuals by key. They are the same until `tell`."""
        if self._population is None:
            self._population = Keyed.of(self.evolver.ask())
        return self._population

    def newcomers(self) -> np.ndarray:
        """Return the indices of the individuals that have no outcome from the last generation."""
        return (self._previous_rows() < 0).nonzero()[0]  # the indices where the test is true

    def _previous_rows(self) -> np.ndarray:
        """Return each individual's row in the previous outcomes, or -1 if it has none."""
        keys = self.ask().key_list
        # This is a faster form of np.array([self._row_by_key.get(key, -1) for key in keys]).
        rows = map(self._row_by_key.get, keys, repeat(-1))
        return np.fromiter(rows, np.int64, len(keys))

    def make_generation(self, indices: np.ndarray, outcomes: Outcomes) -> Generation:
        """Pair each individual with its outcome.

        `outcomes` belong to the individuals at `indices`. Elites keep their earlier outcomes.
        """
        # A failed trial has no behaviour anyway, so only a successful trial can show this mistake.
        if self._needs_behaviors and not outcomes.behaviors.size and succeeded(outcomes).any():
            raise TaskError(
                f"{task_location(self.task)}{self.method.name} needs to know what each individual "
                "did. Give Outcome(behavior, objective) in place of the bare objective, or use the "
                "method 'objective'."
            )

        # Make a table of the previous generation's outcomes, followed by the new outcomes.
        # `rows` holds each individual's row in that table, or -1 if it has no outcome.
        table = outcomes
        if self._previous:
            table = join_outcomes(self.task, [self._previous, outcomes])
        first_new_row = len(table.objectives) - len(indices)
        previous_rows = self._previous_rows()
        rows = previous_rows.copy()
        rows[indices] = np.arange(first_new_row, len(table.objectives))

        # If the budget has cut the generation short, leave out the individuals with no outcome.
        keys = self.ask().key_list
        individuals = self.ask().individuals
        with_outcome = (rows >= 0).nonzero()[0]  # the indices where the test is true
        is_whole = len(with_outcome) == len(keys)
        if not is_whole:
            keys = [keys[index] for index in with_outcome]
            individuals = take_individuals(individuals, with_outcome)
            rows = rows[with_outcome]
            previous_rows = previous_rows[with_outcome]
        outcomes = table.take(rows)

        # Once anyone has met the method's minimal criterion, only viable individuals can lead.
        champion = self.record.champion
        viable_champion = champion and champion.viable
        only_viable = self.method.needs_viable and (viable_champion or outcomes.viable.any())
        return Generation(
            keys,
            individuals,
            outcomes,
            is_whole,
            seed=self.next_seed,
            evaluated=rows >= first_new_row,
            is_newcomer=previous_rows < 0,
            eligible=outcomes.viable if only_viable else succeeded(outcomes),
            wins=self.wins(outcomes),
            needs_viable=self.method.needs_viable,
        )

    def tell(self, generation: Generation, champion: Champion | None, last: bool = False) -> None:
        """Score a generation, record it, and breed the next.

        Args:
            generation: From `make_generation`. If the budget cut it short, it is only recorded.
            champion: The run's champion, counting this generation.
            last: Whether the budget ends here, so that nothing need be bred.
        """
        record = self.record
        outcomes = generation.outcomes
        successful = succeeded(outcomes).nonzero()[0]  # the indices of trials that did not fail

        # Outcomes that are computed in batches may vary by rounding. Estimate by how much, from the
        # first generation with a successful trial. An `Evolution`'s loop may use batches too.
        in_batches = self.task.takes_batches or self.plan.evolution is not None
        if in_batches and len(successful) and not record.rounding:
            record.rounding = rounding_tolerances(outcomes)

        # If the task gives no behaviours, use the objectives as a one-column table of behaviours.
        objective_only = not outcomes.behaviors.size
        if objective_only:
            outcomes = outcomes._replace(behaviors=outcomes.objectives[:, np.newaxis])

        # Score a whole generation, and remember its outcomes for the elites.
        fitness = np.full(len(generation.keys), -np.inf)
        scorer_summary = {}
        if generation.is_whole and len(successful):
            is_newcomer = generation.is_newcomer[successful]
            fitness[successful] = score(self.scorer, outcomes.take(successful), is_newcomer)
            scorer_summary = self.scorer.summary()
            self._previous = generation.outcomes
            self._row_by_key = {key: row for row, key in enumerate(generation.keys)}

        # Record the new trials.
        record.used += int(np.count_nonzero(generation.evaluated))
        new_trials = successful[generation.evaluated[successful]]  # both successful and evaluated
        if len(new_trials):
            record.bare = objective_only
            record.add_behaviors(outcomes.behaviors.take(new_trials, axis=0))

        # When the first viable champion appears, every member of the repertoire is unviable.
        if record.champion and champion and champion.viable and not record.champion.viable:
            self.reset_repertoire()

        # Offer the new trials to the repertoire.
        offered = (generation.evaluated & generation.eligible).nonzero()[0]
        if len(offered) and not objective_only:
            seeds = [generation.seed] * len(offered)
            individuals = take_individuals(generation.individuals, offered)
            self.repertoire.offer(individuals, seeds, outcomes.take(offered))

        # Add the generation to the history.
        if champion:
            entry = {"evaluations": record.used, "objective": champion.objective}
            if len(successful):
                total = float(outcomes.objectives[successful].sum())
                entry["mean_objective"] = total / len(successful)
            entry |= self.evolver.summary() | scorer_summary
            if not record.noisy:  # with noise, the repertoire's figures would only measure luck
                entry |= self.repertoire.figures()
            record.history.append(entry)
        record.set_champion(champion)

        # A noisy search evaluates its elites again. An `Evolution` always evaluates everyone.
        if record.noisy and self.plan.evolution is None:
            self.forget_outcomes()
        if not last and not self.stops_at(champion):
            self._breed(fitness)

    def _breed(self, fitness: np.ndarray) -> None:
        """Make the next generation. If every trial failed, the same generation is run again."""
        seed = self.next_seed - self.record.retrials  # retrials must not affect what is bred
        start_left = self.start_left(len(fitness))
        self._population = None
        if self.record.champion is None:  # every trial so far has failed, so begin again
            self.evolver = self._new_evolver(seed)
        elif start_left > 0:
            self._adopt_start(self.evolver, start_left)
        elif self.method.from_repertoire and self.repertoire.members:
            breed_from_repertoire(self.evolver, self.repertoire, len(fitness), seed)
        elif fitness[fitness.argmax()] > -np.inf:  # someone may breed; argmax is quicker than max
            try:
                self.evolver.tell(fitness)
            except PopulationDied as error:
                self.record.note = str(error)

    def _new_evolver(self, seed: int) -> Evolver:
        evolver = evolver_class(self.plan.encoding)(self.task, self.plan.config, seed)
        if self.plan.start:
            self._adopt_start(evolver, len(self.plan.start))
        return evolver

    def start_left(self, generation_size: int) -> int:
        """Return how many of the user's `start` individuals are still to be run.

        Once they have all been run, the count is 0 or negative.
        """
        return len(self.plan.start) - len(self.record.history) * generation_size

    def _adopt_start(self, evolver: Evolver, start_left: int) -> None:
        """Give the evolver a generation of the user's `start` individuals, filled up with mutants.

        A long `start` is cut into generations, which are run from the back of the list to the
        front. The individuals at the front are run last, so they are the ones that breed.
        """
        size = len(evolver.ask())
        # Find where the last remaining piece begins. With 250 left and a size of 100, that is 200.
        first = (start_left - 1) // size * size
        saved = self.plan.start[first : first + size]
        individuals = [evolver.imported(evolver.from_data(self.task, data)) for data in saved]
        # The individuals take turns to fill the empty places. A lone parent makes a mutant.
        parents = [(parent,) for parent in islice(cycle(individuals), size - len(individuals))]
        if parents:
            individuals += evolver.children(parents)
        evolver.adopt(individuals)

    def reset_repertoire(self) -> None:
        """Begin a new, empty repertoire."""
        self.repertoire = make_repertoire(self.task, RepertoireSettings.read(self.plan.config))

    @property
    def next_seed(self) -> int:
        """Return the seed of the next trial. Every trial of one generation uses the same seed."""
        return self._first_seed + self.record.used

    def forget_outcomes(self) -> None:
        """Forget the elites' outcomes, so that they count as newcomers."""
        self._row_by_key = {}

    def wins(self, outcomes: Outcomes) -> np.ndarray:
        """Return which of these trials count as solving the task."""
        if self.method.needs_viable:
            return outcomes.solved & outcomes.viable
        return outcomes.solved

    def stops_at(self, champion: Champion | None) -> bool:
        """Return whether this champion is a solution that ends the run."""
        return champion is not None and champion.solved and not self.plan.keep_going

    def difference(self, before: Outcomes, now: Outcomes) -> str:
        """Describe how outcomes from two batches differ by more than rounding, or return ""."""
        return describe_difference(before, now, self.record.rounding)

    def elites_changed(self, generation: Generation) -> bool:
        """Return whether any elite's outcome differs from its outcome in the last generation."""
        if generation.is_newcomer.all() or self._previous is None:
            return False
        is_elite = ~generation.is_newcomer
        before = self._previous.take(self._previous_rows()[is_elite])
        now = generation.outcomes.take(is_elite)
        # Skip elites whose earlier trial is marked as failed. An `Evolution` also uses that mark
        # for an individual that it did not run, so the mark is no real outcome to compare with.
        was_scored = succeeded(before)
        return bool(self.difference(before.take(was_scored), now.take(was_scored)))

    def figures(self) -> dict[str, float]:
        """Return the scorer's figures, and the repertoire's from the latest generation."""
        latest = self.record.history[-1] if self.record.history else {}
        grid_figures = {name: latest[name] for name in GRID_FIGURES if name in latest}
        return self.scorer.figures() | grid_figures

    def result(self, display: Display) -> Result:
        """Return what has been found so far. There must be a champion."""
        # Take snapshots now. `fetch` builds a large field from them only if the user reads it.
        task = self.task
        archive = self.scorer.archive.copy()
        behaviors = list(self.record.behaviors)
        members = list(self.repertoire.members)
        repertoire_state = self.repertoire.state()

        def fetch(name: str) -> object:
            if name == "archive":
                return archive
            if name == "behaviors":
                return np.concatenate(behaviors)
            return _list_elites(task, members, repertoire_state)

        figures = self.record.figures if self.record.done else self.figures()
        return self.record.result(task, self.plan, figures, display).with_lazy_fields(fetch)

    def state(self) -> Data:
        """Return all that `restore` needs to go on exactly from here."""
        members = self.evolver.pack(self.repertoire.members)
        return {
            "evolver": self.evolver.state(),
            "scorer": self.scorer.state(),
            "record": self.record.state(),
            "repertoire": self.repertoire.state() | {"members": members},
            "known": list(self._row_by_key),
            "last": self._previous,
        }

    def restore(self, state: Data) -> None:
        self.evolver.restore(state["evolver"])
        self.scorer = make_scorer(self.task, self.plan.method, self.plan.config, self._scorer_seed)
        self.scorer.restore(state["scorer"])
        self.record = Record.from_state(state["record"], self.task, self.plan)
        self.reset_repertoire()
        if state["repertoire"]:
            members = self.evolver.unpack(self.task, state["repertoire"]["members"])
            self.repertoire.restore(state["repertoire"], members)
        self._population = None
        self._previous = Outcomes(*state["last"]) if state["last"] else None
        self._row_by_key = {key: row for row, key in enumerate(state["known"])}


def _list_elites(task: BaseTask, members: Sequence[Individual], state: Data) -> list[Elite]:
    """Return a repertoire's members as Elites, best first. `state` is the repertoire's state."""
    # Each row holds a member's behaviour, and then its objective.
    behaviors = state["rows"][:, :-1]
    objectives = state["rows"][:, -1]
    elites = []
    for index in np.argsort(-objectives, kind="stable").tolist():
        individual = copy_for_user(task, members[index])
        seed = int(state["seeds"][index])
        elites.append(Elite(individual, behaviors[index], float(objectives[index]), seed))
    return elites
