"""Trouble on the marker's machine costs no student a mark, and leaves nothing running."""

import errno
import os
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.course.classes import RIGHT, write, zipped


def full(*_given, **_named):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize(
    "step", ["shutil.copyfile", "zipfile.ZipFile.extractall", "tempfile.mkdtemp"]
)
def test_a_full_disk_stops_the_marking(cli, monkeypatch, step):
    write("class", {"ada.zip": zipped(RIGHT), "bo.zip": zipped(RIGHT)})
    monkeypatch.setattr(step, full)
    status, output, error = cli("check", "class", "--csv", "marks.csv", "--json")
    assert (status, output) == (2, "") and "No space left" in error
    assert not Path("marks.csv").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on a file's size")
def test_so_does_a_disk_that_fills_while_the_work_runs(python):
    write("ada", RIGHT)
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9_000, 9_000))"
    script = f"{limit}; from neat_novelty.cli import main; raise SystemExit(main())"
    process = python("-B", "-c", script, "check", "ada", "--csv", "marks.csv")
    assert (process.returncode, process.stdout) == (2, "") and "TMPDIR" in process.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe")
def test_an_endless_loop_ends_though_check_was_killed(tmp_path):
    os.mkfifo("alive")  # which reaches its end when the process that writes to it has gone
    loop = f"pipe = open({str(tmp_path / 'alive')!r}, 'w')\nsum(iter(int, 1))"
    command = [sys.executable, "-m", "neat_novelty", "check", write("ada", {"learner.py": loop})]
    scratch = os.environ | {"TMPDIR": str(tmp_path)}
    with (
        subprocess.Popen([*command, "--timeout", "2"], env=scratch) as check,
        open("alive") as pipe,
    ):
        check.send_signal(signal.SIGKILL)
        start = time.monotonic()
        assert select.select([pipe], [], [], 30)[0] and time.monotonic() - start > 1
