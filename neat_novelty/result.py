"""What a search found."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

import numpy as np

from neat_novelty.base.files import Data
from neat_novelty.bodies.creature import Creature
from neat_novelty.errors import InputError
from neat_novelty.networks.network import Network
from neat_novelty.programs.program import Program
from neat_novelty.vectors import Vector

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Individual(Protocol):
    """What evolves, and a task is handed: a network, a program or a vector. It can be pickled."""

    @property
    def size(self) -> dict[str, int] | int:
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

    def draw(self, axes: Axes) -> object: ...


class Display(Protocol):
    """Shows a result, which takes its task."""

    def plot(self, result: Result, out: str | Path | None) -> Figure: ...

    def html(self, result: Result) -> str: ...


AnyIndividual = Network | Program | Vector | Creature
BULKY = ("archive", "behaviors", "repertoire")  # what a result may fetch only when it is asked for


def size_of(individual: Individual) -> dict[str, int]:
    size = individual.size
    return size if isinstance(size, dict) else {"parameters": size}


@dataclass(frozen=True, eq=False)
class Elite:
    """The best individual found for one kind of behaviour.

    Attributes:
        individual: A network, a program or a vector.
        behavior: What it did.
        objective: How well it did. After a noisy search, both are means over fresh trials.
        seed: The seed that the task was given for its trial, or for the first of those.
    """

    individual: AnyIndividual = field(repr=False)
    behavior: np.ndarray
    objective: float
    seed: int = field(repr=False)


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
            It includes the repeats so far, and the trials that confirmed and measured the solver.
        objective: The champion's. In a noisy task, its mean on trials that did not choose it.
        used: All the evaluations that ran. That is more than `evaluations` with `keep_going`, or
            where a noisy run's repertoire was measured after its solution.
        generations: How many there were. 1 means that there was no selection.
        solved_in: The first solver's generation, counted from 1.
        seconds: The time spent searching.
        note: Why the search ended early without a solution, if it did.
        champion: The best solver, or else the individual with the best objective.
        champion_seed: The seed that a noisy task was given for the champion.
        figures: Further figures that the task or the method measured.
        archive: The archived behaviours, a row each, oldest first. Empty if the method has none.
        behaviors: Those of individuals 1, 1 + stride, ... in the order of evaluation, a row each.
        stride: 1, unless there were too many behaviours to keep.
        history: A dict for each generation.
        repertoire: The best individual for each kind of behaviour, the highest objective first.
        noisy: Whether the task says that it is, or an individual has had two different outcomes.
        remarks: What a reader should know about the run, such as that its task was changed.
        probed: What a study measured along the way, a dict each time.
        display: What `plot` and a notebook draw it with.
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
    champion: AnyIndividual = field(repr=False)
    champion_seed: int = field(repr=False)
    figures: dict[str, float] = field(repr=False)
    archive: np.ndarray = field(repr=False)
    behaviors: np.ndarray = field(repr=False)
    stride: int = field(repr=False)
    history: list[Data] = field(repr=False)
    repertoire: list[Elite] = field(repr=False, default_factory=list)
    noisy: bool = field(repr=False, default=False)
    remarks: list[str] = field(repr=False, default_factory=list)
    probed: list[Data] = field(repr=False, default_factory=list)
    display: Display | None = field(repr=False, default=None)

    def plot(self, out: str | Path | None = None) -> Figure:
        """Show the run's progress, behaviours and champion, and return the figure.

        Args:
            out: A .png, .svg, .pdf or .jpg to write. Without it, the figure appears in a notebook's
                cell, in a window, or where there is no display in run.png.
        """
        if self.display is None:
            raise InputError("a result loses its task in pickle or copy: plot the original one")
        return self.display.plot(self, out)

    def _repr_html_(self) -> str | None:
        return self.display.html(self) if self.display else None

    def fetching(self, fetch: Callable[[str], object]) -> Result:
        """A copy that holds none of its BULKY attributes, and calls `fetch(name)` for them."""
        light = object.__new__(Result)
        vars(light).update({k: v for k, v in vars(self).items() if k not in BULKY}, _fetch=fetch)
        return light

    if not TYPE_CHECKING:  # or an editor would take any name for an attribute

        def __getattr__(self, name: str) -> object:
            if name not in BULKY or "_fetch" not in vars(self):
                raise AttributeError(f"a Result has no attribute {name!r}")
            return vars(self).setdefault(name, self._fetch(name))

    def __getstate__(self) -> Data:
        whole = vars(self) | {name: getattr(self, name) for name in BULKY}
        # Both hold the task, which may not be fit to pickle.
        return {name: value for name, value in whole.items() if name not in ("_fetch", "display")}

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
        return size_of(self.champion)

    def record(self) -> Data:
        """The run as one flat row, for JSON and CSV."""
        names = ("task", "method", "encoding", "seed", "solved", "evaluations", "objective")
        row = {name: getattr(self, name) for name in (*names, "generations")}
        row |= {**self.size, **self.figures, "seconds": round(self.seconds, 3)}
        texts = {"note": self.note, "remarks": " ".join(self.remarks or ())}
        return row | {name: text for name, text in texts.items() if text}
