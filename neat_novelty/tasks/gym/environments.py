"""Making an environment from whatever a user gave for one, and finding out what it is like.

A user's own environment is used as it is. Without a task's file, as in a notebook, workers get a
pickled copy, and a Box2D or MuJoCo one then loses any later changes. A function avoids that.
"""

import warnings
from contextlib import nullcontext
from typing import Any

import numpy as np

from neat_novelty.base.random_state import seeded
from neat_novelty.errors import InputError
from neat_novelty.tasks.gym.episodes import Flat, random_play

_REPEATED_STEPS = 10


def opened(source: Any, options: dict[str, Any]) -> Any:
    """An environment for a `with` block, which closes it unless it is the user's own."""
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


def first_environment(source: Any, options: dict[str, Any]) -> Any:
    import gymnasium

    if options and isinstance(source, gymnasium.Env):
        raise InputError(
            f"GymTask cannot give {min(options)}= to an environment. Make it with that."
        )
    if not isinstance(source, str):
        return opened(source, options)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # an old version warns, and then raises the same
            return opened(source, options)
    except (gymnasium.error.Error, ImportError, TypeError, ValueError) as error:
        cause = " ".join(str(error).split())
        cause += ". Install that package." if isinstance(error, ModuleNotFoundError) else ""
        raise InputError(f"gym:{source}: Gymnasium cannot make it. {cause}") from None


def time_limit(env: Any) -> int | None:
    """An environment that is not registered has no spec, so its TimeLimit wrapper is asked."""
    if env.spec:
        return env.spec.max_episode_steps
    try:
        return env.get_wrapper_attr("_max_episode_steps")
    except AttributeError:
        return None


def repeats(env: Any, flat: Flat) -> bool:
    """Whether a seed decides the first steps of an episode."""
    plays = []
    for _ in range(2):
        with seeded(0):
            plays.append(np.append(*random_play(env, flat, _REPEATED_STEPS)))
    return np.allclose(plays[0], plays[1], equal_nan=True)
