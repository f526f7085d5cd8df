"""The task contract: a task knows the problem, and gives an Outcome for each individual."""

from __future__ import annotations

import copy
import inspect
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Number
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from neat_novelty.base.names import as_bounds, as_labels, as_plain, as_ranges
from neat_novelty.base.rules import Rule
from neat_novelty.base.settings import Settings, parsed, rules_of
from neat_novelty.base.signature import keywords_of
from neat_novelty.base.space import UNBOUNDED, BehaviorSpace
from neat_novelty.base.user_code import blaming
from neat_novelty.errors import InputError
from neat_novelty.method import Distance, Method, Outcomes
from neat_novelty.networks.batch import NetworkBatch
from neat_novelty.networks.lazy import PackedNetworks
from neat_novelty.networks.network import Network
from neat_novelty.networks.substrate import Substrate
from neat_novelty.networks.topology import UNNAMED, Names
from neat_novelty.plots import plain
from neat_novelty.programs.primitives import Primitives
from neat_novelty.result import Individual, Result
from neat_novelty.vectors import Ranges

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Evolved = TypeVar("Evolved", bound=Individual)
_COUNT = Rule(int, 1, 10_000)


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
    """The networks that a task takes."""

    inputs: int
    outputs: int
    kind: str = "feed-forward"  # or "recurrent", or "ctrnn"
    substrate: Substrate | None = None
    names: Names = UNNAMED


class VectorShape(NamedTuple):
    """The plain vectors that a task takes."""

    parameters: int
    ranges: Ranges = {}  # without them, each is in -1..1


class Origin(NamedTuple):
    """Where a task came from, which tells a worker or a run's folder how to get it again."""

    built_in: bool = False  # its name alone loads it, and runs no code of the user's
    data: str | None = None  # the text of the user's maze or trail file
    module: str | None = None  # the module that the user's FILE.py was loaded as
    folder: str | None = None  # the working folder that the user's code changed to
    config: Path | None = None  # the user's config file, which serves when they name none


Shape = NetworkShape | VectorShape | Primitives
Bounds = tuple[float, float]


class Pictured(Generic[Evolved]):
    """A task's pictures. Each has a default, so a task overrides only those that it improves."""

    behavior: Mapping[str, Bounds | None]
    distance: Distance | None
    origin: Origin
    objective_name: str

    def draw_behaviors(self, axes: Axes, behaviors: np.ndarray) -> None:
        """Show where behaviours (a row each) went."""
        from neat_novelty.plots.behaviors import draw_behaviors

        draw_behaviors(axes, behaviors, self.behavior, space_of(self))

    def draw_recorded(self, axes: Axes, behaviors: np.ndarray, bare: bool) -> None:
        """Draw a result's behaviours with a title. If it is `bare`, they are really objectives."""
        self.draw_behaviors(axes, behaviors)
        axes.set_title(f"Where the {'objectives' if bare else 'behaviours'} went")
        if bare:
            axes.set(xlabel="individuals, oldest first", ylabel=plain(self.objective_name))

    def draw_champion(self, axes: Axes, champion: Evolved) -> None:
        """Picture a champion, or a member of the repertoire."""
        champion.draw(axes)

    def draw(self, result: Result, folder: Path) -> list[Path]:
        """Write the task's own quick pictures of a run, for `run` and `show`."""
        return []

    def animate(self, result: Result, folder: Path) -> list[Path]:
        """Write the task's animations, for `show`."""
        return []


def space_of(task: Pictured) -> BehaviorSpace:
    """Return the space in which the distances between a task's behaviours are measured.

    A task's own distance is given raw behaviours, and a built-in task keeps its paper's distance.
    """
    if task.origin.built_in or task.distance:
        return UNBOUNDED
    return BehaviorSpace(task.behavior.values())


