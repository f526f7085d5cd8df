"""The pole tasks, against trials run one step at a time through neat-python's own networks."""

import itertools
import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from neat_novelty import search
from neat_novelty.errors import InputError
from neat_novelty.networks.network import Network
from neat_novelty.networks.topology import Link, Node, Topology
from neat_novelty.runner.loop.search import Search
from neat_novelty.runner.planning import make_plan
from neat_novelty.scoring.methods import METHODS
from neat_novelty.tasks import load_task
from neat_novelty.tasks.poles.balancing import TEST_STARTS
from neat_novelty.tasks.poles.simulator import LANES, advance, run_trials

BLIND = "double-pole-blind"
USUAL_START = (0, 0, math.radians(1), 0, 0, 0)
# Weights from x, the long pole, the short pole and the output itself.
ROBUST = (-0.7, -4.0, 3.3, -0.55)
NARROW = (-0.12, -7.76, 7.18, -0.45)  # lasts, but from few starts
DRIFTING = (-1.44, -5.71, 3.49, -0.54)  # from many starts, but not for long


def neuron(name, weights, activation="tanh"):
    task = load_task(name)
    sources = [*range(-1, -1 - task.shape.inputs, -1), 0][: len(weights)]
    links = tuple(Link(source, 0) for source in sources)
    shape = Topology(task.shape.kind, task.shape.inputs, 1, (Node(0, activation),), links)
    return Network(shape, np.array([*weights, 0, 1, 1.0]))


def outcome(name, network, **settings):
    return load_task(name).with_settings(settings).evaluate_population([network], [0])[0]


def by_hand(name, network, steps, start=USUAL_START):
    """The state after each step that stayed within the limits."""
    network.reset()
    carts = np.zeros((7, LANES))
    path = []
    carts[:6, 0] = start
    while len(path) < steps:
        inputs = (carts[:6, 0] / (4.8, 2, 0.52, 2, 0.52, 2)).tolist()
        (output,) = network.activate({BLIND: inputs[::2], "pole": inputs[:4]}.get(name, inputs))
        sigmoid = network.topology.nodes[0].activation == "sigmoid"
        carts[6, 0] = np.clip(20 * (output - 0.5) if sigmoid else 10 * output, -10, 10)
        advance(carts.ravel(), 1, 1 if name == "pole" else 2, 2e-6)
        if abs(carts[0, 0]) > 2.4 or np.degrees(np.abs(carts[[2, 4], 0]).max()) > 36:
            break
        path.append(carts[:6, 0].copy())
    return np.array(path)


def random_neurons(name, count, seed, activation="tanh"):
    size = load_task(name).shape.inputs + (name == BLIND)
    rows = np.random.default_rng(seed).normal(0, 0.5, (count, size))
    return [neuron(name, row, activation) for row in rows]


@pytest.mark.parametrize("name", ["pole", "double-pole", BLIND])
@given(st.integers(0, 10**6), st.sampled_from(["sigmoid", "tanh", "identity"]))
def test_the_first_steps_are_those_of_neat_pythons_network(name, seed, activation):
    (network,) = random_neurons(name, 1, seed, activation)
    path = by_hand(name, network, 25)
    lasted, trace, _ = load_task(name).run([network], 25, traced=25)
    assert lasted[0] == len(path)
    assert trace[0, : len(path), :6] == pytest.approx(path, abs=1e-7)


def test_each_network_has_its_own_memory_in_hidden_nodes():
    ends = (-2, 1), (1, 1), (1, 0), (-3, 0), (0, 1)
    nodes = Node(0, "tanh"), Node(1, "tanh")
    shape = Topology("recurrent", 3, 1, nodes, tuple(Link(*pair) for pair in ends))
    rows = np.random.default_rng(1).normal(0, 0.4, (4, 5))
    networks = [Network(shape, np.array([*row, 0, 1, 1, 0, 1, 1])) for row in rows]
    networks.insert(0, neuron(BLIND, ROBUST))
    for network, lasted, trace, _ in zip(networks, *load_task(BLIND).run(networks, 20, traced=20)):
        assert trace[:lasted, :6] == pytest.approx(by_hand(BLIND, network, 20), abs=1e-7)


