"""What the pictures of networks and behaviours say."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from neat_novelty import Outcome, Task, compare
from neat_novelty.comparison.figures import behaviors_figure
from neat_novelty.lab.xor_figure import draw_xor_behaviors
from neat_novelty.networks.network import Network
from neat_novelty.networks.topology import Link, Names, Node, Topology
from neat_novelty.plots import new_figure, save_animation
from neat_novelty.plots.behaviors import draw_behaviors, equal_samples, share_limits


def steering():
    links = tuple(Link(source, target) for target in (0, 1) for source in (-1, -2, -3))
    shape = Topology("feed-forward", 3, 2, (Node(0), Node(1)), links)
    values = np.array([1, -2, 3, -4, 5, -16, 0.25, 1, 1, -0.5, 1, 1])
    return Network(shape, values, Names(("left", "<front>", "$right$"), ("turn", "speed")))


def test_a_network_shows_meanings_biases_and_signed_weights_that_do_not_overlap():
    axes = new_figure(7, 4.5).subplots()
    steering().draw(axes)
    axes.figure.canvas.draw()
    texts = {text.get_text(): text for text in axes.texts}
    assert {"left", r"\$right\$", "speed", "out1\n+0.25", "out2\n−0.50"} <= set(texts)
    weights = ["+1.00", "−2.00", "+3.00", "−4.00", "+5.00", "−16"]
    boxes = [texts[weight].get_window_extent() for weight in weights]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    dashed = [dashes is not None for _, dashes in axes.collections[0].get_linestyles()]
    assert dashed == [False, True] * 3


def test_a_listing_uses_the_names():
    lines = [" ".join(line.split()) for line in steering().describe().splitlines()]
    assert {"speed bias -0.500 sigmoid", "<front> -> turn weight -2.000"} <= set(lines)
    page = steering()._repr_html_()
    assert "&lt;front&gt;" in page and "<front>" not in page


@given(st.lists(st.integers(2, 300), min_size=1, max_size=4))
def test_equal_samples_span_each_run_and_repeat_nothing(lengths):
    for length, sample in zip(lengths, equal_samples([np.arange(n) for n in lengths])):
        assert len(set(sample)) == len(sample) == min(lengths)
        assert (sample[0], sample[-1]) == (0, length - 1) and np.ptp(np.diff(sample)) <= 1


def test_a_comparison_draws_as_many_points_of_a_short_run_as_of_a_long_one():
    def evaluate(network, goal=2.0):
        outputs = network.activate([1])
        return Outcome(outputs, 0, outputs[0] > goal)

    variants = {"short": {"goal": 0.9}, "long": {}}
    comparison = compare(Task(evaluate, 1, 2, noisy=False), "random", 1, 1, 400, variants=variants)
    short, long = (runs[0].used for runs in comparison.results.values())
    panels = behaviors_figure(comparison).axes
    assert short < long and [len(axes.lines[0].get_xdata()) for axes in panels] == [short] * 2


def test_shared_limits_keep_an_axis_flipped():
    first, second = new_figure(4, 2).subplots(1, 2)
    first.set(xlim=(0, 1), ylim=(5, 1))
    second.set(xlim=(-2, 0), ylim=(3, 0))
    share_limits([first, second])
    assert first.axis() == second.axis() == (-2, 1, 5, 0)


@pytest.mark.parametrize("names", ["a", "ab", "abc"])
def test_behaviours_are_drawn_under_their_names(names):
    axes = new_figure(4, 3).subplots()
    draw_behaviors(axes, np.zeros((3, len(names))), dict.fromkeys(names, (-7, 9)))
    ticks = [label.get_text() for label in axes.get_xticklabels()]
    assert set(names) <= {axes.get_xlabel(), axes.get_ylabel(), *ticks}
    assert len(names) == 3 or axes.get_ylim()[0] <= -7 < 9 <= axes.get_ylim()[1]


def test_xors_behaviours_are_labelled_and_counted():
    axes = new_figure(5, 5).subplots()
    behaviors = [(0.1, 0.9, 0.6, 0.4), (0, 1, 1, 0), (0.2, 0.2, 0.2, 0.7)]
    draw_xor_behaviors(axes, behaviors, [(0, 0), (0, 1), (1, 0), (1, 1)], (0, 1, 1, 0))
    lines, tables = axes.child_axes
    assert [label.get_text() for label in lines.get_xticklabels()] == ["00", "01", "10", "11"]
    assert list(lines.lines[0].get_ydata()) == [0, 1, 1, 0]
    cells = [text.get_text().strip(": ") for text in tables.texts]
    counts = dict(zip(cells[::2], map(int, cells[1::2])))
    assert len(counts) == 16
    assert {table: count for table, count in counts.items() if count} == {"0110": 2, "0001": 1}
    assert tuple(tables.patches[0].get_center()) == (2, 1)  # the seventh cell
    assert "2 of the 16" in axes.texts[0].get_text()


@pytest.mark.parametrize(("inches", "pixels"), [((4, 4), (720, 720)), ((8, 2), (1280, 320))])
def test_an_animation_fills_a_projector(inches, pixels):
    figure = new_figure(*inches, dpi=50)
    path = save_animation(figure, lambda frame: figure.suptitle(str(frame)), 2, "film.gif", fps=5)
    with Image.open(path) as film:
        assert (film.size, film.n_frames, film.info["duration"]) == (pixels, 2, 200)


def test_lines_are_scaled_by_each_numbers_bounds():
    axes = new_figure(4, 3).subplots()
    draw_behaviors(axes, np.array([[1, 30, 0]]), {"m": (0, 2), "kg": (0, 40), "x": (-1, 3)})
    assert axes.collections[-1].get_segments()[0][:, 1].tolist() == [0.5, 0.75, 0.25]


def test_the_ticks_of_a_plane_do_not_collide():
    axes = new_figure(4.4, 4.4).subplots()
    draw_behaviors(axes, np.zeros((3, 2)), dict.fromkeys("xy", (-1, 1)))
    axes.figure.canvas.draw()
    boxes = [label.get_window_extent().padded(4) for label in axes.get_xticklabels()]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
