import json
import math
import pickle
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

mujoco = pytest.importorskip("mujoco")

from scipy.spatial.transform import Rotation  # noqa: E402

from neat_novelty import InputError, Network, Substrate, compare  # noqa: E402
from neat_novelty.engine.plan import make_plan  # noqa: E402
from neat_novelty.networks.substrate import SubstrateNetwork  # noqa: E402
from neat_novelty.studies.claims import Brood, breed_from, judge  # noqa: E402
from neat_novelty.tasks.robots.gait import gait_figures  # noqa: E402
from neat_novelty.tasks.robots.quadruped import JOINTS, LEGS, Quadruped  # noqa: E402
from neat_novelty.tasks.robots.recording import FELL, UPRIGHT, Recording  # noqa: E402

TASK = Quadruped()


def random_networks(count, scale=0.5):
    weights = np.random.default_rng(0).normal(0, scale, (count, 800))
    return [TASK.substrate.network(row, 0) for row in weights]


def test_the_body_and_the_network_are_the_published_size():
    model = TASK.model
    assert (2 * model.geom("torso").size).tolist() == [0.5, 0.3, 0.05]
    assert model.body("torso").mass == pytest.approx(10)
    names = [f"{leg} {joint}" for leg in LEGS for joint in JOINTS]
    assert [model.joint(1 + number).name for number in range(12)] == names
    assert model.actuator_trnid[:, 0].tolist() == list(range(1, 13))
    assert [model.geom(foot).name for foot in model.sensor_objid] == [f"{n} foot" for n in LEGS]
    for leg in LEGS:
        x, y, _ = model.body(f"{leg} thigh").pos
        assert (x > 0, y > 0) == ("front" in leg, "left" in leg)
    assert random_networks(1)[0].size == {"hidden": 20, "connections": 800}


def test_a_silent_network_stands_still():
    trial = TASK.record(TASK.substrate.network(np.zeros(800), 0))
    assert (trial.ending, trial.times[-1]) == (UPRIGHT, pytest.approx(6))
    assert trial.distance < 0.01
    assert trial.contacts[50:].all()
    assert gait_figures(trial)["repetition"] == 0


def test_the_controller_equals_a_plain_loop_over_neat_python():
    model, (painted,) = TASK.model, random_networks(1)
    network, data = Network(painted.topology, painted.values), mujoco.MjData(TASK.model)
    low, high = model.actuator_ctrlrange.T
    mujoco.mj_forward(model, data)
    for _ in range(40):
        sheet = np.empty((4, 5))
        sheet[:, :3], sheet[:, 3] = data.qpos[7:].reshape(4, 3), data.sensordata > 0
        sheet[:3, 4] = Rotation.from_quat(data.qpos[[4, 5, 6, 3]]).as_euler("xyz")
        sheet[3, 4] = math.pi * math.sin(2 * math.pi * TASK.settings["frequency"] * data.time)
        outputs = np.reshape(network.activate(sheet.ravel().tolist()), (4, 5))[:, :3].ravel()
        data.ctrl = (low + high) / 2 + outputs * (high - low) / 2
        mujoco.mj_step(model, data)
    assert np.abs(data.qpos[7:]).max() > 0.2
    assert TASK.record(painted).poses[40] == pytest.approx(data.qpos, abs=1e-6)


def test_down_is_the_torso_or_a_thigh_on_the_ground():
    from mujoco.batch import Batch

    model, rng = TASK.model, np.random.default_rng(0)
    batch = Batch(model, 300, nthread=1)
    down = TASK.fall_test(batch)
    batch.qpos[:, 2] = rng.uniform(0.05, 0.4, 300)
    batch.qpos[:, 3:7] = Rotation.random(300, rng).as_quat()
    batch.qpos[:, 7:] = rng.uniform(*model.actuator_ctrlrange.T, (300, 12))
    batch.forward()
    parts = [model.body(name).geomadr[0] for name in ("torso", *(f"{n} thigh" for n in LEGS))]
    data, expected = mujoco.MjData(model), []
    for data.qpos in batch.qpos:
        mujoco.mj_forward(model, data)
        expected.append(min(mujoco.mj_geomDistance(model, data, 0, g, 1, None) for g in parts) <= 0)
    assert 50 < sum(expected) < 250
    assert down().tolist() == expected


