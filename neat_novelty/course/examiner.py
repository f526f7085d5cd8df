"""The process that runs one submission: `python -m neat_novelty.course.examiner FOLDER`.

FOLDER/job.json lists the parts to check and those that have failed so far. A line is added to
FOLDER/marks.jsonl as each part ends, so whoever waits can tell which part hung or crashed.
"""

import faulthandler
import json
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from neat_novelty.base.files import Data
from neat_novelty.course.class_checks import ClassChecks
from neat_novelty.course.instructor_checks import InstructorChecks
from neat_novelty.course.learner_checks import LearnerChecks
from neat_novelty.course.parts import LEARNER, SEARCH, XOR, Mark, Wrong
from neat_novelty.course.script_checks import check_main
from neat_novelty.course.student_code import OWN_NAMES, trying
from neat_novelty.course.xor_checks import XorChecks

_MOST_BYTES = {"RLIMIT_DATA": 2 << 30, "RLIMIT_FSIZE": 64 << 20}
_GRACE = 2  # seconds past a part's time, in which `check` would have stopped this process

if sys.platform != "win32":
    import resource


def _limit_resources() -> None:
    if sys.platform != "win32":
        for name, most in _MOST_BYTES.items():
            with suppress(ValueError, OSError):  # the limit is lower already
                resource.setrlimit(getattr(resource, name), (most, most))


def examine(job: Data, tell: Callable[[object], None]) -> None:
    """Check each of the job's parts in turn, and tell its mark."""
    failed = set(job["failed"])
    made: dict[str, object] = {}
    for file, part in job["parts"]:
        if file not in made:
            tell("loading")
            sys.argv = [file]
            made[file] = _checks_of(file, job, failed)
            tell("loaded")
        try:
            with trying(f"checking {part}"):
                _check(made[file], part, failed)
            mark = Mark(file, part, True)
        except Wrong as wrong:
            failed.add(part)
            mark = wrong.mark(file, part)
        tell(vars(mark))


def _checks_of(file: str, job: Data, failed: set[str]) -> object:
    """Return the checks of this file's parts, or the failure that they all share."""
    try:
        with trying("loading the file"):
            if file == SEARCH:
                return ClassChecks(failed)
            if file == XOR:
                return XorChecks(failed)
            if file == LEARNER:
                return LearnerChecks()
            return InstructorChecks(Path(job["tests"]), job["remarks"])
    except Wrong as wrong:
        return wrong


def _check(checks: object, part: str, failed: set[str]) -> None:
    if isinstance(checks, Wrong):
        raise checks
    if part == "main":
        check_main(failed)
    elif isinstance(checks, ClassChecks | InstructorChecks):
        checks.check(part)
    else:
        getattr(checks, re.sub(r"\W", "_", part.lower()))()


def main(folder: Path) -> None:
    job = json.loads((folder / "job.json").read_bytes())
    _limit_resources()
    os.chdir(job["home"])
    OWN_NAMES.update(job["names"])
    sys.path.insert(0, os.getcwd())
    with open(folder / "marks.jsonl", "w", encoding="ascii", buffering=1) as marks:

        def tell(line: object) -> None:
            print(json.dumps(line), file=marks)
            # This ends an endless loop even if `check` itself has been killed.
            faulthandler.dump_traceback_later(job["seconds"] + _GRACE, file=2, exit=True)

        examine(job, tell)
    os._exit(0)  # without waiting for any thread that the submission left running


if __name__ == "__main__":
    main(Path(sys.argv[1]))
