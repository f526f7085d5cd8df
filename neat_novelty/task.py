"""The task contract: a task knows the problem, and gives an Outcome for each individual."""

from __future__ import annotations

import copy
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from neat_novelty.base.settings import Settings, parse_settings, rules_of
from neat_novelty.base.space import UNBOUNDED, BehaviorSpace, NamedBounds
from neat_novelty.method import Distance, Method, Outcomes
from neat_novelty.networks.substrate import Substrate
from neat_novelty.networks.topology import UNNAMED, Names
from neat_novelty.plots import escape_tex
from neat_novelty.programs.primitives import Primitives
from neat_novelty.result import Individual, Result
from neat_novelty.vectors import Ranges

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Evolved = TypeVar("Evolved", bound=Individual)


class Outcome(NamedTuple):
    """An outcome says what one individual did in one trial.

    The methods `objective` and `random` need no behaviour. With them, your function may return
    just the objective, unless you gave the task `behavior`. There is then no repertoire.

    Args:
        behavior: What it did, as 1 to 10,000 finite numbers. Every behaviour must have the same
            length.
        objective: How well it did. Larger is better. Minus infinity marks a failed trial, and that
            individual never breeds or wins.
        solved: Whether it solved the task, which ends the search.
        viable: Whether it met the condition that the method `minimal-criteria` asks for.
    """

    behavior: ArrayLike
    objective: float | np.ndarray
    solved: bool | np.ndarray = False
    viable: bool | np.ndarray = True


class NetworkShape(NamedTuple):
    """A NetworkShape describes the networks that a task takes."""

    inputs: int
    outputs: int
    kind: str = "feed-forward"  # or "recurrent", or "ctrnn"
    substrate: Substrate | None = None
    names: Names = UNNAMED


class VectorShape(NamedTuple):
    """A VectorShape describes the vectors of numbers that a task takes."""

    parameters: int
    ranges: Ranges = {}  # if this is empty, every parameter runs from -1 to 1


class Origin(NamedTuple):
    """An origin says where a task came from, so that a worker or a resumed run can load it too."""

    built_in: bool = False  # its name alone loads it, and runs no code of the user's
    data: str | None = None  # the text of the user's maze or trail file
    module: str | None = None  # the module that the user's FILE.py was loaded as
    folder: str | None = None  # the working folder that the user's code changed to
    config: Path | None = None  # the user's config file, used if the run is given no other config


Shape = NetworkShape | VectorShape | Primitives


class Pictured(Generic[Evolved]):
    """These are a task's drawing methods. Each has a default, which a task may override."""

    behavior: NamedBounds
    distance: Distance | None
    origin: Origin
    objective_name: str

    def draw_behaviors(self, axes: Axes, behaviors: np.ndarray) -> None:
        """Plot the behaviours, which are the rows of an array."""
        from neat_novelty.plots.behaviors import draw_behaviors

        draw_behaviors(axes, behaviors, self.behavior, behavior_space(self))

    def draw_recorded(self, axes: Axes, behaviors: np.ndarray, objectives_only: bool) -> None:
        """Plot a result's behaviours with a title.

        `objectives_only` means that the task gave no behaviours, so the array holds objectives.
        """
        self.draw_behaviors(axes, behaviors)
        if objectives_only:
            axes.set_title("Where the objectives went")
            axes.set(xlabel="individuals, oldest first", ylabel=escape_tex(self.objective_name))
        else:
            axes.set_title("Where the behaviours went")

    def draw_champion(self, axes: Axes, champion: Evolved) -> None:
        """Draw a champion, or a member of the repertoire."""
        champion.draw(axes)

    def draw(self, result: Result, folder: Path) -> list[Path]:
        """Write any quick pictures of a run, for `run` and `show`, and return their paths."""
        return []

    def animate(self, result: Result, folder: Path) -> list[Path]:
        """Write any animations of a run, for `show`, and return their paths."""
        return []


