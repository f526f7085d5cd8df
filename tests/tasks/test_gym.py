import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st

from neat_novelty import InputError, search
from neat_novelty.tasks import load_task
from neat_novelty.tasks.gym import GymTask
from neat_novelty.tasks.gym_spaces import Actions


class Policy:
    """Stands in for a network."""

    def __init__(self, activate):
        self.activate = activate

    def reset(self):
        pass


def pump(inputs):
    """MountainCar's classic answer: push the way that the car is moving."""
    return [0, 0, 1] if inputs[1] >= 0 else [1, 0, 0]


def idle(inputs):
    return [0, 1, 0]


class Guess(gymnasium.Env):
    """Name the signs of a tiny number and a huge one, both unbounded. It never ends."""

    observation_space = spaces.Box(-np.inf, np.inf, (2,), float)

    def __init__(self, action_space=None):
        self.action_space = action_space or spaces.MultiBinary(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self._draw(), {}

    def step(self, action):
        reward = float(np.all(action == (self.shown > 0)))
        return self._draw(), reward, False, False, {}

    def _draw(self):
        self.shown = self.np_random.choice([-1, 1], 2) * np.array([1e-4, 1e5])
        return self.shown


class Camera(Guess):
    observation_space = spaces.Box(0, 255, (96, 96, 3), np.uint8)


class Reader(Guess):
    observation_space = spaces.Sequence(spaces.Discrete(3))


class Broken(Guess):
    def step(self, action):
        raise RuntimeError("no licence")


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    for kind in (Guess, Camera, Reader, Broken):
        name = f"{kind.__name__}-v0"
        spec = gymnasium.envs.registration.EnvSpec(name, kind)
        monkeypatch.setitem(gymnasium.registry, name, spec)


def outcome(task, activate, seed=0, **settings):
    return task.with_settings(settings).evaluate_population([Policy(activate)], [seed])[0]


def test_an_episode_matches_a_plain_gymnasium_loop():
    env = gymnasium.make("MountainCar-v0")
    observation, _ = env.reset(seed=int(np.random.default_rng(7).integers(2**31)))
    total, over = 0.0, False
    while not over:
        observation, reward, ended, cut, _ = env.step(2 if observation[1] >= 0 else 0)
        total, over = total + reward, ended or cut
    found = outcome(load_task("gym:MountainCar-v0"), pump, seed=7)
    assert found.objective == total > -200
    assert found.behavior.tolist() == observation.tolist()


def test_an_episode_that_ends_is_not_always_a_win():
    task = load_task("gym:MountainCar-v0")
    assert -130 < outcome(task, pump).objective < -110  # it reaches the flag, but too late
    assert not outcome(task, pump).solved
    assert outcome(task, pump, success="-130").solved
    assert not outcome(load_task("gym:CartPole-v1"), lambda inputs: [1, 0]).solved


def test_a_shortened_episode_does_not_pass_the_environments_mark():
    found = outcome(load_task("gym:MountainCar-v0"), idle, steps=50)
    assert (found.objective, found.solved) == (-50, False)


def test_without_a_threshold_nothing_is_solved():
    task = load_task("gym:Pendulum-v1")
    assert not task.has_goal
    assert not outcome(task, lambda inputs: [0.5]).solved
    assert task.with_settings({"success": "-300"}).has_goal
    assert not load_task("gym:CartPole-v1").with_settings({"success": "none"}).has_goal


def test_an_outcome_depends_on_its_seed_and_not_on_the_batch():
    task = pickle.loads(pickle.dumps(load_task("gym:MountainCar-v0")))
    batch = task.evaluate_population([Policy(pump), Policy(idle), Policy(idle)], [1, 2, 3])
    assert batch[2].behavior.tolist() == outcome(task, idle, seed=3).behavior.tolist()
    assert batch[2].behavior.tolist() != batch[1].behavior.tolist()


def test_an_environment_without_a_time_limit_is_capped():
    task = GymTask("Guess-v0", behavior=len)
    assert outcome(task, lambda inputs: [0, 0]).behavior == 1001
    assert outcome(task, lambda inputs: [0, 0], steps=7).behavior == 8


def test_several_episodes_are_averaged():
    lengths = []
    task = GymTask("CartPole-v1", behavior=lambda seen: lengths.append(len(seen) - 1) or len(seen))
    found = outcome(task, lambda inputs: [1, 0], episodes=9)
    assert len(set(lengths)) > 1
    assert found.objective == pytest.approx(sum(lengths) / 9)
    assert found.behavior == pytest.approx(found.objective + 1)


def test_bounded_observations_span_minus_one_to_one():
    seen = []
    task = load_task("gym:MountainCar-v0")
    for corner in ([-1.2, 0.07], [0.6, -0.07]):
        assert task.act(Policy(lambda inputs: seen.append(inputs) or [0, 0, 1]), corner) == 2
    assert np.allclose(seen, [[-1, 1], [1, -1]])


def test_observations_nine_orders_apart_can_both_be_used():
    result = search(GymTask("Guess-v0"), "objective", 1, 1500, steps=30, success=30)
    assert result.solved
    assert result.figures["fresh_return"] > 20


def test_discrete_observations_are_one_hot():
    task = GymTask("FrozenLake-v1", is_slippery=False)
    down = outcome(task, lambda inputs: [0, 1, 0, 0])
    assert down.behavior.tolist() == np.eye(16)[12].tolist()  # the hole below the start


SPACES = [
    spaces.Discrete(4, start=-2),
    spaces.MultiDiscrete([1, 3], start=[5, -1]),
    spaces.MultiBinary(4),
    spaces.Box(-0.1, 0.3, (2, 2)),
    spaces.Box(-3, 3, (4,), int),
    spaces.Box(np.float32([-np.inf, 2, -np.inf, -1]), np.float32([np.inf, np.inf, -5, 1])),
]


@given(st.sampled_from(SPACES), st.lists(st.floats(-2, 2), min_size=4, max_size=4))
def test_every_action_is_in_its_space(space, outputs):
    action = Actions(space, "test").action(outputs)
    assert space.contains(action)
    assert np.isfinite(action).all()


def test_continuous_actions_cover_their_range():
    assert Actions(spaces.Box(-2, 6, (3,)), "test").action([0, 0.25, 1]).tolist() == [-2, 0, 6]
    sigmoid = 1 / (1 + np.exp(-np.array([-20, 0, 3])))
    free = Actions(spaces.Box(-np.inf, np.inf, (3,)), "test")
    assert free.action(sigmoid.tolist()) == pytest.approx([-20, 0, 3])


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("MountainCarr-v0", "Did you mean: `MountainCar`"),
        ("Pendulum-v0", "Pendulum-v1"),
        ("not a name", "Malformed"),
        ("no_such_module:Env-v0", "No module named"),
        ("Camera-v0", "27,648 numbers"),
        ("Broken-v0", "no licence"),
        ("Reader-v0", "not a vector"),
    ],
)
def test_unusable_environments_are_refused_in_one_line(refused, recwarn, name, cause):
    assert cause in refused("run", f"gym:{name}")
    assert not recwarn.list


def test_unsupported_actions_are_refused():
    with pytest.raises(InputError, match="actions are a Text"):
        GymTask("Guess-v0", action_space=spaces.Text(5))


def test_a_users_file_gives_its_own_behaviour_also_to_workers(python, tmp_path):
    (tmp_path / "car.py").write_text(
        "from neat_novelty.tasks.gym import GymTask\n"
        "task = GymTask('MountainCar-v0', behavior=lambda seen: seen[:, 0].max())\n"
    )
    options = ["car.py:task", "--seed", 1, "--evaluations", 30, "--set", "pop_size=10"]
    two = python("-m", "neat_novelty", "run", *options, "--workers", 2, "--out", "two")
    assert two.returncode == 0, two.stderr
    assert (tmp_path / "two" / "episode.png").exists()
    one = search("car.py:task", seed=1, evaluations=30, pop_size=10, out="one")
    assert one.behaviors.shape == (30, 1)
    champions = [(tmp_path / name / "champion.json").read_text() for name in ("one", "two")]
    assert champions[0] == champions[1]
