"""What evolution has seen: a generation, the champion, and the record of the whole run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import cast

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.engine.plan import Plan
from neat_novelty.evolvers import evolver_class
from neat_novelty.method import Outcomes
from neat_novelty.networks.network import Network
from neat_novelty.result import AnyIndividual, Individual, Result
from neat_novelty.scoring.repertoire import GRID_FIGURES, GRID_SUMS
from neat_novelty.task import BaseTask, NetworkShape

_MOST_NUMBERS = 500_000  # of behaviour; beyond that, every second one is dropped


@dataclass(frozen=True)
class Champion:
    """The best individual so far. Fitness plays no part in choosing it."""

    individual: Individual
    seed: int  # of the trial that chose it
    objective: float
    solved: bool
    viable: bool = True  # false while nobody has met a method's minimal criterion
    measured: bool = False  # whether `objective` is a mean over trials that did not choose it
    after_solver: int = 0  # how many of its generation were evaluated after the first solver

    @property
    def standing(self) -> tuple[bool, bool]:
        return self.viable, self.solved

    @property
    def rank(self) -> tuple[bool, bool, bool, float]:
        """A viable individual leads, then a solver, then a mean, and then a higher objective."""
        return *self.standing, self.measured, self.objective

    def with_mean(self, objective: float) -> "Champion":
        """Return it with a mean of retrials. Its generation's first solver may have been lucky."""
        return replace(self, objective=objective, measured=True, after_solver=0)

    def state(self) -> Data:
        return vars(self) | {"individual": self.individual.to_data()}

    @classmethod
    def restored(cls, state: Data, from_data: Callable[[Data], Individual]) -> "Champion":
        return replace(cls(**state), individual=from_data(state["individual"]))


def better(champion: Champion | None, rival: Champion | None) -> Champion | None:
    """A tie leaves the champion."""
    return max(filter(None, (champion, rival)), key=lambda one: one.rank, default=None)


@dataclass(frozen=True)
class Generation:
    """The individuals that have outcomes, in `ask`'s order. Each array has a place for each."""

    keys: list[int]
    individuals: Sequence[Individual]
    outcomes: Outcomes
    seed: int  # of the trial that they all faced
    tried: np.ndarray  # false for an elite that kept its earlier outcome
    new: np.ndarray  # false for an elite that was scored before
    eligible: np.ndarray  # whether it may be the champion, or enter the repertoire
    wins: np.ndarray  # whether its trial counts as solving the task
    needs_viable: bool  # whether the method has a minimal criterion
    examined: bool = False  # whether `wins` come from a further test, after all the trials

    def ranked(self) -> list[int]:
        """The places of the eligible, the highest objective first."""
        order = np.argsort(-self.outcomes.objectives, kind="stable")
        return order[self.eligible[order]].tolist()

    def best(self) -> int | None:
        """Return the index of the best solver, or else of the highest objective."""
        solvers = (self.eligible & self.wins).nonzero()[0]
        indices = solvers if len(solvers) else self.eligible.nonzero()[0]
        return int(indices[self.outcomes.objectives[indices].argmax()]) if len(indices) else None

    def champion(self, index: int) -> Champion:
        return Champion(
            self.individuals[index],
            self.seed,
            float(self.outcomes.objectives[index]),
            solved=bool(self.wins[index]),
            viable=bool(self.outcomes.viable[index]) or not self.needs_viable,
            after_solver=int(self._after_solver().sum()) if self.wins[index] else 0,
        )

    def _after_solver(self) -> np.ndarray:
        """Return which were evaluated after the first solver."""
        solvers = self.wins & self.tried & (not self.examined)
        return self.tried & (solvers.cumsum() > solvers)

    def up_to_solver(self) -> "Generation":
        """Return it as if the evaluations had stopped at the first solver."""
        if not np.count_nonzero(self.wins):
            return self
        counted = ~self._after_solver()
        return replace(self, tried=self.tried & counted, eligible=self.eligible & counted)

    def without(self, index: int) -> "Generation":
        """Return it as if that individual's trial had failed."""
        others = np.arange(len(self.keys)) != index
        objectives = np.where(others, self.outcomes.objectives, -np.inf)
        outcomes = self.outcomes._replace(objectives=objectives)
        return replace(self, outcomes=outcomes, eligible=self.eligible & others)


