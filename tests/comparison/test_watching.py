"""`watch`: the race, its picture, its animation, and the real window under real clicks."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from neat_novelty import search
from neat_novelty.comparison.arms import make_arms
from neat_novelty.comparison.watching.race import Race
from neat_novelty.comparison.watching.view import SIZE, View
from neat_novelty.plots import new_figure

TASK = """
import os
from collections import Counter
from neat_novelty import Outcome, Task

def evaluate(network, solved_above=2.0, fail_at=0):
    x, y = network.activate([1.0])
    calls["all"] += 1
    if calls["all"] == fail_at or os.path.exists("break"):
        raise ValueError("broken")
    return Outcome((x, y), x, x > solved_above)

calls = Counter()
task = Task(evaluate, 1, 2, behavior={"across": (-1, 2), "up $": (0, 1)}, noisy=False)
"""
MINE = ["watch", "mine.py:task", "--methods", "objective,random", "--seed", "1"]
MINE += ["--set", "pop_size=20"]


@pytest.fixture(autouse=True)
def own_task(in_empty_folder):
    Path("mine.py").write_text(TASK)


def race(evaluations, **settings):
    options = {"seed": 1, "evaluations": evaluations, "settings": {"pop_size": 20, **settings}}
    return Race(make_arms("mine.py:task", "objective,random", **options))


def test_a_race_keeps_level_and_makes_the_runs_that_search_makes():
    watched = race(1500)
    while not watched.done:
        watched.advance()
        first, second = (s.record.used for s in watched.searches)
        assert abs(first - second) <= 20
    for method, watched_run in zip(("objective", "random"), watched.searches):
        alone = search("mine.py:task", method, 1, 1500, pop_size=20)
        assert np.array_equal(watched_run.result().behaviors, alone.behaviors)


def test_the_picture_is_named_and_marks_the_newest_generation():
    watched = race(1000)
    for _ in range(3):
        watched.step()
    view = View(new_figure(*SIZE), watched)
    view.draw()
    results = [s.result() for s in watched.searches]
    shortest = min(results, key=lambda result: result.used)
    axes = view.panels[results.index(shortest)]
    dots, newest = (line.get_xydata() for line in axes.lines if line.get_marker() == "o")
    assert np.array_equal(dots, shortest.behaviors)
    assert np.array_equal(newest, shortest.behaviors[shortest.history[1]["evaluations"] :])
    assert {len(panel.lines[0].get_xydata()) for panel in view.panels} == {shortest.used}
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("across", r"up \$")
    assert axes.get_xlim()[0] <= -1 and axes.get_xlim()[1] >= 2


def test_without_a_display_it_writes_an_animation_to_project(cli):
    Path("watch.gif").write_text("an earlier one")
    status, output, _ = cli(*MINE, "--evaluations", 50)
    assert status == 0 and "Wrote watch-2.gif" in output and output.count("seed 1: not solved") == 2
    assert Path("watch.gif").read_text() == "an earlier one"
    with Image.open("watch-2.gif") as film:
        assert film.size == (1280, 720)
        assert [f.info["duration"] for f in ImageSequence.Iterator(film)] == [600, 600, 3000]


def test_mistakes_get_one_line(refused):
    assert ".gif" in refused(*MINE, "--out", "film.mp4")
    assert "cannot be written" in refused(*MINE, "--out", "nowhere/film.gif")
    assert "Did you mean 'novelty'" in refused("watch", "xor", "--methods", "novelti")
    assert "mine.py, line 10" in refused(*MINE, "--set", "fail_at=50")
    assert Image.open("watch.gif").n_frames == 1  # what there was is kept


# Runs the command as it is. After each redraw it writes what is on the screen, and where.
SPY = """
import json, sys
from neat_novelty.base.files import write_text
from neat_novelty.cli import main
from neat_novelty.comparison.watching.window import Window

def report(window):
    widget = window.figure.canvas.get_tk_widget()
    def middle(axes):
        x, y = axes.transAxes.transform((0.5, 0.5))
        return [round(widget.winfo_rootx() + x),
                round(widget.winfo_rooty() + widget.winfo_height() - y)]
    write_text("screen.json", json.dumps({
        "mapped": widget.winfo_viewable(),
        "titles": [axes.get_title() for axes in window.panels],
        "generation": int(window.panels[1].get_title().split()[2].strip(",")),
        "notice": window.notice.get_text(),
        "buttons": {b.label.get_text().split()[0]: middle(b.ax) for b in window.player.buttons},
    }))

def show(window, show=Window.show):
    window.figure.canvas.mpl_connect("draw_event", lambda _: report(window))
    show(window)

Window.show = show
sys.exit(main())
"""


@pytest.fixture
def watch(screen):
    processes = []

    def start(*options):
        command = [sys.executable, "-c", SPY, *MINE, *options]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        processes.append(subprocess.Popen(command, text=True, **pipes))
        return processes[0]

    yield start
    for process in processes:
        process.kill()
        process.wait()


def test_the_window_pauses_and_steps(watch, screen):
    process = watch()
    screen.click(screen.when(lambda s: s["mapped"] and s["generation"] > 1)["buttons"]["Pause"])
    shown = screen.when(lambda s: "Run" in s["buttons"])
    paused_at = shown["generation"]
    time.sleep(1)
    screen.click(shown["buttons"]["Step"])
    assert screen.when(lambda s: s["generation"] > paused_at)["generation"] == paused_at + 1
    screen.key("Right")
    assert "Run" in screen.when(lambda s: s["generation"] == paused_at + 2)["buttons"]
    screen.click(shown["buttons"]["Run"])
    screen.when(lambda s: s["generation"] > paused_at + 2)
    screen.key("q")
    output, errors = process.communicate(timeout=60)
    assert (errors, process.returncode) == ("", 0) and "objective, seed 1" in output
    assert not list(Path().glob("*.gif"))


def test_the_window_waits_at_a_solution_and_closes_on_a_failure(watch, screen):
    # A solution is whatever beats the best of the first two generations.
    history = search("mine.py:task", "objective", 1, 200, pop_size=20).history
    best = history[1]["objective"]
    alone = search("mine.py:task", "objective", 1, 200, pop_size=20, solved_above=best)
    process = watch("--set", f"solved_above={best}")
    shown = screen.when(lambda s: s["mapped"] and "Run" in s["buttons"])
    assert shown["titles"][0].endswith(f"solved at evaluation {alone.evaluations}")
    assert "best" in shown["titles"][1] and "goes on" in shown["notice"]
    Path("break").touch()
    screen.click(shown["buttons"]["Run"])
    _, errors = process.communicate(timeout=60)
    assert process.returncode == 2 and "broken" in errors and len(errors.splitlines()) == 1
