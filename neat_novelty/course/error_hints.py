"""What to tell a student about each kind of error that their code raises."""

import os
import sys
from difflib import get_close_matches
from pathlib import Path

from neat_novelty.base.user_code import to_task_error
from neat_novelty.course.rubric import RUBRIC, PartFailed
from neat_novelty.errors import InputError

_PYTHON_2_HINT = "Some of the code is written in Python 2, and not Python 3."
_MIN_SIMILARITY = 0.8  # from 0 to 1: how alike two names must be for one to be suggested
# An error gets the hint of the first of these classes that it is an instance of.
_HINTS: dict[type[BaseException], str] = {
    NotImplementedError: "This is not written yet.",
    EOFError: "The program waited for input, but nobody types during a check.",
    MemoryError: "Look for a loop that never ends.",
    RecursionError: "A function calls itself without end, perhaps by way of another.",
    SystemExit: 'This ends Python. Call main() only under `if __name__ == "__main__":`.',
    ImportError: "Check the spelling of the imported name, in both files.",
    UnboundLocalError: "The variable is used before it is set. Did it need `self.` before it?",
    NameError: "Check its spelling and its import. A method or a setting needs `self.` before it.",
    AttributeError: "Check its spelling and its capitals, and that it is set before it is used.",
    ZeroDivisionError: "What is divided by can be 0, as when a list is empty.",
    LookupError: "That item is not there. The list may be shorter than you expect, or empty.",
    FileNotFoundError: "Hand in each file that your code reads, and name it without a full path.",
    TypeError: "A value is not of the kind that this needs, or a call has the wrong arguments.",
    InputError: "Do what this message says.",
    BaseException: "Print the values that the failing line uses, and see which is unexpected.",
}


def explain_error(error: BaseException, activity: str) -> PartFailed:
    """Return the failure for an error that the student's code raised during the activity."""
    if isinstance(error, SyntaxError):
        file = str(error.filename).removeprefix(os.getcwd() + os.sep)
        example = f"{file}, line {error.lineno}: {error.msg}"
        return PartFailed(
            example, "Python cannot read the file. Mend that line first.", note=example
        )
    example = str(to_task_error(error, activity))
    if isinstance(error, ModuleNotFoundError):
        return _explain_missing_module(error.name or "", example)
    if isinstance(error, NameError) and error.name in ("xrange", "raw_input"):
        return PartFailed(example, hint=_PYTHON_2_HINT, note=_PYTHON_2_HINT)
    hint = next(_HINTS[kind] for kind in _HINTS if isinstance(error, kind))  # the first that fits
    if isinstance(error, AttributeError) and error.name:
        hint = _suggest_spelling(error.name, error.obj) or hint
    return PartFailed(example, hint)


def _explain_missing_module(name: str, example: str) -> PartFailed:
    """Return the failure for an import of a module that does not exist."""
    modules = [path.stem for path in Path().glob("*.py")]
    modules += sys.stdlib_module_names
    matches = get_close_matches(name, modules, n=1, cutoff=_MIN_SIMILARITY)
    hint = "If it is your own file, hand it in. A package must be installed wherever this is run."
    if matches:
        hint = f"Did you mean {matches[0]!r}? {hint}"
    if "." in name or f"{name}.py" in RUBRIC:  # a submodule, or one of the handout's files
        return PartFailed(example, hint)
    # Any other module may be a package that the student had installed, so a person must look.
    note = f"The code imports {name}, which is neither handed in nor installed here."
    return PartFailed(example, hint, note, held=True)


def _suggest_spelling(name: str, owner: object) -> str:
    """Return a hint if `owner` has an attribute spelled much like the missing `name`, or ""."""
    names = {other.lower(): other for other in dir(owner) if other != name}  # by their lower case
    matches = get_close_matches(name.lower(), names, n=1, cutoff=_MIN_SIMILARITY)
    if not matches:
        return ""
    return f"There is no {name}, but there is {names[matches[0]]}. Spell both as the handout does."
