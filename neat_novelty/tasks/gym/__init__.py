"""Any Gymnasium environment as a task: `gym:ENV`, or `GymTask` in a user's own file."""

import math
import multiprocessing
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path
from threading import get_ident
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from neat_novelty.base.extras import require_extra
from neat_novelty.base.names import as_bounds
from neat_novelty.base.random_state import seeded
from neat_novelty.base.settings import Settings, setting
from neat_novelty.base.user_code import catch_user_errors
from neat_novelty.errors import InputError
from neat_novelty.networks.network import Network
from neat_novelty.result import Result
from neat_novelty.task import BaseTask, Bounds, NetworkShape, Outcome
from neat_novelty.tasks.gym.environments import first_environment, opened, repeats, time_limit
from neat_novelty.tasks.gym.episodes import (
    Episode,
    Policy,
    play,
    policy_of,
    random_play,
    record,
    wanted_by,
)
from neat_novelty.tasks.gym.pictures import animate_episode, draw_episode, quiet_pygame

if TYPE_CHECKING:
    from gymnasium import Env

_USUAL_STEPS = 1_000  # for an environment with no time limit of its own
_MOST_FRAMES = 150
_MOST_FPS = 25


@dataclass(frozen=True)
class GymSettings(Settings):
    success: float | None = setting(
        None,
        "This mean return solves the task. If the environment has a pass mark, that replaces the "
        "default.",
    )
    steps: int = setting(
        _USUAL_STEPS,
        "An episode has at most this many steps. The environment's own time limit replaces the "
        "default, and an episode that you cut shorter than that cannot count as a success.",
        1,
        1_000_000,
    )
    episodes: int = setting(1, "An evaluation averages this many episodes.", 1, 1_000)
    observations: str = setting(
        "measured",
        "Observations are scaled by their 'measured' size or their declared 'bounds', or are left "
        "'raw'.",
        choices=("measured", "bounds", "raw"),
    )
    actions: str = setting(
        "spanned",
        "With 'spanned', an output's lowest and highest values give the lowest and highest "
        "action. With 'clipped', 0 and 1 give those, whatever the activation function.",
        choices=("spanned", "clipped"),
    )


