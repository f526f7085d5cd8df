"""Run folders, interruptions, workers and clusters, from the command line."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from neat_novelty.runner.workers import cluster

TASK = """
import os, time
from pathlib import Path
from neat_novelty import Outcome, Task
from neighbour import INPUTS

def evaluate(network, rng, pause=0.0):
    x, y = network.activate(INPUTS)
    if pause:
        time.sleep(pause)
        Path("started").touch()
    # HOOK
    return Outcome((x, y + rng.normal(0, 0.01)), -abs(x - 0.3) - abs(y - 0.6))

task = Task(evaluate, inputs=3, outputs=2, noisy=True)
"""
RUN = ("run", "mytask.py:task", "--seed", 3, "--evaluations", 900, "--set", "pop_size=30")
AGAIN = ("--task", "mytask.py:task")
posix = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")


def write_task(hook="", **replacements):
    text = TASK.replace("# HOOK", hook)
    for old, new in replacements.values():
        text = text.replace(old, new)
    Path("mytask.py").write_text(text)


@pytest.fixture(autouse=True)
def users_files(in_empty_folder):
    sys.modules.pop("neighbour", None)
    Path("neighbour.py").write_text("INPUTS = [1.0, 0.0, 0.5]\n")
    write_task()


def outcome(folder):
    """All that a finished run stored, but its time."""
    result = json.loads(Path(folder, "result.json").read_text())
    del result["seconds"]
    return result, [Path(folder, name).read_bytes() for name in ("champion.json", "archive.dat")]


@pytest.fixture
def expected(cli):
    assert cli(*RUN, "--out", "whole")[0] == 0
    return outcome("whole")


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def running(*arguments, **options):
    command = [sys.executable, "-m", *map(str, arguments)]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, start_new_session=True, **pipes | options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def fail_midway(cli):
    write_task(
        "assert rng.bit_generator.seed_seq.entropy % 2**30 not in range(400, 900), 'too far'"
    )
    return cli(*RUN, "--out", "cut")


def test_json_is_all_that_is_printed(cli):
    write_task("print('chatter')")
    for command in (*RUN, "--out", "a"), ("resume", "a", *AGAIN), ("show", "a", *AGAIN):
        status, output, _ = cli(*command, "--json")
        row = json.loads(output)
        assert (status, row["task"], row["method"]) == (0, "mytask.py:task", "novelty")
        assert (row["seed"], row["solved"], row["evaluations"]) == (3, False, 900)
    assert row["objective"] == row["recorded_objective"]


def test_results_are_never_overwritten(cli, refused):
    for _ in range(2):
        cli("run", "xor", "--seed", 1, "--evaluations", 10)
    assert sorted(os.listdir("runs")) == ["xor-novelty-1", "xor-novelty-1-2"]
    assert "never overwritten" in refused("run", "xor", "--out", "runs/xor-novelty-1")


def test_after_mending_a_task_resume_ends_as_if_nothing_happened(cli, refused, expected):
    status, _, error = fail_midway(cli)
    assert status == 2
    assert re.match(r"Generation \d+: mytask.py, line 12: the task raised AssertionError", error)
    assert error.endswith("python -m neat_novelty resume cut --task mytask.py:task\n")
    for change, reason in [
        (("outputs=2", "outputs=3"), "have 2 outputs, but the task now has 3"),
        (("((x, y", "((x, x, y"), "length changed from 2 to 3"),
    ]:
        write_task(change=change)
        assert reason in refused("resume", "cut", *AGAIN)
    write_task("Path('count').open('a').write('.')")
    assert cli("resume", "cut", *AGAIN)[0] == 0
    assert outcome("cut") == expected
    # Only the rest, give or take a generation and its retrials, and a few checks.
    assert 900 - 450 < len(Path("count").read_text()) < 900 - 300


def test_a_mend_that_changes_the_objective_is_noticed(cli, refused):
    fail_midway(cli)
    cli("compare", *RUN[1:], "--runs", 1, "--out", "study")
    write_task(change=("-abs(x - 0.3)", "-100 - abs(x - 0.3)"))
    _, output, warning = cli("resume", "cut", *AGAIN, "--json")
    assert "the task has changed" in warning
    assert json.loads(output)["objective"] <= -100
    assert "cannot be pooled" in refused("resume", "study", *AGAIN)


@pytest.mark.parametrize("damage", ["cut short", "flipped", "empty", "pickle", "another run's"])
def test_a_damaged_checkpoint_is_refused_and_left(cli, refused, damage):
    fail_midway(cli)
    cli("run", "xor", "--evaluations", 10, "--out", "other")
    good = Path("cut/checkpoint.npz").read_bytes()
    bad = {
        "cut short": good[:-500],
        "flipped": good[:900] + bytes([good[900] ^ 1]) + good[901:],
        "empty": b"",
        "pickle": b"cos\nmkdir\n(S'ran'\ntR.",
        "another run's": Path("other/checkpoint.npz").read_bytes(),
    }[damage]
    Path("cut/checkpoint.npz").write_bytes(bad)
    for command in "resume", "show":
        assert "checkpoint.npz" in refused(command, "cut", *AGAIN)
    assert Path("cut/checkpoint.npz").read_bytes() == bad
    assert not Path("ran").exists()


@pytest.mark.parametrize("name", ["mytask.py:task", "gym:mytask:Env-v0"])
def test_a_folder_never_runs_the_code_that_it_names(cli, refused, name):
    cli(*RUN, "--out", "theirs")
    plan = Path("theirs/run.json")
    plan.write_text(plan.read_text().replace("mytask.py:task", name))
    Path("mytask.py").write_text("open('ran', 'w')")
    for command in "resume", "show":
        assert "--task" in refused(command, "theirs")
    assert not Path("ran").exists()


@posix
@pytest.mark.parametrize(("stop", "count"), [("SIGINT", 2), ("SIGKILL", 1)])
def test_resume_after_a_signal(cli, expected, stop, count):
    slowly = ("--set", "pause=0.02", "--workers", count)
    with running("neat_novelty", *RUN, "--out", "cut", *slowly) as process:
        wait_for(Path("cut/checkpoint.npz").exists)
        os.killpg(process.pid, getattr(signal, stop))
        error = process.communicate(timeout=60)[1]
    if stop == "SIGINT":
        assert process.returncode == 130
        assert "resume cut" in error and "Traceback" not in error
    assert not Path("cut/result.json").exists()
    write_task(hurry=("time.sleep(pause)", "pass"))
    assert cli("resume", "cut", *AGAIN)[0] == 0
    assert outcome("cut") == expected


@posix
@pytest.mark.parametrize("first", ["run", "compare"])
def test_a_second_process_is_refused_and_a_killed_one_leaves_no_lock(cli, refused, first):
    slowly = ("--set", "pause=0.02", "--workers", 1, *["--runs", 1] * (first == "compare"))
    with running("neat_novelty", first, *RUN[1:], "--out", "busy", *slowly) as process:
        wait_for(Path("started").exists)
        inner = next(Path("busy").rglob("run.json")).parent
        for second in (
            ("resume", "busy", *AGAIN),
            ("resume", inner, *AGAIN),
            (*RUN, "--out", "busy"),
        ):
            assert "another process is working in it" in refused(*second)
        process.kill()
        process.wait(timeout=60)
    write_task(hurry=("time.sleep(pause)", "pass"))
    assert cli("resume", "busy", *AGAIN)[0] == 0


def test_a_run_records_the_version_of_its_physics(cli):
    mujoco = pytest.importorskip("mujoco")
    cli("run", "xor", "--evaluations", 10, "--out", "run")
    versions = json.loads(Path("run/run.json").read_text())["versions"]
    assert mujoco.__version__ in [versions[name] for name in versions if "mujoco" in name]


@posix
def test_a_killed_comparison_keeps_its_finished_runs(cli):
    compare = ("compare", *RUN[1:], "--runs", 3, "--methods", "novelty,random")

    def rows(output):
        return [json.loads(line) | {"seconds": 0, "folder": ""} for line in output.splitlines()]

    whole = rows(cli(*compare, "--json")[1])
    slowly = ("--set", "pause=0.001", "--workers", 2)
    with running("neat_novelty", *compare, "--out", "cut", *slowly) as process:
        wait_for(lambda: list(Path("cut").rglob("result.json")))
        process.kill()
        process.communicate(timeout=60)  # the pipe closes only when the workers have gone too
    finished = {path: path.stat().st_mtime_ns for path in Path("cut").rglob("result.json")}
    assert 0 < len(finished) < 6
    assert rows(cli("resume", "cut", *AGAIN, "--json")[1]) == whole
    assert finished == {path: path.stat().st_mtime_ns for path in finished}


def test_workers_change_nothing(cli, expected):
    assert cli(*RUN, "--out", "spread", "--workers", 3)[0] == 0
    assert outcome("spread") == expected


def test_a_dying_worker_is_an_error(refused):
    write_task("os._exit(1)")
    assert "a worker process died" in refused(*RUN, "--workers", 2)


def test_an_error_in_a_worker_names_the_users_line(refused):
    write_task("1 / 0")
    assert "mytask.py, line 12: the task raised ZeroDivision" in refused(*RUN, "--workers", 2)


@posix
def test_a_cluster_that_loses_its_workers(cli, refused, expected, monkeypatch):
    Path("elsewhere").mkdir()  # the workers cannot see the user's files
    dask = {"cwd": "elsewhere", "stderr": subprocess.DEVNULL}
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    file = Path("scheduler.json").resolve()
    with running("dask", "scheduler", *local, "--port", 0, "--scheduler-file", file, **dask):
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        worker = ("dask", "worker", address, *local, "--nthreads", 2)
        slowly = ("--set", "pause=0.01", "--cluster", address)
        with (
            running(*worker, **dask) as doomed,
            running("neat_novelty", *RUN, "--out", "spread", *slowly) as process,
        ):
            wait_for(Path("elsewhere/started").exists)
            os.killpg(doomed.pid, signal.SIGKILL)
            assert process.poll() is None
            with running(*worker, **dask):
                assert process.wait(timeout=120) == 0, process.stderr.read()
                compare = (
                    "compare",
                    "xor",
                    "--runs",
                    2,
                    "--evaluations",
                    600,
                    "--seed",
                    1,
                    "--json",
                )
                here, there = (
                    [json.loads(line)["objective"] for line in cli(*compare, *on)[1].splitlines()]
                    for on in ((), ("--cluster", address))
                )
        assert outcome("spread") == expected
        assert len(here) == 6 and here == there
        monkeypatch.setattr(cluster, "PATIENCE", 3.0)
        assert "has no workers" in refused(*RUN, "--cluster", address)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("run", "maze-hrd"), "Did you mean 'maze-hard'"),
        (("run", "absent.py:task"), "absent.py: cannot be read"),
        (("run", "mytask.py:tsk"), "Try mytask.py:task"),
        (("run", "xor", "--seed", "x"), "--seed: must be a whole number"),
        (("run", "xor", "--set", "k"), "NAME=VALUE"),
        (("run", "xor", "--set", "chance=1"), "'run xor --help' lists the settings"),
        (("run", "pole", "--config", "paper", "--config", "mine"), "only once"),
        (("run", "pole", "--config", "papers"), "Did you mean 'paper'"),
        (("compare", "xor", "--variants", "full,no-mating"), "which xor does not use"),
        (("show", "."), "not the folder of a run"),
        (("rnu",), "Did you mean 'run'"),
    ],
)
def test_bad_usage(refused, arguments, message):
    assert message in refused(*arguments)
    assert not Path("runs").exists()
