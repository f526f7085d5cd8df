"""A student's submission: which of their files answers to each of the handout's names."""

import ast
import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath

from neat_novelty.base.files import is_binary, read_text
from neat_novelty.base.text import listed
from neat_novelty.course.downloads import LIMIT, Files, is_litter
from neat_novelty.course.parts import ANSWERS, LEARNER, PARTS, SEARCH, XOR
from neat_novelty.course.starter import STARTERS, starter_files
from neat_novelty.errors import FileError

UNTOUCHED = "is empty, or just as it was handed out."
# What a file holds if it is that answer, under whatever name.
_SIGNS = {
    SEARCH: [r"class NoveltySearch\b"],
    XOR: ["Population", "novelty_chromo|addToArchive"],
    LEARNER: [r"class Learner\b"],
}
_PYTHON_2 = r"""(?m)^\s*(print\s+[\w"'>]|except \w+, \w+:)"""


@dataclass
class Submission:
    """One student's files. `found`, `answers` and `remarks` go by the handout's name for each."""

    name: str  # where it was found
    student: str
    id: str
    site: str = ""  # the course site that gave the id, if one did
    late: bool = False
    due: tuple[str, ...] = ()  # the files that earn marks, whether or not they are there

    def __post_init__(self) -> None:
        self.files: Files = {}
        self.attempts: dict[PurePath, str] = {}  # each file's date, which only Blackboard gives
        self.again = False
        self.whole = True  # or else one file was asked about
        self.found: set[str] = set()  # it was handed in, even if it cannot be marked
        self.tied: set[str] = set()  # two different files could be it
        self.answers: dict[str, PurePath] = {}  # the file to mark
        self.remarks: dict[str, str] = {}  # which file that is, or why there is none

    @property
    def full_name(self) -> str:
        return self.id if self.student == self.id else f"{self.student} {self.id}"

    def add(self, files: Files, attempt: str) -> None:
        """Take these files as later than any that were added before."""
        self.again |= bool(self.files.keys() & files or {*self.attempts.values()} - {attempt})
        self.files |= files
        self.attempts |= dict.fromkeys(files, attempt)

    def choose_answers(self) -> None:
        """Choose an answer for each file: the best of the latest attempt that has any."""
        for file in PARTS:
            ranks = {name: r for name in self.files if (r := rank(file, name, self.files[name]))}
            latest = max((self.attempts[name] for name in ranks), default="")
            versions: dict[str, PurePath] = {}  # by their text, as copies are no rivals
            for name in sorted(ranks, key=ranks.__getitem__):
                if self.attempts[name] == latest:
                    versions.setdefault(text_in(self.files[name]), name)
            self.remarks[file] = why_missing(file, self.files)
            if versions:
                best, *others = versions.values()
                self._take(file, best, [str(name) for name in others[:3]])
                if others and ranks[others[0]] == ranks[best]:
                    self.answers.pop(file, None)
                    self.tied.add(file)
                    self.remarks[file] = f"{file} could be {best} or {others[0]}."

    def narrow_to(self, name: PurePath, path: Path) -> None:
        """Let only this file earn marks, as the answer that its name or else its text suggests."""
        roles = [file for file in PARTS if named_for(file, name)] or roles_of(name, path)
        self.name = str(path)
        self.whole = False
        self.due = tuple(roles[:1])
        self.files[name] = path
        self.tied.clear()
        for file in self.due:
            self._take(file, name, [])

    def _take(self, file: str, name: PurePath, others: list[str]) -> None:
        """Let this be the student's answer for that file, in place of any other."""
        self.found.add(file)
        self.answers[file] = name
        self.remarks[file] = ""
        path = self.files[name]
        fault = _not_python_3(name, path)
        if not fault and _is_untouched(file, path):
            fault = f"{name} {UNTOUCHED}"
        if fault:
            del self.answers[file]
            self.remarks[file] = fault
        elif others or name.name != file:
            passed_over = f", and not {listed(others, 'or')}" if others else ""
            self.remarks[file] = (
                f"{name} was marked{f' as {file}' * (name.name != file)}{passed_over}."
            )

    @property
    def is_empty(self) -> bool:
        """Whether there is no file, or just the starter, as in an absent student's repository."""
        return not self.files or all(self.remarks[file].endswith(UNTOUCHED) for file in self.due)

    @property
    def ties(self) -> list[str]:
        """A sentence for each file that is due, and that two different files could be."""
        return [self.remarks[file] for file in self.due if file in self.tied]

    def notes(self, asked: Iterable[str]) -> list[str]:
        """Return what the instructor and the student should know about these files."""
        notes = []
        if self.late:
            notes.append("Late.")
        if self.again:
            notes.append("Work was handed in more than once, and the latest of each file counts.")
        notes += [self.remarks[file] for file in asked]
        if self.found.isdisjoint(self.due):
            notes += [f"{file} belongs to another assignment." for file in sorted(self.found)]
        if self.whole:
            notes.append(_about_written_answers(self.files))
        return [note for note in notes if note]