class BaseTask(ABC, Pictured[Evolved]):
    """A problem to search. It needs `evaluate_population`, and mostly a `shape`.

    A task may also have `examine(individual)`, a test that is too expensive for everyone. At most
    one `solved` individual a generation takes it, and only a pass solves the task.
    """

    # What the problem is.
    name = "task"
    shape: Shape | None = None  # what its individuals are, unless the encoding alone says
    settings: Mapping[str, Any] = {}  # a Settings dataclass, or a plain dict
    # A name for each number of the behaviour, with its bounds if they are known.
    behavior: Mapping[str, Bounds | None] = {}
    distance: Distance | None = None
    objective_name = "objective"
    has_goal = True  # false where nothing is ever `solved`, as in walking
    noisy: bool | None = None  # None leaves the search to find out, by repeating some trials
    passing_mean: float | None = None  # a mean objective that solves it, as in Gymnasium
    vectorized = False  # whether it takes a batch as one object, and returns arrays
    origin = Origin()

    # How it is searched, unless the user says otherwise.
    encodings: tuple[str, ...] = ("neat",)  # the first is the default
    methods: tuple[Method, ...] = ()  # those that it takes, if not the usual ones
    method = "novelty"
    evaluations: int | None = 20_000  # None is as many as the lab's scripts would use

    @abstractmethod
    def evaluate_population(
        self, individuals: Sequence[Evolved], seeds: Sequence[int]
    ) -> Sequence[Outcome] | Outcomes:
        """Return an outcome for each individual, in a batch of any size.

        A built-in task's outcome depends only on the individual and its seed. A user's task gets
        one seed for the whole batch, and may play its individuals against each other.
        """

    @property
    def takes_batches(self) -> bool:
        """Whether a user's code sees many individuals at once, so a batch must be kept whole."""
        home = str(type(self).evaluate_population.__module__)
        return self.vectorized or not home.startswith("neat_novelty.")

    @property
    def may_be_self_play(self) -> bool:
        """Whether its individuals may be rivals. A vectorized task takes batches only for speed."""
        return self.takes_batches and not self.vectorized

    def with_settings(self, changes: Mapping[str, object]) -> BaseTask[Evolved]:
        """A copy with some settings changed, each given as text or as a value."""
        task, old = copy.copy(self), self.settings
        values = parsed(rules_of(old), changes, f"setting of {self.name}")
        task.settings = replace(old, **values) if isinstance(old, Settings) else {**old, **values}
        return task

    def configs(self, encoding: str) -> Mapping[str, Path]:
        """The task's config files by name: "default", and perhaps "paper".

        Each states only what differs from the encoding's own defaults.
        """
        return {}

    def measure(self, champion: Evolved) -> dict[str, float]:
        """Further figures about a champion, which a result records."""
        return {}

    def call_with_settings(self, function: Callable, *arguments: object) -> object:
        """Call a user's function, with any of the task's settings that it has an argument for."""
        named = list(inspect.signature(function).parameters)[len(arguments) :]
        settings = {name: self.settings[name] for name in self.settings if name in named}
        return function(*arguments, **settings)


def as_batch(individuals: Sequence[Any]) -> Any:
    """Return individuals as a vectorized task takes them. Programs have no form but a list."""
    if isinstance(individuals, NetworkBatch | np.ndarray):
        return individuals
    if isinstance(individuals, PackedNetworks) or isinstance(individuals[0], Network):
        return NetworkBatch(individuals)
    return np.array(individuals) if isinstance(individuals[0], np.ndarray) else list(individuals)


