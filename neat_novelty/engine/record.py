"""What a search has seen: its champion, its history and where its behaviours went."""

from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.engine.display import RunDisplay
from neat_novelty.engine.plan import Plan
from neat_novelty.engine.trials import Standing
from neat_novelty.evolvers import evolver_class
from neat_novelty.networks.network import Network
from neat_novelty.result import Champion, Individual, Result
from neat_novelty.task import BaseTask, NetworkShape

_MOST_NUMBERS = 500_000  # of behaviour; beyond that, every second one is dropped


@dataclass
class Record:
    used: int = 0
    retrials: int = 0  # those of `used` that were not an individual's first in its generation
    solved_at: int | None = None  # the first solver's evaluation
    solved_in: int | None = None  # and its generation
    standing: Standing = field(default_factory=Standing)
    noisy: bool = False  # the task says so, or has been seen to draw random numbers
    figures: dict[str, float] = field(default_factory=dict)
    history: list[Data] = field(default_factory=list)
    behaviors: list[np.ndarray] = field(default_factory=list)
    stride: int = 1
    seconds: float = 0.0
    note: str = ""
    remarks: list[str] = field(default_factory=list)
    probed: list[Data] = field(default_factory=list)  # a study's measurements
    done: bool = False

    def remark_once(self, texts: list[str]) -> None:
        """A run may be resumed many times under the same change."""
        self.remarks += [text for text in texts if text not in self.remarks]

    def add(
        self, behaviors: np.ndarray, retrials: int, standing: Standing, solver: int | None
    ) -> None:
        """Note a generation. `solver` is its evaluations up to the first solver, if not all."""
        before, seen = self.used, self.used - self.retrials
        self.behaviors.append(behaviors[-seen % self.stride :: self.stride].copy())
        self.used, self.retrials = before + len(behaviors) + retrials, self.retrials + retrials
        while (seen + len(behaviors)) // self.stride * behaviors.shape[1] > _MOST_NUMBERS:
            self.behaviors = [np.concatenate(self.behaviors)[::2].copy()]
            self.stride *= 2
        self.standing = standing
        self.history.append({"evaluations": self.used, "objective": standing.objective})
        if standing.solved and self.solved_at is None:
            self.solved_at = before + solver if solver else self.used
            self.solved_in = len(self.history)

    def result(self, task: BaseTask, plan: Plan) -> Result:
        """Without its bulky parts, which `Result.fetching` adds."""
        assert self.standing.champion is not None
        return Result(
            display=RunDisplay(task),
            task=plan.task,
            method=plan.method,
            encoding=plan.encoding,
            seed=plan.seed,
            solved=self.solved_at is not None,
            evaluations=self.solved_at or self.used,
            objective=self.standing.objective,
            used=self.used,
            generations=len(self.history),
            solved_in=self.solved_in,
            seconds=self.seconds,
            note=self.note,
            champion=handed_out(task, self.standing.champion),
            champion_seed=self.standing.seed,
            figures=self.figures,
            archive=np.empty((0, 0)),
            behaviors=np.empty((0, 0)),
            stride=self.stride,
            history=list(self.history),
            remarks=list(self.remarks),
            probed=list(self.probed),
        )

    def state(self) -> Data:
        if self.standing.champion is None:
            return {}
        return vars(self) | {
            "standing": vars(self.standing) | {"champion": self.standing.champion.to_data()},
            "behaviors": np.concatenate(self.behaviors),
            "history": list(self.history),
        }

    @classmethod
    def restored(cls, state: Data, task: BaseTask, plan: Plan) -> "Record":
        if not state:
            return cls(noisy=bool(task.noisy))
        champion = evolver_class(plan.encoding).from_data(task, state["standing"]["champion"])
        standing = Standing(**state["standing"] | {"champion": champion})
        return replace(cls(**state), standing=standing, behaviors=[state["behaviors"]])


def handed_out(task: BaseTask, individual: Individual) -> Champion:
    """A copy that the user may change, which knows the task's names."""
    copy = individual.copy()
    if isinstance(copy, Network) and isinstance(task.shape, NetworkShape):
        copy.names = task.shape.names
    return cast(Champion, copy)
