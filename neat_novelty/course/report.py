"""Marks as a page for a student, as a table for a class, and as rows for a grade book."""

from collections.abc import Sequence
from itertools import groupby

from neat_novelty.base.files import Data
from neat_novelty.base.tables import as_text
from neat_novelty.course.copying import flags
from neat_novelty.course.parts import PARTS, PYTHON_2, Mark
from neat_novelty.course.points import Points
from neat_novelty.course.submissions import Submission

_LONGEST = 400  # characters of an example


def printable(text: object) -> str:
    """Text from a submission must not steer the terminal."""
    return "".join(c if c.isprintable() else " " for c in str(text)[:_LONGEST])


class Marked:
    """One student's row."""

    def __init__(self, submission: Submission, marks: Sequence[Mark], worth: Points) -> None:
        self.who, self.marks, self.worth = submission, marks, worth
        self.passed = sum(mark.passed for mark in marks)
        self.points = round(sum(self._earned(mark) for mark in marks), 2)
        self.most = round(sum(worth[mark.part] for mark in marks), 2)
        self.flags = flags(submission)
        self.notes = submission.notes + [PYTHON_2] * any(mark.hint == PYTHON_2 for mark in marks)

    def _earned(self, mark: Mark) -> float:
        return self.worth[mark.part] if mark.passed else 0

    def page(self) -> str:
        """What the student is told. Flags are for the instructor to look into, so it has none."""
        lines = [*map(printable, self.notes), ""] if self.notes else []
        for file, group in groupby(self.marks, lambda mark: mark.file):
            lines.append(file)
            said = None
            for mark in group:
                again = (mark.example, mark.hint) == said and not mark.passed
                points = f"{self._earned(mark):4g} of {self.worth[mark.part]:g}"
                verdict = (
                    f"  {'pass' if mark.passed else 'FAIL'}  {mark.part}{', likewise' * again}"
                )
                lines.append(f"{verdict:36}{points}")
                if not (mark.passed or again):
                    lines += [f"        {printable(mark.example)}", f"        Hint: {mark.hint}"]
                said = mark.example, mark.hint
        total = f"Parts passed: {self.passed} of {len(self.marks)}."
        return "\n".join([*lines, "", f"{total} Points: {self.points:g} of {self.most:g}."])

    def failures(self) -> str:
        names = []
        for file, group in groupby(self.marks, lambda mark: mark.file):
            parts = [mark.part for mark in group if not mark.passed]
            names += [f"all of {file}"] if parts == list(PARTS[file]) else parts
        return ", ".join(names)

    def record(self) -> Data:
        return self._totals() | self._columns() | {"parts": [vars(mark) for mark in self.marks]}

    def grade_book_row(self) -> Data:
        """The parts stay next to `total`, for a spreadsheet that finds them by their place."""
        parts = {f"{mark.file}: {mark.part}": int(mark.passed) for mark in self.marks}
        texts = {"flags": " ".join(self.flags), "notes": " ".join(self.notes)}
        return self._totals() | parts | self._columns() | texts

    def _totals(self) -> Data:
        return {"submission": self.who.name, "passed": self.passed, "total": len(self.marks)}

    def _columns(self) -> Data:
        who = {"student": self.who.student, "id": self.who.id}
        points = {"points": self.points, "max_points": self.most}
        return who | points | {"flags": self.flags, "notes": self.notes}

    def for_gradescope(self) -> Data:
        """Its results.json. A student never sees `extra_data`."""
        tests = [
            {
                "name": f"{mark.file}: {mark.part}",
                "score": self._earned(mark),
                "max_score": self.worth[mark.part],
                "status": "passed" if mark.passed else "failed",
                "output": "" if mark.passed else f"{printable(mark.example)}\nHint: {mark.hint}",
            }
            for mark in self.marks
        ]
        output = {"output": "\n".join(self.notes), "output_format": "text"}
        tested = {"tests": tests, "test_output_format": "text"}
        return {"score": self.points} | output | tested | {"extra_data": {"flags": self.flags}}


def table(everyone: Sequence[Marked]) -> str:
    rows = [["student", "id", "points", "passed"]]
    for row in everyone:
        scores = f"{row.points:g} of {row.most:g}", f"{row.passed} of {len(row.marks)}"
        rows.append([printable(row.who.student), printable(row.who.id), *scores])
    heading, *aligned = as_text(rows).splitlines()
    lines = [f"{heading}  failed"]
    for line, row in zip(aligned, everyone):
        lines.append(f"{line}  {row.failures()}".rstrip())
        lines += [f"    {printable(note)}" for note in row.notes]
        lines += [f"    FLAG: {printable(flag)}" for flag in row.flags]
    return "\n".join(lines)
