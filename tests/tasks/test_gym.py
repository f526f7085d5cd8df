import math
import pickle
import random
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from neat_novelty import InputError, search
from neat_novelty.networks.network import Network
from neat_novelty.networks.opcodes import ACTIVATIONS
from neat_novelty.networks.topology import Link, Node, Topology
from neat_novelty.tasks import load_task
from neat_novelty.tasks.gym import GymTask
from neat_novelty.tasks.gym.spaces import Actions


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


class Meter(Guess):
    """Shows the given observations in turn."""

    def __init__(self, space, readings):
        self.observation_space, self.readings = space, readings
        self.action_space, self.time = spaces.Discrete(2), 0

    def _draw(self):
        self.time += 1
        return self.readings[self.time % len(self.readings)]

    def step(self, action):
        return self._draw(), action, False, False, {}


class Dice(Guess):
    def _draw(self):
        self.shown = np.array([random.paretovariate(0.5), np.random.pareto(0.5)])
        return self.shown


def doubled():
    return gymnasium.wrappers.TransformReward(gymnasium.make("CartPole-v1"), lambda r: 2 * r)


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    spec = gymnasium.envs.registration.EnvSpec
    car = gymnasium.spec("MountainCar-v0").entry_point
    kinds = Guess, Camera, Reader, Broken, Meter, Dice
    specs = [spec(f"{kind.__name__}-v0", kind) for kind in kinds]
    for each in [*specs, spec("Doubled-v0", doubled), spec("Endless-v0", car, -110)]:
        monkeypatch.setitem(gymnasium.registry, each.id, each)


def linear(weights, activation="sigmoid", kind="feed-forward"):
    """A network with a row of weights for each output, and no biases."""
    outputs, inputs = np.shape(weights)
    nodes = tuple(Node(key, activation) for key in range(outputs))
    links = tuple(Link(-1 - i, key) for key in range(outputs) for i in range(inputs))
    values = np.concatenate([np.ravel(weights), [0.0, 1.0, 1.0] * outputs])
    return Network(Topology(kind, inputs, outputs, nodes, links), values)


def inputs_for(task, observation, **settings):
    seen = []
    spy = Policy(lambda inputs: seen.append(list(inputs)) or [0.0] * task.shape.outputs)
    task.with_settings(settings).act(spy, observation)
    return seen[0]


def action(space, outputs, activation="sigmoid", clipped=False):
    actions = Actions(space, "test")
    return actions.make_decoder([activation] * actions.count, clipped)(list(outputs))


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


@pytest.mark.parametrize("name", ["MountainCar-v0", "Endless-v0"])
@pytest.mark.parametrize("success", [-110, -109])
def test_an_episode_that_we_cut_short_passes_no_threshold(name, success):
    found = outcome(GymTask(name), idle, steps=50, success=success)
    assert found[1:] == (-50, False, False)
    result = search(GymTask(name), "objective", 1, 40, steps=50, success=success, pop_size=10)
    assert not result.solved


def test_an_episode_that_the_environment_ends_is_not_cut_short():
    assert outcome(GymTask("Endless-v0"), pump, steps=150, success=-130).solved
    assert outcome(GymTask("MountainCar-v0"), idle, success=-200).solved
    assert outcome(GymTask("MountainCar-v0"), idle, steps=300).objective == -300
    assert outcome(GymTask("Endless-v0", max_episode_steps=9), idle)[1:] == (-9, True, True)


def test_a_shorter_episode_counts_where_it_is_the_environments_own():
    assert outcome(GymTask("MountainCar-v0", max_episode_steps=50), idle, success=-109).solved
    assert not outcome(GymTask("MountainCar-v0"), idle, steps=50, success=-109).solved


def test_the_defaults_learn_and_a_solution_holds_on_further_episodes():
    task = GymTask("MountainCar-v0")
    result = search(task, seed=1)
    further = task.evaluate_population([result.network] * 100, range(100))
    returns = [found.objective for found in further]
    assert result.solved
    assert np.mean(returns) + 2 * np.std(returns) / 10 >= -110


def test_a_lucky_episode_is_no_solution():
    result = search("gym:FrozenLake-v1", "random", 1, 600)
    assert result.behaviors[:, 15].any()  # some reached the goal
    assert not result.solved
    assert result.objective < 0.5


def test_an_entry_point_may_add_wrappers_of_its_own():
    plain, twice = (outcome(GymTask(n), lambda _: [1, 0]) for n in ("CartPole-v1", "Doubled-v0"))
    assert twice.objective == 2 * plain.objective > 0
    assert GymTask("Doubled-v0").settings.steps == 500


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


def test_the_bounds_scaling_spans_minus_one_to_one():
    task = load_task("gym:MountainCar-v0")
    seen = [inputs_for(task, ends, observations="bounds") for ends in ([-1.2, 0.07], [0.6, -0.07])]
    assert np.allclose(seen, [[-1, 1], [1, -1]])


