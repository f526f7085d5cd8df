"""What a search found."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.networks.network import Network
from neat_novelty.programs.program import Program

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Individual(Protocol):
    """What evolves, and a task is handed: a network or a program. It can be sent to a worker."""

    @property
    def size(self) -> dict[str, int]:
        """Counts by name, such as hidden nodes and connections. The last is the main one."""

    def copy(self) -> Individual:
        """One that a task may change, without reaching the genome."""

    def reset(self) -> None:
        """Forget anything remembered from being run."""

    def to_data(self) -> Data:
        """JSON that the evolver's `from_data` turns back into this individual."""

    def save(self, path: str | Path) -> None:
        """Write `to_data` as a versioned file, which the evolver's `load` reads."""

    def describe(self) -> str: ...

    def draw(self, axes: Axes) -> None: ...


@dataclass(frozen=True, eq=False)
class Result:
    """One search's outcome.

    Attributes:
        task: The task's name.
        method: The method's name.
        encoding: The encoding's name.
        seed: The seed that repeats the search.
        solved: Whether any individual solved the task.
        evaluations: The first solver's place in the order of evaluation, or else all that ran.
        objective: The champion's objective.
        used: All the evaluations that ran: more than `evaluations` only with `keep_going`.
        generations: How many there were. 1 means that there was no selection.
        solved_in: The first solver's generation, counted from 1.
        seconds: The time spent searching.
        note: Why the search ended early without a solution, if it did.
        champion: The best solver, or else the individual with the best objective.
        champion_seed: The seed that a noisy task was given for the champion.
        figures: Further figures that the task or the method measured.
        archive: The archived behaviours, a row each, oldest first. Empty if the method has none.
        behaviors: The behaviours of evaluations 1, 1 + stride, ..., a row each.
        stride: 1, unless there were too many behaviours to keep.
        history: A dict for each generation.
    """

    task: str
    method: str
    encoding: str
    seed: int
    solved: bool
    evaluations: int
    objective: float
    used: int = field(repr=False)
    generations: int = field(repr=False)
    solved_in: int | None = field(repr=False)
    seconds: float = field(repr=False)
    note: str = field(repr=False)
    champion: Network | Program = field(repr=False)
    champion_seed: int = field(repr=False)
    figures: dict[str, float] = field(repr=False)
    archive: np.ndarray = field(repr=False)
    behaviors: np.ndarray = field(repr=False)
    stride: int = field(repr=False)
    history: list[Data] = field(repr=False)

    @property
    def network(self) -> Network:
        """The champion, under the name and type that suit a search for networks."""
        return cast(Network, self.champion)

    @property
    def program(self) -> Program:
        """The champion, under the name and type that suit genetic programming."""
        return cast(Program, self.champion)

    @property
    def size(self) -> dict[str, int]:
        """The champion's counts by name, such as hidden nodes and connections."""
        return self.champion.size

    def record(self) -> Data:
        """The run as one flat row, for JSON and CSV."""
        names = ("task", "method", "encoding", "seed", "solved", "evaluations", "objective")
        row = {name: getattr(self, name) for name in (*names, "generations")}
        row |= {**self.size, **self.figures, "seconds": round(self.seconds, 3)}
        return row | ({"note": self.note} if self.note else {})
