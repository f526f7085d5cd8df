"""Marking submissions, each in a scratch folder and an `examiner` process of its own."""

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
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from threading import Event

from neat_novelty.base.files import MEGABYTE
from neat_novelty.base.shell import usable_cores
from neat_novelty.course.answer_files import UNTOUCHED
from neat_novelty.course.downloads import TOP, Files
from neat_novelty.course.marking_scheme import Scheme
from neat_novelty.course.rubric import (
    LEARNER_FILE,
    METHOD_POINTS,
    RUBRIC,
    SEARCH_FILE,
    XOR_FILE,
    Mark,
    Part,
    PartFailed,
)
from neat_novelty.course.scratch_folders import require_disk_space, scratch_folder
from neat_novelty.course.starter import starter_files
from neat_novelty.course.submissions import Submission

_START_UP_SECONDS = 60  # a process may take this long to reach the student's code
_POLL_SECONDS = 0.02
_MAX_RESTARTS = 2  # if a rubric's file stops more processes than this, its remaining parts fail
_MAX_COPIED_BYTES = 100 * MEGABYTE  # of one student's files
_EXAMINER_VARIABLES = {
    "PYTHONPATH": str(Path(__file__).resolve().parents[2]),  # the folder that holds neat_novelty
    "MPLBACKEND": "Agg",
    "OPENBLAS_NUM_THREADS": "1",
}
_WHERE_TO_BEGIN = {
    SEARCH_FILE: "Begin here, with step 1 of ASSIGNMENT.md: write __init__, and then check again.",
    XOR_FILE: f"This is step 4 of ASSIGNMENT.md. Write it once {SEARCH_FILE} passes.",
    LEARNER_FILE: "Begin here, with step 1 of ASSIGNMENT.md: write __init__, and then step.",
}


def mark_all(submissions: Sequence[Submission], scheme: Scheme) -> list[list[Mark]]:
    """Return the marks of each submission, using every core."""
    stop = Event()
    markers = [_Marker(submission, scheme, stop) for submission in submissions]
    with ThreadPoolExecutor(usable_cores()) as pool:
        try:
            return list(pool.map(_Marker.mark_submission, markers))
        finally:
            stop.set()  # after an error or Ctrl-C, the other threads give up


