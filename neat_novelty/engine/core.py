"""Ask and tell, over an evolver, a scorer and a repertoire. `search` and `Evolution` drive this."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import count, cycle, islice, repeat

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.engine.outcomes import difference, join, rounding_of, succeeded, task_line
from neat_novelty.engine.plan import Plan
from neat_novelty.engine.record import Champion, Generation, Record, copy_for_user
from neat_novelty.errors import TaskError
from neat_novelty.evolvers import Evolver, Keyed, PopulationDied, evolver_class, picked
from neat_novelty.method import Outcomes
from neat_novelty.result import Display, Elite, Individual, Result
from neat_novelty.scoring.choice import find_method, make_scorer, needs_behaviors, score
from neat_novelty.scoring.repertoire import (
    GRID_FIGURES,
    Repertoire,
    RepertoireSettings,
    make_repertoire,
)
from neat_novelty.task import BaseTask

SEEDS = 1 << 30  # how many a run has for its trials, counted from `first_seed`


class Engine:
    """A generation takes three calls: `ask`, `complete` with the outcomes, and `tell`.

    Only `tell` changes anything, so a generation that fails before it can be tried again.
    """

    def __init__(self, task: BaseTask, plan: Plan) -> None:
        self.task, self.plan, self.method = task, plan, find_method(task, plan.method)
        self._scorer_seed, noise = np.random.SeedSequence([plan.seed, 1]).generate_state(2).tolist()
        self.first_seed = noise * SEEDS
        self.evolver = self._new_evolver(plan.seed)
        self.scorer = make_scorer(task, plan.method, plan.config, self._scorer_seed)
        self._needs_behaviors = needs_behaviors(self.method, plan.config)
        self.repertoire = self.new_repertoire()
        self.record = Record(noisy=bool(task.noisy))
        self._population: Keyed[Individual] | None = None
        self._last: Outcomes | None = None  # those of the generation before
        self._rows: dict[int, int] = {}  # an individual's key -> its row there

    def _new_evolver(self, seed: int) -> Evolver:
        evolver = evolver_class(self.plan.encoding)(self.task, self.plan.config, seed)
        if self.plan.start:
            self._adopt_starts(evolver, 0)
        return evolver

    def _adopt_starts(self, evolver: Evolver, told: int) -> None:
        """A generation of the individuals to start from, with their mutants in any spare places.

        If they fill several generations, the first of them come last, and so are the ones to breed.
        """
        size = len(evolver.ask())
        first = (len(self.plan.start) - 1 - told) // size * size
        saved = self.plan.start[first : first + size]
        starts = [evolver.imported(evolver.from_data(self.task, data)) for data in saved]
        parents = [(parent,) for parent in islice(cycle(starts), size - len(starts))]
        evolver.adopt([*starts, *(evolver.children(parents) if parents else ())])

    def new_repertoire(self) -> Repertoire:
        return make_repertoire(self.task, RepertoireSettings.read(self.plan.config))

    def ask(self) -> Keyed[Individual]:
        """The whole generation by key, the same until `tell`."""
        if self._population is None:
            self._population = Keyed.of(self.evolver.ask())
        return self._population

    def newcomers(self) -> np.ndarray:
        """The indices of those whose outcomes are not remembered from the generation before."""
        return (self._old_rows() < 0).nonzero()[0]

    def _old_rows(self) -> np.ndarray:
        """Return each individual's row in the last generation's outcomes, or -1 if it has none."""
        keys = self.ask().key_list
        return np.fromiter(map(self._rows.get, keys, repeat(-1)), np.int64, len(keys))

    @property
    def next_seed(self) -> int:
        """That of the trial which the whole of this generation faces."""
        return self.first_seed + self.record.used

    def forget_outcomes(self) -> None:
        """Elites then count as newcomers."""
        self._rows = {}

    def complete(self, indices: np.ndarray, outcomes: Outcomes) -> Generation:
        """The generation, from the outcomes at these `indices` and the remembered rest."""
        if self._needs_behaviors and not outcomes.behaviors.size and succeeded(outcomes).any():
            raise TaskError(
                f"{task_line(self.task)}{self.method.name} needs to know what each individual did. "
                "Give Outcome(behavior, objective) in place of the bare objective, or use the "
                "method 'objective'."
            )
        # Put the new outcomes below the last generation's, and look up each individual's row.
        both = outcomes if self._last is None else join(self.task, [self._last, outcomes])
        first_tried = len(both.objectives) - len(indices)
        population = self.ask()
        old_rows = self._old_rows()
        rows = old_rows.copy()
        rows[indices] = np.arange(first_tried, len(both.objectives))
        known = (rows >= 0).nonzero()[0]
        keys, individuals = population.key_list, population.individuals
        if len(known) < len(keys):  # the budget has cut the generation short
            keys = [keys[index] for index in known]
            individuals = picked(individuals, known)
            rows, old_rows = rows[known], old_rows[known]
        outcomes, champion = both.take(rows), self.record.champion
        only_viable = self.method.needs_viable and (
            outcomes.viable.any() or (champion and champion.viable)
        )
        return Generation(
            keys,
            individuals,
            outcomes,
            seed=self.next_seed,
            tried=rows >= first_tried,
            new=old_rows < 0,
            eligible=outcomes.viable if only_viable else succeeded(outcomes),
            wins=self.wins(outcomes),
            needs_viable=self.method.needs_viable,
        )

    def wins(self, outcomes: Outcomes) -> np.ndarray:
        """Return which of these trials count as solving the task."""
        return outcomes.solved & outcomes.viable if self.method.needs_viable else outcomes.solved

    def stops_at(self, champion: Champion | None) -> bool:
        """Return whether this champion is a solution that ends the run."""
        return bool(champion and champion.solved and not self.plan.keep_going)

    def difference(self, before: Outcomes, now: Outcomes) -> str:
        """Return how outcomes from two batches differ, by more than rounding, or ""."""
        return difference(before, now, self.record.rounding)

    def elites_changed(self, generation: Generation) -> bool:
        """Whether any elite now has another outcome than in the generation before."""
        if generation.new.all() or not self._last:
            return False
        before = self._last.take(self._old_rows()[~generation.new])
        now = generation.outcomes.take(~generation.new)
        scored = succeeded(before)  # the others may have given their places to a leader
        return bool(self.difference(before.take(scored), now.take(scored)))

    def tell(self, generation: Generation, champion: Champion | None, last: bool = False) -> None:
        """Score a generation, record it, and breed the next.

        Args:
            generation: From `complete`. One that the budget cut short is only recorded.
            champion: The run's, now.
            last: Whether the budget ends here, so that nothing need be bred.
        """
        outcomes = generation.outcomes
        worked = succeeded(outcomes).nonzero()[0]
        in_batches = self.task.takes_batches or self.plan.evolution is not None
        if in_batches and len(worked) and not self.record.rounding:
            self.record.rounding = rounding_of(outcomes)
        if bare := not outcomes.behaviors.size:  # the objective is then all that one did
            outcomes = Outcomes(outcomes.objectives[:, None], *outcomes[1:])
        fitness, summary = np.full(len(generation.keys), -np.inf), {}
        if len(generation.keys) == len(self.ask()) and len(worked):
            fitness[worked] = score(self.scorer, outcomes.take(worked), generation.new[worked])
            summary = self.scorer.summary()
            self._last = generation.outcomes
            self._rows = dict(zip(generation.keys, count()))

        record = self.record
        record.used += int(np.count_nonzero(generation.tried))
        if record.champion and champion and champion.viable > record.champion.viable:
            self.repertoire = self.new_repertoire()  # none of its members was viable
        shown = worked[generation.tried[worked]]
        if len(shown):
            record.bare = bare
            record.add_behaviors(outcomes.behaviors.take(shown, axis=0))
        offered = (generation.tried & generation.eligible).nonzero()[0]
        if not bare and len(offered):
            seeds = [generation.seed] * len(offered)
            individuals = picked(generation.individuals, offered)
            self.repertoire.offer(individuals, seeds, outcomes.take(offered))
        if champion:
            entry = {"evaluations": record.used, "objective": champion.objective}
            if len(worked):
                entry["mean_objective"] = float(outcomes.objectives[worked].sum()) / len(worked)
            # In a noisy task each member is its cell's luckiest trial, which measures nothing.
            grid = {} if record.noisy else self.repertoire.figures()
            record.history.append(entry | self.evolver.summary() | summary | grid)
        record.crown(champion)
        if record.noisy and self.plan.evolution is None:  # a user's own loop tries everyone anyway
            self.forget_outcomes()

        if not (last or self.stops_at(champion)):
            self._breed(fitness)

    def _breed(self, fitness: np.ndarray) -> None:
        """If every trial failed there are no parents, and the same generation is tried again."""
        seed = self.next_seed - self.record.retrials  # so that repeats do not change the course
        self._population = None
        if self.record.champion is None:  # nothing has ever worked, so nothing is worth keeping
            self.evolver = self._new_evolver(seed)
        elif (told := len(self.record.history) * len(fitness)) < len(self.plan.start):
            self._adopt_starts(self.evolver, told)
        elif self.method.from_repertoire and self.repertoire.members:
            breed_from(self.evolver, self.repertoire, len(fitness), seed)
        elif fitness[fitness.argmax()] > -np.inf:
            try:
                self.evolver.tell(fitness)
            except PopulationDied as error:
                self.record.note = str(error)

    def figures(self) -> dict[str, float]:
        last = self.record.history[-1] if self.record.history else {}
        return self.scorer.figures() | {name: last[name] for name in GRID_FIGURES if name in last}

    def result(self, display: Display) -> Result:
        """What has been found so far, once there is a champion."""
        task, record, parts = self.task, self.record, list(self.record.behaviors)
        archive = self.scorer.archive.copy()
        members, places = list(self.repertoire.members), self.repertoire.state()
        fetchers: dict[str, Callable[[], object]] = {
            "archive": lambda: archive,
            "behaviors": lambda: np.concatenate(parts),
            "repertoire": lambda: _as_elites(task, members, places),
        }
        figures = record.figures if record.done else self.figures()
        result = replace(record.result(task, self.plan), figures=figures, display=display)
        return result.fetching(lambda name: fetchers[name]())

    def state(self) -> Data:
        members = self.evolver.pack(self.repertoire.members)
        return {
            "evolver": self.evolver.state(),
            "scorer": self.scorer.state(),
            "record": self.record.state(),
            "repertoire": self.repertoire.state() | {"members": members},
            "known": list(self._rows),
            "last": self._last and list(self._last),
        }

    def restored(self, champion: Data) -> Champion:
        """Return the champion whose `state` this is."""
        return Champion.restored(champion, partial(self.evolver.from_data, self.task))

    def restore(self, state: Data) -> None:
        self.evolver.restore(state["evolver"])
        self.scorer = make_scorer(self.task, self.plan.method, self.plan.config, self._scorer_seed)
        self.scorer.restore(state["scorer"])
        self.record = Record.restored(state["record"], self.task, self.plan)
        self.repertoire = self.new_repertoire()
        if saved := state["repertoire"]:
            self.repertoire.restore(saved, self.evolver.unpack(self.task, saved["members"]))
        self._population, self._last = None, state["last"] and Outcomes(*state["last"])
        self._rows = dict(zip(state["known"], count()))


def breed_from(evolver: Evolver, repertoire: Repertoire, size: int, seed: int) -> None:
    """map-elites: a generation of mutants of members. Some are first crossed with a random one.

    A parent is the newest of a few random members, as gains are likeliest beside recent ones.
    """
    members, rng = repertoire.members, np.random.default_rng(seed)
    tournament, frontier, crossed = evolver.parentage
    tournament = min(tournament, max(8, len(members) // 10))  # or a few would win them all
    drawn = rng.integers(len(members), size=(size, tournament))
    newest = drawn[np.arange(size), repertoire.seeds[drawn].argmax(axis=1)]  # seeds only rise
    # Empty cells lie beside those that were filled last, whose members are listed last.
    explorers = int(frontier * size)
    newest[:explorers] = drawn[:explorers].max(axis=1)
    parents = [members[place] for place in newest.tolist()]
    mates = [members[i] for i in rng.integers(len(members), size=int(crossed * size)).tolist()]
    parents[: len(mates)] = evolver.children(list(zip(parents, mates)))
    evolver.adopt(evolver.children([(parent,) for parent in parents]))


def _as_elites(task: BaseTask, members: Sequence[Individual], places: Data) -> list[Elite]:
    """A repertoire's members with its `state`, as a result shows them: the best first."""
    rows, seeds = places["rows"], places["seeds"]
    return [
        Elite(copy_for_user(task, members[i]), rows[i, :-1], float(rows[i, -1]), int(seeds[i]))
        for i in np.argsort(-rows[:, -1], kind="stable").tolist()
    ]
