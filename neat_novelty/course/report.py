"""Marks as text for a student, as a table for a class, and as rows for a grade book."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from neat_novelty.base.files import Data
from neat_novelty.base.tables import as_text
from neat_novelty.course.parts import PARTS, Mark

_LONGEST = 400  # characters of an example


def _printable(text: str) -> str:
    """Text from a submission must not steer the terminal."""
    return "".join(c if c.isprintable() else " " for c in text[:_LONGEST])


def score(marks: Sequence[Mark]) -> str:
    return f"{sum(mark.passed for mark in marks)} of {len(marks)}"


def feedback(marks: Sequence[Mark]) -> str:
    lines = []
    for file, group in groupby(marks, lambda mark: mark.file):
        lines.append(file)
        said = None
        for mark in group:
            again = (mark.example, mark.hint) == said and not mark.passed
            lines.append(
                f"  {'pass' if mark.passed else 'FAIL'}  {mark.part}{', likewise' * again}"
            )
            if not (mark.passed or again):
                lines += [f"        {_printable(mark.example)}", f"        Hint: {mark.hint}"]
            said = mark.example, mark.hint
    return "\n".join([*lines, "", f"Parts passed: {score(marks)}."])


def table(everyone: Mapping[str, Sequence[Mark]]) -> str:
    rows = [["submission", "passed"], *([_printable(n), score(m)] for n, m in everyone.items())]
    failures = ["failed", *map(_failures, everyone.values())]
    lines = [f"{line}  {text}".rstrip() for line, text in zip(as_text(rows).splitlines(), failures)]
    return "\n".join([*lines, "", "Check one submission alone to see its examples and hints."])


def _failures(marks: Sequence[Mark]) -> str:
    names = []
    for file, group in groupby(marks, lambda mark: mark.file):
        parts = [mark.part for mark in group if not mark.passed]
        names += [f"all of {file}"] if tuple(parts) == PARTS.get(file) else parts
    return ", ".join(names) if marks[0].file else "no file to check"


def _totals(name: str, marks: Sequence[Mark]) -> Data:
    return {"submission": name, "passed": sum(mark.passed for mark in marks), "total": len(marks)}


def record(name: str, marks: Sequence[Mark]) -> Data:
    return _totals(name, marks) | {"parts": [vars(mark) for mark in marks]}


def grade_book_row(name: str, marks: Sequence[Mark]) -> Data:
    parts = {f"{mark.file}: {mark.part}": int(mark.passed) for mark in marks if mark.file}
    return _totals(name, marks) | parts
