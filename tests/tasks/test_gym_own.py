"""Environments that users make themselves, their behaviours, and their films."""

import os
import re
import shlex
import threading
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces, wrappers
from PIL import Image

from neat_novelty import InputError, compare, search
from neat_novelty.tasks.gym import GymTask

BLUE = (30, 90, 200)


class Rule:
    """Stands in for a network."""

    def __init__(self, activate):
        self.activate = activate

    def reset(self):
        pass


class Lift(gymnasium.Env):
    """Goes up by its action. It is not registered, and fills the same `info` at every step."""

    metadata = {"render_modes": ["rgb_array"]}
    observation_space = spaces.Box(0, 8, (1,))
    action_space = spaces.Discrete(3)

    def __init__(self, floors=4):
        self.floors, self.closed, self.info = floors, False, {"height": np.zeros(1)}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.time = self.info["height"][0] = 0
        return np.float32([0]), {}

    def step(self, action):
        self.time += 1
        self.info["height"] += action
        return np.float32([self.time]), action, self.time == self.floors, False, self.info

    def render(self):
        """As highway-env's, which draws nothing under SDL's dummy driver."""
        if self.render_mode == "rgb_array":
            lit = os.environ.get("SDL_VIDEODRIVER") != "dummy"
            return np.full((20, 30, 3), BLUE if lit else 0, np.uint8)
        return None

    def close(self):
        self.closed = True


def outcome(task, activate, seed=0):
    return task.evaluate_population([Rule(activate)], [seed])[0]


def up(inputs):
    return [0, 0, 1]


def up_and_then_wait(inputs):
    return [0, 0, 1] if inputs[0] < 3 else [1, 0, 0]


def stacked():
    return wrappers.FrameStackObservation(gymnasium.make("CartPole-v1"), 2)


@pytest.mark.parametrize("given", [stacked, stacked()], ids=["function", "environment"])
def test_a_wrapped_environment_plays_as_in_a_plain_loop(given):
    task, env = GymTask(given).with_settings({"observations": "raw"}), stacked()
    observation = env.reset(seed=int(np.random.default_rng(3).integers(2**31)))[0]
    total, over = 0, False
    while not over:
        observation, reward, *ends, _ = env.step(int(observation[1, 2] > observation[0, 2]))
        total, over = total + reward, any(ends)
    found = outcome(task, lambda inputs: [inputs[2], inputs[6]], seed=3)
    assert found.objective == total > 20
    assert found.behavior.tolist() == observation.ravel().tolist()
    assert (task.shape.inputs, task.settings.success, task.settings.steps) == (8, 475, 500)


@pytest.mark.parametrize("name", ["CartPole-v1", "FrozenLake-v1"])
def test_a_name_a_function_and_an_environment_give_the_same_run(name):
    kinds = name, lambda: gymnasium.make(name), gymnasium.make(name)
    runs = [search(GymTask(given), seed=2, evaluations=60, pop_size=10) for given in kinds]
    assert len({(run.behaviors.tobytes(), run.objective) for run in runs}) == 1


def test_a_function_is_given_the_keywords_and_its_environments_are_closed():
    made = []
    task = GymTask(lambda floors: made.append(Lift(floors)) or made[-1], floors=7)
    assert outcome(task, up).objective == 14
    assert made and all(env.closed for env in made)
    assert not task.has_goal


def test_an_environment_is_used_as_it_is_and_left_open():
    env = Lift()
    env.lock = threading.Lock()  # which no copy could have
    task = GymTask(env)
    env.floors = 6
    assert outcome(task, up).objective == 12
    assert not env.closed


def test_steps_is_an_unregistered_time_limit_and_cannot_pass_it():
    task = GymTask(wrappers.TimeLimit(Lift(floors=0), 1200))
    assert outcome(task, up).objective == 2400
    assert outcome(task.with_settings({"steps": 5}), up).objective == 10
    with pytest.raises(InputError, match="cannot lengthen the time limit of 1,200"):
        search(task, steps=1201)


@pytest.mark.parametrize(
    ("arguments", "keywords", "cause"),
    [
        ([None], {}, "needs a name"),
        ([lambda: None], {}, "a function that returns one, not None"),
        ([gymnasium.make_vec("CartPole-v1", 2)], {}, "one gymnasium.Env"),
        ([Lift()], {"floors": 3}, "cannot give floors="),
        ([Lift, {"x": (0, 1)}], {}, "use behavior_bounds"),
        ([Lift, lambda observations, info: 0], {}, "named actions or infos"),
        ([Lift, lambda actions: 0], {}, "a function of the observations"),
        ([Lift], {"behavior_bounds": {"x": (1, 0)}}, "the lower first"),
    ],
)
def test_a_mistaken_argument_is_explained(arguments, keywords, cause):
    with pytest.raises(InputError, match=cause):
        GymTask(*arguments, **keywords)


@pytest.mark.parametrize("learning", [wrappers.NormalizeObservation, wrappers.NormalizeReward])
def test_a_wrapper_that_learns_between_episodes_gets_one_line(learning, capsys):
    GymTask(learning(gymnasium.make("CartPole-v1")))
    [line] = capsys.readouterr().err.splitlines()
    assert "runs will not repeat" in line


def test_an_environment_that_renews_its_action_space_is_measured_alike_each_time(capsys):
    class Renewing(Lift):
        def reset(self, **given):
            self.action_space = spaces.Discrete(100)
            return super().reset(**given)

    GymTask(Renewing)
    GymTask(stacked)
    assert not capsys.readouterr().err


