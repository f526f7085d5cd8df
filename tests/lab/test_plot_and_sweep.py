"""Data files, `plot` and `sweep`."""

import re
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from matplotlib.collections import LineCollection, PathCollection

import noveltySearch
from neat_novelty.base.numbers import LONGEST_BEHAVIOR
from neat_novelty.lab import datafile
from neat_novelty.lab.datafile import read_data
from neat_novelty.lab.settings import LabSettings
from neat_novelty.lab.sweep import run_demo
from neat_novelty.plots import window

POINTS = [(0.5, 0.25), (-1.0, 2.0), (0.125, 3.0)]
CLEAN = "0.5 0.25\n-1 2\n0.125 3\n"


def written(text, name="a.dat"):
    Path(name).write_bytes(text.encode())
    return name


@pytest.fixture
def plotted(cli, monkeypatch):
    """Runs a command, and returns the first axes of the figure that it would save."""

    def run(*arguments):
        figures = []
        monkeypatch.setattr(window, "save_figure", lambda figure, path: figures.append(figure))
        assert cli(*arguments, "-o", "out.png")[0] == 0
        figures[0].canvas.draw()
        return figures[0].axes[0]

    return run


def marks(axes):
    (points,) = (c for c in axes.collections if isinstance(c, PathCollection))
    return points


def lines(axes):
    found = [c.get_segments() for c in axes.collections if isinstance(c, LineCollection)]
    return [line.tolist() for group in found for line in group]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        *(CLEAN.replace(" ", gap) for gap in (",", ", ", "\t", ";", "   ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\n\n", " # note\n", "\t\n")),
        *(CLEAN.replace(".", ",").replace(" ", gap) for gap in ";\t"),
        "\ufeff" + CLEAN,
        "# a comment\n\nx y\n" + CLEAN,
        "My archive, run 3\n\nx pos,y pos\n,\n" + CLEAN.replace(" ", ",") + ",\n",
        '"x","y"\n"0.5","0.25"\n"-1","2"\n"0.125","3"',
        "x y\n0.5 0.25\nx y\n-1 2\n0.125 3",
    ],
)
def test_files_as_people_save_them_hold_the_same_points(text):
    assert [data.points for data in read_data(written(text)).sets] == [POINTS]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(*[st.floats(-1e100, 1e100)] * 3), min_size=1), st.sampled_from(" ,;\t"))
def test_any_points_read_back_exactly(points, gap):
    if gap == ";":  # where 1.125 alone could be 1125
        points = [*points, (0.5, 0.5, 0.5)]
    text = "\n".join(gap.join(map(repr, point)) for point in points)
    assert read_data(written(text)).sets[0].points == points


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2\n3\n", "line 2: 1 value, but line 1 has 2"),
        ("1 2\n\n3 4 5\n", "line 3: 3 values"),
        ("1 2\n3 four\n", "line 2: 'four' is not a number"),
        ("O.5 2\n3 4\n", "line 1: 'O.5' is not a number"),
        ("x,y\nabout 1,2\n3,4\n", "line 2"),
        ("1,2\n#DIV/0!,4\n", "line 2: '#DIV/0!'"),
        ("1,2\n1,2,3\n", "line 2: 3 values"),
        ("1\t2\n3\n", "line 2: 1 value"),
        ("1 2\ninf 4\n", "line 2: 'inf' is not a finite"),
        ("best fitness\n1,5\n2,25\n", "line 2: '1,5' could mean 1.5 or the point (1, 5)"),
        ("x,y\nNA,NA\n", "only gaps"),
        ("1" * 2**20, "past the limit of 1 MB"),
        ("1,234;5\n", "could mean 1234 or 1.2340"),
        ("x;y\n250;3\n1.000;2\n", "line 3: '1.000' could mean 1000 or 1.0000"),
        ("0.5x\n0.25\n", "line 1: '0.5x' is not a number"),
        ("score\nO.5\n0.25\n", "line 2: 'O.5' is not a number"),
        ("score\n#DIV/0!\n0.25\n", "line 2: '#DIV/0!' is not a number"),
        ("only words\n", "line 1: not numbers"),
        ("", "no points"),
        ("1 " * 10_001, "past the limit"),
    ],
    ids=range(20),
)
def test_bad_data_is_refused_with_its_line(refused, text, cause):
    written("earlier", "out.png")
    assert cause in refused("plot", written(text), "-o", "out.png")
    assert Path("out.png").read_text() == "earlier"


GAP = np.nan


