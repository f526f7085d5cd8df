"""A student's NoveltySearch as the method of a run."""

import json
import re
import runpy
from pathlib import Path

import numpy as np
import pytest

from neat_novelty import Outcomes, search
from neat_novelty.scoring.lab_rule import LabNovelty
from noveltySearch import NoveltySearch

STYLES = Path(__file__).with_name("submissions")
METHOD = ("--method", "noveltySearch.py")


def hand_in(style):
    _, *pieces = re.split(r"#### (.*)\n", (STYLES / f"{style}.txt").read_text())
    for name, text in zip(pieces[::2], pieces[1::2]):
        Path(name).write_text(text)


def test_it_solves_the_hard_maze(cli):
    hand_in("queue")
    status, output, _ = cli("run", "maze-hard", *METHOD, "--seed", 1, "--json")
    assert status == 0 and json.loads(output)["solved"]


def test_on_xor_it_repeats_the_script():
    assert search("xor", method=NoveltySearch, seed=7).evaluations == 1809


@pytest.mark.parametrize("style", ["queue", "shared", "stamped", "arrays"])
def test_a_scorer_goes_on_exactly_from_its_state(style, monkeypatch):
    hand_in(style)
    monkeypatch.syspath_prepend(Path.cwd())
    first, second = np.random.default_rng(0).random((2, 30, 2))

    def scorer():
        return LabNovelty(runpy.run_path("noveltySearch.py")["NoveltySearch"], 3, 8, 0.1)

    def fitness(scorer, points):
        return scorer.fitness(Outcomes(points, *[np.ones(30, bool)] * 3), np.ones(30, bool))

    whole, resumed = scorer(), scorer()
    assert np.isfinite(fitness(whole, first)).all()
    resumed.restore(whole.state())
    assert fitness(resumed, second).tolist() == fitness(whole, second).tolist()


def test_an_unfinished_class_gets_one_line(cli, refused):
    cli("starter", "lab", ".")
    assert "noveltySearch.py, line" in refused("run", "xor", *METHOD)


def test_sweep_and_compare_say_whose_code_and_settings_they_measure(python):
    hand_in("slices")
    Path("config-xor").write_text("[NEAT]\npop_size = 20\n")
    mine = str(Path("noveltySearch.py").absolute())
    assert mine in python("-m", "neat_novelty", "sweep", "k", "--runs", 1).stdout
    short = ("--runs", 2, "--evaluations", 150, "--workers", 1)
    output = python("-m", "neat_novelty", "compare", "xor", *short).stdout
    assert mine in output and f"Settings: {Path('config-xor').absolute()}" in output
    assert mine in python("-m", "neat_novelty", "run", "xor", "--evaluations", 20).stderr


@pytest.mark.parametrize("workers", [1, 2])
def test_a_class_from_another_folder_leaves_the_novelty_arm_alone(python, never_novel, workers):
    Path("theirs").mkdir()
    Path("theirs/noveltySearch.py").write_text(never_novel)
    arms = ("--methods", "theirs/noveltySearch.py,novelty", "--workers", workers)
    short = ("--runs", 1, "--seed", 7, "--evaluations", 2000, "--json")
    output = python("-m", "neat_novelty", "compare", "xor", *arms, *short).stdout
    assert [json.loads(row)["evaluations"] for row in output.splitlines()] == [2000, 1809]


def test_a_starter_whose_class_is_misnamed_does_not_run_ours(cli, python):
    cli("starter", "lab", ".")
    hand_in("plain")
    Path("noveltySearch.py").rename("novelty_search.py")
    for command in ["noveltyXOR.py"], ["-m", "neat_novelty", "sweep", "k"]:
        process = python(*command)
        assert process.returncode and "Give novelty_search.py just that name" in process.stderr
    Path("novelty_search.py").rename("novelty_chromo")
    assert "Give your file just that name" in python("noveltyXOR.py").stderr
    Path("ASSIGNMENT.md").unlink()  # anyone else may copy a script, and is told
    assert "our NoveltySearch" in python("noveltyXOR.py", "--generations", 1).stderr


def test_the_bunnies_say_when_the_learner_is_ours(cli):
    hand_in("plain")
    short = ("bunnies", "compare", "--runs", 1, "--steps", 50)
    assert "add --learner learner.py" in cli(*short)[1]
    assert "is ours" not in cli(*short, "--learner", "learner.py")[1]


def test_a_stock_network_gets_one_line_that_names_ours(python):
    script = (Path(__file__).parents[2] / "neatXOR.py").read_text(encoding="utf-8")
    stock = script.replace("LabNetwork.from_genome", "neat.nn.FeedForwardNetwork.create")
    Path("mine.py").write_text(stock, encoding="utf-8")
    (line,) = python("mine.py").stderr.splitlines()
    assert "LabNetwork.from_genome" in line