@pytest.mark.parametrize("name", ["double-pole", BLIND])
def test_an_outcome_does_not_depend_on_the_batch(name):
    task = load_task(name)
    networks = random_neurons(name, LANES + 30, seed=2)
    together = pickle.loads(pickle.dumps(task)).evaluate_population(networks, range(len(networks)))
    assert len({o.objective for o in together}) > 20
    for network, batched in zip(networks, together, strict=True):
        (alone,) = task.evaluate_population([network], [0])
        assert np.array_equal(alone.behavior, batched.behavior)
        assert alone[1:] == batched[1:]


def test_with_no_force_the_pole_falls_when_a_pendulum_would():
    rate = math.sqrt(9.8 / (0.5 * (4 / 3 - 0.1 / 1.1)))  # the angle grows as cosh(rate * t)
    fell = outcome("pole", neuron("pole", [0] * 4))
    assert fell.objective == pytest.approx(math.acosh(36) / rate / 0.02, abs=1)
    assert not fell.solved
    assert fell.behavior == pytest.approx([math.log10(1 + fell.objective), 0, 1], abs=0.02)


def test_a_hundred_thousand_steps_solve_it():
    balanced = outcome("pole", neuron("pole", [0.3, 0.2, 0.7, 0.5]))
    assert (balanced.objective, balanced.solved) == (100_000, True)


def test_leaving_the_track_ends_a_trial():
    network = neuron("pole", [-0.1, 0, 0.7, 0.5])
    left = outcome("pole", network)
    assert left.objective == len(by_hand("pole", network, 5_000)) < 5_000
    assert abs(left.behavior[1]) == 1 and abs(left.behavior[2]) < 0.5


@pytest.mark.parametrize(
    ("weights", "low", "high"),
    [
        ((0, 0, 0, 0), 1, 99),
        ((-0.07, -0.3, 0.61, -0.32), 101, 999),
        ((-0.13, -0.34, 0.69, -0.39), 1000, 1000),
    ],
)
def test_damping_fitness(weights, low, high):
    network = neuron(BLIND, weights)
    path = by_hand(BLIND, network, 1000)
    assert low <= len(path) <= high
    damping = 0.75 / np.abs(path[-100:, :4]).sum() if len(path) >= 100 else 0
    expected = 0.1 * len(path) / 1000 + 0.9 * damping
    assert outcome(BLIND, network).objective == pytest.approx(expected, rel=1e-6)


def test_failing_on_the_first_step_scores_zero():
    assert outcome(BLIND, neuron(BLIND, [0] * 4), start_angle=36).objective == 0


def test_the_625_starts():
    limits = 2.16, 1.35, math.radians(3.6), math.radians(8.6)
    values = [[-v + 2 * v * share for share in (0.05, 0.25, 0.5, 0.75, 0.95)] for v in limits]
    assert np.allclose(TEST_STARTS, [(*start, 0, 0) for start in itertools.product(*values)])


def test_each_of_the_625_is_a_trial_of_its_own():
    network = neuron(BLIND, (-0.13, -0.34, 0.69, -0.39))
    lasted = run_trials(load_task(BLIND).rig, [network], TEST_STARTS, 1000).lasted
    assert lasted[::13].tolist() == [
        len(by_hand(BLIND, network, 1000, s)) for s in TEST_STARTS[::13]
    ]
    assert load_task(BLIND).measure(network) == {"starts_of_625": (lasted == 1000).sum()}


@pytest.mark.parametrize(
    ("weights", "general", "lasting"),
    [(ROBUST, True, True), (NARROW, False, True), (DRIFTING, True, False)],
)
def test_a_blind_solution_must_pass_both_tests(weights, general, lasting):
    task = load_task(BLIND)
    network = neuron(BLIND, weights)
    lasted = task.run([network], 100_000).lasted[0]
    assert lasted >= 1000
    assert (task.measure(network)["starts_of_625"] >= 200, lasted == 100_000) == (general, lasting)
    assert outcome(BLIND, network).solved  # so it may be tested
    assert task.examine(network) is (general and lasting)


