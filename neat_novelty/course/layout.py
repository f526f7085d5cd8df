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

    If a site named most work, they are all that it named. Or else they are the folders that lie
    side by side where two or more have work in them. Or else the whole is one student's.
    """
    ranks = {(file, name): rank(file, name, files[name]) for name in files for file in PARTS}
    written = {name for (_, name), found in ranks.items() if found and not found[0]}  # no starter
    work = [key for key, found in ranks.items() if found and (key[1] in written or not alone)]
    # Each folder that has work in it, with the files that the work is.
    holders: dict[PurePath, set[str]] = {}
    for file, name in work:
        for holder in name, *name.parents:
            holders.setdefault(holder, set()).add(file)
    by_site = sum(any(map(_site_name, [name, *name.parents])) for _, name in work)
    if 2 * by_site >= len(work) > 0:
        return [n for n in files if _site_name(n) and not any(map(_site_name, n.parents))]
    for folder in (name for name in files if name in holders):  # the nearest first
        inside = [n for n in files if n.parts and n.parent == folder and not is_litter(n)]
        folders = [name for name in inside if files[name].is_dir() or name.suffix == ".zip"]
        working = sorted(holders.keys() & folders)
        loose_work = written.intersection(inside)
        if folder / "src" in holders or (alone and loose_work):  # src is no student's name
            break
        names = [name.name for name in folders]
        titled = len(names) > 1 and _logins(names, "-") != names  # as by GitHub Classroom
        if len(working) > 1 or (titled and working and not (loose_work or alone)):
            if loose_work and folder / "ASSIGNMENT.md" in files:
                advice = f"Give {top / min(loose_work)} and the like by name, or move them away."
                raise _in_doubt(top / folder, "has work both in itself and in its folders", advice)
            if 2 * sum(_holds_two(name, holders) for name in working) > len(working):
                advice = "If they are a class's sections, give them all by name."
                raise _in_doubt(top / folder, "its folders each hold several people's work", advice)
            return folders
        if len(folders) == len(inside) > 1 and not alone:
            advice = f"Give {top / working[0]}, or else give each student's folder."
            raise _in_doubt(top / folder, "only one of its folders has work in it", advice)
    return [PurePath()]


def _holds_two(folder: PurePath, holders: dict[PurePath, set[str]]) -> bool:
    """Whether two of its folders hold the same file."""
    held = [
        file for n in holders if n.parent == folder and n.suffix != ".py" for file in holders[n]
    ]
    return len(set(held)) < len(held)


def _in_doubt(folder: Path, why: str, advice: str) -> FileError:
    return FileError(f"{folder}: {why}, so it is not clear who the students are. {advice}")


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
    unnamed = [row for row in rows.values() if not row.student]
    plain = [row for row in rows.values() if not row.id]
    for row, login in zip(unnamed, _logins([row.id for row in unnamed], "_")):
        row.student = row.id = login
    for row, login in zip(plain, _logins([row.student for row in plain], "-")):
        row.id = login if len(plain) > 1 else row.student
    return sorted((row.choosing() for row in rows.values()), key=lambda row: row.name)


def _when_handed_in(entry: PurePath) -> tuple[str, int]:
    site = _site_name(entry)
    return site.get("attempt", ""), int(site.get("upload") or 0)


def _logins(names: list[str], joint: str) -> list[str]:
    """Blackboard and GitHub Classroom join the assignment's title to each student's login."""
    starts = Counter(name[: at.end()] for name in names for at in re.finditer(joint, name))
    title = max((start for start in starts if 2 * starts[start] > len(names)), key=len, default="")
    return [name.removeprefix(title) for name in names]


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
