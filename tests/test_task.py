import numpy as np
import pytest

from neat_novelty import InputError, Outcome, Task, search


def evaluate(network, gain=1.0):
    x, y = network.activate([gain])
    return Outcome((x, y), x - y)


class Batched(Task):
    def evaluate_population(self, individuals, seeds):
        return [evaluate(network) for network in individuals]


class WithAttributes(Batched):
    inputs, outputs = 1, 2


class WithConstructor(Batched):
    def __init__(self):
        super().__init__(inputs=1, outputs=2)


class WithMethod(Task):
    inputs, outputs = 1, 2

    def evaluate(self, network, gain=1.0):
        return evaluate(network, gain)


@pytest.mark.parametrize(
    "make", [lambda: Batched(inputs=1, outputs=2), WithAttributes, WithConstructor, WithMethod]
)
def test_a_subclass_searches_as_its_function_would(make):
    own, plain = (search(task, seed=1, evaluations=300) for task in (make(), Task(evaluate, 1, 2)))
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
