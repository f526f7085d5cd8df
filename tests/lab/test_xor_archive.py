"""`plot archive.dat` after the lab."""

from pathlib import Path

import numpy as np
import pytest

from neat_novelty.lab.cases import XOR, Cases, save_with_cases
from neat_novelty.networks.network import Network
from neat_novelty.networks.topology import Node, Topology
from neat_novelty.plots import window

ROWS = "0 1 1 0\n0.9 0.1 0.2 0.8\n"


@pytest.fixture
def plotted(cli, monkeypatch):
    def plot(name, text):
        figures = []
        monkeypatch.setattr(window, "save_figure", lambda figure, path: figures.append(figure))
        Path(name).write_text(text)
        assert cli("plot", name, "-o", "out.png")[0] == 0
        return figures[0].axes[0]

    return plot


def test_the_target_is_the_chromosomes_or_else_xor(plotted):
    assert plotted("archive.dat", ROWS).get_title().endswith("2 behaviours, and the target of XOR")
    network = Network(Topology("feed-forward", 2, 1, (Node(0),), ()), np.array([0, 1, 1.0]))
    save_with_cases(network, Cases(XOR.inputs, (1, 0, 0, 1)), "novelty_chromo")
    axes = plotted("archive.dat", ROWS)
    assert axes.get_title().endswith("XNOR")
    assert list(axes.child_axes[0].lines[0].get_ydata()) == [1, 0, 0, 1]


def test_other_data_is_not_taken_for_xors(plotted):
    others = [("points.dat", ROWS), ("archive.dat", "0 1 1 7\n"), ("archive.dat", "0 1 1\n")]
    assert not any(plotted(name, text).child_axes for name, text in others)
    Path("run.json").touch()
    assert not plotted("archive.dat", ROWS).child_axes
