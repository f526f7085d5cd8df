"""The task contract: a task knows the problem, and gives an Outcome for each individual."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from neat_novelty.errors import InputError, unknown
from neat_novelty.settings import Rule

if TYPE_CHECKING:
    from neat_novelty.result import Result

_COUNT = Rule(int, 1, 10_000)


class Outcome(NamedTuple):
    """What one individual did."""

    behavior: Any  # numbers that say what it did: a sequence of fixed length, or one number
    objective: float  # how well it did; larger is better
    solved: bool = False
    viable: bool = True  # it met the minimal criterion


class Task:
    """A problem to search: `Task(evaluate, inputs=3, outputs=2)`.

    `evaluate(network)` returns an Outcome. Its keyword arguments that default to a number, a truth
    value or text are the task's settings, which `--set` changes. A `noisy` task is called as
    `evaluate(network, rng)`, with a NumPy generator, and its elites are evaluated again.
    `distance(a, b)` replaces the Euclidean distance between behaviours. A `substrate` allows the
    hyperneat and ft-neat encodings; with `primitives`, programs evolve in place of networks.

    A task that is faster on a whole population is a subclass that overrides
    `evaluate_population`, and any of the attributes and pictures below.
    """

    name = "task"
    method = "novelty"  # the default
    evaluations = 20_000  # the default budget
    encodings: tuple[str, ...] = ("neat",)  # the first is the default
    inputs = 0
    outputs = 0
    kind = "feed-forward"  # of network: or "recurrent", or "ctrnn"
    noisy = False
    reuses_elites = True  # ignored for a noisy task
    novelty_rule = "papers"  # or "lab": one individual at a time, against the archive alone
    has_goal = True  # false where nothing is ever `solved`, as in walking
    objective_name = "objective"
    distance: Callable[[np.ndarray, np.ndarray], float] | None = None
    substrate: Any = None
    primitives: Any = None
    settings: Mapping[str, Any] = {}
    rules: Mapping[str, Rule] = {}  # one for each setting
    source: str | None = None  # the text of the user's data file, which a run folder keeps

    def __init__(
        self,
        evaluate: Callable[..., Outcome],
        inputs: int = 0,
        outputs: int = 0,
        *,
        recurrent: bool = False,
        noisy: bool = False,
        has_goal: bool = True,
        distance: Callable[[np.ndarray, np.ndarray], float] | None = None,
        substrate: Any = None,
        primitives: Any = None,
    ) -> None:
        if not callable(evaluate):
            raise InputError(f"Task needs a function, evaluate(network), not {evaluate!r}")
        if primitives is not None:
            self.primitives, self.encodings = primitives, ("gp",)
        elif not all(isinstance(size, Integral) and size for size in (inputs, outputs)):
            raise InputError(
                "Task needs the network's size, as in Task(evaluate, inputs=3, outputs=2), "
                "or for programs Task(evaluate, primitives=...)"
            )
        else:
            self.inputs = _COUNT.parse("Task's inputs", inputs)
            self.outputs = _COUNT.parse("Task's outputs", outputs)
        if substrate is not None:
            self.substrate, self.encodings = substrate, ("hyperneat", "ft-neat", "neat")
        self.evaluate, self.noisy, self.distance = evaluate, noisy, distance
        self.kind = "recurrent" if recurrent else "feed-forward"
        self.has_goal = has_goal
        signature = inspect.signature(evaluate)
        try:
            signature.bind(*range(1 + noisy))
        except TypeError:
            raise InputError(
                f"Task cannot call evaluate{signature}: write evaluate(network), or "
                "evaluate(network, rng) with noisy=True, and give any other argument a default"
            ) from None
        parameters = list(signature.parameters.values())[1 + noisy :]
        kinds = (bool, int, float, str)
        self.settings = {p.name: p.default for p in parameters if type(p.default) in kinds}
        self.rules = {name: Rule(type(value)) for name, value in self.settings.items()}

    def evaluate_population(
        self, individuals: Sequence[Any], seeds: Sequence[int]
    ) -> list[Outcome]:
        """An outcome for each individual, which must not depend on the others in the batch.

        A noisy task draws only from `np.random.default_rng(seed)`, with the individual's own seed.
        """
        outcomes = []
        for individual, seed in zip(individuals, seeds):
            individual.reset()
            noise = (np.random.default_rng(seed),) if self.noisy else ()
            outcome = self.evaluate(individual, *noise, **self.settings)
            if isinstance(outcome, Outcome):  # a simulator may use the same list or array again
                outcome = Outcome(copy.copy(outcome.behavior), *outcome[1:])
            outcomes.append(outcome)
        return outcomes

    def with_settings(self, changes: Mapping[str, Any]) -> Task:
        """A copy with some settings changed, each given as text or as a value."""
        changed = dict(self.settings)
        for name, value in changes.items():
            if name not in self.rules:
                raise unknown(f"setting of {self.name}", name, self.rules)
            changed[name] = self.rules[name].parse(name, value)
        task = copy.copy(self)
        task.settings = changed
        return task

    def configs(self, encoding: str) -> Mapping[str, Path]:
        """The task's config files by name: "default", and perhaps "paper".

        Each states only what differs from the encoding's own defaults.
        """
        return {"default": Path(__file__).with_name("own_task.ini")} if encoding == "neat" else {}

    def budget(self, config: Mapping[str, Mapping[str, Any]]) -> int:
        """The default number of evaluations, under this config."""
        return self.evaluations

    def measure(self, champion: Any) -> dict[str, float]:
        """Further figures about a champion, which a result records."""
        return {}

    def draw_behaviors(self, axes: Any, behaviors: np.ndarray) -> None:
        """Show where behaviours (a row each) went."""
        from neat_novelty.plots.behaviors import draw_behaviors

        draw_behaviors(axes, behaviors)

    def draw(self, result: Result, folder: Path) -> list[Path]:
        """Write the task's own quick pictures of a run, for `run` and `show`."""
        return []

    def animate(self, result: Result, folder: Path) -> list[Path]:
        """Write the task's animations, for `show`."""
        return []
