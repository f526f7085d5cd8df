"""The process that runs one submission: `python -m neat_novelty.course.examiner FOLDER`.

FOLDER/job.json lists the parts to check and those that have failed so far. A line is added to
FOLDER/marks.jsonl as each part ends, so whoever waits can tell which part hung or crashed.
"""

import json
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from neat_novelty.course.class_checks import ClassChecks
from neat_novelty.course.learner_checks import LearnerChecks
from neat_novelty.course.parts import LEARNER, SEARCH, XOR, Mark, Wrong
from neat_novelty.course.script_checks import check_main
from neat_novelty.course.trying import OWN_NAMES, trying
from neat_novelty.course.xor_checks import XorChecks

_MOST_BYTES = {"RLIMIT_DATA": 2 << 30, "RLIMIT_FSIZE": 64 << 20}

if sys.platform != "win32":
    import resource


def _limit_resources() -> None:
    if sys.platform != "win32":
        for name, most in _MOST_BYTES.items():
            with suppress(ValueError, OSError):  # the limit is lower already
                resource.setrlimit(getattr(resource, name), (most, most))


def examine(parts: list[list[str]], failed: set[str], tell: Callable[[object], None]) -> None:
    makers: dict[str, Callable[[], object]] = {
        SEARCH: lambda: ClassChecks(failed),
        XOR: lambda: XorChecks(failed),
        LEARNER: LearnerChecks,
    }
    made: dict[str, object] = {}
    for file, part in parts:
        try:
            with trying(f"checking {part}"):
                if file not in made:
                    tell("loading")
                    sys.argv = [file]
                    made[file] = _or_wrong(makers[file])
                    tell("loaded")
                if isinstance(checks := made[file], Wrong):
                    raise checks
                if part == "main":
                    check_main(failed)
                elif isinstance(checks, ClassChecks):
                    checks.check(part)
                else:
                    getattr(checks, re.sub(r"\W", "_", part.lower()))()
            mark = Mark(file, part, True)
        except Wrong as wrong:
            failed.add(part)
            mark = Mark(file, part, False, wrong.example, wrong.hint)
        tell(vars(mark))


def _or_wrong(make: Callable[[], object]) -> object:
    try:
        with trying("loading the file"):
            return make()
    except Wrong as wrong:
        return wrong


def main(folder: Path) -> None:
    job = json.loads((folder / "job.json").read_bytes())
    _limit_resources()
    os.chdir(job["home"])
    OWN_NAMES.update(job["names"])
    sys.path.insert(0, os.getcwd())
    with open(folder / "marks.jsonl", "w", encoding="ascii", buffering=1) as marks:
        examine(job["parts"], set(job["failed"]), lambda x: print(json.dumps(x), file=marks))
    os._exit(0)  # without waiting for any thread that the submission left running


if __name__ == "__main__":
    main(Path(sys.argv[1]))
