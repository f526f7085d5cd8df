"""Formatting marks: as a page for a student, as a table for a class, and as rows for a file."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from neat_novelty.base.files import Data
from neat_novelty.base.sequences import without_repeats
from neat_novelty.base.tables import align_table
from neat_novelty.course.marking_scheme import Points
from neat_novelty.course.plagiarism import find_flags
from neat_novelty.course.rubric import Mark
from neat_novelty.course.submissions import Submission

_MAX_EXAMPLE_LENGTH = 400
_MAX_HINT_LENGTH = 2_000


def make_printable(value: object, max_length: int = _MAX_EXAMPLE_LENGTH) -> str:
    """Shorten a student's text and blank its control characters, which could steer a terminal."""
    text = str(value)[:max_length]
    return "".join(character if character.isprintable() else " " for character in text)


def _drop_repeats_and_blanks(sentences: Iterable[str]) -> list[str]:
    return without_repeats(sentence for sentence in sentences if sentence)


class Report:
    """A Report holds one student's marks, totals and notes, and formats them."""

    def __init__(
        self, submission: Submission, marks: Sequence[Mark], worth: Points, with_flags: bool
    ) -> None:
        self.submission = submission
        self.marks = marks
        self.worth = worth  # the points of each part, by its name
        self.marks_by_file = defaultdict(list)
        for mark in marks:
            self.marks_by_file[mark.file].append(mark)
        self.passed_count = sum(mark.passed for mark in marks)
        self.points = round(sum(self._points_earned(mark) for mark in marks), 2)
        self.max_points = round(sum(worth[mark.part] for mark in marks), 2)
        self.score = f"{self.points:g} of {self.max_points:g}"
        self.flags = find_flags(submission) if with_flags else []

        # A mark is "held" if, for any of these reasons, a person must decide it.
        held_notes = [mark.note for mark in marks if mark.held]
        self.reasons_held = _drop_repeats_and_blanks(submission.tie_remarks + held_notes)
        marked_files = [file for file in submission.due if file in self.marks_by_file]
        # If only the instructor's tests were run, the notes are about all the files that are due.
        notes = submission.list_notes(marked_files or submission.due)
        notes += self.reasons_held + [mark.note for mark in marks]
        self.notes = _drop_repeats_and_blanks(notes)

    def _points_earned(self, mark: Mark) -> float:
        return self.worth[mark.part] if mark.passed else 0

    def format_page(self) -> str:
        """Return the student's page. It has no flags of copying, as only instructors see those."""
        lines = [make_printable(note) for note in self.notes]
        if lines:
            lines.append("")
        for file, marks in self.marks_by_file.items():
            lines.append(file)
            lines += self._format_marks(marks)
        total = f"Parts passed: {self.passed_count} of {len(self.marks)}. Points: {self.score}."
        if self.reasons_held:
            total += " This mark is held for a person to look at."
        return "\n".join([*lines, "", total])

    def _format_marks(self, marks: list[Mark]) -> list[str]:
        """Return a line for each mark, and explain each failure that differs from the last."""
        lines = []
        last_failure = None
        for mark in marks:
            failure = (mark.example, mark.hint)
            explanation = []
            if mark.passed:
                verdict = f"  pass  {mark.part}"
            elif failure == last_failure:
                verdict = f"  FAIL  {mark.part}, likewise"
            else:
                verdict = f"  FAIL  {mark.part}"
                explanation = _explain_failure(mark)
            lines.append(f"{verdict:36}{self._points_earned(mark):4g} of {self.worth[mark.part]:g}")
            lines += [f"        {line}" for line in explanation]
            last_failure = failure
        return lines

    def format_failed_parts(self) -> str:
        """List the failed parts. If a file has several parts and all failed, name just the file."""
        names = []
        for file, marks in self.marks_by_file.items():
            failed = [mark.part for mark in marks if not mark.passed]
            if len(failed) > 1 and len(failed) == len(marks):
                names.append(f"all of {file}")
            else:
                names += failed
        return ", ".join(names)

    def to_json(self) -> Data:
        """Return the record that `check --json` prints."""
        fields = ("file", "part", "passed", "example", "hint")
        parts = [{field: getattr(mark, field) for field in fields} for mark in self.marks]
        return self._to_record(part_columns={}) | {"held": bool(self.reasons_held), "parts": parts}

    def to_csv_row(self) -> Data:
        """Return the student's row for `check --csv`."""
        part_columns = {f"{mark.file}: {mark.part}": int(mark.passed) for mark in self.marks}
        row = self._to_record(part_columns)
        row["flags"] = " ".join(self.flags)
        row["notes"] = " ".join(self.notes)
        if self.reasons_held:  # a held mark may be wrong, so nobody should copy it from the column
            row["points"] = ""
        return row

    def _to_record(self, part_columns: Data) -> Data:
        """Return the fields that the JSON and the CSV share, with the given columns among them."""
        return {
            "submission": self.submission.source,
            "passed": self.passed_count,
            "total": len(self.marks),
            **part_columns,  # next to `total`, for a spreadsheet that finds them by their position
            "student": self.submission.student,
            "id": self.submission.id,
            "points": self.points,
            "max_points": self.max_points,
            "flags": self.flags,
            "notes": self.notes,
        }

    def to_gradescope(self) -> Data:
        """Return the contents of Gradescope's results.json."""
        return {
            "score": self.points,
            "output": "\n".join(self.notes),
            "output_format": "text",
            "tests": [self._to_gradescope_test(mark) for mark in self.marks],
            "test_output_format": "text",
            "extra_data": {"flags": self.flags},  # Gradescope never shows this to the student
        }

    def _to_gradescope_test(self, mark: Mark) -> Data:
        return {
            "name": f"{mark.file}: {mark.part}",
            "score": self._points_earned(mark),
            "max_score": self.worth[mark.part],
            "status": "passed" if mark.passed else "failed",
            "output": "" if mark.passed else "\n".join(_explain_failure(mark)),
        }


def _explain_failure(mark: Mark) -> list[str]:
    """Return a line with the failing example, and a line with the hint."""
    return [make_printable(mark.example), f"Hint: {make_printable(mark.hint, _MAX_HINT_LENGTH)}"]


def format_class_table(reports: Sequence[Report]) -> str:
    """Return a table with a row for each student, and their notes and flags beneath it."""
    rows = [["student", "id", "points", "passed"]]
    for report in reports:
        student = make_printable(report.submission.student)
        points = f"held at {report.score}" if report.reasons_held else report.score
        passed = f"{report.passed_count} of {len(report.marks)}"
        rows.append([student, make_printable(report.submission.id), points, passed])
    heading, *aligned_rows = align_table(rows).splitlines()
    lines = [f"{heading}  failed"]
    for row, report in zip(aligned_rows, reports):
        lines.append(f"{row}  {report.format_failed_parts()}".rstrip())
        lines += [f"    {make_printable(note)}" for note in report.notes]
        lines += [f"    FLAG: {make_printable(flag)}" for flag in report.flags]
    return "\n".join(lines)
