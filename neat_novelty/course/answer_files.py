"""Judging a student's files: which of the handout's files each could be, and what is wrong with it.

Here `file` is the handout's name for a file, such as "learner.py". A student's file has a `name`
in their submission, and a `path` on the disk.
"""

import ast
import re
import warnings
from pathlib import Path, PurePath

from neat_novelty.base.files import is_binary, read_text
from neat_novelty.course.downloads import SIZE_LIMIT, Files, is_junk, is_zip
from neat_novelty.course.rubric import ANSWER_SHEET, LEARNER_FILE, RUBRIC, SEARCH_FILE, XOR_FILE
from neat_novelty.course.starter import STARTERS, starter_files
from neat_novelty.errors import FileError

UNTOUCHED = "is empty, or just as it was handed out."
_MAX_MEGABYTES = 16
# A file under another name is taken for the handout's file if its text has all these patterns.
_CONTENT_PATTERNS = {
    SEARCH_FILE: [r"class NoveltySearch\b"],
    XOR_FILE: ["Population", "novelty_chromo|addToArchive"],
    LEARNER_FILE: [r"class Learner\b"],
}
_PYTHON_2_LINE = r"""(?m)^\s*(print\s+[\w"'>]|except \w+, \w+:)"""  # print "x", or except E, e:
_NOTEBOOK_START = r'\s*\{\s*"(cells|metadata|nbformat)"'  # as in {"cells": ...
_RTF_OR_PDF_START = ("{\\rtf", "%PDF")


def read_or_empty(path: Path) -> str:
    """Return the file's text, or "" if it cannot be read."""
    try:
        return read_text(path, _MAX_MEGABYTES)
    except FileError:
        return ""


def parse_or_empty(text: str) -> ast.Module:
    """Return the code's syntax tree, or an empty one if Python cannot parse it."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # warnings about the student's syntax are only noise
            return ast.parse(text)
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        return ast.parse("")


def _stem_letters(name: str | PurePath) -> str:
    """Return the letters of a file's name in lower case, so "My_Lab 3.py" gives "mylab"."""
    return re.sub("[^a-z]", "", PurePath(name).stem.lower())


def is_named_for(file: str, name: PurePath) -> bool:
    """Return whether the name contains the handout's name, as "ada_Learner.py" does."""
    return _stem_letters(file) in _stem_letters(name)


def could_be(file: str, name: PurePath, path: Path) -> bool:
    """Return whether, by its name or its text, the student's file could be the handout's file."""
    if name.suffix.lower() not in (".py", ".ipynb") or is_junk(name) or not path.is_file():
        return False
    if _stem_letters(name) == _stem_letters(file):
        return True
    text = read_or_empty(path)
    return all(re.search(pattern, text) for pattern in _CONTENT_PATTERNS[file])


def rank_candidate(file: str, name: PurePath, path: Path) -> tuple[int, ...]:
    """Return a sort key that puts the likeliest answer for the handout's file first."""
    # False sorts before True, so each item is a fault. Tuples are compared from the first item on.
    return (
        is_untouched(file, path),
        name.suffix == ".ipynb",
        not is_named_for(file, name),
        _stem_letters(name) != _stem_letters(file),
        name.name != file,
        len(name.parts),  # its depth in folders
    )


def find_roles(name: PurePath, path: Path) -> list[str]:
    """Return the handout's files that the student's file could be."""
    return [file for file in RUBRIC if could_be(file, name, path)]


def is_student_work(name: PurePath, path: Path) -> bool:
    """Return whether the file could be an answer, and is more than the starter's file."""
    return any(not is_untouched(file, path) for file in find_roles(name, path))


def is_untouched(file: str, path: Path) -> bool:
    """Return whether the student's file is empty or is the starter's, apart from white space."""
    words = read_or_empty(path).split()
    return not words or words == starter_files()[file].split()


def describe_wrong_format(name: PurePath, path: Path) -> str:
    """Return a sentence that says why the file is not Python 3, or "" if it is."""
    text = read_or_empty(path)
    if is_zip(name):
        return f"{name} cannot be unpacked: it is damaged, has a password, or is past {SIZE_LIMIT}."
    if name.suffix == ".ipynb" or re.match(_NOTEBOOK_START, text):
        return f"{name} is a notebook, and not a Python file."
    if name.suffix.lower() != ".py" or is_binary(text) or text.startswith(_RTF_OR_PDF_START):
        return f"{name} is the wrong type of file: it must be plain text, and end in .py."
    if re.search(_PYTHON_2_LINE, text) and not parse_or_empty(text).body:
        return f"{name} is written in Python 2, and not Python 3."
    return ""


def describe_missing(file: str, files: Files) -> str:
    """Say that the file is missing, and why up to three of the student's files cannot be used."""
    suspects = [name for name in files if is_named_for(file, name) or name.suffix == ".zip"]
    has_python = any(name.suffix == ".py" for name in files)
    if not suspects and not has_python:  # the code may be in a PDF or a Word file of any name
        suspects = [name for name in files if name.suffix != ".md"]
    faults = [describe_wrong_format(name, files[name]) for name in suspects[:3]]
    return f"There is no {file}. {' '.join(faults)}".strip()


def describe_answer_sheet(files: Files) -> str:
    """Return a note if the written answers are missing or untouched. Any kind of file will do."""
    sheets = [name for name in files if is_named_for(ANSWER_SHEET, name) and name.suffix != ".py"]
    if not sheets:
        return f"There is no {ANSWER_SHEET}."
    # STARTERS has a function for each assignment, which returns that assignment's starting files.
    blank_sheets = [_words_without_name(starter()[ANSWER_SHEET]) for starter in STARTERS.values()]
    for name in sheets:
        words = _words_without_name(read_or_empty(files[name]))
        if words and words not in blank_sheets:
            return ""
    return f"{ANSWER_SHEET} {UNTOUCHED}"


def _words_without_name(sheet: str) -> list[str]:
    """Return an answer sheet's words, without the line for the student's name."""
    return re.sub("(?m)^Name:.*", "", sheet).split()
