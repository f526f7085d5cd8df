"""The Result of a search, and the types of the individuals that it holds."""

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
    """An individual is what a task evaluates: a network, program or vector. It can be pickled."""

    @property
    def size(self) -> dict[str, int] | int:
        """Return counts by name, such as hidden nodes and connections. The main count is last."""

    def copy(self) -> Individual:
        """Return a copy that a task may change without affecting the genome."""

    def reset(self) -> None:
        """Forget anything remembered from being run."""

    def to_data(self) -> Data:
        """Return JSON data that the evolver's `from_data` turns back into this individual."""

    def save(self, path: str | Path) -> None:
        """Write `to_data` as a versioned file, which the evolver's `load` reads."""

    def describe(self) -> str: ...

    def draw(self, axes: Axes) -> object: ...


class Display(Protocol):
    """A display draws results. Drawing needs the task, so the display holds the task."""

    def plot(self, result: Result, out: str | Path | None) -> Figure: ...

    def html(self, result: Result) -> str: ...


AnyIndividual = Network | Program | Vector | Creature
_LAZY_FIELDS = ("archive", "behaviors", "repertoire")  # large, so a result may load them on demand
_HEADLINE_FIELDS = ("task", "method", "encoding", "seed", "solved", "evaluations", "objective")


def size_of(individual: Individual) -> dict[str, int]:
    """Return an individual's size as counts by name. A vector's size is one number, its length."""
    size = individual.size
    return size if isinstance(size, dict) else {"parameters": size}


@dataclass(frozen=True, eq=False)
class Elite:
    """An elite is one member of the repertoire.

    Attributes:
        individual: The network, program or vector.
        behavior, objective, seed: What it did, how well it did, and the seed of its trial. After a
            noisy search, the first two are means over fresh trials.
    """

    individual: AnyIndividual = field(repr=False)
    behavior: np.ndarray
    objective: float
    seed: int = field(repr=False)


@dataclass(frozen=True, eq=False)
class Result:
    """A result holds what one search found. In a notebook, it displays as tables and pictures.

    Attributes:
        task, method, encoding, seed: What was run.
        solved: Whether any individual solved the task.
        evaluations: How many it took to find and confirm a solution, or else how many were used.
        used: How many were used in all, including any after the solution.
        champion: The best solver, or else the individual with the best objective. Novelty plays no
            part in choosing it. `result.network` and `result.program` are other names for it.
        objective: The champion's objective. In a noisy task, this is its mean over fresh trials.
        champion_seed: The seed of the champion's trial.
        generations, solved_in, seconds: How many generations ran, which of them had the first
            solver, and how long they took.
        archive: The archived behaviours, a row each, oldest first.
        behaviors, stride: The behaviours in order, without repeats and failed trials. Beyond
            500,000 numbers, only every `stride`-th behaviour is kept.
        repertoire: A list of `Elite`s, with the highest objective first.
        history: A dict for each generation, with `evaluations`, `objective` (the champion's) and
            `mean_objective`. Networks add `hidden`, `connections` and `species`, and programs add
            `mean_nodes` and `most_nodes`. An archive adds `mean_novelty`, `best_novelty` and
            `archive_size`, though perhaps not to the last generation.
        figures: Further measurements by name, such as `coverage`.
        noisy: Whether luck played a part.
        bare: Whether the task gave bare objectives, which `behaviors` then holds.
        note, remarks: Why the search ended early, and anything else that you should know about it.
        probed, display: For the package's own use, in `evolvability` and in `plot`.
    """

    task: str
    method: str
    encoding: str
    seed: int
    solved: bool
    evaluations: int
    objective: float
    used: int
    generations: int
    solved_in: int | None
    seconds: float
    note: str
    champion: AnyIndividual
    champion_seed: int
    figures: dict[str, float]
    archive: np.ndarray
    behaviors: np.ndarray
    stride: int
    history: list[Data]
    repertoire: list[Elite] = field(default_factory=list)
    noisy: bool = False
    bare: bool = False
    remarks: list[str] = field(default_factory=list)
    probed: list[Data] = field(default_factory=list)
    display: Display | None = None

    def __repr__(self) -> str:
        entries = [f"{name}={getattr(self, name)!r}" for name in _HEADLINE_FIELDS]
        return f"Result({', '.join(entries)})"

    def plot(self, out: str | Path | None = None) -> Figure:
        """Shows and returns a figure of the progress, the behaviours and the champion.

        It appears in a notebook's cell or in a window, or else is written to run.png. To write
        another file, give `out` a name that ends in .png, .svg, .pdf or .jpg.
        """
        if self.display is None:
            raise InputError("a result loses its task in pickle or copy: plot the original one")
        return self.display.plot(self, out)

    def _repr_html_(self) -> str | None:
        """Return the HTML with which a notebook displays the result."""
        return self.display.html(self) if self.display else None

    def with_lazy_fields(self, fetch: Callable[[str], object]) -> Result:
        """Return a copy that lacks the large fields, and calls `fetch(name)` to get each later."""
        # The constructor demands every field, so make a blank Result without calling it. The class
        # is frozen, so put the attributes straight into the blank's dict.
        lazy_copy = object.__new__(Result)
        attributes = {name: value for name, value in vars(self).items() if name not in _LAZY_FIELDS}
        vars(lazy_copy).update(attributes, _fetch=fetch)
        return lazy_copy

    if not TYPE_CHECKING:  # an editor that saw `__getattr__` would accept misspelt attributes

        def __getattr__(self, name: str) -> object:
            """Fetch a large field and keep it. Python calls this only for a missing attribute."""
            if name not in _LAZY_FIELDS or "_fetch" not in vars(self):
                raise AttributeError(f"a Result has no attribute {name!r}")
            value = self._fetch(name)
            vars(self)[name] = value  # the class is frozen, so setattr would be refused
            return value

    def __getstate__(self) -> Data:
        """Return the attributes to pickle or copy, fetching any that have not been loaded yet."""
        state = vars(self) | {name: getattr(self, name) for name in _LAZY_FIELDS}
        # These two refer to the task, and a user's task may be impossible to pickle.
        state.pop("_fetch", None)
        state.pop("display", None)
        return state

    @property
    def network(self) -> Network:
        """Return the champion, under the name and type that suit a search for networks."""
        return cast(Network, self.champion)

    @property
    def program(self) -> Program:
        """Return the champion, under the name and type that suit genetic programming."""
        return cast(Program, self.champion)

    @property
    def size(self) -> dict[str, int]:
        """The champion's size, as a dict of counts such as `hidden` and `connections`."""
        return size_of(self.champion)

    def record(self) -> Data:
        """Return the run's summary as one flat row, for JSON and CSV."""
        row = {name: getattr(self, name) for name in (*_HEADLINE_FIELDS, "generations")}
        row |= self.size | self.figures
        row["seconds"] = round(self.seconds, 3)
        if self.note:
            row["note"] = self.note
        if self.remarks:
            row["remarks"] = " ".join(self.remarks)
        return row
