"""The checks of a student's Learner, which controls a real bunny while all its calls are logged.

A "life" is the log of one bunny's steps. Each part is judged on a life that is set up so that
mistakes in the other parts do not matter.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from neat_novelty.bunnies.critter import Network, Target
from neat_novelty.bunnies.parameters import Parameters
from neat_novelty.bunnies.world import Bunny, World
from neat_novelty.course.error_skipper import ERROR_SKIPPER
from neat_novelty.course.rubric import LEARNER_FILE, PartFailed, require
from neat_novelty.course.student_code import catch_student_errors, load_class, require_importable
from neat_novelty.course.student_values import format_items, format_value, is_close

_LIFE_STEPS = 150
_FIXED_DISCOUNT = 0.5  # in a life whose Q-values are fixed


class _Run(NamedTuple):
    """A _Run is one call of the network without a target."""

    state: list[float]
    outputs: list[float]


class _Lesson(NamedTuple):
    """A _Lesson is one call of the network with a target, which trains it."""

    state: list[float]
    targets: dict[int, float]  # by action, leaving out the targets that would change no weight


@dataclass
class _Step:
    """A _Step logs one time step: the true state and Q-values, and what the learner did."""

    number: int
    state: list[int]
    q_values: list[float]
    sensed: bool = False  # the learner called sensory_state() before it acted
    runs: list[_Run] = field(default_factory=list)
    lessons: list[_Lesson] = field(default_factory=list)
    decide_inputs: list[list[float]] = field(default_factory=list)  # Q-values given to decide
    chosen_action: int | None = None  # what decide returned
    actions: list[int] = field(default_factory=list)  # the actions that were carried out
    reinforcement: float = 0.0
    crash: PartFailed | None = None

    def require(self, condition: object, example: str, hint: str) -> None:
        """Fail the part unless the condition is true. A crash in this step is blamed first."""
        if not condition:
            raise self.crash or PartFailed(example, hint)


_Life = list[_Step]


class _Update(NamedTuple):
    """An _Update is the target that a step made for the action of the step before it."""

    previous: _Step
    step: _Step
    target: float


class _LoggedLearner:
    """A _LoggedLearner runs a student's learner, and logs the calls that it makes to its bunny.

    The bunny's Q-values all start at `q_value`. If that is None, its weights are random.
    """

    def __init__(self, learner_class: type, bunny: Any, q_value: float | None) -> None:
        self.bunny = bunny
        self.life: _Life = []
        # This step is not part of the life. It takes any calls that the learner's __init__ makes.
        self.current = _Step(number=0, state=[], q_values=[])
        bunny.q_limit = math.inf
        weights = bunny.network.weights  # the network's own array, which is changed in place
        if q_value is None:
            weights += np.random.default_rng(0).normal(-0.5, 2, weights.shape)
        else:
            weights[:, -1] = q_value  # the last column holds each output's bias
        _add_listener(bunny, "sensory_state", self._log_sense)
        _add_listener(bunny, "act", self._log_act)
        _add_listener(bunny.memory, "decide", self._log_decide)
        _add_listener(bunny.network, "run", self._log_run)
        with catch_student_errors("Learner(critter)"):
            self.learner = learner_class(bunny)

    def step(self) -> None:
        """Run and log one step of the student's learner."""
        # Calling through the classes bypasses the listeners, so these two calls are not logged.
        state = Bunny.sensory_state(self.bunny)
        q_values = Network.run(self.bunny.network, state)
        number = len(self.life) + 1
        self.current = _Step(number, state, q_values)
        self.life.append(self.current)
        ERROR_SKIPPER.enabled = number == 1  # a statement that fails may be skipped only in step 1
        try:
            with catch_student_errors(f"step {number}"):
                self.learner.step()
        except PartFailed as failure:
            self.current.crash = failure
        ERROR_SKIPPER.enabled = False

    def _log_sense(self, _state: object) -> None:
        if not self.current.actions:
            self.current.sensed = True

    def _log_act(self, reinforcement: float, action: int) -> None:
        self.current.actions.append(action)
        self.current.reinforcement = reinforcement

    def _log_decide(self, action: int, q_values: Sequence[float]) -> None:
        self.current.decide_inputs.append(list(q_values))
        self.current.chosen_action = action

    def _log_run(self, outputs: list[float], state: Sequence[float], target: Target = ()) -> None:
        """Log a call of the network: as a lesson if it has a target, or else as a run."""
        targets = {i: value for i, value in enumerate(target) if value is not Network.NO_TARGET}
        if not targets:
            self.current.runs.append(_Run(list(state), list(outputs)))
            return
        # A target that equals its output changes no weight, just as NO_TARGET changes none.
        effective = {i: value for i, value in targets.items() if value != outputs[i]}
        self.current.lessons.append(_Lesson(list(state), effective or targets))


