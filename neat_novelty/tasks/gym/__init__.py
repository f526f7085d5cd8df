"""Any Gymnasium environment as a task: `gym:ENV`, or `GymTask` in a user's own file."""

import itertools
import math
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from threading import get_ident
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from neat_novelty.base.chance import seeded
from neat_novelty.base.extras import require_extra
from neat_novelty.base.settings import Settings, setting
from neat_novelty.base.user_code import blaming
from neat_novelty.errors import InputError
from neat_novelty.networks.network import Network
from neat_novelty.result import Result
from neat_novelty.task import BaseTask, NetworkShape, Outcome
from neat_novelty.tasks.gym.episodes import Episode, Policy, play, policy_of, record
from neat_novelty.tasks.gym.pictures import Frame, animate_episode, draw_episode, quiet_pygame

_USUAL_STEPS = 1_000  # for an environment with no time limit of its own
_MOST_FRAMES = 150
_MOST_FPS = 25


@dataclass(frozen=True)
class GymSettings(Settings):
    success: float | None = setting(None, "the mean return that solves the task")
    steps: int = setting(_USUAL_STEPS, "the longest episode", 1, 1_000_000)
    episodes: int = setting(1, "the episodes in an evaluation, which are averaged", 1, 1_000)
    observations: str = setting(
        "measured", "how observations are scaled", choices=("measured", "bounds", "raw")
    )
    actions: str = setting("spanned", "how outputs become actions", choices=("spanned", "clipped"))


