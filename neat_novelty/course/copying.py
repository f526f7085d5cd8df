"""Signs that a submission is our public solution. They are flags, and change no mark."""

import ast
import re
from collections.abc import Iterator
from functools import cache

from neat_novelty.course.starter import SOLUTIONS, starter_files
from neat_novelty.course.submissions import Submission, parsed, text_in

_OUR_MODULES = r"neat_novelty[\w.]*\.(learner|own_class|scoring|course)\b|\bworld\.Learner\b"
_FEWEST_WORDS = 8  # an honest student may well hit on a shorter comment of ours


def flags(submission: Submission) -> list[str]:
    """For each file that earns marks, and each module of the student's that it names."""
    found, files = set(), submission.files
    for file in submission.answers.keys() & submission.due:
        answer = submission.answers[file]
        named = ".".join(_dotted_names(text_in(files[answer]))).split(".")
        modules = [name for name in files if name.suffix == ".py" and name.stem in named]
        for name in answer, *(name for name in modules if name.name not in starter_files()):
            found |= {f"{name} {sign}." for sign in _signs(file, text_in(files[name]))}
    return sorted(found)


def _signs(file: str, text: str) -> Iterator[str]:
    # A file that imports the handout's name for itself gets the one installed with the package.
    ours = re.compile(rf"{_OUR_MODULES}|^{file.removesuffix('.py')}\.(NoveltySearch|\*)$")
    if used := next(filter(ours.search, _dotted_names(text)), None):
        yield f"imports our solution, as {used[:60]!r}"
    words = _words(text)
    if phrase := next((phrase for phrase in _only_ours(file) if _words(phrase) in words), None):
        yield f"has words of our solution that the starter lacks, such as {phrase!r}"
    elif _code(text) == _code(text_in(SOLUTIONS[file])):
        yield "is our solution, with other comments"


def _dotted_names(text: str) -> Iterator[str]:
    """What it imports or refers to, and its strings, which `import_module` may be given."""
    for node in ast.walk(parsed(text)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            home = getattr(node, "module", None) or ""
            yield from (f"{home}.{alias.name}".lstrip(".") for alias in node.names)
        elif isinstance(node, ast.Attribute):
            yield ast.unparse(node)
        elif isinstance(node, ast.Constant) and re.fullmatch(r"[\w.]+", str(node.value)):
            yield str(node.value)


@cache
def _only_ours(file: str) -> list[str]:
    """The comments, messages and private names of a solution that no starter's file has."""
    solution, given = text_in(SOLUTIONS[file]), _words(" ".join(starter_files().values()))
    phrases = re.findall(r'# (.*)|"(.*?)"', solution)
    long = [text for text in map("".join, phrases) if len(text.split()) >= _FEWEST_WORDS]
    private = re.findall(r"\b_[a-zA-Z]\w+", solution)
    return [phrase for phrase in long + private if _words(phrase) not in given]


def _words(text: str) -> str:
    return " ".join(["", *re.findall(r"\w+", text.lower()), ""])


def _code(text: str) -> list[str]:
    return re.sub(r'(?s)""".*?"""', "", ast.unparse(parsed(text))).split()
