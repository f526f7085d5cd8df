"""The boxes task, against pictures drawn by hand and a CPPN whose answer is known."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from neat_novelty import Network, Substrate, search
from neat_novelty.networks.topology import Link, Node, Topology
from neat_novelty.tasks import load_task
from neat_novelty.tasks.boxes import eye

TASK = load_task("boxes").with_settings({"differences": False})
SUBSTRATE = TASK.shape.substrate


def nearness():
    """A CPPN that is large only where gauss(x1 - x2) and gauss(y1 - y2) both are."""
    links = [(-1, 1, 0.8), (-3, 1, -0.8), (-2, 2, 0.8), (-4, 2, -0.8), (1, 0, 1), (2, 0, 1)]
    nodes = Node(0, "gauss"), Node(1, "gauss"), Node(2, "gauss")
    shape = Topology("feed-forward", 5, 1, nodes, tuple(Link(a, b) for a, b, _ in links))
    numbers = [-2, 1, 1, 0, 1, 1, 0, 1, 1]
    return Network(shape, np.array([weight for *_, weight in links] + numbers, float))


def direct(matrix):
    return SUBSTRATE.network(np.ravel(matrix).astype(float), np.zeros(0))


def neighbours():
    """Each output counts the lit cells in the 3 x 3 square around it."""
    places = [(x, y) for y in range(11) for x in range(11)]
    return np.array([[abs(a - x) < 2 and abs(b - y) < 2 for x, y in places] for a, b in places])


def test_the_75_pictures():
    pictures = eye.training_pictures()
    pairs = {(*small, *large) for small, large in zip(*pictures[1:])}
    assert len(pairs) == 75 and {(1, 1, 6, 1), (1, 1, 6, 6), (5, 7, 9, 1), (9, 9, 9, 3)} <= pairs
    first = np.zeros((11, 11))
    first[1, 1] = first[0:3, 5:8] = 1
    assert np.array_equal(pictures.pixels()[0].reshape(11, 11), first)


@pytest.mark.parametrize("side", eye.SIDES)
def test_new_pictures_show_both_boxes_whole_and_equally_bright(side):
    pictures = eye.new_pictures(side)
    assert pictures.pixels().sum(axis=1) == pytest.approx([10] * 200)
    assert (np.count_nonzero(pictures.pixels(), axis=1) == 10 * (side // 11) ** 2).all()


def test_no_new_picture_was_seen_in_training():
    seen = {row.tobytes() for row in eye.training_pictures().pixels()}
    assert not seen & {row.tobytes() for row in eye.new_pictures(11).pixels()}


@given(st.integers(0, 999))
def test_the_objective_is_minus_the_mean_squared_miss(seed):
    matrix = np.random.default_rng(seed).normal(size=(121, 121))
    pictures = eye.training_pictures()
    misses = []
    for picture, (x, y) in zip(pictures.pixels(), pictures.large):
        row, column = divmod(matrix[picture > 0].sum(axis=0).argmax(), 11)
        misses.append((column - x) ** 2 + (row - y) ** 2)
    outcomes = TASK.evaluate_population([direct(matrix)], [0])
    assert outcomes.objectives[0] == pytest.approx(-np.mean(misses)) and not outcomes.solved[0]


def test_solving_needs_the_very_centre_in_72_pictures():
    counting = neighbours().astype(float)
    spoiled = [counting.copy(), counting.copy()]
    spoiled[0][12, 0] = 9.5  # the small box at (1, 1) now wins its three pictures
    spoiled[0][[0, 1, 2], 0] = -9  # but the large box there is still found
    spoiled[1][12, 0] = 9.5
    networks = [direct(m) for m in (counting, *spoiled, np.roll(counting, 1, axis=1))]
    found = [round(75 * TASK.measure(network)["found_in_training"]) for network in networks]
    assert found == [75, 72, 72, 75]  # the last two are often on the box, but off its centre
    assert TASK.evaluate_population(networks, range(4)).solved.tolist() == [1, 1, 0, 0]


def test_a_cppn_that_links_near_cells_finds_the_box_with_every_eye():
    figures = TASK.measure(SUBSTRATE.paint(nearness()))
    assert list(figures) == ["found_in_training", "found_at_11", "found_at_33", "found_at_55"]
    assert min(figures.values()) > 0.9


def test_a_larger_eye_is_what_a_larger_substrate_would_be():
    sheet = Substrate.grid(15, 15)
    larger = Substrate(sheet, sheet, activation="identity", threshold=0.2).paint(nearness())
    pictures = eye.Pictures(15, np.array([[2, 3]]), np.array([[9, 6]]))
    ours = eye.respond(SUBSTRATE.paint(nearness()), pictures)
    assert ours[0] == pytest.approx(larger.activate(pictures.pixels()[0]), abs=1e-4)


def test_the_default_run_is_solved_and_shown(cli):
    status, out, _ = cli("run", "boxes", "--seed", 1002, "--out", "run", "--json")
    assert status == 0 and json.loads(out)["solved"]
    status, out, _ = cli("show", "run")
    assert status == 0 and ", as recorded" in out and "difference in" in out
    assert Path("run/weights.png").exists() and Path("run/eyes.png").exists()
    with Image.open("run/eyes.gif") as animation:
        assert animation.n_frames > 10


def test_direct_encoding_has_no_larger_eye():
    figures = search("boxes", seed=1, evaluations=10, encoding="ft-neat", pop_size=10).figures
    assert "found_at_11" in figures and "found_at_33" not in figures
