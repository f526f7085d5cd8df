"""`Evolution`: ask and tell, in a loop of the user's own."""

import math
import operator
import os
import random
from pathlib import Path

import numpy as np
import pytest

from neat_novelty import (
    Evolution,
    InputError,
    Outcome,
    Primitives,
    Scorer,
    Substrate,
    Task,
    search,
)
from neat_novelty.scoring.methods import METHODS

SUMS = Primitives({"add": operator.add, "mul": operator.mul}, {"one": 1.0}, ["x"])
SHEETS = Substrate([-1, 1], [-1, 1])
DESCRIPTIONS = {
    "neat": {"inputs": 2, "outputs": 2},
    "recurrent": {"inputs": ["a", "b"], "outputs": 2, "recurrent": True},
    "ctrnn": {"inputs": 2, "outputs": 2, "ctrnn": True},
    "hyperneat": {"inputs": 2, "outputs": 2, "substrate": SHEETS},
    "ft-neat": {"inputs": 2, "outputs": 2, "substrate": SHEETS, "encoding": "ft-neat"},
    "vector": {"parameters": 3, "behavior": {"x": (-1, 1), "y": (-1, 1)}},
    "gp": {"primitives": SUMS},
}


def aim(individual):
    if isinstance(individual, np.ndarray):
        x, y = individual[:2]
    elif hasattr(individual, "activate"):
        x, y = individual.activate([1.0, 0.5])
    else:
        x, y = math.tanh(individual.run(0.1)), math.tanh(individual.run(-0.3))
    return Outcome((x, y), -abs(x - 0.3) - abs(y - 0.6), viable=x > 0.1)


def evolve(evolution, generations, evaluate=aim):
    for _ in range(generations):
        evolution.tell(map(evaluate, evolution.ask()))
    return evolution


def data(individuals):
    return [individual.to_data() for individual in individuals]


@pytest.mark.parametrize("method", [method.name for method in METHODS])
@pytest.mark.parametrize("kind", DESCRIPTIONS)
def test_a_loaded_evolution_goes_on_exactly(kind, method):
    first = Evolution(**DESCRIPTIONS[kind], method=method, seed=1, pop_size=12)
    evolve(first, 3).save("saved")
    loaded = Evolution.load("saved", primitives=DESCRIPTIONS[kind].get("primitives"))
    assert loaded.leader.to_data() == first.leader.to_data()
    one, other = (evolve(evolution, 2).result() for evolution in (first, loaded))
    assert data(first.ask()) == data(loaded.ask())
    assert one.history == other.history and np.array_equal(one.archive, other.archive)
    assert one.used == 5 * 12 and not one.noisy
    assert aim(one.champion).objective == pytest.approx(one.objective)


def test_it_breeds_as_search_does_if_the_method_keeps_the_leader():
    task = Task(aim, parameters=2, noisy=False)
    searched = search(task, "objective", 1, pop_size=20, on_generation=lambda r: r.generations == 8)
    told = evolve(Evolution(parameters=2, method="objective", seed=1, pop_size=20), 8).result()
    assert told.champion.to_data() == searched.champion.to_data()


@pytest.mark.parametrize("method", [method.name for method in METHODS])
@pytest.mark.parametrize("kind", ["neat", "vector", "gp"])
def test_every_generation_holds_the_last_leader_so_that_luck_shows(kind, method):
    evolution = evolve(Evolution(**DESCRIPTIONS[kind], method=method, seed=1, pop_size=12), 1)
    for _ in range(6):
        assert evolution.leader.to_data() in data(evolution.ask()) and len(evolution.ask()) == 12
        result = evolve(evolution, 1).result()
    assert not result.noisy
    assert all(aim(one.individual).objective == one.objective for one in result.repertoire)

    rng = np.random.default_rng(0)
    result = evolve(evolution, 1, lambda _: Outcome(rng.random(2), rng.normal())).result()
    assert result.noisy and not result.figures and "one trial" in " ".join(result.remarks)


@pytest.mark.parametrize("saved", [False, True])
def test_tell_follows_the_list_as_it_was_shuffled(saved):
    shuffled, plain = (Evolution(inputs=2, outputs=2, seed=1, pop_size=12) for _ in "12")
    for turn in range(4):
        players = shuffled.ask()
        random.Random(turn).shuffle(players)
        if saved:
            shuffled.save("saved")
            shuffled = Evolution.load("saved")
            assert turn % 2 or data(shuffled.ask()) == data(players)
        shuffled.tell(map(aim, players))
    assert data(shuffled.ask()) == data(evolve(plain, 4).ask())


def test_a_list_that_the_dead_were_taken_from_keeps_its_order_unless_it_was_shuffled():
    evolution = Evolution(parameters=2, method="objective", seed=1, pop_size=10)
    alive = evolution.ask()
    everyone = list(alive)
    del alive[2:5]
    alive.reverse()
    evolution.save("saved")  # as Ctrl-C may come at any time
    with pytest.raises(InputError, match="lost some individuals"):
        evolution.tell(range(10))
    alive.reverse()
    evolution.tell(range(10))
    assert np.array_equal(evolution.leader, everyone[9])


def test_two_lists_in_different_orders_are_not_guessed_between():
    evolution = Evolution(parameters=2, method="objective", seed=1, pop_size=10)
    first, second = evolution.ask(), evolution.ask()
    second.reverse()
    with pytest.raises(InputError, match="more than one list"):
        evolution.tell(range(10))
    evolution.tell(range(10))
    assert np.array_equal(evolution.leader, first[0])


