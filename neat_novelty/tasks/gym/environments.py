"""Making an environment from a name, a function or an object, and finding out what it is like.

A user's own environment object is used as it is. If the task has no file, as in a notebook, workers
get a pickled copy of it. A copy of a Box2D or MuJoCo environment loses any changes that were made
after it was created. Giving a function that makes the environment avoids that loss.
"""

import warnings
from contextlib import nullcontext
from typing import Any

import numpy as np

from neat_novelty.base.random_state import seeded
from neat_novelty.errors import InputError
from neat_novelty.tasks.gym.episodes import Flatten, play_randomly

_REPEATED_STEPS = 10


def open_environment(source: Any, options: dict[str, Any]) -> Any:
    """Return an environment for a `with` block, which closes it unless it is the user's own."""
    import gymnasium

    if isinstance(source, str | gymnasium.envs.registration.EnvSpec):
        return gymnasium.make(source, **(options | {"disable_env_checker": True}))
    env = source(**options) if callable(source) else source
    if not isinstance(env, gymnasium.Env):
        raise InputError(
            "GymTask needs a name such as 'CartPole-v1', one gymnasium.Env, or a function that "
            f"returns one, not {env!r:.60}"
        )
    return nullcontext(env) if env is source else env


def open_checked_environment(source: Any, options: dict[str, Any]) -> Any:
    """Open an environment for the first time, and explain any mistake in its name or options."""
    import gymnasium

    if options and isinstance(source, gymnasium.Env):
        raise InputError(
            f"GymTask cannot give {min(options)}= to an environment. Make it with that."
        )
    if not isinstance(source, str):
        return open_environment(source, options)
    try:
        with warnings.catch_warnings():
            # For an outdated environment, Gymnasium warns and then raises the same message.
            warnings.simplefilter("ignore")
            return open_environment(source, options)
    except (gymnasium.error.Error, ImportError, TypeError, ValueError) as error:
        cause = " ".join(str(error).split())
        if isinstance(error, ModuleNotFoundError):
            cause += ". Install that package."
        raise InputError(f"gym:{source}: Gymnasium cannot make it. {cause}") from None


def find_time_limit(env: Any) -> int | None:
    """Return the most steps that the environment allows in an episode, or None for no limit."""
    if env.spec:
        return env.spec.max_episode_steps
    try:  # an environment that is not registered has no spec, so ask its TimeLimit wrapper
        return env.get_wrapper_attr("_max_episode_steps")
    except AttributeError:
        return None


def is_repeatable(env: Any, flatten: Flatten) -> bool:
    """Return whether one seed gives the same first steps of an episode twice."""
    traces = []
    for _ in range(2):
        with seeded(seed=0):
            observations, total_reward = play_randomly(env, flatten, _REPEATED_STEPS)
        traces.append(np.append(observations, total_reward))
    return np.allclose(traces[0], traces[1], equal_nan=True)
