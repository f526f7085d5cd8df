"""A network as a policy, and one episode of it. This is the loop whose every step counts."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from neat_novelty.base.extras import has_extra
from neat_novelty.errors import InputError
from neat_novelty.networks.network import Network

if TYPE_CHECKING:
    from gymnasium import Env

    from neat_novelty.tasks.gym.spaces import Actions, Senses

Policy = Callable[[Any], Any]  # from an observation to an action
Flat = Callable[[Any], ArrayLike]  # from an observation to its numbers
Watch = Callable[..., None]  # is told of the start and of each step


class Episode(NamedTuple):
    reward: float  # the return
    last: Any  # observation
    steps: int
    cut_short: bool  # by the `steps` setting, before the environment itself ended it


def play(env: Env, policy: Policy, start: int, steps: int, watch: Watch | None = None) -> Episode:
    """An episode from the seed `start`, of at most `steps` steps."""
    observation, total, step = env.reset(seed=start)[0], 0.0, env.step
    if watch:
        watch(0, observation)
    for count in range(1, steps + 1):
        observation, reward, terminated, truncated, info = step(action := policy(observation))
        total += float(reward) if isinstance(reward, (float, int)) else _one_number(reward)
        if watch:
            watch(count, observation, actions=action, infos=info)
        if terminated or truncated:
            return Episode(total, observation, count, False)
    return Episode(total, observation, steps, True)


def record(
    env: Env, policy: Policy, start: int, steps: int, flat: Flat, wanted: Sequence[str] = ()
) -> tuple[Episode, np.ndarray, dict[str, Any]]:
    """As `play`, with a row for the first observation and for each step.

    It also gives each step's "actions" and "infos", by those names, if they are `wanted`.
    """
    rows, kept = [], dict[str, Any]({name: [] for name in wanted})

    def watch(count: int, observation: Any, **given: Any) -> None:
        rows.append(flat(observation))
        for name in wanted if count else ():
            kept[name].append(deepcopy(given[name]))  # an environment may use its dict again

    episode = play(env, policy, start, steps, watch)
    if "actions" in kept and env.action_space.shape is not None:
        kept["actions"] = np.array(kept["actions"])
    return episode, np.array(rows, dtype=float), kept


def wanted_by(behavior: Callable) -> list[str]:
    """What a behaviour function names beside the observations."""
    try:
        signature = inspect.signature(behavior)
        wanted = [name for name in ("actions", "infos") if name in signature.parameters]
        signature.bind("observations", **dict.fromkeys(wanted))
    except ValueError:  # some built-in functions have no signature
        return []
    except TypeError:
        raise InputError(
            "GymTask's behavior must be a function of the observations, whose other parameters "
            "are named actions or infos. For its names and bounds, use behavior_bounds."
        ) from None
    return wanted


def random_play(env: Env, flat: Flat, steps: int) -> tuple[np.ndarray, float]:
    """A row for each observation under seeded random actions, and the sum of the rewards."""
    actions = env.action_space  # some environments make a new one at each reset
    actions.seed(0)
    seen, total = [flat(env.reset(seed=0)[0])], 0.0
    for _ in range(steps):
        observation, reward, terminated, truncated, _ = env.step(actions.sample())
        seen.append(flat(observation))
        total += _one_number(reward)
        if terminated or truncated:
            env.reset()
    return np.nan_to_num(np.array(seen, dtype=float), posinf=0, neginf=0), total


def _one_number(reward: Any) -> float:
    try:
        return float(np.asarray(reward).item())
    except (TypeError, ValueError):
        raise InputError(
            f"the environment's reward must be one number, not {reward!r:.60}. Make it one with "
            "a wrapper, as in GymTask(gymnasium.wrappers.TransformReward(env, sum))"
        ) from None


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