def _add_listener(owner: object, name: str, listener: Callable[..., None]) -> None:
    """Make each call of the owner's method also call `listener(result, *arguments)`."""
    method = getattr(owner, name)

    def wrapper(*args: object, **kwargs: object) -> object:
        result = method(*args, **kwargs)
        listener(result, *args, **kwargs)
        return result

    setattr(owner, name, wrapper)


def _load_learner(with_skipper: bool = False) -> type:
    return load_class(LEARNER_FILE, "Learner", with_skipper)


def _simulate_lives(
    parameters: Parameters, q_value: float | None, classes: Sequence[type]
) -> list[_Life]:
    """Simulate one bunny's life for each learner class, while the other bunnies sit still."""
    lives = []
    unused_classes = list(classes)

    def make_learner(bunny: Any) -> Any:
        if not unused_classes:
            return SimpleNamespace(step=lambda: None)  # a learner that does nothing
        learner = _LoggedLearner(unused_classes.pop(0), bunny, q_value)
        lives.append(learner.life)
        return learner

    world = World(parameters, seed=1, make_learner=make_learner)
    for _ in range(_LIFE_STEPS):
        world.step()
    return lives


def _simulate_life(parameters: Parameters, q_value: float | None) -> _Life:
    """Simulate one life. If step 1 crashes, start again and skip the statements that fail in it."""
    life = _simulate_lives(parameters, q_value, [_load_learner()])[0]
    crash = life[0].crash
    if crash:
        life = _simulate_lives(parameters, q_value, [_load_learner(with_skipper=True)])[0]
        life[0].crash = crash  # the skipped crash still counts against the first step
    return life


@cache
def _normal_life() -> _Life:
    """Return a life with the default parameters, which starts from random weights."""
    return _simulate_life(Parameters(), q_value=None)


@cache
def _fixed_life(q_value: float, discount: float = _FIXED_DISCOUNT) -> _Life:
    """Return a life in which every Q-value stays at `q_value`, and moving costs nothing."""
    parameters = Parameters(DISCOUNT=discount, LR=0, STEP_COST=0, TURN_COST=0)
    return _simulate_life(parameters, q_value)


def _list_updates(life: _Life) -> list[_Update]:
    """Return an update for each lesson after the first step. A life with none fails the part."""
    life[1].require(  # life[1] is the second step, the first that should learn
        any(step.lessons for step in life[1:]),
        "No step made a target.",
        "Write the step that learns, then look at this one again.",
    )
    updates = []
    for previous, step in pairwise(life):
        last_action = previous.actions[-1] if previous.actions else 0
        for lesson in step.lessons:
            # A target for the wrong action still counts here, as that mistake has its own check.
            first_target = next(iter(lesson.targets.values()))
            updates.append(_Update(previous, step, lesson.targets.get(last_action, first_target)))
    return updates


def _require_right_targets(life: _Life, discount: float, hint: str) -> None:
    """Fail the part at the first target that breaks the Q-learning rule."""
    for previous, step, target in _list_updates(life):
        expected = previous.reinforcement + discount * max(step.q_values)
        if not is_close(target, expected):
            raise PartFailed(
                f"After an action earned {previous.reinforcement:g}, with DISCOUNT {discount} and "
                f"the Q-values {format_value(step.q_values)}, step {step.number} made the target "
                f"{format_value(target)}, not {expected:.4g}.",
                hint,
            )


def _early_lessons(life: _Life) -> list[list[_Lesson]]:
    """Return the lessons of each of the first few steps."""
    return [step.lessons for step in life[:9]]


