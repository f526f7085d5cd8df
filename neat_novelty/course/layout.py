"""Telling whose each file is, in a course site's download or in folders."""

import os
import re
from collections import Counter
from pathlib import Path, PurePath

from neat_novelty.base.text import listed
from neat_novelty.course.downloads import Files, contents, is_litter
from neat_novelty.course.parts import ASSIGNMENTS, PARTS
from neat_novelty.course.submissions import Submission, named_for, rank, text_in, why_missing
from neat_novelty.errors import FileError

EXPECTED = listed(list(PARTS), "or")
# Blackboard, Moodle and Canvas put these before the name that the student gave a file.
_SITES = (
    r"(?P<id>.+)_attempt_(?P<attempt>\d{4}(-\d\d){5})(_(?P<name>[^.].*)|\.txt)",
    r"(?P<student>.+)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<name>[^.].*)?",
    r"((?P<student>.+?)_)??(?P<late>LATE_)?(?P<id>\d+|anon_\w{5})"
    r"_((?P<upload>\d+)_|(?=(text|link)\.html))(?P<name>[^.].*)",
)


def find_submissions(
    paths: list[Path], scratch: Path, assignment: str | None, alone: bool, ignored: Path | None
) -> tuple[list[Submission], list[Path]]:
    """A row for each student, and what is nobody's. `alone` says to expect just one student."""
    everyone, skipped = list[Submission](), list[Path]()
    for path in dict.fromkeys(paths):
        if not path.exists():
            raise FileError(f"{path}: no such file or folder. Check the path.")
        files = contents(path, scratch)
        if files[PurePath()].is_dir():
            entries = [e for e in _entries(files, path, alone) if (path / e).resolve() != ignored]
            rows = _rows(entries, files, path)
            above = {folder for entry in entries for folder in entry.parents}
            owned = above.union(entries)
            skipped += [path / name for name in files if name.parent in above and name not in owned]
        else:
            rows = [_one_file(path)]
        # One student may hand in two versions. If half of the rows do, they may not be students.
        doubts = [f"{row.name}: {row.doubt}" for row in rows if row.doubt]
        if 2 * len(doubts) >= len(rows) and not alone:
            raise FileError(
                f"{doubts[0]} If this is one student's, keep one of them. "
                "If not, give the folder that has a folder for each student."
            )
        due = ASSIGNMENTS[assignment] if assignment else _usually_handed_in(rows)
        for row in rows:
            row.due = row.due or due
        everyone += rows
    if not (assignment or alone or any(row.found for row in everyone)):
        why = why_missing(EXPECTED, everyone[0].files)
        raise FileError(f"{paths[0]}: {why} Give such a file, or its folder or zip.")
    due = _usually_handed_in(everyone) or ASSIGNMENTS["lab"]
    for row in everyone:
        row.due = row.due or due
    return everyone, skipped


def _usually_handed_in(rows: list[Submission]) -> tuple[str, ...]:
    """The commonest assignment's files, and another's too if it is over half as common."""
    counts = Counter(due for due in ASSIGNMENTS.values() for row in rows if row.found & {*due})
    return tuple(file for due in counts if 2 * counts[due] > max(counts.values()) for file in due)


def _site_name(name: PurePath) -> dict[str, str]:
    """What the name that a site gave this file or folder says: nothing, if no site gave it."""
    found = (re.fullmatch(site, name.name, re.IGNORECASE) for site in _SITES)
    return next((match.groupdict("") for match in found if match and not is_litter(name)), {})


def _entries(files: Files, top: Path, alone: bool) -> list[PurePath]:
    """The files and folders that students handed in.

    If a site named the work, they are all that it named. Or else they are the folders that lie
    side by side where two or more have work in them. Or else the whole is one student's.
    """
    work = [name for name in files if any(rank(file, name, files[name]) for file in PARTS)]
    holders = {folder for name in work for folder in name.parents}
    if any(map(_site_name, [*work, *holders])):
        return [n for n in files if _site_name(n) and not any(map(_site_name, n.parents))]
    if alone and any(len(name.parts) == 1 for name in work):
        return [PurePath()]
    for folder in (name for name in files if name in holders):  # the nearest first
        inside = [n for n in files if n.parts and n.parent == folder and not is_litter(n)]
        folders = [name for name in inside if files[name].is_dir() or name.suffix == ".zip"]
        if folder / "src" in holders:  # a repository's code, and no student's name
            break
        if len(working := holders.intersection(folders)) > 1:
            return folders
        if len(folders) == len(inside) > 1 and not alone:
            raise FileError(
                f"{top / folder}: only {top / min(working)} has work in it, so this may be one "
                "student or a class. Give that folder, or else give each student's folder."
            )
    return [PurePath()]


def _rows(entries: list[PurePath], files: Files, top: Path) -> list[Submission]:
    inside: dict[PurePath, Files] = {entry: {} for entry in entries}
    for name, path in files.items():
        for entry in inside.keys() & {name, *name.parents}:
            if path.is_file() and not is_litter(name):
                inside[entry][name.relative_to(entry)] = path
    rows: dict[object, Submission] = {}
    for entry in sorted(entries, key=_when_handed_in):
        whole = Path(os.path.abspath(top / entry))
        site, called = _site_name(whole), whole.name.removesuffix(".zip")
        new = Submission(
            str(top / entry), site.get("student", "") if site else called, site.get("id", "")
        )
        row = rows.setdefault(new.id or entry, new)
        # A file gets its own name back. Canvas numbers one that the student has used before.
        own = site.get("name", whole.name if files[entry].is_file() else "")
        own = re.sub(r"-\d+(?=\.\w+$)", "", own) if site.get("upload") else own
        if site.get("attempt") and not own:  # Blackboard's receipt
            receipt = re.match(r"Name: (.+) \((.+)\)", text_in(files[entry]))
            row.student, row.id = receipt.groups() if receipt else (row.student, row.id)
        else:
            row.add({own / n: path for n, path in inside[entry].items()}, site.get("attempt", ""))
        row.late |= bool(site.get("late"))
    _drop_title([row for row in rows.values() if not row.student], "_")
    _drop_title([row for row in rows.values() if not row.id] if len(rows) > 1 else [], "-")
    return sorted((row.choosing() for row in rows.values()), key=lambda row: row.name)


def _when_handed_in(entry: PurePath) -> tuple[str, int]:
    site = _site_name(entry)
    return site.get("attempt", ""), int(site.get("upload") or 0)


def _drop_title(rows: list[Submission], joint: str) -> None:
    """Blackboard and GitHub Classroom join the assignment's title to each student's login."""
    names = [row.id or row.student for row in rows]
    starts = Counter(name[: at.end()] for name in names for at in re.finditer(joint, name))
    title = max((start for start in starts if 2 * starts[start] > len(rows)), key=len, default="")
    for row, name in zip(rows, names):
        if title and name.startswith(title):
            row.student = row.id = name.removeprefix(title)


def _one_file(path: Path) -> Submission:
    """Only this file earns marks. It runs among what the same student has beside it."""
    name = PurePath(path.name)
    roles = [f for f in PARTS if named_for(f, name)] or [f for f in PARTS if rank(f, name, path)]
    files = (contents(path.parent, None) if roles else {}) | {name: path}
    owner = _site_name(name).get("id")
    entries = [n for n in files if owner and _site_name(n).get("id") == owner] or [PurePath()]
    (row,) = _rows(entries, files | {PurePath(): path.parent}, path.parent)
    row.name, row.doubt, row.due, row.files[name] = str(path), "", tuple(roles[:1]), path
    for file in row.due:
        row.take(file, name, [])
    return row
