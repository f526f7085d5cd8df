"""Marking submissions, each in a process and a scratch folder of its own."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from pathlib import Path, PurePath
from threading import Event

from neat_novelty.base.files import MEGABYTE
from neat_novelty.course.downloads import Files
from neat_novelty.course.parts import LEARNER, METHODS, PARTS, SEARCH, XOR, Mark, Part, Wrong
from neat_novelty.course.scheme import Scheme
from neat_novelty.course.scratch import require_room, scratch_folder
from neat_novelty.course.starter import starter_files
from neat_novelty.course.submissions import UNTOUCHED, Submission

_START_UP = 60  # seconds that a process may take before it reaches the student's code
_MOST_RESTARTS = 2  # for one of our files, after which its remaining parts fail too
_MOST_COPIED = 100 * MEGABYTE  # of one student's files, the smallest first
_PACKAGES = Path(__file__).resolve().parents[2]
_WHERE_TO_BEGIN = {
    SEARCH: "Begin here, with step 1 of ASSIGNMENT.md: write __init__, and then check again.",
    XOR: f"This is step 4 of ASSIGNMENT.md. Write it once {SEARCH} passes.",
    LEARNER: "Begin here, with step 1 of ASSIGNMENT.md: write __init__, and then step.",
}


def mark_all(submissions: Sequence[Submission], scheme: Scheme) -> list[list[Mark]]:
    """Return the marks of each submission, using every core."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    stop = Event()
    with ThreadPoolExecutor(cores) as pool:
        try:
            return list(pool.map(lambda one: _Marking(one, scheme, stop).all_marks(), submissions))
        finally:
            stop.set()


class _Marking:
    """The marking of one submission."""

    def __init__(self, submission: Submission, scheme: Scheme, stop: Event) -> None:
        self.submission = submission
        self.scheme = scheme
        self.stop = stop
        self.marks: dict[Part, Mark] = {}

    def all_marks(self) -> list[Mark]:
        due = self.submission.due
        asked = self.scheme.our_parts(due)
        methods = []
        if XOR in due and SEARCH not in due:  # the script needs the class beside it to be tried
            methods = [(SEARCH, method) for method in METHODS if self.scheme.points[method]]
        for file in PARTS.keys() - self.submission.answers.keys():
            self._fail([(file, part) for part in PARTS[file]], self._why_unanswered(file))
        self._mark(methods + asked)
        # The instructor's tests get a folder of their own, without the files that our parts wrote.
        self._mark(self.scheme.tests)
        parts = [part for part in asked + self.scheme.tests if part in self.marks]
        return [self._with_instructors_hint(self.marks[part]) for part in parts]

    def _why_unanswered(self, file: str) -> Wrong:
        remark = self.submission.remarks[file]
        if remark.endswith(UNTOUCHED):
            return Wrong(remark, _WHERE_TO_BEGIN[file])
        return Wrong(remark, f"Hand in your work as one file called {file}, written in Python 3.")

    def _with_instructors_hint(self, mark: Mark) -> Mark:
        if mark.passed:
            return mark
        hint = f"{self.scheme.hints.get(mark.part, '')} {mark.hint}".strip()
        return replace(mark, hint=hint or "Compare your code with the assignment.")

    def _fail(self, parts: Iterable[Part], wrong: Wrong) -> None:
        for part in parts:
            self.marks.setdefault(part, wrong.mark(*part))

    def _mark(self, parts: list[Part]) -> None:
        """A part that hangs or kills its process fails, and a new process takes those after it."""
        restarts: Counter[str] = Counter()
        while not self.stop.is_set():
            left = [part for part in parts if part not in self.marks]
            if not left:
                return
            try:
                lines, hung = self._examine(left)
            except Wrong as wrong:
                self._fail(left, wrong)
                return
            done = [Mark(**line) for line in lines if isinstance(line, dict)]
            self.marks |= {(mark.file, mark.part): mark for mark in done}
            if len(done) == len(left):
                return
            culprit = left[len(done)]
            file = culprit[0]
            restarts[file] += 1
            hopeless = lines[-1] == "loading" or (file in PARTS and restarts[file] > _MOST_RESTARTS)
            lost = [part for part in left if part[0] == file] if hopeless else [culprit]
            self._fail(lost, self._why_stopped(hung))

    def _why_stopped(self, hung: bool) -> Wrong:
        if hung:
            example = f"It was still running after {self.scheme.seconds:g} s."
            return Wrong(example, "Look for a loop or a wait that never ends.")
        return Wrong("It ended Python.", "Run it yourself.")

    def _examine(self, parts: list[Part]) -> tuple[list[object], bool]:
        """Return what an examining process reported, and whether it had to be stopped."""
        with scratch_folder() as folder:
            report = folder / "marks.jsonl"
            try:
                self._prepare(folder, parts)
                report.touch()
                hung = _run(folder, report, self.scheme.seconds, self.stop)
                *lines, _unfinished = report.read_bytes().split(b"\n")
            except OSError as error:
                require_room(folder, error)
                raise _not_run(f"{Path(error.filename or '').name}: {error.strerror}") from None
            require_room(folder)
        if not lines:
            raise _not_run("its process did not start")
        return [json.loads(line) for line in lines], hung

    def _prepare(self, folder: Path, parts: list[Part]) -> None:
        """Write the student's files and the examiner's job into the folder."""
        submission = self.submission
        wanted = [*(file for file, _ in parts), *submission.due, SEARCH]
        answers = {file: submission.answers[file] for file in wanted if file in submission.answers}
        home = _lay_out(submission.files, list(answers.values()), folder / "work")
        failed = [mark.part for mark in self.marks.values() if not mark.passed]
        job = {
            "home": str(home),
            "names": {file: name.name for file, name in answers.items()},
            "remarks": {file: submission.remarks[file] or f"{file} is not due." for file in PARTS},
            "parts": parts,
            # Our method stands in for one that is not asked for, as the instructor may vary it.
            "failed": failed + self.scheme.left_out,
            "tests": str(self.scheme.tests_file),
            "seconds": self.scheme.seconds,
        }
        (folder / "job.json").write_text(json.dumps(job))


def _not_run(why: str) -> Wrong:
    note = f"The work could not be run here ({why})."
    return Wrong(note, "Tell whoever marks it.", note, held=True)


def _lay_out(files: Files, answers: list[PurePath], work: Path) -> Path:
    """Copy the student's files, and return the folder in which their code is to run.

    That is the first answer's. They may have run it from any folder above, so it also gets what
    those hold, and the starter's files that they did not hand in.
    """
    home = answers[0].parent if answers else PurePath()
    (work / home).mkdir(parents=True)
    sizes = {name: path.stat().st_size for name, path in files.items()}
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