class LearnerChecks:
    """LearnerChecks has a `check_` method for each part of learner.py."""

    def __init__(self) -> None:
        _normal_life()  # a file that cannot even start a life fails here, once for all its parts

    def check_sense(self) -> None:
        for step in _normal_life():
            step.require(
                step.sensed,
                f"Step {step.number} did not call sensory_state() before it acted.",
                "The world moves between steps, so sense anew.",
            )

    def check_q_values(self) -> None:
        for step in _normal_life():
            step.require(
                any(run.state == step.state for run in step.runs),
                f"Step {step.number} did not run the network on its state, without a target.",
                "The Q-values are the network's outputs for the state that was just sensed.",
            )

    def check_decide(self) -> None:
        """Check that each step decides once from its Q-values, and carries out that action."""
        for step in _normal_life():
            runs = [run for run in step.runs if run.state == step.state]
            if not runs:  # running on the wrong state already costs the part "Q-values"
                runs = step.runs
            accepted = [step.q_values] + [run.outputs for run in runs]
            step.require(
                len(step.decide_inputs) == 1 and step.decide_inputs[0] in accepted,
                f"In step {step.number} the Q-values are {format_value(step.q_values)}, but the "
                f"calls of decide were given {format_value(step.decide_inputs)}.",
                "The critter's memory chooses, once a step, from the present state's Q-values.",
            )
            step.require(
                step.actions == [step.chosen_action],
                f"In step {step.number} decide chose action {step.chosen_action}, but the actions "
                f"carried out were {format_value(step.actions)}.",
                "Carry out the chosen action, once.",
            )

    def check_best_value(self) -> None:
        """Check that the target is made from the highest Q-value of the present state."""
        # Compare the first updates of two lives, which differ only in their Q-values.
        low = _list_updates(_fixed_life(q_value=-2))[0]
        high = _list_updates(_fixed_life(q_value=8))[0]
        require(
            not is_close(low.target, high.target),
            f"Step {low.step.number} makes the same target whether its Q-values are all -2 or "
            "all 8.",
            "The best Q-value is that of the present state, and it goes into the target.",
        )
        hint = "Find the highest Q-value of the present state, whichever action is chosen."
        try:
            _require_right_targets(_fixed_life(q_value=8), _FIXED_DISCOUNT, hint)
        except PartFailed:
            # All the Q-values are 8 in that life, so the student cannot have picked the wrong one.
            # The mistake is in the formula, which the part "target" checks.
            return
        _require_right_targets(_fixed_life(q_value=-2), _FIXED_DISCOUNT, hint)
        _require_right_targets(_normal_life(), Parameters.DISCOUNT, hint)

    def check_target(self) -> None:
        """Check that only the last action gets a target, and that it obeys the Q-learning rule."""
        updates = _list_updates(_normal_life()) + _list_updates(_fixed_life(q_value=8))
        for previous, step, _ in updates:
            previous.require(
                previous.actions, f"Step {previous.number} did not act.", "Mend `decide` first."
            )
            action = previous.actions[-1]
            trained_actions = list(step.lessons[0].targets)  # the dict's keys are the actions
            require(
                trained_actions == [action],
                f"After action {action}, step {step.number} made targets for {trained_actions}.",
                "One output unit has a target: that of the action which was reinforced.",
            )

        # Try several discounts. If two give the same targets, the student ignores DISCOUNT.
        lives = {discount: _fixed_life(q_value=8, discount=discount) for discount in (0.25, 0.5, 0)}
        targets = {}
        for discount, life in lives.items():
            targets[discount] = [update.target for update in _list_updates(life)]
        hint = "Compare it with the Q-learning rule. Whose reinforcement is it?"
        if targets[0.25] == targets[0.5]:
            hint = "The target stays the same when the critter's DISCOUNT changes."
        for discount, life in lives.items():
            _require_right_targets(life, discount, hint)

    def check_learn(self) -> None:
        """Check that each step but the first trains the network once, on the previous state."""
        for life in _normal_life(), _fixed_life(q_value=8):
            for previous, step in pairwise(life):
                if step.crash:
                    raise step.crash
                opening = (
                    f"After action {format_items(previous.actions)} earned "
                    f"{previous.reinforcement:g}, step {step.number} trained the network"
                )
                require(
                    len(step.lessons) == 1,
                    f"{opening} {len(step.lessons)} times.",
                    "Each step but the first learns once, even after an action or a reward of 0.",
                )
                require(
                    step.lessons[0].state == previous.state,
                    f"{opening} on another state than step {previous.number}'s.",
                    "In which state was the reinforced action chosen?",
                )

    def check_first_step(self) -> None:
        """Check that a first step learns nothing, not even from another bunny's last step."""
        require_importable(LEARNER_FILE)  # or no bunny would get as far as its first step
        _list_updates(_normal_life())  # this fails the part if the learner never learns at all
        # Two learners of one class share its class variables, but a class that is loaded twice has
        # two sets of them. So these pairs of lives differ if the student keeps a memory there.
        shared = _simulate_lives(Parameters(), q_value=None, classes=[_load_learner()] * 2)
        separate = _simulate_lives(
            Parameters(), q_value=None, classes=[_load_learner(), _load_learner()]
        )

        first_step = shared[0][0]  # the first bunny's first step
        hint = "On its first step, a critter has no last step to learn from."
        if first_step.crash:
            if _normal_life()[1].crash:  # the second step fails too, so the hint would mislead
                raise first_step.crash
            raise PartFailed(first_step.crash.example, hint)
        require(not first_step.lessons, "Step 1 trained the network.", hint)
        for shared_life, separate_life in zip(shared, separate):
            require(
                _early_lessons(shared_life) == _early_lessons(separate_life),
                "With two bunnies in the world, one learned from the other's last step.",
                "Each learner must remember its own last step, in variables of `self`.",
            )
