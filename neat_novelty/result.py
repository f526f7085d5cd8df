"""What a search found."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Result:
    task: str
    method: str
    encoding: str
    seed: int
    solved: bool
    evaluations: int  # the first solver's place in the order of evaluation, or else all that ran
    objective: float  # the champion's
    used: int = field(repr=False)  # all that ran: more than `evaluations` only with keep_going
    generations: int = field(repr=False)  # 1 means that there was no selection
    solved_in: int | None = field(repr=False)  # the first solver's generation, counted from 1
    seconds: float = field(repr=False)
    note: str = field(repr=False)  # why the search ended early without a solution, if it did
    champion: Any = field(repr=False)  # the best solver, or else the best objective
    champion_seed: int = field(repr=False)  # what a noisy task was given for the champion
    figures: dict[str, float] = field(repr=False)  # from `Task.measure`
    archive: np.ndarray = field(repr=False)  # oldest first; empty where the method has none
    behaviors: np.ndarray = field(repr=False)  # those of evaluations 1, 1 + stride, ...
    stride: int = field(repr=False)  # 1 unless there were too many to keep
    history: list[dict[str, Any]] = field(repr=False)  # one entry a generation

    @property
    def network(self) -> Any:
        """The champion: a network or, in genetic programming, a program."""
        return self.champion

    @property
    def size(self) -> dict[str, int]:
        return self.champion.size

    def record(self) -> dict[str, Any]:
        """The run as one flat row, for JSON and CSV."""
        names = ("task", "method", "encoding", "seed", "solved", "evaluations", "objective")
        row = {name: getattr(self, name) for name in (*names, "generations")}
        row |= {**self.size, **self.figures, "seconds": round(self.seconds, 3)}
        return row | ({"note": self.note} if self.note else {})
