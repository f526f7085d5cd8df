"""A network as a policy, and one episode of it. This is the loop whose every step counts."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from neat_novelty.base.extras import has_extra
from neat_novelty.networks.network import Network

if TYPE_CHECKING:
    from gymnasium import Env

    from neat_novelty.tasks.gym.spaces import Actions, Senses

Policy = Callable[[Any], Any]  # from an observation to an action


class Episode(NamedTuple):
    reward: float  # the return
    last: Any  # observation
    steps: int
    cut_short: bool  # by the `steps` setting, before the environment itself ended it


def play(env: Env, policy: Policy, start: int, steps: int) -> Episode:
    """An episode from the seed `start`, of at most `steps` steps."""
    observation, total, step = env.reset(seed=start)[0], 0.0, env.step
    for count in range(1, steps + 1):
        observation, reward, terminated, truncated, _ = step(policy(observation))
        total += float(reward)
        if terminated or truncated:
            return Episode(total, observation, count, False)
    return Episode(total, observation, steps, True)


def record(
    env: Env, policy: Policy, start: int, steps: int, flat: Callable[[Any], ArrayLike]
) -> tuple[Episode, np.ndarray]:
    """As `play`, with a row for the first observation and for each step."""
    rows = []

    def recording(observation: Any) -> Any:
        rows.append(flat(observation))
        return policy(observation)

    episode = play(env, recording, start, steps)
    return episode, np.array([*rows, flat(episode.last)], dtype=float)


def policy_of(
    network: Network, senses: Senses, actions: Actions, scaling: str, clipped: bool
) -> Policy:
    activations, remembers = ("sigmoid",) * actions.count, True
    if topology := getattr(network, "topology", None):  # a hand-written rule has none
        activations = tuple([node.activation for node in topology.nodes[: topology.outputs]])
        remembers = topology.kind != "feed-forward"
    read, choose = _converters(senses, scaling, actions, activations, clipped)
    activate = network.activate

    def policy(observation: Any) -> Any:
        return choose(activate(read(observation)))

    return _memoized(policy) if senses.discrete and not remembers else policy


@lru_cache(maxsize=32)
def _converters(
    senses: Senses, scaling: str, actions: Actions, activations: tuple[str, ...], clipped: bool
) -> tuple[Callable, Callable]:
    if senses.discrete and has_extra("experiments"):
        import_module("numba")  # a table calls a network too seldom for it to turn to numba itself
    return senses.reader(scaling), actions.chooser(activations, clipped)


def _memoized(policy: Policy) -> Policy:
    """Without memory, a network's action in a discrete state need be worked out only once."""
    table: dict[Any, Any] = {}

    def look_up(observation: Any) -> Any:
        try:
            return table[observation]
        except KeyError:
            action = policy(observation)
            if type(action) is int:  # an environment may change an array that it is given
                table[observation] = action
            return action
        except TypeError:  # a state given as a list or an array
            return policy(observation)

    return look_up
