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

from neat_novelty.base.names import as_bounds, parse_labels, parse_ranges, to_builtin
from neat_novelty.base.rules import Rule
from neat_novelty.base.space import NamedBounds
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
from neat_novelty.task import BaseTask, NetworkShape, Outcome, Shape, VectorShape
from neat_novelty.vectors import Ranges

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COUNT = Rule(int, 1, 10_000)
_SETTING_TYPES = (bool, int, float, str)


def as_batch(individuals: Sequence[Any]) -> Any:
    """Pack individuals for a vectorized task: as a NetworkBatch, an array or a list of programs."""
    if isinstance(individuals, NetworkBatch | np.ndarray):
        return individuals
    if isinstance(individuals, PackedNetworks) or isinstance(individuals[0], Network):
        return NetworkBatch(individuals)
    if isinstance(individuals[0], np.ndarray):
        return np.array(individuals)
    return list(individuals)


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
    ctrnn = False
    recurrent = False
    substrate: Substrate | None = None
    primitives: Primitives | None = None

    def __init__(
        self,
        evaluate: Callable[..., Outcome] | None = None,
        inputs: int | Sequence[str] = 0,
        outputs: int | Sequence[str] = 0,
        *,
        parameters: int | Ranges = 0,
        behavior: NamedBounds | Sequence[str] = (),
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
        # An argument that is left out falls back on the class attribute, which a subclass may set.
        self.inputs = to_builtin(inputs) or to_builtin(self.inputs)
        self.outputs = to_builtin(outputs) or to_builtin(self.outputs)
        self.parameters = to_builtin(parameters) or to_builtin(self.parameters)
        self.behavior = as_bounds(to_builtin(behavior) or self.behavior)
        self.ctrnn = ctrnn or self.ctrnn
        self.recurrent = recurrent or self.recurrent
        self.picture = draw or self.picture
        self.noisy = self.noisy if noisy is None else bool(noisy)
        self.vectorized = bool(vectorized or self.vectorized)
        self.has_goal = has_goal and self.has_goal
        self.distance = distance or self.distance

        if self.picture is not None and not callable(self.picture):
            raise InputError(f"Task's draw must be a function, draw(axes, champion), not {draw!r}")
        if measure is not None:
            if not callable(measure):
                raise InputError(
                    f"Task's measure must be a function of a champion, not {measure!r}"
                )
            self.measure = measure  # type: ignore[method-assign, assignment]
        if self.parameters and (self.inputs or self.outputs or self.primitives):
            raise InputError("Task evolves one thing: give parameters, or else a network's size")

        if substrate is not None:
            self.substrate = substrate
        if primitives is not None:
            self.primitives = primitives
        self._choose_representation()
        self._adopt_function(evaluate)
        # Compute `shape` now, so that a bad size raises its error here. Skip this for a subclass,
        # which may set more attributes after this constructor returns.
        if type(self) is Task:
            _ = self.shape

    def _choose_representation(self) -> None:
        """Set the kind of network, and the encodings that can evolve the task's individuals."""
        if self.ctrnn:
            self.kind = "ctrnn"
        elif self.recurrent:
            self.kind = "recurrent"

        if self.primitives is not None:
            self.encodings = ("gp",)
        elif self.parameters:
            self.encodings = ("vector",)
        elif self.substrate is not None:
            self.encodings = ("hyperneat", "ft-neat", "neat")

    def _adopt_function(self, evaluate: Callable[..., Outcome] | None) -> None:
        """Keep the user's function, and add its keyword arguments to the task's settings."""
        if evaluate is not None:
            self.evaluate = evaluate
        elif type(self).evaluate_population is not Task.evaluate_population:
            return  # a subclass that overrides `evaluate_population` needs no function
        function = getattr(self, "evaluate", None)  # a subclass may have it as a method
        self.settings = {**self.settings, **_find_settings(function, bool(self.noisy))}

    @cached_property
    def shape(self) -> Shape:  # type: ignore[override]
        """Describe the task's individuals, which are programs, vectors or networks."""
        if self.primitives is not None:
            return self.primitives
        if self.parameters:
            ranges = {} if isinstance(self.parameters, Number) else parse_ranges(self.parameters)
            count = _COUNT.parse("Task's parameters", len(ranges) or self.parameters)
            return VectorShape(count, ranges)

        # Each is a count or a list of names. Convert them again, in case a subclass has set them.
        inputs = to_builtin(self.inputs)
        outputs = to_builtin(self.outputs)
        if not inputs or not outputs:
            raise InputError(
                "Task needs the network's size, as in Task(evaluate, inputs=3, outputs=2); or "
                "parameters=N for a vector, or primitives=... for programs"
            )
        input_names = parse_labels(inputs, "Task's inputs")
        output_names = parse_labels(outputs, "Task's outputs")
        input_count = _COUNT.parse("Task's inputs", len(input_names) or inputs)
        output_count = _COUNT.parse("Task's outputs", len(output_names) or outputs)
        names = Names(input_names, output_names)
        return NetworkShape(input_count, output_count, self.kind, self.substrate, names)

    def draw_champion(self, axes: Axes, champion: Individual) -> None:
        """Draw a `champion` on these `axes`, with the task's own `draw` if it has one."""
        if self.picture is None:
            champion.draw(axes)
            return
        folder = os.getcwd()  # the user's function may change the working folder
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
            seeds: A seed for each individual. A noisy task makes a random generator from it.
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
            # Copy the behaviour, since a simulator may write to the same list or array again.
            # A tuple cannot change, so it needs no copy.
            if isinstance(outcome, Outcome) and type(outcome.behavior) is not tuple:
                behavior, objective, solved, viable = outcome
                # For a list, its own `copy` method is faster than `copy.copy`.
                behavior = behavior.copy() if type(behavior) is list else copy.copy(behavior)
                outcome = Outcome(behavior, objective, solved, viable)
            outcomes.append(outcome)
        return outcomes


def _find_settings(evaluate: object, noisy: bool) -> dict[str, object]:
    """Return the name and default of each of `evaluate`'s arguments that can be a setting.

    Raise an InputError if `evaluate` cannot be called as evaluate(individual), or in a noisy task
    as evaluate(individual, rng).
    """
    if not callable(evaluate):
        raise InputError(f"Task needs a function, evaluate(network), not {evaluate!r}")
    signature = inspect.signature(evaluate)
    try:
        placeholders = ["individual", "rng"] if noisy else ["individual"]
        signature.bind(*placeholders)  # this checks the arguments, and does not call the function
    except TypeError:
        raise InputError(
            f"Task cannot call evaluate{signature}: write evaluate(network), or "
            "evaluate(network, rng) with noisy=True, and give any other argument a default"
        ) from None
    others = list(signature.parameters.values())[1:]  # the parameters after the individual
    # In a noisy task, the next positional parameter receives the generator, so is no setting.
    if noisy and others and others[0].kind != inspect.Parameter.KEYWORD_ONLY:
        rng_parameter = others.pop(0)
        if type(rng_parameter.default) in _SETTING_TYPES:
            raise InputError(
                f"with noisy=True, evaluate's second argument is given a generator, but it is "
                f"{rng_parameter}. Write evaluate(network, rng, {rng_parameter})."
            )
    return {each.name: each.default for each in others if type(each.default) in _SETTING_TYPES}
