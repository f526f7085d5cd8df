"""Changed tasks, failures, and resuming a run: `on_generation`, `start` and more budget."""

import csv
import json
import os
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from neat_novelty import InputError, Outcome, Task, TaskError, compare, search

TASK = """
from neat_novelty import Outcome, Task
# TOP
def evaluate(network):
    x, y = network.activate([1.0, 0.5])
    miss = abs(x - 0.3) + abs(y - 0.6)
    # HOOK
    return Outcome((x, y), -miss, solved=miss < 0)

task = Task(evaluate, inputs=2, outputs=2)
"""
SMALL = ("--seed", 1, "--set", "pop_size=20")
RUN = ("run", "own.py:task", *SMALL, "--evaluations", 200)
AGAIN = ("--task", "own.py:task")


def write_task(old="", new=""):
    Path("own.py").write_text(TASK.replace(old, new) if old else TASK)


@pytest.fixture(autouse=True)
def no_pictures(monkeypatch):
    monkeypatch.setattr("neat_novelty.cli.finishing.draw_run", lambda *_: [Path("run.png")])
    write_task()


def aim(network):
    x, y = network.activate([1.0, 0.5])
    return Outcome((x, y), -abs(x - 0.3) - abs(y - 0.6))


def stored(folder):
    result = json.loads(Path(folder, "result.json").read_text()) | {"seconds": 0}
    files = Path(folder, "champion.json"), *sorted(Path(folder).glob("*.csv"))
    return result, [file.read_text() for file in files]


@pytest.mark.parametrize(
    "edit",
    [
        ("miss < 0)", "miss < 5)"),
        ("Outcome((x, y)", "Outcome((y, x)"),
        ("< 0)", "< 0, viable=False)"),
        ("outputs=2", "outputs=2, behavior={'x': (0, 1), 'y': (0, 9)}"),
    ],
)
def test_any_change_to_the_outcome_stops_runs_from_being_pooled(cli, refused, edit):
    cli("compare", *RUN[1:], "--runs", 1, "--methods", "novelty,random", "--out", "study")
    Path("study/2-random/seed-1/result.json").unlink()
    write_task(*edit)
    assert "cannot be pooled" in refused("resume", "study", *AGAIN)


def test_a_run_that_goes_on_under_changes_records_them_and_show_says_so(cli):
    search("own.py:task", seed=1, evaluations=200, pop_size=20, out="run", on_generation=bool)
    plan = json.loads(Path("run/run.json").read_text())
    plan["versions"]["numpy"] = "1.0"
    Path("run/run.json").write_text(json.dumps(plan))
    write_task("Outcome((x, y)", "Outcome((y, x)")
    assert cli("resume", "run", *AGAIN)[0] == 0
    printed = cli("show", "run", *AGAIN)[1]
    assert "the task has changed" in printed and "(it was 1.0)" in printed


def test_a_finished_run_is_not_undone_to_extend_it_under_a_changed_task(cli, refused):
    cli(*RUN, "--out", "run")
    before = stored("run")
    write_task("x - 0.3", "x - 0.4")
    assert "--start" in refused("resume", "run", *AGAIN, "--evaluations", 300)
    assert stored("run") == before


def test_the_config_file_shows_the_tasks_own_settings(cli):
    write_task("(network)", "(network, steps=15)")
    cli(*RUN, "--set", "steps=20", "--out", "run")
    assert "--set steps=20" in Path("run/config.ini").read_text().splitlines()[0]
    assert cli(*RUN, "--config", "run/config.ini")[0] == 0


def test_an_edited_config_is_not_ignored(cli, refused):
    cli(*RUN, "--out", "run")
    config = Path("run/config.ini")
    config.write_text("# A comment is no change.\n" + config.read_text())
    assert cli("resume", "run", *AGAIN)[0] == 0
    config.write_text(config.read_text().replace("pop_size = 20", "pop_size = 30"))
    assert "pop_size was edited" in refused("resume", "run", *AGAIN)


