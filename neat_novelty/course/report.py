"""Marks as a page for a student, as a table for a class, and as rows for a file."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from neat_novelty.base.files import Data
from neat_novelty.base.tables import as_text
from neat_novelty.course.copying import flags
from neat_novelty.course.parts import Mark
from neat_novelty.course.points import Points
from neat_novelty.course.submissions import Submission

_LONGEST = 400  # characters of an example
_LONGEST_HINT = 2_000
_OF_A_PART = ("file", "part", "passed", "example", "hint")


def printable(text: object, longest: int = _LONGEST) -> str:
    """Text from a submission must not steer the terminal."""
    return "".join(c if c.isprintable() else " " for c in str(text)[:longest])


def _each_once(sentences: Iterable[str]) -> list[str]:
    return [sentence for sentence in dict.fromkeys(sentences) if sentence]


class Marked:
    """One student's row. `held` has the reasons why a person must give the mark."""

    def __init__(
        self, submission: Submission, marks: Sequence[Mark], worth: Points, flagging: bool
    ) -> None:
        self.who = submission
        self.marks = marks
        self.worth = worth
        self.passed = sum(mark.passed for mark in marks)
        self.points = round(sum(self._earned(mark) for mark in marks), 2)
        self.most = round(sum(worth[mark.part] for mark in marks), 2)
        self.flags = flags(submission) if flagging else []
        self.held = _each_once([*submission.ties, *(mark.note for mark in marks if mark.held)])
        asked = [file for file in submission.due if any(mark.file == file for mark in marks)]
        notes = submission.notes(asked or submission.due)
        self.notes = _each_once([*notes, *self.held, *(mark.note for mark in marks)])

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
                    lines += [f"        {line}" for line in _explanation(mark)]
                said = mark.example, mark.hint
        total = f"Parts passed: {self.passed} of {len(self.marks)}."
        total += f" Points: {self.points:g} of {self.most:g}."
        if self.held:
            total += " This mark is held for a person to look at."
        return "\n".join([*lines, "", total])

    def failures(self) -> str:
        names = []
        for file, group in groupby(self.marks, lambda mark: mark.file):
            marks = list(group)
            parts = [mark.part for mark in marks if not mark.passed]
            names += [f"all of {file}"] if len(parts) == len(marks) > 1 else parts
        return ", ".join(names)

    def record(self) -> Data:
        parts = [{name: getattr(mark, name) for name in _OF_A_PART} for mark in self.marks]
        return self._totals() | self._columns() | {"held": bool(self.held), "parts": parts}

    def csv_row(self) -> Data:
        """The parts stay next to `total`, for a spreadsheet that finds them by their place."""
        parts = {f"{mark.file}: {mark.part}": int(mark.passed) for mark in self.marks}
        texts = {"flags": " ".join(self.flags), "notes": " ".join(self.notes)}
        row = self._totals() | parts | self._columns() | texts
        if self.held:  # or whoever copies the column would give a mark that may be wrong
            row["points"] = ""
        return row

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
                "output": "" if mark.passed else "\n".join(_explanation(mark)),
            }
            for mark in self.marks
        ]
        output = {"output": "\n".join(self.notes), "output_format": "text"}
        tested = {"tests": tests, "test_output_format": "text"}
        return {"score": self.points} | output | tested | {"extra_data": {"flags": self.flags}}


def _explanation(mark: Mark) -> list[str]:
    return [printable(mark.example), f"Hint: {printable(mark.hint, _LONGEST_HINT)}"]


def table(everyone: Sequence[Marked]) -> str:
    rows = [["student", "id", "points", "passed"]]
    for row in everyone:
        points = f"{row.points:g} of {row.most:g}"
        if row.held:
            points = f"held at {points}"
        passed = f"{row.passed} of {len(row.marks)}"
        rows.append([printable(row.who.student), printable(row.who.id), points, passed])
    heading, *aligned = as_text(rows).splitlines()
    lines = [f"{heading}  failed"]
    for line, row in zip(aligned, everyone):
        lines.append(f"{line}  {row.failures()}".rstrip())
        lines += [f"    {printable(note)}" for note in row.notes]
        lines += [f"    FLAG: {printable(flag)}" for flag in row.flags]
    return "\n".join(lines)
