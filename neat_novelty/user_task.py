"""`Task` turns a user's function into a task that keeps the contract in task.py."""

from __future__ import annotations

import copy
import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from numbers import Number
from typing import TYPE_CHECKING, Any

import numpy as np

from neat_novelty.base.names import as_bounds, as_labels, as_plain, as_ranges
from neat_novelty.base.rules import Rule
from neat_novelty.base.user_code import catch_user_errors
from neat_novelty.errors import InputError
from neat_novelty.method import Distance, Outcomes
from neat_novelty.networks.batch import NetworkBatch
from neat_novelty.networks.lazy import PackedNetworks
from neat_novelty.networks.network import Network
from neat_novelty.networks.substrate import Substrate
from neat_novelty.networks.topology import Names
from neat_novelty.programs.primitives import Primitives
from neat_novelty.result import Individual
from neat_novelty.task import BaseTask, Bounds, NetworkShape, Outcome, Shape, VectorShape
from neat_novelty.vectors import Ranges

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COUNT = Rule(int, 1, 10_000)
_PLAIN = (bool, int, float, str)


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
            with catch_user_errors("the task's draw"):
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


def keywords_of(evaluate: object, noisy: bool) -> dict[str, object]:
    """The arguments with a plain default, after the individual and a noisy task's generator."""
    if not callable(evaluate):
        raise InputError(f"Task needs a function, evaluate(network), not {evaluate!r}")
    signature = inspect.signature(evaluate)
    try:
        signature.bind(*range(1 + noisy))
    except TypeError:
        raise InputError(
            f"Task cannot call evaluate{signature}: write evaluate(network), or "
            "evaluate(network, rng) with noisy=True, and give any other argument a default"
        ) from None
    later = list(signature.parameters.values())[1:]
    if noisy and later and later[0].kind != later[0].KEYWORD_ONLY:
        second = later.pop(0)
        if type(second.default) in _PLAIN:
            raise InputError(
                f"with noisy=True, evaluate's second argument is given a generator, but it is "
                f"{second}. Write evaluate(network, rng, {second})."
            )
    return {p.name: p.default for p in later if type(p.default) in _PLAIN}
