"""What a search has seen: its champion, its history and where its behaviours went."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.engine.plan import Plan
from neat_novelty.evolvers import evolver_class
from neat_novelty.method import Outcomes
from neat_novelty.result import Individual, Result
from neat_novelty.task import BaseTask

_MOST_NUMBERS = 500_000  # of behaviour; beyond that, every second one is dropped


@dataclass
class Record:
    used: int = 0
    solved_at: int | None = None  # the first solver's evaluation
    solved_in: int | None = None  # and its generation
    champion: Any = None
    champion_seed: int = 0
    objective: float = -math.inf
    figures: dict[str, float] = field(default_factory=dict)
    history: list[Data] = field(default_factory=list)
    behaviors: list[np.ndarray] = field(default_factory=list)
    stride: int = 1
    seconds: float = 0.0
    note: str = ""
    done: bool = False

    def add(
        self,
        individuals: Sequence[Individual],
        seeds: Sequence[int],
        outcomes: Outcomes,
        summary: Data,
        keep_going: bool,
    ) -> None:
        """Note a generation. Fitness plays no part: a solver wins, and then a larger objective."""
        if outcomes.solved.any() and not keep_going:  # what came after the solver is not counted
            outcomes = outcomes.take(slice(int(outcomes.solved.argmax()) + 1))
        solved = outcomes.solved
        rivals = np.flatnonzero(solved) if solved.any() else np.arange(len(solved))
        best = rivals[outcomes.objectives[rivals].argmax()]
        if (solved[best], outcomes.objectives[best]) > (self.solved_at is not None, self.objective):
            self.champion, self.champion_seed = individuals[best], seeds[best]
            self.objective = float(outcomes.objectives[best])
        if solved[best] and self.solved_at is None:
            self.solved_at, self.solved_in = self.used + int(rivals[0]) + 1, len(self.history) + 1
        self.behaviors.append(outcomes.behaviors[-self.used % self.stride :: self.stride].copy())
        self.used += len(solved)
        while self.used // self.stride * outcomes.behaviors.shape[1] > _MOST_NUMBERS:
            self.behaviors = [np.concatenate(self.behaviors)[::2].copy()]
            self.stride *= 2
        self.history.append({"evaluations": self.used, "objective": self.objective, **summary})

    def result(self, plan: Plan, archive: np.ndarray) -> Result:
        self.champion.reset()
        return Result(
            task=plan.task,
            method=plan.method,
            encoding=plan.encoding,
            seed=plan.seed,
            solved=self.solved_at is not None,
            evaluations=self.solved_at or self.used,
            objective=self.objective,
            used=self.used,
            generations=len(self.history),
            solved_in=self.solved_in,
            seconds=self.seconds,
            note=self.note,
            champion=self.champion,
            champion_seed=self.champion_seed,
            figures=self.figures,
            archive=archive,
            behaviors=np.concatenate(self.behaviors),
            stride=self.stride,
            history=self.history,
        )

    def state(self) -> Data:
        if self.champion is None:
            return {}
        return vars(self) | {
            "champion": self.champion.to_data(),
            "behaviors": np.concatenate(self.behaviors),
            "history": list(self.history),
        }

    @classmethod
    def restored(cls, state: Data, task: BaseTask, plan: Plan) -> "Record":
        if not state:
            return cls()
        champion = evolver_class(plan.encoding).from_data(task, state["champion"])
        return replace(cls(**state), champion=champion, behaviors=[state["behaviors"]])
