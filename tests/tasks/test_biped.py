import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

mujoco = pytest.importorskip("mujoco")

from neat_novelty import search  # noqa: E402
from neat_novelty.networks.network import Network  # noqa: E402
from neat_novelty.networks.topology import Link, Node, Topology  # noqa: E402
from neat_novelty.runner.loop.search import Search  # noqa: E402
from neat_novelty.runner.planning import make_plan  # noqa: E402
from neat_novelty.tasks.robots import animation  # noqa: E402
from neat_novelty.tasks.robots.biped import Biped  # noqa: E402
from neat_novelty.tasks.robots.gait import FELL, UNSTABLE, UPRIGHT  # noqa: E402

BIPED = Biped()
LOW, HIGH = np.array([(-0.8, 0.8), (-1.3, 1.6), (-1.4, 0)] * 2).T


def holding(angles):
    """A network that asks for the same angles all the time."""
    outputs = 2 * (np.array(angles) - LOW) / (HIGH - LOW) - 1
    topology = Topology("ctrnn", 2, 6, tuple(Node(key, "identity") for key in range(6)), ())
    return Network(topology, np.column_stack([outputs, np.ones(6), np.zeros(6)]).ravel())


@pytest.fixture(scope="module")
def walker():
    return Network.load(Path(__file__).parents[1] / "samples" / "biped-champion.json")


@pytest.fixture(scope="module")
def population():
    """Return 24 networks of many shapes."""
    changes = {"pop_size": 24, "elitism": 1, "node_add_prob": 0.5, "conn_add_prob": 0.5}
    run = Search(*make_plan("biped", seed=1, settings=changes))
    for _ in range(3):
        run.step()
    return list(run.engine.evolver.ask().values())


def plain_trial(network):
    """The task as its definition reads: one robot, MuJoCo's own calls, and `activate`."""
    model = BIPED.model
    data = mujoco.MjData(BIPED.model)
    mujoco.mj_forward(model, data)
    network.reset()
    start = data.subtree_com[1, :2].copy()
    offsets = []
    feet = [model.geom(f"{side} foot").id for side in ("left", "right")]
    for step in range(1, 1501):
        outputs = np.array(network.activate([foot in data.contact.geom for foot in feet]))
        data.ctrl = LOW + (HIGH - LOW) * (outputs + 1) / 2
        mujoco.mj_step(model, data)
        offset = data.subtree_com[1, :2] - start
        if data.qpos[2] < 0.83 / 2:
            break
        if step % 100 == 0:
            offsets.append(offset)
    offsets = np.array(offsets + [offset] * (15 - len(offsets)))
    return (np.sign(offsets) * offsets**2).ravel(), np.hypot(*offset)


def test_outcomes_match_a_plain_loop(population, walker):
    networks = [walker, *population[:8]]
    for network, outcome in zip(networks, BIPED.evaluate_population(networks, ())):
        behavior, distance = plain_trial(network)
        assert outcome.behavior == pytest.approx(behavior, abs=1e-9)
        assert outcome.objective == pytest.approx(distance, abs=1e-9)
        assert not outcome.solved


@settings(max_examples=15)
@given(st.lists(st.integers(0, 23), min_size=1, max_size=8))
def test_company_changes_no_bit(population, chosen):
    together = BIPED.evaluate_population([population[i] for i in chosen], ())
    alone = BIPED.evaluate_population([population[chosen[-1]]], ())[0]
    assert together[-1].objective == alone.objective
    assert together[-1].behavior.tolist() == alone.behavior.tolist()


def test_a_large_population_is_split_with_no_change(population, monkeypatch):
    whole = [outcome.objective for outcome in BIPED.evaluate_population(population, ())]
    monkeypatch.setattr("neat_novelty.tasks.robots.walker.BATCH_SIZE", 5)
    copy = pickle.loads(pickle.dumps(BIPED))
    assert [outcome.objective for outcome in copy.evaluate_population(population, ())] == whole


def test_the_body_is_the_published_one():
    model = BIPED.model
    assert model.jnt_range[1:].T.tolist() == [LOW.tolist(), HIGH.tolist()]
    assert model.actuator_forcerange.tolist() == [[-5, 5]] * 6
    assert model.actuator_gainprm[:, 0].tolist() == [9] * 6
    assert (model.opt.timestep, model.geom("left foot").size[0]) == (0.01, 0.17)


