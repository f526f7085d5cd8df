import json
import math
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neat_novelty import InputError, Network, Outcome, Substrate, Task, search
from neat_novelty.networks.cppn import query
from neat_novelty.networks.opcodes import ACTIVATIONS, AGGREGATIONS
from neat_novelty.networks.substrate import SubstrateNetwork
from neat_novelty.networks.topology import Link, Node, Topology
from neat_novelty.runner.loop.search import Search
from neat_novelty.runner.planning import make_plan

TESTS = Path(__file__).parents[1]
SAMPLE = TESTS / "samples" / "substrate-chromosome-v1.json"


def cppn(inputs, nodes, links, biases=None, outputs=None):
    shape = Topology(
        "feed-forward",
        inputs,
        outputs or len(nodes),
        tuple(nodes),
        tuple(Link(a, b) for a, b, _ in links),
    )
    rows = [(bias, 1, 1) for bias in biases or [0] * len(nodes)]
    return Network(shape, np.array([weight for *_, weight in links] + [*np.ravel(rows)], float))


def random_cppn(substrate, seed):
    rng = np.random.default_rng(seed)
    inputs, outputs = substrate.cppn_inputs, substrate.cppn_outputs
    nodes = [Node(key, rng.choice(["sin", "tanh", "identity"])) for key in range(outputs)]
    links = [(-1 - i, key, rng.normal(0, 0.5)) for i in range(inputs) for key in range(outputs)]
    return cppn(inputs, nodes, links)


def mirror(network):
    outputs = np.array([network.activate(row) for row in np.eye(3)])
    return Outcome(outputs.ravel(), -float(np.abs(outputs - np.eye(3)[::-1]).sum()))


def mirror_task(**options):
    line = [-1, 0, 1]
    return Task(mirror, 3, 3, substrate=Substrate(line, [-1, 1], line, **options))


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_query_has_each_of_neat_pythons_activations(activation):
    network = cppn(1, [Node(0, activation)], [(-1, 0, 1.0)])
    points = np.r_[np.linspace(-4, 4, 41), -100, -13, 13, 100]
    expected = [network.activate([x])[0] for x in points.tolist()]
    assert query(network, points[None])[0] == pytest.approx(expected, rel=1e-12, abs=1e-15)


@given(st.integers(0, 2**32))
def test_query_equals_a_call_for_each_point(seed):
    rng = np.random.default_rng(seed)
    smooth = ["tanh", "sin", "gauss", "identity", "abs"]
    nodes = [Node(key, rng.choice(smooth), rng.choice(AGGREGATIONS)) for key in range(5)]
    pairs = [(a, b) for b in range(5) for a in (-1, -2, -3, *range(b + 1, 5))]
    links = [(a, b, rng.normal()) for a, b in pairs if rng.random() < 0.5]
    network = cppn(3, nodes, links, rng.normal(size=5).tolist(), outputs=2)
    points = rng.uniform(-1, 1, (3, 6))
    expected = np.array([network.activate(point) for point in points.T.tolist()])
    assert pytest.approx(expected, abs=1e-9) == query(network, points).T


def test_painting_by_hand():
    substrate = Substrate([-1, 1], [-1, 0, 0.5], max_weight=2, biases=True)
    links = [(-1, 0, 0.25), (-2, 0, 1.0), (-2, 1, 0.5), (-3, 1, 0.1)]
    network = substrate.paint(cppn(3, [Node(0, "identity"), Node(1, "identity")], links))
    # 2 * (source / 4 + target), held within ±2; and a bias of 2 * (target / 2 + 0.1)
    assert network.matrices[0].tolist() == [[-2, -0.5, 0.5], [-1.5, 0.5, 1.5]]
    assert network.node_values[:, 0] == pytest.approx([-0.8, 0.2, 0.7])
    expected = [math.tanh(2.5 * z) for z in (-0.8 - 0.2, 0.2 - 0.05, 0.7 + 0.05)]
    assert network.activate([0.1, 0]) == pytest.approx(expected)


