"""Matching submissions to the rows of a grade book, and entering their marks.

A row that needs a person's judgement is left as it was, and listed.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

from neat_novelty.base.text import join_words, pluralize
from neat_novelty.course.gradebook import Gradebook, Student
from neat_novelty.course.report import Report, make_printable
from neat_novelty.course.rubric import ASSIGNMENTS
from neat_novelty.course.site_filenames import BLACKBOARD
from neat_novelty.course.submissions import Submission
from neat_novelty.errors import InputError


def require_matching_gradebook(submissions: Sequence[Submission], book: Gradebook) -> None:
    """Refuse the submissions, unless they are one whole assignment from the book's class."""
    # Every submission must owe the same tuple of files, and that tuple must be an assignment's.
    due_tuples = {submission.due for submission in submissions}
    if len(due_tuples) > 1 or due_tuples.isdisjoint(ASSIGNMENTS.values()):
        raise InputError(
            f"{book.path}: a column takes the marks of one whole assignment. Give folders or zips, "
            f"and name it with --assignment {join_words(list(ASSIGNMENTS), 'or')}."
        )
    if not any(_find_owners(submission, book) for submission in submissions):
        raise InputError(
            f"{book.path}: has no row for any of the work, such as {submissions[0].id!r}. Export "
            "the one for this class and assignment, or name each student's folder by their login."
        )


def enter_marks(reports: Sequence[Report], book: Gradebook) -> str:
    """Fill the book's column, and return an account of what was filled and what was skipped."""
    skipped = []
    reports_by_student = defaultdict(list)
    ambiguous_students = set()
    for report in reports:
        owners = _find_owners(report.submission, book)
        if len(owners) == 1:
            reports_by_student[owners[0]].append(report)
        elif owners:
            ambiguous_students.update(owners)
            names = join_words([owner.full_name for owner in owners])
            skipped.append(f"{_describe_work(report)}: it matches the rows of {names}.")
        else:
            skipped.append(f"{_describe_work(report)}: it matches no row.")

    entered = 0
    doubtful = []
    for student in book.students:
        if student in ambiguous_students:
            reason = "some work may be theirs or another's."
        else:
            reason = _reason_to_skip(student, reports_by_student[student], book)
        if reason:
            skipped.append(f"{student.full_name}: {reason}")
            continue
        report = reports_by_student[student][0]  # a student with several reports was skipped
        book.enter_mark(student, report.points, report.max_points)
        entered += 1
        if report.points == 0:
            doubtful.append(" ".join([f"{student.full_name}: has 0.", *report.notes]))
        feedback_entered = book.enter_feedback(student, report.format_page())
        if not feedback_entered:
            doubtful.append(f"{student.full_name}: keeps the comment that was there.")

    lines = [_format_summary(entered, book)]
    lines += _format_section("Entered, but worth a look:", doubtful)
    lines += _format_section("Left as it was, for you to look at:", skipped)
    return "\n".join(lines)


def _reason_to_skip(student: Student, reports: list[Report], book: Gradebook) -> str:
    """Return why no mark can be entered for this student, or "" if one can."""
    if all(report.submission.is_empty for report in reports):
        return "no submission."
    if len(reports) > 1:
        submissions = [_describe_work(report) for report in reports]
        return f"has several submissions: {join_words(submissions)}."
    report = reports[0]
    if report.reasons_held:
        return " ".join(report.reasons_held)
    reason = book.reason_closed(student)
    return f"{reason}. The work earns {report.score}." if reason else ""


def _find_owners(submission: Submission, book: Gradebook) -> list[Student]:
    """Return every student whose work this submission may be."""
    # Blackboard's receipt is a text file that gives the student's name and login. Without it, the
    # submission's `id` and `student` are both the title joined to the login, as in "Lab_3_ada".
    lacks_receipt = submission.site == BLACKBOARD and submission.id == submission.student
    if not submission.site or lacks_receipt:
        return _find_students_named_in(submission.id.lower(), book)
    if submission.site != book.site:
        return []
    return [student for student in book.students if _site_says_owner(submission, student)]


def _find_students_named_in(name: str, book: Gradebook) -> list[Student]:
    """Return the students whose login or id is a word of the name, as "ada" is of "lab3-ada"."""
    ids_in_name = set()
    for student in book.students:
        ids_in_name |= {word for word in student.ids if _contains_word(name, word)}
    logins = {word for word in ids_in_name if not word.isdigit()}

    # A name may hold several ids. Prefer the whole name, then any logins, and last any numbers.
    if name in ids_in_name:
        best_ids = {name}
    elif logins:
        best_ids = logins
    else:
        # A number of one or two digits is probably the lab's number, and not a student's id.
        best_ids = {number for number in ids_in_name if len(number) > 2}
    return [student for student in book.students if student.ids & best_ids]


def _site_says_owner(submission: Submission, student: Student) -> bool:
    """Return whether the name that the site gave to the submission is this student's."""
    if student.group:  # Moodle names a group's work after the group, and gives no student's id
        return student.group.replace("_", " ") == submission.student
    return student.site_id.lower() == submission.id.lower()


def _contains_word(name: str, word: str) -> bool:
    """Return whether the word is in the name, with no letter or digit on either side."""
    if word not in name:  # the usual case, and much quicker than a pattern
        return False
    # [^\W_] is a letter or a digit. (?<!x) means "not after x", and (?!x) means "not before x".
    return bool(re.search(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", name))


def _format_summary(entered: int, book: Gradebook) -> str:
    count = f"{pluralize(entered, 'mark')} for {pluralize(len(book.students), 'row')}"
    maximum = book.students[0].maximum
    scale = f"out of {maximum:g}" if maximum else "not scaled, as the file states no maximum"
    return f"{count}, in {book.headings[book.column]!r}, {scale}."


def _format_section(heading: str, lines: list[str]) -> list[str]:
    if not lines:
        return []
    return [heading] + [f"  {make_printable(line)}" for line in lines]


def _describe_work(report: Report) -> str:
    return f"{report.submission.full_name} ({report.score})"
