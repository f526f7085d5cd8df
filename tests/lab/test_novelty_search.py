"""The lab's class and its demo."""

import inspect
import math
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import noveltySearch
from noveltySearch import NoveltySearch

SCRIPT = noveltySearch.__file__


def filled(points, k=2, limit=10, threshold=0.0):
    novelty = NoveltySearch(k, limit, threshold)
    for point in points:
        novelty.addToArchive(point)
    return novelty


def test_has_exactly_the_handouts_methods_each_commented():
    methods = {
        name: list(inspect.signature(method).parameters)[1:]
        for name, method in vars(NoveltySearch).items()
        if inspect.isfunction(method) and method.__doc__
    }
    assert methods == {
        "__init__": ["k", "limit", "threshold"],
        "distance": ["p1", "p2"],
        "distFromkNearest": ["p"],
        "sparseness": ["p"],
        "addToArchive": ["p"],
        "getArchiveSize": [],
        "saveArchive": ["filename"],
    }
    assert vars(NoveltySearch(3, 5, 0.5)) == {"archive": [], "k": 3, "limit": 5, "threshold": 0.5}


def test_a_case_worked_by_hand():
    novelty = NoveltySearch(k=2, limit=3, threshold=2.5)
    assert novelty.addToArchive((0, 0)) == 0  # an empty archive
    assert novelty.addToArchive((3, 4)) == 5 / 2  # one neighbour, still divided by k
    assert novelty.addToArchive((0, 0)) == (0 + 5) / 2  # equal to the threshold: not added
    assert novelty.getArchiveSize() == 2
    assert novelty.addToArchive((6, 8)) == (5 + 10) / 2
    assert novelty.distFromkNearest((9, 12)) == 5 + 10
    novelty.addToArchive((9, 12))
    assert novelty.archive == [(3, 4), (6, 8), (9, 12)]


@given(
    st.integers(1, 5).flatmap(
        lambda n: st.lists(st.lists(st.integers(-4, 4), min_size=n, max_size=n), max_size=40)
    ),
    st.integers(1, 6),
    st.integers(1, 12),
    st.sampled_from([0, 0.31, 1.07, 2.53]),
)
def test_agrees_with_a_brute_force_oracle(points, k, limit, threshold):
    novelty = NoveltySearch(k, limit, threshold)
    ever_added = []
    for point in points:
        others = ever_added[-limit:]
        left = [sum((a - b) ** 2 for a, b in zip(point, other)) ** 0.5 for other in others]
        nearest = [left.pop(left.index(min(left))) for _ in range(min(k, len(others)))]
        if len(others) < k or sum(nearest) / k > threshold:
            ever_added.append(tuple(point))
        assert novelty.addToArchive(point) == pytest.approx(sum(nearest) / k)
        assert novelty.archive == ever_added[-limit:]


@pytest.mark.parametrize("kind", [list, np.array])
def test_the_archive_keeps_its_own_copy(kind):
    point = kind([1.0, 2.0])
    novelty = filled([point])
    point[0] = 99
    assert novelty.archive == [(1, 2)]
    assert novelty.distance(point, (99, 5)) == 3


@pytest.mark.parametrize("bad", [(1,), (1, 2, 3), (), (math.nan, 0), (0, math.inf)])
def test_a_bad_point_is_refused_and_changes_nothing(bad):
    novelty = filled([(0, 0)])
    with pytest.raises(ValueError):
        novelty.addToArchive(bad)
    with pytest.raises(ValueError):
        novelty.distance(bad, (0, 0))
    assert novelty.archive == [(0, 0)]


def test_nan_is_refused_by_an_empty_archive_too():
    with pytest.raises(ValueError, match="finite"):
        filled([(math.nan,)])


@pytest.mark.parametrize(
    "settings", [(0, 1, 0), (1.5, 1, 0), (1, 0, 0), (1, 1, -0.1), (1, 1, math.nan)]
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(ValueError):
        NoveltySearch(*settings)


def test_saved_floats_read_back_exactly():
    points = np.random.default_rng(0).normal(size=(8, 3)) * [1, 1e-20, 1e20]
    filled(points).saveArchive("a.dat")
    lines = Path("a.dat").read_text().splitlines()
    assert [[float(value) for value in line.split(" ")] for line in lines] == points.tolist()


def test_the_demo_runs_alone_with_no_packages(python):
    shutil.copy(SCRIPT, ".")
    alone = ("-I", "-S", "noveltySearch.py", 10, 100, 0.3, "--seed", 4)
    output = python(*alone).stdout
    saved = Path("test.dat").read_bytes()
    first, second = map(int, re.findall(r"archive size (\d+)", output))
    assert 25 < first <= second == len(saved.splitlines()) < 45
    assert f"{first}% of 100" in output
    probes = [float(value) for value in re.findall(r"Sparseness of .*: (.*)", output)]
    assert len(probes) == 4 and probes == sorted(probes)
    assert "plot -lx 0,1 -ly 0,1 -P -nl test.dat" in output
    python(*alone)
    assert Path("test.dat").read_bytes() == saved


def test_the_second_loop_stays_in_the_quarter_and_uniform_skips_it(python):
    python(SCRIPT, 10, 100, 0, "--seed", 1)
    assert np.loadtxt("test.dat").max() <= 0.5
    python(SCRIPT, 10, 200, 0, "--seed", 1, "--uniform")
    points = np.loadtxt("test.dat")
    assert points.shape == (100, 2) and points.max() > 0.9


@pytest.mark.parametrize("line", ["", "10 100", "10 100 0.3 4", "ten 100 0.3", "0 9 1", "1 9 -1"])
def test_wrong_arguments_get_one_line_of_usage(python, line):
    done = python(SCRIPT, *line.split())
    assert done.returncode == 2
    (message,) = done.stderr.splitlines()
    assert "noveltySearch.py k limit threshold" in message
    assert not Path("test.dat").exists()


def test_an_unwritable_test_dat_gets_one_line(python):
    Path("test.dat").mkdir()
    done = python(SCRIPT, 10, 100, 0.3)
    assert done.returncode == 2
    assert done.stderr.startswith("test.dat: cannot be written") and done.stderr.count("\n") == 1


def test_a_failed_save_keeps_the_earlier_file(python):
    pytest.importorskip("resource")
    Path("test.dat").write_text("1 2\n")
    full_disk = "import resource as r, noveltySearch as n; r.setrlimit(r.RLIMIT_FSIZE, (99, 99))"
    done = python("-B", "-c", f"{full_disk}; n.main([10, 100, 0.3])")
    assert done.returncode == 2 and done.stderr.startswith("test.dat: cannot be written")
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"test.dat": "1 2\n"}
