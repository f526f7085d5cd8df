"""Marking submissions, each in a process and a scratch folder of its own."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import accumulate
from pathlib import Path, PurePath
from threading import Event

from neat_novelty.base.files import MEGABYTE
from neat_novelty.course.downloads import Files
from neat_novelty.course.parts import PARTS, SEARCH, XOR, Mark
from neat_novelty.course.starter import starter_files
from neat_novelty.course.submissions import Submission

_START_UP = 60  # seconds that a process may take before it reaches the student's code
_MOST_RESTARTS = 2  # for one file, after which its remaining parts fail too
_MOST_COPIED = 100 * MEGABYTE  # of one student's files, the smallest first
_PACKAGES = Path(__file__).resolve().parents[2]


def mark_all(
    submissions: Sequence[Submission], seconds: float
) -> Generator[list[Mark], None, None]:
    """The marks of each in turn, while the later ones are checked on the other cores."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    stop = Event()
    with ThreadPoolExecutor(cores) as pool:
        try:
            yield from pool.map(lambda one: mark(one, seconds, stop), submissions)
        finally:
            stop.set()


def mark(submission: Submission, seconds: float, stop: Event) -> list[Mark]:
    """A part that hangs or kills its process fails, and a new process takes the parts after it."""
    # noveltyXOR.py alone is run with the class beside it, which must be tried first.
    files = [f for f in PARTS if f in submission.due or (f == SEARCH and XOR in submission.due)]
    parts = [(file, part) for file in files for part in PARTS[file]]
    marks: dict[tuple[str, str], Mark] = {}

    def fail(file: str, names: Iterable[str], example: str, hint: str) -> None:
        for name in names:
            marks.setdefault((file, name), Mark(file, name, False, example, hint))

    for file in PARTS.keys() - submission.answers.keys():
        hint = f"Hand in your work as one file called {file}, written in Python 3."
        fail(file, PARTS[file], submission.remarks[file], hint)
    if SEARCH not in submission.due:
        fail(SEARCH, ["main"], "Not asked for.", "")
    restarts: list[str] = []
    while (left := [part for part in parts if part not in marks]) and not stop.is_set():
        failed = [mark.part for mark in marks.values() if not mark.passed]
        try:
            lines, hung = _examine(submission, left, failed, seconds, stop)
        except OSError as error:
            for file in files:
                fail(file, PARTS[file], f"{error.filename}: {error.strerror}.", "Hand it in again.")
            break
        done = [Mark(**line) for line in lines if isinstance(line, dict)]
        marks |= {(mark.file, mark.part): mark for mark in done}
        if len(done) < len(left):
            file, part = left[len(done)]
            restarts.append(file)
            whole = lines[-1:] in ([], ["loading"]) or restarts.count(file) > _MOST_RESTARTS
            example = f"It was still running after {seconds:g} s." if hung else "It ended Python."
            hint = "Look for a loop or a wait that never ends." if hung else "Run it yourself."
            fail(file, PARTS[file] if whole else [part], example, hint)
    return [marks[part] for part in parts if part in marks and part[0] in submission.due]


def _examine(
    submission: Submission,
    parts: Sequence[tuple[str, str]],
    failed: Sequence[str],
    seconds: float,
    stop: Event,
) -> tuple[list[object], bool]:
    """What an examining process reported, and whether it had to be stopped."""
    with tempfile.TemporaryDirectory(prefix="check-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        answers = {file: submission.answers[file] for file, _ in parts}
        answers |= {file: name for file, name in submission.answers.items() if file == SEARCH}
        home = _lay_out(submission.files, list(answers.values()), folder / "work")
        names = {file: name.name for file, name in answers.items()}
        job = {"home": str(home), "names": names, "parts": parts, "failed": failed}
        (folder / "job.json").write_text(json.dumps(job))
        report = folder / "marks.jsonl"
        report.touch()
        hung = _run(folder, report, seconds, stop)
        *lines, _unfinished = report.read_bytes().split(b"\n")
        return [json.loads(line) for line in lines], hung


def _lay_out(files: Files, answers: list[PurePath], work: Path) -> Path:
    """Copy the student's files, and return the folder in which their code is to run.

    That is the first answer's. They may have run it from any folder above, so it also gets what
    those hold, and the starter's files that they did not hand in.
    """
    home, sizes = answers[0].parent, {name: path.stat().st_size for name, path in files.items()}
    names = sorted(files, key=sizes.__getitem__)
    totals = accumulate(sizes[name] for name in names)
    names = [name for name, total in zip(names, totals) if total <= _MOST_COPIED]
    copies = {name: name for name in names}
    for above in sorted({above for answer in answers for above in answer.parents}):
        copies |= {home / n.relative_to(above): n for n in names if above in n.parents}
    copies |= {home / answer.name: answer for answer in answers}
    for copy, name in copies.items():
        with suppress(FileExistsError, IsADirectoryError):  # a file and a folder share a name
            (work / copy).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(files[name], work / copy)
    for file, text in starter_files().items():
        if file not in PARTS and not (work / home / file).exists():
            (work / home / file).write_text(text, encoding="utf-8")
    return work / home


def _run(folder: Path, report: Path, seconds: float, stop: Event) -> bool:
    """Run the process for as long as its report keeps growing. Returns whether it hung."""
    settings = {"PYTHONPATH": str(_PACKAGES), "MPLBACKEND": "Agg", "OPENBLAS_NUM_THREADS": "1"}
    process = subprocess.Popen(
        [sys.executable, "-m", "neat_novelty.course.examiner", folder],
        cwd=folder,
        env=os.environ | settings,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        size, deadline = 0, time.monotonic() + _START_UP
        while time.monotonic() < deadline and not stop.wait(0.02):
            if process.poll() is not None:
                return False
            if size < (size := report.stat().st_size):
                deadline = time.monotonic() + seconds
        return True
    finally:
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)  # with whatever it started
        process.kill()
        process.wait()
