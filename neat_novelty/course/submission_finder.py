"""Finding each student's submission in the paths that `check` is given.

An "entry" is a file, folder or zip that a student handed in. A folder is one of three things:

1. It is one student's own folder.
2. It is a course site's download, in which the site's names say whose each entry is.
3. It holds a folder or zip for each student. If it holds only one, the search goes on inside that.
"""

import os
import re
from pathlib import Path, PurePath

from neat_novelty.base.sequences import without_repeats
from neat_novelty.base.text import join_words
from neat_novelty.course.answer_files import (
    describe_missing,
    find_roles,
    is_student_work,
    read_or_empty,
)
from neat_novelty.course.downloads import TOP, Files, is_junk, is_zip, list_files
from neat_novelty.course.rubric import ASSIGNMENTS, RUBRIC
from neat_novelty.course.site_filenames import Label, parse_site_filename
from neat_novelty.course.submissions import Submission
from neat_novelty.errors import FileError

Entries = dict[PurePath, Label]  # each entry's name, and what that says about whose it is

EXPECTED_FILES = join_words(list(RUBRIC), "or")


def find_submissions(
    paths: list[Path], scratch: Path, assignment: str | None, one_student: bool
) -> tuple[list[Submission], list[Path]]:
    """Return each student's submission, and the stray paths that are nobody's.

    With `one_student`, the caller expects the paths to hold just one student's work.
    """
    all_submissions = []
    all_strays = []
    for path in without_repeats(paths):
        submissions, strays = _search_path(path, scratch, one_student)
        due = ASSIGNMENTS[assignment] if assignment else _guess_due_files(submissions)
        _set_default_due(submissions, due)
        all_submissions += submissions
        all_strays += strays
    # If a path had no work in it, guess its due files from the work in the other paths.
    _set_default_due(all_submissions, _guess_due_files(all_submissions) or ASSIGNMENTS["lab"])
    if not one_student:
        _require_work(all_submissions, paths[0], assignment)
    return all_submissions, all_strays


def _set_default_due(submissions: list[Submission], files: tuple[str, ...]) -> None:
    """Make these files due from each submission that has none due yet."""
    for submission in submissions:
        submission.due = submission.due or files


def _guess_due_files(submissions: list[Submission]) -> tuple[str, ...]:
    """Return the files of each assignment that is over half as common as the commonest one."""
    counts = {}  # for each assignment's files, how many students handed in any of them
    for files in ASSIGNMENTS.values():
        counts[files] = len([work for work in submissions if work.handed_in.intersection(files)])
    due: tuple[str, ...] = ()
    for files, count in counts.items():
        if count > max(counts.values()) / 2:
            due += files
    return due


def _require_work(submissions: list[Submission], path: Path, assignment: str | None) -> None:
    """Refuse if there is no work, or if every submission has a tie between two possible answers.

    Such ties arise when each "student" is really a folder for a whole section of the class.
    """
    with_work = [submission for submission in submissions if submission.handed_in]
    if not with_work and not assignment:
        problem = describe_missing(EXPECTED_FILES, submissions[0].files)
        raise FileError(f"{path}: {problem} Give such a file, or its folder or zip.")
    if with_work and all(submission.tie_remarks for submission in with_work):
        first = with_work[0]
        raise FileError(
            f"{first.source}: {first.tie_remarks[0]} If this is one student's, keep one of them. "
            "If not, give a folder with a folder for each student. Give sections as several paths."
        )


def _search_path(
    path: Path, scratch: Path, one_student: bool
) -> tuple[list[Submission], list[Path]]:
    """Return the submissions in one file, folder or zip, and the stray paths in it."""
    files = list_files(path, scratch)
    if not files[TOP].is_dir():
        return [_make_single_file_submission(path)], []
    work = set()  # the files that students wrote, and the folders that hold those
    for name in files:
        if is_student_work(name, files[name]):
            work.update([name, *name.parents])
    entries = _find_entries(TOP, files, work, one_student)
    if not entries:
        entries = {TOP: _label_student_folder(path)}

    # The entries all lie in one folder. Whatever else is in that folder, or above it, is a stray.
    outer_folders = min(entries).parents  # any entry would do, as all have the same parents
    strays = {name for folder in outer_folders for name in _list_children(folder, files)}
    strays.difference_update(outer_folders, entries)
    return _build_submissions(entries, files, path), [path / name for name in sorted(strays)]


def _list_children(folder: PurePath, files: Files) -> list[PurePath]:
    """Return the names that lie directly in the folder, without the junk."""
    return [name for name in files if name != TOP and name.parent == folder and not is_junk(name)]


