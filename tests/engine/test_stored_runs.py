"""Run folders of each released format version. They must open in every later release."""

import json
import shutil
from pathlib import Path

import pytest

from neat_novelty.engine import runs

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
