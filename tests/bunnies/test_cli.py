import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from neat_novelty.base.stored import read_json
from neat_novelty.bunnies import learner
from neat_novelty.bunnies.experiments import control, simulate
from neat_novelty.bunnies.figures import sweep_figure
from neat_novelty.bunnies.parameters import Parameters

SAMPLE = Path(__file__).parents[1] / "samples" / "bunnies-results-1.json"
SHORT = ("--runs", 2, "--steps", 100)


def rows(output):
    return [json.loads(line) for line in output.splitlines()]


def test_compare_prints_a_json_line_a_run_and_repeats_the_sample(cli):
    status, output, error = cli("bunnies", "compare", *SHORT, "--seed", 7, "--json")
    assert status == 0 and error.startswith("The learner is ours")
    runs = rows(output)
    pairs = [(run["seed"], run["learning"]) for run in runs]
    assert pairs == [(7, True), (7, False), (8, True), (8, False)]
    folder = Path("runs/bunnies-compare")
    assert {p.name for p in folder.iterdir()} == {"compare.png", "weights.png", "results.json"}
    assert read_json(folder / "results.json", "bunnies results", 1)["runs"] == runs
    assert read_json(SAMPLE, "bunnies results", 1)["runs"] == runs


def test_compare_needs_only_the_base_packages(python):
    program = (
        "import sys; sys.modules.update(dict.fromkeys(['scipy', 'numba', 'tqdm', 'deap']));"
        "from neat_novelty.cli import main; sys.exit(main())"
    )
    options = ("--runs", 1, "--steps", 300, "--set", "exploitation=1e308")
    done = python("-W", "error::RuntimeWarning", "-c", program, "bunnies", "compare", *options)
    assert (done.returncode, done.stderr) == (0, "")
    assert "in 1 of 1 pairs" in done.stdout and "no intervals" in done.stdout


def test_divergence_is_reported_with_no_figures(cli):
    status, output, error = cli("bunnies", "compare", *SHORT, "--set", "LR=1e6", "--json")
    assert status == 0 and "diverged in 2 of 2 runs" in error
    for run in rows(output):
        assert run["diverged"] == run["learning"] == (run["reward_per_step"] is None)


def test_a_value_where_any_run_diverged_is_marked_and_not_plotted():
    sound = [simulate(Parameters(), seed, 100) for seed in (1, 2)]
    mixed = [simulate(Parameters(LR=5), 1, 100), sound[1]]
    controls = [simulate(control(Parameters()), seed, 100) for seed in (1, 2)]
    for axes in sweep_figure("LR", [sound, mixed], [controls, controls]).axes:
        assert [text.get_text() for text in axes.texts] == ["diverged in 1 of 2 runs"]
        assert all(np.isfinite(line.get_xydata()).all() for line in axes.lines)
        means = [line for line in axes.lines if line.get_label() == "learners"]
        assert [line.get_xdata()[0] for line in means] == [0]


def test_sweep_table(cli):
    status, output, error = cli("bunnies", "sweep", "lr", *SHORT, "--values", "5, 0", "--out", "s")
    assert status == 0 and "LR=5" in error
    _, still, wild, *_ = output.splitlines()
    assert still.split()[1:4] == still.split()[-3:]  # LR 0 is the control
    assert wild.split()[:2] == ["5", "diverged"]
    assert Image.open("s/sweep.png").width > 500


def test_a_cost_is_swept_for_the_control_too(cli):
    _, output, _ = cli("bunnies", "sweep", "TURN_COST", "--runs", 1, "--steps", 20, "--json")
    controls = [run for run in rows(output) if not run["learning"]]
    assert [run["TURN_COST"] for run in controls] == [0, 0.5, 1, 2, 5]
    free = controls[0]
    costly = controls[-1]
    assert free["reward_per_step"] - costly["reward_per_step"] == pytest.approx(
        5 * free["turns_per_step"]
    )


