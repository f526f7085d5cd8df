"""Run folders of each released format version. They must open in every later release."""

import csv
import json
import shutil
from pathlib import Path

import pytest

from neat_novelty.base.files import stamped
from neat_novelty.engine import runs
from neat_novelty.engine.evaluation import evaluate
from neat_novelty.engine.searching import run_many
from neat_novelty.engine.slices import Job
from neat_novelty.evolvers import evolver_class

SAMPLES = Path(__file__).parents[1] / "samples"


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
    assert len(search.evolver.ask()) == 12
    assert json.loads(cli("resume", folder, "--json")[1])["evaluations"] == 60


def essentials(record):
    return {name: record[name] for name in ("solved", "evaluations", "objective", "generations")}


@pytest.mark.parametrize(
    "name", [path.parent.name for path in sorted(SAMPLES.glob("runs-v1/*/interrupted"))]
)
def test_a_released_run_resumes_and_replays_to_its_recorded_figure(name):
    shutil.copytree(SAMPLES / "runs-v1" / name, name)
    finished, interrupted = Path(name, "finished"), Path(name, "interrupted")
    recorded = json.loads((finished / "result.json").read_text())
    [resumed] = run_many([Job(*runs.open_run(interrupted), interrupted)])
    assert essentials(resumed.record()) == pytest.approx(essentials(recorded))
    task, plan = runs.open_run(finished)
    stored = runs.load_result(finished, task, plan)
    assert stamped("result", 1, stored.record()) == recorded
    champion = evolver_class(plan.encoding).load(task, finished / "champion.json")
    replay = evaluate(task, [champion], [stored.champion_seed])
    assert replay.objectives[0] == pytest.approx(recorded["objective"])


@pytest.mark.parametrize("name", ["comparison", "scaling"])
def test_a_released_comparison_or_study_resumes_to_the_rows_that_it_gave(cli, name):
    shutil.copytree(SAMPLES / "runs-v1" / name, name)

    def rows():
        with open(f"{name}/runs.csv", newline="") as file:
            keys = "length", "method", "seed", "solved", "evaluations", "objective"
            return sorted([row.get(key, "") for key in keys] for row in csv.DictReader(file))

    released = rows()
    Path(name, "runs.csv").unlink()
    assert cli("resume", name)[0] == 0
    assert rows() == released