@pytest.mark.parametrize("earlier_saves", [0, 1])
@pytest.mark.parametrize("file", ["checkpoint.npz", "champion.json"])
def test_it_saves_again_after_ctrl_c_just_after_a_rename(monkeypatch, file, earlier_saves):
    evolution = evolve(Evolution(parameters=2, seed=1, pop_size=10), 1)
    for _ in range(earlier_saves):
        evolution.save("saved")

    def interrupted(source, target, rename=os.replace):
        rename(source, target)
        if Path(target).name == file:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "replace", interrupted)
        evolve(evolution, 1).save("saved")
    evolve(evolution, 1).save("saved")
    assert Evolution.load("saved").result().generations == 3


@pytest.mark.parametrize(("name", "length"), [("xor", 4), ("creatures", 3)])
def test_a_built_in_task_stands_for_a_description(name, length):
    evolution = Evolution(name, method="objective", seed=1, pop_size=10)
    evolution.ask()
    evolution.tell(Outcome([n] * length, n) for n in range(10))
    evolution.save("saved")
    assert data(Evolution.load("saved").ask()) == data(evolution.ask())


def test_bodies_need_no_description_and_a_person_may_choose_with_true_and_false():
    evolution = Evolution(encoding="bodies", method="objective", seed=1, pop_size=10)
    chosen = evolution.ask()[3]
    evolution.tell(np.arange(10) == 3)
    evolution.save("saved")
    assert Evolution.load("saved").leader.to_data() == chosen.to_data()
    with pytest.raises(InputError, match="keeps its method"):
        Evolution.load("saved", method="novelty")
    with pytest.raises(InputError, match="told what evolves"):
        Evolution(config="my-config")


def test_the_champion_is_the_best_ever_told_until_an_elites_outcome_changes():
    evolution = Evolution(parameters=2, method="objective", seed=1, pop_size=10)
    first = evolution.ask()
    evolution.tell([100 + vector[0] for vector in first])
    best = max(first, key=lambda vector: vector[0])
    assert np.array_equal(evolution.result().champion, best)

    second = evolution.ask()
    evolution.tell([-vector[0] for vector in second])
    result = evolution.result()
    assert np.array_equal(evolution.leader, min(second, key=lambda vector: vector[0]))
    assert np.array_equal(result.champion, evolution.leader) and result.objective < 2
    assert result.noisy and "relative or noisy" in result.remarks[0]


def test_ask_gives_copies_and_the_same_generation_until_tell():
    evolution = Evolution(parameters=2, seed=1, pop_size=10)
    before = np.array(evolution.ask())
    evolution.ask()[0][:] = 9
    assert np.array_equal(evolution.ask(), before)


def test_a_solver_is_counted_at_its_place_and_the_loop_may_go_on():
    evolution = Evolution(parameters=2, seed=1, pop_size=10)
    evolve(evolution, 1).ask()
    evolution.tell([Outcome((n, 0), 0, solved=n == 6) for n in range(10)])
    result = evolution.result()
    assert (result.solved, result.evaluations, result.solved_in) == (True, 17, 2)
    assert len(evolution.ask()) == 10


@pytest.mark.parametrize(
    ("told", "cause"),
    [
        ([0.5] * 10, r"novelty needs to know what each individual did.*Outcome\(behavior"),
        ([Outcome(0, 0)] * 9, "a list of 10 outcomes, .* not 9"),
        (dict.fromkeys(range(10), 0), "not one dict"),
        (0.5, "not one float"),
        ([None] * 10, "not None"),
        ([Outcome(0, math.nan)] * 10, "not nan"),
    ],
)
def test_a_refused_tell_changes_nothing(told, cause):
    evolution, untouched = (Evolution(parameters=2, seed=1, pop_size=10) for _ in "12")
    evolution.ask()
    with pytest.raises(InputError, match=cause):
        evolution.tell(told)
    assert np.array_equal(evolve(evolution, 2).ask(), evolve(untouched, 2).ask())


def test_mistakes_in_the_order_of_calls_are_named():
    evolution = Evolution(parameters=2, method="objective", pop_size=10)
    assert evolution.leader is None
    with pytest.raises(InputError, match="no result until"):
        evolution.result()
    with pytest.raises(InputError, match=r"Call ask\(\) before each"):
        evolve(evolution, 1).tell([0] * 10)
    with pytest.raises(InputError, match="takes no evaluations"):
        Evolution(parameters=2, evaluations=100)


class Farthest(Scorer):
    def __init__(self):
        self.total = np.zeros(2)

    def fitness(self, outcomes, new):
        self.total += outcomes.behaviors.mean(axis=0)
        return np.linalg.norm(outcomes.behaviors - self.total, axis=1)


def test_a_folder_loads_no_code_and_asks_for_it_again():
    first = evolve(Evolution(primitives=SUMS, method=Farthest, seed=1, pop_size=10), 2)
    first.save("saved")
    with pytest.raises(InputError, match="primitives= again"):
        Evolution.load("saved", method=Farthest)
    with pytest.raises(InputError, match="method= in Python"):
        Evolution.load("saved", primitives=SUMS)
    loaded = Evolution.load("saved", primitives=SUMS, method=Farthest)
    assert data(evolve(loaded, 2).ask()) == data(evolve(first, 2).ask())


def test_it_saves_over_its_own_last_save_and_over_nothing_else(refused):
    first = Evolution(parameters=2, seed=1, pop_size=10)
    first.save("saved")
    evolve(first, 1).save("saved")
    evolve(Evolution.load("saved"), 2).save("saved")
    for evolution in first, Evolution(parameters=2):
        with pytest.raises(InputError, match="never overwritten"):
            evolution.save("saved")
    assert Evolution.load("saved").result().generations == 3
    assert Path("saved/champion.json").exists()
    assert "Evolution.load" in refused("resume", "saved")
