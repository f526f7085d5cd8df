"""Run folders of each released format version. They must open in every later release."""

import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from neat_novelty import Evolution, Outcome
from neat_novelty.evolvers import evolver_class
from neat_novelty.runner.loop.evaluation import Evaluator
from neat_novelty.runner.storage import folder as runs

SAMPLES = Path(__file__).parents[1] / "samples"
STORED = [path.parent.relative_to(SAMPLES) for path in sorted(SAMPLES.glob("runs-*/*/interrupted"))]
BRED_ANEW = ("neat", "hyperneat", "ft-neat")  # these now draw their random numbers otherwise


def copied(sample):
    """Into the working folder. Returns the task's name, if it must be given again."""
    shutil.copytree(SAMPLES / sample, ".", dirs_exist_ok=True)
    name = json.loads(Path("finished/run.json").read_text())["plan"]["task"]
    if name.startswith("own.py"):
        shutil.copy(SAMPLES / sample.parent / "own.py", ".")
        return name


def table(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("sample", "used", "objective", "archive"),
    [
        ("runs-v1/xor", 24, 0.4998061152855757, (24, 4)),
        ("runs-v1/maze-medium", 22, 118.18658772660353, (12, 2)),
        ("runs-v1/ant-santa-fe", 18, 14, (18, 8)),
        ("runs-v1/finished", 60, 0.49999999999941547, (55, 4)),
    ],
)
def test_a_stored_run_opens_whole_and_goes_on(cli, sample, used, objective, archive):
    folder = Path(shutil.copytree(SAMPLES / sample, "run"))
    search = runs.load_search(folder, *runs.open_run(folder))
    result = search.result()
    assert (result.used, result.objective, result.archive.shape) == (used, objective, archive)
    assert len(search.engine.evolver.ask()) == 12
    assert json.loads(cli("resume", folder, "--json")[1])["evaluations"] == 60


@pytest.mark.parametrize("sample", STORED, ids=str)
def test_a_finished_run_gives_all_that_its_own_files_hold(sample):
    folder = Path("finished")
    task, plan = runs.open_run(folder, copied(sample))
    stored = runs.load_result(folder, task, plan)
    recorded = json.loads((folder / "result.json").read_text())
    assert {"format": recorded["format"], "version": 1} | stored.record() == recorded
    assert len(stored.history) == stored.generations and len(stored.behaviors)
    if (folder / "archive.dat").exists():
        assert np.array_equal(stored.archive, np.loadtxt(folder / "archive.dat", ndmin=2))
    if (folder / "repertoire.csv").exists():
        objectives = [float(row["objective"]) for row in table(folder / "repertoire.csv")]
        assert [elite.objective for elite in stored.repertoire] == objectives

    champion = evolver_class(plan.encoding).load(task, folder / "champion.json")
    assert champion.to_data().items() <= stored.champion.to_data().items()  # which has names too
    replay = Evaluator(task).evaluate([champion], [stored.champion_seed])
    if stored.noisy and sample.parent.name != "runs-v1":  # its figure is a mean, but not this trial
        assert np.isclose(stored.behaviors, replay.behaviors).all(axis=1).any()
    else:
        assert replay.objectives[0] == pytest.approx(recorded["objective"])


@pytest.mark.parametrize("sample", STORED, ids=str)
def test_an_interrupted_run_goes_on_under_todays_rules_and_says_so(cli, monkeypatch, sample):
    monkeypatch.setattr("neat_novelty.cli.finishing.draw_run", lambda *_: [Path("run.png")])
    name = copied(sample)
    before = runs.load_search(Path("interrupted"), *runs.open_run(Path("interrupted"), name)).record
    status, printed, _ = cli("resume", "interrupted", *["--task", name] * bool(name))
    assert status == 0 and "has changed" not in printed
    assert "under an earlier release" in printed

    then, now = (
        json.loads(Path(f, "result.json").read_text()) for f in ("finished", "interrupted")
    )
    task, plan = runs.open_run(Path("finished"), name)
    assert now["solved"] or now["evaluations"] == plan.evaluations
    assert now["generations"] >= len(before.history)
    if task.noisy is False and plan.method != "minimal-criteria":
        assert now["objective"] >= before.champion.objective
    if task.noisy is False and plan.encoding not in BRED_ANEW:
        same = "solved", "evaluations", "objective", "generations"  # as no rule of theirs changed
        assert [now[key] for key in same] == pytest.approx([then[key] for key in same])


