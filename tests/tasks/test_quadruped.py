import json
import math
import pickle
from pathlib import Path

import numpy as np
import pytest

mujoco = pytest.importorskip("mujoco")

from scipy.spatial.transform import Rotation  # noqa: E402

from neat_novelty import InputError, Network, Substrate  # noqa: E402
from neat_novelty.networks.substrate import SubstrateNetwork  # noqa: E402
from neat_novelty.runner.loop.search import Search  # noqa: E402
from neat_novelty.runner.planning import make_plan  # noqa: E402
from neat_novelty.tasks.robots.gait import (  # noqa: E402
    FELL,
    JITTERED,
    UPRIGHT,
    Recording,
    measure_gait,
)
from neat_novelty.tasks.robots.quadruped import JOINTS, Quadruped  # noqa: E402

TASK = Quadruped()
SERVO = TASK.with_settings({"body": "servo", "frequency": 2.5})
BOTH = pytest.mark.parametrize("task", [TASK, SERVO], ids=["published", "servo"])


def random_networks(count, scale=0.5):
    weights = np.random.default_rng(0).normal(0, scale, (count, 800))
    return [TASK.substrate.network(row, 0) for row in weights]


@BOTH
def test_the_body_and_the_network_are_the_published_size(task):
    model = task.model
    legs = task.build.legs
    assert (2 * model.geom("torso").size).tolist() == [0.5, 0.3, 0.05]
    assert model.body("torso").mass == pytest.approx(10)
    names = [f"{leg} {joint}" for leg in legs for joint in JOINTS]
    assert [model.joint(1 + number).name for number in range(12)] == names
    assert model.actuator_trnid[:, 0].tolist() == list(range(1, 13))
    assert [model.geom(foot).name for foot in model.sensor_objid] == [f"{n} foot" for n in legs]
    for leg in legs:
        x, y, _ = model.body(f"{leg} thigh").pos
        assert (x > 0, y > 0) == ("front" in leg, "left" in leg)
    assert [name for name in task.shape.names.outputs if "unused" not in name] == names
    assert random_networks(1)[0].size == {"hidden": 20, "connections": 800}


def test_a_silent_network_stands_still():
    trial = TASK.record(TASK.substrate.network(np.zeros(800), 0))
    assert (trial.ending, trial.times[-1]) == (UPRIGHT, pytest.approx(6))
    assert trial.distance < 0.01
    assert trial.contacts[50:].all()
    assert measure_gait(trial)["repetition"] == 0


def test_a_loaded_joint_turns_at_twice_its_error():
    model = TASK.model
    data = mujoco.MjData(TASK.model)
    mujoco.mj_step(model, data, 25)
    data.ctrl[2::3] = 0.5  # every knee, while it stands on them
    mujoco.mj_step(model, data, 25)
    assert data.qpos[9::3] == pytest.approx([0.5 * (1 - math.exp(-2 * 0.5))] * 4, rel=0.03)


def test_a_trial_with_over_960_reversals_scores_nothing():
    weights = np.zeros((2, 20, 20))
    weights[0, 19, 0], weights[1, 0] = 0.2, 1  # every joint follows the sine
    weights[1, 0, :5] = 3  # and one leg more widely, so that the robot moves
    network = TASK.substrate.network(weights.ravel(), 0)
    # Twelve joints reverse twice a cycle for 6 s, which makes 960 times at 6.67 Hz.
    calm, shaking = (TASK.with_settings({"frequency": hz}).record(network) for hz in (6.5, 6.9))
    assert (calm.ending, shaking.ending) == (UPRIGHT, JITTERED)
    assert shaking.distance == 0 < calm.distance
    assert SERVO.with_settings({"frequency": 10}).record(network).ending != JITTERED


@pytest.mark.parametrize(("task", "columns"), [(TASK, [0, 2, 4]), (SERVO, [0, 1, 2])])
def test_the_controller_equals_a_plain_loop_over_neat_python(task, columns):
    model = task.model
    (painted,) = random_networks(1)
    network = Network(painted.topology, painted.values)
    data = mujoco.MjData(model)
    low, high = model.actuator_ctrlrange.T
    mujoco.mj_forward(model, data)
    for _ in range(40):
        sheet = np.empty((4, 5))
        sheet[:, :3] = data.qpos[7:].reshape(4, 3)
        sheet[:, 3] = data.sensordata > 0
        sheet[:3, 4] = Rotation.from_quat(data.qpos[[4, 5, 6, 3]]).as_euler("xyz")
        sheet[3, 4] = math.pi * math.sin(2 * math.pi * task.settings["frequency"] * data.time)
        outputs = np.reshape(network.activate(sheet.ravel().tolist()), (4, 5))[:, columns].ravel()
        data.ctrl = (low + high) / 2 + outputs * (high - low) / 2
        mujoco.mj_step(model, data)
    assert np.abs(data.qpos[7:]).max() > 0.2
    assert task.record(painted).poses[40] == pytest.approx(data.qpos, abs=1e-6)