@pytest.mark.parametrize(
    ("text", "labels", "points"),
    [
        ("score\n0,75\n1,5\n2\n", ["score"], [[0.75], [1.5], [2]]),
        ("score\n3,5\n1,125\nNA\n", ["score"], [[3.5], [1.125], [GAP]]),
        ("best score\n0,75\n0,5\n", ["best score"], [[0.75], [0.5]]),
        ('"score"\n"1,75"\n"2,5"\n', ["score"], [[1.75], [2.5]]),
        ("1,05\n2,5\n", [""], [[1.05], [2.5]]),
        ("1,5\n2,25\n", ["", ""], [[1, 5], [2, 25]]),
        ("Results\n\n1,5\n2,25\n", ["", ""], [[1, 5], [2, 25]]),
        ("a\tb\tc\n1\t2\t\n3\t\t4\n", ["a", "b", "c"], [[1, 2, GAP], [3, GAP, 4]]),
        ("a\tb\tc\n1\t2\n\t\t4\n", ["a", "b", "c"], [[1, 2, GAP], [GAP, GAP, 4]]),
        ("1\t2\t\n3\t\t4\n", ["", "", ""], [[1, 2, GAP], [3, GAP, 4]]),
        ("1\t\t2\n0.123456789\t4\n", ["", ""], [[1, 2], [0.123456789, 4]]),
        ("a,b,c\n1,2,\n3,,4\n", ["a", "b", "c"], [[1, 2, GAP], [3, GAP, 4]]),
        ("a;b\n;2,5\n3;\n", ["a", "b"], [[GAP, 2.5], [3, GAP]]),
        (",a,b,\n,1,2,\n", ["a", "b"], [[1, 2]]),
        ("a,b\nNA,NA\n1,#N/A\nnan,2\n", ["a", "b"], [[GAP, GAP], [1, GAP], [GAP, 2]]),
        ("NA NA\n1 2\n", ["", ""], [[GAP, GAP], [1, 2]]),
        ("a;b\n2,625;1\n0,5;1.000\n", ["a", "b"], [[2.625, 1], [0.5, 1000]]),
        ("1.3750;2\n2.125;3\n", ["", ""], [[1.375, 2], [2.125, 3]]),
        ("1.375 2\n", ["", ""], [[1.375, 2]]),
        ("250;3\n1000;-2\n", ["", ""], [[250, 3], [1000, -2]]),
        ("t=0.1,v1.2,2D,50%\n1,2,3,4\n", ["t=0.1", "v1.2", "2D", "50%"], [[1, 2, 3, 4]]),
        ("1.234,5\t2,625\n", ["", ""], [[1234.5, 2.625]]),
        ('a,b\n"2,625",0.5\n"1,000,000",1.125', ["a", "b"], [[2625, 0.5], [1e6, 1.125]]),
    ],
)
def test_gaps_and_decimal_commas(text, labels, points):
    data = read_data(written(text))
    assert data.labels == labels
    np.testing.assert_array_equal(data.sets[0].points, points)


def test_a_gap_breaks_a_curve_and_hides_no_other_value(plotted):
    axes = plotted("plot", written("1,5\n2,6\n3,NA\n4,8\n5,9\n"))
    (curve,) = (c for c in axes.collections if isinstance(c, LineCollection))
    assert [code for _, code in curve.get_paths()[0].iter_segments()] == [1, 2, 1, 2]  # move, draw
    assert axes.get_title() == "a.dat: 4 points"
    shown = marks(plotted("plot", written("1,,3\n4,5,6\n"))).get_offsets().tolist()
    assert [1, 1] in shown and [3, 3] in shown


def test_a_long_file_is_sampled_evenly_and_says_so(cli, plotted, monkeypatch):
    monkeypatch.setattr(datafile, "MAX_VALUES", 30)
    axes = plotted("plot", written("".join(f"{-n}\n" for n in range(1, 101))))
    assert marks(axes).get_offsets().tolist() == [[n, -n] for n in range(1, 101, 4)]
    assert axes.get_title() == "a.dat: 25 of 100 points"
    assert "one in 4 is drawn" in cli("plot", "a.dat", "-o", "a.png")[2]


def test_the_widest_archive_is_read(plotted):
    archive = np.random.default_rng(1).normal(size=(2, LONGEST_BEHAVIOR)).cumsum(axis=1) * 1e-100
    np.savetxt("archive.dat", archive)
    drawn = {y for line in lines(plotted("plot", "archive.dat")) for _, y in line}
    assert drawn == set(archive.ravel())


def test_a_long_line_is_drawn_whole_in_short_strokes(plotted):
    """One stroke through 250,000 scattered points takes gigabytes, and then overflows."""
    points = np.random.default_rng(1).random((2000, 2)).tolist()
    np.savetxt("a.dat", points)
    strokes = lines(plotted("plot", "-P", "a.dat"))
    assert max(map(len, strokes)) < 500
    assert [pair for stroke in strokes for pair in pairwise(stroke)] == list(pairwise(points))


def test_xgraphs_other_flags_work(plotted):
    written("1 10\n2 100\n")
    flags = ["-t", "Speed", "-tk", "-lny", "-1", "-b-", "-x", "-y"]
    axes = plotted("plot", "a.dat", *flags, written("1 1\n", "b.dat"))
    assert (axes.get_title(), axes.get_xlabel(), axes.get_yscale()) == ("Speed", "-y", "log")
    assert not any(line.get_visible() for line in axes.get_xgridlines())
    assert [label.get_text() for label in axes.get_legend().texts] == ["a.dat", "-b-"]
    axes = plotted("plot", "a.dat", "b.dat", "-ng", "-lnx")
    assert axes.get_legend() is None and axes.get_xscale() == "log"


