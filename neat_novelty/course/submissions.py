"""A student's submission, and the choice of which of its files to mark.

Here `file` is the handout's name for a file, such as "learner.py". The student's file that is
marked as that one is its "answer".
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePath

from neat_novelty.base.text import join_words
from neat_novelty.course.answer_files import (
    UNTOUCHED,
    could_be,
    describe_answer_sheet,
    describe_missing,
    describe_wrong_format,
    find_roles,
    is_named_for,
    is_untouched,
    rank_candidate,
    read_or_empty,
)
from neat_novelty.course.downloads import Files
from neat_novelty.course.rubric import RUBRIC


@dataclass
class Submission:
    """A Submission holds one student's files."""

    source: str  # the path at which it was found
    student: str
    id: str
    site: str = ""  # the course site that gave the id, if one did
    late: bool = False
    due: tuple[str, ...] = ()  # the files that earn marks, whether or not they are there

    def __post_init__(self) -> None:
        self.files: Files = {}
        self.attempt_dates: dict[PurePath, str] = {}  # for each name, but only from Blackboard
        self.resubmitted = False
        self.is_single_file = False  # `check` was asked about one file, and not a folder
        # In these four, each member or key is the handout's name for a file.
        self.handed_in: set[str] = set()  # includes files that cannot be marked
        self.tied: set[str] = set()  # files that have two equally likely answers
        self.answers: dict[str, PurePath] = {}
        self.remarks: dict[str, str] = {}  # which file is the answer, or why there is none

    @property
    def full_name(self) -> str:
        return self.id if self.student == self.id else f"{self.student} {self.id}"

    def add_files(self, files: Files, attempt_date: str) -> None:
        """Add files that were handed in later than any that were added before."""
        replaces_a_file = self.files.keys() & files
        is_new_attempt = any(date != attempt_date for date in self.attempt_dates.values())
        if replaces_a_file or is_new_attempt:
            self.resubmitted = True
        self.files |= files
        self.attempt_dates |= dict.fromkeys(files, attempt_date)

    def choose_answer(self, file: str) -> None:
        """Choose the file's likeliest answer in the latest attempt. If two tie, choose neither."""
        names = [name for name, path in self.files.items() if could_be(file, name, path)]
        if not names:
            self.remarks[file] = describe_missing(file, self.files)
            return
        ranks = {name: rank_candidate(file, name, self.files[name]) for name in names}
        latest_attempt = max(self.attempt_dates[name] for name in names)
        names_by_text: dict[str, PurePath] = {}  # so that copies of one file count once
        for name in sorted(names, key=lambda name: ranks[name]):
            if self.attempt_dates[name] == latest_attempt:
                names_by_text.setdefault(read_or_empty(self.files[name]), name)
        best, *others = names_by_text.values()  # in order of rank, so others[0] is the runner-up
        self._set_answer(file, best, passed_over=[str(name) for name in others[:3]])
        if others and ranks[others[0]] == ranks[best]:
            self.answers.pop(file, None)
            self.tied.add(file)
            self.remarks[file] = f"{file} could be {best} or {others[0]}."

    def narrow_to(self, name: PurePath, path: Path) -> None:
        """Let only this file earn marks. Its name, or else its text, says which answer it is."""
        roles = [file for file in RUBRIC if is_named_for(file, name)] or find_roles(name, path)
        self.source = str(path)
        self.is_single_file = True
        self.due = tuple(roles[:1])  # the first role, or nothing if the file fits no role
        self.files[name] = path
        self.tied.clear()
        for file in self.due:
            self._set_answer(file, name, passed_over=[])

    def _set_answer(self, file: str, name: PurePath, passed_over: list[str]) -> None:
        """Make this the file's answer. If it cannot be marked, leave a remark and no answer."""
        self.handed_in.add(file)
        path = self.files[name]
        fault = describe_wrong_format(name, path)
        if not fault and is_untouched(file, path):
            fault = f"{name} {UNTOUCHED}"
        if fault:
            self.answers.pop(file, None)
            self.remarks[file] = fault
        else:
            self.answers[file] = name
            self.remarks[file] = _describe_choice(file, name, passed_over)

    @property
    def is_empty(self) -> bool:
        """Return whether there is no file, or just the starter, as from an absent student."""
        return not self.files or all(self.remarks[file].endswith(UNTOUCHED) for file in self.due)

    @property
    def tie_remarks(self) -> list[str]:
        """Return a sentence for each due file that has two equally likely answers."""
        return [self.remarks[file] for file in self.due if file in self.tied]

    def list_notes(self, marked_files: Iterable[str]) -> list[str]:
        """Return what the instructor and the student should know. A note may be empty."""
        notes = []
        if self.late:
            notes.append("Late.")
        if self.resubmitted:
            notes.append("Work was handed in more than once, and the latest of each file counts.")
        notes += [self.remarks[file] for file in marked_files]
        if self.handed_in.isdisjoint(self.due):
            notes += [f"{file} belongs to another assignment." for file in sorted(self.handed_in)]
        if not self.is_single_file:
            notes.append(describe_answer_sheet(self.files))
        return notes


def _describe_choice(file: str, name: PurePath, passed_over: list[str]) -> str:
    """Say which of the student's files was marked, or return "" if the choice was obvious."""
    new_name = f" as {file}" if name.name != file else ""
    rivals = f", and not {join_words(passed_over, 'or')}" if passed_over else ""
    if new_name or rivals:
        return f"{name} was marked{new_name}{rivals}."
    return ""