class GymTask(BaseTask[Network]):
    """This makes a task of a Gymnasium environment, as in `GymTask("MountainCar-v0")`.

    Observations become up to 1,000 inputs, which are scaled by how large they get under random
    actions. A discrete action has an output for each choice, and the largest wins. A continuous
    action has one output, which is stretched over its bounds.

    Args:
        environment: A name that Gymnasium knows, a function that makes an environment, or an
            environment. An episode should depend only on its seed and actions, so use no wrapper
            that learns as it goes. If a wrapper changes the rewards, set `success` to match.
        behavior: A function from an episode's observations, a row for each step, to its behaviour.
            It may also have parameters named `actions` and `infos`. By default the behaviour is
            the last observation.
        behavior_bounds: Names and bounds, as in `{"x": (-1, 1)}`, like a `Task`'s `behavior`.
        recurrent: If true, networks may remember between steps.
        **options: Any further keyword goes to `gymnasium.make`, or to your function.
    """

    method = "objective"
    evaluations = 15_000
    noisy = True
    objective_name = "return"
    settings: GymSettings

    def __init__(
        self,
        environment: "str | Env | Callable[..., Env]",
        behavior: Callable[..., ArrayLike] | None = None,
        *,
        behavior_bounds: Mapping[str, Bounds | None] | None = None,
        recurrent: bool = False,
        **options: Any,
    ) -> None:
        require_extra("gym", "GymTask")
        import gymnasium

        from neat_novelty.tasks.gym.spaces import Actions, Senses, names_of

        self._describe, self._wanted = behavior, () if behavior is None else wanted_by(behavior)
        self._options, self._named = options, isinstance(environment, str)
        with seeded(0), first_environment(environment, options) as env:
            spec: Any = env.unwrapped.spec  # None, unless `gymnasium.make` made it
            # Not "gym:...", which a run folder would load without us.
            self.name = self._title = spec.id if spec else type(env.unwrapped).__name__
            # A worker makes its own from the registered spec, as it may lack the registration.
            self._source: Any = gymnasium.spec(spec.id) if self._named else environment
            self._limit = time_limit(env)
            self.actions = Actions(env.action_space, self.name)
            self.senses = Senses(env.observation_space, self.name, partial(random_play, env))
            self._warn_about(env)
        self._entry_point = str(spec and spec.entry_point)
        kind = "recurrent" if recurrent else "feed-forward"
        names = names_of(self._entry_point, self.senses.count, self.actions.count)
        self.shape = NetworkShape(self.senses.count, self.actions.count, kind, names=names)
        usual = [] if behavior else [f"last {name}" for name in names.inputs]
        declared = usual if behavior_bounds is None else behavior_bounds
        self.behavior = as_bounds(declared, "behavior_bounds")
        threshold = spec and spec.reward_threshold
        success = None if threshold is None else float(threshold)
        self.settings = GymSettings(success, self._limit or _USUAL_STEPS)

    @property
    def has_goal(self) -> bool:  # type: ignore[override]
        return self.settings.success is not None

    @property
    def passing_mean(self) -> float | None:  # type: ignore[override]
        return self.settings.success

    def with_settings(self, changes: Mapping[str, object]) -> BaseTask[Network]:
        task = super().with_settings(changes)
        if not self._named and task.settings["steps"] > (self._limit or math.inf):
            raise InputError(
                f"steps cannot lengthen the time limit of {self._limit:,} in an environment that "
                "you made. Make it with a larger max_episode_steps."
            )
        return task

    def configs(self, encoding: str) -> Mapping[str, Path]:
        return {"default": Path(__file__).with_name("default.ini")}

    def act(self, network: Network, observation: Any) -> Any:
        """Returns the action that a network takes, for using a champion in your own loop.

        If it evolved with other settings, first apply them with `task.with_settings({...})`.
        """
        return self._policy(network)(observation)

    def evaluate_population(
        self, individuals: Sequence[Network], seeds: Sequence[int]
    ) -> list[Outcome]:
        starts, flat, outcomes = cache(self._starts), self.senses.reader(), []
        steps, previous = self.settings.steps, None
        # Making one of these takes longer than many episodes, and `reset` leaves no trace in them.
        tabular = self._named and self._entry_point.startswith("gymnasium.envs.toy_text.")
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
                        episode, seen, more = record(env, policy, start, steps, flat, self._wanted)
                        behaviors.append(self._describe(seen, **more))
                    episodes.append(episode)
                outcomes.append(self._outcome(episodes, behaviors))
        return outcomes

    def draw(self, result: Result, folder: Path) -> list[Path]:
        with seeded(result.champion_seed), self._environment() as env:
            episode, observations, _ = record(env, *self._replay(result), self.senses.reader())
        names = result.network.names.inputs
        return [draw_episode(observations, episode.reward, names, folder / "episode.png")]

    def animate(self, result: Result, folder: Path) -> list[Path]:
        try:
            with quiet_pygame():
                frames, fps, reward = self._film(result)
        except Exception as error:  # the renderer is the environment's, and the run is still sound
            cause = " ".join(str(error).split()) or f"it raised {type(error).__name__}."
            print(f"No animation, as {self._title} could not be drawn: {cause}", file=sys.stderr)
            return []
        title = f"{self._title}: return {reward:.4g}"
        return [animate_episode(frames, fps, title, folder / "episode.gif")]

    def _film(self, result: Result) -> tuple[dict[int, np.ndarray], int, float]:
        """The champion's frames, how many to show a second, and its return."""
        with seeded(result.champion_seed), self._environment() as env:
            episode = play(env, *self._replay(result))
            if "rgb_array" not in env.metadata.get("render_modes", ()):
                raise InputError("its render_modes do not include 'rgb_array'.")
            rate = env.metadata.get("render_fps") or _MOST_FPS
        stride = math.ceil(max(episode.steps / _MOST_FRAMES, rate / _MOST_FPS))
        try:
            filmed = self._environment(render_mode="rgb_array")
        except TypeError:  # whatever makes it takes no such argument
            filmed = self._environment()
        frames = {}

        def shoot(step: int, *_: object, **__: object) -> None:
            if step % stride == 0 or step == episode.steps:
                frames[step] = np.array(env.render())

        with seeded(result.champion_seed), filmed as env, ExitStack() as afterwards:
            afterwards.callback(setattr, env.unwrapped, "render_mode", env.unwrapped.render_mode)
            env.unwrapped.render_mode = "rgb_array"
            reward = play(env, *self._replay(result), shoot).reward
        if not any(frame.any() for frame in frames.values()):
            raise InputError(
                "its pictures are empty. Make it with render_mode='rgb_array', and do not set "
                "SDL_VIDEODRIVER."
            )
        return frames, math.ceil(min(rate, max(rate / stride, 10))), reward

    def _environment(self, **options: Any) -> Any:
        """A name's time limit may be lengthened. `play` shortens it, and so knows who did."""
        if self._named and self._limit:
            options["max_episode_steps"] = max(self._limit, self.settings.steps)
        return opened(self._source, self._options | options)

    def _warn_about(self, env: "Env") -> None:
        if multiprocessing.parent_process():  # a worker would say it all again
            return
        if parts := ", ".join(self.senses.left_out):
            warning = f"leaving out {parts}, as a network takes only a fixed count of numbers."
            print(f"{self.name}: {warning}", file=sys.stderr)
        if not repeats(env, self.senses.reader()):
            print(
                f"{self.name}: one seed gave two different episodes, so runs will not repeat. Draw "
                "luck from self.np_random, and use no wrapper that learns as it goes, such as "
                "NormalizeObservation.",
                file=sys.stderr,
            )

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


def make(name: str) -> BaseTask:
    with catch_user_errors(f"starting {name}", but=InputError):
        return GymTask(name.partition(":")[2])
