from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neat_novelty.bunnies.experiments import confidence_interval, control, simulate
from neat_novelty.bunnies.parameters import Parameters
from neat_novelty.bunnies.world import (
    ACTIONS,
    FLOOR,
    HEADINGS,
    REGROWTH,
    SENSORS,
    TEXTURES,
    WALLS,
    Bunny,
    Kitty,
    World,
)

# Powers of two, so that a sum shows which costs are in it.
PRICES = Parameters(
    STEP_COST=1,
    MOVE_COST=2,
    TURN_COST=4,
    BUMP_COST=8,
    EAT_COST=16,
    HIDE_COST=32,
    CHEWED_COST=64,
    FOOD_VALUE=0.25,
)


def alone(cell, heading, veggies=(), kitties=()):
    world = World(PRICES, 0)
    world.veggies = list(veggies)
    world.grown = set(veggies)
    world.kitties = [Kitty(place, 1) for place in kitties]
    del world.bunnies[1:]
    bunny = world.bunnies[0]
    bunny.cell = cell
    bunny.heading = heading
    return bunny


def felt(bunny):
    names = [f"{sensor} {texture}" for sensor in SENSORS for texture in TEXTURES]
    state = bunny.sensory_state()
    assert len(state) == 20 and set(state) <= {0, 1}
    return {name for name, on in zip(names, state) if on}


def test_feelers_feel_only_their_ends_and_turn_with_the_bunny():
    bunny = alone(5 + 5j, 1j, veggies=[5 + 7j, 6 + 5j], kitties=[3 + 5j])
    other = Bunny(bunny.world)
    bunny.world.bunnies.append(other)
    other.cell = 5 + 3j
    assert felt(bunny) == {"ahead veggie", "touch veggie", "left kitty", "behind bunny"}
    bunny.act(ACTIONS.index("turn left"))
    assert felt(bunny) == {"right veggie", "touch veggie", "ahead kitty", "left bunny"}


def test_a_feeler_feels_a_wall_that_it_passes_through_and_nothing_beyond():
    assert felt(alone(12 + 6j, 1, veggies=[14 + 6j])) == {"ahead wall", "touch wall"}
    assert felt(alone(11 + 6j, 1)) == {"ahead wall"}


@pytest.mark.parametrize("offset", [0, 1, 1 + 1j, 1j, -1 + 1j, -1, -1 - 1j, -1j, 1 - 1j])
def test_touch_goes_all_the_way_round(offset):
    assert felt(alone(5 + 5j, 1, kitties=[5 + 5j + offset])) == {"touch kitty"}


@pytest.mark.parametrize(
    ("action", "heading", "things", "reinforcement", "pose"),
    [
        ("move", 1, {}, -3, (2 + 5j, 1)),
        ("move", -1, {}, -11, (1 + 5j, -1)),
        ("turn left", 1, {}, -5, (1 + 5j, 1j)),
        ("turn right", 1, {}, -5, (1 + 5j, -1j)),
        ("eat", 1, {"veggies": [3 + 5j]}, -17, (1 + 5j, 1)),
        ("eat", 1, {"veggies": [2 + 6j, 2 + 5j]}, -17 + 20, (1 + 5j, 1)),
        ("eat", 1, {"kitties": [2 + 6j]}, -81, (1 + 5j, 1)),
        ("hide", 1, {"kitties": [2 + 6j]}, -33, (1 + 5j, 1)),
        ("move", 1j, {"kitties": [1 + 4j]}, -3, (1 + 6j, 1j)),
    ],
)
def test_each_action_has_its_price(action, heading, things, reinforcement, pose):
    bunny = alone(1 + 5j, heading, **things)
    assert bunny.act(ACTIONS.index(action)) == reinforcement
    assert bunny.strength == 300 + reinforcement
    assert (bunny.cell, bunny.heading) == pose


def test_an_eaten_veggie_grows_back_where_it_was():
    world = alone(25 + 17j, 1, veggies=[2 + 2j]).world
    assert world.graze(1 + 1j)
    for _ in range(REGROWTH):
        assert not world.graze(1 + 1j)
        world.step()
    assert world.grown == {2 + 2j}