@dataclass
class Record:
    used: int = 0  # evaluations
    retrials: int = 0  # those of `used` that were not an individual's first in its generation
    solved_at: int | None = None  # the first solver's evaluation
    solved_in: int | None = None  # and its generation
    champion: Champion | None = None
    noisy: bool = False  # the task says so, or an individual has had two different outcomes
    bare: bool = False  # whether the task gives only an objective, which `behaviors` then holds
    examined: list[int] = field(default_factory=list)  # keys that took the task's own test
    rounding: list[float] = field(default_factory=list)  # by which two outcomes may differ
    figures: dict[str, float] = field(default_factory=dict)
    history: list[Data] = field(default_factory=list)
    behaviors: list[np.ndarray] = field(default_factory=list)
    seen: int = 0  # behaviours, of which every `stride`-th is kept
    stride: int = 1
    seconds: float = 0.0
    note: str = ""  # why the population died, which ends a run
    remarks: list[str] = field(default_factory=list)
    probed: list[Data] = field(default_factory=list)  # a study's measurements
    done: bool = False

    def remark(self, *texts: str) -> None:
        """Each is kept once, as a run may be resumed many times under the same change."""
        self.remarks += [text for text in texts if text not in self.remarks]

    def count_retrials(self, count: int) -> None:
        self.used += count
        self.retrials += count

    def mark_noisy(self, remark: str) -> None:
        """Record that outcomes vary, and drop the grid's figures, which came from lucky trials."""
        self.noisy = True
        self.remark(remark)
        lucky = {*GRID_FIGURES, *GRID_SUMS}
        self.history = [{k: v for k, v in row.items() if k not in lucky} for row in self.history]

    def add_behaviors(self, behaviors: np.ndarray) -> None:
        self.behaviors.append(behaviors[-self.seen % self.stride :: self.stride].copy())
        self.seen += len(behaviors)
        while self.seen // self.stride * behaviors.shape[1] > _MOST_NUMBERS:
            self.behaviors = [np.concatenate(self.behaviors)[::2].copy()]
            self.stride *= 2

    def crown(self, champion: Champion | None) -> None:
        """Make it the champion. The task is solved for as long as the champion solves it."""
        self.champion = champion
        if champion and self.history:
            latest = {"evaluations": self.used, "objective": champion.objective}
            self.history[-1] = self.history[-1] | latest
        if not (champion and champion.solved):
            self.solved_at = self.solved_in = None
        elif self.solved_at is None:
            self.solved_at = self.used - champion.after_solver
            self.solved_in = len(self.history)

    def result(self, task: BaseTask, plan: Plan) -> Result:
        """Without its bulky parts, which `Result.fetching` adds."""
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
            figures=self.figures,
            archive=np.empty((0, 0)),
            behaviors=np.empty((0, 0)),
            stride=self.stride,
            history=list(self.history),
            noisy=self.noisy,
            bare=self.bare,
            remarks=list(self.remarks),
            probed=list(self.probed),
        )

    def state(self) -> Data:
        return vars(self) | {
            "champion": self.champion and self.champion.state(),
            "behaviors": [np.concatenate(self.behaviors)] if self.behaviors else [],
            "history": list(self.history),
        }

    @classmethod
    def restored(cls, state: Data, task: BaseTask, plan: Plan) -> "Record":
        record = cls(**state)
        if state.get("champion"):
            from_data = partial(evolver_class(plan.encoding).from_data, task)
            record.champion = Champion.restored(state["champion"], from_data)
        return replace(record, noisy=record.noisy or bool(task.noisy))


def copy_for_user(task: BaseTask, individual: Individual) -> AnyIndividual:
    """A copy that the user may change, which knows the task's names."""
    copy = individual.copy()
    if isinstance(copy, Network) and isinstance(task.shape, NetworkShape):
        copy.names = task.shape.names
    return cast(AnyIndividual, copy)
