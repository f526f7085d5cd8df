"""What a learner works with: a critter, with its network and its memory.

    Q(s, a) = the weights into output unit a, times the state s, plus that unit's bias
    weights into a += LR * (target - Q(s, a)) * s

Nothing here knows of bunnies: a subclass of Critter gives the senses and the actions.
"""

import math
import random
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from neat_novelty.bunnies.parameters import Parameters

Target = Sequence[float | None]


class Diverged(ArithmeticError):
    """The Q-values have grown far beyond anything that the reinforcements could add up to."""


class Network:
    """A Network is one layer of linear units, trained by the delta rule. Its weights start at 0."""

    NO_TARGET = None  # in a target: leave this output unit's weights alone

    def __init__(self, inputs: int, outputs: int, learning_rate: float) -> None:
        self.weights = np.zeros((outputs, inputs + 1))  # a row for each unit, ending with its bias
        self.learning_rate = learning_rate

    def run(self, state: Sequence[float], target: Target = ()) -> list[float]:
        """Return the outputs for a state. Given a target, then move the weights towards it."""
        inputs = np.array([*state, 1.0], float)  # the last input, always 1, is for the bias
        outputs = self.weights.dot(inputs).tolist()
        for unit, wanted in enumerate(target):
            if wanted is not Network.NO_TARGET:
                self.weights[unit] += self.learning_rate * (wanted - outputs[unit]) * inputs
        return outputs


class Memory:
    """A Memory chooses a critter's action from its Q-values."""

    def __init__(self, exploitation: float, rng: random.Random) -> None:
        self.exploitation = exploitation
        self.rng = rng

    def chances(self, q_values: Sequence[float]) -> list[float]:
        """Return each action's chance, in proportion to exp(EXPLOITATION * Q): the Luce rule."""
        # Subtracting the best Q-value keeps exp from overflowing, and changes no proportion.
        best = max(q_values)
        odds = [math.exp(self.exploitation * (q - best)) for q in q_values]
        total = sum(odds)
        return [odd / total for odd in odds]

    def decide(self, q_values: Sequence[float]) -> int:
        """Draw an action at random by its chance, and return its index."""
        (action,) = self.rng.choices(range(len(q_values)), weights=self.chances(q_values))
        return action


class Critter(ABC):
    """A Critter senses and acts. A Q-value beyond ±`q_limit` raises Diverged."""

    def __init__(
        self, inputs: int, actions: int, parameters: Parameters, rng: random.Random, q_limit: float
    ) -> None:
        self.parameters = parameters
        self.q_limit = q_limit
        self.network = Network(inputs, actions, parameters.LR)
        self.memory = Memory(parameters.EXPLOITATION, rng)
        self.target: Target = ()  # the latest target, which the window shows

    @abstractmethod
    def sensory_state(self) -> Sequence[float]:
        """Return what the sensors say now."""

    @abstractmethod
    def act(self, action: int) -> float:
        """Carry out an action, and return the reinforcement."""

    def run_network(self, state: Sequence[float], target: Target = ()) -> list[float]:
        """Return each action's Q-value in this state. Given a target, the network also learns."""
        q_values = self.network.run(state, target)
        if len(target):
            self.target = target
            return q_values
        overflowed = not math.isfinite(sum(q_values))  # max alone could miss a NaN
        if overflowed or max(map(abs, q_values)) > self.q_limit:
            raise Diverged(f"a Q-value passed ±{self.q_limit:,.0f}")
        return q_values
