"""What a run has seen: a generation with its outcomes, the champion, and the run's record.

Checkpoints store `Champion` and `Record` under their field names, so those names must not change.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.engine.plan import Plan
from neat_novelty.evolvers import evolver_class
from neat_novelty.method import Outcomes
from neat_novelty.networks.network import Network
from neat_novelty.result import AnyIndividual, Display, Individual, Result
from neat_novelty.scoring.repertoire import GRID_FIGURES, GRID_SUMS
from neat_novelty.task import BaseTask, NetworkShape

_MOST_NUMBERS = 500_000  # a record's sample of behaviours holds about this many numbers at most


@dataclass(frozen=True)
class Champion:
    """A Champion is the best individual so far. Fitness plays no part in choosing it."""

    individual: Individual
    seed: int  # the seed of the trial that made it champion
    objective: float
    solved: bool
    viable: bool = True  # false while nobody has met a method's minimal criterion
    measured: bool = False  # whether `objective` is a mean over retrials
    after_solver: int = 0  # how many of its generation were evaluated after the first solver

    @property
    def tier(self) -> tuple[bool, bool]:
        """Return the start of the rank. A higher tier always wins, whatever the objectives."""
        return self.viable, self.solved

    @property
    def rank(self) -> tuple[bool, bool, bool, float]:
        """Return a sort key, which is larger for a better champion."""
        return self.viable, self.solved, self.measured, self.objective

    def with_mean(self, objective: float) -> "Champion":
        """Return a copy whose objective is a mean of retrials."""
        # With noise, the generation's first solver may only have been lucky. So the evaluations
        # after that solver count toward the cost of the solution too.
        return replace(self, objective=objective, measured=True, after_solver=0)

    def state(self) -> Data:
        """Return every field by name, in a form that a checkpoint can hold."""
        return vars(self) | {"individual": self.individual.to_data()}

    @classmethod
    def from_state(cls, state: Data, task: BaseTask, plan: Plan) -> "Champion":
        individual = evolver_class(plan.encoding).from_data(task, state["individual"])
        return replace(cls(**state), individual=individual)


@dataclass(frozen=True)
class Generation:
    """A Generation holds individuals and their outcomes. Its arrays have one entry for each."""

    keys: list[int]
    individuals: Sequence[Individual]
    outcomes: Outcomes
    is_whole: bool  # false if the budget cut it short
    seed: int  # the seed that all the generation's trials used
    evaluated: np.ndarray  # false for an elite that kept its earlier outcome
    is_newcomer: np.ndarray  # false for an elite that was scored before
    eligible: np.ndarray  # whether it may be the champion, or enter the repertoire
    wins: np.ndarray  # whether its trial counts as solving the task
    needs_viable: bool  # whether the method has a minimal criterion
    examined: bool = False  # whether `wins` come from the task's `examine`, after all the trials

    def ranked(self) -> list[int]:
        """Return the indices of the eligible individuals, with the highest objective first."""
        order = np.argsort(-self.outcomes.objectives, kind="stable")
        return order[self.eligible[order]].tolist()  # drop the indices that are not eligible

    def best(self) -> int | None:
        """Return the index of the best solver, or else of the highest objective, or else None."""
        candidates = (self.eligible & self.wins).nonzero()[0]  # the indices where both are true
        if not len(candidates):
            candidates = self.eligible.nonzero()[0]
        if not len(candidates):
            return None
        objectives = self.outcomes.objectives[candidates]
        return int(candidates[objectives.argmax()])

    def as_champion(self, index: int) -> Champion:
        """Return the individual at this index, with its outcome, as a Champion."""
        solved = bool(self.wins[index])
        return Champion(
            self.individuals[index],
            self.seed,
            float(self.outcomes.objectives[index]),
            solved,
            viable=bool(self.outcomes.viable[index]) or not self.needs_viable,
            after_solver=int(self._after_first_solver().sum()) if solved else 0,
        )

    def _after_first_solver(self) -> np.ndarray:
        """Return which individuals were evaluated after the first solver."""
        if self.examined:  # a solver is then found only after all the trials
            return np.zeros_like(self.evaluated)
        is_solver = self.wins & self.evaluated
        # For example, is_solver = 0 1 0 1 has the running sum 0 1 1 2, which gives 0 0 1 1.
        follows_solver = is_solver.cumsum() > is_solver
        return self.evaluated & follows_solver

    def up_to_first_solver(self) -> "Generation":
        """Return the generation as if its evaluations had stopped at the first solver."""
        if not np.count_nonzero(self.wins):
            return self
        counted = ~self._after_first_solver()
        return replace(self, evaluated=self.evaluated & counted, eligible=self.eligible & counted)

    def without(self, index: int) -> "Generation":
        """Return the generation as if the trial of the individual at this index had failed."""
        others = np.arange(len(self.keys)) != index
        objectives = np.where(others, self.outcomes.objectives, -np.inf)
        outcomes = self.outcomes._replace(objectives=objectives)
        return replace(self, outcomes=outcomes, eligible=self.eligible & others)


@dataclass
class Record:
    """A Record holds the counts, the champion and the history of a whole run."""

    used: int = 0  # evaluations so far
    retrials: int = 0  # how many of those evaluations were extra trials of an individual
    solved_at: int | None = None  # the number of the evaluation that first solved the task
    solved_in: int | None = None  # the number of the generation that first solved the task
    champion: Champion | None = None
    noisy: bool = False  # the task says so, or an individual has had two different outcomes
    bare: bool = False  # whether the task gives only an objective, which `behaviors` then holds
    examined: list[int] = field(default_factory=list)  # keys that took the task's `examine` test
    rounding: list[float] = field(default_factory=list)  # tolerances for comparing two outcomes
    figures: dict[str, float] = field(default_factory=dict)
    history: list[Data] = field(default_factory=list)  # an entry for each generation
    behaviors: list[np.ndarray] = field(default_factory=list)  # an even sample, in blocks of rows
    seen: int = 0  # how many behaviours there have been
    stride: int = 1  # one behaviour in this many is kept
    seconds: float = 0.0
    note: str = ""  # why the population died, which ends a run
    remarks: list[str] = field(default_factory=list)  # warnings for the user
    probed: list[Data] = field(default_factory=list)  # a study's measurements
    done: bool = False

    def remark(self, *texts: str) -> None:
        """Add remarks for the user. Skip any that are already there, such as after a resume."""
        self.remarks += [text for text in texts if text not in self.remarks]

    def count_retrials(self, count: int) -> None:
        self.used += count
        self.retrials += count

    def mark_noisy(self, remark: str) -> None:
        """Record that outcomes vary, and drop the grid's figures, which came from lucky trials."""
        self.noisy = True
        self.remark(remark)
        dropped = {*GRID_FIGURES, *GRID_SUMS}
        history = []  # make new entries, because earlier Results still refer to the old entries
        for entry in self.history:
            history.append({name: entry[name] for name in entry if name not in dropped})
        self.history = history

    def add_behaviors(self, behaviors: np.ndarray) -> None:
        """Add to the sample of behaviours, and halve the sample whenever it grows too large."""
        # Counting over the whole run, we keep behaviours 0, stride, 2 * stride and so on. With 10
        # seen and a stride of 4, the next to keep is number 12, which is row -10 % 4 = 2 here.
        first_kept = -self.seen % self.stride
        self.behaviors.append(behaviors[first_kept :: self.stride].copy())
        self.seen += len(behaviors)
        while (self.seen // self.stride) * behaviors.shape[1] > _MOST_NUMBERS:
            self.behaviors = [np.concatenate(self.behaviors)[::2].copy()]
            self.stride *= 2

    def set_champion(self, champion: Champion | None) -> None:
        """Record the champion. The task counts as solved only while the champion solves it."""
        self.champion = champion
        if champion and self.history:
            latest = {"evaluations": self.used, "objective": champion.objective}
            # Make a new last entry, because earlier Results still refer to the old entry.
            self.history[-1] = self.history[-1] | latest
        if not champion or not champion.solved:
            self.solved_at = None
            self.solved_in = None
        elif self.solved_at is None:
            self.solved_at = self.used - champion.after_solver
            self.solved_in = len(self.history)

    def result(self, task: BaseTask, plan: Plan, figures: Data, display: Display) -> Result:
        """Return the run's result, with an empty archive, repertoire and array of behaviours.

        The caller supplies those large fields through `Result.with_lazy_fields`.
        """
        assert self.champion
        return Result(
            task=plan.task,
            method=plan.method,
            encoding=plan.encoding,
            seed=plan.seed,
            solved=self.solved_at is not None,
            evaluations=self.solved_at or self.used,
            objective=self.champion.objective,
            used=self.used,
            generations=len(self.history),
            solved_in=self.solved_in,
            seconds=self.seconds,
            note=self.note,
            champion=copy_for_user(task, self.champion.individual),
            champion_seed=self.champion.seed,
            figures=figures,
            archive=np.empty((0, 0)),
            behaviors=np.empty((0, 0)),
            stride=self.stride,
            history=list(self.history),
            noisy=self.noisy,
            bare=self.bare,
            remarks=list(self.remarks),
            probed=list(self.probed),
            display=display,
        )

    def state(self) -> Data:
        """Return every field by name, in a form that a checkpoint can hold."""
        return vars(self) | {
            "champion": self.champion.state() if self.champion else None,
            "behaviors": [np.concatenate(self.behaviors)] if self.behaviors else [],
            "history": list(self.history),
        }

    @classmethod
    def from_state(cls, state: Data, task: BaseTask, plan: Plan) -> "Record":
        record = cls(**state)
        if state.get("champion"):
            record.champion = Champion.from_state(state["champion"], task, plan)
        if task.noisy:
            record.noisy = True
        return record


def copy_for_user(task: BaseTask, individual: Individual) -> AnyIndividual:
    """Return a copy that the user may change. A network gets the task's input and output names."""
    copy = individual.copy()
    if isinstance(copy, Network) and isinstance(task.shape, NetworkShape):
        copy.names = task.shape.names
    return cast(AnyIndividual, copy)