def test_a_threshold_and_differences_by_hand():
    substrate = Substrate([0], [-1, -0.6, -0.1, 0.2, 0.4], threshold=0.2, differences=True)
    network = substrate.paint(cppn(4, [Node(0, "identity")], [(-3, 0, 1.0)]))
    assert network.weights == pytest.approx([-3, -1.5, 0, 0, 0.75])
    assert network.cppn.names.inputs == ("source x", "target x", "difference in x", "always 1")
    copy = SubstrateNetwork.from_data(json.loads(json.dumps(network.to_data())))
    assert np.array_equal(copy.substrate.paint(copy.cppn).values, network.values)


@given(st.lists(st.integers(1, 4), min_size=2, max_size=4), st.booleans(), st.integers(0, 999))
def test_a_painted_network_is_what_its_links_say(sizes, biases, seed):
    rng = np.random.default_rng(seed)
    sheets = [rng.uniform(-1, 1, (size, 2)) for size in sizes]
    substrate = Substrate(*sheets, biases=biases, response=0.2)
    painter = random_cppn(substrate, seed)
    network = substrate.paint(painter)
    for pair, matrix in enumerate(network.matrices):
        for (source, target), weight in np.ndenumerate(matrix):
            answer = painter.activate([*sheets[pair][source], *sheets[pair + 1][target], 1])[pair]
            assert weight == pytest.approx(3 * max(-1, min(1, answer)))
    inputs = rng.normal(size=sizes[0]).tolist()
    by_neat_python = Network(network.topology, network.values).activate(inputs)
    assert network.activate(inputs) == pytest.approx(by_neat_python)
    assert network.activate_many([inputs] * 2) == pytest.approx(np.array([by_neat_python] * 2))


def test_a_cppn_that_overflows_paints_usable_weights():
    nodes = [Node(0, "identity"), *(Node(key, "cube") for key in range(1, 9))]
    links = [(key + 1, key, 9.0) for key in range(1, 8)] + [(-1, 8, 9.0), (1, 0, 1.0), (2, 0, -1.0)]
    network = Substrate([-1, 0, 1], [0]).paint(cppn(3, nodes, links, outputs=1))
    assert (np.abs(network.weights) <= 3).all()


def test_a_grid_is_in_the_order_of_an_array():
    assert Substrate.grid(3, 2).tolist() == [[x, y] for y in (-1, 1) for x in (-1, 0, 1)]
    assert Substrate.grid(2).tolist() == [[-1, 0], [1, 0]]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Substrate([[(0, 0)], [(1, 1)]]), "each its own argument"),
        (lambda: Substrate([], [0]), "sheet 1 must be a list of positions"),
        (lambda: Substrate([0], 3), "sheet 2 must be"),
        (lambda: Substrate([(0, 1), (1,)], [0]), "sheet 1 must be"),
        (lambda: Substrate([math.nan], [0]), "finite"),
        (lambda: Substrate([(0, 0)], [0]), "same number of coordinates"),
        (lambda: Substrate([0], [0], activation="tan"), "activation must be one of"),
        (lambda: Substrate(*[Substrate.grid(40, 40)] * 2), "above the limit"),
        (lambda: Substrate.grid(0), "columns must be"),
        (lambda: Substrate([0], [0]).paint(None), "3 inputs and 1 outputs"),
        (lambda: search(Task(mirror, 3, 3, substrate=[[0], [1]])), "must be a neat_novelty.Sub"),
        (lambda: search(Task(mirror, 3, 3, substrate=Substrate([0], [0]))), "Make them agree"),
        (lambda: search(mirror_task(), feed_forward=False), "a CPPN has no loops"),
        (lambda: search(mirror_task(), num_outputs=3), "describe the CPPN, .* needs 3 and 2"),
        (
            lambda: search(Task(mirror, 1, 1, recurrent=True, substrate=Substrate([0], [0]))),
            "a substrate is feed-forward",
        ),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(InputError, match=message):
        make()