def behavior_space(task: Pictured) -> BehaviorSpace:
    """Return the space in which the distances between a task's behaviours are measured.

    Two kinds of task are not clipped or scaled. A built-in task measures distance as its paper
    did, and a task with its own `distance` function expects raw behaviours.
    """
    if task.origin.built_in or task.distance:
        return UNBOUNDED
    return BehaviorSpace(task.behavior.values())


class BaseTask(ABC, Pictured[Evolved]):
    """A task is a problem to search. A subclass needs `evaluate_population`, and usually a `shape`.

    A task may also have `examine(individual)`, a test that is too slow to give every individual.
    In each generation, at most one `solved` individual takes it. Only a pass solves the task.
    """

    # What the problem is.
    name = "task"
    shape: Shape | None = None  # describes the individuals; None if the encoding needs no details
    settings: Mapping[str, Any] = {}  # a Settings dataclass, or a plain dict
    # A name for each number of the behaviour, with its bounds if they are known.
    behavior: NamedBounds = {}
    distance: Distance | None = None
    objective_name = "objective"
    has_goal = True  # false where nothing is ever `solved`, as in walking
    noisy: bool | None = None  # None leaves the search to find out, by repeating some trials
    passing_mean: float | None = None  # a mean objective that solves it, as in Gymnasium
    vectorized = False  # whether it takes a batch as one object, and returns arrays
    origin = Origin()

    # How it is searched, unless the user says otherwise.
    encodings: tuple[str, ...] = ("neat",)  # the first is the default
    methods: tuple[Method, ...] = ()  # the methods that it takes; () means the usual methods
    method = "novelty"
    evaluations: int | None = 20_000  # the budget; None means the budget of the lab's scripts

    @abstractmethod
    def evaluate_population(
        self, individuals: Sequence[Evolved], seeds: Sequence[int]
    ) -> Sequence[Outcome] | Outcomes:
        """Return an outcome for each individual, in a batch of any size.

        A built-in task's outcome depends only on the individual and its seed. A user's task gets
        one seed for the whole batch, and may play its individuals against each other.
        """

    @property
    def evaluation_function(self) -> Callable:
        """Return the function that does the evaluating: `evaluate`, if the task has one."""
        return getattr(self, "evaluate", self.evaluate_population)

    @property
    def takes_batches(self) -> bool:
        """Return whether a user's code is given a whole batch of individuals in one call."""
        defining_module = str(type(self).evaluate_population.__module__)
        overridden_by_user = not defining_module.startswith("neat_novelty.")
        return self.vectorized or overridden_by_user

    @property
    def may_be_self_play(self) -> bool:
        """Return whether the individuals of a batch may be playing against each other."""
        # A vectorized task takes batches only for speed.
        return self.takes_batches and not self.vectorized

    def with_settings(self, changes: Mapping[str, object]) -> BaseTask[Evolved]:
        """Return a copy of the task with some settings changed, each given as text or a value."""
        task = copy.copy(self)
        values = parse_settings(rules_of(self.settings), changes, f"setting of {self.name}")
        if isinstance(self.settings, Settings):
            task.settings = replace(self.settings, **values)
        else:
            task.settings = {**self.settings, **values}
        return task

    def configs(self, encoding: str) -> Mapping[str, Path]:
        """Return the task's config files by name: "default", and perhaps "paper".

        Each file states only the settings that differ from the encoding's own defaults.
        """
        return {}

    def measure(self, champion: Evolved) -> dict[str, float]:
        """Return any further measurements of a champion, for the result to record."""
        return {}

    def call_with_settings(self, function: Callable, *arguments: object) -> object:
        """Call a user's function, with any of the task's settings that it has an argument for."""
        parameters = list(inspect.signature(function).parameters)
        unfilled = parameters[len(arguments) :]  # the `arguments` fill the first few parameters
        settings = {name: self.settings[name] for name in self.settings if name in unfilled}
        return function(*arguments, **settings)