def test_the_advice_on_a_finished_runs_damaged_checkpoint_works(cli, refused):
    cli("compare", *RUN[1:], "--runs", 1, "--methods", "novelty,random", "--out", "study")
    folder = Path("study/1-novelty/seed-1")
    before = stored(folder)
    (folder / "checkpoint.npz").write_bytes(b"damaged")
    assert "delete it" in refused("resume", "study", *AGAIN)
    (folder / "checkpoint.npz").unlink()
    assert cli("resume", "study", *AGAIN)[0] == 0
    assert stored(folder) == before


@pytest.mark.parametrize("where", ["# TOP", "# HOOK"])
def test_a_task_that_changes_folder_works_there_and_is_saved_here(cli, where):
    Path("simulator").mkdir()
    move = f"import os; os.chdir({os.path.abspath('simulator')!r})"
    Path("own.py").write_text(
        TASK.replace(where, move).replace("return", "open('used', 'w'); return")
    )
    assert cli(*RUN, "--out", "here")[0] == 0
    assert Path("here/result.json").exists() and os.listdir("simulator") == ["used"]


def test_the_genome_is_out_of_the_tasks_reach():
    def vandal(network):
        outcome = aim(network)
        network.weights[:] *= 0.5
        return outcome

    plain, changed = (search(Task(f, 2, 2), seed=1, evaluations=500) for f in (aim, vandal))
    assert changed.champion.to_data() == plain.champion.to_data()
    assert changed.history == plain.history


@pytest.mark.parametrize(("raised", "caught"), [(KeyboardInterrupt,) * 2, (OSError, TaskError)])
def test_an_exception_carries_what_was_found(raised, caught):
    calls = []

    def failing(network):
        calls.append(1)
        if len(calls) % 150 == 0:
            raise raised
        return aim(network)

    with pytest.raises(caught) as error:
        search(Task(failing, 2, 2, noisy=False), seed=1, pop_size=20)
    found = error.value.result
    assert 120 < found.used < 150 and aim(found.champion).objective == found.objective
    assert len(found.behaviors) == found.used
    with pytest.raises(caught) as error:
        compare(Task(failing, 2, 2), runs=1, evaluations=100, pop_size=20)
    assert error.value.results


def test_on_generation_sees_each_result_and_can_stop(cli):
    seen = []
    task, small = Task(aim, 2, 2, noisy=False), {"seed": 1, "pop_size": 20}
    result = search(task, on_generation=lambda r: seen.append(r) or r.generations == 3, **small)
    assert [r.generations for r in seen] == [1, 2, 3] and result.generations == 3
    assert [len(r.behaviors) for r in seen] == [entry["evaluations"] for entry in result.history]


@pytest.mark.parametrize("method", ["novelty", "map-elites"])
@pytest.mark.parametrize("noise", ["", "import random; miss += random.random()"])
@pytest.mark.parametrize("first", [33, 1501])
def test_a_larger_budget_ends_as_a_run_with_that_budget(cli, refused, method, noise, first):
    write_task("# HOOK", noise)
    cli(*RUN, "--method", method, "--evaluations", first, "--out", "short")
    cli(*RUN, "--method", method, "--evaluations", 1700, "--out", "whole")
    assert cli("resume", "short", *AGAIN, "--evaluations", 1700)[0] == 0
    assert stored("short") == stored("whole")
    assert "can only be raised" in refused("resume", "short", *AGAIN, "--evaluations", 10)


KINDS = {
    "steady": "Task(lambda v: Outcome(v, -abs(v[0] - 0.3), abs(v[0] - 0.3) < 0.002), **ABOUT)",
    "hidden": "Task(lambda v: Outcome(v, z := v[0] + random.gauss(0, 0.1), z > 0.86), **ABOUT)",
    "batch": "Game(**ABOUT)",
}
EXACT = """
import random
from neat_novelty import Outcome, Task
ABOUT = {"parameters": 1, "behavior": {"x": (-1, 1)}}
class Game(Task):
    def evaluate_population(self, vectors, seeds):
        return [Outcome(v, z := v[0] - random.choice(vectors)[0], z > -0.1) for v in vectors]
"""


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(list(KINDS)),
    st.integers(40, 700),
    st.integers(1, 500),
    st.booleans(),
    st.integers(0, 99),
)
@example(kind="batch", first=17, more=400, keep=False, seed=1)  # too few for one small batch
@example(kind="batch", first=150, more=400, keep=False, seed=1)  # and for a first solver's test
def test_any_budget_raised_by_any_amount_gives_the_longer_run(cli, kind, first, more, keep, seed):
    """The budgets cut generations, solvers' tests and play-offs short at every kind of place."""
    Path("own.py").write_text(f"{EXACT}task = {KINDS[kind]}")
    short, whole = (tempfile.mkdtemp(dir=".") for _ in "12")
    options = {"seed": seed, "pop_size": 12, "keep_going": keep, "cells": 8}
    search("own.py:task", "objective", evaluations=first, out=short, **options)
    search("own.py:task", "objective", evaluations=first + more, out=whole, **options)
    assert cli("resume", short, *AGAIN, "--evaluations", first + more)[0] == 0
    assert stored(short) == stored(whole)