class Task(BaseTask[Any]):
    """A task is a problem that you give as a function.

    For self-play, write a subclass that overrides `evaluate_population`. It may give the other
    arguments, except `draw`, as class attributes or methods.

    Args:
        evaluate: Your function. It is given a copy of one individual, and returns an `Outcome`.
            Each keyword argument whose default is a number, a truth value or text becomes a
            setting of that type.
        inputs: How many numbers a network is given, or a list of their names.
        outputs: How many numbers it returns, or a list of their names.
        parameters: Evolves a NumPy array in place of a network. Give its length, for numbers from
            -1 to 1, or a name and a range for each, as in `{"kp": (0, 10), "kd": (0, 1)}`.
        behavior: A list of names for the behaviour's numbers, or a dict that also has their
            bounds, as in `{"x": (-10, 10)}`. Unless you give `distance`, distances hold each number
            within its bounds, and stretch those to match the widest.
        draw: A function `draw(axes, champion)` that pictures an individual on matplotlib axes. It
            also gets any of the task's settings that it has an argument for.
        measure: A function of the final champion that returns a dict of further figures, such as
            `{"test_accuracy": 0.9}`. It gets settings as `draw` does. The figures are reported,
            and `compare` can judge by one, but they never steer the search.
        ctrnn: If true, networks run in continuous time, and each `activate` is a step of 0.01 s.
        recurrent: If true, networks may have loops, and so remember between calls. Each evaluation
            starts with an empty memory.
        noisy: If true, your function is called as `evaluate(network, rng)`, with a seeded NumPy
            generator. False promises that luck plays no part. By default the search finds out.
        vectorized: If true, your function is given a `NetworkBatch` of any size, or vectors as
            the rows of an array. It returns an `Outcome` of arrays, or an array of objectives.
            `draw` and `measure` still get one individual.
        has_goal: Set this to false if nothing ever counts as solved.
        distance: A function `distance(a, b)` to use in place of the Euclidean distance between
            behaviours.
        substrate: A `Substrate`, for HyperNEAT.
        primitives: A `Primitives`, to evolve programs in place of networks.
    """

    evaluate: Callable[..., Outcome]
    inputs: int | Sequence[str] = 0
    outputs: int | Sequence[str] = 0
    parameters: int | Ranges = 0
    picture: Callable[..., object] | None = None
    kind = "feed-forward"
    ctrnn = recurrent = False
    substrate: Substrate | None = None
    primitives: Primitives | None = None

    def __init__(
        self,
        evaluate: Callable[..., Outcome] | None = None,
        inputs: int | Sequence[str] = 0,
        outputs: int | Sequence[str] = 0,
        *,
        parameters: int | Ranges = 0,
        behavior: Mapping[str, Bounds | None] | Sequence[str] = (),
        draw: Callable[..., object] | None = None,
        measure: Callable[..., Mapping[str, float]] | None = None,
        ctrnn: bool = False,
        recurrent: bool = False,
        noisy: bool | None = None,
        vectorized: bool = False,
        has_goal: bool = True,
        distance: Distance | None = None,
        substrate: Substrate | None = None,
        primitives: Primitives | None = None,
    ) -> None:
        self.inputs = as_plain(inputs) or as_plain(self.inputs)
        self.outputs = as_plain(outputs) or as_plain(self.outputs)
        self.ctrnn, self.recurrent = ctrnn or self.ctrnn, recurrent or self.recurrent
        self.kind = "ctrnn" if self.ctrnn else "recurrent" if self.recurrent else self.kind
        self.parameters = as_plain(parameters) or as_plain(self.parameters)
        self.picture = draw or self.picture
        self.behavior = as_bounds(as_plain(behavior) or self.behavior)
        if not (self.picture is None or callable(self.picture)):
            raise InputError(f"Task's draw must be a function, draw(axes, champion), not {draw!r}")
        if not (measure is None or callable(measure)):
            raise InputError(f"Task's measure must be a function of a champion, not {measure!r}")
        if measure is not None:
            self.measure = measure  # type: ignore[method-assign, assignment]
        if self.parameters and (self.inputs or self.outputs or self.primitives):
            raise InputError("Task evolves one thing: give parameters, or else a network's size")
        self.noisy = self.noisy if noisy is None else bool(noisy)
        self.vectorized = bool(vectorized or self.vectorized)
        self.has_goal = has_goal and self.has_goal
        self.distance = distance or self.distance
        self.substrate = self.substrate if substrate is None else substrate
        self.primitives = self.primitives if primitives is None else primitives
        if self.primitives is not None:
            self.encodings = ("gp",)
        elif self.parameters:
            self.encodings = ("vector",)
        elif self.substrate is not None:
            self.encodings = ("hyperneat", "ft-neat", "neat")
        if evaluate is not None:
            self.evaluate = evaluate
        if type(self).evaluate_population is Task.evaluate_population or evaluate is not None:
            keywords = keywords_of(getattr(self, "evaluate", None), bool(self.noisy))
            self.settings = {**self.settings, **keywords}
        if type(self) is Task:  # a subclass may still be setting its attributes
            self.shape  # noqa: B018

    @cached_property
    def shape(self) -> Shape:  # type: ignore[override]
        if self.primitives is not None:
            return self.primitives
        if self.parameters:
            ranges = {} if isinstance(self.parameters, Number) else as_ranges(self.parameters)
            count = _COUNT.parse("Task's parameters", len(ranges) or self.parameters)
            return VectorShape(count, ranges)
        # A subclass may have set these after `__init__`.
        sides = {"Task's inputs": as_plain(self.inputs), "Task's outputs": as_plain(self.outputs)}
        if not all(sides.values()):
            raise InputError(
                "Task needs the network's size, as in Task(evaluate, inputs=3, outputs=2); or "
                "parameters=N for a vector, or primitives=... for programs"
            )
        names = [() if isinstance(n, Number) else as_labels(n, what) for what, n in sides.items()]
        inputs, outputs = (
            _COUNT.parse(what, len(named) or n) for (what, n), named in zip(sides.items(), names)
        )
        return NetworkShape(inputs, outputs, self.kind, self.substrate, Names(*names))

    def draw_champion(self, axes: Axes, champion: Individual) -> None:
        """Picture a `champion` on these `axes`, with the task's own `draw` if it has one."""
        if self.picture is None:
            champion.draw(axes)
            return
        folder = os.getcwd()
        try:
            with blaming("the task's draw"):
                self.call_with_settings(self.picture, axes, champion.copy())
        finally:
            os.chdir(folder)

    def evaluate_population(
        self, individuals: Sequence[Any], seeds: Sequence[int]
    ) -> Sequence[Outcome] | Outcomes:
        """Call `evaluate` on each individual in turn or, if it is vectorized, on them all.

        Args:
            individuals: The networks or programs to try.
            seeds: One for each, from which a noisy task makes that individual's generator.
        """
        evaluate: Callable[..., Any] = self.evaluate
        settings = dict(self.settings)
        if self.vectorized:
            generators = [np.random.default_rng(seeds[0])] if self.noisy else []
            return evaluate(as_batch(individuals), *generators, **settings)

        outcomes = []
        for individual, seed in zip(individuals, seeds):
            if self.noisy:
                outcome = evaluate(individual, np.random.default_rng(seed), **settings)
            else:
                outcome = evaluate(individual, **settings)
            # A simulator may use the same list or array again.
            if isinstance(outcome, Outcome) and type(outcome.behavior) is not tuple:
                behavior, objective, solved, viable = outcome
                behavior = behavior[:] if type(behavior) is list else copy.copy(behavior)
                outcome = Outcome(behavior, objective, solved, viable)
            outcomes.append(outcome)
        return outcomes
