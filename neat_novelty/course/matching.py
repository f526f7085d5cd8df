"""Which row of a grade book each submission belongs to."""

import re

from neat_novelty.course.gradebook import Gradebook, Student
from neat_novelty.course.sites import BLACKBOARD
from neat_novelty.course.submissions import Submission


def owners_of(work: Submission, book: Gradebook) -> list[Student]:
    """Return the students whose work this may be. Only if there is just one is it theirs."""
    name = work.id.lower()
    lacks_receipt = work.site == BLACKBOARD and work.id == work.student
    if work.site and not lacks_receipt:
        students = book.students if work.site == book.site else []
        # Moodle gives a group's work the group's number, which is no student's.
        members = [student for student in students if student.group == work.student]
        return members or [student for student in students if student.site_id.lower() == name]
    exact = [student for student in book.students if name in student.ids]
    return exact or [s for s in book.students if any(_has_word(name, word) for word in s.ids)]


def _has_word(name: str, word: str) -> bool:
    return word in name and bool(re.search(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", name))
