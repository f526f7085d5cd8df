"""A comparison's pictures and printed tables show what decides, and fit their space."""

from dataclasses import replace

import numpy as np
import pytest

from neat_novelty import Outcome, Task, compare, search
from neat_novelty.comparison import figures, tables
from neat_novelty.comparison.sweep_figure import sweep_figure
from neat_novelty.runner.figures import run_figure
from tests.comparison.test_verdict import NEVER, arm, compared

pytestmark = pytest.mark.filterwarnings("error")
SMALL = {"runs": 3, "evaluations": 120, "pop_size": 20, "cells": 6}


class Measured(Task):
    def measure(self, champion):
        return {"Test accuracy": champion.activate([0.9])[0]}


def aim(network, label=""):
    x, y = network.activate([0.3])
    miss = abs(x - 0.3) + abs(y - 0.9)
    return Outcome((x, y), 2 - miss, miss < 0.1)


TASK = Measured(aim, 1, 2, behavior={"x": (0, 1), "y": (0, 1)}, noisy=False)


def long_names(count, length):
    return [f"{n} {'a rather long name ' * 5}"[:length].strip() for n in range(count)]


@pytest.mark.parametrize(
    ("by", "label", "value", "best", "words"),
    [
        ("evaluations", "evaluations to a", lambda run: run.evaluations, min, "evaluation {}"),
        ("objective", "best objective", lambda run: run.objective, max, "objective {:.4g}"),
        ("coverage", "coverage", lambda run: len(run.repertoire) / 36, max, "coverage {:.1%}"),
        ("qd_score", "QD-score", lambda run: run.figures["qd_score"], max, "QD-score {:.4g}"),
        ("size", "solutions' conn", lambda run: run.size["connections"], min, "connections {}"),
        ("Test accuracy", "Test acc", lambda run: run.champion.activate([0.9])[0], max, "{:.4g}"),
    ],
)
def test_the_pictures_show_the_measure_that_decides(by, label, value, best, words):
    comparison = compare(
        TASK, "objective", 5, 1, 300, by=by, pop_size=20, node_add_prob=0.5, cells=6
    )
    runs = comparison.results["objective"]
    values = [value(run) for run in runs]
    assert all(run.solved for run in runs) and len(set(values)) > 1

    main, below, *_ = figures.summary_figure(comparison).axes
    dots = main if by in ("size", "Test accuracy") else below
    assert dots.get_xlabel().startswith(label)
    assert dots.lines[0].get_xdata() == pytest.approx(values)
    if by in ("objective", "coverage", "qd_score"):
        assert main.get_ylabel().startswith(label)
        assert main.lines[0].get_ydata()[-1] == pytest.approx(np.median(values))
    assert words.format(best(values)) in figures.champions_figure(comparison).axes[0].get_title()
    assert words.format(values[0]) in figures.behaviors_figure(comparison).axes[0].get_title()


def test_by_runs_solved_each_arm_has_a_bar_for_its_share():
    arms = [arm("novelty", [200, 300, 400, NEVER]), arm("random", [900, NEVER, NEVER, NEVER])]
    bars = figures.summary_figure(compared(arms, "solved")).axes[1].patches
    assert [bar.get_width() for bar in bars] == [0.75, 0.25]


def test_a_provisional_objective_that_falls_is_drawn_falling():
    sample = arm("objective", [NEVER], objectives=[1.0])
    history = [{"evaluations": 100, "objective": 9.0}, {"evaluations": 10_000, "objective": 1.0}]
    sample = replace(sample, runs=[replace(sample.runs[0], history=history, noisy=True)])
    curve = figures.summary_figure(compared([sample])).axes[0].lines[0].get_ydata()
    assert (curve[0], curve[-1]) == (9, 1)


def assert_names_are_in_view(figure, names):
    figure.canvas.draw()
    drawn = figure.get_tightbbox()
    width, height = figure.get_size_inches()
    assert drawn.x0 >= 0 and drawn.y0 >= 0 and drawn.x1 <= width and drawn.y1 <= height
    texts = [" ".join(text.get_text().split()) for text in figure.findobj(_is_text)]
    assert all(any(name in text for text in texts) for name in names)


def _is_text(artist):
    return hasattr(artist, "get_text") and artist.get_visible()


@pytest.mark.parametrize(("count", "length"), [(6, 30), (6, 80), (10, 45)])
def test_long_names_fit_in_the_pictures_and_the_printed_tables(count, length):
    names = long_names(count, length)
    variants = {name: {} for name in names}
    comparison = compare(TASK, "novelty", variants=variants, by="qd_score", **SMALL)
    assert_names_are_in_view(figures.summary_figure(comparison), names)
    pictured = [sample.name for sample in comparison.pictured]
    for draw in figures.repertoire_figure, figures.behaviors_figure:
        assert_names_are_in_view(draw(comparison), pictured)
    assert max(len(line) for text in comparison.text() for line in text.splitlines()) <= 100


def test_a_sweep_with_many_long_lines_names_them_all():
    labels = long_names(8, 50)
    vary = {"k": [1, 2], "label": labels}
    comparison = compare(TASK, "novelty", 1, 1, 20, vary=vary, pop_size=10)
    assert_names_are_in_view(sweep_figure(comparison), labels)


def test_a_table_that_is_too_wide_keeps_each_cell_under_its_heading():
    headings = [f"heading-{column}" for column in range(12)]
    table = [["", *headings], *([row, *(f"{row}{n}" for n in range(12))] for row in "ab")]
    blocks = [block.splitlines() for block in tables.format_table(table).split("\n\n")]
    assert len(blocks) == 2
    assert [word for block in blocks for word in block[0].split()] == headings
    assert [word for block in blocks for word in block[2].split()[1:]] == table[2][1:]


@pytest.mark.parametrize("noisy", [False, True])
@pytest.mark.parametrize("bare", [False, True])
def test_a_bare_objective_is_not_called_a_behaviour(noisy, bare):
    def evaluate(vector, *rng):
        objective = vector[0] + (rng[0].normal() if rng else 0)
        return objective if bare else Outcome(vector[1:], objective)

    task = Task(evaluate, parameters=2, noisy=noisy)
    task.objective_name = "profit"
    settings = {"evaluations": 200, "pop_size": 20, "repertoire_size": 0}
    alone = run_figure(task, search(task, "objective", 1, **settings)).axes[1]
    together = figures.behaviors_figure(compare(task, "objective", 1, **settings))
    assert alone.get_ylabel() == together.axes[0].get_ylabel() == ["behaviour", "profit"][bare]
    for title in alone.get_title(), together.get_suptitle():
        assert ("behaviours" in title) != bare
