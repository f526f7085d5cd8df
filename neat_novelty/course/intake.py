"""Finding the submissions in the paths that `check` is given, and the files that each one owes."""

from collections import Counter
from pathlib import Path

from neat_novelty.base.text import listed
from neat_novelty.course.layout import submissions_in
from neat_novelty.course.parts import ASSIGNMENTS, PARTS
from neat_novelty.course.submissions import Submission, why_missing
from neat_novelty.errors import FileError

EXPECTED = listed(list(PARTS), "or")


def find_submissions(
    paths: list[Path], scratch: Path, assignment: str | None, alone: bool
) -> tuple[list[Submission], list[Path]]:
    """Return each student's submission, and what is nobody's. `alone` expects just one student."""
    everyone: list[Submission] = []
    skipped: list[Path] = []
    for path in dict.fromkeys(paths):
        rows, strays = submissions_in(path, scratch, alone)
        _set_due(rows, ASSIGNMENTS[assignment] if assignment else _usually_handed_in(rows))
        everyone += rows
        skipped += strays
    _set_due(everyone, _usually_handed_in(everyone) or ASSIGNMENTS["lab"])
    if not alone:
        _require_work(everyone, paths[0], assignment)
    return everyone, skipped


def _set_due(rows: list[Submission], files: tuple[str, ...]) -> None:
    for row in rows:
        row.due = row.due or files


def _usually_handed_in(rows: list[Submission]) -> tuple[str, ...]:
    """Return the commonest assignment's files, and another's too if it is over half as common."""
    counts = Counter(due for due in ASSIGNMENTS.values() for row in rows if row.found & {*due})
    return tuple(file for due in counts if 2 * counts[due] > max(counts.values()) for file in due)


def _require_work(everyone: list[Submission], path: Path, assignment: str | None) -> None:
    """Refuse if there is no work, or only ties, as when a class's sections pass for students."""
    working = [row for row in everyone if row.found]
    if not (working or assignment):
        why = why_missing(EXPECTED, everyone[0].files)
        raise FileError(f"{path}: {why} Give such a file, or its folder or zip.")
    if working and all(row.ties for row in working):
        raise FileError(
            f"{working[0].name}: {working[0].ties[0]} If this is one student's, keep one of them. "
            "If not, give a folder with a folder for each student. Give sections as several paths."
        )