def test_a_joint_closes_on_its_target_at_nine_times_the_error():
    """The authors' motors behave so, when the robot is in the air."""
    data = mujoco.MjData(BIPED.model)
    data.qpos[2] = 50
    data.ctrl[2] = -0.4
    mujoco.mj_step(BIPED.model, data, 20)
    assert -data.qvel[8] == pytest.approx(9 * (0.4 + data.qpos[9]), rel=0.25)


def test_a_trial_stops_at_the_first_step_below_half_height():
    trial = BIPED.record(holding([0, 0.5, -0.3, 0, -0.2, 0]))
    assert trial.ending == FELL
    assert trial.poses[-1, 2] < 0.83 / 2 <= trial.poses[:-1, 2].min()
    assert trial.distance < 0.83  # toppling earns less than its own height


def test_a_recording_gives_each_pose_its_own_contacts_and_centre(walker):
    model = BIPED.model
    trial = BIPED.record(walker)
    data = mujoco.MjData(model)
    feet = [model.geom(f"{side} foot").id for side in ("left", "right")]
    for pose, contacts, center in zip(trial.poses[1:], trial.contacts[1:], trial.centers[1:]):
        data.qpos = pose
        mujoco.mj_kinematics(model, data)
        assert contacts.tolist() == (data.geom_xpos[feet, 2] < 0.17).tolist()
        assert center == pytest.approx(np.average(data.xipos, axis=0, weights=model.body_mass))


def test_the_authors_neurons_warm_up_and_span_each_joint_from_0_to_1():
    nodes = tuple(Node(key, "sigmoid") for key in range(6))
    topology = Topology("beer-ctrnn", 2, 6, nodes, (Link(0, 2),))
    network = Network(topology, np.array([3, *[0.1, 0.2, 2] * 6]))
    first = []
    BIPED.simulate([network], lambda batch: first.append(batch.ctrl[0].copy()))
    # Node 0 gives logistic(0.5) from its first step on, so for 0.99 s of the second.
    potentials = np.array([0, 0, 3 / (1 + np.exp(-0.5)) * (1 - np.exp(-0.99 / 2)), 0, 0, 0])
    assert first[0] == pytest.approx(LOW + (HIGH - LOW) / (1 + np.exp(-potentials - 0.5)))
    network.save("beer.json")
    network = Network.load("beer.json")
    outputs = [network.activate([0, 0]) for _ in range(100)][-1]
    assert first[0] == pytest.approx(LOW + (HIGH - LOW) * outputs)


def test_the_papers_first_network_is_three_coupled_pairs():
    search = Search(*make_plan("biped", config="paper", seed=0))
    networks = list(search.engine.evolver.ask().values())
    pairs = {(a, b) for joint in range(3) for a in (joint, joint + 3) for b in (joint, joint + 3)}
    assert {link.ends for link in networks[0].topology.links} == pairs
    assert networks[0].topology.kind == "beer-ctrnn"
    biases, _, lags = np.concatenate([network.node_values for network in networks]).T
    assert (5 * biases.min(), 5 * biases.max()) == pytest.approx((-3, 3), abs=0.02)
    assert (lags.min(), lags.max()) == pytest.approx((0.1, 5), abs=0.02)


def test_a_blend_lies_on_the_line_through_its_parents():
    changes = {"mate_blend_prob": 1, "time_constant_init_mean": 1}
    evolver = Search(*make_plan("biped", seed=0, settings=changes)).engine.evolver
    first, second, *_ = evolver.ask().values()
    differ = first.values != second.values
    shares = []
    for _ in range(100):
        moved = (evolver.cross(first, second).values - first.values)[differ]
        shares.append(moved / (second.values - first.values)[differ])
    assert np.ptp(shares, axis=1).max() < 1e-9
    assert -0.5 <= np.min(shares) < -0.3 < 1.3 < np.max(shares) <= 1.5


def test_a_robot_that_stays_up_gets_the_whole_trial():
    class Brief(Biped):
        seconds = 1

    trials = Brief().simulate([holding([0] * 6)])
    assert (trials.ending[0], trials.steps[0]) == (UPRIGHT, 100)
    assert trials.distances[0] < 0.001


