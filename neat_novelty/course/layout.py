"""Telling whose each file is, in a course site's download or in folders.

Unless it is one student's own, a folder is a site's download if that site named all the work in it,
or any loose answer. Otherwise each folder or zip in it is a student, but a lone one is opened.
"""

import os
import re
from pathlib import Path, PurePath

from neat_novelty.course.downloads import Files, contents, is_litter
from neat_novelty.course.sites import Label, site_label
from neat_novelty.course.submissions import Submission, is_written, roles_of, text_in

Entries = dict[PurePath, Label]  # the files and folders that students handed in
_TOP = PurePath()


def submissions_in(path: Path, scratch: Path, alone: bool) -> tuple[list[Submission], list[Path]]:
    """Return each student's submission, and what is nobody's. `alone` expects just one student."""
    files = contents(path, scratch)
    if not files[_TOP].is_dir():
        return [_one_file(path)], []
    written = [name for name in files if is_written(name, files[name])]
    entries = _entries(files, written, alone) or {_TOP: _own_label(path)}
    above = min(entries).parents
    strays = {name for folder in above for name in _inside(folder, files)} - {*above, *entries}
    return _gather(entries, files, path), [path / name for name in sorted(strays)]


def _inside(folder: PurePath, files: Files) -> list[PurePath]:
    return [name for name in files if name.parts and name.parent == folder and not is_litter(name)]


def _entries(
    files: Files, written: list[PurePath], alone: bool, folder: PurePath = _TOP
) -> Entries:
    """Return what the students handed in, or nothing if it is all one student's."""
    inside = _inside(folder, files)
    by_name = {name: _whole_name(name) for name in inside if files[name].is_dir() or _is_zip(name)}
    by_site = _named_by_site(inside, files)
    owners = by_name | by_site

    working = owners.keys() & {holder for name in written for holder in (name, *name.parents)}
    several = len({owners[name].student or owners[name].id for name in working}) > 1
    has_answer = any(roles_of(name, files[name]) for name in inside if name not in owners)
    if has_answer and (alone or folder / "ASSIGNMENT.md" in files):
        return {}
    is_repository = folder / ".git" in files or folder / "src" in files
    if (has_answer or is_repository or alone) and not several:
        return {}

    all_by_site = by_site and by_site.keys() >= (working or by_name.keys())
    # Zips that all give one id, such as lab_3_1_ada.zip and lab_3_1_bo.zip, are no site's.
    is_download = all_by_site and (several or len(working) < 2)
    if is_download or working - by_name.keys():  # the second is a site's loose answer
        return {name: owners[name] for name in working | by_site.keys()}
    if len(owners) == 1:
        return _entries(files, written, alone, min(owners))
    return by_name


def _named_by_site(names: list[PurePath], files: Files) -> Entries:
    labels = {name: site_label(name.name, files[name].is_file() or _is_zip(name)) for name in names}
    return {name: label for name, label in labels.items() if label}


def _is_zip(name: PurePath) -> bool:
    return name.suffix.lower() == ".zip"


def _whole_name(name: PurePath) -> Label:
    if _is_zip(name):
        return Label(student=name.stem, name=name.name)
    return Label(student=name.name)


def _own_label(path: Path) -> Label:
    """Name the one student whose folder or zip this is."""
    whole = Path(os.path.abspath(path))
    return site_label(whole.name, whole.is_file()) or _whole_name(whole)


def _gather(entries: Entries, files: Files, top: Path) -> list[Submission]:
    """Give each student their files, in the order in which they were handed in."""
    inside: dict[PurePath, Files] = {entry: {} for entry in entries}
    for name, path in files.items():
        for entry in inside.keys() & {name, *name.parents}:
            if path.is_file() and not is_litter(name):
                inside[entry][name.relative_to(entry)] = path

    rows: dict[object, Submission] = {}
    for entry in sorted(entries, key=lambda e: (entries[e].attempt, int(entries[e].upload or 0))):
        label = entries[entry]
        owner = (label.student, label.id) if label.site else entry
        student = label.student or label.id
        new = Submission(str(top / entry), student, label.id or student, label.site)
        row = rows.setdefault(owner, new)
        row.late |= bool(label.late)
        if label.attempt and not label.name:
            _read_receipt(row, files[entry])
            continue
        for own_name in label.own_names:
            row.add({own_name / name: path for name, path in inside[entry].items()}, label.attempt)
    for row in rows.values():
        row.choose_answers()
    return sorted(rows.values(), key=lambda row: row.name)


def _read_receipt(row: Submission, receipt: Path) -> None:
    """Blackboard joins the assignment's title to the login. Its receipt has the login alone."""
    found = re.match(r".+?: (.+) \((.+)\)", text_in(receipt))
    if found:
        row.student, row.id = found.groups()


def _one_file(path: Path) -> Submission:
    """Let only this file earn marks. It runs among what the same student has beside it."""
    name = PurePath(path.name)
    files = contents(path.parent, None) | {name: path}
    by_site = _named_by_site(_inside(_TOP, files), files)
    entries = {_TOP: _own_label(path.parent)}
    if name in by_site:
        entries = {other: label for other, label in by_site.items() if label.id == by_site[name].id}
    row = _gather(entries, files, path.parent)[0]
    row.narrow_to(name, path)
    return row