@dataclass
class _Marker:
    """A _Marker collects the marks of one submission."""

    submission: Submission
    scheme: Scheme
    stop: Event  # set when the whole marking is given up
    marks: dict[Part, Mark] = field(default_factory=dict)

    def mark_submission(self) -> list[Mark]:
        """Return a mark for each part that is due, and then for each of the instructor's tests."""
        for file in RUBRIC.keys() - self.submission.answers.keys():
            self._fail(self.scheme.rubric_parts([file]), self._explain_missing_answer(file))
        rubric_parts = self.scheme.rubric_parts(self.submission.due)
        self._mark_parts(self._prerequisite_parts() + rubric_parts)
        # The instructor's tests get a new folder, without the files that the rubric's parts wrote.
        self._mark_parts(self.scheme.instructor_tests)

        parts = rubric_parts + self.scheme.instructor_tests
        # Every part has a mark, unless the marking was stopped.
        return [self._add_instructor_hint(self.marks[part]) for part in parts if part in self.marks]

    def _prerequisite_parts(self) -> list[Part]:
        """Return the parts that earn no marks here, but must be checked before the due parts."""
        due = self.submission.due
        # The checks of noveltyXOR.py need to know whether the student's NoveltySearch works.
        if XOR_FILE in due and SEARCH_FILE not in due:
            return [Part(SEARCH_FILE, name) for name in METHOD_POINTS if self.scheme.points[name]]
        return []

    def _explain_missing_answer(self, file: str) -> PartFailed:
        remark = self.submission.remarks[file]
        if remark.endswith(UNTOUCHED):  # the student handed in the starter file unchanged
            return PartFailed(remark, _WHERE_TO_BEGIN[file])
        return PartFailed(
            remark, f"Hand in your work as one file called {file}, written in Python 3."
        )

    def _add_instructor_hint(self, mark: Mark) -> Mark:
        """Return the mark, with a failed test's docstring at the start of its hint."""
        if mark.passed:
            return mark
        docstring = self.scheme.test_hints.get(mark.part, "")
        hint = f"{docstring} {mark.hint}".strip()
        return replace(mark, hint=hint or "Compare your code with the assignment.")

    def _fail(self, parts: Iterable[Part], failure: PartFailed) -> None:
        """Fail each of the parts that has no mark yet."""
        for part in parts:
            self.marks.setdefault(part, failure.to_mark(*part))

    def _mark_parts(self, parts: list[Part]) -> None:
        """Mark the parts in a process. If a part hangs or kills it, fail that part and restart."""
        restarts: Counter[str] = Counter()  # by file
        while not self.stop.is_set():
            unmarked = [part for part in parts if part not in self.marks]
            if not unmarked:
                return
            try:
                messages, hung = self._examine(unmarked)
            except PartFailed as failure:
                self._fail(unmarked, failure)
                return
            # A message is either a mark's fields, or one of the words "loading" and "loaded".
            new_marks = [Mark(**message) for message in messages if isinstance(message, dict)]
            self.marks.update(zip(unmarked, new_marks))  # the examiner takes the parts in order
            if len(new_marks) == len(unmarked):
                return

            culprit = unmarked[len(new_marks)]  # the first part that got no mark
            restarts[culprit.file] += 1
            stopped_while_loading = messages[-1] == "loading"
            stops_too_often = culprit.file in RUBRIC and restarts[culprit.file] > _MAX_RESTARTS
            lost_parts = [culprit]
            if stopped_while_loading or stops_too_often:
                lost_parts = [part for part in unmarked if part.file == culprit.file]
            self._fail(lost_parts, self._explain_stop(hung))

    def _explain_stop(self, hung: bool) -> PartFailed:
        """Return the failure of a part whose process hung, or else ended early."""
        if hung:
            return PartFailed(
                f"It was still running after {self.scheme.timeout:g} s.",
                "Look for a loop or a wait that never ends.",
            )
        return PartFailed("It ended Python.", "Run it yourself.")

    def _examine(self, parts: list[Part]) -> tuple[list[object], bool]:
        """Run an examiner on the parts. Return its messages, and whether it hung."""
        with scratch_folder() as folder:
            marks_file = folder / "marks.jsonl"
            try:
                self._write_job(folder, parts)
                marks_file.touch()
                hung = self._run_examiner(folder, marks_file)
                *lines, _unfinished_line = marks_file.read_bytes().split(b"\n")
            except OSError as error:
                require_disk_space(folder, error)
                filename = Path(error.filename or "").name
                raise _explain_not_run(f"{filename}: {error.strerror}") from None
            require_disk_space(folder)
        if not lines:
            raise _explain_not_run("its process did not start")
        return [json.loads(line) for line in lines], hung

    def _write_job(self, folder: Path, parts: list[Part]) -> None:
        """Write the student's files and the examiner's job into the folder."""
        submission = self.submission
        # SEARCH_FILE is needed even if it is not due, because noveltyXOR.py imports it.
        needed = [part.file for part in parts] + [*submission.due, SEARCH_FILE]
        answers = {file: submission.answers[file] for file in needed if file in submission.answers}
        working_folder = _copy_work(submission.files, list(answers.values()), folder / "work")
        failed_parts = [mark.part for mark in self.marks.values() if not mark.passed]
        job = {
            "working_folder": str(working_folder),
            "student_filenames": {file: answer.name for file, answer in answers.items()},
            "remarks": {file: submission.remarks[file] or f"{file} is not due." for file in RUBRIC},
            "parts": parts,
            # The examiner replaces each failed method with ours. A method that is worth 0 points
            # is replaced too, because the instructor may have asked for it to work differently.
            "failed_parts": failed_parts + self.scheme.unchecked_parts,
            "tests_file": str(self.scheme.tests_file),
            "timeout": self.scheme.timeout,
        }
        (folder / "job.json").write_text(json.dumps(job))

    def _run_examiner(self, folder: Path, marks_file: Path) -> bool:
        """Run an examiner while its file of marks keeps growing. Return whether it hung."""
        process = subprocess.Popen(
            [sys.executable, "-m", "neat_novelty.course.examiner", folder],
            cwd=folder,
            env=os.environ | _EXAMINER_VARIABLES,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            last_size = 0
            deadline = time.monotonic() + _START_UP_SECONDS
            while time.monotonic() < deadline and not self.stop.wait(_POLL_SECONDS):
                if process.poll() is not None:  # the process has ended
                    return False
                size = marks_file.stat().st_size
                if size > last_size:  # a new message has come, so the time limit starts again
                    deadline = time.monotonic() + self.scheme.timeout
                last_size = size
            return True
        finally:
            if sys.platform != "win32":
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)  # also kills any processes it started
            process.kill()
            process.wait()


def _explain_not_run(cause: str) -> PartFailed:
    """Return a failure that is not the student's fault. It is held for a person to look at."""
    note = f"The work could not be run here ({cause})."
    return PartFailed(note, "Tell whoever marks it.", note, held=True)


def _copy_work(files: Files, answers: list[PurePath], destination: Path) -> Path:
    """Copy the student's files, and return the folder in which their code is to run.

    That is the first answer's folder. It also gets the starter's files that were not handed in.
    """
    answer_folder = answers[0].parent if answers else TOP
    working_folder = destination / answer_folder
    working_folder.mkdir(parents=True)
    for new_name, name in _plan_copies(files, answers, answer_folder).items():
        copy = destination / new_name
        with suppress(FileExistsError, IsADirectoryError):  # a file and a folder share a name
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(files[name], copy)
    for file, text in starter_files().items():
        if file not in RUBRIC and not (working_folder / file).exists():
            (working_folder / file).write_text(text, encoding="utf-8")
    return working_folder


def _plan_copies(
    files: Files, answers: list[PurePath], answer_folder: PurePath
) -> dict[PurePath, PurePath]:
    """Return a dict from the name of each copy to the name of the student's file to copy there."""
    names = _select_smallest(files)
    copies = {name: name for name in names}
    # The student may have run their code from any folder above an answer, so the answer's folder
    # also gets what those folders hold. With the answer src/a.py, data.txt is also src/data.txt.
    outer_folders = {folder for answer in answers for folder in answer.parents}
    for folder in sorted(outer_folders):
        for name in names:
            if folder in name.parents:
                copies[answer_folder / name.relative_to(folder)] = name
    for answer in answers:
        copies[answer_folder / answer.name] = answer
    return copies


def _select_smallest(files: Files) -> list[PurePath]:
    """Return the names of as many files as may be copied, the smallest first."""
    sizes = {name: path.stat().st_size for name, path in files.items()}
    names = sorted(files, key=lambda name: sizes[name])
    total = sum(sizes.values())
    while total > _MAX_COPIED_BYTES:
        total -= sizes[names.pop()]  # leave out the largest file that remains
    return names