def test_an_outcome_is_the_same_to_the_bit_in_any_batch_and_from_a_file():
    networks = random_networks(16, scale=1.5)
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
    return gait_figures(Recording(times, poses, np.ones((301, 4), bool), poses[:, :3], 1, UPRIGHT))


def test_regularity_of_gaits_worked_by_hand():
    trot = figures_of(lambda t: np.sin(4 * np.pi * t + [0, 0, np.pi, np.pi]) + np.arange(4))
    assert trot == pytest.approx({"leg_likeness": 1, "repetition": 1}, abs=0.01)
    # Three of the six pairs hold the short stepper, and each scores 2 * 0.5 / (1 + 0.25).
    limp = figures_of(lambda t: np.sin(4 * np.pi * t) * [1, 1, 1, 0.5])
    assert limp == pytest.approx({"leg_likeness": 0.9, "repetition": 1}, abs=0.01)
    noise = figures_of(lambda t: np.random.default_rng(0).normal(size=(len(t), 4)))
    assert max(noise.values()) < 0.3
    assert figures_of(lambda t: t * [1, 1, 1, 1])["repetition"] == 0  # a slow sag is no stride


def test_claims_are_judged_as_they_come_out():
    def brood(distance, likeness, mutants, cross):
        figures = {"leg_likeness": likeness, "repetition": 0.9}
        result = SimpleNamespace(objective=distance, figures=figures)
        return Brood(result, np.array([(2, m) for m in mutants]), np.array([(3, 1, cross)]))

    hyperneat = [brood(3 + n / 100, 0.9, [2.1, 2.2, 2, 0.9], 2.2) for n in range(8)]
    control = [brood(4 + n / 100, 0.5, [2.1, 1, 0.5, 0.9], 1) for n in range(8)]
    findings = judge([hyperneat, control])
    firsts = [[arm[0] for arm in finding.values] for finding in findings]
    by_hand = [[3, 4], [0.9, 0.5], [0.9, 0.9], [50, 25], [25, 50], [10, 50]]
    assert np.array(firsts) == pytest.approx(np.array(by_hand))
    assert [finding.verdict for finding in findings] == [
        "the opposite", "as claimed", "no clear difference",
        "as claimed", "the opposite", "as claimed",
    ]  # fmt: skip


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


def test_claims_from_a_comparison(cli, refused):
    frozen = {"weight_mutate_genome_prob": 0, "pop_size": 6}
    made = compare(
        "quadruped", ["objective"], 2, 1, 12, encodings=TASK.encodings, out="both", **frozen
    )
    status, output, _ = cli("claims", "both", "--children", 4)
    assert status == 0
    distances = next(line for line in output.splitlines() if "distance (m)" in line)
    medians = [f"{np.median(sample.objectives):.3g}" for sample in made.samples]
    assert distances.split()[3:5] == medians
    assert len(list(Path("both").glob("claims*.png"))) == 4
    # With mutation off, each of ft-neat's mutants must walk exactly as far as its own parent.
    folder = Path(made.records()[-1]["folder"])
    brood = breed_from(folder, 6)
    assert brood.mutant_ratios.tolist() == [1] * 6
    assert (brood.crossings[:, 0] >= brood.crossings[:, 1]).all()
    assert np.array_equal(breed_from(folder, 6).crossings, brood.crossings)
    assert "not the folder of a comparison" in refused("claims", folder)
    assert cli("compare", "xor", "--runs", 1, "--evaluations", 10, "--out", "xor")[0] == 0
    assert "does not compare both encodings" in refused("claims", "xor")
