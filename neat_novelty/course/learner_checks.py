"""A student's Learner, in a critter whose life is scripted. Each part varies only what it tests."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field

from neat_novelty.bunnies.critter import Critter, Memory, Network, Target
from neat_novelty.bunnies.learner import Learner
from neat_novelty.bunnies.parameters import Parameters
from neat_novelty.course.parts import LEARNER, Wrong, require
from neat_novelty.course.trying import load, near, shown, trying

_STATES = ([1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1])
_ACTIONS = (2, 0, 1, 1)
_REINFORCEMENTS = (-3.0, 0.0, 7.0, 1.0)
_Q_VALUES = ((2, 3, 1), (1, 8, 4), (-2, -6, -4), (0, 5, 9))
_LEARN_FIRST = "Write the step that learns, then look at this one again."


@dataclass
class _Step:
    """What the learner did in one time step."""

    sensed: bool = False
    runs: list[list[float]] = field(default_factory=list)  # the states, run without a target
    lessons: list[tuple[list[float], list[float | None]]] = field(default_factory=list)
    decided_on: list[list[float]] = field(default_factory=list)
    acts: list[int] = field(default_factory=list)


class _Scripted(Critter):
    """Meets _STATES in turn. Its network gives these Q-values, and never changes."""

    def __init__(self, q_values: Sequence[Sequence[float]], discount: float) -> None:
        super().__init__(4, 3, Parameters(DISCOUNT=discount), random.Random(0), 1e9)
        self.steps: list[_Step] = []
        self.network, self.memory = _Network(self, q_values), _Memory(self)

    @property
    def time(self) -> int:
        return len(self.steps) - 1

    def sensory_state(self) -> list[int]:
        step = self.steps[-1] if self.steps else _Step()
        step.sensed |= not step.acts
        return list(_STATES[(max(self.time, 0) + len(step.acts)) % len(_STATES)])

    def act(self, action: int) -> float:
        self.steps[-1].acts.append(action)
        return _REINFORCEMENTS[self.time]


class _Network(Network):
    def __init__(self, critter: _Scripted, q_values: Sequence[Sequence[float]]) -> None:
        super().__init__(4, 3, critter.parameters.LR)
        self.critter = critter
        self.weights.T[: len(q_values)] = q_values

    def run(self, state: Sequence[float], target: Target = ()) -> list[float]:
        outputs = super().run(state)
        step = self.critter.steps[-1] if self.critter.steps else _Step()
        if any(wanted is not Network.NO_TARGET for wanted in target):
            step.lessons.append((list(state), list(target)))
        else:
            step.runs.append(list(state))
        return outputs


class _Memory(Memory):
    def __init__(self, critter: _Scripted) -> None:
        super().__init__(1.0, random.Random(0))
        self.critter = critter

    def decide(self, q_values: Sequence[float]) -> int:
        self.critter.steps[-1].decided_on.append(list(q_values))
        return _ACTIONS[self.critter.time]


def _learner_class() -> type:
    found = getattr(load(LEARNER), "Learner", None)
    if not isinstance(found, type):
        raise Wrong(f"{LEARNER} has no class Learner.", "Keep the starter's names.")
    if Learner in found.__mro__:
        raise Wrong(f"{LEARNER} uses the package's own Learner.", "Write one of your own.")
    return found


def _life(
    q_values: Sequence[Sequence[float]] = _Q_VALUES, discount: float = 0.5, own: type | None = None
) -> list[_Step]:
    critter, own = _Scripted(q_values, discount), own or _learner_class()
    with trying("Learner(critter)"):
        learner = own(critter)
    for time in range(len(q_values)):
        critter.steps.append(_Step())
        with trying(f"step {time + 1}"):
            learner.step()
    return critter.steps


def _target_value(q_values: Sequence[float]) -> float:
    """The target of step 2, where the critter has these Q-values."""
    lessons = _life([_Q_VALUES[0], q_values])[1].lessons
    require(lessons, "Step 2 gave the network no target.", _LEARN_FIRST)
    target = lessons[0][1]
    values = [*target[_ACTIONS[0] :], *target]
    return next(value for value in values if value is not Network.NO_TARGET)


class LearnerChecks:
    def __init__(self) -> None:
        _learner_class()

    def sense(self) -> None:
        for number, step in enumerate(_life(), start=1):
            example = f"Step {number} did not call sensory_state() before it acted."
            require(step.sensed, example, "The world moves between steps, so each senses anew.")

    def q_values(self) -> None:
        for number, (step, state) in enumerate(zip(_life(), _STATES), start=1):
            require(
                state in step.runs,
                f"In step {number} the state is {state}, but the states that the network was run "
                f"on without a target are {shown(step.runs)}.",
                "The Q-values are the network's outputs for the state that was just sensed.",
            )

    def decide(self) -> None:
        for time, step in enumerate(_life()):
            require(
                step.decided_on == [list(_Q_VALUES[time])],
                f"In step {time + 1} the Q-values are {list(_Q_VALUES[time])}, but the calls of "
                f"decide were given {shown(step.decided_on)}.",
                "The critter's memory chooses, once a step, from the present state's Q-values.",
            )
            require(
                step.acts == [_ACTIONS[time]],
                f"In step {time + 1} decide chose action {_ACTIONS[time]}, but the actions "
                f"carried out were {shown(step.acts)}.",
                "Carry out the chosen action, once.",
            )

    def best_value(self) -> None:
        require(
            not near(_target_value([2, 2, 2]), _target_value([8, 8, 8])),
            "Step 2 makes the same target whether its Q-values are [2, 2, 2] or [8, 8, 8].",
            "The best Q-value is that of the present state, and it goes into the target.",
        )
        for q_values in [2, 8, 4], [-8, -6, -2], [8, 2, 4]:
            flat = [max(q_values)] * 3
            found, right = _target_value(q_values), _target_value(flat)
            require(
                near(found, right),
                f"Step 2's target is {shown(found)} when its Q-values are {q_values}, but "
                f"{shown(right)} when they are {flat}.",
                "Only the best Q-value counts, whichever action is chosen. Which is the best?",
            )

    def target(self) -> None:
        lives = {discount: _life([[4, 4, 4]] * 4, discount) for discount in (0.5, 0.25)}
        for discount, life in lives.items():
            require(any(step.lessons for step in life), "No step made a target.", _LEARN_FIRST)
            for last, step in enumerate(life[1:]):
                acts, reinforcement = life[last].acts, _REINFORCEMENTS[last]
                require(acts, f"Step {last + 1} did not act.", "Mend the part `decide` first.")
                action = acts[-1]  # which need not be the one that decide would choose
                for _, target in step.lessons:
                    example = (
                        f"After action {action} earned {reinforcement:g}, with DISCOUNT {discount} "
                        f"and every Q-value 4, step {last + 2} made the target {shown(target)}"
                    )
                    units = [u for u, value in enumerate(target) if value is not Network.NO_TARGET]
                    hint = "One output unit has a target: that of the action which was reinforced."
                    require(units == [action], f"{example}.", hint)
                    right = reinforcement + discount * 4
                    hint = "Compare it with the Q-learning rule."
                    if all(other[last + 1].lessons == step.lessons for other in lives.values()):
                        hint = "The target stays the same when the critter's DISCOUNT changes."
                    elif any(near(target[action], r + discount * 4) for r in _REINFORCEMENTS):
                        hint += " Whose reinforcement is it?"
                    require(near(target[action], right), f"{example}, not {right:g} there.", hint)

    def learn(self) -> None:
        for last, step in enumerate(_life()[1:]):
            states = [state for state, _ in step.lessons]
            require(
                states == [_STATES[last]],
                f"After an action earned {_REINFORCEMENTS[last]:g} in the state "
                f"{_STATES[last]}, step {last + 2} trained the network on {shown(states)}.",
                "Every step but the first runs the network with a target, once. "
                "In which state was the reinforced action chosen?",
            )

    def first_step(self) -> None:
        require(any(step.lessons for step in _life()), "No step learns at all.", _LEARN_FIRST)
        own = _learner_class()
        for which, hint in (
            ("A critter", "On its first step, a critter has no last step to learn from."),
            ("A second critter", "Each learner must remember its own last step."),
        ):
            lessons = _life(_Q_VALUES[:1], own=own)[0].lessons
            require(not lessons, f"{which} trained its network on its first step.", hint)
