"""What evolution has seen: a generation, the champion, and the record of the whole run."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.engine.plan import Plan
from neat_novelty.evolvers import evolver_class
from neat_novelty.method import Outcomes
from neat_novelty.networks.network import Network
from neat_novelty.result import AnyIndividual, Individual, Result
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
    failed_share: float = 0.0  # of those trials
    repeats: int = 0  # that it has had in a task that may yet prove noisy

    @property
    def rank(self) -> tuple[bool, bool, float]:
        return self.viable, self.solved, self.objective


def better(champion: Champion | None, rival: Champion | None) -> Champion | None:
    """A tie leaves the champion."""
    return max(filter(None, (champion, rival)), key=lambda one: one.rank, default=None)


@dataclass(frozen=True)
class Generation:
    """The individuals that have outcomes, in `ask`'s order. Each array has a place for each."""

    keys: list[int]
    individuals: list[Individual]
    outcomes: Outcomes
    seed: int  # of the trial that they all faced
    tried: np.ndarray  # false for an elite that kept its earlier outcome
    new: np.ndarray  # false for an elite that was scored before
    eligible: np.ndarray  # whether it may be the champion, or enter the repertoire
    needs_viable: bool  # whether the method has a minimal criterion

    def wins(self, outcomes: Outcomes) -> np.ndarray:
        """Which of these trials count as solving the task."""
        return outcomes.solved & (outcomes.viable | (not self.needs_viable))

    def ranked(self, among: np.ndarray | bool = True, but: Collection[int] = ()) -> list[int]:
        """The places of the eligible, the highest objective first, `but` for those keys."""
        order = np.argsort(-self.outcomes.objectives, kind="stable")
        places = order[(self.eligible & among)[order]].tolist()
        return [place for place in places if self.keys[place] not in but] if but else places

    def best(self, among: np.ndarray, solved: np.ndarray) -> int | None:
        """A solver's place, or else that of the highest objective."""
        among = among & self.eligible
        places = (among & solved if (among & solved).any() else among).nonzero()[0]
        return int(places[self.outcomes.objectives[places].argmax()]) if len(places) else None

    def champion(self, place: int, solved: bool) -> Champion:
        viable = bool(self.outcomes.viable[place]) or not self.needs_viable
        objective = float(self.outcomes.objectives[place])
        return Champion(self.individuals[place], self.seed, objective, bool(solved), viable)

    def first_solver(self) -> int | None:
        """How many were tried up to the first solver."""
        solvers = self.wins(self.outcomes)[self.tried].nonzero()[0]
        return int(solvers[0]) + 1 if len(solvers) else None


@dataclass
class Record:
    used: int = 0  # evaluations
    retrials: int = 0  # those of `used` that were not an individual's first in its generation
    solved_at: int | None = None  # the first solver's evaluation
    solved_in: int | None = None  # and its generation
    champion: Champion | None = None
    noisy: bool = False  # the task says so, or an individual has had two different outcomes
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

    def add_behaviors(self, behaviors: np.ndarray) -> None:
        self.behaviors.append(behaviors[-self.seen % self.stride :: self.stride].copy())
        self.seen += len(behaviors)
        while self.seen // self.stride * behaviors.shape[1] > _MOST_NUMBERS:
            self.behaviors = [np.concatenate(self.behaviors)[::2].copy()]
            self.stride *= 2

    def crown(self, champion: Champion | None, evaluation: int) -> None:
        """The task is solved for as long as the champion solves it."""
        self.champion = champion
        if not (champion and champion.solved):
            self.solved_at = self.solved_in = None
        elif self.solved_at is None:
            self.solved_at, self.solved_in = evaluation, len(self.history)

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
            champion=handed_out(task, self.champion.individual),
            champion_seed=self.champion.seed,
            figures=self.figures,
            archive=np.empty((0, 0)),
            behaviors=np.empty((0, 0)),
            stride=self.stride,
            history=list(self.history),
            noisy=self.noisy,
            remarks=list(self.remarks),
            probed=list(self.probed),
        )

    def state(self) -> Data:
        champion = self.champion
        return vars(self) | {
            "champion": champion and vars(champion) | {"individual": champion.individual.to_data()},
            "behaviors": [np.concatenate(self.behaviors)] if self.behaviors else [],
            "history": list(self.history),
        }

    @classmethod
    def restored(cls, state: Data, task: BaseTask, plan: Plan) -> "Record":
        record = cls(**state)
        if saved := state.get("champion"):
            individual = evolver_class(plan.encoding).from_data(task, saved["individual"])
            record.champion = Champion(**saved | {"individual": individual})
        return replace(record, noisy=record.noisy or bool(task.noisy))


def handed_out(task: BaseTask, individual: Individual) -> AnyIndividual:
    """A copy that the user may change, which knows the task's names."""
    copy = individual.copy()
    if isinstance(copy, Network) and isinstance(task.shape, NetworkShape):
        copy.names = task.shape.names
    return cast(AnyIndividual, copy)