def test_a_behaviour_sees_each_steps_action_and_info():
    def describe(observations, infos, actions):
        assert len(observations) == 5
        return [*(info["height"][0] for info in infos), (actions == 2).mean()]

    assert outcome(GymTask(Lift, describe), up_and_then_wait).behavior == [2, 4, 6, 6, 0.75]


def test_a_behaviour_gets_actions_of_several_parts_as_the_environment_does():
    space = spaces.Dict(lift=spaces.Discrete(3))
    env = wrappers.TransformAction(Lift(), lambda action: action["lift"], space)
    task = GymTask(env, lambda _, actions: [action["lift"] for action in actions])
    assert outcome(task, up_and_then_wait).behavior == [2, 2, 2, 0]


@pytest.mark.parametrize("describe", [max, np.max, lambda seen, scale=1: scale * seen.max()])
def test_any_function_of_the_observations_alone_is_a_behaviour(describe):
    assert outcome(GymTask(Lift, describe), up).behavior == 4


def test_bounds_make_the_repertoire_a_grid():
    bounds = {"height": (-0.5, 8.5)}
    task = GymTask(Lift, lambda _, actions: actions.sum(), behavior_bounds=bounds)
    result = search(task, "map-elites", 1, 1800, pop_size=20, cells=9)
    assert result.figures["coverage"] == len(np.unique(result.behaviors)) / 9 > 0.2


@pytest.mark.parametrize("reward", [np.array([1.0, 2.0]), [1, 2], {"speed": 1}, None])
def test_a_reward_must_be_one_number(reward):
    with pytest.raises(InputError, match="reward must be one number"):
        GymTask(wrappers.TransformReward(Lift(), lambda _: reward))
    env = Lift()
    task = GymTask(wrappers.TransformReward(env, lambda r: reward if env.time > 4 else r))
    env.floors = 5  # an ending that random actions did not reach
    with pytest.raises(InputError, match="reward must be one number"):
        search(task, seed=1, evaluations=20, pop_size=10)


@pytest.mark.parametrize("kind", [np.float32, lambda reward: np.array([reward]), np.array])
def test_one_number_of_any_type_is_a_reward(kind):
    assert outcome(GymTask(wrappers.TransformReward(Lift(), kind)), up).objective == 8


@pytest.mark.parametrize("given", [Lift, Lift()], ids=["function", "environment"])
def test_a_film_shows_what_the_environment_draws_in_a_users_own_program(given, monkeypatch):
    monkeypatch.delenv("SDL_VIDEODRIVER", raising=False)
    task = GymTask(given)
    [path] = task.animate(search(task, "random", 1, 20, pop_size=10), Path())
    with Image.open(path) as gif:
        middle = gif.convert("RGB").getpixel((gif.width // 2, gif.height // 2))
        assert gif.n_frames == 5
    assert middle == pytest.approx(BLUE, abs=8)
    assert given.render_mode is None and "SDL_VIDEODRIVER" not in os.environ


def test_an_empty_film_is_explained_and_not_saved(monkeypatch, capsys):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    task = GymTask(Lift)
    assert task.animate(search(task, "random", 1, 20, pop_size=10), Path()) == []
    assert "its pictures are empty" in capsys.readouterr().err


OWN_FILE = """
import gymnasium
from neat_novelty.tasks.gym import GymTask

def make():
    return gymnasium.wrappers.FrameStackObservation(gymnasium.make("CartPole-v1"), 2)

task = GymTask({}, lambda _, actions: actions.mean(), behavior_bounds={{"right": (0, 1)}})
"""


@pytest.mark.parametrize("given", ["make", "make()"])
def test_a_file_runs_on_workers_is_resumed_and_is_shown(given, cli):
    Path("own.py").write_text(OWN_FILE.format(given))
    options = ["own.py:task", "--seed", 1, "--set", "pop_size=10", "--set", "success=none"]
    assert cli("run", *options, "--evaluations", 200, "--out", "whole")[0] == 0
    assert cli("run", *options, "--evaluations", 100, "--workers", 2, "--out", "parts")[0] == 0
    assert cli("resume", "parts", "--task", "own.py:task", "--evaluations", 200)[0] == 0
    assert len({Path(run, "champion.json").read_text() for run in ("whole", "parts")}) == 1
    status, out, _ = cli("show", "parts", "--task", "own.py:task")
    assert status == 0 and "Its behaviour: right" in out and "has changed" not in out


def test_the_tutorials_files_run_as_it_says(cli):
    page = (Path(__file__).parents[2] / "docs/tutorials/gymnasium.md").read_text(encoding="utf-8")
    for name, code in re.findall(r"Save this as `(.*?)`.*?```python\n(.*?)```", page, re.S):
        Path(name).write_text(code)
    commands = re.findall(r"python -m neat_novelty (.*\.py:task.*)", page.replace("2000", "300"))
    assert [cli(*shlex.split(command))[0] for command in commands] == [0, 0, 0]
    assert '"solved": true' in Path("stack/result.json").read_text()


def test_a_comparison_sends_an_environment_to_its_workers():
    task = GymTask(stacked())
    one, two = (
        compare(task, ["objective"], runs=2, seed=1, evaluations=40, pop_size=10, workers=workers)
        for workers in (1, 2)
    )
    assert len({tuple(row["objective"] for row in each.records()) for each in (one, two)}) == 1