class GymTask(BaseTask[Network]):
    """`GymTask("MountainCar-v0", behavior=lambda observations: observations[:, 0].max())`.

    Args:
        environment: A name that Gymnasium knows.
        behavior: Takes an episode's observations, a row a step, and returns the behaviour. By
            default that is the last row.
        recurrent: Whether networks may have cycles, and so remember between steps.
        **options: Given to `gymnasium.make`.
    """

    evaluations = 15_000
    noisy = True
    objective_name = "return"
    settings: GymSettings

    def __init__(
        self,
        environment: str,
        behavior: Callable[[np.ndarray], ArrayLike] | None = None,
        *,
        recurrent: bool = False,
        **options: Any,
    ) -> None:
        self.name = str(environment)  # not "gym:...", which a run folder would load without us
        require_extra("gym", self.name)
        import gymnasium

        from neat_novelty.tasks.gym.spaces import Actions, Senses, names_of

        if not (behavior is None or callable(behavior)):
            raise InputError(f"behavior must be a function of the observations, not {behavior!r}")
        self._options = options | {"disable_env_checker": True}
        with seeded(0), _first_environment(environment, self._options) as env:
            # A worker makes its own from the registered spec, as it may lack the registration.
            self.spec = gymnasium.spec(env.unwrapped.spec.id)
            self._limit = (env.spec or self.spec).max_episode_steps
            self.actions = Actions(env.action_space, self.name)
            self.senses = Senses(env, self.name)
        self._describe = behavior
        kind = "recurrent" if recurrent else "feed-forward"
        names = names_of(self.spec.entry_point, self.senses.count, self.actions.count)
        self.shape = NetworkShape(self.senses.count, self.actions.count, kind, names=names)
        self.behavior = {} if behavior else dict.fromkeys(f"last {name}" for name in names.inputs)
        threshold = self.spec.reward_threshold
        success = None if threshold is None else float(threshold)
        self.settings = GymSettings(success, self._limit or _USUAL_STEPS)

    @property
    def has_goal(self) -> bool:  # type: ignore[override]
        return self.settings.success is not None

    @property
    def passing_mean(self) -> float | None:
        return self.settings.success

    def configs(self, encoding: str) -> Mapping[str, Path]:
        return {"default": Path(__file__).with_name("default.ini")}

    def act(self, network: Network, observation: Any) -> Any:
        """The action that a network takes, for using a champion in your own loop."""
        return self._policy(network)(observation)

    def evaluate_population(
        self, individuals: Sequence[Network], seeds: Sequence[int]
    ) -> list[Outcome]:
        starts, flat, outcomes = cache(self._starts), self.senses.reader(), []
        steps, previous = self.settings.steps, None
        # Making one of these takes longer than many episodes, and `reset` leaves no trace in them.
        tabular = str(self.spec.entry_point).startswith("gymnasium.envs.toy_text.")
        with nullcontext(_cached_env(self, get_ident())) if tabular else self._environment() as env:
            for network, seed in zip(individuals, seeds):
                if network is not previous:
                    policy, previous = self._policy(network), network
                episodes = []
                behaviors: list[ArrayLike] = []
                for start in starts(seed):
                    network.reset()
                    if self._describe is None:
                        episode = play(env, policy, start, steps)
                        behaviors.append(np.array(flat(episode.last), dtype=float))
                    else:
                        episode, observations = record(env, policy, start, steps, flat)
                        behaviors.append(self._describe(observations))
                    episodes.append(episode)
                outcomes.append(self._outcome(episodes, behaviors))
        return outcomes

    def draw(self, result: Result, folder: Path) -> list[Path]:
        with seeded(result.champion_seed), self._environment() as env:
            episode, observations = record(env, *self._replay(result), self.senses.reader())
        names = result.network.names.inputs
        return [draw_episode(observations, episode.reward, names, folder / "episode.png")]

    def animate(self, result: Result, folder: Path) -> list[Path]:
        try:
            with quiet_pygame():
                frames, fps, reward = self._film(result)
        except Exception as error:  # the renderer is the environment's, and the run is still sound
            cause = " ".join(str(error).split())
            print(f"No animation, as {self.spec.id} could not be drawn: {cause}", file=sys.stderr)
            return []
        title = f"{self.spec.id}: return {reward:.4g}"
        return [animate_episode(frames, fps, title, folder / "episode.gif")]

    def _film(self, result: Result) -> tuple[list[Frame], int, float]:
        """The champion's frames, how many to show a second, and its return."""
        with seeded(result.champion_seed), self._environment() as env:
            episode = play(env, *self._replay(result))
            if "rgb_array" not in env.metadata.get("render_modes", ()):
                raise InputError("its render_modes do not include 'rgb_array'.")
            rate = env.metadata.get("render_fps") or _MOST_FPS
        stride = math.ceil(max(episode.steps / _MOST_FRAMES, rate / _MOST_FPS))
        try:
            env = self._environment(render_mode="rgb_array")
        except TypeError:  # an entry point that takes no arguments
            env = self._environment()
            env.unwrapped.render_mode = "rgb_array"
        (policy, start, longest), steps, frames = self._replay(result), itertools.count(), []

        def filming(observation: Any) -> Any:
            if (step := next(steps)) % stride == 0:
                frames.append(Frame(step, np.array(env.render())))
            return policy(observation)

        with seeded(result.champion_seed), env:
            episode = play(env, filming, start, longest)
            frames.append(Frame(episode.steps, np.array(env.render())))
        return frames, math.ceil(min(rate, max(rate / stride, 10))), episode.reward

    def _environment(self, **options: Any) -> Any:
        """Its own time limit may be lengthened. `play` shortens it, and so knows who did."""
        import gymnasium

        if self._limit:
            options["max_episode_steps"] = max(self._limit, self.settings.steps)
        return gymnasium.make(self.spec, **(self._options | options))

    def _starts(self, seed: int) -> list[int]:
        draw = np.random.default_rng(seed).integers
        return [int(draw(2**31)) for _ in range(self.settings.episodes)]

    def _replay(self, result: Result) -> tuple[Policy, int, int]:
        """What `play` needs for the champion's recorded episode."""
        result.network.reset()
        start = self._starts(result.champion_seed)[0]
        return self._policy(result.network), start, self.settings.steps

    def _policy(self, network: Network) -> Policy:
        settings, clipped = self.settings, self.settings.actions == "clipped"
        return policy_of(network, self.senses, self.actions, settings.observations, clipped)

    def _outcome(self, episodes: list[Episode], behaviors: list[Any]) -> Outcome:
        reward = sum([episode.reward for episode in episodes]) / len(episodes)
        behavior = behaviors[0] if len(episodes) == 1 else np.array(behaviors).mean(axis=0)
        success = self.settings.success
        if success is None:
            return Outcome(behavior, reward)
        # Where each step costs, a short episode would pass the mark by doing nothing.
        short = any([episode.cut_short for episode in episodes])
        return Outcome(behavior, reward, reward >= success and not short, viable=not short)


@lru_cache(maxsize=4)
def _cached_env(task: GymTask, thread: int) -> Any:
    return task._environment()


def _first_environment(environment: str, options: dict[str, Any]) -> Any:
    import gymnasium

    if not isinstance(environment, str):
        raise InputError(f"GymTask needs a name such as 'CartPole-v1', not {environment!r}")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # an old version warns, and then raises the same
            return gymnasium.make(environment, **options)
    except (gymnasium.error.Error, ImportError, TypeError, ValueError) as error:
        cause = " ".join(str(error).split())
        cause += ". Install that package." if isinstance(error, ModuleNotFoundError) else ""
        raise InputError(f"gym:{environment}: Gymnasium cannot make it. {cause}") from None


def make(name: str) -> BaseTask:
    with blaming(f"starting {name}", but=InputError):
        return GymTask(name.partition(":")[2])
