"""Playing an episode with a policy, or with random actions.

`play` and a memoized policy run at every step of every evaluation, so they are written for speed.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from neat_novelty.errors import InputError

if TYPE_CHECKING:
    from gymnasium import Env

Policy = Callable[[Any], Any]  # from an observation to an action
Flatten = Callable[[Any], ArrayLike]  # from an observation to its numbers


class Episode(NamedTuple):
    total_reward: float  # the return
    last_observation: Any
    steps: int
    cut_short: bool  # the `steps` setting ended the episode before the environment did


def play(
    env: Env, policy: Policy, seed: int, max_steps: int, on_step: Callable[..., None] | None = None
) -> Episode:
    """Play one episode. `on_step` is called after each step, and for the start as step 0."""
    observation = env.reset(seed=seed)[0]  # `reset` returns (observation, info)
    total_reward = 0.0
    take_step = env.step  # looked up once, for speed
    if on_step:
        on_step(0, observation)
    for step in range(1, max_steps + 1):
        action = policy(observation)
        observation, reward, terminated, truncated, info = take_step(action)
        total_reward += float(reward) if isinstance(reward, (float, int)) else _to_float(reward)
        if on_step:
            on_step(step, observation, actions=action, infos=info)
        if terminated or truncated:
            return Episode(total_reward, observation, step, cut_short=False)
    return Episode(total_reward, observation, max_steps, cut_short=True)


def play_and_record(
    env: Env,
    policy: Policy,
    seed: int,
    max_steps: int,
    flatten: Flatten,
    extra_names: Sequence[str] = (),
) -> tuple[Episode, np.ndarray, dict[str, Any]]:
    """Play one episode. Return the Episode, its observations, and the extras.

    The observations have a row for the start and for each step. The extras are each step's
    "actions" and "infos", if those are among `extra_names`.
    """
    rows = []
    extras: dict[str, Any] = {name: [] for name in extra_names}

    def record_step(step: int, observation: Any, **step_extras: Any) -> None:
        rows.append(flatten(observation))
        if step > 0:
            for name in extra_names:
                # Take a copy, because an environment may reuse its info dict at the next step.
                extras[name].append(deepcopy(step_extras[name]))

    episode = play(env, policy, seed, max_steps, record_step)
    # A Tuple or Dict space has no shape, so its actions stay in a list.
    if "actions" in extras and env.action_space.shape is not None:
        extras["actions"] = np.array(extras["actions"])
    return episode, np.array(rows, dtype=float), extras


def find_extra_parameters(behavior: Callable) -> list[str]:
    """Return which of "actions" and "infos" the behaviour function takes."""
    try:
        signature = inspect.signature(behavior)
        names = [name for name in ("actions", "infos") if name in signature.parameters]
        # This raises TypeError if the function cannot be called with just those arguments.
        signature.bind("observations", **dict.fromkeys(names))
    except ValueError:  # some built-in functions have no signature
        return []
    except TypeError:
        raise InputError(
            "GymTask's behavior must be a function of the observations, whose other parameters "
            "are named actions or infos. For its names and bounds, use behavior_bounds."
        ) from None
    return names


def play_randomly(env: Env, flatten: Flatten, steps: int) -> tuple[np.ndarray, float]:
    """Take seeded random actions. Return a row for each observation, and the total reward."""
    # Hold on to the seeded space, because some environments make a new space at each reset.
    action_space = env.action_space
    action_space.seed(0)
    observation = env.reset(seed=0)[0]  # `reset` returns (observation, info)
    rows = [flatten(observation)]
    total_reward = 0.0
    for _ in range(steps):
        observation, reward, terminated, truncated, _ = env.step(action_space.sample())
        rows.append(flatten(observation))
        total_reward += _to_float(reward)
        if terminated or truncated:
            env.reset()
    # Replace each NaN or infinite observation with 0.
    return np.nan_to_num(np.array(rows, dtype=float), posinf=0, neginf=0), total_reward


def _to_float(reward: Any) -> float:
    """Convert a reward, which may be a NumPy scalar or an array of one number, to a float."""
    try:
        return float(np.asarray(reward).item())
    except (TypeError, ValueError):
        raise InputError(
            f"the environment's reward must be one number, not {reward!r:.60}. Make it one with "
            "a wrapper, as in GymTask(gymnasium.wrappers.TransformReward(env, sum))"
        ) from None


def memoize(policy: Policy) -> Policy:
    """Return a policy that works out its action only once for each discrete state."""
    actions_by_state: dict = {}

    def look_up(observation: Any) -> Any:
        try:
            return actions_by_state[observation]
        except KeyError:
            action = policy(observation)
            if type(action) is int:  # never store an array, which the environment might change
                actions_by_state[observation] = action
            return action
        except TypeError:  # the state is a list or an array, which cannot be a key
            return policy(observation)

    return look_up