@pytest.mark.parametrize("kind", KINDS)
def test_a_stopped_run_shows_what_it_returned_and_resumes_as_if_it_had_not_stopped(cli, kind):
    Path("own.py").write_text(f"{EXACT}task = {KINDS[kind]}")
    options = {"seed": 1, "evaluations": 2000, "pop_size": 12, "keep_going": True}
    stop = lambda result: result.generations == 3  # noqa: E731
    stopped = search("own.py:task", out="cut", on_generation=stop, **options)
    shown = json.loads(cli("show", "cut", *AGAIN, "--json")[1])
    assert shown["objective"] == stopped.objective and not Path("cut/result.json").exists()
    search("own.py:task", out="whole", **options)
    status, _, warning = cli("resume", "cut", *AGAIN)
    assert (status, warning) == (0, "") and stored("cut") == stored("whole")


def test_an_edit_to_a_game_is_noticed_by_running_a_whole_batch_again(cli, refused):
    Path("own.py").write_text(f"{EXACT}task = Game(**ABOUT)")
    cli(*RUN, "--evaluations", 600, "--out", "run")
    assert "has changed" not in cli("show", "run", *AGAIN)[1]
    Path("own.py").write_text(f"{EXACT.replace('v[0] - r', '2 * v[0] - r')}task = Game(**ABOUT)")
    assert "has changed" in refused("resume", "run", *AGAIN, "--evaluations", 700)


def test_a_comparison_takes_a_larger_budget_too(cli):
    def rows(*command):
        lines = cli(*command, "--json")[1].splitlines()
        return [json.loads(line) | {"seconds": 0, "folder": ""} for line in lines]

    command = "compare", *RUN[1:], "--runs", 1, "--methods", "novelty,random"
    rows(*command, "--out", "short")
    longer = rows("resume", "short", *AGAIN, "--evaluations", 300)
    assert len(longer) == 2 and longer == rows(*command, "--evaluations", 300)


@pytest.mark.parametrize("task", ["xor", "maze-medium", "ant-santa-fe", "quadruped"])
def test_a_search_starts_from_a_champion_or_its_file(task):
    first = search(task, "objective", 1, 60, pop_size=12, keep_going=True)
    first.champion.save("saved")
    again = search(task, "objective", 2, 1, pop_size=12, start=["saved"])
    assert again.objective == first.objective
    longer = search(task, "objective", 2, 60, pop_size=12, start=[first.champion], keep_going=True)
    assert longer.objective >= first.objective


def test_a_start_that_does_not_fit_is_refused():
    champion = search(Task(aim, 2, 2), evaluations=1).champion
    with pytest.raises(InputError, match="has 2 inputs and 2 outputs, but the task has 10"):
        search("maze-hard", start=[champion])


def test_the_history_file_has_each_generations_figures():
    seen = []
    task = Task(lambda network: seen.append(aim(network)) or seen[-1], 2, 2)
    result = search(task, seed=1, evaluations=100, pop_size=20, out="run")
    first, *_, last = csv.DictReader(Path("run/history.csv").read_text().splitlines())
    objectives = [outcome.objective for outcome in seen[:20]]
    assert float(first["mean_objective"]) == pytest.approx(np.mean(objectives))
    assert float(first["best_objective"]) == max(objectives)
    assert float(first["best_novelty"]) > float(first["mean_novelty"]) > 0
    assert (first["connections"], first["archive_size"]) == ("4.0", "3")
    assert float(last["best_objective"]) == result.objective
