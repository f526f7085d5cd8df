"""Which row of a grade book each submission belongs to."""

import re

from neat_novelty.course.gradebook import Gradebook, Student
from neat_novelty.course.sites import BLACKBOARD
from neat_novelty.course.submissions import Submission


def owners_of(work: Submission, book: Gradebook) -> list[Student]:
    """Return the students whose work this may be. Only if there is just one is it theirs."""
    lacks_receipt = work.site == BLACKBOARD and work.id == work.student
    if work.site and not lacks_receipt:
        return [one for one in book.students if work.site == book.site and _is_by(work, one)]
    name = work.id.lower()
    found = {word for student in book.students for word in student.ids if _has_word(name, word)}
    logins = {word for word in found if not word.isdigit()}
    numbers = {word for word in found if len(word) > 2}  # a shorter one is likely the lab's
    words = (found & {name}) or logins or numbers
    return [student for student in book.students if student.ids & words]


def _is_by(work: Submission, student: Student) -> bool:
    """Moodle names a group's work after the group, with a number that is no student's."""
    if student.group:
        return student.group.replace("_", " ") == work.student
    return student.site_id.lower() == work.id.lower()


def _has_word(name: str, word: str) -> bool:
    return word in name and bool(re.search(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", name))
