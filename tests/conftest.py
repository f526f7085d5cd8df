import json
import os
import shutil
import signal
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

from neat_novelty.base.extras import has_extra, require_extra
from neat_novelty.base.jit import NOTICE
from neat_novelty.cli import main

ROOT = Path(__file__).parent.parent

os.environ["MPLBACKEND"] = "Agg"  # Windows and macOS always have a display to open windows on
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and so would every process that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)
NOTICE.said = True  # or whichever test first compiles would find it on standard error


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    """Every test, and each process that it starts, works in its own folder with no display."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))  # a task's file adds its folder
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)


@pytest.fixture(autouse=True)
def skipping_robots(monkeypatch):
    """Where MuJoCo cannot be installed, a test is skipped as soon as it loads a robot."""

    def require(extra, what):
        if extra == "robots" and not has_extra(extra):
            pytest.skip("needs MuJoCo")
        require_extra(extra, what)

    if not has_extra("robots"):
        monkeypatch.setattr("neat_novelty.tasks.require_extra", require)


@pytest.fixture
def cli(capsys):
    """cli("run", "xor") runs a command in this process, and returns (status, stdout, stderr)."""

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return (status, *capsys.readouterr())

    return run


@pytest.fixture
def refused(cli):
    """refused("run", "xr") checks for status 2 and one line, and returns that line."""

    def run(*arguments):
        status, _, error = cli(*arguments)
        assert status == 2
        assert len(error.splitlines()) == 1, error
        return error

    return run


@pytest.fixture
def python():
    """python("-m", "neat_novelty", ...) runs a new interpreter, and returns the process."""

    def run(*arguments):
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=300)

    return run


@pytest.fixture
def never_novel():
    """The text of a noveltySearch.py whose runs cannot be mistaken for ours."""
    return (
        "class NoveltySearch:\n"
        "    def __init__(self, k, limit, threshold): pass\n"
        "    def addToArchive(self, point): return 0.0\n"
    )


class Screen:
    """Real clicks and keys, for a window that writes what it shows in screen.json."""

    def when(self, condition):
        shown, deadline = None, time.monotonic() + 90
        while time.monotonic() < deadline:
            if Path("screen.json").exists():
                shown = json.loads(Path("screen.json").read_text())
                if condition(shown):
                    return shown
            time.sleep(0.05)
        pytest.fail(f"the window never got there: {shown}")

    def click(self, point):
        self._xdotool("mousemove", *point, "click", 1)

    def key(self, name):
        self._xdotool("key", name)

    def _xdotool(self, *arguments):
        subprocess.run(["xdotool", *map(str, arguments)], check=True, timeout=60)


@pytest.fixture
def screen(monkeypatch):
    """A virtual display, on which the processes that a test starts open their windows."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool") and find_spec("_tkinter")):
        pytest.skip("needs Xvfb, xdotool and Tk")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            monkeypatch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
            monkeypatch.setenv("MPLBACKEND", "TkAgg")
            yield Screen()
        finally:
            server.terminate()


@pytest.fixture
def public_data():
    """The folder of public maze and trail files, which is not part of the project."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data files are not beside this clone")
    return folder
