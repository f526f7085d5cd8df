"""The list of commands, and standard output that is closed, full or narrow in its encoding."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's devices")
MODULE = (sys.executable, "-m", "neat_novelty")
CHATTY = """
import atexit, ctypes, os, subprocess, sys
from neat_novelty import Outcome, Task

def chatter():
    print("chatter from Python")
    print("chatter past a redirection", file=sys.__stdout__)
    os.write(1, b"chatter to the descriptor\\n")
    ctypes.CDLL(None).puts(b"chatter from C")

def evaluate(network):
    chatter()
    return Outcome(network.activate([1.0]), 0.0)

chatter()
subprocess.run(["echo", "chatter from a child"])
atexit.register(chatter)
task = Task(evaluate, inputs=1, outputs=2)
"""


def shell(command, redirection="", **options):
    line = ["sh", "-c", f'exec "$@" {redirection}', "sh", *command]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run(line, text=True, timeout=300, **options)


@pytest.fixture(autouse=True)
def buffered(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)


RUN = (*MODULE, "run", "xor", "--evaluations", "10", "--out", "run")


def test_help_groups_the_commands_with_the_labs_first(cli):
    status, output, _ = cli("--help")
    groups = {}
    for paragraph in output.split("\n\n")[1:]:
        heading = paragraph.splitlines()[0]
        groups[heading] = re.findall(r"(?m)^  (\w+)  +\w", paragraph)
    assert status == 0
    assert list(groups.items()) == [
        ("The lab:", ["plot", "sweep"]),
        ("Searches and comparisons:", ["tasks", "run", "compare", "watch", "resume", "show"]),
        ("Experiments:", ["scaling", "evolvability", "claims", "bunnies"]),
        ("Teaching:", ["starter", "check"]),
    ]
    assert cli() == (2, "", output)


@pytest.mark.parametrize("command", [RUN, (*MODULE, "--help"), (*MODULE, "plot", "--help")])
def test_a_full_output_gives_one_line_and_the_work_is_saved(command):
    done = shell(command, ">/dev/full")
    assert done.returncode == 2
    assert done.stderr.count("\n") == 1 and "No space left" in done.stderr
    assert Path("run/result.json").exists() == (command is RUN)


@pytest.mark.parametrize("redirection", ["", ">&-", ">&- 2>&-"])
def test_with_no_reader_the_work_is_saved_in_silence(redirection):
    reader, writer = os.pipe()
    os.close(reader)
    done = shell(RUN, redirection, stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(Path("run/champion.json").read_text())["inputs"] == 2


def test_a_name_that_the_encoding_lacks_is_spelt_out(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    done = shell((*MODULE, "run", "xor", "--evaluations", "10", "--out", "Łódź"))
    assert (done.returncode, done.stderr) == (0, "")
    assert r"Saved in \u0141\xf3d\u017a" in done.stdout
    assert "To see more: python -m neat_novelty show" in done.stdout


def test_importing_the_package_leaves_ctrl_c_alone():
    handlers = "(signal.getsignal(signal.SIGINT), sys.excepthook)"
    check = f"import signal, sys; old = {handlers}; import neatXOR; assert old == {handlers}"
    assert shell((sys.executable, "-c", check)).returncode == 0


def test_nothing_that_a_task_prints_reaches_json():
    Path("chatty.py").write_text(CHATTY)
    done = shell((*MODULE, "run", "chatty.py", "--evaluations", "5", "--json"))
    assert json.loads(done.stdout)["task"] == "chatty.py:task"
    assert len({line for line in done.stderr.splitlines() if line.startswith("chatter")}) == 5
