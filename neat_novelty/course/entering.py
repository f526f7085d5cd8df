"""Entering a class's marks in a grade book. What needs a person is left as it was, and listed."""

from collections import defaultdict
from collections.abc import Sequence

from neat_novelty.base.text import counted, listed
from neat_novelty.course.gradebook import Gradebook, Student
from neat_novelty.course.matching import owners_of
from neat_novelty.course.parts import ASSIGNMENTS
from neat_novelty.course.report import Marked, printable
from neat_novelty.course.submissions import Submission
from neat_novelty.errors import InputError


def require_enterable(submissions: Sequence[Submission], book: Gradebook) -> None:
    """Refuse before the marking, unless this is one whole assignment from the book's class."""
    due = {work.due for work in submissions}
    if len(due) > 1 or due.isdisjoint(ASSIGNMENTS.values()):
        raise InputError(
            f"{book.path}: a column takes the marks of one whole assignment. Give folders or zips, "
            f"and name it with --assignment {listed(list(ASSIGNMENTS), 'or')}."
        )
    if not any(owners_of(work, book) for work in submissions):
        raise InputError(
            f"{book.path}: has no row for any of the work, such as {submissions[0].id!r}. Export "
            "the one for this class and assignment, or name each student's folder by their login."
        )


def enter_marks(everyone: Sequence[Marked], book: Gradebook) -> str:
    """Fill the book's column, and return an account of what was filled and what was left."""
    left = []
    work_of: dict[Student, list[Marked]] = defaultdict(list)
    shared: set[Student] = set()
    for row in everyone:
        owners = owners_of(row.who, book)
        if len(owners) == 1:
            work_of[owners[0]].append(row)
            continue
        shared.update(owners)
        rows = f"the rows of {listed([_named(one) for one in owners])}" if owners else "no row"
        left.append(f"{_points_of(row)}: it matches {rows}.")

    filled = 0
    doubtful = []
    for student in book.students:
        work = work_of[student]
        reason = _why_left(student, work, student in shared, book)
        if reason:
            left.append(f"{_named(student)}: {reason}")
            continue
        (row,) = work
        book.enter_mark(student, row.points, row.most)
        filled += 1
        if not row.points:
            doubtful.append(" ".join([f"{_named(student)}: has 0.", *row.notes]))
        if not book.enter_feedback(student, row.page()):
            doubtful.append(f"{_named(student)}: keeps the comment that was there.")

    lines = [_summary(filled, book)]
    lines += _section("Entered, but worth a look:", doubtful)
    lines += _section("Left as it was, for you to look at:", left)
    return "\n".join(lines)


def _summary(filled: int, book: Gradebook) -> str:
    count = f"{counted(filled, 'mark')} for {counted(len(book.students), 'row')}"
    maximum = book.students[0].maximum
    scale = f"out of {maximum:g}" if maximum else "not scaled, as the file states no maximum"
    return f"{count}, in {book.headings[book.column]!r}, {scale}."


def _section(heading: str, lines: list[str]) -> list[str]:
    return [heading, *(f"  {printable(line)}" for line in lines)] if lines else []


def _why_left(student: Student, work: list[Marked], is_shared: bool, book: Gradebook) -> str:
    """Return why this student gets no mark from us, or nothing."""
    if is_shared:
        return "some work may be theirs or another's."
    if all(row.who.is_empty for row in work):
        return "no submission."
    if len(work) > 1:
        return f"has several submissions: {listed([_points_of(row) for row in work])}."
    if work[0].held:
        return " ".join(work[0].held)
    closed = book.why_closed(student)
    return f"{closed}. The work earns {work[0].points:g} of {work[0].most:g}." if closed else ""


def _named(student: Student) -> str:
    return f"{student.name} ({student.site_id})".strip()


def _points_of(row: Marked) -> str:
    return f"{row.who.full_name} ({row.points:g} of {row.most:g})"
