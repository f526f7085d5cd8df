"""Any Gymnasium environment as a task: `gym:ENV`, or `GymTask` in a user's own file."""

import math
import multiprocessing
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path
from threading import get_ident
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from neat_novelty.base.extras import has_extra, require_extra
from neat_novelty.base.names import as_bounds
from neat_novelty.base.random_state import seeded
from neat_novelty.base.settings import Settings, setting
from neat_novelty.base.space import NamedBounds
from neat_novelty.base.user_code import catch_user_errors
from neat_novelty.errors import InputError, warn
from neat_novelty.networks.network import Network
from neat_novelty.result import Result
from neat_novelty.task import BaseTask, NetworkShape, Outcome
from neat_novelty.tasks.gym.environments import (
    find_time_limit,
    is_repeatable,
    open_checked_environment,
    open_environment,
)
from neat_novelty.tasks.gym.episodes import (
    Episode,
    Policy,
    find_extra_parameters,
    memoize,
    play,
    play_and_record,
)
from neat_novelty.tasks.gym.pictures import animate_episode, draw_episode, quiet_pygame

if TYPE_CHECKING:
    from gymnasium import Env

    from neat_novelty.tasks.gym.spaces import Actions, Observations

_USUAL_STEPS = 1_000  # for an environment with no time limit of its own
_MAX_FRAMES = 150
_MIN_FPS = 10  # unless the environment's own rate is lower
_MAX_FPS = 25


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
        behavior_bounds: NamedBounds | None = None,
        recurrent: bool = False,
        **options: Any,
    ) -> None:
        require_extra("gym", "GymTask")
        import gymnasium

        from neat_novelty.tasks.gym.spaces import Actions, Observations, find_names

        self._behavior_function = behavior
        self._extra_names = [] if behavior is None else find_extra_parameters(behavior)
        self._options = options
        self._made_by_name = isinstance(environment, str)
        with seeded(0), open_checked_environment(environment, options) as env:
            spec: Any = env.unwrapped.spec  # None, unless `gymnasium.make` made it
            self._title = spec.id if spec else type(env.unwrapped).__name__
            # The name has no "gym:" prefix. With one, a saved run would reload as the built-in
            # task, and not from the user's own file.
            self.name = self._title
            # Keep the spec in place of the name, which may not be registered in a worker process.
            self._source: Any = gymnasium.spec(spec.id) if self._made_by_name else environment
            self._time_limit = find_time_limit(env)
            self.actions = Actions(env.action_space, self.name)
            self.observations = Observations(env, self.name)
            self._print_warnings(env)
        self._entry_point = str(spec.entry_point) if spec else ""

        kind = "recurrent" if recurrent else "feed-forward"
        names = find_names(self._entry_point, self.observations.count, self.actions.count)
        self.shape = NetworkShape(self.observations.count, self.actions.count, kind, names=names)
        default_names = [] if behavior else [f"last {name}" for name in names.inputs]
        bounds = default_names if behavior_bounds is None else behavior_bounds
        self.behavior = as_bounds(bounds, "behavior_bounds")
        success = None
        if spec and spec.reward_threshold is not None:
            success = float(spec.reward_threshold)
        self.settings = GymSettings(success, self._time_limit or _USUAL_STEPS)

    @property
    def has_goal(self) -> bool:  # type: ignore[override]
        return self.settings.success is not None

    @property
    def passing_mean(self) -> float | None:  # type: ignore[override]
        return self.settings.success

    def with_settings(self, changes: Mapping[str, object]) -> BaseTask[Network]:
        task = super().with_settings(changes)
        has_fixed_limit = self._time_limit and not self._made_by_name
        if has_fixed_limit and task.settings["steps"] > self._time_limit:
            raise InputError(
                f"steps cannot lengthen the time limit of {self._time_limit:,} in an environment "
                "that you made. Make it with a larger max_episode_steps."
            )
        return task

    def configs(self, encoding: str) -> Mapping[str, Path]:
        return {"default": Path(__file__).with_name("default.ini")}

    def act(self, network: Network, observation: Any) -> Any:
        """Returns the action that a network takes, for using a champion in your own loop.

        If it evolved with other settings, first apply them with `task.with_settings({...})`.
        """
        return self._make_policy(network)(observation)

    def evaluate_population(
        self, individuals: Sequence[Network], seeds: Sequence[int]
    ) -> list[Outcome]:
        episode_seeds = cache(self._draw_episode_seeds)  # many networks may share a seed
        flatten = self.observations.make_encoder()
        steps = self.settings.steps
        outcomes = []
        previous_network = None
        with self._open_for_evaluation() as env:
            for network, seed in zip(individuals, seeds):
                if network is not previous_network:  # repeated trials of a network share a policy
                    policy = self._make_policy(network)
                    previous_network = network
                episodes = []
                behaviors: list[ArrayLike] = []
                for episode_seed in episode_seeds(seed):
                    network.reset()
                    if self._behavior_function is None:
                        episode = play(env, policy, episode_seed, steps)
                        behaviors.append(np.array(flatten(episode.last_observation), dtype=float))
                    else:
                        episode, observations, extras = play_and_record(
                            env, policy, episode_seed, steps, flatten, self._extra_names
                        )
                        behaviors.append(self._behavior_function(observations, **extras))
                    episodes.append(episode)
                outcomes.append(self._make_outcome(episodes, behaviors))
        return outcomes

    def draw(self, result: Result, folder: Path) -> list[Path]:
        """Plot the observations of the champion's recorded episode."""
        flatten = self.observations.make_encoder()
        with seeded(result.champion_seed), self._open() as env:
            episode, observations, _ = play_and_record(env, *self._prepare_replay(result), flatten)
        names = result.network.names.inputs
        return [draw_episode(observations, episode.total_reward, names, folder / "episode.png")]

    def animate(self, result: Result, folder: Path) -> list[Path]:
        """Film the champion's recorded episode, or say why that cannot be done."""
        try:
            with quiet_pygame():
                frames, fps, reward = self._film(result)
        except Exception as error:  # the environment's renderer may raise anything
            cause = " ".join(str(error).split()) or f"it raised {type(error).__name__}."
            warn(f"No animation, as {self._title} could not be drawn: {cause}")
            return []
        title = f"{self._title}: return {reward:.4g}"
        return [animate_episode(frames, fps, title, folder / "episode.gif")]

    def _film(self, result: Result) -> tuple[dict[int, np.ndarray], int, float]:
        """Return the champion's frames by step, the frames per second, and the total reward."""
        # A first replay finds the episode's length, and so how many steps to skip between frames.
        with seeded(result.champion_seed), self._open() as env:
            episode = play(env, *self._prepare_replay(result))
            if "rgb_array" not in env.metadata.get("render_modes", ()):
                raise InputError("its render_modes do not include 'rgb_array'.")
            native_fps = env.metadata.get("render_fps") or _MAX_FPS
        # Film every `stride`-th step, so that neither the frame count nor the rate is too high.
        stride = math.ceil(max(episode.steps / _MAX_FRAMES, native_fps / _MAX_FPS))
        # Play in real time, but speed up a film that would drop below _MIN_FPS.
        fps = min(native_fps, max(native_fps / stride, _MIN_FPS))

        try:
            rendering_env = self._open(render_mode="rgb_array")
        except TypeError:  # the function that makes the environment takes no such argument
            rendering_env = self._open()
        frames = {}

        def capture_frame(step: int, *_: object, **__: object) -> None:
            if step % stride == 0 or step == episode.steps:
                frames[step] = np.array(env.render())

        with seeded(result.champion_seed), rendering_env as env:
            original_mode = env.unwrapped.render_mode  # the environment may be the user's own
            env.unwrapped.render_mode = "rgb_array"
            try:
                reward = play(env, *self._prepare_replay(result), capture_frame).total_reward
            finally:
                env.unwrapped.render_mode = original_mode
        if not any(frame.any() for frame in frames.values()):
            raise InputError(
                "its pictures are empty. Make it with render_mode='rgb_array', and do not set "
                "SDL_VIDEODRIVER."
            )
        return frames, math.ceil(fps), reward

    def _open(self, **options: Any) -> Any:
        """Return the environment, for a `with` block."""
        # The time limit is only lengthened here. `play` applies a shorter one itself, so that it
        # can tell an episode that was cut short from one that the environment ended.
        if self._made_by_name and self._time_limit:
            options["max_episode_steps"] = max(self._time_limit, self.settings.steps)
        return open_environment(self._source, self._options | options)

    def _open_for_evaluation(self) -> Any:
        """Return the environment for a `with` block. A toy-text environment is made only once."""
        # Making a toy-text environment, such as Taxi, takes longer than playing many episodes.
        # Reusing it is safe, because `reset` clears all that an episode changed.
        if self._made_by_name and self._entry_point.startswith("gymnasium.envs.toy_text."):
            return nullcontext(_open_cached(self, get_ident()))
        return self._open()

    def _print_warnings(self, env: "Env") -> None:
        """Warn if parts of the observations are left out, or if episodes do not repeat."""
        if multiprocessing.parent_process():  # this is a worker, and the main process has warned
            return
        if self.observations.left_out:
            warn(
                f"{self.name}: leaving out {', '.join(self.observations.left_out)}, as a network "
                "takes only a fixed count of numbers."
            )
        if not is_repeatable(env, self.observations.make_encoder()):
            warn(
                f"{self.name}: one seed gave two different episodes, so runs will not repeat. Draw "
                "luck from self.np_random, and use no wrapper that learns as it goes, such as "
                "NormalizeObservation."
            )

    def _draw_episode_seeds(self, seed: int) -> list[int]:
        """Return a seed for each episode of the evaluation that has this seed."""
        rng = np.random.default_rng(seed)
        return [int(rng.integers(2**31)) for _ in range(self.settings.episodes)]

    def _prepare_replay(self, result: Result) -> tuple[Policy, int, int]:
        """Reset the champion, and return the policy, seed and step limit of its first episode."""
        result.network.reset()
        seed = self._draw_episode_seeds(result.champion_seed)[0]
        return self._make_policy(result.network), seed, self.settings.steps

    def _make_policy(self, network: Network) -> Policy:
        """Return the function from an observation to the network's action."""
        topology = getattr(network, "topology", None)
        if topology:
            output_nodes = topology.nodes[: topology.outputs]
            activations = tuple([node.activation for node in output_nodes])
            has_memory = topology.kind != "feed-forward"
        else:  # a hand-written rule stands in for the network
            activations = ("sigmoid",) * self.actions.count
            has_memory = True
        encode, decode = _make_converters(
            self.observations,
            self.actions,
            activations,
            scaling=self.settings.observations,
            clipped=self.settings.actions == "clipped",
        )
        activate = network.activate

        def policy(observation: Any) -> Any:
            return decode(activate(encode(observation)))

        if self.observations.is_discrete and not has_memory:
            return memoize(policy)
        return policy

    def _make_outcome(self, episodes: list[Episode], behaviors: list[Any]) -> Outcome:
        """Average the episodes' returns and behaviours, and judge whether they solve the task."""
        reward = sum([episode.total_reward for episode in episodes]) / len(episodes)
        behavior = behaviors[0] if len(episodes) == 1 else np.array(behaviors).mean(axis=0)
        if self.settings.success is None:
            return Outcome(behavior, reward)
        # An episode that was cut short cannot solve the task. If each step has a negative reward,
        # a short episode could otherwise pass by doing nothing.
        cut_short = any([episode.cut_short for episode in episodes])
        solved = reward >= self.settings.success and not cut_short
        return Outcome(behavior, reward, solved, viable=not cut_short)


@lru_cache(maxsize=32)
def _make_converters(
    observations: "Observations",
    actions: "Actions",
    activations: tuple[str, ...],
    scaling: str,
    clipped: bool,
) -> tuple[Callable, Callable]:
    """Return the functions from an observation to inputs, and from outputs to an action."""
    if observations.is_discrete and has_extra("experiments"):
        # Networks run faster once numba is imported. A network imports it only after many calls,
        # and a memoized policy makes too few, so import it here.
        import_module("numba")
    return observations.make_encoder(scaling), actions.make_decoder(activations, clipped)


@lru_cache(maxsize=4)
def _open_cached(task: GymTask, thread_id: int) -> Any:
    """Return an environment that stays open. `thread_id` gives each thread its own cached one."""
    return task._open()


def make(name: str) -> BaseTask:
    """Return the task for a name such as "gym:CartPole-v1"."""
    with catch_user_errors(f"starting {name}", but=InputError):
        return GymTask(name.removeprefix("gym:"))