@pytest.mark.parametrize("sample", ["runs-v2/maze-medium", "runs-v2/xor", "runs-v3/pole"])
def test_a_finished_run_takes_a_larger_budget_from_before_its_end(cli, monkeypatch, sample):
    monkeypatch.setattr("neat_novelty.cli.finishing.draw_run", lambda *_: [Path("run.png")])
    copied(Path(sample))
    budget = runs.open_run(Path("finished"))[1].evaluations + 50
    if "xor" not in sample:  # its interrupted twin would be bred anew, so go there in two steps
        shutil.rmtree("interrupted")
        shutil.copytree("finished", "interrupted")
        cli("resume", "interrupted", "--evaluations", budget - 27)
    rows = [
        json.loads(cli("resume", folder, "--evaluations", budget, "--json")[1])
        for folder in ("finished", "interrupted")
    ]
    same = "solved", "evaluations", "objective", "generations"
    assert [rows[0][key] for key in same] == [rows[1][key] for key in same]
    assert rows[0]["solved"] or rows[0]["evaluations"] == budget


@pytest.mark.parametrize("sample", ["own-steady", "own-noisy", "own-batch"])
def test_a_users_finished_run_is_shown_and_takes_a_larger_budget(cli, sample):
    again = "--task", copied(Path("runs-v3", sample))
    status, printed, _ = cli("show", "finished", *again)
    assert status == 0 and "has changed" not in printed and "NOT" not in printed
    longer = json.loads(cli("resume", "finished", *again, "--evaluations", 2000, "--json")[1])
    assert longer["evaluations"] == 2000
    assert ("noisy" in longer.get("remarks", "")) <= (sample != "own-steady")


@pytest.mark.parametrize(
    "sample",
    [path.parent for path in sorted(SAMPLES.glob("runs-*/*/runs.csv"))],
    ids=lambda path: f"{path.parent.name}/{path.name}",
)
def test_a_released_comparison_or_study_resumes_to_the_rows_that_it_gave(cli, sample):
    shutil.copytree(sample, "study")
    name = table("study/runs.csv")[0]["task"]
    again = ["--task", name] if name.startswith("own.py") else []
    if again:
        shutil.copy(sample.parent / "own.py", ".")

    def rows():
        keys = ["length", "method", "seed", "solved", "evaluations", "objective"]
        keys += ["coverage", "qd_score", "qd_floor"] if again else []
        return sorted([row.get(key, "") for key in keys] for row in table("study/runs.csv"))

    released = rows()
    finished = len(list(Path("study").rglob("result.json")))
    Path("study/runs.csv").unlink()
    assert cli("resume", "study", *again)[0] == 0
    assert len(rows()) == len(released)
    assert sum(row in released for row in rows()) >= finished  # the rest may be bred anew


def test_a_stored_evolution_goes_on():
    evolution = Evolution.load(SAMPLES / "evolution-v3")
    recorded = json.loads((SAMPLES / "evolution-v3" / "champion.json").read_text())
    assert evolution.result().champion.to_data().items() <= recorded.items()
    evolution.tell([Outcome(network.activate([1.0]), 0) for network in evolution.ask()])
    assert (evolution.result().generations, evolution.result().used) == (4, 40)


def test_a_stored_noisy_evolution_opens_whole_and_takes_the_generation_that_it_had_asked_for():
    folder = SAMPLES / "evolution-v3-noisy"
    evolution = Evolution.load(folder)
    result, recorded = evolution.result(), json.loads((folder / "result.json").read_text())
    assert (
        result.noisy and {"format": recorded["format"], "version": 1} | result.record() == recorded
    )
    assert np.array_equal(result.archive, np.loadtxt(folder / "archive.dat"))
    assert len(result.repertoire) == len(table(folder / "repertoire.csv"))
    evolution.tell([Outcome((0, 0), n) for n in range(10)])
    assert evolution.result().objective == 9