@pytest.mark.parametrize("copies", [1, 5])
@pytest.mark.parametrize("bound", [1e5, np.inf])
def test_inputs_are_scaled_by_what_happens_and_not_by_the_bounds(bound, copies):
    # An ordinary number, a flag, a tiny number, a large one, and one that stays far from zero.
    readings = np.tile([[-3, 0, -0.001, 100, 294], [2, 1, 2**-11, -1000, 298]], copies)
    task = GymTask("Meter-v0", space=spaces.Box(-bound, bound, (5 * copies,)), readings=readings)
    assert inputs_for(task, readings[0]) == [-3, 0, -0.512, 100 / 1024, -2] * copies
    assert inputs_for(task, readings[1]) == [2, 1, 0.25, -1000 / 1024, 2] * copies
    assert inputs_for(task, readings[0], observations="raw") == readings[0].tolist()


def test_an_environment_that_draws_from_the_global_generators_is_scaled_alike_each_time():
    before = random.getstate()
    assert len({tuple(inputs_for(GymTask("Dice-v0"), [1, 1])) for _ in range(4)}) == 1
    assert random.getstate() == before


def test_observations_nine_orders_apart_can_both_be_used():
    result = search(GymTask("Guess-v0", max_episode_steps=10), "objective", 1, 1500, success=10)
    assert result.solved
    assert result.objective > 9


@pytest.mark.parametrize(
    "space",
    [
        spaces.Discrete(5, start=-2),
        spaces.MultiDiscrete([[2, 3], [1, 4]], start=[[0, 1], [-1, 2]]),
        spaces.MultiBinary([2, 3]),
        spaces.Tuple([spaces.Discrete(3), spaces.Discrete(2)]),
        spaces.Dict(z=spaces.Discrete(3), a=spaces.Tuple([spaces.Box(-2, 2, (2, 9))])),
    ],
)
def test_discrete_parts_are_inputs_of_zero_and_one_as_gymnasium_flattens_them(space):
    space.seed(1)
    readings = [space.sample() for _ in range(20)]
    task = GymTask("Meter-v0", space=space, readings=readings)
    for reading in readings:
        assert inputs_for(task, reading) == spaces.flatten(space, reading).tolist()


@pytest.mark.parametrize("kind", ["feed-forward", "recurrent"])
def test_a_network_in_discrete_states_acts_as_in_a_plain_loop(kind):
    task, env = GymTask("FrozenLake-v1"), gymnasium.make("FrozenLake-v1")
    for seed in range(20):
        network = linear(np.random.default_rng(seed).normal(size=(4, 16)), kind=kind)
        if kind == "recurrent":  # each output inhibits itself, so one state gets many actions
            shape, loops = network.topology, tuple(Link(key, key) for key in range(4))
            shape = Topology(kind, 16, 4, shape.nodes, loops + shape.links)
            network = Network(shape, np.concatenate([[-3.0] * 4, network.values]))
        state, over = env.reset(seed=int(np.random.default_rng(seed).integers(2**31)))[0], False
        while not over:
            state, _, *ends, _ = env.step(int(np.argmax(network.activate(np.eye(16)[state]))))
            over = any(ends)
        assert task.evaluate_population([network], [seed])[0].behavior.argmax() == state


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
    spaces.Box(0, np.inf, (4,), int),
    spaces.Box(2e6, 3e6, (4,)),
    spaces.Box(np.float32([-np.inf, 2, -np.inf, -1]), np.float32([np.inf, np.inf, -5, 1])),
    spaces.Tuple([spaces.Discrete(3, start=1), spaces.Box(-1, 1, (1,))]),
    spaces.Dict(a=spaces.MultiBinary(1), b=spaces.Tuple([spaces.MultiDiscrete([1, 2])])),
]


@given(
    st.sampled_from(SPACES),
    st.sampled_from(ACTIVATIONS),
    st.lists(st.floats(), min_size=4, max_size=4),
)
def test_every_action_is_in_its_space(space, activation, outputs):
    chosen = action(space, outputs, activation)
    assert space.contains(chosen)
    assert np.isfinite(spaces.flatten(space, chosen)).all()


def test_each_group_of_outputs_makes_one_choice():
    space = spaces.MultiDiscrete([2, 3], start=[5, -1])
    assert action(space, [0.2, 0.9, 0.1, 0.2, 0.9]).tolist() == [6, 1]


def test_each_part_of_a_nested_action_takes_its_own_outputs_and_activations():
    arm = spaces.Tuple([spaces.Box(0, 8, (2,)), spaces.Discrete(2, start=4)])
    space = spaces.Dict(arm=arm, gear=spaces.Discrete(3), lamp=spaces.MultiBinary(1))
    choose = Actions(space, "test").make_decoder(["sigmoid", "tanh", *["sigmoid"] * 5, "tanh"])
    chosen = choose([0.25, 0.5, 0.1, 0.9, 0.9, 0.2, 0.3, 0.1])
    assert chosen["arm"][0].tolist() == [2, 6]
    assert (chosen["arm"][1], chosen["gear"], chosen["lamp"].tolist()) == (5, 0, [1])


