"""The process that runs one submission: `python -m neat_novelty.course.examiner FOLDER`.

FOLDER/job.json lists the parts to check and those that have failed so far. A line is added to
FOLDER/marks.jsonl as each part ends, so whoever waits can tell which part hung or crashed.
"""

import faulthandler
import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from neat_novelty.base.files import MEGABYTE, Data
from neat_novelty.course.class_checks import ClassChecks
from neat_novelty.course.demo_checks import check_main
from neat_novelty.course.instructor_checks import InstructorChecks
from neat_novelty.course.learner_checks import LearnerChecks
from neat_novelty.course.rubric import LEARNER_FILE, SEARCH_FILE, XOR_FILE, Mark, PartFailed
from neat_novelty.course.student_code import FAILED_PARTS, STUDENT_FILENAMES, catch_student_errors
from neat_novelty.course.xor_checks import XorChecks

if sys.platform != "win32":
    import resource

_GRACE_SECONDS = 2  # this long after a part's timeout, the process ends itself
_STDERR = 2  # the file descriptor


def _limit_resources() -> None:
    """Limit this process's memory and the size of its files, where the system allows that."""
    if sys.platform != "win32":
        limits = {resource.RLIMIT_DATA: 2_048 * MEGABYTE, resource.RLIMIT_FSIZE: 64 * MEGABYTE}
        for kind, limit in limits.items():
            with suppress(ValueError, OSError):  # the limit is lower already
                resource.setrlimit(kind, (limit, limit))  # both the soft and the hard limit


def examine(job: Data) -> Iterator[str | Data]:
    """Check the job's parts in turn, and yield each part's mark as a dict.

    The words "loading" and "loaded" are yielded before and after each file is loaded.
    """
    checks_by_file = {}
    for file, part in job["parts"]:
        if file not in checks_by_file:
            yield "loading"
            sys.argv = [file]
            checks_by_file[file] = _load_checks(file, job)
            yield "loaded"
        try:
            with catch_student_errors(f"checking {part}"):
                _check_part(checks_by_file[file], part)
            mark = Mark(file, part, passed=True)
        except PartFailed as failure:
            FAILED_PARTS.add(part)
            mark = failure.to_mark(file, part)
        yield asdict(mark)


def _load_checks(file: str, job: Data) -> object:
    """Return the checks of this file's parts, or the failure that kept the file from loading."""
    try:
        with catch_student_errors("loading the file"):
            if file == SEARCH_FILE:
                return ClassChecks()
            if file == XOR_FILE:
                return XorChecks()
            if file == LEARNER_FILE:
                return LearnerChecks()
            return InstructorChecks(Path(job["tests_file"]), job["remarks"])
    except PartFailed as failure:
        return failure


def _check_part(checks: object, part: str) -> None:
    """Run one part's check, which raises PartFailed if the part is wrong."""
    if isinstance(checks, PartFailed):  # the file did not load
        raise checks
    if part == "main":
        check_main()
    elif isinstance(checks, ClassChecks | InstructorChecks):
        checks.check(part)
    else:
        # The part "best value" is checked by the method check_best_value, and so on.
        method_name = "check_" + re.sub(r"\W", "_", part.lower())
        getattr(checks, method_name)()


def main(folder: Path) -> None:
    """Do the job that is described in the folder, and write the marks there."""
    job = json.loads((folder / "job.json").read_bytes())
    _limit_resources()
    os.chdir(job["working_folder"])
    STUDENT_FILENAMES.update(job["student_filenames"])
    FAILED_PARTS.update(job["failed_parts"])
    sys.path.insert(0, os.getcwd())
    with open(folder / "marks.jsonl", "w", encoding="ascii") as marks_file:
        for message in examine(job):
            print(json.dumps(message), file=marks_file, flush=True)
            # Restart a timer that ends this process if the student's code hangs. The `check`
            # command usually ends the process first, but that command may have been killed.
            faulthandler.dump_traceback_later(
                job["timeout"] + _GRACE_SECONDS, file=_STDERR, exit=True
            )
    os._exit(0)  # unlike sys.exit, this does not wait for threads that the student's code started


if __name__ == "__main__":
    main(Path(sys.argv[1]))
