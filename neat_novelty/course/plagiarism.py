"""Signs that a submission copies our public solution. They are flags, and change no mark."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from pathlib import PurePath

from neat_novelty.course.answer_files import parse_or_empty, read_or_empty
from neat_novelty.course.downloads import Files
from neat_novelty.course.starter import SOLUTIONS, starter_files
from neat_novelty.course.submissions import Submission

# The dotted names by which a student could reach a solution inside this package.
_SOLUTION_MODULES = r"neat_novelty[\w.]*\.(learner|own_class|scoring|course)\b|\bworld\.Learner\b"
_DOTTED_NAME = r"[\w.]+"
_COMMENT_OR_STRING = r'# (.*)|"(.*?)"'
_DOCSTRING = r'(?s)""".*?"""'
_MIN_PHRASE_WORDS = 8  # an honest student might write one of our shorter comments by chance


def find_flags(submission: Submission) -> list[str]:
    """Return a sentence for each sign of copying, in the answers and in the modules they use."""
    flags = set()
    files = submission.files
    for file in submission.answers.keys() & submission.due:
        answer = submission.answers[file]
        for name in [answer, *_find_helper_modules(answer, files)]:
            for sign in _find_signs(file, read_or_empty(files[name])):
                flags.add(f"{name} {sign}.")
    return sorted(flags)


def _find_helper_modules(answer: PurePath, files: Files) -> Iterator[PurePath]:
    """Yield the student's Python files that the answer mentions, except for the starter's."""
    mentioned = []
    for dotted_name in _find_dotted_names(read_or_empty(files[answer])):
        mentioned += dotted_name.split(".")
    for name in files:
        if name.suffix == ".py" and name.stem in mentioned and name.name not in starter_files():
            yield name


def _find_signs(file: str, text: str) -> Iterator[str]:
    """Yield each sign that the text is taken from our solution for this file of the handout."""
    # Our noveltySearch.py is installed, so `from noveltySearch import *` can fetch our solution.
    installed_copy = rf"^{file.removesuffix('.py')}\.(NoveltySearch|\*)$"
    for name in _find_dotted_names(text):
        if re.search(f"{_SOLUTION_MODULES}|{installed_copy}", name):
            yield f"imports our solution, as {name[:60]!r}"
            break

    words = _normalize_words(text)
    for phrase in _find_solution_phrases(file):
        if _normalize_words(phrase) in words:
            yield f"has words of our solution that the starter lacks, such as {phrase!r}"
            return
    if _normalize_code(text) == _normalize_code(read_or_empty(SOLUTIONS[file])):
        yield "is our solution, with other comments"


def _find_dotted_names(text: str) -> Iterator[str]:
    """Yield the code's imports, its attributes, and any string that could be a module's name."""
    for node in ast.walk(parse_or_empty(text)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = getattr(node, "module", None) or ""  # only `from package import` has one
            for alias in node.names:
                yield f"{package}.{alias.name}".lstrip(".")
        elif isinstance(node, ast.Attribute):
            yield ast.unparse(node)
        elif isinstance(node, ast.Constant) and re.fullmatch(_DOTTED_NAME, str(node.value)):
            yield str(node.value)


@cache
def _find_solution_phrases(file: str) -> list[str]:
    """Return the solution's comments, messages and private names that no starter's file has."""
    solution = read_or_empty(SOLUTIONS[file])
    # Each match is a pair, in which either the comment or the string is empty.
    texts = [comment or string for comment, string in re.findall(_COMMENT_OR_STRING, solution)]
    phrases = [text for text in texts if len(text.split()) >= _MIN_PHRASE_WORDS]
    phrases += re.findall(r"\b_[a-zA-Z]\w+", solution)  # names that start with an underscore
    starter_words = _normalize_words(" ".join(starter_files().values()))
    return [phrase for phrase in phrases if _normalize_words(phrase) not in starter_words]


def _normalize_words(text: str) -> str:
    """Return the words in lower case. A space at each end lets `in` match whole words only."""
    words = re.findall(r"\w+", text.lower())
    return f" {' '.join(words)} "


def _normalize_code(text: str) -> list[str]:
    """Return the code's words, without its comments, docstrings or layout."""
    without_comments = ast.unparse(parse_or_empty(text))
    return re.sub(_DOCSTRING, "", without_comments).split()