@pytest.mark.parametrize(
    ("field", "column", "value"),
    [("qvel", 0, 300), ("qvel", 9, 1e4), ("qpos", 2, 5), ("qvel", 1, np.nan), ("ctrl", 0, 1e12)],
)
def test_being_flung_is_a_fall_and_earns_nothing(walker, field, column, value):
    class Faulty(Biped):
        def controller(self, individuals, batch):
            usual = super().controller(individuals, batch)

            def control(rows, time):
                usual(rows, time)
                if round(time, 2) == 1.5:
                    batch.bind(field)[0, column] = value

            return control

    trials = Faulty().simulate([walker, walker])
    sound = BIPED.record(walker)
    assert (trials.ending[0], trials.steps[0]) == (UNSTABLE, 150)
    # The last sound step is the 149th, and it is scored from where it began.
    assert trials.path[0, -1] == pytest.approx((sound.centers[148] - sound.centers[0])[:2])
    assert np.isfinite(list(Faulty().measure(walker).values())).all()
    assert trials.distances[1] == sound.distance
    assert not Path("MUJOCO_LOG.TXT").exists()


def test_the_sample_champion_walks(walker):
    trial = BIPED.record(walker)
    figures = BIPED.measure(walker)
    assert trial.distance > 4
    assert (np.diff(trial.contacts.astype(int), axis=0) == 1).sum(axis=0).min() >= 5  # footfalls
    assert figures["airborne_share"] < 0.1
    assert figures["peak_speed"] < 2.5
    assert not figures["unstable"]


def test_selection_beats_the_first_generation():
    result = search("biped", method="objective", seed=1, evaluations=1_000)
    assert result.objective > 1.3 * search("biped", seed=1, evaluations=100).objective
    assert len(set(result.network.node_values[:, 2])) > 1  # time constants differ


def test_the_paper_config_has_the_published_rates():
    config = make_plan("biped", config="paper")[1].config
    genome = config["DefaultGenome"]
    assert config["NEAT"]["pop_size"] == 500
    assert (genome["conn_add_prob"], genome["node_add_prob"]) == (0.06, 0.005)
    assert (genome["time_constant_mutate_rate"], genome["bias_mutate_rate"]) == (0.3, 0.3)
    assert (config["Novelty"]["k"], config["Novelty"]["threshold"]) == (15, 1.0)


def test_show_replays_the_champion_exactly_without_opengl(cli, python, monkeypatch):
    _, out, _ = cli("run", "biped", "--evaluations", 200, "--seed", 1, "--out", "run", "--json")
    monkeypatch.setenv("MUJOCO_GL", "no-such-driver")  # importing MuJoCo raises under this
    shown = python("-m", "neat_novelty", "show", "run", "--json")
    assert (shown.returncode, shown.stderr) == (0, "")
    assert json.loads(shown.stdout)["objective"] == json.loads(out)["objective"]
    with Image.open("run/champion.gif") as gif:
        assert gif.n_frames > 10


def shots_of(walker):
    trial = BIPED.record(walker)
    return animation.Shots(trial.poses[[0, 90]], trial.centers[[0, 90]], (120, 100), 1.6, 180)


def both_legs_show(frames):
    red, _, blue = np.moveaxis(frames.astype(int), -1, 0)
    return min((blue > red + 50).sum(axis=(1, 2)).min(), (red > blue + 50).sum(axis=(1, 2)).min())


def test_the_best_renderer_here_shows_the_robot(walker):
    frames = animation.render(BIPED.model, shots_of(walker))
    assert frames.shape == (2, 100, 120, 3)
    assert both_legs_show(frames) > 50
    assert (frames[0] != frames[1]).any()


def test_a_renderer_that_dies_leaves_the_plain_drawing(walker, monkeypatch):
    Path("driver").mkdir()
    Path("driver/mujoco.py").write_text("import os; os._exit(139)")  # only the child imports it
    monkeypatch.setenv("PYTHONPATH", str(Path("driver").resolve()))
    frames = animation.render(BIPED.model, shots_of(walker))
    assert both_legs_show(frames) > 50
    assert (frames[:, -10:] == 255).mean() > 0.5  # no chequered floor


def test_without_mujoco_the_install_line_is_named(refused, monkeypatch):
    monkeypatch.setattr("neat_novelty.base.extras.find_spec", lambda name: name != "mujoco")
    assert 'pip install ".[robots]"' in refused("run", "biped")
