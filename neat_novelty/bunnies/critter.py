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
    """One layer of linear units, trained by the delta rule. Untrained, every weight is 0."""

    NO_TARGET = None  # in a target: leave this output unit's weights alone

    def __init__(self, inputs: int, outputs: int, learning_rate: float) -> None:
        self.weights = np.zeros((outputs, inputs + 1))  # a row a unit, ending with its bias
        self.learning_rate = learning_rate

    def run(self, state: Sequence[float], target: Target = ()) -> list[float]:
        """The output activations. Given a target, the weights then move towards it."""
        inputs = np.array([*state, 1.0], float)
        outputs = self.weights.dot(inputs).tolist()
        for unit, wanted in enumerate(target):
            if wanted is not Network.NO_TARGET:
                self.weights[unit] += self.learning_rate * (wanted - outputs[unit]) * inputs
        return outputs


class Memory:
    """How a critter chooses an action."""

    def __init__(self, exploitation: float, rng: random.Random) -> None:
        self.exploitation, self.rng = exploitation, rng

    def chances(self, q_values: Sequence[float]) -> list[float]:
        """The Luce choice rule: each action's chance is in proportion to exp(EXPLOITATION * Q)."""
        best = max(q_values)  # taking it away changes no proportion, and exp cannot overflow
        odds = [math.exp(self.exploitation * (q - best)) for q in q_values]
        total = sum(odds)
        return [odd / total for odd in odds]

    def decide(self, q_values: Sequence[float]) -> int:
        """The index of an action."""
        return self.rng.choices(range(len(q_values)), self.chances(q_values))[0]


class Critter(ABC):
    """Something that senses and acts. A Q-value beyond ±`q_limit` raises Diverged."""

    def __init__(
        self, inputs: int, actions: int, parameters: Parameters, rng: random.Random, q_limit: float
    ) -> None:
        self.parameters, self.q_limit = parameters, q_limit
        self.network = Network(inputs, actions, parameters.LR)
        self.memory = Memory(parameters.EXPLOITATION, rng)
        self.target: Target = ()  # the latest, for the window

    @abstractmethod
    def sensory_state(self) -> Sequence[float]:
        """What the sensors say now."""

    @abstractmethod
    def act(self, action: int) -> float:
        """Carry out an action, and return the reinforcement."""

    def run_network(self, state: Sequence[float], target: Target = ()) -> list[float]:
        """A Q-value for each action in this state. Given a target, the network also learns."""
        q_values = self.network.run(state, target)
        if len(target):
            self.target = target
        elif not sum(q_values) < math.inf or max(map(abs, q_values)) > self.q_limit:
            raise Diverged(f"a Q-value passed ±{self.q_limit:,.0f}")
        return q_values