@pytest.mark.parametrize("encoding", ["hyperneat", "ft-neat"])
def test_a_champions_file_alone_rebuilds_it(encoding):
    result = search(mirror_task(biases=True), "objective", 2, 1200, encoding=encoding, out="run")
    assert result.objective > result.history[0]["objective"]
    assert result.size == {"hidden": 2, "connections": 12}
    assert result.network.node_values[:, 0].any()
    for copy in (
        SubstrateNetwork.load("run/champion.json"),
        pickle.loads(pickle.dumps(result.network)),
    ):
        assert mirror(copy).objective == result.objective
        assert (copy.cppn is None) == (encoding == "ft-neat")
        if copy.cppn is not None:
            assert np.array_equal(copy.substrate.paint(copy.cppn).values, copy.values)
    assert mirror(Network.load("run/champion.json")).objective == pytest.approx(result.objective)


def test_the_sample_file_opens():
    network = SubstrateNetwork.load(SAMPLE)
    assert network.matrices[0].tolist() == [[-1.5], [1.5]]
    assert network.activate([0.0, 0.2]) == pytest.approx([math.tanh(0.75)])
    assert np.array_equal(network.substrate.paint(network.cppn).values, network.values)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data.pop("substrate"),
        lambda data: data["connections"].pop(),
        lambda data: data["connections"].reverse(),
        lambda data: data["substrate"].update(response=2),
        lambda data: data["substrate"].update(sheets=[[0]]),
        lambda data: data["substrate"].update(colour="red"),
        lambda data: data.update(cppn=[]),
    ],
)
def test_a_damaged_file_is_named(damage):
    data = json.loads(SAMPLE.read_text())
    damage(data)
    Path("bad.json").write_text(json.dumps(data))
    with pytest.raises(InputError, match=r"bad\.json: damaged"):
        SubstrateNetwork.load("bad.json")


def test_ft_neat_adds_and_removes_nothing_whatever_the_config():
    names = "node_add_prob", "node_delete_prob", "conn_delete_prob", "enabled_mutate_rate"
    settings = dict.fromkeys(names, 1) | {"weight_mutate_power": 50, "pop_size": 20}
    task, plan = make_plan(mirror_task(), "random", 1, encoding="ft-neat", settings=settings)
    run = Search(task, plan)
    for _ in range(10):
        run.step()
    ends = [link[:3] for link in task.substrate.topology.links]
    for genome in run.engine.evolver.genomes().values():
        assert [link[:3] for link in genome.topology.links] == ends
    assert len(set(run.engine.evolver.population.genomes.code_starts)) == 1  # shared, not copied
    networks = run.engine.evolver.ask().values()
    assert max(np.abs(network.weights).max() for network in networks) == 3
    assert not any(network.node_values[:, 0].any() for network in networks)


@pytest.mark.parametrize("encoding", ["hyperneat", "ft-neat"])
def test_a_restored_search_goes_on_exactly(encoding):
    task, plan = make_plan(mirror_task(), seed=2, encoding=encoding, settings={"pop_size": 20})
    first, second = Search(task, plan), Search(task, plan)
    for _ in range(3):
        first.step()
    second.restore(first.state())
    for _ in range(3):
        first.step()
        second.step()
    assert np.array_equal(first.result().behaviors, second.result().behaviors)


def test_the_example_in_the_docs(cli, capsys):
    page = (TESTS.parent / "docs" / "tutorials" / "own-substrate.md").read_text(encoding="utf-8")
    own_task, scaling_up = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    Path("blob.py").write_text(own_task)
    for command in re.findall(r"^python -m neat_novelty (.*blob\.py.*)$", page, re.MULTILINE):
        status, _, error = cli(*command.split())
        assert status == 0, error
    assert json.loads(Path("runs/blob/result.json").read_text())["solved"]
    assert Path("runs/blob/weights.png").stat().st_size > 10_000
    names = {}
    exec(scaling_up, names)
    assert names["larger"].size["connections"] == 101**2
    assert float(capsys.readouterr().out) == pytest.approx(0.4, abs=0.15)