def _about_written_answers(files: Files) -> str:
    """Return a note if the written answers are missing or untouched. Any kind of file will do."""
    sheets = [name for name in files if named_for(ANSWERS, name) and name.suffix != ".py"]
    if not sheets:
        return f"There is no {ANSWERS}."
    blanks = [[], *(_words_but_the_name(starter()[ANSWERS]) for starter in STARTERS.values())]
    if all(_words_but_the_name(text_in(files[name])) in blanks for name in sheets):
        return f"{ANSWERS} {UNTOUCHED}"
    return ""


def _words_but_the_name(sheet: str) -> list[str]:
    return re.sub("(?m)^Name:.*", "", sheet).split()


def text_in(path: Path) -> str:
    with suppress(FileError):
        return read_text(path, 16)
    return ""


def parsed(text: str) -> ast.Module:
    """An empty module, if Python cannot read the text. Its warnings are for the student."""
    with suppress(SyntaxError, ValueError, MemoryError, RecursionError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(text)
    return ast.Module([], [])


def _letters(name: str | PurePath) -> str:
    return re.sub("[^a-z]", "", PurePath(name).stem.lower())


def named_for(file: str, name: PurePath) -> bool:
    return _letters(file) in _letters(name)


def rank(file: str, name: PurePath, path: Path) -> tuple[int, ...]:
    """What speaks against its being that answer, the weightiest first. Nothing, if it is not."""
    if name.suffix.lower() not in (".py", ".ipynb") or is_litter(name) or not path.is_file():
        return ()
    text, renamed = text_in(path), _letters(name) != _letters(file)
    if renamed and not all(re.search(sign, text) for sign in _SIGNS[file]):
        return ()
    against = _is_untouched(file, path), name.suffix == ".ipynb", not named_for(file, name), renamed
    return (*against, name.name != file, len(name.parts))


def roles_of(name: PurePath, path: Path) -> list[str]:
    """Return the handout's files that this one could be the answer for."""
    return [file for file in PARTS if rank(file, name, path)]


def is_written(name: PurePath, path: Path) -> bool:
    """Return whether this could be an answer, and is more than the starter's file."""
    return any(not _is_untouched(file, path) for file in roles_of(name, path))


def _is_untouched(file: str, path: Path) -> bool:
    return text_in(path).split() in ([], starter_files()[file].split())


def _not_python_3(name: PurePath, path: Path) -> str:
    """A sentence that says what the file is instead, or nothing."""
    text = text_in(path)
    if name.suffix.lower() == ".zip":
        return f"{name} cannot be unpacked: it is damaged, has a password, or is past {LIMIT}."
    if name.suffix == ".ipynb" or re.match(r'\s*\{\s*"(cells|metadata|nbformat)"', text):
        return f"{name} is a notebook, and not a Python file."
    if name.suffix.lower() != ".py" or is_binary(text) or text.startswith(("{\\rtf", "%PDF")):
        return f"{name} is the wrong type of file: it must be plain text, and end in .py."
    if re.search(_PYTHON_2, text) and not parsed(text).body:
        return f"{name} is written in Python 2, and not Python 3."
    return ""


def why_missing(file: str, files: Files) -> str:
    """Names what may have been meant for it: by its name, or else by being all that there is."""
    meant = [name for name in files if named_for(file, name) or name.suffix == ".zip"]
    if not any(name.suffix == ".py" for name in files):
        meant = meant or [name for name in files if name.suffix != ".md"]
    faults = (_not_python_3(name, files[name]) for name in meant[:3])
    return " ".join([f"There is no {file}.", *faults]).strip()