def test_every_room_can_be_reached():
    reached = {FLOOR[0]}
    for _ in range(60):
        reached |= {cell + heading for cell in reached for heading in HEADINGS} - WALLS
    assert reached == set(FLOOR)


@settings(max_examples=10)
@given(st.integers(0, 999), st.floats(0, 1_000))
def test_what_the_world_always_keeps_to(seed, step_cost):
    world = World(Parameters(STEP_COST=step_cost), seed)
    for _ in range(100):
        before = list(world.bunnies)
        world.step()
        assert 1 <= len(world.bunnies) <= 10
        assert all((bunny in world.bunnies) == (bunny.strength > 0) for bunny in before)
        for newborn in set(world.bunnies) - set(before):
            assert not newborn.network.weights.any() and newborn.learner.last_state is None
        assert WALLS.isdisjoint(thing.cell for thing in world.bunnies + world.kitties)
        assert len(world.kitties) == 3
        assert len(world.grown) + sum(map(len, world.regrowing.values())) == 40


def test_a_pair_starts_from_the_same_world():
    def start(parameters, seed):
        world = World(parameters, seed)
        return world.veggies, world.kitties, [(b.cell, b.heading) for b in world.bunnies]

    assert start(Parameters(), 3) == start(control(Parameters()), 3) != start(Parameters(), 4)


def test_the_control_is_the_same_whatever_the_learning_parameters():
    other = replace(Parameters(), DISCOUNT=0.1, EXPLOITATION=50)
    runs = [simulate(control(parameters), 1, 100) for parameters in (Parameters(), other)]
    assert runs[0].measures == runs[1].measures
    assert not np.any(runs[0].weights)


def test_the_dead_are_counted(monkeypatch):
    log = {}
    act = Bunny.act

    def logged(bunny, action):
        log.setdefault(bunny, []).append(act(bunny, action))
        return log[bunny][-1]

    monkeypatch.setattr(Bunny, "act", logged)
    run = simulate(Parameters(), 2, 310)
    founders = list(log)[:8]
    assert {bunny.strength > 0 for bunny in founders} == {True, False}
    assert len(log) > 10
    assert run.measures["reward_per_step"] == pytest.approx(np.concatenate([*log.values()]).mean())
    assert run.measures["lifetime"] == np.mean([len(log[bunny]) for bunny in founders])
    assert max(run.lifetimes) == 310


def test_lifetime_when_only_living_costs():
    free = Parameters(*[0] * 8)
    assert simulate(free, 1, 60).measures["lifetime"] == 60
    run = simulate(replace(free, STEP_COST=10), 1, 60)
    assert run.measures["lifetime"] == 30
    assert run.curves["reward_per_step"].tolist() == [-10] * 20


def test_learners_earn_more_and_live_longer():
    learners = [simulate(Parameters(), seed, 1_500).measures for seed in range(3)]
    controls = [simulate(control(Parameters()), seed, 1_500).measures for seed in range(3)]
    assert all(a["reward_per_step"] > b["reward_per_step"] for a, b in zip(learners, controls))
    assert sum(m["lifetime"] for m in learners) > 2 * sum(m["lifetime"] for m in controls)


@pytest.mark.parametrize(("runs", "t"), [(2, 12.706), (3, 4.303), (10, 2.262), (1001, 1.962)])
def test_the_interval_is_that_of_students_table(runs, t):
    values = np.random.default_rng(5).normal(3, 2, runs)
    mean, low, high = confidence_interval(values)
    assert mean == pytest.approx(values.mean()) == (low + high) / 2
    assert (high - mean) / (values.std(ddof=1) / runs**0.5) == pytest.approx(t, abs=0.001)


@pytest.mark.parametrize("runs", range(2, 11))
def test_the_interval_covers_the_true_mean_95_times_in_100(runs):
    _, low, high = confidence_interval(np.random.default_rng(runs).normal(3, 2, (runs, 10_000)))
    assert np.mean((low < 3) & (high > 3)) == pytest.approx(0.95, abs=0.01)


def test_runs_that_are_all_alike_give_no_interval():
    assert np.isnan([confidence_interval(values)[1:] for values in ([200], [0.1, 0.1, 0.1])]).all()
