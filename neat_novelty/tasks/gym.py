"""Any Gymnasium environment as a task: `gym:ENV`, or `GymTask` in a user's own file."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from neat_novelty.base.settings import Settings, setting
from neat_novelty.base.user_code import blamed
from neat_novelty.errors import InputError, require_extra
from neat_novelty.networks.network import Network
from neat_novelty.plots import new_figure, plain, save_figure
from neat_novelty.result import Result
from neat_novelty.task import BaseTask, NetworkShape, Outcome

_USUAL_STEPS = 1_000  # for an environment with no time limit of its own
_FRESH_EPISODES = 20
_MOST_LINES = 8


@dataclass(frozen=True)
class GymSettings(Settings):
    success: float | None = setting(None, "the return that solves the task")
    steps: int = setting(_USUAL_STEPS, "the longest episode", 1, 1_000_000)
    episodes: int = setting(1, "the episodes in an evaluation, which are averaged", 1, 1_000)


class Episode(NamedTuple):
    observations: np.ndarray  # a row for the start and for each step, in the environment's units
    reward: float  # the return
    cut_short: bool  # by the `steps` setting, before the environment's own time limit


class GymTask(BaseTask[Network]):
    """`GymTask("MountainCar-v0", behavior=lambda observations: observations[:, 0].max())`.

    Args:
        environment: A name that Gymnasium knows.
        behavior: Takes an episode's observations, a row a step, and returns the behaviour. By
            default that is the last row.
        recurrent: Whether networks may have cycles, and so remember between steps.
        **options: Given to `gymnasium.make`.
    """

    evaluations = 10_000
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
        from neat_novelty.tasks.gym_spaces import Actions, Senses

        if not (behavior is None or callable(behavior)):
            raise InputError(f"behavior must be a function of the observations, not {behavior!r}")
        with _first_environment(environment, options) as env:
            self.spec = env.spec  # a worker makes its own from this, without the registry
            self.actions = Actions(env.action_space, self.name)
            self.senses = Senses(env, self.name)
        self._describe = behavior
        kind = "recurrent" if recurrent else "feed-forward"
        self.shape = NetworkShape(self.senses.count, self.actions.count, kind)
        threshold, limit = self.spec.reward_threshold, self.spec.max_episode_steps
        success = None if threshold is None else float(threshold)
        self.settings = GymSettings(success, limit or _USUAL_STEPS)

    @property
    def has_goal(self) -> bool:  # type: ignore[override]
        return self.settings.success is not None

    def configs(self, encoding: str) -> Mapping[str, Path]:
        return {"default": Path(__file__).with_suffix(".ini")}

    def act(self, network: Network, observation: Any) -> Any:
        """The action that a network takes, for using a champion in your own loop."""
        inputs = self.senses.inputs(self.senses.flat(observation))
        return self.actions.action(network.activate(inputs))

    def evaluate_population(
        self, individuals: Sequence[Network], seeds: Sequence[int]
    ) -> list[Outcome]:
        count = self.settings.episodes
        with self._environment() as env:
            return [
                self._outcome([self._play(env, network, s) for s in _episode_seeds(seed, count)])
                for network, seed in zip(individuals, seeds)
            ]

    def measure(self, champion: Network) -> dict[str, float]:
        """The champion was picked on its luckiest start, so it is tried on others."""
        with self._environment() as env:
            rewards = [self._play(env, champion, seed).reward for seed in range(_FRESH_EPISODES)]
        return {"fresh_return": float(np.mean(rewards))}

    def draw(self, result: Result, folder: Path) -> list[Path]:
        with self._environment() as env:
            episode = self._play(env, result.network, _episode_seeds(result.champion_seed, 1)[0])
        columns = episode.observations.T[:_MOST_LINES]
        figure = new_figure(7, 1 + 1.1 * len(columns))
        rows = figure.subplots(len(columns), sharex=True, squeeze=False)[:, 0]
        for index, (axes, column) in enumerate(zip(rows, columns)):
            axes.plot(column)
            axes.set_ylabel(f"[{index}]")
        rows[0].set_title(plain(f"The champion's observations: return {episode.reward:.4g}"))
        rows[-1].set_xlabel("step")
        return [save_figure(figure, folder / "episode.png")]

    def _environment(self) -> Any:
        import gymnasium

        steps = self.settings.steps
        return gymnasium.make(self.spec, max_episode_steps=steps, disable_env_checker=True)

    def _play(self, env: Any, network: Network, seed: int) -> Episode:
        network.reset()
        seen = [self.senses.flat(env.reset(seed=seed)[0])]
        total, terminated, truncated = 0.0, False, False
        while not (terminated or truncated):
            action = self.actions.action(network.activate(self.senses.inputs(seen[-1])))
            observation, reward, terminated, truncated, _ = env.step(action)
            seen.append(self.senses.flat(observation))
            total += float(reward)
        early = self.settings.steps < (self.spec.max_episode_steps or 0)
        return Episode(np.array(seen), total, early and not terminated)

    def _outcome(self, episodes: list[Episode]) -> Outcome:
        behaviors = [
            self._describe(e.observations) if self._describe else e.observations[-1].copy()
            for e in episodes
        ]
        reward = sum(episode.reward for episode in episodes) / len(episodes)
        success = self.settings.success
        solved = success is not None and reward >= success
        # Where each step costs, a short episode would pass the environment's mark by doing nothing.
        if success == self.spec.reward_threshold and any(e.cut_short for e in episodes):
            solved = False
        behavior = behaviors[0] if len(episodes) == 1 else np.array(behaviors).mean(axis=0)
        return Outcome(behavior, reward, solved)


def _episode_seeds(seed: int, count: int) -> list[int]:
    return np.random.default_rng(seed).integers(2**31, size=count).tolist()


def _first_environment(environment: str, options: dict[str, Any]) -> Any:
    import gymnasium

    if not isinstance(environment, str):
        raise InputError(f"GymTask needs a name such as 'CartPole-v1', not {environment!r}")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # an old version warns, and then raises the same
            return gymnasium.make(environment, disable_env_checker=True, **options)
    except (gymnasium.error.Error, ImportError, TypeError, ValueError) as error:
        cause = " ".join(str(error).split())
        cause += ". Install that package." if isinstance(error, ModuleNotFoundError) else ""
        raise InputError(f"gym:{environment}: Gymnasium cannot make it. {cause}") from None


def make(name: str) -> BaseTask:
    try:
        return GymTask(name.partition(":")[2])
    except InputError:
        raise
    except Exception as error:
        raise blamed(error, f"starting {name}") from error
