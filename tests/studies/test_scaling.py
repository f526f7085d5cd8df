import csv
import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from neat_novelty import search
from neat_novelty.comparison.folder import read_manifest
from neat_novelty.comparison.measures import Sample
from neat_novelty.studies.scaling import Scaling

SMALL = ["--lengths", "40,3", "--mazes", 2, "--seed", 7, "--evaluations", 300]
SMALL += ["--set", "pop_size=100"]
SAMPLE = Path(__file__).parents[1] / "samples" / "scaling-v1.json"


def rows_of(printed):
    return [json.loads(line) | {"seconds": 0} for line in printed.splitlines()]


def test_each_run_is_the_search_that_it_says_and_resuming_gives_the_same(cli):
    status, printed, _ = cli("scaling", *SMALL, "--out", "study", "--json")
    rows = rows_of(printed)
    assert status == 0
    assert sorted((row["length"], row["maze"], row["method"]) for row in rows) == [
        (length, maze, method)
        for length in (3, 40)
        for maze in (7, 8)
        for method in ("novelty", "objective", "random")
    ]
    for row in rows:
        maze = {"length": row["length"], "maze": row["maze"]}
        alone = search("grid-maze", row["method"], row["maze"], 300, pop_size=100, **maze)
        assert row == maze | alone.record() | {"seconds": 0} | {
            k: row[k] for k in ("arm", "folder")
        }
        assert Path(row["folder"]) == Path(
            f"study/length-{row['length']}/{row['arm']}-{row['maze']}"
        )
    with open("study/runs.csv", newline="") as file:
        assert [int(row["nodes"]) for row in csv.DictReader(file)] == [r["nodes"] for r in rows]
    assert Path("study/scaling.png").stat().st_size > 5_000

    shutil.rmtree("study/length-40")
    assert rows_of(cli("resume", "study", "--json")[1]) == rows
    assert "length 3 " in cli("scaling", "--resume", "study")[1]


def test_the_stored_sample_opens_and_tables_match_a_case_worked_by_hand(tmp_path):
    shutil.copy(SAMPLE, tmp_path / "scaling.json")
    design = read_manifest(tmp_path, None, [])
    assert ([arm.name for arm in design.arms], design.runs) == (["novelty", "random"], 4)
    assert design.levels == [{"length": 10}, {"length": 20}]

    def runs(marks, nodes):
        return [SimpleNamespace(solved=mark == "1", size={"nodes": nodes}) for mark in marks]

    results = runs("11111110", 11), runs("10000000", 15)
    study = Scaling(
        [Sample(**vars(arm), runs=runs) for arm, runs in zip(design.arms, results)], design
    )
    assert [row[1:] for row in study.results_table()[1:]] == [
        ["4 of 4", "1 of 4"],
        ["3 of 4", "0 of 4"],
        ["7 of 8", "1 of 8"],
        ["11", "15"],
    ]
    headings, test = study.tests_table()
    assert "corrected p" in headings[-1]
    assert test == ["novelty vs random", "6", "0", "0.031"]  # 2 / 2**6


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--lengths", "10,500"], "from 1 to 120"),
        (["--lengths", ","], "at least one"),
        (["--mazes", "0"], "--mazes: must be"),
        (["--methods", "novlty"], "Did you mean 'novelty'"),
        (["--set", "length=5"], "--lengths"),
        (["--resume", "missing"], "Check the path"),
        (["--resume", "missing", "--mazes", "3"], "Leave out --mazes"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(refused, tmp_path, arguments, message):
    assert message in refused("scaling", *arguments)
    assert not list(tmp_path.iterdir())