def _find_entries(
    folder: PurePath, files: Files, work: set[PurePath], one_student: bool
) -> Entries:
    """Return the students' entries in the folder, or none if it is all one student's.

    `work` has the names of the files that students wrote, and of the folders that hold those.
    """
    children = _list_children(folder, files)
    subfolders = {
        name: _label_by_name(name) for name in children if files[name].is_dir() or is_zip(name)
    }
    site_entries = _label_site_entries(children, files)
    entries = subfolders | site_entries
    with_work = entries.keys() & work
    students = {entries[name].student or entries[name].id for name in with_work}

    # Is this one student's own folder?
    has_answer = any(find_roles(name, files[name]) for name in children if name not in entries)
    if has_answer and (one_student or folder / "ASSIGNMENT.md" in files):
        return {}
    is_repository = folder / ".git" in files or folder / "src" in files
    # Each of these is a weaker sign, which counts only if no two students have work in here.
    if (has_answer or is_repository or one_student) and len(students) < 2:
        return {}

    # Is it a course site's download?
    deciding_names = with_work or subfolders  # if no entry has work in it, judge by the subfolders
    all_named_by_site = site_entries and all(name in site_entries for name in deciding_names)
    # Names such as lab_3_1_ada.zip and lab_3_1_bo.zip only look like a site's. They give one id.
    all_give_one_id = len(with_work) > 1 and len(students) == 1
    has_loose_site_answer = any(name not in subfolders for name in with_work)
    if (all_named_by_site and not all_give_one_id) or has_loose_site_answer:
        return {name: entries[name] for name in with_work.union(site_entries)}

    # Each folder or zip is one student's, unless there is only one, which may hold the class.
    if len(entries) == 1:
        (only_entry,) = entries
        return _find_entries(only_entry, files, work, one_student)
    return subfolders


def _label_site_entries(names: list[PurePath], files: Files) -> Entries:
    """Return a label for each of the names that a course site gave."""
    entries = {}
    for name in names:
        is_file = files[name].is_file() or is_zip(name)
        label = parse_site_filename(name.name, is_file=is_file)
        if label:
            entries[name] = label
    return entries


def _label_by_name(name: PurePath) -> Label:
    """Return the label of a folder or a zip whose whole name is the student's."""
    if is_zip(name):
        return Label(student=name.stem, filename=name.name)
    return Label(student=name.name)


def _label_student_folder(path: Path) -> Label:
    """Return the label of the one student whose folder or zip this is."""
    path = Path(os.path.abspath(path))  # so that "." and ".." have a name
    return parse_site_filename(path.name, path.is_file()) or _label_by_name(path)


def _group_files_by_entry(entries: Entries, files: Files) -> dict[PurePath, Files]:
    """Return the files in each entry, with names that are relative to the entry."""
    groups: dict[PurePath, Files] = {entry: {} for entry in entries}
    for name, path in files.items():
        for entry in [name, *name.parents]:
            if entry in entries and path.is_file() and not is_junk(name):
                groups[entry][name.relative_to(entry)] = path
    return groups


def _build_submissions(entries: Entries, files: Files, top: Path) -> list[Submission]:
    """Make a submission for each student, from their entries in the order of handing in."""
    groups = _group_files_by_entry(entries, files)
    by_owner = {}
    for entry in sorted(entries, key=lambda entry: entries[entry].upload_order):
        label = entries[entry]
        # Only a course site can say that two entries are one student's.
        owner = (label.student, label.id) if label.site else entry
        if owner not in by_owner:
            student = label.student or label.id
            by_owner[owner] = Submission(str(top / entry), student, label.id or student, label.site)
        submission = by_owner[owner]
        if label.late:
            submission.late = True
        if label.attempt_date and not label.filename:  # only Blackboard's receipt is named so
            _read_receipt(submission, files[entry])
            continue
        for filename in label.possible_filenames:
            # Put the student's own name for the entry in place of the name that the site gave it.
            renamed = {filename / name: path for name, path in groups[entry].items()}
            submission.add_files(renamed, label.attempt_date)

    for submission in by_owner.values():
        for file in RUBRIC:
            submission.choose_answer(file)
    return sorted(by_owner.values(), key=lambda submission: submission.source)


def _read_receipt(submission: Submission, receipt: Path) -> None:
    """Take the student's name and login from Blackboard's receipt.

    The names of Blackboard's files will not do, as they join the assignment's title to the login.
    """
    # A receipt begins with a line such as "Name: Ada Lovelace (ada)".
    match = re.match(r".+?: (.+) \((.+)\)", read_or_empty(receipt))
    if match:
        submission.student, submission.id = match.groups()


def _make_single_file_submission(path: Path) -> Submission:
    """Return a submission in which only this file earns marks, among the student's other files."""
    name = PurePath(path.name)
    files = list_files(path.parent, scratch=None)
    files[name] = path
    site_entries = _label_site_entries(_list_children(TOP, files), files)
    if name in site_entries:  # the folder is a site's download, so keep only this student's entries
        student_id = site_entries[name].id
        entries = {entry: label for entry, label in site_entries.items() if label.id == student_id}
    else:
        entries = {TOP: _label_student_folder(path.parent)}
    submission = _build_submissions(entries, files, path.parent)[0]
    submission.narrow_to(name, path)
    return submission
