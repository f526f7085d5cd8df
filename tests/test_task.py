"""The ways in which a user may describe a task, and the mistakes that are refused."""

import numpy as np
import pytest

from neat_novelty import Evolution, InputError, Outcome, Task, search


def evaluate(network, gain=1.0):
    x, y = network.activate([gain])
    return Outcome((x, y), x - y)


class Batched(Task):
    def evaluate_population(self, individuals, seeds):
        return [evaluate(network) for network in individuals]


class WithAttributes(Batched):
    inputs = 1
    outputs = 2


class WithConstructor(Batched):
    def __init__(self):
        super().__init__(inputs=1, outputs=2)


class WithMethod(Task):
    inputs = 1
    outputs = 2

    def evaluate(self, network, gain=1.0):
        return evaluate(network, gain)


@pytest.mark.parametrize(
    "make", [lambda: Batched(inputs=1, outputs=2), WithAttributes, WithConstructor, WithMethod]
)
def test_a_subclass_searches_as_its_function_would(make):
    own = search(make(), seed=1, evaluations=300)
    plain = search(Task(evaluate, 1, 2), seed=1, evaluations=300)
    # A task with its own batches first spends some of the budget to show that it is not self-play.
    assert len(own.behaviors) > 100
    assert np.array_equal(own.behaviors, plain.behaviors[: len(own.behaviors)])


def test_a_subclass_with_no_size_is_told_so():
    with pytest.raises(InputError, match="network's size"):
        search(Batched())


def test_a_setting_is_not_handed_the_generator():
    with pytest.raises(InputError, match=r"evaluate\(network, rng, gain=1.0\)"):
        Task(evaluate, 1, 2, noisy=True)
    assert Task(lambda net, rng=None, steps=15: 0, 1, 2, noisy=True).settings == {"steps": 15}


@pytest.mark.parametrize("side", ["inputs", "outputs", "behavior"])
def test_names_without_an_order_are_refused(side):
    with pytest.raises(InputError, match=f"{side} is a set"):
        Task(evaluate, **{"inputs": 1, "outputs": 2, side: {"east", "north"}})


def test_bounds_without_names_are_shown_the_dict():
    with pytest.raises(InputError, match="a dict with bounds"):
        Task(evaluate, 1, 2, behavior=[(-5, 5), (-5, 5)])


def test_a_start_file_of_another_kind_is_called_that():
    search(Task(lambda vector: Outcome(vector, 0), parameters=2), evaluations=1).champion.save("v")
    with pytest.raises(InputError, match="holds a 'vector'"):
        search(Task(evaluate, 1, 2), start="v")


@pytest.mark.parametrize("kind", ["recurrent", "ctrnn"])
def test_a_subclass_names_its_kind_of_network_as_the_argument_does(kind):
    own = type("Own", (Task,), {"inputs": 1, "outputs": 1, kind: True})(lambda network: 0.0)
    assert search(own, "random", 1, 10, pop_size=10).network.topology.kind == kind


@pytest.mark.parametrize(
    ("given", "names"),
    [
        (np.array(["oak", "ash"]), ("oak", "ash")),
        (np.array(["oak", "ash"], dtype=object), ("oak", "ash")),
        ({"oak": 0, "ash": 1}.keys(), ("oak", "ash")),
        ({0: "oak", 1: "ash"}.values(), ("oak", "ash")),
        (range(1, 3), ("1", "2")),
        (np.unique([1, 0, 1]), ("0", "1")),
        (np.int64(2), ()),
        (np.array(2), ()),
        (2.0, ()),
    ],
)
def test_names_and_counts_may_come_in_any_ordered_form(given, names):
    attributes = type("Own", (Task,), {"inputs": given, "outputs": given})(evaluate)
    for task in Task(evaluate, given, given), attributes:
        assert task.shape == (2, 2, "feed-forward", None, (names, names))
    Evolution(inputs=given, outputs=given, pop_size=2).save("saved")
    assert len(Evolution.load("saved").ask()[0].activate([0, 0])) == 2


def test_bounds_and_parameters_may_come_in_any_ordered_form():
    ends = {"a": np.array([0, 4]), np.str_("b"): range(5), "c": [np.float32(0), np.int8(4)]}
    task = Task(evaluate, parameters=ends, behavior=ends)
    assert task.behavior == task.shape.ranges == dict.fromkeys("abc", (0, 4))
    task = Task(evaluate, parameters=np.int64(3), behavior=np.array(["x", "y"]))
    assert task.shape.parameters == 3 and task.behavior == {"x": None, "y": None}


@pytest.mark.parametrize(
    "wrong",
    [
        {"inputs": 2.5},
        {"inputs": (4,)},
        {"inputs": np.array([])},
        {"outputs": np.ones((2, 2))},
        {"behavior": np.array([0, 1])},
        {"behavior": {"x": np.arange(3)}},
        {"behavior": {"x": (0, 1e300)}},
        {"inputs": 0, "outputs": 0, "parameters": np.ones((2, 2))},
    ],
)
def test_other_arrays_and_numbers_are_refused_in_one_line(wrong):
    with pytest.raises(InputError) as refusal:
        Task(evaluate, **{"inputs": 1, "outputs": 2} | wrong)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    "more", [{"outputs": np.array(["a", "b"])}, {"recurrent": True}, {"distance": max}]
)
def test_an_evolution_of_a_task_does_not_ignore_a_description(more):
    with pytest.raises(InputError, match="a task or a description"):
        Evolution(Task(evaluate, 1, 2), **more)


def test_a_whole_number_may_be_written_as_a_float(cli, refused):
    task = Task(evaluate, 1, 2)
    whole = search(task, seed=1, evaluations=100, pop_size=20, k=3)
    floats = search(task, seed=1.0, evaluations=1e2, workers=1.0, pop_size="2e1", k=np.float32(3))
    assert np.array_equal(floats.behaviors, whole.behaviors) and type(floats.seed) is int
    assert search(task, seed=2**62 + 1, evaluations=1).seed == 2**62 + 1
    assert cli("run", "xor", "--evaluations", "3e1", "--set", "pop_size=1e1")[0] == 0
    for wrong in "2.5", "1e-1", "inf", "nan", "1e999":
        assert "whole number" in refused("run", "xor", "--evaluations", wrong)


def test_a_setting_that_is_a_list_may_come_in_any_ordered_form():
    task = Task(evaluate, 1, 2, behavior=dict.fromkeys("xy", (0, 1)))
    options = {"activation_options": ("sigmoid", "tanh"), "cells": (np.int64(1), 1.0)}
    assert search(task, seed=1, evaluations=10, **options).figures["coverage"] == 1