def test_a_search_learns_an_action_of_two_parts():
    pair = spaces.Tuple([spaces.Discrete(2), spaces.Discrete(2)])
    task = GymTask("Guess-v0", action_space=pair, max_episode_steps=10)
    assert search(task, seed=1, evaluations=1500, success=10).solved


@pytest.mark.parametrize("words", [spaces.Space(), spaces.Sequence(spaces.Discrete(3))])
def test_parts_that_are_no_fixed_count_of_numbers_are_left_out_and_named(words, capsys):
    space = spaces.Dict(a=words, b=spaces.Tuple([spaces.Discrete(2), words, spaces.Box(-5, 5)]))
    reading = {"a": "north", "b": (1, "key", np.float32([3]))}
    task = GymTask("Meter-v0", space=space, readings=[reading])
    assert inputs_for(task, reading) == [0, 1, 3]
    assert outcome(task, lambda inputs: [0, 1], steps=2).behavior.tolist() == [0, 1, 3]
    [line] = capsys.readouterr().err.splitlines()
    assert "leaving out observation['a'], observation['b'][1]," in line
    with pytest.raises(InputError, match="not a vector"):
        GymTask("Meter-v0", space=spaces.Dict(a=words), readings=[reading])


@pytest.mark.parametrize(("low", "high"), [(-2, 6), (2e6, 3e6), (-(2**40), 2**40)])
@pytest.mark.parametrize(
    ("activation", "outputs"), [("sigmoid", [0, 0.25, 1]), ("tanh", [-1, -0.5, 1])]
)
def test_an_activations_range_spans_the_actions(low, high, activation, outputs):
    chosen = action(spaces.Box(low, high, (3,)), outputs, activation)
    assert chosen.tolist() == [low, low + (high - low) / 4, high]


def test_a_tanh_network_gives_every_torque_and_switches_at_zero():
    task, network = GymTask("Pendulum-v1"), linear([[0, 1, 0]], "tanh")
    for sine in (-1, -0.2, 0, 0.2):
        torque = 2 * math.tanh(2.5 * sine)
        assert task.act(network, [0, sine, 0]) == pytest.approx([torque], abs=1e-6)
    assert task.with_settings({"actions": "clipped"}).act(network, [0, -0.2, 0]) == [-2]
    assert action(spaces.MultiBinary(2), [-0.1, 0.1], "tanh").tolist() == [0, 1]


@pytest.mark.parametrize("largest", [np.inf, np.finfo(np.float32).max])
def test_an_action_without_bounds_is_the_squashing_undone(largest):
    free, values = spaces.Box(-largest, largest, (3,)), np.array([-20, 0, 3])
    assert action(free, 1 / (1 + np.exp(-values))) == pytest.approx(values)
    assert action(free, np.tanh(values / 2), "tanh") == pytest.approx(values)
    assert action(free, 100.0 * values, "identity") == pytest.approx(100 * values)


def test_an_action_with_one_far_bound_still_varies():
    low, middle, high = action(spaces.Box(-1e12, np.inf, (3,)), [0, 0.5, 0.9])
    assert low == np.float32(-1e12) < middle < 0 < high


def test_show_animates_the_champion_with_the_environments_renderer(cli):
    pytest.importorskip("pygame")
    task = GymTask("Doubled-v0")  # whose entry point takes no render_mode
    result = search(task, "random", 1, 20, steps=6, pop_size=10)
    [path] = task.with_settings({"steps": 6}).animate(result, Path())
    with Image.open(path) as gif:
        assert gif.n_frames == 4  # steps 0, 2, 4 and 6: it draws 50 a second, and we show 25
        colours = np.array(gif.convert("RGB"), dtype=int).reshape(-1, 3)
    assert abs(colours - (202, 152, 101)).sum(axis=1).min() < 20  # CartPole's wooden pole
    search("gym:FrozenLake-v1", "random", 1, 20, steps=3, pop_size=10, out="run")
    assert "episode.gif" in cli("show", "run")[1]


@pytest.mark.parametrize(
    ("name", "cause"), [("CartPole-v1", "pip install"), ("Guess-v0", "rgb_array")]
)
def test_show_says_in_one_line_why_it_cannot_animate(cli, monkeypatch, name, cause):
    monkeypatch.setitem(sys.modules, "pygame", None)
    search(f"gym:{name}", "random", 1, 20, steps=5, pop_size=10, out="run")
    status, out, error = cli("show", "run")
    assert (status, error.count("\n")) == (0, 1)
    assert cause in error
    assert "episode.png" in out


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
    with pytest.raises(InputError, match=r"actions\['say'\] are a Text"):
        GymTask("Guess-v0", action_space=spaces.Dict(go=spaces.Discrete(2), say=spaces.Text(5)))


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
    assert one.behaviors.shape[1] == 1
    champions = [(tmp_path / name / "champion.json").read_text() for name in ("one", "two")]
    assert champions[0] == champions[1]
