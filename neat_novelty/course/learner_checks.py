"""A student's Learner, in a real bunny in the real world, with all that it does written down.

Each part is judged on a life that the other parts' mistakes cannot change.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from types import SimpleNamespace
from typing import Any

import numpy as np

from neat_novelty.bunnies.critter import Network, Target
from neat_novelty.bunnies.parameters import Parameters
from neat_novelty.bunnies.world import Bunny, World
from neat_novelty.course.forgiving import Forgiveness
from neat_novelty.course.parts import LEARNER, Wrong, require
from neat_novelty.course.student_code import class_in, load, near, shown, trying

_STEPS, _DISCOUNT = 150, Parameters.DISCOUNT
_LEARN_FIRST = "Write the step that learns, then look at this one again."
_FORGIVENESS = Forgiveness()
_IDLE = SimpleNamespace(step=lambda: None)


@dataclass
class _Step:
    """One time step: how things stood as it began, and what the learner did."""

    number: int
    state: list[int]
    q_values: list[float]
    sensed: bool = False
    runs: list[tuple[list[float], list[float]]] = field(default_factory=list)  # state, outputs
    # For each lesson the state, and the targets that would change a weight, by their action.
    lessons: list[tuple[list[float], dict[int, float]]] = field(default_factory=list)
    decisions: list[tuple[list[float], int]] = field(default_factory=list)
    acts: list[int] = field(default_factory=list)
    reinforcement: float = 0.0
    crash: Wrong | None = None

    def require(self, right: object, example: str, hint: str) -> None:
        """If the step ended in an error, that is the likelier cause."""
        if not right:
            raise self.crash or Wrong(example, hint)


class _Observed:
    """Stands between the world and a learner, whose bunny it listens to."""

    def __init__(self, own: type, bunny: Any, q_value: float | None) -> None:
        self.bunny, self.steps, self.now = bunny, list[_Step](), _Step(0, [], [])
        bunny.q_limit, weights = math.inf, bunny.network.weights
        if q_value is None:
            weights += np.random.default_rng(0).normal(-0.5, 2, weights.shape)
        else:
            weights[:, -1] = q_value
        _listen(bunny, "sensory_state", self._sensed)
        _listen(bunny, "act", self._acted)
        _listen(bunny.memory, "decide", self._decided)
        _listen(bunny.network, "run", self._ran)
        with trying("Learner(critter)"):
            self.learner = own(bunny)

    def step(self) -> None:
        state = Bunny.sensory_state(self.bunny)
        self.now = _Step(len(self.steps) + 1, state, Network.run(self.bunny.network, state))
        self.steps.append(self.now)
        try:
            with trying(f"step {self.now.number}"), _FORGIVENESS.granted(self.now.number == 1):
                self.learner.step()
        except Wrong as wrong:
            self.now.crash = wrong

    def _sensed(self, _state: object) -> None:
        self.now.sensed |= not self.now.acts

    def _acted(self, reinforcement: float, action: int) -> None:
        self.now.acts.append(action)
        self.now.reinforcement = reinforcement

    def _decided(self, action: int, q_values: Sequence[float]) -> None:
        self.now.decisions.append((list(q_values), action))

    def _ran(self, outputs: list[float], state: Sequence[float], target: Target = ()) -> None:
        given = {unit: value for unit, value in enumerate(target) if value is not Network.NO_TARGET}
        # A target that is the unit's own output leaves it alone, as NO_TARGET does.
        changes = {unit: value for unit, value in given.items() if value != outputs[unit]}
        if given:
            self.now.lessons.append((list(state), changes or given))
        else:
            self.now.runs.append((list(state), list(outputs)))


def _listen(owner: object, name: str, listener: Callable[..., None]) -> None:
    """The listener hears what the method returned, and then its arguments."""
    real = getattr(owner, name)

    def method(*given: object, **named: object) -> object:
        result = real(*given, **named)
        listener(result, *given, **named)
        return result

    setattr(owner, name, method)


def _learner_class() -> type:
    return class_in(LEARNER, "Learner")


def _lives(
    parameters: Parameters, q_value: float | None, classes: Sequence[type]
) -> list[list[_Step]]:
    """Simulate one bunny's life for each class, while the other bunnies sit still.

    With no Q-value, the weights are random.
    """
    observed: list[_Observed] = []

    def make_learner(bunny: Any) -> Any:
        if len(observed) == len(classes):
            return _IDLE
        observed.append(_Observed(classes[len(observed)], bunny, q_value))
        return observed[-1]

    world = World(parameters, 1, make_learner)
    for _ in range(_STEPS):
        world.step()
    return [one.steps for one in observed]


def _life(parameters: Parameters, q_value: float | None) -> list[_Step]:
    """Simulate one life. If its first step fails, live it again, and skip what failed there."""
    (life,) = _lives(parameters, q_value, [_learner_class()])
    crash = life[0].crash
    if crash:
        (life,) = _lives(parameters, q_value, [class_in(LEARNER, "Learner", _FORGIVENESS)])
        life[0].crash = crash
    return life


@cache
def _real_life() -> list[_Step]:
    return _life(Parameters(), None)


@cache
def _fixed_life(q_value: float, discount: float = 0.5) -> list[_Step]:
    """Every Q-value is this one, and never changes. A turn's reinforcement is 0."""
    parameters = Parameters(DISCOUNT=discount, LR=0, STEP_COST=0, TURN_COST=0)
    return _life(parameters, q_value)