def test_one_network_a_generation_is_tested_and_none_twice(monkeypatch):
    tested = []
    monkeypatch.setattr(type(load_task(BLIND)), "examine", lambda _, n: bool(tested.append(n)))
    run = Search(*make_plan(BLIND, seed=1, evaluations=2_500))
    while not run.done:
        before = len(tested)
        run.step()
        assert len(tested) - before <= 1
    assert not run.result().solved
    assert len({network.values.tobytes() for network in tested}) > max(5, 0.9 * len(tested))


def test_stopping_early_never_changes_the_answer():
    task = load_task(BLIND)
    network = neuron(BLIND, NARROW)
    score = task.measure(network)["starts_of_625"]
    exact = run_trials(task.rig, [network], TEST_STARTS, 1000, needed=score).lasted
    short = run_trials(task.rig, [network], TEST_STARTS, 1000, needed=score + 1).lasted
    hopeless = run_trials(task.rig, [network], TEST_STARTS, 1000, needed=500).lasted
    assert (exact == 1000).sum() == score
    assert short.max() < 1000 and hopeless.max() < 100


def test_an_output_that_is_not_a_number_is_no_force():
    broken = outcome("double-pole", neuron("double-pole", [math.inf] * 6, "identity"))
    idle = outcome("double-pole", neuron("double-pole", [0] * 6))
    assert np.isfinite(broken.behavior).all() and 0 < broken.objective <= idle.objective


def test_start_angle():
    network = neuron("pole", [0] * 4)
    assert outcome("pole", network, start_angle="4").objective == len(
        by_hand("pole", network, 100, (0, 0, math.radians(4), 0, 0, 0))
    )
    with pytest.raises(InputError, match=r"start_angle must be a number from 0\.1 to 36"):
        outcome("pole", network, start_angle=0)


@pytest.mark.parametrize(
    ("name", "budget"), [("pole", 500), ("double-pole", 3_000), (BLIND, 10_000)]
)
def test_the_default_search_solves_it(name, budget):
    result = search(name, seed=1, evaluations=budget)
    assert result.solved and result.method == "objective"
    assert len(by_hand(name, result.network, 300)) == 300
    assert not result.network.node_values[:, 0].any()  # no bias
    assert name != BLIND or 200 <= result.record()["starts_of_625"] <= 625


@pytest.mark.parametrize("name", ["pole", "double-pole", BLIND])
@pytest.mark.parametrize("method", [method.name for method in METHODS])
def test_every_method_applies(name, method):
    result = search(name, method, seed=1, evaluations=60, pop_size=20, keep_going=True)
    assert result.used == 60 and result.generations > 2


@pytest.mark.parametrize(
    ("name", "published"), [("double-pole", (150, 0.4, 3)), (BLIND, (1000, 3, 4))]
)
def test_the_paper_config_has_none_of_our_tuning(name, published):
    config = make_plan(name, config="paper")[1].config
    genome = config["DefaultGenome"]
    species = config["DefaultSpeciesSet"]
    c3 = genome["compatibility_weight_coefficient"]
    threshold = species["compatibility_threshold"]
    assert (config["NEAT"]["pop_size"], c3, threshold) == published
    assert genome["bias_mutate_rate"] > 0 and genome["activation_default"] == "sigmoid"
    assert genome["mutate_power_spread"] == species["target_species"] == 0


@pytest.mark.parametrize(("config", "links"), [("default", 4), ("paper", 3)])
def test_only_our_first_blind_networks_have_a_memory(config, links):
    first = Search(*make_plan(BLIND, seed=1, config=config)).engine.evolver.ask().values()
    assert {len(network.topology.links) for network in first} == {links}


def test_show_animates_a_failure_up_to_the_fall(cli, tmp_path):
    assert cli("run", BLIND, "--seed", 1, "--evaluations", 1, "--out", "run")[0] == 0
    status, output, _ = cli("show", "run")
    assert status == 0 and ", as recorded" in output
    for picture in "balance.png", "species.png", "size.png", "crossover.png":
        assert (tmp_path / "run" / picture).exists()
    with Image.open(tmp_path / "run" / "balance.gif") as animation:
        assert 2 < animation.n_frames < 100
