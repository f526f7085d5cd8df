"""`plot archive.dat` after the lab."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest

import noveltyXOR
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


def archive_after(monkeypatch, generations, **cases):
    for name, value in cases.items():
        monkeypatch.setattr(noveltyXOR, name, value)
    noveltyXOR.main(["--seed", "1", "--generations", generations])
    return Path("archive.dat").read_text()


def test_the_target_is_the_archives_own_and_not_an_earlier_runs(plotted, monkeypatch):
    bare = archive_after(monkeypatch, 150)
    assert Path("novelty_chromo").exists() and "#" not in bare
    axes = plotted("archive.dat", archive_after(monkeypatch, 1, TARGETS=[1, 0, 0, 1]))
    assert axes.get_title().endswith("the target of XNOR")
    assert list(axes.child_axes[0].lines[0].get_ydata()) == [1, 0, 0, 1]
    axes = plotted("archive.dat", bare)
    assert "target" not in axes.get_title() and "are XOR" in axes.child_axes[0].get_xlabel()


def test_an_unsolved_parity_archive_is_labelled(plotted, monkeypatch):
    inputs = list(product((0, 1), repeat=3))
    text = archive_after(monkeypatch, 1, INPUTS=inputs, TARGETS=[sum(x) % 2 for x in inputs])
    axes = plotted("archive.dat", text)
    assert axes.get_title().endswith("3-bit parity") and np.loadtxt("archive.dat").shape[1] == 8
    assert axes.child_axes[0].get_xticklabels()[3].get_text() == "011"


def test_other_data_is_not_taken_for_xors(plotted):
    others = [("points.dat", ROWS), ("archive.dat", "0 1 1 7\n"), ("archive.dat", "0 1 1\n")]
    others += [("archive.dat", f"# cases: {text}\n{ROWS}") for text in ("mine", "4", "{}")]
    assert not any(plotted(name, text).child_axes for name, text in others)
    Path("run.json").touch()
    assert not plotted("archive.dat", ROWS).child_axes