def test_the_rest_of_xgraphs_flags_are_passed_over_by_name(cli):
    flags = ["-bb", "-bar", "-rv", "-tkax", "-stk", "-fitx", "-a", "-nb", "=400x300+0+0", "-Plaser"]
    flags += [f"{flag} 2" for flag in ("-tf", "-lw", "-bg", "-zg", "-brw", "-geometry", "-7")]
    status, _, notes = cli("plot", *" ".join(flags).split(), written(CLEAN), "-o", "a.png")
    assert status == 0 and all(flag in notes for flag in flags)


def test_the_handouts_flags(plotted):
    axes = plotted("plot", "-lx", "-2,1", "-ly", "0,4", "-P", "-nl", written(CLEAN))
    assert (axes.get_xlim(), axes.get_ylim()) == ((-2, 1), (0, 4))
    assert np.array_equal(marks(axes).get_offsets(), POINTS) and not lines(axes)
    assert marks(axes).get_sizes() > marks(plotted("plot", "-nl", "a.dat")).get_sizes()
    assert np.array_equal(lines(plotted("plot", "-P", "a.dat")), [POINTS])


def test_without_flags_only_a_curve_is_joined(plotted):
    assert not lines(plotted("plot", written(CLEAN)))
    assert lines(plotted("plot", written("5\n7\n6\n"))) == [[[1, 5], [2, 7], [3, 6]]]


def test_xgraphs_sets_names_titles_and_pen(plotted):
    text = 'TitleText: $\\x$ 5\nXUnitText: time\n"up\n0 0\n1 1\n\n'
    text += '"_b 2\nmove 0 1\ndraw 1 0\nmove 2 2\n3 3'
    axes = plotted("plot", written(text))
    assert (axes.get_title(), axes.get_xlabel()) == ("\\$\\x\\$ 5", "time")
    assert [label.get_text() for label in axes.get_legend().texts] == ["up", "_b 2"]
    assert lines(axes) == [[[0, 0], [1, 1]], [[0, 1], [1, 0]], [[2, 2], [3, 3]]]


def test_longer_points_are_parallel_coordinates(plotted):
    axes = plotted("plot", written("a b c\n7 8 9\n4 5 6\n"))
    assert lines(axes) == [[[1, 7], [2, 8], [3, 9]], [[1, 4], [2, 5], [3, 6]]]
    assert [label.get_text() for label in axes.get_xticklabels()] == ["a", "b", "c"]


def test_with_no_display_it_writes_a_new_png_and_says_where(python):
    written("a photograph", "a.png")
    done = python("-m", "neat_novelty", "plot", "-lx", "0,1", written(CLEAN))
    assert "a-2.png" in done.stdout and "hide 1 of the points" in done.stderr
    assert Path("a-2.png").read_bytes().startswith(b"\x89PNG")
    assert Path("a.png").read_text() == "a photograph"


@pytest.mark.parametrize(
    "line",
    [
        "plot nowhere.dat",
        "plot a.dat -lx 1,0",
        "plot a.dat -lx 0",
        "plot a.dat -tz",
        "plot a.dat -t",
        "plot -P",
        "plot a.dat -lnx -lx 0,1",
        "plot a.dat -ly 0,inf",
        "plot a.dat -o a.dat",
        "plot a.dat -o nowhere/a.png",
        "plot a.dat wide.dat",
        "sweep limit",
        "sweep k --k 3",
        "sweep k --values 0,1",
        "sweep threshold --values ,",
        "sweep threshold --runs 0",
        "sweep threshold -o nowhere/a.png",
    ],
)
def test_bad_arguments_are_refused(refused, line):
    written(CLEAN)
    written("1 2 3", "wide.dat")
    refused(*line.split())
    assert Path("a.dat").read_text() == CLEAN and not list(Path().glob("*.png"))


def test_a_sweep_runs_the_demo_itself(python):
    output = python(noveltySearch.__file__, 3, 50, 0.1, "--seed", 5).stdout
    demo = run_demo(LabSettings(3, 50, 0.1), seed=5)
    assert np.array_equal(demo.archive, np.loadtxt("test.dat"))
    assert [demo.first_size, demo.size] == [int(n) for n in re.findall(r"size (\d+)", output)]


def test_sweep_threshold_gives_the_labs_answer(cli):
    status, output, _ = cli("sweep", "threshold", "--runs", 4, "-o", "sweep.png")
    rows = [line.split() for line in output.splitlines()[2:6]]
    assert status == 0 and [row[0] for row in rows] == ["0.0", "0.2", "0.3", "0.4"]
    sizes = [float(row[3]) for row in rows]
    assert sizes[0] == 100 > sizes[1] > sizes[2] > sizes[3]
    assert rows[0][-1] == "100%" and Path("sweep.png").exists()


def test_sweep_k_draws_the_same_points_in_each_panel(plotted):
    panels = plotted("sweep", "k", "--values", "1,20", "--runs", 2).figure.axes[:2]
    groups = [[c.get_offsets().tolist() for c in axes.collections] for axes in panels]
    few, many = (sorted(left + first + second) for left, first, second in groups)
    assert few == many and len(few) == 200
    assert len(groups[0][1]) < 15 and len(groups[1][1]) > 45