def _targets(life: list[_Step]) -> list[tuple[_Step, _Step, float]]:
    """For each lesson the last step, the present one and the target's value."""
    life[1].require(any(step.lessons for step in life[1:]), "No step made a target.", _LEARN_FIRST)
    return [
        (last, step, changes.get(last.acts[-1] if last.acts else 0, next(iter(changes.values()))))
        for last, step in pairwise(life)
        for _, changes in step.lessons
    ]


class LearnerChecks:
    def __init__(self) -> None:
        _real_life()

    def sense(self) -> None:
        for step in _real_life():
            example = f"Step {step.number} did not call sensory_state() before it acted."
            step.require(step.sensed, example, "The world moves between steps, so sense anew.")

    def q_values(self) -> None:
        for step in _real_life():
            step.require(
                step.state in [state for state, _ in step.runs],
                f"Step {step.number} did not run the network on its state, without a target.",
                "The Q-values are the network's outputs for the state that was just sensed.",
            )

    def decide(self) -> None:
        for step in _real_life():
            given = [q_values for q_values, _ in step.decisions]
            # If it never ran on the present state, that is the mark for the Q-values.
            runs = [run for run in step.runs if run[0] == step.state] or step.runs
            step.require(
                len(given) == 1 and given[0] in [step.q_values, *(outputs for _, outputs in runs)],
                f"In step {step.number} the Q-values are {shown(step.q_values)}, but the calls of "
                f"decide were given {shown(given)}.",
                "The critter's memory chooses, once a step, from the present state's Q-values.",
            )
            step.require(
                step.acts == [action := step.decisions[0][1]],
                f"In step {step.number} decide chose action {action}, but the actions carried out "
                f"were {shown(step.acts)}.",
                "Carry out the chosen action, once.",
            )

    def best_value(self) -> None:
        (_, step, low), (*_, high) = (_targets(_fixed_life(q))[0] for q in (-2, 8))
        require(
            not near(low, high),
            f"Step {step.number} makes the same target whether its Q-values are all -2 or all 8.",
            "The best Q-value is that of the present state, and it goes into the target.",
        )
        if not _wrong_target(_fixed_life(8), 0.5):  # or else that is the target's mark
            example = _wrong_target(_fixed_life(-2), 0.5) or _wrong_target(_real_life(), _DISCOUNT)
            hint = "Find the highest Q-value of the present state, whichever action is chosen."
            require(not example, example, hint)

    def target(self) -> None:
        for last, step, _ in _targets(_real_life()) + _targets(_fixed_life(8)):
            last.require(last.acts, f"Step {last.number} did not act.", "Mend `decide` first.")
            units = [unit for _, changes in step.lessons[:1] for unit in changes]
            require(
                units == last.acts[-1:],
                f"After action {last.acts[-1]}, step {step.number} made targets for {units}.",
                "One output unit has a target: that of the action which was reinforced.",
            )
        lives = {discount: _fixed_life(8, discount=discount) for discount in (0.25, 0.5, 0)}
        values = [[value for *_, value in _targets(life)] for life in lives.values()]
        hint = "Compare it with the Q-learning rule. Whose reinforcement is it?"
        if values[0] == values[1]:
            hint = "The target stays the same when the critter's DISCOUNT changes."
        for discount, life in lives.items():
            example = _wrong_target(life, discount)
            require(not example, example, hint)

    def learn(self) -> None:
        for life in _real_life(), _fixed_life(8):
            for last, step in pairwise(life):
                step.require(not step.crash, "", "")
                example = (
                    f"After action {shown(last.acts)[1:-1]} earned {last.reinforcement:g}, step "
                    f"{step.number} trained the network"
                )
                hint = "Each step but the first learns once, even after an action or a reward of 0."
                require(len(step.lessons) == 1, f"{example} {len(step.lessons)} times.", hint)
                hint = "In which state was the reinforced action chosen?"
                require(
                    step.lessons[0][0] == last.state,
                    f"{example} on another state than step {last.number}'s.",
                    hint,
                )

    def first_step(self) -> None:
        if wrong := load(LEARNER)[1]:  # then no bunny would get as far as its first step
            raise wrong
        _targets(_real_life())
        together = _lives(Parameters(), None, [_learner_class()] * 2)
        apart = _lives(Parameters(), None, [_learner_class(), _learner_class()])  # loaded twice
        first = together[0][0]
        hint = "On its first step, a critter has no last step to learn from."
        if first.crash:
            raise first.crash if _real_life()[1].crash else Wrong(first.crash.example, hint)
        require(not first.lessons, "Step 1 trained the network.", hint)
        require(
            [[step.lessons for step in life[:9]] for life in together]
            == [[step.lessons for step in life[:9]] for life in apart],
            "With two bunnies in the world, one learned from the other's last step.",
            "Each learner must remember its own last step, in variables of `self`.",
        )


def _wrong_target(life: list[_Step], discount: float) -> str:
    """The first target that is not the rule's, as an example."""
    for last, step, value in _targets(life):
        if not near(value, right := last.reinforcement + discount * max(step.q_values)):
            return (
                f"After an action earned {last.reinforcement:g}, with DISCOUNT {discount} and the "
                f"Q-values {shown(step.q_values)}, step {step.number} made the target "
                f"{shown(value)}, not {right:.4g}."
            )
    return ""
