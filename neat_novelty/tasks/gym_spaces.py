"""Between Gymnasium's spaces and a network: observations in, actions out."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from neat_novelty.errors import InputError

MOST_NUMBERS = 1_000
_HUGE = 1e6  # environments write "no bound" as infinity, or as the largest float
_TRIAL_STEPS = 500


class Senses:
    """Observations as a flat vector, and as inputs of about -1 to 1."""

    def __init__(self, env: Any, name: str) -> None:
        self.space = env.observation_space
        try:
            self.count = spaces.flatdim(self.space)
        except (ValueError, NotImplementedError):
            raise InputError(
                f"{name}: its observations ({type(self.space).__name__}) are not a vector of "
                "fixed length, which a network needs. Choose another environment."
            ) from None
        if not 1 <= self.count <= MOST_NUMBERS:
            raise InputError(
                f"{name}: an observation has {self.count:,} numbers, and the limit is "
                f"{MOST_NUMBERS:,}. Choose an environment that gives a vector, not an image."
            )
        box: Any = spaces.flatten_space(self.space)
        bounded, low, high = _bounds(box)
        self.centre = (low + high) / 2
        self.scale = np.where(high > low, (high - low) / 2, 1.0)
        if not bounded.all():
            self.scale = np.where(bounded, self.scale, self._magnitudes(env))

    def flat(self, observation: Any) -> np.ndarray:
        if isinstance(self.space, spaces.Box):
            return np.array(observation, dtype=float).ravel()
        return np.array(spaces.flatten(self.space, observation), dtype=float)

    def inputs(self, flat: np.ndarray) -> list[float]:
        return ((flat - self.centre) / self.scale).tolist()

    def _magnitudes(self, env: Any) -> np.ndarray:
        """How large each number gets under random actions, the same on every call."""
        env.action_space.seed(0)
        seen = [self.flat(env.reset(seed=0)[0])]
        for _ in range(_TRIAL_STEPS):
            observation, _, terminated, truncated, _ = env.step(env.action_space.sample())
            seen.append(self.flat(observation))
            if terminated or truncated:
                env.reset()
        largest = np.abs(seen).max(axis=0)
        # A power of two, so that another machine's rounding gives a champion the same inputs.
        return 2 ** np.ceil(np.log2(np.where(largest > 1e-9, largest, 1.0)))


class Actions:
    """A network's outputs, each from 0 to 1, as an action."""

    def __init__(self, space: Any, name: str) -> None:
        kinds = (spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary, spaces.Box)
        if not isinstance(space, kinds):
            raise InputError(
                f"{name}: its actions are a {type(space).__name__}, and only Discrete, "
                "MultiDiscrete, MultiBinary and Box are supported. Choose another environment."
            )
        self.space: Any = space
        self.count = spaces.flatdim(space)
        if self.count > MOST_NUMBERS:
            raise InputError(
                f"{name}: an action needs {self.count:,} outputs, and the limit is "
                f"{MOST_NUMBERS:,}. Choose another environment."
            )
        if isinstance(space, spaces.Box):
            self.bounded, self.low, self.high = _bounds(space)
            self.unbounded = not self.bounded.all()

    def action(self, outputs: Sequence[float]) -> Any:
        space = self.space
        if isinstance(space, spaces.Discrete):
            return int(space.start) + outputs.index(max(outputs))
        if isinstance(space, spaces.MultiDiscrete):
            groups = np.split(np.array(outputs), np.cumsum(space.nvec)[:-1])
            choices = np.reshape([group.argmax() for group in groups], space.shape)
            return (space.start + choices).astype(space.dtype)
        if isinstance(space, spaces.MultiBinary):
            return (np.reshape(outputs, space.shape) > 0.5).astype(space.dtype)
        shares = np.array(outputs).clip(0, 1)
        values = self.low + shares * (self.high - self.low)
        if self.unbounded:
            values = np.where(self.bounded, values, self._stretched(shares))
        if space.dtype.kind != "f":
            values = values.round()
        return values.reshape(space.shape).astype(space.dtype).clip(space.low, space.high)

    def _stretched(self, shares: np.ndarray) -> np.ndarray:
        """The sigmoid undone, and measured from the bound where there is one."""
        shares = shares.clip(1e-15, 1 - 1e-15)
        low, high = self.space.low.ravel(), self.space.high.ravel()
        up, down = -np.log1p(-shares), np.log(shares)
        return np.select([abs(low) < _HUGE, abs(high) < _HUGE], [low + up, high + down], up + down)


def _bounds(box: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which numbers have two real bounds, and those bounds (0 for the other numbers)."""
    low, high = box.low.astype(float).ravel(), box.high.astype(float).ravel()
    bounded = (np.abs(low) <= _HUGE) & (np.abs(high) <= _HUGE)
    return bounded, np.where(bounded, low, 0.0), np.where(bounded, high, 0.0)