@BOTH
def test_down_is_the_torso_or_a_thigh_on_the_ground(task):
    from mujoco.batch import Batch

    model = task.model
    rng = np.random.default_rng(0)
    batch = Batch(model, 300, nthread=1)
    down = task.fall_test(batch)
    batch.qpos[:, 2] = rng.uniform(0.05, 0.4, 300)
    batch.qpos[:, 3:7] = Rotation.random(300, rng).as_quat()
    batch.qpos[:, 7:] = rng.uniform(*model.actuator_ctrlrange.T, (300, 12))
    batch.forward()
    parts = [
        model.body(name).geomadr[0] for name in ("torso", *(f"{n} thigh" for n in task.build.legs))
    ]
    data = mujoco.MjData(model)
    expected = []
    for data.qpos in batch.qpos:
        mujoco.mj_forward(model, data)
        expected.append(min(mujoco.mj_geomDistance(model, data, 0, g, 1, None) for g in parts) <= 0)
    assert 50 < sum(expected) < 250
    assert down().tolist() == expected


def test_an_outcome_is_the_same_to_the_bit_in_any_batch_and_from_a_file():
    networks = random_networks(16, scale=0.3)
    assert set(TASK.simulate(networks).ending) == {UPRIGHT, FELL}
    together = TASK.evaluate_population(networks, range(16))
    backwards = pickle.loads(pickle.dumps(TASK)).evaluate_population(networks[::-1], range(16))
    for network, outcome, again in zip(networks, together, backwards[::-1]):
        network.save("champion.json")
        (alone,) = TASK.evaluate_population([SubstrateNetwork.load("champion.json")], [0])
        assert outcome.objective == again.objective == alone.objective
        assert outcome.behavior.tolist() == again.behavior.tolist() == alone.behavior.tolist()


def test_a_network_on_another_substrate_is_refused():
    other = Substrate(*[Substrate.grid(5, 4)] * 2)
    with pytest.raises(InputError, match="on its own substrate"):
        TASK.simulate([other.network(np.zeros(400), 0)])


def figures_of(angles_at):
    times = np.arange(301) / 50
    poses = np.hstack([np.zeros((301, 7)), np.repeat(angles_at(times[:, None]), 3, axis=1)])
    return measure_gait(Recording(times, poses, np.ones((301, 4), bool), poses[:, :3], 1, UPRIGHT))


def test_regularity_of_gaits_worked_by_hand():
    trot = figures_of(lambda t: np.sin(4 * np.pi * t + [0, 0, np.pi, np.pi]) + np.arange(4))
    assert trot == pytest.approx({"leg_likeness": 1, "repetition": 1}, abs=0.01)
    # Three of the six pairs hold the short stepper, and each scores 2 * 0.5 / (1 + 0.25).
    limp = figures_of(lambda t: np.sin(4 * np.pi * t) * [1, 1, 1, 0.5])
    assert limp == pytest.approx({"leg_likeness": 0.9, "repetition": 1}, abs=0.01)
    noise = figures_of(lambda t: np.random.default_rng(0).normal(size=(len(t), 4)))
    assert max(noise.values()) < 0.3
    assert figures_of(lambda t: t * [1, 1, 1, 1])["repetition"] == 0  # a slow sag is no stride


@pytest.mark.parametrize("encoding", TASK.encodings)
def test_the_paper_config_has_the_published_population(encoding):
    _, plan = make_plan("quadruped", config="paper", encoding=encoding)
    assert plan.config["NEAT"]["pop_size"] == 150


def test_run_and_show(cli, monkeypatch):
    monkeypatch.setattr(Quadruped, "animate", lambda *_: [])  # the biped's tests draw one
    assert cli("run", "quadruped", "--seed", 1, "--evaluations", 200, "--out", "run")[0] == 0
    status, output, _ = cli("show", "run", "--json")
    shown = json.loads(output)
    assert status == 0
    assert shown["objective"] == shown["recorded_objective"] > 0.5
    assert {"gait.png", "weights.png"} <= {path.name for path in Path("run").iterdir()}


def test_the_original_control_starts_wide_and_mutates_little():
    search = Search(*make_plan("quadruped", config="paper", encoding="ft-neat", seed=0))
    parents = list(search.engine.evolver.ask().values())
    weights = np.array([parent.weights for parent in parents])
    assert np.histogram(weights, 6, (-3, 3))[0] / weights.size == pytest.approx([1 / 6] * 6, 0.05)
    changed = weights != [search.engine.evolver.mutant(parent).weights for parent in parents]
    assert changed.mean() == pytest.approx(0.8 * 0.0008, 0.4)


def test_the_papers_cppn_has_the_authors_functions():
    search = Search(*make_plan("quadruped", config="paper", seed=0, settings={"pop_size": 20}))
    functions = {
        "tanh": lambda x: 2 / (1 + math.exp(-x)) - 1,
        "sin": math.sin,
        "gauss": lambda x: math.exp(-x * x),
        "clamped": lambda x: max(-3, min(3, x)) / 3,
    }
    met = set()
    for network in search.engine.evolver.ask().values():
        shape = network.cppn.topology
        weights = network.cppn.weights
        total = sum(w for link, w in zip(shape.links, weights) if link.target == 0)
        name = shape.nodes[0].activation
        met.add(name)
        # The last link of the first sheet joins (1, 1) to (1, 1).
        assert network.matrices[0][-1, -1] == pytest.approx(3 * functions[name](total))
    assert met == set(functions)
