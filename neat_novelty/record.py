"""What a search has seen: its champion, its history and where its behaviours went."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from neat_novelty.evaluation import Outcomes
from neat_novelty.evolvers import evolver_class
from neat_novelty.plan import Plan
from neat_novelty.result import Result
from neat_novelty.task import Task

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
    history: list[dict[str, Any]] = field(default_factory=list)
    behaviors: list[np.ndarray] = field(default_factory=list)
    stride: int = 1
    seconds: float = 0.0
    note: str = ""
    done: bool = False

    def add(
        self,
        individuals: Sequence[Any],
        seeds: Sequence[int],
        outcomes: Outcomes,
        summary: dict[str, Any],
    ) -> None:
        """Note a generation. Fitness plays no part: a solver wins, and then a larger objective."""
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

    def state(self) -> dict[str, Any]:
        if self.champion is None:
            return {}
        return vars(self) | {
            "champion": self.champion.to_data(),
            "behaviors": np.concatenate(self.behaviors),
            "history": list(self.history),
        }

    @classmethod
    def restored(cls, state: dict[str, Any], task: Task, plan: Plan) -> "Record":
        if not state:
            return cls()
        champion = evolver_class(plan.encoding).from_data(task, state["champion"])
        return replace(cls(**state), champion=champion, behaviors=[state["behaviors"]])