def test_every_parameter_of_the_handout_changes_a_run():
    costs = [f"{name}_COST" for name in ("STEP", "MOVE", "TURN", "BUMP", "EAT", "HIDE", "CHEWED")]
    assert list(Parameters.rules()) == [*costs, "FOOD_VALUE", "DISCOUNT", "LR", "EXPLOITATION"]
    usual = simulate(Parameters(), 1, 100).measures
    for name in Parameters.rules():
        assert simulate(Parameters().with_changes({name: "0.05"}), 1, 100).measures != usual


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "watch,compare,sweep"),
        ("compare --set DISCONT=0.5", "Did you mean 'DISCOUNT'?"),
        ("compare --set DISCOUNT=1.5", "DISCOUNT must be a number from 0 to 1"),
        ("compare --set FOOD_VALUE=30", "FOOD_VALUE must be a number from 0 to 1"),
        ("compare --set BUMP_COST=-5", "BUMP_COST must be a number from 0"),
        ("compare --set LR=nan", "LR must be a number"),
        ("compare --set LR=0", "control"),
        ("compare --runs 0", "--runs"),
        ("compare --steps 1000000000", "--steps"),
        ("watch --set EXPLOITATION=inf", "EXPLOITATION must be a number"),
        ("watch --set LR", "NAME=VALUE"),
        ("sweep GAMMA", "unknown parameter 'GAMMA'"),
        ("sweep HIDE_COST", "--values"),
        ("sweep LR --values ,", "--values"),
        ("sweep LR --values 0.1,fast", "not 'fast'"),
        ("sweep LR --set lr=0.2", "being swept"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(refused, arguments, words):
    assert words in refused("bunnies", *arguments.split())
    assert not list(Path().iterdir())


@pytest.mark.parametrize("command", ["watch", "compare", "sweep LR"])
def test_results_are_never_overwritten(refused, command):
    Path("compare.png").write_text("mine")
    assert "never overwritten" in refused("bunnies", *command.split(), "--out", ".")
    assert Path("compare.png").read_text() == "mine"


def test_watch_without_a_display_writes_an_animation(python):
    done = python("-m", "neat_novelty", "bunnies", "watch", "--frames", 3)
    assert done.returncode == 0 and "no display" in done.stderr
    assert Image.open("runs/bunnies-watch/bunnies.gif").n_frames == 3


def test_watch_reports_divergence(cli):
    status, _, error = cli("bunnies", "watch", "--set", "LR=5", "--skip", 200, "--out", "w")
    assert status == 0 and "diverged at step" in error


def own_learner(old="", new=""):
    Path("learner.py").write_text(Path(learner.__file__).read_text().replace(old, new))
    return "--learner", "learner.py"


def test_a_students_learner_is_the_one_that_runs(cli):
    command = ("bunnies", "compare", "--runs", 1, "--steps", 100, "--json")
    ours = rows(cli(*command)[1])
    assert rows(cli(*command, *own_learner("# 1. Sense.", "print('noise')"))[1]) == ours
    theirs = rows(cli(*command, *own_learner("max(q", "min(q"))[1])
    assert theirs[0] != ours[0] and theirs[1] == ours[1]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("max(q_values)", "max(q)", "learner.py, line "),
        ("critter.act(action)", "0", "called act 0 times"),
        ("class Learner", "class Other", "has no class Learner"),
    ],
)
def test_a_broken_learner_gets_one_line(refused, old, new, words):
    assert words in refused("bunnies", "watch", *own_learner(old, new))
    assert not Path("runs").exists()


def test_an_interrupted_command_keeps_its_finished_runs(cli, monkeypatch):
    def until_seed_2(parameters, seed, *rest):
        if seed == 2:
            raise KeyboardInterrupt
        return simulate(parameters, seed, *rest)

    monkeypatch.setattr("neat_novelty.cli.bunnies.simulate", until_seed_2)
    status, output, error = cli("bunnies", "compare", *SHORT, "--json", "--out", "b")
    assert status == 130 and "Kept 2 finished runs of 4" in error
    assert read_json("b/results.json", "bunnies results", 1)["runs"] == rows(output)
