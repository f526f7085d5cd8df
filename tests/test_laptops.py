"""What goes wrong on Windows and macOS, as far as any system can show it."""

import json
import os
import re
import sys
import tempfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from neat_novelty import InputError, Task, search
from neat_novelty.base import files
from neat_novelty.base.shell import command

ROOT = Path(__file__).parent.parent
RUN = ("run", "xor", "--seed", 1, "--evaluations", 300)


def test_a_printed_command_is_quoted_for_the_users_shell(monkeypatch):
    words = "show", r"runs\xor-novelty-1", "Zoë's runs", "a&b"
    monkeypatch.setattr(sys, "platform", "win32")
    assert command(*words).endswith(r'''show runs\xor-novelty-1 "Zoë's runs" "a&b"''')
    monkeypatch.setattr(sys, "executable", str(Path(".venv", "python").absolute()))
    assert command("tasks") == f".\\{Path('.venv', 'python')} -m neat_novelty tasks"
    monkeypatch.setattr(sys, "platform", "darwin")
    assert command("show", "a b") == "python -m neat_novelty show 'a b'"


def test_no_page_continues_a_command_with_a_backslash():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("[bdn]*/**/*.md")]:
        assert not re.search(r"\\\n", page.read_text(encoding="utf-8")), page


@pytest.mark.parametrize("line", [RUN, ("sweep", "k", "-o", "k.png")])
def test_a_folder_that_cannot_be_written_is_tried_once(refused, monkeypatch, line):
    """On Windows, `tempfile` takes such a refusal for a clash of names, and tries another."""
    tries = []
    real_open = os.open

    def protected(path, flags, *more):
        if flags & (os.O_WRONLY | os.O_RDWR):
            tries.append(path)
            raise PermissionError(13, "Permission denied", path)
        return real_open(path, flags, *more)

    monkeypatch.setattr(os, "open", protected)
    monkeypatch.delattr(tempfile, "TemporaryFile")
    assert "cannot be written (Permission denied)" in refused(*line) and len(tries) == 1


@pytest.fixture
def held(monkeypatch):
    """Return a dict in which `held[name] = n` makes that file seem in use for the next n tries."""
    holds = {}
    real_replace = Path.replace

    def replace(source, target):
        if holds.get(Path(target).name):
            holds[Path(target).name] -= 1
            raise PermissionError(13, "Access is denied")
        return real_replace(source, target)

    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr(files, "_PAUSES", (0,) * 6)
    return holds


@pytest.mark.parametrize("name", ["checkpoint.npz", "history.csv"])
def test_a_file_that_another_program_holds_is_waited_for_and_then_named(cli, held, name):
    held[name] = 3
    assert cli(*RUN, "--out", "brief")[0] == 0

    held[name] = 1000
    status, _, error = cli(*RUN, "--out", "long")
    assert status == 2 and re.search(rf"{name}: another program .*Excel.* resume long\n", error)
    with pytest.raises(InputError, match=r"another program .*'resume'"):
        search(Task(sum, parameters=1), "objective", 1, 50, out="from-python")
    held.clear()
    assert cli("resume", "long")[0] == 0
    brief, long = (json.loads(Path(run, "result.json").read_text()) for run in ("brief", "long"))
    assert brief | {"seconds": 0} == long | {"seconds": 0}


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows keeps us from an open file")
def test_a_file_that_is_really_open_is_named(cli):
    cli(*RUN, "--out", "run")
    with open("run/history.csv"):
        assert "another program" in cli("resume", "run", "--evaluations", 400)[2]
    assert cli("resume", "run")[0] == 0


def test_a_broken_window_toolkit_gives_a_picture_file(python, monkeypatch):
    Path("broken_tk.py").write_text("raise RuntimeError('cannot find a usable init.tcl')")
    Path("test.dat").write_text("1 2\n3 4\n")
    monkeypatch.setenv("MPLBACKEND", "module://broken_tk")
    done = python("-m", "neat_novelty", "plot", "test.dat")
    assert (done.returncode, done.stderr) == (0, "") and len(list(Path().glob("*.png"))) == 1


@pytest.mark.parametrize(
    ("system", "machine", "newest_numba", "robots"),
    [
        ("darwin", "x86_64", False, False),
        ("darwin", "arm64", True, True),
        ("win32", "ARM64", True, False),
        ("win32", "AMD64", True, True),
        ("linux", "x86_64", True, True),
    ],
)
def test_each_machine_is_asked_only_for_what_it_has_wheels_for(
    system, machine, newest_numba, robots
):
    tomllib = pytest.importorskip("tomllib")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    laptop = {"sys_platform": system, "platform_machine": machine, "python_version": "3.12"}
    every = [
        Requirement(text) for extra in project["optional-dependencies"].values() for text in extra
    ]
    needs = [need for need in every if not need.marker or need.marker.evaluate(laptop)]
    numba = [need.specifier for need in needs if need.name == "numba"]
    assert numba and all("0.62.1" in versions for versions in numba)
    assert all("0.63.0" in versions for versions in numba) == newest_numba
    assert any(need.name == "mujoco-core" for need in needs) == robots
