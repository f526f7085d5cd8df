import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip("mujoco")

from neat_novelty import InputError
from neat_novelty.bodies.creature import Creature
from neat_novelty.bodies.genes import ALTERNATING, FIXED, HEAVIEST, MOST_BOXES, SINGLE, Limb, Part
from neat_novelty.evolvers.bodies import Bodies
from neat_novelty.tasks.robots.creatures import Creatures, model, trial
from neat_novelty.tasks.robots.creatures.trial import run_trial

SAMPLE = Path(__file__).parents[1] / "samples" / "creature-v1.json"
TRUNK = Part(0.4, 0.1, 0.05, 1, FIXED, 0, 0, 0, 0, 0)
LEG = Part(0.2, 0.05, 0.05, 1, 1, 0.8, 0, 0, 0, 0)
SIDEWAYS = Limb(0, 1, math.pi / 2, 0, 0, 0, 1.0, ALTERNATING, 0)


def test_a_mirrored_pair_worked_by_hand():
    creature = Creature(1.0, (TRUNK, LEG), (SIDEWAYS,))
    _, left, right = creature.boxes
    assert left.position == pytest.approx((0, 0.05, 0)) and right.position == pytest.approx(
        (0, -0.05, 0)
    )
    assert (left.yaw, right.yaw, right.delay - left.delay) == (math.pi / 2, -math.pi / 2, math.pi)
    [(behavior, *_)] = Creatures().evaluate_population([creature], [0])
    assert behavior == pytest.approx((0.05, 200 * (0.002 + 2 * 0.0005), 2), abs=2e-3)  # it sags
    assert run_trial(creature).length == pytest.approx(math.hypot(0.4, 0.5), abs=1e-3)


def test_a_part_repeats_and_shrinks_along_a_chain():
    chain = Creature(1.0, (LEG._replace(repeats=3),), (Limb(0, 0, 0, 0, 0, 0, 0.8, SINGLE, 0.5),))
    assert [box.half[0] for box in chain.boxes] == pytest.approx([0.1, 0.08, 0.064])
    assert [box.delay for box in chain.boxes] == [0, 0.5, 1.0]


@given(st.integers(0, 10**6), st.lists(st.booleans(), max_size=25))
def test_any_mutant_or_cross_is_a_valid_body(seed, crossings):
    wild = {"pop_size": 4, "graph_mutate_prob": 0.9, "mutate_power": 1.0}
    evolver = Bodies(Creatures(), {"Bodies": wild}, seed)
    pool = list(evolver.ask().values())
    for cross in crossings:
        pool.append(evolver.cross(pool[-1], pool[-3]) if cross else evolver.mutant(pool[-1]))
    for creature in pool:
        assert Creature.from_data(json.loads(json.dumps(creature.to_data()))) == creature
    built = model.build(pool[-1:])
    assert built.nbody - 1 == len(pool[-1].boxes) <= MOST_BOXES
    assert built.body_subtreemass[1] <= HEAVIEST + 1e-9 and built.nu == len(pool[-1].jointed)


def test_a_body_that_makes_no_effort_goes_nowhere_however_it_topples():
    limp = {"amplitude": 0.0, "offset": 0.0, "angle_gain": 0.0, "touch_gain": 0.0}
    for creature in Bodies(Creatures(), {"Bodies": {"pop_size": 60}}, 1).ask().values():
        parts = tuple(part._replace(**limp) for part in creature.parts)
        assert run_trial(replace(creature, parts=parts)).distance < 0.05


def test_a_motor_is_as_strong_as_the_smaller_of_its_boxes():
    built = model.build([Creature(1.0, (TRUNK, LEG), (SIDEWAYS,))])
    assert built.actuator_forcerange[:, 1] == pytest.approx([1600 * 0.2 * 0.05 * 0.05] * 2)


def test_the_stored_walker_walks_as_far_at_a_finer_step_and_uses_its_senses():
    creature = Creature.load(SAMPLE)
    walk = run_trial(creature)
    assert walk.sound and walk.distance > 3 * walk.length
    assert run_trial(creature, model.STEP / 5).distance > walk.distance / 2
    for gain in "angle_gain", "touch_gain":
        parts = tuple(part._replace(**{gain: 0.0}) for part in creature.parts)
        assert run_trial(replace(creature, parts=parts)).distance != walk.distance


def test_an_unstable_step_ends_the_trial_and_earns_nothing(monkeypatch):
    creature = Creature.load(SAMPLE)
    places = []

    def fling(data):
        places.append(data.subtree_com[1, :2].copy())
        if len(places) == 50:
            data.qvel[:3] = 40, 0, 5

    flung = trial.run_trial(creature, watch=fling)
    assert not flung.sound and flung.distance == pytest.approx(
        np.linalg.norm(places[-1] - places[0])
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: data["parts"][0].update(length=50), "'length' must be a number from 0.15"),
        (lambda data: data["parts"][0].update(axis='1"/>'), "'axis' must be a whole number"),
        (lambda data: data.update(limbs=data["limbs"] * 9), "up to 8 limbs"),
        (
            lambda data: data.update(parts=data["parts"][:1], limbs=[SIDEWAYS._asdict()]),
            "not there",
        ),
    ],
)
def test_a_file_past_the_limits_is_refused(change, cause):
    data = json.loads(SAMPLE.read_text())
    change(data)
    Path("creature.json").write_text(json.dumps(data))
    with pytest.raises(InputError, match=cause):
        Creature.load("creature.json")


def test_workers_change_nothing_and_show_draws_the_zoo(cli, monkeypatch):
    monkeypatch.setenv("MUJOCO_GL", "disable")
    monkeypatch.setattr("neat_novelty.tasks.robots.creatures.zoo._STEPS_PER_FRAME", 25)
    command = "run", "creatures", "--seed", 1, "--evaluations", 24, "--set", "pop_size=12"
    for workers in 1, 2:
        assert cli(*command, "--workers", workers, "--out", workers)[0] == 0
    assert Path("1/repertoire.csv").read_text() == Path("2/repertoire.csv").read_text()
    status, printed, _ = cli("show", 1)
    assert status == 0 and ", as recorded" in printed
    assert Path("1/zoo.png").exists() and Path("1/zoo.gif").exists()
